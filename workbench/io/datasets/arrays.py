"""Numbers from any container, as a data set of the kind that they are."""

from typing import Any

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.samples import SampleList
from workbench.kinds import KINDS, kind_named


def dataset_of(values: Any, labels: Any = None, kind: str = "auto", **details: Any) -> Dataset:
    """From one array with a sample a row, or a list of samples of any sizes."""
    values = sample_arrays(values)
    if kind == "auto":
        kind = next(name for name, candidate in KINDS.items() if candidate.resembles(values))
    return Dataset.of(kind_named(kind).validated(values), labels, kind=kind, **details)


def sample_arrays(values: Any) -> SampleList:
    """One array if the samples share a shape, and otherwise a list of arrays."""
    if not len(values):
        raise WorkbenchError("there are no samples")
    if not isinstance(values, np.ndarray) or values.dtype == object:
        values = [np.asarray(sample) for sample in values]
        if len({sample.shape for sample in values}) == 1:
            values = np.array(values)
    first = values[0]
    if first.dtype.kind not in "fiub" or not first.ndim or not first.size:
        raise WorkbenchError(
            f"samples must be arrays of numbers, not {first.dtype} of shape {first.shape}"
        )
    return values
