"""Nearest neighbours, keeping the best k as the search goes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.algorithms.jit import inlined, kernel
from workbench.algorithms.lanes import LANES, less, load, lowest_lane, scratch, splat, store
from workbench.algorithms.parallel import chunks, parallel_map

_SAMPLE = 6000  # references from which the principal axes are estimated
_SUBSPACE_ITERATIONS = 4
_REFERENCES_PER_TASK = 2048
_QUERIES_PER_TASK = 128
_ROUNDING_SLACK = 1e-4  # covers float32 rounding, so that a bound never hides a true neighbour
_NO_VECTORS = np.empty((0, 0), np.float32)
_HALVES = tuple(LANES >> shift for shift in range(1, LANES.bit_length()))


@dataclass(frozen=True)
class Found:
    """The neighbours of each query, as [query, k] arrays, nearest first.

    Where a query has fewer than k, the rest have index -1 and an infinite distance.
    """

    indices: np.ndarray
    distances: np.ndarray

    @classmethod
    def nothing(cls, queries: int, count: int) -> Found:
        """Room for `count` neighbours of each of so many queries, with none found yet."""
        return cls(np.full((queries, count), -1), np.full((queries, count), np.inf))

    def sorted(self) -> Found:
        """Each row ordered by distance, and equal distances by index."""
        order = np.lexsort((self.indices, self.distances))
        indices = np.take_along_axis(self.indices, order, 1)
        distances = np.take_along_axis(self.distances, order, 1)
        return Found(indices, distances)


@dataclass(frozen=True)
class Eligible:
    """Which references each query may be matched with."""

    labels: np.ndarray  # [reference]
    allowed: np.ndarray  # [query, class]
    itself: np.ndarray  # [query]: a reference to pass over, or -1


class _Search(NamedTuple):
    """An `Eligible` and a `Found` in the form that kernels take.

    During the search, each query's row of `distances` and `indices` is a max-heap, so that place 0
    holds the worst of the neighbours kept so far.
    """

    labels: np.ndarray
    allowed: np.ndarray
    itself: np.ndarray
    distances: np.ndarray
    indices: np.ndarray

    @classmethod
    def of(cls, eligible: Eligible, found: Found, queries: slice = slice(None)) -> _Search:
        return cls(
            labels=eligible.labels,
            allowed=eligible.allowed[queries],
            itself=eligible.itself[queries],
            distances=found.distances[queries],
            indices=found.indices[queries],
        )


@inlined
def _displace_worst(
    distances: np.ndarray, indices: np.ndarray, distance: float, index: int
) -> None:
    """Replace the top of a max-heap. Of equal distances, the later reference is the worse."""
    at = 0
    while 2 * at + 1 < len(distances):
        child = 2 * at + 1
        if child + 1 < len(distances):
            ahead = distances[child + 1] > distances[child]
            tied = distances[child + 1] == distances[child]
            right_is_worse = ahead | (tied & (indices[child + 1] > indices[child]))
            child += int(right_is_worse)  # not a branch, which could not be predicted
        if distances[child] <= distance:
            break
        distances[at] = distances[child]
        indices[at] = indices[child]
        at = child
    distances[at] = distance
    indices[at] = index


def search(
    measure: Callable[[np.ndarray], np.ndarray], eligible: Eligible, count: int, tile: int = 8192
) -> Found:
    """The `count` nearest eligible references of each query, by measuring them all.

    `measure` maps a [1, tile] row of reference indices to [query, tile] distances.
    """
    found = Found.nothing(len(eligible.allowed), count)
    members = np.flatnonzero(np.take(eligible.allowed.any(0), eligible.labels))
    state = _Search.of(eligible, found)
    for part in chunks(len(members), tile):
        _keep_best(measure(members[None, part]), members[part], state)
    return found.sorted()


@kernel
def _keep_best(tile: np.ndarray, members: np.ndarray, state: _Search) -> None:
    """Offer the [query, member] distances in `tile` to each query's heap."""
    labels, allowed, itself, distances, indices = state
    for q in range(len(tile)):
        for place, member in enumerate(members):
            distance = tile[q, place]
            is_nearer = distance < distances[q, 0]
            if is_nearer and allowed[q, labels[member]] and member != itself[q]:
                _displace_worst(distances[q], indices[q], distance, member)


def principal_axes(sample: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and orthonormal [feature, axis] directions that span most of the variance."""
    mean = sample.mean(0)
    centred = sample - mean
    if count >= sample.shape[1]:
        return mean, np.eye(sample.shape[1], dtype=np.float32)
    # Subspace iteration: distances need the span of the leading axes, not each axis alone.
    axes = np.random.default_rng(0).standard_normal((sample.shape[1], count), np.float32)
    for _ in range(_SUBSPACE_ITERATIONS):
        axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
    return mean, axes


@dataclass(frozen=True)
class ProjectedIndex:
    """References projected onto their leading principal axes, for a fast Euclidean search.

    A distance between projections never exceeds the true one, so it can rule a reference out.
    """

    mean: np.ndarray
    axes: np.ndarray
    blocks: np.ndarray  # [block, axis + 1, lane]; the last row is half the squared norm

    @classmethod
    def build(
        cls, vectors: Callable[[np.ndarray], np.ndarray], count: int, dimensions: int
    ) -> ProjectedIndex:
        """Index `count` references on at most `dimensions` axes.

        `vectors` maps indices to those references' float32 rows, so all are never held at once.
        """
        from threadpoolctl import threadpool_limits

        sample = np.linspace(0, count - 1, min(count, _SAMPLE)).astype(np.int64)
        mean, axes = principal_axes(vectors(sample), dimensions)
        projected = np.empty((count, axes.shape[1]), np.float32)

        def project(part: slice) -> None:
            projected[part] = (vectors(np.arange(part.start, part.stop)) - mean) @ axes

        with threadpool_limits(1, "blas"):  # the chunks already fill the cores
            parallel_map(project, chunks(count, _REFERENCES_PER_TASK), "Indexing the references")
        return cls.arranged(mean, axes, projected)

    @classmethod
    def arranged(cls, mean: np.ndarray, axes: np.ndarray, projected: np.ndarray) -> ProjectedIndex:
        """From references that are already on the axes, as [reference, axis]."""
        count = len(projected)
        padded = math.ceil(count / LANES) * LANES
        rows = np.zeros((padded, axes.shape[1] + 1), np.float32)
        rows[:count, :-1] = projected
        rows[:, -1] = np.einsum("ij,ij->i", rows, rows) / 2
        rows[count:, -1] = np.inf  # the padding is never near
        blocks = rows.reshape(-1, LANES, rows.shape[1]).transpose(0, 2, 1)
        return cls(mean, axes, blocks.copy())

    def nearest(
        self, queries: np.ndarray, eligible: Eligible, count: int, full: np.ndarray = _NO_VECTORS
    ) -> Found:
        """The `count` nearest eligible references of each query, as measured on the axes.

        Given the references' own vectors in `full`, the neighbours and distances are exact.
        """
        found = Found.nothing(len(queries), count)
        queries = np.require(queries, np.float32, ["C", "W"])

        def scan(part: slice) -> None:
            state = _Search.of(eligible, found, part)
            _scan(queries[part], self.mean, self.axes, self.blocks, full, state)

        parallel_map(scan, chunks(len(queries), _QUERIES_PER_TASK))
        return Found(found.indices, np.sqrt(np.maximum(found.distances, 0))).sorted()


@inlined
def _squared_distance(a: np.ndarray, b: np.ndarray, spare: np.ndarray) -> float:
    """|a − b|² for float32 arrays. `spare` is room for one vector."""
    total = splat(a, 0)
    whole = len(a) // LANES
    for position in range(whole):
        gap = load(a, position) - load(b, position)
        total = total + gap * gap
    store(spare, 0, total)
    for k in range(whole * LANES, len(a)):
        spare[k % LANES] += (a[k] - b[k]) ** 2
    for half in _HALVES:  # add up the lanes
        for k in range(half):
            spare[k] += spare[k + half]
    return spare[0]


@kernel
def _scan(
    queries: np.ndarray,
    mean: np.ndarray,
    axes: np.ndarray,
    blocks: np.ndarray,
    full: np.ndarray,
    state: _Search,
) -> None:
    """Offer every reference of a `ProjectedIndex` to each query's heap, by squared distance."""
    labels, allowed, itself, distances, indices = state
    count = len(queries)
    dimensions = axes.shape[1]
    projected = np.zeros((count + 3, dimensions), np.float32)  # padded, to be read in fours
    norms = np.zeros(count)
    for q in range(count):
        row = projected[q]
        for feature in range(len(mean)):
            value = queries[q, feature] - mean[feature]
            axis = axes[feature]
            for d in range(dimensions):
                row[d] += value * axis[d]
        for d in range(dimensions):
            norms[q] += row[d] ** 2

    halves = scratch(mean, 4)
    spare = scratch(mean, 1)
    block = scratch(mean, dimensions + 1)
    for number in range(len(blocks)):
        for d in range(dimensions + 1):
            store(block, d, load(blocks, number * (dimensions + 1) + d))
        # Four queries share each load of the block: half of |r|² − 2 q·r for each.
        for q in range(0, count, 4):
            first = second = third = fourth = load(block, dimensions)
            for d in range(dimensions):
                theirs = load(block, d)
                first = first - splat(block, projected[q, d]) * theirs
                second = second - splat(block, projected[q + 1, d]) * theirs
                third = third - splat(block, projected[q + 2, d]) * theirs
                fourth = fourth - splat(block, projected[q + 3, d]) * theirs
            store(halves, 0, first)
            store(halves, 1, second)
            store(halves, 2, third)
            store(halves, 3, fourth)
            for one in range(q, min(q + 4, count)):
                reach = (distances[one, 0] - norms[one] * (1 - _ROUNDING_SLACK)) / 2
                # A bit for each reference that may be nearer than the worst neighbour kept.
                close = less(load(halves, one - q), splat(block, reach))
                while close:
                    lane = lowest_lane(close)
                    close &= close - 1  # clear that bit
                    member = number * LANES + lane
                    if not allowed[one, labels[member]] or member == itself[one]:
                        continue
                    if len(full):
                        distance = _squared_distance(queries[one], full[member], spare)
                    else:
                        distance = 2 * halves[(one - q) * LANES + lane] + norms[one]
                    if distance < distances[one, 0]:
                        _displace_worst(distances[one], indices[one], distance, member)
