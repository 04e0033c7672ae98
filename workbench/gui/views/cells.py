"""Paints a sparse matrix at the resolution of the screen, however many classes it has."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from workbench.figures.model import CellGrid
from workbench.gui.theme import Theme

_SMALLEST_MARK = 3  # pixels; a smaller cell is drawn this large, so that no error is lost
_MOST_RECTANGLES = 1500
_LEAST_TEXT_ROOM = 8
_SMALLEST_FONT = 6
_LARGEST_FONT = 11
_FONT_PER_HEIGHT = 0.85
_FONT_PER_WIDTH = 1.55
_STRONG = 0.65  # of the scale; past it, text takes the ground's colour


def paint_cells(
    painter: QPainter, grid: CellGrid, to_pixels: QTransform, view: QRectF, theme: Theme
) -> None:
    side = abs(to_pixels.m11())
    mark = max(side, _SMALLEST_MARK)
    left = grid.columns * to_pixels.m11() + to_pixels.dx() - mark / 2
    top = grid.rows * to_pixels.m22() + to_pixels.dy() - mark / 2
    is_seen = (left > -mark) & (left < view.width()) & (top > -mark) & (top < view.height())
    seen = np.flatnonzero(is_seen)
    seen = seen[np.abs(grid.values[seen]).argsort(kind="stable")]  # the strongest end on top
    shades = grid.values if grid.shades is None else grid.shades
    colours = theme.shaded(shades[seen], grid.scale)
    painter.setOpacity(grid.opacity)
    if len(seen) > _MOST_RECTANGLES:
        painter.drawImage(0, 0, _raster(left[seen], top[seen], round(mark), colours, view))
        painter.setOpacity(1)
        return
    areas = [QRectF(x, y, mark, mark) for x, y in zip(left[seen].tolist(), top[seen].tolist())]
    for area, colour in zip(areas, colours.tolist()):
        painter.fillRect(area, QColor(*colour))
    painter.setOpacity(1)
    if side >= _LEAST_TEXT_ROOM:
        _write(painter, grid, areas, grid.values[seen].tolist(), theme)


def _raster(
    left: np.ndarray, top: np.ndarray, mark: int, colours: np.ndarray, view: QRectF
) -> QImage:
    wide = int(view.width()) + 2 * mark + 2
    canvas = np.zeros((int(view.height()) + 2 * mark + 2, wide), np.uint32)
    corners = (top + mark + 1).astype(np.int64) * wide + (left + mark + 1).astype(np.int64)
    square = (np.arange(mark)[:, None] * wide + np.arange(mark)).ravel()
    canvas.ravel()[corners[:, None] + square] = np.ascontiguousarray(colours).view(np.uint32)
    inside = np.ascontiguousarray(canvas[mark + 1 :, mark + 1 :])
    rows, columns = inside.shape
    return QImage(inside.data, columns, rows, 4 * columns, QImage.Format.Format_RGBA8888).copy()


def _write(
    painter: QPainter, grid: CellGrid, areas: list[QRectF], values: list[float], theme: Theme
) -> None:
    font = painter.font()
    font.setBold(False)
    for area, value in zip(areas, values):
        text = grid.text_of(value)
        fitting = (_FONT_PER_HEIGHT * area.height(), _FONT_PER_WIDTH * area.width() / len(text))
        size = int(min(_LARGEST_FONT, *fitting))
        if size >= _SMALLEST_FONT:
            is_strong = grid.opacity == 1 and value > _STRONG * grid.scale.high
            font.setPixelSize(size)
            painter.setFont(font)
            painter.setPen(theme.colour("ground" if is_strong else "text"))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
