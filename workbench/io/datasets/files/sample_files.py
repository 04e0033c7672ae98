"""A set with a file for each sample, labelled by the files' paths or by a table that names them."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.layout import AUTO, NONE, Ambiguous, Choice, Layout
from workbench.io.datasets.contents import LABEL, SPLIT, Column, Contents, named_as_labels
from workbench.io.datasets.files.label_tables import Listing, listing_of
from workbench.io.datasets.files.pattern_choices import UNLABELLED, only_pattern
from workbench.io.datasets.files.patterns import Pattern
from workbench.io.datasets.naming import PARTS, TEST, TRAIN, base_name, part_of
from workbench.io.datasets.roles import classes_text, same_classes
from workbench.io.sources import Entry
from workbench.io.tables.cells import composed

LABELS_FILE = "labels.json"  # {folder: label}, for labels that cannot be folder names


class _File(NamedTuple):
    entry: Entry
    part: str  # by the train/ or test/ folder above it, if there is one
    path: str  # without that folder


def file_contents(
    samples: Sequence[Entry],
    others: Sequence[Entry],
    layout: Layout,
    contents_of: Callable[[Sequence[Entry]], Contents],
) -> tuple[Contents, list[Entry]]:
    """The contents, and the files that they came from. `contents_of` knows the samples' format."""
    files = _without_wrappers(_by_part(samples))
    renamed = _renamed_folders(others)
    whole_paths = np.array([file.entry.name for file in files], object)
    listing = Listing() if layout.labels else listing_of(whole_paths.tolist(), others)
    pattern = Pattern(layout.pattern or _pattern_for(files, renamed, listing, layout))
    paths = _paths_for(pattern, files)
    matched, fields = pattern.columns(paths)
    if not matched.any():
        raise WorkbenchError(f"the pattern {pattern.text!r} fits no file; one is {files[0].path}")
    labels = (LABEL,) if LABEL in fields else listing.side.labels
    if listing.problems and not labels and layout.label_column.lower() != NONE:
        raise WorkbenchError(
            f"{listing.problems[0]}; to go without labels, give --label-column none"
        )
    if listing.unkeyed and not labels and layout.label_column.lower() != NONE:
        choices = [
            Choice("in the files' natural order", {"labels": name}) for name in listing.unkeyed
        ]
        choices.append(Choice("no labels", {"label_column": NONE}))
        raise Ambiguous("it has a table of labels that does not name the files", choices)
    parts = np.array([file.part for file in files], object)
    # Files above the classes' folders are samples without labels, and a test part may be all such.
    kept = matched | [path.count("/") < pattern.depth for path in paths]
    if not matched[parts == TEST].any():
        kept |= parts == TEST
    if LABEL in fields:
        fields[LABEL] = np.array([renamed.get(label, label) for label in fields[LABEL]], object)
    columns = dict(listing.side.columns)
    if parts.any():
        columns[SPLIT] = Column(parts, "the folders")
    columns |= {
        name: Column(texts, f"the pattern {pattern.text}") for name, texts in fields.items()
    }
    entries = [file.entry for file, is_kept in zip(files, kept) if is_kept]
    contents = replace(
        contents_of(entries),
        columns={name: Column(values[kept], origin) for name, (values, origin) in columns.items()},
        label_columns=labels,
        names=np.array([file.path for file in files], object)[kept],
        paths=whole_paths[kept],
        settled={} if pattern.text == UNLABELLED else {"pattern": pattern.text},
        notes=(*listing.side.notes, *(f"Passed over {problem}." for problem in listing.problems)),
        example_path=paths[matched.argmax()],
    )
    mappings = [entry for entry in others if renamed and base_name(entry.name) == LABELS_FILE]
    return contents, [*entries, *listing.tables, *mappings]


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
    files: Sequence[_File], renamed: dict[str, str], listing: Listing, layout: Layout
) -> str:
    side = listing.side
    is_chosen = layout.label_column != AUTO and layout.label_column in side.columns
    if layout.labels or is_chosen or layout.label_column.lower() == NONE:
        return UNLABELLED
    # A test part may have no labels, and then says nothing of where they are.
    paths = [file.path for file in files if file.part != TEST or "/" in file.path]
    if not side.labels:
        return only_pattern(paths, renamed)
    folders = np.array([file.path.rpartition("/")[0] for file in files], object)
    if len(set(folders) - {""}) < 2:
        return UNLABELLED
    is_headless = side.labels[0].startswith("column ")
    if not (is_headless or named_as_labels(side.labels)):
        return only_pattern(paths, renamed)
    labels = side.columns[side.labels[0]].values
    has_both = (labels != "") & (folders != "")
    if has_both.any() and same_classes(folders[has_both], labels[has_both]):
        folders_say_all = all(file.path.count("/") == 1 for file in files)
        return (
            UNLABELLED
            if (labels != "").all() and not folders_say_all
            else only_pattern(paths, renamed)
        )
    by_table = Choice(
        f"by {listing.tables[0].name}, {classes_text(labels)}", {"pattern": UNLABELLED}
    )
    try:
        pattern = only_pattern(paths, renamed)
        by_folder = [Choice(f"by folder, {classes_text(folders)}", {"pattern": pattern})]
    except Ambiguous as nested:
        by_folder = list(nested.choices)
    raise Ambiguous("its table and its folders give different classes", [by_table, *by_folder])
