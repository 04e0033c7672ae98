"""The command `check`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli import common
from workbench.cli.common import app, complain, print_json, print_table, showing_progress
from workbench.cli.layout import LayoutOptions, with_layout_options
from workbench.cli.read import Train, reader_of
from workbench.core.errors import WorkbenchError


@app.command()
@with_layout_options
def check(
    layout: LayoutOptions,
    truth: Annotated[
        Path, typer.Argument(metavar="COCO.json", help="Pages with their true boxes.")
    ],
    pipeline: common.PipelineOption = None,
    train: Train = None,
    settings: common.Settings = None,
    show: Annotated[
        str | None, typer.Option(metavar="OUTCOME", help="List the cases of one count.")
    ] = None,
    as_json: common.Json = False,
) -> None:
    """Read pages whose true boxes are known; tell the finder's faults from the pipeline's."""
    from workbench.engine.pages.checking import OUTCOMES, checked_pages
    from workbench.io.pages.coco import open_coco

    if show not in (None, *OUTCOMES):
        raise WorkbenchError(f"--show takes one of: {', '.join(OUTCOMES)}")
    failures: list[WorkbenchError] = []
    with showing_progress():
        coco = open_coco(truth)
        common.complain_of(coco.notes)
        reader = reader_of(pipeline, train, settings, layout)
        checked = list(checked_pages(reader, coco, failures.append))
    common.complain_of([str(failure) for failure in failures])
    if not checked:
        raise WorkbenchError(f"{truth}: none of its pictures could be read")
    cases: list[dict[str, Any]] = [
        {"file": page.file, "page": page.page, **case.to_json()}
        for page, its_cases in checked
        for case in its_cases
    ]
    counts = {outcome: sum(case["outcome"] == outcome for case in cases) for outcome in OUTCOMES}
    right = sum(all(case.outcome == "right" for case in its_cases) for _, its_cases in checked)
    if as_json:
        faults = [case for case in cases if case["outcome"] != "right"]
        print_json({"pages": len(checked), "right_pages": right, "counts": counts, "cases": faults})
    elif show:
        _print_cases([case for case in cases if case["outcome"] == show])
    else:
        print(f"{right:,} of {len(checked):,} pages are wholly right\n")
        print_table([(name, f"{counts[name]:,}", OUTCOMES[name]) for name in OUTCOMES], (0, 2))
    raise typer.Exit(1 if failures else 0)


def _print_cases(cases: list[dict[str, Any]]) -> None:
    if not cases:
        complain("There is no such case")
        return
    heads = ("file", "page", "box", "truth", "reading")
    print_table([heads, *([case[head] for head in heads] for case in cases)], range(len(heads)))
