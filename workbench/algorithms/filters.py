"""Linear filters on stacks of small pictures, as matrix products along rows and columns."""

import numpy as np

_LEAST_SIGMA = 1e-3  # stands in for 0, which is no blur
_CUT_OFF_SIGMAS = 4


def blur_matrix(size: int, sigma: float) -> np.ndarray:
    """The matrix that gives a Gaussian blur of `size` values, with zeros beyond their ends."""
    gaps = np.arange(size)[:, None] - np.arange(size)
    bell = np.exp(-0.5 * (gaps / max(sigma, _LEAST_SIGMA)) ** 2)
    kernel = np.where(np.abs(gaps) <= _CUT_OFF_SIGMAS * sigma, bell, 0)
    return (kernel / kernel.sum(1).max()).astype(np.float32)


def blurred(pictures: np.ndarray, sigma: float, step: int = 1) -> np.ndarray:
    """uint8 [picture, row, column] to blurred floats from 0 to 1, keeping every `step`-th pixel."""
    _, rows, columns = pictures.shape
    down = blur_matrix(rows, sigma)[::step]
    across = blur_matrix(columns, sigma)[::step]
    return down @ (pictures.astype(np.float32) @ np.ascontiguousarray(across.T / 255))
