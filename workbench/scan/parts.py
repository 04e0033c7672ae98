"""Thresholding a page into connected parts, and joining those of one glyph."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from workbench.algorithms.normalise import stroke_width
from workbench.core import limits
from workbench.core.page import ScanSettings

_SHARPENING = 2.0
_LEAST_DEPTH = 14  # of 255: anything paler is a stain


@dataclass(frozen=True, eq=False)
class Part:
    """Some ink (uint8, tightly cropped) and where its top left corner lies."""

    x: int
    y: int
    ink: np.ndarray

    @classmethod
    def cropped(cls, x: int, y: int, ink: np.ndarray) -> "Part | None":
        left, top, wide, tall = cv2.boundingRect(ink)
        return cls(x + left, y + top, ink[top : top + tall, left : left + wide]) if wide else None

    @property
    def tall(self) -> int:
        return self.ink.shape[0]

    @property
    def wide(self) -> int:
        return self.ink.shape[1]

    @property
    def size(self) -> int:
        return max(self.ink.shape)

    @property
    def bounds(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.x + self.wide, self.y + self.tall

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.ink > 110))

    @cached_property
    def pen(self) -> float:
        return stroke_width(self.ink > 110)

    @cached_property
    def _rim(self) -> np.ndarray:
        points = np.concatenate(
            cv2.findContours(self.ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
        )[:, 0]
        return points[:: 1 + len(points) // 120] + np.array([self.x, self.y])

    def gap_to(self, other: "Part") -> float:
        return float(np.sqrt(np.square(self._rim[:, None] - other._rim).sum(2).min()))


def united(parts: Sequence[Part]) -> Part:
    bounds = np.array([part.bounds for part in parts])
    (x, y), (right, bottom) = bounds[:, :2].min(0).tolist(), bounds[:, 2:].max(0).tolist()
    ink = np.zeros((bottom - y, right - x), np.uint8)
    for part in parts:
        window = ink[part.y - y : part.y - y + part.tall, part.x - x : part.x - x + part.wide]
        np.maximum(window, part.ink, out=window)
    return Part(x, y, ink)


def threshold(
    depth: np.ndarray, noise: float, stroke: float, settings: ScanSettings
) -> tuple[np.ndarray, list[Part]]:
    """The page's ink at full contrast, pale and dark pens alike, and its connected parts."""
    reach = max(4, round(stroke / 2))
    coarse = cv2.dilate(depth, np.ones((4, 4), np.uint8))[::4, ::4]
    coarse = cv2.blur(cv2.dilate(coarse, np.ones((reach // 2 + 3,) * 2, np.uint8)), (3, 3))
    nearby = cv2.resize(coarse, depth.shape[::-1], interpolation=cv2.INTER_LINEAR)
    inked = depth[depth > max(_LEAST_DEPTH, 6 * noise)]
    if len(inked) < 8:
        return np.zeros_like(depth), []
    dark = inked[inked >= cv2.threshold(inked, 0, 1, cv2.THRESH_OTSU)[0]]
    page_ink = float(np.percentile(dark, 75))
    floor = max(3.5 * noise, 0.5 * settings.faintest * page_ink)
    level = cv2.max(cv2.convertScaleAbs(nearby, alpha=settings.threshold), floor)
    plain, depth = depth, _sharpened(depth, level)
    count, numbers, stats, _ = cv2.connectedComponentsWithStats(
        cv2.compare(depth, level, cv2.CMP_GT)
    )
    strong = np.bincount(
        numbers[plain > max(_LEAST_DEPTH, 6 * noise, settings.faintest * page_ink)], None, count
    )
    kept = (
        np.flatnonzero((strong[1:] >= np.maximum(2, 0.1 * stats[1:, 4])) & (stats[1:, 4] >= 4)) + 1
    )
    limits.require_within(len(kept), limits.MARKS, "marks on one page")
    plane, parts = np.zeros_like(depth), []
    for number in kept.tolist():
        x, y, wide, tall = stats[number, :4].tolist()
        window = np.s_[y : y + tall, x : x + wide]
        ink = _unclogged(depth[window] * (numbers[window] == number), level[window])
        plane[window] |= ink
        parts.append(Part(x, y, ink))
    return plane, parts


def _unclogged(depth: np.ndarray, level: np.ndarray) -> np.ndarray:
    """One part's ink. Blur fattens strokes until loops close, so a fat part gets a higher threshold.

    The threshold becomes grey 120, so that edges keep their sub-pixel place.
    """
    ink = cv2.divide(depth, level, scale=120)
    for rise in (1.3, 1.6, 1.9):
        if len(ink) < 12 or stroke_width(ink > 110) < 0.17 * len(ink):
            break
        leaner = cv2.divide(depth, level, scale=120 / rise)
        areas = cv2.connectedComponentsWithStats((leaner > 110).view(np.uint8))[2][1:]
        if (
            not len(areas)
            or areas[:, 3].max() < 0.8 * len(ink)
            or areas[:, 4].max() < 0.95 * areas[:, 4].sum()
        ):
            break
        ink = np.where(leaner > 100, leaner, 0).astype(np.uint8)
    return ink


def _sharpened(depth: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Unsharp masking at the pen's scale. It lifts pale hairlines and opens blurred loops."""
    sigma = min(max(0.5 * stroke_width(depth > level), 1.5), 8)
    sharp = cv2.addWeighted(
        depth, 1 + _SHARPENING, cv2.GaussianBlur(depth, (0, 0), sigma), -_SHARPENING, 0
    )
    return cv2.min(sharp, cv2.convertScaleAbs(depth, alpha=1.8))


def usual_size(parts: Sequence[Part]) -> float:
    """The height of the typical glyph. Weighing by size keeps specks from outvoting glyphs."""
    heights = np.sort([part.tall for part in parts])
    weights = np.minimum(heights, 4 * np.percentile(heights, 90)).cumsum()
    return float(heights[np.searchsorted(weights, weights[-1] / 2)])


def neighbouring(parts: Sequence[Part], share: float) -> list[tuple[int, int]]:
    """Pairs whose boxes lie within that share of the larger one's size."""
    bounds = np.array([part.bounds for part in parts]).reshape(-1, 4)
    reach = share * np.array([part.size for part in parts])
    order = np.argsort(bounds[:, 1] - reach)
    tops, pairs = (bounds[:, 1] - reach)[order], []
    for place, a in enumerate(order.tolist()):
        others = order[place + 1 : np.searchsorted(tops, bounds[a, 3] + reach[a], "right")]
        gaps = np.maximum(
            bounds[others, :2] - bounds[a, 2:], bounds[a, :2] - bounds[others, 2:]
        ).max(1)
        pairs += [(a, b) for b in others[gaps <= np.maximum(reach[a], reach[others])].tolist()]
    return pairs


def joined(parts: list[Part], settings: ScanSettings) -> list[Part]:
    """Join, nearest first, the parts whose shape alone says that they are one glyph."""
    while len(parts) > 1:
        usual = usual_size(parts)
        crowded = sum(part.tall > 0.6 * usual for part in parts) >= 4
        candidates = sorted(
            (gap, a, b)
            for a, b in neighbouring(parts, 1.5 * settings.join)
            if (gap := _joining_gap(parts[a], parts[b], usual if crowded else np.inf))
            <= settings.join
        )
        used: set[int] = set()
        unions = []
        for _, a, b in candidates:
            if not used & {a, b}:
                used |= {a, b}
                unions.append(united([parts[a], parts[b]]))
        if not unions:
            break
        parts = [part for k, part in enumerate(parts) if k not in used] + unions
    return parts


def _joining_gap(a: Part, b: Part, usual: float) -> float:
    """The gap as a share of the joined glyph's size; infinite if they cannot be one glyph."""
    big, small = (a, b) if a.size >= b.size else (b, a)
    wide = max(a.x + a.wide, b.x + b.wide) - min(a.x, b.x)
    tall = max(a.y + a.tall, b.y + b.tall) - min(a.y, b.y)
    shared_columns = (a.wide + b.wide - wide) / min(a.wide, b.wide)
    shared_rows = (a.tall + b.tall - tall) / min(a.tall, b.tall)
    highest = max(a.tall, b.tall)
    if (
        tall > 1.4 * max(usual, highest)
        or wide > max(1.3 * tall, 1.1 * big.wide)
        or small.area < 0.4 * big.pen**2
    ):
        return np.inf
    stacked = shared_columns > 0.45 and shared_rows < 0.6
    fragment = min(a.tall, b.tall) < 0.5 * highest or small.size < 0.3 * big.size
    if stacked and not fragment:  # two halves, unless they are glyphs of neighbouring lines
        return 2 * a.gap_to(b) / tall
    if fragment and shared_columns > 0.45:
        return (
            a.gap_to(b)
            / max(tall, wide)
            * (1 if small.size > 1.5 * big.pen or big.tall < 0.5 * big.wide else 2)
        )
    if fragment and small.size > 2 * big.pen:
        return 1.6 * a.gap_to(b) / tall
    return np.inf


def without_dust(parts: list[Part], settings: ScanSettings) -> list[Part]:
    """Less what is too small to be even a piece of a glyph."""
    least = max(7, settings.speck * usual_size(parts)) if parts else 0
    return [part for part in parts if part.size >= least]


def is_punctuation(part: Part, usual: float) -> bool:
    """A dot or a dash, beside glyphs of the usual height."""
    dot = part.size < min(3 * part.pen, 0.5 * usual)
    return dot or part.tall < 0.35 * min(part.wide, usual)
