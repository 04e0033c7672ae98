"""The pages that have true boxes, judged against them. It follows each edit and each pipeline."""

from typing import NamedTuple

from workbench.core.document import ScanPage
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pages.checking import Case, cases_of
from workbench.scan.editing import true_boxes_on
from workbench.session.bench import Bench
from workbench.session.events import Event
from workbench.session.jobs import JobKind, Jobs
from workbench.session.loading import PAGES
from workbench.session.pages import read_again
from workbench.session.scans import Scans

CHECK = JobKind("Checking against the true boxes")


class CaseOnPage(NamedTuple):
    page: ScanPage
    case: Case


class Checking:
    def __init__(self, bench: Bench, scans: Scans, jobs: Jobs) -> None:
        self._bench = bench
        self._scans = scans
        self._jobs = jobs
        self._checked: tuple[Experiment | None, dict[ScanPage, list[Case]]] = (None, {})
        self._is_waiting = False
        self.changed = Event()
        bench.opened.connect(lambda _: self.refresh())
        bench.pages_changed.connect(self.refresh)
        bench.changed.connect(lambda _: self.refresh())
        scans.watched.connect(self.refresh)

    @property
    def pages(self) -> list[ScanPage]:
        return [page for page in self._bench.document.pages if page.truth is not None]

    @property
    def stale(self) -> bool:
        experiment, cases = self._checked
        return experiment is not self._bench.experiment or self.pages != list(cases)

    @property
    def stopped(self) -> bool:
        """Whether the counts are stale, and no work is under way to renew them."""
        return self.stale and not (self._is_waiting or self._jobs.busy(CHECK))

    def cases(self, outcome: str) -> list[CaseOnPage]:
        _, by_page = self._checked
        every = (CaseOnPage(page, case) for page, cases in by_page.items() for case in cases)
        return [found for found in every if found.case.outcome == outcome]

    def open(self, found: CaseOnPage) -> None:
        keys = [page.key for page in self._bench.document.pages]
        if found.page.key in keys:
            self._scans.show_page(keys.index(found.page.key))
            self._scans.choose([mark.box for mark in found.case.marks], found.case.box)

    def refresh(self) -> None:
        if not self.pages:
            self._jobs.cancel(CHECK)
            self._checked = (None, {})
        elif self.stale and self._scans.is_watched and not self._is_waiting:
            self._is_waiting = True
            self._jobs.after(PAGES, self._check)
        self.changed()

    def _check(self) -> None:
        self._is_waiting = False
        experiment = self._bench.experiment
        pages = self.pages
        if experiment is None:
            return
        known = self._checked[1] if self._checked[0] is experiment else {}

        def work() -> dict[ScanPage, list[Case]]:
            labels = {true.label for page in pages for true in page.truth or ()}
            changed = [page for page in pages if page not in known]
            read = dict(zip(changed, read_again([page.marks for page in changed], experiment)))
            return {
                page: known[page]
                if page in known
                else cases_of(read[page], true_boxes_on(page), labels)
                for page in pages
            }

        def show(cases: dict[ScanPage, list[Case]]) -> None:
            self._checked = (experiment, cases)
            self.changed()

        self._jobs.start(CHECK, work, show)
