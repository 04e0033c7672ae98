"""A data set's samples, kept in blocks.

Features are cached block by block. Adding a sample adds a block and leaves the others as they
were, so nothing is copied or computed again for them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from workbench.core.fingerprints import digest

BLOCK_SIZE = 10_000
_SMALL_BLOCK = 200  # samples that are added one by one share a block up to this size
_STACKED_AT_ONCE = 2048  # stacking holds the GIL, so it is done in pieces

SampleList = Sequence[np.ndarray] | np.ndarray


def stack(samples: SampleList) -> np.ndarray:
    """One array if the samples share a shape, and otherwise an array of arrays."""
    if isinstance(samples, np.ndarray) and samples.dtype != object:
        return np.require(samples, requirements=["C", "W"])
    if len({sample.shape for sample in samples}) != 1:
        return np.fromiter(samples, object, len(samples))
    dtype = np.result_type(*{sample.dtype for sample in samples})
    stacked = np.empty((len(samples), *samples[0].shape), dtype)
    for start in range(0, len(stacked), _STACKED_AT_ONCE):
        part = slice(start, start + _STACKED_AT_ONCE)
        stacked[part] = list(samples[part])
    return stacked


def concatenated(parts: Sequence[np.ndarray]) -> np.ndarray:
    """Several results of `stack` as one."""
    if len(parts) == 1:
        return parts[0]
    shapes = {part.shape[1:] for part in parts}
    if len(shapes) == 1 and parts[0].dtype != object:
        return np.concatenate(parts)
    return stack([sample for part in parts for sample in part])


@dataclass(frozen=True, eq=False)
class Block:
    samples: np.ndarray

    def __len__(self) -> int:
        return len(self.samples)

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.samples)


class SampleStore:
    """An unchanging sequence of samples."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = tuple(blocks)
        self.starts = np.cumsum([0, *map(len, blocks)])  # and, last, the end of the last block

    @classmethod
    def of(cls, samples: SampleList, starts: Sequence[int] | None = None) -> SampleStore:
        whole = stack(samples)
        if starts is None:
            starts = [*range(0, len(whole), BLOCK_SIZE), len(whole)]
        store = cls([Block(stack(whole[start:stop])) for start, stop in pairwise(starts)])
        store.whole = whole
        return store

    def __len__(self) -> int:
        return int(self.starts[-1])

    def __getitem__(self, position: int) -> np.ndarray:
        block = np.searchsorted(self.starts, position, side="right") - 1
        return self.blocks[block].samples[position - self.starts[block]]

    def __reduce__(self) -> tuple[Any, ...]:
        return SampleStore, (self.blocks,)  # `whole` would double what is sent to a cluster

    @cached_property
    def whole(self) -> np.ndarray:
        """All the samples as one array. After an addition, making it copies them."""
        return concatenated([block.samples for block in self.blocks])

    @property
    def shape(self) -> tuple[int, ...] | None:
        """That of each sample; None if they differ."""
        shapes = {block.samples.shape[1:] for block in self.blocks}
        return (shapes.pop() or None) if len(shapes) == 1 else None

    @property
    def fingerprint(self) -> str:
        return digest([block.fingerprint for block in self.blocks])

    def take(self, positions: np.ndarray) -> np.ndarray:
        """The samples at these positions, as one array."""
        if len(self.blocks) == 1:
            return stack(self.blocks[0].samples[positions])
        if np.any(np.diff(positions) < 0):
            return stack([self[position] for position in positions])
        parts = np.split(positions, np.searchsorted(positions, self.starts[1:-1]))
        taken = [
            block.samples[part - start]
            for block, part, start in zip(self.blocks, parts, self.starts)
            if len(part)
        ]
        return stack(concatenated(taken))

    def appended(self, other: SampleStore) -> SampleStore:
        if self.blocks and len(self.blocks[-1]) + len(other) <= _SMALL_BLOCK:
            last = Block(concatenated([self.blocks[-1].samples, other.whole]))
            return SampleStore([*self.blocks[:-1], last])
        return SampleStore([*self.blocks, *other.blocks])

    def refreshed(self) -> SampleStore:
        """With its fingerprints forgotten, for samples that a program may have changed in place."""
        return SampleStore.of(self.whole, self.starts.tolist())
