"""The named arrays in npz, npy, HDF5 and MATLAB files. Nothing is ever unpickled."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.io.datasets.packing import arrays_in, read_npy
from workbench.io.sources import Entry, open_zip

SUFFIXES = (".npz", ".npy", ".h5", ".hdf5", ".mat")
_SIGNATURES = (b"\x93NUMPY", b"\x89HDF", b"MATLAB")

Arrays = dict[str, np.ndarray]


def holds_arrays(entry: Entry) -> bool:
    return entry.suffix in SUFFIXES or entry.head().startswith(_SIGNATURES)


def read_arrays(entry: Entry) -> Arrays:
    """The one array of an npy file has an empty name."""
    head = entry.head()
    if head.startswith(b"PK") or entry.suffix == ".npz":
        with entry.seekable() as stream, open_zip(stream) as archive:
            return arrays_in(archive)
    if head.startswith(b"\x93NUMPY") or entry.suffix == ".npy":
        return {"": read_npy(entry.read())}
    if head.startswith(b"MATLAB 7.3"):
        # That is HDF5, with the axes in reverse order.
        return {name: array.T for name, array in _read_hdf5(entry).items() if name[0] != "#"}
    if head.startswith(b"MATLAB") or (entry.suffix == ".mat" and b"HDF" not in head):
        return _read_matlab(entry)
    return _read_hdf5(entry)


def _read_hdf5(entry: Entry) -> Arrays:
    """Only arrays that lie in the file itself: links could reach any other file."""
    import h5py

    found: dict[str, Any] = {}

    def note(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.shape and not (item.external or item.is_virtual):
            found[name] = item

    def read(item: Any) -> np.ndarray:
        if h5py.check_string_dtype(item.dtype):
            return item.asstr("utf-8")[()].astype(str)
        if item.attrs.get("MATLAB_class") == b"char":
            return np.array(["".join(map(chr, codes)).strip() for codes in item[()].T])
        return item[()]

    try:
        with entry.seekable() as stream, h5py.File(stream, "r") as file:
            file.visititems(note)
            size = sum(item.nbytes for item in found.values())
            limits.require_within(size, limits.UNPACKED_BYTES, "unpacked bytes")
            return {name: read(item) for name, item in found.items()}
    except (OSError, KeyError, RuntimeError, TypeError, OverflowError, UnicodeError) as error:
        raise WorkbenchError(f"the HDF5 file is damaged ({error})") from None


def _read_matlab(entry: Entry) -> Arrays:
    from scipy.io import loadmat, whosmat

    try:
        with entry.seekable() as stream:
            size = sum(math.prod(shape) * _size_of(kind) for _, shape, kind in whosmat(stream))
            limits.require_within(size, limits.UNPACKED_BYTES, "unpacked bytes")
            variables = loadmat(stream, simplify_cells=True)
    except WorkbenchError, MemoryError:
        raise
    except Exception as error:  # SciPy raises nearly anything for a damaged file
        raise WorkbenchError(f"the MATLAB file is damaged ({error})") from None
    return dict(_flattened(variables, ""))


def _size_of(matlab_class: str) -> int:
    return {"uint8": 1, "int8": 1, "logical": 1, "int16": 2, "uint16": 2, "single": 4}.get(
        matlab_class, 8
    )


def _flattened(structure: dict[str, Any], prefix: str) -> Iterator[tuple[str, np.ndarray]]:
    for name, value in structure.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}/")
        elif isinstance(value, np.ndarray) and value.size:
            is_text = value.dtype.kind in "OU" and all(isinstance(cell, str) for cell in value.flat)
            yield prefix + name, np.char.strip(value.astype(str)) if is_text else value
