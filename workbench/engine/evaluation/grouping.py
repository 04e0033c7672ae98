"""What belongs together, and so must stay in one fold."""

import re

import numpy as np

from workbench.algorithms.copies import copies_among, copy_groups, linked, series_groups
from workbench.core.dataset import Dataset, digest, stack
from workbench.core.errors import WorkbenchError
from workbench.core.plugin import Arrays
from workbench.engine import cache
from workbench.engine.pipelines.registry import shared_code_version

_LARGEST_SHARE = 0.75  # of a set that one group may be


def find_groups(dataset: Dataset, rule: str) -> np.ndarray:
    """A number for each sample, shared by those that must stay together."""
    if rule == "none":
        return np.arange(len(dataset))
    if rule != "auto":
        return _numbered(_matched(dataset, rule))
    known, everyone = known_groups(dataset), np.arange(len(dataset))
    copies = duplicates_of(dataset)
    both = linked(len(dataset), np.tile(everyone, 2), np.concatenate([known, _firsts(copies)]))
    chained = np.bincount(both).max() > _LARGEST_SHARE * len(dataset) and (known != everyone).any()
    return known if chained else both


def known_groups(dataset: Dataset) -> np.ndarray:
    """Fonts, pages or writers; none if leaving one out would leave too little to learn from."""
    known = _numbered(dataset.groups)
    pairs = np.unique((dataset.labels * len(dataset) + known)[dataset.usable])
    sources = np.unique(pairs // max(len(dataset), 1), return_counts=True)[1]
    lopsided = (
        np.bincount(known[dataset.usable], minlength=1).max()
        > _LARGEST_SHARE * dataset.usable.sum()
    )
    return (
        known
        if np.sum(sources > 1) > len(sources) / 2 and not lopsided
        else np.arange(len(dataset))
    )


def duplicates_of(dataset: Dataset) -> np.ndarray:
    """A number for each sample, shared by copies. Only the samples' content is looked at."""
    if dataset.kind == "series":
        return series_groups(dataset.samples)
    samples = stack(dataset.samples)
    return cache.cached(
        digest("copies", shared_code_version(), samples), lambda: {"groups": copy_groups(samples)}
    )["groups"]


def leaks_of(dataset: Dataset) -> np.ndarray:
    """[pair, (a sample of the test part, a reference that it is a copy of)]"""
    tested, references = (
        np.flatnonzero(dataset.usable & part) for part in (dataset.test, ~dataset.test)
    )
    if dataset.kind == "series":
        groups = series_groups(dataset.samples)
        original = np.full(len(dataset), -1)
        original[groups[references]] = references
        pairs = np.stack([tested, original[groups[tested]]], 1)
        return pairs[pairs[:, 1] >= 0]
    samples = stack(dataset.samples)

    def compute() -> Arrays:
        return {"pairs": copies_among(samples, tested, references)}

    return cache.cached(
        digest("leaks", shared_code_version(), samples, tested, references), compute
    )["pairs"]


def _firsts(keys: np.ndarray) -> np.ndarray:
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first[inverse]


def _numbered(names: np.ndarray) -> np.ndarray:
    return np.where(names == "", np.arange(len(names)), _firsts(names))


def _matched(dataset: Dataset, rule: str) -> np.ndarray:
    """The text that the expression (or its groups) matches in each file's name, or else in its path."""
    try:
        pattern = re.compile(rule)
    except re.error as error:
        raise WorkbenchError(
            f"--groups {rule!r} is not auto, none or a regular expression: {error}"
        ) from None
    keys = []
    for name in dataset.names.tolist():
        file = name.rpartition("/")[2]
        match = (None if "/" in rule else pattern.search(file)) or pattern.search(name)
        keys.append(repr(match.groups() or match[0]) if match else "")
    if not any(keys):
        example = f"; one is {dataset.names[0]}" if dataset.names[0] else ": it has none"
        raise WorkbenchError(f"--groups {rule!r} matches no file name in {dataset.name}{example}")
    return np.array(keys)
