"""What pointing at a figure asks for."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Cursor:
    """The one cursor that every view marks."""

    cell: tuple[int, int] | None = None  # a query point, and a reference point in warping order
    pixel: tuple[int, int] | None = None  # row and column in the normalised glyph


@dataclass(frozen=True)
class SetParameter:
    key: str
    value: Any


@dataclass(frozen=True)
class SelectCell:
    truth: int
    predicted: int


@dataclass(frozen=True)
class SelectChange:
    """A cell of the difference between two runs' matrices."""

    truth: int
    predicted: int


@dataclass(frozen=True)
class SelectSample:
    index: int


@dataclass(frozen=True)
class CompareWith:
    index: int


@dataclass(frozen=True, eq=False)
class Reshape:
    """New values for one of the Align workspace's two series."""

    side: int
    values: np.ndarray
    channels: tuple[str, ...]


@dataclass(frozen=True)
class Zoom:
    """The stretch of time to show, as shares of the whole."""

    start: float
    stop: float


@dataclass(frozen=True)
class SelectStretch:
    start: int
    stop: int


@dataclass(frozen=True)
class OpenPair:
    first: int
    second: int


@dataclass(frozen=True)
class SetView:
    """New values for the barcode's ViewOptions."""

    options: dict[str, Any]


@dataclass(frozen=True)
class OpenPoint:
    place: int  # in the sweep


Action = (
    OpenPoint
    | SetView
    | Cursor
    | SetParameter
    | SelectCell
    | SelectChange
    | SelectSample
    | CompareWith
    | Reshape
    | Zoom
    | SelectStretch
    | OpenPair
)
