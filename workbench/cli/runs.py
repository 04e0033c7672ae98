"""The options that name a run, which `evaluate`, `slices` and `diagnose` share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from workbench.cli import common
from workbench.cli.common import complain, complain_of, parsed
from workbench.cli.layout import LayoutOptions, with_grouped_options

if TYPE_CHECKING:
    from workbench.core.dataset import Dataset
    from workbench.core.result import Result

RunOptions = dict[str, Any]

_OPTIONS = {
    "test": (common.Test, None),
    "pipeline": (common.PipelineOption, None),
    "settings": (common.Settings, None),
    "model": (common.Model, None),
    "predictions": (common.Predictions, None),
    "class_order": (common.ClassOrder, None),
    "folds": (common.Folds, None),
    "groups": (common.Groups, "auto"),
    "per_class": (common.PerClass, None),
    "limit": (common.Limit, None),
    "seed": (common.Seed, 0),
    "validation": (common.Validation, False),
    "where": (common.Where, ""),
}


def with_run_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets them together, as its parameter `run`."""
    return with_grouped_options(command, "run", _OPTIONS)


def input_files(data: str, run: RunOptions, layout: LayoutOptions) -> list[str]:
    names = (run.get("test"), run.get("predictions"), layout.get("labels"), layout.get("columns"))
    return [data, *(str(name) for name in names if name)]


def loaded(data: str, run: RunOptions, layout: LayoutOptions) -> Dataset:
    from workbench.engine import api

    return api.load_dataset(data, run.get("test"), **layout)


def evaluated(dataset: Dataset, run: RunOptions) -> Result:
    from workbench.engine import api

    options: RunOptions = run | {"test": None, "settings": parsed(run.get("settings"))}
    return api.evaluate(dataset, **options)


def complain_about(result: Result) -> None:
    complain_of(result.notes)
    for index, reason in list(result.failures.items())[:10]:
        complain(f"sample {index} counts as an error: {reason}")
