"""DTW of many queries against many references, cut into tiles for the threads.

The work is done in float32. A distance that float32 cannot resolve is computed again in float64.
"""

from typing import Any, NamedTuple

import numpy as np

from workbench.algorithms.dtw.options import DtwOptions, options_from, require_same_channels
from workbench.algorithms.dtw.recurrence import kernel_for
from workbench.algorithms.dtw.rules import Rules
from workbench.algorithms.dtw.tile import EXACT, FAST, REDO, Job, fill_tile
from workbench.algorithms.jit import kernel
from workbench.algorithms.lanes import LANES
from workbench.algorithms.parallel import THREADS, chunks, parallel_map
from workbench.core import limits
from workbench.core.series import SeriesBatch

_CELLS_PER_TASK = 2e8  # about 10 ms
_CELLS_WORTH_A_THREAD = 2e6
_MOST_QUERIES_PER_TASK = 256
_PACKING_CELLS = 16  # laying out one reference point takes about as long as so many cells
_FEW_REFERENCES = 6
_LONG_REFERENCE = 1000  # points
_ROUNDING = 1e-6  # of the values' range: more than float32 can move a difference by


class _Tile(NamedTuple):
    """The part of the matrix that one task fills: rows top..bottom of some columns."""

    top: int
    bottom: int
    columns: np.ndarray


def dtw_matrix(
    queries: Any, references: Any = None, radius: int | None = None, **options: Any
) -> np.ndarray:
    """The distance from every query to every reference, by DTW or another elastic measure.

    Parameters
    ----------
    queries, references : ndarray or list of array_like
        An array of shape (series, time) or (series, time, channel), or a list of series of any
        lengths, each of shape (time,) or (time, channel). The values must be finite, and all
        series must have the same number of channels. Without `references`, the queries are
        compared with each other, and each pair is computed once.
    measure : {"dtw", "euclidean", "adtw", "msm", "twe", "erp", "lcss", "soft", "frechet"}
        The default is "dtw". An option that does not apply to the measure is an error.
    warp_penalty, c, nu, lmbda, g, epsilon, gamma : float
        The parameters of ADTW (1), MSM (1), TWE (0.001 and 1), ERP (0), LCSS (1) and soft-DTW (1),
        with aeon's names and defaults.
    radius : int, optional
        Sakoe-Chiba band: point i may be matched with point j only if |i − j| ≤ radius. For
        unequal lengths, the band is widened on one side by their difference, so that it always
        holds a path. By default there is no band.
    window : float, optional
        That radius as a share of the longer series, from 0 to 1.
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
    open_begin, open_end : bool, default False
        Match the whole query with a part of the reference, which may begin or end anywhere.
    cyclic : bool, default False
        Try every point of each reference as its start and keep the best, for closed outlines.
    independent : bool, default False
        Warp each channel alone and add the distances. By default the channels share one path,
        except under MSM.

    Returns
    -------
    ndarray of float64, shape (len(queries), len(references))
        The distances. One is infinite where `itakura` or `slope_limit` leaves no path, and
        under "euclidean" where the lengths differ.

    Raises
    ------
    WorkbenchError
        If a series is empty, too long or not finite, the numbers of channels differ, the matrix
        would be too large, or an option is unknown or out of range.

    See Also
    --------
    dtw_align : One pair at full precision, with its path.

    Notes
    -----
    A distance is the least sum of costs along a path. With the squared cost it is the square
    root of that sum, as in tslearn and dtaidistance. Soft-DTW takes no root, and can be negative.

    The work is shared among all cores and done mostly in float32, so a distance can differ from
    that of `dtw_align` by about one part in 10,000.

    Examples
    --------
    >>> import workbench as wb
    >>> wb.dtw_matrix([[0, 1, 2]], [[0, 0, 1, 2], [0, 1, 5]])
    array([[0., 3.]])
    >>> wb.dtw_matrix([[0, 1, 2]], [[1, 2, 3]], radius=0, cost="absolute")
    array([[3.]])
    """
    chosen = options_from(radius, options)
    ours = chosen.prepared(SeriesBatch.of(queries, "queries"))
    if references is None:
        return distances_within(ours, chosen)
    return warp_distances(ours, chosen.prepared(SeriesBatch.of(references, "references")), chosen)


def distances_within(series: list[SeriesBatch], options: DtwOptions) -> np.ndarray:
    """Between all of some series from `options.prepared`."""
    if not options.is_symmetric:
        return warp_distances(series, series, options)
    count = len(series[0])
    limits.require_within(count * count, limits.MATRIX_CELLS, "distances")
    order = np.argsort(series[0].lengths, kind="stable")  # so that a block has similar lengths
    is_sorted = bool((np.diff(order) > 0).all())
    total = _upper_distances(series[0] if is_sorted else series[0][order], options)
    for batch in series[1:]:
        total += _upper_distances(batch if is_sorted else batch[order], options)
    _mirror(total)
    return total if is_sorted else total[np.ix_(order.argsort(), order.argsort())]


def _upper_distances(batch: SeriesBatch, options: DtwOptions) -> np.ndarray:
    """The diagonal and all that is above it."""
    count = len(batch)
    everyone = np.arange(count)
    out = np.zeros((count, count))
    job = Job(batch.values, batch.offsets, batch.values, batch.offsets, everyone[None], out)
    pair_cells = _cells_of_a_pair(batch, batch, options.rules)
    tall = int(np.clip(_CELLS_PER_TASK / pair_cells / LANES, 1, _MOST_QUERIES_PER_TASK))
    # A block of references meets only the queries before its last, so few pairs come twice.
    tiles = [
        _Tile(down.start, down.stop, everyone[across])
        for across in chunks(count, LANES)[::-1]
        for down in chunks(across.stop - 1, tall)
    ]
    _fill(job, options, tiles, _are_few_and_long(batch, count), above_the_diagonal=True)
    np.fill_diagonal(out, distances_to_themselves(batch, options))
    return out


def distances_to_themselves(batch: SeriesBatch, options: DtwOptions) -> np.ndarray:
    """They are 0, unless the measure has a soft minimum."""
    out = np.zeros((len(batch), 1))
    if hasattr(options.rule, "least"):
        own = np.arange(len(batch))[:, None]
        job = Job(batch.values, batch.offsets, batch.values, batch.offsets, own, out)
        tiles = [_Tile(down.start, down.stop, own[0]) for down in chunks(len(batch), LANES)]
        _fill(job, options, tiles, exact=True)
    return out[:, 0]


@kernel
def _mirror(matrix: np.ndarray) -> None:
    for row in range(len(matrix)):
        for column in range(row):
            matrix[row, column] = matrix[column, row]


def warp_distances(
    queries: list[SeriesBatch],
    references: list[SeriesBatch],
    options: DtwOptions,
    candidates: np.ndarray | None = None,
) -> np.ndarray:
    """Distances between series from `options.prepared`.

    `candidates` picks references: one row for all queries, or a row for each.
    """
    if candidates is None:
        candidates = np.arange(len(references[0]))[None]
    limits.require_within(len(queries[0]) * candidates.shape[1], limits.MATRIX_CELLS, "distances")
    total = _joint_distances(queries[0], references[0], options, candidates)
    for ours, theirs in zip(queries[1:], references[1:]):
        total += _joint_distances(ours, theirs, options, candidates)
    # Independent channels come as a batch each, so the batches are counted as channels.
    require_same_channels(np.empty((0, len(queries))), np.empty((0, len(references))))
    return total


def _joint_distances(
    queries: SeriesBatch, references: SeriesBatch, options: DtwOptions, candidates: np.ndarray
) -> np.ndarray:
    """[query, candidate], with all channels warped along one path."""
    require_same_channels(queries.values, references.values)
    ours = queries.values
    theirs = references.values
    if ours.dtype != theirs.dtype:
        ours = ours.astype(np.float64, copy=False)
        theirs = theirs.astype(np.float64, copy=False)
    out = np.empty((len(queries), candidates.shape[1]))
    job = Job(ours, queries.offsets, theirs, references.offsets, candidates, out)
    exact = _are_few_and_long(references, out.shape[1]) and not options.cyclic
    tiles = _tiles(queries, references, options.rules, candidates, 1 if exact else LANES)
    _fill(job, options, tiles, exact)
    return out


def _are_few_and_long(references: SeriesBatch, count: int) -> bool:
    """They would leave most lanes idle, yet fill the cache with them."""
    return count <= _FEW_REFERENCES and len(references.values) > _LONG_REFERENCE * len(references)


def _fill(
    job: Job, options: DtwOptions, tiles: list[_Tile], exact: bool, above_the_diagonal: bool = False
) -> None:
    rules = options.rules
    rule = options.rule
    fill = kernel_for(fill_tile, rule)
    bracket = () if exact else _bracket(options, job)

    def run(tile: _Tile) -> None:
        top, bottom, columns = tile
        if bracket:
            fill(job, rules, bracket[0], top, bottom, columns, FAST)
            strict = job.out[top:bottom, columns]
            fill(job, rules, bracket[1], top, bottom, columns, FAST)
            unresolved = job.out[top:bottom, columns] != strict
        elif fill(job, rules, rule, top, bottom, columns, EXACT if exact else FAST):
            unresolved = job.out[top:bottom, columns] == REDO
        else:
            return
        if above_the_diagonal:
            unresolved &= columns > np.arange(top, bottom)[:, None]
        for row in np.flatnonzero(unresolved.any(1)):
            fill(job, rules, rule, top + row, top + row + 1, columns[unresolved[row]], EXACT)

    parallel_map(run, tiles)


def _bracket(options: DtwOptions, job: Job) -> tuple[Any, ...]:
    """Rounding could turn one of LCSS's matches. It has not, if these two rules agree."""
    if options.measure != "lcss":
        return ()
    highest = max(job.queries.max(), job.references.max())
    lowest = min(job.queries.min(), job.references.min())
    doubt = float(_ROUNDING * (highest - lowest) * np.sqrt(job.queries.shape[1]))
    return tuple(
        options.rule._replace(epsilon=options.epsilon + shift) for shift in (-doubt, doubt)
    )


def _cells_of_a_pair(queries: SeriesBatch, references: SeriesBatch, rules: Rules) -> float:
    n = len(queries.values) / len(queries)  # mean lengths
    m = len(references.values) / len(references)
    radius = rules.radius if rules.window < 0 else rules.window * max(n, m)
    row_cells = m if radius < 0 else min(m, 2 * radius + 1 + abs(n - m))
    starts = m if rules.cyclic else 1
    return n * row_cells * queries.values.shape[1] * starts


def _tiles(
    queries: SeriesBatch, references: SeriesBatch, rules: Rules, candidates: np.ndarray, lanes: int
) -> list[_Tile]:
    """Cut the job into tasks short enough to cancel, and long enough to repay a thread."""
    rows = len(queries)
    columns = candidates.shape[1]
    m = len(references.values) / len(references)
    pair_cells = _cells_of_a_pair(queries, references, rules)
    cells = columns * (rows * pair_cells + len(candidates) * m * _PACKING_CELLS)
    if cells < _CELLS_WORTH_A_THREAD:
        return [_Tile(0, rows, np.arange(columns))]

    pairs_per_task = rows * columns / max(THREADS, cells / _CELLS_PER_TASK)
    if len(candidates) == 1:  # all queries share the references
        order = _by_length(references.offsets, candidates[0])
        tall = min(rows, max(1, int(pairs_per_task / lanes)), _MOST_QUERIES_PER_TASK)
        wide = lanes * int(np.ceil(pairs_per_task / tall / lanes))
    else:
        order = np.arange(columns)
        tall = max(1, int(pairs_per_task / columns))
        wide = columns
    return [
        _Tile(down.start, down.stop, order[across])
        for across in chunks(columns, wide)
        for down in chunks(rows, tall)
    ]


@kernel
def _by_length(offsets: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The order of `members` by length (a counting sort), so that a block has similar lengths."""
    longest = 0
    for member in members:
        longest = max(longest, offsets[member + 1] - offsets[member])
    starts = np.zeros(longest + 2, np.int64)
    for member in members:
        starts[offsets[member + 1] - offsets[member] + 1] += 1
    for length in range(longest):
        starts[length + 1] += starts[length]
    order = np.empty(len(members), np.int64)
    for place, member in enumerate(members):
        length = offsets[member + 1] - offsets[member]
        order[starts[length]] = place
        starts[length] += 1
    return order
