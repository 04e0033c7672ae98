"""Data sets and tables written out."""

import csv
import io
import json
import re
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from workbench.algorithms.parallel import parallel_map
from workbench.core.columns import STANDARD_COLUMNS, unused_name
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.labels import label_text
from workbench.io.datasets.files.label_tables import COLUMNS_FILE
from workbench.io.datasets.files.picture_files import EXACT_MARK
from workbench.io.datasets.files.sample_files import LABELS_FILE
from workbench.io.datasets.naming import part_of
from workbench.io.datasets.packing import write_npz
from workbench.io.datasets.rows.value_columns import STORED_SHAPE
from workbench.io.files import naming, replacing
from workbench.io.tables.cells import guarded
from workbench.kinds import kind_named

_FOLDER_NAME = re.compile(r'[^\0-\x20<>:"/\\|?*.]{1,50}')
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d|__.*|~\$.*", re.IGNORECASE)


def write_csv(
    rows: Iterable[Iterable[object]], path: Path, guard: Callable[[str], str] = guarded
) -> None:
    """By default, text that a spreadsheet would run or reading would change gets an apostrophe."""
    with naming(path), replacing(path) as stream:
        text = io.TextIOWrapper(stream, "utf-8", newline="")
        writer = csv.writer(text, lineterminator="\n")
        # The plain writer leaves a carriage return unquoted, where it would end the row.
        quoting_writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        for row in rows:
            cells = [guard(cell) if isinstance(cell, str) else cell for cell in row]
            has_a_return = any("\r" in cell for cell in cells if isinstance(cell, str))
            (quoting_writer if has_a_return else writer).writerow(cells)
        text.detach()


def write_predictions(predictions: np.ndarray, names: np.ndarray, path: Path) -> None:
    """Kaggle's two columns, and a third where the samples have names of their own."""
    columns = {"ImageId": range(1, len(names) + 1), "Label": predictions.tolist()}
    if (names != "").any():
        columns["Name"] = names.tolist()
    write_csv(chain([columns], zip(*columns.values())), path)


def write_dataset(dataset: Dataset, path: Path) -> None:
    """By the path's suffix: .npz, .csv, or none for class folders. Excluded samples are left out."""
    writers = {".npz": write_npz, ".csv": _write_table, "": _write_folders}
    if dataset.excluded.all():
        raise WorkbenchError("The data set is empty")
    if path.suffix.lower() not in writers:
        raise WorkbenchError(f"{path}: name a .npz or .csv file, or a new folder")
    writers[path.suffix.lower()](dataset.take(~dataset.excluded), path)


def _facts(dataset: Dataset) -> dict[str, list[object]]:
    """The columns that say anything, other than the labels and the names."""
    columns: dict[str, list[object]] = {}
    if (dataset.groups != "").any():
        columns["group"] = dataset.groups.tolist()
    if dataset.test.any():
        columns["split"] = np.where(dataset.test, "test", "train").tolist()
    for name, values in dataset.columns.items():
        if name not in STANDARD_COLUMNS:
            columns[unused_name(name, ["label", "file", "split", *columns])] = values.tolist()
    return columns


def _write_table(dataset: Dataset, path: Path) -> None:
    kind = kind_named(dataset.kind)
    samples = kind.table_rows(dataset.samples)
    columns = {"label": dataset.texts.tolist(), **_facts(dataset)}
    names = dataset.names.tolist()
    if any(names) and names not in (
        [*map(label_text, cells)] for cells in _facts(dataset).values()
    ):
        columns["name"] = names
    if not kind.is_plain_in_rows(samples):
        columns[STORED_SHAPE] = ["x".join(map(str, sample.shape)) for sample in samples]
    longest = max(sample.size for sample in samples)
    header = [*columns, *(f"{kind.column_stem}{k}" for k in range(longest))]
    facts = zip(*columns.values())
    rows = ([*about, *sample.ravel().tolist()] for about, sample in zip(facts, samples))
    write_csv(chain([header], rows), path)


def _folder_names(classes: Sequence[str]) -> dict[str, str]:
    """Each label itself, unless some file system would refuse it or take it for another."""
    spellings = Counter(unicodedata.normalize("NFC", label).casefold() for label in classes)
    folders = {"": ""}
    for number, label in enumerate(classes):
        safe = _FOLDER_NAME.fullmatch(label) and not (_RESERVED.fullmatch(label) or part_of(label))
        unique = spellings[label.casefold()] == 1
        folders[label] = label if safe and unique else f"class {number}"
    return folders


def _write_folders(dataset: Dataset, path: Path) -> None:
    kind = kind_named(dataset.kind)
    if not kind.has_ink:
        raise WorkbenchError(f"Class folders hold pictures; save {kind.plural} as .npz or .csv")
    if path.exists() and (path.is_file() or any(path.iterdir())):
        raise WorkbenchError(f"{path} already exists and is not empty; name a new folder")
    folders = _folder_names(dataset.classes)
    is_split = dataset.test.any() and not dataset.test.all()
    parts = np.where(dataset.test, "test", "train") if is_split else np.full(len(dataset), "")
    files = [f"{index}.png" for index in range(len(dataset))]
    mark = PngInfo()
    mark.add_text(*EXACT_MARK)
    with naming(path), tempfile.TemporaryDirectory(dir=path.parent, prefix=".workbench") as scratch:
        draft = Path(scratch) / "set"

        def write(index: int) -> None:
            folder = draft / parts[index] / folders[dataset.label(index)]
            folder.mkdir(parents=True, exist_ok=True)
            Image.fromarray(255 - dataset.samples[index]).save(folder / files[index], pnginfo=mark)

        parallel_map(write, range(len(dataset)), "Writing pictures")
        # A lone folder would not be taken for a class, so it is listed too.
        is_lone = len(set(dataset.texts) - {""}) == 1
        listed = {
            name: label for label, name in folders.items() if label and (is_lone or name != label)
        }
        if listed:
            for part in set(parts):
                (draft / part / LABELS_FILE).write_text(json.dumps(listed))
        facts = _facts(dataset)
        if is_split:
            del facts["split"]
        if facts:
            rows = zip(files, *facts.values())
            write_csv(chain([["file", *facts]], rows), draft / COLUMNS_FILE)
        if path.exists():
            path.rmdir()
        draft.rename(path)
