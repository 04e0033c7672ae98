"""The search for a few terms that together pick out rows with too many errors."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from workbench.algorithms.jit import inlined, kernel
from workbench.core.progress import report
from workbench.core.statistics import Trials, intraclass_correlation, surprise_of, trials_in

MOST_TERMS = 3
FEWEST_ERRORS = 3
_FALSE_ALARMS = 0.05  # the chance of any slice at all, where errors are random
_FIRST_TERMS = 200  # that are each given a second
_SECOND_TERMS = 8  # pairs that are each given a third
_POLISHED = 3
_TESTED = 10
_TESTED_IN_GROUPS = 60  # the likeliest may then be the doing of a few groups
_PRICE_OF_A_TERM = 3  # in the log of the odds, beyond what the wider search costs
_LARGEST_SHARE = 0.6  # of the rows. Past it, the news is that the rest are good.
_MUCH_WORSE = 2  # times the odds of an error


class Terms(NamedTuple):
    """A term holds for the rows whose bin, in its column, is from `low` up to but not `high`."""

    bins: np.ndarray  # int32 [column, row]; no two columns share a bin
    columns: np.ndarray  # [term], as are the three below
    lows: np.ndarray
    highs: np.ndarray
    is_threshold: np.ndarray

    def rows_of(self, terms: tuple[int, ...], rows: np.ndarray) -> np.ndarray:
        """Those of these rows for which all the terms hold."""
        for term in terms:
            rows = _within(self.bins[self.columns[term]], rows, self.lows[term], self.highs[term])
        return rows


class _Candidate(NamedTuple):
    worth: float
    terms: tuple[int, ...]


def worst_slices(terms: Terms, wrong: np.ndarray, units: np.ndarray) -> Iterator[tuple[int, ...]]:
    """The terms of each slice that is beyond chance, the most telling first.

    Each is sought among the rows that the earlier ones left, so none retells another.
    Rows that share a unit count as far as they fail independently.
    """
    rows = np.arange(len(wrong))
    correlation = intraclass_correlation(wrong, units)
    while len(terms.columns) and FEWEST_ERRORS <= wrong[rows].sum() < len(rows):
        report("Searching for slices")
        best = _Search(terms, wrong, rows).best(units, correlation)
        if best is None:
            return
        yield best
        rows = np.setdiff1d(rows, terms.rows_of(best, rows), assume_unique=True)


class _Search:
    """One round of a beam search."""

    def __init__(self, terms: Terms, wrong: np.ndarray, rows: np.ndarray) -> None:
        self.terms = terms
        self.wrong = wrong
        self.rows = rows
        self.whole = (len(rows), int(wrong[rows].sum()))

    def best(self, units: np.ndarray, correlation: float) -> tuple[int, ...] | None:
        count = _TESTED_IN_GROUPS if correlation else _TESTED
        tested = [
            _Candidate(self._surprise(terms, units, correlation) - self._toll(len(terms)), terms)
            for terms in self._likeliest()[:count]
        ]
        telling = [
            _Candidate(worth - _PRICE_OF_A_TERM * len(terms), terms)
            for worth, terms in tested
            if worth > 0
        ]
        return max(telling).terms if telling else None

    def _toll(self, count: int) -> float:
        """Bonferroni's correction, as a log. It counts every slice of so many terms, tried or not."""
        possible = max(math.comb(len(self.terms.columns), count), 1)
        return math.log(possible * MOST_TERMS / _FALSE_ALARMS)

    def _gains(self, given: tuple[int, ...]) -> np.ndarray:
        terms = self.terms
        rows = terms.rows_of(given, self.rows)
        return _gains(terms.bins, self.wrong, rows, terms.lows, terms.highs, *self.whole)

    def _candidate(self, gain: float, terms: tuple[int, ...]) -> _Candidate:
        cost = self._toll(len(terms)) + _PRICE_OF_A_TERM * len(terms)
        return _Candidate(gain - cost if gain > 0 else -math.inf, tuple(sorted(terms)))

    def _with_the_best_term(self, given: tuple[int, ...]) -> _Candidate:
        gains = self._gains(given)
        gains[list(given)] = 0
        term = int(gains.argmax())
        return self._candidate(gains[term], (*given, term))

    def _singles(self) -> list[_Candidate]:
        """Values are kept even if they gain nothing alone. Of thresholds, the best of each column."""
        terms = self.terms
        gains = self._gains(())
        chosen: list[_Candidate] = []
        thresholded = set()
        for term in np.argsort(-gains, kind="stable").tolist():
            if gains[term] < 0 or len(chosen) == _FIRST_TERMS:
                break
            if terms.is_threshold[term]:
                if terms.columns[term] in thresholded:
                    continue
                thresholded.add(terms.columns[term])
            chosen.append(self._candidate(gains[term], (term,)))
        return chosen

    def _likeliest(self) -> list[tuple[int, ...]]:
        singles = self._singles()
        pairs = sorted({self._with_the_best_term(single.terms) for single in singles}, reverse=True)
        triples = [self._with_the_best_term(pair.terms) for pair in pairs[:_SECOND_TERMS]]
        found = {*singles, *pairs, *triples}
        # A threshold that was chosen first may be better set once the other terms are known.
        for _, terms in sorted({*pairs, *triples}, reverse=True)[:_POLISHED]:
            for dropped in terms:
                others = tuple(term for term in terms if term != dropped)
                found.add(self._with_the_best_term(others))
        return [terms for worth, terms in sorted(found, reverse=True) if worth > -math.inf]

    def _surprise(self, terms: tuple[int, ...], units: np.ndarray, correlation: float) -> float:
        inside = self.terms.rows_of(terms, self.rows)
        if not correlation:
            ours = Trials(len(inside), int(self.wrong[inside].sum()))
            return surprise_of(
                ours, Trials(self.whole[0] - ours.total, self.whole[1] - ours.errors)
            )
        outside = np.setdiff1d(self.rows, inside, assume_unique=True)
        ours, theirs = (
            trials_in(self.wrong[rows], units[rows], correlation) for rows in (inside, outside)
        )
        return surprise_of(ours, theirs)


@kernel
def _within(bins: np.ndarray, rows: np.ndarray, low: int, high: int) -> np.ndarray:
    kept = np.empty(len(rows) + 1, np.int64)
    count = 0
    for row in rows:
        kept[count] = row
        count += (low <= bins[row]) & (bins[row] < high)
    return kept[:count]


@kernel
def _gains(
    bins: np.ndarray,
    wrong: np.ndarray,
    rows: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
    total: int,
    total_errors: int,
) -> np.ndarray:
    """For each term, the log likelihood ratio of those of `rows` that it picks against all others.

    It is 0 where they are not much worse, and -1 where they hold too few errors for any slice.
    """
    below = np.zeros((highs.max() + 2, 2), np.int64)  # by bin: the right rows, and the wrong ones
    for column in bins:
        for row in rows:
            below[column[row] + 1, np.int64(wrong[row])] += 1
    for place in range(1, len(below)):
        below[place, 0] += below[place - 1, 0]
        below[place, 1] += below[place - 1, 1]
    gains = np.zeros(len(lows))
    for term in range(len(lows)):
        right = below[highs[term], 0] - below[lows[term], 0]
        errors = below[highs[term], 1] - below[lows[term], 1]
        other_errors = total_errors - errors
        other_right = total - total_errors - right
        if errors < FEWEST_ERRORS:
            gains[term] = -1
        elif errors + right > _LARGEST_SHARE * total:
            continue
        elif errors * other_right > _MUCH_WORSE * other_errors * right:
            apart = _log_likelihood(errors, right) + _log_likelihood(other_errors, other_right)
            gains[term] = apart - _log_likelihood(total_errors, total - total_errors)
    return gains


@inlined
def _log_likelihood(errors: int, right: int) -> float:
    if errors == 0 or right == 0:
        return 0.0
    count = errors + right
    return errors * np.log(errors / count) + right * np.log(right / count)
