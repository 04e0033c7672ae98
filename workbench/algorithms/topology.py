"""Persistent homology of glyphs, by gudhi, over the two-element field.

A barcode is [bar, (dimension, birth, death)]; a bar that never dies has an infinite death.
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

SIDE = 128
GATE_SCALE = 3 * 2**0.5
INCLUSIVE = 1 + 1e-9  # a scale such as √2 must take in the edges of that length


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
    """Longest first within each dimension."""
    bars = np.concatenate(
        [
            np.insert(np.reshape(some, (-1, 2)).astype(np.float64), 0, d, 1)
            for d, some in enumerate(by_dimension)
        ]
    )
    bars = bars[bars[:, 2] > bars[:, 1]]
    return bars[np.lexsort((bars[:, 1], bars[:, 1] - bars[:, 2], bars[:, 0]))]


def skeleton_points(picture: np.ndarray, side: int = SIDE) -> np.ndarray:
    """(row, column) of the skeleton, after the ink is cropped and stretched to a square."""
    square = stretched(picture, side)
    if not square.any():
        raise NoInk
    return np.argwhere(skeleton(square > square.max() // 2)).astype(np.float64)


def rips_barcode(points: np.ndarray) -> np.ndarray:
    return _barcode(_rips(points) if len(points) > 1 else [np.array([0, np.inf])])


def cubical_barcode(picture: np.ndarray) -> np.ndarray:
    """Of the ink, darkest first: the scale runs from 0 (full ink) to 1 (paper)."""
    engine = _gudhi(".sklearn.cubical_persistence").CubicalPersistence
    return _barcode(engine([0, 1], homology_coeff_field=2).fit_transform([paleness(picture)])[0])


def paleness(picture: np.ndarray) -> np.ndarray:
    """Framed in a pixel of paper, so that ink at the border cannot hide a hole."""
    return 1 - np.pad(picture, 1) / 255


def betti_at(bars: np.ndarray, scale: float) -> tuple[int, int]:
    alive = bars[(bars[:, 1] <= scale * INCLUSIVE) & (scale * INCLUSIVE < bars[:, 2]), 0]
    return int((alive == 0).sum()), int((alive == 1).sum())


def betti_numbers(points: Any, scale: float) -> tuple[int, int]:
    """(β₀, β₁) of the Vietoris-Rips complex that joins points at most `scale` apart."""
    cloud = np.asarray(points, np.float64)
    if not cloud.size:
        return 0, 0
    if cloud.ndim != 2 or not np.isfinite(cloud).all() or not scale >= 0:
        raise WorkbenchError("Betti numbers take finite [point, coordinate] values and a scale ≥ 0")
    components, loops = betti_numbers_of_many([cloud], scale)[0].tolist()
    return components, loops


def betti_numbers_of_many(clouds: Sequence[np.ndarray], scale: float) -> np.ndarray:
    """[cloud, (β₀, β₁)], from one call that frees the GIL.

    The clouds form one graph in which each edge enters at its cloud's number, so a bar's ends
    tell which cloud it belongs to.
    """
    from scipy.sparse import coo_matrix
    from scipy.spatial import KDTree

    sizes, edges = np.array([len(cloud) for cloud in clouds]), []
    for cloud, first in zip(clouds, sizes.cumsum() - sizes):
        tree = KDTree(cloud, balanced_tree=False)
        if len(cloud) ** 2 > limits.RIPS_EDGES:
            pairs = int(tree.count_neighbors(tree, scale * INCLUSIVE) - len(cloud)) // 2
            limits.require_within(pairs, limits.RIPS_EDGES, "edges at this scale")
        edges.append(tree.query_pairs(scale * INCLUSIVE, output_type="ndarray") + first)
    numbers = np.repeat(np.arange(1.0, len(clouds) + 1), [len(some) for some in edges])
    if not len(numbers):
        return np.stack([sizes, 0 * sizes], 1)
    graph = coo_matrix((numbers, tuple(np.concatenate(edges).T)), (sizes.sum(),) * 2)
    components, loops = _rips(graph, input_type="distance coo_matrix")
    merges, holes = components[np.isfinite(components[:, 1]), 1], loops[np.isinf(loops[:, 1]), 0]
    merged, born = (
        np.bincount(ends.astype(int), minlength=len(clouds) + 1)[1:] for ends in (merges, holes)
    )
    return np.stack([sizes - merged, born], 1)


def point_distances(points: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import cdist

    return cdist(points, points)


def _closest_bar(bars: np.ndarray, which: int, found: np.ndarray) -> int:
    """The place in `found`, a [bar, (birth, death)] array, of bar `which`; twins get one each."""
    twins = int((bars[:which] == bars[which]).all(1).sum())
    gaps = np.abs(
        np.nan_to_num(found, posinf=1e9) - np.nan_to_num(bars[which, 1:], posinf=1e9)
    ).sum(1)
    return int(np.argsort(gaps.round(2), kind="stable")[min(twins, len(gaps) - 1)])


def rips_feature(points: np.ndarray, bars: np.ndarray, which: int) -> np.ndarray:
    """What a bar stands for: the points of a component just before it merges, or a closed loop."""
    from scipy.sparse.csgraph import connected_components

    dimension, birth, death = bars[which]
    if np.isinf(death):
        return points
    # Pixels tie at every distance. A tiny shake gives each bar one edge that ends it.
    distances = point_distances(points + np.random.default_rng(0).uniform(0, 1e-4, points.shape))
    found = _rips(distances, input_type="full distance matrix")[int(dimension)]
    fatal = found[_closest_bar(bars, which, found), 1]
    a, b = np.unravel_index(np.abs(distances - fatal).argmin(), distances.shape)
    if dimension == 1:
        return _loop_round(points, (points[a] + points[b]) / 2 + 0.01, birth + 0.01)
    parts = connected_components(distances < distances[a, b])[1]
    return points[min(parts == parts[a], parts == parts[b], key=np.count_nonzero)]


def _loop_round(points: np.ndarray, centre: np.ndarray, scale: float) -> np.ndarray:
    """The tightest closed path round `centre` in steps of at most `scale`.

    It is a shortest path between two copies of the graph, joined where edges cross a ray.
    """
    from scipy.sparse.csgraph import dijkstra

    distances, angles = point_distances(points), np.arctan2(*(points - centre).T)
    lengths = np.where(distances <= scale, distances**2, 0)  # squared, to hug the stroke
    crossing = (np.abs(angles[:, None] - angles) > np.pi) * lengths
    starts = np.flatnonzero(crossing.any(1))
    if not len(starts):
        return points[:0]
    sheets = np.block([[lengths - crossing, crossing], [crossing, lengths - crossing]])
    far, before = dijkstra(sheets, indices=starts, return_predecessors=True)
    best = far[np.arange(len(starts)), starts + len(points)].argmin()
    loop = [starts[best] + len(points)]
    while before[best, loop[-1]] >= 0:
        loop.append(before[best, loop[-1]])
    return points[np.array(loop) % len(points)]


def cubical_feature(picture: np.ndarray, bars: np.ndarray, which: int) -> np.ndarray:
    """The pixels of a component just before it merges, or those round a hole as it closes."""
    values, (dimension, birth, death) = paleness(picture), bars[which]
    if np.isinf(death):
        return np.argwhere(picture > 0).astype(np.float64)
    cells = _gudhi().CubicalComplex(top_dimensional_cells=values)
    cells.compute_persistence(homology_coeff_field=2)
    pairs = cells.cofaces_of_persistence_pairs()[0][int(dimension)]
    pair = pairs[_closest_bar(bars, which, values.ravel("F")[pairs] * 1.0)]
    seed = np.unravel_index(pair[int(dimension)], values.shape, "F")
    inside = values > birth if dimension else values < death
    parts = cv2.connectedComponents(inside.view(np.uint8), connectivity=4 if dimension else 8)[1]
    region = (parts == parts[seed]).view(np.uint8)
    if not dimension:
        return np.argwhere(region) - 1.0
    rim = cv2.findContours(
        cv2.dilate(region, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))),
        cv2.RETR_EXTERNAL,
        cv2.CHAIN_APPROX_NONE,
    )[0][0][:, 0, ::-1]
    return np.concatenate([rim, rim[:1]]) - 1.0
