"""Ink pictures (uint8, 255 is ink) brought to a standard size, stroke width and pose."""

import cv2
import numpy as np

from workbench.algorithms.ink import cropped, resized
from workbench.algorithms.jit import inlined, kernel
from workbench.algorithms.thinning import skeleton
from workbench.core.spec import Normalise

Steps = list[tuple[str, np.ndarray]]  # each step's name and result

_BOX = 20 / 28  # the ink's share of the frame in MNIST
_SPREAD = 6 / 28  # standard deviation of the ink along its longer axis, as a share of the frame
_WORKING_SIDE = 80  # strokes are measured and reshaped at this size
# Stroke width as a share of the longer side: MNIST's usual range, and its median.
_PEN_RANGE = {"limit": (0.10, 0.17), "even": (0.125, 0.125)}

# A picture counts as centred already if it is this close to MNIST's form.
_LEAST_BOX_SHARE = 0.8
_CENTRE_TOLERANCE = 0.6  # pixels

_HARMLESS_SHRINK = 1.2  # up to this factor, no hairline fades away
_THINNEST_SHRUNK = 1.5  # pixels; a stroke is widened to be this wide after shrinking
_STROKE_LEVEL = 110  # darker ink counts as the stroke when its width is changed
# Where the strokes are longer than so many sides, widening may fill only a share of the convex
# hull, though it always reaches a share of the usual least width.
_INTRICATE_LENGTH = 1.8
_HULL_SHARE = 0.7
_INTRICATE_PEN_SHARE = 0.55
_CORE_SHARE = 0.3  # of the greatest width: how far from the skeleton ink is never pared
_VARIANCE_FLOOR = 0.1  # square pixels; gives a line one pixel wide some spread


def normalise_all(pictures: np.ndarray, settings: Normalise) -> np.ndarray:
    """Normalise pictures into one [picture, size, size] array. A blank picture stays blank."""
    if settings.frame == "given":
        return np.array([_as_given(picture, settings) for picture in pictures])
    size = _size(pictures[0], settings)
    framed = np.empty((len(pictures), size, size), np.uint8)
    ready = np.zeros(len(pictures), bool)  # which pictures need no framing
    if settings.frame == "centre" or _keeps_whole((size, size), settings):
        if pictures.shape[1:] == (size, size):
            framed[:] = pictures
            ready[:] = True
        elif pictures.dtype == object:
            ready[:] = [picture.shape == (size, size) for picture in pictures]
            framed[ready] = np.reshape(pictures[ready].tolist(), (-1, size, size))
    if settings.frame == "centre" and ready.any():
        ready &= _in_form(framed)
    for index in np.flatnonzero(~ready):
        framed[index] = _framed(pictures[index], size, settings, [])
    if settings.deskew or settings.spread:
        return _posed(framed, settings.deskew, settings.spread)
    return framed


def normalisation_steps(picture: np.ndarray, settings: Normalise) -> Steps:
    """Each step's name and result. The last is what `normalise_all` gives."""
    size = _size(picture, settings)
    steps: Steps = [("Ink", picture)]
    if settings.frame == "given":
        return [*steps, ("As given", _as_given(picture, settings))]
    may_be_centred = settings.frame == "centre" and picture.shape == (size, size)
    if may_be_centred and _in_form(picture[None].copy())[0]:
        steps.append(("Already centred", picture))
    else:
        framed = _framed(picture, size, settings, steps)
        steps.append(("Framed", framed))
    if settings.deskew or settings.spread:
        _, latest = steps[-1]
        posed = _posed(latest[None].copy(), settings.deskew, settings.spread)[0]
        steps.append(("Deskewed" if settings.deskew else "Spread", posed))
    return steps


def _as_given(picture: np.ndarray, settings: Normalise) -> np.ndarray:
    """A picture of another shape than the set's, such as a drawing, is centred in that shape."""
    rows, columns = settings.own_shape or picture.shape
    if picture.shape == (rows, columns):
        return picture
    side = min(rows, columns)
    top = (rows - side) // 2
    left = (columns - side) // 2
    framed = np.zeros((rows, columns), np.uint8)
    framed[top : top + side, left : left + side] = _framed(picture, side, settings, [])
    return framed


def _size(picture: np.ndarray, settings: Normalise) -> int:
    return settings.size or max(picture.shape)


def _keeps_whole(shape: tuple[int, ...], settings: Normalise) -> bool:
    """Whether a picture of this shape is only scaled, without being cropped to its ink."""
    return settings.frame == "whole" and settings.own_shape in (None, shape)


def _framed(picture: np.ndarray, size: int, settings: Normalise, steps: Steps) -> np.ndarray:
    """One picture in a square frame. The results on the way there are appended to `steps`."""
    if _keeps_whole(picture.shape, settings):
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
    return _centred(small, size)


def _centred(ink: np.ndarray, size: int) -> np.ndarray:
    """The ink in a square frame, its centre of mass as near the middle as the frame allows."""
    tall, wide = ink.shape
    moments = cv2.moments(ink)
    mass = moments["m00"] or 1
    top = round(size // 2 - moments["m01"] / mass)
    left = round(size // 2 - moments["m10"] / mass)
    top = min(max(top, 0), size - tall)
    left = min(max(left, 0), size - wide)
    framed = np.zeros((size, size), np.uint8)
    framed[top : top + tall, left : left + wide] = ink
    return framed


def stretched(picture: np.ndarray, size: int) -> np.ndarray:
    """Crop a picture to its ink, and stretch that to fill a square of side `size`."""
    ink = cropped(picture)
    if not ink.size:
        return np.zeros((size, size), np.uint8)
    return resized(_thick_enough(ink, size), size, size)


def _fitted(ink: np.ndarray, side: int) -> np.ndarray:
    """The longer side scaled to `side`, and the darkest ink to 255."""
    scale = side / max(ink.shape)
    rows = round(ink.shape[0] * scale)
    columns = round(ink.shape[1] * scale)
    small = resized(_thick_enough(ink, side), rows, columns)
    return cv2.convertScaleAbs(small, alpha=255 / max(int(small.max()), 1))


def _thick_enough(ink: np.ndarray, side: int) -> np.ndarray:
    """Widen a hairline that would fade away on shrinking to `side`."""
    shrink = max(ink.shape) / side
    if shrink <= _HARMLESS_SHRINK:
        return ink
    lacking = round(_THINNEST_SHRUNK * shrink - stroke_width(ink > int(ink.max()) // 2))
    if lacking <= 0:
        return ink
    return cv2.dilate(ink, np.ones((lacking + 1, lacking + 1), np.uint8))


def stroke_width(mask: np.ndarray) -> float:
    """Twice the area over the outline's length, which for a long stroke is its width."""
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    # An outline through pixel centres is about 3 pixels short, and its steps make it 5 % long.
    length = sum(cv2.arcLength(outline, True) + 3 for outline in outlines)
    return 2 * np.count_nonzero(mask) / max(0.95 * length, 1)


def with_pen(ink: np.ndarray, thinnest: float, thickest: float, side: int) -> np.ndarray:
    """Scale a glyph to `side` pixels, and widen or pare its strokes to a width in a range.

    `thinnest` and `thickest` are shares of the glyph's longer side.
    """
    margin = round(thickest * side / 2) + 2
    ink = cv2.copyMakeBorder(_fitted(ink, side), *[margin] * 4, cv2.BORDER_CONSTANT, value=0)
    mask = ink > _STROKE_LEVEL
    width = stroke_width(mask)
    # Widening the stroke widens the glyph with it, so the share applies to the length between.
    least = (side - width) * thinnest / (1 - thinnest)
    most = (side - width) * thickest / (1 - thickest)
    length = np.count_nonzero(mask) / max(width, 1e-3)
    if length > _INTRICATE_LENGTH * side:  # the usual pen would clog a narrow or intricate glyph
        hull = cv2.convexHull(cv2.findNonZero(mask.view(np.uint8)))
        room = _HULL_SHARE * cv2.contourArea(hull) / length
        least = min(least, max(room, _INTRICATE_PEN_SHARE * least))
    if width < least:
        ink = _within(mask, (least - width) / 2)
    elif width > most:
        inside = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5)
        pared = (np.clip(inside - (width - most) / 2, 0, 1) * 255).astype(np.uint8)
        # Paring alone would erase a glyph's thinner strokes, so keep a core along the skeleton.
        core = np.minimum(ink, _within(skeleton(mask), _CORE_SHARE * most))
        ink = np.maximum(pared, core)
    return cropped(ink)


def _within(mask: np.ndarray, reach: float) -> np.ndarray:
    """Ink on every pixel within `reach` of the mask, with a soft edge."""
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
        mass += line
        rows += line * row
        columns += weighted
        row_squares += line * row * row
        products += weighted * row
    mass = max(mass, 1)
    y = rows / mass
    x = columns / mass
    variance_down = row_squares / mass - y * y
    variance_across = column_squares / mass - x * x
    covariance = products / mass - y * x
    return y, x, variance_down, variance_across, covariance


@kernel
def _in_form(pictures: np.ndarray) -> np.ndarray:
    """Which square pictures already have MNIST's box and centre."""
    size = pictures.shape[1]
    box = round(size * _BOX)
    result = np.empty(len(pictures), np.bool_)
    for index, picture in enumerate(pictures):
        top = left = size
        bottom = right = -1
        for row in range(size):
            for column in range(size):
                if picture[row, column]:
                    top = min(top, row)
                    bottom = row
                    left = min(left, column)
                    right = max(right, column)
        y, x, _, _, _ = _moments(picture)
        extent = max(bottom - top, right - left) + 1
        fills_box = _LEAST_BOX_SHARE * box <= extent <= box
        is_centred = max(abs(y - size // 2), abs(x - size // 2)) < _CENTRE_TOLERANCE
        result[index] = fills_box and is_centred
    return result


@kernel
def _posed(pictures: np.ndarray, deskew: bool, spread: float) -> np.ndarray:
    """Shear about the centre of mass by at most 45 degrees, and scale by the ink's spread."""
    out = np.zeros_like(pictures)
    size = pictures.shape[2]
    padded = np.zeros((size + 2, size + 2), np.float32)
    for index, picture in enumerate(pictures):
        y, x, variance_down, variance_across, covariance = _moments(picture)
        slant = 0.0
        if deskew and variance_down > 1:
            slant = min(max(covariance / variance_down, -1.0), 1.0)
        to_y, to_x = y, x  # where the centre of mass goes
        row_step = column_step = 1.0  # source pixels for each pixel of the result
        if spread:
            sheared = variance_across - 2 * slant * covariance + slant * slant * variance_down
            tall = np.sqrt(variance_down + _VARIANCE_FLOOR)
            wide = np.sqrt(sheared + _VARIANCE_FLOOR)
            step = max(tall, wide) / (_SPREAD * size)
            row_step = step * (tall / max(tall, wide)) ** spread
            column_step = step * (wide / max(tall, wide)) ** spread
            to_y = to_x = (size - 1) / 2
        for row in range(size):
            for column in range(size):
                padded[row + 1, column + 1] = picture[row, column]
        # Interpolate each pixel of the result from row v and column u of the padded picture.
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
