"""What an evaluation found."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from workbench.core.confusion import Cells
from workbench.core.dataset import Dataset
from workbench.core.decision import UNREAD, Decision
from workbench.core.errors import WorkbenchError
from workbench.core.evidence import Table
from workbench.core.spec import PipelineSpec, Protocol
from workbench.core.statistics import effective_count, wilson_interval

if TYPE_CHECKING:
    import polars as pl

    from workbench.core.causes import Diagnosis

SplitKind = Literal["given", "random", "grouped"]
LEADERS = 5
PROBABILITY = "probability"  # scores whose meaning has this word can be checked for calibration

READING = np.dtype(
    [
        ("index", np.int64),  # the position in the data set, as that was when it was evaluated
        ("truth", np.int64),
        ("predicted", np.int64),  # UNREAD where a stage failed or no class had a finite score
        ("runner_up", np.int64),
        ("margin", np.float64),  # from 0 (a tie) to 1; NaN if there were no scores
        ("cost", np.float64),  # distance to the winner's nearest reference, or NaN
        ("nearest", np.int64),  # that reference's position, or -1
        ("ungated", np.int64),  # what would have been predicted without the gate
        ("score", np.float64),  # the winner's, or NaN
        ("leaders", np.int32, LEADERS),  # the best classes in order; UNREAD where none competed
    ]
)


def blank_readings(count: int) -> np.ndarray:
    blank = (-1, -1, UNREAD, UNREAD, 0, np.nan, -1, UNREAD, np.nan, [UNREAD] * LEADERS)
    return np.full(count, np.array(blank, READING))


def readings_of(decision: Decision, classes: np.ndarray, references: np.ndarray) -> np.ndarray:
    """A decision as READINGs, without index and truth.

    `classes` and `references` give the set's own numbers for those that the model knows.
    """
    class_of = np.append(classes, UNREAD)
    readings = blank_readings(len(decision.allowed))
    readings["predicted"] = class_of[decision.predicted]
    readings["runner_up"] = class_of[decision.runner_up]
    readings["ungated"] = class_of[(decision.ungated or decision).predicted]
    readings["margin"] = decision.margin
    readings["cost"] = decision.cost
    readings["score"] = decision.score
    leaders = decision.leaders(LEADERS)
    readings["leaders"][:, : leaders.shape[1]] = class_of[leaders]
    matched = decision.nearest >= 0
    readings["nearest"][matched] = references[decision.nearest[matched]]
    return readings


class Part(NamedTuple):
    """How well the samples that share a value were read."""

    value: Any
    tested: int
    accuracy: float
    interval: tuple[float, float]

    def to_json(self) -> dict[str, Any]:
        is_infinite = isinstance(self.value, float) and not np.isfinite(self.value)
        value = str(self.value) if is_infinite else self.value
        figures = {"count": self.tested, "accuracy": self.accuracy, "interval": list(self.interval)}
        return {"value": value, **figures}


class Tabulator(NamedTuple):
    """The engine's part in a result's table, since only the engine can measure the samples."""

    rows: Callable[[Result, Diagnosis | None], pl.DataFrame]
    parts: Callable[[Result, str], list[Part]]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """How well a pipeline read a data set. `wb.evaluate` returns one.

    Attributes
    ----------
    accuracy, interval
        The share that was read right, and its 95 % interval.
    confusion, precision, recall
        By class, in the order of `labels`.
    errors, predictions
        The positions of the misread samples; and what each tested sample was read as.
    table : polars.DataFrame
        A row for each tested sample, with its columns, its traits and what it was read as.
    confused : list of (truth, predicted, count)
        The errors by pair of classes, the commonest first.
    top_k : list of float
        How often the true class was the best, among the best two, and so on up to five.
    readings : structured ndarray
        A row for each tested sample. Its classes are places in `labels`.
    split : {"given", "random", "grouped"}
        How the tested samples were chosen. `held_out` says it in words.
    failures : dict
        Why each sample that could not be read was not, by position.
    notes : tuple of str
        What to know before trusting the figure.
    """

    readings: np.ndarray
    labels: tuple[str, ...]
    split: SplitKind
    spec: PipelineSpec | None  # None: the predictions were made elsewhere
    protocol: Protocol
    data_name: str
    fingerprint: str  # of the data set
    ids: np.ndarray  # of the sample at each position of the data set
    held_out: str = ""
    plugins: str = ""  # the fingerprint of any plugins of the user's
    failures: dict[int, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    gate_table: Table | None = None
    groups: np.ndarray | None = None  # by position: what was kept together, or found to be copies
    units: np.ndarray | None = None  # by position: what counts once in an interval or a test
    random_accuracy: float | None = None  # what a split that ignores the groups would claim
    cautious_accuracy: float | None = None  # with possible copies kept together as well
    seconds: float = 0.0
    dataset: Dataset | None = None
    name: str = ""  # of predictions that were made elsewhere
    meaning: str = ""  # of the readings' scores, such as "probability"
    scores: np.ndarray | None = None  # [reading, label], if they came with such predictions
    tabulator: Tabulator | None = None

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
    def accuracy_range(self) -> tuple[float, float] | None:
        """Where the accuracy lies, for a set whose copies cannot be told from look-alikes."""
        if self.cautious_accuracy is None:
            return None
        low, high = sorted((self.cautious_accuracy, self.accuracy))
        return low, high

    @property
    def tested_units(self) -> np.ndarray:
        """A number for each reading, shared by those that are not independent."""
        positions = self.readings["index"]
        return positions if self.units is None else self.units[positions]

    @cached_property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95 % interval, widened as far as the members of a group fail together."""
        count = effective_count(self.correct, self.tested_units)
        low, high = self.accuracy_range or (self.accuracy, self.accuracy)
        return wilson_interval(low, count)[0], wilson_interval(high, count)[1]

    @property
    def errors(self) -> np.ndarray:
        """Positions, in the data set, of the samples that were not read right."""
        return self.readings["index"][~self.correct]

    @property
    def predictions(self) -> np.ndarray:
        """As text; empty for a sample that was not read."""
        return np.array([*self.labels, ""])[self.readings["predicted"]]

    @cached_property
    def sure_by(self) -> Literal["margin", "score"] | None:
        """What tells how sure each reading was. None for imported labels that came alone."""
        for name in ("margin", "score"):
            values = self.readings[name][self.readings["predicted"] != UNREAD]
            if len(values) and not np.isnan(values).any() and (self.spec or np.ptp(values) > 0):
                return name
        return None

    def sureness(self, readings: np.ndarray) -> np.ndarray:
        """Higher is surer. All are alike where nothing tells."""
        if self.sure_by is None:
            return np.zeros(len(readings))
        return np.nan_to_num(readings[self.sure_by], nan=-np.inf)

    @property
    def has_probabilities(self) -> bool:
        return PROBABILITY in self.meaning and self.sure_by is not None

    @property
    def top_k(self) -> list[float]:
        leaders = self.readings["leaders"]
        ranked = int((leaders != UNREAD).any(0).sum())
        is_true = leaders[:, :ranked] == self.readings["truth"][:, None]
        return (is_true.sum(0).cumsum() / max(self.count, 1)).tolist()

    @property
    def _tabulator(self) -> Tabulator:
        if self.tabulator is None:
            raise WorkbenchError("Only a result of wb.evaluate has a table")
        return self.tabulator

    @cached_property
    def table(self) -> pl.DataFrame:
        return self._tabulator.rows(self, None)

    def by(self, column: str) -> list[Part]:
        """The accuracy for each value of one of `table`'s columns, the most surely low first.

        Amounts are taken in ranges, each with about a tenth of the set.
        """
        return self._tabulator.parts(self, column)

    @property
    def columns_read(self) -> np.ndarray:
        """Each reading's column in `counts`."""
        predicted = self.readings["predicted"]
        return np.where(predicted == UNREAD, len(self.labels), predicted)

    @cached_property
    def cells(self) -> Cells:
        return Cells.counted(self.readings["truth"], self.columns_read)

    @cached_property
    def counts(self) -> np.ndarray:
        """The confusion matrix with one more column, for the samples that were not read."""
        return self.cells.dense(len(self.labels), len(self.labels) + 1)

    @property
    def confusion(self) -> np.ndarray:
        """Rows are true labels."""
        return self.counts[:, :-1]

    @property
    def confused(self) -> list[tuple[str, str, int]]:
        pairs = self.cells.where(self.cells.reads < len(self.labels)).confused()
        return [
            (self.labels[truth], self.labels[read], count)
            for truth, read, count in zip(*(numbers.tolist() for numbers in pairs))
        ]

    def tally(self, classes: np.ndarray) -> np.ndarray:
        """How often each label is among these places in `labels`."""
        return np.bincount(classes[classes != UNREAD], minlength=len(self.labels))

    @property
    def precision(self) -> list[float | None]:
        right = self.tally(self.readings["truth"][self.correct])
        return _shares(right, self.tally(self.readings["predicted"]))

    @property
    def recall(self) -> list[float | None]:
        right = self.tally(self.readings["truth"][self.correct])
        return _shares(right, self.tally(self.readings["truth"]))

    @property
    def gate_effect(self) -> tuple[int, int]:
        """How many errors the gate caused, and how many it prevented."""
        right_without = self.readings["ungated"] == self.readings["truth"]
        caused = right_without & ~self.correct
        prevented = self.correct & ~right_without
        return int(caused.sum()), int(prevented.sum())

    @cached_property
    def group_lists(self) -> list[list[int]]:
        """What was kept together; or under a given split, test samples with their near-copies."""
        return [] if self.groups is None else as_lists(self.groups)

    def rejection_curve(self, steps: int = 400) -> tuple[np.ndarray, np.ndarray]:
        """The share rejected, the least sure first, and the accuracy of the rest.

        Readings that are equally sure are rejected in equal part, whatever their order.
        """
        keys = np.stack([np.nan_to_num(self.readings["cost"]), -self.sureness(self.readings)])
        surest_first = np.lexsort(keys)
        ordered = keys[:, surest_first]
        ties_end = np.append((ordered[:, 1:] != ordered[:, :-1]).any(0), True)
        right_so_far = self.correct[surest_first].cumsum()[ties_end]
        half = max(1, self.count // 2)
        kept = np.unique(np.linspace(half, self.count, steps).astype(int))[::-1]
        right = np.interp(
            kept, np.append(0, np.flatnonzero(ties_end) + 1), np.append(0, right_so_far)
        )
        return 1 - kept / self.count, right / kept

    def troublemakers(self) -> tuple[np.ndarray, np.ndarray]:
        """The references that were nearest in an error, and how often, the worst first."""
        nearest = self.readings["nearest"][~self.correct]
        references, counts = np.unique(nearest[nearest >= 0], return_counts=True)
        order = np.argsort(-counts, kind="stable")
        return references[order], counts[order]

    def cell(self, truth: int, predicted: int) -> np.ndarray:
        """The readings behind one cell of `counts`."""
        in_row = self.readings["truth"] == truth
        return self.readings[in_row & (self.columns_read == predicted)]

    def first(self, count: int) -> Result:
        return replace(self, readings=self.readings[:count].copy())

    def narrowed(self, kept: np.ndarray) -> Result:
        """The readings that a mask picks. Figures that were of all of them are dropped."""
        if kept.all():
            return self
        readings = self.readings[kept]
        unread = readings["index"][readings["predicted"] == UNREAD].tolist()
        return replace(
            self,
            readings=readings,
            scores=None if self.scores is None else self.scores[kept],
            failures={index: self.failures[index] for index in unread if index in self.failures},
            gate_table=None,
            random_accuracy=None,
            cautious_accuracy=None,
        )

    def to_json(self) -> dict[str, Any]:
        """What `workbench evaluate --json` prints."""
        gate = None
        if self.gate_table:
            caused, prevented = self.gate_effect
            gate = {
                "caused": caused,
                "prevented": prevented,
                "columns": self.gate_table.columns,
                "rows": self.gate_table.rows,
            }
        return {
            "accuracy": self.accuracy,
            "accuracy_range": list(self.accuracy_range) if self.accuracy_range else None,
            "count": self.count,
            "labels": list(self.labels),
            "confusion": self.confusion.tolist(),
            "confused": [
                {"truth": truth, "predicted": predicted, "count": count}
                for truth, predicted, count in self.confused
            ],
            "top_k": self.top_k,
            "split": self.split,
            "held_out": self.held_out,
            "random_accuracy": self.random_accuracy,
            "groups": self.group_lists,
            "interval": list(self.interval),
            "precision": self.precision,
            "recall": self.recall,
            "failures": [{"index": k, "reason": why} for k, why in sorted(self.failures.items())],
            "notes": list(self.notes),
            "pipeline": self.spec.plain() if self.spec else None,
            "protocol": self.protocol.model_dump(),
            "fingerprint": self.fingerprint,
            "seconds": self.seconds,
            "gate": gate,
        }

    def __repr__(self) -> str:
        figure = " to ".join(f"{share:.2%}" for share in self.accuracy_range or [self.accuracy])
        return f"Result({figure} of {self.count:,} in {self.data_name}, {self.split} split)"


def as_lists(groups: np.ndarray) -> list[list[int]]:
    """The positions in each group that has several members, the largest group first."""
    shared = np.flatnonzero(np.bincount(groups)[groups] > 1)
    if not len(shared):
        return []
    ordered = shared[np.argsort(groups[shared], kind="stable")]
    boundaries = np.flatnonzero(np.diff(groups[ordered])) + 1
    lists = [members.tolist() for members in np.split(ordered, boundaries)]
    return sorted(lists, key=lambda members: (-len(members), members[0]))


def _shares(parts: np.ndarray, wholes: np.ndarray) -> list[float | None]:
    return [part / whole if whole else None for part, whole in zip(parts.tolist(), wholes.tolist())]
