"""Which row of a table belongs to which sample: by file name, by a key, by number, or in order."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.io.datasets.contents import as_texts, named_as_labels
from workbench.io.datasets.naming import base_name, part_of
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import composed, is_file_name, plain

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

NO_SAMPLE = -1
_FIRST_NUMBER = {"imageid": 1, "index": 0}
_MOST_BY_CHANCE = 10  # rows; so few may be one sample of each digit
_LEAST_NAMED = 0.9  # of a column of files
_LAST_NUMBER = re.compile(r"(\d{1,17})\D*$")


class Join(NamedTuple):
    positions: np.ndarray  # each row's sample, or NO_SAMPLE
    key: int | None = None  # the column that said so


def join_by_name(table: Table, names: Sequence[str], besides: Collection[int] = ()) -> Join | None:
    """None if no column names these samples. A path may be longer or shorter than the sample's."""
    key = _key_column(table, names, besides)
    if key is None:
        return None
    keys = [_parts(text) for text in table.texts(key)]
    paths = [_parts(name) for name in names]
    tried = []
    for depth in range(min(max(map(len, keys)), max(map(len, paths))), 0, -1):
        tried.append(_matched(_tails(keys, depth), _tails(paths, depth)))
        if (tried[-1] != NO_SAMPLE).mean() > 0.5:
            break
    positions = max(tried, key=lambda found: (found != NO_SAMPLE).sum())
    if (positions == NO_SAMPLE).all():
        example = table.texts(key)[0]
        raise WorkbenchError(
            f"names such as {example!r} fit several samples; give their folders too"
        )
    for row, position in enumerate(positions.tolist()):
        if position != NO_SAMPLE and _are_of_two_parts(keys[row], paths[position]):
            positions[row] = NO_SAMPLE
    _require_one_row_each(table, key, positions)
    return Join(positions, key) if (positions != NO_SAMPLE).any() else None


def join_by_key(table: Table, columns: Mapping[str, np.ndarray], among: np.ndarray) -> Join | None:
    """By a column such as `sample_id` that those samples have too, with a value for each."""
    theirs = {plain(name): values for name, values in columns.items()}
    labels = named_as_labels(table.names)
    for key in table.places if table.has_header else ():
        if plain(table.names[key]) not in theirs or table.names[key] in labels:
            continue
        own = as_texts(theirs[plain(table.names[key])][among])
        position_of = dict(zip(own, among.tolist()))
        keys = table.texts(key)
        is_unique = len(position_of) == len(among) and len(set(keys)) == len(keys)
        if is_unique and position_of.keys() <= set(keys):
            return Join(np.array([position_of.get(text, NO_SAMPLE) for text in keys]), key)
    return None


def join_by_numbers_in_names(table: Table, names: Sequence[str]) -> Join | None:
    """By an id such as 17 for img_017.png. The samples that are not meant have blank names."""
    matches = [_LAST_NUMBER.search(_stem(base_name(name))) for name in names]
    position_of = {str(int(match[1])): position for position, match in enumerate(matches) if match}
    if len(position_of) < sum(map(bool, names)):
        return None
    for key in _id_columns(table):
        texts = table.texts(key)
        is_a_position = plain(table.names[key]) in _FIRST_NUMBER
        if (
            not is_a_position
            and len(texts) == len(position_of)
            and set(texts) == position_of.keys()
        ):
            return Join(np.array([position_of[text] for text in texts]), key)
    return None


def join_by_number(table: Table, among: np.ndarray) -> Join:
    """For a table with a row for each of those samples, in order unless a column numbers them."""
    for key in _id_columns(table):
        texts = table.texts(key)
        name = plain(table.names[key])
        found = [_LAST_NUMBER.search(text) for text in texts]
        numbers = np.array([int(match[1]) if match else -1 for match in found])
        is_unique = len(set(texts)) == len(texts)
        if not (all(found) and (is_unique or name in _FIRST_NUMBER)):
            continue
        if np.array_equal(np.sort(numbers), among):
            return Join(numbers, key)
        numbers -= _FIRST_NUMBER.get(name, numbers.min())
        if np.array_equal(np.sort(numbers), np.arange(len(among))):
            return Join(among[numbers], key)
        # What is left of an index after train_test_split says nothing, as the rows keep their order.
        if not (np.diff(numbers) > 0).all() and not (key == 0 and table.has_a_bare_index):
            raise WorkbenchError(
                f"its column {table.names[key]!r} is out of order, and does not number each "
                "sample once; remove it if the rows are in the samples' order"
            )
    return Join(among)


def counts_the_rows(table: Table, place: int) -> bool:
    return table.texts(place).tolist() == list(map(str, range(len(table))))


def file_column(table: Table) -> int | None:
    """The first that holds names of files."""
    for place in table.places:
        if not table.is_nested(place) and is_file_name(table.first_cell(place)):
            cells = table.probe(place)
            if sum(map(is_file_name, cells)) > _LEAST_NAMED * len(cells):
                return place
    return None


def _id_columns(table: Table) -> list[int]:
    """Those that are named so, or else one that has each of a run of numbers once."""
    named = [place for place in table.places if vocabulary.is_id(table.names[place])]
    if table.has_header and named:
        return named
    known = [place for place in table.places if vocabulary.is_known(plain(table.names[place]))]
    if len(table.names) < 2 or len(table) <= _MOST_BY_CHANCE or (table.has_header and not known):
        return []
    for place in (0, len(table.names) - 1) if table.has_header else (0,):
        texts = set(table.texts(place))
        if place not in known and len(texts) == len(table) and _is_a_run(texts):
            return [place]
    return []


def _is_a_run(texts: set[str]) -> bool:
    """Each number from 0 or from 1, up to their count."""
    return texts in (set(map(str, range(first, first + len(texts)))) for first in (0, 1))


def _key_column(table: Table, names: Sequence[str], besides: Collection[int]) -> int | None:
    """Bare numbers name samples only under a head such as `id`."""
    stems = {_stem(base_name(composed(name))) for name in names if name}
    labels = named_as_labels(table.names)
    ids = [place for place in _id_columns(table) if plain(table.names[place]) != "index"]
    scores = {}
    for place in table.places if stems else ():
        name = plain(table.names[place])
        is_named_so = name in vocabulary.NAMES or place in ids
        if place in besides or table.is_nested(place) or table.names[place] in labels:
            continue
        if table.is_numeric(place) and not is_named_so:
            continue
        keys = {_stem(_parts(text)[-1]) for text in table.texts(place)}
        found = len(keys & stems)
        if found < len(keys) == len(names) and _is_a_run(keys):
            continue  # it counts the rows, and matches numbered files only by chance
        if name not in vocabulary.NAMES and 2 * len(keys) <= min(len(table), len(stems)):
            continue  # its values recur, as a writer's number does
        needed = min(len(keys), len(stems)) if is_named_so else max(len(keys) + 1, 3)
        if 2 * found >= needed:
            scores[place] = (found, name in vocabulary.FILES)
    return max(scores, key=scores.__getitem__, default=None)


def _are_of_two_parts(key: list[str], path: list[str]) -> bool:
    """train/0.png is not test/0.png."""
    parts = {part_of("/".join(steps[:-1])) for steps in (key, path)}
    return len(parts - {""}) == 2


def _parts(path: str) -> list[str]:
    return composed(path).replace("\\", "/").removeprefix("./").split("/")


def _tails(paths: Sequence[list[str]], depth: int) -> list[str]:
    return ["/".join(parts[-depth:]) for parts in paths]


def _stem(name: str) -> str:
    return (name.rpartition(".")[0] if is_file_name(name) else name).casefold()


def _matched(keys: Sequence[str], names: Sequence[str]) -> np.ndarray:
    """As written if possible, then in any letter case, and then with any suffix or none."""
    positions = np.full(len(keys), NO_SAMPLE)
    forms: list[Callable[[str], str]] = [str, str.casefold, _stem]
    for form in forms:
        waiting = np.flatnonzero(positions == NO_SAMPLE).tolist()
        if not waiting:
            break
        claimed = set(positions.tolist())
        spelt = list(map(form, names))
        counts = Counter(spelt)
        free = {text: k for k, text in enumerate(spelt) if counts[text] == 1 and k not in claimed}
        positions[waiting] = [free.get(form(keys[row]), NO_SAMPLE) for row in waiting]
    return positions


def _require_one_row_each(table: Table, key: int, positions: np.ndarray) -> None:
    """A row that is merely there twice does no harm."""
    first_row: dict[int, int] = {}
    for row, position in enumerate(positions.tolist()):
        first = first_row.setdefault(position, row)
        is_repeated = position != NO_SAMPLE and first != row
        if is_repeated and table.frame.row(first) != table.frame.row(row):
            lines = f"lines {table.lines[first]} and {table.lines[row]}"
            raise WorkbenchError(f"{lines} both name {table.texts(key)[row]!r}")
