"""The part of the Python API that draws. Qt is imported only when one of these is called."""

import gc
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.result import Result
from workbench.core.spec import Protocol
from workbench.engine.api import PipelineLike, load_dataset, load_pipeline
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.evaluation.imported import imported_result
from workbench.engine.explaining.pairs import compare_pair, pair_of
from workbench.figures.model import FigurePage, ViewOptions
from workbench.figures.numbers import save_numbers
from workbench.figures.pages import evidence_pages
from workbench.figures.report import write_report
from workbench.gui.launch import application
from workbench.io.presets import DEFAULT_PRESET

if TYPE_CHECKING:
    from workbench.gui.window import Window

_open_windows: list["Window"] = []


def show(*what: Any, pipeline: PipelineLike | None = None, block: bool | None = None) -> "Window":
    """Open the window on `show(result)`, `show(a, b)` or `show(images, labels, predictions)`.

    It waits until the window is closed, except under IPython, whose prompt stays live.
    """
    result: Result | None = None
    if len(what) == 3:
        result = imported_result(load_dataset((what[0], what[1])), what[2])
    elif len(what) == 1 and isinstance(what[0], Result):
        result = what[0]
    elif len(what) != 2:
        raise WorkbenchError("Call show(result), show(a, b) or show(images, labels, predictions)")
    dataset = _data_of(result) if result else pair_of(*what)
    spec = load_pipeline(pipeline or (result and result.spec) or DEFAULT_PRESET[dataset.kind]).spec
    Experiment(dataset, spec, Protocol())  # so that a mismatch is an error here, not in the window
    app = application()
    from workbench.gui.runtime import collect_on_this_thread
    from workbench.gui.window import Window

    window = Window()
    collect_on_this_thread(window)
    window.session.bench.set_dataset(dataset, spec, result.protocol if result else None)
    if result:
        window.session.evaluation.take_result(result)
    _open_windows[:] = [window, *(other for other in _open_windows if other.isVisible())]
    window.show()
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if block or (block is None and shell is None):
        app.exec()
        gc.enable()
    elif shell is not None and not str(getattr(shell, "active_eventloop", "")).startswith("qt"):
        shell.enable_gui("qt")
    return window


def save_report(result: Result, path: str | Path) -> None:
    """One self-contained HTML file: the matrix, the errors explained, and how to repeat the run."""
    dataset = _data_of(result)
    experiment = Experiment(
        dataset, result.spec or load_pipeline(DEFAULT_PRESET[dataset.kind]).spec, result.protocol
    )
    application(needs_display=False)
    from workbench.gui.rendering import image_of, png_of

    write_report(
        result, experiment, Path(path), lambda page, size: png_of(image_of(page, size, 1.5))
    )


def save_alignment(
    a: Any,
    b: Any,
    path: str | Path,
    pipeline: PipelineLike | None = None,
    settings: Mapping[str, Any] | None = None,
) -> None:
    """The views of two pictures or series as .svg, .pdf or .png, or their numbers as .csv or .npz."""
    save_page(
        evidence_pages(compare_pair(a, b, pipeline, settings or {}), ViewOptions())[0], Path(path)
    )


def save_page(page: FigurePage, path: Path) -> None:
    if path.suffix.lower() in (".csv", ".npz"):
        save_numbers(page, path)
        return
    application(needs_display=False)
    from workbench.gui.rendering import rendered, write_rendered

    write_rendered(rendered(page, path), path)


def _data_of(result: Result) -> Dataset:
    if not isinstance(result, Result) or result.dataset is None:
        raise WorkbenchError("This takes a result of wb.evaluate")
    return result.dataset
