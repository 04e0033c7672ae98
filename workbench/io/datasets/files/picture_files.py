"""Many picture files as the samples of one set."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from workbench.algorithms.ink import dark_border_share, grey_of, has_even_paper, inks_of
from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core import limits
from workbench.core.errors import WorkbenchError, describe
from workbench.core.progress import report
from workbench.io.datasets.contents import Contents, Loaded
from workbench.io.pictures.decoding import decoded
from workbench.io.sources import Entry
from workbench.kinds import PICTURES

EXACT_MARK = ("Glyph Workbench", "ink")
"""A PNG text of the pictures that the workbench writes, which are taken as they are."""

_MARK_BYTES = "\0".join(EXACT_MARK).encode()
_LARGEST_SIDE = 512  # no pipeline looks closer
_SMALL_PIXELS = 128 * 128
_LEAST_AT_ONCE = 16
_PIXELS_AT_ONCE = 1 << 19
_CLEAR_BORDER = 0.4  # from a half, in the share of a border that is dark
_LOOKED_AT = 40  # pictures that show what the set's paper is like
_LEAST_PAPER = 0.02  # of a bold glyph in a set that was drawn on even paper


class _Habits(NamedTuple):
    """Of most pictures of a set. A tight crop can be nearly all ink, and then goes by these."""

    light_ink: bool = False
    even_paper: bool = False
    shape: tuple[int, ...] = (0, 0)  # if they share one
    pixels: int = 0


def picture_contents(files: Sequence[Entry]) -> Contents:
    names = np.array([file.name for file in files], object)
    return Contents(len(files), PICTURES.name, partial(_load, files), names=names)


def _load(files: Sequence[Entry], positions: np.ndarray) -> Loaded:
    habits = _habits_of(files[:: max(1, len(files) // _LOOKED_AT)])
    limits.require_within(habits.pixels * len(positions), limits.UNPACKED_BYTES, "pixels in all")
    block = np.empty((len(positions), *habits.shape), np.uint8)  # saves copying them all again
    odd_sized: dict[int, np.ndarray] = {}
    skipped: dict[int, str] = {}

    def read(part: slice) -> None:
        is_grey = np.zeros(part.stop - part.start, bool)  # in the block, and not yet ink
        for row, position in enumerate(positions[part].tolist(), part.start):
            file = files[position]
            try:
                grey, is_ours = _grey(file)
            except (WorkbenchError, OSError) as error:
                skipped[position] = f"Skipped {file.name}: {describe(error)}"
                continue
            if grey.shape == habits.shape:
                block[row] = 255 - grey if is_ours else grey
                is_grey[row - part.start] = not is_ours
            else:
                odd_sized[row] = 255 - grey if is_ours else _inks(grey[None], habits)[0]
        if is_grey.any():
            block[part][is_grey] = _inks(block[part][is_grey], habits)

    parts = chunks(len(positions), max(_LEAST_AT_ONCE, _PIXELS_AT_ONCE // max(habits.pixels, 1)))
    if habits.pixels > _SMALL_PIXELS:
        parallel_map(read, parts, "Reading pictures")
    else:  # these spend their time in Python, where threads only get in each other's way
        for part in parts:
            report("Reading pictures", part.start, len(positions))
            read(part)
    if not (odd_sized or skipped):
        return Loaded(block)
    rows = [row for row, position in enumerate(positions) if position not in skipped]
    return Loaded([odd_sized.get(row, block[row]) for row in rows], dict(sorted(skipped.items())))


def _habits_of(files: Sequence[Entry]) -> _Habits:
    def look_at(file: Entry) -> _Habits | None:
        try:
            grey, _ = _grey(file)
        except WorkbenchError, OSError:
            return None
        light_ink = bool(dark_border_share(grey) > 0.5)
        even_paper = has_even_paper(255 - grey if light_ink else grey)
        return _Habits(light_ink, even_paper, grey.shape, grey.size)

    seen = list(filter(None, parallel_map(look_at, files, "Reading pictures")))
    if not seen:
        return _Habits()
    light_inks, even_papers, shapes, sizes = zip(*seen)
    return _Habits(
        light_ink=bool(np.mean(light_inks) > 0.5),
        even_paper=bool(np.mean(even_papers) > 0.75),
        shape=shapes[0] if len(set(shapes)) == 1 else (0, 0),
        pixels=int(np.mean(sizes)),
    )


def _grey(file: Entry) -> tuple[np.ndarray, bool]:
    """And whether the workbench wrote it."""
    with file.open() as stream:
        data = stream.read()
    grey = grey_of(decoded(data))
    is_ours = _MARK_BYTES in data[:200]
    shrink = _LARGEST_SIDE / max(grey.shape)
    if shrink < 1 and not is_ours:
        size = [max(1, round(side * shrink)) for side in grey.shape[::-1]]
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    return grey, is_ours


def _inks(greys: np.ndarray, habits: _Habits) -> np.ndarray:
    """Of [picture, row, column]."""
    shares = dark_border_share(greys)
    light_inks = np.where(np.abs(shares - 0.5) < _CLEAR_BORDER, habits.light_ink, shares > 0.5)
    if habits.even_paper:
        return inks_of(greys, light_inks, _LEAST_PAPER)
    return inks_of(greys, light_inks)
