"""Many picture files as the samples of one set."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from workbench.algorithms.ink import dark_border_share, grey_of, has_even_paper, ink_of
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
_AT_ONCE = 16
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
        for row in range(part.start, part.stop):
            report("Reading pictures", row, len(positions))
            file = files[positions[row]]
            try:
                ink = _ink(file, habits)
            except (WorkbenchError, OSError) as error:
                skipped[int(positions[row])] = f"Skipped {file.name}: {describe(error)}"
                continue
            if ink.shape == habits.shape:
                block[row] = ink
            else:
                odd_sized[row] = ink

    # Small pictures spend their time in Python, where threads only get in each other's way.
    at_once = _AT_ONCE if habits.pixels > _SMALL_PIXELS else len(positions)
    parallel_map(read, chunks(len(positions), at_once))
    if not (odd_sized or skipped):
        return Loaded(block)
    rows = [row for row, position in enumerate(positions) if position not in skipped]
    return Loaded([odd_sized.get(row, block[row]) for row in rows], dict(sorted(skipped.items())))


def _habits_of(files: Sequence[Entry]) -> _Habits:
    def look_at(file: Entry) -> _Habits | None:
        try:
            grey, _ = _grey(file)
        except (WorkbenchError, OSError):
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
        data = stream.read(limits.TABLE_BYTES)
    grey = grey_of(decoded(data))
    is_ours = _MARK_BYTES in data[:200]
    shrink = _LARGEST_SIDE / max(grey.shape)
    if shrink < 1 and not is_ours:
        size = [max(1, round(side * shrink)) for side in grey.shape[::-1]]
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    return grey, is_ours


def _ink(file: Entry, habits: _Habits) -> np.ndarray:
    grey, is_ours = _grey(file)
    if is_ours:
        return 255 - grey
    share = float(dark_border_share(grey))
    light_ink = habits.light_ink if abs(share - 0.5) < 0.4 else share > 0.5
    if habits.even_paper:
        return ink_of(grey, light_ink, _LEAST_PAPER)
    return ink_of(grey, light_ink)
