"""The slow work on pages, as jobs run it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.algorithms.parallel import ahead
from workbench.core.document import ScanPage
from workbench.core.page import LabelledBox, Mark, PageReading, file_and_page
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pages.judging import unjudged
from workbench.engine.pages.reader import PageReader
from workbench.io.pictures.decoding import from_png, to_png
from workbench.scan import editing, stages
from workbench.scan.surface import Surface, prepare
from workbench.scan.tables import tables_of
from workbench.session.edits import marks_as_shown, positions_of_marks


@dataclass(frozen=True)
class PreparedPage:
    """One page, decoded and made ready for reading. Only the page on screen is held like this."""

    layout: tuple[object, ...]
    preview: np.ndarray
    surface: Surface

    def picture(self, stage: str) -> np.ndarray:
        if stage == stages.PAGE:
            return self.preview
        return stages.picture_of(self.surface, stage)


def layout_of(page: ScanPage) -> tuple[object, ...]:
    """All that the page's pixels and ink depend on."""
    return page.key, page.view, page.size, page.settings


def pixels_of(page: ScanPage) -> np.ndarray:
    return editing.page_pixels(page, from_png(page.png))


def prepared(page: ScanPage, known: PreparedPage | None = None) -> PreparedPage:
    """`known` is used if it is of this very page."""
    if known and known.layout == layout_of(page):
        return known
    return _prepared_from(page, pixels_of(page))


def _prepared_from(page: ScanPage, pixels: np.ndarray) -> PreparedPage:
    return PreparedPage(layout_of(page), stages.preview_of(pixels), prepare(pixels, page.settings))


def can_read(experiment: Experiment) -> bool:
    return experiment.stages.kind.has_ink and bool(experiment.dataset.usable.any())


def read_again(pages: Sequence[Sequence[Mark]], experiment: Experiment) -> list[list[Mark]]:
    """The marks of each page. A box that is in the set is left out of its own neighbours."""
    marks = [mark for page in pages for mark in page]
    if not (marks and can_read(experiment)):
        return [unjudged(page) for page in pages]
    return PageReader(experiment).read_marks(pages, positions_of_marks(marks, experiment.dataset))


def readings_of(pages: Sequence[ScanPage], experiment: Experiment) -> list[PageReading]:
    """As the pages would be shown now, with the user's labels."""
    shown = [marks_as_shown(page, experiment.dataset) for page in pages]
    return [
        PageReading(*file_and_page(page.name), marks, tables_of(marks, page.lattices), page.size)
        for page, marks in zip(pages, read_again(shown, experiment))
    ]


def with_marks_found(page: ScanPage, surface: Surface) -> ScanPage:
    """They are not read yet, since a reading is of one pipeline and is made when it is shown."""
    return replace(page, marks=tuple(surface.marks()), lattices=surface.lattices)


def with_marks_given(page: ScanPage, surface: Surface, boxes: Sequence[LabelledBox]) -> ScanPage:
    marks = {box: replace(surface.mark_in(box), label=label) for box, label in boxes}
    arranged = surface.in_order(list(marks.values()))
    return replace(page, marks=tuple(arranged), lattices=surface.lattices)


Boxing = Callable[[ScanPage, Surface], ScanPage]
"""Gives a new page its boxes."""


def new_page(
    name: str, scan: np.ndarray, boxing: Boxing = with_marks_found
) -> tuple[ScanPage, PreparedPage]:
    blank = ScanPage(name, b"", (scan.shape[1], scan.shape[0]))
    png = ahead(map(to_png, [scan]))  # it is encoded while the finder works
    ready = _prepared_from(blank, scan)
    page = boxing(blank, ready.surface)
    return replace(page, png=next(png)), ready
