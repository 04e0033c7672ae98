"""The nearest of a few average series of each class."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from workbench.algorithms.dtw import DtwOptions, dtw_cluster, warp_distances
from workbench.algorithms.dtw.averaging import as_drawn_like, barycentre
from workbench.algorithms.sampling import draw_per_class
from workbench.plugin import (
    Arrays,
    Classifier,
    Evidence,
    FeatureKind,
    Model,
    Queries,
    Question,
    References,
    Scores,
    SeriesBatch,
    align,
    parameter,
    report,
)

_MOST_AVERAGED = 300  # references of a class


class Barycentres(DtwOptions, Classifier):
    """Each class's average under the warping is its template."""

    name = "barycentres"
    takes: ClassVar[FeatureKind] = "series"

    templates: int = parameter(1, "Averages for each class, found by k-means.", 1, 100)

    def fit(self, references: References) -> BarycentreModel:
        arrays = references.cached("barycentres", lambda: self._averaged(references))
        return BarycentreModel(self, references.classes, arrays)

    def _averaged(self, references: References) -> Arrays:
        everyone = np.arange(len(references.labels))
        drawn = draw_per_class(everyone, references.labels, _MOST_AVERAGED, references.seed)
        centres = []
        owners = []
        for label in range(len(references.classes)):
            report("Averaging the classes", label, len(references.classes))
            members = references.features[drawn[references.labels[drawn] == label]]
            count = min(self.templates, len(members))
            if count == 1:
                centres.append(barycentre(members, self)[0])
            else:
                centres += list(
                    dtw_cluster(members, count, references.seed, **self.in_force()).centres
                )
            owners += [label] * count
        return vars(SeriesBatch.of(centres)) | {"owners": np.array(owners)}


class BarycentreModel(Model):
    def __init__(self, options: DtwOptions, classes: tuple[str, ...], arrays: Arrays) -> None:
        self.options = options
        self.classes = classes
        self.centres = SeriesBatch(arrays["values"], arrays["offsets"])
        self.owners = arrays["owners"]

    def _distances(self, queries: SeriesBatch) -> np.ndarray:
        options = self.options
        return warp_distances(options.prepared(queries), options.prepared(self.centres), options)

    def score(self, queries: Queries) -> Scores:
        firsts = np.searchsorted(self.owners, np.arange(len(self.classes)))
        nearest = np.minimum.reduceat(self._distances(queries.features), firsts, axis=1)
        return Scores(nearest, "distance to the average", higher_wins=False)

    def explain(self, question: Question) -> Sequence[Evidence]:
        distances = self._distances(question.query.features)[0]
        query = question.glyph.features
        evidence = []
        for label in dict.fromkeys((question.winner, question.rival)):
            best = int(np.where(self.owners == label, distances, np.inf).argmin())
            found = align(query, as_drawn_like(self.centres.one(best), query), self.options)
            evidence.append(replace(found, title=f"Average {self.classes[label]}"))
        return evidence
