"""A data set: pictures or series, their labels, and what is known of how they belong together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import xxhash

from workbench.core import limits
from workbench.core.errors import WorkbenchError

SampleKind = Literal["image", "series"]
UNLABELLED = -1


@dataclass(frozen=True, eq=False)
class Dataset:
    """Pictures are uint8 [row, column] with 255 for full ink; series are float [time, channel].

    `samples` is one array if they share a shape, and otherwise an array of arrays. Every other
    array has an entry per sample.
    """

    name: str
    kind: SampleKind
    samples: np.ndarray = field(repr=False)
    labels: np.ndarray = field(repr=False)  # indices into `classes`, or UNLABELLED
    classes: tuple[str, ...]
    test: np.ndarray = field(repr=False)  # True in the set's own test part
    groups: np.ndarray = field(repr=False)  # font, page or writer; "" where unknown
    names: np.ndarray = field(repr=False)  # file names; "" where there are none
    excluded: np.ndarray = field(repr=False)  # kept in the set, but neither learnt nor tested
    notes: tuple[str, ...] = ()  # what the reader skipped or assumed
    origin: str = ""  # the bundled name or the path from which it was read
    edited: bool = False  # it is no longer what `origin` holds

    @classmethod
    def of(
        cls,
        samples: Sequence[np.ndarray] | np.ndarray,
        labels: Any = None,
        *,
        name: str = "data",
        kind: SampleKind = "image",
        test: Any = False,
        groups: Any = "",
        names: Any = "",
        excluded: Any = False,
        notes: Iterable[str] = (),
    ) -> "Dataset":
        """Labels may be text or numbers; an empty text means unlabelled."""
        count = len(samples)

        def column(values: Any, dtype: Any, what: str) -> np.ndarray:
            array = np.asarray(values, dtype)
            if array.ndim and array.shape != (count,):
                raise WorkbenchError(f"{name}: {count:,} samples but {what} of shape {array.shape}")
            return np.broadcast_to(array, count)

        classes, codes = encode_labels(column("" if labels is None else labels, None, "labels"))
        return cls(
            name,
            kind,
            stack(samples),
            codes,
            classes,
            column(test, bool, "a test mask"),
            column(groups, str, "groups"),
            column(names, str, "names"),
            column(excluded, bool, "exclusions"),
            tuple(notes),
        )

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def texts(self) -> np.ndarray:
        """Each sample's label as text."""
        return np.array([*self.classes, ""])[self.labels]

    @property
    def usable(self) -> np.ndarray:
        return (self.labels != UNLABELLED) & ~self.excluded

    def label(self, index: int) -> str:
        return "" if self.labels[index] == UNLABELLED else self.classes[self.labels[index]]

    @cached_property
    def fingerprint(self) -> str:
        return digest(
            self.samples, self.labels, self.classes, self.test, self.groups, self.excluded
        )

    def take(self, which: slice | np.ndarray) -> "Dataset":
        columns = ("samples", "labels", "test", "groups", "names", "excluded")
        changes: dict[str, Any] = {key: getattr(self, key)[which] for key in columns}
        return replace(self, **changes, edited=True)

    def relabelled(self, indices: Sequence[int] | np.ndarray, labels: Sequence[str]) -> "Dataset":
        if not len(labels):
            return self
        names, codes = np.array([*self.classes, *labels, ""]), self.labels.copy()
        codes[np.asarray(indices)] = len(self.classes) + np.arange(len(labels))
        return replace(self, **_renumbered(names, codes), edited=True)

    def as_part(self, *, test: bool) -> "Dataset":
        return replace(self, test=np.full(len(self), test))

    def joined(self, other: "Dataset") -> "Dataset":
        if self.kind != other.kind:
            raise WorkbenchError(f"{self.name} and {other.name} mix pictures with series")
        alike = self.samples.ndim > 1 and self.samples.shape[1:] == other.samples.shape[1:]

        def both(column: str) -> Any:
            return np.concatenate([getattr(self, column), getattr(other, column)])

        theirs = np.where(other.labels == UNLABELLED, UNLABELLED, other.labels + len(self.classes))
        return replace(
            self,
            samples=both("samples") if alike else stack([*self.samples, *other.samples]),
            **_renumbered(
                np.array([*self.classes, *other.classes, ""]), np.concatenate([self.labels, theirs])
            ),
            **{column: both(column) for column in ("test", "groups", "names", "excluded")},
            notes=tuple(dict.fromkeys(self.notes + other.notes)),
            edited=True,
        )


def _renumbered(names: np.ndarray, codes: np.ndarray) -> dict[str, Any]:
    """`classes` and `labels` for samples that are called names[codes]."""
    used = np.zeros(len(names), bool)
    used[codes] = True
    classes, places = encode_labels(np.where(used, names, ""))
    return {"classes": classes, "labels": places[codes]}


def encode_labels(labels: np.ndarray) -> tuple[tuple[str, ...], np.ndarray]:
    """The classes in natural order (2 before 10), and each label's place among them."""
    from natsort import natsorted, ns

    if labels.dtype == object:
        labels = np.array([label_text(label) for label in labels], str)
    distinct, inverse = np.unique(labels, return_inverse=True)
    texts = [label_text(value) for value in distinct.tolist()]
    limits.require_within(len(texts), limits.CLASSES, "classes")
    order = ns.REAL if labels.dtype.kind in "if" else ns.DEFAULT
    # Natural order knows other scripts' numerals too, and would shuffle them in among 0 to 9.
    classes = tuple(
        sorted(natsorted(sorted(set(texts) - {""}), alg=order), key=lambda text: not text.isascii())
    )
    place = {text: index for index, text in enumerate(classes)}
    return classes, np.array([place.get(text, UNLABELLED) for text in texts], np.int64)[inverse]


def label_text(label: object) -> str:
    """6, 6.0 and b"6" all name the class "6"; None and NaN name none."""
    if isinstance(label, float | np.floating):
        return "" if np.isnan(label) else str(int(label) if label.is_integer() else label)
    return label.decode() if isinstance(label, bytes) else "" if label is None else str(label)


def stack(samples: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    if isinstance(samples, np.ndarray) and samples.dtype != object:
        return np.require(samples, requirements=["C", "W"])
    if len({sample.shape for sample in samples}) == 1:
        out = np.empty(
            (len(samples), *samples[0].shape), np.result_type(*{s.dtype for s in samples})
        )
        for start in range(0, len(out), 2048):  # in pieces, since each holds the GIL
            out[start : start + 2048] = list(samples[start : start + 2048])
        return out
    return np.fromiter(samples, object, len(samples))


def digest(*parts: object) -> str:
    """A 128-bit content hash of arrays and plain values."""
    state = xxhash.xxh3_128()
    for part in parts:
        if not isinstance(part, np.ndarray):
            state.update(repr(part).encode())
            continue
        for array in part if part.dtype == object else [part]:
            state.update(f"{array.dtype.str}{array.shape}".encode())
            state.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return state.hexdigest()
