"""What a cause shows when it is opened: the experiment, made again with all its evidence."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.core.counterfactuals import Change
from workbench.core.evidence import Evidence
from workbench.core.plugin import Glyph, Question
from workbench.engine.diagnosing.case import OpenCase
from workbench.engine.diagnosing.causes import Finding
from workbench.engine.explaining.explanation import compare
from workbench.engine.explaining.subject import Subject
from workbench.kinds import Thumbnail

_WITNESSES = 4  # of each class


@dataclass(frozen=True)
class Witness:
    position: int
    thumbnail: Thumbnail
    caption: str


@dataclass(frozen=True)
class Demonstration:
    text: str
    before: np.ndarray
    after: np.ndarray | None = None  # the changed sample, if the experiment changed it
    heading: str = ""  # of the witnesses
    witnesses: tuple[Witness, ...] = ()
    evidence: Evidence | None = None  # of the new reading


def demonstrate(case: OpenCase, finding: Finding) -> Demonstration:
    shown = Demonstration(finding.cause.text, case.sample)
    change = finding.change
    if change is None:
        return _with_neighbours(shown, case, Change("", ""))
    if change.sample is not None:
        shown = replace(shown, after=change.sample)
    elif len(change.relabelled):
        witnesses = tuple(
            _witness(case, one, f" {case.title_of(one)}") for one in change.relabelled
        )
        shown = replace(
            shown,
            heading="The suspect references, with their labels",
            witnesses=witnesses[: 2 * _WITNESSES],
        )
    elif change.features is None:
        shown = _with_neighbours(shown, case, change)
    return replace(shown, evidence=_new_evidence(case, change))


def _with_neighbours(shown: Demonstration, case: OpenCase, change: Change) -> Demonstration:
    witnesses = []
    for label in (case.predicted, case.truth):
        if label is not None and label >= 0:
            found = case.nearest(_WITNESSES, label, change.settings)
            pairs = zip(found.references.tolist(), found.costs.tolist())
            witnesses += [_witness(case, place, f": {cost:.3g}") for place, cost in pairs]
    return replace(shown, heading="The nearest of both classes", witnesses=tuple(witnesses))


def _witness(case: OpenCase, reference: int, aside: str = "") -> Witness:
    dataset = case.experiment.dataset
    position = int(case.fitted.members[reference])
    thumbnail = case.experiment.stages.kind.thumbnail(dataset.store[position])
    return Witness(position, thumbnail, f"{dataset.label(position)}{aside}")


def _new_evidence(case: OpenCase, change: Change) -> Evidence | None:
    """The match with the reference that now decides, or else the model's own first evidence."""
    model = case.model_after(change)
    glyph = case.glyph
    if change.sample is not None:
        glyph, _ = model.stages.glyph(change.sample)
    elif change.features is not None:
        glyph = Glyph(glyph.picture, change.features)
    query = case.queries_after([change], model)
    decision = model.decide(query)
    if decision.nearest[0] >= 0:
        reference = Subject.of(case.experiment.dataset, model.members[decision.nearest[0]])
        return compare(model.stages, glyph, reference, model.model)[0]
    question = Question(glyph, query, int(decision.predicted[0]), case.predicted)
    return next(iter(model.model.explain(question)), None)
