"""The slow work on one page, as jobs run it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.algorithms.parallel import parallel_map
from workbench.core.page import Mark, ScanSettings
from workbench.core.project import ScanPage
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pages.reader import PageReader
from workbench.io.pictures.decoding import from_png, to_png
from workbench.scan import editing
from workbench.scan.light import shrunk
from workbench.scan.segment import SCAN_STAGES, Score, Surface, find_marks, prepare

_DISPLAY_SIDE = 2600
Scan = tuple[str, np.ndarray]  # a name and the pixels


@dataclass(frozen=True)
class Opened:
    """One page, decoded and prepared. Only the page on screen is held like this."""

    identity: tuple[object, ...]
    preview: np.ndarray
    surface: Surface

    def picture(self, stage: str) -> np.ndarray:
        return (
            self.preview
            if stage == SCAN_STAGES[0]
            else shrunk(self.surface.picture(stage), _DISPLAY_SIDE)[0]
        )


def identity_of(page: ScanPage) -> tuple[object, ...]:
    return page.key, page.view, page.size, page.settings


def open_page(page: ScanPage, scan: np.ndarray | None = None) -> Opened:
    pixels = editing.page_pixels(page, from_png(page.png) if scan is None else scan)
    return Opened(
        identity_of(page), shrunk(pixels, _DISPLAY_SIDE)[0], prepare(pixels, page.settings)
    )


def scorer_of(experiment: Experiment | None) -> Score | None:
    """None while there is nothing to read by; glyphs are then found by their shape alone."""
    usable = experiment and experiment.dataset.kind == "image" and experiment.dataset.usable.any()
    return PageReader(experiment).score if experiment and usable else None


def with_marks(page: ScanPage, marks: Sequence[Mark]) -> ScanPage:
    return replace(page, marks=tuple(marks))


def new_page(name: str, scan: np.ndarray, experiment: Experiment | None) -> tuple[ScanPage, Opened]:
    page = ScanPage(name, b"", scan.shape[1::-1], settings=ScanSettings())

    def read() -> tuple[list[Mark], Opened]:
        opened = open_page(page, scan)
        return find_marks(opened.surface, page.settings, scorer_of(experiment)), opened

    tasks: list[Callable[[], Any]] = [read, lambda: to_png(scan)]
    (marks, opened), png = parallel_map(lambda task: task(), tasks)
    return replace(page, png=png, marks=tuple(marks)), opened
