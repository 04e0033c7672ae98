"""Figures and their layers. Colours are roles, such as "query", which a theme resolves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from workbench.core.evidence import Cell, Table
from workbench.figures.actions import Action, Cursor

Bounds = tuple[float, float, float, float]  # left, right, least y, greatest y


@dataclass(frozen=True)
class Scale:
    """A colour map: ink, heat, signed, errors, or a colour role faded in from transparent."""

    colours: str
    low: float = 0.0
    high: float = 1.0
    label: str = ""  # of its colour bar; without one, there is no bar


@dataclass(frozen=True)
class Picture:
    """A matrix drawn in the colours of `scale`. Values that are not finite stay clear.

    Element [0, 0] is centred on `origin`, which is (x, y), and each element is `step` units wide.
    """

    values: np.ndarray
    scale: Scale
    origin: tuple[float, float] = (0, 0)
    step: float = 1
    opacity: float = 1
    name: str = ""  # a layer with a name is among the numbers that are exported


@dataclass(frozen=True)
class CellGrid:
    """The cells of a matrix that are not 0. Each shows its value where there is room."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    shape: tuple[int, int]
    scale: Scale
    opacity: float
    text_of: Callable[[float], str]
    name: str = ""
    shades: np.ndarray | None = None  # what the scale is applied to, if not the values

    def dense(self) -> np.ndarray:
        matrix = np.zeros(self.shape, self.values.dtype)
        matrix[self.rows, self.columns] = self.values
        return matrix


@dataclass(frozen=True)
class Lines:
    """A line through `points`, which are [point, (x, y)]. A point of NaNs breaks the line."""

    points: np.ndarray
    colour: str | tuple[Scale, float]  # a role, or a value on a scale; "none" is only exported
    width: float = 1.5
    dashed: bool = False
    name: str = ""


@dataclass(frozen=True)
class Dots:
    """A dot at each of `points`, which are [point, (x, y)]. `size` is a diameter in pixels."""

    points: np.ndarray
    colour: str | tuple[Scale, float]
    size: float = 7
    hollow: bool = False
    name: str = ""


@dataclass(frozen=True)
class Labels:
    """A text centred on each of `points`, which are [point, (x, y)]."""

    points: np.ndarray
    texts: Sequence[str]
    colour: str = "text"
    room: float = 0  # if given, a text is drawn only where it fits so many units
    large: bool = False


Layer = Picture | CellGrid | Lines | Dots | Labels
Pointing = Callable[[float, float], Action | None]  # called with the pointer's (x, y)


@dataclass(frozen=True)
class Figure:
    """One plot: its layers from back to front, its axes, and what pointing at it does."""

    title: str
    layers: Sequence[Layer]
    bounds: Bounds
    x_label: str = ""  # an axis without a label is not drawn
    y_label: str = ""
    x_ticks: Sequence[str] = ()  # names for 0, 1, 2…
    y_ticks: Sequence[str] = ()
    x_marks: Sequence[tuple[float, str]] = ()  # or else ticks at these places, with these texts
    y_marks: Sequence[tuple[float, str]] = ()
    square: bool = False  # equal units across and down
    downward: bool = False  # y grows downward, as in a picture
    bar: Scale | None = None  # a colour bar
    legend: Sequence[tuple[str, str]] = ()  # text and colour
    weight: float = 1  # share of its row's width
    marks: Callable[[Cursor], Sequence[Layer]] | None = None  # the layers that show the cursor
    hover: Pointing | None = None
    click: Pointing | None = None
    drag: Pointing | None = None
    grab: Callable[[float, float], Pointing | None] | None = None  # the drag that starts here
    zoom: Callable[[float, float, float], Action] | None = None  # for the wheel, with its notches
    tip: Callable[[float, float], str] | None = None


@dataclass(frozen=True)
class ViewOptions:
    """The user's choices of how evidence is drawn. None of them changes a decision."""

    channel: int = 0  # of a series
    warped: bool = False  # draw the series against the steps of the path
    morph: float = 0.5  # 0 is the reference and 1 the query
    diagram: bool = False  # draw a persistence diagram in place of bars
    scale: float | None = None  # of the complex; None: where the decision read it
    bar: tuple[int, int] | None = None  # highlighted: (0 for query or 1 for reference, bar index)


@dataclass
class FigurePage:
    """One tab of figures."""

    title: str
    rows: list[list[Figure | Table]]
    note: str = ""
    channels: Sequence[str] = ()
    path: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.int64))  # to walk along
    readout: Callable[[Cursor], str] | None = None
    morphs: bool = False  # it depends on ViewOptions.morph
    caption: str = ""  # what it is of; a saved figure has it above the panels


def xy(x: object, y: object) -> np.ndarray:
    """[point, (x, y)] from two coordinates, each a number or a sequence."""
    coordinates = np.broadcast_arrays(np.atleast_1d(np.asarray(x)), np.asarray(y))
    return np.stack(coordinates, -1).astype(np.float64)


def strokes(*ends: np.ndarray) -> np.ndarray:
    """Separate polylines for `Lines`: each argument holds one point of every line."""
    return np.stack([*ends, np.full(np.shape(ends[0]), np.nan)], 1).reshape(-1, 2)


def arrows(tails: np.ndarray, tips: np.ndarray, head: float) -> np.ndarray:
    """Points for `Lines`: an arrow from each tail to its tip, with a head of length `head`."""
    along = tips - tails
    along = head * along / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
    side = 0.5 * along[:, ::-1] * (1, -1)
    shafts = strokes(tails, tips)
    heads = strokes(tips - along + side, tips, tips - along - side)
    return np.concatenate([shafts, heads])


def box(x: float, y: float, wide: float = 1, tall: float = 1) -> np.ndarray:
    """The outline of a rectangle centred on (x, y)."""
    left, right = x - wide / 2, x + wide / 2
    low, high = y - tall / 2, y + tall / 2
    return xy([left, right, right, left, left], [low, low, high, high, low])


def grid_bounds(rows: float, columns: float) -> Bounds:
    """The bounds of a matrix whose cells are centred on whole numbers."""
    return (-0.5, columns - 0.5, -0.5, rows - 0.5)


def bounds_of(points: np.ndarray, margin: float = 0.06) -> Bounds:
    """The bounds of the points, widened on each side by `margin` times their extent."""
    low = np.nanmin(points, 0)
    high = np.nanmax(points, 0)
    room = np.where(high > low, margin * (high - low), 0.5)
    return (low[0] - room[0], high[0] + room[0], low[1] - room[1], high[1] + room[1])


def nearest_point(
    points: np.ndarray, x: float, y: float, units: tuple[float, float] = (1, 1)
) -> int:
    """The index of the point nearest to (x, y), after dividing each axis by its unit."""
    return int(np.square((points - (x, y)) / units).sum(1).argmin())


def cell_at(shape: Sequence[int], x: float, y: float) -> tuple[int, int] | None:
    """The (row, column) under the point (x, y) in a matrix of this shape, or None outside it."""
    row, column = round(y), round(x)
    return (row, column) if 0 <= row < shape[0] and 0 <= column < shape[1] else None


class Share(float):
    """From 0 to 1. A table shows it as a percentage."""


def cell_text(value: Cell) -> str:
    """A value as a table shows it."""
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Share):
        return f"{100 * value:.1f} %"
    if isinstance(value, float) and value.is_integer() and 100 <= abs(value) < 1e15:
        return f"{value:.0f}"
    if isinstance(value, float):
        return f"{value:.2f}" if 1 <= abs(value) < 1e6 else f"{value:.3g}"
    return str(value)
