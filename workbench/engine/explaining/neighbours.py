"""The references of one class that lie nearest to a query."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from workbench.algorithms.dtw import dtw_matrix
from workbench.core.decision import Decision
from workbench.core.plugin import Queries, as_vectors
from workbench.core.series import SeriesBatch
from workbench.engine.recognition.fitted import Fitted

SHOWN = 6

Standing = Literal["measured", "not shortlisted", "shut out", "illustration"]
"""What part some references had in a decision. All but the first mean that they had none."""


@dataclass(frozen=True)
class Neighbours:
    label: str
    role: str  # predicted, true or runner-up
    indices: np.ndarray  # positions in the data set
    ids: np.ndarray
    costs: np.ndarray
    standing: Standing


def nearest_of_class(
    fitted: Fitted, query: Queries, decision: Decision, label: int
) -> tuple[np.ndarray, np.ndarray, Standing]:
    """Places among the references, their costs, and what part they had in the decision."""
    measured = decision.scores.measured
    if measured is not None:
        places = measured.references[0]
        own = (places >= 0) & (fitted.references.labels[places] == label)
        own &= np.isfinite(measured.distances[0])
        if own.any():
            return places[own][:SHOWN], measured.distances[0, own][:SHOWN], "measured"
    only = np.arange(len(fitted.class_of)) == label
    found = fitted.model.neighbours(replace(query, allowed=only[None]), SHOWN)
    if found is None:
        return *_nearest_in_features(fitted, query, label), "illustration"
    if not decision.allowed[0, label]:
        return *found, "shut out"
    return *found, "measured" if measured is None else "not shortlisted"


def _nearest_in_features(
    fitted: Fitted, query: Queries, label: int
) -> tuple[np.ndarray, np.ndarray]:
    places = np.flatnonzero(fitted.references.labels == label)
    places = places[places != query.itself[0]]
    if not len(places):
        return places, np.empty(0)
    theirs = fitted.references.features[places]
    if isinstance(theirs, SeriesBatch):
        costs = dtw_matrix(query.features, theirs)[0]
    else:
        gaps = as_vectors(theirs) - as_vectors(query.features)
        costs = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
    order = costs.argsort()[:SHOWN]
    return places[order], costs[order]
