"""Arrays kept in the user's cache folder. Any entry can be lost or damaged at no cost but time."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from workbench.core.dataset import digest
from workbench.core.plugin import Arrays
from workbench.io.files import replacing
from workbench.io.folders import cache_folder

SIZE_LIMIT = 2 << 30


def folder() -> Path:
    return cache_folder() / "arrays"


def stored(key: str) -> Arrays | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return _read(folder() / f"{key}.arrays")
    return None


def cached(key: str, compute: Callable[[], Arrays]) -> Arrays:
    if (known := stored(key)) is not None:
        return known
    arrays = compute()
    with suppress(OSError):  # a full or read-only disk only makes the next run slower
        if sum(array.nbytes for array in arrays.values()) < SIZE_LIMIT // 4:
            _write(folder() / f"{key}.arrays", arrays)
            _trim()
    return arrays


def _read(path: Path) -> Arrays:
    with path.open("rb") as stream:
        header = json.loads(stream.readline(1 << 16))
        arrays = {
            name: np.fromfile(stream, dtype, min(np.prod(shape, dtype=int), SIZE_LIMIT)).reshape(
                shape
            )
            for name, dtype, shape in header["arrays"]
        }
    if digest(*arrays, *arrays.values()) != header["digest"]:
        raise ValueError("damaged")
    with suppress(OSError):
        path.touch()
    return arrays


def _write(path: Path, arrays: Arrays) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    layout = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    header = {"arrays": layout, "digest": digest(*arrays, *arrays.values())}
    with replacing(path, durable=False) as stream:
        stream.write(json.dumps(header).encode() + b"\n")
        for array in arrays.values():
            stream.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)


def _trim() -> None:
    """Drop the entries that were used longest ago."""
    entries = [(entry.stat(), entry.path) for entry in os.scandir(folder())]
    kept = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        kept += status.st_size
        if kept > SIZE_LIMIT:
            os.unlink(path)
