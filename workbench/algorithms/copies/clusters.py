"""Tell copies from look-alikes by their surroundings.

Nearness alone would chain similar samples together. Copies form a cluster that is tight and
also stands apart from everything else, whereas look-alikes shade into their neighbours.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workbench.algorithms.copies.links import Links, Neighbours, linked, links_of, root_of
from workbench.algorithms.jit import inlined, kernel

# (queries, among, count): each query's `count` nearest of `among`, other than itself.
Search = Callable[[np.ndarray, np.ndarray, int], Neighbours]

_CANDIDATES = 8  # neighbours measured for each sample; larger clusters are thinned instead
_THINNING = 0.35  # the share of a crowd that stays for the next search
_FEW = 3  # up to this many look-alikes stand apart by chance
_REFERENCE_CANDIDATES = 24  # the search by vectors misranks some, so measure a good many
_BACKGROUND_RANK = 7  # the candidate that shows how near a mere look-alike comes
_BACKGROUND_RATIO = 2.6  # a copy is this many times nearer than that candidate
_SURE_LENIENCY = 1.35  # a query's link can reach further, since it starts no chain


class Limits(NamedTuple):
    """How near copies are, in the units of one search's distances."""

    sure: float  # nearer than unrelated samples come, whatever else the set holds
    few: float  # the longest link in a cluster of a few copies
    many: float  # the longest link in a larger cluster
    isolation: float  # the rest of the set is this many times the longest link away


def clustered_copies(search: Search, strictness: np.ndarray, limits: Limits) -> np.ndarray:
    """[link, 2]: the links inside clusters of copies.

    `strictness` has a factor for each sample, by which its links must beat the limits.
    """
    count = len(strictness)
    if count < 2:
        return np.empty((0, 2), np.int64)
    links = _neighbour_links(search, count, limits)
    strict_lengths = links.lengths * strictness[links.pairs].min(1)
    groups = _isolated_clusters(count, links.pairs, links.lengths, strict_lengths, limits)
    inside = groups[links.pairs[:, 0]] == groups[links.pairs[:, 1]]
    return links.pairs[inside & (strict_lengths <= limits.many)]


def nearest_copies(
    search: Search, queries: np.ndarray, among: np.ndarray, strictness: np.ndarray, limits: Limits
) -> np.ndarray:
    """[pair, (query, the nearest of `among`)], where that one is near enough to be a copy."""
    if not len(queries) or not len(among):
        return np.empty((0, 2), np.int64)
    others, distances = search(queries, among, _REFERENCE_CANDIDATES)
    nearest = others[np.arange(len(queries)), distances.argmin(1)]
    ranked = np.sort(distances, axis=1)
    least = ranked[:, 0] * strictness[queries]
    sure = least <= _SURE_LENIENCY * limits.sure
    apart = (least <= limits.few) & (ranked[:, _BACKGROUND_RANK] >= _BACKGROUND_RATIO * least)
    return np.column_stack([queries, nearest])[sure | apart]


def _neighbour_links(search: Search, count: int, limits: Limits) -> Links:
    """Links to each sample's neighbours, and from each crowd to what lies beyond it.

    Many copies fill one another's lists of neighbours. So crowds are thinned and searched again,
    until every one is small enough to see past.
    """
    rng = np.random.default_rng(0)
    members = np.arange(count)
    queries = members
    crowds = np.arange(count)
    searches = []
    while len(queries):
        neighbours = search(queries, members, _CANDIDATES)
        searches.append((queries, neighbours))
        rows, columns = np.nonzero(neighbours.distances <= limits.many)
        merged = linked(count, crowds[queries[rows]], crowds[neighbours.others[rows, columns]])
        crowds = merged[crowds]

        crowded = np.bincount(crowds[members])[crowds[members]] > _CANDIDATES
        stays = ~crowded | (rng.random(len(members)) < _THINNING)
        one_of_each_crowd = np.unique(crowds[members], return_index=True)[1]
        stays[one_of_each_crowd] = True
        queries = members[crowded & stays]
        members = members[stays]
    return links_of(searches, limits.many * limits.isolation)


@inlined
def _are_copies(size: int, longest: float, strict: float, gap: float, limits: Limits) -> bool:
    """Judge a cluster by its longest link, the same with strictness, and its distance to the rest."""
    if strict <= limits.sure:
        return True
    limit = limits.few if size <= _FEW else limits.many
    return strict <= limit and gap >= limits.isolation * longest


@kernel
def _isolated_clusters(
    count: int, pairs: np.ndarray, lengths: np.ndarray, strict_lengths: np.ndarray, limits: Limits
) -> np.ndarray:
    """A number for each sample, shared within the largest cluster of copies that holds it.

    This is single linkage. The samples are the first nodes of a tree, and each link that joins
    two clusters adds a node above them.
    """
    nodes = 2 * count
    forest = np.arange(nodes)
    above = np.arange(nodes)
    sizes = np.ones(nodes, np.int64)
    longest = np.zeros(nodes)
    strict = np.zeros(nodes)
    gaps = np.full(nodes, np.inf)
    node = count
    for link in range(len(pairs)):
        first = root_of(forest, pairs[link, 0])
        second = root_of(forest, pairs[link, 1])
        if first == second:
            continue
        for child in (first, second):
            forest[child] = node
            above[child] = node
            gaps[child] = lengths[link]
        sizes[node] = sizes[first] + sizes[second]
        longest[node] = lengths[link]
        strict[node] = max(strict_lengths[link], strict[first], strict[second])
        node += 1

    groups = np.full(nodes, -1)
    for cluster in range(node - 1, -1, -1):
        if groups[above[cluster]] >= 0:
            groups[cluster] = groups[above[cluster]]
        elif _are_copies(sizes[cluster], longest[cluster], strict[cluster], gaps[cluster], limits):
            groups[cluster] = cluster
    return groups[:count]
