"""A page's tables with their words: the ruled ones, and lines whose words plainly form columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.core.page import Lattice, Mark, PageTable, Word, lines_of, words_of
from workbench.scan.layout import (
    are_full,
    bounds_of,
    levelled,
    slope_of_text,
    sorts_of_marks,
    turning,
)

_GUTTER = 1.0  # of the text's height: a wider gap parts two columns
_WIDEST_LEADING = 5.0  # of the text's height: a wider gap between lines ends a table
_FEWEST_ROWS = 3
_LEAST_FILLED = 0.6  # of the cells


class _Entry(NamedTuple):
    """Words with no gutter between them, and their bounds on the levelled page."""

    words: list[Word]
    bounds: np.ndarray


def tables_of(marks: Sequence[Mark], lattices: Sequence[Lattice]) -> list[PageTable]:
    """From the top of the page. The marks are in reading order."""
    ruled = [ruled_table(lattice, number, marks) for number, lattice in enumerate(lattices)]
    unruled = _unruled([mark for mark in marks if mark.table is None])
    return sorted(ruled + unruled, key=lambda table: table.box[1::-1])


def _no_words(shape: tuple[int, int]) -> list[list[list[Word]]]:
    return [[[] for _ in range(shape[1])] for _ in range(shape[0])]


def ruled_table(lattice: Lattice, number: int, marks: Sequence[Mark]) -> PageTable:
    cells = _no_words(lattice.shape)
    for word in words_of([mark for mark in marks if mark.table == number]):
        if cell := word.glyphs[0].cell:
            cells[cell[0]][cell[1]].append(word)
    return PageTable(lattice, cells)


def _unruled(marks: Sequence[Mark]) -> list[PageTable]:
    lines = lines_of(marks)
    if len(lines) < _FEWEST_ROWS:
        return []
    slope = slope_of_text(bounds_of(marks)[are_full(sorts_of_marks(marks))])
    rows = [_entries(line, slope) for line in lines]
    tables = []
    start = 0
    while start < len(rows):
        stop = _end_of_table(rows, start)
        table = _table_of(rows[start:stop], slope)
        if table:
            tables.append(table)
        start = stop if table else start + 1
    return tables


def _entries(line: list[Word], slope: float) -> list[_Entry]:
    of_words = [_round(levelled(bounds_of(word.glyphs), slope)) for word in line]
    height = max(np.median([bounds[3] - bounds[1] for bounds in of_words]), 1)
    entries = [_Entry([line[0]], of_words[0])]
    for word, bounds in zip(line[1:], of_words[1:]):
        last = entries[-1]
        if bounds[0] - last.bounds[2] > _GUTTER * height:
            entries.append(_Entry([word], bounds))
        else:
            entries[-1] = _Entry([*last.words, word], _round(np.array([last.bounds, bounds])))
    return entries


def _round(bounds: np.ndarray) -> np.ndarray:
    return np.concatenate([bounds[:, :2].min(0), bounds[:, 2:].max(0)])


def _bounds_of(row: Sequence[_Entry]) -> np.ndarray:
    return np.array([entry.bounds for entry in row])


def _end_of_table(rows: list[list[_Entry]], start: int) -> int:
    """Past the last row that keeps to the columns so far. Its first and last have several entries."""
    if len(rows[start]) < 2:
        return start
    columns = _bounds_of(rows[start])[:, ::2]
    stop = start + 1
    for number in range(start + 1, len(rows)):
        above = _round(_bounds_of(rows[number - 1]))
        leading = _bounds_of(rows[number])[:, 1].min() - above[3]
        spans = _bounds_of(rows[number])[:, ::2]
        wider = _merged(np.vstack([columns, spans]))
        keeps_apart = all(_are_apart(some, wider) for some in (columns, spans))
        if leading > _WIDEST_LEADING * (above[3] - above[1]) or not keeps_apart:
            break
        columns = wider
        if len(spans) > 1:
            stop = number + 1
    return stop


def _merged(spans: np.ndarray) -> np.ndarray:
    """[span, (left, right)] from the left, with those that overlap made one."""
    spans = spans[spans[:, 0].argsort()]
    rights = np.maximum.accumulate(spans[:, 1])
    starts = np.flatnonzero(np.append(True, spans[1:, 0] > rights[:-1]))
    return np.stack([spans[starts, 0], np.maximum.reduceat(spans[:, 1], starts)], 1)


def _columns_of(spans: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.searchsorted(columns[:, 0], spans[:, 0], "right") - 1


def _are_apart(spans: np.ndarray, columns: np.ndarray) -> bool:
    """Whether each lies in a column of its own."""
    return len(set(_columns_of(spans, columns).tolist())) == len(spans)


def _table_of(rows: list[list[_Entry]], slope: float) -> PageTable | None:
    if len(rows) < _FEWEST_ROWS:
        return None
    spans = np.vstack([_bounds_of(row)[:, ::2] for row in rows])
    columns = _merged(spans)
    if len(spans) < _LEAST_FILLED * len(rows) * len(columns):
        return None
    cells = _no_words((len(rows), len(columns)))
    for row, its_cells in zip(rows, cells):
        for entry, column in zip(row, _columns_of(_bounds_of(row), columns).tolist()):
            its_cells[column] = entry.words
    heights = np.array([_round(_bounds_of(row))[1::2] for row in rows])
    margin = np.median(heights[:, 1] - heights[:, 0]) / 2
    corners = np.stack(np.meshgrid(_walls(columns, margin), _walls(heights, margin)), -1)
    return PageTable(Lattice(corners @ turning(-slope)), cells)


def _walls(spans: np.ndarray, margin: float) -> np.ndarray:
    between = (spans[:-1, 1] + spans[1:, 0]) / 2
    return np.concatenate([[spans[0, 0] - margin], between, [spans[-1, 1] + margin]])
