"""The outer boundary of a binary picture, pixel by pixel."""

import cv2
import numpy as np

from workbench.algorithms.thinning import DIRECTIONS
from workbench.core.errors import NoInk

_CODE_OF_STEP = np.zeros((3, 3), np.int64)  # [rows down + 1, columns right + 1]
_CODE_OF_STEP[tuple(DIRECTIONS.T + 1)] = np.arange(8)


def boundary_walk(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(row, column) steps anticlockwise from the top left, and the part that each belongs to.

    Each part's walk is closed: its last step is next to its first. The longest part comes first.
    """
    mask = (picture > int(picture.max()) // 2).view(np.uint8)
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not outlines:
        raise NoInk
    walks = []
    for outline in sorted(outlines, key=len, reverse=True):  # each is [step, 1, (x, y)]
        top_left = int(outline.sum((1, 2)).argmin())
        walks.append(np.roll(outline, -top_left, axis=0))
    parts = np.repeat(np.arange(len(walks)), [len(walk) for walk in walks])
    return np.concatenate(walks)[:, 0, ::-1], parts


def freeman_codes(points: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """The direction from each step to the next of its part: 0 east, 2 north, 4 west, 6 south."""
    following = np.arange(1, len(points) + 1)
    ends = np.flatnonzero(np.diff(parts, append=-1))
    starts = np.concatenate([[0], ends[:-1] + 1])
    following[ends] = starts
    down, right = (points[following] - points).T
    return _CODE_OF_STEP[down + 1, right + 1]
