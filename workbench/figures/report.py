"""An evaluation as one HTML file that needs nothing else."""

import json
import platform
from collections.abc import Iterator
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np

import workbench_resources
from workbench.core.causes import Diagnosis
from workbench.core.errors import WorkbenchError
from workbench.core.evidence import Table
from workbench.core.findings import Audit
from workbench.core.progress import report
from workbench.core.result import Result
from workbench.engine.diagnosing.case import OpenCase
from workbench.engine.diagnosing.causes import verdict_on
from workbench.engine.diagnosing.survey import diagnose_errors
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.explaining.explanation import explain
from workbench.engine.explaining.subject import Subject
from workbench.engine.pipelines.stages import result_title
from workbench.figures import markup, report_findings
from workbench.figures.confusion import (
    MANY_CLASSES,
    class_table,
    classes_in_order,
    confusion_figure,
    headline,
    percent,
    read_names,
    split_text,
    worst_classes,
)
from workbench.figures.markup import Render, paragraph
from workbench.figures.model import FigurePage, ViewOptions
from workbench.figures.pages import evidence_pages
from workbench.figures.rivals import rivals_page
from workbench.figures.scores import NO_SCORES, calibration_figure, rejection_page, top_k_text
from workbench.figures.sheets import samples_figure
from workbench.io.files import naming, replacing
from workbench.kinds import kind_named

EXPLAINED = 60
_DIAGNOSED = 200
_LARGEST = 4_800_000  # bytes; pictures of errors are left out to stay below it
_ROOM_FOR_SHEETS = 0.25  # of what the rest leaves
_PICTURED = 600
_ON_A_SHEET = 120
_SHORT_LABEL = 4  # characters; two such labels fit under a thumbnail
_UNFOLDED = 3
_LISTED_CLASSES = 100
_LISTED_ERRORS = 2000
_LISTING_BYTES = 600_000
_PACKAGES = (
    "glyph-workbench",
    "numpy",
    "numba",
    "scipy",
    "scikit-learn",
    "opencv-python-headless",
    "pillow",
)
_HEAD = workbench_resources.ROOT / "report-head.html"


class Extras(NamedTuple):
    """What a report may carry beside its run."""

    notes: str = ""
    other: Result | None = None  # to compare with
    audit: Audit | None = None
    diagnosis: Diagnosis | None = None  # without one, the report finds the causes itself


def write_report(
    result: Result, experiment: Experiment, path: Path, render: Render, extras: Extras
) -> None:
    """`experiment` has the result's data, pipeline and protocol; it explains the errors."""
    errors = result.readings[~result.correct]
    errors = errors[np.argsort(-result.sureness(errors), kind="stable")]
    opening = list(_opening(result, experiment, render, extras))
    closing = [_listing(result, experiment, errors), *_how_to_repeat(result, experiment)]
    room = _LARGEST - _size_of([*opening, *closing])
    text = "\n".join([*opening, *_errors(result, experiment, errors, render, room), *closing])
    with naming(path), replacing(path) as stream:
        stream.write(text.encode(errors="backslashreplace"))


def _size_of(parts: list[str]) -> int:
    return sum(len(part.encode(errors="backslashreplace")) for part in parts)


def _opening(
    result: Result, experiment: Experiment, render: Render, extras: Extras
) -> Iterator[str]:
    dataset = experiment.dataset
    title = escape(f"{result_title(result)} on {result.data_name}")
    yield f"{_HEAD.read_text()}<title>{title}</title><h1>{title}</h1>"
    yield (
        f"<p><b>Accuracy {headline(result)}</b> with its 95 % interval: "
        f"{len(result.errors):,} errors in {result.count:,}, {escape(split_text(result))}.</p>"
    )
    if result.random_accuracy is not None:
        claim = percent(result.random_accuracy, 2)
        yield paragraph(
            f"A random split, which ignores what belongs together, would claim {claim}."
        )
    yield from map(paragraph, result.notes[:20])
    yield from report_findings.users_notes(extras.notes, dataset)
    yield from report_findings.findings(result, dataset, extras.audit, render)
    if len(result.errors):
        diagnosis = extras.diagnosis or _diagnosis_of_some(result, experiment)
        yield from report_findings.causes(diagnosis, len(result.errors), dataset, render)
    if extras.other:
        yield from report_findings.comparison(extras.other, result, dataset, render)
    yield from _confusion(result, render)
    yield from _scores(result, render)


def _diagnosis_of_some(result: Result, experiment: Experiment) -> Diagnosis:
    drawn = np.random.default_rng(0).permutation(result.errors)[:_DIAGNOSED]
    return diagnose_errors(result.narrowed(np.isin(result.readings["index"], drawn)), experiment)


def _confusion(result: Result, render: Render) -> Iterator[str]:
    count = len(result.labels)
    side = min(860, max(520, 22 * count))
    figure = confusion_figure(result, False, None, classes_in_order(result, count > MANY_CLASSES))
    yield "<h2>Confusion</h2>"
    if count > MANY_CLASSES:
        yield paragraph("Confusable classes are kept together.")
    yield markup.image(render, FigurePage("", [[figure]]), (side + 60, side), "Confusion matrix")
    if count <= _LISTED_CLASSES:
        yield markup.table(class_table(result))
    else:
        worst = markup.table(class_table(result, worst_classes(result)[:_LISTED_CLASSES]))
        yield markup.folded(f"The classes with the most errors, of {count:,}", worst)
    if result.gate_table:
        yield markup.table(result.gate_table)


def _scores(result: Result, render: Render) -> Iterator[str]:
    yield "<h2>Scores</h2>"
    if result.sure_by is None:
        yield paragraph(NO_SCORES)
        return
    figures = rejection_page(result).rows[0]
    if result.has_probabilities:
        figures.append(calibration_figure(result))
    yield markup.image(render, FigurePage("", [figures]), (450 * len(figures), 320), "Scores")
    yield paragraph(top_k_text(result))


def _how_to_repeat(result: Result, experiment: Experiment) -> Iterator[str]:
    facts = {
        "Data": f"{result.data_name}, {len(experiment.dataset):,} samples",
        "Fingerprint": result.fingerprint,
        **{name.replace("_", " ").capitalize(): _setting(value) for name, value in result.protocol},
        "Python": platform.python_version(),
        **{package: version(package) for package in _PACKAGES},
    }
    yield "<h2>How to repeat it</h2>" + markup.table(Table((), tuple(facts.items())))
    if result.spec:
        pipeline = json.dumps(experiment.stages.in_full().plain(), indent=2, ensure_ascii=False)
        yield f"<h3>Pipeline</h3><pre>{escape(pipeline)}</pre>"


def _setting(value: object) -> str:
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _listing(result: Result, experiment: Experiment, errors: np.ndarray) -> str:
    names = np.array(read_names(result), object)
    listed = errors[:_LISTED_ERRORS]
    columns = {
        "Sample": listed["index"].tolist(),
        "File": experiment.dataset.names[listed["index"]].tolist(),
        "True": names[listed["truth"]].tolist(),
        "Read": names[listed["predicted"]].tolist(),
    }
    if result.sure_by:
        columns[result.sure_by.capitalize()] = listed[result.sure_by].tolist()
    rows = tuple(zip(*columns.values()))
    while _size_of([body := markup.table(Table(tuple(columns), rows))]) > _LISTING_BYTES:
        rows = rows[: len(rows) // 2]
    if len(rows) == len(errors):
        return markup.folded("All errors", body)
    return markup.folded(f"The first {len(rows):,} errors; --table writes them all", body)


def _errors(
    result: Result, experiment: Experiment, errors: np.ndarray, render: Render, room: int
) -> list[str]:
    """As many as fit in `room` bytes."""
    room_to_explain = room * (1 - _ROOM_FOR_SHEETS) if len(errors) > EXPLAINED else room
    wanted = errors[:EXPLAINED] if result.spec else errors[:0]
    explained = _while_they_fit(_explanations(result, experiment, wanted, render), room_to_explain)
    others = errors[len(explained) : _PICTURED]
    sheets = _while_they_fit(
        _sheets(result, experiment, others, render), room - _size_of(explained)
    )
    order = f"The greatest {result.sure_by} comes first"
    if result.sure_by is None:
        order = "They came without scores, and are in the data set's order"
    share = f"; {len(explained):,} of {len(errors):,} are explained" if result.spec else ""
    heading = paragraph(f"{order}{share}.")
    return [f"<h2>Errors</h2>{heading}", *explained, *sheets]


def _while_they_fit(parts: Iterator[str], room: float) -> list[str]:
    taken = []
    for part in parts:
        room -= _size_of([part])
        if room < 0:
            break
        taken.append(part)
    return taken


def _explanations(
    result: Result, experiment: Experiment, errors: np.ndarray, render: Render
) -> Iterator[str]:
    names = read_names(result)
    for place, (position, truth, read) in enumerate(
        errors[["index", "truth", "predicted"]].tolist()
    ):
        report("Explaining the errors", place, len(errors))
        sample = f"#{position} {experiment.dataset.names[position]}"
        heading = f"{sample}: true {names[truth]}, read {names[read]}"
        body = _explained(result, experiment, position, heading, render)
        yield markup.folded(heading, body, is_open=place < _UNFOLDED)


def _explained(
    result: Result, experiment: Experiment, position: int, heading: str, render: Render
) -> str:
    try:
        explanation = explain(experiment, Subject.of(experiment.dataset, position))
        cause = verdict_on(OpenCase(experiment, explanation.subject)).findings[0].cause
    except WorkbenchError as problem:
        return paragraph(str(problem))
    facts = [f"Margin {explanation.decision.margin[0]:.2f}"]
    for found in explanation.neighbours:
        if len(found.indices):
            nearest = f"#{found.indices[0]} at {found.costs[0]:.3g}"
            aside = "" if found.standing == "measured" else f" ({found.standing})"
            facts.append(f"nearest of {found.role} class {found.label}: {nearest}{aside}")
    both = rivals_page(explanation.sides, ViewOptions())
    page = both or evidence_pages(explanation.evidence, ViewOptions())[0]
    picture = markup.image(render, page, (900, 440), heading)
    notes = [note for note in explanation.notes if note not in result.notes]
    return paragraph(cause.text) + paragraph("; ".join([*facts, *notes])) + picture


def _sheets(
    result: Result, experiment: Experiment, errors: np.ndarray, render: Render
) -> Iterator[str]:
    dataset = experiment.dataset
    kind = kind_named(dataset.kind)
    names = read_names(result)
    are_short = max(map(len, result.labels)) <= _SHORT_LABEL
    for start in range(0, len(errors), _ON_A_SHEET):
        some = errors[start : start + _ON_A_SHEET][["index", "truth", "predicted"]].tolist()
        thumbnails = [kind.thumbnail(dataset.store[position]) for position, _, _ in some]
        captions = [
            f"{names[truth]}→{names[read]}" if are_short else f"#{position}"
            for position, truth, read in some
        ]
        title = "Further errors, true→read" if are_short else "Further errors, as listed below"
        page = FigurePage("", [[samples_figure(title, thumbnails, captions)]])
        yield markup.image(render, page, (900, 560), "Further errors")
