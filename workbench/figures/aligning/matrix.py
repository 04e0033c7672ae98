"""The large matrix, with A along its left edge and B along its top."""

from dataclasses import replace

import numpy as np

from workbench.algorithms.dtw.pair import matrices_of
from workbench.core import limits
from workbench.figures.actions import Cursor, SetParameter
from workbench.figures.aligning.sight import SHADES, Reading, Sight, curve_of, index_marks, range_of
from workbench.figures.bands import band_edges, path_layers, radius_at
from workbench.figures.model import (
    Dots,
    Figure,
    Labels,
    Layer,
    Lines,
    Picture,
    Pointing,
    Scale,
    arrows,
    box,
    strokes,
    xy,
)

_EDGE = 0.16  # of the matrix's side: the room for a series
_MOST_OBLONG = 3
_MOST_NUMBERED = 24  # cells along a side
_MOST_DETAILED = 2500  # cells
_MOST_STEPPED = 400
_NUMBERED_SHADE = 0.45  # the colours are paler behind numbers
_WAYS = (("↖", (-1, -1)), ("↑", (-1, 0)), ("←", (0, -1)))
_COLOURS = ("query", "reference")


class MatrixView:
    """Under independent channels it is of the first one's path."""

    def __init__(self, sight: Sight) -> None:
        self.sight = sight
        self.study = sight.study
        self.result = self.study.results[0]
        self.rows = sight.points_of(0)
        self.columns = sight.points_of(1)
        self.is_detailed = len(self.rows) * len(self.columns) <= _MOST_DETAILED
        self.is_detailed &= sight.window.stride == 1 and not self.study.options.rules.slope_limit
        a, b = self.result.series
        self.found = matrices_of(a, b, self.study.options, sight.window, detailed=self.is_detailed)
        sides = (len(self.rows), len(self.columns))
        self.is_square = max(sides) <= _MOST_OBLONG * min(sides)
        self.edges = [_EDGE * (max(sides) if self.is_square else side) for side in sides[::-1]]
        self.is_numbered = max(sides) <= _MOST_NUMBERED

    @property
    def filling(self) -> np.ndarray:
        """The allowed cells in the order of their filling; none unless the matrix is small and whole."""
        n, m = self.sight.lengths
        if n * m > _MOST_STEPPED or self.found.summed.shape != (n, m):
            return np.empty((0, 2), np.int64)
        band = self.found.band
        return np.argwhere((np.arange(m) >= band[:, :1]) & (np.arange(m) <= band[:, 1:]))

    @property
    def steps(self) -> int:
        """Of filling the matrix, and then tracing the path back."""
        return len(self.filling) + len(self.result.path) if len(self.filling) else 0

    @property
    def current(self) -> tuple[int, int] | None:
        """The cell that the step has reached."""
        step = self.sight.look.step
        if step is None or step >= self.steps:
            return None
        i, j = np.concatenate([self.filling, self.result.path[::-1]])[step].tolist()
        return i, j

    @property
    def has_chances(self) -> bool:
        n, m = self.sight.lengths
        return self.result.has_expected_alignment and n * m <= limits.EXPECTED_CELLS

    def figure(self) -> Figure:
        top, bottom, left, right, stride = self.sight.window
        values, title = self._shaded()
        finite = values[np.isfinite(values)]
        scale = Scale("heat", *range_of(finite if len(finite) else np.zeros(1)), title.lower())
        middle = (stride - 1) / 2
        opacity = _NUMBERED_SHADE if self.is_numbered else 1
        layers: list[Layer] = [
            Picture(values, scale, (left + middle, top + middle), stride, opacity, "values"),
            Lines(
                box((left + right - 1) / 2, (top + bottom - 1) / 2, right - left, bottom - top),
                "link",
                1,
            ),
            Lines(band_edges(self.found.band, self.rows, self.columns, stride), "band", 1),
            *self._paths(),
            *self._numbers(values),
            *self._along_the_edge(0),
            *self._along_the_edge(1),
        ]
        if len(self.study.results) > 1:
            title += f" of {self.study.names[0]}"
        legend = [(self.study.second.chosen.title, "cursor")] if self.study.second else []
        a, b = self.study.pair.both
        return Figure(
            title,
            layers,
            (left - 0.5 - self.edges[0], right - 0.5, top - 0.5 - self.edges[1], bottom - 0.5),
            x_label=f"point of B: {b.name}",
            y_label=f"point of A: {a.name}",
            x_marks=index_marks(self.columns),
            y_marks=index_marks(self.rows),
            square=self.is_square,
            downward=True,
            bar=scale,
            legend=legend,
            marks=self._marks,
            hover=lambda x, y: Cursor(cell=self._cell((round(y), round(x)))),
            grab=self._grab,
            zoom=lambda x, y, notches: self.sight.zoom((x + y) / 2, notches),
        )

    def _shaded(self) -> tuple[np.ndarray, str]:
        top, bottom, left, right, stride = self.sight.window
        summed, local, expected = SHADES
        if self.sight.look.shade == local:
            return self.found.local, local
        if self.sight.look.shade == expected and self.has_chances:
            return self.result.expected_alignment[top:bottom:stride, left:right:stride], expected
        values = self.found.summed.copy()
        if self.current is not None and self.sight.look.step is not None:
            values[tuple(self.filling[self.sight.look.step + 1 :].T)] = np.nan
        return values, "Minus the matches" if self.study.options.measure == "lcss" else summed

    def _paths(self) -> list[Layer]:
        path = self.result.path
        if self.current is not None and self.sight.look.step is not None:
            traced = max(0, self.sight.look.step + 1 - len(self.filling))
            path = path[len(path) - traced :]
        path = path[self.sight.within(path)]
        layers = path_layers(path)
        if self.is_numbered:  # a line would cross the numbers out
            frames = [box(j, i, 0.88, 0.88) for i, j in path.tolist()]
            outline = strokes(*np.stack(frames, 1)) if frames else np.empty((0, 2))
            layers = [Lines(outline, "text", 2), Lines(path[:, ::-1] * 1.0, "none", name="path")]
        for other in self.study.second_results[:1]:
            cells = other.path[self.sight.within(other.path)]
            layers.append(Lines(cells[:, ::-1] * 1.0, "cursor", 2, name="second path"))
        return layers

    def _numbers(self, values: np.ndarray) -> list[Layer]:
        if not self.is_numbered:
            return []
        cells = np.argwhere(np.isfinite(values))
        places = cells[:, ::-1] + np.array([self.columns.start, self.rows.start], np.float64)
        return [Labels(places, [_short(value) for value in values[tuple(cells.T)]], room=0.9)]

    def _edge_scale(self, side: int) -> tuple[float, float]:
        """A value v is drawn at `origin + gain × v` across its edge. Both series share a range."""
        low, high = range_of(self.study.values(0, 0), self.study.values(1, 0))
        start = (self.rows if side else self.columns).start - 0.5
        room = self.edges[side]
        gain = -(0.55 if self.is_numbered else 0.8) * room / (high - low)
        return start - (0.38 if self.is_numbered else 0.12) * room - gain * low, gain

    def _along_the_edge(self, side: int) -> list[Layer]:
        origin, gain = self._edge_scale(side)
        indices, values = curve_of(self.study.values(side, 0), self.sight.points_of(side)).T
        way = slice(None, None, 1 if side else -1)
        points = xy(indices, origin + gain * values)[:, way]
        layers: list[Layer] = [Lines(points, _COLOURS[side], 1.5 if len(points) < 400 else 1)]
        if self.is_numbered:
            beside = (self.rows if side else self.columns).start - 0.5 - 0.15 * self.edges[side]
            texts = [_short(value) for value in values]
            layers.append(Dots(points, _COLOURS[side], 6))
            layers.append(Labels(xy(indices, beside)[:, way], texts, _COLOURS[side], room=0.9))
        return layers

    def _grab(self, x: float, y: float) -> Pointing | None:
        side = 0 if x < self.columns.start - 0.5 else 1 if y < self.rows.start - 0.5 else None
        if side is None:
            return self._drag_the_band if "radius" in self.study.options.chosen.options else None
        origin, gain = self._edge_scale(side)

        def read(x: float, y: float) -> Reading:
            along, across = (x, y) if side else (y, x)
            return Reading(along, (across - origin) / gain)

        grip = self.sight.handle(side, 0, read)
        return grip.at(x, y) if grip else None

    def _drag_the_band(self, x: float, y: float) -> SetParameter:
        n, m = self.sight.lengths
        radius = radius_at(x, y, n, m)
        if self.study.options.window is None:
            return SetParameter("radius", radius)
        return SetParameter("window", round(radius / max(n, m), 3))

    def _cell(self, cell: tuple[int, int] | None) -> tuple[int, int] | None:
        is_in_sight = cell is not None and cell[0] in self.rows and cell[1] in self.columns
        return cell if is_in_sight else None

    def _ways_to(self, cell: tuple[int, int]) -> np.ndarray | None:
        """The rule's four results, if they are known and the cell can be reached."""
        if not self.is_detailed:
            return None
        ways = self.found.steps[cell[0] - self.rows.start, cell[1] - self.columns.start]
        return ways if ways[:3].min() < np.inf else None

    def _marks(self, cursor: Cursor) -> list[Layer]:
        """A cross; or on a small matrix the step pattern, with the winning step in bold."""
        cell = self.current or self._cell(cursor.cell)
        if cell is None:
            return []
        i, j = cell
        ways = self._ways_to(cell)
        if ways is None or not self.is_numbered:
            corner = (
                self.columns.start - 0.5 - self.edges[0],
                self.rows.start - 0.5 - self.edges[1],
            )
            cross = strokes(xy([corner[0], j], [i, corner[1]]), xy([j, j], [i, i]))
            return [Lines(cross, "cursor", 1), Dots(xy(j, i), "cursor")]
        layers: list[Layer] = [Lines(box(j, i), "cursor", 2)]
        for place, (_, (down, across)) in enumerate(_WAYS):
            if ways[place] < np.inf:
                tail, tip = (xy(j + share * across, i + share * down) for share in (0.75, 0.28))
                is_winner = place == ways[:3].argmin()
                arrow = Lines(arrows(tail, tip, 0.16), "muted", 1.5)
                layers.append(replace(arrow, colour="cursor", width=3) if is_winner else arrow)
        return layers

    def readout(self, cursor: Cursor) -> str:
        cell = self.current or self._cell(cursor.cell)
        if cell is None:
            return ""
        i, j = cell
        stride = self.sight.window.stride
        place = ((i - self.rows.start) // stride, (j - self.columns.start) // stride)
        summed = self.found.summed[place]
        name = f"A {i}, B {j}"
        if summed == np.inf:
            return f"{name}: out of reach"
        ways = self._ways_to(cell)
        if ways is None:
            equals = "≈" if stride > 1 else "="
            return f"{name}: cost {equals} {self.found.local[place]:.3g}, so far {summed:.4g}"
        offers = [f"{sign} {_short(way)}" for (sign, _), way in zip(_WAYS, ways) if way < np.inf]
        least = "softmin" if self.study.options.measure == "soft" else "min"
        added = (
            f"{_short(ways[3])} + " if ways[3] or "cost" in self.study.options.chosen.takes else ""
        )
        winner, _ = _WAYS[ways[:3].argmin()]
        step = self.sight.look.step
        is_tracing = self.current is not None and step is not None and step >= len(self.filling)
        sum_text = f"{name}: {added}{least}({', '.join(offers)}) = {_short(summed)}; {winner} wins"
        return f"Tracing back. {sum_text}" if is_tracing else sum_text


def _short(value: float) -> str:
    return f"{value + 0:.3g}"
