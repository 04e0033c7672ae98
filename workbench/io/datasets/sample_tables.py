"""A table with a sample a row: which columns are its numbers, and which say something about it."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.algorithms.gaps import filled
from workbench.core.errors import WorkbenchError
from workbench.core.layout import AUTO, NONE, Ambiguous, Choice, Layout
from workbench.core.samples import stack
from workbench.io.datasets.arrays import array_contents, is_one_hot
from workbench.io.datasets.contents import (
    LABEL,
    Column,
    Contents,
    Loaded,
    named_as_labels,
    taken,
)
from workbench.io.datasets.picture_files import picture_contents
from workbench.io.datasets.roles import classes_text
from workbench.io.datasets.series_files import series_contents
from workbench.io.datasets.signals import signal_of, time_columns
from workbench.io.files import naming
from workbench.io.sources import Entry
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import MISSING, cleaned, is_number, plain
from workbench.io.tables.headers import bulk_columns
from workbench.kinds import KINDS, PICTURES, SERIES
from workbench.kinds.pictures import is_square

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

STORED_SHAPE = "stored_shape"
"""A column of such as 28x20. With it, each row's numbers are taken exactly as they are."""

_UCR_NAME = re.compile(r"_(TRAIN|TEST)(\.(tsv|txt))?(\.gz)?$")
_BEFORE_THE_CLASS = re.compile(r"^([^_=]*[_=]|\D+(?=\d+$))")  # as in is_cat and y7
_LEAST_CHANNEL = 4  # columns, for x0, x1… and y0, y1… to be two channels
_MOST_DIGITS = 10  # rows; so few may be one sample of each class, in order
_MOST_ONE_HOT = 200
_JUMP = 3  # a label is so many times less like its neighbour than a value is
_KNOWN = (*vocabulary.GROUPS, *vocabulary.SPLITS, *vocabulary.NAMES, *vocabulary.NUMBERINGS)


def table_contents(table: "Table", name: str, layout: Layout) -> Contents:
    """`name` is the file's, which may tell that its rows are series."""
    is_ucr = bool(_UCR_NAME.search(name))
    if is_ucr and layout.kind == AUTO:
        layout = layout.changed(kind=SERIES.name)
    nested = [place for place in table.places if table.is_nested(place)]
    if nested:
        contents = _nested_contents(table, nested, layout)
    elif _is_long(table):
        contents = _long_contents(table, layout)
    else:
        contents = _wide_contents(table, layout, is_ucr)
    return contents.assuming(*table.passed_over)


def has_our_columns(table: "Table") -> bool:
    """Whether its values are headed as the workbench heads them: pixel0 or t0, and so on."""
    return bool(table.named(*(f"{kind.column_stem}0" for kind in KINDS.values())))


def columns_of(table: "Table", places: Sequence[int], of: str = "") -> dict[str, Column]:
    """`of` names the file, where it is not that of the samples."""
    columns = {}
    for place in places:
        name = table.names[place]
        origin = f"the column {name}" if table.has_header else name
        columns[name] = Column(table.texts(place), f"{origin} of {of}" if of else origin)
    return columns


def one_hot_column(table: "Table", places: Sequence[int]) -> Column | None:
    """The labels, if these columns mark each row's class with a 1."""
    if len(places) < 2 or not all(
        set(map(cleaned, table.probe(place))) <= {"0", "1"} for place in places
    ):
        return None
    values = table.numbers(places)
    if not is_one_hot(values):
        return None
    classes = list(map(str, range(len(places))))
    if table.has_header:
        names = [table.names[place] for place in places]
        ends = [_BEFORE_THE_CLASS.sub("", name) for name in names]
        stems = {name.removesuffix(end) for name, end in zip(names, ends)}
        classes = ends if len(stems) == 1 else names
    return Column(
        np.array(classes, object)[values.argmax(1)], "columns that mark the class with a 1"
    )


def _with_the_rest(
    contents: Contents, table: "Table", places: Sequence[int], labels: Sequence[str]
) -> Contents:
    """Those columns stay with their samples. One that is called `id` or `file` names them."""
    naming_places = [
        place for place in table.named(*vocabulary.NAMES, "imageid") if place in places
    ]
    if naming_places:
        best = max(naming_places, key=lambda place: plain(table.names[place]) in vocabulary.FILES)
        contents = replace(contents, names=table.texts(best))
        if table.names[best] == "name":  # which every set has already
            places = [place for place in places if place != best]
    return contents.with_columns(columns_of(table, places), labels)


def _possible_labels(table: "Table", places: Sequence[int]) -> tuple[str, ...]:
    """Those that are named so. Failing that, those whose values recur and are no measurements."""
    if named := named_as_labels([table.names[place] for place in places]):
        return named
    possible = []
    for place in places:
        cells = set(table.texts(place))
        is_measured = any(is_number(cell) and not cell.lstrip("-").isdecimal() for cell in cells)
        is_of_words = all(cell.isalpha() or len(cell) == 1 for cell in cells)
        is_of_classes = len(cells) > 1 and (len(cells) < len(table) or is_of_words)
        if is_of_classes and not is_measured and plain(table.names[place]) not in _KNOWN:
            possible.append(table.names[place])
    return tuple(possible)


def _nested_contents(table: "Table", nested: list[int], layout: Layout) -> Contents:
    """Each sample is one cell: a picture file's bytes, or a list of numbers."""
    names = [table.names[place] for place in nested]
    if len(names) > 1 and layout.samples not in names:
        choices = [Choice(f"the column {name}", {"samples": name}) for name in names]
        raise Ambiguous("several columns could hold the samples", choices)
    cells = table.cells(nested[names.index(layout.samples) if len(names) > 1 else 0])
    if any(cell is None for cell in cells):
        raise WorkbenchError(
            f"row {[cell is None for cell in cells].index(True) + 1} has no sample"
        )
    if isinstance(cells[0], bytes | dict):
        contents = picture_contents([_picture_in(cell, row) for row, cell in enumerate(cells)])
    else:
        try:
            arrays = [np.array(cell, np.float64) for cell in cells]
        except (ValueError, TypeError):
            raise WorkbenchError("its lists are not all arrays of numbers") from None
        contents = array_contents(arrays, layout)
    rest = [place for place in table.places if place not in nested]
    return _with_the_rest(contents, table, rest, _possible_labels(table, rest))


def _picture_in(cell: Any, row: int) -> Entry:
    file = cell if isinstance(cell, dict) else {"bytes": cell}
    return Entry(
        file.get("path") or f"row {row + 1}", partial(io.BytesIO, file.get("bytes") or b"")
    )


def _is_long(table: "Table") -> bool:
    """Whether a row is one step of a series, and not a whole one."""
    runs = bulk_columns(table.names) if table.has_header else []
    if runs and len(runs[0]) >= 2 * _LEAST_CHANNEL:
        return False
    if has_our_columns(table) or not time_columns(table):
        return False
    ids = table.named(*vocabulary.SERIES_IDS)
    return len(set(table.texts(ids[0]))) < len(table) if ids else True


def _long_contents(table: "Table", layout: Layout) -> Contents:
    ids = table.named(*vocabulary.SERIES_IDS)
    if not ids:
        raise WorkbenchError(
            "it has a time column, so it is one signal. `workbench align` compares two. For a set, "
            "put them in a folder for each class, or add a column `id` that tells them apart"
        )
    rows_of: dict[str, list[int]] = {}
    for row, name in enumerate(table.texts(ids[0])):
        rows_of.setdefault(name, []).append(row)
    firsts = np.array([rows[0] for rows in rows_of.values()])
    rest = [place for place in table.places if _is_constant_within(table, place, rows_of)]
    wholes = []
    for name, rows in rows_of.items():
        with naming(f"series {name}"):
            signal = signal_of(table.take(np.array(rows)), besides=rest)
        wholes.append((signal.values, signal.gaps))
    contents = series_contents(wholes).assuming(*signal.assumed)
    heads = table.take(firsts)
    return _with_the_rest(contents, heads, rest, _possible_labels(heads, rest))


def _is_constant_within(table: "Table", place: int, rows_of: dict[str, list[int]]) -> bool:
    texts = table.texts(place)
    return all((texts[rows] == texts[rows[0]]).all() for rows in rows_of.values())


def _wide_contents(table: "Table", layout: Layout, is_ucr: bool) -> Contents:
    channels, rest = _channels_and_rest(table, layout)
    if is_ucr and not table.has_header:
        channels, rest = [list(table.places)], []
    labels = _possible_labels(table, rest)
    one_hot = None
    settled = {}
    if not (named_as_labels(labels) or is_ucr):
        channels, rest, one_hot = _without_one_hot(table, channels, rest)
        labels = () if one_hot else _possible_labels(table, rest)
    choice = layout.label_column.lower()
    end = None
    if choice in ("first", "last") and not table.named(choice):
        usable = [p for p in table.places if p in channels[0] or _is_no_bookkeeping(table, p, rest)]
        end = usable[0 if choice == "first" else -1]
    elif choice == AUTO and not (labels or one_hot) and len(channels) == 1:
        end = channels[0][0] if is_ucr else _end_with_labels(table, channels[0], layout)
    if end is not None:
        if end in channels[0]:
            settled["label_column"] = "first" if end == channels[0][0] else "last"
        channels = [[place for place in run if place != end] for run in channels]
        rest = sorted({*rest, end})
        labels = (table.names[end],)
    contents = _samples(table, channels, layout).assuming(**settled)
    rest = [place for place in rest if table.names[place] != STORED_SHAPE]
    contents = _with_the_rest(contents, table, rest, labels)
    return contents.with_columns({LABEL: one_hot}, [LABEL]) if one_hot else contents


def _is_no_bookkeeping(table: "Table", place: int, rest: Sequence[int]) -> bool:
    is_index = place == 0 and not table.has_header and table.is_numeric(0)
    return place in rest and not is_index and plain(table.names[place]) not in _KNOWN


def _channels_and_rest(table: "Table", layout: Layout) -> tuple[list[list[int]], list[int]]:
    """The columns of each channel's values, and all the others."""
    asked = (layout.label_column, layout.group_column, layout.split_column)
    known = table.named(*_KNOWN, *vocabulary.LABELS, plain(STORED_SHAPE), *map(plain, asked))
    free = [place for place in table.places if place not in known]
    runs = [[p for p in run if p not in known] for run in bulk_columns(table.names)]
    if table.has_header and runs:
        alike = [run for run in runs if len(run) == len(runs[0]) >= _LEAST_CHANNEL] or runs[:1]
        is_ours = _stem(table, runs[0]) in (kind.column_stem for kind in KINDS.values())
        if is_ours or 2 * sum(map(len, alike)) > len(free):
            alike.sort(key=lambda run: table.names[run[0]])
            in_a_run = {place for run in alike for place in run}
            return alike, [place for place in table.places if place not in in_a_run]
    values = [place for place in free if _holds_values(table, place)]
    if not table.has_header and _begins_with_an_index(table, values, layout):
        values.pop(0)
    if not values:
        raise WorkbenchError("it is not a table with a row of numbers for each sample")
    return [values], sorted(set(table.places) - set(values))


def _stem(table: "Table", run: Sequence[int]) -> str:
    return plain(table.names[run[0]]).rstrip("0123456789") if run else ""


def _holds_values(table: "Table", place: int) -> bool:
    """At either end, words among whole numbers are labels too, as with 0 to 9 and A to F."""
    if table.has_header or 0 < place < len(table.names) - 1:
        return table.is_of_amounts(place) or (not table.has_header and not table.probe(place))
    cells = [cell for cell in table.texts(place) if cell.lower() not in MISSING]
    numbers = [cell for cell in cells if is_number(cell)]
    words = len(cells) - len(numbers)
    if 2 * words > len(cells):
        return False
    return words < 2 or not all(number.isdecimal() for number in numbers)


def _begins_with_an_index(table: "Table", values: Sequence[int], layout: Layout) -> bool:
    """pandas writes one unless it is told not to, with or without a header."""
    if len(values) < 3 or values[0] != 0:
        return False
    cells = table.texts(0)
    if len(set(cells)) < len(cells) or not all(cell.isdecimal() for cell in cells):
        return False
    if is_square(len(values) - 2) and layout.kind != SERIES.name and len(table) > 1:
        return True
    counts_up = set(np.diff([int(cell) for cell in cells])) == {1} and int(cells[0]) < 2
    is_the_only_label = len(values) == len(table.names) and len(table) <= _MOST_DIGITS
    return counts_up and not is_the_only_label and layout.label_column != "first"


def _without_one_hot(
    table: "Table", channels: list[list[int]], rest: list[int]
) -> tuple[list[list[int]], list[int], Column | None]:
    """Such columns may have names of their own, or just follow a square of pixels."""
    marks = [place for place in rest if plain(table.names[place]) not in _KNOWN]
    marks = [place for place in marks if table.is_numeric(place)]
    if column := one_hot_column(table, marks):
        return channels, [place for place in rest if place not in marks], column
    values = channels[0]
    for count in range(2, min(_MOST_ONE_HOT, len(values)) if len(channels) == 1 else 0):
        if is_square(len(values) - count) and not is_square(len(values)):
            nameless = replace(table, has_header=False)
            if column := one_hot_column(nameless, values[-count:]):
                return [values[:-count]], rest, column
    return channels, rest, None


def _end_with_labels(table: "Table", values: list[int], layout: Layout) -> int | None:
    """A label is a whole number that has nothing to do with the value beside it."""
    is_a_picture = is_square(len(values)) and layout.kind != SERIES.name
    is_ours = table.has_header and _stem(table, values) in ("t", "pixel")
    if is_a_picture or is_ours or len(values) < 2:
        return None
    jumps = {}
    for end, inner in ((values[0], values[1]), (values[-1], values[-2])):
        cells, neighbours = table.numbers([end, inner]).astype(np.float64).T
        present = ~np.isnan(cells)
        if present.mean() > 0.9 and (cells[present] == np.round(cells[present])).all():
            jumps[end] = np.nan_to_num(np.abs(cells - neighbours)).mean()
    ranked = sorted(jumps, key=lambda end: -jumps[end])
    if len(ranked) < 2 or jumps[ranked[0]] > _JUMP * jumps[ranked[1]]:
        return ranked[0] if ranked else None
    choices = [
        Choice(classes_text(table.texts(values[0])), {"label_column": "first"}),
        Choice(classes_text(table.texts(values[-1])), {"label_column": "last"}),
        Choice("no labels", {"label_column": NONE}),
    ]
    raise Ambiguous("the labels could be in the first column or in the last", choices)


def _samples(table: "Table", channels: list[list[int]], layout: Layout) -> Contents:
    if not channels[0]:
        raise WorkbenchError("it has no columns of values")
    stem = _stem(table, channels[0]) if table.has_header else ""
    if len(channels) > 1:
        values = np.stack([table.numbers(run) for run in channels], 2).astype(np.float64)
        stems = ", ".join(_stem(table, run) for run in channels)
        return series_contents(list(map(filled, values))).assuming(f"the channels {stems}")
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
    table: "Table", places: Sequence[int], missing: np.ndarray, layout: Layout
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


def _stored(table: "Table", values: np.ndarray, kind: str) -> Contents:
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
    return Contents(len(pictures), kind, lambda positions: Loaded(taken(pictures, positions)))
