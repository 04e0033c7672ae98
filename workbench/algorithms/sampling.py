"""Seeded draws."""

import numpy as np


def draw_per_class(
    members: np.ndarray, labels: np.ndarray, count: int | None, seed: int
) -> np.ndarray:
    """Up to `count` of the members of each class, in their order; a larger draw holds a smaller."""
    if count is None:
        return members
    shuffled = np.random.default_rng(seed).permutation(members)
    shuffled = shuffled[np.argsort(labels[shuffled], kind="stable")]
    rank = np.arange(len(shuffled)) - np.searchsorted(labels[shuffled], labels[shuffled])
    return np.sort(shuffled[rank < count])


def stratified_folds(labels: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """A fold for each sample. Groups (numbered from 0) stay whole and classes spread evenly.

    The largest group goes first, to the fold that has least of its classes. scikit-learn's
    StratifiedGroupKFold does much the same, but takes seconds on tens of thousands of groups.
    """
    sizes = np.bincount(groups)
    members = np.split(labels[np.argsort(groups, kind="stable")], sizes.cumsum()[:-1])
    order = np.random.default_rng(seed).permutation(len(sizes))
    held, totals = np.zeros((labels.max() + 1, folds)), np.zeros(folds)
    fold_of = np.empty(len(sizes), np.int64)
    for group in order[np.argsort(-sizes[order], kind="stable")]:
        fold = fold_of[group] = (held[members[group]].sum(0) + totals / (len(labels) + 1)).argmin()
        np.add.at(held[:, fold], members[group], 1)
        totals[fold] += sizes[group]
    return fold_of[groups]
