"""The options of a comparison as kernels take them, and the cells that they allow.

Throughout, the query has n points and gives the rows i. A reference has m points and gives the
columns j.
"""

import math
from typing import NamedTuple

from workbench.algorithms.jit import inlined

COSTS = ("squared", "absolute", "euclidean", "circular")
SQUARED, ABSOLUTE, EUCLIDEAN, CIRCULAR = range(4)
ENDINGS = ("sum", "root", "share")  # how the last cell becomes the distance
SUM, ROOT_OF_SUM, SHARE = range(3)
_EDGE_TOLERANCE = 1e-9  # keeps a cell that lies exactly on an edge


class Rules(NamedTuple):
    cost: int  # an index into COSTS
    period: float
    doubled: bool  # a diagonal step costs double (symmetric2)
    radius: int  # -1: no band
    window: float  # a radius as a share of the longer length; -1: none
    itakura: float  # 0: none
    slope_limit: int  # 0: none
    weight: float  # -1: none
    cyclic: bool
    normalise: bool
    open_begin: bool
    open_end: bool
    skips: bool  # as in `Measure`
    ending: int  # an index into ENDINGS
    centred: bool  # an offset that both series share may be taken off
    least: float  # for each point: the least total that float32 resolves, whatever the values


@inlined
def is_plain(rules: Rules) -> bool:
    """Whether the cell is the textbook one, with or without a band."""
    has_variant = rules.doubled or rules.slope_limit or rules.weight >= 0 or rules.skips
    return rules.cost == SQUARED and not has_variant


@inlined
def plain_rules() -> Rules:
    """The textbook rules as constants, so that the compiler drops the other branches of `sweep`.

    A band still applies: `sweep` reads it from the workspace, not from the rules.
    """
    return Rules(
        cost=SQUARED,
        period=0.0,
        doubled=False,
        radius=-1,
        window=-1.0,
        itakura=0.0,
        slope_limit=0,
        weight=-1.0,
        cyclic=False,
        normalise=False,
        open_begin=False,
        open_end=False,
        skips=False,
        ending=ROOT_OF_SUM,
        centred=True,
        least=0.0,
    )


@inlined
def has_band(rules: Rules) -> bool:
    return rules.radius >= 0 or rules.window >= 0 or rules.itakura > 0


@inlined
def row_span(i: int, n: int, m: int, rules: Rules) -> tuple[int, int]:
    """The first and last allowed column of row i. If first > last, there is no path.

    Neither decreases from one row to the next.
    """
    first = 0
    last = m - 1
    radius = rules.radius
    if rules.window >= 0:
        radius = int(rules.window * max(n, m) + _EDGE_TOLERANCE)
    if radius >= 0:
        first = max(first, i - radius - max(0, n - m))
        last = min(last, i + radius + max(0, m - n))
    if rules.itakura > 0:
        slope = rules.itakura
        rows_left = n - 1 - i
        left_edge = max(i / slope, m - 1 - rows_left * slope)
        right_edge = min(i * slope, m - 1 - rows_left / slope)
        first = max(first, math.ceil(left_edge - _EDGE_TOLERANCE))
        last = min(last, math.floor(right_edge + _EDGE_TOLERANCE))
    return first, last


@inlined
def logistic_weight(gap: int, n: int, m: int, rules: Rules) -> float:
    """WDTW's weight for matching two points whose indices are `gap` apart."""
    return 1 / (1 + math.exp(-rules.weight * (gap - max(n, m) / 2)))


@inlined
def finished(total: float, n: int, m: int, rules: Rules) -> float:
    """The distance, given the value of the last cell."""
    if rules.ending == SHARE:
        return 1 + total / min(n, m)
    if rules.normalise:
        total /= n + m
    return math.sqrt(total) if rules.ending == ROOT_OF_SUM else total
