"""Linear filters on stacks of small pictures, as matrix products along rows and columns."""

import numpy as np


def blur_matrix(size: int, sigma: float) -> np.ndarray:
    gaps = np.arange(size)[:, None] - np.arange(size)
    kernel = np.exp(-0.5 * (gaps / max(sigma, 1e-3)) ** 2) * (np.abs(gaps) <= 4 * sigma)
    return (kernel / kernel.sum(1).max()).astype(np.float32)


def blurred(pictures: np.ndarray, sigma: float, step: int = 1) -> np.ndarray:
    """uint8 [picture, row, column] to blurred floats from 0 to 1, keeping every `step`-th pixel."""
    down, across = (blur_matrix(size, sigma)[::step] for size in pictures.shape[1:])
    return down @ (pictures.astype(np.float32) @ np.ascontiguousarray(across.T / 255))
