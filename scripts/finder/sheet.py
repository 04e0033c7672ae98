"""A made-up sheet while it is written on, with the truth about what it holds."""

from typing import NamedTuple

import numpy as np

from scripts.finder.drawing import draw_line, stamped
from scripts.finder.shapes import UNIT
from scripts.finder.writers import Placed, Random, Writer, pick

_RULE_TARGET_WIDTH = 3.0


class Glyph(NamedTuple):
    left: int
    top: int
    ink: np.ndarray  # whole, though it may reach past the sheet's edge
    size: float  # of its text
    taught: int


class Sheet:
    """Places are given as on the flat paper, which is then turned, tilted and curled."""

    def __init__(self, shape: tuple[int, int], rng: Random, crookedness: float = 1) -> None:
        self.shape = shape
        self.rng = rng
        self.writing = np.zeros(shape, np.float32)
        self.ruling = np.zeros(shape, np.float32)
        self.rules = np.zeros((2, *shape), np.float32)  # the level ones, and the upright ones
        self.glyphs: list[Glyph] = []
        self.has_handwriting = False
        self.is_out_of_focus = False
        self.is_on_a_desk = False
        turn = crookedness * pick(rng, (0, rng.normal(0, 0.03), rng.normal(0, 0.1)))
        shear = crookedness * pick(rng, (0, rng.normal(0, 0.06)))
        self._pose = np.array([[np.cos(turn), np.sin(turn)], [shear - np.sin(turn), np.cos(turn)]])
        self._dashes = rng.uniform(2.5, 7) if rng.random() < 0.06 else 0  # their pitch, in widths
        self._curl = crookedness * pick(rng, (0, 0, 1)) * rng.normal(0, 3e-4, 2)

    def seen_at(self, points: np.ndarray) -> np.ndarray:
        middle = np.array(self.shape[::-1]) / 2
        centred = points - middle
        return centred @ self._pose + self._curl * centred[..., ::-1] ** 2 + middle

    def write(self, writer: Writer, word: list[Placed], x: float, y: float, size: float) -> None:
        """Write a word whose baseline starts at (x, y)."""
        self.has_handwriting |= not writer.is_print
        middles = [(x + size * (g.x - writer.slant * g.y), y + size * g.y) for g in word]
        centres = self.seen_at(np.array(middles).reshape(-1, 2))
        for glyph, centre in zip(word, centres):
            self._stamp(writer, glyph, centre, size)
        for k in range(len(word) - 1):
            are_glyphs = min(word[k].shape.tall, word[k + 1].shape.tall) > 0.6
            if are_glyphs and self.rng.random() < writer.joins:
                self._join(writer, centres[k], centres[k + 1], size)

    def rule(self, start: tuple, stop: tuple, width: float, darkness: float) -> None:
        """A ruled line, which may be drawn by hand, or dashed."""
        points = self.seen_at(np.linspace(start, stop, 12))
        is_upright = abs(stop[1] - start[1]) > abs(stop[0] - start[0])
        if self.rng.random() < 0.08:
            points += self.rng.normal(0, 0.4, points.shape).cumsum(0)
        if self._dashes:
            line = np.zeros(self.shape, np.float32)
            draw_line(line, points, width, darkness)
            along = np.arange(self.shape[not is_upright])
            is_dash = along % (self._dashes * max(width, 1)) < 0.55 * self._dashes * max(width, 1)
            np.maximum(
                self.ruling, line * (is_dash[:, None] if is_upright else is_dash), self.ruling
            )
        else:
            draw_line(self.ruling, points, width, darkness)
        draw_line(self.rules[int(is_upright)], points, _RULE_TARGET_WIDTH, 1)

    def _stamp(self, writer: Writer, glyph: Placed, centre: np.ndarray, size: float) -> None:
        rng = self.rng
        field = glyph.shape.field
        turn, slant = rng.normal(0, 0.07 * writer.unsteadiness, 2)
        pose = np.array([[glyph.wide, turn], [-writer.slant - slant - turn, glyph.tall]])
        to_sheet = pose @ self._pose * size / UNIT
        half = np.array(field.shape[::-1]) / 2
        reach = half @ np.abs(to_sheet) + 1
        if (centre + reach < 0).any() or (centre - reach > self.shape[::-1]).any():
            return
        corner = np.floor(centre - reach).astype(int)
        wide, tall = np.ceil(2 * reach).astype(int) + 1
        inverse = np.linalg.inv(to_sheet)
        to_field = np.column_stack([inverse.T, (corner - centre) @ inverse + half - 0.5])
        amplitudes = rng.uniform(0, 2.5, 2) * writer.unsteadiness
        waves = np.column_stack([amplitudes, rng.normal(0, 0.045, (2, 2)), rng.uniform(0, 7, 2)])
        pen = writer.pen * UNIT
        if not (glyph.shape.is_path or writer.is_print):
            pen = rng.uniform(-1.2, 0.6)  # it was written with a pen already
        elif not writer.is_print and max(glyph.shape.wide, glyph.shape.tall) < 0.15:
            pen = max(pen * rng.uniform(1, 1.6), 2)  # a dot is pressed in
        seen, wanted = stamped(field, glyph.shape.is_path, to_field, waves, pen, (tall, wide))
        if not (wanted > 0.2).any():
            return
        there, here = overlap(*corner, seen.shape, self.shape)
        darkness = writer.darkness * (1 - 0.25 * writer.unsteadiness * rng.random())
        np.maximum(self.writing[there], darkness * seen[here], out=self.writing[there])
        self.glyphs.append(Glyph(*corner, wanted, size, glyph.shape.taught))

    def _join(self, writer: Writer, first: np.ndarray, second: np.ndarray, size: float) -> None:
        """The stroke of a pen that is not lifted. It belongs to neither glyph."""
        start = first + size * np.array([0.15, pick(self.rng, (-0.4, -0.4, 0, 0.4))])
        stop = second + size * np.array([-0.05, self.rng.uniform(-0.48, -0.25)])
        along = np.linspace(0, 1, 8)[:, None]
        sag = size * self.rng.uniform(0, 0.5) * along * (1 - along) * (0, 1)
        width = 2 * writer.pen * size * self.rng.uniform(0.5, 1)
        draw_line(self.writing, start + along * (stop - start) + sag, width, writer.darkness * 0.8)


def overlap(left: int, top: int, patch: tuple, whole: tuple) -> tuple[tuple, tuple]:
    """Where a patch lies on a plane, as slices of the plane and slices of the patch."""
    there = []
    here = []
    for start, length, limit in zip((top, left), patch, whole):
        low = min(max(start, 0), limit)
        high = max(min(start + length, limit), low)
        there.append(slice(low, high))
        here.append(slice(low - start, high - start) if high > low else slice(0, 0))
    return tuple(there), tuple(here)
