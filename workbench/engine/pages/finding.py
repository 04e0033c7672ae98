"""The glyphs of many pages, found a batch ahead of their reading."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.algorithms.parallel import ahead, parallel_map
from workbench.core.errors import WorkbenchError
from workbench.core.page import Lattice, Mark, ScanSettings
from workbench.io.files import naming
from workbench.io.pictures.decoding import read_pages
from workbench.scan.surface import prepare

_PIXELS_AT_ONCE = 8_000_000  # small pages go together, which keeps all cores busy
_PAGES_AT_ONCE = 128

OnError = Callable[[WorkbenchError], object]


class Scan(NamedTuple):
    """A page's grey or RGB uint8 pixels. `file` and `page` only name the result."""

    pixels: np.ndarray
    file: str = ""
    page: int = 1


class FoundPage(NamedTuple):
    file: str
    page: int
    size: tuple[int, int]
    marks: Sequence[Mark]  # unread
    lattices: Sequence[Lattice]


def scans_in(path: str | Path) -> Iterator[Scan]:
    for number, pixels in enumerate(read_pages(Path(path)), 1):
        yield Scan(pixels, str(path), number)


def found_on(scan: Scan, settings: ScanSettings) -> FoundPage:
    with naming(scan.file) if scan.file else nullcontext():
        surface = prepare(scan.pixels, settings)
    size = (scan.pixels.shape[1], scan.pixels.shape[0])
    return FoundPage(scan.file, scan.page, size, surface.marks(), surface.lattices)


def found_in_batches(
    scans: Iterable[Scan], settings: ScanSettings, on_error: OnError | None = None
) -> Iterator[list[FoundPage]]:
    """Work on the first batch starts at once. With `on_error`, a page that fails is passed over."""

    def find(scan: Scan) -> FoundPage | None:
        try:
            return found_on(scan, settings)
        except WorkbenchError as error:
            if on_error is None:
                raise
            on_error(error)
            return None

    batches = (parallel_map(find, batch) for batch in _batches(scans))
    return ahead([page for page in batch if page] for batch in batches)


def _batches(scans: Iterable[Scan]) -> Iterator[list[Scan]]:
    """A large page is a batch of its own. The pages before a damaged one are still given."""
    batch: list[Scan] = []
    pixels = 0
    try:
        for scan in scans:
            area = scan.pixels.shape[0] * scan.pixels.shape[1]
            if batch and (pixels + area > _PIXELS_AT_ONCE or len(batch) == _PAGES_AT_ONCE):
                yield batch
                batch = []
                pixels = 0
            batch.append(scan)
            pixels += area
    except WorkbenchError:
        yield batch
        raise
    yield batch
