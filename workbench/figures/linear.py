"""Views of classifiers that weigh pixels."""

from dataclasses import replace

import numpy as np

from workbench.core.evidence import Contributions, Occlusion, Projection, Table
from workbench.figures.actions import Cursor, SelectSample
from workbench.figures.model import (
    Dots,
    Figure,
    FigurePage,
    Labels,
    Layer,
    Picture,
    Scale,
    ViewOptions,
    bounds_of,
    nearest_point,
)
from workbench.figures.pixels import picture_figure, pixel_readout


def contributions_page(evidence: Contributions, _options: ViewOptions) -> FigurePage:
    """The query, the weight of each pixel, and what each pixel added to the winner's lead."""

    def signed(title: str, values: np.ndarray) -> Figure:
        reach = float(np.abs(values).max()) or 1
        label = f"for {evidence.rival} … for {evidence.winner}"
        return picture_figure(title, values, Scale("signed", -reach, reach, label))

    total = float(evidence.values.sum())
    summary = (
        f"Lead of {evidence.winner} over {evidence.rival}: pixels {total:+.2f}, "
        f"bias {evidence.bias:+.2f}, together {total + evidence.bias:.2f}"
    )

    def readout(cursor: Cursor) -> str:
        return summary + pixel_readout(cursor, weight=evidence.weights, added=evidence.values)

    row: list[Figure | Table] = [
        picture_figure("x: the query", evidence.query, Scale("query")),
        signed("Weight of each pixel", evidence.weights),
        signed("What each pixel added", evidence.values),
    ]
    return FigurePage("Pixels", [row], readout=readout)


def occlusion_page(evidence: Occlusion, _options: ViewOptions) -> FigurePage:
    """The query, and what erasing the ink round each pixel does to the winner's lead."""
    reach = float(np.abs(evidence.losses).max()) or 1
    scale = Scale("signed", -reach, reach, f"for {evidence.rival} … for {evidence.winner}")
    on_ink = np.where(evidence.query > 0, evidence.losses, np.nan)
    ink = picture_figure("The ink that speaks for each", on_ink, scale)
    faint = Picture(evidence.query, Scale("ink"), opacity=0.18)
    summary = f"Lead of {evidence.winner} over {evidence.rival}: {evidence.lead:.2f} in logits"

    def readout(cursor: Cursor) -> str:
        return summary + pixel_readout(cursor, lost=evidence.losses)

    row: list[Figure | Table] = [
        picture_figure("What the model was given", evidence.query, Scale("query")),
        replace(ink, layers=[*ink.layers, faint]),
    ]
    note = "Each patch of ink was erased in turn. The colour is how much of the lead went with it."
    return FigurePage("Occlusion", [row], note, readout=readout)


def projection_page(evidence: Projection, _options: ViewOptions) -> FigurePage:
    """A scatter plot of the references by class, with a ring for the query."""
    points = evidence.points
    present = np.unique(evidence.labels)
    layers: list[Layer] = [
        Dots(points[evidence.labels == k], f"class {k}", 4, name=evidence.classes[k])
        for k in present
    ]
    centres = np.array([points[evidence.labels == k].mean(0) for k in present])
    layers.append(Labels(centres, [evidence.classes[k] for k in present], large=True))
    layers.append(Dots(evidence.query[None], "cursor", 16, hollow=True, name="query"))
    bounds = bounds_of(np.vstack([points, evidence.query]))
    left, right, low, high = bounds
    units = (right - left, high - low)

    def click(x: float, y: float) -> SelectSample:
        place = nearest_point(points, x, y, units)
        return SelectSample(int(evidence.samples[place]))

    def tip(x: float, y: float) -> str:
        place = nearest_point(points, x, y, units)
        label = evidence.classes[evidence.labels[place]]
        return f"#{evidence.samples[place]}, class {label}: click to explain it"

    figure = Figure(
        f"{len(points):,} references on the leading discriminants",
        layers,
        bounds,
        x_label="discriminant 1",
        y_label="discriminant 2",
        legend=(("the query (ring)", "cursor"),),
        click=click,
        tip=tip,
    )
    return FigurePage("Projection", [[figure]])
