"""Pixels on any scale, or with transparency, as plain bytes."""

import numpy as np

from workbench.core.errors import WorkbenchError


def flattened(pixels: np.ndarray) -> np.ndarray:
    """RGBA as RGB; anything else as it is."""
    return opaque(pixels[..., :3], pixels[..., 3]) if pixels.shape[2:] == (4,) else pixels


def opaque(colour: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Lay a picture on a ground that shows its ink: its own paper if it has any."""
    if alpha.min() == 255:
        return np.ascontiguousarray(colour)
    visible = colour[alpha >= max(1, alpha.max() // 2)].mean(1, dtype=np.float32)
    ground = 255
    if len(visible):
        has_paper = len(visible) > alpha.size / 2 and np.ptp(visible) > 100
        light = np.median(visible) > (128 if has_paper else 180)
        ground = 255 if light == has_paper else 0
    weight = alpha[..., None].astype(np.uint16)
    return ((colour * weight + ground * (255 - weight) + 127) // 255).astype(np.uint8)


def to_bytes(values: np.ndarray) -> np.ndarray:
    """Pixels on any scale (0 to 1, -1 to 1, 16 bits) as 0 to 255."""
    low, high = min(0.0, float(values.min())), float(values.max())
    if not np.isfinite([values.min(), high]).all():
        raise WorkbenchError("some pixels are missing, NaN or infinite")
    if low == 0 and high == 255 and values.dtype == np.uint8:
        return values
    scaled = np.subtract(values, low, dtype=np.float32)
    scaled *= 255 / ((high - low) or 1)
    return np.rint(scaled, out=scaled).astype(np.uint8)
