"""The ink in a box that the finder did not choose: one that a person drew, or that a file gives."""

import numpy as np

from workbench.algorithms.ink import ink_of
from workbench.core.page import NO_INK, Box
from workbench.scan.glyphs import INK_LEVEL
from workbench.scan.pyramid import Pyramid
from workbench.scan.sorts import PLANE_STEP, SORT_STEP

_BOX_ON_ITS_LEVEL = 36  # pixels, about
_MOST_OF_THE_INK = 0.6
_CLEAR_CENTRE = 0.3


def ink_in(
    pyramid: Pyramid, box: Box, trust_the_box: bool = True
) -> tuple[np.ndarray, tuple[float, ...]]:
    """The box's ink without what reaches in from neighbours, and its sorts if it is one glyph."""
    level = pyramid.level_for(max(box[2:]), _BOX_ON_ITS_LEVEL)
    left, top, wide, tall = (length * level.scale for length in box)
    tile = level.tile_at(left + wide / 2, top + tall / 2)
    sight = level.sight(tile)
    left -= tile.corner[0]
    top -= tile.corner[1]
    rows = _pixels(top, tall, sight.ink.shape[0])[:, None]
    columns = _pixels(left, wide, sight.ink.shape[1])
    ink = sight.ink[rows, columns]
    if not ink.size:
        return NO_INK, ()
    if not trust_the_box:  # it may hold anything or nothing
        return ink, ()
    if ink.max() < INK_LEVEL:  # the network sees no glyph here, but a person does
        return ink_of(level.shown(tile)[rows, columns], light_ink=False), ()
    across, down = sight.offsets[:, rows // PLANE_STEP, columns // PLANE_STEP]
    x = columns + across
    y = rows + down
    own = ink * ((left <= x) & (x <= left + wide) & (top <= y) & (y <= top + tall))
    if own.sum() < _MOST_OF_THE_INK * ink.sum():  # the network parts the glyphs otherwise
        return ink, ()
    row = int(np.average(y, weights=own).clip(rows.min(), rows.max()))
    column = int(np.average(x, weights=own).clip(columns.min(), columns.max()))
    if sight.centres[row // PLANE_STEP, column // PLANE_STEP] < _CLEAR_CENTRE:
        return own, ()
    return own, tuple(sight.sorts[:, row // SORT_STEP, column // SORT_STEP].tolist())


def _pixels(start: float, length: float, limit: int) -> np.ndarray:
    return np.arange(max(int(start), 0), min(int(np.ceil(start + length)), limit))
