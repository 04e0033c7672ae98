"""Pixels on any scale, or with transparency, as plain bytes."""

import numpy as np

from workbench.core.errors import WorkbenchError

# Grey levels that decide the ground under a transparent picture.
_PAPER_CONTRAST = 100  # a mostly opaque picture with a wider range has its own paper
_LIGHT_PAPER = 128
_LIGHT_INK = 180


def flattened(pixels: np.ndarray) -> np.ndarray:
    """RGBA as RGB; anything else as it is."""
    return opaque(pixels[..., :3], pixels[..., 3]) if pixels.shape[2:] == (4,) else pixels


def opaque(colour: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Lay a picture on a ground that shows its ink: its own paper if it has any."""
    if alpha.min() == 255:
        return np.ascontiguousarray(colour)
    ground = _ground(colour, alpha)
    weight = alpha[..., None].astype(np.uint16)
    blended = colour * weight + ground * (255 - weight)
    return ((blended + 127) // 255).astype(np.uint8)  # rounded to the nearest


def _ground(colour: np.ndarray, alpha: np.ndarray) -> int:
    """White (255) or black (0): like the picture's paper if it has any, or else unlike its ink."""
    is_visible = alpha >= max(1, alpha.max() // 2)
    greys = colour[is_visible].mean(1, dtype=np.float32)
    if not len(greys):
        return 255
    has_paper = len(greys) > alpha.size / 2 and np.ptp(greys) > _PAPER_CONTRAST
    if has_paper:
        return 255 if np.median(greys) > _LIGHT_PAPER else 0
    return 0 if np.median(greys) > _LIGHT_INK else 255


def scale_of(values: np.ndarray) -> tuple[float, float]:
    """The values of the darkest and the lightest pixel that this scale seems to allow."""
    least = float(values.min())
    greatest = float(values.max())
    if not np.isfinite([least, greatest]).all():
        raise WorkbenchError("some pixels are missing, NaN or infinite")
    return min(0.0, least), greatest


def to_bytes(values: np.ndarray, scale: tuple[float, float] | None = None) -> np.ndarray:
    """Pixels on any scale (0 to 1, -1 to 1, 16 bits) as 0 to 255. By default it is their own."""
    low, high = scale or scale_of(values)
    if values.dtype == np.uint8 and (low, high) == (0, 255):
        return values
    scaled = np.subtract(values, low, dtype=np.float32)
    scaled *= 255 / ((high - low) or 1)
    np.rint(scaled, out=scaled)
    return scaled.clip(0, 255, out=scaled).astype(np.uint8)
