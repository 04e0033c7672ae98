"""Many queries against many references, the references side by side in vector lanes."""

from typing import Any

import numpy as np

from workbench.algorithms.dtw.options import DtwOptions, options_from, require_same_channels
from workbench.algorithms.dtw.recurrence import (
    CIRCULAR,
    SQUARED,
    Rules,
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

_FAST, _EXACT = np.empty(0, np.float32), np.empty(0, np.float64)
_REDO = -1.0  # marks a distance that float32 cannot resolve
_CELLS_PER_TASK = 2e8  # about 10 ms
_CELLS_WORTH_A_THREAD = 2e6
_FEW, _LONG = 6, 1000
_PACKING_CELLS = 16  # laying out one reference point takes about as long as so many cells


def dtw_matrix(
    queries: Any, references: Any, radius: int | None = None, **options: Any
) -> np.ndarray:
    """DTW distances as a [query, reference] array; infinite where the constraints leave no path.

    Both arguments are [series, time] or [series, time, channel] arrays, or lists of series of any
    lengths. `options` are the fields of `DtwOptions`.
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
    require_same_channels(np.empty((0, len(queries))), np.empty((0, len(references))))
    return total


def _joint_distances(
    queries: SeriesBatch, references: SeriesBatch, rules: Rules, candidates: np.ndarray
) -> np.ndarray:
    require_same_channels(queries.values, references.values)
    ours, theirs = queries.values, references.values
    if ours.dtype != theirs.dtype:
        ours, theirs = ours.astype(np.float64, copy=False), theirs.astype(np.float64, copy=False)
    out = np.empty((len(queries), candidates.shape[1]))
    data = (ours, queries.offsets, theirs, references.offsets, candidates, rules, out)

    # A few long references would leave most lanes idle, yet fill the cache with them.
    one_by_one = out.shape[1] <= _FEW and len(theirs) > _LONG * len(references) and not rules.cyclic

    def run(tile: tuple[int, int, int, int, np.ndarray]) -> None:
        top, bottom, left, right, order = tile
        if _tile(*data, top, bottom, order[left:right], _EXACT if one_by_one else _FAST):
            mine = order[left:right]
            for row in np.flatnonzero((out[top:bottom, mine] == _REDO).any(1)) + top:
                _tile(*data, row, row + 1, mine[out[row, mine] == _REDO], _EXACT)

    parallel_map(run, _tiles(queries, references, rules, candidates, 1 if one_by_one else LANES))
    return out


def _tiles(
    queries: SeriesBatch, references: SeriesBatch, rules: Rules, candidates: np.ndarray, lanes: int
) -> list[tuple[int, int, int, int, np.ndarray]]:
    """Cut the job into tasks short enough to cancel, and long enough to repay a thread."""
    rows, columns = len(queries), candidates.shape[1]
    n, m = len(queries.values) / rows, len(references.values) / len(references)
    row_cells = m if rules.radius < 0 else min(m, 2 * rules.radius + 1 + abs(n - m))
    pair_cells = n * row_cells * queries.values.shape[1] * (m if rules.cyclic else 1)
    cells = columns * (rows * pair_cells + len(candidates) * m * _PACKING_CELLS)
    if cells < _CELLS_WORTH_A_THREAD:
        return [(0, rows, 0, columns, np.arange(columns))]
    shared = len(candidates) == 1
    order = _by_length(references.offsets, candidates[0]) if shared else np.arange(columns)
    pairs = rows * columns / max(THREADS, cells / _CELLS_PER_TASK)
    if shared:
        tall = min(rows, max(1, int(pairs / lanes)), 256)
        wide = lanes * int(np.ceil(pairs / tall / lanes))
    else:
        tall, wide = max(1, int(pairs / columns)), columns
    return [
        (down.start, down.stop, across.start, across.stop, order)
        for across in chunks(columns, wide)
        for down in chunks(rows, tall)
    ]


@kernel
def _by_length(offsets: np.ndarray, members: np.ndarray) -> np.ndarray:
    """A counting sort, so that the references of one block are of nearly one length."""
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
    """The values less their mean, so that float32 keeps small differences; and their reach."""
    count, channels = values.shape
    centre = np.zeros(channels)
    if rules.cost != CIRCULAR and width(like) > 1:
        for t in range(count):
            for channel in range(channels):
                centre[channel] += values[t, channel] / count
    centred, reach = np.empty(count * channels, like.dtype), 0.0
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
        offset, at = centre[channel], channel * width(block) + lane
        for t in range(start + shift, start + length):
            block[np.uintp(at)] = values[np.uintp(t), np.uintp(channel)] - offset
            at += step
        for t in range(start, start + shift):
            block[np.uintp(at)] = values[np.uintp(t), np.uintp(channel)] - offset
            at += step


@inlined
def _lay_constraints(
    n: int, lengths: np.ndarray, numbers: np.ndarray, rules: Rules,
    spans: np.ndarray, lane_spans: np.ndarray, weights: np.ndarray, passable: np.ndarray,
) -> None:  # fmt: skip
    """Each lane's own band and weights, and in `spans` the union of the bands."""
    longest = 0
    for m in lengths:
        longest = max(longest, m)
    for lane in range(len(lengths)):
        m = lengths[lane]
        if lane and m == lengths[lane - 1]:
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
    least = (2e-3 * reach) ** 2 if rules.cost == SQUARED else 2e-3 * reach * np.sqrt(n)
    if rules.weight >= 0:
        least *= logistic_weight(0, n, m, rules)
    return max(least, 1e-30)


@kernel
def _tile(
    queries: np.ndarray,
    query_offsets: np.ndarray,
    references: np.ndarray,
    offsets: np.ndarray,
    candidates: np.ndarray,
    rules: Rules,
    out: np.ndarray,
    top: int,
    bottom: int,
    columns: np.ndarray,
    like: np.ndarray,
) -> bool:
    """Fill out[top:bottom, columns] at the precision of `like`. True if some need `_REDO`."""
    lanes, channels, shared = width(like), queries.shape[1], len(candidates) == 1
    longest_query = longest = 0
    for q in range(top, bottom):
        longest_query = max(longest_query, query_offsets[q + 1] - query_offsets[q])
        for column in columns:
            out[q, column] = np.inf
            if q == top or not shared:
                member = candidates[0 if shared else q, column]
                longest = max(longest, offsets[member + 1] - offsets[member])
    base = query_offsets[top]
    centred, centre, reach = _centred(queries[base : query_offsets[bottom]], rules, like)
    block, state = scratch(like, longest * channels), scratch(like, state_size(longest, rules))
    weights = scratch(like, max(longest, longest_query))
    spans, lane_spans = np.empty((longest_query, 2), np.int64), scratch(like, 2 * longest_query)
    lengths, targets = np.empty(lanes, np.int64), np.empty(lanes, np.int64)
    passable, no_moves = np.empty(lanes, np.bool_), np.empty((0, 0), np.int8)
    numbers = scratch(like, 1)
    for lane in range(lanes):
        numbers[lane] = lane
    fill(block, longest * channels, 0)
    plain, redo = is_plain(rules), False
    laid_n = laid_m = -1
    for group in range(top, top + 1 if shared else bottom):
        place = shift = 0
        while place < len(columns):
            used, m, shortest = 0, 0, longest
            while used < lanes and place < len(columns):
                member = candidates[0 if shared else group, columns[place]]
                length = offsets[member + 1] - offsets[member]
                _pack(references, offsets[member], length, shift, centre, block, used)
                lengths[used], targets[used] = length, columns[place]
                used, m, shortest = used + 1, max(m, length), min(shortest, length)
                shift = (shift + 1) % length if rules.cyclic else 0
                place += shift == 0
            for lane in range(used, lanes):
                lengths[lane] = m
            ragged = shortest < m
            masked = ragged and (rules.radius >= 0 or rules.itakura > 0)
            if ragged or m != laid_m:
                laid_n, laid_m = -1, -1 if ragged else m
            for q in range(group, bottom if shared else group + 1):
                n = query_offsets[q + 1] - query_offsets[q]
                if n != laid_n:
                    _lay_constraints(
                        n, lengths, numbers, rules, spans, lane_spans, weights, passable
                    )
                    laid_n = n
                query = centred[(query_offsets[q] - base) * channels :]
                reset(state, m, rules)
                # The common cases get copies of the loop with their constants folded in.
                # fmt: off
                if plain and not masked and channels == 1:
                    sweep(query, block, m, 1, plain_rules(), 0, n, spans, weights, state,
                          False, lane_spans, False, no_moves)
                elif plain and not masked and channels == 2:
                    sweep(query, block, m, 2, plain_rules(), 0, n, spans, weights, state,
                          False, lane_spans, False, no_moves)
                elif plain:
                    sweep(query, block, m, channels, plain_rules(), 0, n, spans, weights, state,
                          masked, lane_spans, False, no_moves)
                else:
                    sweep(query, block, m, channels, rules, 0, n, spans, weights, state,
                          masked, lane_spans, False, no_moves)
                # fmt: on
                least = _resolution(reach, n, m, rules)
                for lane in range(used):
                    if not passable[lane]:
                        continue
                    length = lengths[lane]
                    total = np.float64(state[length * lanes + lane])
                    distance = finished(total, n, length, rules)
                    too_steep = 0 < rules.slope_limit * min(n, length) < max(n, length)
                    if lanes > 1 and not (least < total < np.inf or too_steep):
                        distance, redo = _REDO, True
                    out[q, targets[lane]] = min(out[q, targets[lane]], distance)
    return redo
