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

Standing = Literal["measured", "not shortlisted", "shut out", "illustration", "hidden layer"]
"""What part some references had in a decision. All but the first mean that they had none."""
NOT_DECIDING = ("illustration", "hidden layer")  # the classifier does not go by references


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
        return _nearest_without_a_say(fitted, query, label)
    if not decision.allowed[0, label]:
        return *found, "shut out"
    return *found, "measured" if measured is None else "not shortlisted"


def look_alikes(fitted: Fitted, query: Queries, label: str) -> tuple[np.ndarray, np.ndarray]:
    """The positions in the set of a class's nearest references, and their costs."""
    classes = fitted.references.classes
    if label not in classes:
        return np.empty(0, np.int64), np.empty(0)
    only = np.arange(len(classes)) == classes.index(label)
    found = fitted.model.neighbours(replace(query, allowed=only[None]), SHOWN)
    places, costs = found or _nearest_without_a_say(fitted, query, classes.index(label))[:2]
    return fitted.members[places], costs


def _nearest_without_a_say(
    fitted: Fitted, query: Queries, label: int
) -> tuple[np.ndarray, np.ndarray, Standing]:
    """By the model's last hidden layer if it has one, and otherwise by the features."""
    places = np.flatnonzero(fitted.references.labels == label)
    if not len(places):
        return places, np.empty(0), "illustration"
    theirs = fitted.references.features
    embedded = fitted.model.embedded(query.features)
    if embedded is not None:
        if label not in fitted.embeddings:
            fitted.embeddings[label] = np.asarray(fitted.model.embedded(theirs[places]))
        costs = np.linalg.norm(fitted.embeddings[label] - embedded, axis=1)
    elif isinstance(theirs, SeriesBatch):
        costs = dtw_matrix(query.features, theirs[places])[0]
    else:
        gaps = as_vectors(theirs[places]) - as_vectors(query.features)
        costs = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
    order = costs.argsort()
    order = order[places[order] != query.itself[0]][:SHOWN]
    return places[order], costs[order], "illustration" if embedded is None else "hidden layer"
