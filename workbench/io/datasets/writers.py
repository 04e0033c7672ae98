"""Data sets and tables written out."""

import csv
import io
import json
import re
import tempfile
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import Image

from workbench.algorithms.normalise import normalise_all
from workbench.algorithms.parallel import parallel_map
from workbench.core.dataset import Dataset, stack
from workbench.core.errors import WorkbenchError
from workbench.core.spec import Normalise
from workbench.io.datasets.class_folders import LABELS_FILE
from workbench.io.datasets.packing import write_npz
from workbench.io.files import naming, replacing

_RESERVED = re.compile(
    r"con|prn|aux|nul|com\d|lpt\d|train(ing)?|test(ing)?|val.*|__.*", re.IGNORECASE
)


def write_csv(rows: Iterable[Iterable[object]], path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def guarded(cell: object) -> object:
        risky = (
            isinstance(cell, str)
            and re.match(r"'*[-=+@\t\r]", cell)
            and not re.fullmatch(r"-\d+(\.\d+)?", cell)
        )
        return f"'{cell}" if risky else cell

    with naming(path), replacing(path) as stream:
        text = io.TextIOWrapper(stream, "utf-8", newline="")
        csv.writer(text, lineterminator="\n").writerows(
            [guarded(c) if type(c) is not int else c for c in row] for row in rows
        )
        text.detach()


def write_predictions(predictions: np.ndarray, names: np.ndarray, path: Path) -> None:
    """Kaggle's two columns, and a third where the samples have names of their own."""
    columns = {"ImageId": range(1, len(names) + 1), "Label": predictions.tolist()}
    if (names != "").any():
        columns["Name"] = names.tolist()
    write_csv(chain([columns], zip(*columns.values())), path)


def write_dataset(dataset: Dataset, path: Path) -> None:
    """By the path's suffix: .npz, .csv, or none for class folders. Excluded samples are left out."""
    dataset = dataset.take(~dataset.excluded)
    writers = {".npz": write_npz, ".csv": _write_table, "": _write_folders}
    if path.suffix.lower() not in writers or not len(dataset):
        raise WorkbenchError(
            f"{path}: name a .npz or .csv file, or a new folder"
            if len(dataset)
            else "The data set is empty"
        )
    writers[path.suffix.lower()](dataset, path)


def _write_table(dataset: Dataset, path: Path) -> None:
    samples = stack(dataset.samples)
    if dataset.kind == "image" and (samples.ndim == 1 or samples.shape[1] != samples.shape[2]):
        samples = normalise_all(samples, Normalise())  # a row has to be a square of one size
    if dataset.kind == "series" and samples[0].shape[1] > 1:
        raise WorkbenchError("A CSV row holds one channel; save these series as .npz")
    columns = {"label": dataset.texts}
    if (dataset.groups != "").any():
        columns["group"] = dataset.groups
    if dataset.test.any():
        columns["split"] = np.where(dataset.test, "test", "train")
    stem, longest = (
        "pixel" if dataset.kind == "image" else "t",
        max(sample.size for sample in samples),
    )
    rows = (
        [*about, *sample.ravel().tolist()]
        for *about, sample in zip(*(c.tolist() for c in columns.values()), samples)
    )
    write_csv(chain([[*columns, *(f"{stem}{k}" for k in range(longest))]], rows), path)


def _write_folders(dataset: Dataset, path: Path) -> None:
    if dataset.kind != "image":
        raise WorkbenchError("Class folders hold pictures; save series as .npz or .csv")
    if path.exists() and (path.is_file() or any(path.iterdir())):
        raise WorkbenchError(f"{path} already exists and is not empty; name a new folder")
    folded = [label.casefold() for label in dataset.classes]
    folders = {"": ""}
    for number, label in enumerate(dataset.classes):
        safe = re.fullmatch(r'[^\0-\x20<>:"/\\|?*.]{1,50}', label) and not _RESERVED.fullmatch(
            label
        )
        folders[label] = (
            label if safe and folded.count(label.casefold()) == 1 else f"class {number}"
        )
    renamed = json.dumps({folder: label for label, folder in folders.items() if folder != label})
    parts = (
        np.where(dataset.test, "test", "train") if dataset.test.any() else np.full(len(dataset), "")
    )
    with naming(path), tempfile.TemporaryDirectory(dir=path.parent, prefix=".workbench") as scratch:
        draft = Path(scratch) / "set"

        def write(index: int) -> None:
            folder = draft / parts[index] / folders[dataset.label(index)]
            folder.mkdir(parents=True, exist_ok=True)
            Image.fromarray(255 - dataset.samples[index]).save(folder / f"{index}.png")

        parallel_map(write, range(len(dataset)), "Writing pictures")
        for part in set(parts) if renamed != "{}" else ():
            (draft / part / LABELS_FILE).write_text(renamed)
        if path.exists():
            path.rmdir()
        draft.rename(path)
