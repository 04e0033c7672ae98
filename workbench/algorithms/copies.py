"""Near-duplicates from the pixels: copies that were shifted, rescaled or rotated.

A picture becomes its circular harmonics on rings round its centre of mass, in units of its own
radius. Shift and scale then drop out, and a rotation only turns each harmonic's phase.
"""

from typing import NamedTuple

import numpy as np

from workbench.algorithms.jit import kernel
from workbench.algorithms.nearest import Eligible, ProjectedIndex
from workbench.algorithms.parallel import chunks, parallel_map

_RINGS, _HARMONICS = 12, 20
_RING_STEP = 0.17  # in radii of gyration
_CANDIDATES = 8
_SURE = 0.09  # closer than two writers ever come, whatever else the set holds
_FARTHEST = 0.28  # further apart than resampling puts two copies
_ISOLATION = 1.55  # a cluster of copies is this many times further from the rest than within
_PLAIN_STROKE = 0.42  # elongation past which any two glyphs look alike, as MNIST's ones do
_TURNS = np.radians(np.arange(-135, 136, 3))  # not half a turn: a 6 is no copy of a 9


def harmonics_of(pictures: np.ndarray) -> np.ndarray:
    """[picture, ring, harmonic], of unit norm."""
    out = np.zeros((len(pictures), _RINGS, _HARMONICS), np.complex64)
    radii = (np.arange(_RINGS)[:, None] + 0.5) * _RING_STEP
    # Rings count by their area, and are blurred as much along their length as across it.
    weights = np.exp(-0.5 * (np.arange(_HARMONICS) * 0.45 * _RING_STEP / radii) ** 2) / np.sqrt(
        radii
    )
    weights[:, 1:] *= np.sqrt(2)

    def describe(part: slice) -> None:
        if pictures.dtype == object:
            for index in range(part.start, part.stop):
                _harmonics(pictures[index][None].copy(), out[index : index + 1])
        else:
            _harmonics(pictures[part], out[part])
        out[part] *= weights.astype(np.float32)
        flat = out[part].reshape(part.stop - part.start, -1).view(np.float32)
        flat /= np.maximum(np.sqrt(np.einsum("ij,ij->i", flat, flat)), 1e-20)[:, None]

    parallel_map(describe, chunks(len(pictures), 1024), "Looking for copies")
    return out


@kernel
def _harmonics(pictures: np.ndarray, out: np.ndarray) -> None:
    turns = np.empty(_HARMONICS, np.complex64)
    powers, sums = (
        turns.view(np.float32),
        out.reshape(len(out), _RINGS, _HARMONICS).view(np.float32),
    )
    for index, picture in enumerate(pictures):
        mass = y = x = squares = 1e-9
        for row in range(picture.shape[0]):
            for column in range(picture.shape[1]):
                ink = float(picture[row, column])
                mass, y, x = mass + ink, y + ink * row, x + ink * column
                squares += ink * (row * row + column * column)
        y, x = y / mass, x / mass
        step = _RING_STEP * np.sqrt(max(squares / mass - y * y - x * x, 0) + 1 / 6)
        for row in range(picture.shape[0]):
            for column in range(picture.shape[1]):
                if not picture[row, column]:
                    continue
                reach = np.sqrt((row - y) ** 2 + (column - x) ** 2) + 1e-9
                turn, turns[0] = (
                    np.complex64(complex(column - x, row - y) / reach),
                    picture[row, column],
                )
                for m in range(1, _HARMONICS):
                    turns[m] = turns[m - 1] * turn
                place = min(max(reach / step - 0.5, 0), _RINGS - 1.001)
                ring, outer = int(place), np.float32(place - int(place))
                for k in range(2 * _HARMONICS):
                    sums[index, ring, k] += (np.float32(1) - outer) * powers[k]
                    sums[index, ring + 1, k] += outer * powers[k]


def closest_pairs(
    harmonics: np.ndarray, queries: np.ndarray, among: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each query, a few others that may be its copies, and their distances after turning."""

    def unturned(which: np.ndarray) -> np.ndarray:
        return np.abs(harmonics[which]).reshape(len(which), -1)

    index = ProjectedIndex.build(lambda places: unturned(among[places]), len(among), 32)
    place_of = np.full(len(harmonics), -1)
    place_of[among] = np.arange(len(among))
    phases = np.exp(1j * np.arange(_HARMONICS)[:, None] * _TURNS)
    waves = np.stack([phases.real, -phases.imag], 1).reshape(2 * _HARMONICS, -1).astype(np.float32)

    def search(part: slice) -> tuple[np.ndarray, np.ndarray]:
        some = queries[part]
        eligible = Eligible(
            np.zeros(len(among), np.int64), np.ones((len(some), 1), bool), place_of[some]
        )
        found = index.nearest(unturned(some), eligible, _CANDIDATES).indices
        others = among[found]
        spectra = np.einsum("qrm,qkrm->qkm", harmonics[some].conj(), harmonics[others], order="C")
        fits = spectra.view(np.float32) @ waves
        best = fits[..., 1:-1].argmax(2)[..., None] + np.arange(3)
        before, peak, after = np.moveaxis(np.take_along_axis(fits, best, 2), 2, 0)
        crest = np.maximum(2 * peak - before - after, np.abs(after - before) + 1e-9)
        peak = peak + (after - before) ** 2 / (8 * crest)  # the top of the parabola through them
        return others, np.where(found < 0, np.inf, np.sqrt(np.maximum(2 - 2 * peak, 0)))

    others, distances = zip(*parallel_map(search, chunks(len(queries), 128), "Looking for copies"))
    return np.concatenate(others), np.concatenate(distances)


def _strictness(harmonics: np.ndarray) -> np.ndarray:
    """A factor on a glyph's distances: a plain stroke has to be far closer to count as a copy."""
    second, mean = (np.abs(harmonics[:, :, m].sum(1)) for m in (2, 0))
    return np.where(second > _PLAIN_STROKE * np.sqrt(2) * mean, 3.0, 1.0)


def linked(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each of `count` items, shared by those that the pairs connect."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    return connected_components(
        coo_matrix((np.ones(len(first), bool), (first, second)), (count, count))
    )[1].astype(np.int64)


def copy_groups(pictures: np.ndarray) -> np.ndarray:
    """A number for each picture, shared by the copies of one.

    Nearness alone would chain similar glyphs together, so a single-linkage cluster counts only
    if it is tight and also stands apart from everything else.
    """
    count = len(pictures)
    if count < 2:
        return np.arange(count)
    harmonics, rng = harmonics_of(pictures), np.random.default_rng(0)
    members = asking = np.arange(count)
    found = []
    while True:
        others, distances = closest_pairs(harmonics, asking, members)
        found.append((asking.repeat(others.shape[1]), others.ravel(), distances.ravel()))
        first, second, lengths = (np.concatenate(column) for column in zip(*found))
        # Many copies fill each other's lists. Thin the crowds, to see what lies beyond them.
        near = lengths < _FARTHEST
        crowds = linked(count, first[near], second[near])
        crowded = np.bincount(crowds[members])[crowds[members]] > _CANDIDATES
        if not crowded.any():
            break
        leaders = members[np.unique(crowds[members], return_index=True)[1]]
        members = np.union1d(members[~crowded | (rng.random(len(members)) < 0.35)], leaders)
        asking = members[np.bincount(crowds)[crowds[members]] > _CANDIDATES]
    order = np.argsort(lengths, kind="stable")[: np.isfinite(lengths).sum()]
    accepted = order[
        _isolated_links(first[order], second[order], lengths[order], _strictness(harmonics))
    ]
    return linked(count, first[accepted], second[accepted])


def _isolated_links(
    first: np.ndarray, second: np.ndarray, lengths: np.ndarray, strictness: np.ndarray
) -> list[int]:
    """Kruskal's algorithm over ascending links, keeping those inside clusters of copies."""
    from scipy.cluster.hierarchy import DisjointSet

    clusters = DisjointSet(range(len(strictness)))
    # By root: the longest link inside, the same with strictness, and the links not yet accepted.
    open_clusters: dict[int, tuple[float, float, list[int]]] = {}
    accepted: list[int] = []
    strict = (lengths * np.minimum(strictness[first], strictness[second])).tolist()
    for link in range(int(np.searchsorted(lengths, _FARTHEST * _ISOLATION))):
        roots, length = (
            {clusters[int(first[link])], clusters[int(second[link])]},
            float(lengths[link]),
        )
        if len(roots) == 1:
            continue
        waiting, worst = [link], strict[link]
        for height, strict_height, links in (
            open_clusters.pop(root) for root in roots if root in open_clusters
        ):
            worst = max(worst, strict_height)
            if strict_height <= _FARTHEST and (
                length >= _ISOLATION * height or strict_height <= _SURE
            ):
                accepted += links
            elif worst <= _FARTHEST:
                waiting, links = sorted((waiting, links), key=len, reverse=True)
                waiting += links
        clusters.merge(*roots)
        open_clusters[clusters[roots.pop()]] = (
            length,
            worst,
            waiting if worst <= _FARTHEST else [],
        )
    return accepted + [
        link for _, worst, links in open_clusters.values() if worst <= _FARTHEST for link in links
    ]


def copies_among(pictures: np.ndarray, queries: np.ndarray, among: np.ndarray) -> np.ndarray:
    """[pair, (query, its copy)], for the queries that have a copy among the others."""
    harmonics = harmonics_of(pictures)
    others, distances = closest_pairs(harmonics, queries, among)
    closest, rows = distances.argmin(1), np.arange(len(queries))
    least = distances[rows, closest] * _strictness(harmonics)[queries]
    alone = (least < 0.6 * _FARTHEST) & (np.sort(distances, 1)[:, -3] > 2.2 * least)
    return np.stack([queries, others[rows, closest]], 1)[(least < 1.1 * _SURE) | alone]


def series_groups(series: np.ndarray) -> np.ndarray:
    """A number for each series, shared by those that differ only in offset and scale."""
    keys: dict[bytes, int] = {}

    def shape_of(values: np.ndarray) -> bytes:
        spread = values.std(0)
        return (
            np.rint((values - values.mean(0)) / np.where(spread > 0, spread, 1) * 200)
            .astype(np.int32)
            .tobytes()
        )

    return np.array([keys.setdefault(shape_of(values), len(keys)) for values in series], np.int64)


class Copies(NamedTuple):
    pairs: np.ndarray
    reshaped: np.ndarray
    doubtful: np.ndarray


def _sure(pairs: np.ndarray) -> Copies:
    return Copies(pairs, np.zeros(len(pairs), bool), np.zeros(len(pairs), bool))


def _links(groups: np.ndarray) -> Copies:
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    pairs = np.stack([first[inverse], np.arange(len(groups))], 1)
    return _sure(pairs[pairs[:, 0] != pairs[:, 1]])


def picture_copies(pictures: np.ndarray) -> Copies:
    return _links(copy_groups(pictures))


def series_copies(series: np.ndarray) -> Copies:
    return _links(series_groups(series))


def picture_copies_among(pictures: np.ndarray, queries: np.ndarray, among: np.ndarray) -> Copies:
    return _sure(copies_among(pictures, queries, among))


def series_copies_among(series: np.ndarray, queries: np.ndarray, among: np.ndarray) -> Copies:
    groups = series_groups(series)
    original = np.full(len(series), -1)
    original[groups[among]] = among
    pairs = np.stack([queries, original[groups[queries]]], 1)
    return _sure(pairs[pairs[:, 1] >= 0])
