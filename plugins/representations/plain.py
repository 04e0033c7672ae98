"""Representations that pass a picture or a series on as it is."""

from typing import ClassVar

import numpy as np

from workbench.plugin import (
    FeatureKind,
    Representation,
    SampleKind,
    Series,
    parameter,
    standardised,
)


class Pixels(Representation):
    """The normalised picture itself."""

    name = "pixels"
    makes: ClassVar[FeatureKind] = "image"

    def encode(self, sample: np.ndarray) -> np.ndarray:
        return sample

    def encode_all(self, samples: np.ndarray) -> np.ndarray:
        return samples


class PlainSeries(Representation):
    """A time series as it is."""

    name = "series"
    takes: ClassVar[SampleKind] = "series"
    makes: ClassVar[FeatureKind] = "series"

    standardise: bool = parameter(False, "Give each channel zero mean and unit variance.")

    def encode(self, sample: np.ndarray) -> Series:
        if self.standardise:
            sample = standardised(sample)
        return Series(sample, ("value",) if sample.shape[1] == 1 else ())
