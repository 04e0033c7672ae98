"""Data sets and tables written out."""

import csv
import io
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import Image

from workbench.algorithms.parallel import parallel_map
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.io.datasets.class_folders import LABELS_FILE
from workbench.io.datasets.packing import write_npz
from workbench.io.files import naming, replacing
from workbench.kinds import kind_named

_FOLDER_NAME = re.compile(r'[^\0-\x20<>:"/\\|?*.]{1,50}')
_RESERVED = re.compile(
    r"con|prn|aux|nul|com\d|lpt\d|train(ing)?|test(ing)?|val.*|__.*", re.IGNORECASE
)


def write_csv(rows: Iterable[Iterable[object]], path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    with naming(path), replacing(path) as stream:
        text = io.TextIOWrapper(stream, "utf-8", newline="")
        writer = csv.writer(text, lineterminator="\n")
        for row in rows:
            writer.writerow([_guarded(cell) if isinstance(cell, str) else cell for cell in row])
        text.detach()


def _guarded(text: str) -> str:
    like_a_formula = re.match(r"'*[-=+@\t\r]", text)
    negative_number = re.fullmatch(r"-\d+(\.\d+)?", text)
    return f"'{text}" if like_a_formula and not negative_number else text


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


def _write_table(dataset: Dataset, path: Path) -> None:
    kind = kind_named(dataset.kind)
    samples = kind.table_rows(dataset.samples)
    columns = {"label": dataset.texts.tolist()}
    if (dataset.groups != "").any():
        columns["group"] = dataset.groups.tolist()
    if dataset.test.any():
        columns["split"] = np.where(dataset.test, "test", "train").tolist()
    longest = max(sample.size for sample in samples)
    header = [*columns, *(f"{kind.column_stem}{k}" for k in range(longest))]
    facts = zip(*columns.values())
    rows = ([*about, *sample.ravel().tolist()] for about, sample in zip(facts, samples))
    write_csv(chain([header], rows), path)


def _folder_names(classes: tuple[str, ...]) -> dict[str, str]:
    """Each label itself, unless some file system would refuse it or take it for another."""
    spellings = Counter(label.casefold() for label in classes)
    folders = {"": ""}
    for number, label in enumerate(classes):
        safe = _FOLDER_NAME.fullmatch(label) and not _RESERVED.fullmatch(label)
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
    renamed = {folder: label for label, folder in folders.items() if folder != label}
    parts = np.where(dataset.test, "test", "train" if dataset.test.any() else "")
    with naming(path), tempfile.TemporaryDirectory(dir=path.parent, prefix=".workbench") as scratch:
        draft = Path(scratch) / "set"

        def write(index: int) -> None:
            folder = draft / parts[index] / folders[dataset.label(index)]
            folder.mkdir(parents=True, exist_ok=True)
            Image.fromarray(255 - dataset.samples[index]).save(folder / f"{index}.png")

        parallel_map(write, range(len(dataset)), "Writing pictures")
        if renamed:
            for part in set(parts):
                (draft / part / LABELS_FILE).write_text(json.dumps(renamed))
        if path.exists():
            path.rmdir()
        draft.rename(path)
