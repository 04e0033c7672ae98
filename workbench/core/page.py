"""A scanned page's glyphs, words and tables, and the settings by which they are found."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Literal, NamedTuple

import numpy as np

from workbench.core.parameters import Parameters, parameter

Box = tuple[int, int, int, int]  # x, y, width, height in the page's pixels
DOUBTFUL = 0.8  # a reading with less confidence than this is marked
UNKNOWN = "?"  # stands in a text for a glyph that is not of the references' alphabet
_PAGE = ", page "
NO_INK = np.zeros((2, 2), np.uint8)


class ScanSettings(Parameters):
    ink: Literal["auto", "dark", "light"] = parameter(
        "auto", "Whether the ink is darker than the paper."
    )
    certainty: float = parameter(
        0.3, "Box what the finder is at least this sure is a glyph.", 0.05, 0.95
    )
    faintest: float = parameter(0.3, "Drop marks paler than this share of the page's ink.", 0, 1)
    straighten: bool = parameter(True, "Undo the slope of the lines.")
    tables: bool = parameter(True, "Find the cells of ruled tables and forms.")


class LabelledBox(NamedTuple):
    box: Box
    label: str


@dataclass(frozen=True, eq=False)
class Mark:
    """One glyph on a page.

    Once it is in the data set it holds its sample's id, and the set alone has its label and
    its exclusion.
    """

    box: Box
    ink: np.ndarray = field(repr=False)  # uint8, cleaned and straightened
    reading: str = ""  # empty if it is no glyph of the references' alphabet
    confidence: float = 0.0
    label: str = ""  # the user's
    line: int = 0
    word: int = 0
    cell: tuple[int, int] | None = None  # row and column, in a ruled table
    sample: int | None = None
    excluded: bool = False
    table: int | None = None  # the place of that table among the page's lattices
    is_sign: bool = False  # the finder read it as a point or a sign; the pipeline read all others
    spaced: bool | None = None  # whether a space comes before it, if the user has typed its text
    # The finder's chances: that it is of each sort, and that the box holds just one whole glyph.
    sorts: tuple[float, ...] = field(default=(), repr=False)
    whole: float = field(default=1.0, repr=False)

    @property
    def text(self) -> str:
        return self.label or self.reading

    @property
    def claimed(self) -> bool:
        """Whether the user has labelled it or put it in the set."""
        return bool(self.label) or self.sample is not None

    def claimed_as(self, other: Mark) -> Mark:
        """With what the user has said of the box that it replaces."""
        return replace(
            self,
            label=other.label,
            sample=other.sample,
            excluded=other.excluded,
            spaced=other.spaced,
        )

    def read_as(self, other: Mark) -> Mark:
        """With the other's reading."""
        return replace(
            self, reading=other.reading, confidence=other.confidence, is_sign=other.is_sign
        )

    @property
    def doubtful(self) -> bool:
        return not self.label and self.confidence < DOUBTFUL


def enclosing(boxes: Collection[Box]) -> Box:
    left, top = (min(box[k] for box in boxes) for k in (0, 1))
    right, bottom = (max(box[k] + box[k + 2] for box in boxes) for k in (0, 1))
    return left, top, right - left, bottom - top


@dataclass(frozen=True)
class Word:
    """Glyphs with no space between them."""

    glyphs: tuple[Mark, ...] = field(repr=False)

    @property
    def text(self) -> str:
        return "".join(mark.text or UNKNOWN for mark in self.glyphs)

    @property
    def box(self) -> Box:
        return enclosing([mark.box for mark in self.glyphs])

    @property
    def confidence(self) -> float:
        """The chance that all of it is right. What the user has labelled is certain."""
        return math.prod(mark.confidence for mark in self.glyphs if not mark.label)

    def __repr__(self) -> str:
        return f"Word({self.text!r}, box={self.box}, confidence={self.confidence:.2f})"


def words_of(marks: Sequence[Mark]) -> list[Word]:
    """Of marks in reading order."""
    return [Word(tuple(word)) for _, word in groupby(marks, lambda mark: (mark.line, mark.word))]


def lines_of(marks: Sequence[Mark]) -> list[list[Word]]:
    """Of marks in reading order."""
    return [words_of(list(line)) for _, line in groupby(marks, lambda mark: mark.line)]


def text_of(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


@dataclass(frozen=True, eq=False)
class Lattice:
    """The walls of a table's cells, which may bend."""

    corners: np.ndarray = field(repr=False)  # [row, column, (x, y)] in the page's pixels

    @property
    def shape(self) -> tuple[int, int]:
        """Its rows and columns of cells."""
        return self.corners.shape[0] - 1, self.corners.shape[1] - 1

    @property
    def box(self) -> Box:
        return _box_round(self.corners)

    def box_of(self, row: int, column: int) -> Box:
        return _box_round(self.corners[row : row + 2, column : column + 2])

    def cells_at(self, points: np.ndarray) -> np.ndarray:
        """The row and the column of each (x, y); both are -1 outside."""
        x, y = points.T
        walls_above = sum(np.interp(x, wall[:, 0], wall[:, 1]) < y for wall in self.corners)
        upright = self.corners.swapaxes(0, 1)
        walls_before = sum(np.interp(y, wall[:, 1], wall[:, 0]) < x for wall in upright)
        cells = np.stack([walls_above, walls_before], 1) - 1
        is_inside = ((cells >= 0) & (cells < self.shape)).all(1)
        return np.where(is_inside[:, None], cells, -1)


def _box_round(corners: np.ndarray) -> Box:
    left, top = np.rint(corners.min((0, 1))).astype(int).tolist()
    right, bottom = np.rint(corners.max((0, 1))).astype(int).tolist()
    return left, top, right - left, bottom - top


@dataclass(frozen=True)
class PageTable:
    """A table on a page: its `box`, and its `cells` as rows of text."""

    lattice: Lattice
    words: Sequence[Sequence[Sequence[Word]]] = field(repr=False)  # [row][column]

    @property
    def box(self) -> Box:
        return self.lattice.box

    @property
    def cells(self) -> list[list[str]]:
        """An empty cell is an empty text."""
        return [[text_of(cell) for cell in row] for row in self.words]


@dataclass(frozen=True)
class PageReading:
    """What was read on one page: its `lines` of text, its `words`, `tables` and `glyphs`."""

    file: str
    page: int  # from 1
    glyphs: Sequence[Mark]  # in reading order
    tables: Sequence[PageTable] = ()
    size: tuple[int, int] = (0, 0)  # width and height

    @property
    def words(self) -> list[Word]:
        return words_of(self.glyphs)

    @property
    def lines(self) -> list[str]:
        """The page's text. Words are apart by spaces, and an unread glyph is a question mark."""
        return [text_of(line) for line in lines_of(self.glyphs)]

    def to_json(self) -> dict[str, Any]:
        """What `workbench read --json` prints for the page."""
        glyphs = []
        for mark in self.glyphs:
            confidence = round(mark.confidence, 4)
            glyph = {"box": list(mark.box), "label": mark.text or UNKNOWN, "confidence": confidence}
            if mark.cell:
                glyph["row"], glyph["column"] = mark.cell
            glyphs.append(glyph)
        words = [
            {"text": word.text, "box": list(word.box), "confidence": round(word.confidence, 4)}
            for word in self.words
        ]
        tables = [{"box": list(table.box), "cells": table.cells} for table in self.tables]
        about = {"file": self.file, "page": self.page, "lines": self.lines}
        return about | {"words": words, "tables": tables, "glyphs": glyphs}


def page_name(file: str, page: int) -> str:
    return file if page == 1 else f"{file}{_PAGE}{page}"


def file_and_page(name: str) -> tuple[str, int]:
    """The reverse of `page_name`."""
    file, _, number = name.rpartition(_PAGE)
    return (file, int(number)) if file and number.isdecimal() else (name, 1)
