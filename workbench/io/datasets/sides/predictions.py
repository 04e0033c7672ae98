"""Another model's answers for a data set, from a table or an array."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.wording import counted, listed
from workbench.io.datasets.bulk.array_files import holds_arrays, read_arrays
from workbench.io.datasets.contents import as_texts
from workbench.io.datasets.sides.answer_columns import (
    ClassOrder,
    confidences_in,
    has_named_scores,
    in_class_order,
    named_answer,
    order_note,
    order_of,
    scores_in,
    unnamed_answer,
)
from workbench.io.datasets.sides.joining import (
    NO_SAMPLE,
    Join,
    counts_the_rows,
    file_column,
    join_by_key,
    join_by_name,
    join_by_number,
    join_by_numbers_in_names,
)
from workbench.io.datasets.sides.side_files import with_any_header
from workbench.io.files import naming
from workbench.io.sources import entry_of
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import folded, plain
from workbench.io.tables.reading import read_table, table_of_frame

if TYPE_CHECKING:
    from workbench.io.tables.table import Table


class Predictions(NamedTuple):
    answers: np.ndarray  # a label for each, or [answer, class] scores in the order of the set's
    positions: np.ndarray  # of their samples
    notes: tuple[str, ...] = ()
    confidences: np.ndarray | None = None  # how sure the model was of each label


def predictions_for(dataset: Dataset, source: Any, class_order: ClassOrder = None) -> Predictions:
    """`source` is a file, a data frame or an array."""
    if hasattr(source, "columns"):
        return _from_table(table_of_frame(source), dataset, class_order)
    if not isinstance(source, str | os.PathLike):
        try:
            array = np.asarray(source)
        except ValueError:
            raise WorkbenchError("The rows of the predictions differ in length") from None
        return _from_array(array, dataset, class_order)
    path = Path(source).expanduser()
    with naming(path):
        entry = entry_of(path)
        if not holds_arrays(entry):
            return _from_table(read_table(entry), dataset, class_order)
        arrays = read_arrays(entry)
        named = [name for name in arrays if vocabulary.PREDICTION.fullmatch(plain(name))]
        if len(named or arrays) != 1:
            raise WorkbenchError("it has several arrays; call the one to use `predictions`")
        return _from_array(arrays[next(iter(named or arrays))], dataset, class_order)


def part_of_size(count: int, dataset: Dataset, what: str = "predictions") -> np.ndarray:
    """The positions of the whole set, or of its test part."""
    for part in (np.arange(len(dataset)), np.flatnonzero(dataset.test)):
        if len(part) == count > 0:
            return part
    raise WorkbenchError(
        f"there are {count:,} {what}, but {dataset.name} has {len(dataset):,} "
        f"samples, {dataset.test.sum():,} of them in its test part"
    )


def _from_array(array: np.ndarray, dataset: Dataset, class_order: ClassOrder) -> Predictions:
    classes = dataset.classes
    if array.ndim == 2 and array.shape[1] == len(classes) > 1 and array.dtype.kind in "fiub":
        positions = part_of_size(len(array), dataset)
        order = order_of(class_order, classes)
        return Predictions(in_class_order(array, order, classes), positions, (order_note(order),))
    if array.ndim not in (1, 2) or array.size != max(array.shape):
        raise WorkbenchError(
            f"predictions of shape {array.shape} are neither labels "
            f"nor scores for {len(classes):,} classes"
        )
    labels = as_texts(array.ravel())
    return Predictions(labels, part_of_size(len(labels), dataset), _strangers(labels, classes))


def _from_table(table: Table, dataset: Dataset, class_order: ClassOrder) -> Predictions:
    if len(table) == 1 < len(table.names) and not table.has_header:  # all in one line
        return _from_array(np.concatenate(list(map(table.texts, table.places))), dataset, None)
    table = with_any_header(table, [len(dataset), int(dataset.test.sum())])
    join = samples_of_rows(table, dataset)
    truth = dataset.texts[join.positions]
    truths = table.named(*vocabulary.LABELS, *vocabulary.TRUTHS)
    known = {join.key, *truths}
    others = [p for p in table.places if p not in known and not vocabulary.is_id(table.names[p])]
    answer = named_answer(table, [place for place in others if not table.is_nested(place)])
    doubts = []
    try:
        scores = scores_in(table, [p for p in others if p != answer], dataset.classes, class_order)
    except WorkbenchError as error:
        if answer is None:
            raise
        scores = None  # the labels will do
        doubts.append(f"The predictions' scores were not used: {error}.")
    confidences = None
    if answer is None and scores is not None:
        answers = scores
        notes = [_taken_from("the scores", table, join)]
        if not has_named_scores(table, others, dataset.classes):
            notes.append(order_note(order_of(class_order, dataset.classes)))
    else:
        if answer is None:
            answer = unnamed_answer(table, truths, others, dataset.classes, truth)
        answers = table.texts(answer)
        notes = [
            *_strangers(answers, dataset.classes),
            _taken_from(f"the column {table.names[answer]}", table, join),
        ]
        if scores is None:
            confidences, note = confidences_in(table, others, answers, dataset.classes)
            doubts += note
        elif (differing := _not_the_best(answers, scores, dataset.classes)) == 0:
            answers = _with_ties_settled(answers, scores, dataset.classes)
        else:
            confidences = _scores_of(answers, scores, dataset.classes)
            doubts.append(
                f"In {counted(differing, 'row')} the prediction is not the class with the highest "
                "score. The predictions were used, each with its own score."
            )
    doubts += [note for p in truths if p != answer for note in _disagreement(table, p, truth)]
    tested = np.flatnonzero(dataset.usable & (dataset.test | ~dataset.test.any()))
    if lacking := len(np.setdiff1d(tested, join.positions)):
        doubts.append(f"Left out {counted(lacking, 'sample')} with no prediction.")
    _, firsts = np.unique(join.positions, return_index=True)  # a row may be there twice
    if confidences is not None:
        confidences = confidences[firsts]
    return Predictions(answers[firsts], join.positions[firsts], (*doubts, *notes), confidences)


def _columns_of(answers: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """Each answer's place among the classes, or -1."""
    column_of = {label: column for column, label in enumerate(classes)}
    return np.array([column_of.get(answer, -1) for answer in answers])


def _scores_of(answers: np.ndarray, scores: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    columns = _columns_of(answers, classes)
    return np.where(columns < 0, np.nan, scores[np.arange(len(scores)), columns])


def _not_the_best(answers: np.ndarray, scores: np.ndarray, classes: Sequence[str]) -> int:
    return int(np.sum(_scores_of(answers, scores, classes) != scores.max(1)))


def _with_ties_settled(
    answers: np.ndarray, scores: np.ndarray, classes: Sequence[str]
) -> np.ndarray:
    """Scores that were rounded may tie. The one that was predicted is then put just ahead."""
    columns = _columns_of(answers, classes)
    rows = np.flatnonzero(scores.argmax(1) != columns)
    tied = scores[rows, columns[rows]].astype(np.float32)
    settled = scores.copy()
    settled[rows, columns[rows]] = np.nextafter(tied, np.float32(np.inf))
    return settled


def _taken_from(source: str, table: Table, join: Join) -> str:
    order = "in order" if join.key is None else f"by {table.names[join.key]}"
    return f"Took the predictions from {'; '.join([f'{source}, {order}', *table.passed_over])}."


def samples_of_rows(table: Table, dataset: Dataset, what: str = "predictions") -> Join:
    """A name that both parts have is taken for the tested sample's."""
    numbering = [place for place in table.places if table.names[place].lower() == "imageid"]
    numbering = [place for place in numbering if table.is_numeric(place)]  # as Kaggle counts them
    if dataset.test.any() and len(table) <= dataset.test.sum():
        join = join_by_name(table, np.where(dataset.test, dataset.names, "").tolist(), numbering)
        if join and (join.positions != NO_SAMPLE).all():
            return join
    names = dataset.names.tolist()
    join = join_by_name(table, names, numbering)
    key = join.key if join else file_column(table)
    if key is not None and any(names):
        unknown = table.texts(key)[join.positions == NO_SAMPLE] if join else table.texts(key)
        if len(unknown):
            raise WorkbenchError(f"{dataset.name} has no one sample called {unknown[0]!r}")
    if join:
        return join
    part = part_of_size(len(table), dataset, what)
    if table.has_a_bare_index and counts_the_rows(table, 0):  # any new data frame has that
        return Join(part)
    meant = np.where(np.isin(np.arange(len(dataset)), part), dataset.names, "").tolist()
    join = join_by_key(table, dataset.columns, part) or join_by_numbers_in_names(table, meant)
    return join or join_by_number(table, part)


def _disagreement(table: Table, place: int, truth: np.ndarray) -> list[str]:
    given = table.texts(place)
    differs = (given != truth) & (given != "") & (truth != "")
    if not differs.any():
        return []
    text = (
        f"column {table.names[place]} disagrees with the set's labels in {differs.sum():,} of "
        f"{len(table):,} rows, first in line {table.lines[differs.argmax()]}"
    )
    if np.mean(differs & np.isin(given, truth)) > 0.5:
        raise WorkbenchError(f"its {text}; are its rows in another order, or for another set?")
    return [f"The predictions' {text}. The set's labels were used."]


def _strangers(labels: np.ndarray, classes: Sequence[str]) -> tuple[str, ...]:
    """A note on the predictions that are no class. One that is a class misspelt is an error."""
    strangers = sorted(set(labels) - {*classes, ""})
    if not any(labels):
        raise WorkbenchError("all the predictions are blank")
    if classes and not set(labels) & set(classes):
        raise WorkbenchError(f"no prediction ({listed(strangers)}) is a class ({listed(classes)})")
    if strangers and all(label.isdecimal() for label in (*strangers, *classes)):
        for shift in (1, -1):
            if set(labels) == {str(int(label) + shift) for label in classes}:
                raise WorkbenchError(
                    f"its classes are counted from {int(classes[0]) + shift}, "
                    f"and the set's from {classes[0]}"
                )
    spellings = {folded(label): label for label in classes}
    for stranger in strangers:
        if folded(stranger) in spellings:
            raise WorkbenchError(
                f"it predicts {stranger!r}, but the class is {spellings[folded(stranger)]!r}"
            )
    notes = []
    if strangers:
        notes.append(f"Predicted, but no class of the set: {listed(strangers)}.")
    if blank := int(np.sum(labels == "")):
        notes.append(f"Blank predictions count as errors: there are {blank:,}.")
    return tuple(notes)
