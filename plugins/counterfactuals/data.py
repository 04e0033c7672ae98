"""Faults in the data: a wrong label, a mislabelled reference, or a style that no reference has."""

from collections.abc import Iterator

import numpy as np

from workbench.plugin import (
    USUAL,
    Case,
    Change,
    Counterfactual,
    NeighbourClassifier,
    Observation,
    Proposal,
    Setup,
    listed,
)

_SURE = 1  # standard deviations from a network's usual lead, within which it is as sure as ever
_FOREIGN = 1.65  # and from a class's usual cost; one member in twenty lies further
_LEAST_GAP = 1.4  # by which a sample fits its label worse than the other class
_GREATEST_GAP = 6
# The least ratios of the cost under a label to that under the other class.
_LABEL_RATIO = 1.2
_REFERENCE_RATIO = 1.3
_ODD = 1.8  # times its class's usual cost; a nearer reference is a plain member of a like class
_FEW = 4  # suspects, which make no style of their own
_AMONG = 1.5  # so few may lie this many times further from the true class than from each other
_SUSPECTED = 12  # nearest references


class WrongLabel(Counterfactual):
    """Asks whether the sample, as it is, is a usual member of the class that it was read as."""

    name = "label"

    def applies_to(self, setup: Setup) -> bool:
        return True

    def observations(self, case: Case) -> Iterator[Observation]:
        assert case.truth is not None
        fit = case.unusualness(case.predicted)
        gap = case.unusualness(case.truth) - fit
        if not (fit <= USUAL and gap >= _LEAST_GAP):
            return
        read = case.classes[case.predicted]
        label = case.classes[case.truth]
        near = case.cost(case.predicted)
        far = case.cost(case.truth)
        doubt = 1 + fit - 0.9 * min(gap, _GREATEST_GAP)
        if np.isnan(near) and fit <= _SURE:
            yield Observation(
                f"Its label may be wrong. The model is as sure of {read} as usual.", doubt
            )
        elif far >= _LABEL_RATIO * near:
            text = (
                f"Its label may be wrong. It fits {read} at a usual cost, {near:.3g}, "
                f"while {label} costs {far:.3g}."
            )
            yield Observation(text, doubt)


class WrongReference(Counterfactual):
    """Relabels the near references that look more like the true class than like their own."""

    name = "reference"

    def applies_to(self, setup: Setup) -> bool:
        return isinstance(setup.classifier, NeighbourClassifier)

    def changes(self, case: Case) -> Iterator[Change]:
        if case.truth is None:
            return
        nearest = case.nearest(_SUSPECTED)
        suspects = nearest.references[nearest.labels == case.predicted]
        if not len(suspects):
            return
        own = case.costs_of(suspects, case.predicted, together=True)
        other = case.costs_of(suspects, case.truth, together=True)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = own / other
        is_odd = np.isfinite(own) & (own >= _ODD * case.usual_cost(case.predicted))
        is_wrong = is_odd & (ratios >= _REFERENCE_RATIO)
        if not is_wrong.any():
            return
        # Wrong labels lie scattered among the true class. A style of its own keeps together.
        to_their_own = case.costs_of(suspects[is_wrong], case.predicted, together=False)
        allowance = _AMONG if len(suspects) <= _FEW else 1
        if np.median(other[is_wrong]) > allowance * np.median(to_their_own):
            return
        wrong = suspects[is_wrong].tolist()
        names = listed([case.title_of(reference) for reference in wrong], 3)
        read = case.classes[case.predicted]
        label = case.classes[case.truth]
        fault = f"References {names} are labelled {read}, but look like {label}."
        remedy = "With them relabelled"
        if len(wrong) == 1:
            fault = f"Reference {names} is labelled {read}, but looks like {label}."
            remedy = "With that one relabelled"
        strength = min(np.log(ratios[is_wrong]).mean(), 1)
        yield Change(fault, remedy, -1 - 5 * strength, relabelled=wrong)

    def proposals(self, setup: Setup) -> Iterator[Proposal]:
        yield Proposal({}, prunes=True)
        voters = dict(setup.classifier)["neighbours"]
        yield Proposal({"classifier.neighbours": 2 * voters + 1})


class UnseenStyle(Counterfactual):
    """Asks whether the sample is far from every reference of its class."""

    name = "unseen-style"

    def applies_to(self, setup: Setup) -> bool:
        return isinstance(setup.classifier, NeighbourClassifier)

    def observations(self, case: Case) -> Iterator[Observation]:
        assert case.truth is not None
        cost = case.cost(case.truth)
        unusualness = case.unusualness(case.truth)
        if np.isfinite(cost) and unusualness > _FOREIGN:
            text = (
                f"No reference of {case.classes[case.truth]} is like this. The nearest costs "
                f"{cost:.3g}, which is {unusualness:.1f} standard deviations above the usual."
            )
            yield Observation(text, 10)

    def proposals(self, setup: Setup) -> Iterator[Proposal]:
        """Only more references would supply the style. These make the match more forgiving."""
        classifier = dict(setup.classifier)
        if setup.takes == "image":
            yield Proposal({"normalise.spread": 0.7})
        if "steps" in classifier:
            yield Proposal({"classifier.steps": "symmetric2"})
        if setup.takes == "series" and "derivative" in classifier:
            yield Proposal({"classifier.derivative": not classifier["derivative"]})
        if setup.representation.name == "series":
            yield Proposal({"representation.standardise": True})
        if setup.representation.name == "contour":
            finer = {"representation.points": dict(setup.representation)["points"] * 3 // 2}
            if classifier.get("radius"):
                finer["classifier.radius"] = classifier["radius"] * 3 // 2
            yield Proposal(finer)
        if setup.classifier.name == "elastic":
            yield Proposal({"classifier.both_ways": True})
