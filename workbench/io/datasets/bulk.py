"""A set whose samples lie together in arrays or tables: which are its parts, and their labels."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.layout import AUTO, NONE, Ambiguous, Choice, Layout
from workbench.core.wording import listed
from workbench.io.datasets import emnist
from workbench.io.datasets.arrays import array_contents
from workbench.io.datasets.contents import LABEL, SPLIT, Column, Contents, one_after_another
from workbench.io.datasets.holders import SUFFIXES, Holder, seems_to_hold_samples
from workbench.io.datasets.naming import (
    PARTS,
    TRAIN,
    base_name,
    distance,
    family_of,
    says_samples,
    stem_of,
    without_part,
)
from workbench.io.datasets.sample_tables import table_contents
from workbench.io.datasets.side_files import Side, array_side, fits, join_to, table_side
from workbench.io.files import naming
from workbench.io.sources import Entry
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import plain

_NO_LABELS = (*vocabulary.GROUPS, *vocabulary.SPLITS, *vocabulary.NAMES, "writers", "index")


def bulk_contents(
    holders: Sequence[Holder], files: Sequence[Entry], layout: Layout
) -> tuple[Contents, list[Holder]]:
    """The contents, and the holders that they came from."""
    chosen, selector = _chosen([holder for holder in holders if holder.has_samples], layout)
    sides = [holder for holder in holders if not holder.has_samples]
    parts = []
    used = list(chosen)
    for holder in chosen:
        theirs = [side for side in sides if _may_belong(side, holder, holders)]
        with naming(holder.entry.name):
            contents, attached = _part(holder, theirs or _partless(sides, holder, holders), layout)
            parts.append(emnist.as_meant(contents, holder.name, files, layout))
        used += attached
    contents = one_after_another(parts)
    if len({holder.part for holder in chosen}) > 1:
        split = np.repeat([holder.part for holder in chosen], [part.count for part in parts])
        origin = "the names " + listed([_short(holder) for holder in chosen], 3)
        contents = contents.with_columns({SPLIT: Column(split.astype(object), origin)})
    if selector:
        contents = contents.assuming(samples=selector)
    return contents, used


def _may_belong(side: Holder, holder: Holder, holders: Sequence[Holder]) -> bool:
    """Not if it is of another part, or if it lies with other samples or is named after them."""
    if side.part != holder.part:
        return False
    if side.entry == holder.entry:
        return True
    rivals = [other for other in holders if other.has_samples and other.entry != holder.entry]
    own = distance(side.name, holder.name)
    return not any(
        other.entry == side.entry or distance(side.name, other.name) < own for other in rivals
    )


def _short(holder: Holder) -> str:
    return holder.member or holder.name


def _partless(sides: Sequence[Holder], holder: Holder, holders: Sequence[Holder]) -> list[Holder]:
    """`labels.csv` may serve `train.csv`, and `test.csv` only if that is all there is."""
    is_alone = sum(other.has_samples for other in holders) == 1
    return [side for side in sides if not side.part] if is_alone or holder.part == TRAIN else []


def _chosen(candidates: list[Holder], layout: Layout) -> tuple[list[Holder], str]:
    """The holders of one set, part by part; and what selects them, if there are others."""
    if layout.samples:
        matching = [holder for holder in candidates if _is_selected(holder, layout.samples)]
        if not matching and not all(holder.entry.suffix == ".parquet" for holder in candidates):
            names = listed([holder.name for holder in candidates])
            raise WorkbenchError(f"nothing is called {layout.samples!r}; it has {names}")
        candidates = matching or candidates
    candidates = _in_one_format(candidates)
    if len(candidates) > 1:
        candidates = [
            holder for holder in candidates if seems_to_hold_samples(holder)
        ] or candidates
    candidates = [
        holder for holder in candidates if not _has_a_better_name_beside(holder, candidates)
    ]
    parts = [holder.part for holder in candidates]
    if TRAIN in parts and len(set(parts) - {""}) > 1:
        # Beside a split set, the rest is extras. A file that has its own split says nothing of others.
        files = {holder.entry for holder in candidates if holder.part}
        is_apart = len(files) == 1
        candidates = [h for h in candidates if h.part or (is_apart and h.entry not in files)]
    parts = [holder.part for holder in candidates]
    if len(parts) == 1 or (all(parts) and len(set(parts)) == len(parts)):
        return _in_order(candidates), ""
    families: dict[str, list[Holder]] = {}
    for holder in _in_order(candidates):
        families.setdefault(family_of(holder.name), []).append(holder)
    main = _main_family(list(families))
    if main:
        return families[main], main if len(families) > 1 else ""
    choices = [
        Choice(listed([holder.name for holder in family], 3), {"samples": name})
        for name, family in families.items()
    ]
    raise Ambiguous("it holds several data sets", choices)


def _is_selected(holder: Holder, wanted: str) -> bool:
    pattern = wanted.replace("[", "[[]")
    forms = (pattern, f"*/{pattern}", f"{pattern}/*", f"*/{pattern}/*")
    return any(fnmatchcase(holder.name, form) for form in forms)


def _in_one_format(holders: list[Holder]) -> list[Holder]:
    """Of X.ts and X.tsv, or of a file and its gzipped copy, one is enough."""

    def rank(holder: Holder) -> int:
        suffix = holder.entry.suffix
        return SUFFIXES.index(suffix) if suffix in SUFFIXES else len(SUFFIXES)

    best: dict[tuple[str, str, str], Holder] = {}
    for holder in sorted(holders, key=rank):
        best.setdefault((stem_of(holder.entry.name), holder.member, holder.part), holder)
    return [holder for holder in holders if holder in best.values()]


def _has_a_better_name_beside(holder: Holder, others: Sequence[Holder]) -> bool:
    """In one file, `images` are the samples sooner than `boxes` are."""
    if not holder.member or says_samples(base_name(holder.name)):
        return False
    beside = [
        other for other in others if other.entry == holder.entry and other.part == holder.part
    ]
    return any(says_samples(base_name(other.name)) for other in beside)


def _in_order(holders: list[Holder]) -> list[Holder]:
    return sorted(holders, key=lambda holder: (*PARTS, "").index(holder.part))


def _main_family(families: list[str]) -> str | None:
    """The UCR archive puts X_eq_TRAIN and XDimension1_TRAIN beside X_TRAIN."""
    if len(families) == 1:
        return families[0]
    for family in families:
        name, mark, _ = family.partition("_*.")
        is_of_the_archive = mark and family.endswith((".ts", ".tsv", ".arff", ".txt"))
        others = [other for other in families if other != family]
        if is_of_the_archive and all(other.startswith(name) for other in others):
            return family
    return None


def _part(holder: Holder, sides: list[Holder], layout: Layout) -> tuple[Contents, list[Holder]]:
    """One holder's samples, with the columns that lie beside them."""
    found = holder.read()
    if isinstance(found, Contents):
        contents = found
    elif isinstance(found, np.ndarray):
        contents = array_contents(_samples_first(found, holder, sides), layout)
    else:
        has_labels_apart = layout.labels or any(_could_label(side, len(found)) for side in sides)
        if has_labels_apart and layout.label_column == AUTO:
            layout = layout.changed(label_column=NONE)  # so that no end column is taken for them
        contents = table_contents(found, holder.name, layout)
        if layout.label_column == NONE:
            named = [name for name in contents.label_columns if plain(name) in vocabulary.LABELS]
            contents = replace(contents, label_columns=tuple(named))
    if contents.label_columns:
        sides = [side for side in sides if not side.says_labels]
    return _with_sides(contents, holder, sides, layout)


def _could_label(side: Holder, count: int) -> bool:
    found = side.read()
    if isinstance(found, np.ndarray):
        return side.says_labels and fits(found, count)
    return side.says_labels and not isinstance(found, Contents) and len(found) == count


def _samples_first(array: np.ndarray, holder: Holder, sides: Sequence[Holder]) -> np.ndarray:
    """MATLAB keeps them along the last axis, as in SVHN's (32, 32, 3, N)."""
    first, last = array.shape[0], array.shape[-1]
    is_first, is_last = (any(_could_label(side, n) for side in sides) for n in (first, last))
    if is_first == is_last:
        is_stacked = array.ndim > 2 and first == array.shape[1] != last
        is_coloured = array.ndim == 4 and array.shape[2] in (1, 3) and last > 4
        is_last = is_stacked and (
            is_coloured or (holder.entry.suffix == ".mat" and array.ndim == 3)
        )
    return np.moveaxis(array, -1, 0) if is_last else array


def _with_sides(
    contents: Contents, holder: Holder, sides: list[Holder], layout: Layout
) -> tuple[Contents, list[Holder]]:
    """The labels are in the side that fits, is named so, and is most like the samples in name."""
    fitting: dict[Holder, Side] = {}
    misfits = []
    for side in sides:
        try:
            with naming(side.name):
                fitting[side] = _side_of(side, contents)
        except WorkbenchError as error:
            misfits.append((side, str(error)))
    named = [side for side in fitting if side.says_labels]
    labelling = named or [side for side in fitting if plain(_column_name(side)) not in _NO_LABELS]
    if contents.label_columns:
        labelling = []
    nearest = min((distance(side.name, holder.name) for side in labelling), default=0)
    labelling = [side for side in labelling if distance(side.name, holder.name) == nearest]
    rivals = [side for side in named if side not in labelling and side.entry != holder.entry]
    attached = [side for side in fitting if side not in rivals]
    labels: list[str] = []
    for side in attached:
        if side in labelling:
            labels += fitting[side].labels
        contents = replace(contents, columns={**contents.columns, **fitting[side].columns})
        contents = contents.noting(*fitting[side].notes)
    contents = replace(
        contents, label_columns=contents.label_columns or tuple(dict.fromkeys(labels))
    )
    wants_labels = not (contents.label_columns or layout.labels or layout.label_column == NONE)
    for side, problem in misfits if wants_labels else ():
        if side.says_labels and distance(side.entry.name, holder.entry.name) == 0:
            raise WorkbenchError(f"{problem}; to go without labels, give --label-column none")
        if side.says_labels:
            contents = contents.noting(f"Passed over {problem}.")
    return _with_names(contents), attached


def _side_of(side: Holder, contents: Contents) -> Side:
    found = side.read()
    assert not isinstance(found, Contents)
    if not isinstance(found, np.ndarray):
        table = found
        if len(table.names) == 1 and not table.has_header:
            table = replace(table, names=(_column_name(side),))
        return table_side(table, join_to(table, contents), contents.count, side.name)
    if not fits(found, contents.count):
        raise WorkbenchError(
            f"it has shape {found.shape}, but there are {contents.count:,} samples"
        )
    return array_side(found, _column_name(side), _short(side), contents.count)


def _column_name(side: Holder) -> str:
    """The same in every part."""
    if side.member:
        return without_part(base_name(side.member))
    return LABEL if side.says_labels else without_part(stem_of(base_name(side.name)))


def _with_names(contents: Contents) -> Contents:
    named = [name for name in contents.columns if plain(name) in vocabulary.NAMES]
    if contents.names is not None or not named:
        return contents
    return replace(contents, names=contents.columns[named[0]].values.astype(str))
