"""An evaluation as one HTML file that needs nothing else. Everything from the user is escaped."""

import base64
import json
import platform
from collections.abc import Callable, Iterable, Iterator
from html import escape
from importlib.metadata import version
from pathlib import Path

import numpy as np

import workbench_resources
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.evidence import Table
from workbench.core.progress import report
from workbench.core.result import Result
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.explaining.explanation import explain
from workbench.engine.explaining.subject import Subject
from workbench.engine.pipelines.stages import run_title
from workbench.figures.confusion import (
    UNREAD_NAME,
    class_table,
    confusion_figure,
    headline,
    percent,
    split_text,
)
from workbench.figures.model import FigurePage, ViewOptions, cell_text
from workbench.figures.pages import evidence_pages
from workbench.figures.sheets import samples_figure
from workbench.io.files import naming, replacing
from workbench.kinds import kind_named

Render = Callable[[FigurePage, tuple[int, int]], bytes]
"""A page, at a size, as PNG."""

EXPLAINED = 60
_PICTURED = 600
_ON_A_SHEET = 120
_UNFOLDED = 3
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


def write_report(result: Result, experiment: Experiment, path: Path, render: Render) -> None:
    """`experiment` has the result's data, pipeline and protocol; it explains the errors."""
    text = "\n".join(_parts(result, experiment, render))
    with naming(path), replacing(path) as stream:
        stream.write(text.encode())


def _parts(result: Result, experiment: Experiment, render: Render) -> Iterator[str]:
    title = escape(f"{run_title(result.spec)} on {result.data_name}")
    yield f"{_HEAD.read_text()}<title>{title}</title><h1>{title}</h1>"
    yield (
        f"<p><b>Accuracy {headline(result)}</b> with its 95 % interval: "
        f"{len(result.errors):,} errors in {result.count:,}, {escape(split_text(result))}.</p>"
    )
    if result.random_accuracy is not None:
        yield (
            "<p>A random split, which ignores what belongs together, "
            f"would claim {percent(result.random_accuracy, 2)}.</p>"
        )
    yield from (f"<p>{escape(note)}</p>" for note in result.notes[:20])
    side = min(1800, max(520, 22 * len(result.labels)))
    yield "<h2>Confusion</h2>" + _image(
        render(FigurePage("", [[confusion_figure(result, False, None)]]), (side + 60, side)),
        "Confusion matrix",
        side + 60,
    )
    yield _table(class_table(result)) + (_table(result.gate_table) if result.gate_table else "")
    yield from _errors(result, experiment, render)
    facts = {
        "Data": f"{result.data_name}, {len(experiment.dataset):,} samples",
        "Fingerprint": result.fingerprint,
        **{name.replace("_", " ").capitalize(): _setting(value) for name, value in result.protocol},
        "Python": platform.python_version(),
        **{package: version(package) for package in _PACKAGES},
    }
    yield "<h2>How to repeat it</h2>" + _table(Table((), tuple(facts.items())))
    if result.spec:
        pipeline = json.dumps(experiment.stages.in_full().plain(), indent=2, ensure_ascii=False)
        yield f"<h3>Pipeline</h3><pre>{escape(pipeline)}</pre>"


def _setting(value: object) -> str:
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _errors(result: Result, experiment: Experiment, render: Render) -> Iterator[str]:
    dataset = experiment.dataset
    names = np.array([*result.labels, UNREAD_NAME])
    errors = result.readings[~result.correct]
    errors = errors[np.argsort(-errors["margin"], kind="stable")]
    truths = names[errors["truth"]].tolist()
    answers = names[errors["predicted"]].tolist()
    positions = errors["index"].tolist()
    explained = min(EXPLAINED, len(errors)) if result.spec else 0
    order = "The most confident come first" if result.has_margins else "In the data set's order"
    yield f"<h2>Errors</h2><p>{order}; {explained:,} of {len(errors):,} are explained.</p>"
    for place, position in enumerate(positions[:explained]):
        report("Explaining the errors", place, explained)
        sample = f"#{position} {dataset.names[position]}"
        heading = f"{sample}: true {truths[place]}, read {answers[place]}"
        opening = "<details open>" if place < _UNFOLDED else "<details>"
        body = _explained(experiment, position, heading, render)
        yield f"{opening}<summary>{escape(heading)}</summary>{body}</details>"
    captions = [f"{truth}→{answer}" for truth, answer in zip(truths, answers)]
    for start in range(explained, min(len(errors), _PICTURED), _ON_A_SHEET):
        some = slice(start, start + _ON_A_SHEET)
        yield _sheet(dataset, positions[some], captions[some], render)
    files = dataset.names[positions].tolist()
    columns = {"Sample": positions, "File": files, "True": truths, "Read": answers}
    if result.has_margins:
        columns["Margin"] = errors["margin"].tolist()
    listing = _table(Table(tuple(columns), tuple(zip(*columns.values()))))
    yield f"<details><summary>All errors</summary>{listing}</details>"


def _explained(experiment: Experiment, position: int, heading: str, render: Render) -> str:
    try:
        explanation = explain(experiment, Subject.of(experiment.dataset, position))
    except WorkbenchError as problem:
        return f"<p>{escape(str(problem))}</p>"
    facts = [f"Margin {explanation.decision.margin[0]:.2f}"]
    for found in explanation.neighbours:
        if len(found.indices):
            nearest = f"#{found.indices[0]} at {found.costs[0]:.3g}"
            aside = "" if found.standing == "measured" else f" ({found.standing})"
            facts.append(f"nearest of {found.role} class {found.label}: {nearest}{aside}")
    text = escape("; ".join([*facts, *explanation.notes]))
    page = evidence_pages(explanation.evidence, ViewOptions())[0]
    return f"<p>{text}</p>{_image(render(page, (900, 440)), heading, 900)}"


def _sheet(dataset: Dataset, positions: list[int], captions: list[str], render: Render) -> str:
    kind = kind_named(dataset.kind)
    thumbnails = [kind.thumbnail(dataset.store[position]) for position in positions]
    sheet = samples_figure("Further errors, true→read", thumbnails, captions)
    return _image(render(FigurePage("", [[sheet]]), (900, 560)), "Further errors", 900)


def _image(png: bytes, description: str, width: int) -> str:
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img width="{width}" alt="{escape(description)}" src="{source}">'


def _table(table: Table) -> str:
    def line(tag: str, cells: Iterable[str | float]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell_text(cell))}</{tag}>" for cell in cells)

    body = line("th", table.columns) + "".join(line("td", row) for row in table.rows)
    return f"<table>{body}</table><p>{escape(table.caption)}</p>"
