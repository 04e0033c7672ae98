"""The commands `convert` and `predict`."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli import common
from workbench.cli.common import app, complain, complain_of, parsed, showing_progress
from workbench.cli.layout import LayoutOptions, with_layout_options
from workbench.core.errors import WorkbenchError

_OF_DATA_ALONE = ("samples", "label_column")
_OF_TRAIN_ALONE = ("pattern", "labels", "columns", "group_column", "split_column")


@app.command()
@with_layout_options
def convert(
    layout: LayoutOptions,
    data: common.Data,
    out: Annotated[Path, typer.Argument(help="A .npz or .csv file, or a new folder.")],
) -> None:
    """Write a data set as npz, CSV or class folders."""
    from workbench.engine import api

    common.require_new(out, (), data, layout.get("labels"), layout.get("columns"))
    with showing_progress():
        dataset = api.load_dataset(data, **layout)
        api.save_dataset(dataset, out)
    complain_of(dataset.notes)


@app.command()
@with_layout_options
def predict(
    layout: LayoutOptions,
    data: common.Data,
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="Where to write ImageId,Label.")],
    train: common.Train = None,
    pipeline: common.PipelineOption = None,
    settings: common.Settings = None,
    model: common.Model = None,
) -> None:
    """Predict a label for every sample of a set, as Kaggle takes them.

    --pattern, --labels, --columns and the group and split columns describe --train, if it is given.
    """
    from workbench.core.layout import Layout
    from workbench.engine import api
    from workbench.engine.pages.reader import READER_DATA
    from workbench.io.datasets.writers import write_predictions
    from workbench.io.reading import read_unlabelled
    from workbench.kinds import kind_named

    common.require_new(out, (".csv",), data, train, layout.get("labels"), layout.get("columns"))
    of_data = dict(layout)
    of_train = {name: value for name, value in layout.items() if name not in _OF_DATA_ALONE}
    if train:
        of_data = {name: value for name, value in layout.items() if name not in _OF_TRAIN_ALONE}
    with showing_progress():
        dataset = read_unlabelled(data, Layout.checked(of_data, "predict"))
        found = kind_named(dataset.kind)
        if not (found.has_ink or train):
            raise WorkbenchError(f"{data} holds {found.plural}; give labelled ones with --train")
        references = api.load_dataset(train, **of_train) if train else api.load_dataset(READER_DATA)
        preset = api.pipeline_or_model(pipeline, model) or kind_named(references.kind).best_preset
        experiment = api.experiment_of(references, preset, settings=parsed(settings))
        texts, failures = experiment.predict(dataset)
        write_predictions(texts, dataset.names, out)
    complain_of([*(references.notes if train else ()), *dataset.notes])
    for index, reason in list(failures.items())[:10]:
        complain(f"ImageId {index + 1} has no label: {reason}")
