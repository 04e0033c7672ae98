"""Whether the files of a folder are one sample each, and then which of them are."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.core.layout import Layout
from workbench.io.datasets.bulk.holders import is_data_file
from workbench.io.datasets.naming import (
    base_name,
    is_document,
    part_of,
    says_labels,
    says_predictions,
)
from workbench.io.datasets.packing import read_npy
from workbench.io.datasets.rows.signals import MOST_CHANNELS, is_one_signal
from workbench.io.datasets.sides.joining import file_column
from workbench.io.pictures.decoding import SUFFIXES as PICTURE_SUFFIXES
from workbench.io.pictures.decoding import is_picture
from workbench.io.sources import (
    Entry,
)
from workbench.io.tables import reading as tables
from workbench.io.tables import vocabulary

_MOST_ILLUSTRATIONS = 5  # pictures that may lie beside data files
_MOST_PLOTS = 50  # the same, beside data files that are named as parts
_MOST_DATA_FILES = 5  # more tables than this in one folder may be signals
_LEAST_ARRAYS = 10  # npy files, for each to be a signal
_TRIED = 5  # files


class Sorted(NamedTuple):
    pictures: list[Entry]
    data: list[Entry]  # by their names or their first bytes
    others: list[Entry]  # all but the pictures


def sorted_files(files: Sequence[Entry]) -> Sorted:
    """Texts for people are left out."""
    found = Sorted([], [], [])
    for entry in files:
        if entry.name.lower().endswith(PICTURE_SUFFIXES):
            found.pictures.append(entry)
        elif is_document(entry.name):
            continue
        elif is_data_file(entry):
            found.data.append(entry)
            found.others.append(entry)
        elif is_picture(entry):
            found.pictures.append(entry)
        else:
            found.others.append(entry)
    return found


def are_of_pictures(files: Sorted, layout: Layout) -> bool:
    """As against a few illustrations beside the data."""
    pictures, data, _ = files
    folders = {entry.name.rpartition("/")[0] for entry in pictures}
    if len(pictures) <= _MOST_PLOTS and not (layout.pattern or layout.labels):
        parts = [entry for entry in data if part_of(base_name(entry.name))]
        if any(not _is_about_files(entry) for entry in parts):
            return False
    if len(pictures) > _MOST_ILLUSTRATIONS or len(folders) > 1:
        return len(pictures) * _MOST_DATA_FILES >= len(data)
    is_told = bool(layout.pattern or layout.labels) and len(pictures) >= len(data)
    return bool(pictures) and (is_told or all(map(_is_about_files, data)))


def signal_files(data: Sequence[Entry], layout: Layout) -> list[Entry]:
    """None, if the data files hold many samples each."""
    files = [entry for entry in data if entry.suffix in (*tables.SUFFIXES, ".npy")]
    # A table of labels lies near the top, and seldom has a number in its name.
    unnumbered = [entry for entry in files if not re.search(r"\d", base_name(entry.name))]
    unnumbered.sort(key=lambda entry: entry.name.count("/"))
    lists = {entry.name for entry in unnumbered[:_TRIED] if _is_about_files(entry)}
    files = [entry for entry in files if entry.name not in lists]
    unparted = [entry for entry in files if not part_of(base_name(entry.name))]
    folders = {base_name(entry.name.rpartition("/")[0]) for entry in unparted}
    classes = [folder for folder in folders if not part_of(folder)]
    if not (layout.pattern or len(unparted) > _MOST_DATA_FILES or len(classes) > 1):
        return []
    tried = unparted or files
    for entry in tried[len(tried) // 2 :][:_TRIED] + tried[:1]:
        with suppress(WorkbenchError):
            return files if _is_a_signal(entry, len(files)) else []
    return []


def _is_a_signal(entry: Entry, among: int) -> bool:
    if entry.suffix != ".npy":
        return is_one_signal(tables.peek_table(entry))
    values = read_npy(entry.read())
    is_narrow = values.ndim == 1 or (values.ndim == 2 and values.shape[1] <= MOST_CHANNELS)
    return is_narrow and among > _LEAST_ARRAYS


def _is_about_files(entry: Entry) -> bool:
    """Whether it may be a table of labels for sample files, and holds no samples itself."""
    name = base_name(entry.name)
    if says_labels(name) or says_predictions(name):
        return True
    if entry.suffix not in tables.SUFFIXES:
        return False
    try:
        table = tables.peek_table(entry)
    except WorkbenchError:
        return entry.suffix == ".txt"
    is_keyed = len(table.names) <= MOST_CHANNELS and bool(table.named(*vocabulary.NAMES, "imageid"))
    return file_column(table) is not None or (is_keyed and not is_one_signal(table))
