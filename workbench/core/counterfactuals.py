"""A counterfactual is a plugin that suspects one kind of fault, and says how to test for it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from workbench.core.dataset import SampleKind
from workbench.core.plugin import Classifier, Gate, Glyph, Plugin, Representation
from workbench.core.series import Series
from workbench.core.spec import Normalise

Settings = Mapping[str, Any]
"""Such as {"classifier.radius": 4}."""

USUAL = 2.5  # a fit is usual for a class up to this `Case.unusualness`


class Setup(NamedTuple):
    """The pipeline under examination, and how many references it has."""

    takes: SampleKind
    normalise: Normalise
    representation: Representation
    gate: Gate | None
    classifier: Classifier
    references: int


@dataclass(frozen=True)
class Change:
    """One experiment: the sample is read again, with whatever is given here changed.

    If the true class then wins, the cause reads "<fault> <remedy>, it reads as 7."

    Parameters
    ----------
    fault : str
        A sentence, such as "A break in the ink misled it."
    remedy : str
        Such as "With the gap at the top bridged".
    doubt : float
        How far-fetched the change is, from about -5 to 3. It ranks the changes that work.
    sample : ndarray, optional
        What is read in place of the sample. It must then fit the true class at a usual cost.
    features : Series, optional
        The same, for the sample's series.
    settings : mapping
        Changes to the classifier or the gate.
    relabelled : sequence of int
        References that are given the sample's true class.
    """

    fault: str
    remedy: str
    doubt: float = 0
    sample: np.ndarray | None = None
    features: Series | None = None
    settings: Settings = field(default_factory=dict)
    relabelled: Sequence[int] = ()


class Observation(NamedTuple):
    """A cause that the reading shows as it stands. `doubt` ranks it, as for a `Change`."""

    text: str
    doubt: float = 0


class Proposal(NamedTuple):
    """A change that may mend every error of a kind. It is tried on validation samples."""

    settings: Settings
    prunes: bool = False  # references whose neighbours contradict their labels are excluded


class Nearest(NamedTuple):
    """Some references, the nearest first. Classes are places in `Case.classes`."""

    references: np.ndarray
    labels: np.ndarray
    costs: np.ndarray


class Case(ABC):
    """One reading, and what a counterfactual may ask about it."""

    setup: Setup
    sample: np.ndarray
    glyph: Glyph
    classes: tuple[str, ...]
    predicted: int
    truth: int | None  # None unless it was misread

    @abstractmethod
    def unusualness(self, label: int) -> float:
        """How much worse the sample fits a class than its references do, in standard deviations.

        It is NaN for a class with too few references to tell.
        """

    @abstractmethod
    def cost(self, label: int) -> float:
        """The distance to a class. It is NaN if the classifier measures none."""

    @abstractmethod
    def usual_cost(self, label: int, settings: Settings | None = None) -> float:
        """The median of that distance over the class's own references, or NaN."""

    @abstractmethod
    def nearest(
        self, count: int, label: int | None = None, settings: Settings | None = None
    ) -> Nearest:
        """Of one class or of all. There are none unless the classifier goes by references."""

    @abstractmethod
    def costs_of(self, references: np.ndarray, label: int, together: bool) -> np.ndarray:
        """Each of these references' distance to a class, without itself or without them all."""

    @abstractmethod
    def title_of(self, reference: int) -> str:
        """Such as "#123"."""


class Counterfactual(Plugin):
    """Its `name` is the kind of cause that it finds."""

    stage = "counterfactual"

    @abstractmethod
    def applies_to(self, setup: Setup) -> bool:
        """Whether this fault can arise in a pipeline."""

    def changes(self, case: Case) -> Iterable[Change]:
        """The experiments to make. For a right answer, they show what would turn it."""
        return ()

    def observations(self, case: Case) -> Iterable[Observation]:
        """It is asked only about errors, and also about those of imported predictions."""
        return ()

    def proposals(self, setup: Setup) -> Iterable[Proposal]:
        """What to try if some errors have this cause."""
        return ()
