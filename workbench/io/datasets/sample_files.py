"""A set with a file for each sample, labelled by the files' paths or by a table that names them."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.core.errors import WorkbenchError, describe
from workbench.core.layout import AUTO, NONE, Ambiguous, Choice, Layout
from workbench.core.progress import report
from workbench.core.wording import counted, listed
from workbench.io.datasets.contents import LABEL, SPLIT, Column, Contents, Loaded, named_as_labels
from workbench.io.datasets.joining import NO_SAMPLE, join_by_name
from workbench.io.datasets.naming import PARTS, TRAIN, base_name, part_of
from workbench.io.datasets.pattern_choices import UNLABELLED, only_pattern
from workbench.io.datasets.patterns import Pattern
from workbench.io.datasets.picture_files import picture_contents
from workbench.io.datasets.roles import classes_text, same_classes
from workbench.io.datasets.series_files import gap_notes
from workbench.io.datasets.side_files import Side, table_side
from workbench.io.datasets.signals import Signal, read_signal
from workbench.io.files import naming
from workbench.io.sources import Entry
from workbench.io.tables.cells import composed
from workbench.io.tables.reading import SUFFIXES as TABLE_SUFFIXES
from workbench.io.tables.reading import read_table
from workbench.kinds import SERIES

LABELS_FILE = "labels.json"  # {folder: label}, for labels that cannot be folder names
COLUMNS_FILE = "columns.csv"  # what an export has beside its labels, which the folders give
_MOST_TABLES = 20  # that are searched for the files' names


class _File(NamedTuple):
    entry: Entry
    part: str  # by the train/ or test/ folder above it, if there is one
    path: str  # without that folder


def file_contents(
    samples: Sequence[Entry], others: Sequence[Entry], layout: Layout
) -> tuple[Contents, list[Entry]]:
    """The contents, and the files that they came from. `samples` are pictures, or else signals."""
    files = _without_wrappers(_by_part(samples))
    renamed = _renamed_folders(others)
    tables = [entry for entry in others if entry.suffix in TABLE_SUFFIXES]
    side, used = (None, []) if layout.labels else _named_in_tables(files, tables)
    pattern = Pattern(layout.pattern or _pattern_for(files, renamed, side, used, layout))
    paths = _paths_for(pattern, files)
    matched, fields = pattern.columns(paths)
    if not matched.any():
        raise WorkbenchError(f"the pattern {pattern.text!r} fits no file; one is {files[0].path}")
    # A file that lies above the classes' folders is a sample without a label.
    kept = matched | [path.count("/") < pattern.depth for path in paths]
    if LABEL in fields:
        fields[LABEL] = np.array([renamed.get(label, label) for label in fields[LABEL]], object)
    columns = {name: Column(texts, f"the pattern {pattern.text}") for name, texts in fields.items()}
    parts = np.array([file.part for file in files], object)
    if parts.any() and SPLIT not in columns:
        columns[SPLIT] = Column(parts, "the folders")
    if side:
        columns = {**side.columns, **columns}
    labels = (LABEL,) if LABEL in fields else side.labels if side else ()
    entries = [file.entry for file, is_kept in zip(files, kept) if is_kept]
    is_of_signals = samples[0] in others
    contents = replace(
        _signal_contents(entries) if is_of_signals else picture_contents(entries),
        columns={
            name: column._replace(values=column.values[kept]) for name, column in columns.items()
        },
        label_columns=labels,
        names=np.array([file.path for file in files], object)[kept],
        settled={} if pattern.text == UNLABELLED else {"pattern": pattern.text},
        notes=side.notes if side else (),
        example_path=paths[matched.argmax()],
    )
    mappings = [entry for entry in others if renamed and base_name(entry.name) == LABELS_FILE]
    return contents, [*entries, *used, *mappings]


def _by_part(samples: Sequence[Entry]) -> list[_File]:
    """Folders are parts if there is one for training, one more, and they hold most of the files."""
    paths = [composed(entry.name).split("/") for entry in samples]
    for level in range(max(map(len, paths)) - 1):
        folders = Counter(path[level] for path in paths if len(path) > level + 1)
        part_of_folder = {folder: part_of(folder) for folder in folders if part_of(folder)}
        parts = set(part_of_folder.values())
        inside = sum(folders[folder] for folder in part_of_folder)
        is_one_each = len(parts) == len(part_of_folder)
        if TRAIN in parts and len(parts) > 1 and is_one_each and 2 * inside > len(paths):
            files = [
                _File(
                    entry, part_of_folder[path[level]], "/".join(path[:level] + path[level + 1 :])
                )
                for entry, path in zip(samples, paths)
                if len(path) > level + 1 and path[level] in part_of_folder
            ]
            return sorted(files, key=lambda file: PARTS.index(file.part))
    return [_File(entry, "", "/".join(path)) for entry, path in zip(samples, paths)]


def _without_wrappers(files: list[_File]) -> list[_File]:
    """A folder that holds all the others, as archives have, is no part of a sample's name."""
    while True:
        tops = {file.path.partition("/")[0] for file in files}
        if len(tops) > 1 or not any(file.path.count("/") > 1 for file in files):
            return files
        files = [file._replace(path=file.path.partition("/")[2]) for file in files]


def _paths_for(pattern: Pattern, files: Sequence[_File]) -> list[str]:
    """A pattern may name the folders that were set aside, or leave out one that holds everything."""

    def forms() -> Iterator[list[str]]:
        yield [file.path for file in files]
        if len({file.path.rpartition("/")[0] for file in files}) == 1:
            yield [base_name(file.path) for file in files]
        for level in reversed(range(files[0].entry.name.count("/"))):
            yield [composed(file.entry.name).split("/", level)[-1] for file in files]

    return next((paths for paths in forms() if any(map(pattern.match, paths))), next(forms()))


def _renamed_folders(others: Sequence[Entry]) -> dict[str, str]:
    """Another program's file of that name is none of our business."""
    renamed = {}
    for entry in others:
        if base_name(entry.name) == LABELS_FILE:
            with suppress(OSError, ValueError, AttributeError):
                for folder, label in json.loads(entry.read()).items():
                    if folder.startswith("class ") or folder == label:
                        renamed[folder] = str(label)
    return renamed


def _pattern_for(
    files: Sequence[_File],
    renamed: dict[str, str],
    side: Side | None,
    tables: Sequence[Entry],
    layout: Layout,
) -> str:
    if layout.labels or layout.label_column.lower() == NONE:
        return UNLABELLED
    paths = [file.path for file in files]
    if side is None or not side.labels:
        return only_pattern(paths, renamed)
    folders = np.array([path.rpartition("/")[0] for path in paths], object)
    is_chosen = layout.label_column != AUTO and layout.label_column in side.columns
    if is_chosen or len(set(folders)) == 1:
        return UNLABELLED
    is_headless = side.labels[0].startswith("column ")
    if not (is_headless or named_as_labels(side.labels)):
        return only_pattern(paths, renamed)
    labels = side.columns[side.labels[0]].values
    is_listed = labels != ""
    if same_classes(folders[is_listed], labels[is_listed]):
        return only_pattern(paths, renamed) if paths[0].count("/") == 1 else UNLABELLED
    by_table = Choice(f"by {tables[0].name}, {classes_text(labels)}", {"pattern": UNLABELLED})
    try:
        pattern = only_pattern(paths, renamed)
        by_folder = [Choice(f"by folder, {classes_text(folders)}", {"pattern": pattern})]
    except Ambiguous as nested:
        by_folder = list(nested.choices)
    raise Ambiguous("its table and its folders give different classes", [by_table, *by_folder])


def _named_in_tables(
    files: Sequence[_File], tables: Sequence[Entry]
) -> tuple[Side | None, list[Entry]]:
    """The columns of the tables that name these files. Each part may have a table of its own."""
    sample_names = {file.entry.name for file in files}
    found: dict[Entry, Side] = {}
    covered: dict[Entry, np.ndarray] = {}
    for entry in [entry for entry in tables if entry.name not in sample_names][:_MOST_TABLES]:
        try:
            table = read_table(entry)
        except WorkbenchError:
            if entry.suffix == ".txt":  # prose, most likely
                continue
            with naming(entry.name):
                raise
        part = part_of(entry.name)
        names = [file.entry.name if file.part in (part, "") or not part else "" for file in files]
        with naming(entry.name):
            join = join_by_name(table, names)
        if join:
            side = table_side(table, join, len(files), entry.name)
            found[entry] = (
                side._replace(labels=()) if base_name(entry.name) == COLUMNS_FILE else side
            )
            covered[entry] = join.positions[join.positions != NO_SAMPLE]
    if not found:
        return None, []
    return _merged(found, covered, files), list(found)


def _merged(
    found: dict[Entry, Side], covered: dict[Entry, np.ndarray], files: Sequence[_File]
) -> Side:
    columns: dict[str, Column] = {}
    for side in found.values():
        for name, column in side.columns.items():
            known = columns.get(name, column)
            is_given = column.values != ""
            if (is_given & (known.values != "") & (known.values != column.values)).any():
                choices = [Choice(f"by {table.name}", {"labels": table.name}) for table in found]
                raise Ambiguous(f"its tables disagree about the column {name}", choices)
            columns[name] = Column(np.where(is_given, column.values, known.values), known.origin)
    parts = np.full(len(files), "", object)
    for entry, positions in covered.items():
        parts[positions] = part_of(entry.name)
    if len(set(parts) - {""}) > 1 and SPLIT not in columns:
        parts[parts == ""] = TRAIN
        columns[SPLIT] = Column(parts, f"the names {listed([entry.name for entry in found])}")
    possible = tuple(dict.fromkeys(name for side in found.values() for name in side.labels))
    notes = [note for side in found.values() for note in side.notes]
    unlisted = np.setdiff1d(np.arange(len(files)), np.concatenate(list(covered.values())))
    if len(unlisted):
        names = listed([files[position].path for position in unlisted])
        notes.append(f"No table has a row for {counted(len(unlisted), 'file')}: {names}.")
    return Side(columns, named_as_labels(possible) or possible, tuple(notes))


def _signal_contents(files: Sequence[Entry]) -> Contents:
    def load(positions: np.ndarray) -> Loaded:
        signals: dict[int, Signal] = {}
        skipped = {}
        for done, position in enumerate(positions.tolist()):
            report("Reading signals", done, len(positions))
            try:
                signals[position] = read_signal(files[position])
            except (WorkbenchError, OSError) as error:
                skipped[position] = f"Skipped {files[position].name}: {describe(error)}"
        if not signals:
            return Loaded([], skipped)
        first, model = next(iter(signals.items()))
        for position, signal in signals.items():
            if signal.values.shape[1] != model.values.shape[1]:
                names = f"{files[first].name} and {files[position].name}"
                raise WorkbenchError(f"{names} differ in their number of channels")
        series = [signal.ordered_as(model).values for signal in signals.values()]
        notes = gap_notes([signal.gaps for signal in signals.values()])
        notes += model._replace(gaps=0).notes(files[first].name)
        return Loaded(SERIES.validated(series), skipped, tuple(notes))

    return Contents(len(files), SERIES.name, load)
