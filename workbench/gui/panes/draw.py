from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSlider, QWidget

from workbench.engine.explaining.explanation import Subject
from workbench.gui.views.pad import Pad
from workbench.gui.views.widgets import button, column, row
from workbench.session.state import Session


class DrawPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.pad = session, Pad()
        self._drawing: Subject | None = None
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
        self._drawing = Subject(self.pad.ink(), "Drawing") if self.pad.strokes else None
        self._session.document.drawing = self._drawing.sample if self._drawing else None
        self._session.selection.select(self._drawing)

    def _follow(self) -> None:
        subject, dataset = self._session.selection.subject, self._session.bench.dataset
        self.setEnabled(dataset is None or dataset.kind == "image")
        if subject is not self._drawing or subject is None:
            self.pad.show_sample(subject.sample if subject else None)
