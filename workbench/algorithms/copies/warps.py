"""Sets that were enlarged with smoothly warped copies.

One warped copy is no nearer to its twin than some look-alikes are, so no single pair proves
anything. The set as a whole gives it away: its typical sample has neighbours that differ from it
by little but a bend. The likely copies are then linked generously, look-alikes and all, so that
an accuracy measured with these links errs on the low side.
"""

import numpy as np

from workbench.algorithms.copies.bending import nearest_bent
from workbench.algorithms.copies.harmonics import Shapes, nearest_shapes
from workbench.algorithms.copies.links import links_of, root_of
from workbench.algorithms.jit import kernel

_FEWEST_SAMPLES = 100  # in a smaller set, a class passes for one original's copies
_MUCH_GROUPED = 0.8  # groups per sample, below which the groups change how the set looks
_PROBES = 160  # samples that speak for the set
_PROBE_CANDIDATES = 12  # enough to hold the two nearest after bending
_WITNESS = 1  # the rank of the neighbour that counts: the second, since chance gives single twins
_MISMATCH_WEIGHT = 2.0  # in the score; it parts plain and warped sets most widely
_WARPED_SCORE = 0.535  # plain handwriting and fonts score from 0.555, warped digits from 0.43

_LINK_CANDIDATES = 24  # the search by layout ranks many true copies behind look-alikes
_LINK_REACH = 1.4  # copies lie within this many times the distance to a sample's witness
_LARGEST_SHARE = 0.05  # of the set: larger clusters would take whole classes out of training
_LARGEST_FLOOR = 20  # samples that a cluster may hold however small the set
_STRAGGLERS = 3  # so few may join even a full cluster, since left alone they would leak


def warped_copies(thumbnails: np.ndarray, shapes: Shapes, groups: np.ndarray) -> np.ndarray:
    """[link, 2]: likely copies if the set looks warped, and otherwise none.

    `groups` numbers the copies already found. They can hide a warp in two ways, so the set is
    tried with one sample for each group (rigid copies of warped ones), and then whole (warps so
    slight that most were grouped already).
    """
    leaders = np.sort(np.unique(groups, return_index=True)[1])
    views = [leaders]
    if len(leaders) < _MUCH_GROUPED * len(groups):
        views.append(np.arange(len(groups)))
    for members in views:
        if len(members) < _FEWEST_SAMPLES:
            continue
        if _warp_score(thumbnails, shapes, members) <= _WARPED_SCORE:
            return _likely_copies(thumbnails, members, groups)
    return np.empty((0, 2), np.int64)


def _likely_copies(thumbnails: np.ndarray, members: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """[link, 2]: members of different groups that match after bending, in clusters of bounded size."""
    neighbours = nearest_bent(thumbnails, members, members, _LINK_CANDIDATES)
    reaches = np.zeros(len(thumbnails))
    reaches[members] = _LINK_REACH * np.sort(neighbours.distances, axis=1)[:, _WITNESS]
    links = links_of([(members, neighbours)], reaches.max())
    pairs = links.pairs[links.lengths <= reaches[links.pairs].max(1)]
    largest = max(int(_LARGEST_SHARE * len(groups)), _LARGEST_FLOOR)
    group_pairs = groups[pairs]
    clusters = _bounded_clusters(np.bincount(groups), group_pairs, largest)
    first, second = group_pairs.T
    return pairs[(first != second) & (clusters[first] == clusters[second])]


def _warp_score(thumbnails: np.ndarray, shapes: Shapes, members: np.ndarray) -> float:
    """Low if a typical sample's neighbours match it well after bending, and much better than before.

    It takes both: similar fonts match well without bending, and in a sparse set of drawings
    bending helps much but still leaves a poor match.
    """
    probes = members[:_PROBES]  # in the order of their hashes, so as good as a random choice
    bent = nearest_bent(thumbnails, probes, members, _PROBE_CANDIDATES).distances
    unbent = nearest_shapes(shapes, probes, members, _PROBE_CANDIDATES).distances
    after = np.sort(bent, axis=1)[:, _WITNESS]
    before = np.sort(unbent, axis=1)[:, _WITNESS]
    share_left = after / np.maximum(before, 1e-9)
    return float(_MISMATCH_WEIGHT * np.median(after) + np.median(share_left))


@kernel
def _bounded_clusters(group_sizes: np.ndarray, pairs: np.ndarray, largest: int) -> np.ndarray:
    """A number for each group: the pairs join clusters in turn, unless one would grow too large."""
    forest = np.arange(len(group_sizes))
    sizes = group_sizes.copy()
    for link in range(len(pairs)):
        first = root_of(forest, pairs[link, 0])
        second = root_of(forest, pairs[link, 1])
        fits = sizes[first] + sizes[second] <= largest
        straggles = min(sizes[first], sizes[second]) <= _STRAGGLERS
        if first != second and (fits or straggles):
            forest[second] = first
            sizes[first] += sizes[second]
    for group in range(len(forest)):
        forest[group] = root_of(forest, group)
    return forest
