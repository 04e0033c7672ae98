"""Copies among pictures."""

from functools import partial

import numpy as np

from workbench.algorithms.copies.clusters import Limits, clustered_copies, nearest_copies
from workbench.algorithms.copies.harmonics import (
    Shapes,
    are_reshaped,
    elongations,
    nearest_shapes,
    shapes_of,
)
from workbench.algorithms.copies.identical import distinct_samples, distinct_sides
from workbench.algorithms.copies.links import Copies, copies_of, joined, linked
from workbench.algorithms.copies.thumbnails import thumbnails_of
from workbench.algorithms.copies.warps import warped_copies

# Resampling puts two copies 0.03 to 0.10 apart; one digit in a hundred has a look-alike at 0.11.
_LIMITS = Limits(sure=0.06, few=0.15, many=0.24, isolation=1.55)
_PLAIN_STROKE = 3.0  # elongation past which any two glyphs look alike, as MNIST's ones do
_STROKE_STRICTNESS = 2.0  # how many times nearer such strokes must be


def picture_copies(pictures: np.ndarray) -> Copies:
    """Link the pictures that are shifted, zoomed, turned, sheared or stretched copies.

    `pictures` is uint8 [picture, row, column], or an object array of 2-D uint8 arrays of any
    sizes. Ink is bright. If the set as a whole looks made by warping fewer originals, the likely
    copies are linked too, as `doubtful`. Each pair has its lower position first.

    >>> copies = picture_copies(pictures)  # doctest: +SKIP
    >>> groups = linked(len(pictures), *copies.pairs[~copies.doubtful].T)  # doctest: +SKIP
    """
    positions, repeats = distinct_samples(pictures)
    thumbnails = thumbnails_of(pictures, positions)
    shapes = shapes_of(thumbnails)
    certain = clustered_copies(partial(nearest_shapes, shapes), _strictness(shapes), _LIMITS)
    groups = linked(len(positions), certain[:, 0], certain[:, 1])
    doubtful = warped_copies(thumbnails, shapes, groups)
    return joined(
        [
            repeats,
            copies_of(np.sort(positions[certain]), are_reshaped(shapes, certain)),
            copies_of(np.sort(positions[doubtful]), are_reshaped(shapes, doubtful), doubtful=True),
        ]
    )


def picture_copies_among(pictures: np.ndarray, queries: np.ndarray, among: np.ndarray) -> Copies:
    """Link each query to its nearest copy among some other pictures, if it has one.

    `pictures` is as for `picture_copies`; `queries` and `among` are positions in it. The pairs are
    (query, one of `among`). Warped copies are not sought, so no link is doubtful.
    """
    sides = distinct_sides(pictures, queries, among)
    positions, places = np.unique(
        np.concatenate([sides.queries, sides.references]), return_inverse=True
    )
    query_places, reference_places = np.split(places, [len(sides.queries)])
    shapes = shapes_of(thumbnails_of(pictures, positions))
    search = partial(nearest_shapes, shapes)
    pairs = nearest_copies(search, query_places, reference_places, _strictness(shapes), _LIMITS)
    return joined([sides.repeats, copies_of(positions[pairs], are_reshaped(shapes, pairs))])


def _strictness(shapes: Shapes) -> np.ndarray:
    return np.where(elongations(shapes) > _PLAIN_STROKE, _STROKE_STRICTNESS, 1.0)
