"""The image distortion model (Keysers et al.), with references side by side in vector lanes.

Each pixel may match any pixel of the other picture within `reach`, compared on patches of Sobel
gradients. Planes are padded with paper, and hold one vector for each pixel.
"""

from typing import NamedTuple

import numpy as np

from workbench.algorithms.jit import allocating, inlined, kernel
from workbench.algorithms.lanes import fill, less, load, minimum, root, scratch, splat, store, width
from workbench.algorithms.parallel import chunks, parallel_map

_CELLS = 7  # of the sketch's grid, along each side


class Stiffness(NamedTuple):
    reach: int
    context: int  # a patch extends so many pixels from its centre
    penalty: float  # for each squared pixel of displacement
    both_ways: bool
    soft: bool  # take the root of each gradient's strength


class Field(NamedTuple):
    moves: np.ndarray  # [row, column, (down, right)]: where each query pixel found its match
    costs: np.ndarray  # [row, column]: what remained there
    reverse_costs: np.ndarray  # the same for the reference's pixels; zero for a one-way match
    distance: float


def elastic_distances(
    queries: np.ndarray, references: np.ndarray, candidates: np.ndarray, stiffness: Stiffness
) -> np.ndarray:
    """[query, candidate] for uint8 pictures. `candidates` has one row for all queries, or one each."""
    out = np.empty((len(queries), candidates.shape[1]))
    queries, candidates = (np.require(a, requirements=["C", "W"]) for a in (queries, candidates))

    def run(tile: tuple[slice, slice]) -> None:
        rows, columns = tile
        _tile(
            queries,
            references,
            candidates,
            stiffness,
            rows.start,
            rows.stop,
            columns.start,
            columns.stop,
            out,
        )

    wide = 128 if len(queries) < 8 else 1024
    parallel_map(
        run,
        [
            (down, across)
            for down in chunks(len(queries), 8)
            for across in chunks(out.shape[1], wide)
        ],
    )
    return out


def elastic_field(query: np.ndarray, reference: np.ndarray, stiffness: Stiffness) -> Field:
    moves, forward, backward, distance = _field(query.copy(), reference.copy(), stiffness)
    side, inside = (
        2 * stiffness.reach + 1,
        slice(_margin.py_func(stiffness), -_margin.py_func(stiffness)),
    )
    steps = np.stack(np.divmod(moves[inside, inside], side), -1) - stiffness.reach
    return Field(
        steps, forward[inside, inside], backward[inside, inside] * stiffness.both_ways, distance
    )


@inlined
def _margin(stiffness: Stiffness) -> int:
    return 2 * stiffness.reach + stiffness.context + 1


@inlined
def _pack(picture: np.ndarray, plane: np.ndarray, lane: int, margin: int) -> None:
    rows, columns = picture.shape
    for row in range(rows):
        at = ((row + margin) * (columns + 2 * margin) + margin) * width(plane) + lane
        for column in range(columns):
            plane[np.uintp(at + column * width(plane))] = picture[row, column]


@inlined
def _gradients(
    plane: np.ndarray, shape: tuple[int, int], margin: int, soft: bool, out: np.ndarray
) -> None:
    """Vectors 2p and 2p + 1 of `out` are the slope across and down at pixel p; a full edge is 1."""
    stride, unit = shape[1] + 2 * margin, splat(plane, 1 / 1020)
    for row in range(margin, margin + shape[0]):
        for p in range(row * stride + margin, row * stride + margin + shape[1]):
            falling = load(plane, p + stride + 1) - load(plane, p - stride - 1)
            rising = load(plane, p - stride + 1) - load(plane, p + stride - 1)
            across = load(plane, p + 1) - load(plane, p - 1)
            down = load(plane, p + stride) - load(plane, p - stride)
            across, down = (
                (across + across + falling + rising) * unit,
                (down + down + falling - rising) * unit,
            )
            if soft:
                strength = root(root(across * across + down * down + splat(plane, 0.01)))
                across, down = across / strength, down / strength
            store(out, 2 * p, across)
            store(out, 2 * p + 1, down)


@inlined
def _match(
    ours: np.ndarray, theirs: np.ndarray, shape: tuple[int, int], stiffness: Stiffness,
    forward: np.ndarray, backward: np.ndarray, work: np.ndarray, traced: bool, moves: np.ndarray,
) -> None:  # fmt: skip
    """The least patch cost of each pixel of either picture, left in `forward` and `backward`.

    For one displacement, the patch sums of the whole picture are running sums along each row and
    then down each column. `work` holds that row, the column sums, and the rows still in a patch.
    """
    reach, context, margin = stiffness.reach, stiffness.context, _margin(stiffness)
    stride, patch, zero = shape[1] + 2 * margin, 2 * context + 1, splat(work, 0)
    fill(forward, (shape[0] + 2 * margin) * stride, np.inf)
    fill(backward, (shape[0] + 2 * margin) * stride, np.inf)
    for move in range((2 * reach + 1) ** 2):
        down, right = move // (2 * reach + 1) - reach, move % (2 * reach + 1) - reach
        offset = down * stride + right
        # The tiny part settles ties on blank paper in favour of staying put.
        toll = splat(work, (stiffness.penalty + 1e-7) * (down * down + right * right))
        top, left = margin - max(down, 0) - context, margin - max(right, 0) - context
        tall, wide = shape[0] + abs(down) + 2 * context, shape[1] + abs(right) + 2 * context
        fill(work, (patch + 2) * stride, 0)
        for row in range(tall):
            first, running, oldest = (top + row) * stride + left, zero, (2 + row % patch) * stride
            for column in range(wide):
                p = first + column
                across = splat(work, ours[np.uintp(2 * p)]) - load(theirs, 2 * (p + offset))
                along = splat(work, ours[np.uintp(2 * p + 1)]) - load(theirs, 2 * (p + offset) + 1)
                cost = across * across + along * along
                running = running + (cost - load(work, column - patch) if column >= patch else cost)
                store(work, column, cost)
                total = load(work, stride + column) + (running - load(work, oldest + column))
                store(work, oldest + column, running)
                store(work, stride + column, total)
                if row >= patch - 1 and column >= patch - 1:
                    centre, total = p - context * stride - context, total + toll
                    if traced and less(total, load(forward, centre)):
                        moves[centre] = move
                    store(forward, centre, minimum(total, load(forward, centre)))
                    store(
                        backward, centre + offset, minimum(total, load(backward, centre + offset))
                    )


@inlined
def _total(
    forward: np.ndarray,
    backward: np.ndarray,
    shape: tuple[int, int],
    stiffness: Stiffness,
    out: np.ndarray,
) -> None:
    margin, total = _margin(stiffness), splat(out, 0)
    for row in range(margin, margin + shape[0]):
        first = row * (shape[1] + 2 * margin) + margin
        for p in range(first, first + shape[1]):
            total = total + load(forward, p) + load(backward if stiffness.both_ways else forward, p)
    store(out, 0, total * splat(out, 0.5 / (2 * stiffness.context + 1) ** 2))


@allocating
def _planes(like: np.ndarray, shape: tuple[int, int], margin: int, count: int) -> np.ndarray:
    vectors = count * (shape[0] + 2 * margin) * (shape[1] + 2 * margin)
    planes = scratch(like, vectors)
    fill(planes, vectors, 0)
    return planes


@kernel
def _tile(
    queries: np.ndarray, references: np.ndarray, candidates: np.ndarray, stiffness: Stiffness,
    top: int, bottom: int, left: int, right: int, out: np.ndarray,
) -> None:  # fmt: skip
    shape, margin = (queries.shape[1], queries.shape[2]), _margin(stiffness)
    fast, exact = np.empty(0, np.float32), np.empty(0, np.float64)
    query, ours = _planes(exact, shape, margin, 1), _planes(exact, shape, margin, 2)
    block, theirs = _planes(fast, shape, margin, 1), _planes(fast, shape, margin, 2)
    forward, backward = _planes(fast, shape, margin, 1), _planes(fast, shape, margin, 1)
    work = scratch(fast, (2 * stiffness.context + 3) * (shape[1] + 2 * margin))
    no_moves = np.empty(0, np.int64)
    for q in range(top, bottom):
        _pack(queries[q], query, 0, margin)
        _gradients(query, shape, margin, stiffness.soft, ours)
        rounded = ours.astype(np.float32)
        for first in range(left, right, width(block)):
            used = min(width(block), right - first)
            for lane in range(used):
                _pack(
                    references[candidates[q % len(candidates), first + lane]], block, lane, margin
                )
            _gradients(block, shape, margin, stiffness.soft, theirs)
            _match(rounded, theirs, shape, stiffness, forward, backward, work, False, no_moves)
            _total(forward, backward, shape, stiffness, work)
            for lane in range(used):
                out[q, first + lane] = max(work[lane], 0)


@kernel
def _field(
    query: np.ndarray, reference: np.ndarray, stiffness: Stiffness
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    shape, margin, exact = query.shape, _margin(stiffness), np.empty(0, np.float64)
    padded = (shape[0] + 2 * margin, shape[1] + 2 * margin)
    plane, ours, theirs = (
        _planes(exact, shape, margin, 1),
        _planes(exact, shape, margin, 2),
        _planes(exact, shape, margin, 2),
    )
    _pack(query, plane, 0, margin)
    _gradients(plane, shape, margin, stiffness.soft, ours)
    _pack(reference, plane, 0, margin)
    _gradients(plane, shape, margin, stiffness.soft, theirs)
    forward, backward, moves = np.empty(padded), np.empty(padded), np.zeros(padded, np.int64)
    work = scratch(exact, (2 * stiffness.context + 3) * padded[1])
    _match(
        ours,
        theirs,
        shape,
        stiffness,
        forward.reshape(-1),
        backward.reshape(-1),
        work,
        True,
        moves.reshape(-1),
    )
    _total(forward.reshape(-1), backward.reshape(-1), shape, stiffness, work)
    return moves, forward, backward, max(work[0], 0)


@kernel
def direction_sketches(pictures: np.ndarray) -> np.ndarray:
    """[picture, cell × direction]: roots of the edge strength in 8 directions on a coarse grid."""
    shape, exact = (pictures.shape[1], pictures.shape[2]), np.empty(0, np.float64)
    plane, slopes = _planes(exact, shape, 1, 1), _planes(exact, shape, 1, 2)
    out = np.zeros((len(pictures), _CELLS + 1, _CELLS + 1, 8), np.float32)
    for index in range(len(pictures)):
        _pack(pictures[index], plane, 0, 1)
        _gradients(plane, shape, 1, False, slopes)
        for row in range(shape[0]):
            y = (row + 0.5) * _CELLS / shape[0]
            for column in range(shape[1]):
                p = (row + 1) * (shape[1] + 2) + column + 1
                across, down = slopes[2 * p], slopes[2 * p + 1]
                if across == 0 and down == 0:
                    continue
                # A slope is the sum of its parts along the nearest axis and the nearest diagonal.
                straight, slanted = (
                    abs(abs(across) - abs(down)),
                    1.414 * min(abs(across), abs(down)),
                )
                axis = (across > 0) if abs(across) > abs(down) else 2 + (down > 0)
                diagonal = 4 + (across > 0) + 2 * (down > 0)
                x = (column + 0.5) * _CELLS / shape[1]
                for i in range(int(y), int(y) + 2):
                    for j in range(int(x), int(x) + 2):
                        share = (1 - abs(y - i)) * (1 - abs(x - j))
                        out[index, i, j, axis] += share * straight
                        out[index, i, j, diagonal] += share * slanted
    flat = out.reshape(-1)
    for k in range(len(flat)):
        flat[k] = np.sqrt(flat[k])
    return out.reshape(len(pictures), -1)
