"""The cause of the reading in focus. It is looked for only once the other views have theirs."""

from workbench.engine.diagnosing.case import OpenCase
from workbench.engine.diagnosing.causes import Verdict, verdict_on, verdict_on_imported
from workbench.engine.diagnosing.demonstration import demonstrate
from workbench.engine.diagnosing.survey import measuring_experiment
from workbench.engine.explaining.explanation import Explanation
from workbench.figures.causes import cause_page
from workbench.figures.model import FigurePage
from workbench.session.bench import Bench
from workbench.session.events import Event
from workbench.session.jobs import JobKind, Jobs
from workbench.session.selection import Selection

EXAMINE = JobKind("")
DEMONSTRATE = JobKind("Opening the cause")


class Examining:
    def __init__(self, bench: Bench, selection: Selection, jobs: Jobs) -> None:
        self._bench = bench
        self._selection = selection
        self._jobs = jobs
        self._asked: tuple[object, ...] = ()  # what the verdict, or the one on its way, is of
        self.verdict: Verdict | None = None
        self.problem = ""
        self.opened: int | None = None  # a place among the verdict's findings
        self.page: FigurePage | None = None
        self.changed = Event()
        self.demonstrated = Event()
        selection.outdated.connect(self._drop_if_outdated)
        selection.explained.connect(self._examine)

    @property
    def is_examining(self) -> bool:
        return self._jobs.busy(EXAMINE) or self._selection.stale

    @property
    def _question(self) -> tuple[object, ...]:
        selection = self._selection
        return self._bench.experiment, selection.subject, selection.imported, selection.nudge

    def open(self, place: int) -> None:
        verdict = self.verdict
        options = self._selection.options
        if verdict is None:
            return

        def work() -> FigurePage:
            return cause_page(demonstrate(verdict.case, verdict.findings[place]), options)

        def show(page: FigurePage) -> None:
            self.opened = place
            self.page = page
            self.changed()
            self.demonstrated()

        self._jobs.start(DEMONSTRATE, work, show)

    def cancel(self) -> None:
        if self._jobs.busy(EXAMINE):
            self._forget("Cancelled.")

    def _drop_if_outdated(self) -> None:
        if self._question != self._asked:
            self._forget()

    def _forget(self, problem: str = "") -> None:
        self._jobs.cancel(EXAMINE, DEMONSTRATE)
        self._asked = ()
        self.opened = None
        self.page = None
        self._show(None, problem)

    def _examine(self) -> None:
        experiment = self._bench.experiment
        explanation = self._selection.explanation
        if self._selection.stale or (explanation and self._question == self._asked):
            return
        self._forget()
        if experiment is None or explanation is None or not self._has_a_cause(explanation):
            return

        def work() -> Verdict:
            if explanation.author:
                case = OpenCase(measuring_experiment(experiment.dataset), explanation.subject)
                return verdict_on_imported(case, explanation.predicted)
            return verdict_on(OpenCase(experiment, explanation.subject))

        self._asked = self._question
        self._jobs.start(EXAMINE, work, self._show, lambda problem: self._show(None, problem))
        self.changed()

    def _has_a_cause(self, explanation: Explanation) -> bool:
        """Not a nudged glyph, a page's sign, or a right answer of a model that cannot be asked."""
        subject = explanation.subject
        is_error = subject.label not in ("", explanation.predicted)
        if any(self._selection.nudge) or subject.overruled:
            return False
        return is_error or bool(explanation.predicted and not explanation.author)

    def _show(self, verdict: Verdict | None, problem: str = "") -> None:
        self.verdict = verdict
        self.problem = problem
        self.changed()
