"""The functions behind `import workbench as wb`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workbench.core.dataset import Dataset
from workbench.core.result import Result
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine.experiment import Experiment
from workbench.engine.pipeline import Pipeline
from workbench.io.arrays import dataset_of
from workbench.io.datasets import read_dataset, with_test_part
from workbench.io.options import ReadOptions
from workbench.io.presets import DEFAULT_PRESET, read_spec

Data = Dataset | str | Path | tuple[Any, Any]
PipelineLike = Pipeline | PipelineSpec | str | Path


def load_dataset(source: Data, test: Data | None = None, **options: Any) -> Dataset:
    """A bundled name, a path, or (samples, labels) arrays; `test` becomes the set's test part.

    `options` are `kind` ("image" or "series"), `label_column` and `transpose`.
    """
    reading = ReadOptions.checked(options, "load_dataset")
    if isinstance(source, str | os.PathLike):
        source = read_dataset(source, reading)
    elif not isinstance(source, Dataset):
        source = dataset_of(*source, kind=reading.kind)
    return source if test is None else with_test_part(source, load_dataset(test, **options))


def load_pipeline(
    source: PipelineLike = DEFAULT_PRESET["image"], settings: Mapping[str, Any] | None = None
) -> Pipeline:
    """A preset or a pipeline file, with `settings` such as {"classifier.radius": 4}."""
    if not isinstance(source, Pipeline):
        source = Pipeline(source if isinstance(source, PipelineSpec) else read_spec(source))
    return source.changed(settings or {})


def experiment_of(
    data: Data,
    pipeline: PipelineLike | None = None,
    test: Data | None = None,
    settings: Mapping[str, Any] | None = None,
    **protocol: Any,
) -> Experiment:
    checked = Protocol.checked(protocol, "evaluate")
    chosen = None if pipeline is None else load_pipeline(pipeline, settings)
    dataset = load_dataset(data, test)
    chosen = chosen or load_pipeline(DEFAULT_PRESET[dataset.kind], settings)
    return Experiment(dataset, chosen.spec, checked)


def evaluate(
    data: Data,
    pipeline: PipelineLike | None = None,
    *,
    test: Data | None = None,
    settings: Mapping[str, Any] | None = None,
    folds: int | None = None,
    groups: str = "auto",
    per_class: int | None = None,
    limit: int | None = None,
    seed: int = 0,
) -> Result:
    """Score a pipeline on a set's own test part, or by cross-validation if it has none."""
    protocol = {
        "folds": folds,
        "groups": groups,
        "per_class": per_class,
        "limit": limit,
        "seed": seed,
    }
    return experiment_of(data, pipeline, test, settings, **protocol).evaluate()
