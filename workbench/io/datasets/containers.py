"""Other programs' npz, npy and HDF5 files, whose arrays are told apart by name and shape."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from workbench.core import limits
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.io.datasets.arrays import dataset_of
from workbench.io.datasets.options import ReadOptions

_LABEL_WORDS = re.compile(r"label|target|class|(?<![a-z])y(?![a-z])")
_SAMPLE_WORDS = re.compile(r"image|img|data|sample|series|pixel|(?<![a-z])x(?![a-z])")


def read_hdf5(source: Any) -> dict[str, np.ndarray]:
    """Only arrays that lie in the file itself: links could reach any other file."""
    import h5py

    found: dict[str, Any] = {}

    def note(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.shape and not (item.external or item.is_virtual):
            found[name] = item

    try:
        with h5py.File(source, "r") as file:
            file.visititems(note)
            limits.require_within(
                sum(item.nbytes for item in found.values()), limits.UNPACKED_BYTES, "unpacked bytes"
            )
            return {
                name: (
                    item.asstr()[()].astype(str)
                    if h5py.check_string_dtype(item.dtype)
                    else item[()]
                )
                for name, item in found.items()
            }
    except (OSError, KeyError, RuntimeError) as error:
        raise WorkbenchError(f"the HDF5 file is damaged ({error})") from None


def dataset_from(arrays: Mapping[str, np.ndarray], options: ReadOptions) -> Dataset:
    parts: dict[str, dict[str, np.ndarray]] = {}
    for name, array in arrays.items():
        part = re.search("train|test|val", name.lower())
        parts.setdefault(part[0] if part else "", {})[name] = array
    if "train" not in parts:
        return _part(arrays, options)
    references = _part(parts["train"], options)
    if "val" in parts:
        references = references.joined(_part(parts["val"], options))
    return (
        references.joined(_part(parts["test"], options).as_part(test=True))
        if "test" in parts
        else references
    )


def _part(arrays: Mapping[str, np.ndarray], options: ReadOptions) -> Dataset:
    wide = [
        n
        for n, a in arrays.items()
        if a.ndim > 1 and a.size > len(a) and not _LABEL_WORDS.search(Path(n).name.lower())
    ]
    wide = [n for n in wide if not _is_one_hot(arrays[n])] or wide
    name = _the_one(wide, _SAMPLE_WORDS, "samples")
    if name is None:
        raise WorkbenchError(f"found no array of samples among: {', '.join(arrays) or 'nothing'}")
    samples = arrays[name]
    fitting = [
        n
        for n, a in arrays.items()
        if n != name and a.shape[:1] == samples.shape[:1] and a.ndim <= 2
    ]
    if options.label_column in arrays or options.label_column == "none":
        labels = arrays.get(options.label_column)
    else:
        labels = arrays.get(_the_one(fitting, _LABEL_WORDS, "labels") or "")
    if (
        labels is None
        and options.label_column == "auto"
        and (odd := [n for n in arrays if _LABEL_WORDS.search(n.lower())])
    ):
        raise WorkbenchError(
            f"{name} has {len(samples):,} samples, but {odd[0]} has shape {arrays[odd[0]].shape}"
        )
    if labels is not None and labels.ndim == 2:
        labels = labels[:, 0] if labels.shape[1] == 1 else labels.argmax(1)  # one-hot
    return dataset_of(samples, labels, options.kind)


def _is_one_hot(array: np.ndarray) -> bool:
    return (
        array.ndim == 2
        and array.dtype.kind in "fiub"
        and bool((np.count_nonzero(array[:100], axis=1) == 1).all())
    )


def _the_one(names: list[str], usual: re.Pattern[str], what: str) -> str | None:
    names = [name for name in names if usual.search(Path(name).name.lower())] or names
    if len(names) > 1:
        hint = "; name one with --label-column" * (what == "labels")
        raise WorkbenchError(f"{' and '.join(names)} could each be the {what}{hint}")
    return names[0] if names else None
