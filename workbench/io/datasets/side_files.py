"""Labels and other columns that come in an array or a table of their own."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.wording import counted, listed
from workbench.io.datasets.array_files import holds_arrays, read_arrays
from workbench.io.datasets.arrays import is_one_hot
from workbench.io.datasets.contents import LABEL, Column, Contents, as_texts, named_as_labels
from workbench.io.datasets.idx import idx_shape, read_idx
from workbench.io.datasets.joining import NO_SAMPLE, Join, file_column, join_by_name, join_by_number
from workbench.io.datasets.naming import says_labels
from workbench.io.datasets.sample_tables import columns_of, one_hot_column
from workbench.io.files import naming
from workbench.io.sources import Entry, entry_of
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import plain
from workbench.io.tables.reading import read_table

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

_QMNIST_COLUMNS = (
    LABEL, "nist_series", "writer", "writer_digit", "nist_class", "nist_index", "duplicate", "unused",
)  # fmt: skip
_NEVER_LABELS = (*vocabulary.GROUPS, *vocabulary.SPLITS, *vocabulary.NAMES, *vocabulary.NUMBERINGS)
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
        table = read_table(entry)
        return table_side(table, join_to(table, contents), contents.count, entry.name)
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


def join_to(table: "Table", contents: Contents) -> Join:
    join = None if contents.names is None else join_by_name(table, contents.names.tolist())
    if join:
        return join
    files = file_column(table)
    if contents.example_path and files is not None:
        raise WorkbenchError(f"its names, such as {table.texts(files)[0]!r}, are not the samples'")
    if len(table) != contents.count:
        raise WorkbenchError(
            f"it has {len(table):,} rows, but there are {contents.count:,} samples"
        )
    return join_by_number(table, np.arange(contents.count))


def table_side(table: "Table", join: Join, count: int, file: str) -> Side:
    places = [p for p in table.places if p != join.key and not table.is_nested(p)]
    columns = columns_of(table, places, of=file)
    labels = named_as_labels(list(columns))
    if not labels:
        free = [p for p in places if plain(table.names[p]) not in _NEVER_LABELS]
        free = [place for place in free if place != file_column(table)]
        if len(free) > 1 and not table.has_header and _counts_up(table.texts(free[0])):
            free.pop(0)
        labels = tuple(table.names[place] for place in free)
        if one_hot := one_hot_column(table, free):
            columns = {name: column for name, column in columns.items() if name not in labels}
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
        notes.append(f"{file} has {rows} with no file: {listed(lost, _ROWS_LISTED)}.")
    return Side(columns, labels, tuple(notes))


def _counts_up(texts: np.ndarray) -> bool:
    return texts.tolist() == list(map(str, range(len(texts))))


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
