"""Template matching. In formulas, x is the query and m a template."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np

from workbench.plugin import (
    Arrays,
    Classifier,
    Evidence,
    FeatureKind,
    Model,
    PictureWall,
    PixelDifference,
    Queries,
    Question,
    References,
    Scores,
    Table,
    parameter,
    report,
)

_MEANINGS = {
    "distance": "‖x − m‖²",
    "dot": "x·m",
    "cosine": "x·m / ‖m‖",
    "darkness": "gap in total ink",
}


class Template(Classifier):
    """The best match among the classes' mean images."""

    name = "template"
    takes: ClassVar[FeatureKind] = "vector"

    rule: Literal["distance", "dot", "cosine", "darkness"] = parameter(
        "distance",
        "Smallest squared distance, largest dot product or cosine, or nearest total ink.",
    )
    templates: int = parameter(1, "Templates for each class; several are found by k-means.", 1, 256)

    def fit(self, references: References) -> TemplateModel:
        name = f"templates {self.templates}"
        fitted = references.cached(name, lambda: self._means(references))
        return TemplateModel(self.rule, references, fitted["means"], fitted["owners"])

    def _means(self, references: References) -> Arrays:
        per_class = []
        for label in range(len(references.classes)):
            report("Finding templates", label, len(references.classes))
            vectors = references.features[references.labels == label]
            per_class.append(k_means(vectors, self.templates, references.seed))
        means = np.concatenate(per_class)
        if references.picture_shape:
            means = np.round(means * 255) / 255  # a template is a picture: one byte a pixel
        owners = np.repeat(np.arange(len(per_class)), [len(some) for some in per_class])
        return {"means": means.astype(np.float32), "owners": owners}


class TemplateModel(Model):
    """Scores each class by its best template. `owners` has each template's class, in order."""

    def __init__(
        self, rule: str, references: References, means: np.ndarray, owners: np.ndarray
    ) -> None:
        self.rule = rule
        self.means = means.astype(np.float64)
        self.owners = owners
        self.classes = references.classes
        self.shape = references.picture_shape
        self.higher_wins = rule in ("dot", "cosine")
        self.squares = (self.means**2).sum(1)

    def _values(self, vectors: np.ndarray) -> np.ndarray:
        """The rule's value for each vector and template, as [query, template]."""
        if self.rule == "darkness":
            return np.abs(vectors.sum(1, np.float64)[:, None] - self.means.sum(1))
        dots = vectors @ self.means.T
        if self.rule == "distance":
            return np.square(vectors).sum(1, np.float64)[:, None] - 2 * dots + self.squares
        if self.rule == "dot":
            return dots
        return dots / np.sqrt(np.maximum(self.squares, 1e-12))

    def score(self, queries: Queries) -> Scores:
        best = np.maximum if self.higher_wins else np.minimum
        firsts = np.searchsorted(self.owners, np.arange(len(self.classes)))
        values = best.reduceat(self._values(queries.features), firsts, axis=1)
        return Scores(values, _MEANINGS[self.rule], self.higher_wins)

    def explain(self, question: Question) -> Sequence[Evidence]:
        x = question.query.features[0].astype(np.float64)
        values = self._values(question.query.features)[0]
        # Sorted by class and then best first, so that each class begins with its best template.
        order = np.lexsort((-values if self.higher_wins else values, self.owners))
        best = order[np.searchsorted(self.owners[order], np.arange(len(self.classes)))]
        table = self._table(x, best, values, question.winner)
        if not self.shape:
            return [table]
        pictures = self.means[best].reshape(-1, *self.shape)
        captions = tuple(f"{name}: {value:.1f}" for name, value in zip(self.classes, values[best]))
        differences = [
            PixelDifference(
                query=x.reshape(self.shape),
                reference=pictures[label],
                reference_name=f"template {self.classes[label]}",
                title="Pixels",
                illustrates=self.rule != "distance",
            )
            for label in dict.fromkeys((question.winner, question.rival))  # once if they are one
        ]
        wall = PictureWall(
            pictures=pictures,
            captions=captions,
            caption=f"Each class's best template, with its {_MEANINGS[self.rule]}",
            marked=(question.winner,),
            title="Templates",
        )
        return [*differences, wall, table]

    def _table(self, x: np.ndarray, best: np.ndarray, values: np.ndarray, winner: int) -> Table:
        """The terms of the rule for each class's `best` template."""
        dots = self.means[best] @ x
        squares = self.squares[best]
        columns = {
            "‖x‖²": np.full(len(best), x @ x),
            "− 2 x·m": -2 * dots,
            "+ ‖m‖²": squares,
            "= ‖x − m‖²": x @ x - 2 * dots + squares,
        }
        if self.rule == "darkness":
            columns = {"ink of x": np.full(len(best), x.sum()), "ink of m": self.means[best].sum(1)}
        if self.rule != "distance":
            columns[_MEANINGS[self.rule]] = values[best]
        numbers = [column.tolist() for column in columns.values()]
        extreme = "largest" if self.higher_wins else "smallest"
        return Table(
            columns=("Class", *columns),
            rows=tuple(zip(self.classes, *numbers)),
            caption=f"The {extreme} value in the last column wins.",
            marked=(winner,),
            title="Templates",
        )


def k_means(vectors: np.ndarray, count: int, seed: int) -> np.ndarray:
    """The centres of `count` clusters, or the vectors themselves if there are no more of them."""
    if count == 1:
        return vectors.mean(0, np.float64, keepdims=True)
    if len(vectors) <= count:
        return vectors
    from sklearn.cluster import KMeans

    clusters = KMeans(count, init="random", n_init=1, max_iter=20, random_state=seed)
    return clusters.fit(vectors).cluster_centers_
