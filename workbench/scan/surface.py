"""A page that the finder has looked at: its marks, its lattices, and the ink in any box."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import Image

from workbench.algorithms.ink import cropped
from workbench.core.page import NO_INK, Box, Lattice, Mark, ScanSettings, enclosing
from workbench.scan.boxed import ink_in
from workbench.scan.drawings import drawn_ink, strokes_through
from workbench.scan.finder import find
from workbench.scan.glyphs import INK_LEVEL, Found, crisp
from workbench.scan.lattices import find_lattices
from workbench.scan.layout import are_full, ordered, slope_of_text
from workbench.scan.pyramid import Level, Pyramid
from workbench.scan.sorts import PLANE_STEP, SORTS
from workbench.scan.tidying import (
    dust_among,
    gaps_in_forms,
    pieces_in_cells,
    scraps_of_walls,
    stacked_signs,
    with_colon_named,
)

_MUCH_LARGER = 1.4
_COLON = SORTS.index(":")
_LEAST_TURN = 0.05  # radians; a glyph on a flatter line is left as it is
_SMALLEST_RULED_TEXT = 10  # pixels; smaller text may have cells too small for that level


@dataclass(frozen=True)
class Surface:
    pyramid: Pyramid
    found: list[Found]
    settings: ScanSettings

    @property
    def _page_box(self) -> Box:
        tall, wide = self.pyramid.shape
        return 0, 0, wide, tall

    @cached_property
    def _full_glyphs(self) -> list[Found]:
        return [glyph for glyph in self.found if are_full(glyph.sorts)]

    @cached_property
    def _bounds(self) -> np.ndarray:
        return np.array([glyph.bounds for glyph in self._full_glyphs]).reshape(-1, 4)

    @cached_property
    def slope(self) -> float:
        return slope_of_text(self._bounds) if self.settings.straighten else 0.0

    @property
    def levels_used(self) -> list[Level]:
        """Those that gave glyphs. The one that gave most comes first."""
        scales = Counter(glyph.scale for glyph in self.found)
        levels = [self.pyramid.level(-round(np.log2(scale))) for scale, _ in scales.most_common()]
        return levels or [self.ruled_level]

    @cached_property
    def ruled_level(self) -> Level:
        """The one on which rules are traced. Thin ones fade from small levels; bold ones blur out."""
        whole = self.pyramid.first_whole
        sizes = np.array([glyph.size / glyph.scale for glyph in self._full_glyphs])
        is_small = sizes / 2**whole < _SMALLEST_RULED_TEXT
        is_mostly_small = np.sum(sizes[is_small] ** 2) > np.sum(sizes[~is_small] ** 2)
        return self.pyramid.level(max(whole - 1, 0) if is_mostly_small else whole)

    @cached_property
    def rules(self) -> list[np.ndarray]:
        """The planes of the level rules and the upright ones, on that level."""
        return self.pyramid.rules_on(self.ruled_level)

    @cached_property
    def lattices(self) -> tuple[Lattice, ...]:
        if not (self.settings.tables and self._full_glyphs):
            return ()
        return tuple(find_lattices(self.rules, PLANE_STEP / self.ruled_level.scale, self._bounds))

    def marks(self) -> list[Mark]:
        """What was found, unread and in reading order."""
        if self.pyramid.is_a_drawing and not any(glyph.whole > 0.5 for glyph in self.found):
            return self._whole_drawing()
        if self.pyramid.is_a_drawing and len(self.found) == 1:
            return [self._with_all_its_strokes(self._mark_of(self.found[0]))]
        distinct = {mark.box: mark for mark in map(self._mark_of, self.found)}
        marks = self.in_order(list(distinct.values()))
        marks = self._exchanged(marks, set(scraps_of_walls(marks, self.lattices)), [])
        for pieces_among in (stacked_signs, pieces_in_cells):
            pieces = pieces_among(marks)
            joined = [self._joined(some) for some in pieces]
            marks = self._exchanged(marks, {mark for some in pieces for mark in some}, joined)
        marks = self._exchanged(marks, set(dust_among(marks)), [])
        return self._exchanged(marks, set(), self._overlooked(marks))

    def _whole_drawing(self) -> list[Mark]:
        """It is like nothing that the network knows, so all its ink is taken for one glyph."""
        ink = drawn_ink(self.pyramid)
        if ink.max() < INK_LEVEL:
            return []
        return [replace(self.mark_round(self._page_box, ink), whole=0.5)]

    def _with_all_its_strokes(self, mark: Mark) -> Mark:
        """The network may take a perfectly straight hairline for a rule. A lone glyph has none."""
        own = strokes_through(drawn_ink(self.pyramid), mark.box)
        if not own.any():
            return mark
        grown = self.mark_round(self._page_box, own)
        _, _, wide, tall = mark.box
        if grown.box[2] * grown.box[3] < _MUCH_LARGER * wide * tall or self.lattices:
            return self.in_order([mark])[0]
        return replace(grown, sorts=mark.sorts, whole=mark.whole)

    def _exchanged(self, marks: list[Mark], gone: set[Mark], added: list[Mark]) -> list[Mark]:
        if not (gone or added):
            return marks
        return self.in_order([mark for mark in marks if mark not in gone] + added)

    def _joined(self, pieces: list[Mark]) -> Mark:
        mark = self.mark_in(enclosing([piece.box for piece in pieces]))
        colons = [piece for piece in pieces if piece.sorts and piece.sorts[_COLON] > 0.5]
        return replace(mark, sorts=colons[0].sorts) if colons and len(pieces) == 2 else mark

    def _overlooked(self, marks: list[Mark]) -> list[Mark]:
        """In a form's gaps, the network may see a glyph's ink and yet no centre."""
        found = []
        for box in gaps_in_forms(marks, self.lattices):
            ink, _ = ink_in(self.pyramid, box, trust_the_box=False)
            if np.count_nonzero(ink >= INK_LEVEL) >= max(ink.shape) / 2:
                found.append(replace(self.mark_round(box, ink), whole=0.5))
        return found

    def in_order(
        self, marks: Sequence[Mark], lattices: Sequence[Lattice] | None = None
    ) -> list[Mark]:
        """A page that was saved keeps the lattices that it had."""
        return ordered(marks, self.lattices if lattices is None else lattices, self.slope)

    def _mark_of(self, glyph: Found) -> Mark:
        tall, wide = self.pyramid.shape
        left, top, right, bottom = (round(edge) for edge in glyph.bounds)
        left = min(max(left, 0), wide - 1)
        top = min(max(top, 0), tall - 1)
        box = (left, top, max(min(right, wide) - left, 1), max(min(bottom, tall) - top, 1))
        ink = self._straightened(glyph.ink)
        mark = Mark(box, ink, sorts=tuple(glyph.sorts.tolist()), whole=glyph.whole)
        return with_colon_named(mark)

    def _straightened(self, ink: np.ndarray) -> np.ndarray:
        framed = np.zeros((ink.shape[0] + 4, ink.shape[1] + 4), np.uint8)
        framed[2:-2, 2:-2] = crisp(ink)
        if abs(self.slope) < _LEAST_TURN:
            return framed
        turn = np.degrees(self.slope)
        return np.asarray(Image.fromarray(framed).rotate(turn, Image.Resampling.BICUBIC, True))

    def mark_in(self, box: Box) -> Mark:
        """For a box that is known to hold one whole glyph."""
        return self._mark_with(box, *ink_in(self.pyramid, box))

    def mark_round(self, box: Box, ink: np.ndarray) -> Mark:
        """With its box drawn in round the ink, which covers the whole of `box`."""
        rows, columns = np.nonzero(ink >= INK_LEVEL)
        across, down = np.divide(box[2:], ink.shape[::-1])
        left = box[0] + round(columns.min() * across)
        top = box[1] + round(rows.min() * down)
        wide = max(round((np.ptp(columns) + 1) * across), 1)
        tall = max(round((np.ptp(rows) + 1) * down), 1)
        return self._mark_with((left, top, wide, tall), ink)

    def _mark_with(self, box: Box, ink: np.ndarray, sorts: tuple[float, ...] = ()) -> Mark:
        ink = cropped(ink)
        return Mark(box, self._straightened(ink) if ink.size else NO_INK, sorts=sorts)


def prepare(pixels: np.ndarray, settings: ScanSettings) -> Surface:
    """All the work on a page that needs no classifier."""
    return Surface(*find(pixels, settings), settings)
