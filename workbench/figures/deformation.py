"""Views of an elastic match."""

from dataclasses import replace

import cv2
import numpy as np

from workbench.core.evidence import Deformation, Table
from workbench.figures.actions import Cursor
from workbench.figures.model import (
    Figure,
    FigurePage,
    Layer,
    Lines,
    Picture,
    Scale,
    ViewOptions,
    arrows,
    box,
    cell_at,
)
from workbench.figures.pixels import picture_figure, pixel_readout

_ZOOM = 4


def deformation_page(evidence: Deformation, options: ViewOptions) -> FigurePage:
    query, reference, moves = evidence.query, evidence.reference, evidence.moves
    inked = (query > 0.3) & moves.any(2)
    tails = np.argwhere(inked)[:, ::-1].astype(np.float64)
    field = picture_figure("Deformation field", query, Scale("query"))
    layers: list[Layer] = [
        Picture(reference, Scale("reference"), opacity=0.45),
        Picture(query, Scale("query"), opacity=0.45),
        Lines(arrows(tails, tails + moves[inked][:, ::-1], 0.45), "text", 1),
        *(
            Picture(moves[..., k], Scale("ink"), opacity=0, name=n)
            for k, n in enumerate(("down", "right"))
        ),
    ]

    def match_of(cursor: Cursor) -> list[Layer]:
        if not (at := cursor.pixel and cell_at(query.shape, cursor.pixel[1], cursor.pixel[0])):
            return []
        return [Lines(box(at[1] + moves[at][1], at[0] + moves[at][0]), "cursor", 2)]

    highest = float(max(evidence.costs.max(), evidence.reverse_costs.max())) or 1
    scale = Scale("heat", 0, highest, "cost of the patch")
    morph = picture_figure(
        f"Morph, {options.morph:.0%} query", morphed(evidence, options.morph), Scale("ink")
    )
    below: list[Figure | Table] = [
        replace(morph, marks=None, hover=None),
        picture_figure("Cost left, by query pixel", evidence.costs, scale),
    ]
    if evidence.reverse_costs.any():
        below.append(
            replace(
                picture_figure("…by reference pixel", evidence.reverse_costs, scale), marks=match_of
            )
        )
    above: list[Figure | Table] = [
        picture_figure("Query", query, Scale("query")),
        replace(field, layers=layers, weight=1.4),
        replace(picture_figure("Reference", reference, Scale("reference")), marks=match_of),
    ]

    def readout(cursor: Cursor) -> str:
        here = pixel_readout(cursor, down=moves[..., 0], right=moves[..., 1], cost=evidence.costs)
        return f"Distance {evidence.distance:.4g}{here}"

    return FigurePage("Deformation", [above, below], readout=readout, morphs=True)


def morphed(evidence: Deformation, share: float) -> np.ndarray:
    """Both pictures carried part of the way along the smoothed field, and blended."""
    weight = (
        cv2.GaussianBlur(np.maximum(evidence.query, evidence.reference), (0, 0), 0.7)[..., None]
        + 1e-3
    )
    smooth = (
        cv2.GaussianBlur(evidence.moves * weight, (0, 0), 1.2)
        / cv2.GaussianBlur(weight, (0, 0), 1.2)[..., None]
    )
    field = cv2.resize(smooth, None, fx=_ZOOM, fy=_ZOOM)[..., ::-1]
    grid = (np.moveaxis(np.indices(field.shape[:2])[::-1], 0, -1) + 0.5) / _ZOOM - 0.5

    def sampled(picture: np.ndarray, along: float) -> np.ndarray:
        return cv2.remap(picture, (grid + along * field).astype(np.float32), None, cv2.INTER_LINEAR)

    return share * sampled(evidence.query, share - 1) + (1 - share) * sampled(
        evidence.reference, share
    )
