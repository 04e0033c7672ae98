"""What audits and sweeps find."""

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
