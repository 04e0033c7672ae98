"""CSV and its relatives, as people really save them. polars does the parsing."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from workbench.algorithms.parallel import chunks
from workbench.core.errors import WorkbenchError
from workbench.core.progress import report
from workbench.core.wording import counted
from workbench.io.tables.cells import cleaned, is_file_name, is_number
from workbench.io.tables.headers import Row, bulk_columns, find_top, usual_width
from workbench.io.tables.table import Table, has_a_bare_index, unique_names
from workbench.io.tables.totals import without_a_total

_MARKS = ("\t", ";", "|", ",")  # if two serve alike, the earlier is the separator
_SPACE = " "
_TOP_ROWS = 60
_PROBES = 24
_PROBED_LENGTH = 400  # of a line, while the separator is sought
_CHARACTERS_AT_ONCE = 1 << 24
_MORE_BY_SPACES = 1.25  # times the numbers that the best mark yields
_LEAST_BULK = 16
_BETWEEN_NUMBERS = re.compile(r"\d[\t;|] ?[-−]?\d")


def table_of_text(text: str) -> Table:
    lines = _lines_of(text)
    separator = _separator(_spread(lines))
    if separator == _SPACE:
        lines = [_SPACE.join(line.removeprefix("# ").split()) for line in lines]
    elif '"' in text and f'{separator} "' in text:
        lines = _without_spaces_before_quotes(lines, separator)
    numbered = list(islice(_rows(lines, separator), _TOP_ROWS))
    if not numbered:
        raise WorkbenchError("it holds no table")
    starts, rows = zip(*numbered)
    if len(rows) < _TOP_ROWS:
        probes = _spread(rows)
    else:
        probes = [row for line in _spread(lines) for _, row in _rows([line], separator)]
    top = find_top(rows, probes)
    if top.first == len(rows):
        raise WorkbenchError("it has a header but no rows")
    if separator == "," and top.header is None:
        _refuse_decimal_commas(rows[: top.first], probes, starts[top.first] + 1)
    header = [] if top.header is None else [cleaned(name) for name in rows[top.header]]
    passed_over = top.first - bool(header)
    if all(name.isdecimal() for name in header[1:]) and len(set(header)) < len(header):
        header = []  # two data frames side by side, which pandas numbers 0, 0, 1, 2…
    table = _parsed(lines, starts[top.first], separator, header, usual_width(probes))
    if passed_over:
        phrase = f"{counted(passed_over, 'line')} above the rows passed over"
        table = replace(table, passed_over=(phrase,))
    return without_a_total(_without_blanks(table, len(header)))


def _refuse_decimal_commas(above: Sequence[Row], probes: Sequence[Row], line: int) -> None:
    """Under a single word, or beside 1,05, the line 1,5 may be one number or two."""
    are_pairs = all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(row)) for row in probes)
    has_leading_zeros = any(re.fullmatch(r"0\d+", row[-1]) for row in probes if len(row) == 2)
    if are_pairs and (has_leading_zeros or (above and len(above[-1]) == 1)):
        raise WorkbenchError(
            f"the comma in line {line} could be a decimal one; save with decimal points, "
            "or give both columns a name"
        )


def _lines_of(text: str) -> list[str]:
    lines = text.split("\n" if "\n" in text else "\r")
    while lines and _is_empty(lines[-1].replace("```", "")):  # a chat's code fence, too
        lines.pop()
    if not lines:
        raise WorkbenchError("the file is empty")
    if "\0" in lines[0]:
        raise WorkbenchError("it is a binary file in no format that can be read")
    if lines[0].startswith("```"):
        lines[0] = ""
    return lines


def _is_empty(line: str) -> bool:
    return not line.strip(" \t\r,;\x1a")


def _spread[Item](items: Sequence[Item]) -> list[Item]:
    """Some lines or rows from all over, but not from the top, where titles are."""
    below = items[min(len(items) // 2, _TOP_ROWS // 6) :]
    return list(below[:: max(1, len(below) // _PROBES)])


def _rows(lines: Sequence[str], separator: str) -> Iterator[tuple[int, Row]]:
    """The rows that hold anything, each with the place of its first line."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator)
    start = 0
    try:
        for cells in reader:
            row = [cell.strip() for cell in cells]
            while row and not row[-1]:
                row.pop()
            if row:
                yield start, row
            start = reader.line_num
    except csv.Error as error:
        raise WorkbenchError(f"line {start + 1} is no row of a table ({error})") from None


def _separator(probes: Sequence[str]) -> str:
    """The mark that cuts most lines, and yields the most numbers. Spaces are the last resort."""
    unquoted = [re.sub(r'"([^"]*)"', _masked, line[:_PROBED_LENGTH]) for line in probes]
    lines = [line for line in unquoted if not _is_empty(line)]

    def numbers_by(mark: str | None) -> int:
        return sum(is_number(cell.strip()) for line in lines for cell in line.split(mark))

    def names_by(mark: str) -> int:
        return sum(is_file_name(cell.strip()) for line in lines for cell in line.split(mark))

    marks = [mark for mark in _MARKS if 2 * sum(mark in line for line in lines) > len(lines)]
    if "," in marks and all(_BETWEEN_NUMBERS.search(line) for line in lines):
        marks.remove(",")  # so it is a decimal one
    best = max(marks, key=lambda mark: (numbers_by(mark), names_by(mark)), default=",")
    words = [line.split() for line in lines]
    # Beside the numbers there may be a label and, in a long line, one that the probe cut short.
    all_numbers = numbers_by(None) >= sum(max(2, len(row) - 1 - len(row) // 10) for row in words)
    # A list of numbers in one cell of a CSV file has spaces too, but far more of them than commas.
    is_seldom = any(4 * line.count(best) < len(row) for line, row in zip(lines, words))
    is_in_a_cell = best in marks and best != "\t" and is_seldom
    if all_numbers and not is_in_a_cell and numbers_by(None) > _MORE_BY_SPACES * numbers_by(best):
        return _SPACE
    lists_files = all(len(row) == 2 and is_file_name(row[0]) for row in words)
    return _SPACE if lists_files and not marks else best


def _masked(quoted: re.Match[str]) -> str:
    return "0" if is_number(quoted[1]) else "text"


def _without_spaces_before_quotes(lines: Sequence[str], separator: str) -> list[str]:
    """To polars, a quote after a space is an ordinary character."""
    quoted_or_spaces = rf'("[^"]*")|(?<={re.escape(separator)}) +(?=")'
    return re.sub(quoted_or_spaces, r"\1", "\n".join(lines)).split("\n")


def _parsed(lines: list[str], start: int, separator: str, header: Row, usual: int) -> Table:
    """The bulk of a wide table is read as numbers at once. All else stays as it was written."""
    body = lines[start:]
    width = max(len(header), usual, 1 + max(line.count(separator) for line in body))
    names = unique_names(header, width)
    keys = [f"c{place}" for place in range(width)]
    as_text = dict.fromkeys(keys, pl.String())
    schemas: list[dict[str, pl.DataType]] = [dict(as_text)]
    runs = bulk_columns(names)
    if runs and len(runs[0]) >= _LEAST_BULK:
        bulk = [keys[place] for place in runs[0][2:-1]]  # an index or a label may be at the ends
        schemas[:0] = [as_text | dict.fromkeys(bulk, dtype) for dtype in (pl.UInt8(), pl.Float64())]
    for schema in schemas:
        with suppress(pl.exceptions.PolarsError):
            frame = pl.concat(_frames(body, separator, schema))
            numbers = start + 1 + np.arange(frame.height)
            is_indexed = has_a_bare_index(header)
            return Table(frame, names, bool(header), numbers, has_a_bare_index=is_indexed)
    odd = next((k for k, line in enumerate(body) if line.count('"') % 2), 0)
    raise WorkbenchError(f"line {start + odd + 1} has a quotation mark that is out of place")


def _frames(
    lines: list[str], separator: str, schema: dict[str, pl.DataType]
) -> Iterator[pl.DataFrame]:
    """In pieces, so that a large table shows progress and is not copied whole."""
    at_once = max(1, _CHARACTERS_AT_ONCE // len(lines[-1]))
    if any(line.count('"') % 2 for line in lines if '"' in line):  # a cell spans lines
        at_once = len(lines)
    for part in chunks(len(lines), at_once):
        report("Reading the table", part.start, len(lines))
        data = "\n".join([separator.join(schema), *lines[part], ""]).encode()
        yield pl.read_csv(data, separator=separator, schema=schema)


def _without_blanks(table: Table, named: int) -> Table:
    """Without empty rows, and without the empty columns after the last one that has a name."""
    filled = np.zeros(len(table), bool)
    for place in table.places:
        filled |= _filled(table, place)
        if filled.all():
            break
    if not filled.all():
        table = table.take(np.flatnonzero(filled))
    width = len(table.names)
    while width > max(named, 1) and table.is_blank(width - 1):
        width -= 1
    if named and width > named:
        line = table.lines[_filled(table, width - 1).argmax()]
        raise WorkbenchError(f"line {line} has {width} cells where the header has {named}")
    return replace(table, frame=table.frame[:, :width], names=table.names[:width])


def _filled(table: Table, place: int) -> np.ndarray:
    column = table.frame.to_series(place)
    if column.dtype != pl.String:
        return column.is_not_null().to_numpy()
    return (column.str.strip_chars() != "").fill_null(False).to_numpy()
