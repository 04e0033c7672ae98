"""The map of the samples, and its choices."""

from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from workbench.figures.maps import map_figure
from workbench.figures.model import FigurePage
from workbench.gui.panes.samples import facts_about
from workbench.gui.views.form import Choice
from workbench.gui.views.scatter import Points, ScatterView
from workbench.gui.views.widgets import column, plain_label, row
from workbench.kinds import kind_named
from workbench.session.state import Session

_FEATURES = "The pipeline's features"
_IMPORT = "Import embeddings…"
_HINT = "Drag to lasso, scroll to zoom, Shift-drag to move."


class MapPane(QWidget):
    def __init__(self, session: Session, import_embeddings: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._mapping = session.mapping
        self._import = import_embeddings
        self.view = ScatterView()
        self.colour = Choice("The column that colours the points.")
        self.source = Choice("What the samples are laid out by.")
        self.caption = plain_label(muted=True)
        choices = row(
            QLabel("Colour"), (self.colour, 2), QLabel("Layout"), (self.source, 3), margin=2
        )
        self.setLayout(column(choices, (self.view, 1), self.caption))
        self.colour.textActivated.connect(self._mapping.colour_by)
        self.source.activated.connect(self._choose_source)
        self.view.chosen.connect(self._choose)
        self.view.lassoed.connect(self._lasso)
        self._mapping.changed.connect(self._show)
        session.browsing.changed.connect(self._show)
        session.selection.selected.connect(self._follow)

    def showEvent(self, _event: QShowEvent) -> None:
        self._mapping.watch(True)
        self._show()

    def hideEvent(self, _event: QHideEvent) -> None:
        self._mapping.watch(False)

    @property
    def _ids(self) -> np.ndarray:
        """Of the points."""
        shown = self._mapping.shown
        return shown.contents.table.ids[shown.rows] if shown else np.empty(0, np.int64)

    def _choose_source(self, place: int) -> None:
        if place == self.source.count() - 1:
            self._import()
        else:
            self._mapping.use_embeddings(place > 0)
        self._show()

    def _choose(self, point: int) -> None:
        self._session.selection.select_sample(int(self._ids[point]))

    def _lasso(self, points: np.ndarray | None) -> None:
        browsing = self._session.browsing
        if points is not None:
            browsing.lasso(self._ids[points])
        elif browsing.filter.lasso is not None:
            browsing.lasso(None)

    def _show(self) -> None:
        if not self.isVisible():
            return
        embeddings = self._session.bench.document.embeddings
        sources = [_FEATURES, *([embeddings.name] if embeddings else []), _IMPORT]
        self.source.offer(sources, int(bool(embeddings) and self._mapping.by_embeddings))
        shown = self._mapping.shown
        listing = self._session.browsing.listing
        if shown is None or listing is None:
            self.view.show_points(None, self._mapping.problem or "Laying out the map…")
            self.caption.clear()
            return
        if listing.contents is not shown.contents:  # the other is on its way
            return
        dataset = shown.contents.sources.dataset
        kind = kind_named(dataset.kind)
        rows = shown.rows
        points = Points(
            places=shown.points,
            colouring=shown.colouring,
            codes=shown.colouring.codes[rows],
            kept=listing.kept[rows],
            wrong=shown.contents.wrong[rows],
            thumbnail=lambda point: kind.thumbnail(dataset.store[rows[point]]),
            tip=lambda point: facts_about(dataset, rows[point]),
        )
        self.view.show_points(points)
        self.colour.offer(shown.contents.columns, shown.colouring.name)
        state = "" if shown.layout.is_final else ", not yet refined"
        self.caption.setText(f"By {shown.layout.source}{state}. {_HINT}")
        self._follow()

    def _follow(self) -> None:
        subject = self._session.selection.subject
        if self.isVisible():
            points = np.flatnonzero(self._ids == (subject.id if subject else None))
            self.view.set_focus(int(points[0]) if len(points) else -1)

    def for_export(self) -> FigurePage:
        points = self.view.points
        shown = self._mapping.shown
        if points is None or shown is None or not points.kept.any():
            return FigurePage("", [])
        kept = points.kept
        title = f"{shown.contents.sources.dataset.name}, by {shown.layout.source}"
        parts = (points.places[kept], points.codes[kept], points.wrong[kept])
        return FigurePage("Map", [[map_figure(title, *parts, points.colouring)]])

    def rows_for_export(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        points = self.view.points
        if points is None:
            return np.empty(0, np.int64), {}
        x, y = points.places[points.kept].T
        return self._ids[points.kept], {"map_x": x.copy(), "map_y": y.copy()}
