"""Ruled tables: rules that cross each other, as a lattice of corners."""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np

from workbench.algorithms.copies.links import linked
from workbench.core.page import Lattice
from workbench.scan.box_forms import lattice_of_boxes
from workbench.scan.rules import LEAST_CHANCE, Rule, traced, united

# Lengths are in the cells of the planes.
_REACH = 3.5  # a rule that stops this short of another still meets it
_NARROWEST_CELL = 6  # closer rules are one double rule
_NARROWEST_OPEN_CELL = 9
_FEWEST_CELLS = 60  # that the rules of the smallest table cover, each way
_NARROW_STRIP = 0.4  # of the usual gap between rules
_LEAST_MET = 0.5  # a rule of a table meets this share of those that run the other way
_LEAST_DRAWN = 0.3  # of the rules that cross a row or a column of a table
_CUT = 0.2  # a wall cuts a glyph if this share of the glyph lies beyond it
_MOST_CUT = 0.2  # where more of the glyphs are cut, the rules are just squared paper

Rules = list[Rule]


def find_lattices(
    planes: Sequence[np.ndarray], cell_side: float, bounds: np.ndarray
) -> list[Lattice]:
    """The tables that hold any of the glyphs, from the top of the page.

    `planes` mark the level rules and the upright ones, in cells of `cell_side` pixels of the page.
    `bounds` has the glyphs' left, top, right and bottom.
    """
    if min(np.count_nonzero(plane > LEAST_CHANCE) for plane in planes) < _FEWEST_CELLS:
        return []
    level = traced(planes[0])
    upright = traced(planes[1].T)
    if not (level and upright):
        return []
    centres = (bounds[:, :2] + bounds[:, 2:]) / 2 / cell_side
    lattices = []
    for crossing in _crossing_sets(level, upright):
        rows, columns = _trimmed(*crossing)
        if not (rows and columns):
            continue
        for some_rows, some_columns in product(_in_runs(rows, columns), _in_runs(columns, rows)):
            closed_rows = _undoubled(some_rows, centres)
            closed_columns = _undoubled(some_columns, centres[:, ::-1])
            if len(some_rows) == len(rows):
                closed_rows = _with_open_sides(closed_rows, some_columns, centres)
            if len(some_columns) == len(columns):
                closed_columns = _with_open_sides(closed_columns, some_rows, centres[:, ::-1])
            lattices.append(Lattice(_corners(closed_rows, closed_columns) * cell_side))
    strips = [lattice for lattice in lattices if lattice.shape[0] == 1]
    tables = [lattice for lattice in lattices if lattice.shape[0] > 1]
    tables += lattice_of_boxes(strips) or [strip for strip in strips if strip.shape[1] > 1]
    tables = [table for table in tables if table.shape[1] > 0]
    respected = [lattice for lattice in tables if _is_respected(lattice, bounds)]
    return sorted(respected, key=lambda lattice: lattice.box[1::-1])


def _corners(rows: Rules, columns: Rules) -> np.ndarray:
    """[row, column, (x, y)]: where the rules cross, or would if they were long enough."""
    x = np.tile([column.across.mean() for column in columns], (len(rows), 1))
    for _ in range(3):  # each round brings the point nearer to both
        y = np.array([row.at(along) for row, along in zip(rows, x)])
        x = np.array([column.at(along) for column, along in zip(columns, y.T)]).T
    return np.stack([x, y], -1)


def _meetings(rows: Rules, columns: Rules) -> np.ndarray:
    """[row, column]: whether the two rules meet."""

    def reaches(rules: Rules, along: np.ndarray) -> np.ndarray:
        starts, stops = np.array([(rule.start, rule.stop) for rule in rules]).T[..., None]
        return (starts - _REACH < along) & (along < stops + _REACH)

    corners = _corners(rows, columns)
    return reaches(rows, corners[..., 0]) & reaches(columns, corners[..., 1].T).T


def _crossing_sets(level: Rules, upright: Rules) -> list[tuple[Rules, Rules]]:
    rows, columns = np.nonzero(_meetings(level, upright))
    numbers = linked(len(level) + len(upright), rows, columns + len(level))
    of_level, of_upright = np.split(numbers, [len(level)])
    sets = []
    for number in np.unique(of_level[rows]):
        its_rows = [level[k] for k in np.flatnonzero(of_level == number)]
        its_columns = [upright[k] for k in np.flatnonzero(of_upright == number)]
        sets.append((_in_order(its_rows), _in_order(its_columns)))
    return sets


def _in_order(rules: Rules) -> Rules:
    """From first to last, with the pieces of one rule made one."""
    whole: Rules = []
    for rule in sorted(rules, key=lambda rule: -rule.length):
        middle = (rule.start + rule.stop) / 2
        gaps = [abs(other.at(middle) - rule.at(middle)) for other in whole]
        if min(gaps, default=np.inf) >= _NARROWEST_CELL:
            whole.append(rule)
        elif min(gaps) < _REACH:
            nearest = int(np.argmin(gaps))
            whole[nearest] = united([whole[nearest], rule])
    middle = (whole[0].start + whole[0].stop) / 2
    return sorted(whole, key=lambda rule: float(rule.at(middle)))


def _trimmed(rows: Rules, columns: Rules) -> tuple[Rules, Rules]:
    """Without the rules that merely touch the table. The loosest goes first."""
    meetings = _meetings(rows, columns)
    rows = list(rows)
    columns = list(columns)
    while rows and columns:
        of_rows = meetings.mean(1)
        of_columns = meetings.mean(0)
        if min(of_rows.min(), of_columns.min()) > _LEAST_MET:
            break
        if of_rows.min() < of_columns.min():
            del rows[of_rows.argmin()]
            meetings = np.delete(meetings, of_rows.argmin(), 0)
        else:
            del columns[of_columns.argmin()]
            meetings = np.delete(meetings, of_columns.argmin(), 1)
    return rows, columns


def _in_runs(rules: Rules, crossing: Rules) -> list[Rules]:
    """Parted where the crossing rules were only bridged, as between two tables side by side."""
    along = _corners(rules, crossing)[..., 1]
    middles = (along[:-1] + along[1:]) / 2
    drawn = np.mean([rule.is_drawn_at(points) for rule, points in zip(crossing, middles.T)], 0)
    starts = np.flatnonzero(drawn < _LEAST_DRAWN) + 1
    return [rules[start:stop] for start, stop in pairwise([0, *starts.tolist(), len(rules)])]


def _undoubled(rules: Rules, centres: np.ndarray) -> Rules:
    """With one rule for two that have only a narrow, empty strip between them."""
    if len(rules) < 3:
        return rules
    middle = (rules[0].start + rules[0].stop) / 2
    gaps = np.diff([rule.at(middle) for rule in rules])
    usual = np.quantile(gaps, 0.75)
    kept = [rules[0]]
    for (first, second), gap in zip(pairwise(rules), gaps):
        if gap < _NARROW_STRIP * usual and not _between(first, second, centres).any():
            kept[-1] = Rule(first.along, first.across + gap / 2)
        else:
            kept.append(second)
    return kept


def _between(first: Rule, second: Rule, centres: np.ndarray) -> np.ndarray:
    """Which of the points, as (along, across), lie in the strip between two rules."""
    along, across = centres.T
    is_beside = (first.start < along) & (along < first.stop)
    return is_beside & ((across > first.at(along)) != (across > second.at(along)))


def _with_open_sides(rules: Rules, crossing: Rules, centres: np.ndarray) -> Rules:
    """With a border where the crossing rules run on past the outermost one, round some writing.

    `centres` are the glyphs', as (along, across) for `rules`.
    """
    closed = list(rules)
    for outward, outermost, place in ((-1, rules[0], 0), (1, rules[-1], len(rules) + 1)):
        ends = np.array([rule.start if outward < 0 else rule.stop for rule in crossing])
        along = np.array([rule.at(end) for rule, end in zip(crossing, ends)])
        overhang = np.quantile(outward * (ends - outermost.at(along)), 0.25)
        border = Rule(outermost.along, outermost.across + outward * overhang)
        if overhang > _NARROWEST_OPEN_CELL and _between(outermost, border, centres).any():
            closed.insert(place, border)
    return closed


def _is_respected(lattice: Lattice, bounds: np.ndarray) -> bool:
    """Whether there is writing in it, and that keeps to its cells."""
    corners = bounds.reshape(-1, 2, 2)
    centres = corners.mean(1)
    cells = lattice.cells_at(centres)
    is_inside = cells[:, 0] >= 0
    if not is_inside.any():
        return False
    reach = (0.5 - _CUT) * (corners[:, 1] - corners[:, 0])
    is_cut = (lattice.cells_at(centres - reach) != lattice.cells_at(centres + reach)).any(1)
    return is_cut[is_inside].mean() < _MOST_CUT
