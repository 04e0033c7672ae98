"""Which row of a table belongs to which sample: by file name, by number, or in order."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.io.datasets.contents import named_as_labels
from workbench.io.datasets.naming import base_name
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import composed, is_file_name, plain

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

NO_SAMPLE = -1
_FIRST_NUMBER = {"imageid": 1, "index": 0}


class Join(NamedTuple):
    positions: np.ndarray  # each row's sample, or NO_SAMPLE
    key: int | None = None  # the column that said so


def join_by_name(table: "Table", names: Sequence[str]) -> Join | None:
    """None if no column names these samples. A path may be longer or shorter than the sample's."""
    key = _key_column(table, names)
    if key is None:
        return None
    keys = [_parts(text) for text in table.texts(key)]
    paths = [_parts(name) for name in names]
    depths = range(min(max(map(len, keys)), max(map(len, paths))), 0, -1)
    tried = []
    for depth in depths:
        tried.append(_matched(_tails(keys, depth), _tails(paths, depth)))
        if (tried[-1] != NO_SAMPLE).mean() > 0.5:
            break
    positions = max(tried, key=lambda found: (found != NO_SAMPLE).sum())
    if (positions == NO_SAMPLE).all():
        example = table.texts(key)[0]
        raise WorkbenchError(
            f"names such as {example!r} fit several samples; give their folders too"
        )
    _require_one_row_each(table, key, positions)
    return Join(positions, key)


def join_by_number(table: "Table", among: np.ndarray) -> Join:
    """For a table with a row for each of those samples, in order unless a column numbers them."""
    for key in table.named(*vocabulary.NUMBERINGS):
        texts = table.texts(key)
        name = plain(table.names[key])
        if not all(text.isdecimal() and len(text) < 18 for text in texts):
            continue
        numbers = np.array([int(text) for text in texts])
        if np.array_equal(np.sort(numbers), among):
            return Join(numbers, key)
        numbers -= _FIRST_NUMBER.get(name, numbers.min())
        if np.array_equal(np.sort(numbers), np.arange(len(among))):
            return Join(among[numbers], key)
        if not (np.diff(numbers) > 0).all():
            raise WorkbenchError(
                f"its column {table.names[key]!r} does not number each sample once"
            )
    return Join(among)


def file_column(table: "Table") -> int | None:
    """The first that holds names of files."""
    for place in table.places:
        cells = [] if table.is_nested(place) or table.is_numeric(place) else table.probe(place)
        if cells and all(map(is_file_name, cells)):
            return place
    return None


def _key_column(table: "Table", names: Sequence[str]) -> int | None:
    """Bare numbers name samples only under a head such as `id`."""
    stems = {_stem(base_name(composed(name))) for name in names if name}
    labels = named_as_labels(table.names)
    scores = {}
    for place in table.places if stems else ():
        name = plain(table.names[place])
        is_named_so = name in (*vocabulary.NAMES, "imageid")
        if table.is_nested(place) or table.names[place] in labels:
            continue
        if is_named_so or not table.is_numeric(place):
            keys = {_stem(_parts(text)[-1]) for text in table.texts(place)}
            found = len(keys & stems)
            if 2 * found >= min(len(keys), len(stems)) and (
                is_named_so or 2 * found > len(keys) > 1
            ):
                scores[place] = (found, name in vocabulary.FILES)
    return max(scores, key=scores.__getitem__, default=None)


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


def _require_one_row_each(table: "Table", key: int, positions: np.ndarray) -> None:
    """A row that is merely there twice does no harm."""
    first_row: dict[int, int] = {}
    for row, position in enumerate(positions.tolist()):
        first = first_row.setdefault(position, row)
        if (
            position != NO_SAMPLE
            and first != row
            and table.frame.row(first) != table.frame.row(row)
        ):
            lines = f"lines {table.lines[first]} and {table.lines[row]}"
            raise WorkbenchError(f"{lines} both name {table.texts(key)[row]!r}")
