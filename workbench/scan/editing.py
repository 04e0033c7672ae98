"""A user's changes to a page and its boxes, as pure functions."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from workbench.core.document import IDENTITY, ScanPage
from workbench.core.page import Box, Mark
from workbench.scan.cutting import Read, best_cut
from workbench.scan.parts import Part
from workbench.scan.segment import Score, Surface, reader_on


def page_pixels(page: ScanPage, scan: np.ndarray) -> np.ndarray:
    if page.view == IDENTITY and page.size == scan.shape[1::-1]:
        return scan
    return cv2.warpAffine(scan, page.matrix[:2], page.size, borderMode=cv2.BORDER_REPLICATE)


def _viewed(page: ScanPage, change: np.ndarray, size: Any) -> ScanPage:
    first, second = (tuple(row) for row in (change @ page.matrix).round(9).tolist())
    return replace(
        page, view=(first, second), size=(max(1, round(size[0])), max(1, round(size[1]))), marks=()
    )


def turned(page: ScanPage, degrees: float) -> ScanPage:
    """Clockwise. Quarter turns move whole pixels; smaller turns keep the page's size."""
    size = np.array(page.size[::-1] if degrees % 180 == 90 else page.size)
    change = cv2.getRotationMatrix2D((np.array(page.size) - 1) / 2, -degrees, 1)
    change[:, 2] += (size - page.size) / 2
    return _viewed(page, change, size)


def cropped_to(page: ScanPage, box: Box) -> ScanPage:
    return _viewed(page, np.array([(1, 0, -box[0]), (0, 1, -box[1])]), box[2:])


def with_labels_of(old: ScanPage, new: ScanPage, surface: Surface) -> ScanPage:
    """Each label or sample goes to the new box that holds its old one's centre, or keeps its box."""
    marks, boxes = list(new.marks), np.array([mark.box for mark in new.marks]).reshape(-1, 4)
    to_new = (new.matrix @ np.linalg.inv(old.matrix))[:2]
    for mark in (mark for mark in old.marks if mark.claimed):
        x, y, wide, tall = mark.box
        corners = to_new @ np.array(
            [(x, x + wide, x, x + wide), (y, y, y + tall, y + tall), (1,) * 4]
        )
        centre = corners.mean(1)
        holders = np.flatnonzero(
            ((boxes[:, :2] <= centre) & (centre <= boxes[:, :2] + boxes[:, 2:])).all(1)
        )
        if len(holders) and not marks[holders[0]].claimed:
            marks[holders[0]] = marks[holders[0]].claimed_as(mark)
        elif ((centre >= 0) & (centre < new.size)).all():  # unless it was cropped away
            (left, top), (right, bottom) = (
                corners.min(1).round().tolist(),
                corners.max(1).round().tolist(),
            )
            box = (int(left), int(top), int(right - left), int(bottom - top))
            marks.append(surface.mark_in(box).claimed_as(mark))
    return replace(
        new, marks=tuple(surface.in_order(list({mark.box: mark for mark in marks}.values())))
    )


def enclosing(boxes: Collection[Box]) -> Box:
    left, top = (min(box[k] for box in boxes) for k in (0, 1))
    right, bottom = (max(box[k] + box[k + 2] for box in boxes) for k in (0, 1))
    return left, top, right - left, bottom - top


def split_box(surface: Surface, box: Box, score: Score | None) -> list[Mark]:
    """Where the classifier reads the pieces best; failing that, down the middle."""
    part: Part | None = surface.part_in(box)
    pieces = (
        best_cut(Read(part, "", 0), reader_on(surface, score), part.tall, insist=True)[0]
        if part and score
        else []
    )
    if len(pieces) > 1:
        return [surface.mark_of(piece) for piece in pieces]
    x, y, wide, tall = box
    return [
        surface.mark_in(half)
        for half in ((x, y, max(1, wide // 2), tall), (x + wide // 2, y, wide - wide // 2, tall))
    ]


def labelled_in_sequence(marks: Sequence[Mark], text: str, by_rows: bool) -> dict[Box, str]:
    """Labels from one sequence that repeats down the rows, or across the columns.

    The labels are the text's words, or its characters if it has no spaces or commas.
    """
    words = re.split(r"[\s,]+", text.strip(" ,\t"))
    sequence = words if len(words) > 1 else list(words[0])
    marks = [mark for mark in marks if mark.cell] or marks
    labels: dict[Box, str] = {}
    firsts: dict[int, int] = {}
    for place, mark in enumerate(marks if sequence else ()):
        row, column = mark.cell or (mark.line, place - firsts.setdefault(mark.line, place))
        labels[mark.box] = sequence[(row if by_rows else column) % len(sequence)]
    return labels
