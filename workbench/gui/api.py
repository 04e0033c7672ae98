"""The part of the Python API that draws. Qt is imported only when one of these is called."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.algorithms.dtw.options import options_from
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
from workbench.figures.pages import captioned, evidence_pages
from workbench.figures.paper import Choice, Paper, as_chosen, panels_of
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
    *,
    panels: Sequence[str] | None = None,
    titles: Mapping[str, str] | None = None,
    caption: str | None = None,
    size: tuple[float, float] | None = None,
    font: str = "",
    font_size: float | None = None,
    **options: Any,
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
    panels : sequence of str, optional
        The titles of those to draw, in order. An alignment has "Outlines" (of pictures), "Series",
        "Distance matrix", "Cost matrix and path" and "Where the cost fell".
    titles : dict, optional
        New titles, by the old ones. An empty one is not drawn.
    caption : str, optional
        The line above the panels. By default it names the samples, the measure and the distance.
    size : (width, height), optional
        In inches.
    font, font_size : optional
        An installed family, and a size in points.
    **options
        `measure`, `radius` and the other options of `dtw_matrix`, for the pipeline's classifier.

    Examples
    --------
    >>> wb.save_alignment("mnist#60008", "mnist#11", "fives.svg")
    >>> wb.save_alignment([0, 2, 1], [0, 0, 2, 1], "msm.pdf", measure="msm", c=0.5, size=(5, 3))
    """
    options_from(options.get("radius"), {key: options[key] for key in options.keys() - {"radius"}})
    changes = {**(settings or {}), **{f"classifier.{name}": options[name] for name in options}}
    page = pair_page(pair_of(a, b), (a, b), pipeline, changes)
    chosen = list(panels_of(page)) if panels is None else panels
    page = as_chosen(
        page, Choice(chosen, titles or {}, page.caption if caption is None else caption)
    )
    given = {"font": font, "font_size": font_size, **dict(zip(("width", "height"), size or ()))}
    given = {name: value for name, value in given.items() if value not in ("", None)}
    save_page(page, Path(path), Paper.checked(given, "figure") if given else None)


def pair_page(
    pair: Dataset,
    sources: Sequence[Any],
    pipeline: PipelineLike | None,
    settings: Mapping[str, Any],
) -> FigurePage:
    """`sources` are what the pair was read from."""
    names = [
        Path(source).name if isinstance(source, str | os.PathLike) else name
        for source, name in zip(sources, ("a", "b"))
    ]
    page = evidence_pages(compare_pair(pair, pipeline, settings), ViewOptions())[0]
    return captioned(page, *names)


def save_page(page: FigurePage, path: Path, paper: Paper | None = None) -> None:
    if path.suffix.lower() in (".csv", ".npz"):
        save_numbers(page, path)
        return
    application(needs_display=False)
    from workbench.gui.rendering import rendered, write_rendered

    write_rendered(rendered(page, path, paper), path)


def _data_of(result: Result) -> Dataset:
    if not isinstance(result, Result) or result.dataset is None:
        raise WorkbenchError("This takes a result of wb.evaluate")
    return result.dataset
