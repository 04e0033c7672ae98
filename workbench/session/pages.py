"""The slow work on one page, as jobs run it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from workbench.algorithms.parallel import parallel_map
from workbench.core.document import ScanPage
from workbench.core.page import Mark
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pages.reader import PageReader
from workbench.io.pictures.decoding import from_png, to_png
from workbench.scan import editing
from workbench.scan.light import shrunk
from workbench.scan.segment import SCAN_STAGES, Score, Surface, find_marks, prepare, reread
from workbench.session.edits import positions_of_marks

_DISPLAY_SIDE = 2600


@dataclass(frozen=True)
class PreparedPage:
    """One page, decoded and made ready for reading. Only the page on screen is held like this."""

    layout: tuple[object, ...]
    preview: np.ndarray
    surface: Surface

    def picture(self, stage: str) -> np.ndarray:
        if stage == SCAN_STAGES[0]:
            return self.preview
        return shrunk(self.surface.picture(stage), _DISPLAY_SIDE)[0]


def layout_of(page: ScanPage) -> tuple[object, ...]:
    """All that the page's pixels and ink depend on."""
    return page.key, page.view, page.size, page.settings


def prepared(page: ScanPage, known: PreparedPage | None = None) -> PreparedPage:
    """`known` is used if it is of this very page."""
    if known and known.layout == layout_of(page):
        return known
    return _prepared_from(page, from_png(page.png))


def _prepared_from(page: ScanPage, scan: np.ndarray) -> PreparedPage:
    pixels = editing.page_pixels(page, scan)
    preview, _ = shrunk(pixels, _DISPLAY_SIDE)
    return PreparedPage(layout_of(page), preview, prepare(pixels, page.settings))


def scorer_of(experiment: Experiment | None, positions: np.ndarray | None = None) -> Score | None:
    """None while there is nothing to read by; glyphs are then found by their shape alone."""
    if experiment and experiment.stages.kind.has_ink and experiment.dataset.usable.any():
        return partial(PageReader(experiment).score, positions=positions)
    return None


def read_again(marks: Sequence[Mark], experiment: Experiment) -> list[Mark]:
    """A box that is in the set is left out of its own neighbours."""
    if not marks:
        return []
    return reread(marks, scorer_of(experiment, positions_of_marks(marks, experiment.dataset)))


def with_marks_found(
    page: ScanPage, ready: PreparedPage, experiment: Experiment | None
) -> ScanPage:
    marks = find_marks(ready.surface, page.settings, scorer_of(experiment))
    return replace(page, marks=tuple(marks))


def new_page(
    name: str, scan: np.ndarray, experiment: Experiment | None
) -> tuple[ScanPage, PreparedPage]:
    blank = ScanPage(name, b"", (scan.shape[1], scan.shape[0]))

    def read() -> tuple[ScanPage, PreparedPage]:
        ready = _prepared_from(blank, scan)
        return with_marks_found(blank, ready, experiment), ready

    side_by_side: list[Callable[[], Any]] = [read, lambda: to_png(scan)]
    (page, ready), png = parallel_map(lambda task: task(), side_by_side)
    return replace(page, png=png), ready
