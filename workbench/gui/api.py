"""The part of the Python API that draws. Qt is imported only when one of these is called."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.core.causes import Diagnosis
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Audit
from workbench.core.result import Result
from workbench.core.spec import Protocol
from workbench.engine.api import PipelineLike, compare, load_dataset, pipeline_for
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.evaluation.imported import scored_predictions
from workbench.engine.explaining.pairs import compare_pair, pair_of
from workbench.figures.model import FigurePage, ViewOptions
from workbench.figures.numbers import save_numbers
from workbench.figures.pages import evidence_pages
from workbench.figures.report import Extras, write_report
from workbench.gui.launch import application
from workbench.io.datasets.sides.answer_columns import ClassOrder

if TYPE_CHECKING:
    from workbench.gui.window import Window

_open_windows: list[Window] = []


def show(
    *what: Any,
    pipeline: PipelineLike | None = None,
    class_order: ClassOrder = None,
    block: bool | None = None,
) -> Window:
    """Open the window on a result, on two glyphs, or on another model's predictions.

    Parameters
    ----------
    *what
        `show(result)` takes what `evaluate` returned. `show(a, b)` takes two pictures or series,
        or files of them. `show(images, labels, predictions)` takes a label for each image, or a
        score for each of its classes.
    pipeline : optional
        Anything that `load_pipeline` takes. By default it is the result's, or the usual one.
    class_order : optional
        The order of those scores, as for `evaluate`.
    block : bool, optional
        Whether to wait until the window is closed. By default it waits, except under IPython.

    Returns
    -------
    Window

    Examples
    --------
    >>> wb.show(wb.evaluate("printed", "knn"))
    """
    result = _result_in(what, class_order)
    dataset = _data_of(result) if result else pair_of(*what)
    if pipeline is None and result:
        pipeline = result.spec
    spec = pipeline_for(dataset, pipeline).spec
    protocol = result.protocol if result else Protocol()
    Experiment(dataset, spec, protocol)  # so that a mismatch is an error here, not in the window
    app = application()
    from workbench.gui.window import Window

    window = Window()
    window.session.opener.use_dataset(dataset, spec, protocol)
    if result:
        window.session.evaluation.take_result(result)
    _open_windows[:] = [window, *(other for other in _open_windows if other.isVisible())]
    window.show()
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if block is None:
        block = shell is None
    if block:
        app.exec()
    elif shell is not None and not str(getattr(shell, "active_eventloop", "")).startswith("qt"):
        shell.enable_gui("qt")
    return window


def _result_in(what: tuple[Any, ...], class_order: ClassOrder) -> Result | None:
    match what:
        case (Result() as result,):
            return result
        case (_, _):
            return None
        case (images, labels, predictions):
            if class_order is None and np.asarray(labels).dtype.kind in "iuf":
                class_order = "natural"  # as any model sorts numbers
            return scored_predictions(load_dataset((images, labels)), predictions, class_order)
    raise WorkbenchError("Call show(result), show(a, b) or show(images, labels, predictions)")


def save_report(
    result: Result,
    path: str | Path,
    *,
    notes: str = "",
    compare_with: Result | None = None,
    audit: Audit | None = None,
    diagnosis: Diagnosis | None = None,
) -> None:
    """Write an evaluation as one HTML file that needs nothing else.

    It opens with the worst pairs, the slices, the suspects and the causes. Then come the confusion
    matrix, the most confident errors explained, and how to repeat the run. It stays under 5 MB.

    Parameters
    ----------
    result : Result
        What `evaluate` returned.
    path : str or Path
    notes : str
        Your own, for the top of the report.
    compare_with : Result, optional
        An earlier run on the same samples.
    audit : Audit, optional
        What `audit` returned. Without it, the suspects are the run's surest errors.
    diagnosis : Diagnosis, optional
        What `diagnose` returned for this result. Without it, the causes of up to 200 errors are
        found, and no fixes are tried.

    Examples
    --------
    >>> wb.save_report(wb.evaluate("printed"), "report.html")
    """
    dataset = _data_of(result)
    if diagnosis is not None and diagnosis.result is not result:
        raise WorkbenchError("That diagnosis is of another result")
    if compare_with is not None:
        compare(compare_with, result)  # it refuses a run on other samples
        # Two sets that were loaded apart share no ids, so the samples are matched by position.
        strangers = -1 - np.arange(len(compare_with.ids))
        ids = np.append(result.ids, strangers)[: len(compare_with.ids)]
        compare_with = replace(compare_with, ids=ids)
    experiment = Experiment(dataset, pipeline_for(dataset, result.spec).spec, result.protocol)
    application(needs_display=False)
    from workbench.gui.rendering import image_of, png_of

    def render(page: FigurePage, size: tuple[int, int]) -> bytes:
        return png_of(image_of(page, size, 1.5))

    extras = Extras(notes, compare_with, audit, diagnosis)
    write_report(result, experiment, Path(path), render, extras)


def save_alignment(
    a: Any,
    b: Any,
    path: str | Path,
    pipeline: PipelineLike | None = None,
    settings: Mapping[str, Any] | None = None,
) -> None:
    """Save the figure that shows how one picture or series is matched with another.

    Parameters
    ----------
    a, b
        The query and the reference: arrays, files, or "DATA#N" for sample N of a data set.
    path : str or Path
        A .svg, .pdf or .png file gets the figure. A .csv or .npz file gets its numbers.
    pipeline, settings : optional
        As for `evaluate`.

    Examples
    --------
    >>> wb.save_alignment("mnist#60008", "mnist#11", "fives.svg")
    """
    evidence = compare_pair(pair_of(a, b), pipeline, settings or {})
    save_page(evidence_pages(evidence, ViewOptions())[0], Path(path))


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
