"""Reading pages: `scan` finds the glyphs, and a calibrated pipeline names them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from workbench.core.page import PageReading, ScanSettings
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pages.confidence import calibration_of
from workbench.io.files import naming
from workbench.io.pictures.decoding import read_pages
from workbench.kinds import PICTURES
from workbench.scan.segment import find_marks, prepare

READER_PRESET = PICTURES.best_preset
READER_DATA = "digits"


class PageReader:
    """Fitted once, it reads any number of pages. `wb.page_reader` makes one."""

    def __init__(self, experiment: Experiment, settings: ScanSettings | None = None) -> None:
        self._settings = settings or ScanSettings()
        self._model = experiment.model()
        self._calibration = calibration_of(experiment)
        self._names = np.array([*experiment.dataset.classes, ""])

    def score(
        self, pictures: Sequence[np.ndarray], positions: np.ndarray | None = None
    ) -> list[tuple[str, float]]:
        """Each picture's reading and confidence.

        `positions` has the sample of the set that each is, or -1, so that none matches itself.
        """
        readings, _ = self._model.read_new(pictures, positions)
        texts = self._names[readings["predicted"]]
        confidences = self._calibration.confidence(readings, pictures)
        return list(zip(texts.tolist(), confidences.tolist()))

    def read(self, pixels: np.ndarray, file: str = "", page: int = 1) -> PageReading:
        """Read a grey or RGB uint8 array. `file` and `page` only name the result."""
        surface = prepare(pixels, self._settings)
        return PageReading(file, page, find_marks(surface, self._settings, self.score))

    def read_file(self, path: str | Path) -> Iterator[PageReading]:
        """Read a picture file or a PDF, a page at a time."""
        with naming(path):
            for number, pixels in enumerate(read_pages(Path(path)), 1):
                yield self.read(pixels, str(path), number)
