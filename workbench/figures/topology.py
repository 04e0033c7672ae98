"""The barcode, and the complex that it describes."""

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
_EDGES_DRAWN = 800
_BARS_DRAWN = (4, 7)  # of H0 and of H1
_SHADOW_ZOOM = 2


def barcode_page(evidence: Barcode, options: ViewOptions) -> FigurePage:
    rips = evidence.complex_kind == "rips"
    scale = next(
        s
        for s in (options.scale, evidence.scale, topology.GATE_SCALE if rips else 0.5)
        if s is not None
    )
    ends = np.concatenate([glyph.bars[:, 1:].ravel() for glyph in evidence.glyphs])
    end = 1.12 * max(ends[np.isfinite(ends)].max(initial=0), 20 if rips else 1)
    scale = min(scale, end)
    row: list[Figure | Table] = []
    readouts = []
    for side, glyph in enumerate(evidence.glyphs):
        lit = (
            options.bar[1]
            if options.bar and options.bar[0] == side and options.bar[1] < len(glyph.bars)
            else None
        )
        components, loops = topology.betti_at(glyph.bars, scale)
        readouts.append(f"{_SIDES[side]} β₀ = {components}, β₁ = {loops}")
        pair = [
            _complex(glyph, side, scale, lit),
            _bars(glyph, side, scale, end, lit, options.diagram),
        ]
        row += pair[::-1] if side else pair
    readout = f"Scale {scale:.3g}: {'; '.join(readouts)}"
    return FigurePage("Topology", [row], readout=lambda _: readout)


def _complex(glyph: Persistence, side: int, scale: float, lit: int | None) -> Figure:
    colour, feature = _SIDES[side], np.empty((0, 2))
    layers: list[Layer]
    if glyph.points is not None:
        title, points = "Skeleton", glyph.points[:, ::-1]
        layers, bounds = _rips_layers(points, scale, colour), bounds_of(points)
        if lit is not None:
            feature = topology.rips_feature(glyph.points, glyph.bars, lit)
    else:
        assert glyph.picture is not None
        title, bounds = "Ink", grid_bounds(*glyph.picture.shape)
        grown = 1 - glyph.picture / 255 <= scale
        layers = [
            Picture(glyph.picture / 255, Scale("ink"), opacity=0.25),
            Picture(grown * 0.8, Scale(colour)),
        ]
        if lit is not None:
            feature = topology.cubical_feature(glyph.picture, glyph.bars, lit)
    if lit is not None:
        shown = feature[:, ::-1]
        layers.append(
            Lines(shown, "cursor", 3, name="loop")
            if glyph.bars[lit, 0]
            else Dots(shown, "cursor", 4, name="component")
        )
    return Figure(title, layers, bounds, square=True, downward=True, weight=0.55)


def _rips_layers(points: np.ndarray, scale: float, colour: str) -> list[Layer]:
    """The edges (a sample, if they are many), over the shadow that the triangles cast."""
    joined = topology.point_distances(points) <= scale * topology.INCLUSIVE
    a, b = np.nonzero(np.triu(joined, 1))
    some = np.random.default_rng(0).permutation(len(a))[:_EDGES_DRAWN]
    a, b = a[some], b[some]
    along, corners = points[b] - points[a], np.rint(points * _SHADOW_ZOOM).astype(np.int32)
    heights = along[:, :1] * (points[:, 1] - points[a, 1:]) - along[:, 1:] * (
        points[:, 0] - points[a, :1]
    )
    heights *= joined[a] & joined[b]
    shadow = np.zeros(corners.max(0)[::-1] + 1, np.uint8)
    for apex in (heights.argmax(1), heights.argmin(1)):  # the tallest triangle on either side
        for triangle in corners[np.stack([a, b, apex], 1)[heights[np.arange(len(a)), apex] != 0]]:
            cv2.fillConvexPoly(shadow, triangle, 1)
    few = slice(None, 200 if scale > 10 else None)
    return [
        Picture(shadow * 0.3, Scale(colour), step=1 / _SHADOW_ZOOM),
        Lines(strokes(points[a[few]], points[b[few]]), colour, 0.5),
        Dots(points, "text", 1.5, name="skeleton"),
    ]


def _drawn_bars(bars: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which bars get a row, and how many each stands for: equal H0 bars share one."""
    components, loops = np.flatnonzero(bars[:, 0] == 0), np.flatnonzero(bars[:, 0] == 1)
    firsts = components[np.diff(bars[components, 1:].clip(max=1e9), axis=0, prepend=-1).any(1)]
    counts = np.diff(firsts, append=len(components))[: _BARS_DRAWN[0]]
    shown = np.concatenate([firsts[: _BARS_DRAWN[0]], loops[: _BARS_DRAWN[1]]])
    return shown, np.concatenate([counts, np.ones(len(shown) - len(counts), int)])


def _bars(
    glyph: Persistence, side: int, scale: float, end: float, lit: int | None, diagram: bool
) -> Figure:
    colour, unit = _SIDES[side], "pixels" if glyph.points is not None else "paleness"
    shown, counts = _drawn_bars(glyph.bars)
    hidden = 0 if diagram else len(glyph.bars) - int(counts.sum())
    shown = np.arange(len(glyph.bars)) if diagram else shown
    dimensions, births, deaths = glyph.bars[shown].T
    endless, deaths, rows = np.isinf(deaths), np.minimum(deaths, end), np.arange(len(shown))
    layers: list[Layer] = [
        Lines(glyph.bars[glyph.bars[:, 0] == d, 1:], "none", name=f"H{d} birth and death")
        for d in (0, 1)
    ]
    for some, shade in (
        (dimensions == 0, "muted"),
        (dimensions == 1, colour),
        (shown == lit, "cursor"),
    ):
        tips = (
            xy(deaths, rows)[some & endless] if not diagram else xy(births, deaths)[some & endless]
        )
        back, wing = np.array(
            [(0, 0.08 * end), (0.02 * end, 0)]
            if diagram
            else [(0.04 * end, 0), (0, 0.04 * max(len(rows), 6))]
        )
        layers.append(Lines(strokes(tips - back + wing, tips, tips - back - wing), shade, 2))
        if diagram:
            layers.append(Dots(xy(births, deaths)[some & ~endless], shade, 6))
        else:
            layers.append(Lines(strokes(xy(births, rows)[some], xy(deaths, rows)[some]), shade, 4))
    last = max(len(rows), 6) - 0.4
    if diagram:
        layers += [
            Lines(xy([0, end], [0, end]), "link", 1),
            Lines(xy([0, scale, scale], [scale, scale, end]), "cursor", 1.5, dashed=True),
        ]
    else:
        layers.append(Lines(xy(scale, [-0.6, last]), "cursor", 1.5, dashed=True))

    def drag(x: float, _y: float) -> SetView:
        return SetView({"scale": min(max(x, 0), end)})

    def click(x: float, y: float) -> SetView:
        place = (
            nearest_point(xy(births, deaths), x, y)
            if diagram
            else min(max(round(y), 0), len(shown) - 1)
        )
        if diagram:
            hit = np.hypot(births[place] - x, deaths[place] - y) < 0.08 * end
        else:
            hit = (
                abs(y - place) < 0.5 and births[place] - 0.03 * end < x < deaths[place] + 0.03 * end
            )
        return (
            SetView({"bar": None if shown[place] == lit else (side, int(shown[place]))})
            if hit
            else drag(x, y)
        )

    def tip(x: float, y: float) -> str:
        place = (
            nearest_point(xy(births, deaths), x, y)
            if diagram
            else min(max(round(y), 0), len(shown) - 1)
        )
        dimension, birth, death = glyph.bars[shown[place]]
        times = "" if diagram or counts[place] == 1 else f", {counts[place]} times"
        return (
            f"H{dimension:.0f} from {birth:.3g} to {death:.3g}{times}. "
            "Click to light it up; drag to move the scale."
        )

    return Figure(
        "",
        layers,
        (-0.04 * end, 1.03 * end, -0.04 * end, 1.03 * end)
        if diagram
        else (-0.02 * end, 1.02 * end, -0.6, last),
        f"{'birth' if diagram else 'scale'}, {unit}",
        "death" if diagram else "",
        downward=not diagram,
        legend=(
            (f"H0 ×{np.sum(glyph.bars[:, 0] == 0)}", "muted"),
            (f"H1, {colour}", colour),
            *[(f"+{hidden}", "link")] * bool(hidden),
        ),
        click=click,
        drag=drag,
        tip=tip,
    )
