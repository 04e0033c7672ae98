"""Changing a page's boxes. The work runs in order, and lands on the page as that is by then."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from workbench.core.document import Document, ScanPage
from workbench.core.page import Box, Lattice, Mark, enclosing
from workbench.scan import editing
from workbench.scan.cutting import split_box
from workbench.scan.retyping import Correction, retyped
from workbench.scan.surface import Surface
from workbench.session import edits
from workbench.session.bench import EDIT, Bench
from workbench.session.jobs import Jobs
from workbench.session.pages import (
    PreparedPage,
    can_read,
    layout_of,
    prepared,
    read_again,
    with_marks_found,
)
from workbench.session.scans import Scans

Reshape = Callable[[ScanPage], ScanPage]
Cut = Callable[[Surface], list[Mark]]


class Boxes:
    def __init__(self, bench: Bench, scans: Scans, jobs: Jobs) -> None:
        self._bench = bench
        self._scans = scans
        self._jobs = jobs
        self._reshapes: dict[str, list[Reshape]] = {}  # asked for but not begun, by page

    def delete_chosen(self) -> None:
        page = self._scans.page
        gone = set(self._scans.chosen)
        if page:
            kept = [mark for mark in page.marks if mark.box not in gone]
            self._bench.edit(lambda document: edits.with_marks(document, page.key, kept))

    def remove_page(self) -> None:
        if page := self._scans.page:
            self._bench.edit(lambda document: edits.without_page(document, page.key))

    def draw(self, box: Box, instead_of: Collection[Box] = ()) -> None:
        """It also resizes and merges."""
        self._swap(instead_of, lambda surface: [surface.mark_in(box)])

    def merge_chosen(self) -> None:
        chosen = self._scans.chosen
        if len(chosen) > 1:
            self.draw(enclosing(chosen), chosen)

    def split_chosen(self) -> None:
        boxes = list(self._scans.chosen)
        experiment = self._bench.experiment
        read = None
        if experiment and can_read(experiment):
            read = partial(read_again, experiment=experiment)

        def cut(surface: Surface) -> list[Mark]:
            return [mark for box in boxes for mark in split_box(surface, box, read)]

        if boxes:
            self._swap(boxes, cut)

    def retype(self, corrections: Sequence[Correction], lattice: Lattice | None = None) -> None:
        """On the page on screen, as one step for undo.

        `lattice` is that of the table that was typed in. Columns without rules keep it from then on.
        """
        page = self._scans.page
        if page is None:
            return
        at_hand = self._scans.prepared

        def land(surface: Surface) -> None:
            now = self._bench.document.page(page.key)
            if now is None or layout_of(now) != layout_of(page):
                return
            if lattice and lattice not in now.lattices:
                now = replace(now, lattices=(*now.lattices, lattice))
            self._bench.edit(lambda document: _retyped(document, now, corrections, surface))

        def start() -> None:
            self._jobs.start(
                EDIT, lambda: prepared(page, at_hand).surface, land, title="Correcting"
            )

        self._jobs.after(EDIT, start)

    def _swap(self, old: Collection[Box], cut: Cut) -> None:
        page = self._scans.page
        if page is None:
            return
        replaced = set(old)
        at_hand = self._scans.prepared

        def work() -> tuple[Surface, list[Mark]]:
            surface = prepared(page, at_hand).surface
            distinct = {mark.box: mark for mark in cut(surface)}
            return surface, list(distinct.values())

        def land(found: tuple[Surface, list[Mark]]) -> None:
            surface, added = found
            now = self._bench.document.page(page.key)
            if now is None or layout_of(now) != layout_of(page):  # the boxes were of another view
                return
            self._bench.edit(lambda document: _swapped(document, now, replaced, added, surface))
            if self._scans.page and self._scans.page.key == page.key:
                self._scans.choose([mark.box for mark in added])

        self._jobs.after(EDIT, lambda: self._jobs.start(EDIT, work, land, title="Reading the box"))

    def turn(self, degrees: float) -> None:
        self._reshape(lambda page: editing.turned(page, degrees))

    def crop(self, box: Box) -> None:
        self._reshape(lambda page: editing.cropped_to(page, box))

    def change_setting(self, name: str, value: Any) -> None:
        def change(page: ScanPage) -> ScanPage:
            return replace(page, settings=page.settings.model_copy(update={name: value}))

        self._reshape(change)

    def find_again(self) -> None:
        self._reshape(lambda page: page)

    def _reshape(self, change: Reshape) -> None:
        """Changes that pile up behind a running edit are computed together."""
        if self._scans.page is None:
            return
        key = self._scans.page.key
        self._reshapes.setdefault(key, []).append(change)

        def begin() -> None:
            if changes := self._reshapes.pop(key, None):
                self._find(key, changes)

        self._jobs.after(EDIT, begin)

    def _find(self, key: str, changes: list[Reshape]) -> None:
        """Find the glyphs on the changed page, and carry the labels over to them."""
        page = self._bench.document.page(key)
        if page is None:
            return
        for change in changes:
            page = change(page)
        at_hand = self._scans.prepared

        def work() -> tuple[ScanPage, PreparedPage]:
            ready = prepared(page, at_hand)
            return with_marks_found(page, ready.surface), ready

        def land(found: tuple[ScanPage, PreparedPage]) -> None:
            fresh, ready = found

            def carry_over(document: Document) -> Document:
                now = document.page(key)
                if now is None:
                    return document
                return edits.with_page(document, editing.with_labels_of(now, fresh, ready.surface))

            self._scans.prepared = ready
            self._bench.edit(carry_over)

        self._jobs.start(EDIT, work, land, title="Finding the glyphs")


def _retyped(
    document: Document, page: ScanPage, corrections: Sequence[Correction], surface: Surface
) -> Document:
    marks = list(page.marks)
    labels: dict[Box, str] = {}
    for correction in corrections:
        marks, more = retyped(marks, correction, document.dataset.classes, page.lattices)
        labels |= more
    document = edits.with_page(document, page)
    document = edits.with_marks(document, page.key, surface.in_order(marks, page.lattices))
    return edits.with_box_labels(document, page.key, labels)


def _swapped(
    document: Document, page: ScanPage, replaced: set[Box], added: list[Mark], surface: Surface
) -> Document:
    """A resized box stays what it was. A merged one keeps a label on which the old ones agree."""
    gone = replaced | {mark.box for mark in added}
    old = [mark for mark in page.marks if mark.box in gone]
    shown = edits.marks_as_shown(page, document.dataset)
    labels = {mark.label for mark in shown if mark.box in gone}
    if len(added) == 1 and len(old) == 1:
        added = [added[0].claimed_as(old[0])]
    elif len(added) == 1 and len(labels) == 1:
        added = [replace(added[0], label=labels.pop())]
    kept = [mark for mark in page.marks if mark.box not in gone]
    document = edits.with_marks(
        document, page.key, surface.in_order([*kept, *added], page.lattices)
    )
    in_the_set = [mark.box for mark in added if mark.sample is not None]
    return edits.with_boxes_in_set(document, page.key, in_the_set)
