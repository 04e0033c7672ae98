"""The drawing pad. Qt turns pen and touch into the mouse events that it draws from."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QMouseEvent,
    QPainter,
    QPen,
    QPointingDevice,
    QPolygonF,
    QTabletEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from workbench.gui.theme import Theme
from workbench.gui.views.gallery import paint_sample
from workbench.kinds import Thumbnail


@dataclass
class Stroke:
    width: float
    erases: bool
    points: list[QPointF] = field(default_factory=list)


def paint_strokes(painter: QPainter, strokes: list[Stroke], ink: QColor, paper: QColor) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for stroke in strokes:
        pen = QPen(paper if stroke.erases else ink, stroke.width)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        painter.drawPoint(stroke.points[0])
        painter.drawPolyline(QPolygonF(stroke.points))


def _merge_pointer_moves(merge: bool) -> None:
    """Qt keeps only the last of several quick moves. That suits hovering, but cuts a stroke's corners."""
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents, merge)


class Pad(QWidget):
    """While nothing is drawn, it shows the selected sample."""

    drawn = Signal()  # at pen-up, and after undo or clear

    def __init__(self) -> None:
        super().__init__()
        self.pen_width = 12.0
        self.erasing = False
        self.strokes: list[Stroke] = []
        self._history: list[list[Stroke]] = []
        self._sample: Thumbnail | None = None
        self._drawing = self._eraser_tip = False
        self.setAccessibleName("Drawing pad")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)  # that button erases
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(120, 110)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def sizeHint(self) -> QSize:
        return QSize(260, 220)

    def ink(self) -> np.ndarray:
        image = QImage(self.size(), QImage.Format.Format_Grayscale8)
        image.fill(0)
        with QPainter(image) as painter:
            paint_strokes(painter, self.strokes, QColor("white"), QColor("black"))
        rows = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1)
        return rows[:, : image.width()].copy()

    def show_sample(self, sample: Thumbnail | None) -> None:
        """Put the drawing aside, where undo finds it."""
        if self.strokes:
            self._history.append(self.strokes)
        self._show([], sample)

    def _show(self, strokes: list[Stroke], sample: Thumbnail | None = None) -> None:
        self.strokes = strokes
        self._sample = sample
        self._drawing = False
        self.update()

    def clear(self) -> None:
        self.show_sample(None)
        self.drawn.emit()

    def undo(self) -> None:
        if self._history:
            self._show(self._history.pop())
            self.drawn.emit()

    def tabletEvent(self, event: QTabletEvent) -> None:
        self._eraser_tip = event.pointerType() == QPointingDevice.PointerType.Eraser
        event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        erases = self.erasing or self._eraser_tip or event.button() == Qt.MouseButton.RightButton
        stroke = Stroke(self.pen_width * (2 if erases else 1), erases, [event.position()])
        _merge_pointer_moves(False)
        self._history.append(self.strokes)
        self._show([*self.strokes, stroke])
        self._drawing = True

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drawing:
            self.strokes[-1].points.append(event.position())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        _merge_pointer_moves(True)
        if self._drawing:
            self.mouseMoveEvent(event)
            self._drawing = self._eraser_tip = False
            self.drawn.emit()

    def paintEvent(self, _event: Any) -> None:
        theme = Theme.current()
        area = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(area, theme.colour("ground"))
            if self._sample is not None:
                paint_sample(painter, area.adjusted(8, 4, -8, -18), self._sample, "query")
            paint_strokes(painter, self.strokes, theme.colour("query"), theme.colour("ground"))
            painter.setPen(theme.colour("link"))
            painter.drawRect(area.adjusted(0.5, 0.5, -0.5, -0.5))
            if not self.strokes and self.isEnabled():
                painter.setPen(theme.colour("muted"))
                place = (
                    Qt.AlignmentFlag.AlignVCenter
                    if self._sample is None
                    else Qt.AlignmentFlag.AlignBottom
                )
                painter.drawText(
                    area.adjusted(0, 0, 0, -3),
                    Qt.AlignmentFlag.AlignHCenter | place,
                    "Draw here, or drop a picture",
                )
