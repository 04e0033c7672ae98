"""Ruled lines, traced from the planes in which the network marks them.

A level rule is y as a function of x. An upright one is traced in the transposed plane, so there
"along" is y and "across" is x.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import Polynomial

LEAST_CHANCE = 0.35
_SHORTEST_PIECE = 5  # cells of the plane
_SHORTEST_RULE = 8
_LONGEST_GAP = 12
_MOST_PIECES = 1500  # the longest are kept
_OFF_COURSE = 2.0  # cells by which a piece may miss the course of the one that it continues
_COURSE_LENGTH = 30  # cells at a piece's end that give its course
_CELLS_PER_BEND = 60  # a longer rule may curve more
_MOST_BENDS = 4


@dataclass(frozen=True, eq=False)
class Rule:
    along: np.ndarray  # ascending
    across: np.ndarray

    @property
    def start(self) -> float:
        return self.along[0]

    @property
    def stop(self) -> float:
        return self.along[-1]

    @property
    def length(self) -> float:
        return self.stop - self.start

    @cached_property
    def _curve(self) -> Polynomial:
        degree = min(1 + int(len(self.along) / _CELLS_PER_BEND), _MOST_BENDS)
        return Polynomial.fit(self.along, self.across, degree)

    @cached_property
    def _slope(self) -> float:
        return (self._curve(self.stop) - self._curve(self.start)) / self.length

    def is_drawn_at(self, along: np.ndarray) -> np.ndarray:
        """As against bridged."""
        return np.searchsorted(self.along, along - 1) < np.searchsorted(self.along, along + 1)

    def at(self, along: np.ndarray | float) -> np.ndarray:
        """Past its ends, it goes straight on."""
        within = np.clip(along, self.start, self.stop)
        return self._curve(within) + self._slope * (along - within)


def united(rules: Sequence[Rule]) -> Rule:
    along = np.concatenate([rule.along for rule in rules])
    across = np.concatenate([rule.across for rule in rules])
    order = along.argsort()
    return Rule(along[order], across[order])


def traced(plane: np.ndarray) -> list[Rule]:
    """Lengths are in the plane's cells."""
    rules: list[Rule] = []
    ends = np.empty((0, 3))  # of each rule: along, across and slope
    for piece in sorted(_pieces(plane), key=lambda piece: piece.start):
        gaps = piece.start - ends[:, 0]
        misses = np.abs(ends[:, 1] + gaps * ends[:, 2] - piece.across[:3].mean())
        misses[(gaps < -_SHORTEST_PIECE) | (gaps > _LONGEST_GAP)] = np.inf
        if misses.min(initial=np.inf) < _OFF_COURSE:
            number = int(misses.argmin())
            rules[number] = united([rules[number], piece])
            ends[number] = _end_of(rules[number])
        else:
            rules.append(piece)
            ends = np.vstack([ends, _end_of(piece)])
    return [rule for rule in rules if rule.length >= _SHORTEST_RULE]


def _end_of(rule: Rule) -> tuple[float, float, float]:
    along = rule.along[-_COURSE_LENGTH:]
    across = rule.across[-_COURSE_LENGTH:]
    slope = (across[-3:].mean() - across[:3].mean()) / (along[-3:].mean() - along[:3].mean())
    return rule.stop, across[-3:].mean(), slope


def _pieces(plane: np.ndarray) -> list[Rule]:
    from skimage.measure import label, regionprops

    regions = regionprops(label(plane > LEAST_CHANCE))
    regions.sort(key=lambda region: region.bbox[1] - region.bbox[3])
    pieces = []
    for region in regions[:_MOST_PIECES]:
        top, left, bottom, right = region.bbox
        if right - left >= _SHORTEST_PIECE:
            weights = plane[region.slice] * region.image
            middles = np.arange(top, bottom) @ weights / weights.sum(0)
            pieces.append(Rule(np.arange(left, right) + 0.5, middles + 0.5))
    return pieces
