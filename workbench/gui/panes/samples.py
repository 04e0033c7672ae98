"""A gallery of data-set samples that follows the selection and drives it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu

from workbench.engine.explaining.explanation import Subject
from workbench.gui.views.gallery import Gallery, Tile
from workbench.session.state import Session

Caption = Callable[[int], tuple[str, str]]  # place -> text and tone


class SampleGallery(Gallery):
    """`as_references`: a click aligns with the sample instead of selecting it."""

    def __init__(self, session: Session, name: str, as_references: bool = False) -> None:
        super().__init__(name, highlight="reference" if as_references else "query")
        self._session, self._as_references = session, as_references
        self.indices = np.empty(0, np.int64)
        self.chosen.connect(self._open)
        session.bench.dataset_replaced.connect(
            lambda: self.show_samples(self.indices[:0], empty_text=self._empty_text)
        )
        session.bench.dataset_edited.connect(self._follow_edit)
        (session.selection.explained if as_references else session.selection.selected).connect(
            self._follow
        )

    def show_samples(
        self,
        indices: np.ndarray,
        caption: Caption | None = None,
        empty_text: str = "",
        beside: Callable[[int], list[int]] = lambda _: [],
    ) -> None:
        self.indices = indices

        def tile(place: int) -> Tile:
            dataset = self._session.bench.dataset
            assert dataset is not None
            index = int(indices[place])
            text, tone = caption(place) if caption else (dataset.label(index) or "?", "muted")
            facts = (
                f"#{index}",
                f"label {dataset.label(index) or 'unknown'}",
                dataset.groups[index],
                dataset.names[index],
            )
            if dataset.excluded[index]:
                text, tone = f"✕ {text}", "link"
            return Tile(
                dataset.samples[index],
                text,
                tone,
                " · ".join(filter(None, facts)),
                [dataset.samples[k] for k in beside(place)],
            )

        self.show_tiles(len(indices), tile, empty_text)
        self._follow()

    def show_groups(self, groups: list[list[int]], empty_text: str) -> None:
        numbers = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        indices = np.array([index for group in groups for index in group], np.int64)
        self.show_samples(
            indices,
            lambda k: (f"g{numbers[k] + 1}", ("query", "reference")[numbers[k] % 2]),
            empty_text,
        )

    def _follow_edit(self) -> None:
        if self.indices.max(initial=-1) >= len(self._session.bench.dataset or ()):
            self.show_samples(self.indices[:0])
        self.viewport().update()

    @property
    def selected_samples(self) -> list[int]:
        return self.indices[self.selected.start : self.selected.stop].tolist()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Delete and self.selected:
            self._session.document.toggle_excluded(self.selected_samples)
        else:
            super().keyPressEvent(event)

    def _subject(self, place: int) -> Subject | None:
        dataset = self._session.bench.dataset
        return (
            Subject.of(dataset, self.indices[place]) if dataset is not None and place >= 0 else None
        )

    def _open(self, place: int) -> None:
        selection = self._session.selection
        (selection.compare_with if self._as_references else selection.select)(self._subject(place))

    def _follow(self) -> None:
        selection = self._session.selection
        shown = selection.subject
        if self._as_references:
            shown = selection.explanation.reference if selection.explanation else None
        index = -1 if shown is None or shown.index is None else shown.index
        places = np.flatnonzero(self.indices == index)
        if self.current not in places:
            self.set_current(int(places[0]) if len(places) else -1)

    def fill_menu(self, menu: QMenu, point: QPoint | None) -> None:
        if subject := self._subject(self.current if point is None else self.place_at(point)):
            selection, document = self._session.selection, self._session.document
            menu.addAction("Explain this glyph", lambda: selection.select(subject))
            menu.addAction("Compare with this glyph", lambda: selection.compare_with(subject))
            menu.addAction("Pin this glyph", lambda: selection.pin(subject))
            menu.addAction(
                "Exclude or include", lambda: document.toggle_excluded([subject.index or 0])
            )
