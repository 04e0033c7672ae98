"""The numbers behind a page, as CSV or npz."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.core.evidence import Table
from workbench.figures.model import CellGrid, Dots, Figure, FigurePage, Lines, Picture
from workbench.io.datasets.packing import write_arrays
from workbench.io.datasets.writers import write_csv


class _Block(NamedTuple):
    """The numbers of one table or layer."""

    name: str
    array: np.ndarray  # for an npz
    lines: list[list[object]]  # for a CSV, with any headings


def save_numbers(page: FigurePage, path: Path) -> None:
    """Save the page's tables and named layers, as npz or CSV according to the suffix.

    A CSV has a block for each array, headed by its name unless it is the only one.
    """
    blocks: dict[str, _Block] = {}
    for block in _page_blocks(page):
        name = block.name
        if name in blocks:
            name = f"{name} ({len(blocks) + 1})"
        blocks[name] = block

    if path.suffix.lower() == ".npz":
        arrays = {name.replace("/", " "): block.array for name, block in blocks.items()}
        write_arrays(arrays, path)
        return
    lines: list[list[object]] = []
    for name, block in blocks.items():
        if len(blocks) == 1:
            lines += block.lines
        else:
            lines += [[name], *block.lines, []]
    write_csv(lines, path)


def _page_blocks(page: FigurePage) -> Iterator[_Block]:
    for row in page.rows:
        for panel in row:
            if isinstance(panel, Table):
                lines: list[list[object]] = [list(cells) for cells in (panel.columns, *panel.rows)]
                yield _Block(panel.title or page.title or "table", np.array(lines, str), lines)
            else:
                yield from _figure_blocks(panel)


def _figure_blocks(figure: Figure) -> Iterator[_Block]:
    for layer in figure.layers:
        if not isinstance(layer, Picture | CellGrid | Lines | Dots) or not layer.name:
            continue
        name = f"{figure.title or figure.x_label}: {layer.name}"
        if isinstance(layer, Picture | CellGrid):
            values = layer.dense() if isinstance(layer, CellGrid) else layer.values
            yield _Block(name, values, _matrix_lines(figure, values))
        else:
            points = layer.points[~np.isnan(layer.points).any(1)]
            heading: list[object] = [figure.x_label or "x", figure.y_label or "y"]
            yield _Block(name, points, [heading, *points.tolist()])


def _matrix_lines(figure: Figure, values: np.ndarray) -> list[list[object]]:
    """A matrix's rows, with the figure's ticks as headings if it has them on both axes."""
    if not (figure.x_ticks and figure.y_ticks):
        return values.tolist()
    corner = f"{figure.y_label} \\ {figure.x_label}"
    rows = [[tick, *row] for tick, row in zip(figure.y_ticks, values.tolist())]
    return [[corner, *figure.x_ticks], *rows]
