"""A result as JSON and plain arrays, which is how projects and the cache hold it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import BaseModel

from workbench.core.evidence import Table
from workbench.core.result import READING, Result, SplitKind
from workbench.core.spec import PipelineSpec, Protocol

_BY_POSITION = ("groups", "units")


class ResultEntry(BaseModel):
    """All of a result but its arrays."""

    labels: tuple[str, ...]
    split: SplitKind
    held_out: str
    spec: PipelineSpec | None
    protocol: Protocol
    data_name: str
    fingerprint: str
    plugins: str
    failures: dict[int, str]
    notes: tuple[str, ...]
    gate_table: Table | None
    random_accuracy: float | None
    cautious_accuracy: float | None
    seconds: float


def packed_result(result: Result) -> tuple[ResultEntry, dict[str, np.ndarray]]:
    arrays = {name: getattr(result, name) for name in ("readings", "ids", *_BY_POSITION)}
    present = {name: array for name, array in arrays.items() if array is not None}
    return ResultEntry.model_validate(vars(result)), present


def unpacked_result(entry: ResultEntry, arrays: Mapping[str, np.ndarray]) -> Result:
    """It raises ValueError if the two do not fit together."""
    readings = arrays["readings"].astype(READING, casting="equiv")
    ids = arrays["ids"]
    classes = np.maximum(readings["truth"], readings["predicted"])
    positions = np.maximum(readings["index"], readings["nearest"])
    if classes.max(initial=-1) >= len(entry.labels) or positions.max(initial=-1) >= len(ids):
        raise ValueError("a run names classes or samples that it lacks")
    by_position = {name: arrays[name] for name in _BY_POSITION if name in arrays}
    if any(array.shape != ids.shape for array in by_position.values()):
        raise ValueError("a run's groups do not match its samples")
    values: dict[str, Any] = dict(entry) | by_position
    return Result(readings=readings, ids=ids, **values)
