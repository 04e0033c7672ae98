"""The linked views of one DTW alignment."""

import math
from dataclasses import replace

import numpy as np

from workbench.core.evidence import Alignment, Table
from workbench.core.series import Series
from workbench.figures.actions import Cursor, SetParameter
from workbench.figures.bands import band_edges, path_layers, radius_at
from workbench.figures.model import (
    Dots,
    Figure,
    FigurePage,
    Layer,
    Lines,
    Picture,
    Scale,
    ViewOptions,
    arrows,
    bounds_of,
    cell_at,
    nearest_point,
    strokes,
    xy,
)

_LINKS = 70  # lines between matched points; more would merge into a grey area
_MOST_OBLONG = 4  # with square cells, a longer matrix would be a mere strip
_BORDER = 0.015  # of a matrix's side, so that a path along its edge shows whole
_SHADES = 12  # of cost, along an outline
_COST_STRETCHES = 64  # costs are averaged over one of so many equal stretches of an outline
_DIRECTION_ARROWS = 16
_THIN_CURVE_POINTS = 300  # a curve of so many points is drawn thin
_THIN_WARPED_POINTS = 1000
LEGEND = (("query", "query"), ("reference", "reference"))


def alignment_page(evidence: Alignment, options: ViewOptions) -> FigurePage:
    """The outlines and the series above the two matrices, and the costs wherever there is room."""
    view = AlignmentViews(evidence, options)
    rows: list[list[Figure | Table]] = [
        [view.series()],
        [view.matrix(summed=False), view.matrix(summed=True)],
    ]
    if view.has_outlines:
        rows[0].insert(0, view.outlines())
    if len(view.path) and view.has_outlines:
        rows[1].append(view.costs())
    elif len(view.path):
        rows[0].append(replace(view.costs(), weight=0.5))
    note = "" if len(view.path) else "No path: the constraints leave no way from corner to corner."
    note = f"{note} {evidence.note}".strip()
    total = sum(warping.distance for warping in evidence.warpings)
    caption = f"{total:.4g} by {evidence.measure}"
    channels = evidence.query.channels
    return FigurePage("Alignment", rows, note, channels, view.path, view.readout, caption=caption)


class AlignmentViews:
    """Builds the figures of one alignment, which share a cursor.

    Reference points are numbered in warping order: under cyclic DTW, from the best start. "Ours"
    means the query's, and "theirs" the reference's.
    """

    def __init__(self, evidence: Alignment, options: ViewOptions) -> None:
        self.evidence = evidence
        self.query = evidence.query
        self.warped = options.warped
        self.channel = min(options.channel, self.query.values.shape[1] - 1)
        self.warping = next(w for w in evidence.warpings if self.channel in w.channels)
        self.reference = started_at(evidence.reference, self.warping.shift)
        self.path = self.warping.path
        self.shape = (len(self.query.values), len(self.reference.values))
        self.linked_steps = slice(None, None, max(1, round(len(self.path) / _LINKS)))
        self.matches = self.path if self.warping.matches is None else self.warping.matches

    @property
    def has_outlines(self) -> bool:
        return self.query.points is not None and self.reference.points is not None

    def on_path(self, side: int, point: int) -> Cursor:
        """The cursor for a point of the query (side 0) or of the reference (side 1)."""
        if not len(self.path):
            return Cursor()
        return self.at_step(int(np.searchsorted(self.path[:, side], point)))

    def at_step(self, step: int) -> Cursor:
        """The cursor for a step of the path, or for the nearer end if there is no such step."""
        i, j = self.path[min(max(step, 0), len(self.path) - 1)]
        return Cursor(cell=(int(i), int(j)))

    def cell(self, cursor: Cursor) -> tuple[int, int] | None:
        """The cursor's cell, if it has one inside this alignment's matrix."""
        if cursor.cell is None:
            return None
        i, j = cursor.cell
        return cell_at(self.shape, x=j, y=i)

    def readout(self, cursor: Cursor) -> str:
        total = sum(warping.distance for warping in self.evidence.warpings)
        text = f"Distance {total:.4g}"
        if not self.evidence.measure.startswith("DTW"):
            text += f" by {self.evidence.measure}"
        if len(self.evidence.warpings) > 1:
            text += f" ({self.warping.distance:.4g} from this channel)"
        cell = self.cell(cursor)
        if cell:
            i, j = cell
            stride = self.warping.stride
            local = self.warping.distance_matrix[i // stride, j // stride]
            summed = self.warping.cost_matrix[i // stride, j // stride]
            equals = "≈" if stride > 1 else "="
            text += f"  ·  query {i} ↔ reference {j}: cost {equals} {local:.3g}, "
            text += f"so far {summed:.4g}" if summed < np.inf else "out of reach"
        return text

    def linked(
        self, title: str, ours: np.ndarray, theirs: np.ndarray, layers: list[Layer]
    ) -> Figure:
        """Two rows of points with the path's links between them, and the cursor on both."""
        both = np.concatenate([ours, theirs])
        bounds = bounds_of(both)
        left, right, low, high = bounds
        units = (right - left, (high - low) * 2)  # the plot is about twice as wide as it is tall

        def hover(x: float, y: float) -> Cursor:
            point = nearest_point(both, x, y, units)
            if point < len(ours):
                return self.on_path(0, point)
            return self.on_path(1, point - len(ours))

        def marks(cursor: Cursor) -> list[Layer]:
            cell = self.cell(cursor)
            return marked_pair(np.array([ours[cell[0]], theirs[cell[1]]])) if cell else []

        i, j = self.matches[self.linked_steps].T
        links = Lines(strokes(ours[i], theirs[j]), "link", 1)
        return Figure(title, [links, *layers], bounds, hover=hover, marks=marks)

    def outlines(self) -> Figure:
        """The two glyphs side by side."""
        ours = places_of(self.query)
        theirs = places_of(self.reference)
        gap = 0.25 * np.ptp(ours, axis=0).max()
        offset = ours[:, 0].max() - theirs[:, 0].min() + gap + 1
        theirs = theirs + np.array([offset, 0])
        layers = [
            *outline_layers(self.query, ours, "query", 0),
            *outline_layers(self.reference, theirs, "reference", offset),
        ]
        figure = self.linked("Outlines", ours, theirs, layers)
        return replace(figure, square=True, downward=True, legend=LEGEND, weight=0.75)

    def series(self) -> Figure:
        """The chosen channel of both series, the reference below the query on an axis of its own."""
        name = self.query.channels[self.channel]
        ours = self.query.values[:, self.channel].astype(np.float64)
        theirs = self.reference.values[:, self.channel].astype(np.float64)
        if self.warped and len(self.path):
            return self.warped_series(name, ours[self.path[:, 0]], theirs[self.path[:, 1]])
        gap = 0.15 * (np.ptp(ours) or 1)
        drop = theirs.max() - ours.min() + gap
        upper = xy(np.arange(len(ours)), ours)
        lower = xy(np.arange(len(theirs)), theirs - drop)
        layers: list[Layer] = [
            _curve(upper, "query"),
            replace(_curve(lower, "reference"), name=""),
            Lines(xy(np.arange(len(theirs)), theirs), "none", name="reference"),
        ]
        figure = self.linked("Series", upper, lower, layers)
        ticks = [*_true_ticks(ours, 0), *_true_ticks(theirs, drop)]
        legend = LEGEND if self.query.points is None else ()
        return replace(figure, x_label="point", y_label=name, y_marks=ticks, legend=legend)

    def warped_series(self, name: str, ours: np.ndarray, theirs: np.ndarray) -> Figure:
        """Both series against the steps of the path, one over the other."""
        steps = np.arange(len(self.path))
        upper = xy(steps, ours)
        lower = xy(steps, theirs)

        def hover(x: float, _y: float) -> Cursor:
            return self.at_step(round(x))

        def marks(cursor: Cursor) -> list[Layer]:
            cell = self.cell(cursor)
            if not cell:
                return []
            step = nearest_point(self.path, *cell)
            return marked_pair(np.array([upper[step], lower[step]]))

        # The query is drawn wider, so that it still shows where the reference covers it.
        query_width = 3.5 if len(upper) < _THIN_WARPED_POINTS else 1
        return Figure(
            "Series, warped",
            [
                Lines(strokes(upper[self.linked_steps], lower[self.linked_steps]), "link", 1),
                replace(_curve(upper, "query"), width=query_width),
                _curve(lower, "reference"),
            ],
            bounds_of(np.concatenate([upper, lower])),
            x_label="step of the path",
            y_label=name,
            legend=LEGEND,
            hover=hover,
            marks=marks,
        )

    def matrix(self, summed: bool) -> Figure:
        """The summed costs with the path, or the local costs. Both show the band."""
        warping = self.warping
        n, m = self.shape
        values = warping.cost_matrix if summed else warping.distance_matrix
        title = "Cost matrix and path" if summed else "Distance matrix"
        label = "summed cost" if summed else "local cost"
        if warping.chances is not None and not summed:
            values = warping.chances
            title = "Expected alignment"
            label = "chance"
        finite = values[np.isfinite(values)]
        scale = Scale(
            "heat", float(finite.min(initial=0)), float(finite.max(initial=0)) or 1, label
        )
        middle = (warping.stride - 1) / 2
        layers: list[Layer] = [
            Picture(values, scale, (middle, middle), warping.stride, name="values"),
            Lines(band_edges(warping.band, range(n), range(m), warping.stride), "band", 1),
        ]
        if summed:
            layers += path_layers(self.path)

        def marks(cursor: Cursor) -> list[Layer]:
            cell = self.cell(cursor)
            if not cell:
                return []
            i, j = cell
            cross = strokes(xy([-0.5, j], [i, -0.5]), xy([m - 0.5, j], [i, n - 0.5]))
            return [Lines(cross, "cursor", 1), Dots(xy(j, i), "cursor")]

        def drag(x: float, y: float) -> SetParameter:
            radius = radius_at(x, y, n, m)
            return SetParameter(f"classifier.{self.evidence.radius_parameter}", radius)

        def tip(_x: float, _y: float) -> str:
            return "Drag the band's edge to change the radius."

        draggable = bool(self.evidence.radius_parameter)
        return Figure(
            title,
            layers,
            bounds_of(xy([-0.5, m - 0.5], [-0.5, n - 0.5]), _BORDER),
            x_label="reference point",
            y_label="query point",
            square=max(n, m) <= _MOST_OBLONG * min(n, m),
            downward=True,
            bar=scale,
            marks=marks,
            hover=lambda x, y: Cursor(cell=cell_at(self.shape, x, y)),
            drag=drag if draggable else None,
            tip=tip if draggable else None,
        )

    def spent(self) -> np.ndarray:
        """The path's cost at each query point."""
        return np.bincount(self.path[:, 0], self.warping.step_costs, self.shape[0])

    def smoothed(self) -> np.ndarray:
        """On an outline, a single point of many would be too small to see."""
        window = 1 if self.query.points is None else max(1, self.shape[0] // _COST_STRETCHES)
        return np.convolve(self.spent(), np.ones(window) / window, "same")

    def costs(self, highest: float = 0, marked: slice | None = None) -> Figure:
        """`spent`, as colours on the query's outline or else as a curve, with a stretch marked."""
        spent = self.spent()
        highest = highest or float(self.smoothed().max()) or 1
        outlined = self.query.points is not None
        points = places_of(self.query) if outlined else xy(np.arange(len(spent)), spent)

        def marks(cursor: Cursor) -> list[Layer]:
            cell = self.cell(cursor)
            return [Dots(points[None, cell[0]], "cursor", 12, hollow=True)] if cell else []

        def hover(x: float, y: float) -> Cursor:
            point = nearest_point(points, x, y) if outlined else round(x)
            return self.on_path(0, point)

        curve = _curve(points, "query", "cost")
        halo = [Dots(points[marked], "cursor", 13 if outlined else 5)] if marked else []
        figure = Figure(
            "Where the cost fell", [*halo, curve], bounds_of(points), marks=marks, hover=hover
        )
        if not outlined:
            bounds = bounds_of(xy([0, len(spent) - 1], [0, highest]))
            return replace(figure, bounds=bounds, x_label="query point", y_label="cost")
        scale = Scale("heat", 0, highest, "cost per point")
        shaded = _shaded_outline(self.query, self.smoothed(), scale)
        numbers = Lines(xy(np.arange(len(spent)), spent), "none", name="cost of each query point")
        return replace(
            figure,
            layers=[*halo, *shaded, numbers],
            square=True,
            downward=True,
            bar=scale,
            weight=0.75,
        )


def _shaded_outline(series: Series, costs: np.ndarray, scale: Scale) -> list[Layer]:
    """The outline coloured by the cost at each point, as a layer for each shade."""
    shades = np.minimum(costs / scale.high * _SHADES, _SHADES - 1).astype(int)
    # Each point colours the outline halfway to its two neighbours.
    points = places_of(series)
    previous, following = _adjacent(series)
    starts = (points + points[previous]) / 2
    ends = (points + points[following]) / 2
    layers: list[Layer] = []
    for shade in range(_SHADES):
        some = shades == shade
        if some.any():
            colour = (scale, (shade + 0.5) / _SHADES * scale.high)
            layers.append(Lines(strokes(starts[some], points[some], ends[some]), colour, 4))
    return layers


def started_at(series: Series, shift: int) -> Series:
    """A closed series, renumbered to begin at its point `shift`."""

    def rolled(array: np.ndarray | None) -> np.ndarray | None:
        return None if array is None else np.roll(array, -shift, 0)

    values = np.roll(series.values, -shift, 0)
    return replace(series, values=values, points=rolled(series.points), parts=rolled(series.parts))


def places_of(series: Series) -> np.ndarray:
    """The (x, y) of each point on its glyph."""
    return np.asarray(series.points, np.float64)[:, ::-1]


def _adjacent(series: Series) -> tuple[np.ndarray, np.ndarray]:
    """Each point's previous and next round its own part, so that no line joins two parts."""
    parts = np.zeros(len(series.values)) if series.parts is None else series.parts
    before, after = np.empty((2, len(parts)), np.int64)
    for part in np.unique(parts):
        members = np.flatnonzero(parts == part)
        before[members] = np.roll(members, 1)
        after[members] = np.roll(members, -1)
    return before, after


def outline_layers(series: Series, points: np.ndarray, colour: str, offset: float) -> list[Layer]:
    """A glyph's outline through `points`, a dot at its start, and its picture at x = `offset`."""
    _, following = _adjacent(series)
    layers: list[Layer] = [
        Lines(strokes(points, points[following]), colour, 2, name=colour),
        Dots(points[:1], colour, 8),
    ]
    if series.picture is not None:
        layers.insert(0, Picture(series.picture / 255, Scale(colour), (offset, 0), opacity=0.22))
    if series.directed:
        some = np.arange(0, len(points), max(1, len(points) // _DIRECTION_ARROWS))
        ahead = points[following[some]] - points[some]
        reach = 0.12 * np.ptp(points, axis=0).max()
        tips = points[some] + reach * ahead / np.maximum(np.hypot(*ahead.T), 1e-9)[:, None]
        layers.append(Lines(arrows(points[some], tips, reach / 2), "text", 1.2))
    return layers


def _curve(points: np.ndarray, colour: str, name: str = "") -> Lines:
    width = 2 if len(points) < _THIN_CURVE_POINTS else 1
    return Lines(points, colour, width, name=name or colour)


def _true_ticks(values: np.ndarray, drop: float) -> list[tuple[float, str]]:
    """Two values of a series that is drawn lower by `drop`, a little inside its range."""
    low, high = np.quantile([values.min(), values.max()], [0.1, 0.9])
    rounded = {tick_value(value, high - low) for value in (low, high)}
    return [(value - drop, f"{value:g}") for value in sorted(rounded)]


def tick_value(value: float, extent: float) -> float:
    """Rounded to the digits that matter on an axis of that extent."""
    digits = 1 - math.floor(math.log10(extent)) if extent > 0 else 3
    return round(float(value), digits) + 0


def marked_pair(pair: np.ndarray) -> list[Layer]:
    return [Lines(pair, "cursor", 2), Dots(pair, "cursor")]
