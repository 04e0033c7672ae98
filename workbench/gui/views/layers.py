"""Paints a figure's layers as one scene item, so that a new figure creates no Qt objects."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen, QTransform

from workbench.figures.model import CellGrid, Dots, Labels, Layer, Lines, Picture
from workbench.gui.theme import Theme
from workbench.gui.views.cells import paint_cells

_VECTOR_PICTURE_SIDE = 600  # pictures are enlarged towards this many pixels in SVG and PDF
_MOST_LABELS = 2500
# Sizes of labels, in pixels.
_LEAST_LABEL_ROOM = 8
_SMALLEST_FONT = 6
_NORMAL_FONT = 11
_LARGE_FONT = 20
_FONT_PER_HEIGHT = 0.85  # the font size that fits one pixel of height
_FONT_PER_WIDTH = 1.55  # the font size that fits one pixel of width for each character


class LayersItem(pg.GraphicsObject):
    """A child of the view box, painted in its pixels: pens, dots and text keep their size."""

    def __init__(self, view: pg.ViewBox) -> None:
        super().__init__(view)
        self._view = view
        self._theme = Theme()
        self._layers: Sequence[Layer] = ()
        self._images: dict[int, QImage] = {}
        view.sigTransformChanged.connect(self._moved)
        view.sigResized.connect(self._moved)

    def show_layers(self, layers: Sequence[Layer], theme: Theme) -> None:
        """Replace what is drawn, and schedule a repaint."""
        if layers or self._layers:
            self._layers = layers
            self._theme = theme
            self._images = {}
            self.update()

    def _moved(self) -> None:
        self.prepareGeometryChange()
        self.update()

    def boundingRect(self) -> QRectF:
        return self._view.rect()

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_pixels = self._view.childTransform()
        painter.setClipRect(self.boundingRect(), Qt.ClipOperation.IntersectClip)
        for number, layer in enumerate(self._layers):
            painter.setRenderHint(
                QPainter.RenderHint.Antialiasing, not isinstance(layer, Picture | CellGrid)
            )
            if isinstance(layer, Picture):
                self._picture(painter, number, layer, to_pixels)
            elif isinstance(layer, CellGrid):
                if layer.opacity:
                    paint_cells(painter, layer, to_pixels, self.boundingRect(), self._theme)
            elif len(layer.points) and layer.colour != "none":
                zoom = (to_pixels.m11(), to_pixels.m22())
                shift = (to_pixels.dx(), to_pixels.dy())
                points = layer.points * zoom + shift
                if isinstance(layer, Lines):
                    self._lines(painter, layer, points)
                elif isinstance(layer, Dots):
                    self._dots(painter, layer, points)
                else:
                    self._labels(painter, layer, points, to_pixels)

    def _picture(
        self, painter: QPainter, number: int, layer: Picture, to_pixels: QTransform
    ) -> None:
        if not layer.opacity:
            return
        if number not in self._images:
            self._images[number] = self._theme.image(layer.values, layer.scale)
        image = self._images[number]
        rows, columns = layer.values.shape
        x, y = layer.origin
        step = layer.step
        area = to_pixels.mapRect(QRectF(x - step / 2, y - step / 2, columns * step, rows * step))
        is_vector_file = painter.paintEngine().type() != painter.paintEngine().Type.Raster
        if is_vector_file:  # viewers blur a small picture when they enlarge it
            factor = max(1, _VECTOR_PICTURE_SIDE // max(rows, columns))
            image = image.scaled(image.size() * factor)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, area.width() < columns)
        painter.setOpacity(layer.opacity)
        painter.drawImage(area, image)
        painter.setOpacity(1)

    def _lines(self, painter: QPainter, layer: Lines, points: np.ndarray) -> None:
        colour = self._theme.colour(layer.colour)
        points = at_screen_resolution(points, self.boundingRect().width())
        path = pg.arrayToQPath(points[:, 0], points[:, 1], "finite")
        style = Qt.PenStyle.DashLine if layer.dashed else Qt.PenStyle.SolidLine
        pen = QPen(colour, layer.width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
        # Qt draws thin cosmetic pens much faster, but they would not scale with a zoomed export.
        pen.setCosmetic(layer.width <= 1 and painter.transform().m11() == 1)
        painter.strokePath(path, pen)

    def _dots(self, painter: QPainter, layer: Dots, points: np.ndarray) -> None:
        colour = self._theme.colour(layer.colour)
        if layer.hollow:
            painter.setPen(QPen(colour, 2.5))
            for x, y in points.tolist():
                painter.drawEllipse(QPointF(x, y), layer.size / 2, layer.size / 2)
        else:
            painter.setPen(QPen(colour, layer.size, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            across, down = np.ascontiguousarray(points.T)
            painter.drawPointsNp(across, down)

    def _labels(
        self, painter: QPainter, layer: Labels, points: np.ndarray, to_pixels: QTransform
    ) -> None:
        # The room for one label, in pixels. A layer that sets none has no limit.
        wide = layer.room * abs(to_pixels.m11()) or np.inf
        tall = layer.room * abs(to_pixels.m22()) or np.inf
        area = self.boundingRect()
        is_inside = ((points >= 0) & (points <= (area.width(), area.height()))).all(1)
        inside = np.flatnonzero(is_inside)
        if tall < _LEAST_LABEL_ROOM or len(inside) > _MOST_LABELS:
            return
        largest = min(_LARGE_FONT if layer.large else _NORMAL_FONT, _FONT_PER_HEIGHT * tall)
        font = self._theme.font()
        font.setBold(layer.large)
        painter.setPen(self._theme.colour(layer.colour))
        for k in inside.tolist():
            text = layer.texts[k]
            size = int(min(largest, _FONT_PER_WIDTH * wide / max(len(text), 1)))
            if size >= _SMALLEST_FONT:
                font.setPixelSize(size)
                painter.setFont(font)
                x, y = points[k]
                ample_box = QRectF(x - 200, y - 20, 400, 40)
                painter.drawText(ample_box, Qt.AlignmentFlag.AlignCenter, text)


def at_screen_resolution(points: np.ndarray, width: float) -> np.ndarray:
    """Thin a long left-to-right curve to its least and greatest value in each column of pixels.

    `points` are in pixels, and the view runs from 0 to `width`. Other curves are returned whole.
    """
    if len(points) < 2 * width:
        return points
    runs_rightward = (np.diff(points[:, 0]) >= 0).all()
    if not runs_rightward:
        return points
    first, last = np.searchsorted(points[:, 0], (0, width))
    points = points[max(0, first - 1) : last + 1]
    if len(points) < 2 * width:
        return points
    x, y = points.T
    columns = x.astype(np.int64)
    starts = np.flatnonzero(np.diff(columns, prepend=columns[:1] - 1))
    lowest = np.minimum.reduceat(y, starts)
    highest = np.maximum.reduceat(y, starts)
    return np.stack([x[starts].repeat(2), np.stack([lowest, highest], 1).ravel()], 1)
