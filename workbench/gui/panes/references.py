import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.engine.explaining.explanation import Neighbours
from workbench.gui.panes.samples import SampleGallery
from workbench.gui.views.gallery import Gallery, Tile
from workbench.gui.views.widgets import button, column, plain_label, row
from workbench.session.state import Session


class ReferencesPane(QWidget):
    """The nearest of the predicted class beside those of the true class, and the pinned glyph."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._selection = session.selection
        self.headings = [plain_label(), plain_label()]
        self.galleries = [
            SampleGallery(session, name, as_references=True)
            for name in ("Predicted class", "Rival class")
        ]
        self.pin = button(
            "Pin", "Pin the selected glyph, and compare every next one with it.", self.toggle_pin
        )
        self.pinned = Gallery("Pinned glyph", highlight="reference")
        self.pinned.setFixedWidth(54)
        self.pinned.chosen.connect(lambda _: self._selection.compare_with(None))
        self.pin.setFixedSize(54, 20)
        for gallery in (*self.galleries, self.pinned):
            gallery.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for heading in self.headings:
            heading.setFixedHeight(20)
        sides = [
            (column(heading, (gallery, 1)), 1)
            for heading, gallery in zip(self.headings, self.galleries)
        ]
        self.setLayout(row(*sides, column(self.pin, (self.pinned, 1)), margin=3))
        session.selection.explained.connect(self._show)

    def toggle_pin(self) -> None:
        self._selection.pin(None if self._selection.pinned else self._selection.subject)

    def _show(self) -> None:
        explanation, pinned = self._selection.explanation, self._selection.pinned
        found = explanation.neighbours if explanation else ()
        for place, (heading, gallery) in enumerate(zip(self.headings, self.galleries)):
            if place < len(found):
                self._fill(place, found[place])
            else:
                heading.clear()
                gallery.show_samples(
                    np.empty(0, np.int64), empty_text="No other class competes" if found else ""
                )
        self.pin.setText("Unpin" if pinned else "Pin")
        self.pinned.show_tiles(
            bool(pinned),
            (lambda _: Tile(pinned.sample, pinned.title)) if pinned else None,
            "None pinned",
        )
        self.pinned.set_current(
            0 if pinned and explanation and explanation.reference is pinned else -1
        )

    def _fill(self, place: int, found: Neighbours) -> None:
        aside = "" if found.decided else " (illustration)"
        self.headings[place].setText(f"Nearest of {found.role} class {found.label}{aside}")
        self.galleries[place].show_samples(
            found.indices,
            lambda k: (
                f"{found.costs[k]:.3g}" if found.costs[k] < 999 else f"{found.costs[k]:.0f}",
                "muted",
            ),
            "None in reach",
        )
