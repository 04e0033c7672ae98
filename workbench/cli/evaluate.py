"""The command `evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli import common
from workbench.cli.common import (
    app,
    complain,
    complain_of,
    parsed,
    print_json,
    print_table,
    showing_progress,
)
from workbench.cli.layout import LayoutOptions, with_layout_options

if TYPE_CHECKING:
    from workbench.core.result import Result

_WIDEST_MATRIX = 30


@app.command()
@with_layout_options
def evaluate(
    layout: LayoutOptions,
    data: common.Data,
    test: Annotated[str | None, typer.Option(metavar="DATA", help="Test on this set.")] = None,
    pipeline: common.PipelineOption = None,
    settings: common.Settings = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score another model's answers instead.")
    ] = None,
    class_order: Annotated[
        str | None,
        typer.Option(metavar="natural|text|A,B,…", help="The order of scores that have no names."),
    ] = None,
    folds: common.Folds = None,
    groups: common.Groups = "auto",
    per_class: common.PerClass = None,
    limit: common.Limit = None,
    seed: common.Seed = 0,
    validation: Annotated[
        bool, typer.Option("--validation", help="Leave the test part out.")
    ] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a report.")
    ] = None,
    as_json: common.Json = False,
) -> None:
    """Score a pipeline on a set's test part, or by cross-validation; or score predictions."""
    from workbench.engine import api

    common.require_new(report, (".html", ".htm"))
    with showing_progress():
        dataset = api.load_dataset(data, test, **layout)
        result = api.evaluate(
            dataset, pipeline, settings=parsed(settings), folds=folds, groups=groups,
            per_class=per_class, limit=limit, seed=seed, validation=validation,
            predictions=predictions, class_order=class_order,
        )  # fmt: skip
    complain_of(result.notes)
    for index, reason in list(result.failures.items())[:10]:
        complain(f"sample {index} counts as an error: {reason}")
    if report:
        from workbench.gui.api import save_report

        common.draw_offscreen()
        with showing_progress():
            save_report(result, report)
    if as_json:
        print_json(result.to_json())
    else:
        _print_result(result)


def _print_result(result: "Result") -> None:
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
    shown = slice(None) if len(result.labels) <= _WIDEST_MATRIX else slice(0)
    rows = zip(result.labels, result.confusion.tolist(), result.recall, result.precision)
    print_table(
        [
            ["true \\ read", *result.labels[shown], "recall", "precision"],
            *(
                [label, *counts[shown], percent(recall), percent(precision)]
                for label, counts, recall, precision in rows
            ),
        ]
    )
    if table := result.gate_table:
        print()
        print_table([table.columns, *(map(cell_text, row) for row in table.rows)])
        print(table.caption)
