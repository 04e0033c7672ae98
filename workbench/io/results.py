"""A result as JSON and plain arrays, which is how projects and the cache hold it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import BaseModel

from workbench.core.evidence import Table
from workbench.core.result import READING, Result, SplitKind, blank_readings
from workbench.core.spec import PipelineSpec, Protocol

_CLASSES = ("truth", "predicted", "runner_up", "ungated", "leaders")
_LATER_FIELDS = ("score", "leaders")  # projects before version 4 lack them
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
    name: str = ""
    meaning: str = ""


def packed_result(result: Result) -> tuple[ResultEntry, dict[str, np.ndarray]]:
    arrays = {name: getattr(result, name) for name in ("readings", "ids", "scores", *_BY_POSITION)}
    present = {name: array for name, array in arrays.items() if array is not None}
    return ResultEntry.model_validate(vars(result)), present


def unpacked_result(entry: ResultEntry, arrays: Mapping[str, np.ndarray]) -> Result:
    """It raises ValueError if the two do not fit together."""
    readings = readings_in(arrays["readings"])
    ids = arrays["ids"]
    classes = np.column_stack([readings[name] for name in _CLASSES])
    positions = np.maximum(readings["index"], readings["nearest"])
    if classes.max(initial=-1) >= len(entry.labels) or positions.max(initial=-1) >= len(ids):
        raise ValueError("a run names classes or samples that it lacks")
    by_position = {name: arrays[name] for name in _BY_POSITION if name in arrays}
    if any(array.shape != ids.shape for array in by_position.values()):
        raise ValueError("a run's groups do not match its samples")
    scores = arrays.get("scores")
    if scores is not None and scores.shape != (len(readings), len(entry.labels)):
        raise ValueError("a run's scores do not match its samples")
    values: dict[str, Any] = dict(entry) | by_position
    return Result(readings=readings, ids=ids, scores=scores, **values)


def readings_in(stored: np.ndarray) -> np.ndarray:
    """It raises ValueError or TypeError for an array that holds no readings."""
    if stored.dtype.names is None or stored.ndim != 1:
        raise ValueError("a run has no readings")
    readings = blank_readings(len(stored))
    for name in READING.names or ():
        if name in stored.dtype.names or name not in _LATER_FIELDS:
            np.copyto(readings[name], stored[name], casting="equiv")
    return readings
