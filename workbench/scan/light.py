"""Telling ink from paper under uneven light."""

from collections.abc import Callable

import cv2
import numpy as np

_SMALL = 480  # the side at which a page's layout is judged


def shrunk(picture: np.ndarray, side: int) -> tuple[np.ndarray, float]:
    """No larger than `side`, and the factor applied."""
    factor = min(1.0, side / max(picture.shape[:2]))
    return scaled(picture, factor), factor


def scaled(picture: np.ndarray, factor: float) -> np.ndarray:
    size = [max(1, round(extent * factor)) for extent in picture.shape[1::-1]]
    # Halving has a fast path, and from within a factor of two, interpolating does not alias.
    while (
        min(picture.shape[:2]) > 1
        and picture.shape[1] >= 2 * size[0]
        and picture.shape[0] >= 2 * size[1]
    ):
        even = picture[: picture.shape[0] // 2 * 2, : picture.shape[1] // 2 * 2]
        picture = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(
        picture, size, interpolation=cv2.INTER_LINEAR if factor <= 1 else cv2.INTER_CUBIC
    )


def has_light_ink(pixels: np.ndarray, is_sheet: Callable[[np.ndarray], bool]) -> bool:
    """Ink is the thin thing that stands out from its surroundings, whichever way it does.

    A bold glyph is not thin, but lies on a plain ground; so does a sheet on a dark desk.
    """
    small = shrunk(pixels, _SMALL)[0]
    grey = small if small.ndim == 2 else cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    ground, darkest, lightest = float(np.median(border)), int(grey.min()), int(grey.max())
    two_tone = np.mean(np.abs(grey - (darkest + lightest) / 2) < (lightest - darkest) / 4) < 0.3
    if (
        two_tone
        and np.mean(np.abs(border - ground) < 8) > 0.6
        and min(ground - darkest, lightest - ground) < 24
    ):
        light_ink = ground < (darkest + lightest) / 2
        if not is_sheet(grey if light_ink else 255 - grey):
            return light_ink
    return _lightness(grey, (4, 10, max(12, min(grey.shape) // 8))) > 0


def _lightness(grey: np.ndarray, reaches: tuple[int, ...]) -> float:
    """From -1, if all that differs from its surroundings is darker, to 1. Fine detail counts most."""
    gaps = [grey.astype(np.float32) - cv2.medianBlur(grey, 2 * reach + 1) for reach in reaches]
    cubes = sum(gap * gap * gap / reach**2 for gap, reach in zip(gaps, reaches))
    return float(np.sum(cubes) / (np.abs(cubes).sum() + 1))


def dark_on_light(pixels: np.ndarray, light_ink: bool) -> np.ndarray:
    """Grey, leaning towards the darkest channel so that ink of any colour shows."""
    if light_ink:
        pixels = cv2.bitwise_not(pixels)
    if pixels.ndim == 2:
        return pixels
    red, green, blue = cv2.split(pixels)
    darkest = cv2.min(cv2.min(red, green), blue)
    return cv2.addWeighted(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), 0.65, darkest, 0.35, 0)


def paper_of(grey: np.ndarray, stroke: float) -> np.ndarray:
    """The page without strokes up to that width. Closing keeps the edges of shadows sharp."""
    reach = max(2, round(stroke / 2))
    padded = cv2.copyMakeBorder(grey, *[reach] * 4, cv2.BORDER_REFLECT)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((2 * reach + 1,) * 2, np.uint8))
    return closed[reach:-reach, reach:-reach]


def depth_of(grey: np.ndarray, paper: np.ndarray) -> np.ndarray:
    """How much of the paper's light each pixel lacks, from 0 to 255."""
    return cv2.divide(cv2.subtract(paper, grey), cv2.max(paper, 40), scale=255)


def widest_stroke(grey: np.ndarray) -> float:
    """Judged from the dark areas with crisp edges, which shadows seldom have."""
    small, factor = shrunk(grey, _SMALL)
    depth = depth_of(small, paper_of(small, min(0.6 * min(small.shape), max(small.shape) / 3)))
    level = cv2.threshold(depth, 0, 1, cv2.THRESH_OTSU)[0]
    mask = (depth > max(level, 12)).view(np.uint8)
    count, parts, stats, _ = cv2.connectedComponentsWithStats(mask)
    inked = mask > 0
    rim = inked & (cv2.erode(mask, None) == 0)
    slope = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    peaks, radii = np.zeros(count), np.zeros(count)
    np.maximum.at(peaks, parts[inked], depth[inked].astype(np.float64))
    np.maximum.at(
        radii, parts[inked], cv2.distanceTransform(mask, cv2.DIST_L2, 3)[inked].astype(np.float64)
    )
    edges = np.bincount(parts[rim], slope[rim], count) / np.maximum(
        np.bincount(parts[rim], None, count), 1
    )
    crisp = (edges > 0.22 * peaks) & (stats[:, 4] >= 8) & (radii < max(small.shape))
    x, y, wide, tall = stats[:, :4].T
    inner = crisp & (x > 0) & (y > 0) & (x + wide < small.shape[1]) & (y + tall < small.shape[0])
    chosen = inner if inner.any() else crisp
    return 2 * float(np.percentile(radii[chosen], 97) if chosen.any() else 3) / factor


def flattened_light(grey: np.ndarray, stroke: float) -> tuple[np.ndarray, float]:
    """Ink depth with bare paper at 0, and the standard deviation of that paper's noise."""
    smooth = cv2.GaussianBlur(grey, (0, 0), 0.9)
    depth = depth_of(smooth, paper_of(smooth, stroke))
    some = depth[::3, ::3].ravel()
    between = cv2.threshold(some, 0, 1, cv2.THRESH_OTSU)[0]
    if between > 50:  # in a tight crop, ink may be most of the picture
        some = some[some <= between]
    low, level = np.percentile(some, (16, 50))
    return cv2.subtract(depth, float(level)), max(float(level - low), 0.7)
