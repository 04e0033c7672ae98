"""What the whole page tells about marks, which the network cannot see from close by."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from workbench.core.page import Box, Lattice, Mark, words_of
from workbench.scan.glyphs import INK_LEVEL
from workbench.scan.layout import are_full, bounds_of, sorts_of_marks
from workbench.scan.sorts import SORTS

_POINTS = [SORTS.index(point) for point in ".,:"]
_SMALL_SIGNS = [SORTS.index(sign) for sign in ".-:"]
_SURELY_SMALL = 0.8
_COLON_HEIGHT = 1.8  # times its width, at least
_STACKED = 0.6  # of the narrower one's width
_ITALIC_LEAN = 0.25
_FEW_EMPTY = 0.05
_MOSTLY_SINGLE = 0.7  # a form has one glyph in this share of its written cells
_WALL = 0.2  # of a cell's shorter side
_TOUCHING = 0.25  # of the taller one's height


def dust_among(marks: Sequence[Mark]) -> list[Mark]:
    """Points that stand in no word. The marks are in reading order."""
    alone = [word for word in words_of(marks) if all(map(_is_point, word.glyphs))]
    return [mark for word in alone for mark in word.glyphs]


def _is_point(mark: Mark) -> bool:
    return bool(mark.sorts) and sum(mark.sorts[sort] for sort in _POINTS) > 0.5


def with_colon_named(mark: Mark) -> Mark:
    """The network may box both dots of a colon, and yet call them a point."""
    if not mark.sorts or sum(mark.sorts[sort] for sort in _SMALL_SIGNS) < _SURELY_SMALL:
        return mark
    _, _, wide, tall = mark.box
    is_parted = not (mark.ink[len(mark.ink) // 2] >= INK_LEVEL).any()
    if is_parted and tall > _COLON_HEIGHT * wide:
        return replace(mark, sorts=tuple(float(sort == ":") for sort in SORTS))
    return mark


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
    return [cell for cell in _crowded_cells(marks) if _all_touch(cell)]


def scraps_of_walls(marks: Sequence[Mark], lattices: Sequence[Lattice]) -> list[Mark]:
    """In such a form, a slim mark on the side of a written cell is a piece of that side."""
    scraps = []
    for cell in _crowded_cells(marks):
        on_a_wall = [mark for mark in cell if _is_on_a_wall(mark, lattices)]
        if len(on_a_wall) < len(cell):
            scraps += on_a_wall
    return scraps


def _is_on_a_wall(mark: Mark, lattices: Sequence[Lattice]) -> bool:
    assert mark.table is not None and mark.cell is not None
    left, _, wide, tall = lattices[mark.table].box_of(*mark.cell)
    start = mark.box[0] - left
    stop = start + mark.box[2]
    wall = _WALL * min(wide, tall)
    return stop <= wall or start >= wide - wall


def _crowded_cells(marks: Sequence[Mark]) -> list[list[Mark]]:
    """The marks of each cell that has several, in tables where most cells have one."""
    tables: dict[int, dict[object, list[Mark]]] = defaultdict(lambda: defaultdict(list))
    for mark in marks:
        if mark.table is not None:
            tables[mark.table][mark.cell].append(mark)
    found = []
    for cells in tables.values():
        crowded = [cell for cell in cells.values() if len(cell) > 1]
        if len(crowded) <= (1 - _MOSTLY_SINGLE) * len(cells):
            found += crowded
    return found


def _all_touch(marks: list[Mark]) -> bool:
    bounds = bounds_of(marks)
    left, top, right, bottom = bounds[bounds[:, 0].argsort()].T
    gaps = [left[1:] - right[:-1], top[1:] - bottom[:-1], top[:-1] - bottom[1:]]
    return bool(max(gap.max() for gap in gaps) <= _TOUCHING * (bottom - top).max())
