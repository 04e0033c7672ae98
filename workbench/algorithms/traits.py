"""What can be measured of one sample without knowing its class."""

import numpy as np

from workbench.algorithms.jit import inlined, kernel

_PICTURE_TRAITS = 7
_ROUNDING = 1e-5  # of a series' spread: what standardising and saving leave of its level


@kernel
def picture_traits(pictures: np.ndarray) -> np.ndarray:
    """[picture, (ink, stroke width, slant, size, aspect, parts, holes)]. A blank one has NaNs."""
    count, tall, wide = pictures.shape
    out = np.full((count, _PICTURE_TRAITS), np.nan)
    padded = np.zeros((tall + 2, wide + 2), np.uint8)
    waiting = np.empty((tall * wide, 2), np.int32)
    for number in range(count):
        darkest = 0
        for row in range(tall):
            for column in range(wide):
                padded[row + 1, column + 1] = pictures[number, row, column]
                darkest = max(darkest, pictures[number, row, column])
        if darkest == 0:
            out[number, 0] = out[number, 5] = out[number, 6] = 0
            continue
        level = darkest // 2
        top, bottom, left, right = _bounds(padded, level)
        mass, slant = _mass_and_slant(padded)
        outline, euler = _outline_and_euler(padded, level)
        parts = _erase_parts(padded, level, waiting)
        out[number, 0] = mass / 255
        out[number, 1] = _width_of_a_bar(mass / darkest, outline / darkest)
        out[number, 2] = slant
        out[number, 3] = max(bottom - top, right - left)
        out[number, 4] = (right - left) / (bottom - top)
        out[number, 5] = parts
        out[number, 6] = parts - euler
    return out


@inlined
def _bounds(padded: np.ndarray, level: int) -> tuple[int, int, int, int]:
    top, left = padded.shape
    bottom = right = 0
    for row in range(padded.shape[0]):
        for column in range(padded.shape[1]):
            if padded[row, column] > level:
                top = min(top, row)
                bottom = row + 1
                left = min(left, column)
                right = max(right, column + 1)
    return top, bottom, left, right


@inlined
def _mass_and_slant(padded: np.ndarray) -> tuple[float, float]:
    """The slant is columns to the right for each row up, by the second moments."""
    mass = rows = columns = row_squares = products = 0.0
    for row in range(padded.shape[0]):
        line = weighted = 0
        for column in range(padded.shape[1]):
            line += int(padded[row, column])
            weighted += int(padded[row, column]) * column
        mass += line
        rows += line * row
        columns += weighted
        row_squares += line * row * row
        products += weighted * row
    variance = row_squares / mass - (rows / mass) ** 2
    covariance = products / mass - rows * columns / mass**2
    return mass, -covariance / max(variance, 1.0)


@inlined
def _outline_and_euler(padded: np.ndarray, level: int) -> tuple[float, int]:
    """The outline's length times the ink's darkness; and the parts less the holes.

    Both are sums over the squares of four pixels. Ink that touches by a corner is one part.
    """
    outline = 0.0
    quarters = 0
    for row in range(padded.shape[0] - 1):
        for column in range(padded.shape[1] - 1):
            a = np.int64(padded[row, column])
            b = np.int64(padded[row, column + 1])
            c = np.int64(padded[row + 1, column])
            d = np.int64(padded[row + 1, column + 1])
            if a == b == c == d:
                continue
            outline += np.sqrt(((a - d) ** 2 + (b - c) ** 2) / 2)
            inked = (a > level) + (b > level) + (c > level) + (d > level)
            if inked == 1:
                quarters += 1
            elif inked == 3:
                quarters -= 1
            elif inked == 2 and (a > level) == (d > level):
                quarters -= 2
    return outline, quarters // 4


@inlined
def _width_of_a_bar(area: float, outline: float) -> float:
    """Of the rectangle that has this area and outline; or of a square, if none has."""
    half = outline / 2
    return min((half - np.sqrt(max(half**2 - 4 * area, 0.0))) / 2, np.sqrt(area))


@inlined
def _erase_parts(padded: np.ndarray, level: int, waiting: np.ndarray) -> int:
    """How many there were. `waiting` is room for the pixels that are yet to be visited."""
    parts = 0
    for row in range(padded.shape[0]):
        for column in range(padded.shape[1]):
            if padded[row, column] <= level:
                continue
            parts += 1
            padded[row, column] = 0
            waiting[0, 0] = row
            waiting[0, 1] = column
            count = 1
            while count:
                count -= 1
                y = waiting[count, 0]
                x = waiting[count, 1]
                for i in range(y - 1, y + 2):
                    for j in range(x - 1, x + 2):
                        if padded[i, j] > level:
                            padded[i, j] = 0
                            waiting[count, 0] = i
                            waiting[count, 1] = j
                            count += 1
    return parts


def series_traits(series: np.ndarray) -> np.ndarray:
    """[series, (length, level, spread, roughness)], from [series, time, channel].

    The roughness is the size of a step from point to point, as a share of the spread.
    """
    count, length, _ = series.shape
    values = series.astype(np.float64)
    spread = np.sqrt(values.var(1).mean(1))
    steps = np.sqrt(np.square(np.diff(values, axis=1)).mean(2).sum(1) / max(length - 1, 1))
    roughness = np.divide(steps, spread, out=np.zeros(count), where=spread > 0)
    level = values.mean((1, 2))
    level[np.abs(level) < _ROUNDING * spread] = 0
    return np.stack([np.full(count, length), level, spread, roughness], 1)
