"""What the whole page tells about marks, which the network cannot see from close by."""

from collections import defaultdict
from collections.abc import Sequence

from workbench.core.page import Mark, words_of
from workbench.scan.layout import bounds_of
from workbench.scan.sorts import SORTS

_POINTS = [SORTS.index(point) for point in ".,:"]
_MOSTLY_SINGLE = 0.7  # a form has one glyph in this share of its written cells
_TOUCHING = 0.06  # of the taller one's height


def dust_among(marks: Sequence[Mark]) -> list[Mark]:
    """Points that stand in no word. The marks are in reading order."""
    alone = [word for word in words_of(marks) if all(map(_is_point, word.glyphs))]
    return [mark for word in alone for mark in word.glyphs]


def _is_point(mark: Mark) -> bool:
    return sum(mark.sorts[sort] for sort in _POINTS) > 0.5


def pieces_in_cells(marks: Sequence[Mark]) -> list[list[Mark]]:
    """In a form with a glyph to a cell, marks that touch are one glyph of an unfamiliar script."""
    tables: dict[int, dict[object, list[Mark]]] = defaultdict(lambda: defaultdict(list))
    for mark in marks:
        if mark.table is not None:
            tables[mark.table][mark.cell].append(mark)
    pieces = []
    for cells in tables.values():
        crowded = [cell for cell in cells.values() if len(cell) > 1]
        if len(crowded) <= (1 - _MOSTLY_SINGLE) * len(cells):
            pieces += [cell for cell in crowded if _all_touch(cell)]
    return pieces


def _all_touch(marks: list[Mark]) -> bool:
    bounds = bounds_of(marks)
    left, top, right, bottom = bounds[bounds[:, 0].argsort()].T
    gaps = [left[1:] - right[:-1], top[1:] - bottom[:-1], top[:-1] - bottom[1:]]
    return bool(max(gap.max() for gap in gaps) <= _TOUCHING * (bottom - top).max())
