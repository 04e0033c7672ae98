"""The evidence of a glyph's topology."""

import numpy as np

from workbench.algorithms.parallel import parallel_map
from workbench.algorithms.topology import SIDE, cubical_barcode, rips_barcode, skeleton_points
from workbench.core.evidence import Barcode, Persistence


def persistence_of(picture: np.ndarray, complex_kind: str, side: int = SIDE) -> Persistence:
    if complex_kind == "cubical":
        return Persistence(cubical_barcode(picture), picture=picture)
    points = skeleton_points(picture, side)
    return Persistence(rips_barcode(points), points=points)


def barcode(
    query: np.ndarray,
    reference: np.ndarray | None,
    complex_kind: str = "rips",
    scale: float | None = None,
    side: int = SIDE,
) -> Barcode:
    pictures = [query] if reference is None else [query, reference]
    found = parallel_map(lambda picture: persistence_of(picture, complex_kind, side), pictures)
    return Barcode(complex_kind, tuple(found), scale)
