"""Any two glyphs or series, compared outside a data set."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from workbench.algorithms.ink import grey_of, ink_of
from workbench.algorithms.pixels import flattened, to_bytes
from workbench.core.dataset import Dataset
from workbench.core.errors import NoInk, WorkbenchError
from workbench.core.evidence import Evidence
from workbench.engine.api import PipelineLike, pipeline_for
from workbench.engine.explaining.explanation import compare
from workbench.engine.explaining.subject import Subject
from workbench.engine.pipelines.stages import Stages
from workbench.io.datasets.arrays import dataset_of
from workbench.io.datasets.reading import BUNDLED, read_dataset
from workbench.io.datasets.tables import read_lone_series
from workbench.io.files import naming
from workbench.io.pictures.decoding import is_page_file, read_picture
from workbench.kinds import PICTURES, SERIES


def one_sample(source: Any) -> Dataset:
    """From an array, a picture file, a file with one series, or DATA#N for a set's sample N."""
    if not isinstance(source, str | os.PathLike):
        values = np.asarray(source)
        if values.ndim in (2, 3) and PICTURES.resembles([values]):
            return _picture(flattened(values if values.dtype == np.uint8 else to_bytes(values)))
        return dataset_of([values], kind=SERIES.name)
    name, sign, number = str(source).rpartition("#")
    if sign and number.isdecimal() and not Path(source).exists():
        dataset = read_dataset(name if name in BUNDLED else Path(name))
        if int(number) >= len(dataset):
            raise WorkbenchError(f"{name} has samples 0 to {len(dataset) - 1}, not {number}")
        return dataset.take(slice(int(number), int(number) + 1))
    with naming(str(source)):
        if is_page_file(Path(source)):
            return _picture(read_picture(Path(source)))
        return dataset_of([read_lone_series(Path(source))], kind=SERIES.name)


def _picture(pixels: np.ndarray) -> Dataset:
    ink = ink_of(grey_of(np.ascontiguousarray(pixels)))
    if not ink.any():
        raise NoInk
    return Dataset.of([ink])


def pair_of(a: Any, b: Any) -> Dataset:
    """`a`, unlabelled, and `b` as its only reference."""
    query = one_sample(a).as_part(test=True)
    reference = one_sample(b).as_part(test=False)
    if query.kind != reference.kind:
        raise WorkbenchError("These two mix pictures with series")
    pair = query.joined(reference).relabelled([0, 1], ["", "b"])
    return replace(pair, name="a and b", origin="", notes=())


def compare_pair(
    a: Any, b: Any, pipeline: PipelineLike | None, settings: Mapping[str, Any]
) -> tuple[Evidence, ...]:
    """How the pipeline's classifier measures `a` against `b`."""
    pair = pair_of(a, b)
    stages = Stages.of(pipeline_for(pair, pipeline, settings).spec).suited_to(pair)
    query, _ = stages.glyph(pair.store[0])
    return compare(stages, query, Subject.of(pair, 1))
