"""A signal in a file of its own: a step a row, a column for each channel, and perhaps a time."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.algorithms.gaps import evened, filled
from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.core.series import one_series
from workbench.core.wording import counted, listed
from workbench.io.datasets.packing import read_npy
from workbench.io.sources import Entry
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import is_date, plain
from workbench.io.tables.reading import read_table

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

_MOST_CHANNELS = 16  # of a table with no time column and fewer rows than columns
_LEAST_RAMP = 8  # rows; a shorter column may rise evenly by chance


class Signal(NamedTuple):
    values: np.ndarray  # [time, channel]
    channels: tuple[str, ...] = ()  # their names, if they have any
    gaps: int = 0  # the number of values that were interpolated
    assumed: tuple[str, ...] = ()

    def notes(self, name: str) -> list[str]:
        """How it was read, if there was anything to decide."""
        phrases = list(self.assumed)
        if self.gaps:
            phrases.append(f"{counted(self.gaps, 'value')} interpolated for gaps or uneven times")
        return [f"Read {name} with {'; '.join(phrases)}."] if phrases else []

    def ordered_as(self, other: "Signal") -> "Signal":
        """With its channels in the other's order, if both have the same names."""
        own, theirs = (list(map(plain, signal.channels)) for signal in (self, other))
        if own == theirs or sorted(own) != sorted(theirs):
            return self
        order = [own.index(name) for name in theirs]
        return self._replace(values=self.values[:, order], channels=other.channels)


def read_signal(entry: Entry, channels_first: bool = False) -> Signal:
    """`channels_first` is about an array. A table always has a step a row."""
    if entry.head().startswith(b"\x93NUMPY"):
        values = one_series(read_npy(entry.read()))
        return Signal(values.T if channels_first or len(values) == 1 else values)
    return signal_of(read_table(entry))


def is_one_signal(table: "Table") -> bool:
    """As against a set of samples, a row each."""
    if any(len(set(table.texts(place))) > 1 for place in _label_columns(table)):
        return False
    return len(table) == 1 or len(table.names) <= _MOST_CHANNELS or bool(time_columns(table))


def signal_of(table: "Table", besides: Sequence[int] = ()) -> Signal:
    """The columns `besides` are no channels."""
    limits.require_within(len(table), limits.SERIES_LENGTH, "points in a series")
    times = time_columns(table)
    no_channels = {*times, *besides, *_label_columns(table), *table.named("index")}
    channels = [place for place in table.places if place not in no_channels]
    passed_over = [table.names[place] for place in channels if not table.is_of_amounts(place)]
    channels = [place for place in channels if table.is_of_amounts(place)]
    if not channels:
        raise WorkbenchError("it has no column of values; for a set's sample, write FILE#N")
    values = table.numbers(channels).astype(np.float64)
    if len(table) == 1 and not times:
        whole, gaps = filled(values.T)
        return Signal(whole, gaps=gaps)
    if not times and len(channels) > max(_MOST_CHANNELS, len(table)):
        raise WorkbenchError(f"it seems to hold {len(table)} series; name one, as in FILE#0")
    if not times and len(channels) > 1 and _is_a_ramp(values[:, 0]):
        times = [channels.pop(0)]
        values = values[:, 1:]
    whole, gaps = _whole(table, times, values) if times else filled(values)
    names = tuple(table.names[place] for place in channels)
    assumed = [f"values from {listed(names)}"] if len(table.names) > 1 else []
    if times:
        assumed.append(f"times from {listed([table.names[place] for place in times])}")
    if passed_over:
        assumed.append(f"{listed(passed_over)} passed over")
    assumed += table.passed_over
    return Signal(whole, names if table.has_header else (), gaps, tuple(assumed))


def _label_columns(table: "Table") -> list[int]:
    """In a signal, `y` is a channel."""
    return table.named(*(name for name in vocabulary.LABELS if name != "y"))


def time_columns(table: "Table") -> list[int]:
    """Those with a time's name, and those that hold dates."""
    found = []
    for place in table.places[: _MOST_CHANNELS * 4]:
        if vocabulary.TIME.fullmatch(plain(table.names[place])):
            found.append(place)
        elif not (table.is_nested(place) or table.is_numeric(place)):
            cells = table.probe(place)
            if cells and all(map(is_date, cells)):
                found.append(place)
    return found


def _is_a_ramp(values: np.ndarray) -> bool:
    steps = np.diff(values)
    if len(values) < _LEAST_RAMP or not steps.min() > 0:
        return False
    return bool(np.mean(np.isclose(steps, np.median(steps), rtol=0.15)) >= 0.9)


def _whole(table: "Table", times: list[int], values: np.ndarray) -> tuple[np.ndarray, int]:
    """Of several time columns, dates and times of day count, and else the first that never repeats."""
    dated = [place for place in times if not table.is_numeric(place)]
    if dated:
        dates_first = sorted(dated, key=lambda place: ":" in table.texts(place)[0][:3])
        date, *rest = (table.texts(place) for place in dates_first)
        has_a_clock_apart = bool(rest) and ":" not in date[0] and ":" in rest[0][0][:3]
        stamps = date + " " + rest[0] if has_a_clock_apart else date
        return whole_by_dates(stamps.tolist(), values)
    numbers = table.numbers(times).astype(np.float64)
    if np.isnan(numbers).any():
        row, column = np.argwhere(np.isnan(numbers))[0]
        raise WorkbenchError(f"{table.where(row, times[column])} has no time")
    best = max(numbers.T, key=lambda column: len(np.unique(column)))
    if len(times) > 1 and len(np.unique(best)) < len(best):  # such as a year and a month
        return filled(values)
    return _by_times(best, values)


def whole_by_dates(
    stamps: list[str], values: np.ndarray, is_in_order: bool = True
) -> tuple[np.ndarray, int]:
    """Day first and month first may both fit. Then the one that keeps the rows in order counts."""
    from workbench.io.tables.times import seconds_of

    readings = seconds_of(stamps)
    if is_in_order:
        readings = [times for times in readings if _is_monotonic(times)] or readings
    if len(readings) == 1:
        return _by_times(readings[0], values)
    results = []
    for times in readings:
        try:
            results.append(_by_times(times, values))
        except WorkbenchError:
            continue
    if not results or any(not np.array_equal(whole, results[0][0]) for whole, _ in results):
        raise WorkbenchError(
            f"dates such as {stamps[-1]} could have the day or the month first; write 2024-01-31"
        )
    return results[0]


def _is_monotonic(times: np.ndarray) -> bool:
    steps = np.diff(times)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _by_times(times: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, int]:
    if len(np.unique(times)) == len(times):
        order = np.argsort(times)
        return evened(times[order], values[order])
    if not _is_monotonic(times):
        row = np.flatnonzero(np.diff(times) < 0)[0] + 2
        raise WorkbenchError(f"its times start again at row {row}, as if it held several signals")
    # A clock that is coarser than the sampling says only which way the rows run.
    return filled(values if times[0] <= times[-1] else values[::-1])
