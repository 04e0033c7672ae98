"""The slow work of the Data workspace, as jobs run it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.core.causes import Diagnosis
from workbench.core.columns import unused_name
from workbench.core.dataset import ABSENT, Dataset
from workbench.core.document import Run
from workbench.core.evidence import Table
from workbench.core.findings import Audit
from workbench.core.result import Result
from workbench.engine.samples.breakdown import parts_by
from workbench.engine.samples.conditions import all_of, one_of
from workbench.engine.samples.facets import Facet, FacetCounts, counted, facets_of
from workbench.engine.samples.filters import Filter
from workbench.engine.samples.table import SampleTable, sample_table
from workbench.engine.samples.updating import as_of_now
from workbench.figures.actions import SelectCell
from workbench.figures.confusion import (
    MANY_CLASSES,
    class_table,
    classes_in_order,
    headline,
    pair_table,
    parts_table,
    worst_cells,
    worst_classes,
)
from workbench.io.sample_rows import write_rows

MATRIX = "matrix"
PAIRS = "pairs"
PARTS = "parts"
_MOST_PAIRS = 500
_MOST_PARTS = 5000
_OF_ONE_SAMPLE = ("index", "id", "name", "note")


class Sources(NamedTuple):
    """What the table is made from."""

    dataset: Dataset
    shown: Run | None
    runs: tuple[Run, ...]
    audit: Audit | None
    diagnosis: Diagnosis | None  # of the run on screen


class Wishes(NamedTuple):
    """What the user wants to see of it."""

    filter: Filter
    sort: str = "correct"  # errors first
    descending: bool = False
    by: str = ""
    in_blocks: bool = True
    selected: frozenset[int] = frozenset()  # ids to sum up in place of the filter's


@dataclass(frozen=True, eq=False)
class Contents:
    """All that depends on the document, and not on the filter."""

    sources: Sources
    table: SampleTable
    result: Result | None  # of the run on screen, judged by today's labels
    facets: list[Facet]
    wrong: np.ndarray
    columns: list[str]  # those that say anything

    @property
    def groupings(self) -> list[str]:
        """The columns that accuracy can be told by. The user's own come first."""
        names = dict.fromkeys([*self.table.own, "group", "label", *self.columns])
        usable = set(self.columns) - set(_OF_ONE_SAMPLE)
        return [name for name in names if name in usable and not name.startswith("correct")]

    def of_the_tested(self, condition: str) -> str:
        has_untested = self.table.frame["correct"].has_nulls()
        return all_of([condition, "correct IS NOT NULL" if has_untested else ""])


class Rows(NamedTuple):
    """A table whose rows can each be opened."""

    table: Table
    condition: Callable[[int], str]


@dataclass(frozen=True, eq=False)
class Summary:
    """How the run read the samples in scope."""

    result: Result
    headline: str
    of_the_matrix: Result
    classes: np.ndarray  # of the matrix, in order
    pairs: Rows
    by: str
    parts: Rows


@dataclass(frozen=True, eq=False)
class Listing:
    contents: Contents
    wishes: Wishes
    kept: np.ndarray  # a mask of the table's rows
    rows: np.ndarray  # the same rows, sorted
    ids: np.ndarray  # theirs
    counts: list[FacetCounts]
    scope: np.ndarray  # the rows that are summed up: several selected ones, or else all of `rows`
    summary: Summary | None  # None if the run tested none of them

    def has_just(self, ids: frozenset[int]) -> bool:
        return len(ids) == len(self.ids) and ids.issuperset(self.ids.tolist())

    def widens(self, other: Listing | None) -> bool:
        """Whether the other's filter was cleared. The sample in focus should then stay in sight."""
        return (
            other is not None and self.wishes.filter.is_empty and not other.wishes.filter.is_empty
        )

    def shows_the_same_as(self, other: Listing) -> bool:
        """Whether the user asked for the same rows of the same run, in the same order."""
        if self.contents.sources.shown is not other.contents.sources.shown:
            return False
        ours = (self.wishes.filter, self.wishes.sort, self.wishes.descending)
        return ours == (other.wishes.filter, other.wishes.sort, other.wishes.descending)


def contents_of(sources: Sources) -> Contents:
    dataset, shown, runs, audit, diagnosis = sources
    results = [run.result for run in runs]
    table = sample_table(dataset, shown.result if shown else None, results, audit, diagnosis)
    result = as_of_now(shown.result, dataset) if shown else None
    facets = facets_of(
        table, {number: run.title for number, run in enumerate(runs, 1) if run is not shown}
    )
    idle = {"id", *(name for name in table.frame.columns if len(runs) == 1 and name[-2:] == "_1")}
    idle -= set(table.own)
    idle |= {name for name in ("split", "excluded") if table.frame[name].n_unique() == 1}
    columns = [
        column.name
        for column in table.frame
        if column.name not in idle and column.null_count() < len(column)
    ]
    return Contents(sources, table, result, facets, table.wrong, columns)


def listing_of(contents: Contents, wishes: Wishes) -> Listing:
    table = contents.table
    kept = wishes.filter.kept(table)
    rows = table.sorted(np.flatnonzero(kept), wishes.sort, wishes.descending)
    counts = counted(contents.facets, np.flatnonzero(kept), contents.wrong)
    scope = rows
    in_scope = kept
    if wishes.selected:
        in_scope = np.isin(table.ids, np.fromiter(wishes.selected, np.int64))
        scope = np.flatnonzero(in_scope)
    summary = _summary_of(contents, wishes, in_scope)
    return Listing(contents, wishes, kept, rows, table.ids[rows], counts, scope, summary)


def _summary_of(contents: Contents, wishes: Wishes, in_scope: np.ndarray) -> Summary | None:
    whole = contents.result
    if whole is None:
        return None
    tested = whole.readings["index"]
    result = whole.narrowed(in_scope[tested])
    of_view = dict.fromkeys((MATRIX, PAIRS, PARTS), result)
    if drill := wishes.filter.drill:
        wider = replace(wishes.filter, drill=None).kept(contents.table)
        of_view[drill.view] = whole.narrowed(wider[tested])
    if not any(one.count for one in of_view.values()):
        return None
    matrix = of_view[MATRIX]
    has_many = len(whole.labels) > MANY_CLASSES
    classes = classes_in_order(matrix, has_many and wishes.in_blocks, met_only=has_many)
    by = next(
        (name for name in (wishes.by, *contents.groupings) if name in contents.columns), "label"
    )
    parts = (
        _classes(contents, of_view[PARTS])
        if by == "label"
        else _parts(contents, of_view[PARTS], by)
    )
    figure = headline(result) if result.count else ""
    return Summary(result, figure, matrix, classes, _pairs(of_view[PAIRS], whole), by, parts)


def cell_condition(result: Result, cell: SelectCell) -> str:
    read = [*result.labels, ""][cell.predicted]
    return all_of([one_of("label", [result.labels[cell.truth]]), one_of("predicted", [read])])


def _pairs(result: Result, whole: Result) -> Rows:
    cells = worst_cells(result, _MOST_PAIRS)
    return Rows(
        pair_table(result, _MOST_PAIRS, whole), lambda row: cell_condition(result, cells[row])
    )


def _classes(contents: Contents, result: Result) -> Rows:
    classes = worst_classes(result)

    def condition(row: int) -> str:
        return contents.of_the_tested(one_of("label", [result.labels[classes[row]]]))

    return Rows(class_table(result, classes), condition)


def _parts(contents: Contents, result: Result, column: str) -> Rows:
    bins = contents.table.bins(column)
    parts = parts_by(result, bins)
    places = list(parts)[:_MOST_PARTS]
    table = parts_table(column, [parts[place] for place in places])
    return Rows(table, lambda row: contents.of_the_tested(bins.condition(places[row])))


def export_rows(
    sources: Sources, ids: np.ndarray, more: Mapping[str, np.ndarray], path: Path
) -> None:
    """The table's rows for these samples, in their order, with any `more` columns."""
    dataset, shown, runs, audit, diagnosis = sources
    results = [run.result for run in runs] if len(runs) > 1 else []
    table = sample_table(dataset, shown.result if shown else None, results, audit, diagnosis)
    positions = dataset.positions_of(ids)
    present = positions != ABSENT
    rows = table.frame[positions[present]]
    added = {unused_name(name, rows.columns): values[present] for name, values in more.items()}
    write_rows(rows.with_columns(**added), path)
