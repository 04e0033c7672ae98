"""The functions behind `import workbench as wb`."""

import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from workbench.core import limits
from workbench.core.dataset import Dataset, digest, stack
from workbench.core.errors import WorkbenchError
from workbench.core.page import PageReading, ScanSettings
from workbench.core.result import Result
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine.analysis.audit import Audit, audit_dataset
from workbench.engine.analysis.comparison import RunComparison, compare_results
from workbench.engine.analysis.sweep import Point, run_sweep
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pages.reader import READER_DATA, READER_PRESET, PageReader
from workbench.engine.pipelines.estimator import Pipeline
from workbench.io.datasets.arrays import dataset_of
from workbench.io.datasets.options import ReadOptions
from workbench.io.datasets.reading import read_dataset, with_test_part
from workbench.io.datasets.writers import write_dataset
from workbench.io.pictures.decoding import flattened, read_pages, to_bytes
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
    elif isinstance(source, tuple | list) and len(source) == 2:
        source = dataset_of(*source, kind=reading.kind)
    elif not isinstance(source, Dataset):
        raise WorkbenchError(
            f"Data is a name, a path or (samples, labels), not {type(source).__name__}"
        )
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
    validation: bool = False,
) -> Result:
    """Score a pipeline on a set's own test part, or by cross-validation if it has none."""
    protocol = {
        "folds": folds,
        "groups": groups,
        "per_class": per_class,
        "limit": limit,
        "seed": seed,
    }
    return experiment_of(
        data, pipeline, test, settings, validation=validation, **protocol
    ).evaluate()


def best_preset(dataset: Dataset) -> str:
    return READER_PRESET if dataset.kind == "image" else DEFAULT_PRESET["series"]


def audit(
    data: Data,
    pipeline: PipelineLike | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> Audit:
    """Likely wrong labels, duplicates and outliers; for pictures, by `elastic` unless told."""
    dataset = load_dataset(data)
    return audit_dataset(
        dataset, load_pipeline(pipeline or best_preset(dataset), settings).spec, seed
    )


def sweep(
    data: Data,
    parameter: str,
    values: Sequence[Any],
    pipeline: PipelineLike | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
    **protocol: Any,
) -> list[Point]:
    """Cross-validate each value of "stage.name" or of "per_class", leaving any test part out."""
    return run_sweep(
        experiment_of(data, pipeline, None, settings, **protocol), parameter, values, scheduler
    )


def compare(first: Result, second: Result) -> RunComparison:
    """What the second run fixed and broke, and McNemar's test."""
    if first.dataset is not None and second.dataset is not None:
        shared = slice(min(len(first.dataset), len(second.dataset)))
        if digest(stack(first.dataset.samples[shared])) != digest(
            stack(second.dataset.samples[shared])
        ):
            raise WorkbenchError(
                f"{first.data_name} and {second.data_name} are not the same samples"
            )
    return compare_results(first, second)


def save_dataset(data: Data, path: str | Path) -> None:
    """As npz or CSV, by the suffix; with none, as class folders."""
    write_dataset(load_dataset(data), Path(path))


def page_reader(
    pipeline: PipelineLike | None = None,
    train: Data | None = None,
    settings: Mapping[str, Any] | None = None,
) -> PageReader:
    """Loaded once, it reads any number of pages. `settings` may also hold "scan.…" keys."""
    settings = settings or {}
    scanning = {
        key.removeprefix("scan."): value
        for key, value in settings.items()
        if key.startswith("scan.")
    }
    others = {key: value for key, value in settings.items() if not key.startswith("scan.")}
    checked = ScanSettings.checked(scanning, "scan")
    spec = load_pipeline(pipeline or READER_PRESET, others).spec
    if train is None and spec.plain() == spec.model_dump():
        return _default_reader(spec.model_dump_json(), checked)
    references = load_dataset(READER_DATA if train is None else train)
    if references.kind != "image":
        raise WorkbenchError(f"{references.name} holds series, but pages are read by pictures")
    return PageReader(experiment_of(references, spec), checked)


@lru_cache(maxsize=1)
def _default_reader(spec: str, settings: ScanSettings) -> PageReader:
    return PageReader(experiment_of(READER_DATA, PipelineSpec.model_validate_json(spec)), settings)


def read_page(
    image: str | Path | np.ndarray,
    pipeline: PipelineLike | None = None,
    *,
    train: Data | None = None,
    page: int = 1,
    settings: Mapping[str, Any] | None = None,
) -> PageReading:
    """Read one page of a picture file or PDF, or a grey, RGB or RGBA array."""
    if isinstance(image, str | os.PathLike):
        pixels = next(islice(read_pages(Path(image)), page - 1, None), None) if page > 0 else None
        if pixels is None:
            raise WorkbenchError(f"{image} has no page {page}")
        return page_reader(pipeline, train, settings).read(pixels, str(image), page)
    pixels = np.asarray(image)
    if (
        pixels.ndim < 2
        or pixels.shape[2:] not in ((), (3,), (4,))
        or not pixels.size
        or pixels.dtype.kind not in "fiub"
    ):
        raise WorkbenchError(
            f"A page is a grey, RGB or RGBA array, not one of shape {pixels.shape}"
        )
    limits.require_within(pixels.shape[0] * pixels.shape[1], limits.PIXELS, "pixels")
    pixels = np.ascontiguousarray(
        flattened(pixels if pixels.dtype == np.uint8 else to_bytes(pixels))
    )
    return page_reader(pipeline, train, settings).read(pixels)
