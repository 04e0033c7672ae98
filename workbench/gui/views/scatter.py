"""Many points in a plane, drawn at screen resolution, with thumbnails once there is room."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from workbench.figures.maps import Colouring
from workbench.figures.model import cell_text
from workbench.gui.theme import Theme
from workbench.gui.views.gallery import paint_sample
from workbench.gui.views.widgets import tooltip
from workbench.kinds import Thumbnail

Key = Qt.Key
_THUMBNAIL = 30  # pixels
_CROWDING = 6  # thumbnails are drawn once there are at most so many points for the room of each
_REACH = 12  # pixels from a point, within which it is pointed at
_CLICK_SLACK = 6
_MOST_RINGS = 1500  # more errors than this are marked by dark dots
_OUTLYING = 0.002
_ZOOM_STEP = 1.3
_MOST_ZOOM = 2000
_PANS: dict[int, tuple[int, int]] = {
    Key.Key_Left: (60, 0),
    Key.Key_Right: (-60, 0),
    Key.Key_Up: (0, 60),
    Key.Key_Down: (0, -60),
}
_ZOOMS: dict[int, int] = {Key.Key_Plus: 1, Key.Key_Equal: 1, Key.Key_Minus: -1}


@dataclass(frozen=True, eq=False)
class Points:
    """Each array has an entry for each point."""

    places: np.ndarray  # [point, (x, y)]
    colouring: Colouring
    codes: np.ndarray  # into its colours
    kept: np.ndarray  # the others are grey
    wrong: np.ndarray
    thumbnail: Callable[[int], Thumbnail]
    tip: Callable[[int], str]


class ScatterView(QWidget):
    """The left button lassoes, the wheel zooms, and the middle button or Shift pans."""

    chosen = Signal(int)  # a point
    lassoed = Signal(object)  # the points inside; None for a click on nothing

    def __init__(self) -> None:
        super().__init__(accessibleName="Map")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(120, 120)
        self.points: Points | None = None
        self.thumbnails_drawn = 0
        self._empty_text = ""
        self._focus = -1
        self._unit = np.empty((0, 2))  # the places, moved and scaled to lie round 0 within 0.5
        self._zoom = 1.0
        self._centre = np.zeros(2)
        self._path: list[QPointF] = []
        self._panned_from: QPointF | None = None
        self._picture: QImage | None = None

    def show_points(self, points: Points | None, empty_text: str = "") -> None:
        if points is None or not len(points.places):
            points = None
            self._zoom = 1.0
            self._centre = np.zeros(2)
        elif self.points is None or self.points.places is not points.places:
            some = points.places[:: max(1, len(points.places) // 5000)]
            low, high = np.quantile(some, [_OUTLYING, 1 - _OUTLYING], axis=0)
            self._unit = (points.places - (low + high) / 2) / (1.12 * (high - low).max() or 1)
        self.points = points
        self._empty_text = empty_text
        self._redraw()

    def set_focus(self, point: int) -> None:
        """Ring one point; -1 for none."""
        self._focus = point
        self.update()

    def _redraw(self) -> None:
        self._picture = None
        self.update()

    @property
    def _scale(self) -> float:
        return self._zoom * min(self.width(), self.height())

    def on_screen(self, which: Any = slice(None)) -> np.ndarray:
        """Where these points are, in pixels."""
        middle = np.array([self.width(), self.height()]) / 2
        return (self._unit[which] - self._centre) * self._scale + middle

    def _point_at(self, position: QPointF) -> int:
        if self.points is None:
            return -1
        gaps = np.hypot(*(self.on_screen() - (position.x(), position.y())).T)
        nearest = int((gaps + _REACH / 2 * ~self.points.kept).argmin())
        return nearest if gaps[nearest] <= _REACH else -1

    def _zoom_by(self, steps: float, about: QPointF) -> None:
        offset = np.array([about.x() - self.width() / 2, about.y() - self.height() / 2])
        fixed = self._centre + offset / self._scale
        self._zoom = float(np.clip(self._zoom * _ZOOM_STEP**steps, 0.5, _MOST_ZOOM))
        self._centre = fixed - offset / self._scale
        self._redraw()

    def _pan_by(self, across: float, down: float) -> None:
        self._centre = self._centre - np.array([across, down]) / self._scale
        self._redraw()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom_by(event.angleDelta().y() / 120, event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _PANS:
            self._pan_by(*_PANS[event.key()])
        elif event.key() in _ZOOMS:
            self._zoom_by(_ZOOMS[event.key()], QRectF(self.rect()).center())
        elif event.key() == Key.Key_Home:
            self._zoom = 1.0
            self._centre = np.zeros(2)
            self._redraw()
        elif event.key() == Key.Key_Return and self.points:
            self.lassoed.emit(self._in_sight(self.on_screen()))
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_left = event.button() == Qt.MouseButton.LeftButton
        is_shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.button() == Qt.MouseButton.MiddleButton or (is_left and is_shifted):
            self._panned_from = event.position()
        elif is_left:
            self._path = [event.position()]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._panned_from is not None:
            moved = event.position() - self._panned_from
            self._panned_from = event.position()
            self._pan_by(moved.x(), moved.y())
        elif self._path:
            self._path.append(event.position())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        outline = np.array([(point.x(), point.y()) for point in self._path], np.int32)
        self._path = []
        self._panned_from = None
        self.update()
        if self.points is None or not len(outline):
            return
        if np.ptp(outline, axis=0).max() >= _CLICK_SLACK:
            self.lassoed.emit(self._inside(outline))
        elif (point := self._point_at(event.position())) >= 0:
            self.chosen.emit(point)
        else:
            self.lassoed.emit(None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.ignore()  # the window lets the view fill it

    def _in_sight(self, pixels: np.ndarray) -> np.ndarray:
        x, y = pixels.T
        return np.flatnonzero((x >= 0) & (x < self.width()) & (y >= 0) & (y < self.height()))

    def _inside(self, outline: np.ndarray) -> np.ndarray:
        mask = cv2.fillPoly(np.zeros((self.height(), self.width()), np.uint8), [outline], 1)
        pixels = self.on_screen()
        seen = self._in_sight(pixels)
        x, y = pixels[seen].astype(np.int64).T
        return seen[mask[y, x] > 0]

    def event(self, event: Any) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.PaletteChange):
            self._picture = None
        if event.type() != QEvent.Type.ToolTip:
            return super().event(event)
        point = self._point_at(QPointF(event.pos()))
        tip = self.points.tip(point) if self.points and point >= 0 else ""
        QToolTip.showText(event.globalPos(), tooltip(tip))
        return True

    def paintEvent(self, _event: Any) -> None:
        theme = Theme.current()
        with QPainter(self) as painter:
            if self.points is None:
                painter.fillRect(self.rect(), theme.colour("ground"))
                painter.setPen(theme.colour("muted"))
                centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), centred, self._empty_text)
                return
            if self._picture is None:
                self._picture = self._drawn(self.points, theme)
            painter.drawImage(0, 0, self._picture)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour("cursor"), 2))
            if 0 <= self._focus < len(self._unit):
                radius = _THUMBNAIL * 0.6 if self.thumbnails_drawn else 7
                painter.drawEllipse(QPointF(*self.on_screen(self._focus)), radius, radius)
            painter.drawPolygon(QPolygonF(self._path))

    def _drawn(self, points: Points, theme: Theme) -> QImage:
        pixels = self.on_screen()
        seen = self._in_sight(pixels)
        kept = seen[points.kept[seen]]
        room = self.width() * self.height() / _THUMBNAIL**2
        has_room = len(kept) <= _CROWDING * room and (self._zoom > 1 or len(seen) <= room)
        pictured = _spaced_out(pixels, kept, points.wrong) if has_room else kept[:0]
        self.thumbnails_drawn = len(pictured)
        wrong = kept[points.wrong[kept]]
        image = self._dots(points, pixels, seen, theme)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if len(wrong) <= _MOST_RINGS:
                painter.setPen(QPen(theme.colour("text"), 1))
                for x, y in pixels[wrong].tolist():
                    painter.drawEllipse(QPointF(x, y), 3.5, 3.5)
            for point in pictured.tolist():
                _paint_thumbnail(painter, points, point, QPointF(*pixels[point]), theme)
            _paint_legend(painter, points.colouring, bool(points.wrong.any()), theme)
        return image

    def _dots(self, points: Points, pixels: np.ndarray, seen: np.ndarray, theme: Theme) -> QImage:
        density = self.devicePixelRatioF()
        side = round(density * float(np.clip(300 / np.sqrt(len(seen) + 1), 2, 5)))
        wide, tall = (round(length * density) for length in (self.width(), self.height()))
        canvas = np.full((tall + side, wide + side), theme.colour("ground").rgb(), np.uint32)
        colours = np.array([theme.colour(one).rgb() for one in points.colouring.colours], np.uint32)
        faint = (
            theme.colour("link").darker(135) if theme.dark else theme.colour("link").lighter(118)
        )
        kept = seen[points.kept[seen]]
        wrong = kept[points.wrong[kept]]
        layers = [(seen[~points.kept[seen]], faint.rgb()), (kept, colours[points.codes[kept]])]
        if len(wrong) > _MOST_RINGS:
            layers.append((wrong, theme.colour("text").rgb()))
        square = (np.arange(side)[:, None] * canvas.shape[1] + np.arange(side)).ravel()
        for some, colour in layers:
            x, y = (pixels[some] * density - side / 2).clip(0).astype(np.int64).T
            corners = y * canvas.shape[1] + x
            canvas.ravel()[corners[:, None] + square] = np.reshape(colour, (-1, 1))
        image = QImage(
            canvas.data, wide, tall, canvas.strides[0], QImage.Format.Format_RGB32
        ).copy()
        image.setDevicePixelRatio(density)
        return image


def _spaced_out(pixels: np.ndarray, points: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    """Some of the points, whose thumbnails do not overlap. Errors have the first choice."""
    taken = np.zeros((int(pixels[points].max(initial=0)) + 2 * _THUMBNAIL,) * 2, bool)
    chosen = []
    for point in points[np.argsort(~wrong[points], kind="stable")].tolist():
        x, y = int(pixels[point, 0]), int(pixels[point, 1])
        if not taken[y + _THUMBNAIL, x + _THUMBNAIL]:
            taken[y : y + 2 * _THUMBNAIL, x : x + 2 * _THUMBNAIL] = True
            chosen.append(point)
    return np.array(chosen, np.int64)


def _paint_thumbnail(
    painter: QPainter, points: Points, point: int, centre: QPointF, theme: Theme
) -> None:
    area = QRectF(0, 0, _THUMBNAIL - 2, _THUMBNAIL - 2)
    area.moveCenter(centre)
    painter.fillRect(area, theme.colour("ground"))
    is_wrong = points.wrong[point]
    paint_sample(
        painter,
        area.adjusted(2, 2, -2, -2),
        points.thumbnail(point),
        "wrong" if is_wrong else "ink",
    )
    painter.setPen(QPen(theme.colour(points.colouring.colours[points.codes[point]]), 1.5))
    painter.drawRect(area)


def _paint_legend(painter: QPainter, colouring: Colouring, has_errors: bool, theme: Theme) -> None:
    entries = [(f"● {text}", colour) for text, colour in colouring.legend]
    if scale := colouring.scale:
        steps = np.linspace(scale.high, scale.low, 4).tolist()
        entries = [(f"● {cell_text(value)}", (scale, value)) for value in steps]
    if has_errors:
        entries.append(("○ misread", "text"))
    font = painter.font()
    font.setPixelSize(11)
    painter.setFont(font)
    wide = max((painter.fontMetrics().horizontalAdvance(text) for text, _ in entries), default=0)
    painter.setOpacity(0.85)
    painter.fillRect(QRectF(0, 0, wide + 10, 14 * len(entries) + 4), theme.colour("ground"))
    painter.setOpacity(1)
    for line, (text, colour) in enumerate(entries):
        baseline = 14 * line + 13
        painter.setPen(theme.colour(colour))
        painter.drawText(QPointF(4, baseline), text[0])
        painter.setPen(theme.colour("text"))
        painter.drawText(
            QPointF(4 + painter.fontMetrics().horizontalAdvance(text[0]), baseline), text[1:]
        )
