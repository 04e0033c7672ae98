"""A table of samples: one in each row, one in each cell of a column, or a step of one in each row."""

import io
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.layout import Ambiguous, Choice, Layout
from workbench.core.progress import report
from workbench.io.datasets.arrays import array_contents
from workbench.io.datasets.bulk.series_files import series_contents
from workbench.io.datasets.contents import (
    Contents,
)
from workbench.io.datasets.files.picture_files import picture_contents
from workbench.io.datasets.rows.signals import (
    label_columns,
    signal_columns,
    signals_of,
    time_columns,
)
from workbench.io.datasets.rows.table_columns import possible_labels, with_the_rest
from workbench.io.datasets.rows.value_columns import has_our_columns
from workbench.io.datasets.rows.wide_tables import wide_contents
from workbench.io.files import naming
from workbench.io.sources import Entry
from workbench.io.tables import vocabulary
from workbench.io.tables.headers import bulk_columns

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

_LEAST_STEPS = 4  # of a series
_LEAST_WIDE = 8  # columns of values; a table with fewer and a time column has a step a row


def table_contents(table: Table, name: str, layout: Layout, has_labels_apart: bool) -> Contents:
    """`name` is that of its file."""
    nested = [place for place in table.places if table.is_nested(place)]
    if _has_a_run_of_values(table):
        contents = wide_contents(table, name, layout, has_labels_apart)
    elif nested:
        contents = _nested_contents(table, nested, layout)
    elif (key := _series_key(table)) is not None:
        contents = _long_contents(table, key)
    else:
        contents = wide_contents(table, name, layout, has_labels_apart)
    return contents.assuming(*table.passed_over)


def _has_a_run_of_values(table: Table) -> bool:
    runs = bulk_columns(table.names) if table.has_header else []
    return has_our_columns(table) or any(len(run) >= _LEAST_WIDE for run in runs)


def _nested_contents(table: Table, nested: list[int], layout: Layout) -> Contents:
    """Each sample is one cell: a picture file's bytes, or a list of numbers."""
    names = [table.names[place] for place in nested]
    if len(names) > 1 and layout.samples not in names:
        choices = [Choice(f"the column {name}", {"samples": name}) for name in names]
        raise Ambiguous("several columns could hold the samples", choices)
    cells = table.cells(nested[names.index(layout.samples) if len(names) > 1 else 0])
    for line, cell in zip(table.lines, cells):
        if not cell:
            raise WorkbenchError(f"line {line} has no sample")
    if isinstance(cells[0], bytes | dict):
        contents = picture_contents([_picture_in(cell, row) for row, cell in enumerate(cells)])
    else:
        try:
            arrays = [np.array(cell, np.float64) for cell in cells]
        except ValueError, TypeError:
            raise WorkbenchError("its lists are not all arrays of numbers") from None
        contents = array_contents(arrays, layout)
    rest = [place for place in table.places if place not in nested]
    return with_the_rest(contents, table, rest, possible_labels(table, rest))


def _picture_in(cell: bytes | dict[str, Any], row: int) -> Entry:
    file = cell if isinstance(cell, dict) else {"bytes": cell}
    data = file.get("bytes")
    name = str(file.get("path") or f"row {row + 1}")
    return Entry(name, partial(io.BytesIO, data if isinstance(data, bytes) else b""))


def _series_key(table: Table) -> int | None:
    """If a row is one step of a series, the column that tells the series apart."""
    times = time_columns(table)
    keys = table.named(*vocabulary.SERIES_IDS)
    if times:
        keys += table.named("id", "sampleid", "name")
    if keys:
        return keys[0] if len(set(table.texts(keys[0]))) < len(table) else None
    if not times:
        return None
    starts = _starts(table, times[0])
    if 1 < starts <= len(table) / _LEAST_STEPS:
        keys = [place for place in table.places if len(set(table.texts(place))) == starts]
    if keys := [place for place in keys if place not in times]:
        return keys[0]
    labels = label_columns(table)
    if labels:
        texts = table.texts(labels[0])
        changes = max(starts, np.sum(texts[1:] != texts[:-1]))
        if len(table.names) > 2 * _LEAST_WIDE or changes > len(table) / _LEAST_STEPS:
            return None  # the rows do not follow one another as steps do
    raise WorkbenchError(
        "it has a time column, so it is one signal. `workbench align` compares two. For a set, "
        "put them in a folder for each class, or add a column `id` that tells them apart"
    )


def _starts(table: Table, time: int) -> int:
    """How often a column of times begins anew."""
    if not table.is_numeric(time):
        return int(np.sum(table.texts(time) == table.texts(time)[0]))
    return 1 + int(np.sum(np.diff(table.numbers([time])[:, 0].astype(np.float64)) <= 0))


def _long_contents(table: Table, key: int) -> Contents:
    rows_of: dict[str, list[int]] = {}
    for row, name in enumerate(table.texts(key)):
        rows_of.setdefault(name, []).append(row)
    first_row = np.empty(len(table), np.int64)  # of each row's series
    for rows in rows_of.values():
        first_row[rows] = rows[0]
    rest = [place for place in table.places if _is_constant_within(table, place, first_row)]
    signals = signals_of(table, signal_columns(table, besides=rest), rows_of.values())
    wholes = []
    for done, name in enumerate(rows_of):
        report("Reading series", done, len(rows_of))
        with naming(f"series {name}"):
            signal = next(signals)
        wholes.append((signal.values, signal.gaps))
    contents = series_contents(wholes).assuming(*signal.assumed)
    heads = table.take(np.unique(first_row))
    return with_the_rest(contents, heads, rest, possible_labels(heads, rest))


def _is_constant_within(table: Table, place: int, first_row: np.ndarray) -> bool:
    column = table.frame.to_series(place)
    return column.equals(column.gather(first_row))
