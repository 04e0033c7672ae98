"""A data set, a pipeline and a protocol. Scores and explanations come from the same models."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.algorithms.parallel import chunks
from workbench.core.dataset import Dataset
from workbench.core.decision import UNREAD
from workbench.core.errors import WorkbenchError
from workbench.core.progress import portion, report
from workbench.core.result import Result, blank_readings
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine.evaluation.grouping import Grouping
from workbench.engine.evaluation.overlap import units_of, with_copies_checked, with_groups_checked
from workbench.engine.evaluation.splits import (
    NO_FOLD,
    Split,
    folds_of,
    has_given_split,
    require_classes,
    split_dataset,
    split_for_a_trained_model,
    training_of,
)
from workbench.engine.pipelines.stages import Stages
from workbench.engine.recognition.features import Failures
from workbench.engine.recognition.fitted import NO_PATH, Encoded, Fitted, Training
from workbench.engine.recognition.gating import gate_report
from workbench.engine.samples.tabulator import TABULATOR

OnPartial = Callable[[Result], None]

_BATCH = 512  # samples between two updates of a running result
_MODELS_KEPT = 2
_POSSIBLE_COPIES = (
    "The samples' neighbours are unusually close, as if the set held distorted copies that cannot "
    "be told from look-alikes. The lower figure keeps all such neighbours in one fold."
)


class Experiment:
    """Everything is computed on first use, once, whichever thread asks."""

    def __init__(self, dataset: Dataset, spec: PipelineSpec, protocol: Protocol) -> None:
        self.dataset = dataset
        self.spec = spec
        self.protocol = protocol
        self.stages = Stages.of(spec).suited_to(dataset)
        self.plugins = self.stages.user_plugins_fingerprint()
        self._known: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_locks": {}}  # a lock cannot be pickled

    def once[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """What `compute` gives. A second thread waits for the first, and can be cancelled."""
        lock = self._locks.setdefault(key, threading.Lock())
        while not lock.acquire(timeout=0.05):
            report()
        try:
            value = self._known.get(key)
            if value is None:
                value = compute()
                self._known[key] = value
            return value
        finally:
            lock.release()

    @property
    def has_failures(self) -> bool:
        """Whether any features that were computed so far failed."""
        encoded = self._known.get("encoded")
        return encoded is not None and bool(encoded.failures)

    @property
    def encoded(self) -> Encoded:
        return self.once("encoded", lambda: Encoded.of(self.stages, self.dataset.store))

    @property
    def split(self) -> Split:
        divide = split_dataset if self.stages.classifier.learns else split_for_a_trained_model
        return self.once("split", lambda: divide(self.dataset, self.protocol))

    @property
    def _has_one_model(self) -> bool:
        return has_given_split(self.dataset, self.protocol) or not self.stages.classifier.learns

    @property
    def groups_kept_apart(self) -> np.ndarray | None:
        """By position, if a tested sample never has its own group among its references."""
        if self._has_one_model:
            return None
        try:
            return self.split.groups if self.split.kind == "grouped" else None
        except WorkbenchError:  # too small to cross-validate
            return None

    def training(self, fold: int = NO_FOLD) -> Training:
        """All but that fold. With NO_FOLD, all but a given test part."""
        if has_given_split(self.dataset, self.protocol):
            held_out = self.dataset.test
        elif fold == NO_FOLD:
            held_out = np.zeros(len(self.dataset), bool)
        else:
            held_out = self.split.unseen_in(fold)
        return training_of(self.dataset, self.protocol, held_out)

    def model(self, fold: int = NO_FOLD) -> Fitted:
        """Fitted without that fold. NO_FOLD gives the model that reads new glyphs."""
        if self._has_one_model:
            fold = NO_FOLD

        def fit() -> Fitted:
            training = self.training(fold)
            encoded = self.encoded
            report("Fitting")
            # A fit is deterministic, so a model that is dropped here comes back the same.
            fitted_folds = [key for key in list(self._known) if isinstance(key, int)]
            for old in fitted_folds[:-_MODELS_KEPT]:
                self._known.pop(old, None)
            return Fitted(self.stages, self.dataset, encoded, training)

        return self.once(fold, fit)

    def model_for(self, position: int) -> Fitted:
        """The model that scores this sample in an evaluation."""
        if self._has_one_model:
            return self.model()
        try:
            fold = int(self.split.fold_of[position])
        except WorkbenchError:  # too small to cross-validate, yet it can be looked at
            fold = NO_FOLD
        return self.model(fold)

    def predict(self, others: Dataset) -> tuple[np.ndarray, Failures]:
        """A label for each sample of another set; where it is empty, the reason."""
        self.stages.require_kind(others.kind)
        readings, failures = self.model().read_new(others.with_channels_of(self.dataset).samples)
        return np.array([*self.dataset.classes, ""])[readings["predicted"]], failures

    def tested(self) -> np.ndarray:
        """The positions of the samples to test, ascending."""
        samples = np.flatnonzero(self.split.fold_of != NO_FOLD)
        if self.protocol.where:
            from workbench.engine.samples.narrowing import worth_reading

            samples = worth_reading(self.dataset, samples, self.protocol.where)
        shuffled = np.random.default_rng(self.protocol.seed).permutation(samples)
        return np.sort(shuffled[: self.protocol.limit])

    def evaluate(self, on_partial: OnPartial | None = None) -> Result:
        """The score, and what a researcher must know before trusting it."""
        started = time.perf_counter()
        result = self.score(on_partial)
        split = self.split
        if split.kind != "given":
            result = replace(result, groups=split.groups)
        elif not has_given_split(self.dataset, self.protocol):  # a trained model read them all
            if self.protocol.groups == "auto":
                result = replace(result, units=units_of(self.dataset, result.readings["index"]))
        elif split.groups is not None:
            result = with_groups_checked(result, self.dataset, split.groups)
        elif self.protocol.groups == "auto":
            result = with_copies_checked(result, self.dataset)
        if split.kind == "grouped":
            single = np.arange(len(self.dataset))
            result = replace(result, random_accuracy=self._accuracy_with(single))
        return replace(self.with_caution(result), seconds=time.perf_counter() - started)

    def with_caution(self, result: Result) -> Result:
        """With the lower figure, for a set that may hold copies which cannot be pointed out."""
        if self.split.cautious is None:
            return result
        accuracy = self._accuracy_with(self.split.cautious)
        return replace(result, cautious_accuracy=accuracy, notes=(*result.notes, _POSSIBLE_COPIES))

    def _accuracy_with(self, groups: np.ndarray) -> float:
        other = Experiment(self.dataset, self.spec, self.protocol)
        other.once("encoded", lambda: self.encoded)
        other.once("split", lambda: folds_of(self.dataset, self.protocol, Grouping(groups, "")))
        return other.score().accuracy

    def score(self, on_partial: OnPartial | None = None) -> Result:
        """Read each tested sample with the model that has not seen it."""
        started = time.perf_counter()
        dataset = self.dataset
        split = self.split
        require_classes(dataset)
        tested = self.tested()
        result = self._blank_result(len(tested))
        notes = [*dataset.notes, *split.notes]
        failures: Failures = {}
        done = 0
        ruled_out = pairs = 0
        for fold in np.unique(split.fold_of[tested]).tolist():
            samples = tested[split.fold_of[tested] == fold]
            model = self.model(fold)
            notes += model.notes
            ruled_out += model.ruled_out(self.encoded, samples)
            pairs += len(samples) * len(model.members)
            for part in chunks(len(samples), _BATCH):
                batch = samples[part]
                with portion(done, done + len(batch), len(tested)):
                    report("Reading")
                    readings, failed = model.read(self.encoded, batch)
                readings["truth"] = dataset.labels[batch]
                result.readings[done : done + len(batch)] = readings
                done += len(batch)
                failures.update(failed)
                if on_partial:
                    on_partial(result.first(done))
        nothing_read = (result.readings["predicted"] == UNREAD).all()
        if nothing_read and NO_PATH not in failures.values():
            raise WorkbenchError(f"No sample could be read: {next(iter(failures.values()))}")
        if ruled_out:
            notes.append(
                f"The constraints leave no path for {ruled_out:,} of {pairs:,} pairs of a sample and "
                "a reference, whose lengths differ too much. Those references had no vote."
            )
        result = replace(
            result,
            readings=result.readings[result.readings["index"].argsort()],
            failures=failures,
            notes=tuple(dict.fromkeys(notes)),
            meaning=model.meaning,
        )
        if self.protocol.where:
            from workbench.engine.samples.narrowing import where

            result = where(result, self.protocol.where)
        result = self._with_gate_report(result, model)
        return replace(result, seconds=time.perf_counter() - started)

    def _blank_result(self, count: int) -> Result:
        return Result(
            readings=blank_readings(count),
            labels=self.dataset.classes,
            split=self.split.kind,
            spec=self.spec,
            protocol=self.protocol,
            data_name=self.dataset.name,
            fingerprint=self.dataset.fingerprint,
            ids=self.dataset.ids,
            held_out=self.split.held_out,
            plugins=self.plugins,
            units=self.split.groups,
            dataset=self.dataset,
            tabulator=TABULATOR,
        )

    def _with_gate_report(self, result: Result, model: Fitted) -> Result:
        signatures = self.encoded.signatures
        if not (self.stages.gate and signatures):
            return result
        seen = result.readings[signatures.rows[result.readings["index"]] >= 0]
        summary, table = gate_report(
            self.stages.gate.signature_name,
            replace(result, readings=seen),
            signatures.of(seen["index"]),
            signatures.of(model.members),
            self.dataset.labels[model.members],
        )
        return replace(result, gate_table=table, notes=(*result.notes, summary))
