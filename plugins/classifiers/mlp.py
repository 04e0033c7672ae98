"""A small neural network, trained by scikit-learn."""

import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from workbench.plugin import (
    Arrays,
    Classifier,
    Contributions,
    Evidence,
    FeatureKind,
    Model,
    PictureWall,
    Queries,
    Question,
    References,
    Scores,
    parameter,
    report,
)

_BATCH = 200
_LEAST_UPDATES = 600  # a small set is passed over more often


class Mlp(Classifier):
    """A small network with two hidden layers of rectified units, as a yardstick."""

    name = "mlp"
    takes: ClassVar[FeatureKind] = "vector"

    width: int = parameter(16, "Units in each hidden layer.", 2, 1024)
    epochs: int = parameter(30, "Passes over the references.", 1, 500)

    def fit(self, references: References) -> MlpModel:
        name = f"network {self.width} {self.epochs}"
        return MlpModel(references, references.cached(name, lambda: self._train(references)))

    def _train(self, references: References) -> Arrays:
        from sklearn.neural_network import MLPClassifier
        from threadpoolctl import threadpool_limits

        count = len(references.labels)
        classes = np.arange(max(2, len(references.classes)))
        repeats = math.ceil(_LEAST_UPDATES * _BATCH / (count * self.epochs))
        rows = slice(None) if repeats == 1 else np.tile(np.arange(count), repeats)
        vectors = references.features[rows]
        labels = references.labels[rows]
        network = MLPClassifier(
            hidden_layer_sizes=(self.width, self.width),
            alpha=0.02,
            batch_size=min(_BATCH, len(labels)),
            learning_rate_init=0.002,
            random_state=np.random.RandomState(references.seed),
        )
        with threadpool_limits(1, "blas"):  # the matrices are too small to share
            for epoch in range(self.epochs):
                report("Training the network", epoch, self.epochs)
                network.partial_fit(vectors, labels, classes=classes)
        layers = [np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_)]
        if len(classes) == 2:  # scikit-learn gives two classes a single output
            both_outputs = np.hstack([np.zeros_like(layers[-1]), layers[-1]])
            layers[-1] = both_outputs[:, : len(references.classes)]
        return {f"layer {number}": layer for number, layer in enumerate(layers)}


class MlpModel(Model):
    """The trained network. Each layer is a matrix of weights, with the biases as its last row."""

    def __init__(self, references: References, layers: Arrays) -> None:
        self.layers = list(layers.values())
        self.classes = references.classes
        self.shape = references.picture_shape

    def _sums(self, vectors: np.ndarray) -> list[np.ndarray]:
        """Each layer's values before they are rectified. The last are the logits."""
        sums: list[np.ndarray] = []
        for layer in self.layers:
            inputs = np.maximum(sums[-1], 0) if sums else vectors
            sums.append(inputs @ layer[:-1] + layer[-1])
        return sums

    def score(self, queries: Queries) -> Scores:
        return Scores.from_logits(self._sums(queries.features)[-1], queries.allowed, "probability")

    def explain(self, question: Question) -> Sequence[Evidence]:
        if not self.shape:
            return ()
        x = question.query.features[0]
        *hidden, logits = self._sums(x)
        # With the active units fixed the network is linear, so these weights are exact.
        weights = self.layers[-1][:-1, question.winner] - self.layers[-1][:-1, question.rival]
        for layer, sums in zip(self.layers[-2::-1], hidden[::-1]):
            weights = layer[:-1] @ (weights * (sums > 0))
        bias = logits[question.winner] - logits[question.rival] - weights @ x
        contributions = Contributions(
            query=x.reshape(self.shape),
            weights=weights.reshape(self.shape),
            values=(weights * x).reshape(self.shape),
            bias=float(bias),
            winner=self.classes[question.winner],
            rival=self.classes[question.rival],
            title="Pixels",
        )
        units = self.layers[0][:-1].T
        largest = np.maximum(np.abs(units).max(1, keepdims=True), 1e-9)
        first_layer = PictureWall(
            pictures=(units / largest).reshape(-1, *self.shape),
            captions=tuple(f"{max(value, 0):.1f}" for value in hidden[0]),
            caption="First-layer weights, with each unit's output",
            marked=(int(hidden[0].argmax()),),
            signed=True,
            title="Pixels",
        )
        return [contributions, first_layer]
