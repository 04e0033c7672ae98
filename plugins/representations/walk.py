"""A glyph as the coordinates of its boundary pixels."""

from typing import ClassVar

import numpy as np

from workbench.algorithms.boundary import boundary_walk
from workbench.plugin import FeatureKind, Representation, Series, parameter


class BoundaryWalk(Representation):
    """Row and column at each step of a pixel-by-pixel walk round the outer boundary."""

    name = "walk"
    makes: ClassVar[FeatureKind] = "series"

    points: int | None = parameter(
        None, "Resample to this many steps; none keeps the walk's own length.", 4, 2048
    )

    def encode(self, sample: np.ndarray) -> Series:
        walk, parts = boundary_walk(sample)
        if self.points:
            steps = np.arange(self.points) * len(walk) // self.points
            walk, parts = walk[steps], parts[steps]
        return Series(walk.astype(np.float32), ("row", "column"), walk, parts)
