"""Compiled brushes. Planes are float32 [row, column], and hold how much of a pixel is covered."""

import numba
import numpy as np

from scripts.finder.shapes import STEPS_PER_PIXEL

_THINNEST_TARGET = 0.75  # half the width, in pixels, of the ink that the network is to answer with
_HAIRLINE_BOOST = 0.1  # pixels


@numba.njit(cache=True, fastmath=True)
def stamped(
    field: np.ndarray,
    is_path: bool,
    to_field: np.ndarray,
    waves: np.ndarray,
    pen: float,
    shape: tuple[int, int],
) -> tuple[np.ndarray, np.ndarray]:
    """A glyph as it is seen, and as the network is to answer: with no stroke too thin to read.

    `to_field` is the 2 × 3 matrix from the result's (x, y) to the field's. Each row of `waves` bends
    one axis: amplitude, frequency across, frequency down and phase. `pen` is in the field's pixels.
    """
    seen = np.zeros(shape, np.float32)
    wanted = np.zeros(shape, np.float32)
    step = np.sqrt(abs(to_field[0, 0] * to_field[1, 1] - to_field[0, 1] * to_field[1, 0]))
    fine = min(max(int(step / 1.5 + 0.5), 1), 4)  # samples each way in a pixel
    soft = step / fine
    wanted_pen = max(pen, _THINNEST_TARGET * step) if is_path else pen + _HAIRLINE_BOOST * step
    for row in range(shape[0] * fine):
        y = (row + 0.5) / fine
        for column in range(shape[1] * fine):
            x = (column + 0.5) / fine
            u = to_field[0, 0] * x + to_field[0, 1] * y + to_field[0, 2]
            v = to_field[1, 0] * x + to_field[1, 1] * y + to_field[1, 2]
            if waves[0, 0]:
                across = waves[0, 0] * np.sin(waves[0, 1] * u + waves[0, 2] * v + waves[0, 3])
                v += waves[1, 0] * np.sin(waves[1, 1] * u + waves[1, 2] * v + waves[1, 3])
                u += across
            if not (0 <= u < field.shape[1] - 1 and 0 <= v < field.shape[0] - 1):
                continue
            i = int(v)
            j = int(u)
            above = field[i, j] + (u - j) * (field[i, j + 1] - field[i, j])
            below = field[i + 1, j] + (u - j) * (field[i + 1, j + 1] - field[i + 1, j])
            distance = (above + (v - i) * (below - above)) / STEPS_PER_PIXEL
            seen[row // fine, column // fine] += min(max(0.5 + (pen - distance) / soft, 0), 1)
            cover = min(max(0.5 + (wanted_pen - distance) / soft, 0), 1)
            wanted[row // fine, column // fine] += cover
    return seen / fine**2, wanted / fine**2


@numba.njit(cache=True, fastmath=True)
def draw_line(plane: np.ndarray, points: np.ndarray, width: float, darkness: float) -> None:
    """A line through (x, y) points. One that is under a pixel wide is paler instead."""
    reach = max(width, 1) / 2 + 0.5
    darkness *= min(width, 1)
    for k in range(len(points) - 1):
        x0, y0 = points[k]
        x1, y1 = points[k + 1]
        squared_length = (x1 - x0) ** 2 + (y1 - y0) ** 2 + 1e-9
        top = max(int(min(y0, y1) - reach), 0)
        bottom = min(int(max(y0, y1) + reach) + 1, plane.shape[0])
        left = max(int(min(x0, x1) - reach), 0)
        right = min(int(max(x0, x1) + reach) + 1, plane.shape[1])
        for row in range(top, bottom):
            for column in range(left, right):
                x = column + 0.5 - x0
                y = row + 0.5 - y0
                along = min(max((x * (x1 - x0) + y * (y1 - y0)) / squared_length, 0), 1)
                distance = np.hypot(x - along * (x1 - x0), y - along * (y1 - y0))
                cover = darkness * min(max(reach - distance, 0), 1)
                plane[row, column] = max(plane[row, column], cover)
