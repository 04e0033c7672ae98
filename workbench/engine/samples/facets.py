"""Small counts of the table's columns, to filter by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.core.columns import NOTE
from workbench.engine.samples.bins import Ranges, Values, even_ranges
from workbench.engine.samples.table import SampleTable

_BARS = 30
_ALL_LISTED = 16  # values of a column
_LISTED = 10  # where it has more: those with the most errors
_FEW_NUMBERS = 4
_MOST_OWN = 40  # columns of the user's


@dataclass(frozen=True, eq=False)
class Facet:
    title: str
    bins: Values | Ranges
    shown: np.ndarray  # the bins that it lists or draws
    totals: np.ndarray  # their rows
    is_verdict: bool  # its values are right and wrong

    def counts(self, rows: np.ndarray) -> np.ndarray:
        """How many of these rows each shown bin has."""
        return np.bincount(self.bins.codes[rows], minlength=len(self.bins))[self.shown]


class FacetCounts(NamedTuple):
    facet: Facet
    kept: np.ndarray  # by the filter
    wrong: np.ndarray  # of those


def facets_of(table: SampleTable, other_runs: Mapping[int, str]) -> list[Facet]:
    """A column that is the same for all samples has none. `other_runs` has titles by number."""
    verdicts = {"correct": "this run"}
    verdicts |= {f"correct_{number}": title for number, title in other_runs.items()}
    own = [name for name in table.own if name != NOTE][:_MOST_OWN]
    others = ["group", "split", "excluded", "suspect", "outlier", "margin", "score", *table.traits]
    facets = []
    for name in dict.fromkeys([*verdicts, "cause", "label", *own, *others]):
        if name in table.frame.columns and table.frame[name].n_unique() > 1:
            facets.append(_facet(table, name, verdicts.get(name)))
    return facets


def _facet(table: SampleTable, name: str, run_title: str | None) -> Facet:
    column = table.frame[name]
    is_of_numbers = column.dtype.is_numeric() and column.n_unique() > _FEW_NUMBERS
    bins = even_ranges(column, _BARS) if is_of_numbers else table.values(name)
    totals = np.bincount(bins.codes, minlength=len(bins))
    if isinstance(bins, Ranges):
        shown = np.arange(len(bins) - 1)
    else:
        errors = np.bincount(bins.codes[table.wrong], minlength=len(bins))
        shown = np.flatnonzero(totals)
        if len(shown) > _ALL_LISTED:
            shown = np.lexsort((-totals, -errors))[:_LISTED]
    return Facet(run_title or name, bins, shown, totals[shown], run_title is not None)


def counted(facets: Sequence[Facet], rows: np.ndarray, wrong: np.ndarray) -> list[FacetCounts]:
    """`rows` are those that the filter keeps, and `wrong` is a mask of the whole table."""
    misread = rows[wrong[rows]]
    return [FacetCounts(facet, facet.counts(rows), facet.counts(misread)) for facet in facets]
