"""Reading pages: `scan` finds the glyphs, and a calibrated pipeline names them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from workbench.core.dataset import stack
from workbench.core.page import PageReading, ScanSettings
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pages.confidence import calibration_of
from workbench.io.files import naming
from workbench.io.pictures.decoding import read_pages
from workbench.scan.segment import find_marks, prepare

READER_PRESET = "elastic"
READER_DATA = "digits"


class PageReader:
    def __init__(self, experiment: Experiment, settings: ScanSettings | None = None) -> None:
        self._settings = settings or ScanSettings()
        self._model, self._calibration = experiment.model(), calibration_of(experiment)
        self._names = np.array([*experiment.dataset.classes, ""])

    def score(self, pictures: Sequence[np.ndarray]) -> list[tuple[str, float]]:
        readings = self._model.read_new(stack(pictures))[0]
        return list(
            zip(
                self._names[readings["predicted"]].tolist(),
                self._calibration.confidence(readings, pictures).tolist(),
            )
        )

    def read(self, pixels: np.ndarray, file: str = "", page: int = 1) -> PageReading:
        return PageReading(
            file, page, find_marks(prepare(pixels, self._settings), self._settings, self.score)
        )

    def read_file(self, path: Path) -> Iterator[PageReading]:
        with naming(path):
            for number, pixels in enumerate(read_pages(path), 1):
                yield self.read(pixels, str(path), number)
