"""Gaussian linear discriminant analysis: class means, one pooled covariance plus a ridge."""

import numpy as np

from workbench.algorithms.parallel import chunks
from workbench.core.plugin import Arrays


def fit_discriminants(vectors: np.ndarray, labels: np.ndarray, ridge: float) -> Arrays:
    """Log posteriors are (x − centre) @ weights + biases, up to a constant.

    The ridge is a share of the mean within-class variance. With no such variance, as with one
    sample a class, the rule is the nearest mean. `axes` are the two leading discriminants.
    """
    (count, size), counts = vectors.shape, np.bincount(labels)
    members = (labels == np.arange(len(counts))[:, None]).astype(np.float32)
    means = (members @ vectors) / counts[:, None].astype(np.float32)
    centre = counts @ means / count
    offsets = (means - centre).T
    if count < size:  # Woodbury: solve among the samples, and never form the size × size matrix
        spread = vectors - means[labels]
        scatter = (spread @ spread.T).astype(np.float64)
    else:
        scatter = np.zeros((size, size))
        for part in chunks(count, 8192):
            spread = vectors[part] - means[labels[part]]
            scatter += spread.T @ spread
    total = scatter.trace()
    shrink = ridge * total / size
    if total <= 1e-10 * np.square(offsets).sum() or not total:
        weights = offsets * (100 / (np.square(offsets).sum(0).mean() or 1))
        counts = np.ones_like(counts)
    else:
        scatter.flat[:: len(scatter) + 1] += shrink
        # numpy's solver, not scipy's: that one holds the GIL, and its threads fight numpy's.
        if count < size:
            inner = np.linalg.solve(scatter, spread @ offsets.astype(np.float32))
            weights = (offsets - (inner.T.astype(np.float32) @ spread).T) * (count / shrink)
        else:
            weights = np.linalg.solve(scatter, offsets) * count
    between = offsets.T @ weights
    strengths, directions = np.linalg.eigh(between)
    leading = np.arange(-1, -3, -1) % len(counts)
    return {
        "means": means,
        "centre": centre,
        "weights": weights,
        "biases": np.log(counts / counts.sum()) - between.diagonal() / 2,
        "axes": weights @ (directions[:, leading] / np.sqrt(np.maximum(strengths[leading], 1e-9))),
    }
