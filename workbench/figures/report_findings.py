"""The opening of a report: what was found, before any detail."""

from collections.abc import Iterator, Sequence
from html import escape

import numpy as np

from workbench.core.causes import Diagnosis
from workbench.core.columns import NOTE
from workbench.core.dataset import ABSENT, Dataset
from workbench.core.decision import UNREAD
from workbench.core.evidence import Table
from workbench.core.findings import Audit
from workbench.core.result import Result
from workbench.core.wording import counted, listed
from workbench.engine.analysis.comparison import compare_results
from workbench.engine.analysis.slices import find_slices
from workbench.engine.pipelines.stages import result_title
from workbench.engine.samples.table import sample_table
from workbench.figures import markup
from workbench.figures.causes import count_table, fix_table
from workbench.figures.confusion import headline, pair_table, read_names, worst_cells
from workbench.figures.markup import Render, paragraph
from workbench.figures.model import FigurePage
from workbench.figures.sheets import samples_figure
from workbench.kinds import kind_named

_PAIRS = 10
_PICTURED_PAIRS = 5
_IN_A_STRIP = 10
_MOST_NOTES = 200


def findings(
    result: Result, dataset: Dataset, audit: Audit | None, render: Render
) -> Iterator[str]:
    yield "<h2>What was found</h2>"
    if not len(result.errors):
        yield paragraph("No sample was misread.")
        return
    yield from _pairs(result, dataset, render)
    yield from _slices(result, dataset)
    yield from _suspects(result, dataset, audit, render)


def _strip(
    dataset: Dataset, title: str, positions: Sequence[int], captions: Sequence[str], render: Render
) -> str:
    """The first few of these samples in one row."""
    kind = kind_named(dataset.kind)
    thumbnails = [kind.thumbnail(dataset.store[position]) for position in positions[:_IN_A_STRIP]]
    figure = samples_figure(title, thumbnails, captions[:_IN_A_STRIP], _IN_A_STRIP)
    return markup.image(render, FigurePage("", [[figure]]), (900, 135), title)


def _pairs(result: Result, dataset: Dataset, render: Render) -> Iterator[str]:
    yield "<h3>The worst pairs</h3>" + markup.table(pair_table(result, _PAIRS))
    names = read_names(result)
    for cell in worst_cells(result, _PICTURED_PAIRS):
        classes = [names[cell.truth], names[cell.predicted]]
        known = [label for label in classes if label in dataset.examples]
        errors = result.cell(cell.truth, cell.predicted)["index"].tolist()
        positions = [*(dataset.examples[label] for label in known), *errors]
        captions = [*("true class", "read class")[: len(known)], *(f"#{k}" for k in errors)]
        yield _strip(dataset, f"True {classes[0]}, read {classes[1]}", positions, captions, render)


def causes(diagnosis: Diagnosis, errors: int, dataset: Dataset, render: Render) -> Iterator[str]:
    """The diagnosis may be of only some of the run's errors."""
    yield "<h2>Causes</h2>"
    examined = len(diagnosis.errors)
    which = "each error" if examined == errors else f"{examined:,} errors, drawn at random"
    yield paragraph(f"The first cause of {which}. Each was found by reading the sample again.")
    yield markup.table(count_table(diagnosis))
    for kind in diagnosis.counts:
        positions = diagnosis.positions_of(kind)
        yield _strip(dataset, kind, positions, [f"#{k}" for k in positions], render)
    if diagnosis.fixes:
        yield "<h3>Fixes</h3>" + paragraph(diagnosis.validation)
        yield markup.table(fix_table(diagnosis.fixes))


def _slices(result: Result, dataset: Dataset) -> Iterator[str]:
    yield "<h3>Slices</h3>"
    slices = find_slices(result, sample_table(dataset, result))
    if not slices:
        yield paragraph("No kind of sample is read worse beyond chance.")
    for one in slices:
        where = f"{one.count:,} samples where <code>{escape(one.where)}</code>"
        yield f"<p><b>{escape(one.text)}.</b><br>{where}</p>"


def _suspects(
    result: Result, dataset: Dataset, audit: Audit | None, render: Render
) -> Iterator[str]:
    yield "<h3>Suspects</h3>"
    if audit:
        positions = dataset.positions_of(audit.ids[[one.index for one in audit.suspects]]).tolist()
        doubts = [
            (position, one.label, one.suggested)
            for position, one in zip(positions, audit.suspects)
            if position != ABSENT and dataset.label(position) == one.label
        ]
        source = f"The audit by {audit.pipeline} doubts {counted(len(doubts), 'label')}."
    elif result.sure_by:
        errors = result.readings[~result.correct & (result.readings["predicted"] != UNREAD)]
        surest = errors[np.argsort(-result.sureness(errors), kind="stable")][:_IN_A_STRIP]
        doubts = [
            (position, result.labels[truth], result.labels[read])
            for position, truth, read in surest[["index", "truth", "predicted"]].tolist()
        ]
        source = "No audit was made. These are the labels that this run contradicts most surely."
    else:
        doubts = []
        source = "No audit was made, and these predictions have no scores to rank suspects by."
    yield paragraph(source)
    if doubts:
        rows = tuple(doubts[:_IN_A_STRIP])
        positions = [position for position, _, _ in rows]
        yield _strip(dataset, "Suspects", positions, [f"#{k}" for k in positions], render)
        yield markup.table(Table(("Sample", "Label", "Suggested"), rows))


def users_notes(notes: str, dataset: Dataset) -> Iterator[str]:
    """Those on the whole, and those on single samples."""
    column = dataset.columns.get(NOTE)
    noted = (
        [] if column is None or column.dtype != object else np.flatnonzero(column != "").tolist()
    )
    if notes.strip() or noted:
        yield "<h2>Notes</h2>"
    if notes.strip():
        yield f'<p class="notes">{escape(notes.strip())}</p>'
    if noted and column is not None:
        samples: dict[str, list[str]] = {}
        for position in noted:
            samples.setdefault(column[position], []).append(f"#{position}")
        for note, numbers in list(samples.items())[:_MOST_NOTES]:
            yield paragraph(f"{listed(numbers, 10)}: {note[:1000]}")


def comparison(other: Result, result: Result, dataset: Dataset, render: Render) -> Iterator[str]:
    found = compare_results(other, result)
    yield "<h2>Comparison</h2>"
    rows = tuple(
        (side, result_title(run), run.count, headline(run))
        for side, run in (("A", other), ("B", result))
    )
    yield markup.table(Table(("Run", "Name", "Tested", "Accuracy"), rows))
    yield paragraph(f"{found.verdict} Both misread {len(found.both_wrong):,}.")
    for title, places in (("B fixed", found.fixed), ("B broke", found.broke)):
        positions = found.indices[places].tolist()
        if positions:
            yield _strip(dataset, title, positions, [f"#{k}" for k in positions], render)
