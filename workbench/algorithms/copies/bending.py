"""How unlike two thumbnails remain after one is bent smoothly onto the other.

The bend is a coarse grid of displacements, improved by a few Gauss-Newton steps. The fixed
thumbnail's gradients stand in for the bent one's, so one matrix serves all its comparisons.
"""

from functools import cache

import numpy as np

from workbench.algorithms.copies.candidates import measured_candidates
from workbench.algorithms.copies.links import Neighbours
from workbench.algorithms.copies.thumbnails import SIDE, brightness_at
from workbench.algorithms.jit import kernel

_LAYOUT_BLUR = 1.5  # in pixels: about as far as a warp moves a stroke
_LAYOUT_SIDE = 12  # cells that hold what such a blur leaves
_KNOTS = 8  # along each side: about one for every two stroke widths
_STIFFNESS = 5e-5  # the cost of neighbouring knots moving apart, against the thumbnail's energy
_ANCHORING = 0.05  # the cost of a knot moving at all, as a share of the stiffness
_STEPS = 8  # further steps change little


def nearest_bent(
    thumbnails: np.ndarray, queries: np.ndarray, among: np.ndarray, count: int
) -> Neighbours:
    """For each query, `count` others of similar layout, and their distances after bending."""
    # [pixel, cell]: a blur and a reduction along one axis.
    cells = np.linspace(_LAYOUT_BLUR, SIDE - 1 - _LAYOUT_BLUR, _LAYOUT_SIDE)
    gaps = np.arange(SIDE)[:, None] - cells
    reduction = np.exp(-0.5 * (gaps / _LAYOUT_BLUR) ** 2).astype(np.float32)

    def layouts(glyphs: np.ndarray) -> np.ndarray:
        reduced = reduction.T @ thumbnails[glyphs].astype(np.float32) @ reduction
        flat = reduced.reshape(len(glyphs), -1)
        return flat / np.maximum(np.linalg.norm(flat, axis=1, keepdims=True), 1e-20)

    def measure(some: np.ndarray, others: np.ndarray) -> np.ndarray:
        rows = [_bend_onto(thumbnails[query], thumbnails[row]) for query, row in zip(some, others)]
        return np.array(rows)

    return measured_candidates(layouts, measure, queries, among, count)


@cache
def _knot_weights() -> np.ndarray:
    """[pixel, knot] along one axis: how much of each knot's displacement a pixel takes."""
    places = np.linspace(0, _KNOTS - 1, SIDE)
    gaps = np.abs(places[:, None] - np.arange(_KNOTS))
    return np.maximum(1 - gaps, 0).astype(np.float32)


@cache
def _bending_cost() -> np.ndarray:
    """The quadratic form that prices a bend, over the knots' y and then x displacements."""
    differences = np.diff(np.eye(_KNOTS), axis=0)
    along_line = differences.T @ differences
    over_grid = np.kron(along_line, np.eye(_KNOTS)) + np.kron(np.eye(_KNOTS), along_line)
    over_grid += _ANCHORING * np.eye(_KNOTS**2)
    return (_STIFFNESS * np.kron(np.eye(2), over_grid)).astype(np.float32)


def _bend_onto(fixed: np.ndarray, moving: np.ndarray) -> np.ndarray:
    """The least distance from `fixed` that each of the `moving` thumbnails reaches."""
    weights = _knot_weights()
    target = fixed.astype(np.float32)
    energy = max(float(np.sum(target**2)), 1.0)
    gradients = np.array(np.gradient(target))
    # [knot and axis, pixel]: how the picture changes when that knot moves along that axis.
    effects = np.kron(weights, weights).T * gradients.reshape(2, 1, -1)
    effects = effects.reshape(2 * _KNOTS**2, -1)
    cost = energy * _bending_cost()
    inverse = np.linalg.inv(effects @ effects.T + cost)

    knots = np.zeros((len(moving), 2 * _KNOTS**2), np.float32)
    bent = moving.astype(np.float32)
    flat = bent.reshape(len(moving), -1)
    best_cosines = np.zeros(len(moving))
    for _ in range(_STEPS):
        pull = (target.ravel() - flat) @ effects.T - knots @ cost
        knots += pull @ inverse
        displacements = weights @ knots.reshape(-1, 2, _KNOTS, _KNOTS) @ weights.T
        _displace(moving, displacements, bent)
        energies = np.maximum(np.einsum("ij,ij->i", flat, flat), 1.0)
        cosines = flat @ target.ravel() / np.sqrt(energy * energies)
        best_cosines = np.maximum(best_cosines, cosines)
    return np.sqrt(np.maximum(2 - 2 * best_cosines, 0))


@kernel
def _displace(thumbnails: np.ndarray, displacements: np.ndarray, bent: np.ndarray) -> None:
    for index, thumbnail in enumerate(thumbnails):
        for row in range(SIDE):
            for column in range(SIDE):
                y = np.float32(row) + displacements[index, 0, row, column]
                x = np.float32(column) + displacements[index, 1, row, column]
                bent[index, row, column] = brightness_at(thumbnail, y, x)
