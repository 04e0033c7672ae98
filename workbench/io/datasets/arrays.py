"""An array of numbers, as samples of the kind that they are."""

from typing import Any

import numpy as np

from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.core.layout import AUTO, Ambiguous, Choice, Layout
from workbench.core.samples import SampleList, stack
from workbench.io.datasets.contents import Contents, loader_of
from workbench.kinds import KINDS, PICTURES, SERIES, kind_named

_MOST_OBLONG = 4  # a float array that is longer for its width may well be a series


def array_contents(values: Any, layout: Layout) -> Contents:
    """From one array with a sample a row, or a list of samples of any sizes."""
    values = sample_arrays(values)
    kind = kind_named(_kind_of(values, layout))
    settled: dict[str, Any] = {"kind": kind.name}
    if kind is SERIES and values[0].ndim == 2:
        settled["channels_first"] = _has_channels_first(values, layout)
        if settled["channels_first"]:
            values = [series.T for series in values]
    if kind is SERIES:
        limits.require_within(max(map(len, values)), limits.SERIES_LENGTH, "points in a series")
    samples = stack(kind.validated(values))
    return Contents(len(samples), kind.name, loader_of(samples), settled=settled)


def _kind_of(values: SampleList, layout: Layout) -> str:
    first = values[0]
    if layout.kind != AUTO:
        return layout.kind
    if first.ndim == 2 and layout.channels_first is not None:
        return SERIES.name
    kind = next(kind for kind in KINDS.values() if kind.resembles(values))
    if kind is PICTURES and _could_be_a_series(first):
        rows, columns = first.shape
        pictures = Choice(f"pictures of {columns}×{rows}", {"kind": PICTURES.name})
        question = f"samples of shape {first.shape} could be series or pictures"
        raise Ambiguous(question, [*_axis_choices(first), pictures])
    return kind.name


def _could_be_a_series(sample: np.ndarray) -> bool:
    if sample.ndim != 2 or sample.dtype.kind != "f" or len(set(sample.shape)) == 1:
        return False
    return max(sample.shape) > _MOST_OBLONG * min(sample.shape) or sample.min() < -1


def _has_channels_first(values: SampleList, layout: Layout) -> bool:
    if layout.channels_first is not None:
        return layout.channels_first
    rows, columns = (set(sizes) for sizes in zip(*{series.shape for series in values}))
    if len(rows) > 1 or len(columns) > 1:  # only the length can vary
        return len(rows) == 1
    if min(columns) <= min(rows):
        return False
    if rows == {1}:
        return True
    question = f"series of shape {values[0].shape} would have more channels than points"
    raise Ambiguous(question, _axis_choices(values[0]))


def _axis_choices(series: np.ndarray) -> list[Choice]:
    rows, columns = series.shape
    first = Choice(f"{rows} channels of {columns} points", {"channels_first": True})
    last = Choice(f"{columns} channels of {rows} points", {"channels_first": False})
    return [first, last] if rows < columns else [last, first]


def is_one_hot(array: np.ndarray) -> bool:
    """Whether each row is a single 1 among zeros."""
    if array.ndim != 2 or array.shape[1] < 2 or array.dtype.kind not in "fiub" or not len(array):
        return False
    if np.count_nonzero(array[0]) != 1:
        return False
    return bool((np.count_nonzero(array, axis=1) == 1).all() and (array.sum(1) == 1).all())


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
