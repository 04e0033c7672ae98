"""What a measure's rule can ask about the cell that it fills.

Every answer is a vector of `workbench.algorithms.lanes`, with a lane for each reference.
"""

from typing import Any, NamedTuple

import numpy as np

from workbench.algorithms.dtw.rules import ABSOLUTE, CIRCULAR, EUCLIDEAN, Rules
from workbench.algorithms.jit import inlined
from workbench.algorithms.lanes import absolute, load, minimum, root, splat

# The points of a cell: the query's and the reference's, and those before them. At a series' start,
# the point before is the first one itself.
OURS, OURS_BEFORE, THEIRS, THEIRS_BEFORE = range(4)


class Cell(NamedTuple):
    query: np.ndarray  # [point, channel], flattened
    block: np.ndarray  # the references, one to a lane
    i: int
    j: int
    channels: int
    weights: np.ndarray  # vector k: the WDTW weight of a cell with |i − j| = k
    rules: Rules


@inlined
def number(at: Cell, value: float) -> Any:
    """A plain number, in every lane."""
    return splat(at.block, value)


@inlined
def value_of(at: Cell, point: int, channel: int) -> Any:
    if point == OURS:
        return splat(at.block, at.query[np.uintp(at.i * at.channels + channel)])
    if point == OURS_BEFORE:
        return splat(at.block, at.query[np.uintp(max(at.i - 1, 0) * at.channels + channel)])
    j = at.j if point == THEIRS else max(at.j - 1, 0)
    return load(at.block, j * at.channels + channel)


@inlined
def dot(at: Cell, origin: int, one: int, other: int) -> Any:
    """The dot product of the ways from one of the cell's points to two others."""
    total = number(at, 0)
    for channel in range(at.channels):
        here = value_of(at, origin, channel)
        total = total + (value_of(at, one, channel) - here) * (value_of(at, other, channel) - here)
    return total


@inlined
def distance(at: Cell, one: int, other: int) -> Any:
    """The Euclidean distance between two of the cell's points."""
    if at.channels == 1:
        return absolute(value_of(at, one, 0) - value_of(at, other, 0))
    return root(dot(at, one, other, other))


@inlined
def distance_to_level(at: Cell, point: int, level: float) -> Any:
    """To the point that has this value in every channel."""
    if at.channels == 1:
        return absolute(value_of(at, point, 0) - number(at, level))
    total = number(at, 0)
    for channel in range(at.channels):
        gap = value_of(at, point, channel) - number(at, level)
        total = total + gap * gap
    return root(total)


@inlined
def local_cost(at: Cell) -> Any:
    """The cost of matching the cell's two points, by the options `cost` and `weight`."""
    rules = at.rules
    total = number(at, 0)
    for channel in range(at.channels):
        gap = value_of(at, OURS, channel) - value_of(at, THEIRS, channel)
        if rules.cost == ABSOLUTE:
            total = total + absolute(gap)
        elif rules.cost == CIRCULAR:
            total = total + minimum(absolute(gap), number(at, rules.period) - absolute(gap))
        else:
            total = total + gap * gap
    if rules.cost == EUCLIDEAN:
        total = root(total)
    if rules.weight >= 0:
        total = total * load(at.weights, abs(at.i - at.j))
    return total
