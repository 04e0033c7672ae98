"""Nearest neighbours by Euclidean distance."""

from typing import ClassVar

import numpy as np

from workbench.algorithms.nearest import Eligible, Found
from workbench.plugin import (
    Evidence,
    FeatureKind,
    Glyph,
    NeighbourClassifier,
    NeighbourModel,
    PixelDifference,
    References,
    Table,
)

_WORTH_INDEXING = 256  # references
_KEPT = 8  # neighbours at least, so that a close rival class is seen


class Knn(NeighbourClassifier):
    """The nearest references by Euclidean distance. The search is exact unless shortlisted."""

    name = "knn"
    takes: ClassVar[FeatureKind] = "vector"

    def fit(self, references: References) -> KnnModel:
        return KnnModel(self, references)

    def compare(self, query: Glyph, reference: Glyph) -> Evidence:
        if query.features.ndim == 2:
            return PixelDifference(query.features / 255, reference.features / 255)
        pairs = zip(query.features.tolist(), reference.features.tolist())
        rows = tuple((k, x, m, (x - m) ** 2) for k, (x, m) in enumerate(pairs))
        return Table(("Feature", "Query", "Reference", "Squared gap"), rows, title="Features")


class KnnModel(NeighbourModel):
    """Searches the vectors themselves, using the index to rule out distant references."""

    sketch_axes = 112

    def wants_index(self) -> bool:
        return len(self.labels) >= _WORTH_INDEXING

    def sketch(self, features: np.ndarray) -> np.ndarray:
        return features

    def search(self, features: np.ndarray, eligible: Eligible, count: int) -> Found:
        if self.index is None or self.settings.shortlist:
            return super().search(features, eligible, count)
        return self.index.nearest(features, eligible, max(count, _KEPT), self.features)

    def distances(self, queries: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        rows = np.broadcast_to(candidates, (len(queries), candidates.shape[1]))
        squares = []
        for query, row in zip(queries, rows):
            gaps = self.features[row] - query
            squares.append(np.einsum("ij,ij->i", gaps, gaps))
        return np.sqrt(squares, dtype=np.float64)
