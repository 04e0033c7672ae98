"""One pair at full precision, with its path. Matrices are computed only when asked for."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from workbench.algorithms.dtw import tracing
from workbench.algorithms.dtw.batch import warp_distances
from workbench.algorithms.dtw.options import DtwOptions, options_from, require_same_channels
from workbench.algorithms.dtw.recurrence import kernel_for, state_size
from workbench.algorithms.dtw.rules import SHARE
from workbench.algorithms.dtw.tracing import BEST_END, Window
from workbench.algorithms.parallel import chunks
from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.core.evidence import Warping
from workbench.core.progress import report
from workbench.core.series import SeriesBatch, not_finite, one_series

_STRIP_CELLS = 32_000_000  # moves held at once; a longer pair is traced back strip by strip
_STARTS_AT_ONCE = 256  # start points of a cyclic reference that are tried in one batch
_NO_STATE = np.empty(0)
_NO_PATH = np.empty((0, 2), np.int64)


class Matrices(NamedTuple):
    """Of a window of a pair's cells."""

    local: np.ndarray
    summed: np.ndarray
    band: np.ndarray  # [row of the whole, 2]: the first and last allowed column
    along: np.ndarray  # the summed cost at each step of a path
    steps: np.ndarray  # [row, column, (by the diagonal, from above, from the left, added)]


def matrices_of(
    a: np.ndarray,
    b: np.ndarray,
    options: DtwOptions,
    window: Window,
    path: np.ndarray = _NO_PATH,
    detailed: bool = False,
) -> Matrices:
    """For prepared float64 series. `steps` is filled only if `detailed`."""
    compute = kernel_for(tracing.matrices, options.rule)
    return Matrices(*compute(a, b, options.rules, options.rule, window, path, detailed))


@dataclass
class DtwResult:
    """The best alignment of two series a and b, as `dtw_align` returns it.

    Attributes
    ----------
    distance : float
        It is infinite if the constraints leave no path.
    path : ndarray of int, shape (steps, 2)
        The matched indices (i into a, j into b), from (0, 0) to the two last points, unless an end
        is open. It is empty if there is no path. `matches` has those that ERP and LCSS do not skip.
    shift : int
        Under `cyclic`, the point at which b was started: the path and the matrices then refer to
        ``np.roll(b, -shift, axis=0)``. Otherwise 0.
    """

    distance: float
    path: np.ndarray
    shift: int
    _series: np.ndarray  # a copy of a, then of b
    _length: int  # of a
    _options: DtwOptions

    @property
    def series(self) -> tuple[np.ndarray, np.ndarray]:
        """a and b as they were compared: as slopes under `derivative`, and b from its `shift`."""
        return self._series[: self._length], self._series[self._length :]

    @property
    def distance_matrix(self) -> np.ndarray:
        """The local cost of every cell, weighted under WDTW."""
        return self._full.local

    @property
    def cost_matrix(self) -> np.ndarray:
        """The least summed cost up to every cell, before any root; infinite outside the band."""
        return self._full.summed

    @property
    def step_costs(self) -> np.ndarray:
        """What each step of the path adds to the last cell of the cost matrix."""
        a, b = self.series
        if self._options.rule is None:
            return tracing.dtw_step_costs(a, b, self._options.rules, self.path)
        one_cell = Window(len(a) - 1, len(a), 0, 1)
        return np.diff(matrices_of(a, b, self._options, one_cell, self.path).along, prepend=0)

    @property
    def matches(self) -> np.ndarray:
        """The steps of the path at which two points are matched. ERP and LCSS skip others."""
        rules = self._options.rules
        if not (rules.skips and len(self.path)):
            return self.path
        if rules.ending == SHARE:
            return self.path[self.step_costs < 0]
        return self.path[np.diff(self.path, axis=0, prepend=self.path[:1] - 1).all(1)]

    @property
    def has_expected_alignment(self) -> bool:
        options = self._options
        return options.measure == "soft" and not options.open_end and len(self.path) > 0

    @property
    def expected_alignment(self) -> np.ndarray:
        """Under soft-DTW, the chance that the path goes through each cell."""
        if not self.has_expected_alignment:
            raise WorkbenchError("An expected alignment takes soft-DTW, with a path to the corner")
        gamma = self._options.gamma
        return tracing.expected_alignment(self.distance_matrix, self.cost_matrix, gamma)

    @cached_property
    def _full(self) -> Matrices:
        a, b = self.series
        limits.require_within(len(a) * len(b), limits.MATRIX_CELLS, "matrix cells")
        return matrices_of(a, b, self._options, Window(0, len(a), 0, len(b)))

    def for_display(self, channels: tuple[int, ...], side: int = 600) -> Warping:
        """This alignment as evidence, its matrices thinned to at most `side` rows and columns.

        `channels` records which channels of the original series were aligned.
        """
        a, b = self.series
        stride = math.ceil(max(len(a), len(b)) / side)
        local, summed, band, *_ = matrices_of(
            a, b, self._options, Window(0, len(a), 0, len(b), stride)
        )
        shows_chances = self.has_expected_alignment and stride == 1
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
            matches=self.matches,
            chances=self.expected_alignment if shows_chances else None,
        )

    def __repr__(self) -> str:
        return f"DtwResult(distance={self.distance:.6g}, path of {len(self.path)} steps)"


@dataclass
class ChannelResults:
    """What `dtw_align` returns where several channels are warped each alone.

    Attributes
    ----------
    distance : float
        The sum of theirs.
    channels : list of DtwResult
    """

    distance: float
    channels: list[DtwResult]

    @property
    def path(self) -> np.ndarray:
        raise WorkbenchError(
            "Independent channels have a path each. See `channels`, or give independent=False"
        )


def dtw_align(a: Any, b: Any, radius: int | None = None, **options: Any) -> Any:
    """Align two series by DTW or another elastic measure, and give the distance and the path.

    Parameters
    ----------
    a, b : array_like, shape (time,) or (time, channel)
        Finite real values. The lengths may differ, but not the numbers of channels.
    radius : int, optional
        Sakoe-Chiba band: point i may be matched with point j only if |i − j| ≤ radius. For
        unequal lengths, the band is widened on one side by their difference.
    **options
        `measure` with its parameters, `window`, `cost`, `period`, `steps`, `itakura`,
        `slope_limit`, `derivative`, `weight`, `normalise`, `open_begin`, `open_end`, `cyclic` and
        `independent`, as for `dtw_matrix`. `a` is the query, and `b` the reference.

    Returns
    -------
    DtwResult
        Its `distance` is a float, and its `path` a (steps, 2) array of the matched indices into
        `a` and `b`. If the constraints leave no path, the distance is infinite and the path empty.
        Under `cyclic`, the path refers to ``np.roll(b, -shift, axis=0)``, for the result's `shift`.
        `distance_matrix` (local costs), `cost_matrix` (summed costs) and `step_costs` (along the
        path) are computed when they are read, as is soft-DTW's `expected_alignment`. Soft-DTW's
        path takes the cheapest step each time. Several `independent` channels give a
        `ChannelResults`, with the `distance` and a DtwResult for each of its `channels`.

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
    a = one_series(a, "first series")
    b = one_series(b, "second series")
    require_same_channels(a, b)
    if not options:
        return _traced(a, b, chosen, 0)
    results = aligned(a, b, chosen)
    if len(results) == 1:
        return results[0]
    return ChannelResults(sum(result.distance for result in results), results)


def aligned(a: np.ndarray, b: np.ndarray, options: DtwOptions) -> list[DtwResult]:
    """One result for two [time, channel] arrays; or one for each channel, if they are independent."""
    both = (options.prepared(SeriesBatch.of(one_series(series)[None])) for series in (a, b))
    results = []
    for ours, theirs in zip(*both):
        shift = _best_start(ours.values, theirs.values, options) if options.cyclic else 0
        started = np.roll(theirs.values, -shift, axis=0) if shift else theirs.values
        results.append(_traced(ours.values, started, options, shift))
    return results


def _traced(a: np.ndarray, b: np.ndarray, options: DtwOptions, shift: int) -> DtwResult:
    n = len(a)
    rule = options.rule
    if n * len(b) <= _STRIP_CELLS:
        trace = tracing.trace if rule is None else kernel_for(tracing.trace, rule)
        distance, path, both = trace(a, b, options.rules[:], rule, _NO_STATE, 0, n, BEST_END)
    else:
        both = SeriesBatch.of([a, b]).values
        distance, path = _trace_in_strips(a, b, options)
    if math.isnan(distance):
        raise not_finite("series")
    return DtwResult(distance, path, shift, both, n, options)


def _best_start(a: np.ndarray, b: np.ndarray, options: DtwOptions) -> int:
    """The point at which to start the closed series b to bring it nearest to a."""
    fixed_start = options.but(cyclic=False)
    query = [SeriesBatch.of(a[None])]
    steps = np.arange(len(b))
    distances = []
    for starts in chunks(len(b), _STARTS_AT_ONCE):
        rotations = SeriesBatch.of(b[(steps[starts, None] + steps) % len(b)])
        distances.append(warp_distances(query, [rotations], fixed_start)[0])
    return int(np.concatenate(distances).argmin())


def _trace_in_strips(a: np.ndarray, b: np.ndarray, options: DtwOptions) -> tuple[float, np.ndarray]:
    """The distance and path of a pair too long to hold the moves of every cell.

    A first pass keeps only the state at the top of each strip of rows. A second, from the bottom
    up, sweeps each strip again and follows the path through it.
    """
    rules = options.rules
    rule = options.rule
    strips = chunks(len(a), max(1, _STRIP_CELLS // len(b)))
    sweeps = 2 * len(strips)
    states = [np.empty(state_size.py_func(len(b), rules))]
    for done, strip in enumerate(strips[:-1]):
        report("Aligning", done, sweeps)
        states.append(states[-1].copy())
        kernel_for(tracing.advance, rule)(a, b, rules, rule, states[-1], strip.start, strip.stop)

    trace = kernel_for(tracing.trace, rule)
    i = len(a) - 1
    j = BEST_END
    pieces = []
    distances = []
    for strip, state in zip(strips[::-1], states[::-1]):
        if i < strip.start:
            continue
        report("Aligning", sweeps - len(strips) * i // len(a), sweeps)
        distance, piece, _ = trace(a, b, rules[:], rule, state, strip.start, i + 1, j)
        distances.append(distance)
        if not len(piece):
            return np.inf, piece
        if strip.start:  # the piece begins in a strip above, where the next one will end
            i, j = piece[0].tolist()
            piece = piece[1:]
        pieces.append(piece)
    return distances[0], np.concatenate(pieces[::-1])
