"""The functions behind `import workbench as wb` that load, evaluate and compare."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from workbench.core.causes import Diagnosis
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Audit, Point, Slice
from workbench.core.fingerprints import digest
from workbench.core.layout import Layout
from workbench.core.result import Result
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine.analysis.audit import audit_by_scores, audit_dataset
from workbench.engine.analysis.comparison import RunComparison, compare_results
from workbench.engine.analysis.sweep import run_sweep
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.evaluation.imported import scored_predictions
from workbench.engine.pipelines.estimator import Pipeline
from workbench.engine.pipelines.own_models import OwnModel, is_model_file, spec_of_model
from workbench.io.datasets.writers import write_dataset
from workbench.io.presets import read_spec
from workbench.io.reading import dataset_of, read_dataset, rearranged, with_test_part
from workbench.kinds import PICTURES, kind_named

Data = Dataset | str | Path | tuple[Any, Any]
PipelineLike = Pipeline | PipelineSpec | OwnModel
Settings = Mapping[str, Any]


def load_dataset(source: Data, test: Data | None = None, **options: Any) -> Dataset:
    """Read a data set.

    Parameters
    ----------
    source : str, Path, (samples, labels) or Dataset
        A bundled set ("mnist", "printed" or "digits"), a file, a folder, or arrays. Pixels may be
        on any scale, and dark on light or light on dark.
    test : optional
        A second source, which becomes the set's test part.
    samples : str
        Which file, array or sheet has the samples, if there are several. * matches any text.
    pattern : str
        What the parts of each file's path mean, such as "{label}/*_{group}.png". Any other
        {name} becomes a column.
    labels, columns : str or Path
        A table or an array of labels, or of more columns. Its rows are in the samples' order, or
        keyed by file name. These two and `samples` describe `source` alone, and not `test`.
    label_column, group_column, split_column : str
        A column's name, "auto" or "none". The labels may also be "first" or "last".
    kind : {"auto", "image", "series"}
        What a row of numbers is. "auto" takes a square count of them for a picture.
    channels_first : bool, optional
        Whether an array of series is [series, channel, time].
    transpose : bool, optional
        Swap each picture's rows and columns. By default only EMNIST's are.

    Returns
    -------
    Dataset
        The last of its `notes` says how it was read. If several layouts fit, the error lists
        each with the options that select it.

    Examples
    --------
    >>> mnist = wb.load_dataset("mnist")
    >>> mnist.samples.shape, str(mnist.texts[0])
    ((70000, 28, 28), '5')
    """
    layout = Layout.checked(options, "load_dataset")
    if isinstance(source, str | os.PathLike):
        dataset = read_dataset(source, layout)
    elif isinstance(source, tuple | list) and len(source) == 2:
        dataset = dataset_of(source[0], source[1], layout)
    elif isinstance(source, Dataset):
        dataset = rearranged(replace(source, store=source.store.refreshed()), layout)
    else:
        given = type(source).__name__
        raise WorkbenchError(f"Data is a name, a path or (samples, labels), not {given}")
    if test is None:
        return dataset
    shared = layout.changed(samples="", labels="", columns="")
    return with_test_part(dataset, load_dataset(test, **shared.keywords))


def load_pipeline(
    source: PipelineLike = PICTURES.default_preset, settings: Settings | None = None
) -> Pipeline:
    """Make a pipeline from a preset, a file or a model.

    Parameters
    ----------
    source : str, Path, function or Pipeline
        A preset's name, or a TOML or JSON pipeline file. `workbench plugins` lists the presets.
        It may also be a model of your own: an .onnx file, or a function from float32
        [picture, row, column] to a row of scores for each picture.
    settings : dict, optional
        Changes to it. "stage.name" sets a parameter, and "stage" swaps in another plugin.
        "classifier" may also be a scikit-learn classifier.

    Returns
    -------
    Pipeline
        It can be given to `evaluate`, or used as a scikit-learn classifier.

    Examples
    --------
    >>> wb.load_pipeline("contour-dtw", {"classifier.radius": 4})
    Pipeline(contour-dtw, radius 4)
    """
    if isinstance(source, str | os.PathLike):
        source = spec_of_model(source) if is_model_file(source) else read_spec(source)
    elif callable(source):
        source = spec_of_model(source)
    if isinstance(source, PipelineSpec):
        source = Pipeline(source)
    if not isinstance(source, Pipeline):
        raise WorkbenchError(
            f"A pipeline is a preset's name, a path or a function, not {type(source).__name__}"
        )
    return source.changed(settings or {})


def pipeline_for(
    dataset: Dataset, pipeline: PipelineLike | None, settings: Settings | None = None
) -> Pipeline:
    """The given pipeline, or else the default one for this kind of data."""
    return load_pipeline(pipeline or kind_named(dataset.kind).default_preset, settings)


def experiment_of(
    data: Data,
    pipeline: PipelineLike | None = None,
    test: Data | None = None,
    settings: Settings | None = None,
    **options: Any,
) -> Experiment:
    """From the arguments that `evaluate` takes."""
    layout = {name: value for name, value in options.items() if name in Layout.model_fields}
    protocol = {name: value for name, value in options.items() if name not in layout}
    checked = Protocol.checked(protocol, "evaluate")
    if pipeline is not None:
        load_pipeline(pipeline, settings)  # a mistake in it is found before the data is read
    dataset = load_dataset(data, test, **layout)
    return Experiment(dataset, pipeline_for(dataset, pipeline, settings).spec, checked)


def evaluate(
    data: Data,
    pipeline: PipelineLike | None = None,
    *,
    test: Data | None = None,
    settings: Settings | None = None,
    folds: int | None = None,
    groups: str = "auto",
    per_class: int | None = None,
    limit: int | None = None,
    seed: int = 0,
    validation: bool = False,
    where: str = "",
    model: OwnModel | None = None,
    predictions: Any = None,
    class_order: str | Sequence[Any] | None = None,
    name: str = "",
    **layout: Any,
) -> Result:
    """Score a pipeline on a set's own test part, or by cross-validation if it has none.

    Parameters
    ----------
    data
        Anything that `load_dataset` takes.
    pipeline : optional
        Anything that `load_pipeline` takes. The default is "contour-dtw", or "dtw" for series.
    test : optional
        A second set to test on.
    settings : dict, optional
        Changes to the pipeline, such as {"classifier.radius": 4}.
    folds : int, optional
        Cross-validate the whole set in this many folds. A set without a test part gets 5.
    groups : str
        What stays together in one fold. "auto" is the set's own groups and any copies, "none" is
        nothing, and any other text is a regular expression on the file names.
    per_class : int, optional
        Learn from only this many references of each class.
    limit : int, optional
        Test only this many samples.
    seed : int
        Decides the folds and every random draw.
    validation : bool
        Leave the test part out, and cross-validate the rest. Use it while choosing parameters.
    where : str
        Score only the samples for which this SQL condition on `Result.table` holds, such as
        "label = '7' AND slant > 0.3". The references stay as they are.
    model : str, Path or function, optional
        A model of your own, in place of a pipeline. `load_pipeline` says what it may be.
    predictions : optional
        Another model's answers, to score in place of a pipeline's. They are a file, an array or a
        data frame, with a label or a row of scores for each sample of the set or of its test part.
    class_order : "natural", "text" or a sequence of classes, optional
        The order of scores that have no names, such as a scikit-learn model's `classes_`. It is
        needed where the natural order (1, 2, 10) is not that of text (1, 10, 2).
    name : str
        What to call the run in the window and in reports. By default it is its file's name.
    **layout
        The options of `load_dataset`.

    Returns
    -------
    Result
        A sample that could not be read counts as an error.

    Examples
    --------
    >>> result = wb.evaluate("mnist", "template")
    >>> result.accuracy, len(result.errors)
    (0.8205, 1795)
    """
    protocol: dict[str, Any] = {
        "folds": folds,
        "groups": groups,
        "per_class": per_class,
        "limit": limit,
        "seed": seed,
        "validation": validation,
    }
    pipeline = pipeline_or_model(pipeline, model)
    if predictions is None:
        experiment = experiment_of(
            data, pipeline, test, settings, where=where, **protocol, **layout
        )
        return replace(experiment.evaluate(), name=name)
    if pipeline or settings or Protocol.checked(protocol, "evaluate") != Protocol():
        raise WorkbenchError(
            "Predictions are scored as they are, with no pipeline, folds or limits"
        )
    scored = scored_predictions(load_dataset(data, test, **layout), predictions, class_order)
    if where:
        from workbench.engine.samples import narrowing

        scored = replace(narrowing.where(scored, where), protocol=Protocol(where=where))
    return replace(scored, name=name or scored.name)


def pipeline_or_model(pipeline: PipelineLike | None, model: OwnModel | None) -> PipelineLike | None:
    if model is None:
        return pipeline
    if pipeline is not None:
        raise WorkbenchError("Give a pipeline or a model, not both")
    return spec_of_model(model)


def slices(result: Result) -> list[Slice]:
    """Find conditions of up to three terms under which a run is much worse.

    The label, the set's own columns and the measured traits are searched. The test is corrected
    for that search and counts groups, so random errors give no slice in 19 runs of 20.

    Parameters
    ----------
    result : Result
        What `evaluate` returned.

    Returns
    -------
    list of Slice
        The most telling first. Each has its `text`, its SQL condition `where`, its `count` and
        `accuracy`, and the `indices` of its samples.

    Examples
    --------
    >>> for found in wb.slices(wb.evaluate("mnist", "template")):
    ...     print(found.text)
    """
    from workbench.engine.analysis.slices import find_slices
    from workbench.engine.samples.table import table_for

    return find_slices(result, table_for(result))


def diagnose(result: Result, *, fixes: bool = True) -> Diagnosis:
    """Find each error's cause by experiment, and try the fixes that the causes suggest.

    Each sample is read again with a stray part dropped, a break bridged, the band widened and so
    on. A cause is claimed only if the true class then wins.

    Parameters
    ----------
    result : Result
        What `evaluate` returned. Imported predictions cannot be asked again, so they get only
        the causes that lie in the labels and the references, and no fixes.
    fixes : bool
        Whether to try fixes. Each takes about as long as an evaluation. They are tried on a
        part of the references, and never on a test part.

    Returns
    -------
    Diagnosis
        Its `errors` have the causes, `counts` has them by kind, and `fixes` has the best first.

    Examples
    --------
    >>> found = wb.diagnose(wb.evaluate("printed", "knn"))
    >>> print(found.errors[0].causes[0].text)
    >>> wb.evaluate("printed", "knn", settings=found.fixes[0].settings)
    """
    from workbench.engine.diagnosing.fixes import with_fixes
    from workbench.engine.diagnosing.survey import diagnose_errors, experiment_behind

    experiment = experiment_behind(result)
    diagnosis = diagnose_errors(result, experiment)
    return with_fixes(diagnosis, experiment) if fixes and result.spec else diagnosis


def audit(
    data: Data,
    pipeline: PipelineLike | None = None,
    *,
    settings: Settings | None = None,
    groups: str = "auto",
    seed: int = 0,
    model: OwnModel | None = None,
    predictions: Any = None,
    class_order: str | Sequence[Any] | None = None,
    **layout: Any,
) -> Audit:
    """Find likely wrong labels, duplicates and outliers.

    Each label is judged by a model that saw neither that sample nor the rest of its group.

    Parameters
    ----------
    data, settings, groups, seed, **layout
        As for `evaluate`.
    pipeline : optional
        The default is "elastic", or "dtw" for series. Outliers need one that measures distances.
    model, predictions, class_order : optional
        As for `evaluate`. The labels are then judged by that model's scores, so give predictions
        that it made on samples which it had not been trained on.

    Returns
    -------
    Audit
        `suspects`, the most suspect first; `groups` of copies; `outliers`; `unreadable`; `notes`.

    Examples
    --------
    >>> for suspect in wb.audit("printed").suspects[:3]:
    ...     print(suspect.index, suspect.label, suspect.suggested)
    """
    dataset = load_dataset(data, **layout)
    pipeline = pipeline_or_model(pipeline, model)
    if predictions is not None:
        result = evaluate(
            dataset, pipeline, settings=settings, predictions=predictions, class_order=class_order
        )
        return audit_by_scores(result, dataset)
    chosen = load_pipeline(pipeline or kind_named(dataset.kind).best_preset, settings)
    return audit_dataset(dataset, chosen.spec, seed, groups)


def sweep(
    data: Data,
    parameter: str,
    values: Sequence[Any],
    pipeline: PipelineLike | None = None,
    *,
    settings: Settings | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> list[Point]:
    """Cross-validate each value of one parameter, leaving any test part out.

    Finished points are cached, so a sweep that was interrupted resumes.

    Parameters
    ----------
    data, pipeline, settings, folds, groups, per_class, limit, seed
        As for `evaluate`, as are the options of `load_dataset`.
    parameter : str
        "stage.name", or "per_class" for the number of references of each class.
    values : sequence
    scheduler : str, optional
        The address of a Dask scheduler to run on.

    Returns
    -------
    list of Point
        One for each value, with its `value` and its `result`.

    Examples
    --------
    >>> for point in wb.sweep("printed", "classifier.neighbours", [1, 3], "knn"):
    ...     print(point.value, point.result.accuracy)
    """
    experiment = experiment_of(data, pipeline, None, settings, **options)
    return run_sweep(experiment, parameter, values, scheduler)


def compare(first: Result, second: Result) -> RunComparison:
    """Find what a second evaluation of the same samples fixed and broke.

    Parameters
    ----------
    first, second : Result
        Only samples that both tested are compared, against the second's labels.

    Returns
    -------
    RunComparison
        `fixed`, `broke` and `both_wrong` are places in `indices`, which has the samples' positions.
        `p_value` is McNemar's exact test, and `difference` is that of the two confusion matrices.

    Examples
    --------
    >>> change = wb.compare(wb.evaluate("printed", "knn"), wb.evaluate("printed", "elastic"))
    >>> len(change.fixed), len(change.broke), change.p_value
    """
    if first.dataset is not None and second.dataset is not None:
        shared = np.arange(min(len(first.dataset), len(second.dataset)))
        if digest(first.dataset.store.take(shared)) != digest(second.dataset.store.take(shared)):
            names = f"{first.data_name} and {second.data_name}"
            raise WorkbenchError(f"{names} are not the same samples")
    # Two sets that were loaded apart share no ids, so the samples are matched by position.
    first, second = (replace(run, ids=np.arange(len(run.ids))) for run in (first, second))
    return compare_results(first, second)


def save_dataset(data: Data, path: str | Path, **layout: Any) -> None:
    """Write a data set, without its excluded samples.

    Parameters
    ----------
    data, **layout
        Anything that `load_dataset` takes.
    path : str or Path
        A .npz file keeps everything. A .csv file has a row for each sample, and brings pictures
        of unequal sizes to 28×28. A name without a suffix becomes a new folder, with a folder of
        pictures for each class.

    Examples
    --------
    >>> wb.save_dataset("printed", "printed.npz")
    """
    write_dataset(load_dataset(data, **layout), Path(path))
