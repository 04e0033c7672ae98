"""A pipeline fitted to some references of a data set, and its readings of other samples."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.dataset import Dataset, digest
from workbench.core.errors import WorkbenchError, describe
from workbench.core.plugin import Arrays, Features, Queries, References, Scores, as_vectors
from workbench.core.result import UNREAD, blank_readings
from workbench.engine import cache
from workbench.engine.pipelines.registry import code_version
from workbench.engine.pipelines.stages import Stages
from workbench.engine.recognition.features import (
    Extracted,
    extract_features,
    extract_signatures,
    surviving,
)
from workbench.engine.recognition.gating import GateTable

NO_PATH = "No path: no reference is at a finite distance under these constraints"
_WORTH_CACHING = 2000  # references


@dataclass(frozen=True)
class Encoded:
    """Samples as the classifier and the gate see them."""

    features: Extracted
    signatures: Extracted | None

    @classmethod
    def of(cls, stages: Stages, samples: np.ndarray, keep: bool = True) -> "Encoded":
        features = extract_features(stages, samples, keep)
        return cls(
            features, extract_signatures(stages.gate, samples, keep) if stages.gate else None
        )

    @property
    def failures(self) -> dict[int, str]:
        return (self.signatures.failures if self.signatures else {}) | self.features.failures

    def survivors(self, samples: np.ndarray) -> np.ndarray:
        return samples[~np.isin(samples, list(self.failures))]


def _cached_fit(key: str, name: str, compute: Callable[[], Arrays]) -> Arrays:
    return cache.cached(digest(key, name), compute) if key else compute()


def ranked(scores: Scores, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each query's classes from best to worst, and their merit: higher wins, -inf cannot."""
    valid = allowed & np.isfinite(scores.values)
    merit = np.where(valid, scores.values * (1 if scores.higher_wins else -1), -np.inf)
    return np.lexsort((-merit,) if scores.costs is None else (scores.costs, -merit)), merit


class Fitted:
    """The model sees only classes that have references; `class_of` maps those to the set's."""

    def __init__(
        self, stages: Stages, dataset: Dataset, encoded: Encoded, members: np.ndarray, seed: int
    ) -> None:
        self.stages, self.dataset, self.members = stages, dataset, encoded.survivors(members)
        if not len(self.members):
            cause = next(iter(encoded.failures.values()), "label some samples first")
            raise WorkbenchError(f"{dataset.name} has no usable references: {cause}")
        self.class_of, labels = np.unique(dataset.labels[self.members], return_inverse=True)
        features = encoded.features.of(self.members)
        flattened = stages.representation.makes != stages.classifier.takes
        key = digest(
            encoded.features.key, code_version(type(stages.classifier)), self.members, labels, seed
        )

        self.references = References(
            self.adapted(features),
            labels,
            tuple(dataset.classes[label] for label in self.class_of),
            dataset.groups[self.members],
            seed,
            features.shape[1:] if flattened else None,
            partial(_cached_fit, key if len(labels) >= _WORTH_CACHING else ""),
        )
        self.gate_table = None
        if stages.gate and encoded.signatures:
            signatures = encoded.signatures.of(self.members)
            self.gate_table = GateTable.learn(
                signatures, labels, len(self.class_of), stages.gate.rarest
            )
        try:
            self.model = stages.classifier.fit(self.references)
        except Exception as error:
            raise WorkbenchError(
                f"{stages.classifier.name} could not be fitted: {describe(error)}"
            ) from error
        self.notes = list(self.model.notes)
        if left_out := np.setdiff1d(members, self.members, assume_unique=True).tolist():
            cause = encoded.failures[left_out[0]]
            self.notes.append(
                f"{len(left_out):,} reference(s) were left out, such as #{left_out[0]}: {cause}"
            )

    def adapted(self, features: Features) -> Features:
        return as_vectors(features) if self.stages.classifier.takes == "vector" else features

    def queries(
        self, features: Features, signatures: np.ndarray | None = None, itself: int = -1
    ) -> Queries:
        allowed = np.ones((len(features), len(self.class_of)), bool)
        if self.gate_table and signatures is not None:
            allowed = self.gate_table.allowed(signatures)
        return Queries(self.adapted(features), allowed, np.full(len(features), itself))

    def decide(self, queries: Queries, scores: Scores | None = None) -> np.ndarray:
        """Readings, without index and truth. Where the gate is lifted, `queries.allowed` opens."""
        readings = self._decide(queries, scores)
        if not (gate := self.stages.gate) or queries.allowed.all():
            return readings
        ungated = self._decide(replace(queries, allowed=np.ones_like(queries.allowed)))
        lifted = readings["predicted"] == UNREAD
        if gate.lift:
            lifted |= (readings["cost"] > gate.lift * ungated["cost"]) & (ungated["nearest"] >= 0)
        queries.allowed[lifted], readings[lifted] = True, ungated[lifted]
        readings["ungated"] = ungated["predicted"]
        return readings

    def _decide(self, queries: Queries, scores: Scores | None = None) -> np.ndarray:
        scores = scores or self.model.score(queries)
        if np.shape(scores.values) != queries.allowed.shape:
            raise WorkbenchError(
                f"Scores must have shape {queries.allowed.shape}, not {np.shape(scores.values)}"
            )
        readings, rows = blank_readings(len(queries)), np.arange(len(queries))
        order, merit = ranked(scores, queries.allowed)
        valid = merit > -np.inf
        first, second = order[:, 0], order[:, min(1, len(self.class_of) - 1)]
        has_rival = valid[rows, second] & (first != second)
        if scores.costs is not None:  # a class that the search never met is no runner-up
            has_rival &= np.isfinite(scores.costs[rows, second])
        readings["predicted"] = np.where(valid[rows, first], self.class_of[first], UNREAD)
        readings["runner_up"] = np.where(has_rival, self.class_of[second], UNREAD)
        readings["ungated"] = readings["predicted"]
        measure = -scores.costs if scores.costs is not None and scores.higher_wins else merit
        best, rival = measure[rows, first], measure[rows, second]
        with np.errstate(invalid="ignore"):
            lead = np.nan_to_num(
                (best - rival) / np.maximum(np.abs(best) + np.abs(rival), 1e-300), nan=1
            )
        readings["margin"] = np.where(has_rival, lead.clip(0, 1), 1) * valid[rows, first]
        if scores.costs is not None:
            readings["cost"] = scores.costs[rows, first]
        if scores.nearest is not None:
            nearest = scores.nearest[rows, first]
            readings["nearest"] = np.where(nearest < 0, -1, self.members[nearest])
        return readings

    def read(self, encoded: Encoded, samples: np.ndarray) -> tuple[np.ndarray, dict[int, str]]:
        """A reading for each of these ascending samples, and the reason for each that has none."""
        good = encoded.survivors(samples)

        def decide_some(part: slice) -> np.ndarray:
            features = encoded.features.of(good[part])
            signatures = encoded.signatures.of(good[part]) if encoded.signatures else None
            return self.decide(self.queries(features, signatures))

        raised: dict[int, str] = {}
        readings = blank_readings(len(samples))
        parts = chunks(len(good), min(128, max(8, len(good) // 4)))
        for done in parallel_map(
            lambda part: surviving(decide_some, part, raised), parts, "Reading"
        ):
            for part, some in done:
                readings[np.searchsorted(samples, good[part])] = some
        readings["index"] = samples
        reasons = encoded.failures | {int(good[place]): why for place, why in raised.items()}
        unread = samples[readings["predicted"] == UNREAD].tolist()
        return readings, {sample: reasons.get(sample, NO_PATH) for sample in unread}

    def read_new(self, samples: np.ndarray) -> tuple[np.ndarray, dict[int, str]]:
        """Readings of samples from outside the data set."""
        return self.read(Encoded.of(self.stages, samples, keep=False), np.arange(len(samples)))
