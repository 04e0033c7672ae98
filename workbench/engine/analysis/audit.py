"""What is wrong with the data: likely wrong labels, duplicates and outliers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.dataset import Dataset
from workbench.core.plugin import Scores
from workbench.core.progress import portion
from workbench.core.result import as_lists
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.evaluation.grouping import duplicates_of
from workbench.engine.pipelines.stages import Stages
from workbench.engine.recognition.fitted import Fitted, ranked
from workbench.plugin import NeighbourClassifier

_VOTERS = 12  # with only a few, one wrong label among them would decide
_WITNESSES = 3
_MOST_WITNESSED = 2000
_OUTLIERS = 100


@dataclass(frozen=True)
class Suspect:
    index: int
    label: str
    suggested: str
    score: float  # from 0 to 1
    neighbours: list[int]  # the nearest references of the suggested class


@dataclass(frozen=True)
class Outlier:
    index: int
    label: str
    score: float  # its distance to the nearest reference, over the usual one in its class


@dataclass(frozen=True)
class Audit:
    suspects: list[Suspect]  # the most suspect first
    groups: list[list[int]]  # copies of one another
    outliers: list[Outlier]
    unreadable: dict[int, str]

    def to_json(self) -> dict[str, Any]:
        return {
            "suspects": [vars(suspect) for suspect in self.suspects],
            "groups": self.groups,
            "outliers": [vars(outlier) for outlier in self.outliers],
            "unreadable": [{"index": k, "reason": why} for k, why in self.unreadable.items()],
        }


def audit_dataset(dataset: Dataset, spec: PipelineSpec, seed: int = 0) -> Audit:
    """Judge each label by a model that saw neither that sample nor its copies."""
    if isinstance(Stages.of(spec).classifier, NeighbourClassifier):
        per_class = int(np.median(np.bincount(dataset.labels[dataset.usable], minlength=1)))
        spec = spec.changed({"classifier.neighbours": max(1, min(_VOTERS, per_class // 3))})
    experiment = Experiment(dataset, spec, Protocol(folds=5, seed=seed))
    fold_of = experiment.split.fold_of
    suspects, costs = [], np.full(len(dataset), np.nan)
    for fold in range(experiment.split.folds):
        samples = experiment.encoded.survivors(np.flatnonzero(fold_of == fold))
        with portion(fold, fold + 1, experiment.split.folds):
            found, costs[samples] = _judge(experiment, experiment.model(fold), samples)
        suspects += found
    suspects.sort(key=lambda suspect: -suspect.score)
    return Audit(
        suspects,
        as_lists(duplicates_of(dataset)),
        _outliers(dataset, costs),
        experiment.encoded.failures,
    )


def _judge(
    experiment: Experiment, model: Fitted, samples: np.ndarray
) -> tuple[list[Suspect], np.ndarray]:
    dataset, features = experiment.dataset, experiment.encoded.features

    def judge(part: slice) -> tuple[list[Suspect], np.ndarray]:
        some, rows = samples[part], np.arange(part.stop - part.start)
        queries = model.queries(features.of(some))
        scores = model.model.score(queries)
        order, merit = ranked(scores, queries.allowed)
        best = order[:, 0]
        own = np.searchsorted(model.class_of, dataset.labels[some]).clip(
            max=len(model.class_of) - 1
        )
        doubted = (
            (model.class_of[own] == dataset.labels[some])
            & (best != own)
            & np.isfinite(merit[rows, best])
        )
        leads = _lead(scores, merit, best, own)
        suspects = []
        for row in np.flatnonzero(doubted).tolist():
            only = model.queries(features.of(some[row : row + 1]))
            only.allowed[0] = np.arange(len(model.class_of)) == best[row]
            witnesses = (
                model.model.neighbours(only, _WITNESSES)
                if leads[row] > 0.3 or len(dataset) < _MOST_WITNESSED
                else None
            )
            neighbours = model.members[witnesses[0]].tolist() if witnesses else []
            suggested = model.references.classes[best[row]]
            suspects.append(
                Suspect(
                    int(some[row]),
                    dataset.label(some[row]),
                    suggested,
                    round(float(leads[row]), 4),
                    neighbours,
                )
            )
        return suspects, np.abs(merit[rows, best]) if scores.costs is None else scores.costs.min(1)

    judged = parallel_map(judge, chunks(len(samples), 128), "Auditing")
    return [suspect for found, _ in judged for suspect in found], np.concatenate(
        [[], *(costs for _, costs in judged)]
    )


def _lead(scores: Scores, merit: np.ndarray, best: np.ndarray, own: np.ndarray) -> np.ndarray:
    """How far the best class leads the given one, from 0 to 1; a close fit counts for a little."""
    rows = np.arange(len(merit))
    ahead, behind = merit[rows, best], merit[rows, own]
    with np.errstate(invalid="ignore", divide="ignore"):
        lead = np.nan_to_num((ahead - behind) / (np.abs(ahead) + np.abs(behind)), nan=1)
        if scores.costs is None or not scores.higher_wins:
            return lead
        closeness = 1 / (
            1 + np.nan_to_num(scores.costs[rows, best] / np.median(scores.costs[rows, best]))
        )
        return np.nan_to_num(0.8 * (ahead - behind) + 0.2 * closeness).clip(0, 1)


def _outliers(dataset: Dataset, costs: np.ndarray) -> list[Outlier]:
    relative = np.zeros(len(dataset))
    for label in range(len(dataset.classes)):
        members = (dataset.labels == label) & np.isfinite(costs)
        if members.any() and (usual := np.median(costs[members])) > 0:
            relative[members] = costs[members] / usual
    worst = np.argsort(-relative, kind="stable")[:_OUTLIERS].tolist()
    return [
        Outlier(k, dataset.label(k), round(float(relative[k]), 3)) for k in worst if relative[k] > 2
    ]
