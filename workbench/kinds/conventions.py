"""How an array writes its pictures: on what scale, and with light ink or dark.

They are learnt once, from a whole set. Each picture is then converted by itself, so it comes out
the same alone as in any batch.
"""

from typing import NamedTuple

import numpy as np

from workbench.algorithms.ink import dark_border_share, ink_of
from workbench.algorithms.parallel import chunks
from workbench.algorithms.pixels import flattened, scale_of, to_bytes

_LOOKED_AT = 500  # pictures
_CLEAR_BORDER = 0.05  # with less of it unlike the rest, a border shows which is the paper
_BRIGHTEST = 4  # times the scale; one whose usual pixel is above it is on a larger scale


class PixelConventions(NamedTuple):
    scale: tuple[float, float]
    dimmest: float  # a picture that stays below this value is on a smaller scale
    light_ink: bool  # in most of the pictures
    clean: bool  # the paper is already blank, so that no light or noise need be removed


def conventions_of(pictures: np.ndarray) -> PixelConventions:
    """Of [picture, row, column], or the same with colour channels last."""
    scale = scale_of(pictures)
    grey = _grey(to_bytes(pictures[:: max(1, len(pictures) // _LOOKED_AT)], scale))
    light_ink = bool(dark_border_share(grey).mean() >= 0.5)
    clean = bool(np.mean(_with_light_ink(grey, light_ink) <= 2) > 0.25)
    peaks = grey.max((1, 2))
    usual_peak = np.percentile(peaks[peaks > 0], 2) / 255 if peaks.any() else 0
    low, high = scale
    return PixelConventions(scale, low + usual_peak / 2 * (high - low), light_ink, clean)


def as_ink(pictures: np.ndarray, conventions: PixelConventions | None = None) -> np.ndarray:
    """uint8 [picture, row, column], with 0 for paper and 255 for full ink.

    `conventions` are those of other pictures; by default, these pictures' own are used.
    """
    if conventions is None:
        conventions = conventions_of(pictures)
        converted = to_bytes(pictures, conventions.scale)
    else:
        converted = _on_a_known_scale(pictures, conventions)
    grey = _with_light_ink(_grey(converted), conventions.light_ink)
    if conventions.clean:
        return grey
    return np.array([ink_of(picture, light_ink=True) for picture in grey])


def _on_a_known_scale(pictures: np.ndarray, conventions: PixelConventions) -> np.ndarray:
    """A few pixels past the scale are clipped. A picture on another scale altogether gets its own."""
    scale_of(pictures)  # refuses NaN and infinity
    converted = to_bytes(pictures, conventions.scale).copy()
    for place, picture in enumerate(pictures):
        if _is_on_another_scale(picture, conventions):
            converted[place] = to_bytes(picture)
    return converted


def _is_on_another_scale(picture: np.ndarray, conventions: PixelConventions) -> bool:
    low, high = conventions.scale
    least = float(picture.min())
    greatest = float(picture.max())
    span = high - low
    if least == greatest:
        return False
    if least >= 0 and low < -span / 4:  # as 0 to 1 is against -1 to 1
        return True
    if least < low and np.median(picture) < low - span / 2:  # the other way round
        return True
    if greatest > high:
        return bool(np.median(picture[picture > least]) > low + _BRIGHTEST * span)
    return greatest < conventions.dimmest


def _grey(pictures: np.ndarray) -> np.ndarray:
    if pictures.ndim == 3:
        return pictures
    if pictures.shape[3] == 4:
        pictures = np.array([flattened(picture) for picture in pictures])
    return np.rint(pictures.mean(3, dtype=np.float32)).astype(np.uint8)


def _with_light_ink(grey: np.ndarray, usually_light: bool) -> np.ndarray:
    """A picture whose border clearly shows its paper goes by that. Any other goes by the set."""
    dark_shares = np.concatenate(
        [dark_border_share(grey[part]) for part in chunks(len(grey), 4096)]
    )
    if usually_light:
        flat = grey.min((1, 2)) == grey.max((1, 2))  # it has no darker pixels, and shows nothing
        inverted = (dark_shares < _CLEAR_BORDER) & ~flat
    else:
        inverted = dark_shares <= 1 - _CLEAR_BORDER
    if not inverted.any():
        return grey
    return np.where(inverted[:, None, None], 255 - grey, grey)
