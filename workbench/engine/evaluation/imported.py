"""The predictions of a model trained elsewhere, as a result."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.dataset import Dataset
from workbench.core.decision import UNREAD, Decision, Scores
from workbench.core.errors import WorkbenchError
from workbench.core.labels import encode_labels
from workbench.core.result import PROBABILITY, Result, blank_readings, readings_of
from workbench.core.spec import Protocol
from workbench.engine.evaluation.overlap import units_of
from workbench.engine.evaluation.splits import require_classes
from workbench.engine.samples.tabulator import TABULATOR
from workbench.io.datasets.sides.answer_columns import ClassOrder
from workbench.io.datasets.sides.predictions import Predictions, predictions_for

_SUM_TOLERANCE = 0.03  # probabilities are often saved with few decimals
_SCORES_AT_ONCE = 1_000_000


def scored_predictions(dataset: Dataset, source: Any, class_order: ClassOrder = None) -> Result:
    """`source` is a file, an array or a data frame, for the whole set or for its test part."""
    require_classes(dataset)
    predictions = predictions_for(dataset, source, class_order)
    positions = predictions.positions
    rows = np.flatnonzero(dataset.usable[positions])
    rows = rows[positions[rows].argsort()]
    if not len(rows):
        raise WorkbenchError("None of these samples has a label to compare its prediction with")
    scores = None
    if predictions.answers.ndim == 2:
        labels = dataset.classes
        values, meaning = _understood(predictions.answers[rows])
        readings = _readings_of_scores(values, meaning)
        scores = values.astype(np.float32)
    else:
        labels, readings = _bare_readings(dataset, predictions)
        readings = readings[rows]
        meaning = _meaning_of_confidences(readings["score"])
    place_of = {label: place for place, label in enumerate(labels)}
    places = np.array([place_of[label] for label in dataset.classes])
    readings["index"] = positions[rows]
    readings["truth"] = places[dataset.labels[positions[rows]]]
    return Result(
        readings=readings,
        labels=labels,
        split="given",
        spec=None,
        protocol=Protocol(),
        data_name=dataset.name,
        fingerprint=dataset.fingerprint,
        ids=dataset.ids,
        held_out="the samples that were predicted",
        notes=(*dataset.notes, *predictions.notes),
        units=units_of(dataset, readings["index"]),
        dataset=dataset,
        name=Path(source).stem if isinstance(source, str | os.PathLike) else "",
        meaning=meaning,
        scores=scores,
        tabulator=TABULATOR,
    )


def answer_of(result: Result, row: int) -> Decision:
    """What imported predictions hold for one of their readings, and no more."""
    reading = result.readings[row]
    values = np.full((1, len(result.labels)), np.nan)
    if result.scores is not None:
        decision = _decision_of(result.scores[row : row + 1], result.meaning)
        if decision.predicted[0] == reading["predicted"]:  # unless storing has made a tie
            return decision
    has_a_score = bool(np.isfinite(reading["score"]))
    if reading["predicted"] != UNREAD:
        values[0, reading["predicted"]] = reading["score"] if has_a_score else 1
    meaning = result.meaning if has_a_score else ""
    return Decision(Scores(values, meaning), np.ones(values.shape, bool))


def _understood(values: np.ndarray) -> tuple[np.ndarray, str]:
    """The scores and their meaning. Logarithms of probabilities become those."""
    if np.isin(values, (0, 1)).all():
        return values, "prediction"
    chances = np.exp(values) if values.max() <= 0 else values
    sum_to_one = np.allclose(chances.sum(1), 1, atol=_SUM_TOLERANCE)
    return (chances, PROBABILITY) if sum_to_one and chances.min() >= 0 else (values, "score")


def _decision_of(values: np.ndarray, meaning: str) -> Decision:
    """The margin is a live model's. Scores on no known scale are taken for logits."""
    logits = values
    if meaning == PROBABILITY:
        with np.errstate(divide="ignore"):
            logits = np.log(values)
    return Decision(Scores(values, meaning, logits=logits), np.ones(values.shape, bool))


def _readings_of_scores(values: np.ndarray, meaning: str) -> np.ndarray:
    classes = np.arange(values.shape[1])

    def read(part: slice) -> np.ndarray:
        return readings_of(_decision_of(values[part], meaning), classes, np.empty(0, np.int64))

    parts = chunks(len(values), max(1, _SCORES_AT_ONCE // len(classes)))
    readings = np.concatenate(parallel_map(read, parts, "Ranking the scores"))
    if meaning == "prediction":  # one-hot rows rank nothing behind the winner
        readings["runner_up"] = UNREAD
        readings["margin"] = np.nan
        readings["leaders"][:, 1:] = UNREAD
    return readings


def _bare_readings(dataset: Dataset, given: Predictions) -> tuple[tuple[str, ...], np.ndarray]:
    """The set's classes with any others that were predicted, and the readings among them."""
    names, codes = encode_labels(given.answers)
    labels, places = encode_labels(np.array([*names, *dataset.classes]))
    readings = blank_readings(len(codes))
    readings["predicted"] = np.append(places[: len(names)], UNREAD)[codes]
    readings["ungated"] = readings["predicted"]
    readings["leaders"][:, 0] = readings["predicted"]
    readings["margin"] = np.nan  # a label alone says nothing of the runner-up
    if given.confidences is not None:
        readings["score"] = given.confidences
    return labels, readings


def _meaning_of_confidences(confidences: np.ndarray) -> str:
    known = confidences[~np.isnan(confidences)]
    if not len(known):
        return ""
    return PROBABILITY if known.min() >= 0 and known.max() <= 1 else "score"
