"""The evaluation on screen, and the samples opened from its matrix."""

from pathlib import Path

import numpy as np

from workbench.core.project import Run
from workbench.core.result import READING, Result
from workbench.engine.evaluation.imported import imported_result
from workbench.engine.pipelines.stages import run_title
from workbench.figures.actions import SelectCell
from workbench.io.datasets.predictions import read_predictions
from workbench.session.bench import Bench
from workbench.session.document import Document
from workbench.session.events import Event
from workbench.session.jobs import Jobs
from workbench.session.selection import Selection

ORDERS = ("By cell", "Least margin first", "Greatest margin first")


class Evaluation:
    def __init__(self, bench: Bench, document: Document, selection: Selection, jobs: Jobs) -> None:
        self._bench, self._selection, self._jobs = bench, selection, jobs
        self._document = document
        self.result: Result | None = None
        self.finished = False
        self.problem = ""
        self.cell: SelectCell | None = None  # None opens every error
        self.order, self._opening = ORDERS[0], False
        self.changed = Event()
        self._experiment = bench.experiment  # the one being run
        self._settings = self._current()  # those that gave the result
        bench.dataset_replaced.connect(self._start_over)
        selection.explained.connect(self._open_alive)
        bench.changed.connect(self._outdate)

    @property
    def running(self) -> bool:
        return "evaluate" in self._jobs.active

    @property
    def of_this_data(self) -> bool:
        return self._settings[:1] == (self._bench.dataset,)

    @property
    def stale(self) -> bool:
        if self.result is None:
            return False
        return self._settings != self._current() if self.result.spec else not self.of_this_data

    def _current(self) -> tuple[object, ...]:
        return self._bench.dataset, self._bench.spec, self._bench.protocol, self._bench.reloads

    @property
    def opened(self) -> np.ndarray:
        """The readings behind the selected cell, or all errors cell by cell."""
        if self.result is None:
            return np.empty(0, READING)
        if self.cell:
            return self._sorted(self.result.cell(self.cell.truth, self.cell.predicted))
        return self._errors(self.result)

    def run(self, by_user: bool = True) -> None:
        if not (experiment := self._bench.experiment):
            return
        self._opening = False
        self._experiment, settings = experiment, self._current()

        def show(result: Result, finished: bool = True) -> None:
            self._settings = settings
            if finished:
                self._document.add_run(result, run_title(result.spec), by_user)
            self._show(result, finished)

        self._jobs.start(
            "evaluate",
            "Evaluating",
            lambda: experiment.evaluate(lambda part: self._jobs.deliver(show, part, False)),
            show,
            lambda problem: self._show(None, False, problem),
        )
        self.changed()

    def show_result(self, result: Result, same_data: bool = True) -> None:
        """Put a kept result on screen, with the settings that gave it."""
        self._opening = False
        if result.spec:
            self._bench.restore(result.spec, result.protocol)
        self._jobs.cancel("evaluate")
        restored = result.spec is None or (result.spec, result.protocol) == (
            self._bench.spec,
            self._bench.protocol,
        )
        self._settings, self.cell = self._current() if same_data and restored else (), None
        self._show(result)

    def take_result(self, result: Result, by_user: bool = False) -> None:
        """Keep and show a result from outside the window, starting at its first error."""
        self._document.add_run(result, run_title(result.spec), by_user)
        self.show_result(result)
        self.step_error()

    def import_predictions(self, path: Path) -> None:
        if (dataset := self._bench.dataset) is not None:
            self._jobs.start(
                "evaluate",
                "Importing predictions",
                lambda: imported_result(dataset, *read_predictions(path, dataset)),
                lambda result: self.take_result(result, by_user=True),
            )
            self._experiment = self._bench.experiment

    def show_run(self, run: Run) -> None:
        dataset = self._bench.dataset
        if dataset is not None and run.lineage == self._bench.lineage:
            self._jobs.start(
                "run",
                "Opening the run",
                lambda: dataset.fingerprint,
                lambda now: self.show_result(run.result, now == run.result.fingerprint),
            )

    def show_latest_run(self) -> None:
        """That of the current settings, if the project has one."""
        bench = self._bench
        for run in self._document.runs[::-1]:
            if (run.lineage, run.result.spec, run.result.protocol) == (
                bench.lineage,
                bench.spec,
                bench.protocol,
            ):
                self._opening = False
                self.show_run(run)
                return

    def cancel(self) -> None:
        self._opening = False
        self._jobs.cancel("evaluate")
        self.changed()

    def open_cell(self, cell: SelectCell | None) -> None:
        self.cell = cell
        self.changed()
        if cell and len(self.opened):
            self._selection.select_sample(self.opened["index"][0])

    def step_error(self, step: int = 1) -> None:
        """Select the next (or the previous) error, moving on from cell to cell."""
        if self.result is None or not len(errors := self._errors(self.result)):
            return
        subject = self._selection.subject
        here = np.flatnonzero(errors["index"] == (subject and subject.index))
        error = errors[(here[0] + step if len(here) else min(step, 0)) % len(errors)]
        if self.cell:
            self.cell = SelectCell(
                int(error["truth"]), int(error["predicted"]) % (len(self.result.labels) + 1)
            )
            self.changed()
        self._selection.select_sample(error["index"])

    def set_order(self, order: str) -> None:
        self.order = order
        self.changed()

    def _sorted(self, readings: np.ndarray, by_cell: bool = False) -> np.ndarray:
        margins = readings["margin"] * (0, 1, -1)[ORDERS.index(self.order)]
        cells = (
            (readings["predicted"], readings["truth"]) if by_cell or self.order == ORDERS[0] else ()
        )
        return readings[np.lexsort((margins, *cells))]

    def _errors(self, result: Result) -> np.ndarray:
        return self._sorted(result.readings[~result.correct], by_cell=self.cell is not None)

    def _start_over(self) -> None:
        self.cell = None
        self._jobs.cancel("evaluate")
        self._show(None, False)
        self._opening = True

    def _open_alive(self) -> None:
        """A new data set is evaluated unasked, but only once its first glyph is on screen."""
        if self._opening and (self._selection.explanation or self._selection.problem):
            self.run(by_user=False)

    def _outdate(self, _dragging: bool) -> None:
        if self.running and self._experiment is not self._bench.experiment:
            self._jobs.cancel("evaluate")
        dataset, result = self._bench.dataset, self.result
        if (
            result
            and dataset is not None
            and result.readings["index"].max(initial=-1) >= len(dataset)
        ):
            self._show(None, False)  # some of its samples were taken back
        self.changed()

    def _show(self, result: Result | None, finished: bool = True, problem: str = "") -> None:
        if self.result and result and self.result.labels != result.labels:
            self.cell = None
        self.result, self.finished, self.problem = result, finished, problem
        self.changed()
