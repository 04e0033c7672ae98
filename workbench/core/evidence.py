"""What a plugin can show about a decision. Each type has a view, whichever plugin returns it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.core.series import Series

Cell = str | int | float | None


class Thumbnail(NamedTuple):
    """A sample made small: a picture of its ink, or a curve."""

    ink: np.ndarray | None = None  # uint8 [row, column]
    curve: np.ndarray | None = None  # [point, (x, y)] in the unit square, with y downward


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """The base of all evidence. Pieces that have the same title share a tab."""

    title: str = ""  # of its tab; each type has a default
    illustrates: bool = False  # True where it played no part in the decision


@dataclass(frozen=True)
class Warping:
    """One warping path. The matrices keep every `stride`-th row and column."""

    channels: tuple[int, ...]  # those that were warped together
    distance: float
    path: np.ndarray  # [step, 2]; empty if the constraints leave none
    step_costs: np.ndarray  # what each step of the path adds
    distance_matrix: np.ndarray  # [query point, reference point]: the local cost
    cost_matrix: np.ndarray  # the least summed cost up to each cell
    stride: int
    band: np.ndarray  # [row, 2]: first and last allowed column
    shift: int  # cyclic: the reference was started at this point
    matches: np.ndarray | None = None  # the steps that join two points, if some are skipped
    chances: np.ndarray | None = None  # soft-DTW: that the path goes through each cell


@dataclass(frozen=True)
class Alignment(Evidence):
    """Two series, and how DTW matched their points. Make one with `workbench.plugin.align`."""

    query: Series
    reference: Series
    warpings: tuple[Warping, ...]  # one, or one a channel if they were warped independently
    radius_parameter: str = ""  # the classifier's parameter that dragging the band sets
    measure: str = "DTW"  # in words
    note: str = ""


@dataclass(frozen=True)
class PixelDifference(Evidence):
    """Two pictures compared pixel by pixel. Both are floats from 0 to 1, of one shape."""

    query: np.ndarray
    reference: np.ndarray
    reference_name: str = "reference"
    query_name: str = "the query"


@dataclass(frozen=True)
class Table(Evidence):
    """Rows of text and numbers under named columns."""

    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    caption: str = ""
    marked: tuple[int, ...] = ()  # the rows that decided


@dataclass(frozen=True)
class Votes(Table):
    """A table with a reference for each row, which is shown with its picture."""

    samples: tuple[int, ...] = ()  # places among a model's references; the engine renumbers them
    thumbnails: tuple[Thumbnail, ...] = ()  # the engine fills these in


@dataclass(frozen=True)
class PictureWall(Evidence):
    """Pictures of one size in a grid, each with a caption, such as the templates of the classes."""

    pictures: np.ndarray  # [picture, row, column], floats from 0 to 1
    captions: tuple[str, ...]
    caption: str = ""  # of the whole wall
    marked: tuple[int, ...] = ()  # the pictures that get a frame
    signed: bool = False  # the pictures run from -1 to 1


@dataclass(frozen=True)
class Contributions(Evidence):
    """What each pixel added to the winner's lead over its rival, which is `values.sum() + bias`.

    `query`, `weights` and `values` are pictures of one shape. `winner` and `rival` name classes.
    """

    query: np.ndarray
    weights: np.ndarray
    values: np.ndarray
    bias: float
    winner: str
    rival: str


@dataclass(frozen=True)
class Occlusion(Evidence):
    """How much of the winner's lead over its rival goes when the ink round each pixel is erased.

    `query` and `losses` are pictures of one shape. `winner` and `rival` name classes.
    """

    query: np.ndarray
    losses: np.ndarray
    lead: float  # in logits, with nothing erased
    winner: str
    rival: str


@dataclass(frozen=True)
class Projection(Evidence):
    """References and the query in a plane."""

    points: np.ndarray  # [reference, (x, y)]
    labels: np.ndarray  # [reference]: indices into `classes`
    classes: tuple[str, ...]
    samples: np.ndarray  # a model gives places among its references; the engine renumbers them
    query: np.ndarray


@dataclass(frozen=True)
class Persistence:
    """The bars of one glyph, with the points or the picture that they were computed from."""

    bars: np.ndarray  # [bar, (dimension, birth, death)], longest first within each dimension
    points: np.ndarray | None = None  # Rips: the (row, column) cloud
    picture: np.ndarray | None = None  # cubical: the ink


@dataclass(frozen=True)
class Barcode(Evidence):
    """The topology of a glyph and its reference. Make one with `workbench.plugin.barcode`."""

    complex_kind: str  # rips or cubical
    glyphs: tuple[Persistence, ...]  # the query, then its reference if it has one
    scale: float | None = None  # at which the decision read it


@dataclass(frozen=True)
class Deformation(Evidence):
    """Query pixel p was matched with reference pixel p + moves[p]. Pictures run from 0 to 1."""

    query: np.ndarray
    reference: np.ndarray
    moves: np.ndarray  # [row, column, (down, right)]
    costs: np.ndarray  # what remained at each query pixel
    reverse_costs: np.ndarray  # at each reference pixel; zero if matched one way only
    distance: float
