"""Intervals and tests that count groups. Five copies of a sample are one piece of evidence."""

import math
from typing import NamedTuple

import numpy as np

_Z_95 = 1.959964
_ENOUGH_GROUPS = 5


class Trials(NamedTuple):
    total: int
    errors: int


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """The 95 % interval of a share that was seen in `count` independent trials."""
    if not count:
        return 0.0, 1.0
    pull = _Z_95**2 / count
    centre = share + pull / 2
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low = (centre - half) / (1 + pull)
    high = (centre + half) / (1 + pull)
    return max(0.0, low), min(1.0, high)


def effective_count(correct: np.ndarray, groups: np.ndarray) -> float:
    """How many independent trials would pin the accuracy down as well as these grouped ones do.

    It is their own number if the members of a group fail independently, and falls to about the
    number of groups if they fail together.
    """
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    count = len(correct)
    if len(sizes) == count:
        return count
    if_alike = count**2 / float(np.square(sizes).sum())
    share = correct.mean()
    if len(sizes) < 2 or share in (0, 1):  # nothing shows whether they fail together
        return if_alike
    surplus = np.bincount(group_of, correct) - share * sizes
    variance = np.square(surplus).sum() / count**2 * len(sizes) / (len(sizes) - 1)
    estimate = share * (1 - share) / max(variance, 1e-300)
    return float(np.clip(estimate, if_alike, count))


def sign_test(changes: np.ndarray, groups: np.ndarray) -> float:
    """McNemar's exact test, two-sided, on whether each group got better or worse as a whole.

    `changes` has 1 for a sample that was fixed, -1 for one that broke, and otherwise 0.
    """
    from scipy.special import bdtr

    totals = np.bincount(groups, changes)
    better = int(np.sum(totals > 0))
    worse = int(np.sum(totals < 0))
    return min(1.0, 2 * float(bdtr(min(better, worse), better + worse, 0.5)))


def intraclass_correlation(outcomes: np.ndarray, groups: np.ndarray) -> float:
    """How alike two members of a group are in their outcomes: 0 if independent, 1 if the same."""
    sizes = np.bincount(groups)
    pairs = float(sizes @ (sizes - 1))
    deviations = outcomes - outcomes.mean()
    if not (pairs and deviations.any()):
        return 0.0
    squares = float(deviations @ deviations)
    products = float(np.square(np.bincount(groups, deviations)).sum()) - squares
    return float(np.clip(products / pairs / (squares / len(outcomes)), 0, 1))


def trials_in(wrong: np.ndarray, groups: np.ndarray, correlation: float) -> Trials:
    """The independent trials that these are worth, given their groups' usual correlation.

    Where there are enough groups to tell that these fail together more than that, it counts.
    """
    sizes = np.bincount(groups)
    usual_size = float(sizes @ sizes) / len(wrong)
    count = len(wrong) / (1 + (usual_size - 1) * correlation)
    if np.count_nonzero(sizes) >= _ENOUGH_GROUPS:
        count = min(count, effective_count(wrong, groups))
    return Trials(round(count), round(count * wrong.mean()))


def surprise_of(some: Trials, others: Trials) -> float:
    """Minus the log of Fisher's exact one-sided p, that so many of the errors fall among `some`."""
    from scipy.special import gammaln

    def log_ways(count: int, chosen: np.ndarray | int) -> np.ndarray:
        return gammaln(count + 1) - gammaln(chosen + 1) - gammaln(count - chosen + 1)

    errors = some.errors + others.errors
    ours = np.arange(some.errors, min(some.total, errors) + 1)
    ways = log_ways(some.total, ours) + log_ways(others.total, errors - ours)
    return float(log_ways(some.total + others.total, errors) - np.logaddexp.reduce(ways))
