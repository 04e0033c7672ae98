"""Which samples are references and which are tested."""

from dataclasses import dataclass

import numpy as np

from workbench.algorithms.sampling import draw_per_class, stratified_folds
from workbench.core.dataset import UNLABELLED, Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.result import SplitKind
from workbench.core.spec import Protocol
from workbench.engine.evaluation.grouping import find_groups, known_groups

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
    return (
        protocol.folds is None
        and not protocol.validation
        and bool(tested.any())
        and not tested.all()
    )


def in_play(dataset: Dataset, protocol: Protocol) -> np.ndarray:
    """Whether each sample may be learnt from or tested."""
    rest = dataset.usable & ~dataset.test
    return rest if protocol.validation and rest.any() else dataset.usable


def references_of(dataset: Dataset, protocol: Protocol, held_out: np.ndarray | bool) -> np.ndarray:
    members = np.flatnonzero(in_play(dataset, protocol) & ~np.asarray(held_out))
    return draw_per_class(members, dataset.labels, protocol.per_class, protocol.seed)


def _left_out(dataset: Dataset) -> list[str]:
    counts = {
        "unlabelled": np.sum(dataset.labels == UNLABELLED),
        "excluded": dataset.excluded.sum(),
    }
    return [f"{count:,} {kind} sample(s) are left out." for kind, count in counts.items() if count]


def split_dataset(dataset: Dataset, protocol: Protocol) -> Split:
    if has_given_split(dataset, protocol):
        learnt, tested = (
            set(dataset.labels[dataset.usable & part].tolist())
            for part in (~dataset.test, dataset.test)
        )
        unknown = ", ".join(dataset.classes[label] for label in sorted(tested - learnt)[:10])
        remarks = [f"Tested, but not among the references: {unknown}."] * bool(unknown) + _left_out(
            dataset
        )
        return Split(
            "given", np.where(dataset.usable & dataset.test, 0, NO_FOLD), notes=tuple(remarks)
        )
    members = np.flatnonzero(in_play(dataset, protocol))
    if not len(dataset):
        raise WorkbenchError("The data set is empty: label some drawings or scanned glyphs first")
    if not len(members):
        raise WorkbenchError(
            f"{dataset.name} has no labels to score against; `workbench predict` gives it some"
        )
    groups, notes = find_groups(dataset, protocol.groups), _left_out(dataset)
    named = dataset.groups != ""
    if (
        protocol.groups == "auto"
        and named.sum() > len(set(dataset.groups[named]))
        and len(set(known_groups(dataset).tolist())) == len(dataset)
    ):
        notes.append(
            "The set's own groups are too few or too uneven to leave one out, so they are split: "
            "a new page or writer may score lower."
        )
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
    if grouped := len(distinct) < len(members):
        sizes = np.bincount(own)
        notes.append(
            f"{sizes[sizes > 1].sum():,} samples were kept together, in {(sizes > 1).sum():,} group(s)."
        )
    return Split(
        "grouped" if grouped else "random", fold_of, groups if grouped else None, tuple(notes)
    )
