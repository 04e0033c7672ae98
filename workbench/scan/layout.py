"""Reading order: lines, words and cells. Bounds are [glyph, (left, top, right, bottom)]."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.core.page import LabelledBox, Lattice, Mark
from workbench.scan.sorts import ANY_SCRIPT, SCRIPTS, SORTS

_SLOPE_SAMPLES = 200  # glyphs whose neighbours give the slope
_STEEPEST = 0.45
_SLOPE_AGREEMENT = 0.07  # radians
_SHARED_HEIGHT = 0.3  # a glyph goes on with a line if they share this much of their height
_SIGN_REACH = 1.5  # of a glyph's height: a sign this near to it is on its line
# A gap is a space if it is wider than a share of the text's height, and than a multiple of the
# line's usual gap if that is loose. Where even the usual gap is wide, each glyph is a word.
_PRINTED_SPACE = 0.4
_SPACE_BY_A_LETTER = 0.32  # letters are set closer than digits and points
_WRITTEN_SPACE = 0.75
_ROUND_A_WRITTEN_SIGN = 1.5  # times the space; a hand leaves room for a point
_SPACE_IN_GAPS = 2
_TIGHTLY_SET = 0.28
_SPACED_OUT = 0.6
_NARROWEST_DIGIT = 0.5
_EVEN_DIGITS = 0.06  # printed digits differ in height by no more than this, and a pixel
_STEADY_BASELINE = 0.045  # neighbours in print stand this level, or within a pixel


def bounds_of(marks: Sequence[Mark | LabelledBox]) -> np.ndarray:
    boxes = np.array([mark.box for mark in marks], np.float64).reshape(-1, 4)
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def centres_of(bounds: np.ndarray) -> np.ndarray:
    return (bounds[:, :2] + bounds[:, 2:]) / 2


def are_full(sorts: np.ndarray) -> np.ndarray:
    """Of [..., sort]: whether each is of a script, and so shows where its line is."""
    return sorts[..., : len(SCRIPTS)].sum(-1) > 0.5


def sorts_of_marks(marks: Sequence[Mark]) -> np.ndarray:
    """[mark, sort]. Where the finder has no view, every script is as likely."""
    return np.array([mark.sorts or ANY_SCRIPT for mark in marks]).reshape(-1, len(SORTS))


def slope_of_text(bounds: np.ndarray) -> float:
    """The median direction from each glyph to the next like it, in radians clockwise."""
    if len(bounds) < 4:
        return 0.0
    centres = centres_of(bounds)
    heights = bounds[:, 3] - bounds[:, 1]
    some = slice(None, None, 1 + len(bounds) // _SLOPE_SAMPLES)
    across = centres[:, 0] - centres[some, :1]
    down = centres[:, 1] - centres[some, 1:]
    height = heights[some, None]
    is_ahead = (across > 1.2 * height) & (np.abs(down) < _STEEPEST * across)
    is_alike = (heights < 1.5 * height) & (height < 1.5 * heights)
    distances = np.where(is_ahead & is_alike, np.hypot(across, 2 * down), np.inf)
    rows = np.flatnonzero(distances.min(1) < np.inf)
    nearest = distances[rows].argmin(1)
    slopes = np.arctan2(down[rows, nearest], across[rows, nearest])
    if len(slopes) < 3:
        return 0.0
    slope = float(np.median(slopes))
    return slope if np.median(np.abs(slopes - slope)) < _SLOPE_AGREEMENT else 0.0


def turning(slope: float) -> np.ndarray:
    """Points (x, y) times this matrix are as on the page with that slope undone."""
    return np.array([[np.cos(slope), -np.sin(slope)], [np.sin(slope), np.cos(slope)]])


def levelled(bounds: np.ndarray, slope: float) -> np.ndarray:
    """Boxes of the same size, at their centres' places once the slope is undone."""
    centres = centres_of(bounds)
    return bounds + np.tile(centres @ turning(slope) - centres, 2)


def ordered(marks: Sequence[Mark], lattices: Sequence[Lattice], slope: float) -> list[Mark]:
    """In reading order, with each one's line, word, table and cell. A table's rows are lines."""
    on_page = bounds_of(marks)
    bounds = levelled(on_page, slope)
    sorts = sorts_of_marks(marks)
    is_full = are_full(sorts)
    places = _places(centres_of(on_page), lattices)
    holders = defaultdict(list)
    for number, place in enumerate(places):
        holders[place].append(number)
    loose = _in_lines(np.array(holders.pop(None, []), int), bounds, is_full)
    # Each block is some lines, and each line is some words. No table is broken into.
    blocks = [[_in_words(line, bounds, sorts, marks)] for line in loose]
    rows: dict[int, dict[int, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    for table, row, column in sorted(place for place in holders if place):
        for line in _in_lines(np.array(holders[table, row, column]), bounds, is_full):
            rows[table][row] += _in_words(line, bounds, sorts, marks)
    blocks += [list(table.values()) for table in rows.values()]
    blocks.sort(key=lambda block: np.median(bounds[np.concatenate(block[0])][:, [1, 3]].sum(1)))
    arranged = []
    for line_number, words in enumerate(line for block in blocks for line in block):
        for word_number, word in enumerate(words):
            for number in word.tolist():
                mark = replace(
                    marks[number], line=line_number, word=word_number, table=None, cell=None
                )
                if place := places[number]:
                    mark = replace(mark, table=place[0], cell=place[1:])
                arranged.append(mark)
    return arranged


def _places(centres: np.ndarray, lattices: Sequence[Lattice]) -> list[tuple[int, int, int] | None]:
    """The table, row and column of each point. Of two tables round it, the smaller has it."""
    places: list[tuple[int, int, int] | None] = [None] * len(centres)
    areas = [lattice.box[2] * lattice.box[3] for lattice in lattices]
    for table in np.argsort(areas)[::-1].tolist():
        for number, (row, column) in enumerate(lattices[table].cells_at(centres).tolist()):
            if row >= 0:
                places[number] = (table, row, column)
    return places


def _in_lines(members: np.ndarray, bounds: np.ndarray, is_full: np.ndarray) -> list[np.ndarray]:
    """Top to bottom, each left to right."""
    if len(members) < 2:
        return [members] if len(members) else []
    full = members[is_full[members]]
    lines = in_rows(full, bounds)
    line_of = {glyph: line for line in lines for glyph in line}
    apart: list[int] = []
    for sign in members[~is_full[members]].tolist():
        host = _host_of(bounds[sign], bounds[full])
        (apart if host is None else line_of[full[host]]).append(sign)
    lines += in_rows(np.array(apart, int), bounds)
    lines.sort(key=lambda line: (bounds[line, 1] + bounds[line, 3]).mean())
    # Typed characters may share one place, and then keep the order that they came in.
    return [np.array(line)[np.lexsort((line, bounds[line, 0] + bounds[line, 2]))] for line in lines]


def in_rows(members: np.ndarray, bounds: np.ndarray) -> list[list[int]]:
    """The members in rows, each from the left. A row follows its last boxes, so it may bend."""
    lines: list[list[int]] = []
    ends = np.empty((len(members), 2))  # each line's top and bottom, where it has got to
    for glyph in members[(bounds[members, 0] + bounds[members, 2]).argsort()].tolist():
        top, bottom = bounds[glyph, 1::2]
        tops, bottoms = ends[: len(lines)].T
        shared = np.minimum(bottoms, bottom) - np.maximum(tops, top)
        fits = shared > _SHARED_HEIGHT * np.minimum(bottoms - tops, bottom - top)
        if fits.any():
            line = int(np.where(fits, np.abs(tops + bottoms - top - bottom), np.inf).argmin())
            ends[line] = (ends[line] + (top, bottom)) / 2
            lines[line].append(glyph)
        else:
            ends[len(lines)] = top, bottom
            lines.append([glyph])
    return lines


def _host_of(sign: np.ndarray, glyphs: np.ndarray) -> int | None:
    """The glyph beside which a sign stands."""
    if not len(glyphs):
        return None
    heights = glyphs[:, 3] - glyphs[:, 1]
    across = np.maximum(glyphs[:, 0] - sign[2], sign[0] - glyphs[:, 2]).clip(0)
    down = np.maximum(glyphs[:, 1] - sign[3], sign[1] - glyphs[:, 3]).clip(0)
    distances = (across + 4 * down) / heights
    return int(distances.argmin()) if distances.min() < _SIGN_REACH else None


def _in_words(
    line: np.ndarray, bounds: np.ndarray, sorts: np.ndarray, marks: Sequence[Mark]
) -> list[np.ndarray]:
    if len(line) < 2:
        return [line]
    left, top, right, bottom = bounds[line].T
    is_full = are_full(sorts[line])
    measured = is_full if is_full.any() else ~is_full
    height = _ranked((bottom - top)[measured], 0.75)  # that of digits and capitals
    # A 1 is given as much room as any other digit. So is a point between two, as on a typewriter.
    is_digit = sorts[line, SCRIPTS.index("digit")] > 0.5
    has_room = is_digit.copy()
    has_room[1:-1] |= ~is_full[1:-1] & is_digit[:-2] & is_digit[2:]
    margins = has_room * np.maximum(_NARROWEST_DIGIT * height - (right - left), 0) / 2
    gaps = (left - margins)[1:] - np.maximum.accumulate(right + margins)[:-1]
    is_printed = _is_printed(bottom[measured], (bottom - top)[is_digit], height)
    space = (_PRINTED_SPACE if is_printed else _WRITTEN_SPACE) * height
    usual = _ranked(gaps, 0.4) if len(gaps) > 1 else 0
    if _TIGHTLY_SET * height < usual < _SPACED_OUT * height:
        space = max(space, _SPACE_IN_GAPS * usual)
    is_spaced = gaps > space
    if is_printed and usual <= _TIGHTLY_SET * height:
        is_letter = sorts[line, SCRIPTS.index("letter")] > 0.5
        is_spaced |= (is_letter[:-1] | is_letter[1:]) & (gaps > _SPACE_BY_A_LETTER * height)
    elif not is_printed:
        is_beside_a_sign = ~(is_full[:-1] & is_full[1:])
        is_spaced &= ~is_beside_a_sign | (gaps > _ROUND_A_WRITTEN_SIGN * space)
    for place, number in enumerate(line[1:].tolist()):
        if marks[number].spaced is not None:
            is_spaced[place] = marks[number].spaced
    return np.split(line, np.flatnonzero(is_spaced) + 1)


def _is_printed(bottoms: np.ndarray, digit_heights: np.ndarray, height: float) -> bool:
    """Whether a line's glyphs stand as level, and its digits are as even, as only type is."""
    steps = np.abs(np.diff(bottoms))
    if len(steps) and _ranked(steps, 0.5) >= max(_STEADY_BASELINE * height, 1.2):
        return False
    differences = np.abs(np.diff(digit_heights))
    return not len(differences) or _ranked(differences, 0.7) <= _EVEN_DIGITS * height + 1


def _ranked(values: np.ndarray, share: float) -> float:
    """A quantile, at a tenth of numpy's cost for a few values."""
    return np.sort(values)[int(share * len(values))]
