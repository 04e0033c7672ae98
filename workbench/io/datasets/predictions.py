"""Another model's predictions, from a table."""

from pathlib import Path

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.io.datasets.tables import cells_of, clean_labels, filled_lines
from workbench.io.files import naming, text_of

_PREDICTIONS = ("prediction", "predictions", "predicted", "pred", "y_pred", "label", "class")
_FIRST_NUMBER = {"imageid": 1, "index": 0, "": 0}
_FILES = ("file", "filename", "name", "path")


def read_predictions(path: Path, dataset: Dataset) -> tuple[list[str], np.ndarray]:
    """The predictions and their samples: as many rows as the set has, or as its test part has.

    Rows are in order, or keyed by `ImageId` (from 1), `index` (from 0) or `file`.
    """
    with naming(path):
        lines = [line for _, line in filled_lines(text_of(path))]
        separator = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
        rows = [[cell.strip() for cell in cells_of(line, separator)] for line in lines]
        headers = [
            k for k, row in enumerate(rows[:20]) if set(map(str.lower, row)) & set(_PREDICTIONS)
        ]
        names, rows = (
            ([cell.lower() for cell in rows[headers[0]]], rows[headers[0] + 1 :])
            if headers
            else ([], rows)
        )
        if not names and max(map(len, rows), default=0) > 1:
            raise WorkbenchError("it has several columns; head the one to use `prediction`")

        def column(place: int) -> list[str]:
            return [row[place] if place < len(row) else "" for row in rows]

        predictions = clean_labels(
            column(next((names.index(name) for name in _PREDICTIONS if name in names), 0))
        )
        if key := next((name for name in _FILES if name in names), None):
            return predictions, _by_name(column(names.index(key)), dataset)
        parts = [
            part
            for part in (np.arange(len(dataset)), np.flatnonzero(dataset.test))
            if len(part) == len(rows) > 0
        ]
        if not parts:
            raise WorkbenchError(
                f"it has {len(rows):,} rows, but {dataset.name} has {len(dataset):,} "
                f"samples, {dataset.test.sum():,} of them in its test part"
            )
        for key in (name for name in names if name in _FIRST_NUMBER or name == "id"):
            keys = clean_labels(column(names.index(key)))
            numbers = np.array([int(text) if text.isdecimal() else -9 for text in keys])
            if np.array_equal(np.sort(numbers), parts[0]):
                return predictions, numbers
            numbers -= _FIRST_NUMBER.get(key, numbers.min())
            if not np.array_equal(np.sort(numbers), np.arange(len(rows))):
                raise WorkbenchError(f"its column {key!r} does not number each sample once")
            return predictions, parts[0][numbers]
        return predictions, parts[0]


def _by_name(files: list[str], dataset: Dataset) -> np.ndarray:
    places = {name: index for index, name in enumerate(dataset.names.tolist()) if name}
    if unknown := [file for file in files if file not in places]:
        raise WorkbenchError(f"{dataset.name} has no sample called {unknown[0]!r}")
    if len(set(files)) < len(files):
        raise WorkbenchError("it names a file twice")
    return np.array([places[file] for file in files], np.int64)
