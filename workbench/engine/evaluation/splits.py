"""Which samples are references and which are tested."""

from dataclasses import dataclass

import numpy as np

from workbench.algorithms.sampling import draw_per_class, stratified_folds
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.labels import UNLABELLED
from workbench.core.result import SplitKind
from workbench.core.spec import Protocol
from workbench.engine.evaluation.grouping import Grouping, find_grouping, matched_groups
from workbench.engine.recognition.fitted import Training

NO_FOLD = -1
DEFAULT_FOLDS = 5
GIVEN_PART = "the set's own test part"
_NAMED = 10  # classes in a note


@dataclass(frozen=True)
class Split:
    kind: SplitKind
    held_out: str  # in words
    fold_of: np.ndarray  # the fold in which each sample is tested, or NO_FOLD
    groups: np.ndarray | None = None  # what belongs together: a number for each sample
    cautious: np.ndarray | None = None  # the same, with possible copies joined as well
    notes: tuple[str, ...] = ()
    copies: np.ndarray | None = None  # as in `Grouping`

    @property
    def folds(self) -> int:
        return int(self.fold_of.max(initial=NO_FOLD)) + 1

    def unseen_in(self, fold: int) -> np.ndarray:
        """A mask of the fold's samples, and of any copies that they have in other folds."""
        tested = self.fold_of == fold
        return tested if self.copies is None else np.isin(self.copies, self.copies[tested])


def has_given_split(dataset: Dataset, protocol: Protocol) -> bool:
    """Whether the set's own test part is what gets tested."""
    if protocol.folds is not None or protocol.validation:
        return False
    tested = dataset.test[dataset.usable]
    return bool(tested.any() and not tested.all())


def _left_unseen(dataset: Dataset, protocol: Protocol) -> np.ndarray:
    """The test part, if the protocol is to keep it out of everything."""
    has_references = np.any(dataset.usable & ~dataset.test)
    if protocol.validation and has_references:
        return dataset.test
    return np.zeros(len(dataset), bool)


def training_of(dataset: Dataset, protocol: Protocol, held_out: np.ndarray) -> Training:
    """What a model may learn from when the samples in the mask `held_out` are tested."""
    candidates = np.flatnonzero(~held_out & ~_left_unseen(dataset, protocol))
    usable = candidates[dataset.usable[candidates]]
    members = draw_per_class(usable, dataset.labels, protocol.per_class, protocol.seed)
    return Training(members, candidates, protocol.seed)


def split_dataset(dataset: Dataset, protocol: Protocol) -> Split:
    """The set's own split if it has one and the protocol allows; otherwise folds."""
    if has_given_split(dataset, protocol):
        return _given_split(dataset, protocol)
    if not len(dataset):
        raise WorkbenchError("The data set is empty: label some drawings or scanned glyphs first")
    if not dataset.usable.any():
        raise WorkbenchError(
            f"{dataset.name} has no labels to score against. Say where they are with --labels, "
            "--pattern or --label-column, or let `workbench predict` give it some"
        )
    return folds_of(dataset, protocol, find_grouping(dataset, protocol.groups))


def split_for_a_trained_model(dataset: Dataset, protocol: Protocol) -> Split:
    """It learns nothing here, so where a set would be cross-validated, all of it is read at once."""
    if has_given_split(dataset, protocol) or not dataset.usable.any():
        return split_dataset(dataset, protocol)
    tested = dataset.usable & ~_left_unseen(dataset, protocol)
    note = "The model was trained elsewhere. Any of these samples that it saw there flatter it."
    groups = None
    if protocol.groups not in ("auto", "none"):
        groups = matched_groups(dataset, protocol.groups)
    held_out = "every sample" if tested.sum() == dataset.usable.sum() else "all but the test part"
    fold_of = np.where(tested, 0, NO_FOLD)
    return Split("given", held_out, fold_of, groups, notes=(note, *_left_out(dataset)))


def require_classes(dataset: Dataset) -> None:
    """With one class, every answer would be right."""
    classes = np.unique(dataset.labels[dataset.usable])
    if len(classes) == 1:
        raise WorkbenchError(
            f"{dataset.name} has only one class, {dataset.classes[classes[0]]!r}, so there is "
            "nothing to score; --labels, --pattern or --label-column say where its labels are"
        )


def _given_split(dataset: Dataset, protocol: Protocol) -> Split:
    tested = dataset.usable & dataset.test
    learnt = dataset.usable & ~dataset.test
    notes = []
    unknown = np.setdiff1d(dataset.labels[tested], dataset.labels[learnt])
    if len(unknown):
        notes.append(f"Tested, but not among the references: {_names(dataset, unknown)}.")
    groups = None
    if protocol.groups not in ("auto", "none"):
        groups = matched_groups(dataset, protocol.groups)
    fold_of = np.where(tested, 0, NO_FOLD)
    return Split("given", GIVEN_PART, fold_of, groups, notes=(*notes, *_left_out(dataset)))


def folds_of(dataset: Dataset, protocol: Protocol, grouping: Grouping) -> Split:
    """Stratified folds that keep each group whole."""
    members = np.flatnonzero(dataset.usable & ~_left_unseen(dataset, protocol))
    labels = dataset.labels[members]
    _, group_of, sizes = np.unique(
        grouping.groups[members], return_inverse=True, return_counts=True
    )
    if len(sizes) < 2:
        what = "labelled samples"
        if len(members) > 1:
            what = "groups, but its samples are all one group or copies; --groups none splits them"
        raise WorkbenchError(f"Cross-validating {dataset.name} takes at least two {what}")
    notes = [*_left_out(dataset), *grouping.notes]
    if dataset.test.any() and not dataset.usable[dataset.test].any():
        notes.append(
            "The test part has no labels, so the rest is cross-validated; see `workbench predict`."
        )
    wanted = protocol.folds or DEFAULT_FOLDS
    folds = min(wanted, len(sizes))
    if folds < wanted:
        notes.append(f"There is only enough for {folds} folds, not {wanted}.")
    scarce = _scarce_classes(labels, group_of, folds)
    if len(scarce):
        names = _names(dataset, scarce)
        notes.append(f"Too few to be in every fold, so tested in only some: {names}.")
    fold_of = np.full(len(dataset), NO_FOLD)
    fold_of[members] = stratified_folds(labels, group_of, folds, protocol.seed)
    together = sizes[sizes > 1]
    if not len(together):
        return Split("random", "single samples", fold_of, None, grouping.cautious, tuple(notes))
    notes.append(f"{together.sum():,} samples were kept together, in {len(together):,} group(s).")
    # A few stray copies do not make a grouped split of a page that was cut up.
    mostly_single = together.sum() < len(members) / 2
    kind: SplitKind = "random" if grouping.splits_known and mostly_single else "grouped"
    return Split(
        kind,
        grouping.what,
        fold_of,
        grouping.groups,
        grouping.cautious,
        tuple(notes),
        grouping.copies,
    )


def _scarce_classes(labels: np.ndarray, group_of: np.ndarray, folds: int) -> np.ndarray:
    """The classes that occur in fewer groups than there are folds."""
    classes = labels.max() + 1
    pairs = np.unique(group_of * classes + labels)
    groups_per_class = np.bincount(pairs % classes)
    return np.flatnonzero((groups_per_class > 0) & (groups_per_class < folds))


def _names(dataset: Dataset, classes: np.ndarray) -> str:
    return ", ".join(dataset.classes[label] for label in classes[:_NAMED])


def _left_out(dataset: Dataset) -> list[str]:
    counts = {
        "unlabelled": np.sum(dataset.labels == UNLABELLED),
        "excluded": dataset.excluded.sum(),
    }
    return [f"{count:,} {kind} sample(s) are left out." for kind, count in counts.items() if count]
