"""The sweep through a matrix of summed costs, shared by every measure, the batch and the pair.

Each cell depends on its left neighbour, so one pair cannot use vector instructions, but many pairs
side by side can. The code works on the vectors of `workbench.algorithms.lanes`, which hold many
references in float32 or one in float64. A `block` holds the references, one to a lane.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numba
import numpy as np

from workbench.algorithms.dtw.cells import Cell
from workbench.algorithms.dtw.measures import least_of, steps_of
from workbench.algorithms.dtw.rules import Rules
from workbench.algorithms.jit import inlined
from workbench.algorithms.lanes import fill, less, load, minimum, splat, store, where_less

UNTRACED, TRACED, TRACED_BY_LANE = range(3)


class Workspace(NamedTuple):
    """The arrays that `sweep` works in. One that is not needed may be any array of its type."""

    state: np.ndarray  # the latest row of summed costs; see `state_size`
    spans: np.ndarray  # [row, 2]: the first and last column that any lane allows
    lane_spans: np.ndarray  # vectors 2i and 2i + 1: each lane's own first and last column of row i
    weights: np.ndarray  # as in `Cell`
    moves: np.ndarray  # [row − top, column − first allowed column]: how each cell was reached


class Pair(NamedTuple):
    """What is swept."""

    query: np.ndarray
    block: np.ndarray
    m: int
    channels: int


def kernel_for(kernel: Any, rule: Any) -> Callable[..., Any]:
    """A plugin's rule is compiled afresh, since the cache on disk cannot tell when it changes."""
    is_built_in = rule is None or type(rule).__module__ == steps_of.__module__
    return kernel if is_built_in else _uncached(kernel)


@cache
def _uncached(kernel: Any) -> Callable[..., Any]:
    return numba.njit(nogil=True, error_model="numpy")(kernel.py_func)


@inlined
def state_size(m: int, rules: Rules) -> int:
    """How many vectors the state of `sweep` takes.

    It is one row of summed costs, with the border before it. Under a slope limit, there follow the
    costs of the unfinished runs of steps across, and then those of the runs down each column.
    """
    return (m + 1) * (1 + rules.slope_limit)


@inlined
def reset(pair: Pair, rules: Rules, rule: Any, work: Workspace) -> None:
    """Set the state to what it is above the first row. Often only the corner can be reached."""
    state = work.state
    far = splat(state, np.inf)
    fill(state, state_size(pair.m, rules), np.inf)
    border = splat(state, 0)
    store(state, 0, border)
    if rules.open_begin or rules.skips:
        for j in range(work.spans[0, 1] + 1):
            if not rules.open_begin:
                at = Cell(pair.query, pair.block, 0, j, pair.channels, work.weights, rules)
                _, _, by_left, added = steps_of(rule, at, far, far, border)
                border = by_left + added
            store(state, j + 1, border)


@inlined
def _cheaper(best: Any, move: int, rival: Any, rival_move: int) -> tuple[Any, int]:
    """The lower of two costs, with its move. A tie keeps the first."""
    return minimum(rival, best), (rival_move if less(rival, best) else move)


@inlined
def sweep(
    pair: Pair,
    rules: Rules,
    rule: Any,
    top: int,
    bottom: int,
    work: Workspace,
    masked: bool,
    tracing: int,
) -> None:
    """Advance `work.state` through rows top..bottom; vector j + 1 is then the cost of column j.

    `masked` confines each lane to its own span, for references of unequal lengths.

    TRACED records in `work.moves` how each cell was reached: 0 diagonally, k > 0 across, k < 0 down.
    Under a slope limit, that is a diagonal step followed by a run of |k| steps. TRACED_BY_LANE records
    two masks for each cell: the lanes in which above beat the diagonal, and the left beat both.

    Callers pass constants where they can, to get a copy of the loop without the unused branches.
    """
    query, block, m, channels = pair
    state, spans, lane_spans, weights, moves = work
    far = splat(state, np.inf)
    limit = rules.slope_limit if rule is None else 0
    across = m + 1  # where the runs across begin in the state
    for i in range(top, bottom):
        first = spans[i, 0]
        last = spans[i, 1]
        diagonal = load(state, first)
        left = far
        if rules.skips and first == 0:
            at = Cell(query, block, i, 0, channels, weights, rules)
            _, by_up, _, cost = steps_of(rule, at, far, diagonal, far)
            left = by_up + cost
        store(state, first, left)
        for run in range(limit):
            store(state, across + run, far)
        for j in range(first, last + 1):
            up = load(state, j + 1)
            at = Cell(query, block, i, j, channels, weights, rules)
            by_diagonal, by_up, by_left, cost = steps_of(rule, at, diagonal, up, left)
            if masked:
                column = splat(state, j)
                cost = where_less(column, load(lane_spans, 2 * i), far, cost)
                cost = where_less(load(lane_spans, 2 * i + 1), column, far, cost)
            best = by_diagonal
            move = 0
            if limit:
                down = across + (j + 1) * limit
                for run in range(limit - 1, 0, -1):
                    from_left = load(state, across + run - 1)
                    from_up = load(state, down + run - 1)
                    best, move = _cheaper(best, move, from_left, run)
                    best, move = _cheaper(best, move, from_up, -run)
                    store(state, across + run, from_left + cost)
                    store(state, down + run, from_up + cost)
                store(state, across, by_diagonal + cost)
                store(state, down, by_diagonal + cost)
            else:
                best, move = _cheaper(best, move, by_up, -1)
                if tracing == TRACED_BY_LANE:
                    moves[np.uintp(i - top), np.uintp(2 * (j - first))] = less(by_up, by_diagonal)
                    moves[np.uintp(i - top), np.uintp(2 * (j - first) + 1)] = less(by_left, best)
                _, move = _cheaper(best, move, by_left, 1)
                best = least_of(rule, at, by_diagonal, by_up, by_left)
            left = best + cost
            store(state, j + 1, left)
            diagonal = up
            if tracing == TRACED:
                moves[np.uintp(i - top), np.uintp(j - first)] = move
