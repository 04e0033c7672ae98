"""A user's changes to a page and its boxes, as pure functions."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from workbench.core.document import IDENTITY, ScanPage
from workbench.core.page import Box, LabelledBox, Mark
from workbench.scan.layout import bounds_of, turning
from workbench.scan.surface import Surface


def page_pixels(page: ScanPage, scan: np.ndarray) -> np.ndarray:
    if page.view == IDENTITY and page.size == scan.shape[1::-1]:
        return scan
    # A view counts from the middle of the first pixel, and Pillow from its corner.
    to_scan = np.linalg.inv(page.matrix)[:2]
    to_scan[:, 2] += 0.5 - to_scan[:, :2].sum(1) / 2
    paper = np.median(scan[::8, ::8], (0, 1)).astype(int).reshape(-1)
    turned = Image.fromarray(scan).transform(
        page.size,
        Image.Transform.AFFINE,
        to_scan.ravel().tolist(),
        Image.Resampling.BILINEAR,
        fillcolor=tuple(paper.tolist()),
    )
    return np.asarray(turned)


def _viewed(page: ScanPage, change: np.ndarray, size: Any) -> ScanPage:
    first, second = (tuple(row) for row in (change @ page.matrix).round(9).tolist())
    size = (max(1, round(size[0])), max(1, round(size[1])))
    return replace(page, view=(first, second), size=size, marks=(), lattices=())


def turned(page: ScanPage, degrees: float) -> ScanPage:
    """Clockwise. Quarter turns move whole pixels; smaller turns keep the page's size."""
    size = np.array(page.size[::-1] if degrees % 180 == 90 else page.size)
    turn = turning(np.radians(degrees))
    shift = (size - 1) / 2 - turn @ (np.array(page.size) - 1) / 2
    return _viewed(page, np.column_stack([turn, shift]), size)


def cropped_to(page: ScanPage, box: Box) -> ScanPage:
    return _viewed(page, np.array([(1, 0, -box[0]), (0, 1, -box[1])]), box[2:])


def moved(box: Box, matrix: np.ndarray) -> Box:
    """The box round a box's corners, once a 3 × 3 matrix has moved them."""
    x, y, wide, tall = box
    corners = matrix[:2] @ [(x, x + wide, x, x + wide), (y, y, y + tall, y + tall), (1, 1, 1, 1)]
    left, top = np.rint(corners.min(1)).astype(int).tolist()
    right, bottom = np.rint(corners.max(1)).astype(int).tolist()
    return left, top, right - left, bottom - top


def true_boxes_on(page: ScanPage) -> list[LabelledBox]:
    """Where they lie on the page as it is turned and cropped."""
    on_page = [LabelledBox(moved(box, page.matrix), label) for box, label in page.truth or ()]
    return [true for true in on_page if _is_on(page, true.box)]


def _is_on(page: ScanPage, box: Box) -> bool:
    """Whether the box's middle lies on the page."""
    x, y, wide, tall = box
    return 0 <= x + wide / 2 <= page.size[0] and 0 <= y + tall / 2 <= page.size[1]


def with_labels_of(old: ScanPage, new: ScanPage, surface: Surface) -> ScanPage:
    """Each label or sample goes to the new box that holds its old one's centre, or keeps its box."""
    marks = list(new.marks)
    bounds = bounds_of(marks)
    to_new = new.matrix @ np.linalg.inv(old.matrix)
    for mark in old.marks:
        if not mark.claimed:
            continue
        box = moved(mark.box, to_new)
        if not mark.ink.any():  # it was only typed
            if _is_on(new, box):
                marks.append(replace(mark, box=box))
            continue
        centre = np.add(box[:2], np.divide(box[2:], 2))
        holders = np.flatnonzero(((bounds[:, :2] <= centre) & (centre <= bounds[:, 2:])).all(1))
        if len(holders) and not marks[holders[0]].claimed:
            marks[holders[0]] = marks[holders[0]].claimed_as(mark)
        elif _is_on(new, box):  # unless it was cropped away
            marks.append(surface.mark_in(box).claimed_as(mark))
    distinct = {mark.box: mark for mark in marks}
    return replace(new, marks=tuple(surface.in_order(list(distinct.values()))))


def labelled_in_sequence(marks: Sequence[Mark], text: str, by_rows: bool) -> dict[Box, str]:
    """Labels from one sequence that repeats down the rows, or across the columns.

    The labels are the text's words, or its characters if it has no spaces or commas.
    """
    words = re.split(r"[\s,]+", text.strip(" ,\t"))
    sequence = words if len(words) > 1 else list(words[0])
    marks = [mark for mark in marks if not mark.is_sign]
    marks = [mark for mark in marks if mark.cell] or marks
    labels: dict[Box, str] = {}
    firsts: dict[int, int] = {}
    for place, mark in enumerate(marks if sequence else ()):
        row, column = mark.cell or (mark.line, place - firsts.setdefault(mark.line, place))
        labels[mark.box] = sequence[(row if by_rows else column) % len(sequence)]
    return labels
