"""Settles which columns are the labels, the groups and the split, and loads a set by that."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.columns import STANDARD_COLUMNS, unused_name
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.labels import encode_labels
from workbench.core.layout import AUTO, NONE, Ambiguous, Choice, Layout
from workbench.core.samples import SampleStore
from workbench.core.wording import counted, listed
from workbench.io.datasets.contents import Contents, as_texts
from workbench.io.datasets.naming import PARTS, TEST, TRAIN, VALIDATION, part_of, without_part
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import MISSING, folded, plain
from workbench.kinds import kind_named

_INTEGER = re.compile(r"-?(0|[1-9]\d{0,17})", re.ASCII)
_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+|,\d\d?|,\d{4,})?(e[-+]?\d+)?", re.ASCII)
_YES = ("1", "true", "yes")
_NO = ("0", "false", "no")
_RARE_SPELLING = 0.5  # of the count of the usual one


@dataclass(frozen=True, eq=False)
class Survey:
    """A source whose layout is settled, but whose samples may not have been read yet."""

    contents: Contents
    layout: Layout
    label: str | None  # the names of the columns that have these roles
    group: str | None
    split: str | None
    class_counts: dict[str, int]
    test: np.ndarray  # whether each sample is in the test part
    name: str = "data"
    origin: str = ""
    says_how: bool = True  # a set that the workbench wrote needs no line on how it was read

    def spread(self, most: int) -> np.ndarray:
        """The positions of some samples from all over the set."""
        return np.unique(np.linspace(0, self.contents.count - 1, most).astype(int))

    def load(self, positions: np.ndarray | None = None) -> Dataset:
        """All the samples, or those at some ascending positions."""
        contents = self.contents
        if positions is None:
            positions = np.arange(contents.count)
        loaded = contents.load(positions)
        kept = positions[~np.isin(positions, list(loaded.skipped))]
        if not len(kept):
            raise WorkbenchError(next(iter(loaded.skipped.values())))
        dataset = Dataset.of(
            loaded.samples,
            _values(contents, self.label)[kept],
            name=self.name,
            kind=contents.kind,
            test=self.test[kept],
            groups=as_texts(_values(contents, self.group)[kept]),
            names="" if contents.names is None else contents.names[kept],
            columns={name: values[kept] for name, values in self._other_columns().items()},
        )
        if self.layout.transpose and kind_named(dataset.kind).has_ink:
            turned = SampleStore.of([sample.T for sample in dataset.samples])
            dataset = replace(dataset, store=turned)
        notes = [*dict.fromkeys(loaded.skipped.values()), *loaded.notes, *contents.notes]
        if self.says_how:
            notes += [
                *_stray_spellings(self.class_counts),
                self.line(len(dataset), dataset.store.shape),
            ]
        return replace(
            dataset,
            notes=tuple(notes),
            origin=self.origin,
            layout=self.layout,
            channels=loaded.channels,
        )

    def line(self, count: int, shape: tuple[int, ...] | None) -> str:
        """What was assumed about so many samples of that shape, in one sentence."""
        columns = self.contents.columns

        def origin_of(name: str) -> str:
            is_the_labels = self.label and columns[name].origin == columns[self.label].origin
            return "the same" if is_the_labels else columns[name].origin

        what = f"{count:,} {kind_named(self.contents.kind).describe(shape)}"
        phrases = ["no labels"]
        if self.label:
            classes = counted(len(self.class_counts), "class", "classes")
            phrases = [f"{classes} from {columns[self.label].origin}"]
        if self.group:
            groups = counted(len(set(as_texts(columns[self.group].values)) - {""}), "group")
            phrases.append(f"{groups} from {origin_of(self.group)}")
        if self.split:
            phrases.append(f"a test part of {self.test.sum():,} from {origin_of(self.split)}")
        if others := list(self._other_names()):
            phrases.append(f"{listed(others)} kept beside the samples")
        return f"Read as {what}: {'; '.join([*phrases, *self.contents.assumed])}."

    def _other_names(self) -> list[str]:
        roles = (self.label, self.group, self.split)
        return [name for name in self.contents.columns if name not in roles]

    def _other_columns(self) -> dict[str, np.ndarray]:
        others = {}
        for name in self._other_names():
            values = self.contents.columns[name].values
            is_ours = name == "excluded" and values.dtype == bool
            if name in STANDARD_COLUMNS and not is_ours:
                name = unused_name(name, self.contents.columns)
            others[name] = _typed(values) if self.says_how else values
        return others


def survey_of(contents: Contents, asked: Layout) -> Survey:
    """It raises `Ambiguous` if several columns could be the labels."""
    label = _label_column(contents, asked.label_column)
    group = _chosen(contents, asked.group_column, vocabulary.GROUPS, besides=[label])
    split = _chosen(contents, asked.split_column, vocabulary.SPLITS, besides=[label, group])
    if split is None and asked.split_column == AUTO:
        others = [name for name in contents.columns if name not in (label, group)]
        split = next((name for name in others if _holds_parts(contents.columns[name].values)), None)
    roles = {"label_column": label, "group_column": group, "split_column": split}
    named = {key: name for key, name in roles.items() if name and _needs_saying(key, name)}
    layout = asked.changed(**{**named, **contents.settled})
    # Too many classes, or a split that makes no sense, are refused here, before any loading.
    class_counts = _class_counts(_values(contents, label))
    return Survey(contents, layout, label, group, split, class_counts, _tested(contents, split))


def _values(contents: Contents, column: str | None) -> np.ndarray:
    if column is None:
        return np.full(contents.count, "")
    return contents.columns[column].values


def _class_counts(labels: np.ndarray) -> dict[str, int]:
    classes, codes = encode_labels(labels)
    return dict(zip(classes, np.bincount(codes[codes >= 0]).tolist()))


def _tested(contents: Contents, split: str | None) -> np.ndarray:
    """A validation part is tested only where there is no test part."""
    if split is None:
        return np.zeros(contents.count, bool)
    texts = as_texts(contents.columns[split].values)
    part_of_text = {text: part_of(text) for text in set(texts)}
    flagged = part_of(plain(split).removeprefix("is"))
    if flagged and {text.lower() for text in part_of_text} <= {*_YES, *_NO}:  # as is_test is
        other = TEST if flagged == TRAIN else TRAIN
        part_of_text = {text: flagged if text.lower() in _YES else other for text in part_of_text}
    for text, part in part_of_text.items():
        if not part:
            message = f"the column `{split}` holds {text!r}, not train, val or test"
            raise WorkbenchError(f"{message}; to go without it, give --split-column none")
    tested = TEST if TEST in part_of_text.values() else VALIDATION
    return np.array([part_of_text[text] == tested for text in texts], bool)


def _needs_saying(key: str, column: str) -> bool:
    """A column that is called `label` is taken for the labels anyway."""
    return key != f"{column}_column"


def _label_column(contents: Contents, asked: str) -> str | None:
    candidates = contents.label_columns
    if asked in ("first", "last") and asked not in contents.columns:
        return candidates[0 if asked == "first" else -1] if candidates else None
    if asked != AUTO:
        return _chosen(contents, asked, (), besides=[])
    if len(candidates) < 2:
        return candidates[0] if candidates else None
    values = {name: as_texts(contents.columns[name].values) for name in candidates}
    if all(same_classes(values[candidates[0]], values[name]) for name in candidates):
        return min(candidates, key=lambda name: plain(name) != "label")
    choices = [Choice(classes_text(values[name]), {"label_column": name}) for name in candidates]
    raise Ambiguous(f"the columns {listed(candidates)} could each be the labels", choices)


def _chosen(
    contents: Contents, asked: str, usual: tuple[str, ...], besides: list[str | None]
) -> str | None:
    names = list(contents.columns)
    if asked == AUTO:
        return next((n for n in names if plain(n) in usual and n not in besides), None)
    if asked in names:
        return asked
    if asked.lower() == NONE:
        return None
    alike = [name for name in names if plain(name) == plain(without_part(asked))]
    alike = alike or [name for name in names if name.endswith(f":{asked}")]
    if len(alike) != 1:
        others = f"; it has {listed(names, 12)}" if names else ""
        raise WorkbenchError(f"it has no column {asked!r}{others}")
    return alike[0]


def _holds_parts(values: np.ndarray) -> bool:
    if values.dtype.kind in "biuf" or not part_of(str(values[0])):
        return False
    parts = [part_of(text) for text in set(as_texts(values))]
    return all(parts) and len(set(parts)) > 1 and len(parts) <= len(PARTS)


def same_classes(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two columns differ only in what they call the classes."""
    return len(set(first)) == len(set(second)) == len(set(zip(first, second)))


def classes_text(labels: np.ndarray) -> str:
    """Such as "10 classes: 0, 1, 2…"."""
    classes = [label for label in dict.fromkeys(labels) if label]
    examples = ", ".join(label[:40] for label in classes[:3])
    more = "…" if len(classes) > 3 else ""
    return f"{counted(len(classes), 'class', 'classes')}: {examples}{more}"


def _typed(values: np.ndarray) -> np.ndarray:
    """A column of text as numbers or truth values, if that is all it holds."""
    if values.dtype != object:
        return values
    distinct = set(as_texts(values))
    present = {text for text in distinct if text.lower() not in MISSING}
    if distinct <= {"True", "False"}:
        return values == "True"
    if all(map(_INTEGER.fullmatch, distinct)):
        return values.astype(np.int64)
    if present and all(map(_DECIMAL.fullmatch, present)):
        numbers = {text: float(text.replace(",", ".")) for text in present}
        return np.array([numbers.get(text, np.nan) for text in values])
    return values


def _stray_spellings(counts: dict[str, int]) -> list[str]:
    """Labels are kept as written, but `One.` beside `one` is more likely a slip than a class."""
    spellings: dict[str, Counter[str]] = {}
    for label, count in counts.items():
        spellings.setdefault(folded(label), Counter())[label] = count
    notes = []
    for alike in spellings.values():
        (usual, most), *others = alike.most_common()
        for label, count in others:
            if count == 1 or count <= _RARE_SPELLING * most:
                notes.append(
                    f"{label!r} ({count:,}) and {usual!r} ({most:,}) are kept as two classes."
                )
    return notes
