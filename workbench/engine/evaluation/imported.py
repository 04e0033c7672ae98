"""The predictions of a model trained elsewhere, as a result."""

from typing import Any

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.decision import UNREAD, Decision, Scores
from workbench.core.errors import WorkbenchError
from workbench.core.labels import encode_labels
from workbench.core.result import Result, blank_readings, readings_of
from workbench.core.spec import Protocol
from workbench.engine.evaluation.overlap import units_of
from workbench.engine.evaluation.splits import require_classes
from workbench.io.datasets.sides.answer_columns import ClassOrder
from workbench.io.datasets.sides.predictions import predictions_for


def scored_predictions(dataset: Dataset, source: Any, class_order: ClassOrder = None) -> Result:
    """`source` is a file, an array or a data frame, for the whole set or for its test part."""
    require_classes(dataset)
    predictions, positions, notes = predictions_for(dataset, source, class_order)
    classes = dataset.classes
    if predictions.ndim == 2:
        decision = Decision(Scores(predictions), np.ones(predictions.shape, bool))
        labels = classes
        readings = readings_of(decision, np.arange(len(classes)), np.empty(0, np.int64))
    else:
        labels, readings = _bare_readings(dataset, predictions)
    place_of = np.array([*map(labels.index, classes), -1])
    readings["index"] = positions
    readings["truth"] = place_of[dataset.labels[positions]]
    readings = np.sort(readings[dataset.usable[positions]], order="index")
    if not len(readings):
        raise WorkbenchError("None of these samples has a label to compare its prediction with")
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
        notes=(*dataset.notes, *notes),
        units=units_of(dataset, readings["index"]),
        dataset=dataset,
    )


def _bare_readings(dataset: Dataset, predictions: np.ndarray) -> tuple[tuple[str, ...], np.ndarray]:
    """The set's classes with any others that were predicted, and the readings among them."""
    names, codes = encode_labels(predictions)
    labels, places = encode_labels(np.array([*names, *dataset.classes]))
    readings = blank_readings(len(predictions))
    readings["predicted"] = np.append(places[: len(names)], UNREAD)[codes]
    readings["ungated"] = readings["predicted"]
    readings["margin"] = np.nan  # a bare label says nothing of how sure the model was
    return labels, readings
