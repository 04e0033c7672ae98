"""Nearest neighbours under the image distortion model."""

from typing import ClassVar

import numpy as np

from workbench.algorithms.elastic import (
    Stiffness,
    direction_sketches,
    elastic_distances,
    elastic_field,
)
from workbench.plugin import (
    Deformation,
    FeatureKind,
    Glyph,
    NeighbourClassifier,
    NeighbourModel,
    References,
    parameter,
)


class Elastic(NeighbourClassifier):
    """Nearest references when every pixel may move a little to find its match."""

    name = "elastic"
    takes: ClassVar[FeatureKind] = "image"

    reach: int = parameter(2, "How many pixels a pixel may move in each direction.", 0, 8)
    context: int = parameter(1, "Patches extend this many pixels from their centre.", 0, 6)
    penalty: float = parameter(0.0, "Cost of each squared pixel of displacement.", 0, 10)
    both_ways: bool = parameter(
        False, "Also match the reference's pixels to the query, and average."
    )
    soft: bool = parameter(
        False, "Take the root of each edge's strength, so faint edges count more."
    )

    @property
    def stiffness(self) -> Stiffness:
        """The parameters in the form that the kernels take."""
        return Stiffness(self.reach, self.context, self.penalty, self.both_ways, self.soft)

    def fit(self, references: References) -> ElasticModel:
        return ElasticModel(self, references)

    def compare(self, query: Glyph, reference: Glyph) -> Deformation:
        field = elastic_field(query.features, reference.features, self.stiffness)
        return Deformation(query.features / 255, reference.features / 255, *field)


class ElasticModel(NeighbourModel):
    """Shortlists references by their edge directions, and then matches them elastically."""

    sketch_axes = 64

    def __init__(self, settings: Elastic, references: References) -> None:
        self.stiffness = settings.stiffness
        super().__init__(settings, references)

    def sketch(self, features: np.ndarray) -> np.ndarray:
        return direction_sketches(features)

    def distances(self, queries: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        return elastic_distances(queries, self.features, candidates, self.stiffness)
