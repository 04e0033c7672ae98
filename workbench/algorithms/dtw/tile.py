"""The kernel that fills a tile of distances, the references side by side in vector lanes."""

from typing import Any, NamedTuple

import numpy as np

from workbench.algorithms.dtw.recurrence import UNTRACED, Pair, Workspace, reset, state_size, sweep
from workbench.algorithms.dtw.rules import (
    SHARE,
    SQUARED,
    Rules,
    finished,
    has_band,
    is_plain,
    logistic_weight,
    plain_rules,
    row_span,
)
from workbench.algorithms.jit import allocating, inlined, kernel
from workbench.algorithms.lanes import fill, load, scratch, splat, store, where_less, width

# Empty arrays whose type tells a kernel the precision to work at.
FAST = np.empty(0, np.float32)
EXACT = np.empty(0, np.float64)

REDO = -np.inf  # marks a distance that float32 cannot resolve
_RESOLVED_SHARE = 2e-3  # of the largest value: the least difference that float32 keeps well
_LEAST_TOTAL = 1e-30  # smaller sums are near float32's underflow


class Job(NamedTuple):
    """One matrix of distances to fill. The series are laid out as in a `SeriesBatch`."""

    queries: np.ndarray
    query_offsets: np.ndarray
    references: np.ndarray
    reference_offsets: np.ndarray
    candidates: np.ndarray  # the reference of each column: one row for all queries, or one each
    out: np.ndarray  # [query, column]


@allocating
def centred_values(
    values: np.ndarray, rules: Rules, like: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """The values less their mean, flattened; that mean; and the largest magnitude left.

    Centring lets float32 keep small differences. float64 is left as it is.
    """
    count, channels = values.shape
    centre = np.zeros(channels)
    if rules.centred and width(like) > 1:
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
def pack(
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
def lay_constraints(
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
    if rules.ending == SHARE:  # a count
        return -1.0
    difference = _RESOLVED_SHARE * reach
    least = difference**2 if rules.cost == SQUARED else difference * np.sqrt(n)
    if rules.weight >= 0:
        least *= logistic_weight(0, n, m, rules)
    return max(least, _LEAST_TOTAL, rules.least * n)


@inlined
def sweep_block(pair: Pair, n: int, rules: Rules, rule: Any, work: Workspace, masked: bool) -> None:
    """Sweep all n rows. The common cases get copies of the loop with their constants folded in."""
    query, block, m, channels = pair
    reset(pair, rules, rule, work)
    if rule is not None:
        if channels == 1 and not masked:
            sweep(Pair(query, block, m, 1), rules, rule, 0, n, work, False, UNTRACED)
        else:
            sweep(pair, rules, rule, 0, n, work, masked, UNTRACED)
    elif not is_plain(rules):
        sweep(pair, rules, rule, 0, n, work, masked, UNTRACED)
    elif channels == 1 and not masked:
        sweep(Pair(query, block, m, 1), plain_rules(), rule, 0, n, work, False, UNTRACED)
    elif channels == 2 and not masked:
        sweep(Pair(query, block, m, 2), plain_rules(), rule, 0, n, work, False, UNTRACED)
    else:
        sweep(pair, plain_rules(), rule, 0, n, work, masked, UNTRACED)


@kernel
def fill_tile(
    job: Job, rules: Rules, rule: Any, top: int, bottom: int, columns: np.ndarray, like: np.ndarray
) -> bool:
    """Fill job.out[top:bottom, columns] at the precision of `like`. True if some are `REDO`."""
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
    centred, centre, reach = centred_values(queries[base : query_offsets[bottom]], rules, like)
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
                pack(references, offsets[member], length, shift, centre, block, used)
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
            masked = ragged and has_band(rules)
            if ragged or m != laid_m:
                laid_n = -1
                laid_m = -1 if ragged else m

            for q in range(group, bottom if shared else group + 1):
                n = query_offsets[q + 1] - query_offsets[q]
                if n != laid_n:
                    lay_constraints(n, lengths, numbers, rules, work, passable)
                    laid_n = n
                query = centred[(query_offsets[q] - base) * channels :]
                sweep_block(Pair(query, block, m, channels), n, rules, rule, work, masked)
                least = _resolution(reach, n, m, rules)
                for lane in range(used):
                    if not passable[lane]:
                        continue
                    length = lengths[lane]
                    total = np.float64(state[length * lanes + lane])
                    if rules.open_end:
                        for j in range(row_span(n - 1, n, length, rules)[0], length):
                            total = min(total, state[(j + 1) * lanes + lane])
                    distance = finished(total, n, length, rules)
                    # An infinite total is an overflow, unless the slope limit leaves no path.
                    too_steep = 0 < rules.slope_limit * min(n, length) < max(n, length)
                    resolved = least < abs(total) < np.inf or (too_steep and total == np.inf)
                    if lanes > 1 and not resolved:
                        distance = REDO
                        redo = True
                    out[q, targets[lane]] = min(out[q, targets[lane]], distance)
    return redo
