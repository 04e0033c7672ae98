"""A glyph as the longest bars of its barcode."""

from typing import ClassVar, Literal

import numpy as np

from workbench.algorithms.topology import SIDE
from workbench.plugin import (
    Barcode,
    FeatureKind,
    Representation,
    barcode,
    parameter,
    persistence_of,
)


class PersistenceFeatures(Representation):
    """Topology alone: the birth and length of the longest bars of H0 and of H1."""

    name = "persistence"
    makes: ClassVar[FeatureKind] = "vector"

    complex: Literal["cubical", "rips"] = parameter(
        "cubical", "Cubical: of the grey picture. Rips: of the skeleton, which is much slower."
    )
    bars: int = parameter(3, "Bars kept in each dimension.", 1, 32)

    def encode(self, sample: np.ndarray) -> np.ndarray:
        bars = persistence_of(sample, self.complex).bars
        features = np.zeros((2, self.bars, 2))
        for dimension in (0, 1):
            finite = bars[(bars[:, 0] == dimension) & np.isfinite(bars[:, 2])]
            _, births, deaths = finite[: self.bars].T
            lengths = deaths - births
            # A short bar's birth is noise, so it fades out with the bar.
            features[dimension, : len(lengths), 0] = np.sqrt(births * lengths)
            features[dimension, : len(lengths), 1] = lengths
        return features.ravel() / (SIDE if self.complex == "rips" else 1)

    def explain(self, picture: np.ndarray, reference: np.ndarray | None) -> Barcode:
        return barcode(picture, reference, self.complex)
