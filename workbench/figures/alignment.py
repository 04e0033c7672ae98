"""The linked views of one DTW alignment."""

from dataclasses import replace

import numpy as np

from workbench.core.evidence import Alignment, Table
from workbench.core.series import Series
from workbench.figures.actions import Cursor, SetParameter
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
    grid_bounds,
    nearest_point,
    strokes,
    xy,
)

_LINKS = 70  # more would be a grey wash
_CURVE_POINTS = 2000  # about two for each pixel of a wide plot
_SHADES = 12
LEGEND = (("query", "query"), ("reference", "reference"))


def alignment_page(evidence: Alignment, options: ViewOptions) -> FigurePage:
    view = _AlignmentViews(evidence, options)
    rows: list[list[Figure | Table]] = [
        [view.series()],
        [view.matrix(summed=False), view.matrix(summed=True)],
    ]
    if evidence.query.points is not None and evidence.reference.points is not None:
        rows[0].insert(0, view.outlines())
    if len(view.path):
        rows[1].append(view.costs())
    note = "" if len(view.path) else "No path: the constraints leave no way from corner to corner."
    return FigurePage("Alignment", rows, note, evidence.query.channels, view.path, view.readout)


class _AlignmentViews:
    """Reference points are numbered in warping order: under cyclic DTW, from the best start."""

    def __init__(self, evidence: Alignment, options: ViewOptions) -> None:
        self.evidence, self.query, self.warped = evidence, evidence.query, options.warped
        self.channel = min(options.channel, self.query.values.shape[1] - 1)
        self.warping = next(w for w in evidence.warpings if self.channel in w.channels)
        self.reference = _started_at(evidence.reference, self.warping.shift)
        self.path, self.shape = (
            self.warping.path,
            (len(self.query.values), len(self.reference.values)),
        )
        self.links = self.path[:: max(1, round(len(self.path) / _LINKS))]

    def on_path(self, side: int, point: int) -> Cursor:
        """The cursor for a point of the query (side 0) or of the reference (side 1)."""
        if not len(self.path):
            return Cursor()
        i, j = self.path[min(int(np.searchsorted(self.path[:, side], point)), len(self.path) - 1)]
        return Cursor(cell=(int(i), int(j)))

    def cell(self, cursor: Cursor) -> tuple[int, int] | None:
        return cursor.cell and cell_at(self.shape, cursor.cell[1], cursor.cell[0])

    def readout(self, cursor: Cursor) -> str:
        total = sum(warping.distance for warping in self.evidence.warpings)
        text = f"Distance {total:.4g}"
        if len(self.evidence.warpings) > 1:
            text += f" ({self.warping.distance:.4g} from this channel)"
        if cell := self.cell(cursor):
            at = (cell[0] // self.warping.stride, cell[1] // self.warping.stride)
            local, summed = self.warping.distance_matrix[at], self.warping.cost_matrix[at]
            equals = "≈" if self.warping.stride > 1 else "="
            text += f"  ·  query {cell[0]} ↔ reference {cell[1]}: cost {equals} {local:.3g}, "
            text += f"so far {summed:.4g}" if summed < np.inf else "out of reach"
        return text

    def linked(
        self, title: str, ours: np.ndarray, theirs: np.ndarray, layers: list[Layer]
    ) -> Figure:
        """Two rows of points with the path's links between them, and the cursor on both."""
        both = np.concatenate([ours, theirs])
        bounds = bounds_of(both)
        units = (bounds[1] - bounds[0], (bounds[3] - bounds[2]) * 2)

        def hover(x: float, y: float) -> Cursor:
            point = nearest_point(both, x, y, units)
            return (
                self.on_path(0, point) if point < len(ours) else self.on_path(1, point - len(ours))
            )

        def marks(cursor: Cursor) -> list[Layer]:
            cell = self.cell(cursor)
            return _marked(np.array([ours[cell[0]], theirs[cell[1]]])) if cell else []

        links = Lines(strokes(ours[self.links[:, 0]], theirs[self.links[:, 1]]), "link", 1)
        return Figure(title, [links, *layers], bounds, hover=hover, marks=marks)

    def outlines(self) -> Figure:
        ours, theirs = _places(self.query), _places(self.reference)
        offset = ours[:, 0].max() - theirs[:, 0].min() + 0.25 * np.ptp(ours, axis=0).max() + 1
        theirs = theirs + np.array([offset, 0])
        layers = [
            *_outline(self.query, ours, "query", 0),
            *_outline(self.reference, theirs, "reference", offset),
        ]
        figure = self.linked("Outlines", ours, theirs, layers)
        return replace(figure, square=True, downward=True, legend=LEGEND, weight=0.75)

    def series(self) -> Figure:
        name = self.query.channels[self.channel]
        ours, theirs = (
            s.values[:, self.channel].astype(np.float64) for s in (self.query, self.reference)
        )
        if self.warped and len(self.path):
            return self.warped_series(name, ours[self.path[:, 0]], theirs[self.path[:, 1]])
        drop = float(f"{theirs.max() - ours.min() + 0.15 * (np.ptp(ours) or 1):.2g}")
        upper, lower = xy(np.arange(len(ours)), ours), xy(np.arange(len(theirs)), theirs - drop)
        layers: list[Layer] = [_curve(upper, "query"), _curve(lower, "reference")]
        lowered = f"{'lowered' if drop >= 0 else 'raised'} by {abs(drop):g}"
        figure = self.linked(f"Series, the reference {lowered}", upper, lower, layers)
        legend = LEGEND if self.query.points is None else ()
        return replace(figure, x_label="point", y_label=name, legend=legend)

    def warped_series(self, name: str, ours: np.ndarray, theirs: np.ndarray) -> Figure:
        upper, lower = (xy(np.arange(len(self.path)), values) for values in (ours, theirs))
        some = slice(None, None, max(1, round(len(self.path) / _LINKS)))

        def hover(x: float, _y: float) -> Cursor:
            i, j = self.path[min(max(round(x), 0), len(self.path) - 1)]
            return Cursor(cell=(int(i), int(j)))

        def marks(cursor: Cursor) -> list[Layer]:
            if not (cell := self.cell(cursor)):
                return []
            step = nearest_point(self.path, *cell)
            return _marked(np.array([upper[step], lower[step]]))

        return Figure(
            "Series, warped",
            [
                Lines(strokes(upper[some], lower[some]), "link", 1),
                replace(_curve(upper, "query"), width=3.5 if len(upper) < 1000 else 1),
                _curve(lower, "reference"),
            ],
            bounds_of(np.concatenate([upper, lower])),
            "step of the path",
            name,
            legend=LEGEND,
            hover=hover,
            marks=marks,
        )

    def matrix(self, summed: bool) -> Figure:
        warping, (n, m) = self.warping, self.shape
        values = warping.cost_matrix if summed else warping.distance_matrix
        finite = values[np.isfinite(values)]
        scale = Scale(
            "heat", 0, float(finite.max(initial=0)) or 1, "summed cost" if summed else "local cost"
        )
        middle = (warping.stride - 1) / 2
        layers: list[Layer] = [
            Picture(values, scale, (middle, middle), warping.stride, name="values"),
            Lines(self.band_edges(), "band", 1.5),
        ]
        if summed:
            path = self.path[:: max(1, len(self.path) // _CURVE_POINTS), ::-1]
            layers.append(Lines(path.astype(np.float64), "path", 2, name="path"))

        def marks(cursor: Cursor) -> list[Layer]:
            if not (cell := self.cell(cursor)):
                return []
            i, j = cell
            cross = strokes(xy([-0.5, j], [i, -0.5]), xy([m - 0.5, j], [i, n - 0.5]))
            return [Lines(cross, "cursor", 1), Dots(xy(j, i), "cursor")]

        def drag(x: float, y: float) -> SetParameter:
            beyond = max(y - x - max(0, n - m), x - y - max(0, m - n))
            radius = min(max(round(beyond - 0.5), 0), max(n, m))
            return SetParameter(f"classifier.{self.evidence.radius_parameter}", radius)

        draggable = bool(self.evidence.radius_parameter)
        return Figure(
            "Cost matrix and path" if summed else "Distance matrix",
            layers,
            grid_bounds(n, m),
            "reference point",
            "query point",
            downward=True,
            bar=scale,
            marks=marks,
            hover=lambda x, y: Cursor(cell=cell_at(self.shape, x, y)),
            drag=drag if draggable else None,
            tip=(lambda _x, _y: "Drag the band's edge to change the radius.")
            if draggable
            else None,
        )

    def band_edges(self) -> np.ndarray:
        rows = np.arange(0, self.shape[0], self.warping.stride)
        heights = np.stack([rows - 0.5, rows + self.warping.stride - 0.5], 1).ravel()
        first, last = (self.warping.band[rows, side].repeat(2) for side in (0, 1))
        edge = np.concatenate([xy(first - 0.5, heights), xy(last + 0.5, heights)[::-1]])
        return np.concatenate([edge, edge[:1]])

    def costs(self) -> Figure:
        spent: np.ndarray = np.bincount(self.path[:, 0], self.warping.step_costs, self.shape[0])
        outlined = self.query.points is not None
        points = _places(self.query) if outlined else xy(np.arange(len(spent)), spent)

        def marks(cursor: Cursor) -> list[Layer]:
            cell = self.cell(cursor)
            return [Dots(points[None, cell[0]], "cursor", 12, hollow=True)] if cell else []

        figure = Figure(
            "Where the cost fell",
            [_curve(points, "query", "cost")],
            bounds_of(points),
            marks=marks,
            hover=lambda x, y: self.on_path(
                0, nearest_point(points, x, y) if outlined else round(x)
            ),
        )
        if not outlined:
            return replace(figure, x_label="query point", y_label="cost")
        numbers = Lines(xy(np.arange(len(spent)), spent), "none", name="cost of each query point")
        stretch = max(1, len(spent) // 64)  # one point of a long outline is too small to see
        spent = np.convolve(spent, np.ones(stretch) / stretch, "same")
        scale = Scale("heat", 0, float(spent.max()) or 1, "cost per point")
        shades = np.minimum(spent / scale.high * _SHADES, _SHADES - 1).astype(int)
        before, after = ((points + points[other]) / 2 for other in _adjacent(self.query))
        stretches = [
            Lines(
                strokes(before[some], points[some], after[some]),
                (scale, (shade + 0.5) / _SHADES * scale.high),
                4,
            )
            for shade in range(_SHADES)
            if (some := shades == shade).any()
        ]
        return replace(
            figure, layers=[*stretches, numbers], square=True, downward=True, bar=scale, weight=0.75
        )


def _started_at(series: Series, shift: int) -> Series:
    fields = {name: getattr(series, name) for name in ("values", "points", "parts")}
    return replace(series, **{k: np.roll(v, -shift, 0) for k, v in fields.items() if v is not None})


def _places(series: Series) -> np.ndarray:
    return np.asarray(series.points, np.float64)[:, ::-1]


def _adjacent(series: Series) -> tuple[np.ndarray, np.ndarray]:
    """Each point's previous and next round its own part, so that no line joins two parts."""
    parts = np.zeros(len(series.values)) if series.parts is None else series.parts
    before, after = np.empty((2, len(parts)), np.int64)
    for part in np.unique(parts):
        members = np.flatnonzero(parts == part)
        before[members], after[members] = np.roll(members, 1), np.roll(members, -1)
    return before, after


def _outline(series: Series, points: np.ndarray, colour: str, offset: float) -> list[Layer]:
    layers: list[Layer] = [
        Lines(strokes(points, points[_adjacent(series)[1]]), colour, 2, name=colour),
        Dots(points[:1], colour, 8),
    ]
    if series.picture is not None:
        layers.insert(0, Picture(series.picture / 255, Scale(colour), (offset, 0), opacity=0.22))
    if series.directed:
        some = np.arange(0, len(points), max(1, len(points) // 16))
        ahead = points[_adjacent(series)[1][some]] - points[some]
        reach = 0.12 * np.ptp(points, axis=0).max()
        tips = points[some] + reach * ahead / np.maximum(np.hypot(*ahead.T), 1e-9)[:, None]
        layers.append(Lines(arrows(points[some], tips, reach / 2), "text", 1.2))
    return layers


def _curve(points: np.ndarray, colour: str, name: str = "") -> Lines:
    return Lines(points, colour, 2 if len(points) < 300 else 1, name=name or colour)


def _marked(pair: np.ndarray) -> list[Layer]:
    return [Lines(pair, "cursor", 2), Dots(pair, "cursor")]
