"""What a plugin is, what it is given and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from workbench.core.dataset import SampleKind
from workbench.core.evidence import Barcode, Evidence
from workbench.core.parameters import Parameters, parameter
from workbench.core.series import Series, SeriesBatch

FeatureKind = Literal["vector", "image", "series"]
Features = Any
"""Of many glyphs: float32 [glyph, feature], uint8 [glyph, row, column], or a SeriesBatch."""
Arrays = dict[str, np.ndarray]


def _compute_now(_name: str, compute: Callable[[], Arrays]) -> Arrays:
    return compute()


@dataclass(frozen=True)
class References:
    """What a classifier learns from. Every class has at least one reference."""

    features: Features
    labels: np.ndarray  # indices into `classes`
    classes: tuple[str, ...]
    groups: np.ndarray  # font, page or writer; "" where unknown
    seed: int = 0
    picture_shape: tuple[int, ...] | None = None  # set when the vectors are flattened pictures
    cached: Callable[[str, Callable[[], Arrays]], Arrays] = _compute_now
    """`cached(name, compute)` keeps a slow fit on disk. Put the parameters it uses in the name."""


@dataclass(frozen=True)
class Queries:
    features: Features
    allowed: np.ndarray  # [query, class]: False where a gate shut the class out
    itself: np.ndarray  # the reference that a query is, and must not be matched with; or -1

    def __len__(self) -> int:
        return len(self.allowed)


@dataclass(frozen=True)
class Scores:
    """A value per query and class. Non-finite values never win."""

    values: np.ndarray
    meaning: str = "score"
    higher_wins: bool = True
    costs: np.ndarray | None = None  # distance to each class; breaks ties and gives the margin
    nearest: np.ndarray | None = None  # [query, class]: the reference at that distance, or -1

    @classmethod
    def from_logits(cls, logits: np.ndarray, allowed: np.ndarray, meaning: str) -> "Scores":
        """Probabilities among the allowed classes."""
        logits = np.where(allowed, logits.astype(np.float64), -np.inf)
        behind = logits.max(1, keepdims=True) - logits
        odds = np.exp(-behind)
        return cls(odds / odds.sum(1, keepdims=True), meaning, costs=1 + behind / 4)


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


class Representation(Plugin):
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
    def score(self, queries: Queries) -> Scores: ...

    def explain(self, question: Question) -> Sequence[Evidence]:
        return ()

    def neighbours(self, query: Queries, count: int) -> tuple[np.ndarray, np.ndarray] | None:
        """The nearest allowed references and their distances, if such distances decide."""
        return None


class Classifier(Plugin):
    stage = "classifier"
    takes: ClassVar[FeatureKind]  # one that takes vectors is given images too, flattened to 0..1

    @abstractmethod
    def fit(self, references: References) -> Model: ...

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
        return None


def batch_of(encoded: Sequence[np.ndarray | Series], kind: FeatureKind) -> Features:
    if kind == "series":
        return SeriesBatch.of([one.values if isinstance(one, Series) else one for one in encoded])
    return np.array(encoded, np.uint8 if kind == "image" else np.float32)


def as_vectors(features: np.ndarray) -> np.ndarray:
    if features.ndim == 2:
        return features
    return np.multiply(features.reshape(len(features), -1), np.float32(1 / 255), dtype=np.float32)
