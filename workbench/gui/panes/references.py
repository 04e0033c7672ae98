"""The nearest references of the predicted class beside those of its rival, and the pinned glyph."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.core.short_names import short_names
from workbench.engine.explaining.neighbours import Neighbours
from workbench.gui.panes.samples import NO_IDS, SampleGallery
from workbench.gui.views.gallery import Gallery, Tile
from workbench.gui.views.widgets import button, column, holder, plain_label, row, tooltip
from workbench.kinds import kind_named
from workbench.session.state import Session

_HEADING_HEIGHT = 20
_PIN_WIDTH = 54
_NAME_LENGTH = 20
_STANDINGS = {
    "measured": "The reading measured these references, at these costs.",
    "not shortlisted": "The shortlist held none of this class, so these had no vote.",
    "shut out": "The gate shut this class out, so these had no vote.",
    "illustration": "This classifier does not decide by references. These only look alike.",
    "hidden layer": "These lie nearest in the model's own last hidden layer. They had no vote.",
}


class ReferencesPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(visible=False)
        self._bench = session.bench
        self._selection = session.selection
        self.headings = [plain_label(), plain_label()]
        self.galleries = [
            SampleGallery(session, name, as_references=True)
            for name in ("Predicted class", "Rival class")
        ]
        self.pin = button(
            "Pin", "Pin the selected glyph, and compare every next one with it.", self.toggle_pin
        )
        self.pin.setFixedSize(_PIN_WIDTH, _HEADING_HEIGHT)
        self.pinned = Gallery("Pinned glyph", highlight="reference")
        self.pinned.setFixedWidth(_PIN_WIDTH)
        self.pinned.chosen.connect(lambda _: self._selection.compare_with(None))
        for gallery in (*self.galleries, self.pinned):
            gallery.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._sides = []
        for heading, gallery in zip(self.headings, self.galleries):
            heading.setFixedHeight(_HEADING_HEIGHT)
            self._sides.append(holder(column(heading, (gallery, 1))))
        pinning = column(self.pin, (self.pinned, 1))
        pinning.addStretch()
        self.setLayout(row(*((side, 1) for side in self._sides), pinning, margin=3))
        session.selection.explained.connect(self._show)

    def toggle_pin(self) -> None:
        self._selection.pin(None if self._selection.pinned else self._selection.subject)

    def _show(self) -> None:
        explanation = self._selection.explanation
        found = explanation.neighbours if explanation else ()
        for place, side in enumerate(self._sides):
            side.setVisible(place < len(found))
            if place < len(found):
                self._fill(place, found[place])
            else:
                self.galleries[place].show_samples(NO_IDS)
        pinned = self._selection.pinned
        self.pin.setText("Unpin" if pinned else "Pin")
        self.pinned.setVisible(pinned is not None)
        if pinned:
            tile = Tile(kind_named(pinned.kind).thumbnail(pinned.sample), pinned.title)
            self.pinned.show_tiles(1, lambda _: tile)
            self.pinned.set_current(0 if explanation and explanation.reference is pinned else -1)
        self.setVisible(bool(found) or pinned is not None)

    def _fill(self, place: int, found: Neighbours) -> None:
        aside = "" if found.standing == "measured" else f" ({found.standing})"
        heading = f"{found.role.capitalize()} class {found.label}{aside}"
        short = short_names(self._bench.dataset.classes, _NAME_LENGTH).get(found.label, found.label)
        self.headings[place].setText(f"{found.role.capitalize()} class {short}{aside}")
        self.headings[place].setToolTip(tooltip(f"{heading}. {_STANDINGS[found.standing]}"))

        def caption(rank: int) -> tuple[str, str]:
            cost = found.costs[rank]
            return f"{cost:.3g}" if cost < 999 else f"{cost:.0f}", "muted"

        self.galleries[place].show_samples(found.ids, caption, "None in reach")
