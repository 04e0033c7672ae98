"""The predictions of a model trained elsewhere, as a result."""

from typing import Any

import numpy as np

from workbench.core.dataset import Dataset, encode_labels
from workbench.core.errors import WorkbenchError
from workbench.core.result import Result, blank_readings
from workbench.core.spec import Protocol


def imported_result(
    dataset: Dataset, predictions: Any, indices: np.ndarray | None = None
) -> Result:
    """`predictions` are labels, or a score for each class, for those samples (by default all)."""
    indices = np.arange(len(dataset)) if indices is None else indices
    predictions, margins = np.asarray(predictions), np.zeros(len(indices))
    if predictions.shape == (len(indices), len(dataset.classes)) and len(dataset.classes) > 1:
        second, first = np.sort(predictions.astype(np.float64))[:, -2:].T
        margins = np.nan_to_num(
            (first - second) / np.maximum(np.abs(first) + np.abs(second), 1e-300)
        )
        predictions = np.array(dataset.classes)[predictions.argmax(1)]
    if predictions.shape not in ((len(indices),), (len(indices), 1)):
        raise WorkbenchError(
            f"There are {len(indices):,} samples, but predictions of shape {predictions.shape}"
        )
    names, codes = encode_labels(predictions.ravel())
    if dataset.classes and not set(names) & set(dataset.classes):
        raise WorkbenchError(
            f"No prediction ({', '.join(names[:5])}…) is one "
            f"of the classes ({', '.join(dataset.classes[:5])}…)"
        )
    labels, codes = encode_labels(
        np.concatenate([dataset.texts[indices], np.array([*names, ""])[codes]])
    )
    readings = blank_readings(len(indices))
    readings["index"], readings["margin"] = indices, margins
    readings["truth"], readings["predicted"] = codes.reshape(2, -1)
    readings["ungated"] = readings["predicted"]
    readings = np.sort(readings[dataset.usable[indices]], order="index")
    if not len(readings):
        raise WorkbenchError("None of these samples has a label to compare its prediction with")
    return Result(
        readings,
        labels,
        "given",
        None,
        Protocol(),
        dataset.name,
        dataset.fingerprint,
        dataset=dataset,
    )
