"""The barcode of the selected glyph. It follows the explanation, so that it never delays it."""

from dataclasses import replace
from typing import Any

from workbench.core.evidence import Barcode
from workbench.engine.explaining.explanation import topology_of
from workbench.figures.model import FigurePage, ViewOptions
from workbench.figures.topology import barcode_page
from workbench.plugin import barcode
from workbench.session.bench import Bench
from workbench.session.events import Event
from workbench.session.jobs import Jobs
from workbench.session.selection import Selection


class Topology:
    def __init__(self, bench: Bench, selection: Selection, jobs: Jobs) -> None:
        self._bench, self._selection, self._jobs = bench, selection, jobs
        self.complex_kind: str | None = None  # None: the one that the pipeline uses
        self.options = ViewOptions()
        self.barcode: Barcode | None = None
        self.page: FigurePage | None = None
        self.problem = ""
        self.changed = Event()
        selection.selected.connect(self._start_early)

    def _start_early(self) -> None:
        """The query's own barcode is the slowest view, and need not wait for the reading."""
        if (
            (subject := self._selection.subject)
            and self.barcode
            and self.barcode.complex_kind == "rips"
        ):
            self._jobs.start(
                "early",
                "",
                lambda: barcode(subject.sample, None),
                on_error=lambda _: None,
                follow=True,
            )

    def set_complex(self, kind: str) -> None:
        self.complex_kind, self.options = kind, replace(self.options, scale=None)
        self.compute()

    def set_options(self, **values: Any) -> None:
        self.options = replace(self.options, **values)
        self._draw()

    def compute(self) -> None:
        explanation, experiment, kind = (
            self._selection.explanation,
            self._bench.experiment,
            self.complex_kind,
        )
        self.options = options = replace(self.options, bar=None)
        self._jobs.cancel("barcode", "complex")
        if not (explanation and experiment and explanation.glyph.picture is not None):
            self._show((None, None), self._selection.problem)
            return

        def work() -> tuple[Barcode, FigurePage]:
            found = topology_of(experiment.stages, explanation, kind)
            return found, barcode_page(found, options)

        self._jobs.start(
            "barcode",
            "Computing the barcode",
            work,
            self._show,
            lambda problem: self._show((None, None), problem),
        )

    def _draw(self) -> None:
        if "barcode" in self._jobs.active:
            self.compute()
        elif known := self.barcode:
            options = self.options
            self._jobs.start(
                "complex",
                "Growing the complex",
                lambda: (known, barcode_page(known, options)),
                self._show,
                follow=True,
            )

    def _show(self, found: tuple[Barcode | None, FigurePage | None], problem: str = "") -> None:
        if self.barcode and found[0] and self.barcode.complex_kind != found[0].complex_kind:
            self.options = replace(self.options, scale=None)
        (self.barcode, self.page), self.problem = found, problem
        self.changed()
