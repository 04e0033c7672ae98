"""Sub-pixel contours of ink pictures, strung into one closed tour per glyph.

Points are (row, column) with pixel centres at whole numbers. Ink lies to the left of travel, so
outlines run anticlockwise on screen and holes clockwise. Diagonal neighbours are connected.
"""

import numpy as np

from workbench.algorithms.jit import inlined, kernel

_SPECK = 0.04  # a loop shorter than this share of the outline is noise
_LEAST_HOLE_POINTS = 3
_TINY = 1e-9  # the least length that is divided by


@inlined
def _crossing(grey: np.ndarray, level: float, edge: int) -> tuple[float, float]:
    """The (row, column) at which the grey level is crossed along an edge between two pixels.

    Edge 2p joins padded pixel p to its right neighbour, and 2p + 1 joins it to the one below.
    """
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
    """Find the loops by marching squares, and return how many there are.

    Loop k is left in points[starts[k]:starts[k + 1]]. `grey` is room for the padded picture.
    `onward` gives, for each edge that a contour crosses, the next that it crosses; it is all -1
    before and after.
    """
    rows, columns = picture.shape
    darkest = 0
    for row in range(rows):
        for column in range(columns):
            grey[row + 1, column + 1] = picture[row, column]
            darkest = max(darkest, picture[row, column])
    level = int(share * darkest) + 0.5
    stride = columns + 2
    for row in range(rows + 1):
        for column in range(columns + 1):
            # Corners anticlockwise from the top left; side k runs from corner k to the next.
            code = (
                (grey[row, column] > level)
                | (grey[row + 1, column] > level) << 1
                | (grey[row + 1, column + 1] > level) << 2
                | (grey[row, column + 1] > level) << 3
            )
            if code == 0b0000 or code == 0b1111:
                continue
            at = 2 * (row * stride + column)
            sides = (at + 1, at + 2 * stride, at + 3, at)  # as edges: left, bottom, right, top
            ring = code | (code << 4)  # the corners twice over, to read past the last
            for side in range(4):
                # A contour enters by a side that runs from ink to paper, and leaves by the next
                # side that ends in ink.
                if (ring >> side) & 0b11 == 0b01:
                    leaving = side + 1
                    while not (ring >> (leaving + 1)) & 1:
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
            onward[edge] = -1
            edge = following
            used += 1
        count += 1
        starts[count] = used
    return count


@inlined
def _measure(loop: np.ndarray, lean: float) -> tuple[float, float, int]:
    """Length, signed area (negative for a hole), and the point furthest to the top left."""
    length = area = 0.0
    start = 0
    for k in range(len(loop)):
        y, x = loop[k, 0], loop[k, 1]
        last_y, last_x = loop[k - 1, 0], loop[k - 1, 1]
        length += np.sqrt((y - last_y) ** 2 + (x - last_x) ** 2)
        area += (last_y * x - last_x * y) / 2
        if y + lean * x < loop[start, 0] + lean * loop[start, 1]:
            start = k
    return length, area, start


@inlined
def _insert(
    tour: np.ndarray, used: int, at: int, loop: np.ndarray, entry: int, part: int, count: int
) -> int:
    """Put `count` points of a loop, from its point `entry` on, before tour[at].

    The tour is [point, (row, column, part)], with `used` points so far. Returns the new number.
    """
    for k in range(used - 1, at - 1, -1):
        for field in range(3):
            tour[k + count, field] = tour[k, field]
    for k in range(count):
        source = (entry + k) % len(loop)
        tour[at + k, 0] = loop[source, 0]
        tour[at + k, 1] = loop[source, 1]
        tour[at + k, 2] = part
    return used + count


@inlined
def _bridge(tour: np.ndarray, used: int, loop: np.ndarray) -> tuple[int, int]:
    """The point of the tour and the point of the loop that are closest to each other."""
    best = np.inf
    at = entry = 0
    for k in range(used):
        for other in range(len(loop)):
            gap = (tour[k, 0] - loop[other, 0]) ** 2 + (tour[k, 1] - loop[other, 1]) ** 2
            if gap < best:
                best = gap
                at = k
                entry = other
    return at, entry


@inlined
def _resample(tour: np.ndarray, first: int, out: np.ndarray) -> None:
    """Fill `out` with points at equal steps round a closed tour, from its point `first`.

    Each is (row, column, row tangent, column tangent, part).
    """
    count = len(out)
    size = len(tour)
    length = _measure(tour, 0.0)[0]
    step = length / max(count, 1)
    walked = 0.0
    made = 0
    for k in range(size):
        here = (first + k) % size
        there = (first + k + 1) % size
        rise = tour[there, 0] - tour[here, 0]
        run = tour[there, 1] - tour[here, 1]
        gap = np.sqrt(rise * rise + run * run)
        is_last = k == size - 1  # it takes any points that rounding has left over
        while made < count and (made * step < walked + gap or is_last):
            along = (made * step - walked) / max(gap, _TINY)
            out[made, 0] = tour[here, 0] + along * rise
            out[made, 1] = tour[here, 1] + along * run
            out[made, 4] = tour[here, 2]
            made += 1
        walked += gap
    for k in range(count):
        rise = out[(k + 1) % count, 0] - out[k - 1, 0]
        run = out[(k + 1) % count, 1] - out[k - 1, 1]
        norm = max(np.sqrt(rise * rise + run * run), _TINY)
        out[k, 2] = rise / norm
        out[k, 3] = run / norm


@kernel
def contour_tours(
    pictures: np.ndarray, count: int, level: float, strokes: bool, hole_share: float, lean: float
) -> np.ndarray:
    """A closed tour of `count` points round each uint8 picture; all NaN for a blank one.

    The result is [picture, point, (row, column, row tangent, column tangent, part)].

    The tour starts on the longest outline, which is part 0, where row + `lean` × column is least.
    With `strokes`, it detours round each detached stroke at the narrowest gap, as if the pen had
    joined them. Holes follow from top to bottom as negative parts, with `hole_share` times the
    outline's points per unit of length. `level` is the contour's height as a share of the darkest
    ink.
    """
    size = (pictures.shape[1] + 2) * (pictures.shape[2] + 2)
    grey = np.zeros((pictures.shape[1] + 2, pictures.shape[2] + 2), np.float32)
    onward = np.full(2 * size, -1, np.int64)
    points = np.empty((2 * size, 3))
    tour = np.empty((3 * size, 3))
    # For each loop: where it is in `points`, and what `_measure` says of it.
    starts = np.empty(size, np.int64)
    lengths = np.empty(size)
    areas = np.empty(size)
    top_lefts = np.empty(size, np.int64)
    out = np.full((len(pictures), count, 5), np.nan, np.float32)
    for index, picture in enumerate(pictures):
        loops = _trace(picture, level, grey, onward, points, starts)
        if not loops:
            continue
        main = -1
        for k in range(loops):
            lengths[k], areas[k], top_lefts[k] = _measure(points[starts[k] : starts[k + 1]], lean)
            if areas[k] > 0 and (main < 0 or lengths[k] > lengths[main]):
                main = k

        # Join the detached strokes to the main outline, and measure the holes.
        outline = points[starts[main] : starts[main + 1]]
        used = _insert(tour, used=0, at=0, loop=outline, entry=0, part=0, count=len(outline))
        part = 0
        hole_length = 0.0
        for k in range(loops):
            if k == main or lengths[k] < _SPECK * lengths[main]:
                areas[k] = 0  # so that a speck is not taken for a hole below
            elif areas[k] < 0:
                hole_length += hole_share * lengths[k]
            elif strokes:
                loop = points[starts[k] : starts[k + 1]]
                part += 1
                at, entry = _bridge(tour, used, loop)
                # Repeat the tour's point, and go once round the loop between the two copies.
                used = _insert(tour, used, at, tour[at : at + 1], 0, int(tour[at, 2]), 1)
                used = _insert(tour, used, at + 1, loop, entry, part, len(loop) + 1)

        # The holes take their points from the end, and leave at least a third to the outline.
        length, _, first = _measure(tour[:used], lean)
        density = count / (length + hole_length)
        end = count
        for k in range(loops - 1, -1, -1):
            hole_points = max(_LEAST_HOLE_POINTS, round(density * hole_share * lengths[k]))
            is_wanted_hole = areas[k] < 0 and hole_share > 0
            if is_wanted_hole and end - hole_points >= count // 3:
                loop = points[starts[k] : starts[k + 1]]
                part += 1
                loop[:, 2] = -part
                _resample(loop, top_lefts[k], out[index, end - hole_points : end])
                end -= hole_points
        _resample(tour[:used], first, out[index, :end])
    return out
