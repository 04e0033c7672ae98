"""The finder: from a page's pixels to its glyphs, each with its own ink."""

from itertools import compress
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from workbench.core import limits
from workbench.core.page import ScanSettings
from workbench.scan.choosing import best_of_levels, merit
from workbench.scan.glyphs import Found, glyphs_in
from workbench.scan.pyramid import Level, Pyramid, Tile

_THUMBNAIL_SIDE = 400
# The other kind of ink is tried too, unless the contrast is plain or some glyphs are sure.
_PLAIN_CONTRAST = 0.6
_SURE_PEAK = 0.75
_SURE_GLYPHS = 3
_UNSURE_PEAK = 0.4
_STRICTEST = 2.3  # times `faintest`, for a glyph that is so unsure
_SIZE_LEEWAY = 2.5  # times as small or as large as any sure glyph


class Finding(NamedTuple):
    pyramid: Pyramid  # of the page with its ink made dark
    glyphs: list[Found]

    @property
    def worth(self) -> float:
        """Grows with the glyphs that were found, and faster with how surely."""
        return sum(merit(glyph) ** 4 for glyph in self.glyphs)


def find(pixels: np.ndarray, settings: ScanSettings) -> Finding:
    """`pixels` is uint8 grey or RGB."""
    grey = Image.fromarray(pixels).convert("L")
    if settings.ink != "auto":
        return _find_ink(grey, settings.ink == "light", settings)
    darkness = _darkness_of_detail(grey)
    likelier = _find_ink(grey, darkness < 0, settings)
    is_plain = abs(darkness) > _PLAIN_CONTRAST
    if is_plain or sum(glyph.peak > _SURE_PEAK for glyph in likelier.glyphs) >= _SURE_GLYPHS:
        return likelier
    return max(likelier, _find_ink(grey, darkness >= 0, settings), key=lambda found: found.worth)


def _darkness_of_detail(grey: Image.Image) -> float:
    """From 1, if all that stands out from its surroundings is darker than they are, to -1."""
    small = grey.reduce(1 + max(grey.size) // _THUMBNAIL_SIDE)
    around = small.filter(ImageFilter.BoxBlur(6))
    depths = np.asarray(around, np.float32) - np.asarray(small)
    cubes = depths * depths * depths
    return float(cubes.sum() / (np.abs(cubes).sum() + 1))


def _find_ink(grey: Image.Image, is_light: bool, settings: ScanSettings) -> Finding:
    pyramid = Pyramid(ImageOps.invert(grey) if is_light else grey)
    found = []
    for level, tile in pyramid.survey():
        found += _glyphs_of(level, tile, settings.certainty)
        limits.require_within(len(found), limits.MARKS, "glyphs")
    return Finding(pyramid, _like_the_writing(best_of_levels(found), settings.faintest))


def _glyphs_of(level: Level, tile: Tile, certainty: float) -> list[Found]:
    found = glyphs_in(level.sight(tile), level.shown(tile), tile.corner, level.scale, certainty)
    return [glyph for centre, glyph in found if level.tile_at(*centre) == tile]


def _like_the_writing(glyphs: list[Found], faintest: float) -> list[Found]:
    """The network sees a small part of the page at a time, and cannot know its usual ink.

    The less sure it is of a glyph, the nearer that must come to the rest in darkness and size.
    """
    if not glyphs:
        return []
    peaks = np.array([glyph.peak for glyph in glyphs])
    sizes = np.array([glyph.size / glyph.scale for glyph in glyphs])
    darknesses = np.array([glyph.darkness for glyph in glyphs])
    order = darknesses.argsort()
    weights = np.cumsum((peaks**4 * sizes)[order])  # large and sure glyphs say most
    usual = darknesses[order][np.searchsorted(weights, weights[-1] / 2)]
    strictness = np.interp(peaks, (_UNSURE_PEAK, _SURE_PEAK), (_STRICTEST, 1))
    is_dark_enough = darknesses >= np.minimum(faintest * strictness, 1) * usual
    sure_sizes = sizes[peaks > _SURE_PEAK]
    if not len(sure_sizes):
        return list(compress(glyphs, is_dark_enough))
    is_large_enough = sizes >= sure_sizes.min() / _SIZE_LEEWAY
    is_small_enough = sizes <= sure_sizes.max() * _SIZE_LEEWAY
    return list(compress(glyphs, is_dark_enough & is_large_enough & is_small_enough))
