"""The one selection, and the explanation of the glyph in its focus."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from workbench.core.dataset import ABSENT
from workbench.core.document import View
from workbench.core.errors import NoInk
from workbench.core.result import Result
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.explaining.explanation import Explanation, explain
from workbench.engine.explaining.imported import explain_imported
from workbench.engine.explaining.subject import Subject
from workbench.engine.pipelines.stages import NO_NUDGE
from workbench.figures.actions import Cursor
from workbench.figures.model import FigurePage, ViewOptions
from workbench.figures.pages import contrast_page, explanation_pages
from workbench.kinds import Nudge
from workbench.session.bench import Bench
from workbench.session.events import Event
from workbench.session.jobs import JobKind, Jobs

DRAWING = "Drawing"
EXPLAIN = JobKind("Reading the glyph")
REDRAW = JobKind("Drawing")


class Selection:
    def __init__(self, bench: Bench, jobs: Jobs) -> None:
        self._bench = bench
        self._jobs = jobs
        self.subject: Subject | None = None  # the glyph in focus
        self.ids: frozenset[int] = frozenset()  # the selected samples, with the one in focus
        self.drawing: np.ndarray | None = None  # the last one on the pad
        self.reference: Subject | None = None  # chosen for this subject
        self.pinned: Subject | None = None  # the reference for every subject, until unpinned
        self.imported: Result | None = None
        self.nudge = NO_NUDGE
        self.cursor = Cursor()
        self.options = ViewOptions()
        self.pages: list[FigurePage] = []
        self.problem = ""  # why there is no explanation
        self._contrasted: Sequence[Experiment] = ()  # two runs that explain this subject as well
        self._explanations: list[Explanation] = []  # the bench's, then those of contrasted runs
        self.selected = Event()
        self.outdated = Event()
        self.explained = Event()
        self.cursor_moved = Event()
        bench.opened.connect(self._restore)
        bench.dataset_edited.connect(self._follow_edit)
        bench.changed.connect(self._explain)

    @property
    def explanation(self) -> Explanation | None:
        return self._explanations[0] if self._explanations else None

    @property
    def stale(self) -> bool:
        """Whether the explanation is of an earlier pipeline or glyph."""
        return self._jobs.busy(EXPLAIN)

    def select(self, subject: Subject | None, together: Iterable[int] = ()) -> None:
        """Put a glyph in focus, alone or `together` with the samples that have these ids."""
        self._focus(subject, together)
        self._bench.check_plugins()
        self._explain()

    def _focus(self, subject: Subject | None, together: Iterable[int] = ()) -> None:
        self.subject = subject
        self.ids = self._with_the_focus(frozenset(together))
        self.reference = None
        self.nudge = NO_NUDGE
        self.cursor = Cursor()
        self._contrasted = ()
        self.selected()

    def _with_the_focus(self, ids: frozenset[int]) -> frozenset[int]:
        focus = self.subject.id if self.subject else None
        return ids if focus is None or focus in ids else ids | {focus}

    def select_beside_the_focus(self, ids: frozenset[int]) -> None:
        """The glyph in focus stays, and so does its explanation."""
        self.ids = self._with_the_focus(ids)
        self.selected()

    def toggle(self, id: int) -> None:
        """Add a sample to the selection, or take it out. The last one stays."""
        others = self.ids - {id}
        if id not in self.ids:
            self.select_sample(id, others)
        elif self.subject and self.subject.id != id:
            self.select_beside_the_focus(others)
        elif others:
            self.select_sample(min(others), others)

    def answer_by(self, imported: Result | None) -> None:
        """While an imported run is on screen, its samples show its answers."""
        if imported is not self.imported:
            self.imported = imported
            self._explain()

    def sample(self, id: int) -> Subject | None:
        """None if the set does not have it."""
        dataset = self._bench.dataset
        (position,) = dataset.positions_of([id])
        return None if position == ABSENT else Subject.of(dataset, position)

    def select_sample(self, id: int, together: Iterable[int] = ()) -> None:
        if subject := self.sample(id):
            self.select(subject, together)

    def select_drawing(self, ink: np.ndarray | None) -> None:
        self.drawing = ink
        self.select(None if ink is None else Subject(ink, DRAWING))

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
        if self.explanation and self.explanation.author:  # that model cannot be asked again
            return
        now = self.nudge
        self.nudge = Nudge(now.right + right, now.down + down, round(now.slant + slant, 3))
        self._explain(dragging=True)

    def set_options(self, **values: Any) -> None:
        """Draw the same explanation another way."""
        options = replace(self.options, **values)
        self.options = options
        found = self._explanations
        if self.stale or not found:
            self._explain(dragging=True)
            return
        self._jobs.start(
            REDRAW,
            lambda: _pages(found, options),
            lambda pages: self._show(found, pages),
            follow=True,
        )

    def _follow_edit(self) -> None:
        dataset = self._bench.dataset
        self._contrasted = ()
        self.subject = self.subject and self.subject.following(dataset)
        self.reference = self.reference and self.reference.following(dataset)
        self.pinned = self.pinned and self.pinned.following(dataset)
        ids = np.fromiter(self.ids, np.int64)
        present = dataset.positions_of(ids) != ABSENT
        if not present.all():
            self.ids = frozenset(ids[present].tolist())
        self.selected()

    def _restore(self, view: View) -> None:
        """Drop all that pointed into the old document, and show something of the new one."""
        dataset = self._bench.dataset
        self.pinned = None
        self.imported = None
        self.drawing = view.drawing
        self._show([], [])
        subject = None if view.sample is None else self.sample(view.sample)
        if subject is None and view.drawing is not None:
            subject = Subject(view.drawing, DRAWING)
        if subject is None and len(dataset):
            subject = Subject.of(dataset, int(np.argmax(dataset.test)))
        self._focus(subject)

    def _explain(self, dragging: bool = False) -> None:
        experiment = self._bench.experiment
        subject = self.subject
        reference = self.reference or self.pinned
        nudge = self.nudge
        options = self.options
        contrasted = self._contrasted
        imported = self.imported
        self._jobs.cancel(REDRAW)
        if experiment is None or subject is None:
            self._jobs.cancel(EXPLAIN)
            self._show([], [], self._bench.unavailable or str(NoInk()))
            return

        def work() -> tuple[list[Explanation], list[FigurePage]]:
            theirs = None
            if imported and subject.as_tested:
                theirs = explain_imported(experiment, imported, subject, reference)
            found = [theirs or explain(experiment, subject, reference, nudge)]
            found += [explain(run, subject) for run in contrasted]
            return found, _pages(found, options)

        self._jobs.start(
            EXPLAIN,
            work,
            lambda done: self._show(done[0], done[1]),
            lambda problem: self._show([], [], problem),
            follow=dragging,
        )
        self.outdated()

    def _show(self, found: list[Explanation], pages: list[FigurePage], problem: str = "") -> None:
        self._explanations = found
        self.pages = pages
        self.problem = problem
        self.explained()

    def cancel(self) -> None:
        """An explanation of another glyph or pipeline must not stay on screen as this one's."""
        if self.stale:
            self._jobs.cancel(EXPLAIN)
            self._show([], [], "Cancelled. Select a glyph to read it.")


def _pages(found: list[Explanation], options: ViewOptions) -> list[FigurePage]:
    own, *contrasted = found
    pages = explanation_pages(own, options)
    if contrasted:
        pages.insert(0, contrast_page(contrasted, options))
    return pages
