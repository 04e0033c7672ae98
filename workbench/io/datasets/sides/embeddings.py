"""A vector for each sample, made by a model elsewhere."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.document import Embeddings
from workbench.core.errors import WorkbenchError
from workbench.core.wording import listed
from workbench.io.datasets.bulk.array_files import holds_arrays, read_arrays
from workbench.io.datasets.sides.predictions import part_of_size, samples_of_rows
from workbench.io.datasets.sides.side_files import with_any_header
from workbench.io.files import naming
from workbench.io.sources import entry_of
from workbench.io.tables import vocabulary
from workbench.io.tables.headers import bulk_columns
from workbench.io.tables.reading import read_table

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

_LARGEST = 1e15  # sums of squares stay within float32


def read_embeddings(path: Path, dataset: Dataset) -> Embeddings:
    """From an array or a table, for the whole set or its test part; or keyed by file name."""
    with naming(path):
        entry = entry_of(path)
        if holds_arrays(entry):
            vectors = _only_matrix(dict(read_arrays(entry)))
            positions = part_of_size(len(vectors), dataset, "vectors")
        else:
            table = with_any_header(read_table(entry), [len(dataset), int(dataset.test.sum())])
            join = samples_of_rows(table, dataset, "vectors")
            positions = join.positions
            vectors = _vectors_in(table, join.key)
        vectors = vectors.astype(np.float32)
        if vectors.shape[1] < 2:
            raise WorkbenchError("a map takes at least two numbers for each sample")
        lacking = np.flatnonzero(~(np.abs(vectors) < _LARGEST).all(1))
        if len(lacking):
            raise WorkbenchError(f"a number is missing or too large in row {lacking[0] + 1}")
    positions, rows = np.unique(positions, return_index=True)
    return Embeddings(path.name, dataset.ids[positions], vectors[rows])


def _only_matrix(arrays: dict[str, np.ndarray]) -> np.ndarray:
    names = [name for name, array in arrays.items() if array.ndim > 1 and array.dtype.kind in "fiu"]
    if len(names) != 1:
        found = f"it has {listed(names)}" if names else "it has no such array"
        raise WorkbenchError(f"embeddings are one array with a row for each sample, but {found}")
    return arrays[names[0]].reshape(len(arrays[names[0]]), -1)


def _vectors_in(table: Table, key: int | None) -> np.ndarray:
    """A column of lists, or numbered columns; or else all the numbers that are no ids or labels."""
    nested = [place for place in table.places if table.is_nested(place)]
    if len(nested) == 1:
        try:
            return np.array(table.cells(nested[0]), np.float64)
        except ValueError, TypeError:
            name = table.names[nested[0]]
            raise WorkbenchError(f"the column {name} does not hold lists of one length") from None
    numeric = [place for place in table.places if place != key and table.is_numeric(place)]
    if table.has_a_bare_index:
        numeric = [place for place in numeric if place != 0]
    if runs := bulk_columns([table.names[place] for place in numeric]):
        return table.numbers([numeric[k] for k in runs[0]])
    labels = set(table.named(*vocabulary.LABELS, *vocabulary.TRUTHS))
    if table.named("x"):  # then y is a coordinate
        labels -= set(table.named("y"))
    free = [p for p in numeric if p not in labels and not vocabulary.is_id(table.names[p])]
    if not 2 <= len(free) <= 3:
        raise WorkbenchError(
            "it is not clear which columns are the vectors; head them e0, e1 and so on, or x and y"
        )
    return table.numbers(free)
