"""Which samples are references and which are tested."""

import re
from dataclasses import dataclass

import numpy as np

from workbench.algorithms.sampling import draw_per_class, stratified_folds
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.result import SplitKind
from workbench.core.spec import Protocol

NO_FOLD = -1
DEFAULT_FOLDS = 5


@dataclass(frozen=True)
class Split:
    kind: SplitKind
    fold_of: np.ndarray  # the fold in which each sample is tested, or NO_FOLD
    groups: np.ndarray | None = None  # what was kept together: a number for each sample
    notes: tuple[str, ...] = ()

    @property
    def folds(self) -> int:
        return int(self.fold_of.max(initial=NO_FOLD)) + 1


def has_given_split(dataset: Dataset, protocol: Protocol) -> bool:
    tested = dataset.test[dataset.usable]
    return protocol.folds is None and bool(tested.any()) and not tested.all()


def references_of(dataset: Dataset, protocol: Protocol, held_out: np.ndarray | bool) -> np.ndarray:
    members = np.flatnonzero(dataset.usable & ~np.asarray(held_out))
    return draw_per_class(members, dataset.labels, protocol.per_class, protocol.seed)


def split_dataset(dataset: Dataset, protocol: Protocol) -> Split:
    if has_given_split(dataset, protocol):
        return Split("given", np.where(dataset.usable & dataset.test, 0, NO_FOLD))
    members = np.flatnonzero(dataset.usable)
    if len(dataset) and not len(members):
        raise WorkbenchError(
            f"{dataset.name} has no labels to score against; `workbench predict` gives it some"
        )
    groups, notes = find_groups(dataset, protocol.groups), []
    distinct, own = np.unique(groups[members], return_inverse=True)
    if len(distinct) < 2:
        what = "groups" if len(members) > 1 else "labelled samples"
        raise WorkbenchError(f"Cross-validating {dataset.name} takes at least two {what}")
    if dataset.test.any() and not dataset.usable[dataset.test].any():
        notes.append(
            "The test part has no labels, so the rest is cross-validated; see `workbench predict`."
        )
    wanted = protocol.folds or DEFAULT_FOLDS
    folds, labels = min(wanted, len(distinct)), dataset.labels[members]
    if folds < wanted:
        notes.append(f"There is only enough for {folds} folds, not {wanted}.")
    spread = np.bincount(np.unique(own * len(dataset.classes) + labels) % len(dataset.classes))
    if scarce := [
        dataset.classes[label] for label in np.flatnonzero((spread > 0) & (spread < folds))
    ]:
        notes.append(
            f"Too few to be in every fold, so tested in only some: {', '.join(scarce[:10])}."
        )
    fold_of = np.full(len(dataset), NO_FOLD)
    fold_of[members] = stratified_folds(labels, own, folds, protocol.seed)
    grouped = len(distinct) < len(members)
    return Split(
        "grouped" if grouped else "random", fold_of, groups if grouped else None, tuple(notes)
    )


def find_groups(dataset: Dataset, rule: str) -> np.ndarray:
    """A number for each sample, shared by those that must stay in one fold."""
    if rule == "none":
        return np.arange(len(dataset))
    return _numbered(dataset.groups if rule == "auto" else _matched(dataset, rule))


def _numbered(names: np.ndarray) -> np.ndarray:
    _, first, inverse = np.unique(names, return_index=True, return_inverse=True)
    return np.where(names == "", np.arange(len(names)), first[inverse])


def _matched(dataset: Dataset, rule: str) -> np.ndarray:
    """The text that the expression (or its groups) matches in each file's name, or else in its path."""
    try:
        pattern = re.compile(rule)
    except re.error as error:
        raise WorkbenchError(
            f"--groups {rule!r} is not auto, none or a regular expression: {error}"
        ) from None
    keys = []
    for name in dataset.names.tolist():
        file = name.rpartition("/")[2]
        match = (None if "/" in rule else pattern.search(file)) or pattern.search(name)
        keys.append(repr(match.groups() or match[0]) if match else "")
    if not any(keys):
        example = f"; one is {dataset.names[0]}" if dataset.names[0] else ": it has none"
        raise WorkbenchError(f"--groups {rule!r} matches no file name in {dataset.name}{example}")
    return np.array(keys)
