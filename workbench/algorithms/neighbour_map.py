"""Vectors laid out in a plane so that neighbours stay together.

Each point is drawn towards its nearest neighbours and pushed away from a few random points, as in
LargeVis and UMAP. In a large set, some landmarks are laid out, and the rest then settle among them.
"""

from collections.abc import Callable

import numpy as np

from workbench.algorithms.jit import inlined, kernel
from workbench.algorithms.nearest import Eligible, ProjectedIndex
from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.progress import portion, report

_LANDMARKS = 20_000
_NEIGHBOURS = 10
_STRANGERS = 4  # that push, for each neighbour that draws
_ROUNDS = 200
_SETTLING_ROUNDS = 15
_SETTLING_RATE = 0.15
_ROUNDS_PER_FRAME = 40
_FIRST_EXTENT = 4  # the standard deviation of the first layout, in the units of the forces
_LONGEST_STEP = 4.0
_AT_ONCE = 4096


def leading_plane(vectors: np.ndarray) -> np.ndarray:
    """[point, 2]: the two principal components."""
    centred = vectors - vectors.mean(0)
    _, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    plane = np.zeros((len(vectors), 2), np.float32)
    leading = axes[:, ::-1][:, :2].astype(np.float32)
    plane[:, : leading.shape[1]] = centred @ leading
    return plane


def neighbour_map(
    vectors: np.ndarray, on_frame: Callable[[np.ndarray], object] = lambda _: None
) -> np.ndarray:
    """float32 [point, 2], from vectors of a few dozen numbers. `on_frame` sees it take shape."""
    layout = leading_plane(vectors)
    if len(vectors) <= _NEIGHBOURS:
        return layout
    rng = np.random.default_rng(0)
    layout *= _FIRST_EXTENT / (layout.std() or 1)
    layout += rng.normal(0, 1e-3, layout.shape).astype(np.float32)  # copies must be able to part
    landmarks = np.sort(rng.permutation(len(vectors))[:_LANDMARKS])
    with portion(0, 1, 3):
        neighbours = _nearest_landmarks(vectors, landmarks)
    anchors = layout[landmarks]
    among_themselves = neighbours[landmarks]
    for done in range(_ROUNDS):
        report("Refining the map", _ROUNDS + done, 3 * _ROUNDS)
        _pull_and_push(anchors, anchors, among_themselves, 1 - done / _ROUNDS, done, True)
        if (done + 1) % _ROUNDS_PER_FRAME == 0:
            layout = anchors[neighbours[:, 0]]
            layout[landmarks] = anchors
            on_frame(layout.copy())

    def settle(part: slice) -> None:
        for done in range(_SETTLING_ROUNDS):
            rate = _SETTLING_RATE * (1 - done / _SETTLING_ROUNDS)
            _pull_and_push(layout[part], anchors, neighbours[part], rate, part.start + done, False)

    if len(landmarks) < len(vectors):
        with portion(2, 3, 3):
            parallel_map(settle, chunks(len(vectors), _AT_ONCE), "Refining the map")
        layout[landmarks] = anchors
    return layout


def _nearest_landmarks(vectors: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """[point, neighbour]: places among the landmarks. None is its own neighbour."""
    index = ProjectedIndex.build(
        lambda places: vectors[landmarks[places]], len(landmarks), vectors.shape[1]
    )
    itself = np.full(len(vectors), -1)
    itself[landmarks] = np.arange(len(landmarks))
    one_class = np.zeros(len(landmarks), np.int64)

    def search(part: slice) -> np.ndarray:
        eligible = Eligible(one_class, np.ones((part.stop - part.start, 1), bool), itself[part])
        return index.nearest(vectors[part], eligible, _NEIGHBOURS).indices

    return np.concatenate(parallel_map(search, chunks(len(vectors), _AT_ONCE), "Refining the map"))


@kernel
def _pull_and_push(
    points: np.ndarray,
    anchors: np.ndarray,
    neighbours: np.ndarray,
    rate: float,
    seed: int,
    mutual: bool,
) -> None:
    """One round over the points. If `mutual`, an anchor is drawn towards its point as well."""
    state = np.uint64(seed)
    for point in range(len(points)):
        x = points[point, 0]
        y = points[point, 1]
        for rank in range(neighbours.shape[1]):
            other = neighbours[point, rank]
            weight = rate / np.sqrt(1 + rank)
            across = x - anchors[other, 0]
            down = y - anchors[other, 1]
            pull = weight * min(2 / (1 + across * across + down * down), 0.5)
            x -= pull * across
            y -= pull * down
            if mutual:
                anchors[other, 0] += pull * across
                anchors[other, 1] += pull * down
            right = up = 0.0
            for _ in range(_STRANGERS):
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                other = ((state >> np.uint64(32)) * np.uint64(len(anchors))) >> np.uint64(32)
                across = x - anchors[other, 0]
                down = y - anchors[other, 1]
                square = across * across + down * down
                push = 2 / ((0.01 + square) * (1 + square))
                right += _limited(push * across)
                up += _limited(push * down)
            x += weight * right
            y += weight * up
        points[point, 0] = x
        points[point, 1] = y


@inlined
def _limited(step: float) -> float:
    return min(max(step, -_LONGEST_STEP), _LONGEST_STEP)
