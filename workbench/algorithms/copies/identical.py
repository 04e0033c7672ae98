"""Samples with exactly the same content.

The searches take one sample of each content, in the order of the contents' hashes. That is why
their results do not depend on the order in which the samples came.
"""

from typing import NamedTuple

import numpy as np
import xxhash

from workbench.algorithms.copies.links import Copies, copies_of
from workbench.algorithms.parallel import chunks
from workbench.core.progress import report


class Distinct(NamedTuple):
    """One sample of each content."""

    positions: np.ndarray  # of each content's first sample, in the order of the hashes
    repeats: Copies  # (that sample, a later one with the same content)


class Sides(NamedTuple):
    """Queries and references, with the exact matches between them set apart."""

    queries: np.ndarray  # positions of those without an identical reference
    references: np.ndarray  # positions, one of each content, in the order of the hashes
    repeats: Copies  # (a query, a reference with the same content)


def distinct_samples(samples: np.ndarray) -> Distinct:
    """Choose one sample of each content, and link the rest to it."""
    everyone = np.arange(len(samples))
    _, positions, contents = np.unique(
        _hashes(samples, everyone), return_index=True, return_inverse=True
    )
    originals = positions[contents]
    pairs = np.column_stack([originals, everyone])
    return Distinct(positions, copies_of(pairs[originals != everyone]))


def distinct_sides(samples: np.ndarray, queries: np.ndarray, among: np.ndarray) -> Sides:
    """Match queries with identical samples of `among`. No sample is its own copy."""
    queries = np.unique(queries).astype(np.int64)
    among = np.unique(among).astype(np.int64)
    known = _hashes(samples, among)
    order = np.argsort(known, kind="stable")
    known = known[order]
    among = among[order]
    references = among[np.unique(known, return_index=True)[1]]
    wanted = _hashes(samples, queries)
    order = np.argsort(wanted, kind="stable")
    wanted = wanted[order]
    queries = queries[order]
    first = np.searchsorted(known, wanted, side="left")
    past_last = np.searchsorted(known, wanted, side="right")
    holders = np.append(among, -1)
    places = np.where(holders[first] == queries, first + 1, first)  # pass over the query itself
    matched = places < past_last
    pairs = np.column_stack([queries[matched], among[places[matched]]])
    return Sides(queries[~matched], references, copies_of(pairs))


def _hashes(samples: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """128 bits for each chosen sample, from its shape and values."""
    hashes = np.empty(len(positions), "S16")
    for part in chunks(len(positions), 4096):
        report("Looking for copies", part.start, len(positions))
        for index in range(part.start, part.stop):
            sample = samples[positions[index]]
            hashes[index] = xxhash.xxh3_128_digest(repr(sample.shape).encode() + sample.tobytes())
    return hashes
