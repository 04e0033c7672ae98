"""What a plugin is, what it is given and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np

from workbench.core.dataset import SampleKind
from workbench.core.decision import Scores
from workbench.core.evidence import Barcode, Evidence
from workbench.core.fingerprints import (
    code_version,
    digest,
    file_states,
    files_named_by,
    is_plain,
    unique_fingerprint,
)
from workbench.core.parameters import Parameters, parameter
from workbench.core.series import Series, SeriesBatch

FeatureKind = Literal["vector", "image", "series"]
Features = Any
"""Of many glyphs: float32 [glyph, feature], uint8 [glyph, row, column], or a SeriesBatch."""
Arrays = dict[str, np.ndarray]


def _compute_now(_name: str, compute: Callable[[], Arrays]) -> Arrays:
    return compute()


class Pool:
    """The references' features, and work on them that does not depend on their labels.

    The engine gives a subclass that keeps such work when samples are relabelled or added. A name
    must therefore say everything, apart from the features, that the work depends on.
    """

    def __init__(self, features: Features) -> None:
        self.features = features

    def typical(self, count: int) -> Features:
        """Up to `count` samples' features, from all over the set. An edit seldom changes which."""
        return self.features[evenly_spread(len(self.features), count)]

    def learnt(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        """What `compute` makes of `typical` samples alone."""
        return compute()

    def mapped(self, name: str, function: Callable[[Features], np.ndarray]) -> np.ndarray:
        """A row for each reference, from a function that treats each sample by itself."""
        return function(self.features)

    def remembered(self, name: str, compute: Callable[[], Any]) -> Any:
        """What `compute` makes of all the features. It is kept in memory only."""
        return compute()


def evenly_spread(total: int, count: int) -> np.ndarray:
    """Up to `count` positions from 0 to `total` - 1."""
    return np.linspace(0, total - 1, min(total, count)).astype(np.int64)


@dataclass(frozen=True)
class References:
    """What a classifier learns from. If it `learns`, every class has at least one reference."""

    features: Features
    labels: np.ndarray  # indices into `classes`
    classes: tuple[str, ...]
    groups: np.ndarray  # font, page or writer; "" where unknown
    seed: int = 0
    picture_shape: tuple[int, ...] | None = None  # set when the vectors are flattened pictures
    cached: Callable[[str, Callable[[], Arrays]], Arrays] = _compute_now
    """`cached(name, compute)` keeps a slow fit on disk, for these references and parameters."""
    pool: Pool | None = None
    own: np.ndarray | None = None  # which are the user's, if they stand among bundled ones


@dataclass(frozen=True)
class Queries:
    """The samples that a model is asked to read."""

    features: Features
    allowed: np.ndarray  # [query, class]: False where a gate shut the class out
    itself: np.ndarray  # the reference that a query is, and must not be matched with; or -1

    def __len__(self) -> int:
        return len(self.allowed)


@dataclass(frozen=True)
class Glyph:
    """One sample as a pipeline sees it."""

    picture: np.ndarray | None  # normalised; None for a plain series
    features: Any  # a vector, an image or a Series


@dataclass(frozen=True)
class Question:
    """Why `winner` and not `rival` (the true class if that lost, or else the runner-up)?"""

    glyph: Glyph
    query: Queries  # the same glyph, as a batch of one
    winner: int
    rival: int


class Plugin(Parameters):
    """Its docstring and its `parameter` fields are shown to users."""

    name: ClassVar[str]
    stage: ClassVar[str]

    def files_read(self) -> Iterable[Path]:
        """Files or folders that its results depend on. Cached results go when one changes.

        Paths that stand in its parameters or its source are found without this.
        """
        return ()

    def source_fingerprint(self) -> str:
        """Changes with its code and with the files that it reads."""
        named = files_named_by(type(self), [value for _, value in self])
        declared = [Path(path) for path in self.files_read()]
        return digest(code_version(type(self)), file_states([*named, *declared]))

    def fingerprint(self) -> str:
        """Changes with its parameters, its code and the files that it reads."""
        return self.fingerprint_without(())

    def fingerprint_without(self, ignored: Collection[str]) -> str:
        """As `fingerprint`, for work that some of the parameters have no part in."""
        values = {name: value for name, value in self if name not in ignored}
        if not is_plain(values):  # such as a scikit-learn estimator
            return unique_fingerprint()
        return digest(values, self.source_fingerprint())


class Representation(Plugin):
    """Turns a sample into the features that a classifier compares."""

    stage = "representation"
    takes: ClassVar[SampleKind] = "image"
    makes: ClassVar[FeatureKind]

    @abstractmethod
    def encode(self, sample: np.ndarray) -> np.ndarray | Series:
        """Features of one normalised picture (uint8, 255 is ink) or of one series."""

    def encode_all(self, samples: np.ndarray) -> Features:
        """Override only for speed. It is called from several threads at once."""
        return batch_of([self.encode(sample) for sample in samples], self.makes)

    def explain(self, picture: np.ndarray, reference: np.ndarray | None) -> Barcode | None:
        """The barcode that the features were read from, if they were."""
        return None


class Model(ABC):
    """A fitted classifier. It is called from several threads at once."""

    notes: Sequence[str] = ()  # what fitting had to adapt, for the user

    @abstractmethod
    def score(self, queries: Queries) -> Scores:
        """A value for each query and each class of the references."""

    def explain(self, question: Question) -> Sequence[Evidence]:
        """What to show of why one query was read as it was."""
        return ()

    def compare(self, query: Glyph, reference: Glyph) -> Evidence | Sequence[Evidence]:
        """In place of its classifier's, where fitting has decided how glyphs are measured."""
        return ()

    def ruled_out(self, queries: Features) -> np.ndarray | None:
        """For each query, how many references its constraints leave no distance to."""
        return None

    def neighbours(self, query: Queries, count: int) -> tuple[np.ndarray, np.ndarray] | None:
        """The nearest allowed references and their distances, if such distances decide."""
        return None

    def embedded(self, features: Features) -> np.ndarray | None:
        """[glyph, unit]: the vectors of its last hidden layer, if it has one."""
        return None


class Classifier(Plugin):
    """Learns a `Model` from labelled references."""

    stage = "classifier"
    takes: ClassVar[FeatureKind]  # one that takes vectors is given images too, flattened to 0..1
    learns: ClassVar[bool] = True  # False if it was trained elsewhere, and so needs no folds

    @abstractmethod
    def fit(self, references: References) -> Model:
        """A model of these references. The same references and seed must give the same model."""

    def compare(self, query: Glyph, reference: Glyph) -> Evidence | Sequence[Evidence]:
        """How this classifier measures one glyph against another, if it does."""
        return ()


class Gate(Plugin):
    """Lets a class compete only if its references show the query's signature."""

    stage = "gate"
    signature_name: ClassVar[str] = "signature"

    rarest: float = parameter(
        0.002, "A class is admitted only if at least this share of its references agree.", 0, 1
    )
    lift: float | None = parameter(
        1.25,
        "No admitted class fits, and all compete, when the best costs this many times more "
        "than the best of all; none never lifts the gate.",
        1,
        100,
    )

    @abstractmethod
    def signatures(self, pictures: np.ndarray) -> np.ndarray:
        """[picture, number]: a few whole numbers for each picture, given before normalisation."""

    def explain(self, picture: np.ndarray, reference: np.ndarray | None) -> Barcode | None:
        """The barcode that the signature was read from, if it was."""
        return None


def batch_of(encoded: Sequence[np.ndarray | Series], kind: FeatureKind) -> Features:
    """The features of single samples as one batch."""
    if kind == "series":
        return SeriesBatch.of([one.values if isinstance(one, Series) else one for one in encoded])
    return np.array(encoded, np.uint8 if kind == "image" else np.float32)


def as_vectors(features: np.ndarray) -> np.ndarray:
    """Pictures flattened and scaled to 0..1; vectors as they are."""
    if features.ndim == 2:
        return features
    return np.multiply(features.reshape(len(features), -1), np.float32(1 / 255), dtype=np.float32)
