"""Faults in a picture: stray marks, breaks, closed gaps and an odd pose."""

from collections.abc import Iterator

import numpy as np

from workbench.algorithms.repairs import Strokes, posed
from workbench.plugin import Case, Change, Counterfactual, Proposal, Setup

_TURNS = (10, 20, 30, 45, 60, 90)  # degrees, each way
_SLANTS = (0.3, 0.6)
_WIDTHS = {1.4: "Widened by two fifths", 0.7: "Narrowed by three tenths"}
_LARGEST_STRAY = 0.4  # of the ink; among several dots, any one part may be the stray
_SPIKE = 5  # times the size of a usual step
_MOST_SPIKES = 3
_LEVEL_STEP = 0.15
_DOWN = ("top", "", "bottom")
_ACROSS = ("left", "", "right")


def _place_of(changed: np.ndarray, strokes: Strokes) -> str:
    """Such as "at the top left": where two pictures of a glyph differ."""
    weights = np.abs(changed.astype(np.float64) - strokes.picture)
    rows, columns = np.indices(weights.shape)
    centre = np.array([(weights * rows).sum(), (weights * columns).sum()]) / max(weights.sum(), 1)
    ink = np.argwhere(strokes.mask)
    low = ink.min(0)
    down, across = (3 * (centre - low) / (ink.max(0) - low + 1)).clip(0, 2).astype(int)
    words = f"{_DOWN[down]} {_ACROSS[across]}".strip()
    return f"at the {words}" if words else "in the middle"


def _with_level(setup: Setup, step: float) -> Iterator[Proposal]:
    """A lower contour takes in fainter ink."""
    if setup.representation.name == "contour":
        level = round(dict(setup.representation)["level"] + step, 2)
        yield Proposal({"representation.level": level})


class StrayInk(Counterfactual):
    """Erases a detached part of a picture, or smooths a spike of a series away."""

    name = "stray-ink"

    def applies_to(self, setup: Setup) -> bool:
        return setup.takes in ("image", "series")

    def changes(self, case: Case) -> Iterator[Change]:
        if case.setup.takes == "series":
            yield from _without_spikes(case.sample)
            return
        strokes = Strokes(case.sample)
        is_joined = dict(case.setup.representation).get("strokes")
        effect = "was joined to the outline" if is_joined else "was read as part of the glyph"
        strays = {"the mark": strokes.parts}
        if len(strokes.parts) > 2:
            strays["the marks"] = [strokes.mask & ~strokes.parts[0]]
        for what, parts in strays.items():
            for part in parts:
                share = part.sum() / strokes.mask.sum()
                if share <= _LARGEST_STRAY or (what == "the mark" and len(strokes.parts) > 2):
                    erased = strokes.without(part)
                    remedy = f"Without {what} {_place_of(erased, strokes)}"
                    yield Change(f"Stray ink {effect}.", remedy, -0.5 + 1.5 * share, erased)

    def proposals(self, setup: Setup) -> Iterator[Proposal]:
        if setup.takes == "image":
            yield Proposal({"normalise.strays": max(0.05, 2 * setup.normalise.strays)})
            yield Proposal({"normalise.strays": 0.25})


def _without_spikes(series: np.ndarray) -> Iterator[Change]:
    from scipy.ndimage import median_filter

    smooth = median_filter(series, (7, 1), mode="mirror")
    heights = np.abs(series - smooth).max(1)
    usual_step = np.abs(np.diff(series, axis=0)).max(1).mean() if len(series) > 1 else np.inf
    is_spike = heights > _SPIKE * usual_step
    starts = np.flatnonzero(np.diff(is_spike, prepend=False) & is_spike)
    if 0 < len(starts) <= _MOST_SPIKES:
        points = " and ".join(map(str, starts))
        smoothed = np.where(is_spike[:, None], smooth, series)
        yield Change("A spike misled it.", f"Without what juts out at point {points}", 0, smoothed)


class BrokenStroke(Counterfactual):
    """Bridges a gap with the glyph's own pen."""

    name = "broken-stroke"

    def applies_to(self, setup: Setup) -> bool:
        return setup.takes == "image"

    def changes(self, case: Case) -> Iterator[Change]:
        strokes = Strokes(case.sample)
        bridges = strokes.bridges()
        for chosen in [*([bridge] for bridge in bridges), *strokes.together(bridges)]:
            joined = strokes.joined(chosen)
            gaps = f"the gap {_place_of(joined, strokes)}"
            if len(chosen) > 1:
                gaps = f"{len(chosen)} gaps"
            length = sum(map(strokes.paper_under, chosen)) / strokes.size
            yield Change(
                "A break in the ink misled it.", f"With {gaps} bridged", -0.4 + 1.5 * length, joined
            )

    def proposals(self, setup: Setup) -> Iterator[Proposal]:
        yield Proposal({"normalise.mend": max(0.15, 2 * setup.normalise.mend)})
        yield from _with_level(setup, -_LEVEL_STEP)


class ClosedGap(Counterfactual):
    """Opens a loop where its wall is thinnest."""

    name = "closed-gap"

    def applies_to(self, setup: Setup) -> bool:
        return setup.takes == "image"

    def changes(self, case: Case) -> Iterator[Change]:
        strokes = Strokes(case.sample)
        for line in strokes.cuts():
            opened = strokes.cut(line)
            remedy = f"With the loop opened {_place_of(opened, strokes)}"
            doubt = 1.5 + 1.5 * line.length / strokes.size
            yield Change("Strokes that close into a loop misled it.", remedy, doubt, opened)

    def proposals(self, setup: Setup) -> Iterator[Proposal]:
        yield from _with_level(setup, _LEVEL_STEP)
        if setup.representation.name == "contour":
            holes = dict(setup.representation)["holes"]
            yield Proposal({"representation.holes": round(holes + 0.3, 2)})
        if setup.normalise.frame == "centre":
            yield Proposal({"normalise.pen": "keep"})


class Pose(Counterfactual):
    """Turns, slants, widens or narrows the glyph."""

    name = "pose"

    def applies_to(self, setup: Setup) -> bool:
        return setup.takes == "image"

    def changes(self, case: Case) -> Iterator[Change]:
        for degrees in _TURNS:
            for sign, way in ((1, "clockwise"), (-1, "anticlockwise")):
                turned = posed(case.sample, degrees=sign * degrees)
                doubt = 2.2 + degrees / 180
                yield Change("Its tilt misled it.", f"Turned {degrees}° {way}", doubt, turned)
        if not case.setup.normalise.deskew:
            for slant in _SLANTS:
                for sign, side in ((1, "right"), (-1, "left")):
                    leant = posed(case.sample, slant=sign * slant)
                    remedy = f"Leant {np.degrees(np.arctan(slant)):.0f}° to the {side}"
                    yield Change("Its slant misled it.", remedy, 2.2 + slant / 3, leant)
        for width, remedy in _WIDTHS.items():
            yield Change("Its width misled it.", remedy, 2.6, posed(case.sample, width=width))

    def proposals(self, setup: Setup) -> Iterator[Proposal]:
        if setup.normalise.frame != "given":
            yield Proposal({"normalise.deskew": not setup.normalise.deskew})
            yield Proposal({"normalise.spread": 0.7})
