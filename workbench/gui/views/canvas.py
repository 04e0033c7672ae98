"""A page with its boxes: select, draw, resize, pan and zoom."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QPixmap,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from workbench.core.page import UNKNOWN, Box, LabelledBox, Lattice, Mark
from workbench.figures.model import FigurePage
from workbench.figures.sheets import mark_colour, marks_table, scan_figure
from workbench.gui.theme import Theme

_GRIP = 6  # pixels from an edge within which a drag resizes
_ON_PAPER = Theme(dark=False)
Modifier = Qt.KeyboardModifier


class Guides(NamedTuple):
    """What is drawn under the boxes."""

    lattices: Sequence[Lattice] = ()
    truth: Sequence[LabelledBox] = ()
    pointed: Box | None = None


class PageCanvas(QWidget):
    chosen = Signal(list)
    framed = Signal(tuple)  # a rectangle dragged out while `framing`
    resized = Signal(tuple, tuple)  # the box before and after
    typed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.framing = False
        self._picture: np.ndarray | None = None
        self._pixmap = QPixmap()
        self._page = QSizeF(1, 1)
        self.empty_text = ""
        self._marks: Sequence[Mark] = ()
        self._chosen: Sequence[Box] = ()
        self._guides = Guides()
        self._zoom = 1.0
        self._pan = QPointF()
        self._press: QPointF | None = None
        self._band = QRectF()
        self._edges: tuple[bool, ...] = ()  # left, top, right, bottom: those being dragged
        self.setAccessibleName("Scanned page")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        self.setMinimumSize(200, 140)

    def show_page(
        self,
        picture: np.ndarray | None,
        size: tuple[int, int],
        marks: Sequence[Mark],
        chosen: Sequence[Box],
    ) -> None:
        if picture is not self._picture:
            self._picture = picture
            self._pixmap = QPixmap() if picture is None else _pixmap(picture)
        if QSizeF(*size) != self._page:
            self._page = QSizeF(*size)
            self._reset_zoom()
        if chosen and list(chosen) != list(self._chosen):
            self._bring_into_sight(chosen[-1])
        self._marks = marks
        self._chosen = list(chosen)
        self.update()

    def show_guides(self, guides: Guides) -> None:
        if guides.pointed and guides.pointed != self._guides.pointed:
            self._bring_into_sight(guides.pointed)
        self._guides = guides
        self.update()

    def _reset_zoom(self) -> None:
        self._zoom = 1.0
        self._pan = QPointF()

    def _bring_into_sight(self, box: Box) -> None:
        centre = self._to_screen().map(QRectF(*box).center()).toPoint()
        if self._zoom > 1 and not self.rect().contains(centre):
            self._pan += QPointF(self.rect().center() - centre)

    def for_export(self) -> FigurePage:
        if self._picture is None:
            return FigurePage("Scan", [])
        size = self._page.toSize()
        figure = scan_figure(self._picture, (size.width(), size.height()), self._marks)
        return FigurePage("Scan", [[figure]])

    def numbers_for_export(self) -> FigurePage:
        return FigurePage("Scan", [[marks_table(self._marks)]])

    def contextMenuEvent(self, event: Any) -> None:
        event.setAccepted(
            self._zoom > 1 and event.reason() == event.Reason.Mouse
        )  # the right button pans

    def _to_screen(self) -> QTransform:
        scale = self._zoom * min(
            self.width() / self._page.width(), self.height() / self._page.height()
        )
        corner = (
            QRectF(self.rect()).center()
            + self._pan
            - QPointF(self._page.width(), self._page.height()) * scale / 2
        )
        return QTransform(scale, 0, 0, scale, corner.x(), corner.y())

    def position_of(self, x: float, y: float) -> QPoint:
        return self._to_screen().map(QPointF(x, y)).toPoint()

    def _on_page(self, event: QMouseEvent | QWheelEvent) -> QPointF:
        return self._to_screen().inverted()[0].map(event.position())

    def _edges_at(self, point: QPointF) -> tuple[bool, ...]:
        if len(self._chosen) != 1 or self.framing:
            return ()
        area = self._to_screen().mapRect(QRectF(*self._chosen[0]))
        grip = min(_GRIP, area.width() / 3, area.height() / 3)
        gaps = (
            point.x() - area.left(),
            point.y() - area.top(),
            area.right() - point.x(),
            area.bottom() - point.y(),
        )
        edges = tuple(gap < grip for gap in gaps)
        return edges if min(gaps) > -_GRIP and any(edges) else ()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press = event.position()
        self._edges = self._edges_at(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._on_page(event)
        if self._press is None or not event.buttons():
            self.setCursor(self._pointer_at(event.position()))
            return
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self._pan += event.position() - self._press
            self._press = event.position()
        elif self._edges and self._chosen:
            x, y, wide, tall = self._chosen[0]
            sides = np.where(self._edges, [point.x(), point.y()] * 2, (x, y, x + wide, y + tall))
            self._band = QRectF(QPointF(*sides[:2]), QPointF(*sides[2:])).normalized()
        else:
            start = self._to_screen().inverted()[0].map(self._press)
            self._band = QRectF(start, point).normalized()
        self.update()

    def _pointer_at(self, point: QPointF) -> Qt.CursorShape:
        if self.framing:
            return Qt.CursorShape.CrossCursor
        return Qt.CursorShape.SizeAllCursor if self._edges_at(point) else Qt.CursorShape.ArrowCursor

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        band = self._band & QRectF(QPointF(), self._page)
        press = self._press
        self._band = QRectF()
        self._press = None
        self.update()
        if press is None or event.button() != Qt.MouseButton.LeftButton:
            return
        box = tuple(round(value) for value in (band.x(), band.y(), band.width(), band.height()))
        dragged = (event.position() - press).manhattanLength() > 4 and min(box[2:]) > 1
        if dragged and self.framing:
            self.framed.emit(box)
        elif dragged and self._edges and self._chosen:
            self.resized.emit(self._chosen[0], box)
        else:
            hit = self._boxes_in(band) if dragged else self._smallest_box_at(self._on_page(event))
            if event.modifiers() & (Modifier.ControlModifier | Modifier.ShiftModifier):
                in_both = set(hit) & set(self._chosen)
                hit = [box for box in (*self._chosen, *hit) if box not in in_both]
            self.chosen.emit(hit)

    def _boxes_in(self, band: QRectF) -> list[Box]:
        return [mark.box for mark in self._marks if band.contains(QRectF(*mark.box).center())]

    def _smallest_box_at(self, point: QPointF) -> list[Box]:
        boxes = [mark.box for mark in self._marks if QRectF(*mark.box).contains(point)]
        return sorted(boxes, key=lambda box: box[2] * box[3])[:1]

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.framing or event.modifiers() or event.button() != Qt.MouseButton.LeftButton:
            self.mousePressEvent(event)
        else:
            self._reset_zoom()
            event.ignore()  # the window lets the view fill it

    def wheelEvent(self, event: QWheelEvent) -> None:
        under = self._on_page(event)
        self._zoom = min(max(self._zoom * 1.0015 ** event.angleDelta().y(), 1), 40)
        self._pan = (
            QPointF()
            if self._zoom == 1
            else self._pan + event.position() - self._to_screen().map(under)
        )
        self.update()

    def event(self, event: Any) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and _is_label(event):
            event.accept()  # N and P are labels here, not commands
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if _is_label(event):
            self.typed.emit(event.text())
        else:
            event.ignore()

    def inputMethodEvent(self, event: Any) -> None:
        if event.commitString():
            self.typed.emit(event.commitString())

    def paintEvent(self, _event: Any) -> None:
        to_screen = self._to_screen()
        theme = Theme.current()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("ground"))
            if self._pixmap.isNull():
                painter.setPen(theme.colour("muted"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.empty_text)
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(
                to_screen.mapRect(QRectF(QPointF(), self._page)),
                self._pixmap,
                QRectF(self._pixmap.rect()),
            )
            _paint_guides(painter, to_screen, self._guides)
            chosen = set(self._chosen)
            for mark in self._marks:
                if (area := to_screen.mapRect(QRectF(*mark.box))).intersects(QRectF(self.rect())):
                    _paint_mark(painter, area, mark, mark.box in chosen)
            painter.setPen(QPen(_ON_PAPER.colour("cursor"), 1, Qt.PenStyle.DashLine))
            if not self._band.isNull():
                painter.drawRect(to_screen.mapRect(self._band))


def _is_label(event: QKeyEvent) -> bool:
    command = event.modifiers() & (
        Modifier.ControlModifier | Modifier.AltModifier | Modifier.MetaModifier
    )
    # Windows reports AltGr as Ctrl and Alt together.
    is_typed = not command or command == Modifier.ControlModifier | Modifier.AltModifier
    return bool(event.text().strip() and event.text().isprintable() and is_typed)


def _pixmap(picture: np.ndarray) -> QPixmap:
    picture = np.ascontiguousarray(picture)
    kind = QImage.Format.Format_Grayscale8 if picture.ndim == 2 else QImage.Format.Format_RGB888
    return QPixmap.fromImage(
        QImage(picture.data, picture.shape[1], len(picture), picture.strides[0], kind).copy()
    )


def _tag_text(mark: Mark) -> str:
    text = mark.text[:12]
    if mark.excluded:
        return f"✕ {text}"
    return text or UNKNOWN


def _paint_guides(painter: QPainter, to_screen: QTransform, guides: Guides) -> None:
    painter.setPen(QPen(_see_through("reference", 200), 1.5))
    for lattice in guides.lattices:
        for wall in (*lattice.corners, *lattice.corners.swapaxes(0, 1)):
            painter.drawPolyline([to_screen.map(QPointF(x, y)) for x, y in wall.tolist()])
    for true in guides.truth:
        painter.fillRect(to_screen.mapRect(QRectF(*true.box)), _see_through("right", 40))
    if guides.pointed:
        painter.fillRect(to_screen.mapRect(QRectF(*guides.pointed)), _see_through("cursor", 40))


def _see_through(role: str, opacity: int) -> QColor:
    colour = _ON_PAPER.colour(role)
    colour.setAlpha(opacity)
    return colour


def _paint_mark(painter: QPainter, area: QRectF, mark: Mark, chosen: bool) -> None:
    colour = _ON_PAPER.colour(mark_colour(mark))
    style = Qt.PenStyle.DashLine if mark.doubtful and not chosen else Qt.PenStyle.SolidLine
    painter.setPen(
        QPen(_ON_PAPER.colour("cursor") if chosen else colour, 2 if chosen else 1, style)
    )
    painter.drawRect(area.adjusted(-1, -1, 1, 1))
    size = round(min(13, 0.5 * max(area.height(), area.width()) + 3))
    # Tags would hide small writing, and a page of prose under question marks.
    if chosen or (size >= 8 and (mark.text or mark.excluded)):
        text = _tag_text(mark)
        font = painter.font()
        font.setPixelSize(max(size, 9))
        painter.setFont(font)
        tag = QRectF(
            area.left() - 1,
            area.top() - font.pixelSize() - 3,
            painter.fontMetrics().horizontalAdvance(text) + 4,
            font.pixelSize() + 2,
        )
        painter.fillRect(tag, colour)
        painter.setPen(_ON_PAPER.colour("ground"))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
