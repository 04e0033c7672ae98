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

_WALL_SIZE = 60


def picture_figure(title: str, values: np.ndarray, scale: Scale) -> Figure:
    """A picture on the normalised glyph's grid, with the cursor's pixel marked."""

    def marks(cursor: Cursor) -> list[Layer]:
        return [Lines(box(cursor.pixel[1], cursor.pixel[0]), "cursor", 2)] if cursor.pixel else []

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


def pixel_readout(cursor: Cursor, **pictures: np.ndarray) -> str:
    shape = next(iter(pictures.values())).shape
    if not (at := cursor.pixel and cell_at(shape, cursor.pixel[1], cursor.pixel[0])):
        return ""
    values = ", ".join(f"{name} = {picture[at]:.3g}" for name, picture in pictures.items())
    return f"  ·  row {at[0]}, column {at[1]}: {values}"


def difference_page(evidence: PixelDifference, _options: ViewOptions) -> FigurePage:
    x, m = evidence.query, evidence.reference
    gap = x - m
    extra, missing = (float(np.square(gap[side]).sum()) for side in (gap > 0, gap < 0))
    legend = ((f"extra {extra:.1f}", "query"), (f"missing {missing:.1f}", "reference"))
    row: list[Figure | Table] = [
        picture_figure(f"x: {evidence.query_name}", x, Scale("query")),
        picture_figure(f"m: {evidence.reference_name}", m, Scale("reference")),
        picture_figure("x − m", gap, Scale("signed", -1, 1, "missing … extra ink")),
        replace(
            picture_figure(
                f"Squares sum to {extra + missing:.1f}", gap * abs(gap), Scale("signed", -1, 1)
            ),
            legend=legend,
            weight=1.3,
        ),
    ]
    summary = f"To {evidence.reference_name}: extra ink {extra:.2f} + missing ink {missing:.2f}"
    summary += f" = {extra + missing:.2f}"
    return FigurePage(
        "Pixels", [row], readout=lambda cursor: summary + pixel_readout(cursor, x=x, m=m)
    )


def wall_page(evidence: PictureWall, _options: ViewOptions) -> FigurePage:
    shown = sorted(
        [*evidence.marked, *(k for k in range(len(evidence.pictures)) if k not in evidence.marked)][
            :_WALL_SIZE
        ]
    )
    tall, wide = evidence.pictures.shape[1:]
    across = min(len(shown), math.ceil(math.sqrt(2.5 * len(shown))))
    corners = xy(
        np.arange(len(shown)) % across * wide * 1.15, np.arange(len(shown)) // across * tall * 1.4
    )
    layers: list[Layer] = []
    for k, (x, y) in zip(shown, corners.tolist()):
        layers.append(
            Picture(
                evidence.pictures[k],
                Scale("signed", -1, 1) if evidence.signed else Scale("reference"),
                (x, y),
                name=evidence.captions[k],
            )
        )
        if k in evidence.marked:
            layers.append(
                Lines(box(x + wide / 2 - 0.5, y + tall / 2 - 0.5, wide, tall), "text", 1.5)
            )
    captions = [evidence.captions[k] for k in shown]
    layers.append(Labels(corners + np.array([wide / 2, tall * 1.15]), captions, room=wide * 1.15))
    bounds = (-2, across * wide * 1.15, -2, corners[-1, 1] + tall * 1.35)
    left_out = len(evidence.pictures) - len(shown)
    note = f"{left_out} more are not drawn." if left_out else ""
    return FigurePage(
        "Pictures", [[Figure(evidence.caption, layers, bounds, square=True, downward=True)]], note
    )


def steps_page(steps: Steps) -> FigurePage:
    figures: list[Figure | Table] = []
    for number, (name, ink) in enumerate(steps, 1):
        stride = max(1, max(ink.shape) // 600)
        title = f"{number}. {name}, {ink.shape[1]}×{ink.shape[0]}"
        figure = picture_figure(title, ink[::stride, ::stride] / 255, Scale("ink"))
        figures.append(replace(figure, marks=None, hover=None))
    across = len(figures) if len(figures) < 4 else math.ceil(len(figures) / 2)
    return FigurePage(
        "Normalisation", [figures[k : k + across] for k in range(0, len(figures), across)]
    )
