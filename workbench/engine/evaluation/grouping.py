"""What belongs together, and so must stay in one fold."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.algorithms.copies import Copies, linked
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.labels import UNLABELLED
from workbench.engine import cache
from workbench.kinds import kind_named

_LARGEST_SHARE = 0.75  # of a set that one group may be
_MOST_STRAYS = 0.05  # of a set; so few copies across its groups are no reason to split those
_OWN_GROUPS = "whole groups (fonts, pages or writers)"
_SHARE_COPIES = "share copies with one another"
_CLASS_CLUSTER_SHARE = 1 / 3
_CLASS_CLUSTER_SIZE = 4
_found: cache.Latest[Copies] = cache.Latest(2)


@dataclass(frozen=True)
class Grouping:
    groups: np.ndarray  # a number for each sample, shared by those that must stay together
    what: str  # in words, such as "whole groups"
    cautious: np.ndarray | None = None  # the same, with possible copies joined as well
    splits_known: bool = False  # the set's own groups could not be kept whole
    notes: tuple[str, ...] = ()
    copies: np.ndarray | None = None  # a number shared by copies, if some lie in different groups


def find_grouping(dataset: Dataset, rule: str) -> Grouping:
    """`rule` is auto, none, or a regular expression on the file names."""
    if rule == "none":
        return Grouping(np.arange(len(dataset)), "single samples")
    if rule != "auto":
        return Grouping(matched_groups(dataset, rule), f"whole groups by {rule}")
    copies = copies_in(dataset)
    sure = copies.pairs[~copies.doubtful]
    own = own_groups(dataset)
    problem = _why_not_held_out(dataset, own, sure) if _has_groups(own) else None
    strays = np.unique(sure[own[sure[:, 0]] != own[sure[:, 1]]])
    if problem == _SHARE_COPIES and len(strays) <= _MOST_STRAYS * len(dataset):
        note = (
            f"{len(strays):,} samples have a copy or a look-alike in another group. While one is "
            "tested, its copies are left out of the references."
        )
        return Grouping(
            own, _OWN_GROUPS, notes=(note,), copies=merged(np.arange(len(dataset)), sure)
        )
    keeps_own = _has_groups(own) and problem is None
    base = own if keeps_own else np.arange(len(dataset))
    what = "single samples with their copies" if len(sure) else "single samples"
    if keeps_own:
        what = _OWN_GROUPS
    notes = []
    if problem:
        notes.append(
            f"The set's own groups {problem}. They are split, so a new page or writer may "
            "score lower."
        )
    cautious = merged(base, copies.pairs) if copies.doubtful.any() else None
    return Grouping(merged(base, sure), what, cautious, problem is not None, tuple(notes))


def own_groups(dataset: Dataset) -> np.ndarray:
    """A number for each sample, shared within a font, a page or a writer."""
    return _numbered(dataset.groups)


def can_be_held_out(dataset: Dataset, groups: np.ndarray) -> bool:
    """Whether leaving any one group out leaves enough to learn most classes from."""
    usable = dataset.usable
    pairs = np.unique(dataset.labels[usable] * len(dataset) + groups[usable])
    _, groups_per_class = np.unique(pairs // max(len(dataset), 1), return_counts=True)
    most_classes_recur = np.sum(groups_per_class > 1) > len(groups_per_class) / 2
    largest = np.bincount(groups[usable], minlength=1).max()
    return bool(most_classes_recur and largest <= _LARGEST_SHARE * usable.sum())


def _why_not_held_out(dataset: Dataset, own: np.ndarray, copies: np.ndarray) -> str | None:
    if not can_be_held_out(dataset, own):
        return "are too few or too uneven to leave one out"
    if not can_be_held_out(dataset, merged(own, copies)):
        return _SHARE_COPIES
    return None


def _has_groups(groups: np.ndarray) -> bool:
    return bool(np.any(groups != np.arange(len(groups))))


def merged(groups: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The groups, with any two that a pair of samples spans made one."""
    everyone = np.arange(len(groups))
    first = np.concatenate([everyone, pairs[:, 0]])
    second = np.concatenate([_firsts(groups), pairs[:, 1]])
    return _firsts(linked(len(groups), first, second))


def duplicates_of(dataset: Dataset) -> np.ndarray:
    """A number for each sample, shared by those that are surely copies."""
    copies = copies_in(dataset)
    return merged(np.arange(len(dataset)), copies.pairs[~copies.doubtful])


def copies_in(dataset: Dataset, positions: np.ndarray | None = None) -> Copies:
    """Among all the samples, or among those at some ascending positions."""
    among = np.arange(len(dataset)) if positions is None else positions

    def search() -> Copies:
        found = kind_named(dataset.kind).copies(dataset.store.take(among))
        return found._replace(pairs=among[found.pairs])

    found = _copies(dataset, cache.key("copies", dataset.store.fingerprint, among), search)
    if kind_named(dataset.kind).tight_classes:
        found = found.where(~_in_a_class_cluster(dataset, among, found))
    return found


def _in_a_class_cluster(dataset: Dataset, among: np.ndarray, copies: Copies) -> np.ndarray:
    """Whether each link is in a cluster that holds much of a class. That is no set of copies."""
    clusters = merged(np.arange(len(dataset)), copies.pairs)
    labelled = among[dataset.labels[among] != UNLABELLED]
    labels = dataset.labels[labelled]
    pairs, counts = np.unique([clusters[labelled], labels], axis=1, return_counts=True)
    shares = counts / np.bincount(labels)[pairs[1]]
    large = pairs[0, (counts >= _CLASS_CLUSTER_SIZE) & (shares > _CLASS_CLUSTER_SHARE)]
    return np.isin(clusters[copies.pairs[:, 0]], large)


def copies_among(dataset: Dataset, queries: np.ndarray, among: np.ndarray) -> np.ndarray:
    """[pair, (one of the queries, a sample of `among` that it is a copy of)]"""

    def search() -> Copies:
        return kind_named(dataset.kind).copies_among(dataset.samples, queries, among)

    key = cache.key("copies among", dataset.store.fingerprint, queries, among)
    found = _copies(dataset, key, search)
    return found.pairs[~found.doubtful]


def _copies(dataset: Dataset, key: str, search: Callable[[], Copies]) -> Copies:
    """The search sees no labels, so it is not repeated after a sample is relabelled."""
    found = _found.get(key, lambda: Copies(**cache.cached(key, lambda: search()._asdict())))
    first, second = dataset.labels[found.pairs].T
    unlike = (first != second) & (first != UNLABELLED) & (second != UNLABELLED)
    # A level bar is no copy of an upright one, but a true copy may well carry a wrong label.
    return found.where(~(found.reshaped & unlike))


def _firsts(keys: np.ndarray) -> np.ndarray:
    """For each key, the position at which it first occurs."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first[inverse]


def _numbered(names: np.ndarray) -> np.ndarray:
    numbers = np.arange(len(names))
    named = np.flatnonzero(names != "")
    numbers[named] = named[_firsts(names[named].astype(str))]
    return numbers


def compiled_rule(rule: str) -> re.Pattern[str]:
    try:
        return re.compile(rule)
    except re.error as error:
        message = f"--groups {rule!r} is not auto, none or a regular expression: {error}"
        raise WorkbenchError(message) from None


def matched_groups(dataset: Dataset, rule: str) -> np.ndarray:
    """By the text that the expression, or its groups, match in the file's name, or else its path."""
    pattern = compiled_rule(rule)
    keys = []
    for path in dataset.names.tolist():
        match = None
        if "/" not in rule:
            match = pattern.search(path.rpartition("/")[2])
        match = match or pattern.search(path)
        keys.append(repr(match.groups() or match[0]) if match else "")
    if not any(keys):
        example = f"; one is {dataset.names[0]}" if dataset.names[0] else ": it has none"
        raise WorkbenchError(f"--groups {rule!r} matches no file name in {dataset.name}{example}")
    return _numbered(np.array(keys))
