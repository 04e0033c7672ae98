"""Copies among series: the same values but for offset, scale, rounding and slight noise.

Each channel is brought to mean 0 and spread 1. Series of one shape are then compared by the root
of their mean squared difference, with a k-d tree on their principal axes to find the candidates.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from workbench.algorithms.copies.clusters import Limits, clustered_copies, nearest_copies
from workbench.algorithms.copies.identical import distinct_samples, distinct_sides
from workbench.algorithms.copies.links import Copies, Neighbours, copies_of, joined
from workbench.algorithms.nearest import principal_axes
from workbench.algorithms.parallel import chunks, parallel_map

# Noise of 0.01 puts two copies about 0.008 apart; the nearest distinct UCR outlines are 0.012 apart.
_LIMITS = Limits(sure=0.008, few=0.02, many=0.04, isolation=1.55)
# One query cannot show that a cluster stands apart, so its copy has to be nearer.
_QUERY_LIMITS = _LIMITS._replace(few=0.015)
_FEWEST_POINTS = 8  # shorter series match by chance once offset and scale are free
_FLAT = 1e-6  # a spread below this share of a channel's values is only rounding error
_JITTER_WEIGHT = 0.3  # noise lies mostly in the jitter, and real differences in the trend
_TREND_POINTS = 5  # the trend is a running mean over this many points
_TREE_AXES = 8  # a k-d tree slows down sharply with more
_AXIS_SAMPLE = 2000  # series from which the principal axes are estimated
_TREE_SLACK = 3.0  # candidates may be four times as far as true neighbours, to bound the search
_TREE_REACH = 0.15  # no series further away bears on whether two are copies


def series_copies(series: np.ndarray) -> Copies:
    """Link the series that differ only in each channel's offset and scale, and by slight noise.

    `series` is float [series, time, channel], or an object array of [time, channel] arrays. Only
    series of the same shape can be copies. Each pair has its lower position first, and no link is
    reshaped or doubtful.

    >>> wave = np.sin(np.arange(50.0) / 5)[:, None]
    >>> series_copies(np.stack([wave, wave**2, 3 * wave + 1])).pairs.tolist()
    [[0, 2]]
    """
    distinct = distinct_samples(series)
    parts = [distinct.repeats]
    for places in _alike_in_shape(series, distinct.positions):
        positions = distinct.positions[places]
        search = partial(_nearest_vectors, _vectors_of(series, positions))
        pairs = clustered_copies(search, np.ones(len(positions)), _LIMITS)
        parts.append(copies_of(np.sort(positions[pairs])))
    return joined(parts)


def series_copies_among(series: np.ndarray, queries: np.ndarray, among: np.ndarray) -> Copies:
    """Link each query to its nearest copy among some other series, if it has one.

    `series` is as for `series_copies`; `queries` and `among` are positions in it. The pairs are
    (query, one of `among`).
    """
    sides = distinct_sides(series, queries, among)
    both = np.concatenate([sides.queries, sides.references])
    parts = [sides.repeats]
    for places in _alike_in_shape(series, both):
        positions, rows = np.unique(both[places], return_inverse=True)
        is_query = places < len(sides.queries)
        search = partial(_nearest_vectors, _vectors_of(series, positions))
        strictness = np.ones(len(positions))
        pairs = nearest_copies(search, rows[is_query], rows[~is_query], strictness, _QUERY_LIMITS)
        parts.append(copies_of(positions[pairs]))
    return joined(parts)


def _alike_in_shape(series: np.ndarray, positions: np.ndarray) -> Iterator[np.ndarray]:
    """Places in `positions`, for each shape that is long enough and that several series have."""
    places_by_shape: dict[tuple[int, ...], list[int]] = {}
    for place, position in enumerate(positions):
        places_by_shape.setdefault(series[position].shape, []).append(place)
    for shape, places in places_by_shape.items():
        if shape[0] >= _FEWEST_POINTS and len(places) > 1:
            yield np.array(places)


def _vectors_of(series: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """A float32 row for each chosen series. Their Euclidean distances are those of `_LIMITS`."""
    from scipy.ndimage import uniform_filter1d

    width = series[positions[0]].size
    vectors = np.empty((len(positions), width), np.float32)

    def describe(part: slice) -> None:
        values = _standardised(np.array(list(series[positions[part]]), np.float64))
        trend = uniform_filter1d(values, _TREND_POINTS, axis=1)
        calmed = trend + _JITTER_WEIGHT * (values - trend)
        vectors[part] = calmed.reshape(-1, width) / np.sqrt(width)

    parallel_map(describe, chunks(len(positions), 256), "Looking for copies")
    return vectors


def _standardised(values: np.ndarray) -> np.ndarray:
    """[series, time, channel] at mean 0 and spread 1. Gaps and flat channels become 0."""
    present = np.isfinite(values)
    counts = np.maximum(present.sum(1, keepdims=True), 1)
    means = np.where(present, values, 0).sum(1, keepdims=True) / counts
    centred = np.where(present, values - means, 0)
    spreads = np.sqrt((centred**2).sum(1, keepdims=True) / counts)
    return centred / np.where(spreads > _FLAT * np.abs(means), spreads, np.inf)


def _nearest_vectors(
    vectors: np.ndarray, queries: np.ndarray, among: np.ndarray, count: int
) -> Neighbours:
    """For each query, about the `count` nearest others of `among`, if they are within reach."""
    from scipy.spatial import KDTree

    mean, axes = principal_axes(vectors[among[:_AXIS_SAMPLE]], _TREE_AXES)
    points = np.concatenate([(vectors[among[p]] - mean) @ axes for p in chunks(len(among), 2048)])
    tree = KDTree(points)
    others = np.empty((len(queries), count + 1), np.int64)  # one more, for the query itself
    distances = np.full(others.shape, np.inf)

    def search(part: slice) -> None:
        own = vectors[queries[part]]
        _, places = tree.query(
            (own - mean) @ axes, count + 1, eps=_TREE_SLACK, distance_upper_bound=_TREE_REACH
        )
        found = places < len(among)
        others[part] = among[np.where(found, places, 0)]
        found &= others[part] != queries[part, None]
        for rank in range(count + 1):
            rows = np.flatnonzero(found[:, rank])
            differences = vectors[others[part][rows, rank]] - own[rows]
            distances[part][rows, rank] = np.linalg.norm(differences, axis=1)

    parallel_map(search, chunks(len(queries), 256), "Looking for copies")
    return Neighbours(others, distances)
