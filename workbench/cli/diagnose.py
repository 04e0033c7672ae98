"""The command `diagnose`."""

from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli import common, runs
from workbench.cli.common import app, complain_of, print_json, print_table, showing_progress
from workbench.cli.layout import LayoutOptions, with_layout_options
from workbench.core.wording import listed

if TYPE_CHECKING:
    from workbench.core.causes import Diagnosis

_LISTED = 30


@app.command()
@with_layout_options
@runs.with_run_options
def diagnose(
    layout: LayoutOptions,
    run: runs.RunOptions,
    data: common.Data,
    fixes: Annotated[
        bool, typer.Option(help="Try fixes. Each takes about as long as an evaluation.")
    ] = True,
    table: common.TableFile = None,
    as_json: common.Json = False,
) -> None:
    """Find each error's cause by experiment, and try fixes on a part of the references."""
    from workbench.engine.diagnosing.fixes import with_fixes
    from workbench.engine.diagnosing.survey import diagnose_errors, experiment_behind
    from workbench.io import sample_rows

    common.require_new(table, sample_rows.SUFFIXES, *runs.input_files(data, run, layout))
    with showing_progress():
        result = runs.evaluated(runs.loaded(data, run, layout), run)
        experiment = experiment_behind(result)
        diagnosis = diagnose_errors(result, experiment)
        if table:
            sample_rows.write_rows(diagnosis.table, table)
    runs.complain_about(result)
    complain_of(diagnosis.notes)
    if not as_json:
        print(f"{len(result.errors):,} errors in {result.count:,}.")
        _print_causes(diagnosis)
    if fixes and result.spec:
        with showing_progress():
            diagnosis = with_fixes(diagnosis, experiment)
    if as_json:
        print_json({"accuracy": result.accuracy, "count": result.count} | diagnosis.to_json())
    elif diagnosis.validation:
        _print_fixes(diagnosis)


def _print_causes(diagnosis: Diagnosis) -> None:
    if not diagnosis.errors:
        return
    print()
    print_table([("Cause", "Errors"), *diagnosis.counts.items()])
    print()
    rows = [
        (f"#{error.index}", f"{error.truth}→{error.predicted or 'none'}", error.causes[0].text)
        for error in diagnosis.errors[:_LISTED]
    ]
    print_table(rows, left=(0, 1, 2))
    if len(diagnosis.errors) > _LISTED:
        print(f"… and {len(diagnosis.errors) - _LISTED:,} more; --json lists them all")
    print(flush=True)


def _print_fixes(diagnosis: Diagnosis) -> None:
    from workbench.figures.causes import fix_table

    print(diagnosis.validation)
    if diagnosis.fixes:
        table = fix_table(diagnosis.fixes)
        options = [
            " ".join(f"--set {option}" for option in fix.options)
            or f"{fix.title}: {listed([f'#{position}' for position in fix.excluded], 8)}"
            for fix in diagnosis.fixes
        ]
        rows = [(*row[1:], text) for row, text in zip(table.rows, options)]
        print()
        print_table([(*table.columns[1:], "Change"), *rows], left=(len(table.columns) - 1,))
