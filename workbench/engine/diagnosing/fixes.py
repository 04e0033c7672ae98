"""Changes that the causes suggest, each tried on validation samples, and then the best together."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from workbench.core.causes import Diagnosis, Fix
from workbench.core.counterfactuals import Proposal
from workbench.core.errors import WorkbenchError
from workbench.core.progress import relabelled
from workbench.core.statistics import sign_test
from workbench.engine.diagnosing.case import setup_of
from workbench.engine.diagnosing.causes import asked, counterfactuals_for
from workbench.engine.diagnosing.validation import Trial, Validation
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pipelines.stages import Stages

_MOST_JOINED = 5  # of the changes that gain alone
_SLOW = 5  # times the pipeline's own time; such a change is listed, but joined with no other


def with_fixes(
    diagnosis: Diagnosis,
    experiment: Experiment,
    on_partial: Callable[[Diagnosis], object] = lambda _: None,
) -> Diagnosis:
    """`on_partial` sees the list grow."""
    proposals = _proposals(diagnosis, experiment)
    if not proposals:
        return replace(diagnosis, fixes=(), validation="No cause suggests a change.")
    try:
        search = _Search(Validation(experiment), len(proposals) + _MOST_JOINED)
    except WorkbenchError as error:
        return replace(diagnosis, fixes=(), validation=f"No fix could be tried. {error}")

    def attempt(proposal: Proposal, kinds: tuple[str, ...]) -> None:
        search.attempt(proposal, kinds)
        so_far = f"{search.description} Not every change has been tried."
        on_partial(replace(diagnosis, fixes=search.ranked(len(proposals)), validation=so_far))

    for proposal, kinds in proposals:
        attempt(proposal, kinds)
    gainers = [fix for fix in search.ranked() if fix.gain > 0 and _can_be_joined(fix)]
    for other in gainers[1 : _MOST_JOINED + 1]:
        best = next(fix for fix in search.ranked() if _can_be_joined(fix))
        if settings := _joined(best, other, experiment):
            attempt(Proposal(settings), tuple(dict.fromkeys(best.kinds + other.kinds)))
    return replace(diagnosis, fixes=search.ranked(), validation=search.description)


def _proposals(
    diagnosis: Diagnosis, experiment: Experiment
) -> list[tuple[Proposal, tuple[str, ...]]]:
    """Each with the kinds of cause that suggest it. Those of the commonest come first."""
    stages = experiment.stages
    setup = setup_of(stages, len(experiment.training().members))
    plugins = {plugin.name: plugin for plugin in counterfactuals_for(setup)}
    found: dict[str, tuple[Proposal, tuple[str, ...]]] = {}
    for kind in diagnosis.counts:
        proposals = (
            asked(plugins[kind], lambda it: it.proposals(setup), []) if kind in plugins else []
        )
        for proposal in proposals:
            if proposal.prunes or _is_a_change(proposal, stages):
                _, kinds = found.get(repr(proposal), (proposal, ()))
                found[repr(proposal)] = (proposal, tuple(dict.fromkeys([*kinds, kind])))
    return list(found.values())


def _is_a_change(proposal: Proposal, stages: Stages) -> bool:
    try:
        return Stages.of(stages.spec.changed(proposal.settings)).in_full() != stages.in_full()
    except WorkbenchError:  # out of range
        return False


def _can_be_joined(fix: Fix) -> bool:
    return not fix.excluded and fix.time < _SLOW


def _joined(best: Fix, other: Fix, experiment: Experiment) -> dict[str, object] | None:
    """None if the other adds nothing, or the two cannot be had together."""
    settings = {**other.settings, **best.settings}
    if len(settings) == len(best.settings):
        return None
    return settings if _is_a_change(Proposal(settings), experiment.stages) else None


class _Search:
    def __init__(self, validation: Validation, most_trials: int) -> None:
        self._validation = validation
        self._most_trials = most_trials
        self._fixes: list[Fix] = []
        self._count = 0
        self._base = self._trial(Proposal({}), "Reading the validation samples")
        if not self._base.correct.any():
            raise WorkbenchError("There are too few references to hold some out.")
        self.description = validation.description(int(np.sum(~self._base.correct)))

    def _trial(self, proposal: Proposal, what: str) -> Trial:
        with relabelled(what, self._count, self._most_trials + 1):
            self._count += 1
            return self._validation.tried(proposal)

    def attempt(self, proposal: Proposal, kinds: tuple[str, ...]) -> None:
        """A change that cannot run on these samples, or finds nothing to exclude, is not listed."""
        try:
            trial = self._trial(proposal, "Trying fixes")
        except WorkbenchError:
            return
        if proposal.prunes and not trial.excluded:
            return
        changes = trial.correct.astype(np.int64) - self._base.correct
        fix = Fix(
            settings=dict(proposal.settings),
            excluded=trial.excluded,
            kinds=kinds,
            fixed=int(np.count_nonzero(changes > 0)),
            broke=int(np.count_nonzero(changes < 0)),
            p_value=sign_test(changes, self._validation.units),
            time=round(trial.seconds / self._base.seconds, 2),
        )
        self._fixes.append(fix)

    def ranked(self, planned: int = 0) -> tuple[Fix, ...]:
        """The best of many looks better than it is, so each p is multiplied by their number."""
        order = sorted(self._fixes, key=lambda fix: (-fix.gain, len(fix.settings), fix.broke))
        count = max(planned, len(order))
        return tuple(replace(fix, p_value=min(1.0, fix.p_value * count)) for fix in order)
