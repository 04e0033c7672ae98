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

_SCATTERED = 1500


class Lda(Classifier):
    """Gaussian classes with one shared covariance; the largest posterior wins."""

    name = "lda"
    takes: ClassVar[FeatureKind] = "vector"

    ridge: float = parameter(
        0.1, "Added to the covariance's diagonal, as a share of the mean variance.", 1e-3, 1000
    )

    def fit(self, references: References) -> "LdaModel":
        def compute() -> Arrays:
            return fit_discriminants(references.features, references.labels, self.ridge)

        return LdaModel(references, references.cached(f"discriminants {self.ridge}", compute))


class LdaModel(Model):
    def __init__(self, references: References, fit: Arrays) -> None:
        self.references, self.fit = references, fit

    def score(self, queries: Queries) -> Scores:
        logits = (queries.features - self.fit["centre"]) @ self.fit["weights"] + self.fit["biases"]
        return Scores.from_logits(logits, queries.allowed, "posterior")

    @cached_property
    def _scatter(self) -> tuple[np.ndarray, np.ndarray]:
        some = np.sort(
            np.random.default_rng(0).permutation(len(self.references.labels))[:_SCATTERED]
        )
        return some, self._projected(self.references.features[some])

    def _projected(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.fit["centre"]) @ self.fit["axes"]

    def explain(self, question: Question) -> Sequence[Evidence]:
        x, classes, shape = (
            question.query.features[0],
            self.references.classes,
            self.references.picture_shape,
        )
        some, points = self._scatter
        scatter = Projection(
            points, self.references.labels[some], classes, some, self._projected(x)
        )
        if not shape:
            return [scatter]
        pair = [question.winner, question.rival]
        weights = self.fit["weights"][:, pair] @ (1, -1)
        # Measured from midway between the two means, missing ink counts as well as ink.
        middle = self.fit["means"][pair].mean(0)
        bias = (middle - self.fit["centre"]) @ weights + self.fit["biases"][pair] @ (1, -1)
        posteriors = self.score(question.query).values[0]
        return [
            Contributions(
                x.reshape(shape), weights.reshape(shape), (weights * (x - middle)).reshape(shape),
                float(bias), classes[question.winner], classes[question.rival], title="Pixels",
            ),
            PictureWall(
                self.fit["means"].reshape(-1, *shape),
                tuple(f"{name}: {posterior:.3f}" for name, posterior in zip(classes, posteriors)),
                "Class means, with their posteriors",
                (question.winner,),
                title="Pixels",
            ),
            scatter,
        ]  # fmt: skip
