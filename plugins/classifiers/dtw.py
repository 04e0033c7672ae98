from typing import ClassVar

import numpy as np

from workbench.algorithms.dtw import DtwOptions, warp_distances
from workbench.plugin import (
    Alignment,
    FeatureKind,
    Glyph,
    NeighbourClassifier,
    NeighbourModel,
    References,
    SeriesBatch,
    align,
)

_SKETCH_POINTS = 32


class Dtw(DtwOptions, NeighbourClassifier):
    """Nearest references under dynamic time warping."""

    name = "dtw"
    takes: ClassVar[FeatureKind] = "series"

    def fit(self, references: References) -> "DtwModel":
        return DtwModel(self, references)

    def compare(self, query: Glyph, reference: Glyph) -> Alignment:
        return align(query.features, reference.features, self)


class DtwModel(NeighbourModel):
    def __init__(self, settings: Dtw, references: References) -> None:
        self.options = settings
        super().__init__(settings, references)
        self.prepared = settings.prepared(self.features)

    def distances(self, queries: SeriesBatch, candidates: np.ndarray) -> np.ndarray:
        return warp_distances(
            self.options.prepared(queries), self.prepared, self.options, candidates
        )

    def wants_index(self) -> bool:
        # The sketch compares points in step, which says nothing if the start point is free.
        return super().wants_index() and not self.options.cyclic

    def sketch(self, features: SeriesBatch) -> np.ndarray:
        """Each series at a few evenly spaced steps, smoothed to forgive a little warping."""
        steps = (np.arange(2 * _SKETCH_POINTS + 1) * (features.lengths[:, None] - 1)) // (
            2 * _SKETCH_POINTS
        )
        values = features.values.take(features.offsets[:-1, None] + steps, axis=0)
        smooth = values[:, :-1:2] + values[:, 1::2] + values[:, 2::2]
        return smooth.reshape(len(features), -1).astype(np.float32, copy=False)
