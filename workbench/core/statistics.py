"""Intervals and tests that count groups. Five copies of a sample are one piece of evidence."""

import math

import numpy as np

_Z_95 = 1.959964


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
