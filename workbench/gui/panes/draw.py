"""The pad and its tools."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSlider, QWidget

from workbench.gui.views.pad import Pad
from workbench.gui.views.widgets import button, column, row
from workbench.kinds import kind_named
from workbench.session.state import Session


class DrawPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.pad = Pad()
        self.pen = QSlider(Qt.Orientation.Horizontal, minimum=1, maximum=40, toolTip="Pen width")
        self.pen.setValue(round(self.pad.pen_width))
        self.pen.valueChanged.connect(lambda width: setattr(self.pad, "pen_width", width))
        self.eraser = button(
            "Eraser", "Erase instead of drawing; the right button always does.", self._toggle, True
        )
        self.undo = button("Undo", "Take back the last stroke.", self.pad.undo)
        self.clear = button("Clear", "Empty the pad.", self.pad.clear)
        tools = row(QLabel("Pen"), (self.pen, 1), self.eraser, self.undo, self.clear)
        self.setLayout(column((self.pad, 1), tools, margin=4))
        self.pad.drawn.connect(self._recognise)
        session.selection.selected.connect(self._follow)

    def _toggle(self) -> None:
        self.pad.erasing = self.eraser.isChecked()

    def _recognise(self) -> None:
        self._session.selection.select_drawing(self.pad.ink() if self.pad.strokes else None)

    def _follow(self) -> None:
        selection = self._session.selection
        subject = selection.subject
        self.setEnabled(kind_named(self._session.bench.dataset.kind).has_ink)
        if subject is None:
            self.pad.show_sample(None)
        elif not (self.pad.strokes and subject.sample is selection.drawing):
            self.pad.show_sample(kind_named(subject.kind).thumbnail(subject.sample))
