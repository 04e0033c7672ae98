"""Numbers from any container, understood as pictures or as series."""

import math
from typing import Any

import numpy as np

from workbench.algorithms.ink import dark_border_share, ink_of
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.series import SeriesBatch
from workbench.io.pictures.decoding import flattened, to_bytes

_SMALLEST_SIDE = 4


def is_square(count: int) -> bool:
    return count >= _SMALLEST_SIDE**2 and math.isqrt(count) ** 2 == count


def dataset_of(values: Any, labels: Any = None, kind: str = "auto", **details: Any) -> Dataset:
    """From one array with a sample a row, or a list of samples of any sizes."""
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
    if kind == "auto":
        flat_pictures = first.ndim == 1 and is_square(first.size) and isinstance(values, np.ndarray)
        pictures = flat_pictures or first.ndim > 2 or (first.ndim == 2 and min(first.shape) >= 8)
        kind = "image" if pictures else "series"
    if kind == "series":
        batch = SeriesBatch.of([_without_padding(series) for series in values])
        return Dataset.of(
            [batch.one(k) for k in range(len(batch))], labels, kind="series", **details
        )
    if isinstance(values, np.ndarray):
        return Dataset.of(_as_ink(values), labels, **details)
    return Dataset.of([_as_ink(sample[None])[0] for sample in values], labels, **details)


def _without_padding(series: np.ndarray) -> np.ndarray:
    """The UCR archive pads shorter series with NaN."""
    present = np.flatnonzero(~np.isnan(series.reshape(len(series), -1)).all(1))
    return series[: present[-1] + 1] if len(present) else series


def _as_ink(values: np.ndarray) -> np.ndarray:
    if values.ndim == 2:
        if not is_square(values.shape[1]):
            raise WorkbenchError(f"{values.shape[1]} numbers a row do not make a square picture")
        values = values.reshape(len(values), math.isqrt(values.shape[1]), -1)
    grey = to_bytes(values)
    if grey.ndim == 4:
        if grey.shape[3] > 4:
            grey = np.moveaxis(grey, 1, 3)
        grey = np.array([flattened(one) for one in grey]) if grey.shape[3] == 4 else grey
        grey = np.rint(grey.mean(3, dtype=np.float32)).astype(np.uint8)
    if grey.ndim != 3:
        raise WorkbenchError(f"an array of shape {values.shape} does not hold pictures")
    some = grey[:: max(1, len(grey) // 500)]
    if dark_border_share(some).mean() < 0.5:
        grey, some = 255 - grey, 255 - some
    if np.mean(some <= 2) > 0.25:  # already ink on nothing
        return grey
    return np.array([ink_of(picture, light_ink=True) for picture in grey])
