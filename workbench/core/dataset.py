"""A data set: samples, and a table with a row for each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench.core.columns import OWN, Columns, column_of, joined_columns, with_standard_columns
from workbench.core.errors import WorkbenchError
from workbench.core.fingerprints import digest
from workbench.core.labels import UNLABELLED, encode_labels, renumbered
from workbench.core.layout import Layout
from workbench.core.samples import SampleList, SampleStore, concatenated
from workbench.core.series import channel_order

SampleKind = str
"""The name of a kind of sample, such as "image" or "series". `workbench.kinds` has them."""

ABSENT = -1  # the position of an id that a set does not have


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples with their labels. It never changes: each edit returns a new one.

    Get one from `wb.load_dataset`.

    Attributes
    ----------
    samples : ndarray
        Pictures are uint8 [row, column], with 255 for full ink. Series are float [time, channel].
        They are one array if they share a shape, and otherwise an array of arrays.
    ids : ndarray
        A number for each sample that stays with it through every edit.
    classes : tuple of str
        The labels, in natural order. A part that is taken from a set keeps all of them.
    labels : ndarray
        Each sample's place in `classes`, or -1 if it has no label. `texts` has the labels as text.
    columns : mapping of str to ndarray
        `test`, `group`, `name`, `excluded`, and any others that came with the samples.
    notes : tuple of str
        What the reader skipped or assumed.
    layout : Layout
        How it was read. `layout.keywords` makes `wb.load_dataset` read it so again.
    """

    name: str
    kind: SampleKind
    store: SampleStore = field(repr=False)
    ids: np.ndarray = field(repr=False)
    labels: np.ndarray = field(repr=False)
    classes: tuple[str, ...] = field(repr=False)
    columns: Columns = field(repr=False)
    notes: tuple[str, ...] = ()
    channels: tuple[str, ...] = ()  # their names, for series that were read from signal files
    origin: str = ""  # the bundled name or the path from which it was read
    layout: Layout = field(default_factory=Layout, repr=False)  # by which it was read
    edited: bool = False  # it is no longer what `origin` holds

    @classmethod
    def of(
        cls,
        samples: SampleList | SampleStore,
        labels: Any = None,
        *,
        name: str = "data",
        kind: SampleKind = "image",
        test: Any = False,
        groups: Any = "",
        names: Any = "",
        excluded: Any = False,
        columns: Mapping[str, Any] | None = None,
        notes: Iterable[str] = (),
    ) -> Dataset:
        """A set of samples that are already in the form that `samples` describes.

        Labels may be text or numbers, and an empty text means unlabelled. The labels and each
        column take a value for each sample, or one value for all.
        """
        count = len(samples)
        given = np.asarray("" if labels is None else labels)
        if given.ndim and given.shape != (count,):
            raise WorkbenchError(f"{name}: {count:,} samples but labels of shape {given.shape}")
        classes, codes = encode_labels(np.broadcast_to(given, count))
        standard = {"test": test, "group": groups, "name": names, "excluded": excluded}
        table = with_standard_columns(standard | dict(columns or {}), count)
        store = samples if isinstance(samples, SampleStore) else SampleStore.of(samples)
        return cls(name, kind, store, np.arange(count), codes, classes, table, tuple(notes))

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def samples(self) -> np.ndarray:
        return self.store.whole

    @property
    def test(self) -> np.ndarray:
        return self.columns["test"]

    @property
    def groups(self) -> np.ndarray:
        return self.columns["group"]

    @property
    def names(self) -> np.ndarray:
        return self.columns["name"]

    @property
    def excluded(self) -> np.ndarray:
        return self.columns["excluded"]

    @property
    def own(self) -> np.ndarray:
        """Whether each sample is one that the user added to a bundled set."""
        column = self.columns.get(OWN)
        if column is None or column.dtype != bool:
            return np.zeros(len(self), bool)
        return column

    @property
    def texts(self) -> np.ndarray:
        """Each sample's label as text."""
        return np.array([*self.classes, ""])[self.labels]

    @property
    def usable(self) -> np.ndarray:
        """Whether each sample is labelled and not excluded."""
        return (self.labels != UNLABELLED) & ~self.excluded

    def label(self, position: int) -> str:
        """One sample's label as text; empty if it has none."""
        code = self.labels[position]
        return "" if code == UNLABELLED else self.classes[code]

    @cached_property
    def examples(self) -> dict[str, int]:
        """The position of one sample of each class, to stand for it."""
        usable = np.flatnonzero(self.usable)
        labels, firsts = np.unique(self.labels[usable], return_index=True)
        return {self.classes[label]: int(usable[first]) for label, first in zip(labels, firsts)}

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything that an evaluation depends on."""
        table = [self.labels, self.classes, self.test, self.groups, self.excluded]
        if self.own.any():
            table.append(self.own)
        return digest(self.store.fingerprint, *table)

    @cached_property
    def _by_id(self) -> np.ndarray:
        return np.argsort(self.ids, kind="stable")

    def positions_of(self, ids: Sequence[int] | np.ndarray) -> np.ndarray:
        """Where the samples with these ids are; -1 for an id that the set does not have."""
        wanted = np.asarray(ids, np.int64)
        if not len(self):
            return np.full(len(wanted), ABSENT)
        places = np.searchsorted(self.ids, wanted, sorter=self._by_id)
        positions = self._by_id[places.clip(max=len(self) - 1)]
        return np.where(self.ids[positions] == wanted, positions, ABSENT)

    def take(self, which: slice | np.ndarray) -> Dataset:
        """The samples that a slice, a mask or an array of positions picks, with their rows."""
        positions = np.arange(len(self))[which]
        ids = self.ids[positions]
        if len(np.unique(ids)) < len(ids):  # a sample that is taken twice is two samples
            ids = np.arange(len(ids))
        return replace(
            self,
            store=SampleStore.of(self.store.take(positions)),
            ids=ids,
            labels=self.labels[positions],
            columns={name: values[positions] for name, values in self.columns.items()},
            edited=True,
        )

    def relabelled(
        self, positions: Sequence[int] | np.ndarray, labels: Sequence[str] | str
    ) -> Dataset:
        """With a new label for the sample at each of these positions, or one for them all."""
        labels = [labels] if isinstance(labels, str) else labels
        if not len(positions):
            return self
        codes = self.labels.copy()
        codes[np.asarray(positions)] = len(self.classes) + np.arange(len(labels))
        classes, codes = renumbered([*self.classes, *labels], codes)
        return replace(self, classes=classes, labels=codes, edited=True)

    def with_column(self, name: str, values: Any) -> Dataset:
        """With a column added or replaced. `values` has one for each sample, or one for all."""
        column = column_of(name, values, len(self))
        return replace(self, columns={**self.columns, name: column}, edited=True)

    def with_channels_of(self, other: Dataset) -> Dataset:
        """With its channels in the other's order, if both have the same names for them."""
        order = channel_order(self.channels, other.channels)
        if order is None:
            return self
        store = SampleStore.of([series[:, order].copy() for series in self.samples])
        return replace(self, store=store, channels=other.channels)

    def as_part(self, *, test: bool) -> Dataset:
        """Wholly a test part, or wholly references."""
        return self.with_column("test", test)

    def appended(self, other: Dataset, first_id: int | None = None) -> Dataset:
        """With the other's samples at the end, under new ids. No sample is copied."""
        if self.kind != other.kind:
            raise WorkbenchError(f"{self.name} holds {self.kind} data, not {other.kind} data")
        if first_id is None:
            first_id = self.ids.max(initial=-1) + 1
        theirs = np.where(other.labels == UNLABELLED, UNLABELLED, other.labels + len(self.classes))
        codes = np.concatenate([self.labels, theirs])
        classes, labels = renumbered([*self.classes, *other.classes], codes)
        return replace(
            self,
            store=self.store.appended(other.store),
            ids=np.concatenate([self.ids, first_id + np.arange(len(other))]),
            labels=labels,
            classes=classes,
            columns=joined_columns(self.columns, other.columns),
            notes=tuple(dict.fromkeys(self.notes + other.notes)),
            edited=True,
        )

    def joined(self, other: Dataset) -> Dataset:
        """As `appended`, but with all the samples copied into one array."""
        both = self.appended(other)
        samples = concatenated([self.samples, other.samples])
        return replace(both, store=SampleStore.of(samples))
