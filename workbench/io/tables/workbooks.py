"""A workbook's sheets, each as a file of text, so that they are read as any other table is."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, BinaryIO

from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.io.sources import Entry, open_zip

SUFFIXES = (".xlsx", ".xlsm", ".xls")
_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def sheets_of(entry: Entry) -> list[Entry]:
    """The visible sheets that hold anything. A formula gives its stored value, and is never run."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    data = entry.read()
    if data.startswith(b"PK"):
        _require_within_limits(data)
    with _damage():
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in shown}

    @cache
    def as_text(name: str) -> bytes:
        text = io.StringIO()
        rows = sheets[name].iter_rows()
        csv.writer(text, delimiter="\t").writerows(map(_spelt, row) for row in rows)
        return text.getvalue().encode()

    def opened(name: str) -> BinaryIO:
        return io.BytesIO(as_text(name))

    filled = [name for name, sheet in sheets.items() if sheet.height]
    if not filled:
        raise WorkbenchError("the workbook is empty")
    return [Entry(f"{entry.name}/{name}", partial(opened, name)) for name in filled]


def _spelt(cell: Any) -> Any:
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _require_within_limits(data: bytes) -> None:
    """A sheet is held as a full grid, so one stray cell far away could take all the memory."""
    with open_zip(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.filelist)
        limits.require_within(size, limits.TABLE_BYTES, "unpacked bytes")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                limits.require_within(_extent(archive.read(name)), limits.SHEET_CELLS, "cells")


def _extent(sheet: bytes) -> int:
    """The number of cells from A1 to the last row and column that hold anything."""
    if declared := re.search(rb'dimension ref="(?:\w+:)?([A-Z]+)(\d+)"', sheet[:4096]):
        count = _column_number(declared[1]) * int(declared[2])
        if count <= limits.SHEET_CELLS:
            return count
    cells = _CELL.findall(sheet)  # formatting alone can stretch what a sheet declares
    columns = max(map(_column_number, {letters for letters, _ in cells}), default=0)
    return columns * max((int(row) for _, row in cells), default=0)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number


@contextmanager
def _damage() -> Iterator[None]:
    from python_calamine import CalamineError

    try:
        yield
    except CalamineError as error:
        raise WorkbenchError(f"the workbook is damaged or locked ({error})") from None
