"""The Align workspace's two series, their measure, and the views of their alignment."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from workbench.algorithms.dtw import DtwOptions
from workbench.core.document import View
from workbench.core.errors import WorkbenchError
from workbench.core.pairs import Named, Preparation, SeriesPair
from workbench.core.series import Series
from workbench.engine.aligning.sources import (
    example_pair,
    series_in_file,
    series_in_text,
    series_of_samples,
)
from workbench.engine.aligning.study import Study, study_of
from workbench.engine.explaining.subject import Subject
from workbench.figures import actions
from workbench.figures.aligning.curves import linked_curves, outlines, warped_overlay
from workbench.figures.aligning.matrix import MatrixView
from workbench.figures.aligning.sight import Look, Sight
from workbench.figures.model import Figure
from workbench.session.bench import Bench
from workbench.session.events import Event
from workbench.session.jobs import JobKind, Jobs, Policy
from workbench.session.selection import Selection

ALIGN = JobKind("Aligning")
LOAD = JobKind("Reading the series", Policy.IN_ORDER, outlives_document=True)
_EDITED = " (edited)"
_UNDO_STEPS = 100

Loaded = tuple[dict[int, Named], list[str]]
"""Series by their sides, and how they were read."""


class Drawn(NamedTuple):
    study: Study
    view: MatrixView
    matrix: Figure
    beside: list[Figure]


class Aligning:
    """Nothing is computed while the pair is out of sight."""

    def __init__(self, bench: Bench, selection: Selection, jobs: Jobs, failed: Event) -> None:
        self._bench = bench
        self._selection = selection
        self._jobs = jobs
        self._failed = failed
        self._is_watched = False
        self._example = example_pair()
        self._earlier: list[tuple[Named, Named]] = []
        self._next_side = 0  # for a series that comes without one
        self.pair = self._example
        self.look = Look()
        self.cursor = actions.Cursor()
        self.drawn: Drawn | None = None
        self.problem = ""
        self.notes: list[str] = []
        self.pair_changed = Event()  # (dragging)
        self.received = Event()  # a series came from another view, and should be shown
        self.changed = Event()
        self.cursor_moved = Event()
        bench.opened.connect(self._restore)

    @property
    def options(self) -> DtwOptions:
        """The default ones, while a project's measure is not installed."""
        try:
            return DtwOptions.checked(self.pair.options, "measure")
        except WorkbenchError:
            return DtwOptions()

    @property
    def worth_keeping(self) -> SeriesPair | None:
        return None if self.pair is self._example else self.pair

    def watch(self, watched: bool) -> None:
        self._is_watched = watched
        self._draw()

    def set_option(self, name: str, value: Any, dragging: bool = False) -> None:
        options = self.pair.options | {name: value}
        if name == "measure":  # each has its own default
            options.pop("independent", None)
        try:
            DtwOptions.checked(options, "measure")
        except WorkbenchError as error:
            self._failed(str(error))
            options = self.pair.options
        self.change(dragging, options=options)

    def set_preparation(self, name: str, value: Any) -> None:
        self.change(preparation=Preparation(**dict(self.pair.preparation) | {name: value}))

    def change(self, dragging: bool = False, **values: Any) -> None:
        self.pair = replace(self.pair, **values)
        self.pair_changed(dragging)
        self._draw(dragging)

    def set_look(self, **values: Any) -> None:
        self.look = replace(self.look, **values)
        self._draw(dragging=True)

    def use(self, series: dict[int, Named], notes: Sequence[str] = ()) -> None:
        """`series` has a new one for side 0, side 1 or both."""
        self.remember()
        self.notes = list(notes)
        self.look = replace(self.look, span=(0, 1), step=None)
        self._next_side = 1 - max(series)
        a, b = (series.get(side, old) for side, old in enumerate(self.pair.both))
        self.change(both=(a, b), switched_off=frozenset())

    def remember(self) -> None:
        """Undo will come back to the series as they are now."""
        if not self._earlier or self._earlier[-1] is not self.pair.both:
            self._earlier = [*self._earlier, self.pair.both][-_UNDO_STEPS:]

    def undo(self) -> None:
        while self._earlier and self._earlier[-1] is self.pair.both:
            self._earlier.pop()
        if self._earlier:
            self.change(both=self._earlier.pop(), switched_off=frozenset())

    def swap(self) -> None:
        self.use(dict(enumerate(self.pair.both[::-1])))

    def open_files(self, paths: Sequence[Path], side: int | None = None) -> None:
        if len(paths) > 2:
            self._failed("Align takes one or two files at a time.")
            return
        sides = [0, 1] if len(paths) == 2 else [self._next_side if side is None else side]

        def work() -> Loaded:
            read = [series_in_file(path) for path in paths]
            notes = [note for _, some in read for note in some]
            return {side: named for side, (named, _) in zip(sides, read)}, notes

        self._load(work)

    def type_text(self, text: str, side: int | None = None, name: str = "typed") -> None:
        chosen = self._next_side if side is None else side

        def work() -> Loaded:
            named, notes = series_in_text(text, name)
            return {chosen: named}, notes

        self._load(work)

    def take(self, subjects: dict[int, Subject]) -> None:
        """Samples or glyphs, by the sides that they go to."""
        experiment = self._bench.experiment
        stages = experiment.stages if experiment else None

        def named(subject: Subject) -> Named:
            (series,) = series_of_samples([subject.sample], subject.kind, stages)
            return Named(
                f"{subject.title} ({subject.label})" if subject.label else subject.title, series
            )

        self._load(lambda: ({side: named(one) for side, one in subjects.items()}, []))

    def send(self, subjects: dict[int, Subject]) -> None:
        """As `take`, from another workspace."""
        self.take(subjects)
        self.received()

    def take_the_selection(self) -> None:
        """Two selected samples; or else the glyph in focus and its reference."""
        selection = self._selection
        explanation = selection.explanation
        subjects = [selection.subject, explanation.reference if explanation else None]
        if len(selection.ids) == 2:
            subjects = [selection.sample(id) for id in sorted(selection.ids)]
        found = {side: subject for side, subject in enumerate(subjects) if subject}
        if found:
            self.send(found)
        else:
            self._failed("Select a sample or a glyph first.")

    def perform(self, action: actions.Action) -> None:
        match action:
            case actions.Cursor() if action != self.cursor:
                self.cursor = action
                self.cursor_moved()
            case actions.SetParameter(name, value):
                self.set_option(name, value, dragging=True)
            case actions.Zoom(start, stop):
                self.set_look(span=(start, stop), step=None)
            case actions.Reshape(side, values, channels):
                both = list(self.pair.both)
                name = both[side].name.removesuffix(_EDITED) + _EDITED
                both[side] = Named(name, Series(values, channels))
                self.change(dragging=True, both=tuple(both))

    def cancel(self) -> None:
        if self._jobs.busy(ALIGN):
            self._jobs.cancel(ALIGN)
            self._show(None, "Cancelled. Change anything to align them again.")

    def _load(self, work: Callable[[], Loaded]) -> None:
        self._jobs.start(LOAD, work, lambda loaded: self.use(*loaded))

    def _restore(self, view: View) -> None:
        """Other data leaves the pair alone, unless it is a project that has one."""
        if view.pair:
            self.remember()
            self.pair = view.pair
            self.look = Look()
        self.pair_changed(False)
        self._draw()

    def _draw(self, dragging: bool = False) -> None:
        if not self._is_watched:
            return
        pair = self.pair
        look = self.look
        known = self.drawn.study if self.drawn and self.drawn.study.pair is pair else None

        def work() -> Drawn:
            sight = Sight(known or study_of(pair), look)
            view = MatrixView(sight)
            beside = [outlines(sight), linked_curves(sight), warped_overlay(sight)]
            _ = sight.study.shares
            return Drawn(sight.study, view, view.figure(), [one for one in beside if one])

        self._jobs.start(
            ALIGN, work, self._show, lambda why: self._show(None, why), follow=dragging
        )

    def _show(self, drawn: Drawn | None, problem: str = "") -> None:
        self.drawn = drawn
        self.problem = problem
        self.changed()
