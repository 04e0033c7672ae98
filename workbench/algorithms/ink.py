"""A picture of one glyph as ink: which pixels are written, whatever the paper and the pen."""

import cv2
import numpy as np

_LEAST_CONTRAST = 12  # grey levels; below it a mark is a stain
_NOISE_SIGMAS = 6


def dark_border_share(grey: np.ndarray) -> np.ndarray:
    """Of pictures [..., row, column]. Paper lines the border, so over a half means light ink."""
    border = np.concatenate([grey[..., 0, :], grey[..., -1, :], grey[..., 0], grey[..., -1]], -1)
    middle = (grey.min((-2, -1)).astype(np.float32) + grey.max((-2, -1))) / 2
    return np.mean(border < middle[..., None], -1)


def grey_of(pixels: np.ndarray) -> np.ndarray:
    """Of an RGB picture of one glyph, the channel in which ink of any colour stands out most."""
    if pixels.ndim == 2:
        return pixels
    return cv2.extractChannel(pixels, int(cv2.meanStdDev(pixels)[1].argmax()))


def ink_of(grey: np.ndarray, light_ink: bool | None = None) -> np.ndarray:
    """uint8 grey to uint8 ink, from 0 for paper to 255. Blank or merely noisy paper is all 0."""
    if dark_border_share(grey) > 0.5 if light_ink is None else light_ink:
        grey = 255 - grey
    lightest = int(grey.max())
    if np.count_nonzero(grey == lightest) > grey.size // 3:  # drawn on a screen: no noise to remove
        depth = lightest - grey
        darkest = int(depth.max())
        return cv2.convertScaleAbs(depth, alpha=255 / darkest if darkest >= _LEAST_CONTRAST else 0)
    depth = _paper(grey) - grey
    smooth = cv2.GaussianBlur(depth, (0, 0), 0.8) if min(grey.shape) >= 48 else depth
    level = float(np.median(smooth))
    noise = 1.48 * float(np.median(level - smooth[smooth <= level]))
    smooth = smooth - level
    peak = float(smooth.max())
    if peak < max(_LEAST_CONTRAST, _NOISE_SIGMAS * noise):
        return np.zeros_like(grey)
    full = float(np.percentile(smooth[smooth > peak / 2], 60))
    floor = min(max(3 * noise, 0.2 * full), 0.6 * full)
    return _without_specks(
        np.clip((smooth - floor) * (255 / (full - floor)), 0, 255).astype(np.uint8)
    )


def _paper(grey: np.ndarray) -> np.ndarray:
    """The paper's brightness under the ink: close the strokes at low resolution."""
    small = cv2.resize(grey, (32, 32), interpolation=cv2.INTER_AREA)
    padded = cv2.copyMakeBorder(small, 12, 12, 12, 12, cv2.BORDER_REPLICATE)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((15, 15), np.uint8))[12:-12, 12:-12]
    return cv2.resize(closed.astype(np.float32), grey.shape[::-1], interpolation=cv2.INTER_LINEAR)


def _without_specks(ink: np.ndarray) -> np.ndarray:
    _, parts = cv2.connectedComponents((ink > 0).view(np.uint8))
    mass = np.bincount(parts.ravel(), ink.ravel())
    return np.where((mass >= 0.02 * mass.max())[parts], ink, 0).astype(np.uint8)


def cropped(ink: np.ndarray) -> np.ndarray:
    """The smallest box around the ink; empty if there is none."""
    x, y, wide, tall = cv2.boundingRect((ink > int(ink.max()) // 8).view(np.uint8))
    return ink[y : y + tall, x : x + wide]


def resized(ink: np.ndarray, rows: int, columns: int) -> np.ndarray:
    shrinking = rows * columns < ink.size
    method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    return cv2.resize(ink, (max(1, columns), max(1, rows)), interpolation=method)
