"""Persistent homology of glyphs, by gudhi, over the two-element field.

A barcode is [bar, (dimension, birth, death)]; a bar that never dies has an infinite death. Bars of
dimension 0 are connected components, and those of dimension 1 are loops.
"""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import cv2
import numpy as np

from workbench.algorithms.normalise import stretched
from workbench.algorithms.thinning import skeleton
from workbench.core import limits
from workbench.core.errors import NoInk, WorkbenchError

SIDE = 128  # a glyph is stretched to a square of this side before it is thinned
GATE_SCALE = 3 * 2**0.5  # three diagonal pixels
INCLUSIVE = 1 + 1e-9  # a scale such as √2 must take in the edges of that length

_FINITE_DEATH = 1e9  # stands in for infinity where deaths are subtracted
_JITTER = 1e-4  # pixels; enough to break ties between distances
_SLACK = 0.01  # pixels; well above the jitter, and well below any real difference


def _gudhi(module: str = "") -> Any:
    try:
        return import_module(f"gudhi{module}")
    except ImportError as error:
        raise WorkbenchError(
            f"Topology is unavailable: it needs gudhi, which has no build for Arm Linux ({error})"
        ) from None


def _rips(data: Any, **options: Any) -> list[np.ndarray]:
    engine = _gudhi(".sklearn.rips_persistence").RipsPersistence
    return engine((0, 1), homology_coeff_field=2, **options).fit_transform([data])[0]


def _barcode(by_dimension: Sequence[np.ndarray]) -> np.ndarray:
    """One barcode from each dimension's (birth, death) pairs, longest first within a dimension."""
    parts = []
    for dimension, pairs in enumerate(by_dimension):
        ends = np.reshape(pairs, (-1, 2)).astype(np.float64)
        parts.append(np.insert(ends, 0, dimension, axis=1))
    bars = np.concatenate(parts)
    bars = bars[bars[:, 2] > bars[:, 1]]
    dimensions, births, deaths = bars.T
    return bars[np.lexsort((births, births - deaths, dimensions))]


def skeleton_points(picture: np.ndarray, side: int = SIDE) -> np.ndarray:
    """(row, column) of the skeleton, after the ink is cropped and stretched to a square."""
    square = stretched(picture, side)
    if not square.any():
        raise NoInk
    return np.argwhere(skeleton(square > square.max() // 2)).astype(np.float64)


def rips_barcode(points: np.ndarray) -> np.ndarray:
    """The barcode of the Vietoris-Rips complex of [point, coordinate] values."""
    if len(points) <= 1:
        return _barcode([np.array([0, np.inf])])
    return _barcode(_rips(points))


def cubical_barcode(picture: np.ndarray) -> np.ndarray:
    """The barcode of a picture's pixels, darkest first, on a scale from 0 (ink) to 1 (paper)."""
    engine = _gudhi(".sklearn.cubical_persistence").CubicalPersistence
    return _barcode(engine([0, 1], homology_coeff_field=2).fit_transform([paleness(picture)])[0])


def paleness(picture: np.ndarray) -> np.ndarray:
    """A picture from 0 (full ink) to 1 (paper), with a frame of paper one pixel wide.

    The frame keeps ink at the border from hiding a hole.
    """
    return 1 - np.pad(picture, 1) / 255


def betti_at(bars: np.ndarray, scale: float) -> tuple[int, int]:
    """(β₀, β₁): how many components and loops of a barcode are alive at `scale`."""
    dimensions, births, deaths = bars.T
    reach = scale * INCLUSIVE
    alive = dimensions[(births <= reach) & (reach < deaths)]
    return int((alive == 0).sum()), int((alive == 1).sum())


def betti_numbers(points: Any, scale: float) -> tuple[int, int]:
    """Count the connected components and the loops of a point cloud at one scale.

    These are the Betti numbers of the Vietoris-Rips complex, which joins every two points that
    are at most `scale` apart and fills every triangle of joined points.

    Parameters
    ----------
    points : array_like, shape (point, coordinate)
        Finite coordinates, in any number of dimensions.
    scale : float
        The greatest Euclidean distance at which two points are joined; 0 or more. It is a
        distance between points, not the radius of a ball round each. Points exactly `scale`
        apart are joined, allowing for rounding.

    Returns
    -------
    components : int
        β₀, the number of connected components. It is 0 only if there are no points.
    loops : int
        β₁, the number of independent loops, with coefficients in the two-element field.

    Raises
    ------
    WorkbenchError
        If the points are not a finite 2-D array, the scale is negative, the complex would have
        more than 5 million edges, or gudhi is needed and not installed.

    Examples
    --------
    The corners of a unit square are apart, then form a loop, and then a filled square:

    >>> import workbench as wb
    >>> square = [(0, 0), (0, 1), (1, 1), (1, 0)]
    >>> [wb.betti_numbers(square, scale) for scale in (0.5, 1, 1.5)]
    [(4, 0), (1, 1), (1, 0)]
    """
    cloud = np.asarray(points, np.float64)
    if not cloud.size:
        return 0, 0
    is_point_cloud = cloud.ndim == 2 and np.isfinite(cloud).all()
    if not (is_point_cloud and scale >= 0):
        raise WorkbenchError("Betti numbers take finite [point, coordinate] values and a scale ≥ 0")
    components, loops = betti_numbers_of_many([cloud], scale)[0].tolist()
    return components, loops


def betti_numbers_of_many(clouds: Sequence[np.ndarray], scale: float) -> np.ndarray:
    """The Betti numbers of each cloud, as [cloud, (β₀, β₁)], from one call that frees the GIL.

    The clouds form one graph, in which each edge enters at its cloud's number, counted from 1. The
    birth or death of a bar then tells which cloud it belongs to.
    """
    from scipy.sparse import coo_matrix
    from scipy.spatial import KDTree

    sizes = np.array([len(cloud) for cloud in clouds])
    edges = []
    for cloud, first in zip(clouds, sizes.cumsum() - sizes):
        tree = KDTree(cloud, balanced_tree=False)
        if len(cloud) ** 2 > limits.RIPS_EDGES:
            pairs = int(tree.count_neighbors(tree, scale * INCLUSIVE) - len(cloud)) // 2
            limits.require_within(pairs, limits.RIPS_EDGES, "edges at this scale")
        edges.append(tree.query_pairs(scale * INCLUSIVE, output_type="ndarray") + first)
    numbers = np.repeat(np.arange(1.0, len(clouds) + 1), [len(some) for some in edges])
    if not len(numbers):
        return np.stack([sizes, np.zeros_like(sizes)], 1)
    starts, ends = np.concatenate(edges).T
    graph = coo_matrix((numbers, (starts, ends)), shape=(sizes.sum(), sizes.sum()))
    components, loops = _rips(graph, input_type="distance coo_matrix")

    def count_by_cloud(cloud_numbers: np.ndarray) -> np.ndarray:
        return np.bincount(cloud_numbers.astype(int), minlength=len(clouds) + 1)[1:]

    merges = count_by_cloud(components[np.isfinite(components[:, 1]), 1])
    unfilled_loops = count_by_cloud(loops[np.isinf(loops[:, 1]), 0])
    return np.stack([sizes - merges, unfilled_loops], 1)


def point_distances(points: np.ndarray) -> np.ndarray:
    """The Euclidean distance between every two points, as a square matrix."""
    from scipy.spatial.distance import cdist

    return cdist(points, points)


def _closest_bar(bars: np.ndarray, which: int, found: np.ndarray) -> int:
    """The row of `found`, a [bar, (birth, death)] array, that matches bar `which` of `bars`.

    Equal bars are matched with different rows, in order.
    """
    equal_before = int((bars[:which] == bars[which]).all(1).sum())
    wanted = np.nan_to_num(bars[which, 1:], posinf=_FINITE_DEATH)
    gaps = np.abs(np.nan_to_num(found, posinf=_FINITE_DEATH) - wanted).sum(1)
    closest_first = np.argsort(gaps.round(2), kind="stable")
    return int(closest_first[min(equal_before, len(gaps) - 1)])


def rips_feature(points: np.ndarray, bars: np.ndarray, which: int) -> np.ndarray:
    """What a bar stands for: the points of a component just before it merges, or a closed loop."""
    from scipy.sparse.csgraph import connected_components

    dimension, birth, death = bars[which]
    if np.isinf(death):
        return points
    # Many pairs of pixels are equally far apart. With a little jitter, one edge ends each bar.
    jitter = np.random.default_rng(0).uniform(0, _JITTER, points.shape)
    distances = point_distances(points + jitter)
    found = _rips(distances, input_type="full distance matrix")[int(dimension)]
    jittered_death = found[_closest_bar(bars, which, found), 1]
    a, b = np.unravel_index(np.abs(distances - jittered_death).argmin(), distances.shape)
    if dimension == 1:  # the edge that fills a loop runs across it
        middle = (points[a] + points[b]) / 2
        return _loop_round(points, middle + _SLACK, birth + _SLACK)
    _, parts = connected_components(distances < distances[a, b])
    smaller_part = min(parts == parts[a], parts == parts[b], key=np.count_nonzero)
    return points[smaller_part]


def _loop_round(points: np.ndarray, centre: np.ndarray, scale: float) -> np.ndarray:
    """The tightest closed path round `centre` in steps of at most `scale`.

    Take two copies of the graph, and let each edge that crosses a ray from `centre` lead into the
    other copy. A path from a point to its own copy has then gone round the centre.
    """
    from scipy.sparse.csgraph import dijkstra

    distances = point_distances(points)
    angles = np.arctan2(*(points - centre).T)
    lengths = np.where(distances <= scale, distances**2, 0)  # squared, to hug the stroke
    crossing = np.where(np.abs(angles[:, None] - angles) > np.pi, lengths, 0)
    starts = np.flatnonzero(crossing.any(1))
    if not len(starts):
        return points[:0]
    staying = lengths - crossing
    two_copies = np.block([[staying, crossing], [crossing, staying]])
    path_lengths, predecessors = dijkstra(two_copies, indices=starts, return_predecessors=True)
    copies = starts + len(points)
    best = path_lengths[np.arange(len(starts)), copies].argmin()
    loop = [copies[best]]
    while predecessors[best, loop[-1]] >= 0:
        loop.append(predecessors[best, loop[-1]])
    return points[np.array(loop) % len(points)]


def cubical_feature(picture: np.ndarray, bars: np.ndarray, which: int) -> np.ndarray:
    """The pixels of a component just before it merges, or those round a hole as it closes."""
    dimension, birth, death = bars[which]
    if np.isinf(death):
        return np.argwhere(picture > 0).astype(np.float64)
    values = paleness(picture)
    cells = _gudhi().CubicalComplex(top_dimensional_cells=values)
    cells.compute_persistence(homology_coeff_field=2)
    # The pixels at which each bar is born and dies, numbered column by column.
    pairs = cells.cofaces_of_persistence_pairs()[0][int(dimension)]
    birth_pixel, death_pixel = pairs[_closest_bar(bars, which, values.ravel("F")[pairs])]
    frame = 1.0  # the width of the frame that `paleness` adds
    if dimension == 0:
        component = _region(values < death, birth_pixel, connectivity=8)
        return np.argwhere(component) - frame
    hole = _region(values > birth, death_pixel, connectivity=4)
    widened = cv2.dilate(hole, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    outlines, _ = cv2.findContours(widened, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    rim = outlines[0][:, 0, ::-1]
    return np.concatenate([rim, rim[:1]]) - frame


def _region(mask: np.ndarray, pixel: int, connectivity: int) -> np.ndarray:
    """As a uint8 mask, the connected part of `mask` round a pixel numbered column by column."""
    _, parts = cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)
    seed = np.unravel_index(pixel, mask.shape, "F")
    return (parts == parts[seed]).view(np.uint8)
