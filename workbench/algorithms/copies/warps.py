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
_PROBES = 160  # samples that speak for the set
_PROBE_CANDIDATES = 12  # enough to hold the two nearest after bending
_WITNESS = 1  # the rank of the neighbour that counts: the second, since chance gives single twins
_WARPED_SCORE = 0.44  # plain handwriting and fonts score from 0.445, warped digits from 0.35

_LINK_CANDIDATES = 24  # the search by layout ranks many true copies behind look-alikes
_LINK_REACH = 1.4  # copies lie within this many times the distance to a sample's witness
_LARGEST_SHARE = 0.05  # of the set: larger clusters would take whole classes out of training
_LARGEST_FLOOR = 20  # samples that a cluster may hold however small the set
_STRAGGLERS = 3  # so few may join even a full cluster, since left alone they would leak


def warped_copies(thumbnails: np.ndarray, shapes: Shapes, groups: np.ndarray) -> np.ndarray:
    """[link, 2]: likely copies if the set looks warped, and otherwise none.

    `groups` numbers the copies already found. One sample stands for each group.
    """
    members = np.sort(np.unique(groups, return_index=True)[1])
    if len(members) < _FEWEST_SAMPLES or _warp_score(thumbnails, shapes, members) > _WARPED_SCORE:
        return np.empty((0, 2), np.int64)
    neighbours = nearest_bent(thumbnails, members, members, _LINK_CANDIDATES)
    reaches = np.zeros(len(thumbnails))
    reaches[members] = _LINK_REACH * np.sort(neighbours.distances, axis=1)[:, _WITNESS]
    links = links_of([(members, neighbours)], reaches.max())
    pairs = links.pairs[links.lengths <= reaches[links.pairs].max(1)]
    largest = max(int(_LARGEST_SHARE * len(members)), _LARGEST_FLOOR)
    clusters = _bounded_clusters(len(thumbnails), pairs, largest)
    return pairs[clusters[pairs[:, 0]] == clusters[pairs[:, 1]]]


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
    return float(np.median(after) + np.median(share_left))


@kernel
def _bounded_clusters(count: int, pairs: np.ndarray, largest: int) -> np.ndarray:
    """A number for each sample: the pairs join clusters in turn, unless one would grow too large."""
    forest = np.arange(count)
    sizes = np.ones(count, np.int64)
    for link in range(len(pairs)):
        first = root_of(forest, pairs[link, 0])
        second = root_of(forest, pairs[link, 1])
        fits = sizes[first] + sizes[second] <= largest
        straggles = min(sizes[first], sizes[second]) <= _STRAGGLERS
        if first != second and (fits or straggles):
            forest[second] = first
            sizes[first] += sizes[second]
    for sample in range(count):
        forest[sample] = root_of(forest, sample)
    return forest
