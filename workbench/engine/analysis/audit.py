"""What is wrong with the data: likely wrong labels, duplicates and outliers."""

from dataclasses import replace

import numpy as np

from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.dataset import Dataset
from workbench.core.decision import UNREAD, Decision
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Audit, Outlier, Suspect
from workbench.core.progress import portion
from workbench.core.result import Result, as_lists
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.evaluation.grouping import duplicates_of
from workbench.engine.pipelines.stages import Stages, result_title, run_title
from workbench.engine.recognition.fitted import Fitted
from workbench.plugin import NeighbourClassifier

_VOTERS = 12  # with only a few, one wrong label among them would decide
_WITNESSES = 3
_LARGE_SET = 2000  # in a larger one, only strong suspects get witnesses
_STRONG = 0.3
_CLOSENESS_WEIGHT = 0.2  # of a suspect's score; the rest is the vote
_OUTLYING = 2  # times the usual distance
_MOST_OUTLIERS = 100


def audit_dataset(
    dataset: Dataset, spec: PipelineSpec, seed: int = 0, groups: str = "auto"
) -> Audit:
    """Judge each label by a model that saw neither that sample nor the rest of its group."""
    classifier = Stages.of(spec).classifier
    title = run_title(spec)
    if isinstance(classifier, NeighbourClassifier):
        per_class = int(np.median(np.bincount(dataset.labels[dataset.usable], minlength=1)))
        spec = spec.changed({"classifier.neighbours": max(1, min(_VOTERS, per_class // 3))})
    experiment = Experiment(dataset, spec, Protocol(folds=5, seed=seed, groups=groups))
    split = experiment.split
    suspects = []
    distances = np.full(len(dataset), np.nan)
    for fold in range(split.folds):
        samples = experiment.encoded.survivors(np.flatnonzero(split.fold_of == fold))
        with portion(fold, fold + 1, split.folds):
            suspects += _judge(experiment, experiment.model(fold), samples, distances)
    notes = []
    if np.isnan(distances).all():
        notes.append(
            f"Outliers were not looked for, since {classifier.name} measures no distances. "
            "Audit with a nearest-neighbour pipeline to find them."
        )
    return Audit(
        suspects=sorted(suspects, key=lambda suspect: -suspect.score),
        groups=as_lists(duplicates_of(dataset)),
        outliers=_outliers(dataset, distances),
        unreadable=experiment.encoded.failures,
        notes=tuple(notes),
        pipeline=title,
        fingerprint=dataset.fingerprint,
        ids=dataset.ids,
    )


def audit_by_scores(result: Result, dataset: Dataset) -> Audit:
    """Judge each label by an imported model's own scores. `result` is of the set as it is now."""
    if result.sure_by is None:
        raise WorkbenchError("These predictions came without scores, so they cannot rank suspects")
    readings = result.readings
    rows = np.flatnonzero(~result.correct & (readings["predicted"] != UNREAD))
    suspects = [
        Suspect(position, result.labels[truth], result.labels[read], round(score, 4), [])
        for (position, truth, read), score in zip(
            readings[["index", "truth", "predicted"]][rows].tolist(), _leads(result, rows).tolist()
        )
    ]
    notes = (
        "Only the predicted samples were judged. A model trusts the labels that it was trained on.",
        "Outliers were not looked for, since scores hold no distances.",
    )
    return Audit(
        suspects=sorted(suspects, key=lambda suspect: -suspect.score),
        groups=as_lists(duplicates_of(dataset)),
        outliers=[],
        unreadable={},
        notes=notes,
        pipeline=result_title(result),
        fingerprint=dataset.fingerprint,
        ids=dataset.ids,
    )


def _leads(result: Result, rows: np.ndarray) -> np.ndarray:
    """From 0 to 1: the predicted class's probability less the label's.

    Scores on any other scale give the share of the errors whose lead is no greater.
    """
    readings = result.readings[rows]
    leads = readings["score"]
    if result.scores is not None:
        of_the_label = result.scores[rows, readings["truth"]]
        leads = leads - np.where(np.isnan(of_the_label), 0, of_the_label)
    if result.has_probabilities:
        return leads.clip(0, 1)
    return np.searchsorted(np.sort(leads), leads, side="right") / max(len(leads), 1)


def _judge(
    experiment: Experiment, model: Fitted, samples: np.ndarray, distances: np.ndarray
) -> list[Suspect]:
    """The suspects among these samples. Their entries of `distances` are filled in."""
    dataset = experiment.dataset

    def judge(part: slice) -> list[Suspect]:
        some = samples[part]
        decision = model.decide(model.queries_of(experiment.encoded, some))
        distances[some] = _least_distances(decision)
        labels = dataset.labels[some]
        own = np.searchsorted(model.class_of, labels).clip(max=len(model.class_of) - 1)
        learnt = model.class_of[own] == labels
        contradicted = (decision.predicted != own) & (decision.predicted != UNREAD)
        scores = _suspicion(decision, own)
        return [
            _suspect(experiment, model, int(some[row]), decision.predicted[row], scores[row])
            for row in np.flatnonzero(learnt & contradicted)
        ]

    judged = parallel_map(judge, chunks(len(samples), 128), "Auditing")
    return [suspect for found in judged for suspect in found]


def _suspect(
    experiment: Experiment, model: Fitted, position: int, suggested: int, score: float
) -> Suspect:
    witnesses = []
    if score > _STRONG or len(experiment.dataset) < _LARGE_SET:
        query = model.queries_of(experiment.encoded, np.array([position]))
        only = np.arange(len(model.class_of)) == suggested
        if found := model.model.neighbours(replace(query, allowed=only[None]), _WITNESSES):
            witnesses = model.members[found[0]].tolist()
    label = experiment.dataset.label(position)
    suggestion = model.references.classes[suggested]
    return Suspect(position, label, suggestion, round(float(score), 4), witnesses)


def _least_distances(decision: Decision) -> np.ndarray:
    """To whatever lies nearest, gate or no gate; NaN if the classifier measures none."""
    scores = (decision.ungated or decision).scores
    if scores.costs is not None:
        return scores.costs.min(1)
    if not scores.higher_wins:
        return np.abs(scores.values.min(1))
    return np.full(len(scores.values), np.nan)


def _suspicion(decision: Decision, own: np.ndarray) -> np.ndarray:
    """How far the best class leads the given one, from 0 to 1.

    In a vote, many suspects lose by all the votes, so a close fit counts for a little as well.
    """
    scores = decision.scores
    if scores.costs is None or not scores.higher_wins:
        return decision.lead_over(own)
    ahead = decision.of_classes(scores.values, decision.predicted)
    behind = decision.of_classes(scores.values, own)
    with np.errstate(invalid="ignore", divide="ignore"):
        closeness = 1 / (1 + np.nan_to_num(decision.cost / np.median(decision.cost)))
    mixed = (1 - _CLOSENESS_WEIGHT) * (ahead - behind) + _CLOSENESS_WEIGHT * closeness
    return np.nan_to_num(mixed).clip(0, 1)


def _outliers(dataset: Dataset, distances: np.ndarray) -> list[Outlier]:
    relative = np.zeros(len(dataset))
    for label in range(len(dataset.classes)):
        members = (dataset.labels == label) & np.isfinite(distances)
        usual = np.median(distances[members]) if members.any() else 0
        if usual > 0:
            relative[members] = distances[members] / usual
    worst = np.argsort(-relative, kind="stable")[:_MOST_OUTLIERS].tolist()
    return [
        Outlier(position, dataset.label(position), round(float(relative[position]), 3))
        for position in worst
        if relative[position] > _OUTLYING
    ]
