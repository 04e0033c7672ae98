"""Pictures redrawn at one size and place, so that shifts and zooms no longer matter."""

import numpy as np

from workbench.algorithms.jit import allocating, inlined, kernel
from workbench.algorithms.parallel import chunks, parallel_map

SIDE = 32
CENTRE = (SIDE - 1) / 2
_RADIUS = 6.5  # the ink's root-mean-square distance from its centre: about that of an MNIST digit
_BLUR = 0.6  # in the coarser of the two grids' pixels: enough to hide either grid
_BLUR_REACH = 3.0  # standard deviations, past which the blur's weights are negligible
_PIXEL_VARIANCE = 1 / 12  # of a square pixel along one axis; it gives a lone dot a size


def thumbnails_of(pictures: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """uint8 [position, SIDE, SIDE]: the chosen pictures, centred, scaled and slightly blurred."""
    thumbnails = np.zeros((len(positions), SIDE, SIDE), np.uint8)

    def draw(part: slice) -> None:
        if pictures.dtype != object:
            _draw_all(pictures[positions[part]].astype(np.uint8, copy=False), thumbnails[part])
            return
        for index in range(part.start, part.stop):
            picture = np.array(pictures[positions[index]], np.uint8, order="C", ndmin=3)
            _draw_all(picture, thumbnails[index : index + 1])

    parallel_map(draw, chunks(len(positions), 512), "Looking for copies")
    return thumbnails


@inlined
def brightness_at(thumbnail: np.ndarray, y: np.float32, x: np.float32) -> np.float32:
    """The thumbnail between its pixels, interpolated linearly; dark outside its frame."""
    if not (0 <= y < SIDE - 1 and 0 <= x < SIDE - 1):
        return np.float32(0)
    row = int(y)
    column = int(x)
    down = y - np.float32(row)
    right = x - np.float32(column)
    left = np.float32(1) - right
    upper = left * thumbnail[row, column] + right * thumbnail[row, column + 1]
    lower = left * thumbnail[row + 1, column] + right * thumbnail[row + 1, column + 1]
    return upper + down * (lower - upper)


@allocating
def ink_moments(picture: np.ndarray) -> tuple[float, float, float, float, float]:
    """The ink's centre (y, x), then its variances and covariance (yy, xx, yx)."""
    mass = sum_y = sum_x = sum_yy = sum_xx = sum_yx = 0.0
    for row in range(picture.shape[0]):
        row_mass = row_x = row_xx = 0.0
        for column in range(picture.shape[1]):
            ink = float(picture[row, column])
            row_mass += ink
            row_x += ink * column
            row_xx += ink * column * column
        mass += row_mass
        sum_y += row_mass * row
        sum_x += row_x
        sum_yy += row_mass * row * row
        sum_xx += row_xx
        sum_yx += row_x * row
    mass = max(mass, 1.0)
    y = sum_y / mass
    x = sum_x / mass
    yy = sum_yy / mass - y * y + _PIXEL_VARIANCE
    xx = sum_xx / mass - x * x + _PIXEL_VARIANCE
    return y, x, yy, xx, sum_yx / mass - y * x


@allocating
def _resample_rows(source: np.ndarray, centre: float, step: float) -> np.ndarray:
    """SIDE blurred rows of `source`, `step` apart, with the middle one at `centre`."""
    rows = np.zeros((SIDE, source.shape[1]), np.float32)
    blur = _BLUR * max(step, 1.0)
    for row in range(SIDE):
        place = centre + (row - CENTRE) * step
        first = max(int(np.ceil(place - _BLUR_REACH * blur)), 0)
        last = min(int(np.floor(place + _BLUR_REACH * blur)), len(source) - 1)
        for source_row in range(first, last + 1):
            weight = np.exp(np.float32(-0.5 * ((source_row - place) / blur) ** 2))
            for column in range(source.shape[1]):
                rows[row, column] += weight * source[source_row, column]
    return rows


@allocating
def _draw(picture: np.ndarray, thumbnail: np.ndarray) -> None:
    y, x, yy, xx, _ = ink_moments(picture)
    step = np.sqrt(yy + xx) / _RADIUS
    rows = _resample_rows(picture, y, step)
    columns = _resample_rows(rows.T.copy(), x, step)
    brightest = np.float32(1e-6)
    for value in columns.ravel():
        brightest = max(brightest, value)
    gain = np.float32(255) / brightest
    for row in range(SIDE):
        for column in range(SIDE):
            thumbnail[row, column] = np.uint8(columns[column, row] * gain + np.float32(0.5))


@kernel
def _draw_all(pictures: np.ndarray, thumbnails: np.ndarray) -> None:
    for index in range(len(pictures)):
        _draw(pictures[index], thumbnails[index])
