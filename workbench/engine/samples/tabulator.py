"""Gives a result its table. polars is slow to import, so that waits until the table is asked for."""

from typing import TYPE_CHECKING

from workbench.core.causes import Diagnosis
from workbench.core.result import Part, Result, Tabulator

if TYPE_CHECKING:
    import polars as pl


def _rows(result: Result, diagnosis: Diagnosis | None) -> pl.DataFrame:
    from workbench.engine.samples.table import table_for

    return table_for(result, diagnosis).frame[result.readings["index"].copy()]


def _parts(result: Result, column: str) -> list[Part]:
    from workbench.engine.samples.breakdown import parts_by
    from workbench.engine.samples.conditions import require_columns
    from workbench.engine.samples.table import table_for

    table = table_for(result)
    require_columns(table.frame, [column])
    return list(parts_by(result, table.bins(column)).values())


TABULATOR = Tabulator(_rows, _parts)
