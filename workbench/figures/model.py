"""Figures and their layers. Colours are roles, such as "query", which a theme resolves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from workbench.core.evidence import Table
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
    """Element [0, 0] is centred on `origin`. Values that are not finite stay clear."""

    values: np.ndarray
    scale: Scale
    origin: tuple[float, float] = (0, 0)
    step: float = 1
    opacity: float = 1
    name: str = ""  # a layer with a name is among the numbers that are exported


@dataclass(frozen=True)
class Lines:
    """[point, (x, y)]; a NaN lifts the pen."""

    points: np.ndarray
    colour: str | tuple[Scale, float]
    width: float = 1.5
    dashed: bool = False
    name: str = ""


@dataclass(frozen=True)
class Dots:
    points: np.ndarray
    colour: str
    size: float = 7
    hollow: bool = False
    name: str = ""


@dataclass(frozen=True)
class Labels:
    points: np.ndarray
    texts: Sequence[str]
    colour: str = "text"
    room: float = 0  # if given, a text is drawn only where it fits so many units
    large: bool = False


Layer = Picture | Lines | Dots | Labels
Pointing = Callable[[float, float], Action | None]


@dataclass(frozen=True)
class Figure:
    title: str
    layers: Sequence[Layer]
    bounds: Bounds
    x_label: str = ""  # an axis without a label is not drawn
    y_label: str = ""
    x_ticks: Sequence[str] = ()  # names for 0, 1, 2…
    y_ticks: Sequence[str] = ()
    square: bool = False  # equal units across and down
    downward: bool = False
    bar: Scale | None = None
    legend: Sequence[tuple[str, str]] = ()  # text and colour
    weight: float = 1  # share of its row's width
    marks: Callable[[Cursor], Sequence[Layer]] | None = None
    hover: Pointing | None = None
    click: Pointing | None = None
    drag: Pointing | None = None
    tip: Callable[[float, float], str] | None = None


@dataclass(frozen=True)
class ViewOptions:
    channel: int = 0
    warped: bool = False
    morph: float = 0.5  # 0 is the reference and 1 the query
    diagram: bool = False
    scale: float | None = None  # of the complex; None: where the decision read it
    bar: tuple[int, int] | None = None  # the lit one: (0 for the query or 1, its place)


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


def xy(x: object, y: object) -> np.ndarray:
    return np.stack(np.broadcast_arrays(np.atleast_1d(np.asarray(x)), np.asarray(y)), -1).astype(
        np.float64
    )


def strokes(*ends: np.ndarray) -> np.ndarray:
    """Separate polylines for `Lines`: each argument holds one point of every line."""
    return np.stack([*ends, np.full(np.shape(ends[0]), np.nan)], 1).reshape(-1, 2)


def arrows(tails: np.ndarray, tips: np.ndarray, head: float) -> np.ndarray:
    along = tips - tails
    along = head * along / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
    side = 0.5 * along[:, ::-1] * (1, -1)
    return np.concatenate(
        [strokes(tails, tips), strokes(tips - along + side, tips, tips - along - side)]
    )


def box(x: float, y: float, wide: float = 1, tall: float = 1) -> np.ndarray:
    """The outline of a rectangle centred on (x, y)."""
    return xy(
        x + wide / 2 * np.array([-1, 1, 1, -1, -1]), y + tall / 2 * np.array([-1, -1, 1, 1, -1])
    )


def grid_bounds(rows: float, columns: float) -> Bounds:
    return (-0.5, columns - 0.5, -0.5, rows - 0.5)


def bounds_of(points: np.ndarray, margin: float = 0.06) -> Bounds:
    low, high = np.nanmin(points, 0), np.nanmax(points, 0)
    room = np.where(high > low, margin * (high - low), 0.5)
    return (low[0] - room[0], high[0] + room[0], low[1] - room[1], high[1] + room[1])


def nearest_point(
    points: np.ndarray, x: float, y: float, units: tuple[float, float] = (1, 1)
) -> int:
    return int(np.square((points - (x, y)) / units).sum(1).argmin())


def cell_at(shape: Sequence[int], x: float, y: float) -> tuple[int, int] | None:
    row, column = round(y), round(x)
    return (row, column) if 0 <= row < shape[0] and 0 <= column < shape[1] else None


def cell_text(value: str | float) -> str:
    if isinstance(value, float):
        return f"{value:.2f}" if 1 <= abs(value) < 1e6 else f"{value:.3g}"
    return str(value)
