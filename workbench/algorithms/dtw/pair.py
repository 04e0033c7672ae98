"""DTW of one pair at full precision, with its path. Matrices are computed only when asked for."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench.algorithms.dtw.batch import warp_distances
from workbench.algorithms.dtw.options import DtwOptions, options_from, require_same_channels
from workbench.algorithms.dtw.recurrence import (
    Rules,
    Workspace,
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
_STARTS_AT_ONCE = 256  # start points of a cyclic reference that are tried in one batch
_NO_STATE = np.empty(0)


@dataclass
class DtwResult:
    """The best alignment of two series a and b, as `dtw_align` returns it.

    Attributes
    ----------
    distance : float
        The DTW distance. It is infinite if the constraints leave no path.
    path : ndarray of int, shape (steps, 2)
        The matched indices (i into a, j into b), from (0, 0) to the two last points. It is empty
        if there is no path.
    shift : int
        Under `cyclic`, the point at which b was started: the path and the matrices then refer to
        ``np.roll(b, -shift, axis=0)``. Otherwise 0.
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
        """This alignment as evidence, its matrices thinned to at most `side` rows and columns.

        `channels` records which channels of the original series were aligned.
        """
        a, b, rules = self._pair
        stride = math.ceil(max(len(a), len(b)) / side)
        local, summed, band = _matrices(a, b, rules, stride)
        return Warping(
            channels=channels,
            distance=self.distance,
            path=self.path,
            step_costs=self.step_costs,
            distance_matrix=local,
            cost_matrix=summed,
            stride=stride,
            band=band,
            shift=self.shift,
        )

    def __repr__(self) -> str:
        return f"DtwResult(distance={self.distance:.6g}, path of {len(self.path)} steps)"


def dtw_align(a: Any, b: Any, radius: int | None = None, **options: Any) -> DtwResult:
    """Align two series by dynamic time warping, and give the distance and the path.

    Parameters
    ----------
    a, b : array_like, shape (time,) or (time, channel)
        Finite real values. The lengths may differ, but not the numbers of channels.
    radius : int, optional
        Sakoe-Chiba band: point i may be matched with point j only if |i − j| ≤ radius. For
        unequal lengths, the band is widened on one side by their difference, so that it always
        holds a path. By default there is no band.
    cost : {"squared", "absolute", "euclidean", "circular"}, default "squared"
        The cost of matching two points: the sum over channels of their squared differences, the
        sum of their absolute differences, their Euclidean distance, or the sum of their
        differences as angles, taken the shorter way round.
    period : float, default 2π
        A full turn, for the circular cost.
    steps : {"symmetric1", "symmetric2"}, default "symmetric1"
        The step pattern. "symmetric2" counts the cost of a diagonal step twice; the first cell
        counts once in both.
    itakura : float, optional
        Keep the path inside the Itakura parallelogram of this steepest slope, from 1 to 100.
    slope_limit : int, optional
        The most points that any one point may be matched with, from 1 to 100.
    derivative : bool, default False
        Derivative DTW: match local slopes (Keogh and Pazzani's estimate) instead of values.
    weight : float, optional
        Weighted DTW: the steepness g, from 0 to 10. For series of lengths n and m, the cost of
        cell (i, j) is multiplied by 1 / (1 + exp(−g (|i − j| − max(n, m) / 2))).
    normalise : bool, default False
        Divide the summed cost by the sum of the two lengths, before any root is taken.
    cyclic : bool, default False
        Try every point of `b` as its start and keep the best, for closed outlines.
    independent : bool, default False
        Must be False, as each channel would have a path of its own. Align the channels one at a
        time, or use `dtw_matrix` for the distance alone.

    Returns
    -------
    DtwResult
        Its `distance` is a float, and its `path` a (steps, 2) array of the matched indices into
        `a` and `b`. If the constraints leave no path, the distance is infinite and the path empty.
        Under `cyclic`, the path refers to ``np.roll(b, -shift, axis=0)``, for the result's `shift`.
        `distance_matrix` (local costs), `cost_matrix` (summed costs) and `step_costs` (along the
        path) are computed when they are read.

    Raises
    ------
    WorkbenchError
        If a series is empty, too long or not finite, the numbers of channels differ, or an option
        is unknown or out of range.

    See Also
    --------
    dtw_matrix : The distances between many series, much faster for each pair.

    Notes
    -----
    The distance is the least sum of costs along a path. With the squared cost it is the square
    root of that sum, as in tslearn and dtaidistance. It is computed in float64.

    Examples
    --------
    >>> import workbench as wb
    >>> result = wb.dtw_align([0, 1, 2], [0, 0, 1, 4])
    >>> result.distance
    2.0
    >>> result.path.tolist()
    [[0, 0], [0, 1], [1, 2], [2, 3]]
    """
    chosen = options_from(radius, options)
    if chosen.independent:
        raise WorkbenchError("Independent channels have a path each: align them one at a time")
    a = one_series(a, "first series")
    b = one_series(b, "second series")
    require_same_channels(a, b)
    shift = 0
    if options:
        a = chosen.prepared(SeriesBatch.of(a[None]))[0].values
        b = chosen.prepared(SeriesBatch.of(b[None]))[0].values
        if chosen.cyclic:
            shift = _best_start(a, b, chosen)
            b = np.roll(b, -shift, axis=0)
    rules = chosen.rules
    n, m = len(a), len(b)
    if n * m <= _STRIP_CELLS:
        distance, path, both = _trace(a, b, rules[:], _NO_STATE, 0, n, n - 1, m - 1)
    else:
        both = SeriesBatch.of([a, b]).values
        distance, path = _trace_in_strips(a, b, rules)
    if math.isnan(distance):
        raise not_finite("series")
    return DtwResult(distance, path, shift, both, n, rules)


def _best_start(a: np.ndarray, b: np.ndarray, options: DtwOptions) -> int:
    """The point at which to start the closed series b to bring it nearest to a."""
    fixed_start = DtwOptions(**{**options.model_dump(), "cyclic": False})
    query = [SeriesBatch.of(a[None])]
    steps = np.arange(len(b))
    distances = []
    for starts in chunks(len(b), _STARTS_AT_ONCE):
        rotations = SeriesBatch.of(b[(steps[starts, None] + steps) % len(b)])
        distances.append(warp_distances(query, [rotations], fixed_start)[0])
    return int(np.concatenate(distances).argmin())


def _trace_in_strips(a: np.ndarray, b: np.ndarray, rules: Rules) -> tuple[float, np.ndarray]:
    """The distance and path of a pair too long to hold the moves of every cell.

    A first pass keeps only the state at the top of each strip of rows. A second, from the bottom
    up, sweeps each strip again and follows the path through it.
    """
    strips = chunks(len(a), max(1, _STRIP_CELLS // len(b)))
    sweeps = 2 * len(strips)
    states = [np.empty(state_size.py_func(len(b), rules))]
    for done, strip in enumerate(strips[:-1]):
        report("Aligning", done, sweeps)
        states.append(states[-1].copy())
        _trace(a, b, rules[:], states[-1], strip.start, strip.stop, -1, -1)

    i = len(a) - 1
    j = len(b) - 1
    pieces = []
    distances = []
    for strip, state in zip(strips[::-1], states[::-1]):
        if i < strip.start:
            continue
        report("Aligning", sweeps - len(strips) * i // len(a), sweeps)
        distance, piece, _ = _trace(a, b, rules[:], state, strip.start, strip.stop, i, j)
        distances.append(distance)
        if not len(piece):
            return np.inf, piece
        if strip.start:  # the piece begins in a strip above, where the next one will end
            i, j = piece[0]
            piece = piece[1:]
        pieces.append(piece)
    return distances[0], np.concatenate(pieces[::-1])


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


@kernel
def _trace(
    a: np.ndarray, b: np.ndarray, fields: tuple[Any, ...], state: np.ndarray,
    top: int, bottom: int, i: int, j: int,
) -> tuple[float, np.ndarray, np.ndarray]:  # fmt: skip
    """Advance `state` through rows top..bottom, then walk back from (i, j) until out of them.

    `fields` are the rules as a plain tuple. An empty `state` is made here; i < 0 skips the walk.
    Returns the distance (NaN for bad values), the path, and a copy of the series, from which the
    matrices can be computed later even if the caller's arrays change.
    """
    rules = Rules(*fields)  # numba takes a plain tuple in a microsecond less than a named one
    n, channels = a.shape
    m = len(b)
    query = a.reshape(-1)
    block = b.reshape(-1)
    path = np.empty((n + m, 2), np.int64)
    both = np.empty((n + m, channels))
    a_is_finite = _copy_checked(query, both[:n].reshape(-1))
    b_is_finite = _copy_checked(block, both[n:].reshape(-1))
    if not (a_is_finite and b_is_finite):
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
    # One lane is never masked, so any array will do for its spans.
    work = Workspace(state, spans, lane_spans=weights, weights=weights, moves=moves)
    # The common cases get copies of the loop with their constants folded in.
    if is_plain(rules) and channels == 1:
        sweep(query, block, m, 1, plain_rules(), top, bottom, work, masked=False, traced=True)
    elif is_plain(rules) and channels == 2:
        sweep(query, block, m, 2, plain_rules(), top, bottom, work, masked=False, traced=True)
    else:
        sweep(query, block, m, channels, rules, top, bottom, work, masked=False, traced=True)

    end_is_unreached = bottom == n and state[m] == np.inf
    if not passable or end_is_unreached or i < 0:
        return np.inf, path[:0], both
    at = n + m  # the path is filled from its end
    while i >= 0:
        at -= 1
        path[at, 0] = i
        path[at, 1] = j
        if i < top:
            break
        move = moves[i - top, j - spans[i, 0]]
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
        if move <= 0:
            i -= 1
        if move >= 0:
            j -= 1
    return finished(state[m], n, m, rules), path[at:], both


@kernel
def _matrices(
    a: np.ndarray, b: np.ndarray, rules: Rules, stride: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every `stride`-th row and column of the local and summed costs, and the band."""
    n, channels = a.shape
    m = len(b)
    query = a.reshape(-1)
    block = b.reshape(-1)
    spans, weights, _ = _constraints(n, m, rules)
    shape = ((n - 1) // stride + 1, (m - 1) // stride + 1)
    local = np.empty(shape)
    summed = np.empty(shape)
    state = np.empty(state_size(m, rules))
    no_moves = np.empty((0, 0), np.int8)
    work = Workspace(state, spans, lane_spans=weights, weights=weights, moves=no_moves)
    reset(state, m, rules)
    for row in range(shape[0]):
        i = row * stride
        top = max(0, i - stride + 1)
        sweep(query, block, m, channels, rules, top, i + 1, work, masked=False, traced=False)
        for column in range(shape[1]):
            j = column * stride
            cost = local_cost(query, i, block, j, channels, weights, rules)
            store(local, row * shape[1] + column, cost)
            summed[row, column] = state[j + 1] if spans[i, 0] <= j <= spans[i, 1] else np.inf
    return local, summed, spans


@kernel
def _step_costs(a: np.ndarray, b: np.ndarray, rules: Rules, path: np.ndarray) -> np.ndarray:
    query = a.reshape(-1)
    block = b.reshape(-1)
    costs = np.empty(len(path))
    _, weights, _ = _constraints(len(a), len(b), rules)
    for step in range(len(path)):
        i = path[step, 0]
        j = path[step, 1]
        store(costs, step, local_cost(query, i, block, j, a.shape[1], weights, rules))
        if rules.doubled and step > 0:
            is_diagonal = i > path[step - 1, 0] and j > path[step - 1, 1]
            if is_diagonal:
                costs[step] *= 2
    return costs
