"""Ink pictures (uint8, 255 is ink) brought to a standard size, stroke width and pose."""

import cv2
import numpy as np

from workbench.algorithms.ink import cropped, resized
from workbench.algorithms.jit import inlined, kernel
from workbench.algorithms.thinning import skeleton
from workbench.core.spec import Normalise

Steps = list[tuple[str, np.ndarray]]

_BOX = 20 / 28  # the ink's share of the frame in MNIST
_SPREAD = 6 / 28  # standard deviation of the ink along its longer axis, as a share of the frame
_WORKING_SIDE = 80  # strokes are measured and reshaped at this size
# Stroke width as a share of the longer side: MNIST's usual range, and its median.
_PEN_RANGE = {"limit": (0.10, 0.17), "even": (0.125, 0.125)}


def normalise_all(pictures: np.ndarray, settings: Normalise) -> np.ndarray:
    """[picture, size, size]. A blank picture stays blank."""
    size = _size(pictures[0], settings)
    framed, fitting = np.empty((len(pictures), size, size), np.uint8), np.zeros(len(pictures), bool)
    if settings.frame == "centre" or (
        settings.frame == "whole" and settings.own_shape in (None, (size, size))
    ):
        if pictures.shape[1:] == (size, size):
            framed[:], fitting[:] = pictures, True
        elif pictures.dtype == object:
            fitting[:] = [picture.shape == (size, size) for picture in pictures]
            framed[fitting] = np.reshape(pictures[fitting].tolist(), (-1, size, size))
    if settings.frame == "centre" and fitting.any():
        fitting &= _in_form(framed)
    pending = np.flatnonzero(~fitting)
    for index in pending:
        framed[index] = _framed(pictures[index], size, settings, [])
    return (
        _posed(framed, settings.deskew, settings.spread)
        if settings.deskew or settings.spread
        else framed
    )


def normalisation_steps(picture: np.ndarray, settings: Normalise) -> Steps:
    """Each step's name and result. The last is what `normalise_all` gives."""
    size = _size(picture, settings)
    steps: Steps = [("Ink", picture)]
    if (
        settings.frame == "centre"
        and picture.shape == (size, size)
        and _in_form(picture[None].copy())[0]
    ):
        steps.append(("Already centred", picture))
    else:
        framed = _framed(picture, size, settings, steps)
        steps.append(("Framed", framed))
    if settings.deskew or settings.spread:
        posed = _posed(steps[-1][1][None].copy(), settings.deskew, settings.spread)[0]
        steps.append(("Deskewed" if settings.deskew else "Spread", posed))
    return steps


def _size(picture: np.ndarray, settings: Normalise) -> int:
    return settings.size or max(picture.shape)


def _framed(picture: np.ndarray, size: int, settings: Normalise, steps: Steps) -> np.ndarray:
    if settings.frame == "whole" and settings.own_shape in (None, picture.shape):
        return resized(picture, size, size)
    ink = cropped(picture)
    if not ink.size:
        return np.zeros((size, size), np.uint8)
    steps.append(("Cropped", ink))
    if settings.frame == "stretch":
        return stretched(ink, size)
    box = round(size * _BOX)
    if settings.pen != "keep":
        ink = with_pen(ink, *_PEN_RANGE[settings.pen], max(_WORKING_SIDE, 2 * box))
        steps.append(("Pen width", ink))
    small = _fitted(ink, box)
    steps.append(("Scaled", small))
    moments = cv2.moments(small)
    mass = moments["m00"] or 1
    top, left = (
        min(max(round(size // 2 - moments[name] / mass), 0), size - extent)
        for name, extent in zip(("m01", "m10"), small.shape)
    )
    framed = np.zeros((size, size), np.uint8)
    framed[top : top + small.shape[0], left : left + small.shape[1]] = small
    return framed


def stretched(picture: np.ndarray, size: int) -> np.ndarray:
    """The ink's box, filling a square."""
    ink = cropped(picture)
    return (
        resized(_thick_enough(ink, size), size, size)
        if ink.size
        else np.zeros((size, size), np.uint8)
    )


def _fitted(ink: np.ndarray, side: int) -> np.ndarray:
    """The longer side scaled to `side`, and the darkest ink to 255."""
    scale = side / max(ink.shape)
    small = resized(
        _thick_enough(ink, side), round(ink.shape[0] * scale), round(ink.shape[1] * scale)
    )
    return cv2.convertScaleAbs(small, alpha=255 / max(int(small.max()), 1))


def _thick_enough(ink: np.ndarray, side: int) -> np.ndarray:
    """Widen a hairline that would fade away on shrinking to `side`."""
    shrink = max(ink.shape) / side
    if shrink <= 1.2:
        return ink
    lacking = round(1.5 * shrink - stroke_width(ink > int(ink.max()) // 2))
    return cv2.dilate(ink, np.ones((lacking + 1,) * 2, np.uint8)) if lacking > 0 else ink


def stroke_width(mask: np.ndarray) -> float:
    """Twice the area over the outline's length, which for a long stroke is its width."""
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    length = sum(cv2.arcLength(outline, True) + 3 for outline in outlines)
    return 2 * np.count_nonzero(mask) / max(0.95 * length, 1)


def with_pen(ink: np.ndarray, thinnest: float, thickest: float, side: int) -> np.ndarray:
    """The glyph at `side` pixels, its stroke width moved into a range given as shares of that."""
    margin = round(thickest * side / 2) + 2
    ink = cv2.copyMakeBorder(_fitted(ink, side), *[margin] * 4, cv2.BORDER_CONSTANT, value=0)
    mask = ink > 110
    width = stroke_width(mask)
    # Widening the stroke widens the glyph with it, so the share applies to the length between.
    least, most = ((side - width) * share / (1 - share) for share in (thinnest, thickest))
    length = np.count_nonzero(mask) / max(width, 1e-3)
    if length > 1.8 * side:  # a narrow or intricate glyph would clog under the usual pen
        room = 0.7 * cv2.contourArea(cv2.convexHull(cv2.findNonZero(mask.view(np.uint8)))) / length
        least = min(least, max(room, 0.55 * least))
    if width < least:
        ink = _within(mask, (least - width) / 2)
    elif width > most:
        inside = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5)
        pared = (np.clip(inside - (width - most) / 2, 0, 1) * 255).astype(np.uint8)
        # Paring alone would erase a glyph's thinner strokes, so keep a core along the skeleton.
        ink = np.maximum(pared, np.minimum(ink, _within(skeleton(mask), 0.3 * most)))
    return cropped(ink)


def _within(mask: np.ndarray, reach: float) -> np.ndarray:
    away = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5)
    return (np.clip(reach + 1 - away, 0, 1) * 255).astype(np.uint8)


@inlined
def _moments(picture: np.ndarray) -> tuple[float, float, float, float, float]:
    """The centre of mass (row, column), the variances down and across, and their covariance."""
    mass = rows = columns = row_squares = column_squares = products = 0
    for row in range(picture.shape[0]):
        line = weighted = 0
        for column in range(picture.shape[1]):
            line += int(picture[row, column])
            weighted += int(picture[row, column]) * column
            column_squares += int(picture[row, column]) * column * column
        mass, rows, columns = mass + line, rows + line * row, columns + weighted
        row_squares, products = row_squares + line * row * row, products + weighted * row
    mass = max(mass, 1)
    y, x = rows / mass, columns / mass
    return y, x, row_squares / mass - y * y, column_squares / mass - x * x, products / mass - y * x


@kernel
def _in_form(pictures: np.ndarray) -> np.ndarray:
    """Which square pictures already have MNIST's box and centre."""
    size = pictures.shape[1]
    box, result = round(size * _BOX), np.empty(len(pictures), np.bool_)
    for index, picture in enumerate(pictures):
        top, bottom, left, right = size, -1, size, -1
        for row in range(size):
            for column in range(size):
                if picture[row, column]:
                    top, bottom = min(top, row), row
                    left, right = min(left, column), max(right, column)
        y, x, _, _, _ = _moments(picture)
        extent = max(bottom - top, right - left) + 1
        result[index] = (
            0.8 * box <= extent <= box and max(abs(y - size // 2), abs(x - size // 2)) < 0.6
        )
    return result


@kernel
def _posed(pictures: np.ndarray, deskew: bool, spread: float) -> np.ndarray:
    """Shear about the centre of mass by at most 45 degrees, and scale by the ink's spread."""
    out, size = np.zeros_like(pictures), pictures.shape[2]
    padded = np.zeros((size + 2, size + 2), np.float32)
    for index, picture in enumerate(pictures):
        y, x, down, across, together = _moments(picture)
        slant = min(max(together / down, -1.0), 1.0) if deskew and down > 1 else 0.0
        to_y, to_x, row_step, column_step = y, x, 1.0, 1.0
        if spread:
            tall = np.sqrt(down + 0.1)
            wide = np.sqrt(across - 2 * slant * together + slant * slant * down + 0.1)
            step = max(tall, wide) / (_SPREAD * size)
            row_step = step * (tall / max(tall, wide)) ** spread
            column_step = step * (wide / max(tall, wide)) ** spread
            to_y = to_x = (size - 1) / 2
        for row in range(size):
            for column in range(size):
                padded[row + 1, column + 1] = picture[row, column]
        for row in range(size):
            v = y + (row - to_y) * row_step + 1
            for column in range(size):
                u = x + (column - to_x) * column_step + slant * (v - 1 - y) + 1
                if 0 <= v < size + 1 and 0 <= u < size + 1:
                    i, j = int(v), int(u)
                    above = padded[i, j] + (u - j) * (padded[i, j + 1] - padded[i, j])
                    below = padded[i + 1, j] + (u - j) * (padded[i + 1, j + 1] - padded[i + 1, j])
                    out[index, row, column] = above + (v - i) * (below - above) + 0.5
    return out


def nudged(picture: np.ndarray, right: float, down: float, slant: float) -> np.ndarray:
    """Move a picture by so many pixels, and lean its top to the right by `slant` columns a row."""
    pose = np.array([[1, -slant, right + slant * (len(picture) // 2)], [0, 1, down]], np.float64)
    return cv2.warpAffine(picture, pose, picture.shape[::-1])
