"""Rows of the sample table, written as CSV or Parquet."""

from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.errors import WorkbenchError
from workbench.io.files import naming, replacing
from workbench.io.tables.cells import guarded

if TYPE_CHECKING:
    import polars as pl

SUFFIXES = (".csv", ".parquet")


def write_rows(frame: pl.DataFrame, path: Path) -> None:
    """In a CSV file, text that a spreadsheet would run gets an apostrophe."""
    if path.suffix.lower() not in SUFFIXES:
        raise WorkbenchError(f"{path}: the name must end in {' or '.join(SUFFIXES)}")
    with naming(path), replacing(path) as stream:
        if path.suffix.lower() == ".parquet":
            frame.write_parquet(stream)
        else:
            frame.with_columns(_guarded_texts(frame)).rename(guarded).write_csv(stream)


def _guarded_texts(frame: pl.DataFrame) -> list[pl.Series]:
    import polars as pl

    columns = []
    for column in frame:
        if column.dtype == pl.String:
            texts = column.drop_nulls().unique().to_list()
            changes = {text: safe for text in texts if (safe := guarded(text)) != text}
            columns.append(column.replace(changes))
    return columns
