"""Views across runs: differences and sweeps."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.core.findings import Point
from workbench.engine.analysis.comparison import RunComparison
from workbench.figures.actions import OpenPoint, SelectChange
from workbench.figures.confusion import percent
from workbench.figures.model import (
    CellGrid,
    Dots,
    Figure,
    FigurePage,
    Layer,
    Lines,
    Scale,
    bounds_of,
    box,
    cell_at,
    grid_bounds,
    strokes,
    xy,
)

_WIDEST_SPAN = 30  # times the small values; past it, those would crowd together


def difference_figure(comparison: RunComparison, selected: SelectChange | None = None) -> Figure:
    truths, reads, counts = comparison.changed
    labels = comparison.labels
    shape = (len(labels), len(labels))
    better = np.where(truths == reads, counts, -counts)
    reach = int(np.abs(counts).max(initial=1))
    scale = Scale("signed", -reach, reach, "A better … B better")
    layers: list[Layer] = [
        CellGrid(truths, reads, counts, shape, scale, 0.75, "{:+}".format, "values", better)
    ]
    if selected:
        layers.append(Lines(box(selected.predicted, selected.truth), "cursor", 2.5))

    def click(x: float, y: float) -> SelectChange | None:
        cell = cell_at(shape, x, y)
        return SelectChange(*cell) if cell else None

    def tip(x: float, y: float) -> str:
        cell = cell_at(shape, x, y)
        if cell is None:
            return ""
        change = comparison.changed.count_at(*cell)
        return f"True {labels[cell[0]]}, read {labels[cell[1]]}: {change:+} in B"

    return Figure(
        "Counts of B less those of A",
        layers,
        grid_bounds(*shape),
        "read as",
        "true class",
        labels,
        labels,
        square=True,
        downward=True,
        bar=scale,
        click=click,
        tip=tip,
    )


def _fit_a_number_line(values: Sequence[Any]) -> bool:
    if not all(type(value) in (int, float) for value in values):
        return False
    lower_third = sorted(values)[len(values) // 3]
    return max(values) < _WIDEST_SPAN * max(lower_third, 1e-9)


def sweep_page(parameter: str, points: Sequence[Point]) -> FigurePage:
    """Numbers lie on a number line unless they span decades; then, like names, they are evenly spaced."""
    values = [point.value for point in points]
    numeric = _fit_a_number_line(values)
    x = np.array(values if numeric else range(len(values)), np.float64)
    ticks = () if numeric else [str(value).lower() for value in values]
    order = x.argsort()
    low, high = 100 * np.array([point.result.interval for point in points]).T

    def place_at(pointer: float) -> int:
        return int(np.abs(x - pointer).argmin())

    def tip(pointer: float, _y: float) -> str:
        point = points[place_at(pointer)]
        return (
            f"{point.value}: {percent(point.result.accuracy, 2)} in "
            f"{point.result.seconds:.2f} s. Click to open this run."
        )

    def figure(
        title: str, label: str, y: Sequence[float], extra: list[Layer], span: np.ndarray
    ) -> Figure:
        curve = xy(x, y)[order]
        return Figure(
            title, [*extra, Lines(curve, "query", 1.5), Dots(curve, "query", 8, name=label)],
            bounds_of(np.concatenate([curve, span]), 0.08), parameter, label, ticks,
            click=lambda pointer, _y: OpenPoint(place_at(pointer)), tip=tip,
        )  # fmt: skip

    whiskers = strokes(xy(x, low), xy(x, high))
    accuracies = [100 * point.result.accuracy for point in points]
    seconds = [point.result.seconds for point in points]
    return FigurePage(
        "Sweep",
        [
            [
                figure(
                    "Validation accuracy, 95 % intervals",
                    "accuracy, %",
                    accuracies,
                    [Lines(whiskers, "muted", 1.5, name="interval")],
                    whiskers,
                )
            ],
            [figure("Time to fit and read", "seconds", seconds, [], xy(x, 0))],
        ],
    )
