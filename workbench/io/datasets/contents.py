"""What a source holds, whatever its format: samples that can be loaded, and columns beside them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from workbench.core.columns import unused_name
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.labels import label_text
from workbench.core.samples import SampleList, concatenated, stack
from workbench.io.datasets.naming import TEST, TRAIN
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import plain

LABEL = "label"
SPLIT = "split"


class Column(NamedTuple):
    values: np.ndarray  # numbers, or text as Python strings
    origin: str  # in words, such as "the folders' names"


class Loaded(NamedTuple):
    samples: SampleList  # as a data set holds them
    skipped: Mapping[int, str] = {}  # the positions that could not be read, each with its note
    notes: tuple[str, ...] = ()
    channels: tuple[str, ...] = ()  # the names of those of signals


@dataclass(frozen=True, eq=False)
class Contents:
    """Which column is the label, the group or the split is left to `roles`."""

    count: int
    kind: str
    load: Callable[[np.ndarray], Loaded]  # is given ascending positions
    columns: Mapping[str, Column] = field(default_factory=dict)
    label_columns: tuple[str, ...] = ()  # those that could be the labels
    names: np.ndarray | None = None  # of the samples
    paths: np.ndarray | None = None  # their files' names, with any train/ or test/ folder
    settled: Mapping[str, Any] = field(default_factory=dict)  # the layout's fields that were used
    assumed: tuple[str, ...] = ()  # phrases for the line that says how it was read
    notes: tuple[str, ...] = ()
    example_path: str = ""  # of one sample, if each is a file

    def with_columns(self, columns: Mapping[str, Column], labels: Sequence[str] = ()) -> Contents:
        """A new column takes its name from an old one, unless that one stays the labels."""
        kept = () if labels else self.label_columns
        merged = dict(self.columns)
        for name, column in columns.items():
            if name in kept:
                name = unused_name(name, merged)
            elif name in merged:
                merged[unused_name(name, merged)] = merged[name]
            merged[name] = column
        return replace(self, columns=merged, label_columns=kept or tuple(labels))

    def noting(self, *notes: str) -> Contents:
        return replace(self, notes=(*self.notes, *notes))

    def assuming(self, *phrases: str, **settled: Any) -> Contents:
        return replace(self, assumed=(*self.assumed, *phrases), settled={**self.settled, **settled})


def named_as_labels(names: Sequence[str]) -> tuple[str, ...]:
    usual = [name for name in names if plain(name) in vocabulary.LABELS]
    return tuple(usual or [name for name in names if plain(name) in vocabulary.TRUTHS])


def as_texts(values: np.ndarray) -> np.ndarray:
    return np.array(list(map(label_text, values.tolist())), object)


def loader_of(samples: np.ndarray) -> Callable[[np.ndarray], Loaded]:
    """For samples that are in memory already. Loading all of them makes no copy."""

    def load(positions: np.ndarray) -> Loaded:
        return Loaded(samples if len(positions) == len(samples) else samples[positions])

    return load


def contents_of(dataset: Dataset) -> Contents:
    """Of a set that the workbench itself made, and whose samples need no interpreting."""
    values = {LABEL: dataset.texts.astype(object), **dataset.columns}
    del values["name"], values["test"]
    if dataset.test.any():
        values[SPLIT] = np.where(dataset.test, TEST, TRAIN).astype(object)
    if not (dataset.groups != "").any():
        del values["group"]
    if not dataset.excluded.any():
        del values["excluded"]
    return Contents(
        count=len(dataset),
        kind=dataset.kind,
        load=loader_of(dataset.samples),
        columns={name: Column(column, "the set itself") for name, column in values.items()},
        label_columns=(LABEL,),
        names=dataset.names,
        notes=dataset.notes,
    )


def one_after_another(parts: Sequence[Contents]) -> Contents:
    """What only some of them have is left blank in the others."""
    if len(parts) == 1:
        return parts[0]
    if len({part.kind for part in parts}) > 1:
        raise WorkbenchError("its parts hold different kinds of sample; say which with --kind")
    parts = _with_one_name_for_the_labels(parts)
    starts = np.cumsum([0, *(part.count for part in parts)])

    def load(positions: np.ndarray) -> Loaded:
        pieces = np.split(positions, np.searchsorted(positions, starts[1:-1]))
        samples = []
        skipped: dict[int, str] = {}
        notes: list[str] = []
        for part, piece, start in zip(parts, pieces, starts):
            if len(piece):
                loaded = part.load(piece - start)
                samples.append(stack(loaded.samples))
                skipped |= {start + position: why for position, why in loaded.skipped.items()}
                notes += loaded.notes
        return Loaded(concatenated(samples), skipped, tuple(notes))

    names = dict.fromkeys(name for part in parts for name in part.columns)
    agreed = [item for item in parts[0].settled.items() if _is_agreed(item, parts)]
    return Contents(
        count=int(starts[-1]),
        kind=parts[0].kind,
        load=load,
        columns={name: _joined(name, parts) for name in names},
        label_columns=_all_of([part.label_columns for part in parts]),
        names=np.concatenate([_or_blank(part.names, part.count) for part in parts]),
        settled=dict(agreed),
        assumed=_all_of([part.assumed for part in parts]),
        notes=_all_of([part.notes for part in parts]),
    )


def _with_one_name_for_the_labels(parts: Sequence[Contents]) -> list[Contents]:
    """One part may call them `Label` and another `label`."""
    first = next((part.label_columns[0] for part in parts if part.label_columns), "")
    renamed = []
    for part in parts:
        if len(part.label_columns) == 1 and first not in part.columns:
            columns = dict(part.columns)
            columns[first] = columns.pop(part.label_columns[0])
            part = replace(part, columns=columns, label_columns=(first,))
        renamed.append(part)
    return renamed


def _is_agreed(item: tuple[str, Any], parts: Sequence[Contents]) -> bool:
    return all(item in part.settled.items() for part in parts)


def _all_of(groups: Sequence[Sequence[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text for group in groups for text in group))


def _or_blank(values: np.ndarray | None, count: int) -> np.ndarray:
    return np.full(count, "", object) if values is None else as_texts(values)


def _joined(name: str, parts: Sequence[Contents]) -> Column:
    found = [part.columns[name] for part in parts if name in part.columns]
    origin = " and ".join(dict.fromkeys(column.origin for column in found))
    if len(found) == len(parts) and all(column.values.dtype.kind in "biuf" for column in found):
        return Column(np.concatenate([column.values for column in found]), origin)
    pieces = []
    for part in parts:
        column = part.columns.get(name)
        pieces.append(_or_blank(None if column is None else column.values, part.count))
    return Column(np.concatenate(pieces), origin)
