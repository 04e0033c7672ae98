"""Series in clusters, by k-means round barycentres or by average linkage."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from workbench.algorithms.dtw.averaging import (
    barycentre,
    dissimilarities,
    inertias,
    pulled,
    shaped_as,
)
from workbench.algorithms.dtw.options import DtwOptions, options_from
from workbench.algorithms.parallel import parallel_map
from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.core.series import SeriesBatch, resampled

Method = Literal["kmeans", "hierarchical"]
METHODS = ("kmeans", "hierarchical")

_RESTARTS = 4
_TRIAL_ROUNDS = 4
_MOST_ROUNDS = 50
_SEEDS_TRIED = 3  # for each further centre
_SETTLED = 1e-4  # the share by which a round must lower the inertia


@dataclass(frozen=True, eq=False)
class Clusters:
    """What `dtw_cluster` returns.

    Attributes
    ----------
    labels : ndarray of int
        Each series' cluster. They are numbered from 0, in the order of their first members.
    centres : ndarray [cluster, time] or [cluster, time, channel]
        Their barycentres, of the series' median length.
    inertia : float
        The sum of the distances to the own centre, or of their squares where they are roots.
    linkage : ndarray or None
        Under "hierarchical", the tree in SciPy's form.
    """

    labels: np.ndarray
    centres: np.ndarray
    inertia: float
    linkage: np.ndarray | None = None


def dtw_cluster(
    series: Any,
    count: int,
    seed: int = 0,
    method: Method = "kmeans",
    radius: int | None = None,
    **options: Any,
) -> Clusters:
    """Sort series into clusters under DTW or another elastic measure.

    Parameters
    ----------
    series : ndarray or list of array_like
        As for `dtw_matrix`. The lengths may differ.
    count : int
        How many clusters there are to be.
    seed : int
        Decides where k-means starts. It tries four starts, and follows the best.
    method : {"kmeans", "hierarchical"}
        The second joins clusters by their mean distance, and takes up to 20,000 series.
    radius, **options
        As for `dtw_matrix`.

    Returns
    -------
    Clusters
        With `labels`, `centres`, `inertia` and `linkage`.

    Examples
    --------
    >>> import workbench as wb
    >>> wb.dtw_cluster([[0, 1, 0], [5, 5, 9], [0, 0, 1], [5, 9, 9]], 2).labels
    array([0, 1, 0, 1])
    """
    batch = SeriesBatch.of(series)
    chosen = options_from(radius, options)
    if method not in METHODS:
        raise WorkbenchError(f"method is kmeans or hierarchical, not {method!r}")
    require_count(count, len(batch))
    if method == "kmeans":
        found = k_means(batch, count, seed, chosen)
    else:
        limits.require_within(len(batch), limits.LINKED_SERIES, "series")
        found = by_linkage(batch, count, chosen, dissimilarities(batch, chosen))
    return Clusters(found.labels, shaped_as(series, found.centres), found.inertia, found.linkage)


def require_count(count: int, series: int) -> None:
    if not (isinstance(count, int | np.integer) and 1 <= count <= series):
        raise WorkbenchError(f"{series:,} series make from 1 to {series:,} clusters, not {count!r}")


def by_linkage(
    batch: SeriesBatch, count: int, options: DtwOptions, distances: np.ndarray
) -> Clusters:
    from scipy.cluster.hierarchy import cut_tree, linkage
    from scipy.spatial.distance import squareform

    if not np.isfinite(distances).all():
        raise WorkbenchError("No path joins some of these series, so they have no distance")
    tree = linkage(squareform(distances, checks=False), "average") if len(batch) > 1 else None
    labels = np.zeros(1, np.int64) if tree is None else cut_tree(tree, count)[:, 0]
    length = int(np.median(batch.lengths))
    found = [barycentre(batch[labels == label], options, length) for label in range(count)]
    centres, own = zip(*found)
    return _numbered(Clusters(labels, np.array(centres), sum(own), tree))


def k_means(batch: SeriesBatch, count: int, seed: int, options: DtwOptions) -> Clusters:
    def trial(rng: np.random.Generator) -> Clusters:
        return _iterated(_seeded(batch, count, rng, options), batch, options, _TRIAL_ROUNDS)

    trials = parallel_map(trial, np.random.default_rng(seed).spawn(_RESTARTS), "Clustering")
    best = min(trials, key=lambda clusters: clusters.inertia)
    found = _iterated(best.centres, batch, options, _MOST_ROUNDS)
    if found.inertia == np.inf:
        raise WorkbenchError("No path joins some of these series with any centre")
    return _numbered(found)


def _seeded(
    batch: SeriesBatch, count: int, rng: np.random.Generator, options: DtwOptions
) -> np.ndarray:
    """Greedy k-means++: of a few members drawn by their inertia, that which lowers it most."""
    length = int(np.median(batch.lengths))
    centres = []
    least = np.full(len(batch), np.inf)
    for _ in range(count):
        is_far = least == np.inf
        weights = is_far.astype(np.float64) if is_far.any() else least - min(least.min(), 0)
        drawn = rng.choice(
            len(batch), _SEEDS_TRIED, p=weights / weights.sum() if weights.any() else None
        )
        candidates = np.array([resampled(batch.one(place), length) for place in drawn], np.float64)
        with_each = np.minimum(least, inertias(candidates, batch, options))
        best = with_each.sum(1).argmin()
        centres.append(candidates[best])
        least = with_each[best]
    return np.array(centres)


def _iterated(
    centres: np.ndarray, batch: SeriesBatch, options: DtwOptions, rounds: int
) -> Clusters:
    """Each round assigns the series, and makes one step of DBA."""
    best = _assigned(centres, batch, options)
    for _ in range(rounds):

        def moved(label: int, now: Clusters = best) -> np.ndarray:
            return pulled(now.centres[label], batch[now.labels == label], options).centre

        found = _assigned(np.array(parallel_map(moved, range(len(centres)))), batch, options)
        has_settled = not best.inertia - found.inertia > _SETTLED * abs(found.inertia)
        if found.inertia < best.inertia:
            best = found
        if has_settled:
            break
    return best


def _assigned(centres: np.ndarray, batch: SeriesBatch, options: DtwOptions) -> Clusters:
    """A cluster that is left empty takes the series that fits its own worst."""
    costs = inertias(centres, batch, options)
    labels = costs.argmin(0)
    own = costs.min(0)
    centres = centres.copy()
    for empty in np.setdiff1d(np.arange(len(centres)), labels):
        has_company = np.bincount(labels)[labels] > 1
        worst = int(np.where(has_company, own, -np.inf).argmax())
        centres[empty] = resampled(batch.one(worst), centres.shape[1])
        labels[worst] = empty
        own[worst] = inertias(centres[None, empty], batch[worst : worst + 1], options)[0, 0]
    return Clusters(labels, centres, float(own.sum()))


def _numbered(found: Clusters) -> Clusters:
    _, firsts = np.unique(found.labels, return_index=True)
    order = firsts.argsort()
    return Clusters(
        order.argsort()[found.labels], found.centres[order], found.inertia, found.linkage
    )
