"""One way in for every data set: a bundled name, a file, or a folder of parts."""

import io
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import workbench_resources
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.progress import report
from workbench.core.samples import SampleStore
from workbench.io.datasets.class_folders import pictures_under, read_class_folders
from workbench.io.datasets.containers import dataset_from, read_hdf5
from workbench.io.datasets.fonts import FontOptions, font_files, read_fonts
from workbench.io.datasets.idx import idx_shape, read_idx
from workbench.io.datasets.options import ReadOptions
from workbench.io.datasets.packing import MARK, open_zip, read_npy, read_npz, unpacked
from workbench.io.datasets.tables import read_table
from workbench.io.datasets.ts import read_ts
from workbench.io.files import contents, entries, head_of, naming
from workbench.io.pictures.decoding import is_page_file, is_picture
from workbench.kinds import kind_named

PRINTED_FOLDER = workbench_resources.ROOT / "printed"
BUNDLED = {
    "mnist": workbench_resources.ROOT / "mnist",
    "printed": PRINTED_FOLDER / "size-350.npz",
    "digits": workbench_resources.ROOT / "reading" / "styles.npz",  # these, after all of MNIST
}
# Where one part comes in several formats, the earliest of these is read.
DATA_SUFFIXES = (".ts", ".tsv", ".csv", ".txt", ".data", ".npz", ".h5", ".hdf5", ".train", ".test")
_PART = re.compile(r"(?<![a-z])(?:(train(?:ing)?)|test(?:ing)?|t10k)(?![a-z])", re.IGNORECASE)


def read_dataset(source: str | Path, options: ReadOptions | None = None) -> Dataset:
    options = options or ReadOptions()
    bundled = isinstance(source, str) and source in BUNDLED
    path = BUNDLED[str(source)] if bundled else Path(source).expanduser()
    if not path.exists():
        raise WorkbenchError(
            f"{source}: no such file or folder (bundled sets: {', '.join(BUNDLED)})"
        )
    dataset = _read(path, options)
    if bundled and source == "digits":
        dataset = _read(BUNDLED["mnist"], options).appended(dataset)
    if options.transpose and kind_named(dataset.kind).has_ink:
        dataset = replace(dataset, store=SampleStore.of([sample.T for sample in dataset.samples]))
    name = str(source) if bundled else path.resolve().name
    origin = str(source) if bundled else str(path.resolve())
    return replace(dataset, name=name, origin=origin, edited=options != ReadOptions())


def with_test_part(references: Dataset, test: Dataset) -> Dataset:
    """One set from two. Of a set that is itself split, only the matching part is used."""
    if references.test.any() and not references.test.all():
        references = references.take(~references.test)
    if test.test.any():
        test = test.take(test.test)
    return references.as_part(test=False).joined(test.as_part(test=True))


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _read(path: Path, options: ReadOptions) -> Dataset:
    with naming(path):
        if path.is_dir():
            return _read_folder(path, options)
        head = head_of(path, 8)
        if head.startswith(b"PK"):
            return _read_zip(path, options)
        if head.startswith(b"\x89HDF") or _suffix(path) in (".h5", ".hdf5"):
            return dataset_from(read_hdf5(_seekable(path)), options)
        if head.startswith(b"\x93NUMPY"):
            return dataset_from({"samples": read_npy(contents(path))}, options)
        if idx_shape(path):
            return read_idx(path, options)
        if is_page_file(path):
            raise WorkbenchError("it is a picture, not a data set; `workbench read` reads it")
        return read_ts(path) if _suffix(path) == ".ts" else read_table(path, options)


def _seekable(path: Path) -> Path | BinaryIO:
    return io.BytesIO(contents(path)) if path.suffix.lower() == ".gz" else path


def _read_zip(path: Path, options: ReadOptions) -> Dataset:
    source = _seekable(path)
    with open_zip(source) as archive, tempfile.TemporaryDirectory() as folder:
        names = archive.namelist()
        if "project.json" in names:
            # Imported here, since projects themselves need the bundled sets.
            from workbench.io.projects.archive import load_project

            return load_project(path).document.dataset
        if "xl/workbook.xml" in names:
            raise WorkbenchError("it is a spreadsheet; save it as CSV")
        if names and all(name.endswith(".npy") for name in names):
            arrays = read_npz(source)
            return unpacked(arrays) if MARK in arrays else dataset_from(arrays, options)
        for done, name in enumerate(names):
            report("Unpacking", done, len(names))
            archive.extract(name, folder)  # which keeps every name inside the folder
        try:
            dataset = _read_folder(Path(folder), options)
        except WorkbenchError as error:
            raise WorkbenchError(str(error).replace(folder, str(path))) from None
        return replace(
            dataset, notes=tuple(note.replace(folder, str(path)) for note in dataset.notes)
        )


def _read_folder(folder: Path, options: ReadOptions) -> Dataset:
    inside = entries(folder)
    folders = {path.name.lower(): path for path in inside if path.is_dir()}
    named = [folders.get(part) or folders.get(f"{part}ing") for part in ("train", "test")]
    validation = folders.get("val") or folders.get("valid") or folders.get("validation")
    if named[0] and (held_out := named[1] or validation):
        references = _read(named[0], options)
        if validation and named[1]:
            references = references.joined(_read(validation, options))
        return with_test_part(references, _read(held_out, options))
    files = [path for path in inside if _holds_samples(path)]
    if len(folders) == 1 and not files and not any(map(is_picture, inside)):
        (only,) = folders.values()
        if not any(map(is_picture, entries(only))):  # a wrapper, as zip files have, and not a class
            return _read(only, options)
    if any(next(pictures_under(path), None) for path in folders.values()):
        return read_class_folders(folder)
    parts = [(path, match) for path in files if (match := [*_PART.finditer(path.name)])]
    train = [path for path, matches in parts if matches[-1][1]]
    test = [path for path, matches in parts if not matches[-1][1]]
    if train and test:
        return with_test_part(*(_read(_one_of(part), options) for part in (train, test)))
    if files:
        return _read(_one_of(train or test or files), options)
    return (
        read_fonts([folder], FontOptions()) if font_files([folder]) else read_class_folders(folder)
    )


def _holds_samples(path: Path) -> bool:
    if not path.is_file() or re.match(
        r"(readme|source|licen[cs]e|credit)", path.name, re.IGNORECASE
    ):
        return False
    return (
        _suffix(path) in DATA_SUFFIXES
        or path.name.endswith(("_TRAIN", "_TEST"))
        or len(idx_shape(path)) > 1
    )


def _one_of(paths: list[Path]) -> Path:
    if len({Path(path.name.removesuffix(".gz")).stem for path in paths}) > 1:
        names = ", ".join(path.name for path in paths[:6])
        raise WorkbenchError(f"it holds several data sets ({names}); open one of them")
    rank = {suffix: place for place, suffix in enumerate(DATA_SUFFIXES)}
    return min(paths, key=lambda path: rank.get(_suffix(path), len(rank)))
