"""What the workbench needs to know about a kind of sample."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from workbench.algorithms.copies import Copies
from workbench.algorithms.normalise import Steps
from workbench.core.dataset import Dataset
from workbench.core.evidence import Thumbnail
from workbench.core.samples import SampleList, stack
from workbench.core.spec import Normalise


class Nudge(NamedTuple):
    """How far the user has pushed a normalised glyph."""

    right: float = 0
    down: float = 0
    slant: float = 0


class Trait(NamedTuple):
    """Something that is measured of every sample of a kind."""

    name: str  # of its column
    words: str  # as in "7s with a stroke under 2 px"
    unit: str = ""
    is_count: bool = False


class Kind(ABC):
    name: ClassVar[str]  # as in `--kind`, and in a representation's `takes`
    plural: ClassVar[str]  # for messages
    default_preset: ClassVar[str]
    best_preset: ClassVar[str]  # for audits and predictions, where accuracy comes first
    has_ink: ClassVar[bool]  # it is a picture: it can be drawn, normalised, gated and scanned
    tight_classes: ClassVar[bool]  # the members of a class can be as alike as copies are
    column_stem: ClassVar[str]  # in a CSV file, its numbers' columns are this and a count
    traits: ClassVar[tuple[Trait, ...]]

    @abstractmethod
    def resembles(self, values: SampleList) -> bool:
        """Whether numbers of no stated kind could be samples of this one."""

    @abstractmethod
    def validated(self, values: SampleList, conventions: Any = None) -> SampleList:
        """A user's numbers in the form in which a data set holds them.

        `conventions` are those of some earlier numbers; by default, these numbers' own.
        """

    @abstractmethod
    def holds(self, dtype: np.dtype) -> bool:
        """Whether validated samples can have this type."""

    @abstractmethod
    def describe(self, shape: tuple[int, ...] | None) -> str:
        """Such as "pictures of 28×28". The shape is None if the samples differ in it."""

    @abstractmethod
    def thumbnail(self, sample: np.ndarray) -> Thumbnail:
        """For galleries, on screen and on paper."""

    @abstractmethod
    def measured(self, samples: np.ndarray) -> np.ndarray:
        """[sample, trait], of samples that share a shape."""

    @abstractmethod
    def table_rows(self, samples: np.ndarray) -> np.ndarray:
        """The samples in a form that fits one CSV row each."""

    @abstractmethod
    def is_plain_in_rows(self, samples: np.ndarray) -> bool:
        """Whether their numbers alone, a row each, would be read back as these samples."""

    @abstractmethod
    def copies(self, samples: np.ndarray) -> Copies:
        """Pairs of samples that are copies of one another."""

    @abstractmethod
    def copies_among(self, samples: np.ndarray, queries: np.ndarray, among: np.ndarray) -> Copies:
        """For each query that has one, a sample of `among` that it is a copy of."""

    def conventions(self, values: SampleList) -> Any:
        """Whatever `validated` learns from the numbers as a whole, such as their scale."""
        return None

    def suited(self, settings: Normalise, dataset: Dataset) -> Normalise:
        """The settings, with whatever they leave to the data set filled in."""
        return settings

    def normalised(self, samples: np.ndarray, settings: Normalise) -> np.ndarray:
        """What a representation is given."""
        return samples

    def normalisation_steps(self, sample: np.ndarray, settings: Normalise, nudge: Nudge) -> Steps:
        """The pictures on the way to `normalised` for one sample, if there are any."""
        return []

    def packed(self, samples: np.ndarray) -> dict[str, np.ndarray]:
        """As plain arrays. Samples of unequal sizes are laid end to end, with their two `shapes`."""
        if samples.dtype != object:
            return {"samples": samples}
        flat = [sample.ravel() for sample in samples] or [np.empty(0, np.uint8)]
        shapes = np.array([sample.shape for sample in samples], np.int64)
        return {"samples": np.concatenate(flat), "shapes": shapes.reshape(-1, 2)}

    def unpacked(self, arrays: Mapping[str, np.ndarray]) -> np.ndarray:
        """The reverse of `packed`. It raises ValueError for arrays that cannot be right."""
        samples = arrays["samples"]
        if samples.size and not self.holds(samples.dtype):
            raise ValueError(f"{self.plural} of type {samples.dtype}")
        if "shapes" not in arrays:
            if samples.ndim != 3:
                raise ValueError(f"{self.plural} of shape {samples.shape}")
            return samples
        shapes = arrays["shapes"]
        pieces = np.split(samples, shapes.prod(1).cumsum())
        return stack([piece.reshape(shape) for piece, shape in zip(pieces, shapes)])
