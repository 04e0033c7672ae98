"""A scanned page's glyphs, and the settings by which they are found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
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
    """One glyph on a page."""

    box: Box
    ink: np.ndarray = field(repr=False)  # uint8, cleaned and straightened
    reading: str = ""  # the classifier's
    confidence: float = 0.0
    label: str = ""  # the user's
    line: int = 0
    word: int = 0
    cell: tuple[int, int] | None = None  # row and column, in a form

    @property
    def text(self) -> str:
        return self.label or self.reading

    @property
    def doubtful(self) -> bool:
        return not self.label and self.confidence < DOUBTFUL


@dataclass(frozen=True)
class PageReading:
    file: str
    page: int  # from 1
    glyphs: Sequence[Mark]  # in reading order

    @property
    def lines(self) -> list[str]:
        return [
            " ".join(
                "".join(mark.text or "?" for mark in word)
                for _, word in groupby(line, lambda mark: mark.word)
            )
            for _, line in groupby(self.glyphs, lambda mark: mark.line)
        ]

    def to_json(self) -> dict[str, Any]:
        glyphs = [
            {"box": list(mark.box), "label": mark.text, "confidence": round(mark.confidence, 4)}
            | ({"row": mark.cell[0], "column": mark.cell[1]} if mark.cell else {})
            for mark in self.glyphs
        ]
        return {"file": self.file, "page": self.page, "lines": self.lines, "glyphs": glyphs}
