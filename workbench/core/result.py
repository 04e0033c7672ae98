"""What an evaluation found."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.evidence import Table
from workbench.core.spec import PipelineSpec, Protocol

UNREAD = -1
SplitKind = Literal["given", "random", "grouped"]

READING = np.dtype(
    [
        ("index", np.int64),  # in the data set
        ("truth", np.int64),
        ("predicted", np.int64),  # UNREAD where a stage failed or no class had a finite score
        ("runner_up", np.int64),
        ("margin", np.float64),  # the lead over the runner-up, from 0 (a tie) to 1
        ("cost", np.float64),  # distance to the winner's nearest reference, or NaN
        ("nearest", np.int64),  # that reference, or -1
        ("ungated", np.int64),  # what would have been predicted without the gate
    ]
)


def blank_readings(count: int) -> np.ndarray:
    return np.full(count, np.array((-1, -1, UNREAD, UNREAD, 0, np.nan, -1, UNREAD), READING))


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """`readings` has a READING for each tested sample. Classes are indices into `labels`."""

    readings: np.ndarray
    labels: tuple[str, ...]
    split: SplitKind
    spec: PipelineSpec | None  # None: the predictions were made elsewhere
    protocol: Protocol
    data_name: str
    fingerprint: str
    failures: dict[int, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    gate_table: Table | None = None
    groups: np.ndarray | None = None  # a number for each sample of the set, if any were grouped
    random_accuracy: float | None = None  # what a split that ignores those groups would claim
    seconds: float = 0.0
    dataset: Dataset | None = None

    @property
    def count(self) -> int:
        return len(self.readings)

    @property
    def correct(self) -> np.ndarray:
        return self.readings["truth"] == self.readings["predicted"]

    @property
    def accuracy(self) -> float:
        return float(self.correct.mean()) if self.count else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95 % interval."""
        return wilson_interval(self.accuracy, self.count)

    @property
    def errors(self) -> np.ndarray:
        """Indices, in the data set, of the samples that were not read right."""
        return self.readings["index"][~self.correct]

    @property
    def predictions(self) -> np.ndarray:
        """As text; empty for a sample that was not read."""
        return np.array([*self.labels, ""])[self.readings["predicted"]]

    @cached_property
    def counts(self) -> np.ndarray:
        """The confusion matrix with one more column, for the samples that were not read."""
        size = len(self.labels)
        cells = self.readings["truth"] * (size + 1) + self.readings["predicted"] % (size + 1)
        return np.bincount(cells, minlength=size * (size + 1)).reshape(size, size + 1)

    @property
    def confusion(self) -> np.ndarray:
        """Rows are true labels."""
        return self.counts[:, :-1]

    @property
    def precision(self) -> list[float | None]:
        return _shares(self.confusion.diagonal(), self.confusion.sum(0))

    @property
    def recall(self) -> list[float | None]:
        return _shares(self.confusion.diagonal(), self.counts.sum(1))

    @property
    def gate_effect(self) -> tuple[int, int]:
        """How many errors the gate caused, and how many it prevented."""
        right_without = self.readings["ungated"] == self.readings["truth"]
        return int((right_without & ~self.correct).sum()), int(
            (~right_without & self.correct).sum()
        )

    @cached_property
    def group_lists(self) -> list[list[int]]:
        """What was kept together; or under a given split, test samples with their near-copies."""
        return [] if self.groups is None else as_lists(self.groups)

    def rejection_curve(self, steps: int = 400) -> tuple[np.ndarray, np.ndarray]:
        """The share rejected, least margin first, and the accuracy of the rest."""
        right = self.correct[np.lexsort((self.readings["cost"], -self.readings["margin"]))].cumsum()
        kept = np.unique(np.linspace(max(1, self.count // 2), self.count, steps).astype(int))[::-1]
        return 1 - kept / self.count, right[kept - 1] / kept

    def troublemakers(self) -> tuple[np.ndarray, np.ndarray]:
        """The references that were nearest in an error, and how often, the worst first."""
        nearest = self.readings["nearest"][~self.correct]
        references, counts = np.unique(nearest[nearest >= 0], return_counts=True)
        order = np.argsort(-counts, kind="stable")
        return references[order], counts[order]

    def cell(self, truth: int, predicted: int) -> np.ndarray:
        """The readings behind one cell of `counts`."""
        column = self.readings["predicted"] % (len(self.labels) + 1)
        return self.readings[(self.readings["truth"] == truth) & (column == predicted)]

    def first(self, count: int) -> "Result":
        return replace(self, readings=self.readings[:count].copy())

    def to_json(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "count": self.count,
            "labels": list(self.labels),
            "confusion": self.confusion.tolist(),
            "split": self.split,
            "random_accuracy": self.random_accuracy,
            "groups": self.group_lists,
            "interval": list(self.interval),
            "precision": self.precision,
            "recall": self.recall,
            "failures": [{"index": k, "reason": why} for k, why in sorted(self.failures.items())],
            "notes": list(self.notes),
            "pipeline": self.spec and self.spec.plain(),
            "protocol": self.protocol.model_dump(),
            "fingerprint": self.fingerprint,
            "seconds": self.seconds,
            "gate": self.gate_table
            and {
                "caused": self.gate_effect[0],
                "prevented": self.gate_effect[1],
                "columns": self.gate_table.columns,
                "rows": self.gate_table.rows,
            },
        }

    def __repr__(self) -> str:
        return (
            f"Result({self.accuracy:.2%} of {self.count:,} in {self.data_name}, {self.split} split)"
        )


def as_lists(groups: np.ndarray) -> list[list[int]]:
    """The groups that have several members, the largest first."""
    order = np.argsort(groups, kind="stable")
    order = order[np.bincount(groups)[groups[order]] > 1]
    lists = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1) if len(order) else []
    return sorted(
        (members.tolist() for members in lists), key=lambda members: (-len(members), members[0])
    )


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    if not count:
        return 0.0, 1.0
    pull = 1.959964**2 / count
    centre, half = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max(0.0, (centre - half) / (1 + pull)), min(1.0, (centre + half) / (1 + pull))


def _shares(parts: np.ndarray, wholes: np.ndarray) -> list[float | None]:
    return [float(part / whole) if whole else None for part, whole in zip(parts, wholes)]
