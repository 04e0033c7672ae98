"""A picture that was drawn on a screen. All its ink is meant, whatever the network makes of it."""

import numpy as np

from workbench.algorithms.ink import ink_of
from workbench.core.page import Box
from workbench.scan.glyphs import INK_LEVEL
from workbench.scan.pyramid import Pyramid


def drawn_ink(pyramid: Pyramid) -> np.ndarray:
    """Of the whole picture, at its own size."""
    return ink_of(pyramid.level(0).grey, light_ink=False)


def strokes_through(ink: np.ndarray, box: Box) -> np.ndarray:
    """Only the connected parts of the ink that enter the box."""
    from skimage.measure import label

    parts = label(ink >= INK_LEVEL)
    x, y, wide, tall = box
    return ink * np.isin(parts, parts[y : y + tall, x : x + wide]) * (parts > 0)
