"""What a file, a folder or an archive holds: files that are samples, or files that hold many."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from workbench.core.errors import WorkbenchError
from workbench.core.layout import Layout
from workbench.core.wording import counted, listed
from workbench.io.datasets import emnist, fonts, series_files
from workbench.io.datasets.bulk import bulk_contents
from workbench.io.datasets.contents import Contents, contents_of
from workbench.io.datasets.holders import Holder, holders_in, is_data_file
from workbench.io.datasets.idx import idx_shape
from workbench.io.datasets.joining import file_column
from workbench.io.datasets.naming import (
    base_name,
    distance,
    is_document,
    part_of,
    says_labels,
    stem_of,
)
from workbench.io.datasets.packing import read_npy
from workbench.io.datasets.sample_files import file_contents
from workbench.io.datasets.sample_tables import has_our_columns
from workbench.io.datasets.signals import is_one_signal
from workbench.io.pictures.decoding import SUFFIXES as PICTURE_SUFFIXES
from workbench.io.pictures.decoding import is_page_file, is_picture
from workbench.io.sources import (
    Entry,
    entry_of,
    files_beside,
    files_in_folder,
    files_in_tar,
    files_in_zip,
    is_tar,
)
from workbench.io.tables import reading as tables
from workbench.io.tables import workbooks

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

_ARCHIVE_TRAIN_FILE = re.compile(r"_TRAIN(?=(\.\w+)?(\.gz)?$)")
_FEW = 5  # pictures beside data files are illustrations; tables in one folder are data files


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
    if is_page_file(path):
        raise WorkbenchError("it is a picture, not a data set; `workbench read` reads it")
    return _in_one_file(path, layout)


def _in_fonts(files: list[Entry]) -> Found:
    return Found(contents_of(fonts.rendered(files, fonts.FontOptions())), files, is_ours=True)


def _in_one_file(path: Path, layout: Layout) -> Found:
    """Its labels, and the test part of an archive's _TRAIN file, may lie beside it."""
    entry = entry_of(path)
    holders = holders_in(entry)
    if len(holders) == 1 and holders[0].is_table and (named := _files_named_in(holders[0], path)):
        return _in_files([*named, entry], layout)
    if layout.pattern:
        raise WorkbenchError("--pattern is for a folder or an archive with a file for each sample")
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
    table = cast("Table", holder.read())
    numeric = sum(table.is_numeric(place) for place in table.places[: 4 * _FEW])
    place = file_column(table)
    if place is None or numeric > 3 * _FEW or any(map(table.is_nested, table.places)):
        return []
    stems = {stem_of(base_name(name.replace("\\", "/"))).casefold() for name in table.texts(place)}
    files = [file for file in files_in_folder(path.parent) if file.name != path.name]
    named = [file for file in files if stem_of(base_name(file.name)).casefold() in stems]
    if not (named or numeric >= 3 or has_our_columns(table)):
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
    wanted = [entry for entry in files if not is_document(entry.name) or is_picture(entry)]
    pictures = [entry for entry in wanted if entry.suffix in PICTURE_SUFFIXES]
    others = [entry for entry in wanted if entry.suffix not in PICTURE_SUFFIXES]
    data = [entry for entry in others if is_data_file(entry)]
    taken = {entry.name for entry in data}
    pictures += [entry for entry in others if entry.name not in taken and is_picture(entry)]
    pictures = _in_the_order_of(files, pictures)
    texts = [entry for entry in data if entry.suffix in (*tables.SUFFIXES, ".npy")]
    samples = [] if layout.samples else _sample_files(pictures, data, texts, layout)
    is_ours = False
    if samples:
        contents, used = file_contents(samples, others, layout)
    elif data:
        contents, used, is_ours = _in_data_files(data, layout)
    elif archives := [entry.name for entry in others if entry.suffix in (".zip", ".tar", ".tgz")]:
        raise WorkbenchError(f"it holds archives ({listed(archives)}); open one of them")
    elif font_files := [entry for entry in others if entry.suffix in fonts.SUFFIXES]:
        return _in_fonts(font_files)
    else:
        names = listed([entry.name for entry in others])
        raise WorkbenchError(f"found no data set among {names}" if others else "it is empty")
    given = {Path(name).name for name in (layout.labels, layout.columns)}
    known = {entry.name for entry in used}
    unused = [e.name for e in wanted if e.name not in known and base_name(e.name) not in given]
    if unused:
        contents = contents.noting(f"Passed over {counted(len(unused), 'file')}: {listed(unused)}.")
    return Found(contents, files, is_ours)


def _in_the_order_of(files: Sequence[Entry], some: Sequence[Entry]) -> list[Entry]:
    names = {entry.name for entry in some}
    return [entry for entry in files if entry.name in names]


def _sample_files(
    pictures: list[Entry], data: list[Entry], texts: list[Entry], layout: Layout
) -> list[Entry]:
    """The files that are one sample each; none if the samples lie together in data files."""
    folders = {entry.name.rpartition("/")[0] for entry in pictures}
    are_many = len(pictures) > _FEW or len(folders) > 1
    if pictures and (are_many and len(pictures) >= len(texts) / _FEW):
        return pictures
    signals = _signals_among(texts)
    if layout.pattern or _are_signals(signals):
        return signals if len(signals) > len(pictures) else pictures
    if pictures and (layout.labels or all(_names_files(entry) for entry in data)):
        return pictures
    return []


def _names_files(entry: Entry) -> bool:
    if says_labels(base_name(entry.name)):
        return True
    try:
        return entry.suffix in tables.SUFFIXES and file_column(tables.peek_table(entry)) is not None
    except WorkbenchError:
        return entry.suffix == ".txt"


def _signals_among(files: Sequence[Entry]) -> list[Entry]:
    """Without any tables of labels. Those lie near the top, and seldom have a number in their name."""
    unnumbered = [entry for entry in files if not re.search(r"\d", base_name(entry.name))]
    unnumbered.sort(key=lambda entry: entry.name.count("/"))
    lists = {entry.name for entry in unnumbered[:_FEW] if _names_files(entry)}
    return [entry for entry in files if entry.name not in lists]


def _are_signals(files: Sequence[Entry]) -> bool:
    """As against the parts of a set. One that can be read stands for them all."""
    unparted = [entry for entry in files if not part_of(base_name(entry.name))]
    folders = {base_name(entry.name.rpartition("/")[0]) for entry in unparted}
    if len(unparted) <= _FEW and len({folder for folder in folders if not part_of(folder)}) < 2:
        return False
    for entry in unparted[len(unparted) // 2 :][:_FEW] + unparted[:1]:
        with suppress(WorkbenchError):
            if entry.suffix == ".npy":
                values = read_npy(entry.read())
                return (
                    len(files) > 2 * _FEW
                    and values.ndim <= 2
                    and min(values.shape[1:], default=1) <= 16
                )
            return entry.suffix != ".parquet" and is_one_signal(tables.peek_table(entry))
    return False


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
    entries = [holder.entry._replace(name=_file_of(holder, data)) for holder in used]
    entries += [entry for entry in data if base_name(entry.name) in mappings]
    return contents, entries, all(holder.is_ours for holder in used)


def _file_of(holder: Holder, files: Sequence[Entry]) -> str:
    return next(file.name for file in files if f"{holder.name}/".startswith(f"{file.name}/"))
