"""Views that are not figures on screen, as figures for paper."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.core.evidence import Table
from workbench.core.page import UNKNOWN, Mark
from workbench.figures.actions import CompareWith
from workbench.figures.model import (
    Figure,
    Labels,
    Layer,
    Lines,
    Picture,
    Scale,
    box,
    cell_text,
    grid_bounds,
    xy,
)
from workbench.kinds import Thumbnail


def table_figure(table: Table) -> Figure:
    across = len(table.columns)
    down = len(table.rows) + 1
    layers: list[Layer] = [
        Lines(xy([-0.5, across - 0.5], 0.5), "link", 1),
        Labels(xy(np.arange(across), 0), table.columns),
    ]
    for number, row in enumerate(table.rows):
        colour = "query" if number in table.marked else "text"
        layers.append(
            Labels(xy(np.arange(across), number + 1), [cell_text(cell) for cell in row], colour)
        )
    return Figure(table.caption, layers, grid_bounds(max(down, 8), across), downward=True)


def samples_figure(
    title: str, samples: Sequence[Thumbnail], captions: Sequence[str], across: int = 0
) -> Figure:
    """Samples in a grid of unit squares, each over its caption."""
    across = across or max(1, math.ceil(math.sqrt(2 * len(samples))))
    rows, columns = np.divmod(np.arange(len(samples)), across)
    corners = xy(columns * 1.2, rows * 1.5)
    layers: list[Layer] = [Labels(corners + np.array([0.5, 1.2]), captions, room=1.2)]
    for sample, corner in zip(samples, corners):
        if sample.ink is not None:
            step = 1 / max(sample.ink.shape)
            extent = step * (np.array(sample.ink.shape[::-1]) - 1)
            x, y = corner + (1 - extent) / 2
            layers.append(Picture(sample.ink, Scale("ink", 0, 255), (x, y), step))
        else:
            layers.append(Lines(corner + sample.curve, "text", 1))
    return Figure(
        title,
        layers,
        (-0.1, across * 1.2, -0.1, math.ceil(len(samples) / across) * 1.5),
        square=True,
        downward=True,
    )


def choosable_samples(
    title: str,
    samples: Sequence[Thumbnail],
    captions: Sequence[str],
    positions: Sequence[int],
    across: int,
) -> Figure:
    """As `samples_figure`. A click on one makes it the reference."""

    def click(x: float, y: float) -> CompareWith | None:
        column = math.floor(x / 1.2)
        place = math.floor(y / 1.5) * across + column
        is_on_one = 0 <= column < across and 0 <= place < len(positions)
        return CompareWith(positions[place]) if is_on_one else None

    def tip(x: float, y: float) -> str:
        chosen = click(x, y)
        return f"#{chosen.index}. Click to compare with it." if chosen else ""

    return replace(samples_figure(title, samples, captions, across), click=click, tip=tip)


def mark_colour(mark: Mark) -> str:
    if mark.excluded:
        return "muted"
    if mark.label:
        return "right"
    if not mark.reading:
        return "muted"
    return "wrong" if mark.doubtful else "query"


def scan_figure(picture: np.ndarray, size: tuple[int, int], marks: Sequence[Mark]) -> Figure:
    grey = picture if picture.ndim == 2 else picture[..., 1]
    layers: list[Layer] = [Picture(255 - grey, Scale("ink", 0, 255), step=size[0] / grey.shape[1])]
    for mark in marks:
        x, y, wide, tall = mark.box
        colour = mark_colour(mark)
        layers.append(
            Lines(box(x + wide / 2, y + tall / 2, wide, tall), colour, 1, dashed=mark.doubtful)
        )
        layers.append(
            Labels(
                xy(x + wide / 2, y - 0.25 * tall),
                [mark.text or UNKNOWN],
                colour,
                room=max(wide, tall),
            )
        )
    return Figure("", layers, grid_bounds(size[1], size[0]), square=True, downward=True)


def marks_table(marks: Sequence[Mark]) -> Table:
    columns = ("line", "x", "y", "width", "height", "reading", "confidence", "label")
    return Table(
        columns, tuple((m.line + 1, *m.box, m.reading, m.confidence, m.label) for m in marks)
    )
