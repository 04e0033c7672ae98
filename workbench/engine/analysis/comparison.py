"""Two runs on the samples that both tested."""

from dataclasses import dataclass

import numpy as np

from workbench.core.confusion import Cells
from workbench.core.errors import WorkbenchError
from workbench.core.labels import encode_labels
from workbench.core.result import Result
from workbench.core.statistics import sign_test
from workbench.engine.evaluation.grouping import merged

_SIGNIFICANT = 0.05


@dataclass(frozen=True)
class RunComparison:
    """What `wb.compare` returns. Each array has an entry for each shared sample."""

    labels: tuple[str, ...]
    changed: Cells  # the second's confusion matrix less the first's
    indices: np.ndarray  # positions in the second run's data set
    ids: np.ndarray
    truths: np.ndarray  # as text, like the two below
    first: np.ndarray
    second: np.ndarray
    units: np.ndarray  # a number shared by samples that either run took for one group

    @property
    def difference(self) -> np.ndarray:
        """`changed`, as a whole matrix."""
        return self.changed.dense(len(self.labels), len(self.labels))

    def in_cell(self, truth: int, read: int) -> np.ndarray:
        """Places in `indices` that either run has in a cell. Those of only one run come first."""
        of_the_class = self.truths == self.labels[truth]
        before = of_the_class & (self.first == self.labels[read])
        after = of_the_class & (self.second == self.labels[read])
        return np.append(np.flatnonzero(before != after), np.flatnonzero(before & after))

    @property
    def both_wrong(self) -> np.ndarray:
        """Places in `indices` that neither run read right."""
        return np.flatnonzero((self.first != self.truths) & (self.second != self.truths))

    @property
    def verdict(self) -> str:
        change = f"B fixed {len(self.fixed):,} and broke {len(self.broke):,} of {len(self.ids):,}."
        chance = "beyond chance" if self.p_value < _SIGNIFICANT else "within chance"
        return f"{change} McNemar's exact test: p = {self.p_value:.2g}, {chance}."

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
    reads = np.append(new, old)
    signs = np.repeat([1, -1], len(truth))
    changed = Cells.counted(np.tile(truth, 2)[reads >= 0], reads[reads >= 0], signs[reads >= 0])
    units = _common_units(first.tested_units[ours], second.tested_units[theirs])
    indices = second.readings["index"][theirs]
    return RunComparison(labels, changed, indices, ids, truths, before, after, units)


def _common_units(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    order = np.argsort(second, kind="stable")
    neighbours = np.stack([order[:-1], order[1:]], 1)
    return merged(first, neighbours[np.diff(second[order]) == 0])
