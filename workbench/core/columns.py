"""The columns of a data set: arrays with a value for each sample."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from workbench.core.errors import WorkbenchError

Columns = Mapping[str, np.ndarray]

STANDARD_COLUMNS: dict[str, Any] = {
    "test": False,  # in the set's own test part
    "group": "",  # the font, page or writer
    "name": "",  # the file's name
    "excluded": False,  # kept in the set, but neither learnt nor tested
}
"""Every data set has these, filled with this value where nothing is known. It may have others."""

OWN = "own"
"""Where a set has this column, it tells the user's samples from the bundled ones beside them."""

TAG = "tag_"  # begins the name of a column that says which samples have one tag
NOTE = "note"  # the column of the user's notes


def column_of(name: str, values: Any, count: int) -> np.ndarray:
    """From a value for each sample, or one for all. Text is held as Python strings."""
    kind = type(STANDARD_COLUMNS[name]) if name in STANDARD_COLUMNS else None
    array = np.asarray(values, bool if kind is bool else None)
    if array.ndim and array.shape != (count,):
        raise WorkbenchError(f"{count:,} samples but a column {name!r} of shape {array.shape}")
    if kind is str or array.dtype.kind not in "biuf":
        array = as_text(array)
    return np.broadcast_to(array, count)


def unused_name(name: str, taken: Collection[str]) -> str:
    """With a prime for each time that it is taken already."""
    while name in taken:
        name += "′"
    return name


def with_standard_columns(columns: Mapping[str, Any], count: int) -> dict[str, np.ndarray]:
    complete = STANDARD_COLUMNS | dict(columns)
    return {name: column_of(name, values, count) for name, values in complete.items()}


def joined_columns(first: Columns, second: Columns) -> dict[str, np.ndarray]:
    """One table above the other. What only one of them has is left blank in the other."""
    joined = {}
    for name in {**first, **second}:
        known = first[name] if name in first else second[name]
        parts = [table.get(name, _blank(known, len(table["test"]))) for table in (first, second)]
        if (parts[0].dtype == object) != (parts[1].dtype == object):
            parts = [as_text(part) for part in parts]
        joined[name] = np.concatenate(parts)
    return joined


def _blank(like: np.ndarray, count: int) -> np.ndarray:
    if like.dtype in (object, bool):
        return np.full(count, "" if like.dtype == object else False, like.dtype)
    return np.full(count, np.nan)


def as_text(array: np.ndarray) -> np.ndarray:
    # Fixed-width text would make every row as long as the longest name, in every undo step.
    if array.dtype == object and set(map(type, array.ravel().tolist())) <= {str}:
        return array.copy()
    return array.astype(str).astype(object)
