"""What the whole page tells about marks, which the network cannot see from close by."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from workbench.core.page import Box, Lattice, Mark, words_of
from workbench.scan.layout import are_full, bounds_of, sorts_of_marks
from workbench.scan.sorts import SORTS

_POINTS = [SORTS.index(point) for point in ".,:"]
_STACKED = 0.6  # of the narrower one's width
_ITALIC_LEAN = 0.25
_FEW_EMPTY = 0.05
_MOSTLY_SINGLE = 0.7  # a form has one glyph in this share of its written cells
_TOUCHING = 0.25  # of the taller one's height


def dust_among(marks: Sequence[Mark]) -> list[Mark]:
    """Points that stand in no word. The marks are in reading order."""
    alone = [word for word in words_of(marks) if all(map(_is_point, word.glyphs))]
    return [mark for word in alone for mark in word.glyphs]


def _is_point(mark: Mark) -> bool:
    return bool(mark.sorts) and sum(mark.sorts[sort] for sort in _POINTS) > 0.5


def stacked_signs(marks: Sequence[Mark]) -> list[list[Mark]]:
    """Points and bars above one another are one mark, such as a colon. The marks are in order."""
    stacks = []
    for _, line in groupby(marks, lambda mark: mark.line):
        stack: list[Mark] = []
        for mark in line:
            if not (stack and _are_stacked(stack[-1], mark)):
                stack = []
                stacks.append(stack)
            stack.append(mark)
    return [stack for stack in stacks if len(stack) > 1]


def _are_stacked(first: Mark, second: Mark) -> bool:
    (left, top, wide, tall), (other_left, other_top, other_wide, other_tall) = first.box, second.box
    shared = min(left + wide, other_left + other_wide) - max(left, other_left)
    rise = abs(top + tall / 2 - other_top - other_tall / 2)
    if shared + _ITALIC_LEAN * rise <= _STACKED * min(wide, other_wide):
        return False
    is_full = are_full(sorts_of_marks([first, second]))
    return not is_full.any() and (_is_point(first) or _is_point(second))


def gaps_in_forms(marks: Sequence[Mark], lattices: Sequence[Lattice]) -> list[Box]:
    """The insides of the few empty cells of a form that is otherwise full."""
    written = {(mark.table, mark.cell) for mark in marks}
    gaps = []
    for number, lattice in enumerate(lattices):
        cells = list(np.ndindex(lattice.shape))
        empty = [cell for cell in cells if (number, cell) not in written]
        if len(empty) <= _FEW_EMPTY * len(cells):
            for x, y, wide, tall in (lattice.box_of(*cell) for cell in empty):
                gaps.append((x + wide // 12, y + tall // 12, wide * 5 // 6, tall * 5 // 6))
    return gaps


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
