"""A page's marks against its true boxes: what the finder got wrong, and what the pipeline did."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.page import UNKNOWN, Box, LabelledBox, Mark, enclosing
from workbench.core.progress import report
from workbench.engine.pages.finding import OnError, Scan
from workbench.engine.pages.reader import PageReader
from workbench.io.pages.coco import BoxedPage, Coco
from workbench.scan.layout import bounds_of

OUTCOMES = {
    "right": "found, and read as its label",
    "misread": "found, but read as something else",
    "missed": "in no box",
    "invented": "a box with no true glyph in it",
    "merged": "several glyphs in one box",
    "split": "one glyph in several boxes",
}
_SAME_BOX = 0.3  # the least intersection over union of a true box and the one that found it
_LEAST_PART = 0.1  # of a true box; a smaller box in it has not found its glyph
_WITHIN = 0.6  # a box lies in another if this share of it does


class Case(NamedTuple):
    outcome: str
    truth: tuple[LabelledBox, ...]
    marks: tuple[Mark, ...]

    @property
    def box(self) -> Box:
        return enclosing([true.box for true in self.truth] + [mark.box for mark in self.marks])

    @property
    def true_text(self) -> str:
        return "".join(true.label for true in self.truth)

    @property
    def read_text(self) -> str:
        return "".join(mark.reading or UNKNOWN for mark in self.marks)

    def to_json(self) -> dict[str, Any]:
        texts = {"truth": self.true_text, "reading": self.read_text}
        return {"outcome": self.outcome, "box": list(self.box), **texts}


def checked_pages(
    reader: PageReader, coco: Coco, on_error: OnError
) -> Iterator[tuple[BoxedPage, list[Case]]]:
    """Read each picture of a COCO file, and compare."""
    pages = coco.pages
    labels = {true.label for page in pages for true in page.boxes}
    by_name = {(page.file, page.page): page for page in pages}

    def scans() -> Iterator[Scan]:
        for done, page in enumerate(pages):
            report("Reading", done, len(pages))
            try:
                yield Scan(coco.pixels_of(page), page.file, page.page)
            except WorkbenchError as error:
                on_error(error)

    for reading in reader.read_scans(scans(), on_error):
        page = by_name[reading.file, reading.page]
        yield page, cases_of(reading.glyphs, page.boxes, labels)


def cases_of(marks: Sequence[Mark], truth: Sequence[LabelledBox], labels: set[str]) -> list[Case]:
    """In reading order, with the missed glyphs last. Every true box is in exactly one case.

    `labels` are all that the true boxes of any page have. Many sets box no points or prose, so a
    sign or a `?` that has no true box counts as invented only if some box has its label.
    """
    true_bounds = bounds_of(truth)
    found_bounds = bounds_of(marks)
    partners = _partners(true_bounds, found_bounds)
    truths_of = {found: [true] for true, found in partners.items()}
    marks_of: dict[int, list[int]] = defaultdict(list)
    cases = []
    paired = np.array(list(truths_of), int)
    for true in range(len(truth)):
        if true not in partners:
            holder = _holder(true_bounds[true], found_bounds, paired)
            if holder is None:
                cases.append(Case("missed", (truth[true],), ()))
            else:
                truths_of[holder].append(true)
    paired = np.array(list(partners), int)
    for found, mark in enumerate(marks):
        if found in truths_of:
            continue
        holder = None if mark.is_sign else _holder(found_bounds[found], true_bounds, paired)
        if holder is not None:
            marks_of[partners[holder]].append(found)
        elif mark.reading in labels or (mark.reading and not mark.is_sign):
            marks_of[found].append(found)
    found_cases = []
    for found in sorted({*truths_of, *marks_of}):
        trues = sorted(
            (truth[true] for true in truths_of.get(found, ())), key=lambda true: true.box
        )
        boxes = [marks[number] for number in sorted({found, *marks_of.get(found, ())})]
        found_cases.append(Case(_outcome(trues, boxes), tuple(trues), tuple(boxes)))
    return found_cases + cases


def _outcome(truth: Sequence[LabelledBox], marks: Sequence[Mark]) -> str:
    if not truth:
        return "invented"
    if len(truth) > 1:
        return "merged"
    if len(marks) > 1:
        return "split"
    return "right" if marks[0].reading == truth[0].label else "misread"


def _areas(bounds: np.ndarray) -> np.ndarray:
    return (bounds[..., 2:] - bounds[..., :2]).prod(-1)


def _shared(box: np.ndarray, others: np.ndarray) -> np.ndarray:
    sides = np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])
    return sides.clip(0).prod(1)


def _partners(true_bounds: np.ndarray, found_bounds: np.ndarray) -> dict[int, int]:
    """A found box for each true one that has any. The pairs that fit best are made first."""
    pairs = []
    areas = _areas(found_bounds)
    for true, box in enumerate(true_bounds):
        shared = _shared(box, found_bounds)
        fits = shared / (_areas(box) + areas - shared)
        is_nested = shared > _WITHIN * np.minimum(_areas(box), areas)
        is_nested &= shared > _LEAST_PART * _areas(box)
        pairs += [
            (fits[k], true, k) for k in np.flatnonzero((fits > _SAME_BOX) | is_nested).tolist()
        ]
    partners: dict[int, int] = {}
    taken = set()
    for _, true, found in sorted(pairs, reverse=True):
        if true not in partners and found not in taken:
            partners[true] = found
            taken.add(found)
    return partners


def _holder(box: np.ndarray, others: np.ndarray, among: np.ndarray) -> int | None:
    shared = _shared(box, others[among])
    return int(among[shared.argmax()]) if shared.max(initial=0) > _WITHIN * _areas(box) else None
