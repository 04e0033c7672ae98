"""Rows of figures and tables. The widgets are kept and refilled."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.core.evidence import Table
from workbench.figures.actions import Cursor
from workbench.figures.model import Figure, FigurePage
from workbench.gui.theme import Theme
from workbench.gui.views.figure import FigureView
from workbench.gui.views.table import TableView
from workbench.gui.views.widgets import column, holder, row


class PageView(QWidget):
    acted = Signal(object)
    grabbed = Signal()

    def __init__(self, theme: Theme | None = None) -> None:
        super().__init__()
        self.page = FigurePage("", [])
        self._theme = theme
        self._cursor = Cursor()
        self._most_across: int | None = None
        self.figures: list[FigureView] = []  # those in use, in reading order
        self._rows: list[tuple[QWidget, dict[tuple[int, type], FigureView | TableView]]] = []
        self._column = column()
        self._column.setSpacing(1)
        self.setLayout(self._column)

    def wrap_at(self, most_across: int | None) -> None:
        """In a narrow pane, long rows of figures are broken up."""
        if most_across != self._most_across:
            self._most_across = most_across
            self.show_page(self.page, self._cursor)

    def show_page(self, page: FigurePage, cursor: Cursor) -> None:
        self.page = page
        self._cursor = cursor
        self.figures = []
        rows = _wrapped(page.rows, self._most_across)
        while len(self._rows) < len(rows):
            line = row()
            line.setSpacing(1)
            self._rows.append((holder(line), {}))
            self._column.addWidget(self._rows[-1][0], 1)
        for number, (line_widget, views) in enumerate(self._rows):
            panels = rows[number] if number < len(rows) else []
            used = [
                self._fill(line_widget, views, place, panel, cursor)
                for place, panel in enumerate(panels)
            ]
            for view in views.values():
                view.setVisible(view in used)
            line_widget.setVisible(bool(panels))

    def _fill(
        self,
        line: QWidget,
        views: dict[tuple[int, type], FigureView | TableView],
        place: int,
        panel: Figure | Table,
        cursor: Cursor,
    ) -> QWidget:
        layout: Any = line.layout()
        if (view := views.get((place, type(panel)))) is None:
            view = FigureView(theme=self._theme) if isinstance(panel, Figure) else TableView()
            if isinstance(view, FigureView):
                view.acted.connect(self.acted)
                view.grabbed.connect(self.grabbed)
            layout.insertWidget(sum(other <= place for other, _ in views), view)
            views[place, type(panel)] = view
        if isinstance(view, FigureView) and isinstance(panel, Figure):
            view.show_figure(panel, cursor)
            self.figures.append(view)
        elif isinstance(view, TableView) and isinstance(panel, Table):
            view.show_table(panel)
        layout.setStretchFactor(view, round(100 * getattr(panel, "weight", 1)))
        return view

    def for_export(self) -> FigurePage:
        return self.page

    def show_cursor(self, cursor: Cursor) -> None:
        self._cursor = cursor
        for view in self.figures:
            view.show_cursor(cursor)


def _wrapped(rows: list[list[Figure | Table]], most: int | None) -> list[list[Figure | Table]]:
    if most is None:
        return rows
    return [line[start : start + most] for line in rows for start in range(0, len(line), most)]
