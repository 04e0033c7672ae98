"""Pictures in folders named after their classes."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from workbench.algorithms.ink import dark_border_share, grey_of, ink_of
from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.io.files import entries
from workbench.io.pictures.decoding import is_picture, read_picture

LABELS_FILE = "labels.json"  # {folder: label}, for labels that cannot be folder names
_LARGEST_SIDE = 512  # no pipeline looks closer


def pictures_under(folder: Path, depth: int = 4) -> Iterator[Path]:
    for path in entries(folder):
        if path.is_dir():
            yield from pictures_under(path, depth - 1) if depth else ()
        elif is_picture(path):
            yield path


def read_class_folders(folder: Path) -> Dataset:
    """Pictures that lie in `folder` itself are unlabelled."""
    paths = list(pictures_under(folder))
    loaded = parallel_map(
        lambda part: [_grey(path) for path in paths[part]],
        chunks(len(paths), 64),
        "Reading pictures",
    )
    results = [result for part in loaded for result in part]
    notes = [f"Skipped {result}" for result in results if isinstance(result, str)]
    greys = {
        path.relative_to(folder): grey
        for path, grey in zip(paths, results)
        if not isinstance(grey, str)
    }
    if not greys:
        raise WorkbenchError(notes[0] if notes else "found no data set in this folder")
    renamed = _renamed(folder / LABELS_FILE)
    shares = np.array([dark_border_share(grey) for grey in greys.values()])
    # A tight crop can have ink all along its border; the rest of the set then tells the paper.
    light_ink = np.where(np.abs(shares - 0.5) < 0.4, np.median(shares), shares) > 0.5
    return Dataset.of(
        [ink_of(grey, light) for grey, light in zip(greys.values(), light_ink.tolist())],
        [
            renamed.get(path.parts[0], path.parts[0]) if len(path.parts) > 1 else ""
            for path in greys
        ],
        names=[path.as_posix() for path in greys],
        notes=notes,
    )


def _renamed(path: Path) -> dict[str, str]:
    """Another program's file of that name is none of our business."""
    with suppress(OSError, ValueError, AttributeError):
        return {
            name: str(label)
            for name, label in json.loads(path.read_bytes()).items()
            if name.startswith("class ")
        }
    return {}


def _grey(path: Path) -> np.ndarray | str:
    try:
        grey = grey_of(read_picture(path))
    except WorkbenchError as error:
        return str(error)
    shrink = _LARGEST_SIDE / max(grey.shape)
    size = [max(1, round(side * shrink)) for side in grey.shape[::-1]]
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA) if shrink < 1 else grey
