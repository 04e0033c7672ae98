"""A table with a column for each of a sample's numbers, and perhaps a label at one end."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from workbench.algorithms.gaps import filled
from workbench.core.errors import WorkbenchError
from workbench.core.layout import AUTO, NONE, Ambiguous, Choice, Layout
from workbench.core.samples import stack
from workbench.io.datasets.arrays import array_contents
from workbench.io.datasets.bulk.series_files import series_contents
from workbench.io.datasets.contents import (
    LABEL,
    Column,
    Contents,
    loader_of,
    named_as_labels,
)
from workbench.io.datasets.roles import classes_text
from workbench.io.datasets.rows.table_columns import (
    is_of_bits,
    one_hot_column,
    possible_labels,
    with_the_rest,
)
from workbench.io.datasets.rows.value_columns import (
    STORED_SHAPE,
    has_our_columns,
    stem_of_run,
    value_columns,
)
from workbench.io.tables import vocabulary
from workbench.kinds import PICTURES, SERIES
from workbench.kinds.pictures import is_square

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

_UCR_NAME = re.compile(r"_(TRAIN|TEST)(\.(tsv|txt))?(\.gz)?$")
_MOST_ONE_HOT = 200
_JUMP = 3  # a label is so many times less like its neighbour than a value is
_LEAST_FILLED = 0.9  # of a column of labels


def wide_contents(table: Table, name: str, layout: Layout, has_labels_apart: bool) -> Contents:
    """`name` is the file's, which may tell that its rows are series with their labels first."""
    is_ucr = bool(_UCR_NAME.search(name))
    if is_ucr and layout.kind == AUTO:
        layout = layout.changed(kind=SERIES.name)
    if is_ucr and not table.has_header:
        channels = [list(table.places)]
    else:
        channels = value_columns(table, layout)
    if not channels[0]:
        raise WorkbenchError("it is not a table with a row of numbers for each sample")
    rest = sorted(set(table.places).difference(*channels))
    one_hot = None
    if not (is_ucr or named_as_labels([table.names[place] for place in rest])):
        channels, rest, one_hot = _without_one_hot(table, channels, rest)
    labels = () if one_hot else possible_labels(table, rest)
    if has_labels_apart:
        labels = named_as_labels(labels)
    choice = layout.label_column.lower()
    end = None
    if choice in ("first", "last") and not table.named(choice):
        ends = sorted([*channels[0], *(place for place in rest if _may_be_labels(table, place))])
        end = ends[0 if choice == "first" else -1]
    elif choice == AUTO and not (labels or one_hot) and len(channels) == 1:
        end = channels[0][0]
        if not is_ucr:
            end = _end_with_labels(table, channels[0], layout, has_labels_apart)
    settled = {}
    if end is not None:
        if end == channels[0][-1]:
            settled["label_column"] = "last"
        elif end == channels[0][0] and (end == 0 or table.has_header):  # and not after an index
            settled["label_column"] = "first"
        channels = [[place for place in run if place != end] for run in channels]
        rest = sorted({*rest, end})
        labels = (table.names[end],)
    contents = _samples(table, channels, layout).assuming(**settled)
    rest = [place for place in rest if table.names[place] != STORED_SHAPE]
    contents = with_the_rest(contents, table, rest, labels)
    return contents.with_columns({LABEL: one_hot}, [LABEL]) if one_hot else contents


def _may_be_labels(table: Table, place: int) -> bool:
    if table.has_header:
        return not vocabulary.is_bookkeeping(table.names[place])
    is_an_index = place == 0 and table.is_numeric(0) and len(set(table.texts(0))) == len(table)
    return not is_an_index


def _without_one_hot(
    table: Table, channels: list[list[int]], rest: list[int]
) -> tuple[list[list[int]], list[int], Column | None]:
    """Such columns may have names of their own, or just follow a square of pixels."""
    marks = [place for place in rest if _may_be_labels(table, place)]
    marks = [place for place in marks if table.probe(place) and is_of_bits(table, place)]
    if column := one_hot_column(table, marks):
        return channels, [place for place in rest if place not in marks], column
    values = channels[0]
    for count in range(2, min(_MOST_ONE_HOT, len(values)) if len(channels) == 1 else 0):
        if is_square(len(values) - count) and not is_square(len(values)):
            nameless = replace(table, has_header=False)
            if column := one_hot_column(nameless, values[-count:]):
                return [values[:-count]], rest, column
    return channels, rest, None


def _end_with_labels(
    table: Table, values: list[int], layout: Layout, has_labels_apart: bool
) -> int | None:
    """A label is a whole number that has nothing to do with the value beside it."""
    is_a_picture = is_square(len(values)) and layout.kind != SERIES.name
    if is_a_picture or has_our_columns(table) or len(values) < 2:
        return None
    jumps = {}
    for end, inner in ((values[0], values[1]), (values[-1], values[-2])):
        cells, neighbours = table.numbers([end, inner]).astype(np.float64).T
        present = ~np.isnan(cells)
        if present.mean() > _LEAST_FILLED and (cells[present] == np.round(cells[present])).all():
            jumps[end] = np.nan_to_num(np.abs(cells - neighbours)).mean()
    if has_labels_apart and not is_square(len(values) - 1):
        is_constant = all(len(set(table.texts(end))) == 1 for end in jumps)
        if is_constant or len(jumps) == 2:  # as where all start at 0, or all values are whole
            return None
    ranked = sorted(jumps, key=lambda end: -jumps[end])
    if len(ranked) < 2 or jumps[ranked[0]] > _JUMP * jumps[ranked[1]]:
        return ranked[0] if ranked else None
    choices = [
        Choice(classes_text(table.texts(values[0])), {"label_column": "first"}),
        Choice(classes_text(table.texts(values[-1])), {"label_column": "last"}),
        Choice("no labels", {"label_column": NONE}),
    ]
    raise Ambiguous("the labels could be in the first column or in the last", choices)


def _samples(table: Table, channels: list[list[int]], layout: Layout) -> Contents:
    if not channels[0]:
        raise WorkbenchError("it has no columns of values")
    stem = stem_of_run(table, channels[0])
    if len(channels) > 1:
        values = np.stack([table.numbers(run) for run in channels], 2).astype(np.float64)
        firsts = ", ".join(table.names[run[0]] for run in channels)
        return series_contents(list(map(filled, values))).assuming(
            f"channels that begin at {firsts}"
        )
    values = table.numbers(channels[0])
    if STORED_SHAPE in table.names:
        return _stored(table, values, SERIES.name if stem == SERIES.column_stem else PICTURES.name)
    is_series = layout.kind == SERIES.name or (layout.kind == AUTO and stem == SERIES.column_stem)
    if values.dtype.kind != "f" or not np.isnan(values).any():
        return array_contents(values, layout.changed(kind=SERIES.name) if is_series else layout)
    if not is_series:
        _require_whole_rows(table, channels[0], np.isnan(values), layout)
    return series_contents([filled(row[:, None]) for row in values])


def _require_whole_rows(
    table: Table, places: Sequence[int], missing: np.ndarray, layout: Layout
) -> None:
    """Only a series may have gaps, and only one that is known to be a series may end early."""
    lengths = len(places) - (~missing[:, ::-1]).argmax(1)
    usual = np.bincount(lengths).argmax()
    if (lengths != usual).any():
        row = (lengths != usual).argmax()
        raise WorkbenchError(
            f"line {table.lines[row]} has {lengths[row]} values where others have {usual}; "
            "for series of several lengths, give --kind series"
        )
    if layout.kind == PICTURES.name or is_square(len(places)):
        row, column = np.argwhere(missing)[0]
        raise WorkbenchError(f"{table.where(row, places[column])} has no value")


def _stored(table: Table, values: np.ndarray, kind: str) -> Contents:
    samples = []
    for row, text in enumerate(table.texts(table.names.index(STORED_SHAPE))):
        present = values[row][~np.isnan(values[row])]
        sides = [int(side) for side in re.findall(r"[1-9]\d{0,8}", text)]
        fits = len(sides) == 2 and sides[0] * sides[1] == len(present)
        if not fits or (kind == PICTURES.name and not np.isin(present, range(256)).all()):
            raise WorkbenchError(f"line {table.lines[row]} does not fit its {STORED_SHAPE}")
        samples.append(present.reshape(sides))
    if kind == SERIES.name:
        return series_contents([(series, 0) for series in samples])
    pictures = stack([picture.astype(np.uint8) for picture in samples])
    return Contents(len(pictures), kind, loader_of(pictures))
