"""Which columns of a table with a sample a row are the sample's numbers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from workbench.core.layout import AUTO, NONE, Ambiguous, Choice, Layout
from workbench.io.datasets.roles import classes_text
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import MISSING, cleaned, is_number, is_whole, plain
from workbench.io.tables.headers import bulk_columns, numbers_in
from workbench.kinds import KINDS, SERIES
from workbench.kinds.pictures import is_square

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

STORED_SHAPE = "stored_shape"
"""A column of such as 28x20. With it, each row's numbers are taken exactly as they are."""

_LEAST_CHANNEL = 4  # columns, for x0, x1… and y0, y1… to be two channels
_MOST_CHANNELS = 7  # in a grid of names such as ch1_t0; one with more rows is a picture
_MOST_DIGITS = 10  # rows; so few may be one sample of each class, in order
_MOST_WHOLE_AT_AN_END = 24  # columns


def has_our_columns(table: Table) -> bool:
    """Whether its values are headed as the workbench heads them: pixel0 or t0, and so on."""
    return bool(table.named(*(f"{kind.column_stem}0" for kind in KINDS.values())))


def stem_of_run(table: Table, run: Sequence[int]) -> str:
    """`pixel` for pixel0, pixel1…"""
    return plain(table.names[run[0]]).rstrip("0123456789") if run and table.has_header else ""


def value_columns(table: Table, layout: Layout) -> list[list[int]]:
    """Those of each channel. A label that has no name may still be at either end."""
    roles = (layout.label_column, layout.group_column, layout.split_column)
    asked = table.named(*map(plain, roles))
    if not table.has_header:
        return [[place for place in _nameless_values(table, layout) if place not in asked]]
    free = [p for p in table.places if p not in asked and not _is_about_the_sample(table.names[p])]
    return _numbered_runs(table, free) or [[place for place in free if table.is_of_amounts(place)]]


def _is_about_the_sample(name: str) -> bool:
    is_a_time = len(name) > 1 and vocabulary.TIME.fullmatch(plain(name))
    is_known = plain(name) in (*vocabulary.LABELS, *vocabulary.PEOPLE, plain(STORED_SHAPE))
    return bool(is_known or is_a_time or vocabulary.is_bookkeeping(name) or vocabulary.is_id(name))


def _nameless_values(table: Table, layout: Layout) -> list[int]:
    values = [place for place in table.places if _holds_values(table, place)]
    if _begins_with_an_index(table, values, layout):
        values.pop(0)
    return _without_whole_ends(table, values)


def _numbered_runs(table: Table, free: list[int]) -> list[list[int]]:
    """None, unless they are most of the columns."""
    runs = [[free[k] for k in run] for run in bulk_columns([table.names[place] for place in free])]
    if not runs:
        return []
    alike = [run for run in runs if len(run) == len(runs[0]) >= _LEAST_CHANNEL] or runs[:1]
    is_ours = stem_of_run(table, runs[0]) in (kind.column_stem for kind in KINDS.values())
    if not is_ours and 2 * sum(map(len, alike)) <= len(free):
        return []
    if len(alike) == 1:
        run = alike[0]
        # Under pandas' 0, 1, 2…, a column of words at either end is the labels.
        wordy = [
            end
            for end in (run[0], run[-1])
            if table.names[end].isdecimal() and not _holds_values(table, end)
        ]
        return _channels_of_a_grid(table, [place for place in run if place not in wordy])
    return sorted(alike, key=lambda run: table.names[run[0]])


def _channels_of_a_grid(table: Table, run: list[int]) -> list[list[int]]:
    """In names such as ch1_t0, the number that takes only a few values is the channel."""
    names = [table.names[place] for place in run]
    numbers = list(map(numbers_in, names))
    has_decimals = any(re.search(r"\d[.,]\d", name) for name in names)
    if not run or has_decimals or any(len(pair) != 2 for pair in numbers):
        return [run]
    counts = [len(set(axis)) for axis in zip(*numbers)]
    if counts[0] * counts[1] != len(run) or counts[0] == counts[1] or min(counts) > _MOST_CHANNELS:
        return [run]
    channels = defaultdict(list)
    for place, pair in zip(run, numbers):
        channels[pair[counts.index(min(counts))]].append(place)
    return list(channels.values())


def _holds_values(table: Table, place: int) -> bool:
    """At either end, words among whole numbers are labels too, as with 0 to 9 and A to F."""
    if 0 < place < len(table.names) - 1:
        return table.is_of_amounts(place) or not table.probe(place)
    cells = [cell for cell in table.texts(place) if cell.lower() not in MISSING]
    numbers = [cell for cell in cells if is_number(cell)]
    words = len(cells) - len(numbers)
    if 2 * words > len(cells):
        return False
    return words < 2 or not all(number.isdecimal() for number in numbers)


def _begins_with_an_index(table: Table, values: Sequence[int], layout: Layout) -> bool:
    """pandas writes one unless it is told not to, with or without a header."""
    if len(values) < 3 or values[0] != 0:
        return False
    cells = table.texts(0)
    if len(set(cells)) < len(cells) or not all(cell.isdecimal() for cell in cells):
        return False
    has_its_label_apart = len(values) < len(table.names)
    pixels = len(values) - (1 if has_its_label_apart else 2)
    if is_square(pixels) and layout.kind != SERIES.name and len(table) > 1:
        return True
    counts_up = cells.tolist() in (list(map(str, range(k, k + len(cells)))) for k in (0, 1))
    if not counts_up or has_its_label_apart:
        return counts_up
    if len(table) <= _MOST_DIGITS or layout.label_column == "first":
        return False
    may_have_labels = any(all(map(is_whole, table.texts(end))) for end in (values[1], values[-1]))
    if layout.label_column == AUTO and (is_square(len(values) - 1) or not may_have_labels):
        no_labels = Choice("an index, and no labels", {"label_column": NONE})
        labels = Choice(classes_text(cells), {"label_column": "first"})
        raise Ambiguous("its first column could be an index or the labels", [no_labels, labels])
    return True


def _without_whole_ends(table: Table, values: list[int]) -> list[int]:
    """Beside fractions, several columns of whole numbers are such as a writer and a label."""

    def is_whole_and_varied(place: int) -> bool:
        cells = set(map(cleaned, table.probe(place)))
        return len(cells) > 1 and all(map(is_whole, cells))

    is_a_picture = is_square(len(values)) or is_square(len(values) - 1)
    if is_a_picture or len(table) <= _MOST_DIGITS:
        return values
    first = len(list(takewhile(is_whole_and_varied, values[:_MOST_WHOLE_AT_AN_END])))
    last = len(list(takewhile(is_whole_and_varied, values[::-1][:_MOST_WHOLE_AT_AN_END])))
    between = values[first : len(values) - last]
    if first + last < 2 or not between or _MOST_WHOLE_AT_AN_END in (first, last):
        return values
    middle = table.probe(between[len(between) // 2])
    return values if all(is_whole(cleaned(cell)) for cell in middle) else between
