"""Views across runs: rejection, differences and sweeps."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.core.findings import Point
from workbench.core.result import Result
from workbench.engine.analysis.comparison import RunComparison
from workbench.figures.actions import OpenPoint
from workbench.figures.confusion import percent
from workbench.figures.model import (
    Dots,
    Figure,
    FigurePage,
    Labels,
    Layer,
    Lines,
    Picture,
    Scale,
    bounds_of,
    cell_at,
    grid_bounds,
    strokes,
    xy,
)

_WIDEST_SPAN = 30  # times the small values; past it, those would crowd together


def rejection_figure(result: Result) -> Figure:
    rejected, accuracy = (100 * values for values in result.rejection_curve())
    points = xy(rejected, accuracy)

    def tip(x: float, _y: float) -> str:
        at = np.abs(rejected - x).argmin()
        return f"Rejecting {rejected[at]:.1f} % leaves {accuracy[at]:.2f} % right"

    return Figure(
        "The least sure are rejected first",
        [Lines(points, "query", 2, name="accuracy")],
        bounds_of(points),
        "rejected, %",
        "accuracy of the rest, %",
        tip=tip,
    )


def difference_figure(comparison: RunComparison) -> Figure:
    difference = comparison.difference
    labels = comparison.labels
    better = np.where(np.eye(len(labels)) > 0, difference, -difference)
    reach = max(1, int(np.abs(difference).max()))
    scale = Scale("signed", -reach, reach, "A better … B better")
    rows, columns = np.nonzero(difference)

    def tip(x: float, y: float) -> str:
        cell = cell_at(difference.shape, x, y)
        if cell is None:
            return ""
        return f"True {labels[cell[0]]}, read {labels[cell[1]]}: {difference[cell]:+} in B"

    return Figure(
        "Counts of B less those of A",
        [
            Picture(difference, scale, opacity=0, name="values"),
            Picture(better, scale, opacity=0.75),
            Labels(
                xy(columns, rows), [f"{value:+}" for value in difference[rows, columns]], room=1
            ),
        ],
        grid_bounds(*difference.shape),
        "read as",
        "true class",
        labels,
        labels,
        square=True,
        downward=True,
        bar=scale,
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
