"""Tables whose columns have types: Parquet, with Hugging Face's class names, and JSON lines."""

import io
import json
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.io.tables.table import Table, unique_names

_ROWS_MEASURED = 16
_PLACES_MEASURED = 8
_DAMAGE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


def table_of_parquet(data: bytes) -> Table:
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        limits.require_within(_estimated_size(scan), limits.UNPACKED_BYTES, "unpacked bytes")
        frame = scan.collect()
        metadata = pl.read_parquet_metadata(io.BytesIO(data))
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0]
        raise WorkbenchError(f"the Parquet file is damaged ({cause})") from None
    if (
        "label" in frame.columns
        and frame["label"].dtype.is_integer()
        and (frame["label"] == -1).all()
    ):
        frame = frame.drop("label")  # as Hugging Face marks a part that has none
    return replace(_table_of(frame), class_names=_class_names(metadata))


def table_of_json_lines(data: bytes) -> Table:
    try:
        return _table_of(pl.read_ndjson(io.BytesIO(data), infer_schema_length=None))
    except _DAMAGE as error:
        cause = str(error).partition("\n")[0]
        raise WorkbenchError(f"it is not a JSON object on each line ({cause})") from None


def _estimated_size(scan: pl.LazyFrame) -> int:
    """From a few rows at several places, so that most of a large file stays packed."""
    rows = scan.select(pl.len()).collect().item()
    starts = range(0, rows, max(_ROWS_MEASURED, rows // _PLACES_MEASURED))
    pieces = [scan.slice(start, _ROWS_MEASURED).collect() for start in starts]
    measured = sum(piece.height for piece in pieces)
    return int(sum(piece.estimated_size() for piece in pieces) * rows / max(measured, 1))


def _table_of(frame: pl.DataFrame) -> Table:
    if frame.is_empty():
        raise WorkbenchError("it has a header but no rows")
    limits.require_within(int(frame.estimated_size()), limits.UNPACKED_BYTES, "unpacked bytes")
    header = ["index" if name == "__index_level_0__" else name for name in frame.columns]
    names = unique_names(header, frame.width)
    frame.columns = [f"c{place}" for place in range(frame.width)]
    frame = frame.with_columns(pl.selectors.duration().dt.total_microseconds() / 1e6)
    return Table(frame, names, True, 1 + np.arange(frame.height))


def _class_names(metadata: dict[str, str]) -> dict[str, list[str]]:
    with suppress(KeyError, ValueError, TypeError, AttributeError):
        features = json.loads(metadata["huggingface"])["info"]["features"]
        coded = {name: feature for name, feature in features.items() if "names" in feature}
        return {name: list(map(str, feature["names"])) for name, feature in coded.items()}
    return {}
