"""DTW of many queries against many references, cut into tiles for the threads.

The work is done in float32. A distance that float32 cannot resolve is computed again in float64.
"""

from typing import Any, NamedTuple

import numpy as np

from workbench.algorithms.dtw.options import DtwOptions, options_from, require_same_channels
from workbench.algorithms.dtw.recurrence import Rules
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


class _Tile(NamedTuple):
    """The part of the matrix that one task fills: rows top..bottom of some columns."""

    top: int
    bottom: int
    columns: np.ndarray


def dtw_matrix(
    queries: Any, references: Any, radius: int | None = None, **options: Any
) -> np.ndarray:
    """The dynamic time warping distance from every query to every reference.

    Parameters
    ----------
    queries, references : ndarray or list of array_like
        An array of shape (series, time) or (series, time, channel), or a list of series of any
        lengths, each of shape (time,) or (time, channel). The values must be finite, and all
        series must have the same number of channels.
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
        Try every point of each reference as its start and keep the best, for closed outlines.
    independent : bool, default False
        Warp each channel alone and add the distances. By default the channels share one path.

    Returns
    -------
    ndarray of float64, shape (len(queries), len(references))
        The distances. One is infinite where `itakura` or `slope_limit` leaves no path.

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
    root of that sum, as in tslearn and dtaidistance.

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
    return warp_distances(
        chosen.prepared(SeriesBatch.of(queries, "queries")),
        chosen.prepared(SeriesBatch.of(references, "references")),
        chosen,
    )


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
    total = _joint_distances(queries[0], references[0], options.rules, candidates)
    for ours, theirs in zip(queries[1:], references[1:]):
        total += _joint_distances(ours, theirs, options.rules, candidates)
    # Independent channels come as a batch each, so the batches are counted as channels.
    require_same_channels(np.empty((0, len(queries))), np.empty((0, len(references))))
    return total


def _joint_distances(
    queries: SeriesBatch, references: SeriesBatch, rules: Rules, candidates: np.ndarray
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

    # A few long references would leave most lanes idle, yet fill the cache with them.
    are_few = out.shape[1] <= _FEW_REFERENCES
    are_long = len(theirs) > _LONG_REFERENCE * len(references)
    one_by_one = are_few and are_long and not rules.cyclic

    def run(tile: _Tile) -> None:
        top, bottom, columns = tile
        needs_redo = fill_tile(job, rules, top, bottom, columns, EXACT if one_by_one else FAST)
        if needs_redo:
            unresolved = out[top:bottom, columns] == REDO
            for row in np.flatnonzero(unresolved.any(1)):
                fill_tile(job, rules, top + row, top + row + 1, columns[unresolved[row]], EXACT)

    parallel_map(run, _tiles(queries, references, rules, candidates, 1 if one_by_one else LANES))
    return out


def _tiles(
    queries: SeriesBatch, references: SeriesBatch, rules: Rules, candidates: np.ndarray, lanes: int
) -> list[_Tile]:
    """Cut the job into tasks short enough to cancel, and long enough to repay a thread."""
    rows = len(queries)
    columns = candidates.shape[1]
    n = len(queries.values) / rows  # mean lengths
    m = len(references.values) / len(references)
    row_cells = m if rules.radius < 0 else min(m, 2 * rules.radius + 1 + abs(n - m))
    starts = m if rules.cyclic else 1
    pair_cells = n * row_cells * queries.values.shape[1] * starts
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
