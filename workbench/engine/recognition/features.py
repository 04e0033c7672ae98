"""Features of many samples: on all cores, cached, and with every failure accounted for."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.algorithms.normalise import normalise_all
from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.dataset import digest, stack
from workbench.core.errors import NoInk, WorkbenchError, describe
from workbench.core.plugin import Arrays, Features, Gate
from workbench.core.progress import portion
from workbench.core.series import SeriesBatch
from workbench.engine import cache
from workbench.engine.pipelines.registry import code_version
from workbench.engine.pipelines.stages import Stages

# Entries cover this many samples, so adding a drawing to a set recomputes only its last one.
_ENTRY = 10_000
_WORTH_CACHING = 200
_latest: dict[str, "Extracted"] = {}  # by stage: spares the disk while a classifier is tuned


@dataclass(frozen=True)
class Extracted:
    features: Features  # of the samples that did not fail
    rows: np.ndarray  # each sample's row in `features`, or -1
    failures: dict[int, str]
    key: str = ""

    def of(self, samples: np.ndarray) -> Features:
        """The features of samples that did not fail, given in ascending order."""
        rows = self.rows[samples]
        in_a_run = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
        return self.features[slice(rows[0], rows[-1] + 1) if in_a_run else rows]


def extract_features(stages: Stages, samples: np.ndarray, keep: bool = True) -> Extracted:
    representation = stages.representation

    def encode(some: np.ndarray) -> Features:
        if representation.takes == "image":
            some = normalise_all(some, stages.normalise)
            if not some.any((1, 2)).all():
                raise NoInk
        features = representation.encode_all(some)
        if len(features) != len(some):
            raise WorkbenchError(f"{len(features)} feature rows came back for {len(some)} samples")
        if representation.makes == "vector" and not np.isfinite(features).all():
            raise WorkbenchError("Its features hold NaN or infinity")
        return features

    recipe = (code_version(type(representation)), representation.model_dump(), stages.normalise)
    return _extract("features", encode, samples, recipe if keep else None)


def extract_signatures(gate: Gate, samples: np.ndarray, keep: bool = True) -> Extracted:
    def encode(some: np.ndarray) -> np.ndarray:
        return np.asarray(gate.signatures(some), np.int64).reshape(len(some), -1)

    recipe = (code_version(type(gate)), gate.model_dump(exclude=set(Gate.model_fields)))
    return _extract(gate.signature_name, encode, samples, recipe if keep else None)


def surviving(
    work: Callable[[slice], Any], part: slice, failures: dict[int, str]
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
    halves = (slice(part.start, middle), slice(middle, part.stop))
    return [done for half in halves for done in surviving(work, half, failures)]


def _extract(
    what: str, encode: Callable[[np.ndarray], Features], samples: np.ndarray, recipe: object
) -> Extracted:
    parts = chunks(len(samples), _ENTRY)
    batches = [
        stack(samples[part]) for part in parts
    ]  # one odd size leaves the other entries as they were
    keys = [digest(recipe, batch) if recipe else "" for batch in batches]
    key = digest(keys)
    if recipe and (known := _latest.get(what)) and known.key == key:
        return known
    pieces: list[Features] = []
    failures = {}
    for part, batch, entry in zip(parts, batches, keys):

        def compute(batch: np.ndarray = batch) -> Arrays:
            return _computed(encode, batch, f"Computing {what}")

        with portion(part.start, part.stop, len(samples)):
            worthwhile = recipe and part.stop - part.start >= _WORTH_CACHING
            arrays = cache.cached(entry, compute) if worthwhile else compute()
        failures.update(
            {part.start + k: why for k, why in json.loads(arrays["failures"].tobytes())}
        )
        if "offsets" in arrays:
            pieces.append(SeriesBatch(arrays["values"], arrays["offsets"]))
        elif "values" in arrays:
            pieces.append(arrays["values"])
    survived = np.ones(len(samples), bool)
    survived[list(failures)] = False
    rows = np.where(survived, survived.cumsum() - 1, -1)
    extracted = Extracted(_joined(pieces) if pieces else np.empty((0, 0)), rows, failures, key)
    if recipe:
        _latest[what] = extracted
    return extracted


def _computed(encode: Callable[[np.ndarray], Features], samples: np.ndarray, what: str) -> Arrays:
    failures: dict[int, str] = {}
    done = parallel_map(
        lambda part: surviving(lambda some: encode(samples[some]), part, failures),
        chunks(len(samples), min(500, max(16, len(samples) // 16))),
        what,
    )
    arrays = {"failures": np.frombuffer(json.dumps(sorted(failures.items())).encode(), np.uint8)}
    if pieces := [features for part in done for _, features in part]:
        joined = _joined(pieces)
        arrays |= vars(joined) if isinstance(joined, SeriesBatch) else {"values": joined}
    return arrays


def _joined(pieces: Sequence[Features]) -> Features:
    if len(pieces) == 1:
        return pieces[0]
    series = isinstance(pieces[0], SeriesBatch)
    if len({(piece.values if series else piece).shape[1:] for piece in pieces}) > 1:
        raise WorkbenchError("The representation gave features of different shapes")
    return SeriesBatch.join(pieces) if series else np.concatenate(pieces)
