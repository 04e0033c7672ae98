"""Pictures of what the finder saw, for the stage menu. Each has the page's proportions."""

import numpy as np
from PIL import Image

from workbench.scan.pyramid import Level
from workbench.scan.sorts import PLANE_STEP
from workbench.scan.surface import Surface

PAGE = "Page"
SCAN_STAGES = (PAGE, "Ink", "Centres", "Glyphs", "Rules")
DISPLAY_SIDE = 2600

_PAPER = (255, 255, 255)
_INK = (20, 20, 20)
_PALE_INK = (190, 190, 190)
_STRONG = (213, 60, 0)
_COOL = (0, 114, 178)
_GLYPH_COLOURS = (_COOL, _STRONG, (0, 140, 100), (170, 80, 160))
_LEAST_SIDE = 1200  # a small page is drawn larger, since its levels may be


def preview_of(pixels: np.ndarray) -> np.ndarray:
    """The page itself, no larger than a screen needs."""
    factor = -(-max(pixels.shape[:2]) // DISPLAY_SIDE)
    return np.asarray(Image.fromarray(pixels).reduce(factor)) if factor > 1 else pixels


def picture_of(surface: Surface, stage: str) -> np.ndarray:
    """RGB, for any stage but the page itself."""
    tall, wide = surface.pyramid.shape
    scale = np.clip(max(tall, wide), _LEAST_SIDE, DISPLAY_SIDE) / max(tall, wide)
    picture = Image.new("RGB", (max(round(wide * scale), 1), max(round(tall * scale), 1)), _PAPER)

    def paint(colour: tuple[int, int, int], plane: np.ndarray, level: Level, step: int) -> None:
        mask = Image.fromarray(plane.clip(0, 255).astype(np.uint8))
        on_page = (0, 0, wide * level.scale / step, tall * level.scale / step)
        picture.paste(colour, mask=mask.resize(picture.size, Image.Resampling.BILINEAR, on_page))

    level = surface.levels_used[0]
    ink = level.plane(lambda sight: sight.ink, 1)
    paint(_INK if stage == "Ink" else _PALE_INK, ink, level, 1)
    if stage == "Centres":
        for level in surface.levels_used:
            paint(
                _STRONG,
                255 * level.plane(lambda sight: sight.centres, PLANE_STEP),
                level,
                PLANE_STEP,
            )
    elif stage == "Rules":
        for colour, plane in zip((_STRONG, _COOL), surface.rules):
            paint(colour, 255 * plane, surface.ruled_level, PLANE_STEP)
    elif stage == "Glyphs":
        for number, glyph in enumerate(surface.found):
            left, top, right, bottom = (round(edge * scale) for edge in glyph.bounds)
            size = (max(right - left, 1), max(bottom - top, 1))
            mask = Image.fromarray(glyph.ink).resize(size, Image.Resampling.BILINEAR)
            picture.paste(_GLYPH_COLOURS[number % len(_GLYPH_COLOURS)], (left, top), mask)
    return np.asarray(picture)
