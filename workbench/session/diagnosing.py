"""The causes of all the errors of the run on screen, and the fixes that were tried for them."""

from dataclasses import replace

from workbench.core.causes import Diagnosis, Fix
from workbench.core.dataset import ABSENT
from workbench.core.document import Document, Run
from workbench.engine.diagnosing.fixes import with_fixes
from workbench.engine.diagnosing.survey import diagnose_errors, measuring_experiment
from workbench.engine.evaluation.experiment import Experiment
from workbench.session import edits
from workbench.session.bench import Bench
from workbench.session.evaluation import Evaluation
from workbench.session.events import Event
from workbench.session.jobs import JobKind, Jobs
from workbench.session.selection import Selection

SURVEY = JobKind("Finding the causes")
TRY = JobKind("Trying fixes")


class Diagnosing:
    """Causes are counted once they are in sight. Fixes take longer, so they wait to be asked for."""

    def __init__(
        self, bench: Bench, selection: Selection, evaluation: Evaluation, jobs: Jobs
    ) -> None:
        self._bench = bench
        self._selection = selection
        self._evaluation = evaluation
        self._jobs = jobs
        self._is_watched = False
        self._surveyed: Run | None = None  # the last begun, so that Esc does not restart it
        self.problem = ""
        self.changed = Event()
        evaluation.changed.connect(self._follow)
        jobs.ended.connect(self._notice_the_end)
        self._was_busy = False

    @property
    def diagnosis(self) -> Diagnosis | None:
        return self._bench.document.diagnosis_of(self._evaluation.shown)

    @property
    def is_surveying(self) -> bool:
        return self._jobs.busy(SURVEY)

    @property
    def is_trying(self) -> bool:
        return self._jobs.busy(TRY)

    @property
    def is_current(self) -> bool:
        """Whether the run on screen is what the bench would give now."""
        return self._evaluation.finished and not self._evaluation.stale

    @property
    def can_fix(self) -> bool:
        result = self._evaluation.result
        return self.is_current and bool(result and result.spec and self.diagnosis)

    def watch(self, watched: bool) -> None:
        self._is_watched = watched
        self._follow()

    def survey(self) -> None:
        run = self._evaluation.shown
        experiment = self._experiment()
        if run is None or experiment is None:
            return
        self._surveyed = run
        self.problem = ""
        self._jobs.start(
            SURVEY,
            lambda: diagnose_errors(run.result, experiment),
            lambda diagnosis: self._keep(run, diagnosis, by_user=False),
            self._refuse,
        )
        self._announce()

    def try_fixes(self) -> None:
        run = self._evaluation.shown
        diagnosis = self.diagnosis
        experiment = self._experiment()
        if not (run and diagnosis and experiment and self.can_fix):
            return

        def keep(found: Diagnosis) -> None:
            self._keep(run, found, by_user=True)

        def deliver(part: Diagnosis) -> None:
            if len(part.fixes) > len(diagnosis.fixes):  # a stop must not cut an earlier list short
                self._jobs.deliver(keep, part)

        self._jobs.start(TRY, lambda: with_fixes(diagnosis, experiment, deliver), keep)
        self._announce()

    def stop(self) -> None:
        self._jobs.cancel(SURVEY, TRY)

    def select(self, kind: str) -> None:
        """The errors whose first cause is of this kind, with the first in focus."""
        diagnosis = self.diagnosis
        if diagnosis is None:
            return
        ids = diagnosis.ids[diagnosis.positions_of(kind)]
        present = ids[self._bench.dataset.positions_of(ids) != ABSENT].tolist()
        if present:
            self._selection.select_sample(present[0], present)

    def apply(self, fix: Fix) -> None:
        """As an edit, which undo takes back. The result is then evaluated."""
        diagnosis = self.diagnosis
        if diagnosis is None or not self.can_fix:
            return
        excluded = diagnosis.ids[list(fix.excluded)].tolist()

        def fixed(document: Document) -> Document:
            pruned = edits.with_exclusion(document, excluded, True)
            return replace(pruned, spec=document.spec.changed(fix.settings))

        self.stop()
        self._bench.edit(fixed)
        self._evaluation.run()

    def _experiment(self) -> Experiment | None:
        result = self._evaluation.result
        if not (result and self.is_current):
            return None
        return self._bench.experiment if result.spec else measuring_experiment(self._bench.dataset)

    def _follow(self) -> None:
        run = self._evaluation.shown
        if self._is_watched and self.diagnosis is None and run is not self._surveyed:
            self.survey()
        self._announce()

    def _keep(self, run: Run, diagnosis: Diagnosis, by_user: bool) -> None:
        light = replace(diagnosis, result=None)
        self._bench.amend(lambda document: edits.with_diagnosis(document, run, light), by_user)
        self._announce()

    def _refuse(self, problem: str) -> None:
        self.problem = problem
        self._announce()

    def _announce(self) -> None:
        self._was_busy = self._jobs.busy(SURVEY, TRY)
        self.changed()

    def _notice_the_end(self) -> None:
        """A cancelled job says nothing itself."""
        if self._was_busy != self._jobs.busy(SURVEY, TRY):
            self._announce()
