"""What a gate learns from the references: which signatures each class shows."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class GateTable:
    admitted: dict[tuple[int, ...], np.ndarray]  # signature -> [class]
    classes: int

    @classmethod
    def learn(
        cls, signatures: np.ndarray, labels: np.ndarray, classes: int, rarest: float
    ) -> "GateTable":
        distinct, counts = cross_table(signatures, labels, classes)
        usual = (counts > 0) & (counts >= np.minimum(rarest * counts.sum(0), counts.max(0)))
        return cls({key: row for key, row in zip(distinct, usual) if row.any()}, classes)

    def allowed(self, signatures: np.ndarray) -> np.ndarray:
        """[query, class]. A signature that no class shows lets them all compete."""
        everyone = np.ones(self.classes, bool)
        return np.array([self.admitted.get(tuple(key), everyone) for key in signatures.tolist()])


def cross_table(
    signatures: np.ndarray, labels: np.ndarray, classes: int
) -> tuple[list[tuple[int, ...]], np.ndarray]:
    """The distinct signatures, and how often each class shows each, as [signature, class]."""
    distinct, inverse = np.unique(signatures, axis=0, return_inverse=True)
    counts = np.zeros((len(distinct), classes), np.int64)
    np.add.at(counts, (inverse.ravel(), labels), 1)
    return [tuple(key) for key in distinct.tolist()], counts
