"""One pair at full precision, with its path. Matrices are computed only when asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench.algorithms.dtw.batch import warp_distances
from workbench.algorithms.dtw.options import DtwOptions, options_from, require_same_channels
from workbench.algorithms.dtw.recurrence import (
    Rules,
    finished,
    is_plain,
    local_cost,
    logistic_weight,
    plain_rules,
    reset,
    row_span,
    state_size,
    sweep,
)
from workbench.algorithms.jit import allocating, inlined, kernel
from workbench.algorithms.lanes import store
from workbench.algorithms.parallel import chunks
from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.core.evidence import Warping
from workbench.core.progress import report
from workbench.core.series import LARGEST_VALUE, SeriesBatch, not_finite, one_series

_STRIP_CELLS = 32_000_000  # moves held at once; a longer pair is traced back strip by strip
_NO_STATE = np.empty(0)


@dataclass
class DtwResult:
    """`path` is [step, 2]: indices into a and b, with b started at its point `shift` if cyclic.

    Where the constraints leave no path, it is empty and the distance is infinite.
    """

    distance: float
    path: np.ndarray
    shift: int
    _series: np.ndarray  # a copy of a, then of b
    _length: int  # of a
    _rules: Rules

    @property
    def _pair(self) -> tuple[np.ndarray, np.ndarray, Rules]:
        return self._series[: self._length], self._series[self._length :], self._rules

    @property
    def distance_matrix(self) -> np.ndarray:
        """The local cost of every cell, weighted under WDTW."""
        return self._full[0]

    @property
    def cost_matrix(self) -> np.ndarray:
        """The least summed cost up to every cell, before any root; infinite outside the band."""
        return self._full[1]

    @property
    def step_costs(self) -> np.ndarray:
        """What each step of the path adds to the last cell of the cost matrix."""
        return _step_costs(*self._pair, self.path)

    @cached_property
    def _full(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        a, b, rules = self._pair
        limits.require_within(len(a) * len(b), limits.MATRIX_CELLS, "matrix cells")
        return _matrices(a, b, rules, 1)

    def for_display(self, channels: tuple[int, ...], side: int = 600) -> Warping:
        a, b, rules = self._pair
        stride = -(-max(len(a), len(b)) // side)
        local, summed, band = _matrices(a, b, rules, stride)
        return Warping(
            channels, self.distance, self.path, self.step_costs, local, summed, stride, band,
            self.shift,
        )  # fmt: skip

    def __repr__(self) -> str:
        return f"DtwResult(distance={self.distance:.6g}, path of {len(self.path)} steps)"


def dtw_align(a: Any, b: Any, radius: int | None = None, **options: Any) -> DtwResult:
    """Align two [time] or [time, channel] series. `options` are the fields of `DtwOptions`."""
    chosen = options_from(radius, options)
    if chosen.independent:
        raise WorkbenchError("Independent channels have a path each: align them one at a time")
    a, b = one_series(a, "first series"), one_series(b, "second series")
    require_same_channels(a, b)
    shift = 0
    if options:
        a, b = (chosen.prepared(SeriesBatch.of(series[None]))[0].values for series in (a, b))
        if chosen.cyclic:
            shift = _best_start(a, b, chosen)
            b = np.roll(b, -shift, axis=0)
    rules, n, m = chosen.rules, len(a), len(b)
    if n * m <= _STRIP_CELLS:
        distance, path, both = _trace(a, b, rules[:], _NO_STATE, 0, n, n - 1, m - 1)
    else:
        both = SeriesBatch.of([a, b]).values
        distance, path = _trace_in_strips(a, b, rules)
    if distance != distance:
        raise not_finite("series")
    return DtwResult(distance, path, shift, both, n, rules)


def _best_start(a: np.ndarray, b: np.ndarray, options: DtwOptions) -> int:
    once = DtwOptions(**{**options.model_dump(), "cyclic": False})
    query, steps, distances = [SeriesBatch.of(a[None])], np.arange(len(b)), []
    for starts in chunks(len(b), 256):
        turned = SeriesBatch.of(b[(steps[starts, None] + steps) % len(b)])
        distances.append(warp_distances(query, [turned], once)[0])
    return int(np.concatenate(distances).argmin())


def _trace_in_strips(a: np.ndarray, b: np.ndarray, rules: Rules) -> tuple[float, np.ndarray]:
    """Keep only the state at the top of each strip, and sweep it again on the way back."""
    strips = chunks(len(a), max(1, _STRIP_CELLS // len(b)))
    states = [np.empty(state_size.py_func(len(b), rules))]
    for done, strip in enumerate(strips[:-1]):
        report("Aligning", done, 2 * len(strips))
        states.append(states[-1].copy())
        _trace(a, b, rules[:], states[-1], strip.start, strip.stop, -1, -1)
    i, j, pieces, distances = len(a) - 1, len(b) - 1, [], []
    for strip, state in zip(strips[::-1], states[::-1]):
        if i < strip.start:
            continue
        report("Aligning", 2 * len(strips) - len(strips) * i // len(a), 2 * len(strips))
        distance, piece, _ = _trace(a, b, rules[:], state, strip.start, strip.stop, i, j)
        distances.append(distance)
        if not len(piece):
            return np.inf, piece
        if strip.start:
            (i, j), piece = piece[0], piece[1:]
        pieces.append(piece)
    return distances[0], np.concatenate(pieces[::-1])


@allocating
def _constraints(n: int, m: int, rules: Rules) -> tuple[np.ndarray, np.ndarray, bool]:
    spans, weights, passable = np.empty((n, 2), np.int64), np.empty(max(n, m)), True
    for i in range(n):
        first, last = row_span(i, n, m, rules)
        spans[i, 0], spans[i, 1] = min(first, m), last
        passable &= first <= last
    if rules.weight >= 0:
        for gap in range(len(weights)):
            weights[gap] = logistic_weight(gap, n, m, rules)
    return spans, weights, passable


@inlined
def _copy_checked(values: np.ndarray, copy: np.ndarray) -> bool:
    inside = True
    for k in range(len(values)):
        copy[k] = values[k]
        inside &= abs(values[k]) < LARGEST_VALUE
    return inside


@kernel
def _trace(
    a: np.ndarray, b: np.ndarray, fields: tuple[Any, ...], state: np.ndarray,
    top: int, bottom: int, i: int, j: int,
) -> tuple[float, np.ndarray, np.ndarray]:  # fmt: skip
    """Advance `state` through rows top..bottom, then walk back from (i, j) until out of them.

    Returns the distance (NaN for bad values), the path, and a copy of the series, which keeps the
    lazy matrices true if the caller's arrays change.
    """
    rules = Rules(*fields)  # numba takes a plain tuple in a microsecond less than a named one
    (n, channels), m = a.shape, len(b)
    query, block = a.reshape(-1), b.reshape(-1)
    path, both = np.empty((n + m, 2), np.int64), np.empty((n + m, channels))
    if not (
        _copy_checked(query, both[:n].reshape(-1)) and _copy_checked(block, both[n:].reshape(-1))
    ):
        return np.nan, path[:0], both
    spans, weights, passable = _constraints(n, m, rules)
    if not len(state):
        state = np.empty(state_size(m, rules))
    if top == 0:
        reset(state, m, rules)
    widest = 0
    for row in range(top, bottom):
        widest = max(widest, spans[row, 1] - spans[row, 0] + 1)
    moves = np.empty((bottom - top, widest), np.int8)
    # fmt: off
    if is_plain(rules) and channels == 1:
        sweep(query, block, m, 1, plain_rules(), top, bottom, spans, weights, state,
              False, weights, True, moves)
    elif is_plain(rules) and channels == 2:
        sweep(query, block, m, 2, plain_rules(), top, bottom, spans, weights, state,
              False, weights, True, moves)
    else:
        sweep(query, block, m, channels, rules, top, bottom, spans, weights, state,
              False, weights, True, moves)
    # fmt: on
    if not passable or i < 0 or (bottom == n and state[m] == np.inf):
        return np.inf, path[:0], both
    at = n + m
    while i >= 0:
        at -= 1
        path[at, 0], path[at, 1] = i, j
        if i < top:
            break
        move = moves[i - top, j - spans[i, 0]]
        if rules.slope_limit:
            for _ in range(abs(move)):
                i, j, at = i - (move < 0), j - (move > 0), at - 1
                path[at, 0], path[at, 1] = i, j
            move = 0
        i, j = i - (move <= 0), j - (move >= 0)
    return finished(state[m], n, m, rules), path[at:], both


@kernel
def _matrices(
    a: np.ndarray, b: np.ndarray, rules: Rules, stride: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every `stride`-th row and column of the local and summed costs, and the band."""
    (n, channels), m = a.shape, len(b)
    query, block = a.reshape(-1), b.reshape(-1)
    spans, weights, _ = _constraints(n, m, rules)
    shape = ((n - 1) // stride + 1, (m - 1) // stride + 1)
    local, summed = np.empty(shape), np.empty(shape)
    state, no_moves = np.empty(state_size(m, rules)), np.empty((0, 0), np.int8)
    reset(state, m, rules)
    for row in range(shape[0]):
        i = row * stride
        sweep(query, block, m, channels, rules, max(0, i - stride + 1), i + 1, spans, weights, state,
              False, weights, False, no_moves)  # fmt: skip
        for column in range(shape[1]):
            j = column * stride
            cost = local_cost(query, i, block, j, channels, weights, rules)
            store(local, row * shape[1] + column, cost)
            summed[row, column] = state[j + 1] if spans[i, 0] <= j <= spans[i, 1] else np.inf
    return local, summed, spans


@kernel
def _step_costs(a: np.ndarray, b: np.ndarray, rules: Rules, path: np.ndarray) -> np.ndarray:
    query, block, costs = a.reshape(-1), b.reshape(-1), np.empty(len(path))
    weights = _constraints(len(a), len(b), rules)[1]
    for step in range(len(path)):
        i, j = path[step, 0], path[step, 1]
        store(costs, step, local_cost(query, i, block, j, a.shape[1], weights, rules))
        if rules.doubled and step and i > path[step - 1, 0] and j > path[step - 1, 1]:
            costs[step] *= 2
    return costs
