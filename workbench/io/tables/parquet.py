"""Parquet files, with the class names that Hugging Face records in them."""

import io
import json
from contextlib import suppress

import numpy as np
import polars as pl

from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.io.tables.table import Table, unique_names

_ROWS_MEASURED = 16


def table_of_parquet(data: bytes) -> Table:
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        rows = scan.select(pl.len()).collect().item()
        if not rows:
            raise WorkbenchError("it has a header but no rows")
        top = scan.head(_ROWS_MEASURED).collect()
        size = int(top.estimated_size() / top.height * rows)
        limits.require_within(size, limits.UNPACKED_BYTES, "unpacked bytes")
        frame = scan.collect()
        metadata = pl.read_parquet_metadata(io.BytesIO(data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise WorkbenchError(f"the Parquet file is damaged ({cause})") from None
    header = ["index" if name == "__index_level_0__" else name for name in frame.columns]
    frame.columns = [f"c{place}" for place in range(frame.width)]
    names = unique_names(header, frame.width)
    return Table(frame, names, True, 1 + np.arange(rows), class_names=_class_names(metadata))


def _class_names(metadata: dict[str, str]) -> dict[str, list[str]]:
    with suppress(KeyError, ValueError, TypeError, AttributeError):
        features = json.loads(metadata["huggingface"])["info"]["features"]
        coded = {name: feature for name, feature in features.items() if "names" in feature}
        return {name: list(map(str, feature["names"])) for name, feature in coded.items()}
    return {}
