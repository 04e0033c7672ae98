"""One way in for a table of any format. polars is imported only once a table is read."""

from typing import TYPE_CHECKING, Any

from workbench.core.errors import WorkbenchError
from workbench.core.progress import report
from workbench.io.files import text_of
from workbench.io.sources import Entry
from workbench.io.tables import workbooks

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

TEXT_SUFFIXES = (".tsv", ".csv", ".txt", ".tab", ".dat", ".data", ".train", ".test", ".tra", ".tes")
SUFFIXES = (*TEXT_SUFFIXES, ".parquet", ".jsonl", *workbooks.SUFFIXES)
_PEEKED_BYTES = 1 << 18


def read_table(entry: Entry) -> Table:
    """Of a workbook, the one sheet that has a table."""
    from workbench.io.tables.text import table_of_text
    from workbench.io.tables.typed import table_of_json_lines, table_of_parquet

    report("Reading the table")
    if entry.suffix in workbooks.SUFFIXES:
        return _only_sheet(entry)
    data = entry.read()
    if data.startswith(b"PAR1"):
        return table_of_parquet(data)
    if entry.suffix == ".json":
        raise WorkbenchError("JSON is read only with an object on each line, from a .jsonl file")
    if entry.suffix == ".jsonl":
        return table_of_json_lines(data)
    return table_of_text(text_of(data))


def peek_table(entry: Entry) -> Table:
    """The top of a table, to see what it holds."""
    from workbench.io.tables.text import table_of_text

    head = entry.head(_PEEKED_BYTES)
    whole_lines = head.rpartition(b"\n")[0]
    is_long_text = len(head) == _PEEKED_BYTES and whole_lines.count(b"\n") > 2 and head.isascii()
    if is_long_text and entry.suffix != ".jsonl":
        return table_of_text(text_of(whole_lines))
    return read_table(entry)


def table_of_frame(frame: Any) -> Table:
    """From a data frame of pandas or polars."""
    from workbench.io.tables.table import Table

    return Table.of({str(name): frame[name].to_list() for name in frame.columns})


def _only_sheet(entry: Entry) -> Table:
    from workbench.io.tables.text import table_of_text

    sheets = {sheet.name: text_of(sheet.read()) for sheet in workbooks.sheets_of(entry)}
    longest = max(text.count("\n") for text in sheets.values())
    # A few lines of notes on a sheet of their own are no rival.
    rivals = [name for name, text in sheets.items() if 2 * text.count("\n") > longest]
    if len(rivals) > 1:
        names = ", ".join(name.rpartition("/")[2] for name in rivals)
        raise WorkbenchError(f"it has several tables ({names}); save the one to use as CSV")
    return table_of_text(sheets[rivals[0]])
