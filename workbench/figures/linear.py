"""Views of classifiers that weigh pixels."""

import numpy as np

from workbench.core.evidence import Contributions, Projection
from workbench.figures.actions import SelectSample
from workbench.figures.model import (
    Dots,
    Figure,
    FigurePage,
    Labels,
    Layer,
    Scale,
    ViewOptions,
    bounds_of,
    nearest_point,
)
from workbench.figures.pixels import picture_figure, pixel_readout


def contributions_page(evidence: Contributions, _options: ViewOptions) -> FigurePage:
    def signed(title: str, values: np.ndarray) -> Figure:
        reach = float(np.abs(values).max()) or 1
        return picture_figure(
            title,
            values,
            Scale("signed", -reach, reach, f"for {evidence.rival} … for {evidence.winner}"),
        )

    total = float(evidence.values.sum())
    summary = (
        f"Lead of {evidence.winner} over {evidence.rival}: pixels {total:+.2f}, "
        f"bias {evidence.bias:+.2f}, together {total + evidence.bias:.2f}"
    )
    return FigurePage(
        "Pixels",
        [
            [
                picture_figure("x: the query", evidence.query, Scale("query")),
                signed("Weight of each pixel", evidence.weights),
                signed("What each pixel added", evidence.values),
            ]
        ],
        readout=lambda cursor: (
            summary + pixel_readout(cursor, weight=evidence.weights, added=evidence.values)
        ),
    )


def projection_page(evidence: Projection, _options: ViewOptions) -> FigurePage:
    points, present = evidence.points, np.unique(evidence.labels)
    layers: list[Layer] = [
        Dots(points[evidence.labels == k], f"class {k}", 4, name=evidence.classes[k])
        for k in present
    ]
    centres = np.array([points[evidence.labels == k].mean(0) for k in present])
    layers.append(Labels(centres, [evidence.classes[k] for k in present], large=True))
    layers.append(Dots(evidence.query[None], "cursor", 16, hollow=True, name="query"))
    bounds = bounds_of(np.vstack([points, evidence.query]))
    units = (bounds[1] - bounds[0], bounds[3] - bounds[2])

    def tip(x: float, y: float) -> str:
        place = nearest_point(points, x, y, units)
        label = evidence.classes[evidence.labels[place]]
        return f"#{evidence.samples[place]}, class {label}: click to explain it"

    figure = Figure(
        f"{len(points):,} references on the leading discriminants",
        layers,
        bounds,
        "discriminant 1",
        "discriminant 2",
        legend=(("the query (ring)", "cursor"),),
        click=lambda x, y: SelectSample(int(evidence.samples[nearest_point(points, x, y, units)])),
        tip=tip,
    )
    return FigurePage("Projection", [[figure]])
