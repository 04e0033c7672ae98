"""A set whose samples lie together in arrays or tables: which are its parts, and their labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.layout import NONE, Layout
from workbench.core.wording import listed
from workbench.io.datasets.arrays import array_contents
from workbench.io.datasets.bulk import emnist
from workbench.io.datasets.bulk.choosing import chosen_holders
from workbench.io.datasets.bulk.holders import Holder
from workbench.io.datasets.contents import LABEL, SPLIT, Column, Contents, one_after_another
from workbench.io.datasets.files.patterns import Pattern
from workbench.io.datasets.naming import (
    TRAIN,
    base_name,
    distance,
    says_predictions,
    stem_of,
    without_part,
)
from workbench.io.datasets.rows.sample_tables import table_contents
from workbench.io.datasets.sides.side_files import Side, array_side, fits, join_to, table_side
from workbench.io.files import naming
from workbench.io.sources import Entry
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import plain


def bulk_contents(
    holders: Sequence[Holder], files: Sequence[Entry], layout: Layout
) -> tuple[Contents, list[Holder]]:
    """The contents, and the holders that they came from."""
    if layout.pattern:
        return _by_pattern(holders, layout)
    chosen, selector = chosen_holders([holder for holder in holders if holder.has_samples], layout)
    sides = [holder for holder in holders if not holder.has_samples]
    sides = [side for side in sides if side.member or not says_predictions(base_name(side.name))]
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


def _part(holder: Holder, sides: list[Holder], layout: Layout) -> tuple[Contents, list[Holder]]:
    """One holder's samples, with the columns that lie beside them. Labels of its own count first."""
    contents = _samples_in(holder, sides, layout)
    if contents.label_columns or layout.labels:
        sides = [side for side in sides if not side.says_labels]
    return _with_sides(contents, holder, sides, layout)


def _samples_in(holder: Holder, sides: Sequence[Holder], layout: Layout) -> Contents:
    found = holder.read()
    if isinstance(found, Contents):
        return found
    if isinstance(found, np.ndarray):
        return array_contents(_samples_first(found, holder, sides), layout)
    has_labels_beside = any(_could_label(side, len(found)) for side in sides)
    return table_contents(found, holder.name, layout, bool(layout.labels) or has_labels_beside)


def _by_pattern(holders: Sequence[Holder], layout: Layout) -> tuple[Contents, list[Holder]]:
    """Each file's name gives the label, or other columns, of all the samples in it."""
    pattern = Pattern(layout.pattern)
    holders = [holder for holder in holders if holder.has_samples]
    matched, fields = pattern.columns([holder.name for holder in holders])
    if not matched.any():
        raise WorkbenchError(f"the pattern {pattern.text!r} fits no file; one is {holders[0].name}")
    used = []
    parts = []
    for place in np.flatnonzero(matched):
        holder = holders[place]
        with naming(holder.entry.name):
            contents = _samples_in(holder, [], layout)
        origin = f"the pattern {pattern.text}"
        columns = {
            name: Column(np.full(contents.count, texts[place], object), origin)
            for name, texts in fields.items()
        }
        parts.append(contents.with_columns(columns, [LABEL] if LABEL in fields else []))
        used.append(holder)
    return one_after_another(parts), used


def _could_label(side: Holder, count: int) -> bool:
    found = side.read()
    if isinstance(found, np.ndarray):
        return side.says_labels and fits(found, count)
    return side.says_labels and not isinstance(found, Contents) and len(found) in (count, count + 1)


def _samples_first(array: np.ndarray, holder: Holder, sides: Sequence[Holder]) -> np.ndarray:
    """MATLAB keeps them along the last axis, as in SVHN's (32, 32, 3, N)."""
    first, last = array.shape[0], array.shape[-1]
    is_first, is_last = (any(_could_label(side, n) for side in sides) for n in (first, last))
    if is_first == is_last:
        is_stacked = array.ndim > 2 and first == array.shape[1] != last
        is_coloured = array.ndim == 4 and array.shape[2] in (1, 3) and last > 4
        is_grey = array.ndim == 3 and holder.entry.suffix == ".mat"
        is_last = is_stacked and (is_coloured or is_grey)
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
    labelling = named or [side for side in fitting if _may_be_labels(_column_name(side))]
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
        is_surely_its_own = distance(side.entry.name, holder.entry.name) == 0
        if side.says_labels and is_surely_its_own:
            raise WorkbenchError(f"{problem}; to go without labels, give --label-column none")
        if side.says_labels:
            contents = contents.noting(f"Passed over {problem}.")
    return _with_names(contents), attached


def _may_be_labels(name: str) -> bool:
    is_known = vocabulary.is_bookkeeping(name) or plain(name) in vocabulary.PEOPLE
    return not (is_known or says_predictions(name))


def _side_of(side: Holder, contents: Contents) -> Side:
    found = side.read()
    assert not isinstance(found, Contents)
    if not isinstance(found, np.ndarray):
        table, join = join_to(found, contents)
        if table.names in (("column 1",), ("0",)):
            table = replace(table, names=(_column_name(side),))
        return table_side(table, join, contents.count, side.name)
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
