"""IDX files, as MNIST and EMNIST come."""

import difflib
import math
import struct
from pathlib import Path

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.io.datasets.arrays import dataset_of
from workbench.io.datasets.options import ReadOptions
from workbench.io.files import contents, entries, head_of, naming

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def idx_shape(path: Path) -> tuple[int, ...]:
    """Empty if it is no IDX file."""
    try:
        head = head_of(path, 20)
    except (OSError, WorkbenchError):
        return ()
    if (
        len(head) < 8
        or head[:2] != b"\0\0"
        or head[2] not in _TYPES
        or not 0 < head[3] < len(head) // 4
    ):
        return ()
    return struct.unpack_from(f">{head[3]}I", head, 4)


def read_idx(path: Path, options: ReadOptions) -> Dataset:
    shape = idx_shape(path)
    if len(shape) == 1:
        raise WorkbenchError("it holds labels; open the IDX file with the images instead")
    beside = [other for other in entries(path.parent) if idx_shape(other) == shape[:1]]
    if not beside:
        note = f"No IDX file beside {path.name} has {shape[0]:,} labels, so it is unlabelled."
        return dataset_of(_array(path), kind=options.kind, notes=[note])
    partner = max(
        beside, key=lambda other: difflib.SequenceMatcher(None, path.name, other.name).ratio()
    )
    with naming(partner):
        labels = _array(partner)
    return dataset_of(_array(path), labels, "image" if len(shape) > 2 else options.kind)


def _array(path: Path) -> np.ndarray:
    shape, data = idx_shape(path), contents(path)
    dtype, start = np.dtype(_TYPES[data[2]]), 4 + 4 * len(shape)
    if len(data) - start != math.prod(shape) * dtype.itemsize:
        raise WorkbenchError(
            f"its header promises {shape} values, but {len(data) - start:,} bytes follow"
        )
    return np.frombuffer(data, dtype, offset=start).reshape(shape)
