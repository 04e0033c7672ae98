"""IDX files, as MNIST and its relatives come."""

import math
import struct

import numpy as np

from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.io.sources import Entry

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def idx_shape(entry: Entry) -> tuple[int, ...]:
    """Empty if it is no IDX file."""
    try:
        head = entry.head(20)
    except OSError, WorkbenchError:
        return ()
    if (
        len(head) < 8
        or head[:2] != b"\0\0"
        or head[2] not in _TYPES
        or not 0 < head[3] < len(head) // 4
    ):
        return ()
    return struct.unpack_from(f">{head[3]}I", head, 4)


def read_idx(entry: Entry) -> np.ndarray:
    shape = idx_shape(entry)
    dtype = np.dtype(_TYPES[entry.head(3)[2]])
    start = 4 + 4 * len(shape)
    promised = math.prod(shape) * dtype.itemsize
    what = "bytes, which its header promises,"
    limits.require_within(promised, limits.TABLE_BYTES, what)
    data = entry.read()
    if len(data) - start != promised:
        raise WorkbenchError(
            f"its header promises {shape} values, but {len(data) - start:,} bytes follow"
        )
    return np.frombuffer(data, dtype, offset=start).reshape(shape)
