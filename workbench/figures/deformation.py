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
)
from workbench.figures.pixels import picture_figure, pixel_readout, pixel_under

_ZOOM = 4  # the morph has so many pixels along each side of a glyph's pixel
_ARROW_INK = 0.3  # only darker pixels get an arrow
_INK_BLUR = 0.7  # sigmas, in pixels
_FIELD_BLUR = 1.2
_PAPER_WEIGHT = 1e-3  # of a move on blank paper, where full ink has 1


def deformation_page(evidence: Deformation, options: ViewOptions) -> FigurePage:
    """The two glyphs and the field of moves above; a morph and the remaining costs below."""
    query = evidence.query
    reference = evidence.reference
    moves = evidence.moves

    def match_of(cursor: Cursor) -> list[Layer]:
        """A box round the reference pixel that the cursor's query pixel was matched with."""
        at = pixel_under(cursor, query.shape)
        if at is None:
            return []
        row, column = at
        down, right = moves[at]
        return [Lines(box(column + right, row + down), "cursor", 2)]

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
        reverse = picture_figure("…by reference pixel", evidence.reverse_costs, scale)
        below.append(replace(reverse, marks=match_of))
    above: list[Figure | Table] = [
        picture_figure("Query", query, Scale("query")),
        replace(field_figure("Deformation field", evidence), weight=1.4),
        replace(picture_figure("Reference", reference, Scale("reference")), marks=match_of),
    ]

    def readout(cursor: Cursor) -> str:
        here = pixel_readout(cursor, down=moves[..., 0], right=moves[..., 1], cost=evidence.costs)
        return f"Distance {evidence.distance:.4g}{here}"

    return FigurePage("Deformation", [above, below], readout=readout, morphs=True)


def field_figure(title: str, evidence: Deformation) -> Figure:
    """The two glyphs over each other, with an arrow for each move of the query's ink."""
    query = evidence.query
    reference = evidence.reference
    moves = evidence.moves
    inked = (query > _ARROW_INK) & moves.any(2)
    tails = np.argwhere(inked)[:, ::-1].astype(np.float64)
    layers: list[Layer] = [
        Picture(reference, Scale("reference"), opacity=0.45),
        Picture(query, Scale("query"), opacity=0.45),
        Lines(arrows(tails, tails + moves[inked][:, ::-1], 0.45), "text", 1),
        # Invisible: these are here to be exported as numbers.
        Picture(moves[..., 0], Scale("ink"), opacity=0, name="down"),
        Picture(moves[..., 1], Scale("ink"), opacity=0, name="right"),
    ]
    return replace(picture_figure(title, query, Scale("query")), layers=layers)


def morphed(evidence: Deformation, share: float) -> np.ndarray:
    """A picture between the reference (`share` 0) and the query (`share` 1).

    Both are carried part of the way along the smoothed field of moves, and then blended.
    """
    # Moves on blank paper mean little, so the smoothing weighs each by the ink near it.
    ink = np.maximum(evidence.query, evidence.reference)
    weight = cv2.GaussianBlur(ink, (0, 0), _INK_BLUR)[..., None] + _PAPER_WEIGHT
    weighted_moves = cv2.GaussianBlur(evidence.moves * weight, (0, 0), _FIELD_BLUR)
    smooth = weighted_moves / cv2.GaussianBlur(weight, (0, 0), _FIELD_BLUR)[..., None]
    # For each pixel of the morph, its move and its place on the glyph, both as (x, y).
    field = cv2.resize(smooth, None, fx=_ZOOM, fy=_ZOOM)[..., ::-1]
    rows, columns = np.indices(field.shape[:2])
    grid = (np.stack([columns, rows], -1) + 0.5) / _ZOOM - 0.5

    def sampled(picture: np.ndarray, along: float) -> np.ndarray:
        return cv2.remap(picture, (grid + along * field).astype(np.float32), None, cv2.INTER_LINEAR)

    query = sampled(evidence.query, share - 1)
    reference = sampled(evidence.reference, share)
    return share * query + (1 - share) * reference
