"""A data set as a few plain arrays, which is how npz files and projects hold it."""

import io
import json
import math
import zipfile
from collections.abc import Mapping
from pathlib import Path
from tokenize import TokenError

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.samples import SampleStore
from workbench.io.files import naming, replacing
from workbench.kinds import Kind, kind_named

MARK = "glyph_workbench"
_OTHER_COLUMNS = "columns/"
_ARRAY_OF_COLUMN = {"test": "test", "group": "groups", "name": "names", "excluded": "excluded"}


def packed_table(dataset: Dataset) -> dict[str, np.ndarray]:
    """All of a data set but its samples and their ids."""
    others = [name for name in dataset.columns if name not in _ARRAY_OF_COLUMN]
    header = {"version": 1, "name": dataset.name, "kind": dataset.kind, "notes": dataset.notes}
    if others:
        header["columns"] = others  # a column's name need not be fit for a file's
    arrays = {MARK: np.array(json.dumps(header)), "labels": dataset.texts}
    for name, values in dataset.columns.items():
        key = _ARRAY_OF_COLUMN.get(name) or f"{_OTHER_COLUMNS}{others.index(name)}"
        arrays[key] = values.astype(str) if values.dtype == object else values
    return arrays


def kind_in(arrays: Mapping[str, np.ndarray]) -> Kind:
    return kind_named(json.loads(str(arrays[MARK]))["kind"])


def unpacked_table(arrays: Mapping[str, np.ndarray], samples: SampleStore) -> Dataset:
    """The reverse of `packed_table`. Damage raises KeyError, ValueError or TypeError."""
    header = json.loads(str(arrays[MARK]))
    if header["version"] > 1:
        raise WorkbenchError("it was written by a newer Glyph Workbench; please upgrade")
    columns = {name: arrays[key] for name, key in _ARRAY_OF_COLUMN.items()}
    for number, name in enumerate(header.get("columns", [])):
        columns[name] = arrays[f"{_OTHER_COLUMNS}{number}"]
    return Dataset.of(
        samples,
        arrays["labels"],
        name=header["name"],
        kind=header["kind"],
        columns=columns,
        notes=header["notes"],
    )


def unpacked(arrays: Mapping[str, np.ndarray]) -> Dataset:
    """The data set in an npz file that the workbench wrote."""
    try:
        return unpacked_table(arrays, SampleStore.of(kind_in(arrays).unpacked(arrays)))
    except WorkbenchError:
        raise
    except (KeyError, ValueError, TypeError) as error:
        raise WorkbenchError(f"the data set in it is damaged ({error})") from None


def arrays_in(archive: zipfile.ZipFile) -> dict[str, np.ndarray]:
    """Nothing is unpickled, and no header can claim more memory than its data takes."""
    names = [name for name in archive.namelist() if name.endswith(".npy")]
    return {name.removesuffix(".npy"): read_npy(archive.read(name)) for name in names}


def read_npy(data: bytes) -> np.ndarray:
    stream = io.BytesIO(data[: 1 << 16])
    try:
        if np.lib.format.read_magic(stream) == (1, 0):
            shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
        else:
            shape, fortran, dtype = np.lib.format.read_array_header_2_0(stream)
        if dtype.hasobject:
            raise WorkbenchError(
                "it holds Python objects, which are never loaded; save plain arrays instead"
            )
        if not math.prod(shape):
            return np.empty(shape, dtype)
        values = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
        return values.reshape(shape, order="F" if fortran else "C").copy()
    except WorkbenchError:
        raise
    except (ValueError, SyntaxError, OverflowError, TypeError, TokenError) as error:
        raise WorkbenchError(f"an array in it is damaged ({error})") from None


def write_npz(dataset: Dataset, path: Path) -> None:
    arrays = packed_table(dataset) | kind_named(dataset.kind).packed(dataset.samples)
    write_arrays(arrays, path)


def write_arrays(arrays: Mapping[str, np.ndarray], path: Path) -> None:
    """Save named arrays as a compressed npz file. Nothing is pickled."""
    # Before numpy 2.2, `savez` cannot refuse to pickle: it saves `allow_pickle` as one more array.
    with (
        naming(path),
        replacing(path) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
