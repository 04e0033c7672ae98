"""Turns a picture of one glyph into ink (0 is paper, 255 full ink), whatever the paper and pen."""

import cv2
import numpy as np

_LEAST_PAPER = 1 / 3  # a picture with so much of one grey was drawn on a screen
_LEAST_CONTRAST = 12  # grey levels; below it a mark is a stain
_NOISE_SIGMAS = 6  # a mark must stand out from the noise by so many standard deviations
_SIGMAS_PER_DEVIATION = 1.48  # turns a median absolute deviation into a standard one
_LEAST_SMOOTHED_SIDE = 48  # pixels; a smaller picture has no detail to spare
_SMOOTHING_SIGMA = 0.8
_FULL_INK_PERCENTILE = 60  # of the pixels in the strokes
# The depth that becomes 0 is so many standard deviations of the noise, kept between two shares
# of full ink.
_FLOOR_SIGMAS = 3
_LOWEST_FLOOR = 0.2
_HIGHEST_FLOOR = 0.6
_SPECK_SHARE = 0.02  # a part with less than this share of the heaviest part's ink is dropped
# The paper is estimated on a small copy, where strokes narrower than the closing vanish.
_PAPER_SIDE = 32
_PAPER_CLOSING = 15
_PAPER_PADDING = 12


def dark_border_share(grey: np.ndarray) -> np.ndarray:
    """The share of the border that is darker than mid-grey, for pictures [..., row, column].

    Mid-grey is halfway between a picture's extremes. The border is mostly paper, so a share over a
    half means light ink on dark paper.
    """
    border = np.concatenate([grey[..., 0, :], grey[..., -1, :], grey[..., 0], grey[..., -1]], -1)
    middle = (grey.min((-2, -1)).astype(np.float32) + grey.max((-2, -1))) / 2
    return np.mean(border < middle[..., None], -1)


def grey_of(pixels: np.ndarray) -> np.ndarray:
    """Of an RGB picture of one glyph, the channel in which ink of any colour stands out most."""
    if pixels.ndim == 2:
        return pixels
    return cv2.extractChannel(pixels, int(cv2.meanStdDev(pixels)[1].argmax()))


def has_even_paper(grey: np.ndarray, least_paper: float = _LEAST_PAPER) -> bool:
    """Whether that share of a picture with dark ink has exactly its lightest grey."""
    return int(np.count_nonzero(grey == grey.max())) > int(grey.size * least_paper)


def ink_of(
    grey: np.ndarray, light_ink: bool | None = None, least_paper: float = _LEAST_PAPER
) -> np.ndarray:
    """uint8 grey to uint8 ink, from 0 for paper to 255. Blank or merely noisy paper is all 0.

    `light_ink` says whether the ink is lighter than the paper. By default, the border decides.
    """
    if light_ink is None:
        light_ink = bool(dark_border_share(grey) > 0.5)
    if light_ink:
        grey = 255 - grey
    if not has_even_paper(grey, least_paper):
        return _ink_of_scan(grey)
    depth = grey.max() - grey  # drawn on a screen, so there is no noise to remove
    darkest = int(depth.max())
    gain = 255 / darkest if darkest >= _LEAST_CONTRAST else 0
    return cv2.convertScaleAbs(depth, alpha=gain)


def inks_of(
    greys: np.ndarray, light_inks: np.ndarray, least_paper: float = _LEAST_PAPER
) -> np.ndarray:
    """`ink_of` each of [picture, row, column]. Black on white, or the reverse, needs no more work."""
    inks = greys ^ np.where(light_inks, 0, 255).astype(np.uint8)[:, None, None]
    flat = inks.reshape(len(inks), -1)
    paper = np.array([ink.size - cv2.countNonZero(ink) for ink in flat])
    is_done = (flat.max(1) == 255) & (paper > int(flat.shape[1] * least_paper))
    for place in np.flatnonzero(~is_done):
        inks[place] = ink_of(greys[place], bool(light_inks[place]), least_paper)
    return inks


def _ink_of_scan(grey: np.ndarray) -> np.ndarray:
    """The dark ink on paper that is noisy or unevenly lit."""
    depth = _paper(grey) - grey
    if min(grey.shape) >= _LEAST_SMOOTHED_SIDE:
        depth = cv2.GaussianBlur(depth, (0, 0), _SMOOTHING_SIGMA)
    level = float(np.median(depth))
    # Measured on the lighter half, which holds no ink.
    noise = _SIGMAS_PER_DEVIATION * float(np.median(level - depth[depth <= level]))
    depth = depth - level
    peak = float(depth.max())
    if peak < max(_LEAST_CONTRAST, _NOISE_SIGMAS * noise):
        return np.zeros_like(grey)
    full = float(np.percentile(depth[depth > peak / 2], _FULL_INK_PERCENTILE))
    floor = min(max(_FLOOR_SIGMAS * noise, _LOWEST_FLOOR * full), _HIGHEST_FLOOR * full)
    ink = np.clip((depth - floor) * (255 / (full - floor)), 0, 255).astype(np.uint8)
    return _without_specks(ink)


def _paper(grey: np.ndarray) -> np.ndarray:
    """The paper's brightness under the ink: close the strokes at low resolution."""
    small = cv2.resize(grey, (_PAPER_SIDE, _PAPER_SIDE), interpolation=cv2.INTER_AREA)
    pad = _PAPER_PADDING
    padded = cv2.copyMakeBorder(small, pad, pad, pad, pad, cv2.BORDER_REPLICATE)
    square = np.ones((_PAPER_CLOSING, _PAPER_CLOSING), np.uint8)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, square)[pad:-pad, pad:-pad]
    return cv2.resize(closed.astype(np.float32), grey.shape[::-1], interpolation=cv2.INTER_LINEAR)


def _without_specks(ink: np.ndarray) -> np.ndarray:
    _, parts = cv2.connectedComponents((ink > 0).view(np.uint8))
    mass = np.bincount(parts.ravel(), ink.ravel())
    is_kept = mass >= _SPECK_SHARE * mass.max()
    return np.where(is_kept[parts], ink, 0).astype(np.uint8)


def cropped(ink: np.ndarray) -> np.ndarray:
    """The smallest box around the ink that is over an eighth of the darkest; empty if none is."""
    x, y, wide, tall = cv2.boundingRect((ink > int(ink.max()) // 8).view(np.uint8))
    return ink[y : y + tall, x : x + wide]


def resized(ink: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Scale a picture to the given size, which is raised to at least one pixel each way."""
    shrinking = rows * columns < ink.size
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    return cv2.resize(ink, (max(1, columns), max(1, rows)), interpolation=method)
