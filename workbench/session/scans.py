"""The page in the scan pane: opening, reading, correcting and labelling it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.page import DOUBTFUL, Box, Mark
from workbench.core.project import ScanPage
from workbench.engine.explaining.explanation import Subject
from workbench.scan import editing
from workbench.scan.segment import SCAN_STAGES, Score, Surface, find_marks, reread
from workbench.session.bench import Bench
from workbench.session.document import Document
from workbench.session.events import Event
from workbench.session.jobs import Jobs
from workbench.session.pages import (
    Opened,
    Scan,
    identity_of,
    new_page,
    open_page,
    scorer_of,
    with_marks,
)
from workbench.session.selection import Selection


class Scans:
    def __init__(
        self, bench: Bench, document: Document, selection: Selection, jobs: Jobs, failed: Event
    ) -> None:
        self._bench, self._document, self._selection, self._jobs, self._failed = (
            bench,
            document,
            selection,
            jobs,
            failed,
        )
        self.place, self.stage = 0, SCAN_STAGES[0]
        self.chosen: list[Box] = []
        self.picture: np.ndarray | None = None  # of the stage on screen
        self.watched = False  # a hidden pane is not read again at each change of the pipeline
        self._opened: Opened | None = None
        self._pending: ScanPage | None = None  # being segmented
        self._shown: tuple[object, ...] = ()
        self._channels = (f"scan {number}" for number in count())
        self.changed, self.page_added = Event(), Event()
        document.pages_changed.connect(self.refresh)
        bench.changed.connect(lambda _: self.refresh())

    @property
    def page(self) -> ScanPage | None:
        pages = self._document.pages
        return pages[min(self.place, len(pages) - 1)] if pages else None

    @property
    def marks(self) -> tuple[Mark, ...]:
        return self.page.marks if self.page else ()

    def add(self, sources: Iterable[Callable[[], Iterator[Scan]]], by_user: bool = True) -> None:
        """Read every page of every source. One that fails is reported, and the rest go on."""
        experiment = self._bench.experiment

        def work() -> None:
            first = True
            for source in sources:
                try:
                    for name, scan in source():
                        self._jobs.deliver(
                            self._append, *new_page(name, scan, experiment), first, by_user
                        )
                        first = False
                except WorkbenchError as error:
                    self._jobs.deliver(self._failed, str(error))

        self._jobs.start(next(self._channels), "Reading pages", work)

    def _append(self, page: ScanPage, opened: Opened, show: bool, by_user: bool) -> None:
        if not by_user and self._document.pages:  # the sample page gives way to real ones
            return
        if show:
            self.place, self._opened, self.chosen = len(self._document.pages), opened, []
        self._document.set_pages([*self._document.pages, page], undoable=by_user)
        if show and by_user:
            self.page_added(page)
            self.choose([mark.box for mark in page.marks[:1]])
            if not page.marks:
                self._selection.select(None)

    def show(self, place: int | None = None, stage: str | None = None) -> None:
        if place is not None and place != self.place:
            self.place, self.chosen, self.picture = place, [], None
        self.stage = stage or self.stage
        self.refresh()

    def refresh(self) -> None:
        """Bring the picture and the readings up to date with the page and the pipeline."""
        page, stage, experiment, known = self.page, self.stage, self._bench.experiment, self._opened
        boxes = {mark.box for mark in self.marks}
        self.chosen = [box for box in self.chosen if box in boxes]
        wanted = (identity_of(page), stage, experiment) if page else ()
        if page is None:
            self._jobs.cancel("page")
            self.picture, self._shown = None, ()
        elif self.watched and (
            wanted != self._shown or (self.picture is None and "page" not in self._jobs.active)
        ):
            self._shown = wanted

            def work() -> list[Mark]:
                opened = known if known and known.identity == identity_of(page) else open_page(page)
                self._jobs.deliver(self._show_picture, opened, opened.picture(stage))
                return reread(page.marks, scorer_of(experiment))

            self._jobs.start(
                "page", "Reading the page", work, lambda marks: self._take_readings(page.key, marks)
            )
        self.changed()

    def _show_picture(self, opened: Opened, picture: np.ndarray) -> None:
        self._opened, self.picture = opened, picture
        self.changed()

    def _take_readings(self, key: str, marks: Sequence[Mark]) -> None:
        fresh: dict[Box, dict[str, Any]] = {
            mark.box: {"reading": mark.reading, "confidence": mark.confidence} for mark in marks
        }
        self._change(
            key,
            lambda page: with_marks(page, [replace(m, **fresh.get(m.box, {})) for m in page.marks]),
            False,
        )

    def _change(
        self, key: str, change: Callable[[ScanPage], ScanPage], undoable: bool = True
    ) -> None:
        """Applied to the page as it is by now, so that labels typed in the meantime survive."""
        self._document.set_pages(
            [change(p) if p.key == key else p for p in self._document.pages], undoable
        )

    def choose(self, boxes: Sequence[Box]) -> None:
        self.chosen = list(boxes)
        self.changed()
        if boxes and (mark := next((mark for mark in self.marks if mark.box == boxes[-1]), None)):
            self._selection.select(Subject(mark.ink, f"Line {mark.line + 1}", mark.label))

    def step(self, by: int) -> None:
        boxes = [mark.box for mark in self.marks]
        if boxes:
            self.choose(
                [
                    boxes[
                        min(max(boxes.index(self.chosen[-1]) + by, 0), len(boxes) - 1)
                        if self.chosen
                        else 0
                    ]
                ]
            )

    def next_doubtful(self) -> None:
        """The least sure of the unlabelled glyphs."""
        if waiting := [mark for mark in self.marks if not mark.label]:
            self.choose([min(waiting, key=lambda mark: mark.confidence).box])

    def set_labels(self, labels: Mapping[Box, str]) -> None:
        if self.page and labels:
            self._change(
                self.page.key,
                lambda page: with_marks(
                    page,
                    [replace(m, label=labels[m.box]) if m.box in labels else m for m in page.marks],
                ),
            )

    def label_chosen(self, label: str, doubtful_first: bool = False) -> None:
        self.set_labels(dict.fromkeys(self.chosen, label))
        self.next_doubtful() if doubtful_first else self.step(1)

    def label_in_sequence(self, text: str, by_rows: bool) -> None:
        self.set_labels(editing.labelled_in_sequence(self.marks, text, by_rows))

    def accept_confident(self) -> None:
        self.set_labels(
            {m.box: m.reading for m in self.marks if not m.label and m.confidence >= DOUBTFUL}
        )

    def add_to_dataset(self) -> None:
        rows = [
            (
                mark.ink,
                mark.label,
                page.name,
                f"{page.name} {page.key} at {','.join(map(str, mark.box))}",
            )
            for page in self._document.pages
            for mark in page.marks
            if mark.label
        ]
        if rows:
            inks, labels, groups, names = zip(*rows)
            self._document.add_samples(
                Dataset.of(inks, labels, groups=groups, names=names),
                [f"{page.name} {page.key}" for page in self._document.pages],
            )
        else:
            self._failed("Label some glyphs first: only labelled ones join the data set.")

    def delete_chosen(self) -> None:
        gone = set(self.chosen)
        if self.page and gone:
            self._change(
                self.page.key,
                lambda page: with_marks(page, [m for m in page.marks if m.box not in gone]),
            )

    def draw_box(self, box: Box, instead_of: Collection[Box] = ()) -> None:
        """Also resizes and merges. The new box keeps a label on which the old ones agree."""
        labels = {mark.label for mark in self.marks if mark.box in instead_of}
        label = labels.pop() if len(labels) == 1 else ""
        self._swap(
            instead_of,
            lambda surface, score: reread([replace(surface.mark_in(box), label=label)], score),
        )

    def merge_chosen(self) -> None:
        if len(self.chosen) > 1:
            self.draw_box(editing.enclosing(self.chosen), self.chosen)

    def split_chosen(self) -> None:
        boxes = list(self.chosen)
        if boxes:
            self._swap(
                boxes,
                lambda surface, score: reread(
                    [m for box in boxes for m in editing.split_box(surface, box, score)], score
                ),
            )

    def _swap(
        self, old: Collection[Box], make: Callable[[Surface, Score | None], list[Mark]]
    ) -> None:
        page, known, experiment, gone = self.page, self._opened, self._bench.experiment, set(old)
        if page is None:
            return

        def work() -> tuple[Surface, list[Mark]]:
            surface = (
                known if known and known.identity == identity_of(page) else open_page(page)
            ).surface
            return surface, list(
                {mark.box: mark for mark in make(surface, scorer_of(experiment))}.values()
            )

        def done(found: tuple[Surface, list[Mark]]) -> None:
            surface, added = found
            gone.update(mark.box for mark in added)
            if any(identity_of(now) == identity_of(page) for now in self._document.pages):
                self._change(
                    page.key,
                    lambda now: with_marks(
                        now,
                        surface.in_order([*(m for m in now.marks if m.box not in gone), *added]),
                    ),
                )
                if self.page and self.page.key == page.key:
                    self.choose([mark.box for mark in added])

        self._jobs.start(next(self._channels), "Reading the box", work, done)

    def turn(self, degrees: float) -> None:
        self._segment_again(lambda page: editing.turned(page, degrees))

    def crop(self, box: Box) -> None:
        self._segment_again(lambda page: editing.cropped_to(page, box))

    def change_setting(self, name: str, value: Any) -> None:
        self._segment_again(
            lambda page: replace(page, settings=page.settings.model_copy(update={name: value}))
        )

    def find_again(self) -> None:
        self._segment_again(lambda page: page)

    def _segment_again(self, change: Callable[[ScanPage], ScanPage]) -> None:
        if self.page is None:
            return
        # Quick successive changes build on one another, though only the last is computed.
        pending = self._pending if "segment" in self._jobs.active else None
        page = self._pending = change(
            pending if pending and pending.key == self.page.key else self.page
        )
        experiment = self._bench.experiment

        def work() -> tuple[ScanPage, Opened]:
            opened = open_page(page)
            return with_marks(
                page, find_marks(opened.surface, page.settings, scorer_of(experiment))
            ), opened

        def done(found: tuple[ScanPage, Opened]) -> None:
            self._opened = found[1]
            self._change(
                page.key, lambda old: editing.with_labels_of(old, found[0], found[1].surface)
            )

        self._jobs.start("segment", "Finding the glyphs", work, done)

    def remove_page(self) -> None:
        if page := self.page:
            self._document.set_pages([other for other in self._document.pages if other is not page])
