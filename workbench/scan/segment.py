"""The stages from a page's pixels to its glyphs, in order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from workbench.core.page import Box, Mark, ScanSettings
from workbench.core.progress import report
from workbench.scan import light
from workbench.scan.cells import Grid, by_cell, find_grid
from workbench.scan.cutting import Read, Reader, cut_apart, rejoined
from workbench.scan.layout import mapped, ordered, slope_of_text
from workbench.scan.parts import Part, is_punctuation, joined, threshold, usual_size, without_dust
from workbench.scan.ruling import find_ruling, without_ruling
from workbench.scan.sheet import find_sheet, inside_of, squaring

Score = Callable[[Sequence[np.ndarray]], list[tuple[str, float]]]
"""Ink pictures to a (text, confidence) for each."""

SCAN_STAGES = ("Page", "Sheet", "Even light", "Without ruling", "Ink", "Straightened")
_WORKING_PIXELS = 2_500_000
_MOST_WORKING_PIXELS = 20_000_000
_COMFORTABLE_GLYPH = 56
_SMALLEST_GLYPH = 17  # pixels; a page of smaller glyphs is looked at again, closer


@dataclass(frozen=True)
class Surface:
    """A page prepared for reading. Its planes are `scale` times the page's size."""

    scale: float
    sheet: np.ndarray  # 255 on the paper
    depth: np.ndarray
    unruled: np.ndarray
    ink: np.ndarray
    upright: np.ndarray  # the homography that straightens the planes
    parts: list[Part]
    grid: Grid | None

    def straightened(self, part: Part) -> np.ndarray:
        corners = np.array(
            [(0, 0), (part.wide, 0), (0, part.tall), (part.wide, part.tall)], np.float32
        )
        moved = cv2.perspectiveTransform(
            (corners + np.array([part.x, part.y], np.float32))[None], self.upright
        )[0]
        moved -= moved.min(0)
        if np.abs(moved - corners).max() < 0.04 * part.size:
            return np.pad(part.ink, 2)
        size = np.ceil(moved.max(0) + 4).astype(int).tolist()
        return cv2.warpPerspective(part.ink, cv2.getPerspectiveTransform(corners, moved + 2), size)

    def box_of(self, part: Part) -> Box:
        left, top = (int(edge / self.scale) for edge in part.bounds[:2])
        right, bottom = (int(edge / self.scale) for edge in part.bounds[2:])
        return left, top, max(1, right - left), max(1, bottom - top)

    def part_in(self, box: Box) -> Part | None:
        """The ink in a box that the user drew, even if it was too pale to be found."""
        left, top = (max(0, int(edge * self.scale)) for edge in box[:2])
        window = np.s_[
            top : int((box[1] + box[3]) * self.scale) + 1,
            left : int((box[0] + box[2]) * self.scale) + 1,
        ]
        ink, depth = self.ink[window], self.unruled[window]
        if not ink.any() and depth.max(initial=0) > 8:
            ink = (depth > depth.max() / 2) * np.uint8(255)
        return Part.cropped(left, top, np.ascontiguousarray(ink)) if ink.size else None

    def mark_in(self, box: Box) -> Mark:
        part = self.part_in(box)
        return (
            replace(self.mark_of(Read(part, "", 0)), box=box)
            if part
            else Mark(box, np.zeros((2, 2), np.uint8))
        )

    def mark_of(self, read: Read) -> Mark:
        part = read.part
        return Mark(
            self.box_of(part),
            self.straightened(part),
            read.text,
            read.confidence,
            cell=self.place_of(part),
        )

    def place_of(self, part: Part) -> tuple[int, int] | None:
        return self.grid.places.get(self.grid.cell_of(part)[0]) if self.grid else None

    def in_order(self, marks: Sequence[Mark]) -> list[Mark]:
        to_planes = np.diag([self.scale, self.scale, 1])
        return ordered(marks, np.linalg.inv(to_planes) @ self.upright @ to_planes)

    def picture(self, stage: str) -> np.ndarray:
        """One of SCAN_STAGES after the first, dark on white."""
        if stage == "Sheet":
            return cv2.min(255 - self.depth, cv2.max(self.sheet, 110))
        if stage == "Straightened":
            return 255 - self.straightened(Part(0, 0, self.ink))
        plane = {"Even light": self.depth, "Without ruling": self.unruled, "Ink": self.ink}[stage]
        return 255 - cv2.convertScaleAbs(plane, alpha=255 / max(int(plane.max()), 1))


def prepare(pixels: np.ndarray, settings: ScanSettings) -> Surface:
    """Every stage that needs no classifier."""
    area = pixels.shape[0] * pixels.shape[1]
    scale = min(1.0, (_WORKING_PIXELS / area) ** 0.5)
    surface = _prepare_at(pixels, scale, settings)
    size = usual_size(surface.parts) if surface.parts else np.inf
    # A small picture is cheap to enlarge, and smoothing then does less harm to its thin strokes.
    most = max(
        min(1.0, (_MOST_WORKING_PIXELS / area) ** 0.5), min(3.0, (_WORKING_PIXELS / area) ** 0.5)
    )
    closer = min(_COMFORTABLE_GLYPH / size * scale, most)
    if closer > 1.25 * scale and (size < _SMALLEST_GLYPH or scale == 1):
        return _prepare_at(
            pixels,
            closer if scale == 1 else min(closer, 2 * _SMALLEST_GLYPH / size * scale),
            settings,
        )
    return surface


def _prepare_at(pixels: np.ndarray, scale: float, settings: ScanSettings) -> Surface:
    report("Finding the glyphs")
    pixels = light.scaled(pixels, scale)
    light_ink = settings.ink == "light"
    if settings.ink == "auto":
        light_ink = light.has_light_ink(pixels, lambda small: find_sheet(small) is not None)
    grey = light.dark_on_light(pixels, light_ink)
    outline = find_sheet(grey) if settings.sheet else None
    sheet = np.full_like(grey, 255) if outline is None else inside_of(outline, grey.shape)
    stroke = (
        settings.widest_stroke * scale
        if settings.widest_stroke
        else 2.5 * light.widest_stroke(grey) + 6
    )
    depth, noise = light.flattened_light(grey, min(stroke, max(grey.shape)))
    depth &= sheet
    report()
    rules = find_ruling(depth, noise) if settings.ruling else []
    unruled = without_ruling(depth, rules)
    ink, parts = threshold(unruled, noise, stroke, settings)
    upright, slope = (
        np.eye(3),
        float(np.median([rule.slope for rule in rules])) if len(rules) > 2 else 0.0,
    )
    if settings.straighten and parts:
        upright = squaring(outline, grey.shape)
        if len(rules) > 2 and np.array_equal(upright, np.eye(3)):
            turn = slope
        else:
            usual = usual_size(parts)
            turn = slope_of_text(
                mapped(np.array([p.bounds for p in parts if p.tall > 0.5 * usual]), upright)
            )
        upright = (
            np.vstack([cv2.getRotationMatrix2D((0, 0), np.degrees(turn), 1), (0, 0, 1)]) @ upright
        )
    return Surface(
        scale,
        sheet,
        depth,
        unruled,
        ink,
        upright,
        parts,
        find_grid(rules, grey.shape, parts, slope),
    )


def _scored(pictures: Sequence[np.ndarray], score: Score | None) -> list[tuple[str, float]]:
    return score(pictures) if score and pictures else [("", 0.0)] * len(pictures)


def reader_on(surface: Surface, score: Score | None) -> Reader:
    def read(parts: Sequence[Part]) -> list[Read]:
        found = _scored([surface.straightened(part) for part in parts], score)
        return [Read(part, *reading) for part, reading in zip(parts, found)]

    return read


def find_marks(surface: Surface, settings: ScanSettings, score: Score | None) -> list[Mark]:
    """The page's glyphs in reading order. Without `score` they are found by shape, and unread."""
    read = reader_on(surface, score)
    contents, single = (
        by_cell(surface.grid, surface.parts) if surface.grid else ({0: surface.parts}, False)
    )
    settled = [part for cell, parts in contents.items() if cell and single for part in parts]
    loose = [
        part
        for cell, parts in contents.items()
        if not (cell and single)
        for part in joined(parts, settings)
    ]
    reads = read(without_dust(loose, settings))
    if score:
        while len(fewer := rejoined(reads, read, settings.join)) < len(reads):
            reads = fewer
    if settings.speck and reads:
        usual = usual_size([one.part for one in reads])
        reads = [one for one in reads if not is_punctuation(one.part, usual)]
    if score:
        reads = _without_clutter(cut_apart(reads, read) if settings.split else reads, surface)
    marks = {mark.box: mark for mark in map(surface.mark_of, reads + read(settled))}
    return surface.in_order(list(marks.values()))


def _without_clutter(reads: list[Read], surface: Surface) -> list[Read]:
    """Drop what is unlike the page's writing and reads badly too: edges, fingers, stains."""
    rows, columns = surface.sheet.shape

    def at_edge(part: Part) -> bool:
        around = surface.sheet[
            max(0, part.y - 2) : part.y + part.tall + 2, max(0, part.x - 2) : part.x + part.wide + 2
        ]
        return (
            min(part.x, part.y, columns - part.x - part.wide, rows - part.y - part.tall) < 2
            or not around.all()
        )

    inner = [one.part for one in reads if not at_edge(one.part)]
    if not inner:
        return reads
    usual = usual_size(inner)

    def is_clutter(one: Read) -> bool:
        ratio, plain_stroke = (
            one.part.tall / usual,
            one.part.area < 1.15 * one.part.pen * np.hypot(*one.part.ink.shape),
        )
        if at_edge(one.part):
            sliver = (
                one.part.wide < 0.4 * one.part.tall
                and min(one.part.x, columns - one.part.bounds[2]) < 2
            )
            return one.confidence < 0.5 or sliver or not 0.6 < ratio < 1.6
        return ratio < 0.45 and (one.confidence < 0.5 or plain_stroke)

    return [one for one in reads if not is_clutter(one)]


def reread(marks: Sequence[Mark], score: Score | None) -> list[Mark]:
    found = _scored([mark.ink for mark in marks], score)
    return [
        replace(mark, reading=text, confidence=confidence)
        for mark, (text, confidence) in zip(marks, found)
    ]
