"""Tangent distance as a classifier."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from workbench.algorithms.filters import blurred
from workbench.algorithms.parallel import chunks
from workbench.plugin import (
    Evidence,
    FeatureKind,
    Glyph,
    NeighbourClassifier,
    NeighbourModel,
    PictureWall,
    PixelDifference,
    References,
    Table,
    parameter,
)

MOVES = ("shift across", "shift down", "turn", "scale", "stretch", "shear", "thicken")


class Tangent(NeighbourClassifier):
    """Nearest references once the query may shift, turn, scale, stretch, shear and thicken."""

    name = "tangent"
    takes: ClassVar[FeatureKind] = "image"

    blur: float = parameter(0.8, "Smoothing in pixels; it lets each move reach further.", 0.3, 4)

    def fit(self, references: References) -> TangentModel:
        return TangentModel(self, references)

    def compare(self, query: Glyph, reference: Glyph) -> Sequence[Evidence]:
        ours, theirs = blurred(np.stack([query.features, reference.features]), self.blur)
        tangents = tangents_of(ours[None])[0]
        gap = (theirs - ours).ravel()
        amounts = (inverse_gram(tangents) @ (tangents @ gap)).astype(np.float32)
        moved = ours + (amounts @ tangents).reshape(ours.shape)
        sizes = np.linalg.norm(amounts[:, None] * tangents, axis=1)
        before = np.linalg.norm(gap)
        after = np.linalg.norm(theirs - moved)
        strongest = np.maximum(np.abs(tangents).max(1, keepdims=True), 1e-9)
        pictures = (tangents / strongest).reshape(-1, *ours.shape)
        return [
            PixelDifference(ours, theirs, title="Pixels"),
            PixelDifference(moved, theirs, query_name="the query, moved", title="Pixels"),
            Table(
                ("Move", "Amount", "Change in the picture"),
                tuple(zip(MOVES, amounts.tolist(), sizes.tolist())),
                f"The moves cut the distance from {before:.3f} to {after:.3f}.",
                (int(sizes.argmax()),),
                title="Moves",
            ),
            PictureWall(pictures, MOVES, "The query's tangents", signed=True, title="Moves"),
        ]


def tangents_of(pictures: np.ndarray) -> np.ndarray:
    """[picture, move, pixel]: how each picture changes under each of MOVES."""
    down, across = np.gradient(pictures, axis=(1, 2))
    y, x = (grid - grid.mean() for grid in np.indices(pictures.shape[1:], np.float32))
    moves = (
        across, down, y * across - x * down, x * across + y * down, x * across - y * down,
        y * across + x * down, np.hypot(across, down),
    )  # fmt: skip
    return np.stack(moves, 1).reshape(len(pictures), len(MOVES), -1)


def inverse_gram(tangents: np.ndarray) -> np.ndarray:
    return np.linalg.pinv(
        (tangents @ tangents.swapaxes(-1, -2)).astype(np.float64), 1e-7, hermitian=True
    )


class TangentModel(NeighbourModel):
    def __init__(self, settings: Tangent, references: References) -> None:
        self.blur = settings.blur
        super().__init__(settings, references)
        self.smooth = self.pool.remembered(f"blurred by {self.blur}", self._blurred_references)

    def _blurred_references(self) -> np.ndarray:
        smooth = np.empty(self.features.shape, np.float32)
        for part in chunks(len(smooth), 1024):
            smooth[part] = blurred(self.features[part], self.blur)
        return smooth.reshape(len(smooth), -1)

    def sketch(self, features: np.ndarray) -> np.ndarray:
        return blurred(features, features.shape[1] / 22, 2).reshape(len(features), -1)

    def distances(self, queries: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """From each reference to the plane that the query's tangents span."""
        pictures = blurred(queries, self.blur)
        tangents = tangents_of(pictures)
        out = np.empty((len(queries), candidates.shape[1]))
        for q, (moves, inverse) in enumerate(zip(tangents, inverse_gram(tangents))):
            gaps = self.smooth[candidates[q % len(candidates)]]
            gaps -= pictures[q].ravel()
            along = gaps @ moves.T
            out[q] = np.einsum("ij,ij->i", gaps, gaps) - ((along @ inverse) * along).sum(1)
        return np.sqrt(np.maximum(out, 0))
