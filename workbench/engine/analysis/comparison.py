"""Two runs on the samples that both tested."""

from dataclasses import dataclass

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.labels import encode_labels
from workbench.core.result import Result
from workbench.core.statistics import sign_test
from workbench.engine.evaluation.grouping import merged


@dataclass(frozen=True)
class RunComparison:
    """What `wb.compare` returns. Each array but `difference` has an entry for each shared sample."""

    labels: tuple[str, ...]
    difference: np.ndarray  # the second's confusion matrix less the first's
    indices: np.ndarray  # positions in the second run's data set
    ids: np.ndarray
    truths: np.ndarray  # as text, like the two below
    first: np.ndarray
    second: np.ndarray
    units: np.ndarray  # a number shared by samples that either run took for one group

    @property
    def _changes(self) -> np.ndarray:
        return (self.second == self.truths).astype(int) - (self.first == self.truths)

    @property
    def fixed(self) -> np.ndarray:
        """Places in `indices` that only the second run read right."""
        return np.flatnonzero(self._changes > 0)

    @property
    def broke(self) -> np.ndarray:
        """Places in `indices` that only the first run read right."""
        return np.flatnonzero(self._changes < 0)

    @property
    def p_value(self) -> float:
        """McNemar's exact test, two-sided. A group counts once, as better, worse or neither."""
        return sign_test(self._changes, self.units)


def compare_results(first: Result, second: Result) -> RunComparison:
    """Both are scored against the second's labels, so a relabelled sample is no fix of itself."""
    ids, ours, theirs = np.intersect1d(
        first.ids[first.readings["index"]],
        second.ids[second.readings["index"]],
        return_indices=True,
    )
    if not len(ids):
        raise WorkbenchError("These runs tested no sample in common")
    truths = np.array(second.labels)[second.readings["truth"][theirs]]
    before = first.predictions[ours]
    after = second.predictions[theirs]
    labels, codes = encode_labels(np.concatenate([truths, before, after]))
    truth, old, new = codes.reshape(3, -1)
    difference = _confusion(truth, new, len(labels)) - _confusion(truth, old, len(labels))
    units = _common_units(first.tested_units[ours], second.tested_units[theirs])
    indices = second.readings["index"][theirs]
    return RunComparison(labels, difference, indices, ids, truths, before, after, units)


def _confusion(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    read = predicted >= 0
    cells = truth[read] * classes + predicted[read]
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def _common_units(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    order = np.argsort(second, kind="stable")
    neighbours = np.stack([order[:-1], order[1:]], 1)
    return merged(first, neighbours[np.diff(second[order]) == 0])
