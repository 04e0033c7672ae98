"""Results kept for next time. Any entry can be lost or damaged at no cost but time."""

import json
import math
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from workbench.core.fingerprints import digest, shared_code_version
from workbench.core.folders import cache_folder
from workbench.core.plugin import Arrays
from workbench.io.files import replacing

SIZE_LIMIT = 2 << 30
_LONGEST_HEADER = 1 << 16


def key(purpose: str, *parts: object) -> str:
    """The key of every cached thing. `parts` are fingerprints, arrays and plain values.

    Between them they must cover the data, and each stage that has a part in the result.
    """
    return digest(purpose, shared_code_version(), *parts)


class Latest[Value]:
    """The few values that were used last, kept in memory."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._values: dict[str, Value] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Latest, (self._count,)  # a pickled model leaves its lock and its memories behind

    def get(self, key: str, compute: Callable[[], Value]) -> Value:
        value = self._values.get(key)
        if value is None:
            value = compute()
        with self._lock:
            others = [item for item in self._values.items() if item[0] != key]
            self._values = dict([*others, (key, value)][-self._count :])
        return value


def folder() -> Path:
    return cache_folder() / "arrays"


def stored(key: str) -> Arrays | None:
    """The arrays on disk under this key, if they are there and whole."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return _read(folder() / f"{key}.arrays")
    return None


def store(key: str, arrays: Arrays) -> None:
    if sum(array.nbytes for array in arrays.values()) >= SIZE_LIMIT // 4:
        return
    with suppress(OSError):  # a full or read-only disk only makes the next run slower
        _write(folder() / f"{key}.arrays", arrays)
        _trim()


def cached(key: str, compute: Callable[[], Arrays]) -> Arrays:
    """From disk, or else computed and stored. If `compute` raises, nothing is stored."""
    arrays = stored(key)
    if arrays is None:
        arrays = compute()
        store(key, arrays)
    return arrays


def _read(path: Path) -> Arrays:
    arrays = {}
    with path.open("rb") as stream:
        header = json.loads(stream.readline(_LONGEST_HEADER))
        for name, dtype, shape in header["arrays"]:
            count = min(math.prod(shape), SIZE_LIMIT)  # a damaged header may claim any size
            arrays[name] = np.fromfile(stream, dtype, count).reshape(shape)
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
    entries = [(entry.stat(), entry.path) for entry in os.scandir(folder()) if entry.is_file()]
    kept = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        kept += status.st_size
        if kept > SIZE_LIMIT:
            os.unlink(path)
