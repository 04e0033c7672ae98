"""Dynamic time warping as a classifier."""

from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from workbench.algorithms.dtw import DtwOptions, derivative, warp_distances
from workbench.algorithms.dtw.averaging import own_distances
from workbench.algorithms.dtw.tracing import have_paths
from workbench.algorithms.parallel import chunks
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
_WAVES = 256
_VALUE_FREQUENCY = 1.1  # radians for a standard deviation of the values
_TIME_FREQUENCY = 3.5  # radians from a series' start to its end
_TYPICAL = 500  # series from which the values' centre and spread are taken


class Dtw(DtwOptions, NeighbourClassifier):
    """Nearest references under dynamic time warping, or another elastic measure."""

    name = "dtw"
    takes: ClassVar[FeatureKind] = "series"

    def fit(self, references: References) -> DtwModel:
        return DtwModel(self, references)

    def compare(self, query: Glyph, reference: Glyph) -> Alignment:
        found = align(query.features, reference.features, self)
        if self.measure != "soft":
            return found
        both = self.prepared(SeriesBatch.of([query.features.values, reference.features.values]))
        own = own_distances(both, self).mean()
        note = f"Its cost is the divergence: this less {own:.4g}, the mean of each to itself."
        return replace(found, note=f"{found.note} {note}".strip())


class DtwModel(NeighbourModel):
    sketch_axes = 64

    def __init__(self, settings: Dtw, references: References) -> None:
        self.options = settings
        super().__init__(settings, references)
        self.prepared = settings.prepared(self.features)
        self._own_distances = np.full(len(self.features), np.nan)  # soft-DTW's, once needed

    def distances(self, queries: SeriesBatch, candidates: np.ndarray) -> np.ndarray:
        options = self.options
        ours = options.prepared(queries)
        distances = warp_distances(ours, self.prepared, options, candidates)
        if options.measure != "soft":
            return distances
        # Soft-DTW can be negative, and favours smooth references. Its divergence does neither.
        unknown = np.unique(candidates[np.isnan(self._own_distances[candidates])])
        if len(unknown):
            theirs = [batch[unknown] for batch in self.prepared]
            self._own_distances[unknown] = own_distances(theirs, options)
        own = own_distances(ours, options)[:, None] + self._own_distances[candidates]
        return np.maximum(distances - own / 2, 0)

    def ruled_out(self, queries: SeriesBatch) -> np.ndarray | None:
        rules = self.options.rules
        is_lock_step = self.options.measure == "euclidean" and rules.radius == 0
        if not (rules.itakura or rules.slope_limit or is_lock_step):
            return None
        ours, places = np.unique(queries.lengths, return_inverse=True)
        theirs, counts = np.unique(self.features.lengths, return_counts=True)
        joined = ours[:, None] == theirs if is_lock_step else have_paths(ours, theirs, rules)
        return (~joined @ counts)[places]

    def sketch_key(self) -> object:
        return self.options.derivative, self.options.cyclic

    def sketch(self, features: SeriesBatch) -> np.ndarray:
        """Random Fourier features of a series' points and times, summed over the series.

        Two sums are close when each point has a like one at about the same time, whatever the
        exact warping. On MNIST, 256 candidates found this way hold 98 % of the true three nearest;
        comparing the points in step finds 81 %.
        """
        centre, frequencies, phases = self._waves
        sketches = []
        for part in chunks(len(features), 64):
            angles = (self._sampled(features[part]) - centre).astype(np.float32) @ frequencies
            angles += phases
            sketches.append(np.cos(angles, out=angles).sum(1))
        return np.concatenate(sketches)

    def _sampled(self, features: SeriesBatch) -> np.ndarray:
        if self.options.derivative:
            features = derivative(features)
        steps = np.arange(_SKETCH_POINTS) * features.lengths[:, None] // _SKETCH_POINTS
        return features.values.take(features.offsets[:-1, None] + steps, axis=0)

    @cached_property
    def _waves(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The points' centre, and the frequencies and phases of the sketch's waves."""
        points = self._sampled(self.pool.typical(_TYPICAL))
        centre = points.mean((0, 1))
        spread = (points - centre).std() or 1
        rng = np.random.default_rng(0)
        frequencies = rng.normal(0, _VALUE_FREQUENCY / spread, (len(centre), _WAVES))
        duration = 0 if self.options.cyclic else _TIME_FREQUENCY  # a ring has no time of its own
        times = np.linspace(0, duration, _SKETCH_POINTS)[:, None]
        phases = rng.uniform(0, 2 * np.pi, _WAVES) + times * rng.normal(size=_WAVES)
        return centre, frequencies.astype(np.float32), phases.astype(np.float32)
