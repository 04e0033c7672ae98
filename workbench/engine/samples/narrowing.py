"""The part of an evaluation that a condition picks."""

from dataclasses import replace

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.result import Result
from workbench.engine.samples.conditions import matching, names_in
from workbench.engine.samples.table import RUN_COLUMNS, sample_table, table_for


def worth_reading(dataset: Dataset, positions: np.ndarray, condition: str) -> np.ndarray:
    """Those that meet it; or all of them, if that depends on how they are read."""
    table = sample_table(dataset)
    holds = matching(table.frame, condition)
    of_a_run = [name for name in names_in(condition) if name.rstrip("′") in RUN_COLUMNS]
    if set(of_a_run) - set(table.own):
        return positions
    _require_some(holds[positions], condition)
    return positions[holds[positions]]


def where(result: Result, condition: str) -> Result:
    holds = matching(table_for(result).frame, condition)[result.readings["index"]]
    _require_some(holds, condition)
    return replace(result.narrowed(holds), held_out=f"{result.held_out}, where {condition}")


def _require_some(holds: np.ndarray, condition: str) -> None:
    if not holds.any():
        raise WorkbenchError(f"None of the tested samples has {condition}")
