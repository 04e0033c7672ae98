"""A description of a glyph that shifting, zooming, shearing and stretching leave unchanged.

The ink is stretched until it spreads equally in all directions, and read along rings round its
centre. Each ring becomes its circular harmonics, of which a turn changes only the phases.
"""

from typing import NamedTuple

import numpy as np

from workbench.algorithms.copies.candidates import measured_candidates
from workbench.algorithms.copies.links import Neighbours
from workbench.algorithms.copies.thumbnails import brightness_at, ink_moments
from workbench.algorithms.jit import kernel
from workbench.algorithms.parallel import chunks, parallel_map

_RINGS = 12
_RING_STEP = 0.16  # in radii of the ink: about a thumbnail's pixel
_SPOKES = 48  # readings round a ring
_HARMONICS = 20  # a thumbnail holds little finer detail
_TURN_STEP = np.radians(3)
_TURNS = _TURN_STEP * np.arange(-45, 46)  # to 135°, not half a turn: a 6 is no copy of a 9
_MARKED_CHANGE = 0.1  # a turn of 6°, a shear of 0.1, or a fifth more width to the height


class Shapes(NamedTuple):
    """Glyphs, apart from their poses."""

    harmonics: np.ndarray  # complex64 [glyph, ring, harmonic], of unit norm
    frames: np.ndarray  # [glyph, 2, 2]: maps the unit circle to the ellipse of the ink's spread


def shapes_of(thumbnails: np.ndarray) -> Shapes:
    """Describe each thumbnail."""
    harmonics = np.empty((len(thumbnails), _RINGS, _HARMONICS), np.complex64)
    frames = np.empty((len(thumbnails), 2, 2))
    angles = np.linspace(0, 2 * np.pi, _SPOKES, endpoint=False)
    spokes = np.stack([np.sin(angles), np.cos(angles)])
    transform = np.exp(-1j * np.outer(angles, np.arange(_HARMONICS)))
    transform[:, 1:] *= np.sqrt(2)  # each stands for its negative twin too
    real_transform = transform.astype(np.complex64).view(np.float32)
    area_weights = np.sqrt(np.arange(_RINGS, dtype=np.float32) + 0.5)[:, None]

    def describe(part: slice) -> None:
        rings = _read_rings(thumbnails[part], spokes, frames[part])
        values = (rings * area_weights) @ real_transform
        norms = np.sqrt(np.einsum("grh,grh->g", values, values))
        values /= np.maximum(norms, 1e-20)[:, None, None]
        harmonics[part] = values.view(np.complex64)

    parallel_map(describe, chunks(len(thumbnails), 512), "Looking for copies")
    return Shapes(harmonics, frames)


def nearest_shapes(
    shapes: Shapes, queries: np.ndarray, among: np.ndarray, count: int
) -> Neighbours:
    """For each query, `count` others that may be its copies, and their distances after turning."""

    def sizes(glyphs: np.ndarray) -> np.ndarray:
        return np.abs(shapes.harmonics[glyphs]).reshape(len(glyphs), -1)

    def measure(some: np.ndarray, others: np.ndarray) -> np.ndarray:
        cosines = _peak_heights(_cosines_by_turn(shapes, some, others))
        return np.sqrt(np.maximum(2 - 2 * cosines, 0))

    return measured_candidates(sizes, measure, queries, among, count)


def elongations(shapes: Shapes) -> np.ndarray:
    """How many times longer than wide each glyph's ink is."""
    spreads = np.linalg.eigvalsh(shapes.frames)
    return spreads[:, 1] / spreads[:, 0]


def are_reshaped(shapes: Shapes, pairs: np.ndarray) -> np.ndarray:
    """For each pair, whether its best match takes a marked turn, shear or stretch."""
    reshaped = np.empty(len(pairs), bool)

    def judge(part: slice) -> None:
        first, second = pairs[part].T
        turns = _TURNS[_cosines_by_turn(shapes, first, second[:, None])[:, 0].argmax(1)]
        cosines = np.cos(turns)
        sines = np.sin(turns)
        rotations = np.stack([cosines, sines, -sines, cosines], axis=1).reshape(-1, 2, 2)
        maps = shapes.frames[second] @ rotations @ np.linalg.inv(shapes.frames[first])
        maps /= np.sqrt(np.linalg.det(maps))[:, None, None]
        reshaped[part] = np.linalg.norm(maps - np.eye(2), ord=2, axis=(1, 2)) > _MARKED_CHANGE

    parallel_map(judge, chunks(len(pairs), 2048), "Looking for copies")
    return reshaped


def _cosines_by_turn(shapes: Shapes, queries: np.ndarray, others: np.ndarray) -> np.ndarray:
    """[query, k, turn]: how well each of `others[query]` fits the query, at each of the turns."""
    phases = np.exp(1j * np.outer(_TURNS, np.arange(_HARMONICS))).astype(np.complex64)
    spectra = _cross_spectra(shapes.harmonics, np.ascontiguousarray(queries), others.copy())
    # The real part of a complex product, as a product of real matrices.
    return spectra.view(np.float32) @ phases.conj().view(np.float32).T


def _peak_heights(curves: np.ndarray) -> np.ndarray:
    """The top of the parabola through each curve's highest point and the two beside it."""
    places = curves[..., 1:-1].argmax(-1)[..., None] + np.arange(3)
    before, peak, after = np.moveaxis(np.take_along_axis(curves, places, -1), -1, 0)
    slope = after - before
    curvature = np.maximum(2 * peak - before - after, np.abs(slope) + 1e-9)
    return peak + slope**2 / (8 * curvature)


@kernel
def _cross_spectra(harmonics: np.ndarray, queries: np.ndarray, others: np.ndarray) -> np.ndarray:
    spectra = np.zeros((len(queries), others.shape[1], _HARMONICS), np.complex64)
    for row, query in enumerate(queries):
        for column, other in enumerate(others[row]):
            for ring in range(_RINGS):
                for order in range(_HARMONICS):
                    own = np.conj(harmonics[query, ring, order])
                    spectra[row, column, order] += own * harmonics[other, ring, order]
    return spectra


@kernel
def _read_rings(thumbnails: np.ndarray, spokes: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """[thumbnail, ring, spoke] brightnesses. It also fills in `frames`."""
    rings = np.empty((len(thumbnails), _RINGS, _SPOKES), np.float32)
    for index, thumbnail in enumerate(thumbnails):
        y, x, yy, xx, yx = ink_moments(thumbnail)
        # The square root of twice the covariance, in the closed form for a 2 × 2 matrix.
        area = np.sqrt(yy * xx - yx * yx)
        scale = np.sqrt(2 / (yy + xx + 2 * area))
        frame = frames[index]
        frame[0, 0] = scale * (yy + area)
        frame[1, 1] = scale * (xx + area)
        frame[0, 1] = frame[1, 0] = scale * yx
        for spoke in range(_SPOKES):
            down = frame[0, 0] * spokes[0, spoke] + frame[0, 1] * spokes[1, spoke]
            right = frame[1, 0] * spokes[0, spoke] + frame[1, 1] * spokes[1, spoke]
            for ring in range(_RINGS):
                radius = (ring + 0.5) * _RING_STEP
                row = np.float32(y + radius * down)
                column = np.float32(x + radius * right)
                rings[index, ring, spoke] = brightness_at(thumbnail, row, column)
    return rings
