"""The large matrix, with the linked curves and the overlay beside it."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QLabel, QScrollBar, QSlider, QWidget

from workbench.figures.actions import Cursor
from workbench.figures.aligning.sight import SHADES
from workbench.figures.model import FigurePage
from workbench.gui.views.figure import FigureView
from workbench.gui.views.form import Choice
from workbench.gui.views.page import PageView
from workbench.gui.views.widgets import button, column, holder, plain_label, row, splitter, tooltip
from workbench.session.state import Session

_HINT = "Drag a point of a series, or the band. Scroll to zoom along time."
_TICKS = 100_000  # of the bar that pans
_MOVES: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
}
_ZOOMS: dict[int, int] = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}


class PairPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus)
        aligning = session.aligning
        self._aligning = aligning
        self.headline = plain_label(scale=1.1)
        self.shade = Choice("What the matrix shows.")
        self.shade.setMinimumContentsLength(12)
        self.shade.textActivated.connect(lambda shade: aligning.set_look(shade=shade))
        self.sketch = QCheckBox("Sketch", toolTip="A drag draws the series anew along its way.")
        self.sketch.toggled.connect(lambda wanted: aligning.set_look(sketching=wanted))
        self.whole = button("Whole", "Zoom out (Home).", lambda: aligning.set_look(span=(0, 1)))
        self.matrix = FigureView()
        self.beside = PageView()
        for view in (self.matrix, self.beside):
            view.acted.connect(aligning.perform)
            view.grabbed.connect(aligning.remember)
        self._views = splitter("Align pair", Qt.Orientation.Horizontal, self.matrix, self.beside)
        self._views.setSizes([6000, 4000])
        self.pan = QScrollBar(Qt.Orientation.Horizontal, toolTip="Move along time")
        self.pan.valueChanged.connect(self._pan)
        self.steps = QSlider(Qt.Orientation.Horizontal, pageStep=1)
        self.steps.setToolTip("Fill the matrix cell by cell, and then trace the path back.")
        self.steps.valueChanged.connect(self._step)
        self._stepper = holder(row(QLabel("Step by step"), (self.steps, 1)))
        self.readout = plain_label()
        self.problem = plain_label(wrap=True, muted=True, scale=1.2)
        self.problem.setAlignment(Qt.AlignmentFlag.AlignCenter)
        tools = row(self.shade, self.sketch, self.whole, None)
        views = ((self._views, 1), (self.problem, 1), self.pan, self._stepper)
        self.setLayout(column(self.headline, tools, *views, self.readout, margin=4))
        aligning.changed.connect(self._show)
        aligning.cursor_moved.connect(self._show_cursor)
        self._show()

    def showEvent(self, _event: QShowEvent) -> None:
        self._aligning.watch(True)

    def hideEvent(self, _event: QHideEvent) -> None:
        self._aligning.watch(False)

    def for_export(self) -> FigurePage:
        drawn = self._aligning.drawn
        if drawn is None:
            return FigurePage("Alignment", [])
        return FigurePage("Alignment", [[drawn.matrix, *drawn.beside]], caption=drawn.study.caption)

    def _pan(self, tick: int) -> None:
        start, stop = self._aligning.look.span
        first = min(tick / _TICKS, 1 - (stop - start))
        self._aligning.set_look(span=(first, first + stop - start))

    def _step(self, step: int) -> None:
        self._aligning.set_look(step=None if step == self.steps.maximum() else step)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Arrows move the cursor from cell to cell, and + and − zoom about it."""
        drawn = self._aligning.drawn
        if drawn is None:
            event.ignore()
            return
        rows = drawn.view.rows
        columns = drawn.view.columns
        i, j = self._aligning.cursor.cell or (rows.start, columns.start)
        if event.key() in _MOVES:
            down, across = _MOVES[event.key()]
            i = min(max(i + down, rows.start), rows.stop - 1)
            j = min(max(j + across, columns.start), columns.stop - 1)
            self._aligning.perform(Cursor(cell=(i, j)))
        elif event.key() in _ZOOMS:
            self._aligning.perform(drawn.view.sight.zoom((i + j) / 2, _ZOOMS[event.key()]))
        elif event.key() == Qt.Key.Key_Home:
            self.whole.click()
        else:
            event.ignore()

    def _show(self) -> None:
        aligning = self._aligning
        drawn = aligning.drawn
        self._views.setVisible(drawn is not None)
        self.problem.setVisible(drawn is None)
        self.problem.setText(aligning.problem or "Aligning…")
        self.headline.setText(drawn.study.caption if drawn else "")
        self.headline.setToolTip(tooltip(self.headline.text()))
        start, stop = aligning.look.span
        self.whole.setEnabled(stop - start < 1)
        self.pan.setVisible(drawn is not None and stop - start < 1)
        self._stepper.setVisible(drawn is not None and drawn.view.steps > 0)
        if drawn is None:
            self.readout.clear()
            return
        shades = SHADES if drawn.view.has_chances else SHADES[:-1]
        self.shade.offer(shades, aligning.look.shade if aligning.look.shade in shades else 0)
        self.matrix.show_figure(drawn.matrix, aligning.cursor)
        self.beside.show_page(FigurePage("", [[one] for one in drawn.beside]), aligning.cursor)
        with QSignalBlocker(self.pan), QSignalBlocker(self.steps):
            extent = round(_TICKS * (stop - start))
            self.pan.setRange(0, _TICKS - extent)
            self.pan.setPageStep(extent)
            self.pan.setSingleStep(max(1, extent // 10))
            self.pan.setValue(round(_TICKS * start))
            self.steps.setMaximum(drawn.view.steps)
            self.steps.setValue(
                drawn.view.steps if aligning.look.step is None else aligning.look.step
            )
        self._show_cursor()

    def _show_cursor(self) -> None:
        drawn = self._aligning.drawn
        cursor = self._aligning.cursor
        self.matrix.show_cursor(cursor)
        self.beside.show_cursor(cursor)
        self.readout.setText((drawn.view.readout(cursor) if drawn else "") or _HINT)
