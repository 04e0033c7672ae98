"""One figure on screen: title, axes, colour bar, zoom, and the pointer turned into actions."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QMouseEvent, QPainter, QTransform, QWheelEvent
from PySide6.QtWidgets import QGraphicsItem, QSizePolicy, QWidget

from workbench.core.short_names import short_names
from workbench.figures.actions import Cursor
from workbench.figures.model import Figure, FigurePage, Pointing, Scale
from workbench.gui.theme import Theme
from workbench.gui.views.layers import LayersItem
from workbench.gui.views.widgets import tooltip

_LINE = 16  # pixels for a line of the heading
_MARGINS = (2, 2, 6, 3)  # left, top, right and bottom
_CLICK_SLACK = 5  # pixels that the pointer may move in a click
_NOTCH = 120  # of the wheel, in Qt's units
_NAME_LENGTH = 12
_MEASURED_NAMES = 60
_MOST_NAMED = 100  # classes in sight


def _font(pixels: int, theme: Theme, bold: bool = False) -> QFont:
    font = theme.font()
    font.setPixelSize(pixels)
    font.setBold(bold)
    return font


class _Axis(pg.AxisItem):
    """Numbers, or as many class names as there is room for."""

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=3)
        self.names: tuple[str, ...] = ()
        self._short_names: list[str] = []  # made once they are first in sight
        self._dress: tuple[object, ...] = ()
        self._theme = Theme()
        self.marks: Sequence[tuple[float, str]] = ()
        self.setStyle(maxTickLevel=0, tickTextOffset=2, hideOverlappingLabels=False)
        self.setTickDensity(1.3)
        self._title = ""
        self._widest = 24
        self._hides_names = False

    def dress(self, label: str, names: Sequence[str], theme: Theme) -> None:
        dress = (label, tuple(names), theme)
        if dress == self._dress:
            return
        self._dress = dress
        self.names = tuple(names)
        self._short_names = []
        self._theme = theme
        self.setTickFont(_font(10, theme))
        self.setPen(theme.colour("link"))
        self.setTextPen(theme.colour("muted"))
        self._title = label
        if self.orientation == "bottom":
            self.setHeight(31)
        self.suit_the_zoom(len(names))

    def mark(self, marks: Sequence[tuple[float, str]]) -> None:
        """Ticks at given places; or with none, wherever they fit."""
        if marks != self.marks:
            self.marks = marks
            self.setTicks([list(marks)] if marks else None)

    def suit_the_zoom(self, in_sight: float) -> None:
        """A few names among hundreds would say little, and take the room of the matrix."""
        self._hides_names = bool(self.names) and in_sight > _MOST_NAMED
        if not (self._hides_names or self._short_names):
            self._shorten_the_names()
        advance = QFontMetrics(_font(10, self._theme)).horizontalAdvance
        widest = max([self._widest, *(advance(text) for _, text in self.marks)])
        wide = 22 + (0 if self._hides_names else widest)
        if self.orientation == "left" and wide != self.maximumWidth():
            self.setWidth(wide)

    def _shorten_the_names(self) -> None:
        short = short_names(self.names, _NAME_LENGTH)
        self._short_names = [short[name] for name in self.names]
        longest = sorted(self._short_names, key=len)[-_MEASURED_NAMES:]
        self._widest = max(
            map(QFontMetrics(_font(10, self._theme)).horizontalAdvance, longest), default=24
        )

    def paint(self, painter: QPainter, *details: Any) -> None:
        """pyqtgraph's own axis title is HTML, and reaches an SVG as outlines instead of text."""
        super().paint(painter, *details)
        area = self.rect()
        painter.setFont(_font(11, self._theme))
        painter.setPen(self.textPen())
        if self.orientation == "left":
            painter.rotate(-90)
            painter.drawText(
                QRectF(-area.height(), 0, area.height(), _LINE),
                Qt.AlignmentFlag.AlignCenter,
                self._title,
            )
        else:
            painter.drawText(
                area.adjusted(0, area.height() - _LINE, 0, 0),
                Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip,
                f"{self._title}; zoom in for names" if self._hides_names else self._title,
            )

    def tickValues(self, low: float, high: float, size: float) -> Any:
        if not self.names:
            return super().tickValues(low, high, size)
        if self._hides_names:
            return []
        low, high = sorted((low, high))
        room = self._widest + 4 if self.orientation == "bottom" else 10
        every = max(1, math.ceil(room * (high - low) / max(size, 1)))
        return [(every, [k for k in range(0, len(self.names), every) if low <= k <= high])]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [self._short_names[int(value)] if self.names else _short(value) for value in values]


def _short(value: float) -> str:
    return f"{value / 1000:g}k" if 1e4 <= abs(value) < 1e6 else f"{round(value, 12) + 0:g}"


def _frame_of(figure: Figure) -> tuple[object, ...]:
    """A new figure keeps the zoom as long as this stays the same."""
    return figure.bounds, figure.square, figure.x_label, figure.y_ticks, figure.bar is None


def _brief(value: float) -> str:
    """Short enough for the colour bar."""
    if 1000 <= abs(value) < 999_500:
        return f"{value / 1000:.3g}k"
    text = f"{value:.3g}"
    return text if len(text) <= 6 else f"{value:.0e}"


def _pointer_for(figure: Figure) -> Qt.CursorShape:
    if figure.grab:
        return Qt.CursorShape.CrossCursor
    if figure.drag:
        return Qt.CursorShape.SizeBDiagCursor
    return Qt.CursorShape.PointingHandCursor if figure.click else Qt.CursorShape.ArrowCursor


class _Trim(pg.GraphicsWidget):
    """The heading above the plot, or the colour bar beside it."""

    def __init__(self, painted_by: Any) -> None:
        super().__init__()
        self._painted_by = painted_by

    def paint(self, painter: QPainter, *_: Any) -> None:
        self._painted_by(painter, self.rect())


class FigureView(pg.GraphicsView):
    acted = Signal(object)
    grabbed = Signal()  # a drag that changes something begins

    def __init__(self, parent: QWidget | None = None, theme: Theme | None = None) -> None:
        self.figure: Figure | None = None
        self._fixed_theme = theme
        self.theme = theme or Theme.current()
        self._cursor = Cursor()
        super().__init__(parent)
        self._pressed: QPoint | None = None
        self._dragging: Pointing | None = None
        self._to_figure = QTransform()  # as it was when the drag began, since the axes may move
        self.view_box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        self.view_box.disableAutoRange()
        self._bottom = _Axis("bottom")
        self._left = _Axis("left")
        self._heading = _Trim(self._paint_heading)
        self._bar = _Trim(self._paint_bar)
        self._content = LayersItem(self.view_box)
        self._marks = LayersItem(self.view_box)
        grid = pg.GraphicsLayout()
        grid.layout.setSpacing(0)
        grid.layout.setContentsMargins(*_MARGINS)
        grid.addItem(self._heading, 0, 0, colspan=3)
        for item, row, column in (
            (self._left, 1, 0),
            (self.view_box, 1, 1),
            (self._bar, 1, 2),
            (self._bottom, 2, 1),
        ):
            grid.addItem(item, row, column)
        self.setCentralItem(grid)
        for axis in (self._bottom, self._left):
            axis.linkToView(self.view_box)
        self.view_box.sigYRangeChanged.connect(self._suit_the_zoom)
        if theme is None:  # on screen: moving the cursor then repaints only the marks
            for item in (self._content, self._heading, self._bar):
                item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(70, 70)
        self.setBackground(self.theme.colour("ground"))

    def show_figure(self, figure: Figure, cursor: Cursor | None = None) -> None:
        before = self.figure
        self.figure = figure
        self.setAccessibleName(figure.title)
        self._heading.setFixedHeight(_LINE * (bool(figure.title) + bool(figure.legend)) + 2)
        self._bar.setFixedWidth(56 if figure.bar else 0)
        self._bottom.mark(figure.x_marks)
        self._left.mark(figure.y_marks)
        self._bottom.dress(figure.x_label, figure.x_ticks, self.theme)
        self._left.dress(figure.y_label, figure.y_ticks, self.theme)
        for axis, label in ((self._bottom, figure.x_label), (self._left, figure.y_label)):
            if label and not axis.isVisible():
                axis.show()
            elif axis.isVisible() and not label:
                axis.hide()
        self.view_box.invertY(figure.downward)
        self.view_box.setAspectLocked(figure.square)
        if before is None or _frame_of(before) != _frame_of(figure):
            self.reset_zoom()
        self._suit_the_zoom()
        self._content.show_layers(figure.layers, self.theme)
        self._heading.update()
        self._bar.update()
        self.viewport().setCursor(_pointer_for(figure))
        self.show_cursor(cursor or self._cursor)

    def _suit_the_zoom(self) -> None:
        low, high = self.view_box.viewRange()[1]
        for axis in (self._bottom, self._left):
            axis.suit_the_zoom(min(high - low, len(axis.names)))

    def show_cursor(self, cursor: Cursor) -> None:
        self._cursor = cursor
        marks = self.figure.marks(cursor) if self.figure and self.figure.marks else ()
        self._marks.show_layers(marks, self.theme)

    def for_export(self) -> FigurePage:
        return FigurePage(
            "", [[self.figure]] if self.figure and self.viewport().isVisibleTo(self) else []
        )

    def settle(self) -> None:
        """Lay out now, for a view that is rendered without an event loop."""
        self.centralWidget.layout.activate()
        self.reset_zoom()
        self.scene().prepareForPaint()

    def contextMenuEvent(self, event: Any) -> None:
        event.ignore()  # the window offers the exports

    def reset_zoom(self) -> None:
        if self.figure:
            bounds = self.figure.bounds
            self._left.suit_the_zoom(len(self._left.names))
            self._fit_the_axes(self.figure)
            self.view_box.setRange(xRange=bounds[:2], yRange=bounds[2:], padding=0)

    def _fit_the_axes(self, figure: Figure) -> None:
        """A matrix with square cells leaves room over, which goes outside its axes."""
        layout = self.centralWidget.layout
        layout.setContentsMargins(*_MARGINS)
        self.centralWidget.setGeometry(self.range)  # the old margins may have kept it larger
        if not (figure.square and figure.x_label):
            return
        layout.activate()
        room = self.view_box.size()
        shape = QSizeF(figure.bounds[1] - figure.bounds[0], figure.bounds[3] - figure.bounds[2])
        spare = room - shape.scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
        left, top, right, bottom = _MARGINS
        side = spare.width() / 2
        layout.setContentsMargins(left + side, top, right + side, bottom + spare.height())
        layout.activate()

    def position_of(self, x: float, y: float) -> QPoint:
        """Where a point of the figure is in the viewport."""
        return self.mapFromScene(self.view_box.mapViewToScene(QPointF(x, y)))

    def _point_at(self, event: QMouseEvent | QWheelEvent) -> tuple[float, float]:
        point = self.view_box.mapSceneToView(self.mapToScene(event.position().toPoint()))
        return point.x(), point.y()

    def _act(self, pointing: Pointing | None, event: QMouseEvent) -> None:
        if pointing and (action := pointing(*self._point_at(event))):
            self.acted.emit(action)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        self._pressed = event.position().toPoint() if left else None
        figure = self.figure
        self._dragging = None
        if not (left and figure and (figure.drag or figure.grab)):
            super().mousePressEvent(event)
            return
        self._dragging = figure.grab(*self._point_at(event)) if figure.grab else figure.drag
        self._to_figure = self.view_box.childGroup.sceneTransform().inverted()[0]
        self.grabbed.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.figure and self.figure.zoom:
            self.acted.emit(
                self.figure.zoom(*self._point_at(event), event.angleDelta().y() / _NOTCH)
            )
        else:
            super().wheelEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not (figure := self.figure):
            return
        if not event.buttons():
            self._act(figure.hover, event)
            self.setToolTip(tooltip(figure.tip(*self._point_at(event)) if figure.tip else ""))
        elif self._dragging and self._pressed is not None:
            point = self._to_figure.map(self.mapToScene(event.position().toPoint()))
            if action := self._dragging(point.x(), point.y()):
                self.acted.emit(action)
        elif not figure.grab:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed = self._pressed
        self._pressed = None
        super().mouseReleaseEvent(event)
        if self.figure is None or pressed is None:
            return
        if (event.position().toPoint() - pressed).manhattanLength() < _CLICK_SLACK:
            self._act(self.figure.click, event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset_zoom()
        event.ignore()  # the window lets the view fill it

    def keyPressEvent(self, event: Any) -> None:
        event.ignore()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self.reset_zoom()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        repainted = event.type() == QEvent.Type.PaletteChange and not self._fixed_theme
        if repainted and Theme.current() != self.theme:
            self.theme = Theme.current()
            self.setBackground(self.theme.colour("ground"))
            if self.figure:
                self.show_figure(self.figure)

    def _paint_heading(self, painter: QPainter, area: QRectF) -> None:
        if not (figure := self.figure):
            return
        line = QRectF(4, 0, area.width() - 4, _LINE)
        if figure.title:
            painter.setFont(_font(11, self.theme, bold=True))
            painter.setPen(self.theme.colour("text"))
            title = painter.fontMetrics().elidedText(
                figure.title, Qt.TextElideMode.ElideRight, int(line.width())
            )
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, title)
            line.translate(0, _LINE)
        painter.setFont(_font(11, self.theme))
        for text, colour in figure.legend:
            painter.setPen(self.theme.colour(colour))
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, f"● {text}")
            line.setLeft(line.left() + painter.fontMetrics().horizontalAdvance(f"● {text}") + 8)

    def _paint_bar(self, painter: QPainter, area: QRectF) -> None:
        if not (self.figure and (scale := self.figure.bar)):
            return
        tall = min(area.height(), 260)
        strip = QRectF(6, (area.height() - tall) / 2, 9, tall)
        ramp = Scale(scale.colours, 0, 255)
        painter.drawImage(strip, self.theme.image(np.arange(255, -1, -1)[:, None], ramp))
        painter.setFont(_font(10, self.theme))
        painter.setPen(self.theme.colour("muted"))
        beside = QRectF(18, strip.top(), 44, tall)
        painter.drawText(beside, Qt.AlignmentFlag.AlignTop, _brief(scale.high))
        painter.drawText(beside, Qt.AlignmentFlag.AlignBottom, _brief(scale.low))
        painter.translate(18, strip.bottom() - 13)
        painter.rotate(-90)
        painter.drawText(
            QRectF(0, 0, tall - 26, 36),
            Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap,
            scale.label,
        )
