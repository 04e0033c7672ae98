"""Accuracy and time against one parameter, on validation folds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Point
from workbench.core.plugin import Arrays
from workbench.core.progress import portion
from workbench.core.result import READING, Result
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine import cache
from workbench.engine.analysis.cluster import map_on_cluster
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.recognition.fitted import NO_PATH
from workbench.engine.samples.tabulator import TABULATOR
from workbench.io.results import ResultEntry, packed_result, unpacked_result

PER_CLASS = "per_class"  # references for each class; any other parameter is stage.name
_MOST_VALUES = 200


class Task(NamedTuple):
    value: Any  # in its proper type
    spec: PipelineSpec
    protocol: Protocol


def parse_values(text: str) -> list[str]:
    """From text such as "1, 2, none", or "0:10:2" for a range that takes in its end."""
    values: list[str] = []
    for word in text.replace(",", " ").split():
        values += _range_of(word) if ":" in word else [word]
    if not 0 < len(values) <= _MOST_VALUES:
        raise WorkbenchError(f"A sweep takes 1 to {_MOST_VALUES} values, such as 1,2,4 or 0:10:2")
    return values


def _range_of(word: str) -> list[str]:
    try:
        start, stop, step = map(float, [*word.split(":"), "1"][:3])
        count = int((stop - start) / step + 1e-9) + 1
    except ValueError, ZeroDivisionError, OverflowError:
        raise WorkbenchError(f"{word} is not a range such as 0:10:2") from None
    return [f"{start + k * step:.10g}" for k in range(min(count, _MOST_VALUES + 1))]


def run_sweep(
    base: Experiment,
    parameter: str,
    values: Sequence[Any],
    scheduler: str | None = None,
    on_point: Callable[[list[Point]], None] | None = None,
) -> list[Point]:
    """A set's own test part is left out. Each finished point is cached, so a sweep resumes."""
    dataset = base.dataset
    tasks = [_task(base, parameter, value) for value in values]
    keys = [_key(dataset, task) for task in tasks]
    points: dict[int, Point] = {}

    def take(place: int, result: Result) -> None:
        task = tasks[place]
        own = replace(result, spec=task.spec, ids=dataset.ids, dataset=dataset, tabulator=TABULATOR)
        points[place] = Point(task.value, replace(own, data_name=dataset.name))
        if on_point:
            on_point([points[known] for known in sorted(points)])

    for place, key in enumerate(keys):
        if arrays := cache.stored(key):
            take(place, _from_arrays(arrays))
    waiting = {place: task for place, task in enumerate(tasks) if place not in points}
    if scheduler:
        finished = map_on_cluster(scheduler, _evaluate, dataset, waiting)
    else:
        finished = _map_here(dataset, waiting)
    for place, (result, failed) in finished:
        if not failed:
            cache.store(keys[place], _as_arrays(result))
        take(place, result)
    return [points[place] for place in sorted(points)]


def _task(base: Experiment, parameter: str, value: Any) -> Task:
    """Every value is checked here, before any is run."""
    protocol = base.protocol.model_copy(update={"validation": True})
    if parameter == PER_CLASS:
        protocol = Protocol.checked(protocol.model_dump() | {PER_CLASS: value}, "sweep")
        return Task(protocol.per_class, base.spec, protocol)
    stages = Experiment(base.dataset, base.spec.changed({parameter: value}), protocol).stages
    stage, _, name = parameter.partition(".")
    typed = getattr(getattr(stages, stage), name, value) if name else value
    return Task(typed, base.spec.changed({parameter: typed}), protocol)


def _key(dataset: Dataset, task: Task) -> str:
    stages = Experiment(dataset, task.spec, task.protocol).stages
    data: tuple[object, ...] = (dataset.fingerprint, dataset.names, dataset.notes)
    if task.protocol.where:  # it may read any column
        data += (list(dataset.columns), dataset.ids, *dataset.columns.values())
    return cache.key("sweep", *data, stages.fingerprint(), task.protocol.model_dump())


def _evaluate(dataset: Dataset, task: Task) -> tuple[Result, bool]:
    """The result, and whether a stage failed on any sample, as it may not the next time."""
    experiment = Experiment(dataset, task.spec, task.protocol)
    # The time leaves out the features and the split, which the points share.
    _ = experiment.encoded
    _ = experiment.split
    result = experiment.with_caution(experiment.score())
    raised = any(reason != NO_PATH for reason in result.failures.values())
    return replace(result, spec=None, dataset=None), raised or experiment.has_failures


def _map_here(dataset: Dataset, tasks: dict[int, Task]) -> Iterator[tuple[int, Any]]:
    for done, (place, task) in enumerate(tasks.items()):
        with portion(done, done + 1, len(tasks)):
            outcome = _evaluate(dataset, task)
        yield place, outcome


def _as_arrays(result: Result) -> Arrays:
    entry, arrays = packed_result(result)
    arrays["entry"] = np.frombuffer(entry.model_dump_json().encode(), np.uint8)
    arrays["readings"] = result.readings.view(np.uint8)
    return arrays


def _from_arrays(arrays: Arrays) -> Result:
    entry = ResultEntry.model_validate_json(arrays["entry"].tobytes())
    return unpacked_result(entry, arrays | {"readings": arrays["readings"].view(READING)})
