"""Accuracy and time against one parameter, on validation folds."""

import json
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from workbench.core.dataset import Dataset, digest
from workbench.core.errors import WorkbenchError, describe
from workbench.core.plugin import Arrays
from workbench.core.progress import portion, report
from workbench.core.result import READING, Result
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine import cache
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pipelines.registry import code_version

PER_CLASS = "per_class"  # references for each class; any other parameter is stage.name
_MOST_VALUES = 200


@dataclass(frozen=True)
class Point:
    value: Any
    result: Result


def parse_values(text: str) -> list[str]:
    """ "1, 2, none", or "0:10:2" for a range that takes in its end."""
    values: list[str] = []
    for word in text.replace(",", " ").split():
        if ":" not in word:
            values.append(word)
            continue
        try:
            start, stop, step = map(float, [*word.split(":"), "1"][:3])
            count = int((stop - start) / step + 1e-9) + 1
        except (ValueError, ZeroDivisionError, OverflowError):
            raise WorkbenchError(f"{word} is not a range such as 0:10:2") from None
        values += [f"{start + k * step:.10g}" for k in range(min(count, _MOST_VALUES + 1))]
    if not 0 < len(values) <= _MOST_VALUES:
        raise WorkbenchError(f"A sweep takes 1 to {_MOST_VALUES} values, such as 1,2,4 or 0:10:2")
    return values


def run_sweep(
    base: Experiment,
    parameter: str,
    values: Sequence[Any],
    scheduler: str | None = None,
    on_point: Callable[[list[Point]], None] | None = None,
) -> list[Point]:
    """A set's own test part is left out. Each finished point is cached, so a sweep resumes."""
    protocol = base.protocol.model_copy(update={"validation": True})
    settings = [_setting(base, protocol, parameter, value) for value in values]
    keys = [_key(base.dataset, spec, its) for _, spec, its in settings]
    waiting = [place for place, key in enumerate(keys) if cache.stored(key) is None]
    tasks = {place: settings[place][1:] for place in waiting}
    points: dict[int, Point] = {}

    def take(place: int, arrays: Arrays) -> None:
        value, spec, its = settings[place]
        about = json.loads(arrays["about"].tobytes())
        result = Result(
            arrays["readings"].view(READING),
            base.dataset.classes,
            about["split"],
            spec,
            its,
            base.dataset.name,
            base.dataset.fingerprint,
            dict(about["failures"]),
            tuple(about["notes"]),
            seconds=about["seconds"],
            dataset=base.dataset,
        )
        points[place] = Point(value, result)
        if on_point:
            on_point([points[known] for known in sorted(points)])

    for place in (place for place in range(len(keys)) if place not in tasks):
        take(
            place, cache.cached(keys[place], partial(_evaluate, base.dataset, *settings[place][1:]))
        )
    for place, arrays in (
        _on_cluster(scheduler, base.dataset, tasks) if scheduler else _here(base.dataset, tasks)
    ):
        take(place, cache.cached(keys[place], arrays.copy))
    return [points[place] for place in sorted(points)]


def _setting(
    base: Experiment, protocol: Protocol, parameter: str, value: Any
) -> tuple[Any, PipelineSpec, Protocol]:
    """The value in its proper type, and what to run. Every value is checked before any is run."""
    if parameter == PER_CLASS:
        protocol = Protocol.checked(protocol.model_dump() | {PER_CLASS: value}, "sweep")
        return protocol.per_class, base.spec, protocol
    stage, _, name = parameter.partition(".")
    stages = Experiment(base.dataset, base.spec.changed({parameter: value}), protocol).stages
    typed = getattr(getattr(stages, stage), name, value) if name else value
    return typed, base.spec.changed({parameter: typed}), protocol


def _key(dataset: Dataset, spec: PipelineSpec, protocol: Protocol) -> str:
    stages = Experiment(dataset, spec, protocol).stages
    plugins = (stages.representation, stages.gate, stages.classifier)
    versions = [code_version(type(plugin)) for plugin in plugins if plugin]
    return digest(
        "sweep", dataset.fingerprint, dataset.names, stages.normalise, plugins, protocol, versions
    )


def _evaluate(dataset: Dataset, spec: PipelineSpec, protocol: Protocol) -> Arrays:
    """One task. Its time leaves out the features and the split, which the points share."""
    experiment = Experiment(dataset, spec, protocol)
    _ = experiment.encoded, experiment.split
    result = experiment.score()
    about = {
        "split": result.split,
        "failures": list(result.failures.items()),
        "notes": result.notes,
        "seconds": result.seconds,
    }
    return {
        "readings": result.readings.view(np.uint8),
        "about": np.frombuffer(json.dumps(about).encode(), np.uint8),
    }


Tasks = dict[int, tuple[PipelineSpec, Protocol]]


def _here(dataset: Dataset, tasks: Tasks) -> Iterator[tuple[int, Arrays]]:
    for done, (place, task) in enumerate(tasks.items()):
        with portion(done, done + 1, len(tasks)):
            arrays = _evaluate(dataset, *task)
        yield place, arrays


def _on_cluster(address: str, dataset: Dataset, tasks: Tasks) -> Iterator[tuple[int, Arrays]]:
    try:
        import distributed
    except ImportError:
        raise WorkbenchError(
            '--scheduler needs Dask: in the checkout, pip install ".[cluster]"'
        ) from None
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkbenchError(f"No Dask scheduler answers at {address} ({error})") from None
    with client, warnings.catch_warnings():
        # The data is a task, not scattered, so that it can be made again if a worker dies with it.
        warnings.filterwarnings("ignore", "Sending large graph")
        shared: Any = client.submit(list, [_Opaque(dataset)], pure=False)
        futures = {
            client.submit(_evaluate_shared, shared, _Opaque(task), pure=False): place
            for place, task in tasks.items()
        }
        while futures:
            report("Sweeping on the cluster", len(tasks) - len(futures), len(tasks))
            time.sleep(0.05)
            for future in [future for future in futures if future.done()]:
                try:
                    arrays = future.result()
                except Exception as error:
                    raise WorkbenchError(
                        f"A task failed on the cluster: {describe(error)}"
                    ) from error
                yield futures.pop(future), arrays


class _Opaque:
    """Keeps Dask from taking a dataclass apart in search of futures."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _evaluate_shared(shared: list[_Opaque], task: _Opaque) -> Arrays:
    return _evaluate(shared[0].value, *task.value)
