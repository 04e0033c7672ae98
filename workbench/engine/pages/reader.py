"""Reading pages: the finder boxes the glyphs, and a calibrated pipeline names them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from workbench.core.page import Mark, PageReading, ScanSettings
from workbench.core.result import blank_readings
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pages.calibration import calibration_of
from workbench.engine.pages.finding import (
    FoundPage,
    OnError,
    Scan,
    found_in_batches,
    found_on,
    scans_in,
)
from workbench.engine.pages.judging import judged, may_belong
from workbench.kinds import PICTURES
from workbench.scan.tables import tables_of

READER_PRESET = PICTURES.best_preset
READER_DATA = "digits"


class PageReader:
    """Fitted once, it reads any number of pages. `wb.page_reader` makes one."""

    def __init__(self, experiment: Experiment, settings: ScanSettings | None = None) -> None:
        self._settings = settings or ScanSettings()
        self._model = experiment.model()
        self._calibration = calibration_of(experiment)
        self._classes = experiment.dataset.classes

    def read(self, pixels: np.ndarray, file: str = "", page: int = 1) -> PageReading:
        """Read a grey or RGB uint8 array. `file` and `page` only name the result."""
        return next(self.read_found([[found_on(Scan(pixels, file, page), self._settings)]]))

    def read_file(self, path: str | Path) -> Iterator[PageReading]:
        """Read a picture file or a PDF, a page at a time."""
        return self.read_scans(scans_in(path))

    def read_scans(
        self, scans: Iterable[Scan], on_error: OnError | None = None
    ) -> Iterator[PageReading]:
        """Only a few pages are held at a time. With `on_error`, one that fails is passed over."""
        yield from self.read_found(found_in_batches(scans, self._settings, on_error))

    def read_found(self, batches: Iterable[Sequence[FoundPage]]) -> Iterator[PageReading]:
        for batch in batches:
            for page, marks in zip(batch, self.read_marks([page.marks for page in batch])):
                tables = tables_of(marks, page.lattices)
                yield PageReading(page.file, page.page, marks, tables, page.size)

    def read_marks(
        self, pages: Sequence[Sequence[Mark]], positions: np.ndarray | None = None
    ) -> list[list[Mark]]:
        """The marks of each page with their readings. Each is read in the light of its line.

        `positions` has the sample of the set that each is, or -1, so that none matches itself.
        """
        marks = [mark for page in pages for mark in page]
        answers = blank_readings(len(marks))
        asked = np.flatnonzero(
            [may for page in pages for may in may_belong(page, self._calibration)]
        )
        if len(asked):
            inks = [marks[number].ink for number in asked]
            own = None if positions is None else positions[asked]
            answers[asked], _ = self._model.read_new(inks, own)
        spans = pairwise(accumulate(map(len, pages), initial=0))
        return [
            judged(page, answers[start:stop], self._classes, self._calibration)
            for page, (start, stop) in zip(pages, spans)
        ]
