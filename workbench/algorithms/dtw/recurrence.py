"""The DTW recurrence, written once over lanes: 64 references in float32, or one in float64.

One cell waits for its left neighbour, so a single pair cannot fill a vector unit; 64 pairs can.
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


class Rules(NamedTuple):
    """DtwOptions as kernels take them."""

    cost: int
    period: float
    doubled: bool
    radius: int  # -1: no band
    itakura: float  # 0: none
    slope_limit: int  # 0: none
    weight: float  # -1: none
    cyclic: bool
    normalise: bool


@inlined
def is_plain(rules: Rules) -> bool:
    return rules.cost == SQUARED and not (rules.doubled or rules.slope_limit or rules.weight >= 0)


@inlined
def plain_rules() -> Rules:
    """Constants that `sweep` folds down to the textbook loop. It never reads the band from here."""
    return Rules(SQUARED, 0.0, False, -1, 0.0, 0, -1.0, False, False)


@inlined
def row_span(i: int, n: int, m: int, rules: Rules) -> tuple[int, int]:
    """First and last allowed column of row i; first > last leaves no path. Both never decrease."""
    first, last = 0, m - 1
    if rules.radius >= 0:
        first = max(first, i - rules.radius - max(0, n - m))
        last = min(last, i + rules.radius + max(0, m - n))
    if rules.itakura > 0:
        slope, remaining = rules.itakura, n - 1 - i
        first = max(first, math.ceil(max(i / slope, m - 1 - remaining * slope) - 1e-9))
        last = min(last, math.floor(min(i * slope, m - 1 - remaining / slope) + 1e-9))
    return first, last


@inlined
def logistic_weight(gap: int, n: int, m: int, rules: Rules) -> float:
    return 1 / (1 + math.exp(-rules.weight * (gap - max(n, m) / 2)))


@inlined
def finished(total: float, n: int, m: int, rules: Rules) -> float:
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
    """In vectors: a row of costs, then under a slope limit the open runs across and down."""
    return (m + 1) * (1 + rules.slope_limit)


@inlined
def reset(state: np.ndarray, m: int, rules: Rules) -> None:
    fill(state, state_size(m, rules), np.inf)
    store(state, 0, splat(state, 0))


@inlined
def _cheaper(best: Any, move: int, rival: Any, rival_move: int) -> tuple[Any, int]:
    return minimum(rival, best), rival_move if less(rival, best) else move


@inlined
def sweep(
    query: np.ndarray,
    block: np.ndarray,
    m: int,
    channels: int,
    rules: Rules,
    top: int,
    bottom: int,
    spans: np.ndarray,
    weights: np.ndarray,
    state: np.ndarray,
    masked: bool,
    lane_spans: np.ndarray,
    traced: bool,
    moves: np.ndarray,
) -> None:
    """Advance `state` through rows top..bottom; vector j + 1 is then the cost of column j.

    `masked` confines each lane to its own span, for references of unequal lengths. `traced` records
    in `moves` how each cell was reached: 0 diagonally, k > 0 across, k < 0 down. Under a slope
    limit, that is a diagonal step followed by a run of |k| steps.
    """
    far = splat(state, np.inf)
    limit = rules.slope_limit
    across = m + 1
    for i in range(top, bottom):
        first, last = spans[i, 0], spans[i, 1]
        diagonal, left = load(state, first), far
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
            best, move = diagonal, 0
            if limit:
                down = across + (j + 1) * limit
                for run in range(limit - 1, 0, -1):
                    from_left, from_up = load(state, across + run - 1), load(state, down + run - 1)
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
