"""Gaussian linear discriminant analysis: class means, one pooled covariance plus a ridge."""

import numpy as np

from workbench.algorithms.parallel import chunks
from workbench.core.plugin import Arrays

_ROWS_AT_ONCE = 8192
_NEGLIGIBLE_SCATTER = 1e-10  # within classes, as a share of that between them
_NEAREST_MEAN_SHARPNESS = 100  # scales the log posteriors when there is no variance to do it
_LEAST_STRENGTH = 1e-9  # of an axis; with two classes, the second has none


def fit_discriminants(vectors: np.ndarray, labels: np.ndarray, ridge: float) -> Arrays:
    """Fit [sample, feature] vectors, giving "means", "centre", "weights", "biases" and "axes".

    Log posteriors are (x − centre) @ weights + biases, up to a constant. The axes are the two
    leading discriminants. The ridge is a share of the mean within-class variance. With no such
    variance, as with one sample a class, the rule is the nearest mean.
    """
    count, size = vectors.shape
    class_sizes = np.bincount(labels)
    members = (labels == np.arange(len(class_sizes))[:, None]).astype(np.float32)
    means = (members @ vectors) / class_sizes[:, None].astype(np.float32)
    centre = class_sizes @ means / count
    offsets = (means - centre).T

    # With few samples, Woodbury's identity solves a count × count system, not a size × size one.
    few_samples = count < size
    if few_samples:
        spread = vectors - means[labels]
        scatter = (spread @ spread.T).astype(np.float64)
    else:
        scatter = np.zeros((size, size))
        for part in chunks(count, _ROWS_AT_ONCE):
            spread = vectors[part] - means[labels[part]]
            scatter += spread.T @ spread

    total = scatter.trace()
    if not total or total <= _NEGLIGIBLE_SCATTER * np.square(offsets).sum():
        mean_square = np.square(offsets).sum(0).mean() or 1
        weights = offsets * (_NEAREST_MEAN_SHARPNESS / mean_square)
        class_sizes = np.ones_like(class_sizes)  # equal priors
    else:
        shrink = ridge * total / size
        scatter[np.diag_indices_from(scatter)] += shrink
        # numpy's solver, not scipy's: that one holds the GIL, and its threads fight numpy's.
        if few_samples:
            inner = np.linalg.solve(scatter, spread @ offsets.astype(np.float32))
            weights = (offsets - (inner.T.astype(np.float32) @ spread).T) * (count / shrink)
        else:
            weights = np.linalg.solve(scatter, offsets) * count

    between = offsets.T @ weights
    strengths, directions = np.linalg.eigh(between)  # weakest first
    leading = np.array([-1, -2]) % len(class_sizes)
    lengths = np.sqrt(np.maximum(strengths[leading], _LEAST_STRENGTH))
    return {
        "means": means,
        "centre": centre,
        "weights": weights,
        "biases": np.log(class_sizes / class_sizes.sum()) - between.diagonal() / 2,
        "axes": weights @ (directions[:, leading] / lengths),
    }
