"""A data set, a pipeline and a protocol. Scores and explanations come from the same models."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from workbench.algorithms.copies import linked
from workbench.algorithms.parallel import chunks
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.progress import portion, report
from workbench.core.result import UNREAD, Result, blank_readings
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine.evaluation.grouping import leaks_of
from workbench.engine.evaluation.splits import (
    NO_FOLD,
    Split,
    has_given_split,
    references_of,
    split_dataset,
)
from workbench.engine.pipelines.stages import Stages
from workbench.engine.recognition.fitted import NO_PATH, Encoded, Fitted
from workbench.engine.recognition.gating import gate_report

Value = TypeVar("Value")

_BATCH = 512  # samples between two updates of a running result
_MODELS_KEPT = 2


class Experiment:
    """Everything is computed on first use, once, whichever thread asks."""

    def __init__(self, dataset: Dataset, spec: PipelineSpec, protocol: Protocol) -> None:
        self.dataset, self.spec, self.protocol = dataset, spec, protocol
        self.stages = Stages.of(spec).suited_to(dataset)
        self._known: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def once(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        lock = self._locks.setdefault(key, threading.Lock())
        while not lock.acquire(timeout=0.05):
            report()
        try:
            if (value := self._known.get(key)) is None:
                value = self._known[key] = compute()
            return value
        finally:
            lock.release()

    @property
    def encoded(self) -> Encoded:
        return self.once("encoded", lambda: Encoded.of(self.stages, self.dataset.samples))

    @property
    def split(self) -> Split:
        return self.once("split", lambda: split_dataset(self.dataset, self.protocol))

    def model(self, fold: int = NO_FOLD) -> Fitted:
        """Fitted without that fold. NO_FOLD is for new glyphs: all but a given test part."""
        given = has_given_split(self.dataset, self.protocol)
        fold = NO_FOLD if given else fold

        def fit() -> Fitted:
            held_out = self.dataset.test & given if fold == NO_FOLD else self.split.fold_of == fold
            members = references_of(self.dataset, self.protocol, held_out)
            encoded = self.encoded
            report("Fitting")
            # A fit is deterministic, so a model that is dropped here comes back the same.
            for old in [key for key in list(self._known) if isinstance(key, int)][:-_MODELS_KEPT]:
                self._known.pop(old, None)
            return Fitted(self.stages, self.dataset, encoded, members, self.protocol.seed)

        return self.once(fold, fit)

    def model_for(self, sample: int | None) -> Fitted:
        """The model that scores this sample in an evaluation."""
        if sample is None or has_given_split(self.dataset, self.protocol):
            return self.model()
        try:
            fold = int(self.split.fold_of[sample])
        except WorkbenchError:  # too small to cross-validate, yet it can be looked at
            fold = NO_FOLD
        return self.model(fold)

    def predict(self, others: Dataset) -> tuple[np.ndarray, dict[int, str]]:
        """A label for each sample of another set; where it is empty, the reason."""
        self.stages.require_kind(others.kind)
        readings, failures = self.model().read_new(others.samples)
        return np.array([*self.dataset.classes, ""])[readings["predicted"]], failures

    def tested(self) -> np.ndarray:
        samples = np.flatnonzero(self.split.fold_of != NO_FOLD)
        return np.sort(
            np.random.default_rng(self.protocol.seed).permutation(samples)[: self.protocol.limit]
        )

    def evaluate(self, on_partial: Callable[[Result], None] | None = None) -> Result:
        """The score, and what a researcher must know before trusting it."""
        started, result = time.perf_counter(), self.score(on_partial)
        if result.split == "grouped":
            careless = Experiment(
                self.dataset, self.spec, self.protocol.model_copy(update={"groups": "none"})
            )
            careless.once("encoded", lambda: self.encoded)
            result = replace(
                result, groups=self.split.groups, random_accuracy=careless.score().accuracy
            )
        elif result.split == "given" and self.protocol.groups == "auto":
            leaks = leaks_of(self.dataset)
            if len(leaks := leaks[np.isin(leaks[:, 0], result.readings["index"])]):
                others = result.correct[~np.isin(result.readings["index"], leaks[:, 0])]
                without = (
                    f"; without them the accuracy is {100 * others.mean():.2f} %"
                    if len(others)
                    else ""
                )
                note = f"{len(leaks):,} tested sample(s) are near-copies of references{without}."
                result = replace(
                    result, groups=linked(len(self.dataset), *leaks.T), notes=(*result.notes, note)
                )
        return replace(result, seconds=time.perf_counter() - started)

    def score(self, on_partial: Callable[[Result], None] | None = None) -> Result:
        started, dataset, split, tested = (
            time.perf_counter(),
            self.dataset,
            self.split,
            self.tested(),
        )
        result = Result(
            blank_readings(len(tested)), dataset.classes, split.kind, self.spec, self.protocol,
            dataset.name, dataset.fingerprint, dataset=dataset,
        )  # fmt: skip
        notes, failures, done = [*dataset.notes, *split.notes], {}, 0
        for fold in np.unique(split.fold_of[tested]).tolist():
            samples, model = tested[split.fold_of[tested] == fold], self.model(fold)
            notes += model.notes
            for part in chunks(len(samples), _BATCH):
                with portion(done, done + part.stop - part.start, len(tested)):
                    report("Reading")
                    readings, failed = model.read(self.encoded, samples[part])
                readings["truth"] = dataset.labels[samples[part]]
                result.readings[done : done + len(readings)] = readings
                done += len(readings)
                failures.update(failed)
                if on_partial:
                    on_partial(result.first(done))
        if (result.readings["predicted"] == UNREAD).all() and NO_PATH not in failures.values():
            raise WorkbenchError(f"No sample could be read: {next(iter(failures.values()))}")
        result = replace(result, readings=result.readings[result.readings["index"].argsort()])
        gate_table = None
        if self.stages.gate and (signatures := self.encoded.signatures):
            seen = result.readings[signatures.rows[result.readings["index"]] >= 0]
            summary, gate_table = gate_report(
                self.stages.gate.signature_name,
                replace(result, readings=seen),
                signatures.of(seen["index"]),
                signatures.of(model.members),
                dataset.labels[model.members],
            )
            notes.append(summary)
        return replace(
            result,
            failures=failures,
            notes=tuple(dict.fromkeys(notes)),
            gate_table=gate_table,
            seconds=time.perf_counter() - started,
        )
