"""Getting views, reports and recipes out of the window."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from workbench.core.errors import WorkbenchError
from workbench.core.result import Result
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pipelines.recipes import as_command, as_python
from workbench.figures.model import FigurePage
from workbench.figures.numbers import save_numbers
from workbench.figures.report import write_report
from workbench.gui.files import Files
from workbench.gui.rendering import image_of, paper_size, png_of, rendered, write_rendered
from workbench.session.state import Session

_PICTURES, _NUMBERS = "SVG (*.svg);;PDF (*.pdf);;PNG (*.png)", "CSV (*.csv);;NumPy (*.npz)"


def _exportable(widget: QWidget | None) -> list[QWidget]:
    """The views that hold this widget, innermost first. Each has a `for_export()` FigurePage."""
    found = []
    while widget is not None:
        found += [widget] if hasattr(widget, "for_export") else []
        widget = widget.parentWidget()
    return found


class Exports(QObject):
    """It gives every view of the window its context menu."""

    def __init__(self, window: QWidget, session: Session, files: Files) -> None:
        super().__init__(window)
        self._window, self._session, self._files = window, session, files

    def show_menu(self, event: QContextMenuEvent) -> bool:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        views = _exportable(
            QApplication.widgetAt(event.globalPos()) if by_mouse else QApplication.focusWidget()
        )
        if not views:
            return False
        menu = QMenu(self._window)
        menu.aboutToHide.connect(menu.deleteLater)
        if fill := getattr(views[0], "fill_menu", None):
            fill(menu, views[0].mapFromGlobal(event.globalPos()) if by_mouse else None)
        for view, what in zip(views, ("this view", "all these views")):
            menu.addSeparator()
            menu.addAction(f"Copy {what}", partial(self.copy, view))
            menu.addAction(f"Save {what}…", partial(self.save_picture, view))
            menu.addAction(f"Save the numbers of {what}…", partial(self.save_numbers, view))
        menu.popup(event.globalPos())
        return True

    def focused(self, fallback: QWidget) -> QWidget:
        return [fallback, *_exportable(self._window.focusWidget())][-1]

    def _page(self, view: Any, numbers: bool = False) -> FigurePage | None:
        page = (
            getattr(view, "numbers_for_export", view.for_export)() if numbers else view.for_export()
        )
        if not page.rows:
            self._session.failed("That view is empty.")
        return page if page.rows else None

    def copy(self, view: QWidget) -> None:
        if page := self._page(view):
            QApplication.clipboard().setImage(image_of(page, paper_size(page), 2))

    def save_picture(self, view: QWidget) -> None:
        def save(page: FigurePage, path: Path) -> None:
            jobs = self._session.jobs
            jobs.start(
                f"write {path}",
                "Saving the figure",
                lambda: write_rendered(jobs.call(rendered, page, path), path),
            )

        if page := self._page(view):
            self._files.ask_to_save("Save the figure", _PICTURES, partial(save, page))

    def save_numbers(self, view: QWidget) -> None:
        def save(page: FigurePage, path: Path) -> None:
            self._session.jobs.start(
                f"write {path}", "Saving the numbers", lambda: save_numbers(page, path)
            )

        if page := self._page(view, numbers=True):
            self._files.ask_to_save("Save the numbers", _NUMBERS, partial(save, page))

    def _result(self) -> Result | None:
        evaluation = self._session.evaluation
        if evaluation.result and evaluation.finished and evaluation.of_this_data:
            return evaluation.result
        self._session.failed("Run an evaluation of this data set first.")
        return None

    def save_report(self) -> None:
        bench, jobs, result = self._session.bench, self._session.jobs, self._result()
        if result is None or bench.dataset is None:
            return
        dataset, spec = bench.dataset, result.spec or bench.spec

        def write(path: Path) -> None:
            experiment = Experiment(dataset, spec, result.protocol)
            write_report(
                result,
                experiment,
                path,
                lambda page, size: png_of(jobs.call(image_of, page, size, 1.5)),
            )

        self._files.ask_to_save(
            "Save the report",
            "HTML (*.html)",
            lambda path: jobs.start(f"write {path}", "Writing the report", partial(write, path)),
        )

    def copy_recipe(self, python: bool) -> None:
        dataset, document, result = (
            self._session.bench.dataset,
            self._session.document,
            self._result(),
        )
        if result is None or dataset is None:
            return
        source = dataset.origin if not dataset.edited else ""
        if not source and document.path and not document.dataset_unsaved:
            source = str(document.path)
        try:
            if not source:
                raise WorkbenchError(
                    "This data set exists only in the window. Save the project, so that the text can name it."
                )
            QApplication.clipboard().setText(
                (as_python if python else as_command)(source, result.spec, result.protocol)
            )
        except WorkbenchError as error:
            self._session.failed(str(error))
