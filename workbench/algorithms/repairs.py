"""Small changes to a picture of one glyph: parts dropped, breaks bridged, loops opened, turns."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from workbench.algorithms.normalise import stroke_width
from workbench.algorithms.thinning import skeleton

_INK_LEVEL = 0.4  # of the darkest ink
_MOST_PARTS = 6
_MOST_ENDS = 16
_MOST_BRIDGES = 14
_SWERVES = np.radians([0, -40, 40])  # from an end's own direction
_BULGE = 0.2  # of a bent bridge's length, where both ends point to one side
_LONGEST_BRIDGE = 0.7  # of the glyph's longer side
_MOST_HOLES = 3
_CUTS_A_HOLE = 5
_SECTORS = 8
_CUT_WIDTH = 1.2  # strokes
_HEADING_REACH = 2  # an end's direction is taken from the ink within so many strokes of it
_STRAIGHT = np.zeros(2)
_CORNERS = 5  # of the polygon that stands for a bent line


class Segment(NamedTuple):
    """Its ends are (row, column). `bulge` moves its middle aside."""

    start: np.ndarray
    stop: np.ndarray
    bulge: np.ndarray = _STRAIGHT

    @property
    def middle(self) -> np.ndarray:
        return (self.start + self.stop) / 2 + self.bulge

    def points(self, count: int) -> np.ndarray:
        along = np.linspace(0, 1, count)[:, None]
        return self.start + along * (self.stop - self.start) + 4 * along * (1 - along) * self.bulge

    @property
    def length(self) -> float:
        return float(np.hypot(*(self.stop - self.start)))


class Strokes:
    """One picture's ink, and the places at which it could be repaired."""

    def __init__(self, picture: np.ndarray) -> None:
        self.picture = np.ascontiguousarray(picture)
        self.mask = self.picture > int(_INK_LEVEL * picture.max())
        self.size = max(cv2.boundingRect(self.mask.view(np.uint8))[2:])

    @cached_property
    def width(self) -> float:
        return max(stroke_width(self.mask), 1.0)

    @cached_property
    def parts(self) -> list[np.ndarray]:
        """A mask for each of the largest parts, the largest first."""
        return _regions(self.mask, 8)[:_MOST_PARTS]

    def without(self, part: np.ndarray) -> np.ndarray:
        """The picture with some ink erased, and with it the faint rim that is nearest to it."""
        goes = _distance_to(part) < _distance_to(self.mask & ~part)
        return np.where(goes, 0, self.picture).astype(np.uint8)

    def joined(self, bridges: list[Segment]) -> np.ndarray:
        cover = self._cover(bridges, self.width)
        return np.maximum(self.picture, cover * self.picture.max()).astype(np.uint8)

    def cut(self, segment: Segment) -> np.ndarray:
        cover = self._cover([segment], _CUT_WIDTH * self.width + 1)
        return (self.picture * (1 - cover)).astype(np.uint8)

    def bridges(self) -> list[Segment]:
        """Short lines over paper, from a stroke's end, over a bay or between parts.

        The shortest first."""
        ends = [(end, self._heading_of(end)) for end in self._ends()]
        lines = [line for end, heading in ends for line in self._carried_on(end, heading)]
        for (start, ours), (stop, theirs) in combinations(ends, 2):
            straight = Segment(start, stop)
            lines += [
                straight,
                Segment(start, stop, _BULGE * straight.length * (ours + theirs) / 2),
            ]
        lines += self._mouths()
        lines += [_narrowest(*pair) for pair in combinations(self.parts, 2)]
        kept: list[Segment] = []
        for line in sorted(lines, key=lambda line: line.length):
            if line.length > _LONGEST_BRIDGE * self.size or len(kept) == _MOST_BRIDGES:
                break
            is_new = all(_apart(line, other) > self.width / 2 for other in kept)
            if is_new and self._crosses_one_gap(line):
                kept.append(line)
        return kept

    def together(self, bridges: list[Segment]) -> list[list[Segment]]:
        """The shortest two, three and four bridges that lie at different places."""
        apart: list[Segment] = []
        for line in bridges:
            gaps = [np.hypot(*(line.middle - other.middle)) for other in apart]
            if min(gaps, default=np.inf) > 1.5 * self.width:
                apart.append(line)
        return [apart[:count] for count in range(2, min(len(apart), 4) + 1)]

    def cuts(self) -> list[Segment]:
        """Lines through the walls of the holes, where they are thinnest."""
        paper = np.pad(~self.mask, 1, constant_values=True)
        holes = [region for region in _regions(paper, 4) if not region[0, 0]]
        lines = [line for hole in holes[:_MOST_HOLES] for line in _ways_out(hole, paper & ~hole)]
        return [Segment(line.start - 1, line.stop - 1) for line in lines]

    def paper_under(self, line: Segment) -> int:
        """About how many pixels of paper a line crosses."""
        return int(np.count_nonzero(~self._inked_along(line)))

    def _crosses_one_gap(self, line: Segment) -> bool:
        return np.count_nonzero(np.diff(self._inked_along(line), prepend=True, append=True)) == 2

    def _inked_along(self, line: Segment) -> np.ndarray:
        points = np.rint(line.points(int(line.length) + 2)).astype(int)
        rows, columns = points.clip(0, np.array(self.mask.shape) - 1).T
        return self.mask[rows, columns]

    def _ends(self) -> np.ndarray:
        thin = skeleton(self.mask).astype(np.uint8)
        around = cv2.boxFilter(thin, -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
        return np.argwhere((thin > 0) & (around <= 2))[:_MOST_ENDS].astype(np.float64)

    def _heading_of(self, end: np.ndarray) -> np.ndarray:
        """A unit vector; or zero, for a dot."""
        own = next((part for part in self.parts if part[tuple(end.astype(int))]), self.mask)
        offsets = np.argwhere(own) - end
        heading = -offsets[np.hypot(*offsets.T) <= _HEADING_REACH * self.width + 1].mean(0)
        return heading / (np.hypot(*heading) or 1)

    def _carried_on(self, end: np.ndarray, heading: np.ndarray) -> Iterator[Segment]:
        """From an end, on over paper to the next ink, if there is any."""
        steps = np.arange(_LONGEST_BRIDGE * self.size)[:, None]
        for angle in np.arctan2(*heading) + _SWERVES:
            points = np.rint(end + steps * (np.sin(angle), np.cos(angle))).astype(int)
            points = points[((points >= 0) & (points < self.mask.shape)).all(1)]
            inked = self.mask[tuple(points.T)]
            landings = np.flatnonzero(inked[1:] & ~inked[:-1]) + 1
            if len(landings):
                yield Segment(end, points[landings[0]].astype(np.float64))

    def _mouths(self) -> Iterator[Segment]:
        """Across each deep bay of the largest part. A thick stump has no end in the skeleton."""
        largest = self.parts[0].view(np.uint8)
        (outline,), _ = cv2.findContours(largest, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        points = outline[:, 0, ::-1].astype(np.float64)
        hull = np.sort(cv2.convexHull(outline, returnPoints=False).ravel())
        for first, last in pairwise([*hull, hull[0] + len(points)]):
            shore = points.take(np.arange(first, last + 1), axis=0, mode="wrap")
            mouth = Segment(shore[0], shore[-1])
            inward = (mouth.stop - mouth.start)[::-1] * (1, -1) / (mouth.length or 1)
            depths = (shore - mouth.start) @ inward
            deepest = depths[np.abs(depths).argmax()]
            if abs(deepest) > self.width:
                inset = np.sign(deepest) * inward * (self.width - 1) / 2
                yield Segment(mouth.start + inset, mouth.stop + inset)

    def _cover(self, lines: list[Segment], width: float) -> np.ndarray:
        """From 0 to 1: how far a round pen that draws these lines covers each pixel."""
        rows, columns = np.ogrid[: self.mask.shape[0], : self.mask.shape[1]]
        cover = np.zeros(self.mask.shape)
        corners = [line.points(_CORNERS if line.bulge.any() else 2) for line in lines]
        for start, stop in (pair for points in corners for pair in pairwise(points)):
            rise, run = stop - start
            down = rows - start[0]
            across = columns - start[1]
            along = ((down * rise + across * run) / max(rise**2 + run**2, 1e-9)).clip(0, 1)
            away = np.hypot(down - along * rise, across - along * run)
            cover = np.maximum(cover, (width / 2 + 0.5 - away).clip(0, 1))
        return cover


def tidied(picture: np.ndarray, mend: float, strays: float) -> np.ndarray:
    """With near parts joined, and then small ones erased.

    `mend` is the widest gap, as a share of the glyph's size. `strays` is a share of its ink.
    """
    strokes = Strokes(picture)
    if len(strokes.parts) < 2:
        return picture
    gaps = [_narrowest(*pair) for pair in combinations(strokes.parts, 2)] if mend else []
    if bridges := [gap for gap in gaps if gap.length <= mend * strokes.size]:
        strokes = Strokes(strokes.joined(bridges))
    least = strays * strokes.mask.sum()
    kept = [strokes.parts[0], *(part for part in strokes.parts if part.sum() >= least)]
    small = strokes.mask & ~np.any(kept, axis=0)
    return strokes.without(small) if strays and small.any() else strokes.picture


def posed(
    picture: np.ndarray, degrees: float = 0, slant: float = 0, width: float = 1
) -> np.ndarray:
    """Turned clockwise, with its top leant right by `slant` columns a row, and `width` times as wide.

    The picture keeps its shape. Ink that would leave it is moved or shrunk to fit.
    """
    cosine = np.cos(np.radians(degrees))
    sine = np.sin(np.radians(degrees))
    linear = np.array([[cosine, -sine], [sine, cosine]]) @ np.array([[width, -slant], [0, 1]])
    points = np.argwhere(picture > picture.max() // 8)[:, ::-1]
    centre = points.mean(0)
    moved = (points - centre) @ linear.T
    last = np.array(picture.shape[::-1]) - 1
    scale = min(1.0, *(np.maximum(last, 1) / np.maximum(np.ptp(moved, axis=0), 1)))
    target = np.clip(centre, -scale * moved.min(0), last - scale * moved.max(0))
    affine = np.column_stack([scale * linear, target - scale * linear @ centre])
    return cv2.warpAffine(picture, affine, picture.shape[::-1], flags=cv2.INTER_CUBIC)


def _regions(mask: np.ndarray, connectivity: int) -> list[np.ndarray]:
    """Masks of the largest connected regions, the largest first."""
    count, numbers = cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)
    if count == 2:
        return [mask]
    areas = np.bincount(numbers.ravel())[1:]
    largest = np.argsort(-areas, kind="stable")[: _MOST_PARTS + 1] + 1
    return [numbers == number for number in largest]


def _distance_to(mask: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5)


def _nearest_in(mask: np.ndarray, point: np.ndarray) -> np.ndarray:
    points = np.argwhere(mask)
    return points[np.square(points - point).sum(1).argmin()].astype(np.float64)


def _narrowest(one: np.ndarray, other: np.ndarray) -> Segment:
    start = np.argwhere(one)[_distance_to(other)[one].argmin()].astype(np.float64)
    return Segment(start, _nearest_in(other, start))


def _apart(one: Segment, other: Segment) -> float:
    """How far the ends and the middle of one line must move to make it the other."""
    ours = np.array([one.start, one.middle, one.stop])
    theirs = np.array([other.start, other.middle, other.stop])
    return min(np.abs(ours - theirs).max(), np.abs(ours - theirs[::-1]).max())


def _ways_out(hole: np.ndarray, beyond: np.ndarray) -> list[Segment]:
    """The shortest line out of the hole in each direction, for the directions where it is least."""
    rim = np.argwhere(beyond & (_distance_to(~beyond) < 2))
    centre = np.argwhere(hole).mean(0)
    angles = np.arctan2(*(rim - centre).T)
    sectors = np.rint(angles / (2 * np.pi) * _SECTORS).astype(int) % _SECTORS
    thickness = _distance_to(hole)[tuple(rim.T)]
    lines = []
    for sector in np.unique(sectors):
        outside = rim[sectors == sector][thickness[sectors == sector].argmin()].astype(np.float64)
        lines.append(Segment(_nearest_in(hole, outside), outside))
    return sorted(lines, key=lambda line: line.length)[:_CUTS_A_HOLE]
