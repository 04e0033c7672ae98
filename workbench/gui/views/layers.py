"""Paints a figure's layers as one scene item, so that a new figure creates no Qt objects."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen, QTransform

from workbench.figures.model import Dots, Labels, Layer, Lines, Picture
from workbench.gui.theme import Theme

_MOST_LABELS = 2500


class LayersItem(pg.GraphicsObject):
    """A child of the view box, painted in its pixels: pens, dots and text keep their size."""

    def __init__(self, view: pg.ViewBox) -> None:
        super().__init__(view)
        self._view, self._theme = view, Theme()
        self._layers: Sequence[Layer] = ()
        self._images: dict[int, QImage] = {}
        view.sigTransformChanged.connect(self._moved)
        view.sigResized.connect(self._moved)

    def show_layers(self, layers: Sequence[Layer], theme: Theme) -> None:
        if layers or self._layers:
            self._layers, self._theme, self._images = layers, theme, {}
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
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, not isinstance(layer, Picture))
            if isinstance(layer, Picture):
                self._picture(painter, number, layer, to_pixels)
            elif len(layer.points) and layer.colour != "none":
                points = layer.points * (to_pixels.m11(), to_pixels.m22()) + (
                    to_pixels.dx(),
                    to_pixels.dy(),
                )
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
        image, (rows, columns), step = self._images[number], layer.values.shape, layer.step
        area = QRectF(
            layer.origin[0] - step / 2, layer.origin[1] - step / 2, columns * step, rows * step
        )
        area = to_pixels.mapRect(area)
        if painter.paintEngine().type() != painter.paintEngine().Type.Raster:
            image = image.scaled(
                image.size() * max(1, 600 // max(rows, columns))
            )  # or viewers blur it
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
        pen.setCosmetic(layer.width <= 1 and painter.transform().m11() == 1)  # the fast rasteriser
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
        wide, tall = (
            layer.room * abs(unit) or np.inf for unit in (to_pixels.m11(), to_pixels.m22())
        )
        area = self.boundingRect()
        inside = np.flatnonzero(((points >= 0) & (points <= (area.width(), area.height()))).all(1))
        if tall < 8 or len(inside) > _MOST_LABELS:
            return
        font = painter.font()
        font.setBold(layer.large)
        painter.setPen(self._theme.colour(layer.colour))
        for k in inside.tolist():
            text = layer.texts[k]
            size = int(min(20 if layer.large else 11, 0.85 * tall, 1.55 * wide / max(len(text), 1)))
            if size >= 6:
                font.setPixelSize(size)
                painter.setFont(font)
                painter.drawText(
                    QRectF(points[k, 0] - 200, points[k, 1] - 20, 400, 40),
                    Qt.AlignmentFlag.AlignCenter,
                    text,
                )


def at_screen_resolution(points: np.ndarray, width: float) -> np.ndarray:
    """A long left-to-right curve cut to the view, as its least and greatest value at each pixel."""
    if len(points) < 2 * width or not (np.diff(points[:, 0]) >= 0).all():
        return points
    first, last = np.searchsorted(points[:, 0], (0, width))
    points = points[max(0, first - 1) : last + 1]
    if len(points) < 2 * width:
        return points
    starts = np.flatnonzero(np.diff(points[:, 0].astype(np.int64), prepend=-(1 << 40)))
    extremes = [extreme.reduceat(points[:, 1], starts) for extreme in (np.minimum, np.maximum)]
    return np.stack([points[starts, 0].repeat(2), np.stack(extremes, 1).ravel()], 1)
