"""Glyph Workbench's Python API. Each name is imported on first use; only drawing imports Qt."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workbench.algorithms.dtw import dtw_align, dtw_average, dtw_cluster, dtw_matrix, dtw_search
    from workbench.algorithms.topology import betti_numbers
    from workbench.core.dataset import Dataset
    from workbench.core.errors import WorkbenchError
    from workbench.core.result import Result
    from workbench.engine.api import (
        audit,
        compare,
        diagnose,
        evaluate,
        load_dataset,
        load_pipeline,
        save_dataset,
        slices,
        sweep,
    )
    from workbench.engine.pages.api import page_reader, read_page
    from workbench.engine.pipelines.estimator import Pipeline
    from workbench.gui.api import save_alignment, save_report, show

__all__ = [
    "Dataset",
    "Pipeline",
    "Result",
    "WorkbenchError",
    "audit",
    "betti_numbers",
    "compare",
    "diagnose",
    "dtw_align",
    "dtw_average",
    "dtw_cluster",
    "dtw_matrix",
    "dtw_search",
    "evaluate",
    "load_dataset",
    "load_pipeline",
    "page_reader",
    "read_page",
    "save_alignment",
    "save_dataset",
    "save_report",
    "show",
    "slices",
    "sweep",
]

_HOMES = {
    "Pipeline": "engine.pipelines.estimator",
    "Result": "core.result",
    "page_reader": "engine.pages.api",
    "read_page": "engine.pages.api",
    "save_alignment": "gui.api",
    "save_report": "gui.api",
    "show": "gui.api",
    "Dataset": "core.dataset",
    "WorkbenchError": "core.errors",
    "betti_numbers": "algorithms.topology",
    "dtw_align": "algorithms.dtw",
    "dtw_average": "algorithms.dtw",
    "dtw_cluster": "algorithms.dtw",
    "dtw_search": "algorithms.dtw",
    "dtw_matrix": "algorithms.dtw",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = import_module(f"{__name__}.{_HOMES.get(name, 'engine.api')}")
    return globals().setdefault(name, getattr(home, name))


def __dir__() -> list[str]:
    return __all__
