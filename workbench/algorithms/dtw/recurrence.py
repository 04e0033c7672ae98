"""The DTW recurrence, shared by the batch and the single pair.

Each cell depends on its left neighbour, so one pair cannot use vector instructions, but many pairs
side by side can. The code works on the vectors of `workbench.algorithms.lanes`, which hold many
references in float32 or one in float64.

Throughout, the query has n points and gives the rows i; a reference has m points and gives the
columns j. A `block` holds the references, one to a lane.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from workbench.algorithms.jit import inlined
from workbench.algorithms.lanes import (
    absolute,
    fill,
    less,
    load,
    minimum,
    root,
    splat,
    store,
    where_less,
)

COSTS = ("squared", "absolute", "euclidean", "circular")
SQUARED, ABSOLUTE, EUCLIDEAN, CIRCULAR = range(4)
_EDGE_TOLERANCE = 1e-9  # keeps a cell that lies exactly on the Itakura parallelogram's edge


class Rules(NamedTuple):
    """DtwOptions as kernels take them."""

    cost: int  # an index into COSTS
    period: float
    doubled: bool  # a diagonal step costs double (symmetric2)
    radius: int  # -1: no band
    itakura: float  # 0: none
    slope_limit: int  # 0: none
    weight: float  # -1: none
    cyclic: bool
    normalise: bool


class Workspace(NamedTuple):
    """The arrays that `sweep` works in. One that is not needed may be any array of its type."""

    state: np.ndarray  # the latest row of summed costs; see `state_size`
    spans: np.ndarray  # [row, 2]: the first and last column that any lane allows
    lane_spans: np.ndarray  # vectors 2i and 2i + 1: each lane's own first and last column of row i
    weights: np.ndarray  # vector k: the WDTW weight of a cell with |i − j| = k
    moves: np.ndarray  # [row − top, column − first allowed column]: how each cell was reached


@inlined
def is_plain(rules: Rules) -> bool:
    """Whether the recurrence is the textbook one, with or without a band."""
    has_variant = rules.doubled or rules.slope_limit or rules.weight >= 0
    return rules.cost == SQUARED and not has_variant


@inlined
def plain_rules() -> Rules:
    """The textbook rules as constants, so that the compiler drops the other branches of `sweep`.

    A band still applies: `sweep` reads it from the workspace, not from the rules.
    """
    return Rules(
        cost=SQUARED,
        period=0.0,
        doubled=False,
        radius=-1,
        itakura=0.0,
        slope_limit=0,
        weight=-1.0,
        cyclic=False,
        normalise=False,
    )


@inlined
def row_span(i: int, n: int, m: int, rules: Rules) -> tuple[int, int]:
    """The first and last allowed column of row i. If first > last, there is no path.

    Neither decreases from one row to the next.
    """
    first = 0
    last = m - 1
    if rules.radius >= 0:
        first = max(first, i - rules.radius - max(0, n - m))
        last = min(last, i + rules.radius + max(0, m - n))
    if rules.itakura > 0:
        slope = rules.itakura
        rows_left = n - 1 - i
        left_edge = max(i / slope, m - 1 - rows_left * slope)
        right_edge = min(i * slope, m - 1 - rows_left / slope)
        first = max(first, math.ceil(left_edge - _EDGE_TOLERANCE))
        last = min(last, math.floor(right_edge + _EDGE_TOLERANCE))
    return first, last


@inlined
def logistic_weight(gap: int, n: int, m: int, rules: Rules) -> float:
    """WDTW's weight for matching two points whose indices are `gap` apart."""
    return 1 / (1 + math.exp(-rules.weight * (gap - max(n, m) / 2)))


@inlined
def finished(total: float, n: int, m: int, rules: Rules) -> float:
    """The distance, given the summed cost of the best path."""
    if rules.normalise:
        total /= n + m
    return math.sqrt(total) if rules.cost == SQUARED else total


@inlined
def local_cost(
    query: np.ndarray,
    i: int,
    block: np.ndarray,
    j: int,
    channels: int,
    weights: np.ndarray,
    rules: Rules,
) -> Any:
    """The cost of matching query point i with point j of each reference, as a vector."""
    total = splat(block, 0)
    for channel in range(channels):
        gap = splat(block, query[np.uintp(i * channels + channel)])
        gap = gap - load(block, j * channels + channel)
        if rules.cost == ABSOLUTE:
            total = total + absolute(gap)
        elif rules.cost == CIRCULAR:
            total = total + minimum(absolute(gap), splat(block, rules.period) - absolute(gap))
        else:
            total = total + gap * gap
    if rules.cost == EUCLIDEAN:
        total = root(total)
    if rules.weight >= 0:
        total = total * load(weights, abs(i - j))
    return total


@inlined
def state_size(m: int, rules: Rules) -> int:
    """How many vectors the state of `sweep` takes.

    It is one row of summed costs. Under a slope limit, there follow the costs of the unfinished
    runs of steps across, and then those of the runs down each column.
    """
    return (m + 1) * (1 + rules.slope_limit)


@inlined
def reset(state: np.ndarray, m: int, rules: Rules) -> None:
    """Set the state to what it is above the first row, where only the corner can be reached."""
    fill(state, state_size(m, rules), np.inf)
    store(state, 0, splat(state, 0))


@inlined
def _cheaper(best: Any, move: int, rival: Any, rival_move: int) -> tuple[Any, int]:
    """The lower of two costs, with its move. A tie keeps the first."""
    return minimum(rival, best), (rival_move if less(rival, best) else move)


@inlined
def sweep(
    query: np.ndarray,
    block: np.ndarray,
    m: int,
    channels: int,
    rules: Rules,
    top: int,
    bottom: int,
    work: Workspace,
    masked: bool,
    traced: bool,
) -> None:
    """Advance `work.state` through rows top..bottom; vector j + 1 is then the cost of column j.

    `masked` confines each lane to its own span, for references of unequal lengths. `traced` records
    in `work.moves` how each cell was reached: 0 diagonally, k > 0 across, k < 0 down. Under a slope
    limit, that is a diagonal step followed by a run of |k| steps.

    Callers pass constants where they can, to get a copy of the loop without the unused branches.
    """
    state, spans, lane_spans, weights, moves = work
    far = splat(state, np.inf)
    limit = rules.slope_limit
    across = m + 1  # where the runs across begin in the state
    for i in range(top, bottom):
        first = spans[i, 0]
        last = spans[i, 1]
        diagonal = load(state, first)
        left = far
        store(state, first, far)
        for run in range(limit):
            store(state, across + run, far)
        for j in range(first, last + 1):
            cost = local_cost(query, i, block, j, channels, weights, rules)
            if masked:
                column = splat(state, j)
                cost = where_less(column, load(lane_spans, 2 * i), far, cost)
                cost = where_less(load(lane_spans, 2 * i + 1), column, far, cost)
            up = load(state, j + 1)
            if rules.doubled and i + j > 0:
                diagonal = diagonal + cost
            best = diagonal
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
                store(state, across, diagonal + cost)
                store(state, down, diagonal + cost)
            else:
                best, move = _cheaper(best, move, up, -1)
                best, move = _cheaper(best, move, left, 1)
            left = best + cost
            store(state, j + 1, left)
            diagonal = up
            if traced:
                moves[np.uintp(i - top), np.uintp(j - first)] = move
