"""Scans become pages of the document, one by one as they are read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import workbench_resources
from workbench.algorithms.pixels import flattened
from workbench.core.document import Document, ScanPage
from workbench.core.errors import WorkbenchError
from workbench.core.page import LabelledBox, page_name
from workbench.core.progress import report
from workbench.core.wording import counted
from workbench.io.pages.coco import open_coco
from workbench.io.pictures.decoding import read_pages
from workbench.scan.surface import Surface
from workbench.session import edits
from workbench.session.bench import Bench
from workbench.session.events import Event
from workbench.session.jobs import JobKind, Jobs, Policy
from workbench.session.pages import (
    Boxing,
    PreparedPage,
    new_page,
    with_marks_found,
    with_marks_given,
)

Source = Callable[[], Iterator[tuple[str, np.ndarray, Boxing]]]
"""Gives the name and the pixels of each of its pages, and how that gets its boxes."""

PAGES = JobKind("Reading pages", Policy.IN_ORDER, outlives_document=True)
EXAMPLE = JobKind("Reading the example page")
EXAMPLE_PAGE = workbench_resources.ROOT / "reading" / "sample-page.jpg"


class PageLoader:
    def __init__(self, bench: Bench, jobs: Jobs, failed: Event) -> None:
        self._bench = bench
        self._jobs = jobs
        self._failed = failed
        self._example: ScanPage | None = None  # as it arrived; an edited one is another value
        self.loaded = Event()  # (page, prepared page): the first of those that the user opened
        self.example_loaded = Event()

    def load_files(self, paths: Sequence[Path]) -> None:
        if paths:
            self._load([partial(_scans_in, path) for path in paths])

    def load_pixels(self, pixels: np.ndarray, name: str) -> None:
        self._load([lambda: iter([(name, flattened(pixels), with_marks_found)])])

    def load_boxed(self, path: Path, as_truth: bool) -> None:
        """The pages of a COCO file. Its boxes become theirs, or else judge those that are found."""
        self._load([partial(_boxed_scans_in, path, as_truth)])

    def _load(self, sources: Sequence[Source]) -> None:
        """A source that fails is reported, and the rest go on."""

        def work() -> None:
            first = True
            for source in sources:
                try:
                    for name, scan, boxing in source():
                        page, ready = new_page(name, scan, boxing)
                        self._jobs.deliver(self._arrive, page, ready if first else None)
                        first = False
                except WorkbenchError as error:
                    self._jobs.deliver(self._failed, str(error))

        self._jobs.start(PAGES, work)

    def _arrive(self, page: ScanPage, ready: PreparedPage | None) -> None:
        self._bench.amend(lambda document: edits.with_new_page(document, page))
        example = self._example
        if example and example in self._bench.document.pages and not self._bench.history.path:
            self._bench.amend(partial(_without, example), by_user=False)
        if ready:
            self.loaded(page, ready)

    def load_example(self) -> None:
        """It gives way to any page of the user's."""
        if self._bench.document.pages or self._jobs.busy(PAGES, EXAMPLE):
            return

        def work() -> ScanPage:
            return new_page(*next(_scans_in(EXAMPLE_PAGE)))[0]

        def arrive(page: ScanPage) -> None:
            if not (self._bench.document.pages or self._jobs.busy(PAGES)):
                self._example = page
                self._bench.amend(lambda old: edits.with_new_page(old, page), by_user=False)
                self.example_loaded()

        self._jobs.start(EXAMPLE, work, arrive)


def _without(page: ScanPage, document: Document) -> Document:
    return edits.without_page(document, page.key) if page in document.pages else document


def _scans_in(path: Path) -> Iterator[tuple[str, np.ndarray, Boxing]]:
    for number, pixels in enumerate(read_pages(path), 1):
        yield page_name(path.name, number), pixels, with_marks_found


def _boxed_scans_in(path: Path, as_truth: bool) -> Iterator[tuple[str, np.ndarray, Boxing]]:
    """What was skipped is raised at the end, for the user to hear of."""
    coco = open_coco(path)
    problems = list(coco.notes)
    for done, page in enumerate(coco.pages):
        report("Reading pages", done, len(coco.pages))
        boxing = partial(_with_truth, boxes=page.boxes)
        if not as_truth:  # a model's guess is no label of the user's
            boxes = [
                true._replace(label="") if true in page.guesses else true for true in page.boxes
            ]
            boxing = partial(with_marks_given, boxes=boxes)
        try:
            yield page_name(Path(page.file).name, page.page), coco.pixels_of(page), boxing
        except WorkbenchError as error:
            problems.append(str(error))
    if problems:
        more = f" ({counted(len(problems) - 1, 'more problem')})" if len(problems) > 1 else ""
        raise WorkbenchError(f"{path.name}: {problems[0]}{more}")


def _with_truth(page: ScanPage, surface: Surface, boxes: Sequence[LabelledBox]) -> ScanPage:
    return replace(with_marks_found(page, surface), truth=tuple(boxes))
