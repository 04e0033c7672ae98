"""`Series` is one series with its place on a glyph; `SeriesBatch` packs many into one array."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.core import limits
from workbench.core.errors import WorkbenchError

LARGEST_VALUE = 1e150  # its square still fits a float64
_FLOAT64 = np.dtype(np.float64)


@dataclass(frozen=True)
class Series:
    """One series. `values` is [time, channel]; the other fields tell the views how to draw it."""

    values: np.ndarray
    channels: tuple[str, ...] = ()  # their names
    points: np.ndarray | None = None  # [time, 2]: row and column in `picture`
    parts: np.ndarray | None = None  # [time]: 0 the outline, 1, 2… detached strokes, < 0 holes
    picture: np.ndarray | None = None  # when it is not the normalised glyph
    directed: bool = False  # the values are directions of travel, so draw arrows


@dataclass(frozen=True)
class SeriesBatch:
    """Many series of any lengths, end to end in one array.

    Series `i` is `values[offsets[i]:offsets[i + 1]]`, a [time, channel] array.
    """

    values: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, series: Any, what: str = "series") -> SeriesBatch:
        """Check and pack a [series, time] or [series, time, channel] array, or a list of series.

        `what` names the input in error messages.
        """
        if isinstance(series, SeriesBatch):
            return series
        if isinstance(series, np.ndarray) and series.dtype != object:
            if series.ndim not in (2, 3) or not series.size:
                raise WorkbenchError(
                    f"The {what} must be a non-empty [series, time] or [series, time, channel] "
                    f"array, not one of shape {series.shape}"
                )
            count, longest = series.shape[:2]
            values = series.reshape(count * longest, -1)
            offsets = np.arange(0, count * longest + 1, longest)
        else:
            items = [_shaped(item, what) for item in series]
            if not items:
                raise WorkbenchError(f"There are no {what}")
            if len({item.shape[1] for item in items}) > 1:
                raise WorkbenchError(f"The {what} differ in their number of channels")
            lengths = [len(item) for item in items]
            values = np.concatenate(items)
            offsets = np.cumsum([0, *lengths])
            longest = max(lengths)
        limits.require_within(longest, limits.SERIES_LENGTH, "points in a series")
        values = _floats(values, what)
        in_range = float(values.min()) > -LARGEST_VALUE and float(values.max()) < LARGEST_VALUE
        if not in_range:  # NaN fails both comparisons
            raise not_finite(what)
        return cls(values, offsets)

    @classmethod
    def join(cls, batches: Sequence[SeriesBatch]) -> SeriesBatch:
        """One batch with the series of all `batches`, in order."""
        lengths = np.concatenate([[0], *(batch.lengths for batch in batches)])
        return cls(np.concatenate([batch.values for batch in batches]), lengths.cumsum())

    @property
    def lengths(self) -> np.ndarray:
        """The number of points in each series."""
        return self.offsets[1:] - self.offsets[:-1]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def one(self, index: int) -> np.ndarray:
        """One series, as a [time, channel] view of `values`."""
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    def __getitem__(self, which: slice | np.ndarray) -> SeriesBatch:
        """A batch of some of the series, by indices, a mask, or a slice."""
        if isinstance(which, slice) and which.step in (None, 1):
            start, stop, _ = which.indices(len(self))
            offsets = self.offsets[start : stop + 1]
            return SeriesBatch(self.values[offsets[0] : offsets[-1]], offsets - offsets[0])
        lengths = self.lengths[which]
        offsets = np.concatenate([[0], lengths.cumsum()])
        rows = np.repeat(self.offsets[:-1][which] - offsets[:-1], lengths) + np.arange(offsets[-1])
        return SeriesBatch(self.values.take(rows, axis=0), offsets)


def one_series(series: Any, what: str = "series") -> np.ndarray:
    """A float64 [time, channel] array. Its values are left for the caller to check."""
    # Aligning a short pair takes a microsecond, so the usual input skips every conversion.
    is_ready = type(series) is np.ndarray and series.dtype is _FLOAT64 and series.flags.carray
    if is_ready and 0 < series.size <= limits.SERIES_LENGTH:
        if series.ndim == 2:
            return series
        if series.ndim == 1:
            return series[:, None]
    values = _floats(_shaped(series, what), what)
    limits.require_within(len(values), limits.SERIES_LENGTH, "points in a series")
    return values.astype(np.float64, copy=False)


def long_series(series: Any, what: str = "signal") -> np.ndarray:
    """As `one_series`, but checked, and with the limit for a signal that is only searched."""
    values = _shaped(series, what)
    limits.require_within(len(values), limits.SIGNAL_LENGTH, "points in a signal")
    values = _floats(values, what).astype(np.float64, copy=False)
    if not -LARGEST_VALUE < values.min() <= values.max() < LARGEST_VALUE:
        raise not_finite(what)
    return values


def resampled(series: np.ndarray, length: int) -> np.ndarray:
    """A [time, channel] array at so many evenly spaced times, joined by straight lines."""
    if len(series) == length:
        return series
    times = np.linspace(0, len(series) - 1, length)
    return np.stack([np.interp(times, np.arange(len(series)), one) for one in series.T], 1)


def standardised(series: np.ndarray) -> np.ndarray:
    """A [time, channel] array with each channel at zero mean and, unless it is flat, unit variance."""
    spread = series.std(0)
    return (series - series.mean(0)) / np.where(spread > 0, spread, 1)


def channel_order(own: Sequence[str], wanted: Sequence[str]) -> list[int] | None:
    """Where each wanted channel is among one's own. None if that is in order, or cannot be told."""
    own, wanted = ([name.casefold() for name in names] for names in (own, wanted))
    if own == wanted or sorted(own) != sorted(wanted):
        return None
    return [own.index(name) for name in wanted]


def not_finite(what: str) -> WorkbenchError:
    """The error to raise when the input called `what` has a value that cannot be used."""
    return WorkbenchError(
        f"Found NaN, infinity or a value past {LARGEST_VALUE:g} in the {what}; fill or drop it"
    )


def _shaped(series: Any, what: str) -> np.ndarray:
    """One series as a non-empty [time, channel] array."""
    try:
        values = np.asarray(series)
    except ValueError as error:
        raise WorkbenchError(f"The steps of the {what} differ in size") from error
    if not values.ndim:
        raise WorkbenchError(f"Found a single number in the {what} where a series belongs")
    if values.ndim > 2:
        raise WorkbenchError(
            f"In the {what}, expected a [time] or [time, channel] series, not shape {values.shape}"
        )
    if not values.size:
        raise WorkbenchError(f"Found an empty series in the {what}")
    return values[:, None] if values.ndim == 1 else values


def _floats(values: np.ndarray, what: str) -> np.ndarray:
    if values.dtype.kind not in "fiub":
        raise WorkbenchError(f"The {what} must hold real numbers, not {values.dtype}")
    # Writable and contiguous, or the kernels would be compiled again for another array type.
    if values.dtype in (np.float64, np.float32) and values.flags.carray:
        return values
    return np.array(values, np.float64, order="C")
