"""The measured traits of a data set's samples, kept block by block."""

from functools import partial

import numpy as np

from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.dataset import Dataset
from workbench.core.progress import portion
from workbench.core.samples import Block
from workbench.engine import cache
from workbench.kinds import Kind, kind_named

_WORTH_CACHING = 1000
_AT_ONCE = 500
_latest: cache.Latest[np.ndarray] = cache.Latest(2)


def traits_of(dataset: Dataset) -> np.ndarray:
    """[sample, trait], in the order of its kind's `traits`."""
    kind = kind_named(dataset.kind)
    store = dataset.store

    def measure() -> np.ndarray:
        found = [np.empty((0, len(kind.traits)))]
        for block, start in zip(store.blocks, store.starts.tolist()):
            with portion(start, start + len(block), len(store)):
                found.append(_of_block(kind, block))
        return np.concatenate(found)

    return _latest.get(cache.key("traits", kind.name, store.fingerprint), measure)


def _of_block(kind: Kind, block: Block) -> np.ndarray:
    def measure() -> dict[str, np.ndarray]:
        parts = [block.samples[part] for part in chunks(len(block), _AT_ONCE)]
        found = parallel_map(partial(_of_samples, kind), parts, "Measuring the samples")
        return {"traits": np.concatenate([np.empty((0, len(kind.traits))), *found])}

    if len(block) < _WORTH_CACHING:
        return measure()["traits"]
    return cache.cached(cache.key("traits", kind.name, block.fingerprint), measure)["traits"]


def _of_samples(kind: Kind, samples: np.ndarray) -> np.ndarray:
    if samples.dtype != object:
        return kind.measured(samples)
    return np.concatenate([kind.measured(sample[None]) for sample in samples])
