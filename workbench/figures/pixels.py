"""Views that are pictures."""

import math
from dataclasses import replace

import numpy as np

from workbench.algorithms.normalise import Steps
from workbench.core.evidence import PictureWall, PixelDifference, Table
from workbench.figures.actions import Cursor
from workbench.figures.model import (
    Figure,
    FigurePage,
    Labels,
    Layer,
    Lines,
    Picture,
    Scale,
    ViewOptions,
    box,
    cell_at,
    xy,
)

_WALL_SIZE = 60  # the most pictures drawn
_WALL_ASPECT = 2.5  # columns for each row
# A wall's spacing, in widths and heights of one picture.
_COLUMN_PITCH = 1.15
_ROW_PITCH = 1.4
_CAPTION_DEPTH = 1.15
_LAST_ROW_DEPTH = 1.35
_STEP_SIDE = 600  # a picture some multiple of this size is thinned by that factor
_MOST_STEPS_IN_ONE_ROW = 3


def picture_figure(title: str, values: np.ndarray, scale: Scale) -> Figure:
    """A picture on the normalised glyph's grid, with the cursor's pixel marked."""

    def marks(cursor: Cursor) -> list[Layer]:
        if cursor.pixel is None:
            return []
        row, column = cursor.pixel
        return [Lines(box(column, row), "cursor", 2)]

    rows, columns = values.shape
    return Figure(
        title,
        [
            Picture(values, scale, name="values"),
            Lines(box((columns - 1) / 2, (rows - 1) / 2, columns, rows), "link", 1),
        ],
        (-1, columns, -1, rows),
        square=True,
        downward=True,
        bar=scale if scale.label else None,
        weight=1.4 if scale.label else 1,
        marks=marks,
        hover=lambda x, y: Cursor(pixel=cell_at(values.shape, x, y)),
    )


def pixel_under(cursor: Cursor, shape: tuple[int, ...]) -> tuple[int, int] | None:
    """The cursor's (row, column), if it has one inside a picture of this shape."""
    if cursor.pixel is None:
        return None
    row, column = cursor.pixel
    return cell_at(shape, x=column, y=row)


def pixel_readout(cursor: Cursor, **pictures: np.ndarray) -> str:
    """Text to add to a readout: each named picture's value under the cursor, if it is on them."""
    shape = next(iter(pictures.values())).shape
    at = pixel_under(cursor, shape)
    if at is None:
        return ""
    values = ", ".join(f"{name} = {picture[at]:.3g}" for name, picture in pictures.items())
    return f"  ·  row {at[0]}, column {at[1]}: {values}"


def difference_page(evidence: PixelDifference, _options: ViewOptions) -> FigurePage:
    """The query x, the reference m, their difference, and the squares that make the distance."""
    x = evidence.query
    m = evidence.reference
    gap = x - m
    extra = float(np.square(gap[gap > 0]).sum())
    missing = float(np.square(gap[gap < 0]).sum())
    legend = ((f"extra {extra:.1f}", "query"), (f"missing {missing:.1f}", "reference"))
    squares = picture_figure(
        f"Squares sum to {extra + missing:.1f}", gap * abs(gap), Scale("signed", -1, 1)
    )
    row: list[Figure | Table] = [
        picture_figure(f"x: {evidence.query_name}", x, Scale("query")),
        picture_figure(f"m: {evidence.reference_name}", m, Scale("reference")),
        picture_figure("x − m", gap, Scale("signed", -1, 1, "missing … extra ink")),
        replace(squares, legend=legend, weight=1.3),
    ]
    summary = f"To {evidence.reference_name}: extra ink {extra:.2f} + missing ink {missing:.2f}"
    summary += f" = {extra + missing:.2f}"
    return FigurePage(
        "Pixels", [row], readout=lambda cursor: summary + pixel_readout(cursor, x=x, m=m)
    )


def wall_page(evidence: PictureWall, _options: ViewOptions) -> FigurePage:
    """The pictures in a grid. If there are too many, the marked ones are kept first."""
    unmarked = [k for k in range(len(evidence.pictures)) if k not in evidence.marked]
    shown = sorted([*evidence.marked, *unmarked][:_WALL_SIZE])
    tall, wide = evidence.pictures.shape[1:]
    across = min(len(shown), math.ceil(math.sqrt(_WALL_ASPECT * len(shown))))
    rows, columns = np.divmod(np.arange(len(shown)), across)
    corners = xy(columns * wide * _COLUMN_PITCH, rows * tall * _ROW_PITCH)

    scale = Scale("signed", -1, 1) if evidence.signed else Scale("reference")
    layers: list[Layer] = []
    for k, (x, y) in zip(shown, corners.tolist()):
        layers.append(Picture(evidence.pictures[k], scale, (x, y), name=evidence.captions[k]))
        if k in evidence.marked:
            frame = box(x + wide / 2 - 0.5, y + tall / 2 - 0.5, wide, tall)
            layers.append(Lines(frame, "text", 1.5))
    captions = [evidence.captions[k] for k in shown]
    caption_places = corners + np.array([wide / 2, tall * _CAPTION_DEPTH])
    layers.append(Labels(caption_places, captions, room=wide * _COLUMN_PITCH))

    bounds = (-2, across * wide * _COLUMN_PITCH, -2, corners[-1, 1] + tall * _LAST_ROW_DEPTH)
    figure = Figure(evidence.caption, layers, bounds, square=True, downward=True)
    left_out = len(evidence.pictures) - len(shown)
    note = f"{left_out} more are not drawn." if left_out else ""
    return FigurePage("Pictures", [[figure]], note)


def steps_page(steps: Steps) -> FigurePage:
    """A picture for each step of normalisation, in one or two rows."""
    figures: list[Figure | Table] = []
    for number, (name, ink) in enumerate(steps, 1):
        stride = max(1, max(ink.shape) // _STEP_SIDE)
        title = f"{number}. {name}, {ink.shape[1]}×{ink.shape[0]}"
        figure = picture_figure(title, ink[::stride, ::stride] / 255, Scale("ink"))
        figures.append(replace(figure, marks=None, hover=None))
    across = len(figures)
    if across > _MOST_STEPS_IN_ONE_ROW:
        across = math.ceil(across / 2)
    rows = [figures[k : k + across] for k in range(0, len(figures), across)]
    return FigurePage("Normalisation", rows)
