"""A scanned page's glyphs, and the settings by which they are found."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Literal

import numpy as np

from workbench.core.parameters import Parameters, parameter

Box = tuple[int, int, int, int]  # x, y, width, height in the page's pixels
DOUBTFUL = 0.8  # a reading with less confidence than this is marked


class ScanSettings(Parameters):
    ink: Literal["auto", "dark", "light"] = parameter(
        "auto", "Whether the ink is darker than the paper."
    )
    sheet: bool = parameter(True, "Look for a sheet's edges, and ignore what lies outside them.")
    widest_stroke: float | None = parameter(
        None, "Dark areas wider than this many pixels are shadow; none measures the pen.", 1, 2000
    )
    ruling: bool = parameter(True, "Remove ruled lines, and find the cells of forms.")
    threshold: float = parameter(
        0.4, "Ink is what reaches this share of the darkest ink nearby.", 0.05, 0.95
    )
    faintest: float = parameter(0.3, "Drop marks paler than this share of the page's ink.", 0, 1)
    straighten: bool = parameter(True, "Undo the slope of the lines and the sheet's perspective.")
    speck: float = parameter(0.12, "Drop marks smaller than this share of the usual glyph.", 0, 1)
    join: float = parameter(0.3, "Join parts across gaps up to this share of a glyph's size.", 0, 2)
    split: bool = parameter(True, "Cut touching glyphs where the classifier reads them best.")


@dataclass(frozen=True, eq=False)
class Mark:
    """One glyph on a page.

    Once it is in the data set it holds its sample's id, and the set alone has its label and
    its exclusion.
    """

    box: Box
    ink: np.ndarray = field(repr=False)  # uint8, cleaned and straightened
    reading: str = ""  # the classifier's
    confidence: float = 0.0
    label: str = ""  # the user's
    line: int = 0
    word: int = 0
    cell: tuple[int, int] | None = None  # row and column, in a form
    sample: int | None = None
    excluded: bool = False

    @property
    def text(self) -> str:
        return self.label or self.reading

    @property
    def claimed(self) -> bool:
        """Whether the user has labelled it or put it in the set."""
        return bool(self.label) or self.sample is not None

    def claimed_as(self, other: "Mark") -> "Mark":
        """With the label, the sample and the exclusion of the box that it replaces."""
        return replace(self, label=other.label, sample=other.sample, excluded=other.excluded)

    @property
    def doubtful(self) -> bool:
        return not self.label and self.confidence < DOUBTFUL


@dataclass(frozen=True)
class PageReading:
    """What was read on one page: its `lines` of text, and its `glyphs` with their boxes."""

    file: str
    page: int  # from 1
    glyphs: Sequence[Mark]  # in reading order

    @property
    def lines(self) -> list[str]:
        """The page's text. Words are apart by spaces, and an unread glyph is a question mark."""
        lines = []
        for _, line in groupby(self.glyphs, lambda mark: mark.line):
            words = groupby(line, lambda mark: mark.word)
            texts = ["".join(mark.text or "?" for mark in word) for _, word in words]
            lines.append(" ".join(texts))
        return lines

    def to_json(self) -> dict[str, Any]:
        """What `workbench read --json` prints for the page."""
        glyphs = []
        for mark in self.glyphs:
            confidence = round(mark.confidence, 4)
            glyph = {"box": list(mark.box), "label": mark.text, "confidence": confidence}
            if mark.cell:
                glyph["row"], glyph["column"] = mark.cell
            glyphs.append(glyph)
        return {"file": self.file, "page": self.page, "lines": self.lines, "glyphs": glyphs}
