"""Neighbours in two steps: a cheap search for candidates, then the costly measure on those."""

from collections.abc import Callable

import numpy as np

from workbench.algorithms.copies.links import Neighbours
from workbench.algorithms.nearest import Eligible, ProjectedIndex
from workbench.algorithms.parallel import chunks, parallel_map

_INDEX_AXES = 24  # principal axes that the search keeps; its time grows with their number


def measured_candidates(
    vectors: Callable[[np.ndarray], np.ndarray],
    measure: Callable[[np.ndarray, np.ndarray], np.ndarray],
    queries: np.ndarray,
    among: np.ndarray,
    count: int,
) -> Neighbours:
    """For each query, the `count` others of `among` with the nearest vectors, measured.

    `vectors` gives the float32 rows of any samples. `measure` takes queries and their
    [query, k] candidates, and gives the distances between them.
    """
    from threadpoolctl import threadpool_limits

    place_of = np.full(max(queries.max(), among.max()) + 1, -1)
    place_of[among] = np.arange(len(among))
    one_class = np.zeros(len(among), np.int64)
    others = np.empty((len(queries), count), np.int64)
    distances = np.empty((len(queries), count))

    def search(part: slice) -> None:
        some = queries[part]
        eligible = Eligible(one_class, np.ones((len(some), 1), bool), place_of[some])
        places = index.nearest(vectors(some), eligible, count).indices
        others[part] = among[places]
        distances[part] = np.where(places < 0, np.inf, measure(some, others[part]))

    with threadpool_limits(1, "blas"):  # the chunks already fill the cores
        index = ProjectedIndex.build(lambda places: vectors(among[places]), len(among), _INDEX_AXES)
        parallel_map(search, chunks(len(queries), 96), "Looking for copies")
    return Neighbours(others, distances)
