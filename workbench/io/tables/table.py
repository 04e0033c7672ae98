"""A table whose columns can be read as text or as numbers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from workbench.core.columns import unused_name
from workbench.core.errors import WorkbenchError
from workbench.core.labels import label_text
from workbench.io.tables.cells import MISSING, NO_NUMBER, cleaned, is_amount, is_number, plain

_PROBED_ROWS = 200
_LIST_OF_NUMBERS = re.compile(r"\[\s*([-+.\de]+[\s,]+)+[-+.\de]+\s*\]|([-+.\de]+[ ,]+){15}")
_MAYBE_THOUSANDS = r"^[-+]?[1-9]\d{0,2},\d{3}$"


@dataclass(frozen=True, eq=False)
class Table:
    """Columns are known by their places, from 0."""

    frame: pl.DataFrame
    names: tuple[str, ...]  # "column 1" and so on, where the file has none
    has_header: bool
    lines: np.ndarray  # each row's line in the file, for messages
    passed_over: tuple[str, ...] = ()  # phrases, such as "2 lines above the table passed over"
    has_a_bare_index: bool = False  # its first column has no head, as pandas leaves its index
    class_names: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of coded columns

    @classmethod
    def of(cls, columns: Mapping[str, Sequence[Any]]) -> Table:
        texts = [
            pl.Series(f"c{k}", list(map(label_text, cells)))
            for k, cells in enumerate(columns.values())
        ]
        frame = pl.DataFrame(texts)
        return cls(
            frame, unique_names(list(columns), frame.width), True, 1 + np.arange(frame.height)
        )

    def __len__(self) -> int:
        return self.frame.height

    @property
    def places(self) -> range:
        return range(len(self.names))

    def named(self, *names: str) -> list[int]:
        """The columns that have one of these names, in any case and spelling."""
        return [place for place, name in enumerate(self._plain_names) if name in names]

    @cached_property
    def _plain_names(self) -> list[str]:
        return list(map(plain, self.names))

    def take(self, rows: np.ndarray) -> Table:
        return replace(self, frame=self.frame[rows], lines=self.lines[rows])

    def with_its_first_row_as_header(self) -> Table:
        names = unique_names([self.texts(place)[0] for place in self.places], len(self.names))
        return replace(self.take(np.arange(1, len(self))), names=names, has_header=True)

    def first_cell(self, place: int) -> str:
        cell = self.frame.to_series(place)[0]
        return "" if cell is None else str(cell).strip()

    def is_nested(self, place: int) -> bool:
        """Whether each cell is a file or a list of numbers."""
        column = self.frame.to_series(place)
        if column.dtype == pl.String:
            return bool(_LIST_OF_NUMBERS.match(column[0] or ""))
        return column.dtype.is_nested() or column.dtype == pl.Binary

    def cells(self, place: int) -> list[Any]:
        """Of a nested column."""
        column = self.frame.to_series(place)
        if column.dtype != pl.String:
            return column.to_list()
        return [cell and re.split(r"[\s,]+", cell.strip("[] \n")) for cell in column]

    def texts(self, place: int) -> np.ndarray:
        cells = self._cells(place).to_list()
        meaning = {cell: cleaned(cell) for cell in set(cells)}
        words = {cell for cell in meaning if meaning[cell] and not is_number(meaning[cell])}
        if len(words) < len(meaning) and all(word.strip() in NO_NUMBER for word in words):
            meaning |= dict.fromkeys(words, "")
        if names := self.class_names.get(self.names[place]):
            meaning |= {"-1": ""} | {str(code): name for code, name in enumerate(names)}
        return np.array([meaning[cell] for cell in cells], object)

    def probe(self, place: int) -> list[str]:
        """Some of a column's filled cells."""
        step = max(1, len(self) // _PROBED_ROWS)
        cells = self._cells(place, step).str.strip_chars().to_list()
        return [cell for cell in cells if cell.lower() not in MISSING]

    def is_numeric(self, place: int) -> bool:
        """Whether at least half of a column is numbers. `numbers` reports the rest."""
        if self.frame.to_series(place).dtype.is_numeric():
            return True
        cells = [] if self.is_nested(place) else self.probe(place)
        return bool(cells) and 2 * sum(map(is_number, cells)) >= len(cells)

    def is_of_amounts(self, place: int) -> bool:
        """Whether it is meant as numbers, however they are spelt. It must not pass for text."""
        if self.is_numeric(place):
            return True
        cells = [] if self.is_nested(place) else self.probe(place)
        return 2 * sum(map(is_amount, cells)) > len(cells)

    def is_blank(self, place: int) -> bool:
        return not self.is_nested(place) and bool(
            (self._cells(place).str.strip_chars() == "").all()
        )

    def numbers(self, places: Sequence[int]) -> np.ndarray:
        """[row, column], with NaN where a value is missing. Bytes stay bytes."""
        columns = [self.frame.to_series(place) for place in places]
        spelt = [k for k, column in enumerate(columns) if not column.dtype.is_numeric()]
        if spelt:
            parsed = self._parsed([places[k] for k in spelt])
            for count, k in enumerate(spelt):
                columns[k] = parsed.slice(count * len(self), len(self)).alias(columns[k].name)
        frame = pl.DataFrame(columns)
        if any(column.has_nulls() or column.dtype.is_decimal() for column in columns):
            frame = frame.cast(pl.Float64)
        return frame.to_numpy(order="c", writable=True)

    def where(self, row: int, place: int) -> str:
        return f"line {self.lines[row]}, column {place + 1}"

    def _cells(self, place: int, step: int = 1) -> pl.Series:
        column = self.frame.to_series(place).gather_every(step)
        if column.dtype.is_nested() or column.dtype == pl.Binary:
            return pl.Series(list(map(label_text, column.to_list())), dtype=pl.String)
        return column.cast(pl.String).fill_null("")

    def _parsed(self, places: Sequence[int]) -> pl.Series:
        """The columns end to end. An error names the first cell that is in doubt."""
        cells = pl.concat([self._cells(place).alias("") for place in places]).str.strip_chars()

        def refuse(doubtful: pl.Series, problem: str) -> None:
            if doubtful.any():
                first = doubtful.arg_true()[0]
                column, row = divmod(first, len(self))
                where = self.where(row, places[column])
                raise WorkbenchError(f"{where}: {cells[first][:40]!r} {problem}")

        as_bytes = cells.cast(pl.UInt8, strict=False)
        if not as_bytes.has_nulls():
            return as_bytes
        signed = cells.str.replace("−", "-", literal=True)
        numbers = signed.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        refuse(numbers.is_null() & ~cells.str.to_lowercase().is_in(MISSING), "is not a number")
        refuse(numbers.is_infinite().fill_null(False), "is not a finite number")
        has_comma = cells.str.contains(",", literal=True)
        if cells.str.contains(".", literal=True).any():
            refuse(has_comma, "has a comma, where other numbers have a decimal point")
        if not (has_comma & ~signed.str.contains(_MAYBE_THOUSANDS)).any():
            refuse(has_comma, "could be a decimal or thousands; save with decimal points")
        return numbers


def has_a_bare_index(header: Sequence[str]) -> bool:
    return bool(header) and header[0].lower() in ("", "unnamed: 0")


def unique_names(header: Sequence[str], width: int) -> tuple[str, ...]:
    """A name for each column. pandas leaves that of its index blank."""
    names: dict[str, None] = {}
    for place in range(width):
        name = header[place] if place < len(header) else ""
        if place == 0 and has_a_bare_index(header):
            name = "index"
        names[unused_name(name or f"column {place + 1}", names)] = None
    return tuple(names)
