"""Why one glyph was read as it was."""

from dataclasses import dataclass, field, replace

import numpy as np

from workbench.algorithms.dtw import DtwOptions, dtw_matrix
from workbench.algorithms.normalise import Steps
from workbench.core.dataset import Dataset
from workbench.core.evidence import Barcode, Evidence, PixelDifference, Projection
from workbench.core.plugin import Glyph, Queries, Question, Scores, as_vectors, batch_of
from workbench.core.result import UNREAD
from workbench.core.series import Series, SeriesBatch
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pipelines.stages import NO_NUDGE, Nudge, Stages
from workbench.engine.recognition.fitted import NO_PATH, Fitted, ranked
from workbench.plugin.alignment import align
from workbench.plugin.barcodes import barcode

NEIGHBOURS_SHOWN = 6


@dataclass(frozen=True, eq=False)
class Subject:
    """A glyph to explain or to compare with: a sample of the data set, or any other."""

    sample: np.ndarray
    title: str
    label: str = ""
    index: int | None = None

    @classmethod
    def of(cls, dataset: Dataset, index: int) -> "Subject":
        return cls(dataset.samples[index], f"#{index}", dataset.label(index), int(index))


@dataclass(frozen=True)
class Neighbours:
    label: str
    role: str  # predicted, true or runner-up
    indices: np.ndarray
    costs: np.ndarray
    decided: bool  # False where they only illustrate


@dataclass(frozen=True)
class Explanation:
    subject: Subject
    glyph: Glyph
    steps: Steps
    classes: tuple[str, ...]
    scores: Scores  # one row
    allowed: np.ndarray
    reading: np.ndarray  # one READING
    predicted: str = ""  # empty if no class had a finite score
    runner_up: str = ""
    neighbours: tuple[Neighbours, ...] = ()
    reference: Subject | None = None
    evidence: tuple[Evidence, ...] = ()
    notes: list[str] = field(default_factory=list)

    @property
    def ranking(self) -> list[int]:
        """The classes from best to worst."""
        order = ranked(self.scores, self.allowed[None])[0][0].tolist()
        return sorted(
            order,
            key=lambda k: (self.classes[k] != self.predicted, self.classes[k] != self.runner_up),
        )


def explain(
    experiment: Experiment,
    subject: Subject,
    reference: Subject | None = None,
    nudge: Nudge = NO_NUDGE,
) -> Explanation:
    """`reference` is the glyph to compare with, by default the one that decided."""
    stages, dataset = experiment.stages, experiment.dataset
    glyph, steps = stages.glyph(subject.sample, nudge)
    fitted = experiment.model_for(subject.index)
    query, notes = _query(fitted, subject, glyph)
    gated = not query.allowed.all()
    scores = fitted.model.score(query)
    (reading,) = fitted.decide(query, scores)
    if gated and query.allowed.all():
        scores = fitted.model.score(query)
        notes.append("But no admitted class fits, so the gate was lifted and all compete.")
    classes = fitted.references.classes
    result = Explanation(
        subject, glyph, steps, classes, scores, query.allowed[0], reading, notes=notes
    )
    if reading["predicted"] == UNREAD:
        notes.append(NO_PATH)
        reference = reference or Subject.of(dataset, fitted.members[0])
        return replace(result, reference=reference, evidence=compare(stages, glyph, reference))
    winner = int(np.searchsorted(fitted.class_of, reading["predicted"]))
    second = _runner_up(fitted, query, reading, winner)
    runner_up = "" if second is None else classes[second]
    roles = {winner: "predicted"}
    if subject.label in classes and subject.label != classes[winner]:
        roles[classes.index(subject.label)] = "true"
    elif second is not None:
        roles[second] = "runner-up"
    neighbours = tuple(_neighbours(fitted, query, label, role) for label, role in roles.items())
    evidence = list(fitted.model.explain(Question(glyph, query, winner, list(roles)[-1])))
    evidence = [
        replace(e, samples=fitted.members[e.samples]) if isinstance(e, Projection) else e
        for e in evidence
    ]
    asked_for = reference is not None
    if reference is not None:
        notes.append(
            "Compared with your choice: "
            f"{reference.title}{f', class {reference.label}' * bool(reference.label)}."
        )
    if reference is None and len(neighbours[0].indices):
        nearest = reading["nearest"] if reading["nearest"] >= 0 else neighbours[0].indices[0]
        reference = Subject.of(dataset, nearest)
    if reference is not None:
        pair = compare(stages, glyph, reference)
        evidence = [*pair, *evidence] if asked_for or neighbours[0].decided else [*evidence, *pair]
    if not asked_for:
        evidence.sort(key=lambda shown: shown.illustrates)
    return replace(
        result, predicted=classes[winner], runner_up=runner_up, neighbours=neighbours,
        reference=reference, evidence=tuple(evidence),
    )  # fmt: skip


def compare(stages: Stages, query: Glyph, reference: Subject) -> tuple[Evidence, ...]:
    """The classifier's own comparison of two glyphs, or failing that a plain one."""
    other = stages.glyph(reference.sample)[0]
    if evidence := stages.classifier.compare(query, other):
        return (evidence,) if isinstance(evidence, Evidence) else tuple(evidence)
    if isinstance(query.features, Series) or query.picture is None or other.picture is None:
        ours, theirs = (
            features if isinstance(features, Series) else Series(np.reshape(features, (-1, 1)))
            for features in (query.features, other.features)
        )
        return (replace(align(ours, theirs, DtwOptions()), illustrates=True, radius_parameter=""),)
    return (
        PixelDifference(
            query.picture / 255, other.picture / 255, title="Reference", illustrates=True
        ),
    )


def topology_of(
    stages: Stages, explanation: Explanation, complex_kind: str | None = None
) -> Barcode:
    """The barcode that the gate or the representation decided by, or else one to illustrate."""
    reference, picture = explanation.reference, explanation.glyph.picture
    assert picture is not None
    raw = (explanation.subject.sample, reference.sample if reference else None)
    normalised = (picture, stages.glyph(reference.sample)[0].picture if reference else None)
    own = stages.gate.explain(*raw) if stages.gate else stages.representation.explain(*normalised)
    if own and complex_kind in (None, own.complex_kind):
        return own
    shown = barcode(*normalised, "cubical") if complex_kind == "cubical" else barcode(*raw)
    return replace(shown, illustrates=True)


def _query(fitted: Fitted, subject: Subject, glyph: Glyph) -> tuple[Queries, list[str]]:
    notes, signatures, gate = list(fitted.notes), None, fitted.stages.gate
    places = np.flatnonzero(fitted.members == (-1 if subject.index is None else subject.index))
    if len(places):
        notes.append("This sample is itself a reference. It is left out of its own neighbours.")
    if gate and fitted.gate_table:
        signature = tuple(np.ravel(gate.signatures(subject.sample[None])).tolist())
        signatures, admitted = np.array([signature]), fitted.gate_table.admitted.get(signature)
        if admitted is None:
            notes.append(f"No class shows {gate.signature_name} {signature}, so all compete.")
        else:
            shut = [name for name, let_in in zip(fitted.references.classes, admitted) if not let_in]
            notes.append(
                f"{gate.signature_name} {signature} shut out {', '.join(shut) or 'no class'}."
            )
    features = batch_of([glyph.features], fitted.stages.representation.makes)
    return fitted.queries(features, signatures, int(places[0]) if len(places) else -1), notes


def _runner_up(fitted: Fitted, query: Queries, reading: np.ndarray, winner: int) -> int | None:
    if reading["runner_up"] != UNREAD:
        return int(np.searchsorted(fitted.class_of, reading["runner_up"]))
    others = query.allowed & (np.arange(len(fitted.class_of)) != winner)
    found = fitted.model.neighbours(replace(query, allowed=others), 1) if others.any() else None
    return int(fitted.references.labels[found[0][0]]) if found and len(found[0]) else None


def _neighbours(fitted: Fitted, query: Queries, label: int, role: str) -> Neighbours:
    only = replace(query, allowed=(np.arange(len(fitted.class_of)) == label)[None])
    found = fitted.model.neighbours(only, NEIGHBOURS_SHOWN)
    places, costs = found or _nearest_in_features(fitted, query, label)
    name = fitted.references.classes[label]
    return Neighbours(name, role, fitted.members[places], costs, found is not None)


def _nearest_in_features(
    fitted: Fitted, query: Queries, label: int
) -> tuple[np.ndarray, np.ndarray]:
    places = np.flatnonzero(fitted.references.labels == label)
    places = places[places != query.itself[0]]
    if not len(places):
        return places, np.empty(0)
    theirs = fitted.references.features[places]
    if isinstance(theirs, SeriesBatch):
        costs = dtw_matrix(query.features, theirs)[0]
    else:
        gaps = as_vectors(theirs) - as_vectors(query.features)
        costs = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
    order = costs.argsort()[:NEIGHBOURS_SHOWN]
    return places[order], costs[order]
