"""Another model's answers for a data set, from a table or an array."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.labels import label_text
from workbench.core.wording import counted, listed
from workbench.io.datasets.array_files import holds_arrays, read_arrays
from workbench.io.datasets.contents import as_texts
from workbench.io.datasets.joining import NO_SAMPLE, Join, file_column, join_by_name, join_by_number
from workbench.io.files import naming
from workbench.io.sources import entry_of
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import cleaned, plain
from workbench.io.tables.reading import read_table, table_of_frame

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

ClassOrder = str | Sequence[Any] | np.ndarray | None
""""natural", "text", or the classes themselves: in a sequence, or parted by commas."""

_SCORE_PREFIX = re.compile(
    r"(probability|proba|prob|pred|pr|p|score|logit|class|output)[ _.(\[]*(.+?)[)\]]?",
    re.IGNORECASE,
)
_HOW_TO_SAY = "head the one to use `prediction`"


class Predictions(NamedTuple):
    answers: np.ndarray  # a label for each, or [answer, class] scores in the order of the set's
    positions: np.ndarray  # of their samples
    notes: tuple[str, ...] = ()


def predictions_for(dataset: Dataset, source: Any, class_order: ClassOrder = None) -> Predictions:
    """`source` is a file, a data frame or an array."""
    if hasattr(source, "columns"):
        return _from_table(table_of_frame(source), dataset, class_order)
    if not isinstance(source, str | os.PathLike):
        return _from_array(np.asarray(source), dataset, class_order)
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


def _part_of_size(count: int, dataset: Dataset) -> np.ndarray:
    for part in (np.arange(len(dataset)), np.flatnonzero(dataset.test)):
        if len(part) == count > 0:
            return part
    raise WorkbenchError(
        f"there are {count:,} predictions, but {dataset.name} has {len(dataset):,} "
        f"samples, {dataset.test.sum():,} of them in its test part"
    )


def _from_array(array: np.ndarray, dataset: Dataset, class_order: ClassOrder) -> Predictions:
    classes = dataset.classes
    if array.ndim == 2 and array.shape[1] == len(classes) > 1 and array.dtype.kind in "fiub":
        positions = _part_of_size(len(array), dataset)
        return Predictions(_scores(array, _order(class_order, classes), classes), positions)
    if array.ndim not in (1, 2) or array.size != max(array.shape):
        raise WorkbenchError(
            f"predictions of shape {array.shape} are neither labels "
            f"nor scores for {len(classes):,} classes"
        )
    labels = as_texts(array.ravel())
    return Predictions(labels, _part_of_size(len(labels), dataset), _strangers(labels, classes))


def _order(class_order: ClassOrder, classes: Sequence[str]) -> list[str]:
    """The class of each column of scores that have no names."""
    if class_order is None:
        if sorted(classes) != list(classes):
            raise WorkbenchError(
                f"the scores have no names, and could be in natural order ({listed(classes, 3)}) "
                f"or in that of text ({listed(sorted(classes), 3)}), as scikit-learn sorts text. "
                "Head each column with its class, or give --class-order natural or text"
            )
        return list(classes)
    if isinstance(class_order, str):
        usual = {"natural": list(classes), "text": sorted(classes)}
        order = usual.get(class_order) or list(map(cleaned, class_order.split(",")))
    else:
        order = list(map(label_text, np.asarray(class_order).tolist()))
    if sorted(order) != sorted(classes):
        raise WorkbenchError(f"--class-order is natural, text, or each of {listed(classes)} once")
    return order


def _scores(values: np.ndarray, order: Sequence[str], classes: Sequence[str]) -> np.ndarray:
    scores = values.astype(np.float64)
    if np.isnan(scores).any():
        raise WorkbenchError(f"a score is missing in row {np.isnan(scores).any(1).argmax() + 1}")
    column_of = {label: column for column, label in enumerate(order)}
    return scores[:, [column_of[label] for label in classes]]


def _from_table(table: "Table", dataset: Dataset, class_order: ClassOrder) -> Predictions:
    join = _join(table, dataset)
    free = [place for place in table.places if place != join.key and not table.is_nested(place)]
    free = [place for place in free if place not in table.named(*vocabulary.NUMBERINGS)]
    truths = [
        place for place in table.named(*vocabulary.LABELS, *vocabulary.TRUTHS) if place in free
    ]
    others = [place for place in free if place not in truths]
    answer = _named_answer(table, free)
    try:
        scores = _scores_in(table, [p for p in others if p != answer], dataset.classes, class_order)
    except WorkbenchError:
        if answer is None:
            raise
        scores = None  # the labels will do
    if answer is None and scores is None:
        answer = _unnamed_answer(
            table, truths, others, dataset.classes, dataset.texts[join.positions]
        )
    notes = [f"Read the predictions with {phrase}." for phrase in table.passed_over]
    for place in truths:
        if place != answer:
            notes += _disagreement(table, place, dataset.texts[join.positions])
    tested = np.flatnonzero(dataset.usable & (dataset.test | ~dataset.test.any()))
    if lacking := len(np.setdiff1d(tested, join.positions)):
        notes.append(f"{counted(lacking, 'sample')} with no prediction are left out.")
    answers = scores
    if answer is not None:
        labels = table.texts(answer)
        notes += _strangers(labels, dataset.classes)
        if scores is None or (np.array(dataset.classes, object)[scores.argmax(1)] != labels).any():
            answers = labels
    assert answers is not None
    source = "the scores" if answer is None else f"the column {table.names[answer]}"
    order = "in order" if join.key is None else f"by {table.names[join.key]}"
    notes.append(f"Took the predictions from {source}, {order}.")
    _, firsts = np.unique(join.positions, return_index=True)  # a row may be there twice
    return Predictions(answers[firsts], join.positions[firsts], tuple(notes))


def _join(table: "Table", dataset: Dataset) -> Join:
    """A name that both parts have is taken for the tested sample's."""
    if [name.lower() for name in table.names] == ["imageid", "label"] and table.is_numeric(0):
        return join_by_number(table, _part_of_size(len(table), dataset))  # as Kaggle counts them
    if dataset.test.any() and len(table) <= dataset.test.sum():
        join = join_by_name(table, np.where(dataset.test, dataset.names, "").tolist())
        if join and (join.positions != NO_SAMPLE).all():
            return join
    join = join_by_name(table, dataset.names.tolist())
    key = join.key if join else file_column(table)
    if key is not None and (dataset.names != "").any():
        unknown = table.texts(key)[join.positions == NO_SAMPLE] if join else table.texts(key)
        if len(unknown):
            raise WorkbenchError(f"{dataset.name} has no one sample called {unknown[0]!r}")
    return join or join_by_number(table, _part_of_size(len(table), dataset))


def _named_answer(table: "Table", free: Sequence[int]) -> int | None:
    named = [p for p in free if vocabulary.PREDICTION.fullmatch(plain(table.names[p]))]
    named = table.named("prediction") or named
    if len(named) > 1:
        names = listed([table.names[place] for place in named])
        raise WorkbenchError(f"the columns {names} could each be the predictions; {_HOW_TO_SAY}")
    return named[0] if named else None


def _scores_in(
    table: "Table", places: Sequence[int], classes: Sequence[str], class_order: ClassOrder
) -> np.ndarray | None:
    """From a column for each class, by name where they have names."""
    numeric = [place for place in places if table.is_numeric(place)]
    if not table.has_header:
        if len(numeric) != len(classes):
            return None
        return _scores(table.numbers(numeric), _order(class_order, classes), classes)
    numbers = list(map(str, range(len(classes))))
    by_name = _columns_for(table, numeric, classes)
    by_number = _columns_for(table, numeric, numbers)
    # pandas heads columns 0, 1, 2…, whichever classes they are for. An order that is given counts.
    if len(by_name) == len(classes) and not (by_name == by_number and class_order is not None):
        return _scores(table.numbers([by_name[label] for label in classes]), classes, classes)
    if len(by_number) == len(classes):
        values = table.numbers([by_number[number] for number in numbers])
        return _scores(values, _order(class_order, classes), classes)
    if len(by_name) > 1:
        lacking = listed([label for label in classes if label not in by_name])
        raise WorkbenchError(f"it has scores for some classes, but none for {lacking}")
    return None


def _columns_for(table: "Table", places: Sequence[int], classes: Sequence[str]) -> dict[str, int]:
    """Those that are headed `cat` or such as `p_cat`. Case counts only if it tells classes apart."""
    has_cased_classes = len({label.casefold() for label in classes}) < len(classes)
    form = str if has_cased_classes else str.casefold
    bare = {form(table.names[place]): place for place in places}
    matches = {place: _SCORE_PREFIX.fullmatch(table.names[place]) for place in places}
    prefixed = {form(match[2]): place for place, match in matches.items() if match}
    found = [
        {label: place_of[form(label)] for label in classes if form(label) in place_of}
        for place_of in (bare, prefixed)
    ]
    return max(found, key=len)


def _unnamed_answer(
    table: "Table", truths: list[int], others: list[int], classes: Sequence[str], truth: np.ndarray
) -> int:
    """Kaggle calls the predictions `Label`. Beside another column of classes, that is the truth."""
    of_classes = [place for place in others if np.isin(table.texts(place), classes).mean() > 0.5]
    surely_true = table.named(*vocabulary.TRUTHS)
    candidates = [place for place in truths if place not in surely_true]
    if of_classes:
        candidates = [p for p in candidates if np.mean(table.texts(p) == truth) < 1] + of_classes
    elif len(candidates) > 1:
        candidates = [p for p in candidates if np.mean(table.texts(p) == truth) < 1] or candidates[
            :1
        ]
    elif len(others) == 1 and not truths:
        candidates = others
    if len(candidates) != 1:
        names = listed([table.names[place] for place in candidates or table.places])
        raise WorkbenchError(
            f"which of the columns {names} has the predictions? H{_HOW_TO_SAY[1:]}"
        )
    (answer,) = candidates
    unknown = [table.names[place] for place in others if place != answer]
    if unknown and np.array_equal(table.texts(answer), truth) and answer in truths:
        raise WorkbenchError(
            f"its column {table.names[answer]} is the same as the set's labels, and "
            f"no classes are in {listed(unknown)}; {_HOW_TO_SAY}"
        )
    return answer


def _disagreement(table: "Table", place: int, truth: np.ndarray) -> list[str]:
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

    def folded(text: str) -> str:
        return unicodedata.normalize("NFKC", text).casefold().rstrip(".")

    strangers = sorted(set(labels) - {*classes, ""})
    if classes and not set(labels) & set(classes):
        raise WorkbenchError(f"no prediction ({listed(strangers)}) is a class ({listed(classes)})")
    spellings = {folded(label): label for label in classes if len(label) > 1}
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
