"""One reading under examination, and the experiments that are made on it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.counterfactuals import Case, Change, Nearest, Settings, Setup
from workbench.core.dataset import ABSENT
from workbench.core.decision import UNREAD, Decision
from workbench.core.plugin import Queries, batch_of
from workbench.core.samples import SampleStore
from workbench.engine.diagnosing.fits import Norm, costs_in, misfits, norm_of, references_as_queries
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.explaining.explanation import model_that_reads, query_of
from workbench.engine.explaining.subject import Subject
from workbench.engine.pipelines.stages import Stages
from workbench.engine.recognition.features import surviving
from workbench.engine.recognition.fitted import Encoded, Fitted

_AT_ONCE = 12  # changes; one case then fills several cores


class Outcome(NamedTuple):
    """How the sample was read after a change."""

    predicted: int = UNREAD
    margin: float = 0
    misfit: float = np.inf  # to the class that won


def setup_of(stages: Stages, references: int) -> Setup:
    parts = (stages.normalise, stages.representation, stages.gate, stages.classifier)
    return Setup(stages.kind.name, *parts, references)


class OpenCase(Case):
    """It asks the model that made the reading."""

    def __init__(self, experiment: Experiment, subject: Subject) -> None:
        self.experiment = experiment
        self.subject = subject
        self.position = subject.position_in(experiment.dataset)
        self.fitted = model_that_reads(experiment, subject)
        self.setup = setup_of(experiment.stages, len(self.fitted.members))
        self.sample = subject.sample
        self.glyph, _ = experiment.stages.glyph(subject.sample)
        self.classes = self.fitted.references.classes
        self.query, _ = query_of(self.fitted, subject, self.glyph, self.position)
        self.decision = self.fitted.decide(self.query)
        self.predicted = int(self.decision.predicted[0])
        label = self.classes.index(subject.label) if subject.label in self.classes else None
        self.truth = None if label == self.predicted else label
        self._aimed: dict[int, Decision] = {}

    def unusualness(self, label: int) -> float:
        return self.rough_unusualness(label) if self.knows_the_usual(label) else np.nan

    def rough_unusualness(self, label: int) -> float:
        """For a class with few references, by how near any reference lies to any other."""
        return self.unusualness_of(misfits(self._aimed_at(label), label)[0], label)

    def knows_the_usual(self, label: int) -> bool:
        return self._norm(label, self.fitted).is_of_the_class

    def unusualness_of(self, misfit: float, label: int) -> float:
        return self._norm(label, self.fitted).unusualness(misfit)

    def usual_cost(self, label: int, settings: Settings | None = None) -> float:
        if costs_in(self.decision) is None or not self.knows_the_usual(label):
            return np.nan
        return float(np.exp(self._norm(label, self.fitted.varied(settings or {})).middle))

    def _norm(self, label: int, model: Fitted) -> Norm:
        is_tested = self.subject.as_tested and self.position != ABSENT
        return norm_of(model, label, self.experiment.groups_kept_apart if is_tested else None)

    def cost(self, label: int) -> float:
        costs = costs_in(self._aimed_at(label))
        return np.nan if costs is None else float(costs[0, label])

    def _aimed_at(self, label: int) -> Decision:
        """A decision in which this class was measured, whatever the gate and the shortlist."""
        if label not in self._aimed:
            query = self._among(label if self.fitted.goes_by_references else None)
            self._aimed[label] = self.fitted.decide_ungated(query)
        return self._aimed[label]

    def _among(self, label: int | None) -> Queries:
        classes = np.arange(len(self.classes))[None]
        return replace(self.query, allowed=classes >= 0 if label is None else classes == label)

    def nearest(
        self, count: int, label: int | None = None, settings: Settings | None = None
    ) -> Nearest:
        query = replace(self.query, allowed=self.decision.allowed)
        if label is not None:
            query = self._among(label)
        found = self.fitted.varied(settings or {}).model.neighbours(query, count)
        places, costs = found or (np.empty(0, np.int64), np.empty(0))
        return Nearest(places, self.fitted.references.labels[places], costs)

    def costs_of(self, references: np.ndarray, label: int, together: bool) -> np.ndarray:
        model = self.fitted.without(references) if together else self.fitted
        queries = references_as_queries(self.fitted, references, label)
        costs = costs_in(model.decide_ungated(queries))
        return np.full(len(references), np.nan) if costs is None else costs[:, label]

    def title_of(self, reference: int) -> str:
        return f"#{self.fitted.members[reference]}"

    def model_after(self, change: Change) -> Fitted:
        model = self.fitted.varied(change.settings)
        if len(change.relabelled) and self.truth is not None:
            return model.relabelled(np.array(change.relabelled), self.truth)
        return model

    def outcomes(self, changes: Sequence[Change]) -> list[Outcome]:
        """Those that leave the model as it is are read together."""
        batches: dict[object, list[int]] = {}
        for place, change in enumerate(changes):
            key = (repr(change.settings), tuple(change.relabelled), change.sample is None)
            batches.setdefault(key, []).append(place)
        outcomes = [Outcome()] * len(changes)

        def read(places: list[int]) -> None:
            for place, outcome in self._read([changes[place] for place in places]).items():
                outcomes[places[place]] = outcome

        parts = [some[part] for some in batches.values() for part in chunks(len(some), _AT_ONCE)]
        parallel_map(read, sorted(parts, key=len, reverse=True))
        return outcomes

    def _read(self, changes: Sequence[Change]) -> dict[int, Outcome]:
        """By place. A change that a stage fails on has no outcome."""
        model = self.model_after(changes[0])

        def decide(part: slice) -> Decision:
            return model.decide(self.queries_after(changes[part], model))

        outcomes = {}
        for part, decision in surviving(decide, slice(0, len(changes)), {}):
            for row, label in enumerate(decision.predicted.tolist()):
                misfit = float(misfits(decision, label)[row])
                outcomes[part.start + row] = Outcome(label, float(decision.margin[row]), misfit)
        return outcomes

    def queries_after(self, changes: Sequence[Change], model: Fitted) -> Queries:
        """The changes all replace the sample, or none of them does."""
        positions = np.full(len(changes), self.position)
        samples = [change.sample for change in changes if change.sample is not None]
        if samples:
            encoded = Encoded.of(model.stages, SampleStore.of(samples), keep=False)
            if encoded.failures:
                raise ValueError("a changed sample cannot be read")
            return model.queries_of(encoded, np.arange(len(samples)), positions)
        features = [change.features or self.glyph.features for change in changes]
        batch = batch_of(features, model.stages.representation.makes)
        queries = model.queries(batch, positions=positions)
        if model.stages.gate:
            return replace(queries, allowed=self.query.allowed.repeat(len(changes), 0))
        return queries
