"""The user's edits, each a pure function from a document to a document.

A label has one owner. A box keeps its own until it joins the data set, and then the set has it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.core.causes import Diagnosis
from workbench.core.columns import NOTE, OWN, TAG, as_text
from workbench.core.dataset import ABSENT, Dataset
from workbench.core.document import Document, Run, ScanPage
from workbench.core.errors import WorkbenchError
from workbench.core.page import Box, Mark
from workbench.io.datasets.bundled import BUNDLED


def relabelled(document: Document, labels: Mapping[int, str]) -> Document:
    """`labels` has a new one for each of some ids."""
    dataset = document.dataset
    positions = dataset.positions_of(list(labels)).tolist()
    changes = {
        position: label
        for position, label in zip(positions, labels.values())
        if position != ABSENT and label != dataset.label(position)
    }
    if not changes:
        return document
    return replace(document, dataset=dataset.relabelled(list(changes), list(changes.values())))


def with_exclusion(document: Document, ids: Collection[int], excluded: bool) -> Document:
    dataset = document.dataset
    chosen = _among(dataset, ids)
    if (dataset.excluded[chosen] == excluded).all():
        return document
    column = np.where(chosen, excluded, dataset.excluded)
    return replace(document, dataset=dataset.with_column("excluded", column))


def with_exclusion_toggled(document: Document, ids: Collection[int]) -> Document:
    """They are all excluded; or, if they all were, taken back in."""
    dataset = document.dataset
    all_excluded = dataset.excluded[_among(dataset, ids)].all()
    return with_exclusion(document, ids, not all_excluded)


def with_one_label(document: Document, ids: Collection[int], label: str) -> Document:
    dataset = document.dataset
    known = dataset.classes.index(label) if label in dataset.classes else len(dataset.classes)
    changing = np.flatnonzero(_among(dataset, ids) & (dataset.labels != known))
    if not len(changing):
        return document
    return replace(document, dataset=dataset.relabelled(changing, label))


def with_tag_toggled(document: Document, ids: Collection[int], tag: str) -> Document:
    """They all get it; or, if they all had it, lose it."""
    dataset = document.dataset
    chosen = _among(dataset, ids)
    tagged = dataset.columns.get(TAG + tag, np.zeros(len(dataset), bool))
    if tagged.dtype != bool:
        raise WorkbenchError(
            f"{dataset.name} has a column {TAG}{tag} of its own; choose another tag"
        )
    column = np.where(chosen, not tagged[chosen].all(), tagged)
    return replace(document, dataset=dataset.with_column(TAG + tag, column))


def with_note(document: Document, ids: Collection[int], note: str) -> Document:
    dataset = document.dataset
    notes = as_text(dataset.columns.get(NOTE, np.full(len(dataset), "", object)))
    chosen = _among(dataset, ids)
    if (notes[chosen] == note).all():
        return document
    notes[chosen] = note
    return replace(document, dataset=dataset.with_column(NOTE, notes))


def _among(dataset: Dataset, ids: Collection[int]) -> np.ndarray:
    return np.isin(dataset.ids, np.fromiter(ids, np.int64))


def with_samples(document: Document, added: Dataset) -> Document:
    """They get the ids from `document.next_id` on."""
    if document.dataset.origin in BUNDLED or document.dataset.own.any():
        added = added.with_column(OWN, True)
    return replace(document, dataset=document.dataset.appended(added, document.next_id))


def with_run(document: Document, run: Run) -> Document:
    return replace(document, runs=(*document.runs, run))


def with_diagnosis(document: Document, run: Run, diagnosis: Diagnosis) -> Document:
    if run not in document.runs:  # the saved document may be older than the run
        return document
    return replace(document, diagnoses={**document.diagnoses, document.runs.index(run): diagnosis})


def with_new_page(document: Document, page: ScanPage) -> Document:
    return replace(document, pages=(*document.pages, page))


def without_page(document: Document, key: str) -> Document:
    """Its samples stay in the set."""
    return replace(document, pages=tuple(page for page in document.pages if page.key != key))


def with_page(document: Document, page: ScanPage) -> Document:
    """In place of the page that has its key. Samples that it was cropped away from stay."""
    pages = tuple(page if other.key == page.key else other for other in document.pages)
    return replace(document, pages=pages)


def _samples_on(page: ScanPage) -> set[int]:
    return {mark.sample for mark in page.marks if mark.sample is not None}


def with_marks(document: Document, key: str, marks: Sequence[Mark]) -> Document:
    """A sample whose box is gone is excluded."""
    page = document.page(key)
    if page is None or tuple(marks) == page.marks:
        return document
    changed = replace(page, marks=tuple(marks))
    gone = _samples_on(page) - _samples_on(changed)
    return with_exclusion(with_page(document, changed), gone, True)


def with_box_labels(document: Document, key: str, labels: Mapping[Box, str]) -> Document:
    """Each label goes to its owner: the box, or the box's sample."""
    page = document.page(key)
    if page is None:
        return document
    marks = []
    of_samples = {}
    for mark in page.marks:
        label = labels.get(mark.box)
        if label is not None and mark.sample is not None:
            of_samples[mark.sample] = label
        elif label is not None and label != mark.label:
            mark = replace(mark, label=label)
        marks.append(mark)
    return relabelled(with_marks(document, key, marks), of_samples)


def with_boxes_in_set(
    document: Document, key: str, boxes: Collection[Box] | None = None
) -> Document:
    """A page's labelled boxes join the set: all of them, or those among `boxes`.

    One that is in it already joins again only if its ink has changed, with its sample's label and
    exclusion. The old sample is then excluded.
    """
    page = document.page(key)
    if page is None:
        return document
    dataset = document.dataset
    joining = [
        mark
        for mark in marks_as_shown(page, dataset)
        if (boxes is None or mark.box in boxes) and _is_a_sample(mark) and not _is_in(dataset, mark)
    ]
    if not joining:
        return document
    added = Dataset.of(
        [mark.ink for mark in joining],
        [mark.label for mark in joining],
        groups=page.name,
        names=[f"{page.name} at {','.join(map(str, mark.box))}" for mark in joining],
        excluded=[mark.excluded for mark in joining],
    )
    ids = {mark.box: id for id, mark in enumerate(joining, document.next_id)}
    marks = [
        replace(mark, label="", excluded=False, sample=ids[mark.box]) if mark.box in ids else mark
        for mark in page.marks
    ]
    return with_marks(with_samples(document, added), key, marks)


def _is_a_sample(mark: Mark) -> bool:
    """What was typed where the page has no ink is only text."""
    return bool(mark.label and mark.ink.any())


def _is_in(dataset: Dataset, mark: Mark) -> bool:
    if mark.sample is None:
        return False
    (position,) = dataset.positions_of([mark.sample])
    return np.array_equal(dataset.store[position], mark.ink)


def positions_of_marks(marks: Sequence[Mark], dataset: Dataset) -> np.ndarray:
    """Where each mark's sample is in the set; -1 for a mark that has none."""
    return dataset.positions_of([ABSENT if mark.sample is None else mark.sample for mark in marks])


def marks_as_shown(page: ScanPage, dataset: Dataset) -> tuple[Mark, ...]:
    """With the label and the exclusion of each one's sample filled in."""
    shown = []
    for mark, position in zip(page.marks, positions_of_marks(page.marks, dataset).tolist()):
        if position != ABSENT:
            excluded = bool(dataset.excluded[position])
            mark = replace(mark, label=dataset.label(position), excluded=excluded)
        shown.append(mark)
    return tuple(shown)


def detached(page: ScanPage, dataset: Dataset) -> ScanPage:
    """For use with another data set: each box takes its label and its exclusion back."""
    if not _samples_on(page):
        return page
    marks = [replace(mark, sample=None) for mark in marks_as_shown(page, dataset)]
    return replace(page, marks=tuple(marks))
