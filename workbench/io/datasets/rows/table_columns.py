"""A table's columns as those of a data set: its labels, its names and whatever else it has."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from workbench.io.datasets.arrays import is_one_hot
from workbench.io.datasets.contents import (
    Column,
    Contents,
    named_as_labels,
)
from workbench.io.datasets.naming import part_of
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import cleaned, is_number, is_whole, plain

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

_ONES = ("1", "True", "TRUE", "true")
_ZEROS = ("0", "False", "FALSE", "false")
_BEFORE_THE_CLASS = re.compile(r"^([^_=]*[_=]|\D+(?=\d+$))")  # as in is_cat and y7


def columns_of(table: Table, places: Sequence[int], of: str = "") -> dict[str, Column]:
    """`of` names the file, where it is not that of the samples."""
    columns = {}
    for place in places:
        name = table.names[place]
        origin = name if name.startswith("column ") else f"the column {name}"
        columns[name] = Column(table.texts(place), f"{origin} of {of}" if of else origin)
    return columns


def one_hot_column(table: Table, places: Sequence[int]) -> Column | None:
    """The labels, if these columns mark each row's class with a 1, and mark several classes."""
    if len(places) < 2 or not all(is_of_bits(table, place) for place in places):
        return None
    if all(map(table.is_numeric, places)):
        values = table.numbers(places)
    else:
        values = np.stack([np.isin(table.texts(place), _ONES) for place in places], 1)
    if not is_one_hot(values) or np.count_nonzero(values.any(0)) < 2:
        return None
    classes = list(map(str, range(len(places))))
    if table.has_header:
        names = [table.names[place] for place in places]
        ends = [_BEFORE_THE_CLASS.sub("", name) for name in names]
        stems = {name.removesuffix(end) for name, end in zip(names, ends)}
        classes = ends if len(stems) == 1 else names
    labels = np.array(classes, object)[values.argmax(1)]
    return Column(labels, "columns that mark the class with a 1")


def is_of_bits(table: Table, place: int) -> bool:
    return set(map(cleaned, set(table.probe(place)))) <= {*_ONES, *_ZEROS}


def with_the_rest(
    contents: Contents, table: Table, places: Sequence[int], labels: Sequence[str]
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


def possible_labels(table: Table, places: Sequence[int]) -> tuple[str, ...]:
    """Those that are named so. Failing that, those whose values recur and are no measurements."""
    if named := named_as_labels([table.names[place] for place in places]):
        return named
    possible = []
    for place in [place for place in places if not table.is_nested(place)]:
        cells = set(table.texts(place))
        is_measured = any(is_number(cell) and not is_whole(cell) for cell in cells)
        is_of_words = all(cell.isalpha() or len(cell) == 1 for cell in cells)
        is_of_classes = len(cells) > 1 and (len(cells) < len(table) or is_of_words)
        is_of_parts = all(map(part_of, cells))
        if (
            is_of_classes
            and not (is_measured or is_of_parts)
            and not vocabulary.is_bookkeeping(table.names[place])
        ):
            possible.append(table.names[place])
    people = [name for name in possible if plain(name) in vocabulary.PEOPLE]
    return tuple(name for name in possible if name not in people)
