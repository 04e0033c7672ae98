"""The evaluation on screen, and the samples opened from its matrix."""

import numpy as np

from workbench.core.result import READING, Result
from workbench.figures.actions import SelectCell
from workbench.session.bench import Bench
from workbench.session.events import Event
from workbench.session.jobs import Jobs
from workbench.session.selection import Selection


class Evaluation:
    def __init__(self, bench: Bench, selection: Selection, jobs: Jobs) -> None:
        self._bench, self._selection, self._jobs = bench, selection, jobs
        self.result: Result | None = None
        self.finished = False
        self.problem = ""
        self.cell: SelectCell | None = None  # None opens every error
        self.changed = Event()
        self._experiment = bench.experiment  # the one being run
        bench.dataset_replaced.connect(self._start_over)
        bench.changed.connect(self._outdate)

    @property
    def running(self) -> bool:
        return "evaluate" in self._jobs.active

    @property
    def stale(self) -> bool:
        result, bench = self.result, self._bench
        return result is not None and (
            result.dataset is not bench.dataset
            or (result.spec, result.protocol) != (bench.spec, bench.protocol)
        )

    @property
    def opened(self) -> np.ndarray:
        """The readings behind the selected cell, or all errors cell by cell."""
        if self.result is None:
            return np.empty(0, READING)
        if self.cell:
            return self.result.cell(self.cell.truth, self.cell.predicted)
        return self._errors(self.result)

    def run(self) -> None:
        if not (experiment := self._bench.experiment):
            return
        self._experiment = experiment
        self._jobs.start(
            "evaluate",
            "Evaluating",
            lambda: experiment.evaluate(lambda part: self._jobs.deliver(self._show, part, False)),
            self._show,
            lambda problem: self._show(None, False, problem),
        )
        self.changed()

    def cancel(self) -> None:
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

    @staticmethod
    def _errors(result: Result) -> np.ndarray:
        errors = result.readings[~result.correct]
        return errors[np.lexsort((errors["predicted"], errors["truth"]))]

    def _start_over(self) -> None:
        self.cell = None
        self._show(None, False)
        self.run()

    def _outdate(self, _dragging: bool) -> None:
        if self.running and self._experiment is not self._bench.experiment:
            self._jobs.cancel("evaluate")
        self.changed()

    def _show(self, result: Result | None, finished: bool = True, problem: str = "") -> None:
        if self.result and result and self.result.labels != result.labels:
            self.cell = None
        self.result, self.finished, self.problem = result, finished, problem
        self.changed()
