"""The things in a source that hold many samples or many labels: arrays, tables and series files."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, cast

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.io.datasets.arrays import is_one_hot
from workbench.io.datasets.bulk import array_files, series_files
from workbench.io.datasets.bulk.idx import idx_shape, read_idx
from workbench.io.datasets.contents import Contents, contents_of
from workbench.io.datasets.naming import (
    base_name,
    part_of,
    says_labels,
    says_predictions,
    says_samples,
    without_part,
)
from workbench.io.datasets.packing import MARK, unpacked
from workbench.io.files import naming
from workbench.io.sources import Entry
from workbench.io.tables import reading as tables
from workbench.io.tables import vocabulary, workbooks
from workbench.io.tables.cells import plain

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

SUFFIXES = (*series_files.SUFFIXES[:1], *tables.SUFFIXES, *array_files.SUFFIXES, ".arff")
"""Where one part comes in several formats, the earliest of these is read."""

LEAST_VALUES = 3  # columns; a table with fewer numbers is a list of classes or the like
WIDEST_LABELS = 15  # columns, unless they mark the class with a 1


@dataclass(frozen=True, eq=False)
class Holder:
    name: str  # the file's, followed by that of any array or sheet in it
    entry: Entry
    read: Callable[[], np.ndarray | Table | Contents]
    has_samples: bool  # and not labels or other columns
    is_table: bool = False
    is_ours: bool = False  # the workbench wrote it

    def table(self) -> Table:
        """Of one that `is_table`."""
        return cast("Table", self.read())

    @property
    def member(self) -> str:
        """The array's own name, if its file holds several."""
        return self.name.removeprefix(self.entry.name).removeprefix("/")

    @property
    def part(self) -> str:
        return part_of(self.name)

    @property
    def says_labels(self) -> bool:
        return says_labels(base_name(self.name))


def is_data_file(entry: Entry) -> bool:
    by_name = entry.suffix in SUFFIXES or entry.name.endswith(("_TRAIN", "_TEST"))
    return by_name or bool(idx_shape(entry))


def holders_in(entry: Entry) -> list[Holder]:
    """Whatever is not known by its name or its first bytes is taken for a table."""
    with naming(entry.name):
        if shape := idx_shape(entry):
            has_samples = len(shape) > 2 or (len(shape) == 2 and not says_labels(entry.name))
            return [Holder(entry.name, entry, cache(partial(read_idx, entry)), has_samples)]
        if entry.suffix in workbooks.SUFFIXES:
            return _sheets(entry)
        if array_files.holds_arrays(entry) or entry.head(2) == b"PK":
            return _arrays(entry)
        if entry.suffix in series_files.SUFFIXES:
            return [Holder(entry.name, entry, partial(series_files.read_series_file, entry), True)]
        return [_table(entry)]


def _sheets(entry: Entry) -> list[Holder]:
    sheets = workbooks.sheets_of(entry)
    if len(sheets) == 1:
        return [replace(_table(sheets[0], entry.name), name=entry.name, entry=entry)]
    return [_table(sheet) for sheet in sheets]


def _table(entry: Entry, name: str = "") -> Holder:
    read = cache(partial(tables.read_table, entry))
    name = base_name(name or entry.name)
    may_be_a_side = says_labels(name) or says_predictions(name) or _says_columns(name)
    has_samples = not (may_be_a_side and _is_narrow(read()))
    return Holder(entry.name, entry, read, has_samples, is_table=True)


def _says_columns(name: str) -> bool:
    usual = (*vocabulary.GROUPS, *vocabulary.SPLITS, *vocabulary.PEOPLE)
    return plain(without_part(name.partition(".")[0])) in usual


def _is_narrow(table: Table) -> bool:
    numeric = [place for place in table.places if table.is_numeric(place)]
    if any(map(table.is_nested, table.places)):
        return False
    return len(numeric) <= WIDEST_LABELS or is_one_hot(table.numbers(numeric))


def _arrays(entry: Entry) -> list[Holder]:
    arrays = array_files.read_arrays(entry)
    if MARK in arrays:
        contents = contents_of(unpacked(arrays))
        return [Holder(entry.name, entry, lambda: contents, True, is_ours=True)]
    holders = []
    for member, array in arrays.items():
        is_nameless = len(arrays) == 1 and re.fullmatch(r"(arr_0)?", member)
        name = entry.name if is_nameless else f"{entry.name}/{member}"
        has_samples = _has_samples(array, base_name(name))
        holders.append(Holder(name, entry, partial(np.asarray, array), has_samples))
    return holders


def _has_samples(array: np.ndarray, name: str) -> bool:
    if array.dtype == object:  # MATLAB's cells and HDF5's rows of several lengths
        return (
            array.ndim == 1 and array.size > 0 and all(isinstance(row, np.ndarray) for row in array)
        )
    if array.ndim < 2 or array.dtype.kind not in "biuf":
        return False
    if array.ndim > 2:
        return True
    if says_predictions(name):
        return False
    if 1 in array.shape:
        return says_samples(name) and not says_labels(name) and len(array) == 1
    return not says_labels(name) and (says_samples(name) or not is_one_hot(array))


def seems_to_hold_samples(holder: Holder) -> bool:
    """For telling a table of samples from the notes and lists of classes that lie beside it."""
    if not holder.is_table or (holder.part and holder.has_samples):
        return True
    if holder.name.endswith("mapping.txt"):
        return False
    try:
        table = (
            holder.table()
            if holder.entry.suffix in workbooks.SUFFIXES
            else tables.peek_table(holder.entry)
        )
    except WorkbenchError:
        return False
    numeric = sum(table.is_numeric(place) for place in table.places[: 4 * WIDEST_LABELS])
    return numeric >= LEAST_VALUES or any(map(table.is_nested, table.places))
