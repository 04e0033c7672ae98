"""How the finder sees glyphs that come without a page, such as a pipeline's references."""

from collections.abc import Iterable

import numpy as np

from workbench.algorithms.ink import cropped, resized
from workbench.scan.network import look
from workbench.scan.sorts import SORT_STEP

_SIZE = 24  # pixels
_PITCH = 48
_COLUMNS = 16


def sorts_of(inks: Iterable[np.ndarray]) -> np.ndarray:
    """[glyph, sort]: the chances that the network gives when they are laid out on a sheet."""
    inks = [cropped(ink) for ink in inks]
    rows, columns = np.divmod(np.arange(len(inks)), _COLUMNS)
    middles = (np.stack([rows, columns], 1) + 1) * _PITCH
    sheet = np.full(middles.max(0) + _PITCH, 255, np.uint8)
    for ink, (row, column) in zip(inks, middles):
        if ink.size:
            scale = _SIZE / max(ink.shape)
            small = resized(ink, *(round(side * scale) for side in ink.shape))
            top = row - small.shape[0] // 2
            left = column - small.shape[1] // 2
            sheet[top : top + small.shape[0], left : left + small.shape[1]] = 255 - small
    rows, columns = middles.T // SORT_STEP
    return look(sheet).sorts[:, rows, columns].T
