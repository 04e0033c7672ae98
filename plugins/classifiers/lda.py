"""Linear discriminant analysis."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from workbench.algorithms.discriminant import fit_discriminants
from workbench.plugin import (
    Arrays,
    Classifier,
    Contributions,
    Evidence,
    FeatureKind,
    Model,
    PictureWall,
    Projection,
    Queries,
    Question,
    References,
    Scores,
    parameter,
)

_SCATTERED = 1500  # the most references that the projection shows


class Lda(Classifier):
    """Gaussian classes with one shared covariance; the largest posterior wins."""

    name = "lda"
    takes: ClassVar[FeatureKind] = "vector"

    ridge: float = parameter(
        0.1, "Added to the covariance's diagonal, as a share of the mean variance.", 1e-3, 1000
    )

    def fit(self, references: References) -> LdaModel:
        def compute() -> Arrays:
            return fit_discriminants(references.features, references.labels, self.ridge)

        return LdaModel(references, references.cached(f"discriminants {self.ridge}", compute))


class LdaModel(Model):
    """Scores by posterior. `fit` holds the arrays from `fit_discriminants`."""

    def __init__(self, references: References, fit: Arrays) -> None:
        self.references = references
        self.fit = fit

    def score(self, queries: Queries) -> Scores:
        logits = (queries.features - self.fit["centre"]) @ self.fit["weights"] + self.fit["biases"]
        return Scores.from_logits(logits, queries.allowed, "posterior probability")

    @cached_property
    def _scatter(self) -> tuple[np.ndarray, np.ndarray]:
        """A random sample of the references: their indices, and their places in the plane."""
        shuffled = np.random.default_rng(0).permutation(len(self.references.labels))
        some = np.sort(shuffled[:_SCATTERED])
        return some, self._projected(self.references.features[some])

    def _projected(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.fit["centre"]) @ self.fit["axes"]

    def explain(self, question: Question) -> Sequence[Evidence]:
        x = question.query.features[0]
        classes = self.references.classes
        shape = self.references.picture_shape
        some, points = self._scatter
        scatter = Projection(
            points=points,
            labels=self.references.labels[some],
            classes=classes,
            samples=some,
            query=self._projected(x),
        )
        if not shape:
            return [scatter]

        winner, rival = question.winner, question.rival
        weights = self.fit["weights"][:, winner] - self.fit["weights"][:, rival]
        bias = self.fit["biases"][winner] - self.fit["biases"][rival]
        # Measured from midway between the two means, missing ink counts as well as ink.
        middle = self.fit["means"][[winner, rival]].mean(0)
        contributions = Contributions(
            query=x.reshape(shape),
            weights=weights.reshape(shape),
            values=(weights * (x - middle)).reshape(shape),
            bias=float((middle - self.fit["centre"]) @ weights + bias),
            winner=classes[winner],
            rival=classes[rival],
            title="Pixels",
        )
        posteriors = self.score(question.query).values[0]
        means = PictureWall(
            pictures=self.fit["means"].reshape(-1, *shape),
            captions=tuple(f"{name}: {value:.3f}" for name, value in zip(classes, posteriors)),
            caption="Class means, with their posteriors",
            marked=(winner,),
            title="Pixels",
        )
        return [contributions, means, scatter]
