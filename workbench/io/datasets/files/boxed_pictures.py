"""The boxes of COCO files as the samples of a set. Each gets its ink as a box on a page does."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from workbench.algorithms.parallel import parallel_map
from workbench.core.errors import WorkbenchError
from workbench.core.page import ScanSettings, page_name
from workbench.io.datasets.contents import LABEL, SPLIT, Column, Contents, Loaded, one_after_another
from workbench.io.datasets.naming import part_of
from workbench.io.pages.coco import Coco


def boxed_contents(cocos: Sequence[Coco]) -> Contents:
    """Where there are several, their names or folders may say which is the test part."""
    parts = []
    for coco in cocos:
        contents = _contents(coco).noting(*coco.notes)
        if guesses := sum(len(page.guesses) for page in coco.pages):
            note = f"{coco.name} gives a score with {guesses:,} labels, so they may be a model's guesses."
            contents = contents.noting(note)
        if len(cocos) > 1 and (part := part_of(coco.name)):
            split = Column(np.full(contents.count, part, object), "the files' names")
            contents = contents.with_columns({SPLIT: split})
        parts.append(contents)
    if not any(part.count for part in parts):
        raise WorkbenchError(" ".join(["its COCO file has no boxes.", *cocos[0].notes]))
    return one_after_another([part for part in parts if part.count])


def _contents(coco: Coco) -> Contents:
    pages = coco.pages
    owners = [page for page in pages for _ in page.boxes]
    boxes = [box for page in pages for box in page.boxes]

    def inks_on_one_page(positions: list[int]) -> list[np.ndarray] | str:
        from workbench.scan.surface import prepare

        page = owners[positions[0]]
        try:
            pixels = coco.pixels_of(page)
        except WorkbenchError as error:
            return f"Skipped the boxes of {error}"
        surface = prepare(pixels, ScanSettings())
        return [surface.mark_in(boxes[position].box).ink for position in positions]

    def load(positions: np.ndarray) -> Loaded:
        by_page = [list(some) for _, some in groupby(positions.tolist(), lambda k: id(owners[k]))]
        samples = []
        skipped: dict[int, str] = {}
        for some, inks in zip(
            by_page, parallel_map(inks_on_one_page, by_page, "Reading the boxes")
        ):
            if isinstance(inks, str):
                skipped |= dict.fromkeys(some, inks)
            else:
                samples += inks
        return Loaded(samples, skipped)

    groups = [page_name(page.file, page.page) for page in owners]
    names = [f"{group} at {','.join(map(str, true.box))}" for group, true in zip(groups, boxes)]
    columns = {
        LABEL: Column(np.array([true.label for true in boxes], object), "the COCO categories"),
        "group": Column(np.array(groups, object), "the pictures"),
    }
    return Contents(len(boxes), "image", load, columns, (LABEL,), np.array(names, object))
