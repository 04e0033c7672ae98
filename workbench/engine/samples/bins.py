"""A column's rows sorted into bins: one for each value, or one for each range of numbers."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from workbench.core import limits
from workbench.core.labels import encode_labels
from workbench.engine.samples.conditions import between, literal, one_of

_OUTLYING = 0.002  # this share at either end does not stretch a histogram
_FEW_VALUES = 20


@dataclass(frozen=True, eq=False)
class Values:
    """In natural order. The last bin holds the rows that have no value."""

    name: str
    values: list[Any]
    codes: np.ndarray  # each row's bin

    def __len__(self) -> int:
        return len(self.values)

    def value(self, place: int) -> Any:
        return self.values[place]

    def condition(self, place: int) -> str:
        return one_of(self.name, [self.values[place]])


@dataclass(frozen=True, eq=False)
class Ranges:
    """Bin k ends below edge k. The first and the last range are open, and one more bin follows them.

    That holds the rows that have no value.
    """

    name: str
    edges: list[float]
    codes: np.ndarray

    @classmethod
    def of(cls, column: pl.Series, edges: list[float]) -> Ranges:
        numbers = numbers_in(column)
        codes = np.searchsorted(edges, numbers, side="right")
        codes[np.isnan(numbers)] = len(edges) + 1
        return cls(column.name, edges, codes)

    def __len__(self) -> int:
        return len(self.edges) + 2

    def span(self, first: int, last: int) -> tuple[float | None, float | None]:
        """Where these bins begin and end."""
        ends = [None, *self.edges, None]
        return ends[first], ends[last + 1]

    def value(self, place: int) -> str | None:
        if place == len(self) - 1:
            return None
        low, high = self.span(place, place)
        if high is None:
            return "any" if low is None else f"{literal(low)} or more"
        return f"under {literal(high)}" if low is None else f"{literal(low)} to {literal(high)}"

    def condition(self, place: int) -> str:
        if place == len(self) - 1:
            return one_of(self.name, [None])
        return between(self.name, *self.span(place, place))


def numbers_in(column: pl.Series) -> np.ndarray:
    """With NaN for no value."""
    return column.cast(pl.Float64).to_numpy()


def is_whole(column: pl.Series) -> bool:
    """Whether it holds whole numbers alone, which may be names as well as amounts."""
    if not column.dtype.is_float():
        return column.dtype.is_integer()
    return bool((column.is_finite() & (column == column.floor())).all())


def is_of_amounts(column: pl.Series) -> bool:
    """Whether its values are better told in ranges than one by one."""
    return column.dtype.is_numeric() and not is_whole(column) and column.n_unique() > _FEW_VALUES


def values_of(column: pl.Series) -> Values:
    distinct = column.drop_nulls().unique().sort()
    if column.dtype == pl.String and len(distinct) <= limits.CLASSES:
        _, places = encode_labels(np.array(distinct.to_list(), str))
        distinct = distinct.gather(places.argsort(kind="stable"))
    numbering = distinct.to_frame("value").with_row_index("code")
    rows = column.to_frame("value").join(numbering, "value", "left", maintain_order="left")
    codes = rows["code"].fill_null(len(distinct)).to_numpy().astype(np.int64)
    return Values(column.name, [*distinct.to_list(), None], codes)


def even_ranges(column: pl.Series, most: int) -> Ranges:
    """Of one round width, as for a histogram."""
    numbers = _finite(column)
    if not len(numbers):
        return Ranges.of(column, [])
    low, high = np.quantile(numbers, [_OUTLYING, 1 - _OUTLYING])
    if low == high:
        low, high = numbers.min(), numbers.max()
    if low == high:
        return Ranges.of(column, [])
    power = math.floor(math.log10((high - low) / most))
    width = next(k * 10.0**power for k in (1, 2, 5, 10) if k * 10.0**power * most >= high - low)
    if is_whole(column):
        width = max(width, 1)
    steps = range(math.floor(low / width) + 1, math.floor(high / width) + 1)
    return Ranges.of(column, [round(step * width, -power) + 0.0 for step in steps])


def ranges_by_shares(column: pl.Series, shares: np.ndarray) -> Ranges:
    """With edges at round numbers, near where these shares of the rows lie below."""
    numbers = _finite(column)
    if not len(numbers):
        return Ranges.of(column, [])
    edges = np.unique(np.quantile(numbers, shares, method="higher"))
    gaps = np.diff(edges, prepend=numbers.min())
    rounded = {
        round(edge, -math.floor(math.log10(gap))) + 0.0
        for edge, gap in zip(edges.tolist(), gaps.tolist())
        if gap > 0
    }
    return Ranges.of(column, sorted(rounded))


def _finite(column: pl.Series) -> np.ndarray:
    numbers = numbers_in(column)
    return numbers[np.isfinite(numbers)]
