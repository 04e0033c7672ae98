"""A training example: a made-up picture, and what the network should answer."""

from typing import NamedTuple

import numpy as np

from scripts.finder import layouts
from scripts.finder.camera import photographed
from scripts.finder.sheet import Glyph, Sheet, overlap
from scripts.finder.stock import Stock
from scripts.finder.writers import Random, pick
from workbench.scan.sorts import LARGEST_TEXT, PLANE_STEP, SMALL_TEXT, SMALLEST_TEXT, SORT_STEP

SHAPE = (128, 160)
_NEGATIVES = 0.035  # the finder tells light ink by seeing nothing until the page is inverted
_LEEWAY = 1.3  # text within this factor of the sizes to be found may be found or not
_WHOLE = 0.75  # a glyph with so much of its ink in sight is to be found
_SCRAP = 0.4  # one with less than this is not


class Example(NamedTuple):
    grey: np.ndarray
    ink: np.ndarray
    # At PLANE_STEP:
    centres: np.ndarray  # a bell on the middle of each glyph
    decided: np.ndarray  # 0 where a glyph may be found or not
    offsets: np.ndarray  # from a glyph's ink to its middle, in pixels across and down
    owned: np.ndarray  # how much of that ink is there
    rules: np.ndarray
    # At SORT_STEP:
    taught: np.ndarray
    sizes: np.ndarray
    near: np.ndarray  # how near to a glyph's middle, where `taught` and `sizes` apply
    small: np.ndarray


def made_up(stock: Stock, rng: Random) -> Example:
    """One sheet, or two cuttings, on the plain padding that the finder puts round a picture."""
    tall, wide = SHAPE
    example = _blank()
    if rng.random() < 0.27:
        for top in (0, tall // 2):
            shape = (int(rng.integers(22, 57)), int(rng.integers(125, wide + 1)))
            sheet = Sheet(shape, rng, crookedness=0.4)
            grey = photographed(sheet, layouts.field(sheet, stock), patterned=0.75)
            _paste(example, sheet, grey, range(top, top + tall // 2))
        return example
    shape = SHAPE
    if rng.random() < 0.22:
        shape = (int(rng.uniform(0.3, 1) * tall), int(rng.uniform(0.3, 1) * wide))
    sheet = Sheet(shape, rng)
    layout = pick(rng, (*[layouts.lines] * 4, *[layouts.table] * 3, *[layouts.scattered] * 2))
    if rng.random() < 0.025:
        sheet = Sheet((int(rng.integers(24, 64)), int(rng.integers(24, 64))), rng)
        layout = layouts.far_away
    _paste(example, sheet, photographed(sheet, layout(sheet, stock), patterned=0.1), range(tall))
    return example


def _blank() -> Example:
    def zeros(step: int, *planes: int) -> np.ndarray:
        return np.zeros((*planes, SHAPE[0] // step, SHAPE[1] // step), np.float32)

    return Example(
        grey=zeros(1),
        ink=zeros(1),
        centres=zeros(PLANE_STEP),
        decided=zeros(PLANE_STEP) + 1,
        offsets=zeros(PLANE_STEP, 2),
        owned=zeros(PLANE_STEP),
        rules=zeros(PLANE_STEP, 2),
        taught=zeros(SORT_STEP).astype(np.int64),
        sizes=zeros(SORT_STEP) + 1,
        near=zeros(SORT_STEP),
        small=zeros(SORT_STEP),
    )


def _paste(example: Example, sheet: Sheet, grey: np.ndarray, rows: range) -> None:
    """Put the sheet's picture somewhere in these rows, and enter what it holds."""
    rng = sheet.rng
    top = rows.start + int(rng.integers(len(rows) - grey.shape[0] + 1))
    left = int(rng.integers(SHAPE[1] - grey.shape[1] + 1))
    window = np.s_[top : top + grey.shape[0], left : left + grey.shape[1]]
    is_negative = rng.random() < _NEGATIVES
    if is_negative:
        grey = 255 - grey
    example.grey[rows] = np.median(grey)
    example.grey[window] = grey
    if is_negative:
        return
    for rules, wanted in zip(sheet.rules, example.rules):
        whole = np.zeros(SHAPE, np.float32)
        whole[window] = rules
        wanted += _pooled(whole, PLANE_STEP)
    for glyph in sheet.glyphs:
        there, here = overlap(glyph.left, glyph.top, glyph.ink.shape, sheet.shape)
        seen = glyph.ink[here]
        if (seen > 0.2).any():
            in_sight = glyph._replace(
                left=left + there[1].start, top=top + there[0].start, ink=seen
            )
            _teach(example, in_sight, share=seen.sum() / glyph.ink.sum())


def _teach(example: Example, glyph: Glyph, share: float) -> None:
    """Enter one glyph, of which `share` is in sight."""
    there, _ = overlap(glyph.left, glyph.top, glyph.ink.shape, SHAPE)
    rows, columns = np.nonzero(glyph.ink > 0.2)
    top, bottom = glyph.top + rows.min(), glyph.top + rows.max() + 1
    left, right = glyph.left + columns.min(), glyph.left + columns.max() + 1
    if glyph.size < SMALL_TEXT:
        example.small[_cells(top, bottom, left, right, SORT_STEP)] = 1
    if glyph.size < SMALLEST_TEXT / _LEEWAY:
        return
    np.maximum(example.ink[there], glyph.ink, out=example.ink[there])
    if glyph.size > LARGEST_TEXT * _LEEWAY or share < _SCRAP:
        return
    middle = np.array([left + right, top + bottom]) / 2
    cells = _cells(top, bottom, left, right, PLANE_STEP)
    if share < _WHOLE or not SMALLEST_TEXT <= glyph.size <= LARGEST_TEXT:
        example.decided[cells] = 0
    alone = np.zeros(SHAPE, np.float32)
    alone[there] = glyph.ink
    pixels = tuple(slice(part.start * PLANE_STEP, part.stop * PLANE_STEP) for part in cells)
    cover = _pooled(alone[pixels], PLANE_STEP)
    is_its_own = cover > example.owned[cells]
    example.owned[cells][is_its_own] = cover[is_its_own]
    for offsets, toward in zip(example.offsets, _toward(middle, cells, PLANE_STEP)):
        np.copyto(offsets[cells], toward, where=is_its_own)

    spread = max(1.7, 0.095 * glyph.size)
    cells, bell = _bell(middle, spread, PLANE_STEP)
    np.maximum(example.centres[cells], bell / bell.max(), out=example.centres[cells])
    cells, bell = _bell(middle, max(spread, 2.2), SORT_STEP)
    bell /= bell.sum()
    is_nearest = bell > example.near[cells]
    example.near[cells][is_nearest] = bell[is_nearest]
    example.taught[cells][is_nearest] = glyph.taught
    example.sizes[cells][is_nearest] = glyph.size


def _cells(top: float, bottom: float, left: float, right: float, step: int) -> tuple[slice, slice]:
    """Those of a coarser plane that cover a box of pixels."""
    rows = slice(max(int(top), 0) // step, -(-min(int(bottom), SHAPE[0]) // step))
    columns = slice(max(int(left), 0) // step, -(-min(int(right), SHAPE[1]) // step))
    return rows, columns


def _toward(point: np.ndarray, cells: tuple, step: int) -> tuple[np.ndarray, np.ndarray]:
    """How far across and how far down a point is from the middle of each cell."""
    rows, columns = np.ogrid[cells]
    return point[0] - (columns + 0.5) * step, point[1] - (rows + 0.5) * step


def _bell(middle: np.ndarray, spread: float, step: int) -> tuple[tuple, np.ndarray]:
    x, y = middle
    reach = 4 * spread
    cells = _cells(y - reach, y + reach, x - reach, x + reach, step)
    across, down = _toward(middle, cells, step)
    return cells, np.exp(-(across**2 + (down / 1.25) ** 2) / (2 * spread**2))


def _pooled(plane: np.ndarray, step: int) -> np.ndarray:
    return plane.reshape(len(plane) // step, step, -1, step).mean((1, 3))
