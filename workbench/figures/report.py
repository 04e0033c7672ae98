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
from workbench.core.errors import WorkbenchError
from workbench.core.evidence import Table
from workbench.core.progress import report
from workbench.core.result import Result
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.explaining.explanation import Subject, explain
from workbench.engine.pipelines.stages import run_title
from workbench.figures.confusion import (
    UNREAD_NAME,
    class_table,
    confusion_figure,
    headline,
    percent,
)
from workbench.figures.model import FigurePage, ViewOptions, cell_text
from workbench.figures.pages import evidence_pages
from workbench.figures.sheets import samples_figure
from workbench.io.files import naming, replacing

Render = Callable[[FigurePage, tuple[int, int]], bytes]
"""A page, at a size, as PNG."""

EXPLAINED = 60
_PICTURED = 600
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
        f"{len(result.errors):,} errors in {result.count:,}, {result.split} split.</p>"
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
        **{
            name.replace("_", " ").capitalize(): str(value).lower()
            if value in (None, False)
            else value
            for name, value in result.protocol
            if name != "seed"
        },
        "Seed": result.protocol.seed,
        "Python": platform.python_version(),
        **{package: version(package) for package in _PACKAGES},
    }
    yield "<h2>How to repeat it</h2>" + _table(Table((), tuple(facts.items())))
    if result.spec:
        pipeline = json.dumps(experiment.stages.in_full().plain(), indent=2, ensure_ascii=False)
        yield f"<h3>Pipeline</h3><pre>{escape(pipeline)}</pre>"


def _errors(result: Result, experiment: Experiment, render: Render) -> Iterator[str]:
    errors, names, dataset = (
        result.readings[~result.correct],
        [*result.labels, UNREAD_NAME],
        experiment.dataset,
    )
    errors = errors[np.argsort(-errors["margin"], kind="stable")]
    explained = errors[:EXPLAINED] if result.spec else errors[:0]
    yield (
        "<h2>Errors</h2><p>The most confident come first; "
        f"{len(explained):,} of {len(errors):,} are explained.</p>"
    )
    for done, error in enumerate(explained):
        report("Explaining the errors", done, len(explained))
        index = int(error["index"])
        heading = (
            f"#{index} {dataset.names[index]}: true "
            f"{names[error['truth']]}, read {names[error['predicted']]}"
        )
        yield f"<details{' open' * (done < 3)}><summary>{escape(heading)}</summary>"
        try:
            explanation = explain(experiment, Subject.of(dataset, index))
        except WorkbenchError as problem:
            yield f"<p>{escape(str(problem))}</p></details>"
            continue
        margin = f"Margin {error['margin']:.2f}"
        nearest = [
            f"nearest of {n.role} class {n.label}: #{n.indices[0]} at {n.costs[0]:.3g}"
            for n in explanation.neighbours
            if len(n.indices)
        ]
        yield f"<p>{escape('; '.join([margin, *nearest, *explanation.notes]))}</p>"
        yield (
            _image(
                render(evidence_pages(explanation.evidence, ViewOptions())[0], (900, 440)),
                heading,
                900,
            )
            + "</details>"
        )
    rest = errors[len(explained) : _PICTURED]
    for start in range(0, len(rest), 120):
        some = rest[start : start + 120]
        captions = [f"{names[error['truth']]}→{names[error['predicted']]}" for error in some]
        sheet = samples_figure(
            "Further errors, true→read", list(dataset.samples[some["index"]]), captions
        )
        yield _image(render(FigurePage("", [[sheet]]), (900, 560)), "Further errors", 900)
    rows = tuple(
        (
            int(e["index"]),
            str(dataset.names[e["index"]]),
            names[e["truth"]],
            names[e["predicted"]],
            float(e["margin"]),
        )
        for e in errors
    )
    listing = _table(Table(("Sample", "File", "True", "Read", "Margin"), rows))
    yield f"<details><summary>All errors</summary>{listing}</details>"


def _image(png: bytes, description: str, width: int) -> str:
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<img width="{width}" alt="{escape(description)}" src="{source}">'


def _table(table: Table) -> str:
    def line(tag: str, cells: Iterable[str | float]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell_text(cell))}</{tag}>" for cell in cells)

    body = line("th", table.columns) + "".join(line("td", row) for row in table.rows)
    return f"<table>{body}</table><p>{escape(table.caption)}</p>"
