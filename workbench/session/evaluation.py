"""The evaluation on screen, and the samples opened from its matrix."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.core.dataset import ABSENT
from workbench.core.document import Run, View
from workbench.core.result import READING, Result
from workbench.core.spec import PipelineSpec
from workbench.engine.evaluation.imported import scored_predictions
from workbench.engine.pipelines.own_models import spec_of_model
from workbench.engine.pipelines.stages import result_title
from workbench.figures.actions import SelectCell
from workbench.session import edits
from workbench.session.bench import Bench
from workbench.session.events import Event
from workbench.session.jobs import JobKind, Jobs, Policy
from workbench.session.selection import Selection

EVALUATE = JobKind("Evaluating")
IMPORT = JobKind("Importing predictions", Policy.IN_ORDER)
MODEL = JobKind("Loading the model")

BY_CELL = "By cell"
ORDERS = {BY_CELL: 0, "Least margin first": 1, "Greatest margin first": -1}
"""Each with the sign by which it sorts the margins, or the scores where there are none."""


class Evaluation:
    def __init__(self, bench: Bench, selection: Selection, jobs: Jobs) -> None:
        self._bench = bench
        self._selection = selection
        self._jobs = jobs
        self.shown: Run | None = None
        self._partial: Result | None = None  # of a run that has not finished
        self.problem = ""
        self.cell: SelectCell | None = None  # None opens every error
        self.order = BY_CELL
        self._runs_unasked = False  # as soon as the first glyph is on screen
        self._experiment = bench.experiment  # the one being run
        self._is_by_user = False
        self.changed = Event()
        bench.opened.connect(self._restore)
        bench.changed.connect(self._outdate)
        selection.explained.connect(self._open_alive)

    @property
    def result(self) -> Result | None:
        return self.shown.result if self.shown else self._partial

    @property
    def finished(self) -> bool:
        return self.shown is not None

    @property
    def running(self) -> bool:
        return self._jobs.busy(EVALUATE)

    @property
    def of_this_data(self) -> bool:
        return (
            self.result is not None and self.result.fingerprint == self._bench.dataset.fingerprint
        )

    @property
    def stale(self) -> bool:
        """Whether running it now could give another result."""
        result = self.result
        bench = self._bench
        if result is None:
            return False
        if not self.of_this_data:
            return True
        if result.spec is None:
            return False
        plugins = bench.experiment.plugins if bench.experiment else result.plugins
        return (result.spec, result.protocol, result.plugins) != (
            bench.spec,
            bench.protocol,
            plugins,
        )

    @property
    def opened(self) -> np.ndarray:
        """The readings behind the selected cell, or all errors."""
        if self.result is None:
            return np.empty(0, READING)
        if self.cell:
            return self._sorted(self.result.cell(self.cell.truth, self.cell.predicted))
        return self._errors(self.result)

    def run(self, by_user: bool = True) -> None:
        self._runs_unasked = False
        experiment = self._bench.fresh_experiment() if by_user else self._bench.experiment
        if experiment is None:
            return
        if self.running and experiment is self._experiment:
            self._is_by_user |= by_user  # it is on its way already
            return
        self._experiment = experiment
        self._is_by_user = by_user

        def deliver_part(part: Result) -> None:
            self._jobs.deliver(self._show, None, part)

        self._jobs.start(
            EVALUATE,
            lambda: experiment.evaluate(deliver_part),
            lambda result: self._show(self.keep(result, result_title(result), self._is_by_user)),
            lambda problem: self._show(None, problem=problem),
        )
        self.changed()

    def keep(self, result: Result, title: str, by_user: bool = True) -> Run:
        """Add a run to the document."""
        number = len(self._bench.document.runs) + 1
        run = Run(f"{number}. {title}", replace(result, dataset=None))
        self._bench.amend(lambda document: edits.with_run(document, run), by_user)
        return run

    def show_run(self, run: Run) -> None:
        """Put a kept run on screen, with the settings that gave it."""
        self.cancel()
        if run.result.spec:
            self._bench.use(run.result.spec, run.result.protocol)
        self.cell = None
        self._show(run)

    def take_result(self, result: Result, by_user: bool = False) -> None:
        """Keep and show a result from outside the window, starting at its first error."""
        self.show_run(self.keep(result, result_title(result), by_user))
        self.step_error()

    def import_predictions(self, path: Path) -> None:
        dataset = self._bench.dataset
        self._jobs.start(
            IMPORT,
            lambda: scored_predictions(dataset, path),
            lambda result: self.take_result(result, by_user=True),
        )

    def use_model(self, path: Path) -> None:
        """Put an ONNX model on the bench, and test it on every test sample."""

        def use(spec: PipelineSpec) -> None:
            self._bench.use(spec, self._bench.protocol.model_copy(update={"limit": None}))
            if self._bench.spec == spec and len(self._bench.dataset):
                self.run()

        self._jobs.start(MODEL, lambda: spec_of_model(path), use)

    def cancel(self) -> None:
        self._runs_unasked = False
        self._jobs.cancel(EVALUATE)
        self.changed()

    def open_cell(self, cell: SelectCell | None) -> None:
        """A cell's samples are selected, with the first in focus."""
        self.cell = cell
        self.changed()
        if cell and self.result:
            ids = self._present(self.result, self.opened)[1].tolist()
            if ids:
                self._selection.select_sample(ids[0], ids)

    def step_error(self, step: int = 1) -> None:
        """Select the next (or the previous) error, moving on from cell to cell."""
        result = self.result
        if result is None:
            return
        errors, ids = self._present(result, self._errors(result))
        if not len(errors):
            return
        subject = self._selection.subject
        here = np.flatnonzero(ids == (subject.id if subject else None))
        if len(here):
            place = (here[0] + step) % len(errors)
        else:
            place = 0 if step > 0 else -1
        if self.cell:
            column = errors["predicted"][place] % (len(result.labels) + 1)
            self.cell = SelectCell(int(errors["truth"][place]), int(column))
            self.changed()
        self._selection.select_sample(int(ids[place]))

    def set_order(self, order: str) -> None:
        self.order = order
        self.changed()

    def _present(self, result: Result, readings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The readings whose samples are still in the set, and their ids."""
        ids = result.ids[readings["index"]]
        present = self._bench.dataset.positions_of(ids) != ABSENT
        return readings[present], ids[present]

    def _sorted(self, readings: np.ndarray, by_cell: bool = False) -> np.ndarray:
        sureness = self.result.sureness(readings) if self.result else readings["margin"]
        keys = [np.nan_to_num(sureness) * ORDERS[self.order]]
        if by_cell or self.order == BY_CELL:
            keys += [readings["predicted"], readings["truth"]]
        return readings[np.lexsort(keys)]

    def _errors(self, result: Result) -> np.ndarray:
        return self._sorted(result.readings[~result.correct], by_cell=self.cell is not None)

    def _restore(self, view: View) -> None:
        runs = self._bench.document.runs
        shown = runs[view.run] if view.run in range(len(runs)) and view.run is not None else None
        self.cell = None
        self._show(shown)
        self._runs_unasked = shown is None

    def _open_alive(self) -> None:
        """A new data set is evaluated unasked, but only once its first glyph is on screen."""
        if self._runs_unasked and (self._selection.explanation or self._selection.problem):
            self.run(by_user=False)

    def _outdate(self, _dragging: bool) -> None:
        if self._experiment is not self._bench.experiment:
            self._jobs.cancel(EVALUATE)
        self.changed()

    def _show(self, run: Run | None, partial: Result | None = None, problem: str = "") -> None:
        before = self.result
        self.shown = run
        self._partial = partial
        self.problem = problem
        if not (before and self.result and before.labels == self.result.labels):
            self.cell = None
        self._selection.answer_by(run.result if run and run.result.spec is None else None)
        self.changed()
