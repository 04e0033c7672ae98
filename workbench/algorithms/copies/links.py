"""Links between samples, and the groups that they form."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.algorithms.jit import inlined


class Copies(NamedTuple):
    """Links between copies. They connect each group, but need not list its every pair."""

    pairs: np.ndarray  # int64 [n, 2], positions
    reshaped: np.ndarray  # bool [n]: the two match only after a marked turn, shear or stretch
    doubtful: np.ndarray  # bool [n]: may be a copy or a look-alike

    def where(self, kept: np.ndarray) -> Copies:
        """Only the links in this mask."""
        return Copies(self.pairs[kept], self.reshaped[kept], self.doubtful[kept])


class Neighbours(NamedTuple):
    """[query, k]: the samples nearest to each query. An empty place is infinitely far."""

    others: np.ndarray
    distances: np.ndarray


class Links(NamedTuple):
    """Pairs of samples with the distances between them, the shortest first."""

    pairs: np.ndarray
    lengths: np.ndarray


def copies_of(
    pairs: np.ndarray, reshaped: np.ndarray | bool = False, doubtful: bool = False
) -> Copies:
    """The pairs as `Copies`. A single flag holds for all of them."""
    count = len(pairs)
    return Copies(pairs.astype(np.int64), np.full(count, reshaped), np.full(count, doubtful))


def joined(parts: Sequence[Copies]) -> Copies:
    """The links of all the parts, in order of position."""
    nothing = copies_of(np.empty((0, 2)))
    pairs, reshaped, doubtful = (np.concatenate(column) for column in zip(nothing, *parts))
    order = np.lexsort((pairs[:, 1], pairs[:, 0]))
    return Copies(pairs[order], reshaped[order], doubtful[order])


def links_of(searches: Sequence[tuple[np.ndarray, Neighbours]], longest: float) -> Links:
    """Each pair, once, that some (queries, their neighbours) put within `longest`."""
    all_pairs = []
    all_lengths = []
    for queries, neighbours in searches:
        rows, columns = np.nonzero(neighbours.distances <= longest)
        all_pairs.append(np.column_stack([queries[rows], neighbours.others[rows, columns]]))
        all_lengths.append(neighbours.distances[rows, columns])
    lengths = np.concatenate(all_lengths)
    order = np.argsort(lengths, kind="stable")
    pairs = np.sort(np.concatenate(all_pairs)[order], axis=1)
    keys = pairs[:, 0] * (pairs.max(initial=0) + 1) + pairs[:, 1]
    firsts = np.sort(np.unique(keys, return_index=True)[1])
    return Links(pairs[firsts], lengths[order[firsts]])


def linked(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each of `count` items, shared by those that the pairs connect.

    Item `first[k]` is paired with item `second[k]`. The numbers run from 0 without gaps.

    >>> linked(4, np.array([0]), np.array([2])).tolist()
    [0, 1, 0, 2]
    """
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    graph = coo_matrix((np.ones(len(first), bool), (first, second)), (count, count))
    return connected_components(graph)[1].astype(np.int64)


@inlined
def root_of(parents: np.ndarray, item: int) -> int:
    """The item that stands for `item`'s set in a union-find forest."""
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item
