"""A part of a run's references that is held out, so that changes can be tried on it."""

import time
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.counterfactuals import Proposal
from workbench.core.progress import portion
from workbench.engine.diagnosing.fits import references_as_queries
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.evaluation.splits import NO_FOLD, has_given_split
from workbench.engine.recognition.fitted import Fitted

_ENOUGH = 12_000  # validation samples
_CONTRADICTED = 0.13  # the margin by which another class must win: about 1.3 times in cost
_NO_TEST_PART = (
    " The run is cross-validated, and only one fold could be kept out of these trials. "
    "So its accuracy after a fix is a little too high."
)


class Trial(NamedTuple):
    correct: np.ndarray  # for each validation sample
    seconds: float
    excluded: tuple[int, ...]  # positions of the references that were left out


class Validation:
    """Folds of the references. The samples that the run tests have no part in them."""

    def __init__(self, experiment: Experiment) -> None:
        unseen, self._caveat = _unseen_in(experiment)
        changes = {"validation": True, "folds": None, "limit": None, "where": ""}
        protocol = experiment.protocol.model_copy(update=changes)
        dataset = experiment.dataset.with_column("test", unseen)
        self.base = Experiment(dataset, experiment.spec, protocol)

    @cached_property
    def samples(self) -> np.ndarray:
        """Their positions, ascending. Whole folds are taken until there are enough."""
        fold_of = self.base.split.fold_of
        candidates = np.flatnonzero(fold_of != NO_FOLD)
        shuffled = np.random.default_rng(self.base.protocol.seed).permutation(candidates)
        by_fold = shuffled[np.argsort(fold_of[shuffled], kind="stable")]
        return np.sort(by_fold[:_ENOUGH])

    @property
    def units(self) -> np.ndarray:
        """A number for each sample, shared by those that are not independent."""
        groups = self.base.split.groups
        return self.samples if groups is None else groups[self.samples]

    def description(self, errors: int) -> str:
        return (
            f"Tried on {len(self.samples):,} references, held out from the others, "
            f"of which the pipeline misreads {errors:,}.{self._caveat}"
        )

    def tried(self, proposal: Proposal) -> Trial:
        base = self.base
        experiment = Experiment(base.dataset, base.spec.changed(proposal.settings), base.protocol)
        experiment.once("split", lambda: base.split)
        fold_of = base.split.fold_of[self.samples]
        folds = np.unique(fold_of).tolist()
        correct = np.zeros(len(self.samples), bool)
        seconds = 0.0
        excluded = self._always_contradicted(folds) if proposal.prunes else np.empty(0, np.int64)
        for done, fold in enumerate(folds):
            with portion(done, done + 1, len(folds)):
                model = experiment.model(fold)
                if len(excluded):
                    model = model.without(np.flatnonzero(np.isin(model.members, excluded)))
                samples = self.samples[fold_of == fold]
                started = time.perf_counter()
                readings, _ = model.read(experiment.encoded, samples)
                seconds += time.perf_counter() - started
            correct[fold_of == fold] = readings["predicted"] == base.dataset.labels[samples]
        return Trial(correct, seconds, tuple(excluded.tolist()))

    def _always_contradicted(self, folds: list[int]) -> np.ndarray:
        """The positions of those that are contradicted in each fold that has them as references."""
        accused = np.zeros(len(self.base.dataset), bool)
        cleared = accused.copy()
        for fold in folds:
            model = self.base.model(fold)
            is_contradicted = _contradicted(model)
            accused[model.members[is_contradicted]] = True
            cleared[model.members[~is_contradicted]] = True
        return np.flatnonzero(accused & ~cleared)


def _unseen_in(experiment: Experiment) -> tuple[np.ndarray, str]:
    """A mask of the samples that no trial may see, and what the user should know of it."""
    dataset = experiment.dataset
    if has_given_split(dataset, experiment.protocol):
        return dataset.test, ""
    if experiment.stages.classifier.learns:
        unseen = experiment.split.unseen_in(0)
    else:  # a trained model reads them all, in no folds
        unseen = np.random.default_rng(experiment.protocol.seed).random(len(dataset)) < 0.2
    if not dataset.test[dataset.usable].all():
        unseen = unseen | dataset.test
    return unseen, _NO_TEST_PART


def _contradicted(model: Fitted) -> np.ndarray:
    """A mask of the references that the others clearly read as another class."""
    labels = model.references.labels
    everyone = np.arange(len(labels))

    def judge(part: slice) -> np.ndarray:
        decision = model.decide_ungated(references_as_queries(model, everyone[part]))
        is_wrong = decision.predicted != labels[part]
        return is_wrong & (decision.lead_over(labels[part]) >= _CONTRADICTED)

    judged = parallel_map(judge, chunks(len(labels), 128), "Checking the references")
    has_company = np.bincount(labels)[labels] > 1  # a class's only reference is always contradicted
    return np.concatenate(judged) & has_company
