"""The cells of boxed forms and grids."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import cv2
import numpy as np

from workbench.scan.layout import in_lines
from workbench.scan.parts import Part, united
from workbench.scan.ruling import rule_mask
from workbench.scan.tracing import Rule


@dataclass(frozen=True)
class Grid:
    numbers: np.ndarray  # each pixel's cell, or 0
    places: dict[int, tuple[int, int]]  # a cell's row and column
    walls: np.ndarray

    def cell_of(self, part: Part) -> tuple[int, float]:
        """The cell that holds most of a part, and that share of it."""
        counts = np.bincount(
            self.numbers[part.y : part.y + part.tall, part.x : part.x + part.wide][part.ink > 0]
        )
        return int(counts.argmax()), counts.max() / counts.sum()


def find_grid(
    rules: list[Rule], shape: tuple[int, ...], parts: list[Part], slope: float
) -> Grid | None:
    """None for squared paper, whose lines the writing ignores."""
    if min(sum(rule.upright == upright for rule in rules) for upright in (False, True)) < 2:
        return None
    walls = rule_mask(rules, shape, 3, overshoot=round(0.012 * max(shape)))
    count, numbers, stats, centres = cv2.connectedComponentsWithStats(
        cv2.bitwise_not(walls), connectivity=4
    )
    x, y, wide, tall, area = stats.T
    closed = (
        (x > 0)
        & (y > 0)
        & (x + wide < shape[1])
        & (y + tall < shape[0])
        & (area > 0.6 * wide * tall)
    )
    closed &= (np.minimum(wide, tall) >= 12) & (np.arange(count) > 0)
    if not closed.any():
        return None
    closed &= (wide > 0.55 * np.median(wide[closed])) & (tall > 0.55 * np.median(tall[closed]))
    cells = np.flatnonzero(closed)
    turned = centres[cells] @ np.array(
        [[np.cos(slope), -np.sin(slope)], [np.sin(slope), np.cos(slope)]]
    )
    sizes = 0.8 * np.minimum(stats[cells, 2:4], np.median(stats[cells, 2:4], axis=0))
    rows = in_lines(np.hstack([turned - sizes / 2, turned + sizes / 2]))
    places = {
        int(cells[k]): (row, column)
        for row, members in enumerate(rows)
        for column, k in enumerate(members)
    }
    grid = Grid(np.where(closed, np.arange(count), 0).astype(np.int32)[numbers], places, walls)
    usual = np.median(tall[cells])
    held = [
        share
        for part in parts
        if part.tall > 0.25 * usual
        for cell, share in [grid.cell_of(part)]
        if cell
    ]
    return grid if held and np.mean(np.array(held) > 0.85) > 0.8 else None


def by_cell(grid: Grid, parts: list[Part]) -> tuple[dict[int, list[Part]], bool]:
    """The parts in each cell (0: outside), less scraps of wall; and whether cells hold one glyph."""
    contents: dict[int, list[Part]] = defaultdict(list)
    near_wall = cv2.dilate(grid.walls, np.ones((9, 9), np.uint8))
    for part in parts:
        on_wall = near_wall[part.y : part.y + part.tall, part.x : part.x + part.wide][part.ink > 0]
        if on_wall.mean() < 0.85 * 255:
            contents[grid.cell_of(part)[0]].append(part)
    tallest = {cell: max(part.tall for part in inside) for cell, inside in contents.items() if cell}
    usual = float(np.percentile(list(tallest.values()), 75)) if tallest else 0
    written = [cell for cell, height in tallest.items() if height > 0.3 * usual]
    majors = Counter(
        sum(part.tall > 0.6 * tallest[cell] for part in contents[cell]) for cell in written
    )
    single = majors[1] >= 0.7 * len(written)
    if single:
        for cell in tallest:
            main = max(contents[cell], key=lambda part: part.area)
            whole = united(
                [
                    p
                    for p in contents[cell]
                    if p.area > 0.04 * main.area
                    and p.pen > 0.4 * main.pen
                    and p.gap_to(main) < 0.5 * max(usual, main.size)
                ]
                or [main]
            )
            contents[cell] = [whole] if whole.size > 0.3 * usual else []
    return contents, single
