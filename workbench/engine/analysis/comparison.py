"""Two runs on the samples that both tested."""

from dataclasses import dataclass

import numpy as np

from workbench.core.dataset import encode_labels
from workbench.core.errors import WorkbenchError
from workbench.core.result import Result


@dataclass(frozen=True)
class RunComparison:
    labels: tuple[str, ...]
    difference: np.ndarray  # the second's confusion matrix less the first's
    indices: np.ndarray  # the samples in common
    truths: np.ndarray  # as text, like the two below
    first: np.ndarray
    second: np.ndarray

    @property
    def fixed(self) -> np.ndarray:
        """Places in `indices` that only the second run read right."""
        return np.flatnonzero((self.first != self.truths) & (self.second == self.truths))

    @property
    def broke(self) -> np.ndarray:
        return np.flatnonzero((self.first == self.truths) & (self.second != self.truths))

    @property
    def p_value(self) -> float:
        """McNemar's exact test, two-sided."""
        from scipy.special import bdtr

        fixed, broke = len(self.fixed), len(self.broke)
        return min(1.0, 2 * float(bdtr(min(fixed, broke), fixed + broke, 0.5)))


def compare_results(first: Result, second: Result) -> RunComparison:
    """Both are scored against the second's labels, so a relabelled sample is no fix of itself."""
    indices, ours, theirs = np.intersect1d(
        first.readings["index"], second.readings["index"], return_indices=True
    )
    if not len(indices):
        raise WorkbenchError("These runs tested no sample in common")
    truths = np.array(second.labels)[second.readings["truth"][theirs]]
    before, after = first.predictions[ours], second.predictions[theirs]
    labels, codes = encode_labels(np.concatenate([truths, before, after]))
    truth, *predictions = codes.reshape(3, -1)
    difference = np.zeros((len(labels),) * 2, np.int64)
    for predicted, sign in zip(predictions, (-1, 1)):
        np.add.at(difference, (truth[predicted >= 0], predicted[predicted >= 0]), sign)
    return RunComparison(labels, difference, indices, truths, before, after)
