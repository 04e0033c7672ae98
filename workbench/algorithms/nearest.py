"""Nearest neighbours, keeping the best k as the search goes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.algorithms.jit import inlined, kernel
from workbench.algorithms.lanes import LANES, less, load, lowest_lane, scratch, splat, store
from workbench.algorithms.parallel import chunks, parallel_map

_SAMPLE = 6000  # references from which the principal axes are estimated
_NO_VECTORS = np.empty((0, 0), np.float32)


@dataclass(frozen=True)
class Found:
    """[query, k], nearest first. Places that nothing filled hold -1 and infinity."""

    indices: np.ndarray
    distances: np.ndarray

    @classmethod
    def nothing(cls, queries: int, count: int) -> "Found":
        return cls(np.full((queries, count), -1), np.full((queries, count), np.inf))

    def sorted(self) -> "Found":
        order = np.lexsort((self.indices, self.distances))
        return Found(*(np.take_along_axis(a, order, 1) for a in (self.indices, self.distances)))


@dataclass(frozen=True)
class Eligible:
    """Which references each query may be matched with."""

    labels: np.ndarray  # [reference]
    allowed: np.ndarray  # [query, class]
    itself: np.ndarray  # [query]: a reference to pass over, or -1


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
            child += ahead | (tied & (indices[child + 1] > indices[child]))
        if distances[child] <= distance:
            break
        distances[at], indices[at], at = distances[child], indices[child], child
    distances[at], indices[at] = distance, index


def search(
    measure: Callable[[np.ndarray], np.ndarray], eligible: Eligible, count: int, tile: int = 8192
) -> Found:
    """Exhaustive search. `measure` maps a [1, tile] row of references to [query, tile] distances."""
    found = Found.nothing(len(eligible.allowed), count)
    members = np.flatnonzero(np.take(eligible.allowed.any(0), eligible.labels))
    for part in chunks(len(members), tile):
        _keep_best(
            measure(members[None, part]), members[part], eligible.labels, eligible.allowed,
            eligible.itself, found.distances, found.indices,
        )  # fmt: skip
    return found.sorted()


@kernel
def _keep_best(
    tile: np.ndarray, members: np.ndarray, labels: np.ndarray, allowed: np.ndarray,
    itself: np.ndarray, distances: np.ndarray, indices: np.ndarray,
) -> None:  # fmt: skip
    for q in range(len(tile)):
        for place, member in enumerate(members):
            distance = tile[q, place]
            if distance < distances[q, 0] and allowed[q, labels[member]] and member != itself[q]:
                _displace_worst(distances[q], indices[q], distance, member)


def principal_axes(sample: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and orthonormal [feature, axis] directions that span most of the variance."""
    mean = sample.mean(0)
    centred = sample - mean
    if count >= sample.shape[1]:
        return mean, np.eye(sample.shape[1], dtype=np.float32)
    # Subspace iteration: distances need the span of the leading axes, not each axis alone.
    axes = np.random.default_rng(0).standard_normal((sample.shape[1], count), np.float32)
    for _ in range(4):
        axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
    return mean, axes


@dataclass(frozen=True)
class ProjectedIndex:
    """References on their leading principal axes, where no distance exceeds the true one."""

    mean: np.ndarray
    axes: np.ndarray
    blocks: np.ndarray  # [block, axis + 1, lane]; the last row is half the squared norm

    @classmethod
    def build(
        cls, vectors: Callable[[np.ndarray], np.ndarray], count: int, dimensions: int
    ) -> "ProjectedIndex":
        """`vectors` gives the float32 rows of any references, so all are never held at once."""
        from threadpoolctl import threadpool_limits

        sample = np.linspace(0, count - 1, min(count, _SAMPLE)).astype(np.int64)
        mean, axes = principal_axes(vectors(sample), dimensions)
        projected = np.empty((count, axes.shape[1]), np.float32)

        def project(part: slice) -> None:
            projected[part] = (vectors(np.arange(part.start, part.stop)) - mean) @ axes

        with threadpool_limits(1, "blas"):  # the chunks already fill the cores
            parallel_map(project, chunks(count, 2048), "Indexing the references")
        return cls.arranged(mean, axes, projected)

    @classmethod
    def arranged(
        cls, mean: np.ndarray, axes: np.ndarray, projected: np.ndarray
    ) -> "ProjectedIndex":
        """From references that are already on the axes, as [reference, axis]."""
        count = len(projected)
        padded = count + -count % LANES
        rows = np.zeros((padded, axes.shape[1] + 1), np.float32)
        rows[:count, :-1] = projected
        rows[:, -1] = np.einsum("ij,ij->i", rows, rows) / 2
        rows[count:, -1] = np.inf
        blocks = rows.reshape(-1, LANES, rows.shape[1]).transpose(0, 2, 1)
        return cls(mean, axes, blocks.copy())

    def nearest(
        self, queries: np.ndarray, eligible: Eligible, count: int, full: np.ndarray = _NO_VECTORS
    ) -> Found:
        """The nearest on the axes; or, given the references in `full`, the exactly nearest."""
        found = Found.nothing(len(queries), count)
        queries = np.require(queries, np.float32, ["C", "W"])

        def scan(part: slice) -> None:
            _scan(
                queries[part], self.mean, self.axes, self.blocks, full, eligible.labels,
                eligible.allowed[part], eligible.itself[part],
                found.distances[part], found.indices[part],
            )  # fmt: skip

        parallel_map(scan, chunks(len(queries), 128))
        return Found(found.indices, np.sqrt(np.maximum(found.distances, 0))).sorted()


@inlined
def _squared_distance(a: np.ndarray, b: np.ndarray, spare: np.ndarray) -> float:
    total, whole = splat(a, 0), len(a) // LANES
    for position in range(whole):
        gap = load(a, position) - load(b, position)
        total = total + gap * gap
    store(spare, 0, total)
    for k in range(whole * LANES, len(a)):
        spare[k % LANES] += (a[k] - b[k]) ** 2
    for half in (32, 16, 8, 4, 2, 1):
        for k in range(half):
            spare[k] += spare[k + half]
    return spare[0]


@kernel
def _scan(
    queries: np.ndarray, mean: np.ndarray, axes: np.ndarray, blocks: np.ndarray, full: np.ndarray,
    labels: np.ndarray, allowed: np.ndarray, itself: np.ndarray,
    distances: np.ndarray, indices: np.ndarray,
) -> None:  # fmt: skip
    count, dimensions = len(queries), axes.shape[1]
    projected, norms = np.zeros((count + 3, dimensions), np.float32), np.zeros(count)
    for q in range(count):
        row = projected[q]
        for feature in range(len(mean)):
            value, axis = queries[q, feature] - mean[feature], axes[feature]
            for d in range(dimensions):
                row[d] += value * axis[d]
        for d in range(dimensions):
            norms[q] += row[d] ** 2
    halves, spare, block = scratch(mean, 4), scratch(mean, 1), scratch(mean, dimensions + 1)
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
                # The slack covers float32 rounding, so that a bound never hides a true neighbour.
                reach = (distances[one, 0] - norms[one] * (1 - 1e-4)) / 2
                close = less(load(halves, one - q), splat(block, reach))
                while close:
                    lane = lowest_lane(close)
                    close &= close - 1
                    member = number * LANES + lane
                    if not allowed[one, labels[member]] or member == itself[one]:
                        continue
                    if len(full):
                        distance = _squared_distance(queries[one], full[member], spare)
                    else:
                        distance = 2 * halves[(one - q) * LANES + lane] + norms[one]
                    if distance < distances[one, 0]:
                        _displace_worst(distances[one], indices[one], distance, member)
