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
from workbench.core.layout import Layout
from workbench.engine.api import PipelineLike, pipeline_for
from workbench.engine.explaining.explanation import compare
from workbench.engine.explaining.subject import Subject
from workbench.engine.pipelines.stages import Stages
from workbench.io.datasets.rows.signals import Signal, read_signal
from workbench.io.files import naming
from workbench.io.pictures.decoding import is_page_file, read_picture
from workbench.io.reading import dataset_of, read_dataset
from workbench.io.sources import entry_of
from workbench.kinds import PICTURES, SERIES


def one_sample(source: Any, layout: Layout) -> Dataset | Signal:
    """From an array, a picture file, a file with one signal, or DATA#N for a set's sample N."""
    if not isinstance(source, str | os.PathLike):
        values = np.asarray(source)
        if values.ndim in (2, 3) and PICTURES.resembles([values]):
            return _picture(flattened(values if values.dtype == np.uint8 else to_bytes(values)))
        return Signal(values)
    name, sign, number = str(source).rpartition("#")
    if sign and number.isdecimal() and not Path(source).exists():
        dataset = read_dataset(name, layout)
        if int(number) >= len(dataset):
            raise WorkbenchError(f"{name} has samples 0 to {len(dataset) - 1}, not {number}")
        return replace(dataset.take(slice(int(number), int(number) + 1)), notes=())
    with naming(str(source)):
        if is_page_file(Path(source)):
            return _picture(read_picture(Path(source)))
        return read_signal(entry_of(Path(source)), bool(layout.channels_first))


def _as_a_set(sample: Dataset | Signal, source: Any) -> Dataset:
    if isinstance(sample, Dataset):
        return sample
    dataset = dataset_of([sample.values], None, Layout(kind=SERIES.name, channels_first=False))
    return replace(dataset, notes=tuple(sample.notes(str(source))))


def _picture(pixels: np.ndarray) -> Dataset:
    ink = ink_of(grey_of(np.ascontiguousarray(pixels)))
    if not ink.any():
        raise NoInk
    return Dataset.of([ink])


def pair_of(a: Any, b: Any, layout: Layout | None = None) -> Dataset:
    """`a`, unlabelled, and `b` as its only reference. The notes say how signals were read."""
    first, second = (one_sample(source, layout or Layout()) for source in (a, b))
    if isinstance(first, Signal) and isinstance(second, Signal):
        second = second.ordered_as(first)
    query = _as_a_set(first, a).as_part(test=True)
    reference = _as_a_set(second, b).as_part(test=False)
    if query.kind != reference.kind:
        raise WorkbenchError("These two mix pictures with series")
    pair = query.joined(reference).relabelled([0, 1], ["", "b"])
    return replace(pair, name="a and b", origin="")


def compare_pair(
    pair: Dataset, pipeline: PipelineLike | None, settings: Mapping[str, Any]
) -> tuple[Evidence, ...]:
    """How the pipeline's classifier measures the first of `pair_of` against the second."""
    stages = Stages.of(pipeline_for(pair, pipeline, settings).spec).suited_to(pair)
    query, _ = stages.glyph(pair.store[0])
    return compare(stages, query, Subject.of(pair, 1))
