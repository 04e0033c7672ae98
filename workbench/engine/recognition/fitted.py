"""A pipeline fitted to some references of a data set, and its readings of other samples."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.dataset import ABSENT, Dataset
from workbench.core.decision import UNREAD, Decision
from workbench.core.errors import WorkbenchError, describe
from workbench.core.plugin import Arrays, Features, Model, Queries, References
from workbench.core.result import blank_readings, readings_of
from workbench.core.samples import SampleList, SampleStore
from workbench.engine import cache
from workbench.engine.pipelines.stages import Stages
from workbench.engine.recognition.features import (
    Extracted,
    Failures,
    extract_features,
    extract_signatures,
    surviving,
)
from workbench.engine.recognition.gating import GateTable
from workbench.engine.recognition.pools import WORTH_CACHING, pool_of
from workbench.plugin.neighbours import NeighbourModel

NO_PATH = "No path: no reference is at a finite distance under these constraints"
_VARIANTS_KEPT = 8


@dataclass(frozen=True)
class Encoded:
    """Samples as the classifier and the gate see them."""

    features: Extracted
    signatures: Extracted | None

    @classmethod
    def of(cls, stages: Stages, samples: SampleStore, keep: bool = True) -> Encoded:
        features = extract_features(stages, samples, keep)
        signatures = extract_signatures(stages.gate, samples, keep) if stages.gate else None
        return cls(features, signatures)

    @property
    def failures(self) -> Failures:
        of_the_gate = self.signatures.failures if self.signatures else {}
        return of_the_gate | self.features.failures

    def survivors(self, samples: np.ndarray) -> np.ndarray:
        """Those of these positions at which no stage failed."""
        if not self.failures:
            return samples
        return samples[~np.isin(samples, list(self.failures))]


class Training(NamedTuple):
    """What a model is fitted on, as ascending positions in the data set."""

    members: np.ndarray  # the references
    candidates: np.ndarray  # all that are not held out, labelled or not
    seed: int


def _cached_fit(model: str | None, name: str, compute: Callable[[], Arrays]) -> Arrays:
    if model is None:
        return compute()
    return cache.cached(cache.key("fit", model, name), compute)


class Fitted:
    """The model sees only classes that have references; `class_of` maps those to the set's."""

    def __init__(
        self, stages: Stages, dataset: Dataset, encoded: Encoded, training: Training
    ) -> None:
        self.stages = stages
        self.members = encoded.survivors(training.members)
        if not len(self.members):
            cause = next(iter(encoded.failures.values()), "label some samples first")
            raise WorkbenchError(f"{dataset.name} has no usable references: {cause}")
        self.class_of = np.flatnonzero(np.bincount(dataset.labels[self.members]))
        if not stages.classifier.learns:  # it knows classes that have no references too
            self.class_of = np.arange(len(dataset.classes))
        self.meaning = ""  # of its scores, once it has given any
        self.embeddings: dict[int, np.ndarray] = {}  # of the references of a class, once needed
        # By class, once needed: how its references fit it.
        self.norms: dict[int, tuple[float, float, bool]] = {}
        self._variants: cache.Latest[Fitted] = cache.Latest(_VARIANTS_KEPT)
        self.references = self._references(dataset, encoded, training)
        self.gate_table = None
        if stages.gate and encoded.signatures:
            self.gate_table = GateTable.learn(
                encoded.signatures.of(self.members),
                self.references.labels,
                len(self.class_of),
                stages.gate.rarest,
            )
        try:
            self.model = stages.classifier.fit(self.references)
        except Exception as error:
            message = f"{stages.classifier.name} could not be fitted: {describe(error)}"
            raise WorkbenchError(message) from error
        self.notes = list(self.model.notes)
        if len(self.members) < len(training.members):
            left_out = np.setdiff1d(training.members, self.members).tolist()
            example = f"#{left_out[0]}: {encoded.failures[left_out[0]]}"
            self.notes.append(f"{len(left_out):,} reference(s) were left out, such as {example}")

    def _references(self, dataset: Dataset, encoded: Encoded, training: Training) -> References:
        stages = self.stages
        members = self.members
        labels = np.searchsorted(self.class_of, dataset.labels[members])
        classes = tuple(dataset.classes[label] for label in self.class_of)
        groups = dataset.groups[members]
        key = None
        if len(members) >= WORTH_CACHING:
            data = (encoded.features.key, members, labels, classes, groups, training.seed)
            key = cache.key("model", stages.classifier.fingerprint(), *data)
        cached = partial(_cached_fit, key)
        candidates = encoded.survivors(training.candidates)
        pool = pool_of(stages, encoded.features, members, candidates)
        flattened = stages.representation.makes != stages.classifier.takes
        shape = encoded.features.features.shape[1:] if flattened else None
        own = dataset.own[members]
        return References(
            pool.features,
            labels,
            classes,
            groups,
            training.seed,
            shape,
            cached,
            pool,
            own=own if own.any() and not own.all() else None,
        )

    @property
    def goes_by_references(self) -> bool:
        return isinstance(self.model, NeighbourModel)

    def without(self, places: np.ndarray) -> Fitted:
        """As if it lacked these references."""
        return self._edited(lambda model: model.without(places))

    def relabelled(self, places: np.ndarray, label: int) -> Fitted:
        """As if these references were of another class."""
        return self._edited(lambda model: model.relabelled(places, label))

    def _edited(self, edit: Callable[[NeighbourModel], NeighbourModel]) -> Fitted:
        if not isinstance(self.model, NeighbourModel):
            raise WorkbenchError(f"{self.stages.classifier.name} does not go by references")
        other = copy.copy(self)
        other.model = edit(self.model)
        return other

    def varied(self, settings: Mapping[str, Any]) -> Fitted:
        """On the same features, with other settings of the classifier, or without the gate."""

        def vary() -> Fitted:
            stages = Stages.of(self.stages.spec.changed(settings))
            other = copy.copy(self)
            other.stages = replace(self.stages, gate=stages.gate, classifier=stages.classifier)
            other.gate_table = self.gate_table if stages.gate else None
            other.norms = {}
            other._variants = cache.Latest(_VARIANTS_KEPT)
            if stages.classifier != self.stages.classifier:
                uncached = replace(self.references, cached=partial(_cached_fit, None))
                other.model = stages.classifier.fit(uncached)
            return other

        if any(not key.startswith(("classifier.", "gate")) for key in settings):
            raise WorkbenchError("An experiment can change only the classifier and the gate")
        return self._variants.get(repr(settings), vary) if settings else self

    def places_of(self, positions: np.ndarray) -> np.ndarray:
        """Where samples of the set are among the references; -1 for those that are none."""
        places = np.searchsorted(self.members, positions).clip(max=len(self.members) - 1)
        return np.where(self.members[places] == positions, places, -1)

    def queries(
        self,
        features: Features,
        signatures: np.ndarray | None = None,
        positions: np.ndarray | None = None,
    ) -> Queries:
        """`positions` says which samples of the set these are, so that none is its own neighbour."""
        allowed = np.ones((len(features), len(self.class_of)), bool)
        if self.gate_table and signatures is not None:
            allowed = self.gate_table.allowed(signatures)
        if positions is None:
            positions = np.full(len(features), ABSENT)
        return Queries(self.stages.adapted(features), allowed, self.places_of(positions))

    def queries_of(
        self, encoded: Encoded, samples: np.ndarray, positions: np.ndarray | None = None
    ) -> Queries:
        """`queries` for these ascending samples of `encoded`."""
        signatures = encoded.signatures.of(samples) if encoded.signatures else None
        return self.queries(encoded.features.of(samples), signatures, positions)

    def decide(self, queries: Queries) -> Decision:
        """The model's answer. The gate is lifted for a query that no admitted class fits."""
        gated = self.decide_ungated(queries)
        gate = self.stages.gate
        if gate is None or queries.allowed.all():
            return gated
        ungated = self.decide_ungated(replace(queries, allowed=np.ones_like(queries.allowed)))
        lifted = gated.predicted == UNREAD
        if gate.lift:
            lifted |= (gated.cost > gate.lift * ungated.cost) & (ungated.nearest >= 0)
        scores = gated.scores.with_rows_of(ungated.scores, lifted)
        return Decision(scores, gated.allowed | lifted[:, None], ungated)

    def decide_ungated(self, queries: Queries) -> Decision:
        """Among the classes that the queries allow, whatever the gate would lift."""
        scores = self.model.score(queries)
        shape = np.shape(scores.values)
        if shape != queries.allowed.shape:
            raise WorkbenchError(f"Scores must have shape {queries.allowed.shape}, not {shape}")
        self.meaning = scores.meaning
        return Decision(scores, queries.allowed)

    def ruled_out(self, encoded: Encoded, samples: np.ndarray) -> int:
        """How many pairs of one of these samples and a reference can have no distance."""
        if type(self.model).ruled_out is Model.ruled_out:  # so that no features are gathered
            return 0
        counts = self.model.ruled_out(encoded.features.of(encoded.survivors(samples)))
        return 0 if counts is None else int(counts.sum())

    def readings(self, decision: Decision) -> np.ndarray:
        """In the data set's own numbers, without index and truth."""
        return readings_of(decision, self.class_of, self.members)

    def read(
        self, encoded: Encoded, samples: np.ndarray, positions: np.ndarray | None = None
    ) -> tuple[np.ndarray, Failures]:
        """A reading for each of these ascending samples, and the reason for each that has none.

        `positions` has, for every sample of `encoded`, the one of the set that it is, or -1.
        """
        good = encoded.survivors(samples)
        raised: Failures = {}

        def read_some(part: slice) -> np.ndarray:
            own = None if positions is None else positions[good[part]]
            return self.readings(self.decide(self.queries_of(encoded, good[part], own)))

        parts = chunks(len(good), min(128, max(8, len(good) // 4)))
        done = parallel_map(lambda part: surviving(read_some, part, raised), parts, "Reading")
        readings = blank_readings(len(samples))
        for pieces in done:
            for part, some in pieces:
                readings[np.searchsorted(samples, good[part])] = some
        readings["index"] = samples
        reasons = encoded.failures | {int(good[place]): why for place, why in raised.items()}
        unread = samples[readings["predicted"] == UNREAD].tolist()
        return readings, {sample: reasons.get(sample, NO_PATH) for sample in unread}

    def read_new(
        self, samples: SampleList, positions: np.ndarray | None = None
    ) -> tuple[np.ndarray, Failures]:
        """Readings of samples from outside the data set, such as a page's boxes."""
        encoded = Encoded.of(self.stages, SampleStore.of(samples), keep=False)
        return self.read(encoded, np.arange(len(samples)), positions)
