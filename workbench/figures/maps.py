"""The colours of the map's points, and the map as a figure for paper."""

from dataclasses import dataclass

import numpy as np

from workbench.core.short_names import short_names
from workbench.engine.samples.bins import Values, numbers_in
from workbench.engine.samples.table import SampleTable
from workbench.figures.model import Dots, Figure, Layer, Scale, bounds_of, cell_text

PALETTE = 10  # colours for classes; further classes use them again
NO_VALUE = "link"
_SHADES = 16
_OUTLYING = 0.01
_NAME_LENGTH = 14
_VERDICTS = {False: "wrong", True: "right"}

Colour = str | tuple[Scale, float]


@dataclass(frozen=True, eq=False)
class Colouring:
    name: str  # of the column
    colours: list[Colour]
    codes: np.ndarray  # for each row of the table, a place in `colours`
    legend: list[tuple[str, Colour]]  # empty where there are too many values for one
    scale: Scale | None = None


def colouring_by(table: SampleTable, name: str) -> Colouring:
    column = table.frame[name]
    if column.dtype.is_numeric() and column.n_unique() > PALETTE:
        return _by_amount(name, numbers_in(column))
    return _by_value(table.values(name))


def _by_amount(name: str, numbers: np.ndarray) -> Colouring:
    known = np.isfinite(numbers)
    low, high = np.quantile(numbers[known], [_OUTLYING, 1 - _OUTLYING]).tolist()
    scale = Scale("heat", low, high, name)
    shades = np.linspace(low, high, _SHADES)
    codes = np.where(known, np.searchsorted((shades[1:] + shades[:-1]) / 2, numbers), _SHADES)
    colours: list[Colour] = [(scale, shade) for shade in shades.tolist()]
    return Colouring(name, [*colours, NO_VALUE], codes, [], scale)


def _by_value(bins: Values) -> Colouring:
    values = bins.values[:-1]
    if bins.name.startswith("correct"):
        texts = [_VERDICTS.get(value, str(value)) for value in values]
        colours: list[Colour] = [_VERDICTS.get(value, NO_VALUE) for value in values]
    else:
        texts = [cell_text(value) for value in values[: PALETTE + 1]]
        colours = [f"class {place}" for place in range(min(len(values), PALETTE))]
    codes = np.where(bins.codes == len(values), len(colours), bins.codes % PALETTE)
    short = short_names(tuple(texts), _NAME_LENGTH)
    legend = [(short[text], colour) for text, colour in zip(texts, colours)]
    return Colouring(
        bins.name, [*colours, NO_VALUE], codes, legend if len(values) <= PALETTE else []
    )


def map_figure(
    title: str, points: np.ndarray, codes: np.ndarray, wrong: np.ndarray, colouring: Colouring
) -> Figure:
    names = {colour: text for text, colour in colouring.legend}
    layers: list[Layer] = [
        Dots(points[codes == code], colour, 3, name=names.get(colour, ""))
        for code, colour in enumerate(colouring.colours)
    ]
    layers.append(Dots(points[wrong], "text", 4))
    legend = [(text, colour) for text, colour in colouring.legend if isinstance(colour, str)]
    return Figure(
        title,
        layers,
        bounds_of(points.astype(np.float64)),
        square=True,
        downward=True,
        bar=colouring.scale,
        legend=[*legend, ("misread", "text")] if wrong.any() else legend,
    )
