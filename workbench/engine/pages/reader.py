"""Reading pages: the finder boxes the glyphs, and a calibrated pipeline names them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.algorithms.parallel import parallel_map
from workbench.core.errors import WorkbenchError
from workbench.core.page import Mark, PageReading, PageTable, ScanSettings
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pages.calibration import calibration_of
from workbench.engine.pages.judging import judged
from workbench.io.files import naming
from workbench.io.pictures.decoding import read_pages
from workbench.kinds import PICTURES
from workbench.scan.surface import prepare
from workbench.scan.tables import tables_of

READER_PRESET = PICTURES.best_preset
READER_DATA = "digits"
_PIXELS_AT_ONCE = 8_000_000  # small pages are read together, which keeps all cores busy
_PAGES_AT_ONCE = 128

OnError = Callable[[WorkbenchError], object]


class Scan(NamedTuple):
    """A page's grey or RGB uint8 pixels. `file` and `page` only name the result."""

    pixels: np.ndarray
    file: str = ""
    page: int = 1


def scans_in(path: str | Path) -> Iterator[Scan]:
    for number, pixels in enumerate(read_pages(Path(path)), 1):
        yield Scan(pixels, str(path), number)


class PageReader:
    """Fitted once, it reads any number of pages. `wb.page_reader` makes one."""

    def __init__(self, experiment: Experiment, settings: ScanSettings | None = None) -> None:
        self._settings = settings or ScanSettings()
        self._model = experiment.model()
        self._calibration = calibration_of(experiment)
        self.classes = experiment.dataset.classes

    def read_marks(
        self, pages: Sequence[Sequence[Mark]], positions: np.ndarray | None = None
    ) -> list[list[Mark]]:
        """The marks of each page with their readings. Each is read in the light of its line.

        `positions` has the sample of the set that each is, or -1, so that none matches itself.
        """
        inks = [mark.ink for marks in pages for mark in marks]
        if not inks:
            return [[] for _ in pages]
        answers, _ = self._model.read_new(inks, positions)
        spans = pairwise(accumulate(map(len, pages), initial=0))
        return [
            judged(marks, answers[start:stop], self.classes, self._calibration)
            for marks, (start, stop) in zip(pages, spans)
        ]

    def read(self, pixels: np.ndarray, file: str = "", page: int = 1) -> PageReading:
        """Read a grey or RGB uint8 array. `file` and `page` only name the result."""
        return next(self.read_scans([Scan(pixels, file, page)]))

    def read_file(self, path: str | Path) -> Iterator[PageReading]:
        """Read a picture file or a PDF, a page at a time."""
        return self.read_scans(scans_in(path))

    def read_scans(
        self, scans: Iterable[Scan], on_error: OnError | None = None
    ) -> Iterator[PageReading]:
        """Only a few pages are held at a time. With `on_error`, one that fails is passed over."""

        def find(scan: Scan) -> PageReading | None:
            try:
                return self._unread(scan)
            except WorkbenchError as error:
                if on_error is None:
                    raise
                on_error(error)
                return None

        for batch in _batches(scans):
            pages = [page for page in parallel_map(find, batch) if page]
            for page, marks in zip(pages, self.read_marks([page.glyphs for page in pages])):
                lattices = [table.lattice for table in page.tables]
                yield replace(page, glyphs=marks, tables=tables_of(marks, lattices))

    def _unread(self, scan: Scan) -> PageReading:
        """Its tables are the ruled ones, without their words."""
        with naming(scan.file) if scan.file else nullcontext():
            surface = prepare(scan.pixels, self._settings)
        tables = [PageTable(lattice, ()) for lattice in surface.lattices]
        size = (scan.pixels.shape[1], scan.pixels.shape[0])
        return PageReading(scan.file, scan.page, surface.marks(), tables, size)


def _batches(scans: Iterable[Scan]) -> Iterator[list[Scan]]:
    """A large page is a batch of its own. The pages before a damaged one are still given."""
    batch: list[Scan] = []
    pixels = 0
    try:
        for scan in scans:
            area = scan.pixels.shape[0] * scan.pixels.shape[1]
            if batch and (pixels + area > _PIXELS_AT_ONCE or len(batch) == _PAGES_AT_ONCE):
                yield batch
                batch = []
                pixels = 0
            batch.append(scan)
            pixels += area
    except WorkbenchError:
        yield batch
        raise
    if batch:
        yield batch
