"""The kernels for one pair, in float64: its path, and its matrices."""

from typing import Any, NamedTuple

import numpy as np

from workbench.algorithms.dtw.cells import Cell, local_cost
from workbench.algorithms.dtw.measures import steps_of
from workbench.algorithms.dtw.recurrence import (
    TRACED,
    UNTRACED,
    Pair,
    Workspace,
    reset,
    state_size,
    sweep,
)
from workbench.algorithms.dtw.rules import (
    Rules,
    finished,
    is_plain,
    logistic_weight,
    plain_rules,
    row_span,
)
from workbench.algorithms.jit import allocating, inlined, kernel
from workbench.algorithms.lanes import load, splat, store
from workbench.core.series import LARGEST_VALUE

BEST_END = -1  # in place of a column: the last, or under an open end the cheapest


class Window(NamedTuple):
    """Every `stride`-th row and column of a part of the matrix."""

    top: int
    bottom: int
    left: int
    right: int
    stride: int = 1


@allocating
def _constraints(n: int, m: int, rules: Rules) -> tuple[np.ndarray, np.ndarray, bool]:
    """The allowed columns of each row, the WDTW weights, and whether every row allows any."""
    spans = np.empty((n, 2), np.int64)
    weights = np.empty(max(n, m))
    passable = True
    for i in range(n):
        first, last = row_span(i, n, m, rules)
        spans[i, 0] = min(first, m)
        spans[i, 1] = last
        passable &= first <= last
    if rules.weight >= 0:
        for gap in range(len(weights)):
            weights[gap] = logistic_weight(gap, n, m, rules)
    return spans, weights, passable


@inlined
def _copy_checked(values: np.ndarray, copy: np.ndarray) -> bool:
    """Copy the values, and say whether all are finite and small enough to square."""
    inside = True
    for k in range(len(values)):
        copy[k] = values[k]
        inside &= abs(values[k]) < LARGEST_VALUE
    return inside


@inlined
def _sweep_pair(
    pair: Pair, rules: Rules, rule: Any, top: int, bottom: int, work: Workspace, tracing: int
) -> None:
    """The common cases get copies of the loop with their constants folded in."""
    query, block, m, channels = pair
    if rule is None and is_plain(rules) and channels == 1:
        sweep(Pair(query, block, m, 1), plain_rules(), rule, top, bottom, work, False, tracing)
    elif rule is None and is_plain(rules) and channels == 2:
        sweep(Pair(query, block, m, 2), plain_rules(), rule, top, bottom, work, False, tracing)
    else:
        sweep(pair, rules, rule, top, bottom, work, False, tracing)


@kernel
def trace(
    a: np.ndarray, b: np.ndarray, fields: tuple[Any, ...], rule: Any, state: np.ndarray,
    top: int, bottom: int, j: int,
) -> tuple[float, np.ndarray, np.ndarray]:  # fmt: skip
    """Advance `state` through rows top..bottom, then walk back from column j until out of them.

    `fields` are the rules as a plain tuple. An empty `state` is made here. Returns the distance
    (NaN for bad values), the path, and a copy of the series, from which the matrices can be
    computed later even if the caller's arrays change.
    """
    rules = Rules(*fields)  # numba takes a plain tuple in a microsecond less than a named one
    n, channels = a.shape
    m = len(b)
    pair = Pair(a.reshape(-1), b.reshape(-1), m, channels)
    path = np.empty((n + m, 2), np.int64)
    both = np.empty((n + m, channels))
    a_is_finite = _copy_checked(pair.query, both[:n].reshape(-1))
    b_is_finite = _copy_checked(pair.block, both[n:].reshape(-1))
    if not (a_is_finite and b_is_finite):
        return np.nan, path[:0], both
    spans, weights, passable = _constraints(n, m, rules)
    if not passable:
        return np.inf, path[:0], both

    widest = 0
    for row in range(top, bottom):
        if j != BEST_END:  # no cell to its right can be on the path
            spans[row, 1] = min(spans[row, 1], j)
        widest = max(widest, spans[row, 1] - spans[row, 0] + 1)
    if not len(state):
        state = np.empty(state_size(m, rules))
    # One lane is never masked, so any array will do for its spans.
    work = Workspace(state, spans, weights, weights, np.empty((bottom - top, widest), np.int8))
    if top == 0:
        reset(pair, rules, rule, work)
    _sweep_pair(pair, rules, rule, top, bottom, work, TRACED)

    if j == BEST_END:
        j = m - 1
        for column in range(spans[n - 1, 0] if rules.open_end else j, m):
            if state[column + 1] < state[j + 1]:
                j = column
    total = state[j + 1]
    if total == np.inf:
        return np.inf, path[:0], both
    start = _walk_back(work, rules, top, bottom - 1, j, path)
    return finished(total, n, m, rules), path[start:], both


@inlined
def _walk_back(work: Workspace, rules: Rules, top: int, i: int, j: int, path: np.ndarray) -> int:
    """Fill `path` from its end, with the first cell above `top` if any. Returns where it begins."""
    at = len(path)
    while i >= 0:
        at -= 1
        path[at, 0] = i
        path[at, 1] = j
        if i < top:
            break
        move = work.moves[i - top, j - work.spans[i, 0]]
        if rules.slope_limit:  # undo the run, and then the diagonal step that led to it
            for _ in range(abs(move)):
                if move < 0:
                    i -= 1
                else:
                    j -= 1
                at -= 1
                path[at, 0] = i
                path[at, 1] = j
            move = 0
        elif j == 0:  # points that are skipped at the start lie along the edge
            move = -1
        elif i == 0 and not rules.open_begin:
            move = 1
        if move <= 0:
            i -= 1
        if move >= 0:
            j -= 1
    return at


@kernel
def advance(
    a: np.ndarray, b: np.ndarray, rules: Rules, rule: Any, state: np.ndarray, top: int, bottom: int
) -> None:
    """As `trace`, without the walk."""
    pair = Pair(a.reshape(-1), b.reshape(-1), len(b), a.shape[1])
    spans, weights, _ = _constraints(len(a), len(b), rules)
    work = Workspace(state, spans, weights, weights, np.empty((0, 0), np.int8))
    if top == 0:
        reset(pair, rules, rule, work)
    _sweep_pair(pair, rules, rule, top, bottom, work, UNTRACED)


@kernel
def matrices(
    a: np.ndarray, b: np.ndarray, rules: Rules, rule: Any, window: Window, path: np.ndarray,
    detailed: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:  # fmt: skip
    """The window's local and summed costs, the band, and the summed cost at each step of a path.

    If `detailed`, the last result has [row, column, (the four results of the rule's `steps`)].
    """
    n, channels = a.shape
    m = len(b)
    top, bottom, left, right, stride = window
    pair = Pair(a.reshape(-1), b.reshape(-1), m, channels)
    spans, weights, _ = _constraints(n, m, rules)
    shape = ((bottom - top - 1) // stride + 1, (right - left - 1) // stride + 1)
    local = np.empty(shape)
    summed = np.empty(shape)
    steps = np.full((shape[0] if detailed else 0, shape[1], 4), np.inf)
    along = np.empty(len(path))
    state = np.empty(state_size(m, rules))
    above = state.copy()
    work = Workspace(state, spans, weights, weights, np.empty((0, 0), np.int8))
    reset(pair, rules, rule, work)
    step = 0
    for i in range(bottom):
        if detailed:
            for k in range(m + 1):
                above[k] = state[k]
        _sweep_pair(pair, rules, rule, i, i + 1, work, UNTRACED)
        while step < len(path) and path[step, 0] == i:
            along[step] = state[path[step, 1] + 1]
            step += 1
        if i < top or (i - top) % stride:
            continue
        row = (i - top) // stride
        for column in range(shape[1]):
            j = left + column * stride
            at = Cell(pair.query, pair.block, i, j, channels, weights, rules)
            place = row * shape[1] + column
            store(local, place, local_cost(at))
            is_allowed = spans[i, 0] <= j <= spans[i, 1]
            summed[row, column] = state[j + 1] if is_allowed else np.inf
            if detailed and is_allowed:
                found = steps_of(rule, at, load(above, j), load(above, j + 1), load(state, j))
                for k in range(4):
                    store(steps, 4 * place + k, found[k])
    return local, summed, spans, along, steps


@kernel
def dtw_step_costs(a: np.ndarray, b: np.ndarray, rules: Rules, path: np.ndarray) -> np.ndarray:
    """For DTW these need no sweep."""
    costs = np.empty(len(path))
    _, weights, _ = _constraints(len(a), len(b), rules)
    for step in range(len(path)):
        i = path[step, 0]
        j = path[step, 1]
        is_diagonal = step > 0 and i > path[step - 1, 0] and j > path[step - 1, 1]
        times = splat(costs, 2 if rules.doubled and is_diagonal else 1)
        at = Cell(a.reshape(-1), b.reshape(-1), i, j, a.shape[1], weights, rules)
        store(costs, step, times * local_cost(at))
    return costs


@kernel
def expected_alignment(local: np.ndarray, summed: np.ndarray, gamma: float) -> np.ndarray:
    """Soft-DTW's chance that the path goes through each cell, from the whole matrices."""
    n, m = summed.shape
    chances = np.zeros((n, m))
    chances[n - 1, m - 1] = 1
    for i in range(n - 1, -1, -1):
        for j in range(m - 1, -1, -1):
            arrival = summed[i, j] - local[i, j]
            for row, column in ((i - 1, j - 1), (i - 1, j), (i, j - 1)):
                if chances[i, j] > 0 and row >= 0 and column >= 0:
                    share = np.exp((arrival - summed[row, column]) / gamma)
                    chances[row, column] += chances[i, j] * share
    return chances


@kernel
def have_paths(lengths: np.ndarray, others: np.ndarray, rules: Rules) -> np.ndarray:
    """[length, other]: whether the band and the slope limit leave a path between such series."""
    found = np.empty((len(lengths), len(others)), np.bool_)
    for row, n in enumerate(lengths):
        for column, m in enumerate(others):
            too_steep = 0 < rules.slope_limit * min(n, m) < max(n, m)
            is_joined = not too_steep or rules.open_begin or rules.open_end
            reached = -1
            for i in range(n if rules.itakura > 0 else 0):
                first, last = row_span(i, n, m, rules)
                is_joined &= first <= min(last, reached + 1)
                reached = last
            found[row, column] = is_joined
    return found
