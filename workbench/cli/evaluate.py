"""The commands `evaluate` and `slices`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli import common, runs
from workbench.cli.common import (
    app,
    print_json,
    print_table,
    showing_progress,
)
from workbench.cli.layout import LayoutOptions, with_layout_options

if TYPE_CHECKING:
    from workbench.core.dataset import Dataset
    from workbench.core.result import Part, Result

_WIDEST_MATRIX = 30
_PAIRS = 10


@app.command()
@with_layout_options
@runs.with_run_options
def evaluate(
    layout: LayoutOptions,
    run: runs.RunOptions,
    data: common.Data,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Also score each value of this column.")
    ] = None,
    table: common.TableFile = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a report.")
    ] = None,
    notes: Annotated[str, typer.Option(metavar="TEXT", help="Your notes, for the report.")] = "",
    as_json: common.Json = False,
) -> None:
    """Score a pipeline on a set's test part, or by cross-validation; or a model, or predictions."""
    from workbench.io import sample_rows

    common.require_new(report, (".html", ".htm"))
    common.require_new(table, sample_rows.SUFFIXES, *runs.input_files(data, run, layout))
    with showing_progress():
        dataset = runs.loaded(data, run, layout)
        if by:
            _require_column(dataset, by)
        result = runs.evaluated(dataset, run)
        parts = result.by(by) if by else []
        if table:
            sample_rows.write_rows(result.table, table)
    runs.complain_about(result)
    if report:
        from workbench.gui.api import save_report

        common.draw_offscreen()
        with showing_progress():
            save_report(result, report, notes=notes)
    if as_json:
        print_json(result.to_json() | ({"by": [part.to_json() for part in parts]} if by else {}))
        return
    _print_result(result)
    if by:
        _print_parts(by, parts)


@app.command()
@with_layout_options
@runs.with_run_options
def slices(
    layout: LayoutOptions,
    run: runs.RunOptions,
    data: common.Data,
    as_json: common.Json = False,
) -> None:
    """Find the kinds of sample on which a pipeline, a model or predictions are much worse."""
    from workbench.engine import api

    with showing_progress():
        result = runs.evaluated(runs.loaded(data, run, layout), run)
        found = api.slices(result)
    runs.complain_about(result)
    if as_json:
        figures = {"accuracy": result.accuracy, "count": result.count}
        print_json(figures | {"slices": [one.to_json() for one in found]})
        return
    print(f"{len(result.errors):,} errors in {result.count:,}.")
    if not found:
        print("No slice is worse beyond chance.")
    for number, one in enumerate(found, 1):
        print(f"\n{number}. {one.text}\n   {one.count:,} samples where {one.where}")


def _require_column(dataset: Dataset, name: str) -> None:
    """Before the work, which may be long."""
    from workbench.engine.samples.conditions import require_columns
    from workbench.engine.samples.table import sample_table

    require_columns(sample_table(dataset).frame, [name])


def _print_parts(column: str, parts: list[Part]) -> None:
    from workbench.figures.confusion import percent

    rows = [
        (
            "(none)" if part.value is None else part.value,
            f"{part.tested:,}",
            percent(part.accuracy),
            " to ".join(map(percent, part.interval)),
        )
        for part in parts
    ]
    print()
    print_table([(column, "Tested", "Accuracy", "95 % interval"), *rows])


def _print_result(result: Result) -> None:
    from workbench.figures.confusion import accuracy_text, percent, split_text
    from workbench.figures.model import cell_text

    low, high = result.interval
    print(
        f"Accuracy {accuracy_text(result)} (95 % interval {percent(low)} to {percent(high)}), "
        f"{len(result.errors):,} errors in {result.count:,}, {split_text(result)}\n"
    )
    if result.random_accuracy is not None:
        claim = percent(result.random_accuracy, 2)
        print(f"A random split, which ignores what belongs together, would claim {claim}\n")
    is_narrow = len(result.labels) <= _WIDEST_MATRIX
    shown = slice(None) if is_narrow else slice(0)
    matrix = result.confusion.tolist() if is_narrow else [[]] * len(result.labels)
    rows = zip(result.labels, matrix, result.recall, result.precision)
    print_table(
        [
            ["true \\ read", *result.labels[shown], "recall", "precision"],
            *(
                [label, *counts, percent(recall), percent(precision)]
                for label, counts, recall, precision in rows
            ),
        ]
    )
    if not is_narrow and (pairs := result.confused[:_PAIRS]):
        print()
        print_table([("true", "read as", "errors"), *pairs], left=(0, 1))
    if table := result.gate_table:
        print()
        print_table([table.columns, *(map(cell_text, row) for row in table.rows)])
        print(table.caption)
