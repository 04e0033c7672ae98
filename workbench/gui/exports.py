"""Getting views, reports and recipes out of the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from workbench.core.errors import WorkbenchError
from workbench.core.layout import Layout
from workbench.core.result import Result
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pipelines.recipes import as_command, as_python
from workbench.engine.samples.updating import as_of_now
from workbench.figures.model import FigurePage
from workbench.figures.numbers import save_numbers
from workbench.figures.paper import Paper
from workbench.figures.report import Extras, write_report
from workbench.gui.files import Files
from workbench.gui.paper import PaperDialog
from workbench.gui.rendering import image_of, paper_size, png_of, rendered, write_rendered
from workbench.session.state import Session

_PICTURES = "SVG (*.svg);;PDF (*.pdf);;PNG (*.png)"
_NUMBERS = "CSV (*.csv);;NumPy (*.npz)"

Recipe = Callable[[str, Layout, PipelineSpec | None, Protocol], str]


def views_around(widget: QWidget | None) -> list[QWidget]:
    """The views that hold this widget, innermost first. A view is whatever has `for_export()`."""
    found = []
    while widget is not None:
        if hasattr(widget, "for_export"):
            found.append(widget)
        widget = widget.parentWidget()
    return found


class Exports(QObject):
    """It gives every view of the window its context menu."""

    def __init__(self, window: QWidget, session: Session, files: Files) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._files = files

    def show_menu(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        target = (
            QApplication.widgetAt(event.globalPos()) if by_mouse else QApplication.focusWidget()
        )
        views = views_around(target)
        if not views:
            return
        menu = QMenu(self._window)
        menu.aboutToHide.connect(menu.deleteLater)
        if fill := getattr(views[0], "fill_menu", None):
            fill(menu, views[0].mapFromGlobal(event.globalPos()) if by_mouse else None)
        for view, what in zip(views, ("this view", "all these views")):
            menu.addSeparator()
            menu.addAction(f"Copy {what}", partial(self.copy, view))
            menu.addAction(f"Save {what}…", partial(self.save_picture, view))
            menu.addAction(f"Save the numbers of {what}…", partial(self.save_numbers, view))
        menu.addSeparator()
        menu.addAction("Save a figure for a paper…", partial(self.save_for_a_paper, views[-1]))
        menu.popup(event.globalPos())

    def focused(self, fallback: QWidget) -> QWidget:
        """The outermost view that has the keyboard."""
        views = views_around(self._window.focusWidget())
        return views[-1] if views else fallback

    def _has_content(self, page: FigurePage) -> bool:
        if not page.rows:
            self._session.failed("That view is empty.")
        return bool(page.rows)

    def copy(self, view: Any) -> None:
        page = view.for_export()
        if self._has_content(page):
            QApplication.clipboard().setImage(image_of(page, paper_size(page), 2))

    def save_picture(self, view: Any) -> None:
        page = view.for_export()

        def write(path: Path) -> None:
            write_rendered(self._session.jobs.call(rendered, page, path), path)

        if self._has_content(page):
            self._files.ask_to_export("Save the figure", _PICTURES, "Saving the figure", write)

    def save_for_a_paper(self, view: Any) -> None:
        def ask_where(page: FigurePage, paper: Paper) -> None:
            def write(path: Path) -> None:
                write_rendered(self._session.jobs.call(rendered, page, path, paper), path)

            self._files.ask_to_export("Save the figure", _PICTURES, "Saving the figure", write)

        page = view.for_export()
        if self._has_content(page):
            PaperDialog(self._window, page, ask_where)

    def save_numbers(self, view: Any) -> None:
        """Of a view of samples, those are their rows of the sample table."""
        if hasattr(view, "rows_for_export"):
            self._files.export_rows(*view.rows_for_export())
            return
        page = getattr(view, "numbers_for_export", view.for_export)()
        if self._has_content(page):
            write = partial(save_numbers, page)
            self._files.ask_to_export("Save the numbers", _NUMBERS, "Saving the numbers", write)

    def _result(self) -> Result | None:
        evaluation = self._session.evaluation
        if evaluation.finished and evaluation.of_this_data:
            return evaluation.result
        self._session.failed("Run an evaluation of this data set first.")
        return None

    def save_report(self) -> None:
        shown = self._session.evaluation.shown
        # Imported answers cannot be made again after an edit, so today's labels judge them.
        result = shown.result if shown and shown.result.spec is None else self._result()
        if result is None:
            return
        dataset = self._session.bench.dataset
        spec = result.spec or self._session.bench.spec
        document = self._session.bench.document
        diagnosis = document.diagnosis_of(shown) if self._session.evaluation.of_this_data else None
        extras = Extras(document.notes, self._compared_with(result), document.audit, diagnosis)

        def render(page: FigurePage, size: tuple[int, int]) -> bytes:
            return png_of(self._session.jobs.call(image_of, page, size, 1.5))

        def write(path: Path) -> None:
            experiment = Experiment(dataset, spec, result.protocol)
            write_report(as_of_now(result, dataset), experiment, path, render, extras)

        self._files.ask_to_export("Save the report", "HTML (*.html)", "Writing the report", write)

    def _compared_with(self, result: Result) -> Result | None:
        """The other run of the comparison on screen, if that is of this one."""
        comparing = self._session.comparing
        others = [run.result for run in comparing.pair if run.result is not result]
        return others[0] if comparing.comparison and len(others) == 1 else None

    def copy_command(self) -> None:
        self._copy_recipe(as_command)

    def copy_python(self) -> None:
        self._copy_recipe(as_python)

    def _copy_recipe(self, recipe: Recipe) -> None:
        if result := self._result():
            try:
                text = recipe(*self._source(), result.spec, result.protocol)
                QApplication.clipboard().setText(text)
            except WorkbenchError as error:
                self._session.failed(str(error))

    def _source(self) -> tuple[str, Layout]:
        """Where a program can find the data set as it now is, and how to read it."""
        bench = self._session.bench
        if bench.dataset.origin and not bench.dataset.edited:
            return bench.dataset.origin, bench.dataset.layout
        if bench.history.dataset_is_saved:
            return str(bench.history.path), Layout()
        raise WorkbenchError(
            "This data set exists only in the window. Save the project, so that the text can name it."
        )
