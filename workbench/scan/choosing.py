"""A glyph is often found on two levels of a page. This keeps the level that shows it best."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from workbench.algorithms.copies.links import root_of
from workbench.algorithms.jit import kernel
from workbench.scan.glyphs import Found

_BEST_SIZE = 30  # pixels of text
_SIZE_TOLERANCE = 2.0  # in the log of the size
_SAME_PLACE = 0.5  # two boxes that share this much of the smaller claim the same ink


def merit(glyph: Found) -> float:
    misfit = np.log(glyph.size / _BEST_SIZE) / _SIZE_TOLERANCE
    return glyph.peak * np.exp(-(misfit**2) / 2)


def best_of_levels(found: Sequence[Found]) -> list[Found]:
    """Rivals for the same ink are settled together, so no glyph is half of one level's."""
    if not found:
        return []
    bounds = np.array([glyph.bounds for glyph in found])
    scales = np.array([glyph.scale for glyph in found])
    rivals = _rivals(bounds, scales, bounds[:, 1].argsort())
    sides: dict[tuple[int, float], list[int]] = defaultdict(list)
    for number, contest in enumerate(_contests(rivals, len(found)).tolist()):
        sides[contest, found[number].scale].append(number)
    opponents = defaultdict(list)
    for first, second in rivals.tolist():
        opponents[first].append(second)
        opponents[second].append(first)
    kept: set[int] = set()
    # A side that lost still gives the glyphs for which the winner has none.
    for side in sorted(sides.values(), key=lambda side: -_worth([found[k] for k in side])):
        kept.update(number for number in side if kept.isdisjoint(opponents[number]))
    return [found[number] for number in sorted(kept)]


def _worth(glyphs: list[Found]) -> float:
    """Their mean merit, raised by how much of the page they account for."""
    lengths = [np.hypot(*glyph.ink.shape) / glyph.scale for glyph in glyphs]
    mean_merit = np.dot([merit(glyph) for glyph in glyphs], lengths) / sum(lengths)
    return mean_merit * sum(lengths) ** 0.25


@kernel
def _rivals(bounds: np.ndarray, scales: np.ndarray, downward: np.ndarray) -> np.ndarray:
    """[pair, 2]: boxes of different levels that claim the same ink."""
    pairs = []
    areas = (bounds[:, 2] - bounds[:, 0]) * (bounds[:, 3] - bounds[:, 1])
    for place, first in enumerate(downward):
        for second in downward[place + 1 :]:
            if bounds[second, 1] >= bounds[first, 3]:
                break
            left = max(bounds[first, 0], bounds[second, 0])
            wide = min(bounds[first, 2], bounds[second, 2]) - left
            tall = min(bounds[first, 3], bounds[second, 3]) - bounds[second, 1]
            is_shared = wide * tall > _SAME_PLACE * min(areas[first], areas[second])
            if is_shared and scales[first] != scales[second]:
                pairs.append(first)
                pairs.append(second)
    return np.array(pairs).reshape(-1, 2)


@kernel
def _contests(rivals: np.ndarray, count: int) -> np.ndarray:
    """The same number for all glyphs that a chain of rivals links."""
    parents = np.arange(count)
    for first, second in rivals:
        parents[root_of(parents, first)] = root_of(parents, second)
    return np.array([root_of(parents, glyph) for glyph in range(count)])
