"""Labels and other columns that come in an array or a table of their own."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.wording import counted, listed
from workbench.io.datasets.arrays import is_one_hot
from workbench.io.datasets.bulk.array_files import holds_arrays, read_arrays
from workbench.io.datasets.bulk.idx import idx_shape, read_idx
from workbench.io.datasets.contents import LABEL, Column, Contents, as_texts, named_as_labels
from workbench.io.datasets.naming import says_labels
from workbench.io.datasets.rows.table_columns import columns_of, one_hot_column
from workbench.io.datasets.sides.joining import (
    NO_SAMPLE,
    Join,
    counts_the_rows,
    file_column,
    join_by_key,
    join_by_name,
    join_by_number,
    join_by_numbers_in_names,
)
from workbench.io.files import naming
from workbench.io.sources import Entry, entry_of
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import is_file_name
from workbench.io.tables.reading import read_table

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

_QMNIST_COLUMNS = (
    LABEL, "nist_series", "writer", "writer_digit", "nist_class", "nist_index", "duplicate", "unused",
)  # fmt: skip
_ROWS_LISTED = 20


class Side(NamedTuple):
    """Columns with a value for each sample."""

    columns: dict[str, Column]
    labels: tuple[str, ...]  # those that could be the labels
    notes: tuple[str, ...] = ()


def with_side_file(
    contents: Contents, given: str, inside: list[Entry], as_labels: bool
) -> Contents:
    """`given` is a path, or the name of a file `inside` the source."""
    path = Path(given).expanduser()
    entry = next((entry for entry in inside if entry.name == given), None)
    if path.exists() or entry is None:
        entry = entry_of(path)
        given = str(path.resolve())
    with naming(given):
        side = _side_in(entry, contents)
        if as_labels and not side.labels:
            raise WorkbenchError("it has no column that could be the labels")
    option = "labels" if as_labels else "columns"
    merged = contents.with_columns(side.columns, side.labels if as_labels else ())
    return merged.noting(*side.notes).assuming(**{option: given})


def _side_in(entry: Entry, contents: Contents) -> Side:
    if idx_shape(entry):
        arrays = {"": read_idx(entry)}
    elif holds_arrays(entry):
        arrays = read_arrays(entry)
    else:
        table, join = join_to(read_table(entry), contents)
        return table_side(table, join, contents.count, entry.name)
    fitting = {name: array for name, array in arrays.items() if fits(array, contents.count)}
    if not fitting:
        shapes = listed([str(array.shape) for array in arrays.values()])
        raise WorkbenchError(f"it has shape {shapes}, but there are {contents.count:,} samples")
    columns: dict[str, Column] = {}
    labels: dict[str, tuple[str, ...]] = {}
    for name, array in fitting.items():
        side = array_side(array, name if len(fitting) > 1 else LABEL, entry.name, contents.count)
        columns |= side.columns
        labels[name] = side.labels
    named = [name for name in labels if says_labels(name)] or list(labels)
    return Side(columns, tuple(label for name in named for label in labels[name]))


def join_to(table: Table, contents: Contents) -> tuple[Table, Join]:
    """The table comes back too, since the count of its rows may show that it has a header."""
    everyone = np.arange(contents.count)
    table = with_any_header(table, [contents.count])
    paths = contents.names if contents.paths is None else contents.paths
    names = [] if paths is None else paths.tolist()
    columns = {name: column.values for name, column in contents.columns.items()}
    join = join_by_name(table, names) or join_by_key(table, columns, everyone)
    files = file_column(table)
    if join is None and contents.example_path and files is not None:
        raise WorkbenchError(f"its names, such as {table.texts(files)[0]!r}, are not the samples'")
    if join is None and len(table) != contents.count:
        raise WorkbenchError(
            f"it has {len(table):,} rows, but there are {contents.count:,} samples"
        )
    is_shared = join is not None
    join = join or join_by_numbers_in_names(table, names) or join_by_number(table, everyone)
    is_moved = len(table) == contents.count and (join.positions != everyone).any()
    if (
        join.key == 0
        and table.has_a_bare_index
        and is_moved
        and (not is_shared or counts_the_rows(table, 0))
    ):
        raise WorkbenchError(
            "its rows could be in the samples' order, or in that of its first column, which has no "
            "name; remove that column, or head it `index` to go by it"
        )
    return table, join


def with_any_header(table: Table, counts: Collection[int]) -> Table:
    """pandas heads columns 0, 1, 2…, which only a row too many tells from data."""
    if table.has_header or len(table) in counts or len(table) - 1 not in counts:
        return table
    first = [table.first_cell(place) for place in table.places]
    if not all(cell.isdecimal() for cell in first) or len(set(first)) < len(first):
        return table
    return table.with_its_first_row_as_header() if len(first) > 1 or first == ["0"] else table


def table_side(table: Table, join: Join, count: int, file: str) -> Side:
    places = [place for place in table.places if place != join.key]
    columns = columns_of(table, places, of=file)
    labels = named_as_labels(list(columns))
    if not labels:
        files = file_column(table)
        free = [p for p in places if p != files and not vocabulary.is_bookkeeping(table.names[p])]
        free = [place for place in free if not table.is_nested(place)]
        if len(free) > 1 and not table.has_header and counts_the_rows(table, free[0]):
            free.pop(0)
        labels = tuple(table.names[place] for place in free)
        if one_hot := one_hot_column(table, free):
            columns = {name: columns[name] for name in sorted(columns.keys() - labels)}
            columns[LABEL] = one_hot
            labels = (LABEL,)
    joined = join.positions != NO_SAMPLE
    for name, column in columns.items():
        values = np.full(count, "", object)
        values[join.positions[joined]] = column.values[joined]
        columns[name] = column._replace(values=values)
    notes = [f"Read {file} with {phrase}." for phrase in table.passed_over]
    if join.key is not None and not joined.all():
        lost = table.texts(join.key)[~joined].tolist()
        rows = counted(len(lost), "row")
        what = "file" if is_file_name(lost[0]) else "sample"
        notes.append(f"{file} has {rows} with no {what}: {listed(lost, _ROWS_LISTED)}.")
    return Side(columns, labels, tuple(notes))


def fits(array: np.ndarray, count: int) -> bool:
    """Whether it has a value or a row for each of so many samples, whichever way it lies."""
    return array.ndim in (1, 2) and count in array.shape and array.dtype.kind in "biufUS"


def array_side(array: np.ndarray, name: str, origin: str, count: int) -> Side:
    """Of an array that `fits`. Several columns are called name:0, name:1 and so on."""
    rows = (array if len(array) == count else array.T).reshape(count, -1)
    if rows.dtype.kind in "US":
        rows = as_texts(rows.ravel()).reshape(rows.shape)
    if rows.shape[1] == 1:
        return Side({name: Column(rows[:, 0], origin)}, (name,))
    if is_one_hot(rows):
        return Side({name: Column(rows.argmax(1), f"{origin}, which marks each with a 1")}, (name,))
    names = tuple(f"{name}:{place}" for place in range(rows.shape[1]))
    labels = names
    if rows.shape[1] == len(_QMNIST_COLUMNS) and re.search(r"idx2.int", origin):
        names = _QMNIST_COLUMNS
        labels = (LABEL,)
    columns = {
        name: Column(rows[:, place], f"column {place} of {origin}")
        for place, name in enumerate(names)
    }
    return Side(columns, labels)
