"""Where a text table's header and first row are, below any titles and above any units."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from workbench.io.tables import vocabulary
from workbench.io.tables.cells import MISSING, is_date, is_file_name, is_number, plain

Row = list[str]  # without the empty cells at its end

_COLUMNS_LOOKED_AT = 32
_TYPED_SHARE = 0.9
_MOST_TITLES = 5  # above a table that is all text
_LEAST_COUNTED = 8
_LEAST_LONG = 64  # cells; so many do not count up by chance
_NUMBER_IN_A_NAME = re.compile(r"-?\d+([.,]\d+)?")


class Top(NamedTuple):
    """Places among the rows that were given."""

    header: int | None
    first: int


def find_top(rows: Sequence[Row], probes: Sequence[Row]) -> Top:
    """`rows` are the first that hold anything, and `probes` come from further down."""
    width = usual_width(probes)
    typed = _typed_columns(probes, width)
    if not typed:
        return _top_of_text(rows, probes, width)
    shares = [sum(_is_datum(row, place) for place in typed) / len(typed) for row in rows]
    first_clean = shares.index(1) if 1 in shares else len(rows)
    first = next((k for k, share in enumerate(shares) if share >= 0.5), len(rows))
    candidates = [k for k in range(first_clean) if shares[k] < 0.5 and len(rows[k]) >= width]
    if first < len(rows) and _is_a_header_with_numbers(rows[first], probes):
        candidates.append(first)
    if not candidates:
        return Top(None, first)
    header = max(candidates, key=lambda k: (_has_a_known_name(rows[k], probes), len(set(rows[k]))))
    first = header + 1
    while first < len(rows) and not shares[first] and _has_units(rows[first], typed):
        first += 1
    return Top(header, first)


def usual_width(probes: Sequence[Row]) -> int:
    widths = Counter(map(len, probes))
    return max(widths, key=lambda width: (widths[width], -width))


def bulk_columns(names: Sequence[str]) -> list[list[int]]:
    """Each run of numbered columns, such as pixel0, pixel1…, in its order. The longest is first."""
    runs: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        stem = _NUMBER_IN_A_NAME.sub("#", name.lower())
        if "#" in stem:
            runs.setdefault(stem, []).append(place)
    ordered = []
    for run in runs.values():
        is_measured = any(re.search(r"\d[.,]\d|-\d", names[place]) for place in run)
        # Times and wavelengths stay as they stand. A count may have been sorted as text.
        ordered.append(run if is_measured else sorted(run, key=lambda k: numbers_in(names[k])))
    return sorted(ordered, key=len, reverse=True)


def numbers_in(name: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,18}", name)]


def _is_datum(row: Row, place: int) -> bool:
    """Whether a cell is something that a column's name seldom is."""
    if place >= len(row):
        return False
    cell = row[place]
    return is_number(cell) or is_date(cell) or is_file_name(cell)


def _typed_columns(probes: Sequence[Row], width: int) -> list[int]:
    typed = []
    for place in range(min(width, _COLUMNS_LOOKED_AT)):
        filled = [row for row in probes if place < len(row) and row[place].lower() not in MISSING]
        data = sum(_is_datum(row, place) for row in filled)
        # One odd cell is forgiven, since it may be a mistake or the word "Total".
        if 2 * data >= len(probes) and data >= min(len(filled) - 1, _TYPED_SHARE * len(filled)):
            typed.append(place)
    return typed


def _top_of_text(rows: Sequence[Row], probes: Sequence[Row], width: int) -> Top:
    for k, row in enumerate(rows[:_MOST_TITLES]):
        if len(row) >= width and _has_a_known_name(row, probes):
            return Top(k, k + 1)
    return Top(None, next((k for k, row in enumerate(rows) if len(row) >= width), 0))


def _has_a_known_name(row: Row, probes: Sequence[Row]) -> bool:
    """One letter, or a word that recurs in its column, is more likely a label."""
    for place, cell in enumerate(row):
        if len(cell) > 1 and not is_number(cell) and vocabulary.is_known(plain(cell)):
            others = [probe for probe in probes if probe != row and place < len(probe)]
            if all(probe[place] != cell for probe in others):
                return True
    return False


def _is_a_header_with_numbers(row: Row, probes: Sequence[Row]) -> bool:
    """As `label,1,10,2` is, and the 0, 1, 2… that pandas writes."""
    others = [probe for probe in probes if probe != row]
    numbers = _numbers_of(row)
    steps = [after - before for before, after in pairwise(numbers)]
    if _is_counting(row) and not any(map(_is_counting, others)):
        return 0 in numbers[:2] or len(numbers) >= _LEAST_LONG or _has_a_known_name(row, probes)
    if row[0] == "" and numbers == list(range(len(row) - 1)):  # above an index
        return all(probe[0] for probe in others)
    if len(set(row)) < len(row):
        return False
    if len(row) >= _LEAST_LONG and "0.1" in row:  # what pandas makes of a first row of pixels
        return all(cell.isdecimal() for probe in others for cell in probe)
    is_a_scale = len(steps) >= _LEAST_COUNTED and (min(steps) > 0 or max(steps) < 0)
    words = {place: cell for place, cell in enumerate(row) if cell and not is_number(cell)}
    recur = any(
        probe[place : place + 1] == [word] for probe in others for place, word in words.items()
    )
    if is_a_scale and words and others and not recur and not any(map(_is_monotonic, others)):
        return True
    return _has_a_known_name(row, probes)


def _numbers_of(row: Row) -> list[float]:
    return [float(cell.replace(",", ".").replace("−", "-")) for cell in row if is_number(cell)]


def _is_counting(row: Row) -> bool:
    steps = [after - before for before, after in pairwise(_numbers_of(row))]
    return steps.count(1) >= max(_LEAST_COUNTED - 1, len(row) - 4)


def _is_monotonic(row: Row) -> bool:
    numbers = _numbers_of(row)
    return numbers in (sorted(numbers), sorted(numbers, reverse=True))


def _has_units(row: Row, typed: Sequence[int]) -> bool:
    return any(place < len(row) and row[place].lower() not in MISSING for place in typed)
