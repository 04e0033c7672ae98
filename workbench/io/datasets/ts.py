"""The UCR and UEA archives' `.ts` format: a series a line, channels and label apart by colons."""

from pathlib import Path

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.io.datasets.arrays import dataset_of
from workbench.io.datasets.tables import clean_labels
from workbench.io.files import text_of


def read_ts(path: Path) -> Dataset:
    header: dict[str, str] = {}
    series, labels = [], []
    for number, line in enumerate(text_of(path).splitlines(), 1):
        line = line.strip()
        if not line or line[0] in "#%":
            continue
        if line[0] == "@":
            key, value, *_ = [*line.lower().split(), ""]
            header[key] = value
            continue
        if "@data" not in header:
            raise WorkbenchError(f"line {number} has data before @data")
        if header.get("@timestamps") == "true":
            raise WorkbenchError("series with time stamps cannot be read; resample them evenly")
        channels = line.split(":")
        labels.append("" if header.get("@classlabel") == "false" else channels.pop())
        try:
            values = [channel.replace("?", "nan").split(",") for channel in channels]
            series.append(np.array(values, np.float64, ndmin=2).T)
        except ValueError as error:
            raise WorkbenchError(f"line {number}: {error}") from None
        if not series[-1].size:
            raise WorkbenchError(f"line {number} has no label after a colon")
    return dataset_of(series, clean_labels(labels), "series")
