"""Some samples as series: their average, and their clusters."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.algorithms.dtw import DtwOptions
from workbench.algorithms.dtw.averaging import (
    as_drawn_like,
    barycentre,
    dissimilarities,
    medoid,
    warped_onto,
)
from workbench.algorithms.dtw.clustering import Clusters, by_linkage, k_means, require_count
from workbench.algorithms.parallel import parallel_map
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.pairs import Named, Preparation, SeriesPair
from workbench.core.plugin import evenly_spread
from workbench.core.series import Series, SeriesBatch
from workbench.engine.aligning.sources import series_of_samples
from workbench.engine.aligning.study import prepared
from workbench.engine.pipelines.stages import Stages

_MOST_AVERAGED = 200
_MOST_OVERLAID = 40
_CELLS_CLUSTERED = 2e10  # a larger set is represented by a part of it
_MOST_CLUSTERED = 2000


@dataclass(frozen=True, eq=False)
class Members:
    ids: np.ndarray
    named: list[Named]  # as they are, before any preparation
    batch: SeriesBatch  # prepared
    offered: int  # how many there were to choose from
    options: DtwOptions

    @property
    def count_text(self) -> str:
        count = len(self.ids)
        return (
            f"{count:,} samples"
            if count == self.offered
            else f"{count:,} of {self.offered:,} samples"
        )


@dataclass(frozen=True, eq=False)
class Average:
    members: Members
    centre: Series
    medoid: int  # a place among the members
    warped: list[np.ndarray]  # the first few members, on the centre's time


@dataclass(frozen=True, eq=False)
class Clustering:
    members: Members
    clusters: Clusters
    distances: np.ndarray
    order: np.ndarray  # of the members, so that each cluster is a block


def _members(
    dataset: Dataset, positions: np.ndarray, most: int, stages: Stages | None, pair: SeriesPair
) -> Members:
    if not len(positions):
        raise WorkbenchError("There are no samples to take")
    chosen = positions[evenly_spread(len(positions), most)].tolist()
    every = series_of_samples([dataset.store[one] for one in chosen], dataset.kind, stages)
    named = [Named(sample_name(dataset, one), series) for one, series in zip(chosen, every)]
    batch = SeriesBatch.of([prepared(series.values, pair.preparation) for series in every])
    options = DtwOptions.checked(pair.options, "measure")
    return Members(dataset.ids[chosen], named, batch, len(positions), options)


def sample_name(dataset: Dataset, position: int) -> str:
    label = dataset.label(position)
    return f"#{position} ({label})" if label else f"#{position}"


def average_of(dataset: Dataset, label: str, stages: Stages | None, pair: SeriesPair) -> Average:
    positions = np.flatnonzero(dataset.usable & (dataset.labels == dataset.classes.index(label)))
    members = _members(dataset, positions, _MOST_AVERAGED, stages, pair)
    batch = members.batch
    centre, _ = barycentre(batch, members.options)
    overlaid = range(min(len(batch), _MOST_OVERLAID))
    warped = parallel_map(lambda k: warped_onto(centre, batch.one(k), members.options), overlaid)
    like = members.named[0].series
    if pair.preparation != Preparation():  # its values no longer give its points
        like = replace(like, points=None)
    return Average(members, as_drawn_like(centre, like), medoid(batch, members.options), warped)


def clustering_of(
    dataset: Dataset, positions: np.ndarray, count: int, method: str, stages: Stages | None,
    pair: SeriesPair,
) -> Clustering:  # fmt: skip
    first = _members(dataset, positions, 1, stages, pair).batch.values
    affordable = int(np.sqrt(2 * _CELLS_CLUSTERED / (len(first) * first.size)))
    members = _members(
        dataset, positions, int(np.clip(affordable, 20, _MOST_CLUSTERED)), stages, pair
    )
    require_count(count, len(members.ids))
    distances = dissimilarities(members.batch, members.options)
    if method == "kmeans" or len(distances) < 2:
        clusters = k_means(members.batch, count, 0, members.options)
        typical_first = (distances * (clusters.labels == clusters.labels[:, None])).sum(1)
        return Clustering(
            members, clusters, distances, np.lexsort((typical_first, clusters.labels))
        )
    from scipy.cluster.hierarchy import leaves_list

    clusters = by_linkage(members.batch, count, members.options, distances)
    return Clustering(members, clusters, distances, leaves_list(clusters.linkage))
