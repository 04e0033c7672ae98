"""The one selection (glyph, reference, cursor) and its explanation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.explaining.explanation import Explanation, Subject, explain
from workbench.engine.pipelines.stages import NO_NUDGE
from workbench.figures.actions import Cursor
from workbench.figures.model import FigurePage, ViewOptions
from workbench.figures.pages import contrast_page, explanation_pages
from workbench.session.bench import Bench
from workbench.session.events import Event
from workbench.session.jobs import Jobs


class Selection:
    def __init__(self, bench: Bench, jobs: Jobs) -> None:
        self._bench, self._jobs = bench, jobs
        self.subject: Subject | None = None
        self.reference: Subject | None = None  # chosen for this subject
        self.pinned: Subject | None = None  # the reference for every subject, until unpinned
        self.nudge = NO_NUDGE
        self._contrasted: Sequence[Experiment] = ()  # two runs that explain this subject as well
        self.cursor, self.options = Cursor(), ViewOptions()
        self._explanations: list[Explanation] = []  # the bench's, then those of contrasted runs
        self.pages: list[FigurePage] = []
        self.problem = ""  # why there is no explanation
        self.stale = False  # the explanation is of an earlier pipeline or glyph
        self.selected, self.outdated, self.explained, self.cursor_moved = (
            Event() for _ in range(4)
        )
        bench.dataset_replaced.connect(self._start_over)
        bench.dataset_edited.connect(self._follow_edit)
        bench.changed.connect(self._explain)

    @property
    def explanation(self) -> Explanation | None:
        return self._explanations[0] if self._explanations else None

    def select(self, subject: Subject | None) -> None:
        self.subject, self.reference, self.nudge, self.cursor = subject, None, NO_NUDGE, Cursor()
        self._contrasted = ()
        self.selected()
        self._explain()

    def select_sample(self, index: int) -> None:
        if self._bench.dataset is not None and 0 <= index < len(self._bench.dataset):
            self.select(Subject.of(self._bench.dataset, index))

    def compare_with(self, reference: Subject | None) -> None:
        self.reference = reference
        self._explain()

    def contrast(self, experiments: Sequence[Experiment]) -> None:
        self._contrasted = experiments
        self._explain()

    def pin(self, subject: Subject | None) -> None:
        self.pinned = subject
        self.compare_with(None)

    def hold_reference(self) -> None:
        """Keep the pair on screen while a parameter is dragged."""
        if self.explanation and not (self.reference or self.pinned):
            self.reference = self.explanation.reference

    def move_cursor(self, cursor: Cursor) -> None:
        if cursor != self.cursor:
            self.cursor = cursor
            self.cursor_moved()

    def nudge_by(self, right: float, down: float, slant: float) -> None:
        self.nudge = (self.nudge[0] + right, self.nudge[1] + down, round(self.nudge[2] + slant, 3))
        self._explain(dragging=True)

    def set_options(self, **values: Any) -> None:
        """Draw the same explanation another way."""
        self.options = options = replace(self.options, **values)
        found = self._explanations
        if found and not self.stale:
            self._jobs.start(
                "pages",
                "Drawing",
                lambda: _pages(found, options),
                lambda pages: self._show(found, pages),
                follow=True,
            )
        else:
            self._explain(dragging=True)

    def _follow_edit(self) -> None:
        dataset = self._bench.dataset

        def now(subject: Subject | None) -> Subject | None:
            if subject is None or subject.index is None or dataset is None:
                return subject
            return Subject.of(dataset, subject.index) if subject.index < len(dataset) else None

        self._contrasted = ()
        self.subject, self.reference, self.pinned = (
            now(self.subject),
            now(self.reference),
            now(self.pinned),
        )
        self.selected()

    def _start_over(self) -> None:
        """Drop all that pointed into the old data set, and show a sample of the new one."""
        dataset = self._bench.dataset
        self.pinned = self.reference = self.subject = None
        self._contrasted = ()
        self.nudge, self.cursor = NO_NUDGE, Cursor()
        self._show([], [])
        if dataset is not None and len(dataset):
            self.subject = Subject.of(dataset, int(np.argmax(dataset.test)))
        self.selected()

    def _explain(self, dragging: bool = False) -> None:
        experiment, subject, options = self._bench.experiment, self.subject, self.options
        reference, nudge, contrasted = self.reference or self.pinned, self.nudge, self._contrasted
        self._jobs.cancel("pages")
        if experiment is None or subject is None:
            self._jobs.cancel("explain")
            self._show([], [], "" if experiment is None else "No ink")
            return

        def work() -> tuple[list[Explanation], list[FigurePage]]:
            found = [explain(experiment, subject, reference, nudge)]
            found += [explain(run, subject) for run in contrasted]
            return found, _pages(found, options)

        self.stale = True
        self._jobs.start(
            "explain",
            "Reading the glyph",
            work,
            lambda done: self._show(done[0], done[1]),
            lambda problem: self._show([], [], problem),
            follow=dragging,
        )
        self.outdated()

    def _show(self, found: list[Explanation], pages: list[FigurePage], problem: str = "") -> None:
        self._explanations, self.pages, self.problem = found, pages, problem
        self.stale = "explain" in self._jobs.active
        self.explained()


def _pages(found: list[Explanation], options: ViewOptions) -> list[FigurePage]:
    own, *contrasted = found
    return [
        *([contrast_page(contrasted, options)] if contrasted else []),
        *explanation_pages(own, options),
    ]
