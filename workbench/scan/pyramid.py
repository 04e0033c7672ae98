"""A page at halved and doubled sizes, so that text of any size suits the network at one of them."""

from collections.abc import Callable
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from PIL import Image

from workbench.algorithms.parallel import parallel_map
from workbench.scan.network import Sight, look
from workbench.scan.sorts import LARGEST_TEXT, PLANE_STEP, SIDE_MULTIPLE, SMALLEST_TEXT, SORT_STEP

_TILE = 704  # pixels each way, at most
_OVERLAP = 48  # pixels that a tile sees of the next; a glyph on its edge must fit in
_BORDER = 8  # pixels of plain paper round the page
_SEEN_WHOLE = 700_000  # pixels; a larger level is looked at only where text is small
_MOST_DOUBLED = 4_000_000  # pixels of a page that may be enlarged
_BARE_PAPER = 0.85
_LARGEST_DRAWING = 2_000_000  # pixels
_SURELY_SMALL = 0.7
_SMALL_TEXT_CELLS = 4  # so much small text calls for a closer look; it is about one glyph's


class Tile(NamedTuple):
    """The part of a level that one look of the network answers for."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def corner(self) -> tuple[int, int]:
        """Where the top left of what the network is shown lies on the level."""
        left, top = (edge - _OVERLAP if edge else -_BORDER for edge in self[:2])
        return left, top

    def cells(self, step: int, origin: tuple[int, int] = (0, 0)) -> tuple[slice, slice]:
        """Its rows and columns in a plane of this step, whose top left lies at `origin`."""
        x, y = origin
        rows = slice((self.top - y) // step, -(-(self.bottom - y) // step))
        columns = slice((self.left - x) // step, -(-(self.right - x) // step))
        return rows, columns


class Level:
    """The page at one size, and what the network has seen of it so far."""

    def __init__(self, picture: Image.Image, scale: float) -> None:
        self.scale = scale
        self.grey = np.asarray(picture)
        self.sights: dict[Tile, Sight] = {}
        spans = product(_spans(picture.height), _spans(picture.width))
        self.tiles = [Tile(left, top, right, bottom) for (top, bottom), (left, right) in spans]

    def tile_at(self, x: float, y: float) -> Tile:
        """A point past the page's edge belongs to the tile at that edge."""
        tall, wide = self.grey.shape
        x = min(x, wide - 1)
        y = min(y, tall - 1)
        return next(tile for tile in self.tiles if x < tile.right and y < tile.bottom)

    def shown(self, tile: Tile) -> np.ndarray:
        """What the network is given for a tile."""
        left, top = tile.corner
        rows = slice(max(top, 0), tile.bottom + _OVERLAP)
        columns = slice(max(left, 0), tile.right + _OVERLAP)
        seen = self.grey[rows, columns]
        down = max(-top, 0)
        across = max(-left, 0)
        sides = (down + seen.shape[0] + _BORDER, across + seen.shape[1] + _BORDER)
        shape = [side + -side % SIDE_MULTIPLE for side in sides]
        shown = np.full(shape, np.median(seen[::4, ::4]), np.uint8)
        shown[down : down + seen.shape[0], across : across + seen.shape[1]] = seen
        return shown

    def sight(self, tile: Tile) -> Sight:
        if tile not in self.sights:
            self.sights[tile] = look(self.shown(tile))
        return self.sights[tile]

    def plane(self, of: Callable[[Sight], np.ndarray], step: int) -> np.ndarray:
        """One plane of the sights, joined. It is 0 where the network has not looked."""
        shape = [-(-side // step) for side in self.grey.shape]
        whole = np.zeros(shape, np.float32)
        for tile, sight in list(self.sights.items()):
            whole[tile.cells(step)] = of(sight)[tile.cells(step, tile.corner)]
        return whole


class Pyramid:
    """Levels are numbered by how often the page was halved; -1 is the page doubled."""

    def __init__(self, grey: Image.Image) -> None:
        self.shape = (grey.height, grey.width)
        counts = grey.histogram()
        is_mostly_bare = max(counts) > _BARE_PAPER * sum(counts)
        self.is_a_drawing = is_mostly_bare and sum(counts) <= _LARGEST_DRAWING  # made on a screen
        self._pictures = [grey]
        while _may_hold_large_text(self._pictures[-1]):
            self._pictures.append(self._pictures[-1].reduce(2))
        self._levels: dict[int, Level] = {}
        self.closest = -1 if grey.width * grey.height <= _MOST_DOUBLED else 0
        self.furthest = len(self._pictures) - 1
        areas = [picture.width * picture.height for picture in self._pictures]
        self.first_whole = min(sum(area > _SEEN_WHOLE for area in areas), self.furthest)

    def level(self, number: int) -> Level:
        if number not in self._levels:
            picture = self._pictures[max(number, 0)]
            if number < 0:
                doubled = (2 * picture.width, 2 * picture.height)
                picture = picture.resize(doubled, Image.Resampling.BICUBIC)
            self._levels[number] = Level(picture, 2.0**-number)
        return self._levels[number]

    def level_for(self, length: float, wanted: float) -> Level:
        """The one on which `length` pixels of the page come nearest to `wanted`."""
        number = round(np.log2(length / wanted))
        return self.level(min(max(number, self.closest), self.furthest))

    def rules_on(self, level: Level) -> list[np.ndarray]:
        """The planes of the level rules and the upright ones. A table may have empty stretches."""
        unseen = [tile for tile in level.tiles if tile not in level.sights]
        if unseen:
            whole = self.level(self.first_whole)
            has_rules = whole.plane(lambda sight: sight.rules.max(0), PLANE_STEP) > 0.5
            step = round(PLANE_STEP * level.scale / whole.scale)
            _look_at([(level, tile) for tile in unseen if has_rules[tile.cells(step)].any()])
        level_rules = level.plane(lambda sight: sight.rules[0], PLANE_STEP)
        upright_rules = level.plane(lambda sight: sight.rules[1], PLANE_STEP)
        return [level_rules, upright_rules]

    def survey(self) -> list[tuple[Level, Tile]]:
        """Look at the small levels whole, and at larger ones where the last showed small text."""
        levels = [self.level(number) for number in range(self.first_whole, self.furthest + 1)]
        looked = [(level, tile) for level in levels for tile in level.tiles]
        _look_at(looked)
        for number in range(self.first_whole - 1, self.closest - 1, -1):
            is_small = (
                self.level(number + 1).plane(lambda sight: sight.small, SORT_STEP) > _SURELY_SMALL
            )
            if is_small.sum() < _SMALL_TEXT_CELLS:
                break
            level = self.level(number)
            closer = [
                (level, tile) for tile in level.tiles if is_small[tile.cells(2 * SORT_STEP)].any()
            ]
            _look_at(closer)
            looked += closer
        return looked


def _look_at(tiles: list[tuple[Level, Tile]]) -> None:
    parallel_map(lambda pair: pair[0].sight(pair[1]), tiles, "Finding the glyphs")


def _may_hold_large_text(picture: Image.Image) -> bool:
    """Whether a glyph could fit that is better seen at half the size."""
    return picture.height > 0.8 * LARGEST_TEXT and picture.width > SMALLEST_TEXT


def _spans(length: int) -> list[tuple[int, int]]:
    """Even stretches of at most a tile's side. They start on multiples of the network's own."""
    count = -(-length // _TILE)
    starts = [length * k // count // SIDE_MULTIPLE * SIDE_MULTIPLE for k in range(count)]
    return list(pairwise([*starts, length]))
