"""A gallery of the data set's samples that follows the selection and drives it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu

from workbench.algorithms.ink import cropped
from workbench.core.dataset import ABSENT, Dataset
from workbench.core.pairs import SIDES
from workbench.core.short_names import short_names
from workbench.engine.explaining.subject import Subject
from workbench.figures.confusion import UNREAD_NAME
from workbench.gui.views.gallery import Gallery, Tile
from workbench.gui.views.table import ClassPictures
from workbench.kinds import Thumbnail, kind_named
from workbench.session.state import Session

Caption = Callable[[int], tuple[str, str]]
"""From a place in the gallery to a text and its colour."""
Beside = Callable[[int], Sequence[int] | np.ndarray]
"""From a place to the ids of references that are drawn next to it."""

NO_IDS = np.empty(0, np.int64)
_NO_LONGER_THERE = Tile(Thumbnail(), "gone", "muted", "It is no longer in the set.")
_SHORT_LABEL = 3  # characters; two such labels fit under a thumbnail
_NAME_LENGTH = 13


def facts_about(dataset: Dataset, position: int) -> str:
    facts = [f"#{position}", f"label {dataset.label(position) or 'unknown'}"]
    for name, values in dataset.columns.items():
        value = values[position]
        if values.dtype == bool:
            facts += [name] if value else []
        elif value != "" and value == value:  # NaN is no value either
            facts.append(f"{name} {value}")
    return " · ".join(facts)


def class_pictures(dataset: Dataset) -> ClassPictures:
    kind = kind_named(dataset.kind)

    def thumbnail(label: str) -> Thumbnail | None:
        position = dataset.examples.get(label)
        if position is None:
            return None
        whole = kind.thumbnail(dataset.store[position])
        if whole.ink is None or not whole.ink.any():
            return whole
        return Thumbnail(cropped(whole.ink))

    return ClassPictures(thumbnail, short_names(dataset.classes, _NAME_LENGTH))


class SampleGallery(Gallery):
    """It holds ids, so it stays right through edits.

    With `as_references`, a click compares with the sample instead of selecting it.
    """

    def __init__(self, session: Session, name: str, as_references: bool = False) -> None:
        super().__init__(name, highlight="reference" if as_references else "query")
        self._session = session
        self._selection = session.selection
        self._as_references = as_references
        self.ids = NO_IDS
        self._names: Mapping[str, str] = {}
        self._has_long_names = False
        self.chosen.connect(self._open)
        self.toggled.connect(self._toggle)
        if as_references:
            session.selection.explained.connect(self._follow)
        else:
            session.selection.selected.connect(self._follow)
        session.bench.dataset_edited.connect(self.viewport().update)

    def show_samples(
        self,
        ids: np.ndarray,
        caption: Caption | None = None,
        empty_text: str = "",
        beside: Beside = lambda _: (),
    ) -> None:
        self.ids = ids
        classes = self._session.bench.dataset.classes
        self._names = short_names(classes, _NAME_LENGTH)
        self._has_long_names = max(map(len, classes), default=0) > _SHORT_LABEL
        self.make_room_for(self._has_long_names and not self._as_references)

        def tile(place: int) -> Tile:
            return self._tile_of(ids[place], caption(place) if caption else None, beside(place))

        self.show_tiles(len(ids), tile, empty_text)
        self._follow()

    def short(self, label: str) -> str:
        return self._names.get(label, label)

    def change(self, before: str, after: str) -> str:
        """A caption such as 4→9. An empty label is a sample that was not read."""
        arrow = "\n→" if self._has_long_names else "→"
        return f"{self.short(before) or UNREAD_NAME}{arrow}{self.short(after) or UNREAD_NAME}"

    def rows_for_export(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        return self.ids, {}

    def _tile_of(
        self, id: int, caption: tuple[str, str] | None, beside: Sequence[int] | np.ndarray
    ) -> Tile:
        dataset = self._session.bench.dataset
        kind = kind_named(dataset.kind)
        position, *others = dataset.positions_of([id, *beside]).tolist()
        if position == ABSENT:
            return _NO_LONGER_THERE
        label = dataset.label(position)
        text, tone = caption or (self.short(label) or "?", "muted")
        if dataset.excluded[position]:
            text = f"✕ {text}"
            tone = "link"
        references = [kind.thumbnail(dataset.store[other]) for other in others if other != ABSENT]
        thumbnail = kind.thumbnail(dataset.store[position])
        return Tile(thumbnail, text, tone, facts_about(dataset, position), references)

    def show_groups(self, groups: list[list[int]], ids: np.ndarray, empty_text: str = "") -> None:
        """`groups` has positions, and `ids` the id at each position."""
        numbers = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        positions = [position for group in groups for position in group]

        def caption(place: int) -> tuple[str, str]:
            return f"g{numbers[place] + 1}", "reference" if numbers[place] % 2 else "query"

        self.show_samples(ids[positions], caption, empty_text)

    def is_selected(self, place: int) -> bool:
        if self._as_references:
            return place == self.current
        return self.ids[place] in self._selection.ids

    @property
    def selected(self) -> list[int]:
        """The places of its samples that are in the selection."""
        return np.flatnonzero(
            np.isin(self.ids, np.fromiter(self._selection.ids, np.int64))
        ).tolist()

    def toggle_excluded(self) -> None:
        places = [self.current] if self._as_references and self.current >= 0 else self.selected
        self._session.labelling.toggle_excluded(self.ids[places].tolist())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Delete:
            self.toggle_excluded()
        else:
            super().keyPressEvent(event)

    def _subject(self, place: int) -> Subject | None:
        return self._selection.sample(self.ids[place]) if place >= 0 else None

    def _open(self, place: int) -> None:
        if self._as_references:
            self._selection.compare_with(self._subject(place))
        else:
            spanned = self.ids[self.spanned.start : self.spanned.stop]
            self._selection.select_sample(self.ids[place], spanned.tolist())

    def _toggle(self, place: int) -> None:
        if not self._as_references:
            self._session.browsing.toggle(int(self.ids[place]))

    def _follow(self) -> None:
        shown = self._selection.subject
        if self._as_references:
            explanation = self._selection.explanation
            shown = explanation.reference if explanation else None
        id = shown.id if shown else None
        places = [] if id is None else np.flatnonzero(self.ids == id).tolist()
        if self.current not in places:
            self.set_current(places[0] if places else -1)
        self.viewport().update()

    def fill_menu(self, menu: QMenu, point: QPoint | None) -> None:
        subject = self._subject(self.current if point is None else self.place_at(point))
        if subject is None or subject.id is None:
            return
        ids = [subject.id]
        menu.addAction("Explain this glyph", lambda: self._selection.select(subject))
        menu.addAction("Compare with this glyph", lambda: self._selection.compare_with(subject))
        menu.addAction("Pin this glyph", lambda: self._selection.pin(subject))
        for side, name in enumerate(SIDES):
            send = partial(self._session.aligning.send, {side: subject})
            menu.addAction(f"Send to Align as {name}", send)
        menu.addAction("Exclude or include", lambda: self._session.labelling.toggle_excluded(ids))
