"""The map: a place in a plane for each sample, by a pipeline's features or by embeddings."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from workbench.algorithms.nearest import principal_axes
from workbench.algorithms.neighbour_map import leading_plane, neighbour_map
from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.document import Embeddings
from workbench.core.errors import WorkbenchError
from workbench.core.plugin import Features, as_vectors, evenly_spread
from workbench.core.series import SeriesBatch
from workbench.engine import cache
from workbench.engine.evaluation.experiment import Experiment

_AXES = 40
_TYPICAL = 3000  # samples from which the axes are estimated
_POINTS_OF_A_SERIES = 48
_NUMBERS_AT_ONCE = 2_000_000
_WORTH_CACHING = 2000


@dataclass(frozen=True, eq=False)
class SampleMap:
    ids: np.ndarray
    points: np.ndarray  # [sample, (x, y)]
    source: str  # in words
    is_final: bool


OnFrame = Callable[[SampleMap], object]


def map_of_features(experiment: Experiment, on_frame: OnFrame) -> SampleMap:
    """A model with a hidden layer is mapped by that, once a first layout is on screen."""
    extracted = experiment.encoded.features
    features = extracted.features
    ids = experiment.dataset.ids[extracted.rows >= 0]
    if not len(ids):
        raise WorkbenchError("There is no sample to lay out")
    vectors = reduced(features)
    source = f"the features of {experiment.stages.representation.name}"
    first = SampleMap(ids, leading_plane(vectors), source, False)
    on_frame(first)
    if not experiment.stages.classifier.learns:
        model = experiment.model().model
        if model.embedded(features[:1]) is not None:
            vectors = reduced(features, model.embedded)
            first = replace(first, source="the model's last hidden layer")
    return _refined(first, vectors, on_frame)


def map_of_embeddings(embeddings: Embeddings, on_frame: OnFrame) -> SampleMap:
    """Two numbers for each sample are a layout already, and are shown as they are."""
    vectors = embeddings.vectors
    if vectors.shape[1] == 2:
        return SampleMap(embeddings.ids, vectors, embeddings.name, True)
    vectors = reduced(vectors)
    first = SampleMap(embeddings.ids, leading_plane(vectors), embeddings.name, False)
    on_frame(first)
    return _refined(first, vectors, on_frame)


def _refined(first: SampleMap, vectors: np.ndarray, on_frame: OnFrame) -> SampleMap:
    def lay_out() -> dict[str, np.ndarray]:
        return {"points": neighbour_map(vectors, lambda now: on_frame(replace(first, points=now)))}

    if len(vectors) < _WORTH_CACHING:
        return replace(first, points=neighbour_map(vectors), is_final=True)
    points = cache.cached(cache.key("map", vectors), lay_out)["points"]
    return replace(first, points=points, is_final=True)


def _plain_vectors(features: Features) -> np.ndarray:
    if not isinstance(features, SeriesBatch):
        return as_vectors(features)
    starts = features.offsets[:-1, None]
    lengths = np.diff(features.offsets)[:, None]
    shares = (np.arange(_POINTS_OF_A_SERIES) + 0.5) / _POINTS_OF_A_SERIES
    points = features.values[starts + (lengths * shares).astype(np.int64)]
    return points.reshape(len(points), -1)


def reduced(
    features: Features, vectors_of: Callable[[Features], np.ndarray | None] = _plain_vectors
) -> np.ndarray:
    """float32 [sample, axis], on the leading principal axes. All are never held at full length."""
    from threadpoolctl import threadpool_limits

    typical = np.asarray(vectors_of(features[evenly_spread(len(features), _TYPICAL)]))
    offset = typical.mean(0)  # taken off first, since float32 would lose the differences
    _, axes = principal_axes((typical - offset).astype(np.float32), _AXES)

    def project(part: slice) -> np.ndarray:
        return (vectors_of(features[part]) - offset).astype(np.float32) @ axes

    parts = chunks(len(features), max(1, min(2000, _NUMBERS_AT_ONCE // typical.shape[1])))
    with threadpool_limits(1, "blas"):  # the chunks already fill the cores
        return np.concatenate(parallel_map(project, parts, "Laying out the map"))
