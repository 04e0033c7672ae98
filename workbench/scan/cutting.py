"""Splitting a box by hand: the cut goes where the pipeline reads the two pieces best."""

from collections.abc import Callable, Sequence

import numpy as np

from workbench.core.page import Box, Mark
from workbench.scan.boxed import ink_in
from workbench.scan.glyphs import INK_LEVEL
from workbench.scan.surface import Surface

Read = Callable[[Sequence[Sequence[Mark]]], list[list[Mark]]]
"""Gives the marks of each of some pages their readings."""

_PLACES = np.linspace(0.15, 0.85, 15)  # across the ink
_SLANTS = (0, 0.2, 0.4, -0.2)
_LEAST_PIECE = 0.12  # of the ink
_COST_OF_CUT_INK = 1.5  # for a cut that runs through ink all the way


def split_box(surface: Surface, box: Box, read: Read | None) -> list[Mark]:
    """Without a pipeline, the cut goes through the least ink. Without ink, it halves the box."""
    ink, _ = ink_in(surface.pyramid, box)
    cuts = _cuts(ink)
    if not cuts:
        x, y, wide, tall = box
        halves = ((x, y, max(1, wide // 2), tall), (x + wide // 2, y, wide - wide // 2, tall))
        return [surface.mark_in(half) for half in halves]
    pairs = [[surface.mark_round(box, ink * side) for side in (left, ~left)] for left, _ in cuts]
    costs = _COST_OF_CUT_INK * np.array([through for _, through in cuts])
    if read:
        confidences = np.array([[piece.confidence for piece in pair] for pair in read(pairs)])
        costs -= np.log(confidences + 0.01).sum(1)
    return pairs[costs.argmin()]


def _cuts(ink: np.ndarray) -> list[tuple[np.ndarray, float]]:
    """For each straight cut: which pixels are left of it, and the share of it that is in ink."""
    is_ink = ink >= INK_LEVEL
    if not is_ink.any():
        return []
    rows, columns = np.indices(ink.shape)
    first, last = np.flatnonzero(is_ink.any(0))[[0, -1]]
    cuts = []
    for slant in _SLANTS:
        for place in first + _PLACES * (last - first):
            beyond = columns + slant * (rows - len(ink) / 2) - place
            share = is_ink[beyond < 0].sum() / is_ink.sum()
            if _LEAST_PIECE < share < 1 - _LEAST_PIECE:
                cuts.append((beyond < 0, is_ink[np.abs(beyond) < 0.5].sum() / len(ink)))
    return cuts
