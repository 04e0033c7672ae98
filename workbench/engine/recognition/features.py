"""Features of many samples: on all cores, cached by block, and with every failure accounted for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.errors import WorkbenchError, describe
from workbench.core.plugin import Arrays, Features, Gate
from workbench.core.progress import portion
from workbench.core.samples import SampleStore
from workbench.core.series import SeriesBatch
from workbench.engine import cache
from workbench.engine.pipelines.stages import Stages

_WORTH_CACHING = 200  # samples in a block
_latest: dict[str, Extracted] = {}  # by what was extracted: spares the disk after an edit

Failures = dict[int, str]  # the reason, by position


class Span(NamedTuple):
    """Where one block's features lie among those of the whole set."""

    key: str
    rows: slice


@dataclass(frozen=True)
class Extracted:
    features: Features  # of the samples that did not fail
    rows: np.ndarray  # each sample's row in `features`, or -1
    failures: Failures
    spans: tuple[Span, ...]

    @property
    def key(self) -> str:
        return cache.key("features of a set", [span.key for span in self.spans])

    def of(self, samples: np.ndarray) -> Features:
        """The features of samples that did not fail, given in ascending order."""
        rows = self.rows[samples]
        unbroken = len(rows) > 0 and rows[-1] - rows[0] + 1 == len(rows)
        if unbroken:
            return self.features[rows[0] : rows[-1] + 1]
        return self.features[rows]


class _Encoder(NamedTuple):
    what: str  # for the progress bar
    encode: Callable[[np.ndarray], Features]
    recipe: object  # all that the features depend on but the samples; None: keep nothing


class _Piece(NamedTuple):
    """The features of one block."""

    features: Features | None  # None if every sample failed
    failures: Failures


def extract_features(stages: Stages, samples: SampleStore, keep: bool = True) -> Extracted:
    """What the representation makes of each sample. Without `keep`, nothing is cached."""
    representation = stages.representation

    def encode(some: np.ndarray) -> Features:
        features = representation.encode_all(stages.kind.normalised(some, stages.normalise))
        if len(features) != len(some):
            raise WorkbenchError(f"{len(features)} feature rows came back for {len(some)} samples")
        if representation.makes == "vector" and not np.isfinite(features).all():
            raise WorkbenchError("Its features hold NaN or infinity")
        return features

    recipe = (stages.normalise.model_dump(), representation.fingerprint()) if keep else None
    return _extract(_Encoder("features", encode, recipe), samples)


def extract_signatures(gate: Gate, samples: SampleStore, keep: bool = True) -> Extracted:
    """Each sample's signature for the gate."""

    def encode(some: np.ndarray) -> np.ndarray:
        return np.asarray(gate.signatures(some), np.int64).reshape(len(some), -1)

    recipe = gate.fingerprint_without(Gate.model_fields) if keep else None
    return _extract(_Encoder(gate.signature_name, encode, recipe), samples)


def surviving(
    work: Callable[[slice], Any], part: slice, failures: Failures
) -> list[tuple[slice, Any]]:
    """Do `work` on a range; where that fails, halve it until the failing items stand alone."""
    try:
        return [(part, work(part))]
    except MemoryError:
        raise
    except Exception as error:  # a plugin's failure is a value to show
        if part.stop - part.start == 1:
            failures[part.start] = describe(error)
            return []
    middle = (part.start + part.stop) // 2
    first = surviving(work, slice(part.start, middle), failures)
    second = surviving(work, slice(middle, part.stop), failures)
    return first + second


def _extract(encoder: _Encoder, samples: SampleStore) -> Extracted:
    keep = encoder.recipe is not None
    keys = [
        cache.key("features", encoder.recipe, block.fingerprint) if keep else ""
        for block in samples.blocks
    ]
    latest = _latest.get(encoder.what) if keep else None
    if latest and [span.key for span in latest.spans] == keys:
        return latest
    pieces = []
    for block, key, start in zip(samples.blocks, keys, samples.starts.tolist()):
        with portion(start, start + len(block), len(samples)):
            pieces.append(_remembered(latest, key) or _piece(encoder, block.samples, key))
    extracted = _assembled(pieces, keys, samples)
    if keep:
        _latest[encoder.what] = extracted
    return extracted


def _remembered(latest: Extracted | None, key: str) -> _Piece | None:
    for span in latest.spans if latest else ():
        if latest and span.key == key:
            return _Piece(latest.features[span.rows], {})
    return None


def _assembled(pieces: Sequence[_Piece], keys: Sequence[str], samples: SampleStore) -> Extracted:
    failures: Failures = {}
    spans = []
    row = 0
    for piece, key, start in zip(pieces, keys, samples.starts.tolist()):
        failures |= {start + position: why for position, why in piece.failures.items()}
        if piece.failures:  # another key, so that the block is never taken as done
            key = cache.key("features with gaps", key, sorted(piece.failures))
        count = 0 if piece.features is None else len(piece.features)
        spans.append(Span(key, slice(row, row + count)))
        row += count
    survived = np.ones(len(samples), bool)
    survived[list(failures)] = False
    rows = np.where(survived, survived.cumsum() - 1, -1)
    found = [piece.features for piece in pieces if piece.features is not None]
    features = _joined(found) if found else np.empty((0, 0))
    return Extracted(features, rows, failures, tuple(spans))


def _piece(encoder: _Encoder, samples: np.ndarray, key: str) -> _Piece:
    """Only features are stored. A sample that failed is tried again each time."""
    if not key or len(samples) < _WORTH_CACHING:
        return _computed(encoder, samples)
    if arrays := cache.stored(key):
        missing = arrays["missing"].tolist()
        again = _computed(encoder, samples[missing])
        if again.features is None:
            failures = {missing[place]: why for place, why in again.failures.items()}
            return _Piece(_features_from(arrays), failures)
    piece = _computed(encoder, samples)
    if piece.features is not None:
        gaps = np.array(sorted(piece.failures), np.int64)
        cache.store(key, _arrays_from(piece.features) | {"missing": gaps})
    return piece


def _computed(encoder: _Encoder, samples: np.ndarray) -> _Piece:
    failures: Failures = {}

    def encode(part: slice) -> list[tuple[slice, Features]]:
        return surviving(lambda some: encoder.encode(samples[some]), part, failures)

    size = min(500, max(16, len(samples) // 16))
    done = parallel_map(encode, chunks(len(samples), size), f"Computing {encoder.what}")
    found = [features for part in done for _, features in part]
    return _Piece(_joined(found) if found else None, dict(sorted(failures.items())))


def _arrays_from(features: Features) -> Arrays:
    return vars(features) if isinstance(features, SeriesBatch) else {"values": features}


def _features_from(arrays: Arrays) -> Features:
    if "offsets" in arrays:
        return SeriesBatch(arrays["values"], arrays["offsets"])
    return arrays["values"]


def _joined(pieces: Sequence[Features]) -> Features:
    if len(pieces) == 1:
        return pieces[0]
    if len({_arrays_from(piece)["values"].shape[1:] for piece in pieces}) > 1:
        raise WorkbenchError("The representation gave features of different shapes")
    if isinstance(pieces[0], SeriesBatch):
        return SeriesBatch.join(pieces)
    return np.concatenate(pieces)
