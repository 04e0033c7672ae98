"""The evidence for two classes side by side, on one colour scale."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from workbench.core.evidence import Alignment, Deformation, PixelDifference, Table
from workbench.engine.explaining.explanation import Side
from workbench.figures.actions import Cursor
from workbench.figures.alignment import AlignmentViews
from workbench.figures.deformation import field_figure
from workbench.figures.model import Figure, FigurePage, Layer, Lines, Scale, ViewOptions, box
from workbench.figures.pixels import picture_figure

BOTH = "Both classes"
_STRETCH = 1 / 8  # of an outline or a series
_PATCH = 1 / 4  # of a picture's side
_LOST_MOST = (("lost most here", "cursor"),)
_WON = (("the winner", "muted"),)

Row = list[Figure | Table]


def rivals_page(sides: Sequence[Side], options: ViewOptions) -> FigurePage | None:
    """The winner's side comes first. None for evidence that has no such view."""
    titles = [f"{side.role.capitalize()} {side.label}: cost {side.cost:.3g}" for side in sides]
    match [side.evidence for side in sides]:
        case [Alignment() as winner, Alignment() as loser]:
            rows = _alignments(titles, winner, loser, options)
        case [Deformation() as winner, Deformation() as loser]:
            above = [field_figure(title, one) for title, one in zip(titles, (winner, loser))]
            rows = [list(above), _cost_maps(winner.costs, loser.costs)]
        case [PixelDifference() as winner, PixelDifference() as loser]:
            rows = _differences(titles, winner, loser)
        case _:
            return None
    note = f"{sides[1].label} has the cheapest reference, but did not win the vote."
    return FigurePage(BOTH, rows, note if sides[1].cost < sides[0].cost else "") if rows else None


def _alignments(
    titles: Sequence[str], winner: Alignment, loser: Alignment, options: ViewOptions
) -> list[Row]:
    views = [AlignmentViews(one, replace(options, warped=False)) for one in (winner, loser)]
    if not all(len(view.path) for view in views):
        return []
    ours, theirs = (view.spent() for view in views)
    highest = max(float(view.smoothed().max()) for view in views)
    stretch = _worst_stretch(theirs - ours)
    above: Row = []
    below: Row = []
    for view, title in zip(views, titles):
        pair = view.outlines() if view.has_outlines else view.series()
        costs = view.costs(highest, stretch if view is views[1] else None)
        costs = replace(costs, title="Its cost", legend=_LOST_MOST if view is views[1] else _WON)
        above.append(_by_query_point(replace(pair, title=title, weight=1), view))
        below.append(_by_query_point(replace(costs, weight=1), view))
    return [above, below]


def _by_query_point(figure: Figure, view: AlignmentViews) -> Figure:
    """The two sides have other references, so the cursor marks the query's point on each."""
    own = figure.marks

    def marks(cursor: Cursor) -> Sequence[Layer]:
        return own(view.on_path(0, cursor.cell[0])) if own and cursor.cell else ()

    return replace(figure, marks=marks)


def _worst_stretch(losses: np.ndarray) -> slice:
    length = max(1, round(_STRETCH * len(losses)))
    start = int(np.convolve(losses, np.ones(length), "valid").argmax())
    return slice(start, start + length)


def _differences(
    titles: Sequence[str], winner: PixelDifference, loser: PixelDifference
) -> list[Row]:
    scale = Scale("signed", -1, 1, "extra ink")
    gaps = [one.query - one.reference for one in (winner, loser)]
    above: Row = [picture_figure(title, gap, scale) for title, gap in zip(titles, gaps)]
    return [above, _cost_maps(gaps[0] ** 2, gaps[1] ** 2)]


def _cost_maps(ours: np.ndarray, theirs: np.ndarray) -> Row:
    scale = Scale("heat", 0, float(max(ours.max(), theirs.max())) or 1, "cost")
    side = 2 * round(_PATCH * max(ours.shape) / 2) + 1
    losses = cv2.blur((theirs - ours).astype(np.float32), (side, side))
    row, column = np.unravel_index(losses.argmax(), losses.shape)
    winner, loser = (picture_figure("Its cost", costs, scale) for costs in (ours, theirs))
    frame = Lines(box(float(column), float(row), side, side), "cursor", 2.5)
    return [
        replace(winner, legend=_WON),
        replace(loser, layers=[*loser.layers, frame], legend=_LOST_MOST),
    ]
