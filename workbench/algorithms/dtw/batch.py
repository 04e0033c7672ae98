"""DTW of many queries against many references, the references side by side in vector lanes.

The work is done in float32. A distance that float32 cannot resolve is computed again in float64.
"""

from typing import Any, NamedTuple

import numpy as np

from workbench.algorithms.dtw.options import DtwOptions, options_from, require_same_channels
from workbench.algorithms.dtw.recurrence import (
    CIRCULAR,
    SQUARED,
    Rules,
    Workspace,
    finished,
    is_plain,
    logistic_weight,
    plain_rules,
    reset,
    row_span,
    state_size,
    sweep,
)
from workbench.algorithms.jit import allocating, inlined, kernel
from workbench.algorithms.lanes import LANES, fill, load, scratch, splat, store, where_less, width
from workbench.algorithms.parallel import THREADS, chunks, parallel_map
from workbench.core import limits
from workbench.core.series import SeriesBatch

# Empty arrays whose type tells a kernel the precision to work at.
_FAST = np.empty(0, np.float32)
_EXACT = np.empty(0, np.float64)

_REDO = -1.0  # marks a distance that float32 cannot resolve
_RESOLVED_SHARE = 2e-3  # of the largest value: the least difference that float32 keeps well
_LEAST_TOTAL = 1e-30  # smaller sums are near float32's underflow

_CELLS_PER_TASK = 2e8  # about 10 ms
_CELLS_WORTH_A_THREAD = 2e6
_MOST_QUERIES_PER_TASK = 256
_PACKING_CELLS = 16  # laying out one reference point takes about as long as so many cells
_FEW_REFERENCES = 6
_LONG_REFERENCE = 1000  # points


class _Job(NamedTuple):
    """One matrix of distances to fill. The series are laid out as in a `SeriesBatch`."""

    queries: np.ndarray
    query_offsets: np.ndarray
    references: np.ndarray
    reference_offsets: np.ndarray
    candidates: np.ndarray  # the reference of each column: one row for all queries, or one each
    out: np.ndarray  # [query, column]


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
    job = _Job(ours, queries.offsets, theirs, references.offsets, candidates, out)

    # A few long references would leave most lanes idle, yet fill the cache with them.
    are_few = out.shape[1] <= _FEW_REFERENCES
    are_long = len(theirs) > _LONG_REFERENCE * len(references)
    one_by_one = are_few and are_long and not rules.cyclic

    def run(tile: _Tile) -> None:
        top, bottom, columns = tile
        needs_redo = _fill_tile(job, rules, top, bottom, columns, _EXACT if one_by_one else _FAST)
        if needs_redo:
            unresolved = out[top:bottom, columns] == _REDO
            for row in np.flatnonzero(unresolved.any(1)):
                _fill_tile(job, rules, top + row, top + row + 1, columns[unresolved[row]], _EXACT)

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


@allocating
def _centred(
    values: np.ndarray, rules: Rules, like: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """The values less their mean, flattened; that mean; and the largest magnitude left.

    Centring lets float32 keep small differences. Angles and float64 are left as they are.
    """
    count, channels = values.shape
    centre = np.zeros(channels)
    if rules.cost != CIRCULAR and width(like) > 1:
        for t in range(count):
            for channel in range(channels):
                centre[channel] += values[t, channel] / count
    centred = np.empty(count * channels, like.dtype)
    reach = 0.0
    for t in range(count):
        for channel in range(channels):
            centred[t * channels + channel] = values[t, channel] - centre[channel]
            reach = max(reach, abs(values[t, channel] - centre[channel]))
    return centred, centre, reach


@inlined
def _pack(
    values: np.ndarray, start: int, length: int, shift: int, centre: np.ndarray,
    block: np.ndarray, lane: int,
) -> None:  # fmt: skip
    """Copy one reference into its lane, beginning at its point `shift`."""
    channels = len(centre)
    step = channels * width(block)
    for channel in range(channels):
        offset = centre[channel]
        at = channel * width(block) + lane
        for t in range(start + shift, start + length):
            block[np.uintp(at)] = values[np.uintp(t), np.uintp(channel)] - offset
            at += step
        for t in range(start, start + shift):
            block[np.uintp(at)] = values[np.uintp(t), np.uintp(channel)] - offset
            at += step


@inlined
def _lay_constraints(
    n: int,
    lengths: np.ndarray,
    numbers: np.ndarray,
    rules: Rules,
    work: Workspace,
    passable: np.ndarray,
) -> None:
    """Fill in the spans and weights of `work` for a query of n points.

    `lengths` has each lane's reference length. `passable` is set to whether its band has no gap.
    """
    _, spans, lane_spans, weights, _ = work
    longest = 0
    for m in lengths:
        longest = max(longest, m)
    for lane in range(len(lengths)):
        m = lengths[lane]
        if lane > 0 and m == lengths[lane - 1]:  # `_set_from` has covered this lane already
            passable[lane] = passable[lane - 1]
            continue
        has_path = True
        for i in range(n):
            first, last = row_span(i, n, m, rules)
            has_path &= first <= last
            spans[i, 0] = min(first, spans[i, 0] if lane else m)
            spans[i, 1] = max(last, spans[i, 1] if lane else -1)
            _set_from(lane, numbers, lane_spans, 2 * i, first)
            _set_from(lane, numbers, lane_spans, 2 * i + 1, last)
        passable[lane] = has_path
        if rules.weight >= 0:
            for gap in range(max(n, longest)):
                _set_from(lane, numbers, weights, gap, logistic_weight(gap, n, m, rules))


@inlined
def _set_from(
    lane: int, numbers: np.ndarray, array: np.ndarray, position: int, value: float
) -> None:
    """Set this lane and all later ones. `numbers` holds each lane's number."""
    before, after = load(array, position), splat(array, value)
    store(array, position, where_less(load(numbers, 0), splat(array, lane), before, after))


@inlined
def _resolution(reach: float, n: int, m: int, rules: Rules) -> float:
    """Below this total, rounding the values to float32 could cost a part in 10,000."""
    difference = _RESOLVED_SHARE * reach
    least = difference**2 if rules.cost == SQUARED else difference * np.sqrt(n)
    if rules.weight >= 0:
        least *= logistic_weight(0, n, m, rules)
    return max(least, _LEAST_TOTAL)


@inlined
def _sweep_block(
    query: np.ndarray,
    block: np.ndarray,
    n: int,
    m: int,
    channels: int,
    rules: Rules,
    work: Workspace,
    masked: bool,
) -> None:
    """Sweep all n rows. The common cases get copies of the loop with their constants folded in."""
    reset(work.state, m, rules)
    if not is_plain(rules):
        sweep(query, block, m, channels, rules, 0, n, work, masked=masked, traced=False)
    elif channels == 1 and not masked:
        sweep(query, block, m, 1, plain_rules(), 0, n, work, masked=False, traced=False)
    elif channels == 2 and not masked:
        sweep(query, block, m, 2, plain_rules(), 0, n, work, masked=False, traced=False)
    else:
        sweep(query, block, m, channels, plain_rules(), 0, n, work, masked=masked, traced=False)


@kernel
def _fill_tile(
    job: _Job, rules: Rules, top: int, bottom: int, columns: np.ndarray, like: np.ndarray
) -> bool:
    """Fill job.out[top:bottom, columns] at the precision of `like`. True if some are `_REDO`."""
    queries, query_offsets, references, offsets, candidates, out = job
    lanes = width(like)
    channels = queries.shape[1]
    shared = len(candidates) == 1  # all queries have the same references

    longest_query = 0
    longest = 0
    for q in range(top, bottom):
        longest_query = max(longest_query, query_offsets[q + 1] - query_offsets[q])
        for column in columns:
            out[q, column] = np.inf
            if q == top or not shared:
                member = candidates[0 if shared else q, column]
                longest = max(longest, offsets[member + 1] - offsets[member])

    base = query_offsets[top]
    centred, centre, reach = _centred(queries[base : query_offsets[bottom]], rules, like)
    block = scratch(like, longest * channels)
    fill(block, longest * channels, 0)
    state = scratch(like, state_size(longest, rules))
    work = Workspace(
        state=state,
        weights=scratch(like, max(longest, longest_query)),
        spans=np.empty((longest_query, 2), np.int64),
        lane_spans=scratch(like, 2 * longest_query),
        moves=np.empty((0, 0), np.int8),
    )
    # For each lane: its reference's length, its column of `out`, and whether it has a path.
    lengths = np.empty(lanes, np.int64)
    targets = np.empty(lanes, np.int64)
    passable = np.empty(lanes, np.bool_)
    numbers = scratch(like, 1)
    for lane in range(lanes):
        numbers[lane] = lane

    has_band = rules.radius >= 0 or rules.itakura > 0
    redo = False
    laid_n = laid_m = -1  # the lengths that the constraints in `work` are for; -1 if none
    # A group is the queries that have the same references: all of them, or each alone.
    for group in range(top, top + 1 if shared else bottom):
        place = 0
        shift = 0
        while place < len(columns):
            # Pack the next block. A cyclic reference takes a lane for each of its start points.
            used = 0
            m = 0
            shortest = longest
            while used < lanes and place < len(columns):
                member = candidates[0 if shared else group, columns[place]]
                length = offsets[member + 1] - offsets[member]
                _pack(references, offsets[member], length, shift, centre, block, used)
                lengths[used] = length
                targets[used] = columns[place]
                used += 1
                m = max(m, length)
                shortest = min(shortest, length)
                shift = (shift + 1) % length if rules.cyclic else 0
                if shift == 0:
                    place += 1
            for lane in range(used, lanes):
                lengths[lane] = m
            ragged = shortest < m
            masked = ragged and has_band
            if ragged or m != laid_m:
                laid_n = -1
                laid_m = -1 if ragged else m

            for q in range(group, bottom if shared else group + 1):
                n = query_offsets[q + 1] - query_offsets[q]
                if n != laid_n:
                    _lay_constraints(n, lengths, numbers, rules, work, passable)
                    laid_n = n
                query = centred[(query_offsets[q] - base) * channels :]
                _sweep_block(query, block, n, m, channels, rules, work, masked)
                least = _resolution(reach, n, m, rules)
                for lane in range(used):
                    if not passable[lane]:
                        continue
                    length = lengths[lane]
                    total = np.float64(state[length * lanes + lane])
                    distance = finished(total, n, length, rules)
                    # An infinite total is an overflow, unless the slope limit leaves no path.
                    too_steep = 0 < rules.slope_limit * min(n, length) < max(n, length)
                    resolved = least < total < np.inf or too_steep
                    if lanes > 1 and not resolved:
                        distance = _REDO
                        redo = True
                    out[q, targets[lane]] = min(out[q, targets[lane]], distance)
    return redo
