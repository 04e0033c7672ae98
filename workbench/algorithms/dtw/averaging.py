"""The barycentre of some series, by Petitjean's DBA, and their medoid."""

from typing import Any, NamedTuple

import numpy as np

from workbench.algorithms.dtw.batch import distances_to_themselves, distances_within, warp_distances
from workbench.algorithms.dtw.options import DtwOptions, options_from
from workbench.algorithms.dtw.pair import aligned
from workbench.algorithms.dtw.recurrence import TRACED_BY_LANE, Pair, Workspace, reset, sweep
from workbench.algorithms.dtw.rules import ROOT_OF_SUM, Rules, has_band, plain_rules
from workbench.algorithms.dtw.tile import FAST, centred_values, lay_constraints, pack
from workbench.algorithms.jit import kernel
from workbench.algorithms.lanes import LANES, fill, scratch
from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.errors import WorkbenchError
from workbench.core.progress import report
from workbench.core.series import Series, SeriesBatch, resampled

_MOST_ROUNDS = 30
_SETTLED = 1e-4  # the share by which a round must lower the inertia
_STARTS = 3  # members that are tried as a start, beside the plain mean
_TRIAL_ROUNDS = 3
_CELLS_ON_LANES = 4_000_000  # of one pair; each cell's moves take 16 bytes
_CELLS_WORTH_A_THREAD = 4_000_000
_POINT_TOLERANCE = 0.01  # pixels
_JUMP = 4  # times the usual step
_ON_LANES = {"measure", "radius", "window", "itakura"}  # plain DTW, with any band


class Pulled(NamedTuple):
    """One round of DBA."""

    inertia: float  # of the centre that the round began with
    centre: np.ndarray  # each of its points moved to the mean of those matched with it


def dtw_average(series: Any, radius: int | None = None, **options: Any) -> np.ndarray:
    """The barycentre of some series: one whose summed distance to them is about the least.

    Parameters
    ----------
    series : ndarray or list of array_like
        As for `dtw_matrix`. The lengths may differ.
    radius, **options
        As for `dtw_matrix`.

    Returns
    -------
    ndarray, shape (time,) or (time, channel)
        It has as many axes as one of the series, and their median length.

    Notes
    -----
    This is DBA (Petitjean et al.): each point of the average moves to the mean of the points that
    are matched with it, until the inertia stops falling. That is the sum of the distances, or of
    their squares where they are roots. It starts from the best of the plain mean and three members.

    Examples
    --------
    >>> import workbench as wb
    >>> wb.dtw_average([[0, 0, 2, 0], [0, 4, 0, 0]]).max()
    np.float64(3.0)
    """
    centre, _ = barycentre(SeriesBatch.of(series), options_from(radius, options))
    return shaped_as(series, centre)


def shaped_as(series: Any, centres: np.ndarray) -> np.ndarray:
    """Without the axis of the channels, if the series came without."""
    is_flat = not isinstance(series, SeriesBatch) and np.ndim(next(iter(series))) == 1
    return centres[..., 0] if is_flat else centres


def as_drawn_like(values: np.ndarray, like: Series) -> Series:
    """An average of outlines gets points too, if `like`'s follow from its values."""
    if like.points is not None:
        known = np.column_stack([like.values, np.ones(len(like.values))])
        mapping = np.linalg.lstsq(known, like.points)[0]
        if np.allclose(known @ mapping, like.points, atol=_POINT_TOLERANCE):
            points = values @ mapping[:-1] + mapping[-1]
            return Series(values, like.channels, points, parts_along(points))
    return Series(values, like.channels)


def parts_along(points: np.ndarray) -> np.ndarray:
    """A long jump begins another part, such as a hole."""
    steps = np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T)
    return -np.cumsum(steps > _JUMP * np.median(steps))


def barycentre(
    batch: SeriesBatch, options: DtwOptions, length: int = 0
) -> tuple[np.ndarray, float]:
    """It is [time, channel], by default of the median length; and its inertia."""
    length = length or int(np.median(batch.lengths))
    members = np.array([resampled(batch.one(place), length) for place in range(len(batch))])
    mean = members.mean(0, dtype=np.float64)
    nearest = np.argsort(inertias(mean[None], batch, options)[0], kind="stable")[:_STARTS]
    trials = [refined(start, batch, options, _TRIAL_ROUNDS) for start in (mean, *members[nearest])]
    start, _ = min(trials, key=lambda trial: trial[1])
    centre, inertia = refined(start, batch, options)
    if inertia == np.inf:
        raise WorkbenchError("No path joins some of these series with their average")
    return centre, inertia


def refined(
    centre: np.ndarray, batch: SeriesBatch, options: DtwOptions, rounds: int = _MOST_ROUNDS
) -> tuple[np.ndarray, float]:
    """The best centre that up to so many rounds lead to, and its inertia."""
    best = (centre.astype(np.float64), np.inf)
    for _ in range(rounds + 1):
        report()
        inertia, moved = pulled(centre, batch, options)
        has_settled = not best[1] - inertia > _SETTLED * abs(inertia)
        if inertia < best[1]:
            best = (centre.astype(np.float64), inertia)
        if has_settled:
            break
        centre = moved
    return best


def inertias(centres: np.ndarray, batch: SeriesBatch, options: DtwOptions) -> np.ndarray:
    """[centre, series]: what each series would add to that centre's inertia."""
    ours = options.prepared(SeriesBatch.of(centres))
    return _as_inertia(warp_distances(ours, options.prepared(batch), options), options)


def _as_inertia(distances: Any, options: DtwOptions) -> Any:
    return distances**2 if options.rules.ending == ROOT_OF_SUM else distances


def dissimilarities(batch: SeriesBatch, options: DtwOptions) -> np.ndarray:
    """The distances within a batch, symmetric and 0 on the diagonal. Soft-DTW gives its divergence."""
    distances = distances_within(options.prepared(batch), options)
    own = distances.diagonal()
    return np.maximum((distances + distances.T - own - own[:, None]) / 2, 0)


def own_distances(prepared: list[SeriesBatch], options: DtwOptions) -> np.ndarray:
    """Of each series to itself. Half of both is taken off a soft distance to make a divergence."""
    return np.sum([distances_to_themselves(batch, options) for batch in prepared], axis=0)


def medoid(batch: SeriesBatch, options: DtwOptions) -> int:
    """The place of the member that would have the least inertia as the centre."""
    return int(_as_inertia(dissimilarities(batch, options), options).sum(1).argmin())


def warped_onto(centre: np.ndarray, series: np.ndarray, options: DtwOptions) -> np.ndarray:
    """For each of the centre's points, the mean of those matched with it; NaN if there are none."""
    _, sums, counts = _matched(centre, series, options)
    return np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)


def pulled(centre: np.ndarray, batch: SeriesBatch, options: DtwOptions) -> Pulled:
    centre = np.array(centre, np.float64)
    cells = len(centre) * int(batch.lengths.max())
    is_plain = options.measure == "dtw" and set(options.changed_fields()) <= _ON_LANES
    fits_float32 = 1e-12 < np.ptp(centre) < 1e12
    if is_plain and cells <= _CELLS_ON_LANES and fits_float32:
        size = LANES * max(1, _CELLS_WORTH_A_THREAD // (LANES * cells))
        parts = parallel_map(
            lambda part: _matched_on_lanes(
                centre, batch.values, batch.offsets[part.start : part.stop + 1], options.rules
            ),
            chunks(len(batch), size),
        )
    else:
        parts = parallel_map(lambda k: _matched(centre, batch.one(k), options), range(len(batch)))
    inertia, sums, counts = (sum(values) for values in zip(*parts))
    return Pulled(inertia, np.divide(sums, counts, out=centre.copy(), where=counts > 0))


def _matched(
    centre: np.ndarray, series: np.ndarray, options: DtwOptions
) -> tuple[float, np.ndarray, np.ndarray]:
    """The series' inertia, and the sum and the count of its points at each of the centre's."""
    results = aligned(centre, series, options)
    sums = np.zeros(centre.shape)
    counts = np.zeros(centre.shape)
    for channel in range(centre.shape[1]):
        result = results[channel % len(results)]
        ours, theirs = result.matches.T
        values = series[(theirs + result.shift) % len(series), channel]
        if options.in_force().get("cost") == "circular":  # taken the shorter way round
            gaps = (values - centre[ours, channel] + options.period / 2) % options.period
            values = centre[ours, channel] + gaps - options.period / 2
        sums[:, channel] = np.bincount(ours, values, len(centre))
        counts[:, channel] = np.bincount(ours, minlength=len(centre))
    return _as_inertia(sum(result.distance for result in results), options), sums, counts


@kernel
def _matched_on_lanes(
    centre: np.ndarray, values: np.ndarray, offsets: np.ndarray, rules: Rules
) -> tuple[float, np.ndarray, np.ndarray]:
    """As `_matched`, summed over some series of a batch, under plain DTW."""
    n, channels = centre.shape
    m = np.max(offsets[1:] - offsets[:-1])
    query, level, _ = centred_values(centre, rules, FAST)
    block = scratch(FAST, m * channels)
    fill(block, m * channels, 0)
    spans = np.empty((n, 2), np.int64)
    state = scratch(FAST, m + 1)
    work = Workspace(state, spans, scratch(FAST, 2 * n), state, np.empty((n, 2 * m), np.int64))
    numbers = scratch(FAST, 1)
    for lane in range(LANES):
        numbers[lane] = lane
    lengths = np.empty(LANES, np.int64)
    passable = np.empty(LANES, np.bool_)
    inertia = 0.0
    sums = np.zeros((n, channels))
    counts = np.zeros((n, 1))
    for first in range(0, len(offsets) - 1, LANES):
        used = min(LANES, len(offsets) - 1 - first)
        for lane in range(LANES):
            member = first + min(lane, used - 1)
            lengths[lane] = offsets[member + 1] - offsets[member]
            if lane < used:
                pack(values, offsets[member], lengths[lane], 0, level, block, lane)
        lay_constraints(n, lengths, numbers, rules, work, passable)
        masked = has_band(rules) and lengths.min() < lengths.max()
        pair = Pair(query, block, m, channels)
        reset(pair, plain_rules(), None, work)
        if channels == 1 and not masked:
            sweep(Pair(query, block, m, 1), plain_rules(), None, 0, n, work, False, TRACED_BY_LANE)
        else:
            sweep(pair, plain_rules(), None, 0, n, work, masked, TRACED_BY_LANE)
        for lane in range(used):
            i = n - 1
            j = lengths[lane] - 1
            total = state[(j + 1) * LANES + lane] if passable[lane] else np.inf
            inertia += total
            while i >= 0 and j >= 0 and total < np.inf:
                counts[i, 0] += 1
                for channel in range(channels):
                    sums[i, channel] += values[offsets[first + lane] + j, channel]
                cell = 2 * (j - spans[i, 0])
                from_above = work.moves[i, cell] >> lane & 1
                from_the_left = work.moves[i, cell + 1] >> lane & 1
                i -= 1 - from_the_left
                j -= from_the_left | (1 - from_above)
    return inertia, sums, counts
