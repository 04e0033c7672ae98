"""How well a sample fits a class, beside how well that class's references do."""

from typing import NamedTuple

import numpy as np

from workbench.core.decision import Decision
from workbench.core.plugin import Queries, evenly_spread
from workbench.engine.recognition.fitted import Fitted

_SAMPLED = 60  # references of a class
_ENOUGH = 5
_ALLOWANCE = 3  # over their count: how much a few references understate the spread
_LEAST_SPREAD = 0.12
_HIGH_PERCENTILE = 90  # the spread is taken from the high side, whose tail is the longer
_DEVIATIONS_TO_IT = 1.28
_LEAST_COST = 1e-12
_GREATEST_LEAD = 100  # where no other class has a score
_MOST_USUAL = -3.0  # an exact copy of a reference fits no better than this


class Norm(NamedTuple):
    """The middle and the spread of the misfits of a class's own references."""

    middle: float
    spread: float
    is_of_the_class: bool  # otherwise it has too few, and those of all classes stand in

    def unusualness(self, misfit: float) -> float:
        return float(np.maximum((misfit - self.middle) / self.spread, _MOST_USUAL))


def costs_in(decision: Decision) -> np.ndarray | None:
    """[query, class]: the distances, if the classifier measures any."""
    scores = decision.scores
    if scores.costs is not None:
        return scores.costs
    return None if scores.higher_wins else np.abs(scores.values)


def misfits(decision: Decision, label: int) -> np.ndarray:
    """For each query, the logarithm of its cost; or else how far the class is behind the others."""
    costs = costs_in(decision)
    if costs is not None:
        return np.log(np.maximum(costs[:, label], _LEAST_COST))
    logits = decision.scores.logits
    merit = decision.merit if logits is None else logits
    others = np.delete(merit, label, 1).max(1, initial=-np.inf)
    return np.clip(others - merit[:, label], -_GREATEST_LEAD, _GREATEST_LEAD)


def norm_of(fitted: Fitted, label: int, groups: np.ndarray | None) -> Norm:
    """Each reference is read without itself, and without its group. `groups` is by position."""
    if label not in fitted.norms:
        members = np.flatnonzero(fitted.references.labels == label)
        found = _misfits_of(fitted, members[evenly_spread(len(members), _SAMPLED)], label, groups)
        is_of_the_class = len(found) >= _ENOUGH
        if not is_of_the_class:
            found = _least_misfits(fitted)
        middle, high = np.percentile(found, [50, _HIGH_PERCENTILE]) if len(found) else [np.nan] * 2
        spread = max((high - middle) / _DEVIATIONS_TO_IT, _LEAST_SPREAD)
        spread *= 1 + _ALLOWANCE / max(len(found), _ENOUGH)
        fitted.norms[label] = (float(middle), float(spread), is_of_the_class)
    return Norm(*fitted.norms[label])


def references_as_queries(fitted: Fitted, places: np.ndarray, label: int | None = None) -> Queries:
    """With a `label`, a classifier that goes by references searches that class alone."""
    allowed = np.ones((len(places), len(fitted.class_of)), bool)
    if label is not None and fitted.goes_by_references:
        allowed &= np.arange(len(fitted.class_of)) == label
    return Queries(fitted.references.features[places], allowed, places)


def _misfits_of(
    fitted: Fitted, places: np.ndarray, label: int, groups: np.ndarray | None
) -> np.ndarray:
    if not len(places):
        return np.empty(0)
    batches = [(fitted, places)]
    if groups is not None and fitted.goes_by_references:
        group_of = groups[fitted.members]
        batches = [
            (fitted.without(np.flatnonzero(group_of == group)), places[group_of[places] == group])
            for group in np.unique(group_of[places])
        ]
    found = [
        misfits(model.decide_ungated(references_as_queries(fitted, some, label)), label)
        for model, some in batches
    ]
    return _telling(np.concatenate(found))


def _least_misfits(fitted: Fitted) -> np.ndarray:
    """For a class with too few references: how well references fit whichever class they win."""
    places = evenly_spread(len(fitted.members), _SAMPLED)
    decision = fitted.decide_ungated(references_as_queries(fitted, places))
    winners = decision.ranking[:, 0].tolist()
    return _telling(np.array([misfits(decision, label)[row] for row, label in enumerate(winners)]))


def _telling(found: np.ndarray) -> np.ndarray:
    """Without the references that have no match, or an exact copy."""
    return found[np.isfinite(found) & (found != np.log(_LEAST_COST))]
