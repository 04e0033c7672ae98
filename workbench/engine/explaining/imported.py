"""One answer of a model that cannot be asked again, beside references that look like the sample."""

from dataclasses import replace

import numpy as np

from workbench.core.result import Result
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.evaluation.imported import answer_of
from workbench.engine.explaining.explanation import Explanation, compare, query_of
from workbench.engine.explaining.neighbours import Neighbours, look_alikes
from workbench.engine.explaining.subject import Subject
from workbench.engine.pipelines.stages import result_title, run_title


def explain_imported(
    experiment: Experiment, result: Result, subject: Subject, reference: Subject | None = None
) -> Explanation | None:
    """None if the run has no answer for this subject. The experiment only finds the references."""
    rows = np.flatnonzero(result.ids[result.readings["index"]] == subject.id)
    if not len(rows):
        return None
    dataset = experiment.dataset
    glyph, _ = experiment.stages.glyph(subject.sample)
    fitted = experiment.model()
    query, _ = query_of(fitted, subject, glyph, subject.position_in(dataset))
    title = result_title(result)
    note = (
        f"This is the answer of {title}. The references were found by {run_title(experiment.spec)}."
    )
    decision = answer_of(result, rows[0])
    found = Explanation(subject, glyph, [], result.labels, decision, (note,), author=title)
    runner_up = [*result.labels, ""][result.readings["runner_up"][rows[0]]]
    roles = {found.predicted: "predicted"}
    if subject.label and subject.label != found.predicted:
        roles[subject.label] = "true"
    else:
        roles.setdefault(runner_up, "runner-up")
    neighbours = []
    for label, role in roles.items():
        if label:
            positions, costs = look_alikes(fitted, query, label)
            ids = dataset.ids[positions]
            neighbours.append(Neighbours(label, role, positions, ids, costs, "illustration"))
    nearest = [position for some in neighbours for position in some.indices[:1]]
    reference = reference or Subject.of(dataset, [*nearest, fitted.members[0]][0])
    pair = compare(experiment.stages, glyph, reference)
    evidence = tuple(replace(shown, illustrates=True) for shown in pair)
    return replace(
        found,
        runner_up=runner_up,
        neighbours=tuple(neighbours),
        reference=reference,
        evidence=evidence,
    )
