"""The evidence of a glyph's topology."""

import threading
from dataclasses import dataclass, field

import numpy as np

from workbench.algorithms.parallel import parallel_map
from workbench.algorithms.topology import SIDE, cubical_barcode, rips_barcode, skeleton_points
from workbench.core.errors import WorkbenchError
from workbench.core.evidence import Barcode, Persistence
from workbench.core.fingerprints import digest


def persistence_of(picture: np.ndarray, complex_kind: str, side: int = SIDE) -> Persistence:
    """The persistent homology of one glyph: when its components and loops appear and vanish.

    Parameters
    ----------
    picture : ndarray of uint8, shape (row, column)
        The glyph as ink: 0 is paper and 255 is full ink.
    complex_kind : {"rips", "cubical"}
        "rips" is the Vietoris-Rips complex of the glyph's skeleton; its scale is the distance in
        pixels at which points are joined. "cubical" adds the picture's pixels darkest first; its
        scale runs from 0 (full ink) to 1 (paper). "cubical" is much faster.
    side : int, default 128
        For "rips", the ink is cropped and stretched to a square of this side before it is
        thinned. "cubical" ignores it.

    Returns
    -------
    Persistence
        Its `bars` are a [bar, (dimension, birth, death)] array: the components (dimension 0) and
        then the loops (dimension 1), each longest first. A bar that never dies has an infinite
        death. It also keeps the skeleton's (row, column) `points`, or for "cubical" the `picture`.

    Raises
    ------
    NoInk
        For "rips", if the picture is blank.
    WorkbenchError
        If gudhi is not installed.

    See Also
    --------
    barcode : The same, as evidence that the window can show.

    Examples
    --------
    A ring has one component, and one loop that lasts until the paper inside it is added:

    >>> import numpy as np
    >>> from workbench.plugin import persistence_of
    >>> ring = np.full((3, 3), 255, np.uint8)
    >>> ring[1, 1] = 0
    >>> persistence_of(ring, "cubical").bars.tolist()
    [[0.0, 0.0, inf], [1.0, 0.0, 1.0]]
    """
    if complex_kind not in ("rips", "cubical"):
        raise WorkbenchError(f"A complex is rips or cubical, not {complex_kind!r}")
    if complex_kind == "cubical":
        return Persistence(cubical_barcode(picture), picture=picture)
    points = skeleton_points(picture, side)
    return Persistence(rips_barcode(points), points=points)


@dataclass
class _Entry:
    """A result, and the lock that is held while it is computed."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    persistence: Persistence | None = None


_recent: dict[str, _Entry] = {}
_MOST_REMEMBERED = 32


def _remembered(picture: np.ndarray, complex_kind: str, side: int) -> Persistence:
    """`persistence_of`, cached. A thread that asks while another computes it waits for that one."""
    entry = _recent.setdefault(digest(picture, complex_kind, side), _Entry())
    for old in list(_recent)[:-_MOST_REMEMBERED]:
        _recent.pop(old, None)
    with entry.lock:
        if entry.persistence is None:
            entry.persistence = persistence_of(picture, complex_kind, side)
        return entry.persistence


def barcode(
    query: np.ndarray,
    reference: np.ndarray | None,
    complex_kind: str = "rips",
    scale: float | None = None,
    side: int = SIDE,
) -> Barcode:
    """The persistent homology of a glyph and its reference, as evidence that the window can show.

    Return the result from the `explain` of a gate or a representation, or from a classifier's
    `compare`, to get the bars beside the growing complex.

    Parameters
    ----------
    query : ndarray of uint8, shape (row, column)
        The glyph as ink: 0 is paper and 255 is full ink.
    reference : ndarray of uint8, or None
        A second glyph to show beside it, or None for the query alone.
    complex_kind : {"rips", "cubical"}, default "rips"
        The Vietoris-Rips complex of the skeleton, on a scale in pixels; or the cubical complex of
        the picture, on a scale from 0 (full ink) to 1 (paper).
    scale : float, optional
        The scale at which the decision read the bars. The view opens there; the bars themselves
        do not depend on it.
    side : int, default 128
        For "rips", the ink is cropped and stretched to a square of this side before it is thinned.

    Returns
    -------
    Barcode
        Its `glyphs` hold the result of `persistence_of` for the query, and then for the reference
        if there is one. Recent results are cached and shared, so do not change their arrays.

    Raises
    ------
    NoInk
        For "rips", if a picture is blank.
    WorkbenchError
        If gudhi is not installed.

    Examples
    --------
    >>> import numpy as np
    >>> from workbench.plugin import barcode
    >>> blot = np.full((3, 3), 255, np.uint8)
    >>> ring = blot.copy()
    >>> ring[1, 1] = 0
    >>> evidence = barcode(ring, blot, "cubical", scale=0.5)
    >>> [len(glyph.bars) for glyph in evidence.glyphs]
    [2, 1]
    """
    pictures = [query] if reference is None else [query, reference]
    found = parallel_map(lambda picture: _remembered(picture, complex_kind, side), pictures)
    return Barcode(complex_kind, tuple(found), scale)
