"""A page with its boxes: select, draw, resize, pan and zoom."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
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

from workbench.core.page import Box, Mark
from workbench.figures.model import FigurePage
from workbench.figures.sheets import marks_table, scan_figure
from workbench.gui.theme import Theme

_GRIP = 6  # pixels from an edge within which a drag resizes
_ON_PAPER = Theme(dark=False)
Modifier = Qt.KeyboardModifier


class PageCanvas(QWidget):
    chosen = Signal(list)
    framed = Signal(tuple)  # a rectangle dragged out while `framing`
    resized = Signal(tuple, tuple)  # the box before and after
    typed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.framing = False
        self._picture: np.ndarray | None = None
        self._pixmap, self._page = QPixmap(), QSizeF(1, 1)
        self._marks: Sequence[Mark] = ()
        self._chosen: Sequence[Box] = ()
        self._zoom, self._pan = 1.0, QPointF()
        self._press, self._band = QPointF(), QRectF()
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
            self._picture, self._pixmap = (
                picture,
                QPixmap() if picture is None else _pixmap(picture),
            )
        if QSizeF(*size) != self._page:
            self._page, self._zoom, self._pan = QSizeF(*size), 1.0, QPointF()
        moved = chosen and list(chosen) != list(self._chosen)
        self._marks, self._chosen = marks, list(chosen)
        if moved and not self.rect().contains(
            centre := self.position_of(*QRectF(*chosen[-1]).center().toTuple())
        ):
            self._pan += QPointF(self.rect().center() - centre)
        self.update()

    def for_export(self) -> FigurePage:
        size = self._page.toSize()
        return FigurePage(
            "Scan",
            []
            if self._picture is None
            else [[scan_figure(self._picture, (size.width(), size.height()), self._marks)]],
        )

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
        self._press, self._edges = event.position(), self._edges_at(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._on_page(event)
        if not event.buttons():
            shape = Qt.CursorShape
            self.setCursor(
                shape.CrossCursor
                if self.framing
                else shape.SizeAllCursor
                if self._edges_at(event.position())
                else shape.ArrowCursor
            )
            return
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self._pan, self._press = self._pan + event.position() - self._press, event.position()
        elif self._edges and self._chosen:
            x, y, wide, tall = self._chosen[0]
            sides = np.where(self._edges, [point.x(), point.y()] * 2, (x, y, x + wide, y + tall))
            self._band = QRectF(QPointF(*sides[:2]), QPointF(*sides[2:])).normalized()
        else:
            self._band = QRectF(
                self._to_screen().inverted()[0].map(self._press), point
            ).normalized()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        band, self._band = self._band & QRectF(QPointF(), self._page), QRectF()
        self.update()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        box = tuple(round(value) for value in (band.x(), band.y(), band.width(), band.height()))
        dragged = (event.position() - self._press).manhattanLength() > 4 and min(box[2:]) > 1
        if dragged and self.framing:
            self.framed.emit(box)
        elif dragged and self._edges and self._chosen:
            self.resized.emit(self._chosen[0], box)
        else:
            point = self._on_page(event)
            hit = [
                m.box
                for m in self._marks
                if (
                    band.contains(QRectF(*m.box).center())
                    if dragged
                    else QRectF(*m.box).contains(point)
                )
            ]
            hit = hit if dragged else sorted(hit, key=lambda box: box[2] * box[3])[:1]
            if event.modifiers() & (Modifier.ControlModifier | Modifier.ShiftModifier):
                hit = [
                    box for box in (*self._chosen, *hit) if (box in hit) != (box in self._chosen)
                ]
            self.chosen.emit(hit)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        if not any(QRectF(*mark.box).contains(self._on_page(event)) for mark in self._marks):
            self._zoom, self._pan = 1.0, QPointF()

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
        self.typed.emit(event.text()) if _is_label(event) else event.ignore()

    def inputMethodEvent(self, event: Any) -> None:
        if event.commitString():
            self.typed.emit(event.commitString())

    def paintEvent(self, _event: Any) -> None:
        to_screen, theme = self._to_screen(), Theme.current()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("ground"))
            if self._pixmap.isNull():
                painter.setPen(theme.colour("muted"))
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter, "Open, drop or paste a scan"
                )
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(
                to_screen.mapRect(QRectF(QPointF(), self._page)),
                self._pixmap,
                QRectF(self._pixmap.rect()),
            )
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
    return bool(event.text().strip() and event.text().isprintable() and not command)


def _pixmap(picture: np.ndarray) -> QPixmap:
    picture = np.ascontiguousarray(picture)
    kind = QImage.Format.Format_Grayscale8 if picture.ndim == 2 else QImage.Format.Format_RGB888
    return QPixmap.fromImage(
        QImage(picture.data, picture.shape[1], len(picture), picture.strides[0], kind).copy()
    )


def _paint_mark(painter: QPainter, area: QRectF, mark: Mark, chosen: bool) -> None:
    colour = _ON_PAPER.colour("right" if mark.label else "wrong" if mark.doubtful else "query")
    style = Qt.PenStyle.DashLine if mark.doubtful and not chosen else Qt.PenStyle.SolidLine
    painter.setPen(
        QPen(_ON_PAPER.colour("cursor") if chosen else colour, 2 if chosen else 1, style)
    )
    painter.drawRect(area.adjusted(-1, -1, 1, 1))
    size = round(min(13, 0.5 * max(area.height(), area.width()) + 3))
    if size >= 8 or chosen:  # any smaller, and the tags would hide the page
        font, text = painter.font(), mark.text[:12] + "?" * mark.doubtful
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
