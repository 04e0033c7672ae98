"""A filter on the sample table: what was typed, what was clicked, and what was lassoed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from workbench.engine.samples.bins import Ranges, Values
from workbench.engine.samples.conditions import all_of, between, matching, one_of
from workbench.engine.samples.table import SampleTable


class Pick(NamedTuple):
    """What was clicked in one column's counts."""

    condition: str
    values: tuple[Any, ...] = ()  # unless it is a range


class Drill(NamedTuple):
    """A row or a cell that was opened. Its view stays as it was, so that the next can be opened."""

    view: str
    condition: str


@dataclass(frozen=True, eq=False)
class Filter:
    typed: str = ""
    picks: Mapping[str, Pick] = field(default_factory=dict)  # by column
    lasso: np.ndarray | None = None  # ids
    drill: Drill | None = None

    @property
    def condition(self) -> str:
        """All of it but the lasso."""
        picked = [pick.condition for pick in self.picks.values()]
        return all_of([self.typed, *picked, self.drill.condition if self.drill else ""])

    @property
    def is_empty(self) -> bool:
        return not self.condition and self.lasso is None

    def kept(self, table: SampleTable) -> np.ndarray:
        """A mask of the table's rows."""
        holds = matching(table.frame, self.condition)
        return holds if self.lasso is None else holds & np.isin(table.ids, self.lasso)

    def without_pick(self, column: str) -> Filter:
        others = {name: pick for name, pick in self.picks.items() if name != column}
        return replace(self, picks=others)

    def with_value_toggled(self, bins: Values, place: int) -> Filter:
        value = bins.value(place)
        chosen = self.picks[bins.name].values if bins.name in self.picks else ()
        values = [other for other in chosen if other != value]
        if len(values) == len(chosen):
            values.append(value)
        if not values:
            return self.without_pick(bins.name)
        return self._with_pick(bins.name, Pick(one_of(bins.name, values), tuple(values)))

    def with_range_toggled(self, bins: Ranges, first: int, last: int) -> Filter:
        pick = Pick(between(bins.name, *bins.span(first, last)))
        if self.picks.get(bins.name) == pick:
            return self.without_pick(bins.name)
        return self._with_pick(bins.name, pick)

    def _with_pick(self, column: str, pick: Pick) -> Filter:
        return replace(self, picks={**self.picks, column: pick})

    def drilled(self, drill: Drill) -> Filter:
        """It replaces a drill in the same view, and narrows one in another."""
        if self.drill is None or self.drill.view == drill.view:
            return replace(self, drill=drill)
        return replace(self, typed=all_of([self.typed, self.drill.condition]), drill=drill)
