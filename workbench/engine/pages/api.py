"""The functions behind `import workbench as wb` that read pages."""

import os
from collections.abc import Sequence
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from workbench.algorithms.pixels import flattened, to_bytes
from workbench.core import limits
from workbench.core.columns import OWN
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.page import PageReading, ScanSettings
from workbench.core.spec import Protocol
from workbench.engine import cache
from workbench.engine.api import Data, PipelineLike, Settings, load_dataset, load_pipeline
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pages.reader import READER_DATA, READER_PRESET, PageReader
from workbench.engine.pipelines.stages import Stages
from workbench.io.datasets.bundled import BUNDLED
from workbench.io.pictures.decoding import read_pages
from workbench.kinds import kind_named

_SCAN = "scan."
_default_readers: cache.Latest[PageReader] = cache.Latest(1)


def references_of(sources: Sequence[Data], **options: Any) -> Dataset:
    """Several sets as one. The options are for those that are not bundled, which count for more."""
    if len(sources) == 1:
        return load_dataset(sources[0], **options)
    is_bundled = [isinstance(source, str) and source in BUNDLED for source in sources]
    sets = []
    for source, bundled in zip(sources, is_bundled):
        dataset = load_dataset(source, **({} if bundled else options))
        if dataset.test.all():
            dataset = dataset.as_part(test=False)
        sets.append(dataset.with_column(OWN, True) if any(is_bundled) and not bundled else dataset)
    return reduce(Dataset.appended, sets)


def parted_settings(settings: Settings | None) -> tuple[ScanSettings, Settings]:
    """Those of the finder, and those of the pipeline."""
    of_the_scan = {}
    of_the_pipeline = {}
    for key, value in (settings or {}).items():
        if key.startswith(_SCAN):
            of_the_scan[key.removeprefix(_SCAN)] = value
        else:
            of_the_pipeline[key] = value
    return ScanSettings.checked(of_the_scan, "scan"), of_the_pipeline


def page_reader(
    pipeline: PipelineLike | None = None,
    train: Data | None = None,
    settings: Settings | None = None,
) -> PageReader:
    """Fit a reader once, to read any number of pages.

    Parameters
    ----------
    pipeline : optional
        Anything that `load_pipeline` takes. The default is "elastic".
    train : optional
        The references, as anything that `load_dataset` takes. The default is "digits".
    settings : dict, optional
        Changes to the pipeline. Keys such as "scan.faintest" change how glyphs are found.

    Returns
    -------
    PageReader
        Its `read_file(path)` yields what `read_page` returns, for each page.

    Examples
    --------
    >>> for page in wb.page_reader().read_file("forms.pdf"):
    ...     print(page.lines)
    """
    scanning, of_the_pipeline = parted_settings(settings)
    spec = load_pipeline(pipeline or READER_PRESET, of_the_pipeline).spec

    def fit() -> PageReader:
        references = load_dataset(READER_DATA if train is None else train)
        kind = kind_named(references.kind)
        if not kind.has_ink:
            message = f"{references.name} holds {kind.plural}, but pages are read by pictures"
            raise WorkbenchError(message)
        return PageReader(Experiment(references, spec, Protocol()), scanning)

    if train is not None:
        return fit()
    key = cache.key("reader", Stages.of(spec).fingerprint(), scanning.model_dump())
    return _default_readers.get(key, fit)


def read_page(
    image: str | Path | np.ndarray,
    pipeline: PipelineLike | None = None,
    *,
    train: Data | None = None,
    page: int = 1,
    settings: Settings | None = None,
) -> PageReading:
    """Find the glyphs on one page and read them.

    Parameters
    ----------
    image : str, Path or ndarray
        A picture file or a PDF, or a grey, RGB or RGBA array on any scale.
    page : int
        Which page of the file, from 1.
    pipeline, train, settings
        As for `page_reader`.

    Returns
    -------
    PageReading
        `lines` has the text. Each of `words` has its `text`, its `box` (x, y, width, height) and
        its `confidence`, which is the chance that all of it is right. Each of `tables` has `cells`,
        as rows of text. Each of `glyphs` has its `box`, `reading` and `confidence`.

    Examples
    --------
    >>> wb.read_page(255 - wb.load_dataset("mnist").samples[60000]).lines
    ['7']
    """
    if isinstance(image, str | os.PathLike):
        pixels = _page_of_file(Path(image), page)
        return page_reader(pipeline, train, settings).read(pixels, str(image), page)
    pixels = _page_of_array(np.asarray(image))
    return page_reader(pipeline, train, settings).read(pixels)


def _page_of_file(path: Path, page: int) -> np.ndarray:
    if page > 0:
        for pixels in islice(read_pages(path), page - 1, page):
            return pixels
    raise WorkbenchError(f"{path} has no page {page}")


def _page_of_array(pixels: np.ndarray) -> np.ndarray:
    shaped_as_a_picture = pixels.ndim >= 2 and pixels.shape[2:] in ((), (3,), (4,))
    holds_numbers = pixels.size > 0 and pixels.dtype.kind in "fiub"
    if not (shaped_as_a_picture and holds_numbers):
        message = f"A page is a grey, RGB or RGBA array, not one of shape {pixels.shape}"
        raise WorkbenchError(message)
    limits.require_within(pixels.shape[0] * pixels.shape[1], limits.PIXELS, "pixels")
    if pixels.dtype != np.uint8:
        pixels = to_bytes(pixels)
    return np.ascontiguousarray(flattened(pixels))
