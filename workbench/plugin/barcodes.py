"""The evidence of a glyph's topology."""

import threading

import numpy as np

from workbench.algorithms.parallel import parallel_map
from workbench.algorithms.topology import SIDE, cubical_barcode, rips_barcode, skeleton_points
from workbench.core.evidence import Barcode, Persistence
from workbench.core.fingerprints import digest


def persistence_of(picture: np.ndarray, complex_kind: str, side: int = SIDE) -> Persistence:
    if complex_kind == "cubical":
        return Persistence(cubical_barcode(picture), picture=picture)
    points = skeleton_points(picture, side)
    return Persistence(rips_barcode(points), points=points)


_recent: dict[str, tuple[threading.Lock, list[Persistence]]] = {}
_RECENT = 32


def _remembered(picture: np.ndarray, complex_kind: str, side: int) -> Persistence:
    """Computed once, even if asked for again before it is ready."""
    lock, found = _recent.setdefault(digest(picture, complex_kind, side), (threading.Lock(), []))
    for old in list(_recent)[:-_RECENT]:
        _recent.pop(old, None)
    with lock:
        found[:] = found or [persistence_of(picture, complex_kind, side)]
    return found[0]


def barcode(
    query: np.ndarray,
    reference: np.ndarray | None,
    complex_kind: str = "rips",
    scale: float | None = None,
    side: int = SIDE,
) -> Barcode:
    pictures = [query] if reference is None else [query, reference]
    found = parallel_map(lambda picture: _remembered(picture, complex_kind, side), pictures)
    return Barcode(complex_kind, tuple(found), scale)
