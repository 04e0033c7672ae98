"""The linked views of the selected glyph."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QLabel, QSlider, QStackedWidget, QTabBar, QWidget

from workbench.core.errors import NoInk
from workbench.figures.actions import Cursor
from workbench.figures.causes import CAUSE
from workbench.figures.model import FigurePage, nearest_point
from workbench.gui.panes.cause import CauseBar
from workbench.gui.views.form import Choice
from workbench.gui.views.page import PageView
from workbench.gui.views.widgets import button, column, holder, plain_label, row, say
from workbench.session.state import Session

_WAITING = "Preparing the references…\nThe first launch also compiles the engine."
_INVITATION = "No ink\nDraw on the pad, select a sample, or open a scan."
_NUDGES: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_SLANT_STEP = 0.1
_WALK_FRAMES = 300  # a long path is walked in strides
_STALE_AFTER = 150  # ms; a quick answer should not flicker through "stale"


class EvidencePane(QWidget):
    """The linked views of the selected glyph, a tab for each page of its explanation."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        selection = session.selection
        self._selection = selection
        self._examining = session.examining
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._preferred = ""  # the tab that the user chose, if not the first
        self.tabs = QTabBar(expanding=False, drawBase=False)
        self.tabs.currentChanged.connect(self._choose_tab)
        self.view = PageView()
        self._stack = QStackedWidget()
        self.view.acted.connect(session.perform)
        self.empty = plain_label(_WAITING, wrap=True, muted=True, scale=1.2)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self.view)
        self.readout = plain_label()
        self.note = plain_label(wrap=True, muted=True)
        self.state = plain_label(muted=True)
        self.state.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._controls = self._path_controls()
        self._controls.hide()
        self.morph = QSlider(
            Qt.Orientation.Horizontal, maximum=20, value=10, toolTip="Morph one into the other"
        )
        self.morph.valueChanged.connect(lambda step: selection.set_options(morph=step / 20))
        self._morph_controls = holder(row(QLabel("Reference"), (self.morph, 1), QLabel("Query")))
        self._morph_controls.hide()
        self.cause = CauseBar(session)
        self.setLayout(
            column(
                self.cause,
                row(self.tabs, (self.state, 1)),
                (self._stack, 1),
                self._controls,
                self._morph_controls,
                self.readout,
                self.note,
                margin=3,
            )
        )
        self._stale_timer = QTimer(self, singleShot=True, interval=_STALE_AFTER)
        self._stale_timer.timeout.connect(
            lambda: self.state.setText(
                "Stale: recomputing…" if selection.stale else self._nudge_hint()
            )
        )
        selection.outdated.connect(self._stale_timer.start)
        selection.explained.connect(self._show_pages)
        session.examining.demonstrated.connect(self._show_the_cause)
        selection.cursor_moved.connect(self._show_cursor)

    def _path_controls(self) -> QWidget:
        self._walker = QTimer(self, interval=40)
        self._walker.timeout.connect(self._walk)
        self.play = button(
            "Play", "Walk along the warping path.", self._toggle_walk, checkable=True
        )
        self.slider = QSlider(Qt.Orientation.Horizontal, toolTip="Step along the warping path")
        self.slider.valueChanged.connect(self._go_to_step)
        self.channel = Choice("The channel that the series view shows.")
        self.channel.setMinimumContentsLength(12)
        self.channel.activated.connect(lambda channel: self._selection.set_options(channel=channel))
        self.warped = QCheckBox("Warped", toolTip="Stretch both series along the path.")
        self.warped.toggled.connect(lambda warped: self._selection.set_options(warped=warped))
        return holder(row(self.play, (self.slider, 1), self.channel, self.warped))

    @property
    def page(self) -> FigurePage:
        return self.view.page

    @property
    def _pages(self) -> list[FigurePage]:
        """An opened cause follows the reading's own."""
        pages = self._selection.pages
        return [*pages, self._examining.page] if pages and self._examining.page else pages

    def _show_the_cause(self) -> None:
        self._preferred = CAUSE
        self._show_pages()

    def _show_pages(self) -> None:
        selection = self._selection
        titles = [page.title for page in self._pages]
        if self._preferred == CAUSE and selection.reference:
            self._preferred = ""  # the user asked to see the match with that reference
        with QSignalBlocker(self.tabs):
            if [self.tabs.tabText(k) for k in range(self.tabs.count())] != titles:
                while self.tabs.count():
                    self.tabs.removeTab(0)
                for title in titles:
                    self.tabs.addTab(title)
            self.tabs.setCurrentIndex(
                titles.index(self._preferred) if self._preferred in titles else 0
            )
        self.state.setText(self._nudge_hint())
        problem = selection.problem or _WAITING
        self.empty.setText(_INVITATION if problem == str(NoInk()) else problem)
        self._stack.setCurrentIndex(bool(titles))
        self._show_page()

    def _nudge_hint(self) -> str:
        explanation = self._selection.explanation
        right, down, slant = self._selection.nudge
        if right or down or slant:
            return f"Nudged {right:+g}, {down:+g}, slant {slant:+g}; Home resets"
        return "Arrows nudge, Shift slants" if explanation and explanation.steps else ""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Home:
            self._selection.nudge_by(*(-amount for amount in self._selection.nudge))
        elif event.key() not in _NUDGES:
            event.ignore()
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._selection.nudge_by(0, 0, _SLANT_STEP * _NUDGES[event.key()][0])
        else:
            self._selection.nudge_by(*_NUDGES[event.key()], 0)

    def _choose_tab(self, place: int) -> None:
        self._preferred = self.tabs.tabText(place) if place else ""
        self._show_page()

    def _show_page(self) -> None:
        selection = self._selection
        pages = self._pages
        page = pages[min(self.tabs.currentIndex(), len(pages) - 1)] if pages else FigurePage("", [])
        if not pages:  # leave the hidden views laid out, ready for the next glyph
            self._controls.hide()
            self._morph_controls.hide()
            self.view.page = page
            self.readout.setText(" ")
            self.note.clear()
            return
        self.view.show_page(page, selection.cursor)
        notes = selection.explanation.notes if selection.explanation else ()
        say(self.note, " ".join(filter(None, [page.note, *notes])))
        self._controls.setVisible(bool(page.channels))
        self._morph_controls.setVisible(page.morphs)
        self.channel.offer(page.channels, min(selection.options.channel, len(page.channels) - 1))
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, max(0, len(page.path) - 1))
            self.slider.setValue(0)
        self._show_cursor()

    def _show_cursor(self) -> None:
        cursor = self._selection.cursor
        page = self.page
        self.view.show_cursor(cursor)
        self.readout.setText(page.readout(cursor) if page.readout else " ")
        if cursor.cell and len(page.path):
            with QSignalBlocker(self.slider):
                self.slider.setValue(nearest_point(page.path, *cursor.cell))

    def _go_to_step(self, step: int) -> None:
        if len(self.page.path):
            i, j = np.asarray(self.page.path[step]).tolist()
            self._selection.move_cursor(Cursor(cell=(i, j)))

    def _toggle_walk(self) -> None:
        if self.play.isChecked():
            if self.slider.value() == self.slider.maximum():
                self.slider.setValue(0)
            self._walker.start()
        else:
            self._walker.stop()

    def _walk(self) -> None:
        self.slider.setValue(self.slider.value() + max(1, self.slider.maximum() // _WALK_FRAMES))
        if self.slider.value() == self.slider.maximum():
            self.play.setChecked(False)
            self._walker.stop()
