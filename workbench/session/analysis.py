"""Audits, comparisons and sweeps of what is on the bench."""

from dataclasses import replace

from workbench.core.document import Run, View
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Audit, Point, Sweep
from workbench.core.result import Result
from workbench.engine.analysis.audit import audit_by_scores, audit_dataset
from workbench.engine.analysis.comparison import RunComparison, compare_results
from workbench.engine.analysis.sweep import parse_values, run_sweep
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pipelines.stages import run_title
from workbench.engine.samples.updating import as_of_now
from workbench.figures.actions import SelectChange
from workbench.session.bench import Bench
from workbench.session.evaluation import Evaluation
from workbench.session.events import Event
from workbench.session.jobs import JobKind, Jobs
from workbench.session.selection import Selection

AUDIT = JobKind("Auditing")
COMPARE = JobKind("Comparing")
SWEEP = JobKind("Sweeping")


class Auditing:
    def __init__(self, bench: Bench, selection: Selection, jobs: Jobs) -> None:
        self._bench = bench
        self._selection = selection
        self._jobs = jobs

    @property
    def judge(self) -> Result | None:
        """The imported run on screen, if it has scores to audit by."""
        imported = self._selection.imported
        return imported if imported and imported.sure_by else None

    def run(self) -> None:
        experiment = self._bench.fresh_experiment()
        if experiment is None:
            return
        protocol = experiment.protocol
        dataset = experiment.dataset
        judge = self.judge

        def work() -> Audit:
            if judge:
                return audit_by_scores(as_of_now(judge, dataset), dataset)
            return audit_dataset(dataset, experiment.spec, protocol.seed, protocol.groups)

        def keep(audit: Audit) -> None:
            self._bench.amend(lambda document: replace(document, audit=audit))

        self._jobs.start(AUDIT, work, keep)


class Comparing:
    def __init__(self, bench: Bench, selection: Selection, jobs: Jobs) -> None:
        self._bench = bench
        self._selection = selection
        self._jobs = jobs
        self.places: tuple[int, int] | None = None  # of the two runs, among the document's
        self.comparison: RunComparison | None = None
        self.verdict = ""
        self.cell: SelectChange | None = None
        self._experiments: tuple[Experiment, ...] = ()
        self.changed = Event()
        bench.runs_changed.connect(self._choose_the_latest)
        bench.opened.connect(self._restore)

    @property
    def pair(self) -> list[Run]:
        return [self._bench.document.runs[place] for place in self.places or ()]

    def choose(self, first: int, second: int) -> None:
        self.places = (first, second)
        self._experiments = ()
        results = [run.result for run in self.pair]
        self._show(None, "Comparing…")

        def work() -> tuple[RunComparison, str]:
            found = compare_results(*results)
            return found, found.verdict

        self._jobs.start(
            COMPARE,
            work,
            lambda found: self._show(found[0], found[1]),
            lambda problem: self._show(None, problem),
        )

    def open_cell(self, cell: SelectChange) -> None:
        """Select the samples that either run has in it."""
        if self.comparison is None:
            return
        self.cell = cell
        ids = self.comparison.ids[self.comparison.in_cell(cell.truth, cell.predicted)].tolist()
        if ids:
            self._selection.select_sample(ids[0], ids)
            self.explain_both()
        self.changed()

    def explain_both(self) -> None:
        """Add both runs' explanations of the selected sample to its views."""
        dataset = self._bench.dataset
        results = [run.result for run in self.pair]
        specs = [result.spec for result in results if result.spec]
        if len(specs) < 2:  # an imported model cannot be asked
            return
        if not (self._experiments and self._experiments[0].dataset is dataset):
            try:
                self._experiments = tuple(
                    Experiment(dataset, spec, result.protocol)
                    for spec, result in zip(specs, results)
                )
            except WorkbenchError as error:
                self._show(self.comparison, str(error))
                return
        self._selection.contrast(self._experiments)

    def _restore(self, view: View) -> None:
        count = len(self._bench.document.runs)
        if view.compared and all(0 <= place < count for place in view.compared):
            self.choose(*view.compared)
        else:
            self._choose_the_latest()

    def _choose_the_latest(self) -> None:
        count = len(self._bench.document.runs)
        if count > 1:
            self.choose(count - 2, count - 1)
        else:
            self.places = None
            self._show(None, "")

    def _show(self, comparison: RunComparison | None, verdict: str) -> None:
        self.comparison = comparison
        self.verdict = verdict
        self.cell = None
        self.changed()


class Sweeping:
    def __init__(self, bench: Bench, evaluation: Evaluation, jobs: Jobs) -> None:
        self._bench = bench
        self._evaluation = evaluation
        self._jobs = jobs

    @property
    def stale(self) -> bool:
        """Whether the data set was edited after the sweep."""
        sweep = self._bench.document.sweep
        return bool(sweep and sweep.points[0].result.fingerprint != self._bench.dataset.fingerprint)

    def run(self, parameter: str, values: str) -> None:
        experiment = self._bench.fresh_experiment()
        if experiment is None:
            return

        def keep(points: list[Point]) -> None:
            light = [Point(point.value, replace(point.result, dataset=None)) for point in points]
            sweep = Sweep(parameter, run_title(experiment.spec), tuple(light))
            self._bench.amend(lambda document: replace(document, sweep=sweep))

        def deliver(points: list[Point]) -> None:
            self._jobs.deliver(keep, points)

        self._jobs.start(
            SWEEP, lambda: run_sweep(experiment, parameter, parse_values(values), on_point=deliver)
        )

    def open_point(self, place: int) -> None:
        """Show one point as a run, which is kept from then on."""
        document = self._bench.document
        if document.sweep is None:
            return
        point = document.sweep.points[place]
        title = f"{run_title(point.result.spec)} (sweep at {point.value})"
        readings = point.result.readings.tobytes()
        kept = [
            run
            for run in document.runs
            if run.title.endswith(title) and run.result.readings.tobytes() == readings
        ]
        self._evaluation.show_run(kept[-1] if kept else self._evaluation.keep(point.result, title))
