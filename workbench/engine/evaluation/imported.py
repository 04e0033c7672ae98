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


def imported_result(
    dataset: Dataset, predictions: Any, positions: np.ndarray | None = None
) -> Result:
    """`predictions` are labels, or a score for each class, for those samples (by default all)."""
    if positions is None:
        positions = np.arange(len(dataset))
    predictions = np.asarray(predictions)
    classes = dataset.classes
    if len(classes) > 1 and predictions.shape == (len(positions), len(classes)):
        decision = Decision(Scores(predictions), np.ones(predictions.shape, bool))
        labels = classes
        readings = readings_of(decision, np.arange(len(classes)), np.empty(0, np.int64))
    else:
        labels, readings = _bare_readings(dataset, predictions, len(positions))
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
        units=units_of(dataset, readings["index"]),
        dataset=dataset,
    )


def _bare_readings(
    dataset: Dataset, predictions: np.ndarray, count: int
) -> tuple[tuple[str, ...], np.ndarray]:
    """The set's classes with any others that were predicted, and the readings among them."""
    if predictions.shape not in ((count,), (count, 1)):
        message = f"There are {count:,} samples, but predictions of shape {predictions.shape}"
        raise WorkbenchError(message)
    names, codes = encode_labels(predictions.ravel())
    if dataset.classes and not set(names) & set(dataset.classes):
        raise WorkbenchError(
            f"No prediction ({', '.join(names[:5])}…) is one "
            f"of the classes ({', '.join(dataset.classes[:5])}…)"
        )
    labels, places = encode_labels(np.array([*names, *dataset.classes]))
    readings = blank_readings(count)
    readings["predicted"] = np.append(places[: len(names)], UNREAD)[codes]
    readings["ungated"] = readings["predicted"]
    readings["margin"] = np.nan  # a bare label says nothing of how sure the model was
    return labels, readings
