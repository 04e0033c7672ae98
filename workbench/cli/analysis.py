"""The commands `audit` and `sweep`."""

from typing import Annotated

import typer

from workbench.cli import common
from workbench.cli.common import (
    app,
    complain_of,
    parsed,
    print_json,
    print_table,
    showing_progress,
)
from workbench.cli.layout import LayoutOptions, with_layout_options
from workbench.core.errors import WorkbenchError

_LISTED = 30


@app.command()
@with_layout_options
def audit(
    layout: LayoutOptions,
    data: common.Data,
    pipeline: common.PipelineOption = None,
    settings: common.Settings = None,
    model: common.Model = None,
    predictions: common.Predictions = None,
    class_order: common.ClassOrder = None,
    groups: common.Groups = "auto",
    seed: common.Seed = 0,
    as_json: common.Json = False,
) -> None:
    """Find likely wrong labels, duplicates and outliers."""
    from workbench.engine import api

    with showing_progress():
        dataset = api.load_dataset(data, **layout)
        found = api.audit(
            dataset,
            pipeline,
            settings=parsed(settings),
            groups=groups,
            seed=seed,
            model=model,
            predictions=predictions,
            class_order=class_order,
        )
    complain_of(list(dict.fromkeys([*dataset.notes, *found.notes])))
    if as_json:
        print_json(found.to_json())
        return
    print(
        f"{len(found.suspects):,} suspects, {len(found.groups):,} groups of "
        f"copies, {len(found.outliers):,} outliers; --json lists them all\n"
    )
    rows = [
        (
            s.index,
            s.label,
            s.suggested,
            f"{s.score:.2f}",
            " ".join(map(str, s.neighbours)),
            dataset.names[s.index],
        )
        for s in found.suspects[:_LISTED]
    ]
    print_table(
        [("Sample", "Label", "Suggested", "Score", "Contradicted by", ""), *rows], left=(4, 5)
    )


@app.command()
@with_layout_options
def sweep(
    layout: LayoutOptions,
    data: common.Data,
    vary: Annotated[
        list[str],
        typer.Option(
            metavar="NAME=VALUES", help="Such as classifier.radius=0:12:2 or per_class=1,10,100."
        ),
    ],
    pipeline: common.PipelineOption = None,
    settings: common.Settings = None,
    folds: common.Folds = None,
    groups: common.Groups = "auto",
    per_class: common.PerClass = None,
    limit: common.Limit = None,
    seed: common.Seed = 0,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
    ] = None,
    as_json: common.Json = False,
) -> None:
    """Accuracy and time against one parameter, on validation folds. It resumes if interrupted."""
    from workbench.engine import api
    from workbench.engine.analysis.sweep import parse_values
    from workbench.figures.confusion import accuracy_text, percent

    if len(vary) > 1:
        raise WorkbenchError("A sweep varies one parameter; fix the others with --set")
    parameter, _, values = vary[0].partition("=")
    with showing_progress():
        dataset = api.load_dataset(data, **layout)
        points = api.sweep(
            dataset,
            parameter,
            parse_values(values),
            pipeline,
            settings=parsed(settings),
            scheduler=scheduler,
            folds=folds,
            groups=groups,
            per_class=per_class,
            limit=limit,
            seed=seed,
        )
    complain_of(dataset.notes)
    if as_json:
        keys = ("accuracy", "interval", "count", "split", "seconds")
        print_json(
            {
                "parameter": parameter,
                "points": [
                    {"value": p.value} | {k: getattr(p.result, k) for k in keys} for p in points
                ],
            }
        )
        return
    rows = [
        (
            str(p.value).lower(),
            accuracy_text(p.result),
            " to ".join(map(percent, p.result.interval)),
            f"{p.result.seconds:.2f}",
        )
        for p in points
    ]
    print_table([(parameter, "Accuracy", "95 % interval", "Seconds"), *rows])
