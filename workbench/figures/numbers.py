"""The numbers behind a page, as CSV or npz."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from workbench.core.evidence import Table
from workbench.figures.model import Dots, Figure, FigurePage, Lines, Picture
from workbench.io.datasets.writers import write_csv
from workbench.io.files import naming, replacing


def _named(figure: Figure) -> Iterator[tuple[str, np.ndarray, bool]]:
    """Each layer's name, its array, and whether that is a matrix rather than (x, y) points."""
    for layer in figure.layers:
        if isinstance(layer, Picture | Lines | Dots) and layer.name:
            name = f"{figure.title or figure.x_label}: {layer.name}"
            if isinstance(layer, Picture):
                yield name, layer.values, True
            else:
                yield name, layer.points[~np.isnan(layer.points).any(1)], False


def save_numbers(page: FigurePage, path: Path) -> None:
    """A CSV has a block for each array, headed by its name unless it is the only one."""
    arrays: dict[str, np.ndarray] = {}
    blocks: dict[str, list[list[object]]] = {}

    def add(name: str, array: np.ndarray, block: list[list[object]]) -> None:
        name = f"{name} ({len(arrays) + 1})" if name in arrays else name
        arrays[name], blocks[name] = array, block

    for panel in (panel for row in page.rows for panel in row):
        if isinstance(panel, Table):
            block: list[list[object]] = [list(cells) for cells in (panel.columns, *panel.rows)]
            add(panel.title or page.title or "table", np.array(block, str), block)
            continue
        for name, array, is_matrix in _named(panel):
            block = array.tolist()
            if not is_matrix:
                block.insert(0, [panel.x_label or "x", panel.y_label or "y"])
            elif panel.x_ticks and panel.y_ticks:
                corner = f"{panel.y_label} \\ {panel.x_label}"
                block = [
                    [corner, *panel.x_ticks],
                    *([tick, *line] for tick, line in zip(panel.y_ticks, block)),
                ]
            add(name, array, block)
    if path.suffix.lower() == ".npz":
        with naming(path), replacing(path) as stream:
            np.savez_compressed(
                stream, allow_pickle=False, **{k.replace("/", " "): v for k, v in arrays.items()}
            )
        return
    lines: list[list[object]] = []
    for name, block in blocks.items():
        lines += block if len(blocks) == 1 else [[name], *block, []]
    write_csv(lines, path)
