"""Which columns of a table of predictions are the answers, the scores and the truth."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.labels import label_text
from workbench.core.wording import listed
from workbench.io.datasets.arrays import is_one_hot
from workbench.io.datasets.rows.table_columns import is_of_bits
from workbench.io.tables import vocabulary
from workbench.io.tables.cells import cleaned, plain
from workbench.io.tables.headers import bulk_columns

if TYPE_CHECKING:
    from workbench.io.tables.table import Table

ClassOrder = str | Sequence[Any] | np.ndarray | None
""""natural", "text", or the classes themselves: in a sequence, or parted by commas."""

_SCORE_PREFIX = re.compile(
    r"(probability|proba|prob|pred|pr|p|score|logit|class|output)[ _.(\[]*(.+?)[)\]]?",
    re.IGNORECASE,
)
_HOW_TO_SAY = "head the one to use `prediction`"


def order_of(class_order: ClassOrder, classes: Sequence[str]) -> list[str]:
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


def order_note(order: Sequence[str]) -> str:
    return f"The scores have no names, and were taken as {listed(order)}; see --class-order."


def has_named_scores(table: Table, places: Sequence[int], classes: Sequence[str]) -> bool:
    return table.has_header and len(_columns_for(table, places, classes)) == len(classes)


def in_class_order(values: np.ndarray, order: Sequence[str], classes: Sequence[str]) -> np.ndarray:
    scores = values.astype(np.float64)
    if np.isnan(scores).any():
        raise WorkbenchError(f"a score is missing in row {np.isnan(scores).any(1).argmax() + 1}")
    column_of = {label: column for column, label in enumerate(order)}
    return scores[:, [column_of[label] for label in classes]]


def named_answer(table: Table, free: Sequence[int]) -> int | None:
    named = [p for p in free if vocabulary.PREDICTION.fullmatch(plain(table.names[p]))]
    named = table.named("prediction") or named
    if len(named) > 1:
        names = listed([table.names[place] for place in named])
        raise WorkbenchError(f"the columns {names} could each be the predictions; {_HOW_TO_SAY}")
    return named[0] if named else None


def scores_in(
    table: Table, places: Sequence[int], classes: Sequence[str], class_order: ClassOrder
) -> np.ndarray | None:
    """From a column for each class, by name where they have names; or from a column of lists."""
    numeric = [place for place in places if table.is_numeric(place)]
    by_name = _columns_for(table, numeric, classes) if table.has_header else {}
    numbers = [str(number) for number in range(len(classes))]
    # pandas heads columns 0, 1, 2…, whichever classes they are for. An order that is given counts.
    is_overruled = class_order is not None and sorted(classes) == sorted(numbers)
    if len(by_name) == len(classes) and not is_overruled:
        return in_class_order(
            table.numbers([by_name[label] for label in classes]), classes, classes
        )
    values = _nameless_scores(table, places, len(classes))
    if values is not None:
        return in_class_order(values, order_of(class_order, classes), classes)
    if len(by_name) > 1:
        lacking = listed([label for label in classes if label not in by_name])
        raise WorkbenchError(f"it has scores for some classes, but none for {lacking}")
    return None


def confidences_in(
    table: Table, places: Sequence[int], answers: np.ndarray, classes: Sequence[str]
) -> tuple[np.ndarray | None, list[str]]:
    """How sure the model was of each answer, if one column tells; and any note on that."""
    named = [p for p in places if vocabulary.CONFIDENCE.fullmatch(plain(table.names[p]))]
    named = [place for place in table.named("confidence") or named if table.is_of_amounts(place)]
    if len(named) > 1:
        names = listed([table.names[place] for place in named])
        return None, [f"The columns {names} could each be the confidence; head one `confidence`."]
    if not named:
        return None, []
    try:
        values = table.numbers(named)[:, 0].astype(np.float64)
    except WorkbenchError as error:
        return None, [f"The predictions' confidences were not used: {error}."]
    if not np.isfinite(values[answers != ""]).all():
        return None, ["The predictions' confidences were not used, since some are missing."]
    if len(classes) == 2 and _is_chance_of_one(values, answers == classes[0]):
        values = np.maximum(values, 1 - values)
    return values, []


def _is_chance_of_one(values: np.ndarray, is_first: np.ndarray) -> bool:
    """Whether they are the chance of one of two classes, whichever of them was predicted."""
    if not (values.min() >= 0 and values.max() <= 1):
        return False
    decided = values != 0.5
    agree = (values[decided] > 0.5) == is_first[decided]
    return bool(agree.all() or not agree.any())


def _nameless_scores(table: Table, places: Sequence[int], count: int) -> np.ndarray | None:
    for place in filter(table.is_nested, places):
        with suppress(ValueError, TypeError):
            values = np.array(table.cells(place), np.float64)
            if values.shape == (len(table), count):
                return values
    numeric = [place for place in places if table.is_numeric(place)]
    runs = bulk_columns([table.names[place] for place in numeric])
    if not runs or len(runs[0]) != count:
        return None
    values = table.numbers([numeric[k] for k in runs[0]])
    # With two classes, a column of true labels and one of answers are as many as the scores.
    has_labels = any(is_of_bits(table, numeric[k]) for k in runs[0]) and not is_one_hot(values)
    return None if count == 2 and has_labels else values


def _columns_for(table: Table, places: Sequence[int], classes: Sequence[str]) -> dict[str, int]:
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


def unnamed_answer(
    table: Table, truths: list[int], others: list[int], classes: Sequence[str], truth: np.ndarray
) -> int:
    """Kaggle calls the predictions `Label`. Beside another column of classes, that is the truth."""

    def is_of_classes(place: int) -> bool:
        if table.is_nested(place):
            return False
        return float(np.isin(table.texts(place), classes).mean()) > 0.5

    def is_the_truth(place: int) -> bool:
        return np.array_equal(table.texts(place), truth)

    surely_true = table.named(*vocabulary.TRUTHS)
    candidates = [place for place in truths if place not in surely_true]
    candidates += filter(is_of_classes, others)
    if len(others) == 1 and not truths and not table.is_nested(others[0]):
        candidates = others
    if len(candidates) > 1:
        candidates = [place for place in candidates if not is_the_truth(place)] or candidates[-1:]
    if len(candidates) != 1:
        names = listed([table.names[place] for place in candidates or table.places])
        raise WorkbenchError(
            f"it is not clear which of the columns {names} has the predictions; {_HOW_TO_SAY}"
        )
    (answer,) = candidates
    unknown = [
        table.names[place] for place in others if place != answer and not is_of_classes(place)
    ]
    if unknown and is_the_truth(answer):
        raise WorkbenchError(
            f"its column {table.names[answer]} is the same as the set's labels, and "
            f"no classes are in {listed(unknown)}; {_HOW_TO_SAY}"
        )
    return answer
