"""Keeping a classifier's work on the features, so that an edit of the set does not undo it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.core.plugin import Arrays, Features, Pool, evenly_spread
from workbench.engine import cache
from workbench.engine.pipelines.stages import Stages
from workbench.engine.recognition.features import Extracted

WORTH_CACHING = 2000  # references
_STEADY_STEP = 1000  # the typical samples change only once so many have been added
_pools: cache.Latest[Pool] = cache.Latest(2)


def pool_of(
    stages: Stages, extracted: Extracted, members: np.ndarray, candidates: np.ndarray
) -> Pool:
    """`candidates` are the samples that are not held out, whatever their labels or exclusion."""
    source = stages.classifier.source_fingerprint()

    def make() -> Pool:
        if len(members) >= max(WORTH_CACHING, len(candidates) / 2):
            return _BlockPool(stages, extracted, members, candidates, source)
        return _RememberingPool(stages.adapted(extracted.of(members)))

    return _pools.get(cache.key("pool", source, extracted.key, members, candidates), make)


class _RememberingPool(Pool):
    def __init__(self, features: Features) -> None:
        super().__init__(features)
        self._memory: cache.Latest[Any] = cache.Latest(2)

    def remembered(self, name: str, compute: Callable[[], Any]) -> Any:
        return self._memory.get(name, compute)


class _BlockPool(_RememberingPool):
    """For large sets. It keeps rows on disk, block by block."""

    def __init__(
        self,
        stages: Stages,
        extracted: Extracted,
        members: np.ndarray,
        candidates: np.ndarray,
        source: str,
    ) -> None:
        super().__init__(stages.adapted(extracted.of(members)))
        self._adapted = stages.adapted
        self._extracted = extracted
        self._source = source
        self._rows = extracted.rows[members]
        self._steady = candidates[: len(candidates) - len(candidates) % _STEADY_STEP]

    def typical(self, count: int) -> Features:
        positions = self._steady[evenly_spread(len(self._steady), count)]
        return self._adapted(self._extracted.of(positions))

    def learnt(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        last_row = self._extracted.rows[self._steady[-1]]
        blocks = [span.key for span in self._extracted.spans if span.rows.start <= last_row]
        return cache.cached(cache.key("learnt", self._source, name, blocks, self._steady), compute)

    def mapped(self, name: str, function: Callable[[Features], np.ndarray]) -> np.ndarray:
        found = []
        for span in self._extracted.spans:
            inside = (self._rows >= span.rows.start) & (self._rows < span.rows.stop)
            if not inside.any():
                continue
            key = cache.key("mapped", self._source, name, span.key)
            arrays = cache.stored(key)
            if arrays is None:
                arrays = {"rows": function(self._features_of(span.rows, np.flatnonzero(inside)))}
                cache.store(key, arrays)
            found.append(arrays["rows"][self._rows[inside] - span.rows.start])
        return np.concatenate(found)

    def _features_of(self, rows: slice, places: np.ndarray) -> Features:
        """Of a whole block, whose references are at these places."""
        if len(places) == rows.stop - rows.start:  # they have been adapted already
            return self.features[places[0] : places[-1] + 1]
        return self._adapted(self._extracted.features[rows])
