"""The commands `convert` and `predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli import common
from workbench.cli.common import app, complain, parsed, showing_progress
from workbench.core.errors import WorkbenchError


@app.command()
def convert(
    data: common.Data,
    out: Annotated[Path, typer.Argument(help="A .npz or .csv file, or a new folder.")],
    kind: common.Kind = "auto",
    label_column: common.LabelColumn = "auto",
    transpose: common.Transpose = False,
) -> None:
    """Write a data set as npz, CSV or class folders."""
    from workbench.engine import api

    common.require_new(out, (), data)
    with showing_progress():
        dataset = api.load_dataset(data, kind=kind, label_column=label_column, transpose=transpose)
        api.save_dataset(dataset, out)
    for note in dataset.notes:
        complain(note)


@app.command()
def predict(
    data: common.Data,
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="Where to write ImageId,Label.")],
    train: common.Train = None,
    pipeline: common.PipelineOption = None,
    settings: common.Settings = None,
    kind: common.Kind = "auto",
    label_column: common.LabelColumn = "auto",
    transpose: common.Transpose = False,
) -> None:
    """Predict a label for every sample of a set, as Kaggle takes them."""
    from workbench.engine import api
    from workbench.engine.pages.reader import READER_DATA
    from workbench.io.datasets.writers import write_predictions
    from workbench.kinds import kind_named

    common.require_new(out, (".csv",), data, train)
    options: dict[str, Any] = {"kind": kind, "transpose": transpose}
    with showing_progress():
        dataset = api.load_dataset(data, label_column=label_column, **options)
        found = kind_named(dataset.kind)
        if not (found.has_ink or train):
            raise WorkbenchError(f"{data} holds {found.plural}; give labelled ones with --train")
        references = api.load_dataset(train, **options) if train else api.load_dataset(READER_DATA)
        preset = pipeline or kind_named(references.kind).best_preset
        experiment = api.experiment_of(references, preset, settings=parsed(settings))
        texts, failures = experiment.predict(dataset)
        write_predictions(texts, dataset.names, out)
    for note in dataset.notes:
        complain(note)
    for index, reason in list(failures.items())[:10]:
        complain(f"ImageId {index + 1} has no label: {reason}")
