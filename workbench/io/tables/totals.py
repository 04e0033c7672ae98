"""A row of totals under a table, as spreadsheets add it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.io.tables.cells import is_number
from workbench.io.tables.table import Table

_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)
_LEAST_ADDENDS = 3


def without_a_total(table: Table) -> Table:
    """A last row that adds up the others is no sample. It may say "Total", or nothing."""
    if len(table) < 3:
        return table
    cells = ["" if cell is None else str(cell).strip() for cell in table.frame.row(-1)]
    words = [cell for cell in cells if cell and not is_number(cell)]
    places = [place for place, cell in enumerate(cells) if is_number(cell)]
    if not places or len(words) > 1:
        return table
    is_a_total = _is_a_named_total if words else _is_a_bare_total
    with suppress(WorkbenchError):  # a bad cell is reported when the values are read
        if is_a_total(table, cells, places):
            phrase = f"the total in line {table.lines[-1]} passed over"
            others = table.take(np.arange(len(table) - 1))
            return replace(others, passed_over=(*table.passed_over, phrase))
    return table


def _is_a_named_total(table: Table, cells: Sequence[str], places: Sequence[int]) -> bool:
    column = next((place for place, cell in enumerate(cells) if _SUMMARY.fullmatch(cell)), None)
    if column is None or np.sum(table.texts(column) == cells[column]) > 1:
        return False
    values = table.numbers(places).astype(np.float64)
    sums = np.nansum(values[:-1], 0)
    is_sum = np.isclose(values[-1], sums, rtol=1e-3, atol=1e-2)
    is_mean = np.isclose(values[-1], sums / (len(table) - 1), rtol=1e-2, atol=1e-2)
    return bool(is_sum.all() or is_mean.all())


def _is_a_bare_total(table: Table, cells: Sequence[str], places: Sequence[int]) -> bool:
    """Only sums of many values count, in several columns. The largest is tried first, for speed."""
    largest = max(places, key=lambda place: len(cells[place]))
    for tried in ([largest], places):
        values = table.numbers(tried).astype(np.float64)
        if not np.allclose(values[-1], np.nansum(values[:-1], 0), rtol=1e-6, atol=1e-9):
            return False
    addends = np.count_nonzero(values[:-1], axis=0)
    return bool(np.count_nonzero(addends >= _LEAST_ADDENDS) >= _LEAST_ADDENDS)
