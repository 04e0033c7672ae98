"""Why one glyph was read as it was."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from workbench.algorithms.dtw import DtwOptions
from workbench.algorithms.normalise import Steps
from workbench.core.dataset import ABSENT, Dataset
from workbench.core.decision import UNREAD, Decision
from workbench.core.errors import WorkbenchError
from workbench.core.evidence import Barcode, Evidence, PixelDifference, Projection, Votes
from workbench.core.page import UNKNOWN
from workbench.core.plugin import Glyph, Model, Queries, Question, batch_of
from workbench.core.series import Series
from workbench.core.wording import counted
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.explaining.neighbours import NOT_DECIDING, Neighbours, nearest_of_class
from workbench.engine.explaining.subject import Subject
from workbench.engine.pipelines.stages import NO_NUDGE, Stages
from workbench.engine.recognition.fitted import NO_PATH, Fitted
from workbench.kinds import Nudge
from workbench.plugin.alignment import align
from workbench.plugin.barcodes import barcode

_IS_A_REFERENCE = "This sample is itself a reference. It is left out of its own neighbours."
_NOT_OF_THE_ALPHABET = (
    "It reads as ?, being too unlike the references. This is only the nearest class."
)
_A_SIGN = "The finder read this as a sign, by its shape and place. This is only the nearest class."
_GATE_LIFTED = "But no admitted class fits, so the gate was lifted and all compete."


class Side(NamedTuple):
    """The match with one class's nearest reference."""

    role: str  # predicted, true or runner-up
    label: str
    cost: float
    evidence: Evidence


@dataclass(frozen=True)
class Explanation:
    subject: Subject
    glyph: Glyph
    steps: Steps
    classes: tuple[str, ...]
    decision: Decision  # of one query
    notes: tuple[str, ...]
    runner_up: str = ""
    neighbours: tuple[Neighbours, ...] = ()
    reference: Subject | None = None
    evidence: tuple[Evidence, ...] = ()
    sides: tuple[Side, ...] = ()  # the winner's and its rival's, where references decide
    author: str = ""  # the imported run whose answer this is; empty for the pipeline's own

    @property
    def predicted(self) -> str:
        """Empty if no class had a finite score."""
        winner = self.decision.predicted[0]
        return "" if winner == UNREAD else self.classes[winner]

    @property
    def ranking(self) -> list[int]:
        """The classes from best to worst."""
        order = self.decision.ranking[0].tolist()
        leaders = [self.classes.index(name) for name in (self.predicted, self.runner_up) if name]
        return list(dict.fromkeys([*leaders, *order]))


def explain(
    experiment: Experiment,
    subject: Subject,
    reference: Subject | None = None,
    nudge: Nudge = NO_NUDGE,
) -> Explanation:
    """`reference` is the glyph to compare with, by default the one that decided."""
    stages = experiment.stages
    dataset = experiment.dataset
    if subject.kind != dataset.kind:
        raise WorkbenchError(f"{dataset.name} holds {stages.kind.plural}, and this is not one")
    glyph, steps = stages.glyph(subject.sample, nudge)
    position = subject.position_in(dataset)
    fitted = model_that_reads(experiment, subject)
    query, notes = query_of(fitted, subject, glyph, position)
    decision = fitted.decide(query)
    if (decision.allowed != query.allowed).any():
        notes.append(_GATE_LIFTED)
        query = replace(query, allowed=decision.allowed)
    if reference is not None:
        of_class = f", class {reference.label}" if reference.label else ""
        notes.append(f"Compared with your choice: {reference.title}{of_class}.")
    found = Explanation(subject, glyph, steps, fitted.references.classes, decision, tuple(notes))
    if not found.predicted:
        reference = reference or Subject.of(dataset, fitted.members[0])
        evidence = compare(stages, glyph, reference, fitted.model)
        return replace(found, notes=(*notes, NO_PATH), reference=reference, evidence=evidence)
    found = _with_rivals(found, dataset, fitted, query)
    own = _evidence_of_the_model(found, dataset, fitted, query)
    if reference is not None:
        evidence = (*compare(stages, glyph, reference, fitted.model), *own)
        return replace(found, reference=reference, evidence=evidence)
    nearest = found.neighbours[0]
    if len(nearest.indices):
        reference = Subject.of(dataset, nearest.indices[0])
        pair = compare(stages, glyph, reference, fitted.model)
        own = (*own, *pair) if nearest.standing in NOT_DECIDING else (*pair, *own)
        found = replace(found, sides=_sides(found, dataset, fitted, pair[0]))
    deciding_first = sorted(own, key=lambda shown: shown.illustrates)
    return replace(found, reference=reference, evidence=tuple(deciding_first))


def _sides(
    found: Explanation, dataset: Dataset, fitted: Fitted, winners: Evidence
) -> tuple[Side, ...]:
    deciding = [some for some in found.neighbours if some.standing not in NOT_DECIDING]
    if len(deciding) < 2 or not len(deciding[1].indices) or winners.illustrates:
        return ()
    nearest = Subject.of(dataset, deciding[1].indices[0])
    rivals = compare(fitted.stages, found.glyph, nearest, fitted.model)[0]
    return tuple(
        Side(some.role, some.label, float(some.costs[0]), evidence)
        for some, evidence in zip(deciding, (winners, rivals))
    )


def model_that_reads(experiment: Experiment, subject: Subject) -> Fitted:
    position = subject.position_in(experiment.dataset)
    is_tested = subject.as_tested and position != ABSENT
    return experiment.model_for(position) if is_tested else experiment.model()


def _with_rivals(
    found: Explanation, dataset: Dataset, fitted: Fitted, query: Queries
) -> Explanation:
    """With the runner-up, and the neighbours of the winner and of the class that it beat."""
    classes = found.classes
    label = found.subject.label
    second = runner_up_of(fitted, query, found.decision)
    roles = {classes.index(found.predicted): "predicted"}
    if label in classes and label != found.predicted:
        roles[classes.index(label)] = "true"
    elif second != UNREAD:
        roles[second] = "runner-up"
    neighbours = []
    for rival, role in roles.items():
        places, costs, standing = nearest_of_class(fitted, query, found.decision, rival)
        positions = fitted.members[places]
        ids = dataset.ids[positions]
        neighbours.append(Neighbours(classes[rival], role, positions, ids, costs, standing))
    runner_up = "" if second == UNREAD else classes[second]
    return replace(found, runner_up=runner_up, neighbours=tuple(neighbours))


def runner_up_of(fitted: Fitted, query: Queries, decision: Decision) -> int:
    """Where the search met the winning class alone, it is the nearest other."""
    if decision.runner_up[0] != UNREAD:
        return int(decision.runner_up[0])
    others = query.allowed.copy()
    others[0, decision.predicted[0]] = False
    found = fitted.model.neighbours(replace(query, allowed=others), 1) if others.any() else None
    if found is None or not len(found[0]):
        return UNREAD
    return int(fitted.references.labels[found[0][0]])


def _evidence_of_the_model(
    found: Explanation, dataset: Dataset, fitted: Fitted, query: Queries
) -> tuple[Evidence, ...]:
    winner = found.classes.index(found.predicted)
    rival = found.classes.index(found.neighbours[-1].label)
    evidence = []
    for shown in fitted.model.explain(Question(found.glyph, query, winner, rival)):
        if isinstance(shown, Projection):
            shown = replace(shown, samples=fitted.members[shown.samples])
        elif isinstance(shown, Votes):
            positions = fitted.members[list(shown.samples)].tolist()
            thumbnails = [fitted.stages.kind.thumbnail(dataset.store[one]) for one in positions]
            shown = replace(shown, samples=tuple(positions), thumbnails=tuple(thumbnails))
        evidence.append(shown)
    return tuple(evidence)


def compare(
    stages: Stages, query: Glyph, reference: Subject, model: Model | None = None
) -> tuple[Evidence, ...]:
    """The classifier's own comparison of two glyphs, or failing that a plain one."""
    other, _ = stages.glyph(reference.sample)
    evidence = (model and model.compare(query, other)) or stages.classifier.compare(query, other)
    if isinstance(evidence, Evidence):
        return (evidence,)
    if evidence:
        return tuple(evidence)
    if isinstance(query.features, Series) or query.picture is None or other.picture is None:
        alignment = align(_as_series(query), _as_series(other), DtwOptions())
        return (replace(alignment, illustrates=True, radius_parameter=""),)
    pictures = (query.picture / 255, other.picture / 255)
    return (PixelDifference(*pictures, title="Reference", illustrates=True),)


def _as_series(glyph: Glyph) -> Series:
    if isinstance(glyph.features, Series):
        return glyph.features
    return Series(np.reshape(glyph.features, (-1, 1)))


def topology_of(
    stages: Stages, explanation: Explanation, complex_kind: str | None = None
) -> Barcode:
    """The barcode that the gate or the representation decided by, or else one to illustrate."""
    reference = explanation.reference
    picture = explanation.glyph.picture
    assert picture is not None
    raw = (explanation.subject.sample, reference.sample if reference else None)
    normalised = (picture, stages.glyph(reference.sample)[0].picture if reference else None)
    own = stages.gate.explain(*raw) if stages.gate else stages.representation.explain(*normalised)
    if own and complex_kind in (None, own.complex_kind):
        return own
    shown = barcode(*normalised, "cubical") if complex_kind == "cubical" else barcode(*raw)
    return replace(shown, illustrates=True)


def query_of(
    fitted: Fitted, subject: Subject, glyph: Glyph, position: int
) -> tuple[Queries, list[str]]:
    """The glyph as a batch of one, and what the user should know of how it is read."""
    gate = fitted.stages.gate
    signatures = None
    if gate:
        signatures = np.reshape(gate.signatures(subject.sample[None]), (1, -1))
    features = batch_of([glyph.features], fitted.stages.representation.makes)
    query = fitted.queries(features, signatures, np.array([position]))
    notes = list(fitted.notes)
    if subject.overruled:
        notes.insert(0, _NOT_OF_THE_ALPHABET if subject.overruled == UNKNOWN else _A_SIGN)
    ruled_out = fitted.model.ruled_out(query.features)
    if ruled_out is not None and ruled_out[0]:
        notes.append(f"The constraints leave no path to {counted(ruled_out[0], 'reference')}.")
    if query.itself[0] >= 0:
        notes.append(_IS_A_REFERENCE)
    if gate and fitted.gate_table and signatures is not None:
        signature = tuple(signatures[0].tolist())
        shut = np.array(fitted.references.classes)[~query.allowed[0]]
        if signature in fitted.gate_table.admitted:
            notes.append(
                f"{gate.signature_name} {signature} shut out {', '.join(shut) or 'no class'}."
            )
        else:
            notes.append(f"No class shows {gate.signature_name} {signature}, so all compete.")
    return query, notes
