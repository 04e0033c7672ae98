"""Seeded draws."""

import numpy as np

from workbench.algorithms.jit import kernel


def draw_per_class(
    members: np.ndarray, labels: np.ndarray, count: int | None, seed: int
) -> np.ndarray:
    """Up to `count` of the members of each class, in their order; a larger draw holds a smaller."""
    if count is None:
        return members
    shuffled = np.random.default_rng(seed).permutation(members)
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    class_starts = np.searchsorted(labels[by_class], labels[by_class])
    rank_in_class = np.arange(len(by_class)) - class_starts
    return np.sort(by_class[rank_in_class < count])


def stratified_folds(labels: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """A fold for each sample. Groups (numbered from 0) stay whole and classes spread evenly.

    The largest group goes first, to the fold that has least of its classes. scikit-learn's
    StratifiedGroupKFold does much the same, but takes seconds on tens of thousands of groups.
    """
    sizes = np.bincount(groups)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    largest_first = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    labels_by_group = labels[np.argsort(groups, kind="stable")]
    starts = np.concatenate([[0], sizes.cumsum()])
    held = np.zeros((labels.max() + 1, folds))
    return _dealt(labels_by_group, starts, largest_first, held)[groups]


@kernel
def _dealt(
    labels: np.ndarray, starts: np.ndarray, order: np.ndarray, held: np.ndarray
) -> np.ndarray:
    """A fold for each group. `held` counts the samples of each class in each fold so far."""
    folds = held.shape[1]
    totals = np.zeros(folds)
    fold_of = np.empty(len(order), np.int64)
    for group in order:
        members = labels[starts[group] : starts[group + 1]]
        best = 0
        least = np.inf
        for fold in range(folds):
            crowding = 0.0
            for label in members:
                crowding += held[label, fold]
            crowding += totals[fold] / (len(labels) + 1)  # under 1, so it only breaks ties
            if crowding < least:
                best = fold
                least = crowding
        for label in members:
            held[label, best] += 1
        totals[best] += len(members)
        fold_of[group] = best
    return fold_of
