"""The barcode of the selected glyph. It follows the explanation, so that it never delays it."""

from dataclasses import replace
from typing import Any

from workbench.core.evidence import Barcode
from workbench.engine.explaining.explanation import topology_of
from workbench.figures.model import FigurePage, ViewOptions
from workbench.figures.topology import barcode_page
from workbench.kinds import kind_named
from workbench.plugin import barcode
from workbench.session.bench import Bench
from workbench.session.events import Event
from workbench.session.jobs import JobKind, Jobs
from workbench.session.selection import Selection

HEAD_START = JobKind("")
BARCODE = JobKind("Computing the barcode")
COMPLEX = JobKind("Growing the complex")


class Topology:
    def __init__(self, bench: Bench, selection: Selection, jobs: Jobs) -> None:
        self._bench = bench
        self._selection = selection
        self._jobs = jobs
        self.complex_kind: str | None = None  # None: the one that the pipeline uses
        self.options = ViewOptions()
        self.barcode: Barcode | None = None
        self.page: FigurePage | None = None
        self.problem = ""
        self.changed = Event()
        selection.selected.connect(self._start_early)

    def _start_early(self) -> None:
        """The query's own barcode is the slowest view, and need not wait for the reading."""
        subject = self._selection.subject
        shows_rips = self.barcode is not None and self.barcode.complex_kind == "rips"
        if subject and shows_rips and kind_named(subject.kind).has_ink:
            self._jobs.start(
                HEAD_START,
                lambda: barcode(subject.sample, None),
                on_error=lambda _: None,
                follow=True,
            )

    def set_complex(self, kind: str) -> None:
        self.complex_kind = kind
        self.options = replace(self.options, scale=None)
        self.compute()

    def set_options(self, **values: Any) -> None:
        self.options = replace(self.options, **values)
        known = self.barcode
        options = self.options
        if self._jobs.busy(BARCODE):
            self.compute()
        elif known:
            self._jobs.start(
                COMPLEX,
                lambda: barcode_page(known, options),
                lambda page: self._show(known, page),
                follow=True,
            )

    def compute(self) -> None:
        explanation = self._selection.explanation
        experiment = self._bench.experiment
        kind = self.complex_kind
        self.options = replace(self.options, bar=None)
        options = self.options
        self._jobs.cancel(BARCODE, COMPLEX)
        if explanation is None or experiment is None or explanation.glyph.picture is None:
            self._show(None, None)
            return

        def work() -> tuple[Barcode, FigurePage]:
            found = topology_of(experiment.stages, explanation, kind)
            return found, barcode_page(found, options)

        self._jobs.start(
            BARCODE,
            work,
            lambda found: self._show(found[0], found[1]),
            lambda problem: self._show(None, None, problem),
        )

    def _show(self, found: Barcode | None, page: FigurePage | None, problem: str = "") -> None:
        if self.barcode and found and self.barcode.complex_kind != found.complex_kind:
            self.options = replace(self.options, scale=None)
        self.barcode = found
        self.page = page
        self.problem = problem
        self.changed()
