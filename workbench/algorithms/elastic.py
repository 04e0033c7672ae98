"""The image distortion model (Keysers et al.), with references side by side in vector lanes.

Each pixel may match any pixel of the other picture within `reach`, compared on patches of Sobel
gradients. Planes are padded with paper, and hold one vector for each pixel.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from workbench.algorithms.jit import allocating, inlined, kernel
from workbench.algorithms.lanes import fill, less, load, minimum, root, scratch, splat, store, width
from workbench.algorithms.parallel import chunks, parallel_map

_CELLS = 7  # of the sketch's grid, along each side
_FULL_EDGE = 4 * 255  # Sobel's response to a step from paper to full ink
_SOFT_FLOOR = 0.01  # added to a squared gradient, so that blank paper is not divided by zero
_TIE_PENALTY = 1e-7  # settles ties on blank paper in favour of staying put
_QUERIES_PER_TASK = 8
_CANDIDATES_PER_TASK = 1024
_CANDIDATES_PER_SMALL_TASK = 128  # with few queries, so that every core still gets work


class Stiffness(NamedTuple):
    """How freely pixels may move to find their match, and how they are compared."""

    reach: int  # a pixel may move so many pixels in each direction
    context: int  # a patch extends so many pixels from its centre
    penalty: float  # for each squared pixel of displacement
    both_ways: bool  # also match the reference's pixels to the query, and average
    soft: bool  # take the root of each gradient's strength


class Field(NamedTuple):
    """The best match of one pair of pictures, pixel by pixel."""

    moves: np.ndarray  # [row, column, (down, right)]: where each query pixel found its match
    costs: np.ndarray  # [row, column]: what remained there
    reverse_costs: np.ndarray  # the same for the reference's pixels; zero for a one-way match
    distance: float


class _Workspace(NamedTuple):
    """The arrays that `_match` writes."""

    forward: np.ndarray  # a plane: the least patch cost of each query pixel
    backward: np.ndarray  # the same for each reference pixel
    sums: np.ndarray  # padded rows: the current costs, the column sums, and the rows in a patch
    moves: np.ndarray  # if traced, a plane: the number of each query pixel's best displacement


def elastic_distances(
    queries: np.ndarray, references: np.ndarray, candidates: np.ndarray, stiffness: Stiffness
) -> np.ndarray:
    """The distances between uint8 pictures, as [query, candidate].

    `candidates` picks references: one row for all queries, or a row for each.
    """
    out = np.empty((len(queries), candidates.shape[1]))
    queries = np.require(queries, requirements=["C", "W"])
    candidates = np.require(candidates, requirements=["C", "W"])

    def run(tile: tuple[slice, slice]) -> None:
        rows, columns = tile
        bounds = (rows.start, rows.stop, columns.start, columns.stop)
        _fill_tile(queries, references, candidates, stiffness, bounds, out)

    few_queries = len(queries) < _QUERIES_PER_TASK
    wide = _CANDIDATES_PER_SMALL_TASK if few_queries else _CANDIDATES_PER_TASK
    tiles = product(chunks(len(queries), _QUERIES_PER_TASK), chunks(out.shape[1], wide))
    parallel_map(run, list(tiles))
    return out


def elastic_field(query: np.ndarray, reference: np.ndarray, stiffness: Stiffness) -> Field:
    """Match two uint8 pictures at full precision, keeping each pixel's move and cost."""
    moves, forward, backward, distance = _field(query.copy(), reference.copy(), stiffness)
    margin = _margin.py_func(stiffness)
    inside = np.s_[margin:-margin, margin:-margin]
    side = 2 * stiffness.reach + 1  # moves are numbered row by row in a square of this side
    steps = np.stack(np.divmod(moves[inside], side), -1) - stiffness.reach
    reverse_costs = backward[inside] if stiffness.both_ways else np.zeros(query.shape)
    return Field(steps, forward[inside], reverse_costs, distance)


@inlined
def _margin(stiffness: Stiffness) -> int:
    """The padding on each side of a plane, wide enough that no displaced patch leaves it."""
    return 2 * stiffness.reach + stiffness.context + 1


@inlined
def _pack(picture: np.ndarray, plane: np.ndarray, lane: int, margin: int) -> None:
    """Copy a picture into one lane of a padded plane."""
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
    stride = shape[1] + 2 * margin
    unit = splat(plane, 1 / _FULL_EDGE)
    for row in range(margin, margin + shape[0]):
        for p in range(row * stride + margin, row * stride + margin + shape[1]):
            falling = load(plane, p + stride + 1) - load(plane, p - stride - 1)
            rising = load(plane, p - stride + 1) - load(plane, p + stride - 1)
            across = load(plane, p + 1) - load(plane, p - 1)
            down = load(plane, p + stride) - load(plane, p - stride)
            across = (across + across + falling + rising) * unit
            down = (down + down + falling - rising) * unit
            if soft:
                strength = root(root(across * across + down * down + splat(plane, _SOFT_FLOOR)))
                across = across / strength
                down = down / strength
            store(out, 2 * p, across)
            store(out, 2 * p + 1, down)


@inlined
def _match(
    ours: np.ndarray,
    theirs: np.ndarray,
    shape: tuple[int, int],
    stiffness: Stiffness,
    work: _Workspace,
    traced: bool,
) -> None:
    """Find the least patch cost of each pixel of either picture, and leave them in `work`.

    `ours` holds the query's gradients as plain numbers, and `theirs` the references' as vectors.
    For one displacement, the patch sums of the whole picture are running sums along each row and
    then down each column.
    """
    forward, backward, sums, moves = work
    reach = stiffness.reach
    context = stiffness.context
    margin = _margin(stiffness)
    stride = shape[1] + 2 * margin
    patch = 2 * context + 1
    side = 2 * reach + 1
    fill(forward, (shape[0] + 2 * margin) * stride, np.inf)
    fill(backward, (shape[0] + 2 * margin) * stride, np.inf)
    for move in range(side**2):
        down = move // side - reach
        right = move % side - reach
        offset = down * stride + right
        toll = splat(sums, (stiffness.penalty + _TIE_PENALTY) * (down * down + right * right))
        top = margin - max(down, 0) - context
        left = margin - max(right, 0) - context
        tall = shape[0] + abs(down) + 2 * context
        wide = shape[1] + abs(right) + 2 * context
        fill(sums, (patch + 2) * stride, 0)
        for row in range(tall):
            first = (top + row) * stride + left
            oldest = (2 + row % patch) * stride  # where `sums` has the row that leaves the patch
            running = splat(sums, 0)
            for column in range(wide):
                p = first + column
                across = splat(sums, ours[np.uintp(2 * p)]) - load(theirs, 2 * (p + offset))
                along = splat(sums, ours[np.uintp(2 * p + 1)]) - load(theirs, 2 * (p + offset) + 1)
                cost = across * across + along * along
                change = cost - load(sums, column - patch) if column >= patch else cost
                running = running + change
                store(sums, column, cost)
                total = load(sums, stride + column) + (running - load(sums, oldest + column))
                store(sums, oldest + column, running)
                store(sums, stride + column, total)
                if row >= patch - 1 and column >= patch - 1:  # a whole patch ends at p
                    centre = p - context * stride - context
                    total = total + toll
                    if traced and less(total, load(forward, centre)):
                        moves[centre] = move
                    store(forward, centre, minimum(total, load(forward, centre)))
                    matched = centre + offset
                    store(backward, matched, minimum(total, load(backward, matched)))


@inlined
def _total(work: _Workspace, shape: tuple[int, int], stiffness: Stiffness) -> None:
    """Add up the costs that `_match` found. The distance becomes vector 0 of `work.sums`."""
    forward, backward, sums, _ = work
    other_way = backward if stiffness.both_ways else forward
    margin = _margin(stiffness)
    total = splat(sums, 0)
    for row in range(margin, margin + shape[0]):
        first = row * (shape[1] + 2 * margin) + margin
        for p in range(first, first + shape[1]):
            total = total + load(forward, p) + load(other_way, p)
    patch_pixels = (2 * stiffness.context + 1) ** 2
    store(sums, 0, total * splat(sums, 0.5 / patch_pixels))


@allocating
def _planes(like: np.ndarray, shape: tuple[int, int], margin: int, count: int) -> np.ndarray:
    """Zeros for a padded picture with `count` vectors to a pixel, at the precision of `like`."""
    vectors = count * (shape[0] + 2 * margin) * (shape[1] + 2 * margin)
    planes = scratch(like, vectors)
    fill(planes, vectors, 0)
    return planes


@kernel
def _fill_tile(
    queries: np.ndarray,
    references: np.ndarray,
    candidates: np.ndarray,
    stiffness: Stiffness,
    bounds: tuple[int, int, int, int],
    out: np.ndarray,
) -> None:
    """Fill out[top:bottom, left:right], for `bounds` in that order."""
    top, bottom, left, right = bounds
    shape = (queries.shape[1], queries.shape[2])
    margin = _margin(stiffness)
    fast = np.empty(0, np.float32)
    exact = np.empty(0, np.float64)
    query = _planes(exact, shape, margin, 1)
    ours = _planes(exact, shape, margin, 2)
    block = _planes(fast, shape, margin, 1)
    theirs = _planes(fast, shape, margin, 2)
    work = _Workspace(
        forward=_planes(fast, shape, margin, 1),
        backward=_planes(fast, shape, margin, 1),
        sums=scratch(fast, (2 * stiffness.context + 3) * (shape[1] + 2 * margin)),
        moves=np.empty(0, np.int64),
    )
    for q in range(top, bottom):
        _pack(queries[q], query, 0, margin)
        _gradients(query, shape, margin, stiffness.soft, ours)
        rounded = ours.astype(np.float32)
        for first in range(left, right, width(block)):
            used = min(width(block), right - first)
            for lane in range(used):
                member = candidates[q % len(candidates), first + lane]
                _pack(references[member], block, lane, margin)
            _gradients(block, shape, margin, stiffness.soft, theirs)
            _match(rounded, theirs, shape, stiffness, work, traced=False)
            _total(work, shape, stiffness)
            for lane in range(used):
                out[q, first + lane] = max(work.sums[lane], 0)


@kernel
def _field(
    query: np.ndarray, reference: np.ndarray, stiffness: Stiffness
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """The padded planes of moves, forward costs and backward costs, and the distance."""
    shape = query.shape
    margin = _margin(stiffness)
    padded = (shape[0] + 2 * margin, shape[1] + 2 * margin)
    exact = np.empty(0, np.float64)
    plane = _planes(exact, shape, margin, 1)
    ours = _planes(exact, shape, margin, 2)
    theirs = _planes(exact, shape, margin, 2)
    _pack(query, plane, 0, margin)
    _gradients(plane, shape, margin, stiffness.soft, ours)
    _pack(reference, plane, 0, margin)
    _gradients(plane, shape, margin, stiffness.soft, theirs)
    forward = np.empty(padded)
    backward = np.empty(padded)
    moves = np.zeros(padded, np.int64)
    sums = scratch(exact, (2 * stiffness.context + 3) * padded[1])
    work = _Workspace(forward.reshape(-1), backward.reshape(-1), sums, moves.reshape(-1))
    _match(ours, theirs, shape, stiffness, work, traced=True)
    _total(work, shape, stiffness)
    return moves, forward, backward, max(sums[0], 0)


@kernel
def direction_sketches(pictures: np.ndarray) -> np.ndarray:
    """A short vector for each picture, for choosing candidates: [picture, cell × direction].

    It holds the root of the edge strength in each of 8 directions, on a coarse grid.
    """
    shape = (pictures.shape[1], pictures.shape[2])
    exact = np.empty(0, np.float64)
    plane = _planes(exact, shape, 1, 1)
    slopes = _planes(exact, shape, 1, 2)
    out = np.zeros((len(pictures), _CELLS + 1, _CELLS + 1, 8), np.float32)
    for index in range(len(pictures)):
        _pack(pictures[index], plane, 0, 1)
        _gradients(plane, shape, 1, False, slopes)
        for row in range(shape[0]):
            y = (row + 0.5) * _CELLS / shape[0]
            for column in range(shape[1]):
                p = (row + 1) * (shape[1] + 2) + column + 1
                across = slopes[2 * p]
                down = slopes[2 * p + 1]
                if across == 0 and down == 0:
                    continue
                # A slope is the sum of its parts along the nearest axis and the nearest diagonal.
                straight = abs(abs(across) - abs(down))
                slanted = 1.414 * min(abs(across), abs(down))
                # Directions 0 to 3 are left, right, up and down; 4 to 7 are the diagonals.
                rightward = 1 if across > 0 else 0
                downward = 1 if down > 0 else 0
                axis = rightward if abs(across) > abs(down) else 2 + downward
                diagonal = 4 + rightward + 2 * downward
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
