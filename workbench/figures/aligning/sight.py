"""The stretch of an alignment that is in sight, which all of its views share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.algorithms.dtw.tracing import Window
from workbench.engine.aligning.study import Study, both_in_order
from workbench.figures.actions import Action, Reshape, Zoom
from workbench.figures.model import Pointing, xy

SHADES = ("Summed cost", "Local cost", "Expected alignment")

_SIDE = 420  # cells along the longer side, past which the matrix is thinned
_LEAST_STEPS = 6
_ZOOM_A_NOTCH = 0.7
_CURVE_POINTS = 1000
_REACH = 4  # brushes, beyond which a drag changes nothing
_BRUSH = 0.008  # of the points in sight


@dataclass(frozen=True)
class Look:
    """The user's choices of how a pair is drawn."""

    shade: str = SHADES[0]
    span: tuple[float, float] = (0, 1)  # of the path
    step: int | None = None  # of filling the matrix and tracing back; None: all done
    sketching: bool = False


class Sight:
    def __init__(self, study: Study, look: Look) -> None:
        self.study = study
        self.look = look
        self.lengths = tuple(map(len, study.results[0].series))
        n, m = self.lengths
        path = study.results[0].path
        self._way = (
            path if len(path) else np.linspace((0, 0), (n - 1, m - 1), max(n, m)).astype(int)
        )
        first, last = (round(share * (len(self._way) - 1)) for share in look.span)
        (top, left), (bottom, right) = self._way[[first, last]].tolist()
        if look.span == (0, 1):
            top, left, bottom, right = 0, 0, n - 1, m - 1
        stride = math.ceil(max(bottom + 1 - top, right + 1 - left) / _SIDE)
        self.window = Window(top, bottom + 1, left, right + 1, stride)

    def points_of(self, side: int) -> range:
        window = self.window
        return range(window.left, window.right) if side else range(window.top, window.bottom)

    def within(self, cells: np.ndarray) -> np.ndarray:
        """A mask of the [cell, (i, j)] that are in sight."""
        top, bottom, left, right, _ = self.window
        return ((cells >= (top, left)) & (cells < (bottom, right))).all(1)

    def zoom(self, time: float, notches: float) -> Zoom:
        """About where the two indices add up to twice `time`."""
        step = np.searchsorted(self._way.sum(1), 2 * time)
        at = float(np.clip(step / len(self._way), *self.look.span))
        return zoomed(self.look.span, at, notches, _LEAST_STEPS / len(self._way))

    def handle(self, side: int, place: int, read: Callable[[float, float], Reading]) -> Grip | None:
        """None where what is drawn cannot be traced back to the series' own values."""
        options = self.study.options
        is_changed = options.derivative or options.cyclic
        return None if is_changed else Grip(self, side, place, read)


class Reading(NamedTuple):
    """A place on a drawn series."""

    point: float
    value: float


class Grip:
    """Turns a drag on a drawn series into new values for the series that it was prepared from."""

    def __init__(
        self, sight: Sight, side: int, place: int, read: Callable[[float, float], Reading]
    ) -> None:
        study = sight.study
        self._side = side
        self._read = read
        self._series = both_in_order(study.pair)[side]
        self._channel = study.channels[place]
        self._own = self._series.values[:, self._channel]
        self._drawn = study.values(side, place)
        self._pace = (len(self._own) - 1) / max(len(self._drawn) - 1, 1)
        self._brush = _BRUSH * len(sight.points_of(side)) * self._pace
        self._is_sketching = sight.look.sketching
        self._is_standardised = study.pair.preparation.standardise

    def at(self, x: float, y: float) -> Pointing:
        """What dragging from here does."""
        point, start = self._on_its_own(x, y)
        values = self._own.copy()
        last = (point, start)

        def pull(x: float, y: float) -> Action:
            _, value = self._on_its_own(x, y)
            away = (np.arange(len(values)) - point) / max(self._brush, 0.1)
            pulled = np.where(abs(away) < _REACH, np.exp(-(away**2) / 2), 0)
            return self._with(self._own + (value - start) * pulled)

        def sketch(x: float, y: float) -> Action:
            nonlocal last
            here = self._on_its_own(x, y)
            (first, one), (final, other) = sorted([last, here])
            values[first : final + 1] = np.linspace(one, other, final + 1 - first)
            values[here[0]] = here[1]
            last = here
            return self._with(values)

        return sketch if self._is_sketching else pull

    def _on_its_own(self, x: float, y: float) -> tuple[int, float]:
        point, value = self._read(x, y)
        if self._is_standardised:
            value = value * (self._own.std() or 1) + self._own.mean()
        return int(np.clip(round(point * self._pace), 0, len(self._own) - 1)), value

    def _with(self, channel: np.ndarray) -> Reshape:
        values = self._series.values.copy()
        values[:, self._channel] = channel
        return Reshape(self._side, values, self._series.channels)


def zoomed(span: tuple[float, float], at: float, notches: float, least: float) -> Zoom:
    """`at` stays in its place, and `least` stays in sight. Both are shares of the whole."""
    start, stop = span
    wanted = (stop - start) * _ZOOM_A_NOTCH**notches
    extent = min(max(wanted, least), 1)
    first = min(max(at - (at - start) * extent / (stop - start), 0), 1 - extent)
    return Zoom(first, first + extent)


def curve_of(values: np.ndarray, points: range) -> np.ndarray:
    """[point, (index, value)]. A long one keeps the extremes of each of many short stretches."""
    shown = values[points.start : points.stop]
    if len(shown) <= _CURVE_POINTS:
        return xy(np.array(points), shown)
    starts = np.linspace(0, len(shown), _CURVE_POINTS // 2, endpoint=False).astype(int)
    extremes = [np.minimum.reduceat(shown, starts), np.maximum.reduceat(shown, starts)]
    return xy(points.start + starts.repeat(2), np.stack(extremes, 1).ravel())


def range_of(*values: np.ndarray) -> tuple[float, float]:
    """Never empty."""
    low = min(float(one.min()) for one in values)
    high = max(float(one.max()) for one in values)
    return (low, high) if high > low else (low - 1, high + 1)


def index_marks(points: range) -> list[tuple[float, str]]:
    """A few round indices."""
    power = 10 ** math.floor(math.log10(max(len(points) / 6, 1)))
    step = next(k * power for k in (1, 2, 5, 10) if len(points) / (k * power) <= 9)
    return [(index, str(index)) for index in points[-points.start % step :: step]]
