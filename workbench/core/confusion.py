"""A confusion matrix as a list of its cells, so that thousands of classes cost little."""

from typing import NamedTuple

import numpy as np

_PAIRS_THAT_ORDER = 5000  # the strongest; weaker ones hardly move a block


class Cells(NamedTuple):
    """The cells that are not empty. `reads` is one past the classes for what was not read."""

    truths: np.ndarray
    reads: np.ndarray
    counts: np.ndarray

    @classmethod
    def counted(
        cls, truths: np.ndarray, reads: np.ndarray, weights: np.ndarray | None = None
    ) -> Cells:
        """From a true class and a read one for each sample."""
        width = int(reads.max(initial=0)) + 1
        keys, places = np.unique(truths * width + reads, return_inverse=True)
        counts = np.bincount(places, weights, len(keys)).astype(np.int64)
        return cls(keys // width, keys % width, counts).where(counts != 0)

    def where(self, which: np.ndarray) -> Cells:
        return Cells(self.truths[which], self.reads[which], self.counts[which])

    def confused(self) -> Cells:
        """Those off the diagonal, the fullest first."""
        wrong = self.where(self.truths != self.reads)
        return wrong.where(np.argsort(-wrong.counts, kind="stable"))

    def count_at(self, truth: int, read: int) -> int:
        return int(self.counts[(self.truths == truth) & (self.reads == read)].sum())

    def dense(self, rows: int, columns: int) -> np.ndarray:
        matrix = np.zeros((rows, columns), np.int64)
        matrix[self.truths, self.reads] = self.counts
        return matrix


def block_order(cells: Cells, classes: int) -> np.ndarray:
    """The classes in an order that keeps confusable ones together, the largest block first.

    Blocks are joined by their strongest confusion first, as in single linkage.
    """
    wrong = cells.where(cells.reads < classes)
    lower = np.minimum(wrong.truths, wrong.reads)
    higher = np.maximum(wrong.truths, wrong.reads)
    pairs = Cells.counted(lower, higher, wrong.counts).confused()
    block_of = [[label] for label in range(classes)]
    strongest = slice(_PAIRS_THAT_ORDER)
    for first, second in zip(pairs.truths[strongest].tolist(), pairs.reads[strongest].tolist()):
        smaller, larger = sorted((block_of[first], block_of[second]), key=len)
        if smaller is not larger:
            larger += smaller
            for label in smaller:
                block_of[label] = larger
    blocks = {block[0]: block for block in block_of}
    ordered = sorted(blocks.values(), key=len, reverse=True)
    return np.array([label for block in ordered for label in block], np.int64)
