"""A glyph as one closed tour of its contours."""

from typing import ClassVar

import numpy as np

from workbench.algorithms.contours import contour_tours
from workbench.plugin import FeatureKind, NoInk, Representation, Series, SeriesBatch, parameter

_POSITION_UNITS = 28 / 6  # the frame's side, in the units in which the tangent has length 1


class Contour(Representation):
    """Sub-pixel outline, holes and detached strokes, as position and direction at equal steps."""

    name = "contour"
    makes: ClassVar[FeatureKind] = "series"

    points: int = parameter(64, "Points along the whole contour.", 8, 1024)
    tangent: float = parameter(1.25, "Weight of the direction of travel against position.", 0, 10)
    level: float = parameter(
        0.4, "Height of the contour, as a share of the darkest ink.", 0.05, 0.95
    )
    holes: float = parameter(
        0.5,
        "Points on holes per unit of length, relative to the outline; 0 leaves holes out.",
        0,
        2,
    )
    strokes: bool = parameter(True, "Take in detached strokes, by a detour at the narrowest gap.")
    lean: float = parameter(1.0, "Where the tour starts: 0 at the top, 1 at the top left.", -4, 4)

    def encode(self, sample: np.ndarray) -> Series:
        tours = self._tours(sample[None])
        values = self._features(tours, len(sample))[0]
        names = ("row", "column", "row direction", "column direction")
        return Series(
            values,
            channels=names[: values.shape[1]],
            points=tours[0, :, :2],
            parts=tours[0, :, 4].astype(np.int64),
        )

    def encode_all(self, samples: np.ndarray) -> SeriesBatch:
        return SeriesBatch.of(self._features(self._tours(samples), samples.shape[1]))

    def _tours(self, pictures: np.ndarray) -> np.ndarray:
        pictures = np.require(pictures, requirements=["C", "W"])
        tours = contour_tours(
            pictures, self.points, self.level, self.strokes, self.holes, self.lean
        )
        if np.isnan(tours[:, 0, 0]).any():
            raise NoInk
        return tours

    def _features(self, tours: np.ndarray, side: int) -> np.ndarray:
        """The weighted channels of the tours. Directions of no weight are left out."""
        position = _POSITION_UNITS / side
        weights = [position, position]
        if self.tangent > 0:
            weights += [self.tangent, self.tangent]
        return tours[..., : len(weights)] * np.array(weights, np.float32)
