"""The two series with their links, the warped overlay, and the outlines."""

from typing import NamedTuple

import numpy as np

from workbench.figures.actions import Cursor
from workbench.figures.aligning.sight import Reading, Sight, curve_of, range_of
from workbench.figures.alignment import (
    marked_pair,
    outline_layers,
    places_of,
    started_at,
    tick_value,
)
from workbench.figures.model import (
    Dots,
    Figure,
    Labels,
    Layer,
    Lines,
    Pointing,
    bounds_of,
    nearest_point,
    strokes,
    xy,
)

_MOST_CHANNELS = 4
_LINKS = 60
_MOST_DOTTED = 40
_PITCH = 1.45  # from one strip to the next, each being 1 tall
_COLOURS = ("query", "reference")
LEGEND = (("A", "query"), ("B", "reference"))


class Strip(NamedTuple):
    """A band of a figure, 1 tall, in which values from `low` to `high` are drawn."""

    floor: float
    low: float
    high: float

    def height_of(self, values: np.ndarray) -> np.ndarray:
        return self.floor + (values - self.low) / (self.high - self.low)

    def value_at(self, height: float) -> float:
        return self.low + (height - self.floor) * (self.high - self.low)

    def marks(self, is_crowded: bool) -> list[tuple[float, str]]:
        """True values at its two ends, or only in its middle."""
        shares = (0.5,) if is_crowded else (0, 1)
        extent = self.high - self.low
        values = [tick_value(self.value_at(self.floor + share), extent) for share in shares]
        return [(float(self.height_of(np.array(value))), f"{value:g}") for value in values]

    def drawn(self, points: np.ndarray, colour: str, name: str) -> list[Layer]:
        """From [point, (x, value)]."""
        placed = xy(points[:, 0], self.height_of(points[:, 1]))
        line = Lines(placed, colour, 1.5 if len(points) < 400 else 1)
        numbers = Lines(points, "none", name=name)
        return [line, numbers, *([Dots(placed, colour, 6)] if len(points) <= _MOST_DOTTED else [])]


def _places(sight: Sight) -> range:
    return range(min(len(sight.study.channels), _MOST_CHANNELS))


def _range_in_sight(sight: Sight, place: int) -> tuple[float, float]:
    both = [(sight.study.values(side, place), sight.points_of(side)) for side in (0, 1)]
    return range_of(*(values[points.start : points.stop] for values, points in both))


def _linked(sight: Sight, place: int) -> np.ndarray:
    """Evenly many of the matches that are in sight."""
    matches = sight.study.matches[place]
    shown = matches[sight.within(matches)]
    return shown[:: max(1, round(len(shown) / _LINKS))]


def _cell_of(sight: Sight, cursor: Cursor) -> tuple[int, int] | None:
    cell = cursor.cell
    return cell if cell and sight.within(np.array([cell]))[0] else None


def _on_the_path(sight: Sight, side: int, point: float) -> Cursor:
    path = sight.study.results[0].path
    if not len(path):
        return Cursor()
    i, j = path[min(int(np.searchsorted(path[:, side], round(point))), len(path) - 1)].tolist()
    return Cursor(cell=(i, j))


def _channel_labels(sight: Sight, x: float, tops: list[float]) -> list[Layer]:
    names = sight.study.names[: len(tops)]
    return [Labels(xy(x, np.array(tops) + 0.2), names, "muted")] if len(names) > 1 else []


def _y_label(sight: Sight) -> str:
    names = sight.study.names
    if len(names) > _MOST_CHANNELS:
        return f"the first {_MOST_CHANNELS} of {len(names)} channels"
    return names[0] if len(names) == 1 else "value"


def linked_curves(sight: Sight) -> Figure:
    """For each channel, A above B on one scale."""
    study = sight.study
    strips = {
        (place, side): Strip(-_PITCH * (2 * place + side), *_range_in_sight(sight, place))
        for place in _places(sight)
        for side in (0, 1)
    }

    def ends_of(place: int, cells: np.ndarray) -> list[np.ndarray]:
        return [
            xy(points, strips[place, side].height_of(study.values(side, place)[points]))
            for side, points in enumerate(cells.T)
        ]

    layers: list[Layer] = []
    for place in _places(sight):
        layers.append(Lines(strokes(*ends_of(place, _linked(sight, place))), "link", 1))
    for (place, side), strip in strips.items():
        points = curve_of(study.values(side, place), sight.points_of(side))
        layers += strip.drawn(points, _COLOURS[side], f"{'AB'[side]} {study.names[place]}")

    def nearest_strip(y: float) -> tuple[int, int]:
        return min(strips, key=lambda key: abs(strips[key].floor + 0.5 - y))

    def grab(x: float, y: float) -> Pointing | None:
        place, side = nearest_strip(y)
        grip = sight.handle(side, place, lambda x, y: Reading(x, strips[place, side].value_at(y)))
        return grip.at(x, y) if grip else None

    def marks(cursor: Cursor) -> list[Layer]:
        cell = _cell_of(sight, cursor)
        pairs = [np.concatenate(ends_of(k, np.array([cell]))) for k in _places(sight) if cell]
        return [one for ends in pairs for one in marked_pair(ends)]

    left = min(sight.window.top, sight.window.left)
    right = max(sight.window.bottom, sight.window.right) - 1
    tops = [strips[place, 0].floor + 1 for place in _places(sight)]
    lowest = min(strip.floor for strip in strips.values())
    return Figure(
        "Linked points",
        [*layers, *_channel_labels(sight, (left + right) / 2, tops)],
        bounds_of(xy([left, right], [lowest - 0.15, 1.3]), 0.02),
        x_label="point",
        y_label=_y_label(sight),
        y_marks=[mark for strip in strips.values() for mark in strip.marks(len(strips) > 4)],
        legend=LEGEND,
        marks=marks,
        hover=lambda x, y: _on_the_path(sight, nearest_strip(y)[1], x),
        grab=grab,
        zoom=lambda x, _, notches: sight.zoom(x, notches),
    )


def warped_overlay(sight: Sight) -> Figure:
    """Both series against the matches in order, one over the other."""
    study = sight.study
    layers: list[Layer] = []
    strips = [Strip(-_PITCH * place, *_range_in_sight(sight, place)) for place in _places(sight)]
    spans = []
    for place, strip in enumerate(strips):
        matches = study.matches[place]
        shown = np.flatnonzero(sight.within(matches)).tolist()
        steps = range(shown[0], shown[-1] + 1) if shown else range(0)
        spans += [steps.start, steps.stop - 1]
        for side in (0, 1):
            points = curve_of(study.values(side, place)[matches[:, side]], steps)
            layers += strip.drawn(points, _COLOURS[side], f"{'AB'[side]} {study.names[place]}")
    first = study.matches[0]

    def cell_at_step(x: float) -> tuple[int, int] | None:
        return (
            tuple(first[int(np.clip(round(x), 0, len(first) - 1))].tolist()) if len(first) else None
        )

    def marks(cursor: Cursor) -> list[Layer]:
        cell = _cell_of(sight, cursor)
        if not (cell and len(first)):
            return []
        return [Lines(xy(nearest_point(first, *cell), [strips[-1].floor, 1]), "cursor", 1)]

    middle = (min(spans) + max(spans)) / 2
    return Figure(
        "Warped onto each other",
        [*layers, *_channel_labels(sight, middle, [strip.floor + 1 for strip in strips])],
        bounds_of(xy([min(spans), max(spans)], [strips[-1].floor - 0.1, 1.3]), 0.02),
        x_label="match",
        y_label=_y_label(sight),
        y_marks=[mark for strip in strips for mark in strip.marks(len(strips) > 2)],
        marks=marks,
        hover=lambda x, _: Cursor(cell=cell_at_step(x)),
        zoom=lambda x, _, notches: sight.zoom(sum(cell_at_step(x) or ()) / 2, notches),
    )


def outlines(sight: Sight) -> Figure | None:
    """None unless both series are the outlines of glyphs, point for point."""
    study = sight.study
    a, b = (named.series for named in study.pair.both)
    if a.points is None or b.points is None or study.pair.preparation.resample:
        return None
    b = started_at(b, study.results[0].shift)
    ours = places_of(a)
    offset = ours[:, 0].max() - places_of(b)[:, 0].min() + 0.25 * np.ptp(ours, axis=0).max()
    theirs = places_of(b) + np.array([offset, 0])
    both = np.concatenate([ours, theirs])
    i, j = _linked(sight, 0).T

    def hover(x: float, y: float) -> Cursor:
        point = nearest_point(both, x, y)
        if point < len(ours):
            return _on_the_path(sight, 0, point)
        return _on_the_path(sight, 1, point - len(ours))

    def marks(cursor: Cursor) -> list[Layer]:
        cell = _cell_of(sight, cursor)
        ends = np.array([ours[cell[0]], theirs[cell[1]]]) if cell else np.empty((0, 2))
        return marked_pair(ends)

    layers = [
        Lines(strokes(ours[i], theirs[j]), "link", 1),
        *outline_layers(a, ours, "query", 0),
        *outline_layers(b, theirs, "reference", offset),
    ]
    return Figure(
        "Outlines", layers, bounds_of(both), square=True, downward=True, marks=marks, hover=hover
    )
