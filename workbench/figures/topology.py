"""The barcode, and the complex that it describes."""

from dataclasses import dataclass

import cv2
import numpy as np

from workbench.algorithms import topology
from workbench.core.evidence import Barcode, Persistence, Table
from workbench.figures.actions import SetView
from workbench.figures.model import (
    Dots,
    Figure,
    FigurePage,
    Layer,
    Lines,
    Picture,
    Scale,
    ViewOptions,
    bounds_of,
    grid_bounds,
    nearest_point,
    strokes,
    xy,
)

_SIDES = ("query", "reference")
_EDGES_SAMPLED = 800
_DENSE_SCALE = 10  # pixels; past it, so many edges would hide the skeleton
_DENSE_EDGES_DRAWN = 200
_SHADOW_ZOOM = 2
_COMPONENT_ROWS = 4
_LOOP_ROWS = 7
_LEAST_ROWS = 6  # a barcode has room for so many bars, even if there are fewer
_CUBICAL_SCALE = 0.5  # where the view opens if the decision read no scale
_LEAST_RIPS_AXIS = 20  # pixels
_AXIS_OVERSHOOT = 1.12  # the axis runs past the last death, so that endless bars stand out
# How near a click must be to hit, as shares of the axis.
_DOT_REACH = 0.08
_BAR_REACH = 0.03


@dataclass(frozen=True)
class _GlyphView:
    """One glyph, and how it is shown."""

    glyph: Persistence
    side: int  # 0 for the query, 1 for the reference
    scale: float
    end: float  # of the axis of scales
    lit: int | None  # the index of the highlighted bar

    @property
    def colour(self) -> str:
        return _SIDES[self.side]

    @property
    def unit(self) -> str:
        return "pixels" if self.glyph.points is not None else "paleness"


def barcode_page(evidence: Barcode, options: ViewOptions) -> FigurePage:
    """For each glyph, its complex at the chosen scale beside its bars or its diagram."""
    end = _axis_end(evidence)
    scale = min(_chosen_scale(evidence, options), end)
    row: list[Figure | Table] = []
    readouts = []
    for side, glyph in enumerate(evidence.glyphs):
        view = _GlyphView(glyph, side, scale, end, _lit_bar(options, side, glyph))
        components, loops = topology.betti_at(glyph.bars, scale)
        readouts.append(f"{_SIDES[side]} β₀ = {components}, β₁ = {loops}")
        bars = _diagram(view) if options.diagram else _bars(view)
        if side == 0:
            row += [_complex(view), bars]
        else:  # mirrored, so that the two sets of bars are neighbours
            row += [bars, _complex(view)]
    readout = f"Scale {scale:.3g}: {'; '.join(readouts)}"
    return FigurePage("Topology", [row], readout=lambda _: readout)


def _chosen_scale(evidence: Barcode, options: ViewOptions) -> float:
    if options.scale is not None:
        return options.scale
    if evidence.scale is not None:
        return evidence.scale
    return topology.GATE_SCALE if evidence.complex_kind == "rips" else _CUBICAL_SCALE


def _axis_end(evidence: Barcode) -> float:
    ends = np.concatenate([glyph.bars[:, 1:].ravel() for glyph in evidence.glyphs])
    last = ends[np.isfinite(ends)].max(initial=0)
    least = _LEAST_RIPS_AXIS if evidence.complex_kind == "rips" else 1
    return _AXIS_OVERSHOOT * max(last, least)


def _lit_bar(options: ViewOptions, side: int, glyph: Persistence) -> int | None:
    """The index of the highlighted bar, if it is one of this glyph's."""
    if options.bar is None:
        return None
    lit_side, index = options.bar
    return index if lit_side == side and index < len(glyph.bars) else None


def _complex(view: _GlyphView) -> Figure:
    """The complex at the view's scale, with the loop or component of the highlighted bar."""
    glyph = view.glyph
    layers: list[Layer]
    if glyph.points is not None:
        title = "Skeleton"
        points = glyph.points[:, ::-1]
        bounds = bounds_of(points)
        layers = _rips_layers(points, view.scale, view.colour)
    else:
        assert glyph.picture is not None
        title = "Ink"
        bounds = grid_bounds(*glyph.picture.shape)
        grown = 1 - glyph.picture / 255 <= view.scale
        layers = [
            Picture(glyph.picture / 255, Scale("ink"), opacity=0.25),
            Picture(np.where(grown, 0.8, 0), Scale(view.colour)),
        ]
    if view.lit is not None:
        layers.append(_feature_layer(glyph, view.lit))
    return Figure(title, layers, bounds, square=True, downward=True, weight=0.55)


def _feature_layer(glyph: Persistence, bar: int) -> Layer:
    """The loop or the component that a bar stands for."""
    if glyph.points is not None:
        feature = topology.rips_feature(glyph.points, glyph.bars, bar)
    else:
        assert glyph.picture is not None
        feature = topology.cubical_feature(glyph.picture, glyph.bars, bar)
    if glyph.bars[bar, 0] == 0:
        return Dots(feature[:, ::-1], "cursor", 4, name="component")
    return Lines(feature[:, ::-1], "cursor", 3, name="loop")


def _rips_layers(points: np.ndarray, scale: float, colour: str) -> list[Layer]:
    """The points and edges (a sample, if they are many), over the area that triangles cover."""
    joined = topology.point_distances(points) <= scale * topology.INCLUSIVE
    edges = np.argwhere(np.triu(joined, 1))
    edges = edges[np.random.default_rng(0).permutation(len(edges))[:_EDGES_SAMPLED]]
    shadow = _shadow(points, joined, edges)
    if scale > _DENSE_SCALE:
        edges = edges[:_DENSE_EDGES_DRAWN]
    return [
        Picture(shadow * 0.3, Scale(colour), step=1 / _SHADOW_ZOOM),
        Lines(strokes(points[edges[:, 0]], points[edges[:, 1]]), colour, 0.5),
        Dots(points, "text", 1.5, name="skeleton"),
    ]


def _shadow(points: np.ndarray, joined: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """A mask of the tallest triangle on either side of each edge: nearly all that is covered."""
    a, b = edges.T
    x, y = points.T
    along = points[b] - points[a]
    # [edge, point]: a cross product, whose sign says on which side of the edge the point is.
    heights = along[:, :1] * (y - y[a, None]) - along[:, 1:] * (x - x[a, None])
    heights *= joined[a] & joined[b]  # a mask: only a point joined to both ends makes a triangle
    corners = np.rint(points * _SHADOW_ZOOM).astype(np.int32)
    shadow = np.zeros(corners.max(0)[::-1] + 1, np.uint8)
    for apex in (heights.argmax(1), heights.argmin(1)):
        has_area = heights[np.arange(len(edges)), apex] != 0
        triangles = np.stack([a, b, apex], 1)[has_area]
        for triangle in corners[triangles]:
            cv2.fillConvexPoly(shadow, triangle, 1)
    return shadow


def _drawn_bars(bars: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which bars get a row, and how many each stands for: equal H0 bars share one."""
    components = np.flatnonzero(bars[:, 0] == 0)
    loops = np.flatnonzero(bars[:, 0] == 1)[:_LOOP_ROWS]
    ends = bars[components, 1:].clip(max=1e9)  # infinities cannot be subtracted
    differs_from_previous = np.diff(ends, axis=0, prepend=-1).any(1)
    firsts = components[differs_from_previous]
    counts = np.diff(firsts, append=len(components))
    shown = np.concatenate([firsts[:_COMPONENT_ROWS], loops])
    return shown, np.concatenate([counts[:_COMPONENT_ROWS], np.ones(len(loops), int)])


def _bars(view: _GlyphView) -> Figure:
    """The longest bars, one to a row. A bar that never dies ends in an arrowhead."""
    end = view.end
    shown, counts = _drawn_bars(view.glyph.bars)
    _, births, deaths = view.glyph.bars[shown].T
    endless = np.isinf(deaths)
    deaths = np.minimum(deaths, end)
    starts = xy(births, np.arange(len(shown)))
    stops = xy(deaths, np.arange(len(shown)))
    rows = max(len(shown), _LEAST_ROWS)
    top = -0.6
    bottom = rows - 0.4

    layers = _exported_bars(view.glyph)
    for some, colour in _colour_groups(view, shown):
        heads = _arrowheads(stops[some & endless], back=(0.04 * end, 0), wing=(0, 0.04 * rows))
        layers.append(Lines(heads, colour, 2))
        layers.append(Lines(strokes(starts[some], stops[some]), colour, 4))
    layers.append(Lines(xy(view.scale, [top, bottom]), "cursor", 1.5, dashed=True))

    def row_at(y: float) -> int:
        return min(max(round(y), 0), len(shown) - 1)

    def click(x: float, y: float) -> SetView:
        row = row_at(y)
        on_row = abs(y - row) < 0.5
        along_bar = births[row] - _BAR_REACH * end < x < deaths[row] + _BAR_REACH * end
        if on_row and along_bar:
            return _toggle_bar(view, int(shown[row]))
        return _move_scale(view, x)

    def tip(_x: float, y: float) -> str:
        row = row_at(y)
        return _bar_tip(view.glyph.bars[shown[row]], counts[row])

    legend = _legend(view)
    hidden = len(view.glyph.bars) - int(counts.sum())
    if hidden:
        legend += ((f"+{hidden}", "link"),)
    return Figure(
        "",
        layers,
        (-0.02 * end, 1.02 * end, top, bottom),
        x_label=f"scale, {view.unit}",
        downward=True,
        legend=legend,
        click=click,
        drag=lambda x, _y: _move_scale(view, x),
        tip=tip,
    )


def _diagram(view: _GlyphView) -> Figure:
    """Every bar as a dot at (birth, death). A bar that never dies is an arrowhead at the top."""
    end = view.end
    scale = view.scale
    _, births, deaths = view.glyph.bars.T
    endless = np.isinf(deaths)
    points = xy(births, np.minimum(deaths, end))

    layers = _exported_bars(view.glyph)
    for some, colour in _colour_groups(view, np.arange(len(points))):
        heads = _arrowheads(points[some & endless], back=(0, 0.08 * end), wing=(0.02 * end, 0))
        layers.append(Lines(heads, colour, 2))
        layers.append(Dots(points[some & ~endless], colour, 6))
    diagonal = xy([0, end], [0, end])
    alive_corner = xy([0, scale, scale], [scale, scale, end])
    layers.append(Lines(diagonal, "link", 1))
    layers.append(Lines(alive_corner, "cursor", 1.5, dashed=True))

    def click(x: float, y: float) -> SetView:
        bar = nearest_point(points, x, y)
        if np.hypot(*(points[bar] - (x, y))) < _DOT_REACH * end:
            return _toggle_bar(view, bar)
        return _move_scale(view, x)

    def tip(x: float, y: float) -> str:
        return _bar_tip(view.glyph.bars[nearest_point(points, x, y)], count=1)

    return Figure(
        "",
        layers,
        (-0.04 * end, 1.03 * end, -0.04 * end, 1.03 * end),
        x_label=f"birth, {view.unit}",
        y_label="death",
        legend=_legend(view),
        click=click,
        drag=lambda x, _y: _move_scale(view, x),
        tip=tip,
    )


def _exported_bars(glyph: Persistence) -> list[Layer]:
    """Invisible layers that put every bar among the exported numbers."""
    dimensions = glyph.bars[:, 0]
    return [
        Lines(glyph.bars[dimensions == d, 1:], "none", name=f"H{d} birth and death") for d in (0, 1)
    ]


def _colour_groups(view: _GlyphView, shown: np.ndarray) -> list[tuple[np.ndarray, str]]:
    """Masks over the bars in `shown`, each with its colour, in the order of drawing."""
    dimensions = view.glyph.bars[shown, 0]
    return [
        (dimensions == 0, "muted"),
        (dimensions == 1, view.colour),
        (shown == view.lit, "cursor"),
    ]


def _arrowheads(
    tips: np.ndarray, back: tuple[float, float], wing: tuple[float, float]
) -> np.ndarray:
    """A V at each tip, whose ends lie `back` behind it and `wing` to either side."""
    return strokes(tips - back + wing, tips, tips - back - wing)


def _legend(view: _GlyphView) -> tuple[tuple[str, str], ...]:
    components = np.sum(view.glyph.bars[:, 0] == 0)
    return ((f"H0 ×{components}", "muted"), (f"H1, {view.colour}", view.colour))


def _move_scale(view: _GlyphView, x: float) -> SetView:
    return SetView({"scale": min(max(x, 0), view.end)})


def _toggle_bar(view: _GlyphView, bar: int) -> SetView:
    return SetView({"bar": None if bar == view.lit else (view.side, bar)})


def _bar_tip(bar: np.ndarray, count: int) -> str:
    dimension, birth, death = bar
    times = "" if count == 1 else f", {count} times"
    return (
        f"H{dimension:.0f} from {birth:.3g} to {death:.3g}{times}. "
        "Click to light it up; drag to move the scale."
    )
