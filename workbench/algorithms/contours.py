"""Sub-pixel contours of ink pictures, strung into one closed tour per glyph.

Points are (row, column) with pixel centres at whole numbers. Ink lies to the left of travel, so
outlines run anticlockwise on screen and holes clockwise. Diagonal neighbours are connected.
"""

import numpy as np

from workbench.algorithms.jit import inlined, kernel

_SPECK = 0.04  # a loop shorter than this share of the outline is noise


@inlined
def _crossing(grey: np.ndarray, level: float, edge: int) -> tuple[float, float]:
    """Edge 2p joins padded pixel p to its right neighbour, and 2p + 1 to the one below."""
    row, column = divmod(edge >> 1, grey.shape[1])
    down = edge & 1
    here = grey[row, column]
    part = (level - here) / (grey[row + down, column + 1 - down] - here)
    return row - 1 + down * part, column - 1 + (1 - down) * part


@inlined
def _trace(
    picture: np.ndarray, share: float, grey: np.ndarray, onward: np.ndarray,
    points: np.ndarray, starts: np.ndarray,
) -> int:  # fmt: skip
    """Marching squares. Loop k is points[starts[k]:starts[k + 1]]; returns how many there are."""
    rows, columns = picture.shape
    darkest = 0
    for row in range(rows):
        for column in range(columns):
            grey[row + 1, column + 1] = picture[row, column]
            darkest = max(darkest, picture[row, column])
    level, stride = int(share * darkest) + 0.5, columns + 2
    for row in range(rows + 1):
        for column in range(columns + 1):
            # Corners anticlockwise from the top left; side k runs from corner k to the next.
            code = (
                (grey[row, column] > level)
                | (grey[row + 1, column] > level) << 1
                | (grey[row + 1, column + 1] > level) << 2
                | (grey[row, column + 1] > level) << 3
            )
            if code == 0 or code == 15:
                continue
            at = 2 * (row * stride + column)
            sides, ring = (at + 1, at + 2 * stride, at + 3, at), code | code << 4
            for side in range(4):
                if ring >> side & 3 == 1:
                    leaving = side + 1
                    while not ring >> leaving + 1 & 1:
                        leaving += 1
                    onward[sides[side]] = sides[leaving % 4]
    count = used = starts[0] = 0
    for first in range(len(onward)):
        if onward[first] < 0:
            continue
        edge = first
        while onward[edge] >= 0:
            points[used, 0], points[used, 1] = _crossing(grey, level, edge)
            following = onward[edge]
            onward[edge], edge, used = -1, following, used + 1
        count += 1
        starts[count] = used
    return count


@inlined
def _measure(loop: np.ndarray, lean: float) -> tuple[float, float, int]:
    """Length, signed area (negative for a hole), and the point furthest to the top left."""
    length = area = 0.0
    start = 0
    for k in range(len(loop)):
        y, x, last_y, last_x = loop[k, 0], loop[k, 1], loop[k - 1, 0], loop[k - 1, 1]
        length += np.sqrt((y - last_y) ** 2 + (x - last_x) ** 2)
        area += (last_y * x - last_x * y) / 2
        if y + lean * x < loop[start, 0] + lean * loop[start, 1]:
            start = k
    return length, area, start


@inlined
def _insert(
    tour: np.ndarray, used: int, at: int, loop: np.ndarray, entry: int, part: int, count: int
) -> int:
    """Put `count` points of a loop, from its point `entry` on, before tour[at]."""
    for k in range(used - 1, at - 1, -1):
        for field in range(3):
            tour[k + count, field] = tour[k, field]
    for k in range(count):
        source = (entry + k) % len(loop)
        tour[at + k, 0], tour[at + k, 1], tour[at + k, 2] = loop[source, 0], loop[source, 1], part
    return used + count


@inlined
def _bridge(tour: np.ndarray, used: int, loop: np.ndarray) -> tuple[int, int]:
    best, at, entry = np.inf, 0, 0
    for k in range(used):
        for other in range(len(loop)):
            gap = (tour[k, 0] - loop[other, 0]) ** 2 + (tour[k, 1] - loop[other, 1]) ** 2
            if gap < best:
                best, at, entry = gap, k, other
    return at, entry


@inlined
def _resample(tour: np.ndarray, first: int, out: np.ndarray) -> None:
    """Equal steps of arc length round a closed loop, as (row, column, tangent, part)."""
    count, size = len(out), len(tour)
    length = _measure(tour, 0.0)[0]
    step, walked, made = length / max(count, 1), 0.0, 0
    for k in range(size):
        here, there = (first + k) % size, (first + k + 1) % size
        rise, run = tour[there, 0] - tour[here, 0], tour[there, 1] - tour[here, 1]
        gap = np.sqrt(rise * rise + run * run)
        while made < count and (made * step < walked + gap or k == size - 1):
            part = (made * step - walked) / max(gap, 1e-9)
            out[made, 0], out[made, 1] = tour[here, 0] + part * rise, tour[here, 1] + part * run
            out[made, 4] = tour[here, 2]
            made += 1
        walked += gap
    for k in range(count):
        rise = out[(k + 1) % count, 0] - out[k - 1, 0]
        run = out[(k + 1) % count, 1] - out[k - 1, 1]
        norm = max(np.sqrt(rise * rise + run * run), 1e-9)
        out[k, 2], out[k, 3] = rise / norm, run / norm


@kernel
def contour_tours(
    pictures: np.ndarray, count: int, level: float, strokes: bool, hole_share: float, lean: float
) -> np.ndarray:
    """[picture, count, (row, column, row tangent, column tangent, part)]; NaN for a blank one.

    The tour starts at the top left of the longest outline, which is part 0. With `strokes`, it
    detours round each detached stroke at the narrowest gap, as if the pen had joined them. Holes
    follow from top to bottom, with `hole_share` times the outline's points per unit of length.
    `level` is the contour's height as a share of the darkest ink.
    """
    size = (pictures.shape[1] + 2) * (pictures.shape[2] + 2)
    grey = np.zeros((pictures.shape[1] + 2, pictures.shape[2] + 2), np.float32)
    onward, starts = np.full(2 * size, -1, np.int64), np.empty(size, np.int64)
    points, tour, facts = np.empty((2 * size, 3)), np.empty((3 * size, 3)), np.empty((size, 3))
    out = np.full((len(pictures), count, 5), np.nan, np.float32)
    for index, picture in enumerate(pictures):
        loops = _trace(picture, level, grey, onward, points, starts)
        if not loops:
            continue
        main = -1
        for k in range(loops):
            facts[k, 0], facts[k, 1], facts[k, 2] = _measure(
                points[starts[k] : starts[k + 1]], lean
            )
            if facts[k, 1] > 0 and (main < 0 or facts[k, 0] > facts[main, 0]):
                main = k
        outline = points[starts[main] : starts[main + 1]]
        used, part, hole_length = _insert(tour, 0, 0, outline, 0, 0, len(outline)), 0, 0.0
        for k in range(loops):
            if k == main or facts[k, 0] < _SPECK * facts[main, 0]:
                facts[k, 1] = 0
            elif facts[k, 1] < 0:
                hole_length += hole_share * facts[k, 0]
            elif strokes:
                loop, part = points[starts[k] : starts[k + 1]], part + 1
                at, entry = _bridge(tour, used, loop)
                used = _insert(tour, used, at, tour[at : at + 1], 0, int(tour[at, 2]), 1)
                used = _insert(tour, used, at + 1, loop, entry, part, len(loop) + 1)
        length, _, first = _measure(tour[:used], lean)
        density, end = count / (length + hole_length), count
        for k in range(loops - 1, -1, -1):
            share = max(3, round(density * hole_share * facts[k, 0]))
            if facts[k, 1] < 0 and hole_share > 0 and end - share >= count // 3:
                loop, part = points[starts[k] : starts[k + 1]], part + 1
                loop[:, 2] = -part
                _resample(loop, int(facts[k, 2]), out[index, end - share : end])
                end -= share
        _resample(tour[:used], first, out[index, :end])
    return out
