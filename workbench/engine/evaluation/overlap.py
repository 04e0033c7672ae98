"""What a given test part shares with the references, and within itself."""

from dataclasses import replace

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.result import Result
from workbench.engine.evaluation.grouping import copies_among, copies_in, merged, own_groups

_FEW_TESTED = 2000
_PROBES = 500
_NEGLIGIBLE = 0.005  # a smaller share of copies hardly widens an interval


def units_of(dataset: Dataset, tested: np.ndarray) -> np.ndarray:
    """A number for each sample, shared by tested ones that are not independent.

    They are the set's own groups, or its copies if those are fewer. Joining the two would chain
    most fonts into one, by a few glyphs that they share.
    """
    by_copies = np.arange(len(dataset))
    if len(tested) <= _FEW_TESTED or _share_with_copies(dataset, tested) >= _NEGLIGIBLE:
        copies = copies_in(dataset, tested)
        by_copies = merged(by_copies, copies.pairs[~copies.doubtful])
    own = own_groups(dataset)
    count = len(np.unique(own[tested]))
    several = count > 1  # one page says nothing of how pages differ
    return own if several and count < len(np.unique(by_copies[tested])) else by_copies


def _share_with_copies(dataset: Dataset, tested: np.ndarray) -> float:
    """An estimate from a few of the tested samples, which is much quicker than searching all."""
    probes = np.sort(np.random.default_rng(0).choice(tested, _PROBES, replace=False))
    return len(copies_among(dataset, probes, np.setdiff1d(tested, probes))) / _PROBES


def with_copies_checked(result: Result, dataset: Dataset) -> Result:
    """With the tested samples that are copies of references listed."""
    tested = result.readings["index"]
    result = replace(result, units=units_of(dataset, tested))
    leaks = copies_among(dataset, tested, np.flatnonzero(dataset.usable & ~dataset.test))
    if not len(leaks):
        return result
    without = _accuracy_without(result, np.isin(tested, leaks[:, 0]))
    note = f"{len(leaks):,} tested sample(s) are near-copies of references{without}."
    groups = merged(np.arange(len(dataset)), leaks)
    return replace(result, groups=groups, notes=(*result.notes, note))


def with_groups_checked(result: Result, dataset: Dataset, groups: np.ndarray) -> Result:
    """With those of the user's groups listed that are on both sides of the split."""
    tested = groups[result.readings["index"]]
    shared = np.intersect1d(tested, groups[dataset.usable & ~dataset.test])
    if not len(shared):
        note = "No group is both tested and among the references."
        return replace(result, notes=(*result.notes, note))
    affected = np.isin(tested, shared)
    note = (
        f"{len(shared):,} group(s) are on both sides of the split, with {affected.sum():,} of the "
        f"tested samples{_accuracy_without(result, affected)}."
    )
    listed = np.where(np.isin(groups, shared), groups, np.arange(len(dataset)))
    return replace(result, groups=listed, notes=(*result.notes, note))


def _accuracy_without(result: Result, left_out: np.ndarray) -> str:
    others = result.correct[~left_out]
    if not len(others):
        return ""
    return f"; without them the accuracy is {100 * others.mean():.2f} %"
