"""A signal in a file of its own: a step a row, a column for each channel, and perhaps a time."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.algorithms.gaps import evened, filled
from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.core.series import channel_order, long_series
from workbench.core.wording import counted, listed
from workbench.io.datasets.packing import read_npy
from workbench.io.sources import Entry
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import is_date, plain
from workbench.io.tables.reading import read_table

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

MOST_CHANNELS = 16  # of a table with no time column and fewer rows than columns
_COLUMNS_LOOKED_AT = 64
_RAMP_TOLERANCE = 0.15  # of its usual step
_RAMP_SHARE = 0.9  # of its steps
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

    def ordered_as(self, other: Signal) -> Signal:
        """With its channels in the other's order, if both have the same names."""
        order = channel_order(self.channels, other.channels)
        if order is None:
            return self
        return self._replace(values=self.values[:, order], channels=other.channels)


def read_signal(entry: Entry, channels_first: bool = False) -> Signal:
    """`channels_first` is about an array. A table always has a step a row."""
    if entry.head().startswith(b"\x93NUMPY"):
        values = long_series(read_npy(entry.read()), "series")
        return Signal(values.T if channels_first or len(values) == 1 else values)
    return signal_of(read_table(entry))


def is_one_signal(table: Table) -> bool:
    """As against a set of samples, a row each."""
    if any(len(set(table.texts(place))) > 1 for place in label_columns(table)):
        return False
    return len(table) == 1 or len(table.names) <= MOST_CHANNELS or bool(time_columns(table))


class SignalColumns(NamedTuple):
    times: list[int]
    channels: list[int]
    assumed: tuple[str, ...]


def signal_of(table: Table) -> Signal:
    limits.require_within(len(table), limits.SIGNAL_LENGTH, "points in a signal")
    columns = signal_columns(table)
    if len(table) == 1 and not columns.times:
        whole, gaps = filled(table.numbers(columns.channels).astype(np.float64).T)
        return Signal(whole, gaps=gaps)
    if not columns.times and len(columns.channels) > max(MOST_CHANNELS, len(table)):
        raise WorkbenchError(f"it seems to hold {len(table)} series; name one, as in FILE#0")
    return next(signals_of(table, columns, [slice(None)]))


def signal_columns(table: Table, besides: Sequence[int] = ()) -> SignalColumns:
    """The columns `besides` are no channels."""
    times = time_columns(table)
    ids = [place for place in table.places if vocabulary.is_id(table.names[place])]
    known = {*times, *besides, *label_columns(table), *table.named("index")}
    others = [place for place in table.places if place not in known]
    no_values = {*ids, *table.named(*vocabulary.PEOPLE)}
    channels = [place for place in others if place not in no_values and table.is_of_amounts(place)]
    passed_over = [table.names[place] for place in others if place not in channels]
    if not channels:
        raise WorkbenchError("it has no column of values; for a set's sample, write FILE#N")
    if not times and len(channels) > 1 and _is_a_ramp(table.numbers(channels[:1])[:, 0]):
        times = [channels.pop(0)]
    assumed = []
    if len(table.names) > 1 and len(table) > 1:
        assumed.append(f"values from {listed([table.names[place] for place in channels])}")
    if times:
        assumed.append(f"times from {listed([table.names[place] for place in times])}")
    if passed_over:
        assumed.append(f"{listed(passed_over)} passed over")
    return SignalColumns(times, channels, (*assumed, *table.passed_over))


def signals_of(
    table: Table, columns: SignalColumns, rows_of_each: Iterable[slice | list[int]]
) -> Iterator[Signal]:
    """The table is parsed once, however many signals it holds."""
    values = table.numbers(columns.channels).astype(np.float64)
    readings = _times_in(table, columns.times)
    names = tuple(table.names[place] for place in columns.channels) if table.has_header else ()

    def signal_in(rows: slice | list[int]) -> Signal:
        whole, gaps = made_whole([times[rows] for times in readings], values[rows])
        return Signal(whole, names, gaps, columns.assumed)

    return map(signal_in, rows_of_each)


def label_columns(table: Table) -> list[int]:
    """In a signal, `y` is a channel."""
    return table.named(*(name for name in vocabulary.LABELS if name != "y"))


def time_columns(table: Table) -> list[int]:
    """Those with a time's name, and those that hold dates."""
    found = []
    for place in table.places[:_COLUMNS_LOOKED_AT]:
        if vocabulary.TIME.fullmatch(plain(table.names[place])):
            found.append(place)
        elif not (table.is_nested(place) or table.is_numeric(place)):
            cells = table.probe(place)
            if cells and all(map(is_date, cells)):
                found.append(place)
    return found


def _is_a_ramp(values: np.ndarray) -> bool:
    steps = np.diff(values.astype(np.float64))
    if len(values) < _LEAST_RAMP or not steps.min() > 0:
        return False
    return bool(np.mean(np.isclose(steps, np.median(steps), rtol=_RAMP_TOLERANCE)) >= _RAMP_SHARE)


def _times_in(table: Table, places: list[int]) -> list[np.ndarray]:
    """Each way to read the times. Dates count before numbers, and of those the finest."""
    from workbench.io.tables.times import seconds_of

    dated = [place for place in places if not table.is_numeric(place)]
    if dated:
        clocks = [place for place in dated if ":" in table.first_cell(place)[:3]]
        dates = [place for place in dated if place not in clocks]
        stamps = table.texts((dates or clocks)[0])
        if dates and clocks and ":" not in stamps[0]:
            stamps = stamps + " " + table.texts(clocks[0])
        return seconds_of(stamps.tolist())
    if not places:
        return []
    numbers = table.numbers(places).astype(np.float64)
    if np.isnan(numbers).any():
        row, column = np.argwhere(np.isnan(numbers))[0]
        raise WorkbenchError(f"{table.where(row, places[column])} has no time")
    if table.named("month", "day") and len(places) > 1:  # a date in pieces, so go by the rows
        return []
    return [max(numbers.T, key=lambda column: len(np.unique(column)))]


def made_whole(readings: Sequence[np.ndarray], values: np.ndarray) -> tuple[np.ndarray, int]:
    """Dates may fit with the day or the month first. What keeps the rows in order then counts."""
    if not readings:
        return filled(values)
    readings = [times for times in readings if _is_monotonic(times)] or readings
    if len(readings) == 1:
        return _by_times(readings[0], values)
    wholes = []
    for times in readings:
        with suppress(WorkbenchError):
            wholes.append(_by_times(times, values))
    if not wholes or any(not np.array_equal(whole, wholes[0][0]) for whole, _ in wholes):
        raise WorkbenchError("its dates could have the day or the month first; write 2024-01-31")
    return wholes[0]


def _is_monotonic(times: np.ndarray) -> bool:
    steps = np.diff(times)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _by_times(times: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, int]:
    if (np.diff(times) > 0).all():
        return evened(times, values)
    if len(np.unique(times)) == len(times):
        order = np.argsort(times)
        return evened(times[order], values[order])
    if not _is_monotonic(times):
        row = np.flatnonzero(np.diff(times) < 0)[0] + 2
        raise WorkbenchError(f"its times start again at row {row}, as if it held several signals")
    # A clock that is coarser than the sampling says only which way the rows run.
    return filled(values if times[0] <= times[-1] else values[::-1])
