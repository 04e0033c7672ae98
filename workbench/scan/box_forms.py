"""A form with a separate box for each glyph, as one lattice."""

from collections.abc import Sequence
from statistics import mode

import numpy as np

from workbench.core.page import Lattice
from workbench.scan.layout import in_rows

_FEWEST_BOXES = 4
_SIZE_TOLERANCE = 0.3  # in the log of a side
_COLUMN_TOLERANCE = 0.6  # of a box's width, from one row to the next


def lattice_of_boxes(strips: Sequence[Lattice]) -> list[Lattice]:
    """One, if the cells of these single rows are of one size and stand in even rows and columns."""
    boxes = [strip.corners[:, k : k + 2] for strip in strips for k in range(strip.shape[1])]
    if len(boxes) < _FEWEST_BOXES:
        return []
    corners = np.array(boxes)
    bounds = np.hstack([corners[:, 0, 0], corners[:, 1, 1]])
    sides = np.log(np.abs(bounds[:, 2:] - bounds[:, :2]) + 1)
    usual = np.median(sides, 0)
    alike = np.flatnonzero((np.abs(sides - usual) < _SIZE_TOLERANCE).all(1))
    rows = sorted(in_rows(alike, bounds), key=lambda row: bounds[row[0], 1])
    length = mode([len(row) for row in rows] or [0])
    places = np.array([row for row in rows if len(row) == length])
    if places.size < max(_FEWEST_BOXES, len(boxes) / 2):
        return []
    if (np.abs(np.diff(bounds[places, 0], axis=0)) > _COLUMN_TOLERANCE * np.exp(usual[0])).any():
        return []
    # Each corner of the lattice is the mean of those of the boxes round it.
    sums = np.zeros((len(places) + 1, length + 1, 2))
    counts = np.zeros((len(places) + 1, length + 1, 1))
    for down, across in np.ndindex(2, 2):
        window = np.s_[down : down + len(places), across : across + length]
        sums[window] += corners[places, down, across]
        counts[window] += 1
    return [Lattice(sums / counts)]
