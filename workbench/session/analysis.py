"""Audits, comparisons and sweeps of what is on the bench."""

from dataclasses import replace

from workbench.core.errors import WorkbenchError
from workbench.core.project import Run
from workbench.engine.analysis.audit import Audit, audit_dataset
from workbench.engine.analysis.comparison import RunComparison, compare_results
from workbench.engine.analysis.sweep import Point, parse_values, run_sweep
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pipelines.stages import run_title
from workbench.session.bench import Bench
from workbench.session.document import Document
from workbench.session.evaluation import Evaluation
from workbench.session.events import Event
from workbench.session.jobs import Jobs
from workbench.session.selection import Selection


class Auditing:
    def __init__(self, bench: Bench, jobs: Jobs) -> None:
        self._bench, self._jobs = bench, jobs
        self.audit: Audit | None = None
        self.changed = Event()
        self._size = 0
        bench.dataset_replaced.connect(self._forget)
        bench.dataset_edited.connect(
            lambda: self._forget() if len(bench.dataset or ()) < self._size else None
        )

    def run(self) -> None:
        dataset, spec, seed = self._bench.dataset, self._bench.spec, self._bench.protocol.seed
        if dataset is not None:
            self._size = len(dataset)
            self._jobs.start(
                "audit", "Auditing", lambda: audit_dataset(dataset, spec, seed), self._show
            )

    def _forget(self) -> None:
        self._jobs.cancel("audit")
        self._show(None)

    def _show(self, audit: Audit | None) -> None:
        self.audit = audit
        self.changed()


class Comparing:
    def __init__(self, bench: Bench, document: Document, selection: Selection, jobs: Jobs) -> None:
        self._bench, self._document, self._selection, self._jobs = bench, document, selection, jobs
        self.pair: tuple[Run, Run] | None = None
        self.comparison: RunComparison | None = None
        self.verdict = ""
        self._experiments: tuple[Experiment, ...] = ()
        self.changed = Event()
        document.runs_changed.connect(self._follow)
        bench.dataset_replaced.connect(self._follow)

    @property
    def runs(self) -> list[Run]:
        """Those of the data set on the bench."""
        return [run for run in self._document.runs if run.lineage == self._bench.lineage]

    def choose(self, first: Run, second: Run) -> None:
        self.pair, self._experiments = (first, second), ()

        def work() -> tuple[RunComparison, str]:
            found = compare_results(first.result, second.result)
            change = f"B fixed {len(found.fixed):,} and broke {len(found.broke):,} of {len(found.indices):,}."
            chance = "beyond chance" if found.p_value < 0.05 else "within chance"
            return found, f"{change} McNemar's exact test: p = {found.p_value:.2g}, {chance}."

        self._jobs.start(
            "compare",
            "Comparing",
            work,
            lambda found: self._show(found[0], found[1]),
            lambda problem: self._show(None, problem),
        )

    def explain_both(self) -> None:
        """Add both runs' explanations of the selected sample to its views."""
        dataset = self._bench.dataset
        specs = [run.result.spec for run in self.pair or () if run.result.spec]
        if (
            self.pair is None or dataset is None or len(specs) < 2
        ):  # an imported model cannot be asked
            return
        if not (self._experiments and self._experiments[0].dataset is dataset):
            try:
                self._experiments = tuple(
                    Experiment(dataset, spec, run.result.protocol)
                    for spec, run in zip(specs, self.pair)
                )
            except WorkbenchError as error:
                self._show(self.comparison, str(error))
                return
        self._selection.contrast(self._experiments)

    def _follow(self) -> None:
        runs = self.runs
        if len(runs) > 1:
            self.choose(runs[-2], runs[-1])
        else:
            self._jobs.cancel("compare")
            self.pair = None
            self._show(None, "")

    def _show(self, comparison: RunComparison | None, verdict: str) -> None:
        self.comparison, self.verdict = comparison, verdict
        self.changed()


class Sweeping:
    def __init__(
        self, bench: Bench, document: Document, evaluation: Evaluation, jobs: Jobs
    ) -> None:
        self._bench, self._document, self._evaluation, self._jobs = (
            bench,
            document,
            evaluation,
            jobs,
        )
        self.parameter = ""
        self.points: list[Point] = []
        self.changed = Event()
        bench.dataset_replaced.connect(self._forget)
        bench.dataset_edited.connect(self._forget)

    def run(self, parameter: str, values: str) -> None:
        def show(points: list[Point]) -> None:
            self.parameter, self.points = parameter, points
            self.changed()

        if experiment := self._bench.experiment:
            self._jobs.start(
                "sweep",
                "Sweeping",
                lambda: run_sweep(
                    experiment,
                    parameter,
                    parse_values(values),
                    on_point=lambda some: self._jobs.deliver(show, some),
                ),
            )

    def open_point(self, place: int) -> None:
        point = self.points[place]
        if not any(run.result.readings is point.result.readings for run in self._document.runs):
            self._document.add_run(
                point.result, f"{run_title(point.result.spec)} (sweep at {point.value})"
            )
        self._evaluation.show_result(replace(point.result, dataset=None))

    def _forget(self) -> None:
        self._jobs.cancel("sweep")
        self.points = []
        self.changed()
