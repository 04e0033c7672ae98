"""Conditions on the samples' columns under which a run is much worse, each said in words."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from workbench.algorithms.slice_search import FEWEST_ERRORS, Terms, worst_slices
from workbench.core.findings import Slice
from workbench.core.result import Result
from workbench.engine.samples.bins import Ranges, Values, is_whole, ranges_by_shares
from workbench.engine.samples.conditions import all_of, between, literal
from workbench.engine.samples.table import SampleTable

_MOST_SLICES = 10
_SHARES = np.concatenate([[0.005, 0.01], np.linspace(0.025, 0.975, 39), [0.99, 0.995]])
_FEW_NUMBERS = 2  # a column with no more values needs no thresholds
_SHORT_LABEL = 2  # characters; such a label takes a plural, as in "7s"


class _Term(NamedTuple):
    """It holds for one column's bins from `first` to `last`."""

    bins: Values | Ranges
    first: int
    last: int

    @property
    def condition(self) -> str:
        if isinstance(self.bins, Values):
            return self.bins.condition(self.first)
        return between(self.bins.name, *self.bins.span(self.first, self.last))


def find_slices(result: Result, table: SampleTable) -> list[Slice]:
    """`table` is of the set that the result's positions refer to."""
    tested = result.readings["index"]
    wrong = ~result.correct
    meanings, terms = _terms_of(table, tested)
    found = []
    for chosen in islice(worst_slices(terms, wrong, result.tested_units), _MOST_SLICES):
        rows = terms.rows_of(chosen, np.arange(len(tested)))
        accuracy = float(1 - wrong[rows].mean())
        of_the_rest = float(1 - np.delete(wrong, rows).mean())
        if accuracy >= of_the_rest:  # it stood out only once the earlier slices were set aside
            continue
        picked = [meanings[term] for term in chosen]
        where = all_of([term.condition for term in picked])
        words = _in_words(picked, table)
        found.append(Slice(where, words, len(rows), accuracy, of_the_rest, tested[rows]))
    return found


def _binnings(table: SampleTable) -> Iterator[Values | Ranges]:
    """Whole numbers may be names, such as a writer's, or amounts. So they are tried as both."""
    for name in table.descriptive:
        column = table.frame[name]
        if not column.dtype.is_numeric():
            yield table.values(name)
            continue
        has_few = column.drop_nulls().n_unique() <= _FEW_NUMBERS
        if has_few or is_whole(column) or column.null_count():
            yield table.values(name)
        if not has_few:
            yield ranges_by_shares(column, _SHARES)


def _terms_of(table: SampleTable, tested: np.ndarray) -> tuple[list[_Term], Terms]:
    meanings: list[_Term] = []
    numbers: list[tuple[int, int, int]] = []  # each term's column, and its bins among all columns'
    columns: list[np.ndarray] = []
    start = 0
    for bins in _binnings(table):
        codes = bins.codes[tested]
        spans = _spans(bins, np.bincount(codes, minlength=len(bins)))
        if spans:
            meanings += [_Term(bins, first, last) for first, last in spans]
            numbers += [(len(columns), start + first, start + last + 1) for first, last in spans]
            columns.append(start + codes)
            start += len(bins)
    column_of, lows, highs = np.array(numbers, np.int64).reshape(-1, 3).T.copy()
    is_threshold = np.array([isinstance(term.bins, Ranges) for term in meanings], bool)
    return meanings, Terms(np.array(columns, np.int32), column_of, lows, highs, is_threshold)


def _spans(bins: Values | Ranges, counts: np.ndarray) -> list[tuple[int, int]]:
    """The first and the last bin of each term that could make a slice."""
    if isinstance(bins, Values):
        spans = [(place, place) for place in np.flatnonzero(counts >= FEWEST_ERRORS).tolist()]
    else:
        last = len(bins.edges)
        spans = [span for edge in range(last) for span in ((0, edge), (edge + 1, last))]
    before = [0, *counts.cumsum().tolist()]
    return [
        (first, last)
        for first, last in spans
        if FEWEST_ERRORS <= before[last + 1] - before[first] < before[-1]
    ]


def _in_words(terms: list[_Term], table: SampleTable) -> str:
    """Such as "7s with a stroke under 2 px"."""
    subject = "Samples"
    phrases = []
    for term in terms:
        if term.bins.name == "label":
            label = str(term.bins.value(term.first))
            subject = f"{label}s" if len(label) <= _SHORT_LABEL else f"Class {label}"
        else:
            phrases.append(_phrase(term, table))
    return f"{subject} with {' and '.join(phrases)}" if phrases else subject


def _phrase(term: _Term, table: SampleTable) -> str:
    name = term.bins.name
    trait = table.traits.get(name)
    words, unit = (trait.words, trait.unit) if trait else (name, "")
    is_counted = trait is not None and trait.is_count and words == trait.name  # as "holes" are
    if isinstance(term.bins, Values):
        value = term.bins.value(term.first)
        if value is None:
            return f"no {name}"
        if is_counted:
            return f"{value} {words.removesuffix('s') if value == 1 else words}"
        text = value if isinstance(value, str) else literal(value)
        return f"{words} of {text}{unit}" if trait else f"{words} {text}"
    low, high = term.bins.span(term.first, term.last)
    if is_counted:
        return (
            f"under {literal(high)} {words}" if low is None else f"{literal(low)} or more {words}"
        )
    if low is None:
        return f"{words} under {literal(high)}{unit}"
    return f"{words} of {literal(low)}{unit} or more"
