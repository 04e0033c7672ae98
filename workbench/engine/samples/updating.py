"""An earlier run, seen against the data set as it is now."""

from dataclasses import replace

import numpy as np

from workbench.core.dataset import ABSENT, Dataset
from workbench.core.decision import UNREAD
from workbench.core.labels import encode_labels
from workbench.core.result import Result


def as_of_now(result: Result, dataset: Dataset) -> Result:
    """Its answers are judged by today's labels. Samples that are gone or excluded are left out."""
    if result.fingerprint == dataset.fingerprint and np.array_equal(result.ids, dataset.ids):
        return replace(result, dataset=dataset)
    position_of = np.append(dataset.positions_of(result.ids), ABSENT)
    is_usable = np.append(dataset.usable, False)
    kept = is_usable[position_of[result.readings["index"]]]
    labels = result.labels
    places = np.tile(np.arange(len(labels)), 2)
    if labels != dataset.classes:
        labels, places = encode_labels(np.array([*result.labels, *dataset.classes]))
    theirs, ours = np.split(places, [len(result.labels)])
    readings = result.readings[kept]
    for name in ("predicted", "runner_up", "ungated", "leaders"):
        readings[name] = np.append(theirs, UNREAD)[readings[name]]
    for name in ("index", "nearest"):
        readings[name] = position_of[readings[name]]
    readings["truth"] = ours[dataset.labels[readings["index"]]]
    scores = None
    if result.scores is not None:
        scores = np.full((len(readings), len(labels)), np.nan, np.float32)
        scores[:, theirs] = result.scores[kept]
    units = np.zeros(len(dataset), np.int64)
    units[readings["index"]] = result.tested_units[kept]
    return replace(
        result,
        readings=readings,
        labels=labels,
        scores=scores,
        ids=dataset.ids,
        units=units,
        groups=None,
        failures={},
        gate_table=None,
        random_accuracy=None,
        cautious_accuracy=None,
        dataset=dataset,
    )
