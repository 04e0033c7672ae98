"""What a file, a folder or an archive holds: files that are samples, or files that hold many."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.core.layout import Layout
from workbench.core.wording import counted, listed
from workbench.io.datasets import fonts
from workbench.io.datasets.bulk import emnist, series_files
from workbench.io.datasets.bulk.holders import (
    LEAST_VALUES,
    WIDEST_LABELS,
    Holder,
    holders_in,
    is_data_file,
    seems_to_hold_samples,
)
from workbench.io.datasets.bulk.idx import idx_shape
from workbench.io.datasets.bulk.parts import bulk_contents
from workbench.io.datasets.contents import Contents, contents_of
from workbench.io.datasets.files.boxed_pictures import boxed_contents
from workbench.io.datasets.files.picture_files import picture_contents
from workbench.io.datasets.files.sample_files import file_contents
from workbench.io.datasets.files.signal_files import signal_contents
from workbench.io.datasets.files.sorting import Sorted, are_of_pictures, signal_files, sorted_files
from workbench.io.datasets.naming import (
    base_name,
    distance,
    part_of,
    says_labels,
    stem_of,
)
from workbench.io.datasets.rows.value_columns import has_our_columns
from workbench.io.datasets.sides.joining import file_column
from workbench.io.pages.coco import coco_among, is_coco, open_coco
from workbench.io.pictures.decoding import is_page_file
from workbench.io.sources import (
    Entry,
    entry_of,
    files_beside,
    files_in_folder,
    files_in_tar,
    files_in_zip,
    is_tar,
)
from workbench.io.tables import workbooks

_ARCHIVE_TRAIN_FILE = re.compile(r"_TRAIN(?=(\.\w+)?(\.gz)?$)")


class Found(NamedTuple):
    contents: Contents
    files: list[Entry]  # in which --labels and --columns are looked for too
    is_ours: bool = False  # the workbench wrote it, so nothing was assumed


def find_contents(path: Path, layout: Layout) -> Found:
    if path.is_dir():
        return _in_files(files_in_folder(path), layout)
    entry = entry_of(path)
    if not entry.head():
        raise WorkbenchError("the file is empty")
    if is_tar(entry):
        return _in_files(files_in_tar(entry), layout)
    if entry.head(2) == b"PK" and entry.suffix not in (".npz", *workbooks.SUFFIXES):
        files = files_in_zip(entry)
        if entry.suffix == ".zip" or not all(file.suffix == ".npy" for file in files):
            return _in_files(files, layout)
    if entry.suffix in fonts.SUFFIXES:
        return _in_fonts([entry])
    if is_coco(entry):
        return Found(boxed_contents([open_coco(path)]), files_beside(path))
    if is_page_file(path):
        raise WorkbenchError("it is a picture, not a data set; `workbench read` reads it")
    return _in_one_file(path, layout)


def _in_fonts(files: list[Entry]) -> Found:
    return Found(contents_of(fonts.rendered(files, fonts.FontOptions())), files, is_ours=True)


def _in_one_file(path: Path, layout: Layout) -> Found:
    """Its labels, and the test part of an archive's _TRAIN file, may lie beside it."""
    entry = entry_of(path)
    holders = holders_in(entry)
    is_one_table = len(holders) == 1 and holders[0].is_table
    if is_one_table and (named := _files_named_in(holders[0], path)):
        return _in_files([*named, entry], layout)
    if layout.pattern and len(holders) == 1:
        raise WorkbenchError("--pattern is for a folder or an archive with a file for each sample")
    if is_one_table and not holders[0].has_samples and seems_to_hold_samples(holders[0]):
        holders = [replace(holders[0], has_samples=True)]  # whatever its name says
    if not any(holder.has_samples for holder in holders):
        _refuse_without_samples(holders)
    beside = files_beside(path)
    test_name = _ARCHIVE_TRAIN_FILE.sub("_TEST", path.name)
    for other in beside:
        if other.name == test_name:
            holders += holders_in(other)
    needs_labels = not (
        layout.labels or holders[0].is_ours or entry.suffix in series_files.SUFFIXES
    )
    sides = _labels_beside(entry, beside) if needs_labels and len(holders) == 1 else []
    contents, used = bulk_contents([*holders, *sides], beside, layout)
    unused = [holder.member for holder in holders if holder.member and holder not in used]
    if unused:
        contents = contents.assuming(f"{listed(unused)} passed over")
    return Found(contents, beside, holders[0].is_ours)


def _files_named_in(holder: Holder, path: Path) -> list[Entry]:
    """Of a table that has no samples, but names files that lie in its folder or below."""
    table = holder.table()
    numeric = sum(table.is_numeric(place) for place in table.places[: WIDEST_LABELS + 5])
    place = file_column(table)
    if place is None or numeric > WIDEST_LABELS or any(map(table.is_nested, table.places)):
        return []
    stems = {stem_of(base_name(name.replace("\\", "/"))).casefold() for name in table.texts(place)}
    files = [file for file in files_in_folder(path.parent) if file.name != path.name]
    named = [file for file in files if stem_of(base_name(file.name)).casefold() in stems]
    if not (named or numeric >= LEAST_VALUES or has_our_columns(table)):
        raise WorkbenchError("it names files, but they are not in its folder")
    return named


def _refuse_without_samples(holders: Sequence[Holder]) -> None:
    if len(holders) == 1 and not holders[0].member:
        raise WorkbenchError("it holds labels; open the file with the samples instead")
    names = listed([holder.member or holder.name for holder in holders]) or "nothing"
    raise WorkbenchError(f"found no array of samples among: {names}")


def _labels_beside(entry: Entry, beside: Sequence[Entry]) -> list[Holder]:
    """Files that hold labels alone, and whose names are no more like those of other samples."""
    is_idx = bool(idx_shape(entry))
    rivals = [
        other for other in beside if other.suffix == entry.suffix and not says_labels(other.name)
    ]
    found = []
    for other in beside:
        is_of_labels = says_labels(other.name) and is_data_file(other)
        if not (is_of_labels or (is_idx and len(idx_shape(other)) == 1)):
            continue
        own = distance(other.name, entry.name)
        if any(distance(other.name, rival.name) < own for rival in rivals if rival != other):
            continue
        with suppress(WorkbenchError):  # it may have nothing to do with this set
            holders = holders_in(other)
            if not any(holder.has_samples for holder in holders):
                found += holders
    return found


def _in_files(files: list[Entry], layout: Layout) -> Found:
    if not part_of(layout.pattern):
        files = _without_a_misleading_top(files)
    if cocos := [file for file in files if _may_be_coco(file, layout) and is_coco(file)]:
        return Found(boxed_contents([coco_among(file, files) for file in cocos]), files)
    found = sorted_files(files)
    pictures, data, others = found
    is_ours = False
    if not layout.samples and are_of_pictures(found, layout):
        contents, used = file_contents(pictures, others, layout, picture_contents)
    elif not layout.samples and (signals := signal_files(data, layout)):
        contents, used = file_contents(signals, others, layout, signal_contents)
    elif data:
        contents, used, is_ours = _in_data_files(data, layout)
    elif font_files := [entry for entry in others if entry.suffix in fonts.SUFFIXES]:
        return _in_fonts(font_files)
    else:
        raise WorkbenchError(_why_nothing(found))
    given = {Path(name).name for name in (layout.labels, layout.columns)}
    known = {entry.name for entry in used}
    unused = [entry.name for entry in (*pictures, *others) if entry.name not in known]
    unused = [name for name in unused if base_name(name) not in given]
    if unused:
        contents = contents.noting(f"Passed over {counted(len(unused), 'file')}: {listed(unused)}.")
    return Found(contents, files, is_ours)


def _may_be_coco(file: Entry, layout: Layout) -> bool:
    """An option that picks files shows that the pictures themselves are meant."""
    return file.name.lower().endswith(".json") and not (layout.pattern or layout.samples)


def _without_a_misleading_top(files: list[Entry]) -> list[Entry]:
    """A folder such as train_test_data around everything makes nothing in it a test part."""
    tops = {entry.name.partition("/")[0] for entry in files}
    if len(tops) != 1 or not part_of(min(tops)) or "/" not in files[0].name:
        return files
    return [entry._replace(name=entry.name.partition("/")[2]) for entry in files]


def _why_nothing(found: Sorted) -> str:
    if found.pictures:
        return "--samples is for files that hold many samples; choose among pictures with --pattern"
    archives = [entry.name for entry in found.others if entry.suffix in (".zip", ".tar", ".tgz")]
    if archives:
        return f"it holds archives ({listed(archives)}); open one of them"
    if found.others:
        return f"found no data set among {listed([entry.name for entry in found.others])}"
    return "it holds no data"


def _in_data_files(data: list[Entry], layout: Layout) -> tuple[Contents, list[Entry], bool]:
    """A file that cannot be read is passed over, unless its name makes it a part of the set."""
    holders = []
    problems = []
    for entry in data:
        try:
            holders += holders_in(entry)
        except WorkbenchError as error:
            if part_of(entry.name) or says_labels(base_name(entry.name)):
                raise
            problems.append(error)
    if not any(holder.has_samples for holder in holders):
        if problems:
            raise problems[0]
        raise WorkbenchError(f"found no samples among: {listed([h.name for h in holders])}")
    contents, used = bulk_contents(holders, data, layout)
    mappings = {emnist.mapping_name(holder.name) for holder in used}
    # A sheet's name is its workbook's, followed by its own.
    names = {
        name for holder in used for name in (holder.entry.name, holder.name.rpartition("/")[0])
    }
    entries = [entry for entry in data if entry.name in names or base_name(entry.name) in mappings]
    return contents, entries, all(holder.is_ours for holder in used)
