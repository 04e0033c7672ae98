"""Thumbnails. Only the visible ones are ever touched, however many there are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from workbench.figures.model import FigurePage, Scale
from workbench.figures.sheets import samples_figure
from workbench.gui.theme import Theme
from workbench.gui.views.layers import at_screen_resolution
from workbench.gui.views.widgets import tooltip

Key = Qt.Key
_EXPORTED = 120


@dataclass(frozen=True)
class Tile:
    sample: np.ndarray
    caption: str
    tone: str = "muted"  # the caption's colour
    tip: str = ""
    beside: Sequence[np.ndarray] = ()  # references, in a widened gallery


def paint_sample(painter: QPainter, area: QRectF, sample: np.ndarray, colour: str) -> None:
    """A picture, or a series' first channel, fitted into `area`."""
    theme = Theme.current()
    if sample.dtype == np.uint8:
        stride = max(1, int(max(sample.shape) / (4 * area.height())))
        image = theme.image(sample[::stride, ::stride], Scale(colour, 0, 255))
        target = QRectF(
            area.topLeft(),
            image.size().toSizeF().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio),
        )
        target.moveCenter(area.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(target, image)
        return
    values = sample[:, 0]
    heights = area.height() * (0.9 - 0.8 * (values - values.min()) / (np.ptp(values) or 1))
    points = at_screen_resolution(
        np.stack([np.linspace(0, area.width(), len(values)), heights], 1), area.width()
    )
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    path = pg.arrayToQPath(points[:, 0] + area.left(), points[:, 1] + area.top())
    painter.strokePath(path, QPen(theme.colour("text" if colour == "ink" else colour), 1))


class Gallery(QAbstractScrollArea):
    chosen = Signal(int)  # a place, by click or by key

    def __init__(self, name: str, side: int = 42, highlight: str = "query") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._cell, self._highlight = QSize(side + 6, side + 20), highlight
        self.count, self.current, self._anchor = 0, -1, -1
        self._tile: Callable[[int], Tile] | None = None
        self._empty_text = ""
        self.setMinimumHeight(self._cell.height() + 4)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.verticalScrollBar().setSingleStep(self._cell.height() // 3)

    def sizeHint(self) -> QSize:
        return QSize(200, self.minimumHeight())

    @property
    def selected(self) -> range:
        """The places from the last plain click to the current one."""
        return (
            range(min(self._anchor, self.current), max(self._anchor, self.current) + 1)
            if self.current >= 0
            else range(0)
        )

    def show_tiles(
        self, count: int, tile: Callable[[int], Tile] | None, empty_text: str = ""
    ) -> None:
        self.count, self._tile, self._empty_text = count, tile, empty_text
        if max(self.current, self._anchor) >= count:
            self.current = self._anchor = -1
        self._measure()

    def for_export(self) -> FigurePage:
        """The tiles from the first visible one on."""
        first = self.verticalScrollBar().value() // self._cell.height() * self._columns
        tiles = (
            [self._tile(k) for k in range(first, min(self.count, first + _EXPORTED))]
            if self._tile
            else []
        )
        figure = samples_figure(
            self.accessibleName(), [t.sample for t in tiles], [t.caption for t in tiles]
        )
        return FigurePage("", [[figure]] if tiles else [])

    def widen(self, cell: QSize) -> None:
        self._cell = cell

    def step(self) -> None:
        """Choose the next tile, as the right arrow would."""
        if 0 <= self.current < self.count - 1:
            self.set_current(self.current + 1)
            self.chosen.emit(self.current)

    def set_current(self, place: int) -> None:
        """Without emitting `chosen`; -1 for none."""
        if place != self.current:
            self.current = self._anchor = place
            self._reveal()

    def area_of(self, place: int) -> QRect:
        down, across = divmod(place, self._columns)
        corner = QPoint(
            across * self._cell.width(),
            down * self._cell.height() - self.verticalScrollBar().value(),
        )
        return QRect(corner, self._cell)

    def place_at(self, point: QPoint) -> int:
        across = point.x() // self._cell.width()
        place = (
            point.y() + self.verticalScrollBar().value()
        ) // self._cell.height() * self._columns + across
        return place if 0 <= across < self._columns and 0 <= place < self.count else -1

    @property
    def _columns(self) -> int:
        return max(1, self.viewport().width() // self._cell.width())

    def _measure(self) -> None:
        height, bar = self.viewport().height(), self.verticalScrollBar()
        bar.setRange(0, max(0, -(-self.count // self._columns) * self._cell.height() - height))
        bar.setPageStep(height)
        self.viewport().update()

    def _reveal(self) -> None:
        if self.current >= 0:
            area, bar = self.area_of(self.current), self.verticalScrollBar()
            bar.setValue(
                bar.value() + min(area.top(), max(0, area.bottom() + 1 - self.viewport().height()))
            )
        self.viewport().update()

    def _choose(self, place: int, event: QMouseEvent | QKeyEvent) -> None:
        extend = event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self.current >= 0
        self.current, self._anchor = place, self._anchor if extend else place
        self._reveal()
        self.chosen.emit(place)

    def resizeEvent(self, _event: Any) -> None:
        self._measure()
        self._reveal()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (
            event.button() == Qt.MouseButton.LeftButton
            and (place := self.place_at(event.position().toPoint())) >= 0
        ):
            self._choose(place, event)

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
        theme, view = Theme.current(), self.viewport().rect()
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
            first = self.verticalScrollBar().value() // self._cell.height() * self._columns
            shown = (view.height() // self._cell.height() + 2) * self._columns
            for place in range(first, min(self.count, first + shown)):
                self._paint_tile(painter, place, self._tile(place), theme)

    def _paint_tile(self, painter: QPainter, place: int, tile: Tile, theme: Theme) -> None:
        area, selected = QRectF(self.area_of(place)), place in self.selected
        spot = area.adjusted(3, 3, -3, -17)
        spot.setWidth(min(spot.width(), spot.height()))
        paint_sample(painter, spot, tile.sample, self._highlight if selected else "ink")
        for number, other in enumerate(tile.beside, 1):
            paint_sample(
                painter,
                spot.translated(number * (spot.width() - 1), 0).adjusted(3, 3, -3, -3),
                other,
                "reference",
            )
        painter.setPen(theme.colour(tile.tone))
        caption = painter.fontMetrics().elidedText(
            tile.caption, Qt.TextElideMode.ElideRight, int(area.width())
        )
        painter.drawText(
            area.adjusted(0, area.height() - 20, 0, 0), Qt.AlignmentFlag.AlignCenter, caption
        )
        if selected:
            painter.setPen(QPen(theme.colour(self._highlight), 2 if place == self.current else 1))
            painter.drawRoundedRect(area.adjusted(1, 1, -1, -1), 4, 4)
