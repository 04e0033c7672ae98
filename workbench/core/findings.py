"""What audits, slices and sweeps find."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from workbench.core.result import Result


@dataclass(frozen=True)
class Suspect:
    """A sample whose label the others contradict."""

    index: int
    label: str
    suggested: str
    score: float  # from 0 to 1
    neighbours: list[int]  # the nearest references of the suggested class


@dataclass(frozen=True)
class Outlier:
    """A sample that is unlike any other."""

    index: int
    label: str
    score: float  # its distance to the nearest reference, over the usual one in its class


@dataclass(frozen=True, eq=False)
class Audit:
    """What may be wrong with a data set. Samples are named by their positions in it."""

    suspects: list[Suspect]  # the most suspect first
    groups: list[list[int]]  # copies of one another
    outliers: list[Outlier]
    unreadable: dict[int, str]
    notes: tuple[str, ...]
    pipeline: str  # its title
    fingerprint: str  # of the data set
    ids: np.ndarray = field(repr=False)  # of the sample at each position

    def to_json(self) -> dict[str, Any]:
        """What `workbench audit --json` prints."""
        return {
            "suspects": [vars(suspect) for suspect in self.suspects],
            "groups": self.groups,
            "outliers": [vars(outlier) for outlier in self.outliers],
            "unreadable": [{"index": k, "reason": why} for k, why in self.unreadable.items()],
            "notes": list(self.notes),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Slice:
    """Tested samples that a run read much worse than the rest."""

    where: str  # an SQL condition on the sample table
    words: str  # such as "7s with a stroke under 2 px"
    count: int
    accuracy: float
    rest_accuracy: float  # of all the other tested samples
    indices: np.ndarray  # positions in the data set

    @property
    def text(self) -> str:
        ours, theirs = (_share(1 - right) for right in (self.accuracy, self.rest_accuracy))
        return f"{self.words}: {ours} wrong, against {theirs}"

    def to_json(self) -> dict[str, Any]:
        """An entry of what `workbench slices --json` prints."""
        figures = {name: getattr(self, name) for name in ("count", "accuracy", "rest_accuracy")}
        return {"where": self.where, "text": self.text, **figures, "indices": self.indices.tolist()}

    def __repr__(self) -> str:
        return f"Slice({self.text}; {self.count:,} samples where {self.where})"


def _share(share: float) -> str:
    return f"{100 * share:.2g} %" if share < 0.1 else f"{100 * share:.0f} %"


@dataclass(frozen=True)
class Point:
    """One value of a swept parameter, and the evaluation with it."""

    value: Any
    result: Result


@dataclass(frozen=True, eq=False)
class Sweep:
    parameter: str
    pipeline: str  # the title of the one that was varied
    points: tuple[Point, ...]
