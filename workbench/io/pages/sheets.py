"""Pages' text and tables for spreadsheets. Text stays text: 007 keeps its zeros, 3/4 is no date."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.core.page import PageReading, lines_of, text_of
from workbench.core.wording import counted
from workbench.io.datasets.writers import write_csv
from workbench.io.files import naming, replacing
from workbench.io.pages.coco_writing import write_coco
from workbench.io.tables.cells import inert

Row = Sequence[object]

_COLUMN_WIDTH = 14


def write_pages(pages: Iterable[PageReading], path: Path) -> list[str]:
    """By the path's suffix: .csv, .xlsx, or .json for COCO. It returns notes for the user."""
    match path.suffix.lower():
        case ".csv":
            return _write_csv(pages, path)
        case ".xlsx":
            _write_workbook(pages, path)
        case ".json":
            return write_coco(pages, path)
        case _:
            raise WorkbenchError(f"{path}: the name must end in .csv, .xlsx or .json")
    return []


def _blocks(page: PageReading) -> list[list[list[str]]]:
    """Its tables. A page without any gives its lines, as one column."""
    return [table.cells for table in page.tables] or [[[line] for line in page.lines]]


def _write_csv(pages: Iterable[PageReading], path: Path) -> list[str]:
    left_out = 0

    def counting() -> Iterator[PageReading]:
        nonlocal left_out
        for page in pages:
            if page.tables:
                cells = [cell for table in page.tables for row in table.words for cell in row]
                left_out += len(page.words) - sum(map(len, cells))
            yield page

    waiting = counting()
    first = list(islice(waiting, 2))
    rows = _rows_of_one(first[0]) if len(first) == 1 else _rows_of_many(chain(first, waiting))
    write_csv(rows, path, inert)
    note = f"{path.name} has the tables, but not {counted(left_out, 'word')} outside them; .xlsx has all."
    return [note] if left_out else []


def _rows_of_one(page: PageReading) -> Iterator[Row]:
    """As they stand on the page, with an empty row between two tables."""
    for number, block in enumerate(_blocks(page)):
        if number:
            yield []
        yield from block


def _rows_of_many(pages: Iterable[PageReading]) -> Iterator[Row]:
    """Each row says where it is from. A page with nothing on it still has one."""
    rows: list[list[object]] = []
    for page in pages:
        for table, block in enumerate(_blocks(page), 1):
            for number, cells in enumerate(block or [[""]], 1):
                rows.append(
                    [_writable(page.file), page.page, table if page.tables else "", number, *cells]
                )
    heads = ["file", "page", "table", "row"]
    widest = max(map(len, rows), default=len(heads))
    yield [*heads, *(f"column {number + 1}" for number in range(widest - len(heads)))]
    for row in rows:
        yield [*row, *[""] * (widest - len(row))]


def _write_workbook(pages: Iterable[PageReading], path: Path) -> None:
    """A sheet for each table, and then one with every line of text."""
    from xlsxwriter import Workbook

    sheets: dict[str, Sequence[Row]] = {}
    lines: list[Row] = [("file", "page", "line", "sheet", "text", "confidence")]
    for page in pages:
        sheet_of: dict[int, str] = {}  # by line
        for table in page.tables:
            name = f"Table {len(sheets) + 1}"
            sheets[name] = table.cells
            words = [word for row in table.words for cell in row for word in cell]
            sheet_of |= {word.glyphs[0].line: name for word in words}
        for number, line in enumerate(lines_of(page.glyphs), 1):
            sheet = sheet_of.get(line[0].glyphs[0].line, "")
            confidence = round(min(word.confidence for word in line), 3)
            lines.append((page.file, page.page, number, sheet, text_of(line), confidence))
    as_typed = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with naming(path), replacing(path) as stream, Workbook(stream, as_typed) as workbook:
        as_text = workbook.add_format({"num_format": "@"})
        for name, rows in (sheets | {"Text": lines}).items():
            sheet = workbook.add_worksheet(name)
            sheet.set_column(0, len(rows[0]) - 1, _COLUMN_WIDTH)
            for number, row in enumerate(rows):
                for column, cell in enumerate(row):
                    if isinstance(cell, str):
                        sheet.write_string(number, column, _writable(cell), as_text)
                    else:
                        sheet.write_number(number, column, cell)


def _writable(text: str) -> str:
    """A file's name need not be valid Unicode."""
    return text.encode(errors="replace").decode()
