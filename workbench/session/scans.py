"""The page on screen: its picture, its readings, and the boxes that are chosen on it."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from workbench.core.document import ScanPage, View
from workbench.core.page import UNKNOWN, Box, Mark, PageTable, Word
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.explaining.subject import Subject
from workbench.scan.stages import PAGE
from workbench.scan.tables import ruled_table, tables_of
from workbench.session.bench import Bench
from workbench.session.edits import marks_as_shown
from workbench.session.events import Event
from workbench.session.jobs import JobKind, Jobs
from workbench.session.pages import PreparedPage, layout_of, prepared, read_again
from workbench.session.selection import Selection

READ_PAGE = JobKind("Reading the page")

_Line = tuple[tuple[Box, int | None, int], ...]  # all that its readings depend on, on one page


class _Readings(NamedTuple):
    """What a pipeline makes of a page. It can be made again, so it is not in the document."""

    layout: tuple[object, ...]
    experiment: Experiment | None
    marks: Mapping[tuple[Box, int | None], Mark]  # by box and sample
    lines: Collection[_Line] = ()  # those that were read; a glyph is read in the light of its line
    tables: Sequence[PageTable] = ()


def _lines(marks: Sequence[Mark]) -> dict[_Line, list[Mark]]:
    lines = (list(line) for _, line in groupby(marks, lambda mark: mark.line))
    return {tuple((mark.box, mark.sample, mark.word) for mark in line): line for line in lines}


def _urgency(mark: Mark) -> tuple[bool, bool, float]:
    return not mark.doubtful, not mark.reading, mark.confidence


class Scans:
    def __init__(self, bench: Bench, selection: Selection, jobs: Jobs, failed: Event) -> None:
        self._bench = bench
        self._selection = selection
        self._jobs = jobs
        self._failed = failed
        self._place = 0
        self.stage = PAGE
        self.chosen: list[Box] = []
        self.pointed: Box | None = None  # a cell or a case that is chosen, with or without boxes
        self.marks: tuple[Mark, ...] = ()  # with the set's labels and the pipeline's readings
        self.picture: np.ndarray | None = None  # of the stage on screen
        self.prepared: PreparedPage | None = None
        self.is_watched = False
        self._readings = _Readings((), None, {})
        self._requested: tuple[object, ...] = ()
        self._request_failed = False
        self.changed = Event()
        self.watched = Event()  # the page came into sight, or went out of it
        bench.opened.connect(self._restore)
        bench.pages_changed.connect(self.refresh)
        bench.changed.connect(lambda _: self.refresh())
        selection.selected.connect(self._follow_the_selection)

    @property
    def place(self) -> int:
        """Of the page on screen, among the document's."""
        return max(0, min(self._place, len(self._bench.document.pages) - 1))

    @property
    def page(self) -> ScanPage | None:
        pages = self._bench.document.pages
        return pages[self.place] if pages else None

    @property
    def focus(self) -> Mark | None:
        """The box that was chosen last."""
        return self._mark_at(self.chosen[-1]) if self.chosen else None

    @property
    def tables(self) -> Sequence[PageTable]:
        """As they were when the page was last read. `words_in` gives their present text."""
        page = self.page
        return self._readings.tables if page and self._readings.layout == layout_of(page) else ()

    def words_in(self, table: PageTable) -> Sequence[Sequence[Sequence[Word]]]:
        lattices = self.page.lattices if self.page else ()
        if table.lattice in lattices:
            return ruled_table(table.lattice, lattices.index(table.lattice), self.marks).words
        now = {mark.box: mark for mark in self.marks}

        def refreshed(words: Sequence[Word]) -> list[Word]:
            kept = ([now[mark.box] for mark in word.glyphs if mark.box in now] for word in words)
            return [Word(tuple(marks)) for marks in kept if marks]

        return [[refreshed(words) for words in row] for row in table.words]

    @property
    def stale(self) -> bool:
        """Whether the readings on the page are those of an earlier pipeline or data set."""
        return self._bench.experiment is None or not self._is_read

    @property
    def _is_read(self) -> bool:
        page = self.page
        return page is None or self._readings[:2] == (layout_of(page), self._bench.experiment)

    def _mark_at(self, box: Box) -> Mark | None:
        return next((mark for mark in self.marks if mark.box == box), None)

    def watch(self, watched: bool) -> None:
        """A page that is out of sight is not read again at each change of the pipeline."""
        self.is_watched = watched
        self.refresh()
        self.watched()

    def show_page(self, place: int) -> None:
        self._place = place
        self.refresh()

    def show_stage(self, stage: str) -> None:
        self.stage = stage
        self.refresh()

    def show_new_page(self, page: ScanPage, ready: PreparedPage) -> None:
        self.prepared = ready
        self.show_page(self._bench.document.pages.index(page))
        if page.marks:
            self.choose([page.marks[0].box])
        else:
            self._selection.select(None)

    def choose_the_first(self) -> None:
        """Only while the page is in sight."""
        if self.is_watched:
            self.choose([mark.box for mark in self.marks[:1]])

    def choose(self, boxes: Sequence[Box], pointed: Box | None = None) -> None:
        self.chosen = list(boxes)
        self.pointed = pointed
        self.changed()
        if subject := self._subject_of(self.focus):
            chosen = set(boxes)
            ids = [mark.sample for mark in self.marks if mark.box in chosen]
            self._selection.select(subject, [id for id in ids if id is not None])

    def step(self, by: int) -> None:
        """Choose the next box in reading order, or an earlier one."""
        if not self.marks:
            return
        focus = self.focus
        place = self.marks.index(focus) + by if focus else 0
        self.choose([self.marks[min(max(place, 0), len(self.marks) - 1)].box])

    def next_doubtful(self) -> None:
        """Choose the least sure of the unlabelled glyphs. Doubtful readings come before each `?`."""
        unlabelled = [mark for mark in self.marks if not mark.label]
        if unlabelled:
            self.choose([min(unlabelled, key=_urgency).box])

    def _subject_of(self, mark: Mark | None) -> Subject | None:
        if mark is None or self.page is None:
            return None
        box = (self.page.key, mark.box)
        title = f"Line {mark.line + 1}"
        is_read = not self.stale and (mark.box, mark.sample) in self._readings.marks
        overruled = ""
        if is_read and (mark.is_sign or not mark.reading):
            overruled = mark.reading or UNKNOWN
        return Subject(mark.ink, title, mark.label, id=mark.sample, box=box, overruled=overruled)

    def _restore(self, view: View) -> None:
        self._place = view.page
        self.chosen = []

    def refresh(self) -> None:
        """Bring everything up to date with the document."""
        page = self.page
        if page is None or self._requested[:1] != (page.key,):
            self._jobs.cancel(READ_PAGE)
            self._requested = (page.key,) if page else ()
            self.picture = None
            self.chosen = []
            self.pointed = None
        self.marks = self._marks_of(page) if page else ()
        boxes = {mark.box for mark in self.marks}
        self.chosen = [box for box in self.chosen if box in boxes]
        self._update_the_selected_box()
        if page and self.is_watched:
            self._read(page)
        self._follow_the_selection()

    def _follow_the_selection(self) -> None:
        """Samples that were selected elsewhere are chosen on the page, and no other boxes."""
        subject = self._selection.subject
        if subject and not self._is_on_the_page(subject):
            marks = [mark for mark in self.marks if mark.sample in self._selection.ids]
            marks.sort(key=lambda mark: mark.sample == subject.id)  # the focus comes last
            self.chosen = [mark.box for mark in marks]
        self.changed()

    def _is_on_the_page(self, subject: Subject) -> bool:
        return bool(subject.box and self.page and subject.box[0] == self.page.key)

    def _marks_of(self, page: ScanPage) -> tuple[Mark, ...]:
        known = self._readings.marks if self._readings.layout == layout_of(page) else {}
        marks = []
        for mark in marks_as_shown(page, self._bench.dataset):
            if fresh := known.get((mark.box, mark.sample)):
                mark = mark.read_as(fresh)
            marks.append(mark)
        return tuple(marks)

    def _update_the_selected_box(self) -> None:
        """The selected box may have been labelled, or have joined the set or left it."""
        shown = self._selection.subject
        if not (shown and shown.box and self._is_on_the_page(shown)):
            return
        now = self._subject_of(self._mark_at(shown.box[1]))
        if now and (now.label, now.id, now.overruled) != (shown.label, shown.id, shown.overruled):
            self._selection.select(now)

    def _read(self, page: ScanPage) -> None:
        """Fetch the stage's picture, and read the boxes that this pipeline has not read."""
        experiment = self._bench.experiment
        layout = layout_of(page)
        stage = self.stage
        known = self._readings if self._is_read else _Readings(layout, experiment, {})
        lines = _lines(page.marks)
        request = (page.key, layout, stage, experiment, list(lines))
        done = self.picture is not None and self._is_read
        seen_to = done or self._request_failed or self._jobs.busy(READ_PAGE)
        if request == self._requested and seen_to:
            return
        self._requested = request
        self._request_failed = False
        at_hand = self.prepared

        def work() -> _Readings:
            ready = prepared(page, at_hand)
            self._jobs.deliver(self._show_picture, ready, ready.picture(stage))
            unread = [mark for line in lines if line not in known.lines for mark in lines[line]]
            fresh = read_again([unread], experiment)[0] if experiment else []
            marks = {**known.marks, **{(mark.box, mark.sample): mark for mark in fresh}}
            tables = tables_of(page.marks, page.lattices)
            return _Readings(layout, experiment, marks, set(lines), tables)

        self._jobs.start(READ_PAGE, work, self._show_readings, self._fail)

    def _fail(self, problem: str) -> None:
        self._request_failed = True
        self._failed(problem)

    def _show_picture(self, ready: PreparedPage, picture: np.ndarray) -> None:
        self.prepared = ready
        self.picture = picture
        self.changed()

    def _show_readings(self, readings: _Readings) -> None:
        self._readings = readings
        self.refresh()
