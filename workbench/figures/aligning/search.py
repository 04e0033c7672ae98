"""A pattern, its matches in a long signal, and the distance profile beneath them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.algorithms.dtw.search import Match
from workbench.core.evidence import Table
from workbench.core.pairs import Named
from workbench.figures.actions import Action, SelectStretch, Zoom
from workbench.figures.aligning.sight import curve_of, range_of, zoomed
from workbench.figures.model import (
    Dots,
    Figure,
    Labels,
    Layer,
    Lines,
    Pointing,
    bounds_of,
    xy,
)

_LEAST_POINTS = 10


def _curve_figure(title: str, values: np.ndarray, points: range, colour: str, label: str) -> Figure:
    curve = curve_of(values, points)
    finite = curve[np.isfinite(curve[:, 1]), 1]
    low, high = range_of(finite if len(finite) else np.zeros(1))
    left, right, *_ = bounds_of(xy([points.start, points.stop - 1], 0), 0.01)
    bounds = (left, right, low - 0.08 * (high - low), high + 0.2 * (high - low))
    return Figure(title, [Lines(curve, colour, 1, name=label)], bounds, "point", label)


def pattern_figure(named: Named, values: np.ndarray, label: str, stretch: range) -> Figure:
    """Dragging across it chooses the stretch to search for."""
    title = f"A: {named.name}. Drag across the stretch to search for."
    figure = _curve_figure(title, values, range(len(values)), "link", label)

    def grab(start: float, _y: float) -> Pointing:
        def drag(x: float, _y: float) -> Action:
            first, last = np.clip(sorted([round(start), round(x)]), 0, len(values) - 1).tolist()
            return SelectStretch(first, last + 1)

        return drag

    chosen = Lines(curve_of(values, stretch), "query", 2, name="pattern")
    return replace(figure, layers=[*figure.layers, chosen], grab=grab)


def signal_figures(
    named: Named, values: np.ndarray, label: str, matches: Sequence[Match], profile: np.ndarray,
    span: tuple[float, float],
) -> list[Figure]:  # fmt: skip
    """The signal and its profile, which zoom together."""
    start, stop = span
    points = range(int(start * len(values)), max(round(stop * len(values)), 1))

    def zoom(x: float, _y: float, notches: float) -> Zoom:
        return zoomed(span, x / len(values), notches, _LEAST_POINTS / len(values))

    signal = _curve_figure(f"Its matches in {named.name}", values, points, "muted", label)
    layers: list[Layer] = list(signal.layers)
    for match in matches:
        layers.append(Lines(curve_of(values, range(match.start, match.stop)), "reference", 2))
    middles = [(match.start + match.stop - 1) / 2 for match in matches]
    _, _, low, high = signal.bounds
    ranks = [str(rank + 1) for rank in range(len(matches))]
    layers.append(Labels(xy(middles, high - 0.07 * (high - low)), ranks, "reference"))
    title = "Distance of the best match that ends at each point"
    beneath = _curve_figure(title, profile, points, "text", "distance")
    ends = xy([match.stop - 1 for match in matches], [match.distance for match in matches])
    return [
        replace(signal, layers=layers, zoom=zoom),
        replace(beneath, layers=[*beneath.layers, Dots(ends, "reference")], zoom=zoom),
    ]


def match_table(matches: Sequence[Match]) -> Table:
    rows = tuple((rank, one.start, one.stop, one.distance) for rank, one in enumerate(matches, 1))
    return Table(("Match", "Start", "Stop", "Distance"), rows)
