"""From what the network saw to single glyphs: each bit of ink goes to the centre that it points at."""

from dataclasses import dataclass, field

import numpy as np

from workbench.algorithms.jit import kernel
from workbench.scan.network import Sight
from workbench.scan.sorts import PLANE_STEP, SORT_STEP

INK_LEVEL = 90  # paler ink is a glyph's soft edge
_LEAST_INK = 16  # paler ink is none
_PEAK_REACH = 0.14  # of the text's size: a centre is the highest point this far round
_VOTE_REACH = 0.45  # of the text's size: ink that points further from any centre belongs to none
_STRAY_REACH = 1.0  # of the text's size: such ink is held against a glyph this far away
_EVEN_PEAK = 0.42  # at this height, a peak is a glyph as often as not
_PEAK_SOFTNESS = 0.07
_TELLING_STRAY = 0.4
_STOUT = 0.5
_BLOT_CHANCE = 0.3
_ADOPTED_CELLS = 10  # how far along a stroke a glyph takes ink that has no owner
_NOBODY = -1


@dataclass(frozen=True, eq=False)
class Found:
    """A glyph as one level of the page shows it. Lengths are in that level's pixels."""

    left: int
    top: int
    ink: np.ndarray = field(repr=False)
    scale: float  # the level's pixels for one of the page's
    size: float  # of its text
    peak: float  # how surely a glyph has its centre here
    stray: float  # the ink near it that belongs to no glyph, as a share of its own
    darkness: float  # by what share its ink is darker than the paper
    sorts: np.ndarray = field(repr=False)

    @property
    def whole(self) -> float:
        """The chance that it is one whole glyph. Ink that nothing accounts for lowers it."""
        is_there = 1 / (1 + np.exp((_EVEN_PEAK - self.peak) / _PEAK_SOFTNESS))
        is_accounted_for = np.exp(-((self.stray / _TELLING_STRAY) ** 2))
        return float(is_there * is_accounted_for * (_BLOT_CHANCE if self._is_blot else 1))

    @property
    def _is_blot(self) -> bool:
        """Whether it is solid, and too stout for a stroke or a point."""
        tall, wide = self.ink.shape
        is_stout = min(tall, wide) > _STOUT * max(self.size, tall, wide)
        middle = self.ink[tall // 4 : tall - tall // 4, wide // 4 : wide - wide // 4]
        return is_stout and bool(middle.min() >= INK_LEVEL)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom on the page."""
        tall, wide = self.ink.shape
        edges = (self.left, self.top, self.left + wide, self.top + tall)
        left, top, right, bottom = (edge / self.scale for edge in edges)
        return left, top, right, bottom


def crisp(ink: np.ndarray) -> np.ndarray:
    """Where the network is unsure, its ink is pale. Squaring keeps that from closing small gaps."""
    shares = ink / np.float32(max(ink.max(initial=0), 1))
    return (255 * shares * shares).astype(np.uint8)


def glyphs_in(
    sight: Sight, grey: np.ndarray, corner: tuple[int, int], scale: float, least_peak: float
) -> list[tuple[tuple[int, int], Found]]:
    """Each glyph's centre, and the glyph. `corner` is where the sight's own lies on its level."""
    peaks = _peaks(sight.centres, sight.sizes, least_peak)
    rows, columns = (peaks * PLANE_STEP // SORT_STEP).T
    sizes = sight.sizes[rows, columns]
    nearest, distances = _nearest_peaks(peaks, sizes, sight.centres.shape)
    owners = _owners(sight.ink, sight.offsets, nearest, distances)
    strays = _stray_shares(sight.ink, owners, nearest, len(peaks))
    _adopt_touching(sight.ink, owners)
    bounds = _bounds(sight.ink, owners, len(peaks))
    found = []
    for number, (left, top, right, bottom) in enumerate(bounds.tolist()):
        if right <= left:
            continue
        ink, darkness = _own_ink(sight.ink, grey, owners, number, left, top, right, bottom)
        row, column = peaks[number].tolist()
        glyph = Found(
            left=corner[0] + left,
            top=corner[1] + top,
            ink=ink,
            scale=scale,
            size=float(sizes[number]),
            peak=float(sight.centres[row, column]),
            stray=float(strays[number]),
            darkness=darkness,
            sorts=sight.sorts[:, rows[number], columns[number]],
        )
        found.append(((corner[0] + column * PLANE_STEP, corner[1] + row * PLANE_STEP), glyph))
    return found


@kernel
def _peaks(centres: np.ndarray, sizes: np.ndarray, least: float) -> np.ndarray:
    """[peak, (row, column)]. Of two equal neighbours, the first counts."""
    is_peak = np.zeros(centres.shape, np.bool_)
    for row, column in zip(*np.nonzero(centres >= least)):
        size = sizes[row * PLANE_STEP // SORT_STEP, column * PLANE_STEP // SORT_STEP]
        reach = max(1, int(_PEAK_REACH * size / PLANE_STEP))
        is_peak[row, column] = True
        for i in range(max(row - reach, 0), min(row + reach + 1, centres.shape[0])):
            for j in range(max(column - reach, 0), min(column + reach + 1, centres.shape[1])):
                is_equal_peak = is_peak[i, j] and (i != row or j != column)
                if centres[i, j] > centres[row, column] or is_equal_peak:
                    is_peak[row, column] = False
    return np.argwhere(is_peak)


@kernel
def _nearest_peaks(
    peaks: np.ndarray, sizes: np.ndarray, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Planes of the nearest peak in reach, and of its distance as a share of its text's size."""
    nearest = np.full(shape, _NOBODY, np.int32)
    distances = np.full(shape, _STRAY_REACH, np.float32)
    for number, (row, column) in enumerate(peaks):
        unit = sizes[number] / PLANE_STEP
        reach = int(_STRAY_REACH * unit)
        for i in range(max(row - reach, 0), min(row + reach + 1, shape[0])):
            for j in range(max(column - reach, 0), min(column + reach + 1, shape[1])):
                distance = np.sqrt((i - row) ** 2 + (j - column) ** 2) / unit
                if distance < distances[i, j]:
                    distances[i, j] = distance
                    nearest[i, j] = number
    return nearest, distances


@kernel
def _owners(
    ink: np.ndarray, offsets: np.ndarray, nearest: np.ndarray, distances: np.ndarray
) -> np.ndarray:
    owners = np.full(nearest.shape, _NOBODY, np.int32)
    for row in range(ink.shape[0]):
        for column in range(ink.shape[1]):
            if ink[row, column] < _LEAST_INK:
                continue
            i = row // PLANE_STEP
            j = column // PLANE_STEP
            voted_row = min(max(round(i + offsets[1, i, j] / PLANE_STEP), 0), nearest.shape[0] - 1)
            voted = min(max(round(j + offsets[0, i, j] / PLANE_STEP), 0), nearest.shape[1] - 1)
            if distances[voted_row, voted] < _VOTE_REACH:
                owners[i, j] = nearest[voted_row, voted]
    return owners


@kernel
def _stray_shares(
    ink: np.ndarray, owners: np.ndarray, nearest: np.ndarray, count: int
) -> np.ndarray:
    """For each glyph, the ink near it that has no owner, as a share of its own."""
    own = np.ones(count)
    stray = np.zeros(count)
    for row, column in zip(*np.nonzero(ink >= INK_LEVEL)):
        owner = owners[row // PLANE_STEP, column // PLANE_STEP]
        neighbour = nearest[row // PLANE_STEP, column // PLANE_STEP]
        if owner != _NOBODY:
            own[owner] += 1
        elif neighbour != _NOBODY:
            stray[neighbour] += 1
    return stray / own


@kernel
def _adopt_touching(ink: np.ndarray, owners: np.ndarray) -> None:
    """Ink without an owner goes to a glyph that it touches, as the far end of a long tail should."""
    is_inked = np.zeros(owners.shape, np.bool_)
    for row, column in zip(*np.nonzero(ink >= INK_LEVEL)):
        is_inked[row // PLANE_STEP, column // PLANE_STEP] = True
    waiting = list(zip(*np.nonzero(is_inked & (owners != _NOBODY))))
    for _ in range(_ADOPTED_CELLS):
        reached = waiting[:0]
        for row, column in waiting:
            for i in range(max(row - 1, 0), min(row + 2, owners.shape[0])):
                for j in range(max(column - 1, 0), min(column + 2, owners.shape[1])):
                    if is_inked[i, j] and owners[i, j] == _NOBODY:
                        owners[i, j] = owners[row, column]
                        reached.append((i, j))
        waiting = reached


@kernel
def _bounds(ink: np.ndarray, owners: np.ndarray, count: int) -> np.ndarray:
    """[glyph, (left, top, right, bottom)]"""
    bounds = np.zeros((count, 4), np.int64)
    bounds[:, :2] = ink.size
    for row, column in zip(*np.nonzero(ink >= INK_LEVEL)):
        owner = owners[row // PLANE_STEP, column // PLANE_STEP]
        if owner != _NOBODY:
            bounds[owner, 0] = min(bounds[owner, 0], column)
            bounds[owner, 1] = min(bounds[owner, 1], row)
            bounds[owner, 2] = max(bounds[owner, 2], column + 1)
            bounds[owner, 3] = max(bounds[owner, 3], row + 1)
    return bounds


@kernel
def _own_ink(
    ink: np.ndarray,
    grey: np.ndarray,
    owners: np.ndarray,
    number: int,
    left: int,
    top: int,
    right: int,
    bottom: int,
) -> tuple[np.ndarray, float]:
    """A glyph's ink within its bounds, and by what share that is darker than the paper round it."""
    own = np.zeros((bottom - top, right - left), np.uint8)
    mass = 0.0
    shade = 0.0
    for row in range(top, bottom):
        for column in range(left, right):
            is_its_own = owners[row // PLANE_STEP, column // PLANE_STEP] == number
            if is_its_own and ink[row, column] >= _LEAST_INK:
                own[row - top, column - left] = ink[row, column]
                mass += ink[row, column]
                shade += float(ink[row, column]) * grey[row, column]
    paper = 0.0
    count = 0
    for row in range(max(top - 3, 0), min(bottom + 3, ink.shape[0])):
        for column in range(max(left - 3, 0), min(right + 3, ink.shape[1])):
            if ink[row, column] < _LEAST_INK:
                paper += grey[row, column]
                count += 1
    return own, 1 - (shade / mass) / max(paper / max(count, 1), 1)
