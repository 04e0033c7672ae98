"""The causes of one error, the likeliest first; or how close a right answer was."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.algorithms.parallel import parallel_map
from workbench.core.causes import UNKNOWN, Cause
from workbench.core.counterfactuals import USUAL, Case, Change, Counterfactual, Setup
from workbench.core.decision import UNREAD
from workbench.core.errors import WorkbenchError, describe
from workbench.engine.diagnosing.case import OpenCase, Outcome
from workbench.engine.diagnosing.fits import costs_in
from workbench.engine.explaining.explanation import runner_up_of
from workbench.engine.pipelines.registry import registry
from workbench.engine.pipelines.stages import run_title

UNSEEN = "unseen-style"
TURNS = "turns"  # the kind of a finding about a right answer
# A change's doubt rises with the unusualness that is left, and falls with what it took off that
# and with the true class's margin. The weights were fitted to faults planted in training samples.
_WEIGHT_OF_THE_FIT = 0.9
_WEIGHT_OF_THE_GAIN = 0.75
_WEIGHT_OF_THE_MARGIN = 4
_LEAST_GAIN = 0.4  # standard deviations by which a change to the sample must improve its fit
_GREATEST_GAIN = 4
_CLEAR_MARGIN = 0.3  # a greater one counts for no more
_CLOSE_CALL = 0.05
_NO_REFERENCE = "None of the references that it was read with has the label {label}."
_NOTHING_WORKED = "No cause was found: none of the {count} changes that were tried shows one."


class Finding(NamedTuple):
    cause: Cause
    doubt: float = 0
    change: Change | None = None  # the experiment that showed it


@dataclass(frozen=True)
class Verdict:
    case: OpenCase
    findings: tuple[Finding, ...]  # the likeliest first; there is at least one
    is_error: bool
    notes: tuple[str, ...] = ()  # of counterfactuals that failed


def counterfactuals_for(setup: Setup) -> list[Counterfactual]:
    every = [plugin() for plugin in registry().of_stage(Counterfactual.stage)]
    return [one for one in every if asked(one, lambda it: [it.applies_to(setup)], []) == [True]]


def asked[Found](
    plugin: Counterfactual, ask: Callable[[Counterfactual], Iterable[Found]], notes: list[str]
) -> list[Found]:
    """One plugin's failure does not hide what the others find."""
    try:
        return list(ask(plugin))
    except Exception as error:
        notes.append(f"The counterfactual {plugin.name} failed: {describe(error)}")
        return []


def verdict_on(case: OpenCase) -> Verdict:
    label = case.subject.label
    if label and label not in case.classes:
        return _plain(case, UNSEEN, _NO_REFERENCE.format(label=label))
    notes: list[str] = []
    plugins = counterfactuals_for(case.setup)
    offered = parallel_map(
        lambda plugin: asked(plugin, lambda it: it.changes(case), notes), plugins
    )
    tried = [
        (plugin.name, change)
        for plugin, changes in zip(plugins, offered)
        for change in changes
        if case.truth is not None or change.sample is not None
    ]
    outcomes = case.outcomes([change for _, change in tried])
    if case.truth is None:
        closeness = _closeness(case, [change for _, change in tried], outcomes)
        return Verdict(case, (closeness,), False, tuple(notes))
    findings = _observed(case, plugins, notes)
    for (kind, change), outcome in zip(tried, outcomes):
        if finding := _shown_by(case, kind, change, outcome):
            findings.append(finding)
    unknown = Finding(Cause(UNKNOWN, _NOTHING_WORKED.format(count=len(tried))))
    return Verdict(case, _best_of_each_kind(findings) or (unknown,), True, tuple(notes))


def verdict_on_imported(case: OpenCase, predicted: str) -> Verdict:
    """That model cannot be asked again, so only what the pipeline sees in the data is claimed."""
    label = case.subject.label
    if label not in case.classes:
        return _plain(case, UNSEEN, _NO_REFERENCE.format(label=label))
    notes: list[str] = []
    findings = []
    if case.predicted != UNREAD and case.classes[case.predicted] == predicted:
        findings = _observed(case, counterfactuals_for(case.setup), notes)
    if not findings:
        text = "No cause is known: imported predictions cannot be asked about a changed sample."
        return _plain(case, UNKNOWN, text)
    by = f"That is by {run_title(case.experiment.spec)}, which reads it the same way."
    attributed = [
        Finding(Cause(cause.kind, f"{cause.text} {by}"), doubt) for cause, doubt, _ in findings
    ]
    return Verdict(case, _best_of_each_kind(attributed), True, tuple(notes))


def _plain(case: OpenCase, kind: str, text: str) -> Verdict:
    return Verdict(case, (Finding(Cause(kind, text)),), True)


def _observed(case: Case, plugins: list[Counterfactual], notes: list[str]) -> list[Finding]:
    if case.predicted == UNREAD:
        return []
    return [
        Finding(Cause(plugin.name, text), doubt)
        for plugin in plugins
        for text, doubt in asked(plugin, lambda it: it.observations(case), notes)
    ]


def _shown_by(case: OpenCase, kind: str, change: Change, outcome: Outcome) -> Finding | None:
    """Among many changes to a sample some work by chance, but seldom at a usual cost."""
    if outcome.predicted != case.truth:
        return None
    unusualness = case.unusualness_of(outcome.misfit, outcome.predicted)
    gain = min(case.rough_unusualness(outcome.predicted) - unusualness, _GREATEST_GAIN)
    text = f"{change.fault} {change.remedy}, it reads as {case.subject.label}"
    if change.sample is not None or change.features is not None:
        if not (unusualness <= USUAL and gain >= _LEAST_GAIN):
            return None
        has_costs = costs_in(case.decision) is not None
        if case.knows_the_usual(outcome.predicted):
            text += ", at a usual cost" if has_costs else ", about as surely as usual"
    doubt = change.doubt + _WEIGHT_OF_THE_FIT * np.nan_to_num(unusualness)
    doubt -= _WEIGHT_OF_THE_GAIN * np.nan_to_num(gain)
    doubt -= _WEIGHT_OF_THE_MARGIN * min(outcome.margin, _CLEAR_MARGIN)
    return Finding(Cause(kind, f"{text}."), float(doubt), change)


def _best_of_each_kind(findings: list[Finding]) -> tuple[Finding, ...]:
    best: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda finding: finding.doubt):
        best.setdefault(finding.cause.kind, finding)
    return tuple(best.values())


def _closeness(case: OpenCase, changes: list[Change], outcomes: list[Outcome]) -> Finding:
    """For a right answer, or a glyph without a label."""
    if case.predicted == UNREAD:
        raise WorkbenchError("It was not read")
    turning = [
        (change, outcome.predicted)
        for change, outcome in zip(changes, outcomes)
        if outcome.predicted not in (case.predicted, UNREAD)
    ]
    lead = _lead_in_words(case)
    if not turning:
        steady = f"None of {len(changes)} small changes turns it." if changes else ""
        return Finding(Cause(TURNS, f"{lead} {steady}".strip()))
    change, label = min(turning, key=lambda pair: pair[0].doubt)
    text = f"{lead} {change.remedy}, it would read as {case.classes[label]}."
    return Finding(Cause(TURNS, text), change=change)


def _lead_in_words(case: OpenCase) -> str:
    rival = runner_up_of(case.fitted, case.query, case.decision)
    if rival == UNREAD:
        return "No other class competed."
    name = case.classes[rival]
    ours = case.cost(case.predicted)
    theirs = case.cost(rival)
    if np.isnan(ours):
        margin = float(case.decision.margin[0])
        measure = f"it leads {name} by a margin of {margin:.2f}"
    else:
        margin = (theirs - ours) / max(theirs + ours, 1e-30)
        measure = f"{case.classes[case.predicted]} costs {ours:.3g}, and {name} costs {theirs:.3g}"
    if margin < 0:
        return f"It won by the vote: {measure}."
    return f"{'A close call' if margin < _CLOSE_CALL else 'A clear lead'}: {measure}."
