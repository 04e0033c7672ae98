"""Faults in a pipeline: its vote, its shortlist, its gate, its band and an outline's start."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from workbench.plugin import (
    Case,
    Change,
    Counterfactual,
    NeighbourClassifier,
    Proposal,
    Series,
    Setup,
    counted,
)

_SHIFTS = (1 / 16, 1 / 8, 3 / 16, 1 / 4, 3 / 8)  # of the way round, in each direction
_FEW_REFERENCES = 3000  # with more, trying every start point takes too long
_LONGEST_REACH = 8
# What widening takes off the references' usual log cost, for a loose band and for a tight one.
_WARPING_RELIEFS = (0, 0.04)
_ELASTIC_RELIEFS = (0.1, 0.4)


def _voters(setup: Setup) -> int:
    """How many nearest references vote; 0 where that is not how it decides."""
    classifier = setup.classifier
    if isinstance(classifier, NeighbourClassifier) and classifier.vote in ("weighted", "equal"):
        return classifier.neighbours
    return 0


class Outvoted(Counterfactual):
    """Lets the nearest reference decide alone."""

    name = "outvoted"

    def applies_to(self, setup: Setup) -> bool:
        return isinstance(setup.classifier, NeighbourClassifier) and _voters(setup) != 1

    def changes(self, case: Case) -> Iterator[Change]:
        settings = {"classifier.neighbours": 1, "classifier.vote": "weighted"}
        if not _voters(case.setup):  # a vote of all the references has no shortlist
            settings["classifier.shortlist"] = "none"
        fault = "The nearest reference is of the true class, but was outvoted."
        yield Change(fault, "If that one decides alone", 1, settings=settings)

    def proposals(self, setup: Setup) -> Iterator[Proposal]:
        if _voters(setup):
            yield Proposal({"classifier.neighbours": 1})
            yield Proposal({"classifier.neighbours": _voters(setup) // 2 + 1})
        else:
            yield Proposal({"classifier.vote": "weighted"})


class Shortlist(Counterfactual):
    """Measures every reference."""

    name = "shortlist"

    def applies_to(self, setup: Setup) -> bool:
        length = dict(setup.classifier).get("shortlist") or math.inf
        return _voters(setup) > 0 and length < setup.references

    def changes(self, case: Case) -> Iterator[Change]:
        """Searching all the classes is slow, so the true one is searched first."""
        if case.truth is None:
            return
        settings = {"classifier.shortlist": None}
        voters = case.nearest(_voters(case.setup))
        best = case.nearest(_voters(case.setup), case.truth, settings)
        has_a_vote = best.costs < voters.costs.max(initial=0)
        missed = np.count_nonzero(has_a_vote & ~np.isin(best.references, voters.references))
        if missed:
            references = counted(int(missed), "near reference")
            fault = f"The shortlist missed {references} of the true class."
            yield Change(fault, "With every reference measured", -5, settings=settings)

    def proposals(self, setup: Setup) -> Iterator[Proposal]:
        length = dict(setup.classifier)["shortlist"]
        yield Proposal({"classifier.shortlist": max(64, 3 * length)})


class ShutOut(Counterfactual):
    """Lifts the gate."""

    name = "gate"

    def applies_to(self, setup: Setup) -> bool:
        return setup.gate is not None

    def changes(self, case: Case) -> Iterator[Change]:
        fault = "The gate kept the right references from competing."
        yield Change(fault, "With the gate lifted", -6, settings={"gate": None})

    def proposals(self, setup: Setup) -> Iterator[Proposal]:
        yield Proposal({"gate": None})
        yield Proposal({"gate.lift": 1.1})


class Band(Counterfactual):
    """Lets points or pixels move further to find their match."""

    name = "band"

    def applies_to(self, setup: Setup) -> bool:
        return bool(_wider_bands(setup))

    def changes(self, case: Case) -> Iterator[Change]:
        if case.truth is None:
            return
        fault = "The band is too tight for the match that it needs."
        reliefs: tuple[float, float] = _WARPING_RELIEFS
        if case.setup.classifier.name == "elastic":
            fault = "Its pixels may not move far enough to find their match."
            reliefs = _ELASTIC_RELIEFS
        wider = _wider_bands(case.setup)
        # A band that holds back ordinary references too is the likelier fault.
        first = next(iter(wider.values()))
        relief = np.log(case.usual_cost(case.truth) / case.usual_cost(case.truth, first))
        doubt = float(np.interp(np.nan_to_num(relief), reliefs, (1, -7)))
        for place, (remedy, settings) in enumerate(wider.items()):
            yield Change(fault, remedy, doubt + place / 2, settings=settings)

    def proposals(self, setup: Setup) -> Iterator[Proposal]:
        return map(Proposal, _wider_bands(setup).values())


def _wider_bands(setup: Setup) -> dict[str, dict[str, int | None]]:
    """Settings by their words, the mildest first."""
    values = dict(setup.classifier)
    if setup.classifier.name == "elastic":
        reaches = range(values["reach"] + 1, _LONGEST_REACH + 1)[:2]
        return {f"With a reach of {reach}": {"classifier.reach": reach} for reach in reaches}
    if setup.classifier.takes != "series":
        return {}
    wider: dict[str, dict[str, int | None]] = {}
    if values.get("radius") is not None:
        radius = max(values["radius"] + 6, round(1.6 * values["radius"]))
        wider[f"With a radius of {radius}"] = {"classifier.radius": radius}
    limits = [name for name in ("radius", "itakura", "slope_limit") if values.get(name) is not None]
    if limits:
        wider["With no band"] = {f"classifier.{name}": None for name in limits}
    return wider


class Start(Counterfactual):
    """Begins a closed outline at another point."""

    name = "start"

    def applies_to(self, setup: Setup) -> bool:
        is_outline = setup.takes == "image" and setup.representation.makes == "series"
        return is_outline and not dict(setup.classifier).get("cyclic")

    def changes(self, case: Case) -> Iterator[Change]:
        series = case.glyph.features
        if series.points is None:
            return
        count = len(series.values) if series.parts is None else int((series.parts >= 0).sum())
        fault = "Its outline starts at another place than those of its class."
        for share in _SHIFTS:
            for sign, way in ((1, "later"), (-1, "earlier")):
                shift = max(1, round(share * count))
                remedy = f"Started {counted(shift, 'point')} {way}"
                yield Change(
                    fault, remedy, 2.3 + share, features=_rolled(series, sign * shift, count)
                )

    def proposals(self, setup: Setup) -> Iterator[Proposal]:
        if setup.representation.name == "contour":
            lean = dict(setup.representation)["lean"]
            yield Proposal({"representation.lean": round(lean + 1, 2)})
            yield Proposal({"representation.lean": round(lean - 0.6, 2)})
        if "cyclic" in dict(setup.classifier) and setup.references <= _FEW_REFERENCES:
            yield Proposal({"classifier.cyclic": True})


def _rolled(series: Series, shift: int, count: int) -> Series:
    """The first `count` points are the outline. Any holes after them stay in place."""
    order = np.append(np.roll(np.arange(count), -shift), np.arange(count, len(series.values)))

    def ordered(array: np.ndarray | None) -> np.ndarray | None:
        return None if array is None else array[order]

    values = series.values[order]
    return replace(
        series, values=values, points=ordered(series.points), parts=ordered(series.parts)
    )
