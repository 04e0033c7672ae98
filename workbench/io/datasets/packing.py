"""A data set as a few plain arrays, which is how npz files and projects hold it."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from workbench.core import limits
from workbench.core.dataset import Dataset, stack
from workbench.core.errors import WorkbenchError
from workbench.io.files import naming, replacing

MARK = "glyph_workbench"


def packed(dataset: Dataset, known: int = 0) -> dict[str, np.ndarray]:
    """`samples` is [sample, …]; or, where sizes differ, all of them flat with their `shapes`.

    The first `known` samples are left out of it, for the reader to supply.
    """
    samples = stack(dataset.samples[known:])
    arrays = {
        MARK: np.array(
            json.dumps(
                {"version": 1, "name": dataset.name, "kind": dataset.kind, "notes": dataset.notes}
            )
        ),
        "samples": samples,
        "labels": dataset.texts,
        **{name: getattr(dataset, name) for name in ("test", "groups", "names", "excluded")},
    }
    if samples.dtype == object:
        arrays["samples"] = np.concatenate([s.ravel() for s in samples] or [np.empty(0, np.uint8)])
        arrays["shapes"] = np.array([sample.shape for sample in samples], np.int64).reshape(-1, 2)
    return arrays


def unpacked(arrays: Mapping[str, np.ndarray], known: np.ndarray | None = None) -> Dataset:
    try:
        about, samples = json.loads(str(arrays[MARK])), arrays["samples"]
        if about.pop("version") > 1:
            raise WorkbenchError("it was written by a newer Glyph Workbench; please upgrade")
        if (samples.dtype == np.uint8) != (about["kind"] == "image") and samples.size:
            raise ValueError(f"{about['kind']} data of type {samples.dtype}")
        parts: Any = samples
        if "shapes" in arrays:
            shapes = arrays["shapes"]
            parts = [
                flat.reshape(shape)
                for flat, shape in zip(np.split(samples, shapes.prod(1).cumsum()), shapes)
            ]
        elif samples.ndim != 3:
            raise ValueError(f"samples of shape {samples.shape}")
        if known is not None:
            parts = [*known, *parts] if len(parts) else known
        columns: dict[str, Any] = {
            name: arrays[name] for name in ("test", "groups", "names", "excluded")
        }
        return Dataset.of(parts, arrays["labels"], **about, **columns)
    except WorkbenchError:
        raise
    except (KeyError, ValueError, TypeError) as error:
        raise WorkbenchError(f"the data set in it is damaged ({error})") from None


def read_npz(source: Path | BinaryIO) -> dict[str, np.ndarray]:
    """Nothing is unpickled, and no header can claim more memory than its data takes."""
    with open_zip(source) as archive:
        return {
            name[:-4]: read_npy(archive.read(name))
            for name in archive.namelist()
            if name.endswith(".npy")
        }


def read_npy(data: bytes | bytearray) -> np.ndarray:
    stream, npy = io.BytesIO(data[: 1 << 16]), np.lib.format
    try:
        read_header = (
            npy.read_array_header_1_0
            if npy.read_magic(stream) == (1, 0)
            else npy.read_array_header_2_0
        )
        shape, fortran, dtype = read_header(stream)
        if dtype.hasobject:
            raise WorkbenchError(
                "it holds Python objects, which are never loaded; save plain arrays instead"
            )
        values = (
            np.frombuffer(data, dtype, math.prod(shape), stream.tell())
            if math.prod(shape)
            else np.empty(0, dtype)
        )
        return values.reshape(shape, order="F" if fortran else "C").copy()
    except WorkbenchError:
        raise
    except (ValueError, SyntaxError, OverflowError) as error:
        raise WorkbenchError(f"an array in it is damaged ({error})") from None


@contextmanager
def open_zip(source: Path | BinaryIO) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(source) as archive:
            limits.require_within(len(archive.filelist), limits.ARCHIVE_FILES, "files")
            limits.require_within(
                sum(member.file_size for member in archive.filelist),
                limits.UNPACKED_BYTES,
                "unpacked bytes",
            )
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise WorkbenchError(f"the archive is damaged or locked ({error})") from None


def write_npz(dataset: Dataset, path: Path) -> None:
    with naming(path), replacing(path) as stream:
        np.savez_compressed(stream, allow_pickle=False, **packed(dataset))
