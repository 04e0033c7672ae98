"""Thumbnails. Only the visible ones are ever touched, however many there are."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from workbench.figures.model import FigurePage, Scale
from workbench.figures.sheets import samples_figure
from workbench.gui.theme import Theme
from workbench.gui.views.layers import at_screen_resolution
from workbench.gui.views.widgets import tooltip
from workbench.kinds import Thumbnail

Key = Qt.Key
_EXPORTED = 120
_WIDE_TILE = 100


@dataclass(frozen=True)
class Tile:
    sample: Thumbnail
    caption: str
    tone: str = "muted"  # the caption's colour
    tip: str = ""
    beside: Sequence[Thumbnail] = ()  # references, in a widened gallery


def paint_sample(painter: QPainter, area: QRectF, sample: Thumbnail, colour: str) -> None:
    """Fitted into `area`."""
    theme = Theme.current()
    if sample.ink is not None:
        stride = max(1, int(max(sample.ink.shape) / (4 * max(area.height(), 1))))
        image = theme.image(sample.ink[::stride, ::stride], Scale(colour, 0, 255))
        size = image.size().toSizeF().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio)
        target = QRectF(area.topLeft(), size)
        target.moveCenter(area.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(target, image)
    elif sample.curve is not None:
        points = at_screen_resolution(sample.curve * (area.width(), area.height()), area.width())
        path = pg.arrayToQPath(points[:, 0] + area.left(), points[:, 1] + area.top())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.strokePath(path, QPen(theme.colour("text" if colour == "ink" else colour), 1))


class Gallery(QAbstractScrollArea):
    chosen = Signal(int)  # a place, by click or by key
    toggled = Signal(int)  # a place, by a click with Ctrl

    def __init__(self, name: str, side: int = 42, highlight: str = "query") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._side = side
        self._cell = QSize(side + 6, side + 20)
        self._is_widened = False
        self._highlight = highlight
        self.count = 0
        self.current = -1
        self._anchor = -1
        self._tile: Callable[[int], Tile] | None = None
        self._empty_text = ""
        self.setMinimumHeight(self._cell.height() + 4)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.verticalScrollBar().setSingleStep(self._cell.height() // 3)

    def sizeHint(self) -> QSize:
        return QSize(200, self.minimumHeight())

    @property
    def spanned(self) -> range:
        """The places from the last plain click to the current one."""
        if self.current < 0:
            return range(0)
        first, last = sorted((self._anchor, self.current))
        return range(first, last + 1)

    def is_selected(self, place: int) -> bool:
        return place in self.spanned

    def show_tiles(
        self, count: int, tile: Callable[[int], Tile] | None, empty_text: str = ""
    ) -> None:
        self.count = count
        self._tile = tile
        self._empty_text = empty_text
        if max(self.current, self._anchor) >= count:
            self.current = self._anchor = -1
        self._measure()

    def for_export(self) -> FigurePage:
        """The tiles from the first visible one on."""
        places = range(self._first_visible, self.count)[:_EXPORTED]
        tiles = [self._tile(place) for place in places] if self._tile else []
        figure = samples_figure(
            self.accessibleName(),
            [t.sample for t in tiles],
            [t.caption.replace("\n", "") for t in tiles],
        )
        return FigurePage("", [[figure]] if tiles else [])

    def widen(self, cell: QSize) -> None:
        """For references beside each sample."""
        self._cell = cell
        self._is_widened = True

    def make_room_for(self, long_captions: bool) -> None:
        """A long caption gets a wider tile, and two lines."""
        if self._is_widened:
            self._cell.setHeight(self._side + (32 if long_captions else 18))
        elif long_captions:
            self._cell = QSize(_WIDE_TILE, self._side + 34)
        else:
            self._cell = QSize(self._side + 6, self._side + 20)

    def step(self) -> None:
        """Choose the next tile, as the right arrow would."""
        if 0 <= self.current < self.count - 1:
            self.set_current(self.current + 1)
            self.chosen.emit(self.current)

    def set_current(self, place: int) -> None:
        """Without emitting `chosen`; -1 for none."""
        if place != self.current:
            self.current = self._anchor = place
            self.reveal()

    def area_of(self, place: int) -> QRect:
        down, across = divmod(place, self._columns)
        corner = QPoint(
            across * self._cell.width(),
            down * self._cell.height() - self.verticalScrollBar().value(),
        )
        return QRect(corner, self._cell)

    def place_at(self, point: QPoint) -> int:
        across = point.x() // self._cell.width()
        down = (point.y() + self.verticalScrollBar().value()) // self._cell.height()
        place = down * self._columns + across
        return place if 0 <= across < self._columns and 0 <= place < self.count else -1

    @property
    def _columns(self) -> int:
        return max(1, self.viewport().width() // self._cell.width())

    @property
    def _first_visible(self) -> int:
        return self.verticalScrollBar().value() // self._cell.height() * self._columns

    def _measure(self) -> None:
        height = self.viewport().height()
        rows = math.ceil(self.count / self._columns)
        bar = self.verticalScrollBar()
        bar.setRange(0, max(0, rows * self._cell.height() - height))
        bar.setPageStep(height)
        self.viewport().update()

    def reveal(self) -> None:
        """Scroll to the current tile."""
        if self.current >= 0:
            area = self.area_of(self.current)
            below = max(0, area.bottom() + 1 - self.viewport().height())
            bar = self.verticalScrollBar()
            bar.setValue(bar.value() + min(area.top(), below))
        self.viewport().update()

    def _choose(self, place: int, event: QMouseEvent | QKeyEvent) -> None:
        extend = event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self.current >= 0
        self.current = place
        if not extend:
            self._anchor = place
        self.reveal()
        self.chosen.emit(place)

    def resizeEvent(self, _event: Any) -> None:
        self._measure()
        self.reveal()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = self.place_at(event.position().toPoint())
        if event.button() != Qt.MouseButton.LeftButton or place < 0:
            return
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.toggled.emit(place)
        else:
            self._choose(place, event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.ignore()  # the window lets the view fill it

    def keyPressEvent(self, event: QKeyEvent) -> None:
        page = self._columns * max(1, self.viewport().height() // self._cell.height())
        steps: dict[int, int] = {
            Key.Key_Right: 1, Key.Key_Left: -1, Key.Key_Down: self._columns, Key.Key_Up: -self._columns,
            Key.Key_PageDown: page, Key.Key_PageUp: -page, Key.Key_End: self.count, Key.Key_Home: -self.count,
        }  # fmt: skip
        if event.key() in steps and self.count:
            self._choose(min(max(self.current + steps[event.key()], 0), self.count - 1), event)
        else:
            event.ignore()

    def viewportEvent(self, event: Any) -> bool:
        if event.type() != QEvent.Type.ToolTip:
            return super().viewportEvent(event)
        place = self.place_at(event.pos())
        QToolTip.showText(
            event.globalPos(), tooltip(self._tile(place).tip if self._tile and place >= 0 else "")
        )
        return True

    def paintEvent(self, _event: Any) -> None:
        theme = Theme.current()
        view = self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(view, theme.colour("ground"))
            if not (self.count and self._tile):
                painter.setPen(theme.colour("muted"))
                painter.drawText(
                    view, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._empty_text
                )
                return
            font = painter.font()
            font.setPixelSize(11)
            painter.setFont(font)
            first = self._first_visible
            shown = (view.height() // self._cell.height() + 2) * self._columns
            for place in range(first, min(self.count, first + shown)):
                self._paint_tile(painter, place, self._tile(place), theme)

    def _paint_tile(self, painter: QPainter, place: int, tile: Tile, theme: Theme) -> None:
        area = QRectF(self.area_of(place))
        selected = self.is_selected(place)
        side = min(self._side, area.height() - 20)
        spot = QRectF(area.left() + 3, area.top() + 3, side, side)
        if not self._is_widened:
            spot.moveLeft(area.center().x() - side / 2)
        paint_sample(painter, spot, tile.sample, self._highlight if selected else "ink")
        for number, other in enumerate(tile.beside, 1):
            paint_sample(
                painter,
                spot.translated(number * (spot.width() - 1), 0).adjusted(3, 3, -3, -3),
                other,
                "reference",
            )
        painter.setPen(theme.colour(tile.tone))
        fitted = [
            painter.fontMetrics().elidedText(
                line, Qt.TextElideMode.ElideMiddle, int(area.width()) - 4
            )
            for line in tile.caption.split("\n")[:2]
        ]
        below = area.adjusted(0, side + 3, 0, 0)
        painter.drawText(below, Qt.AlignmentFlag.AlignHCenter, "\n".join(fitted))
        if selected:
            painter.setPen(QPen(theme.colour(self._highlight), 2 if place == self.current else 1))
            painter.drawRoundedRect(area.adjusted(1, 1, -1, -1), 4, 4)
