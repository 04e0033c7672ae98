"""Why a run's errors were made, and what would fix them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.result import Result

if TYPE_CHECKING:
    import polars as pl

UNKNOWN = "unknown"
_SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Cause:
    kind: str
    text: str


@dataclass(frozen=True)
class Misreading:
    index: int  # the sample's position in the data set
    truth: str
    predicted: str
    causes: tuple[Cause, ...]  # the likeliest first; there is at least one


@dataclass(frozen=True)
class Fix:
    """A change to the pipeline or to the references, as it did on validation samples."""

    settings: dict[str, Any]
    excluded: tuple[int, ...]  # the positions of references to leave out
    kinds: tuple[str, ...]  # of the causes that suggested it
    fixed: int
    broke: int
    p_value: float  # McNemar's, times the number of changes that were tried
    time: float  # to read the samples, as a multiple of the pipeline's own

    @property
    def gain(self) -> int:
        return self.fixed - self.broke

    @property
    def is_beyond_chance(self) -> bool:
        return self.gain > 0 and self.p_value < _SIGNIFICANT

    @property
    def options(self) -> list[str]:
        """As `--set` takes them."""
        return [f"{key}={str(value).lower()}" for key, value in self.settings.items()]

    @property
    def title(self) -> str:
        parts = [
            f"{key.rpartition('.')[2]} {str(value).lower()}" for key, value in self.settings.items()
        ]
        if self.excluded:
            parts.append(f"exclude {len(self.excluded):,} contradicted")
        return ", ".join(parts)

    def to_json(self) -> dict[str, Any]:
        """An entry of the `fixes` that `workbench diagnose --json` prints."""
        return {
            "set": self.options,
            "exclude": list(self.excluded),
            "kinds": list(self.kinds),
            "fixed": self.fixed,
            "broke": self.broke,
            "p_value": self.p_value,
            "beyond_chance": self.is_beyond_chance,
            "time": self.time,
        }


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """What `wb.diagnose` returns.

    Attributes
    ----------
    errors : tuple of Misreading
        Each has its `index`, `truth`, `predicted`, and its `causes` with their `kind` and `text`.
    counts : dict
        How many errors have each kind as their first cause, the commonest first.
    fixes : tuple of Fix
        The best first. Give one's `settings` to `wb.evaluate`. `fixed` and `broke` count validation
        samples, and `validation` says which those were.
    table : polars.DataFrame
        The result's table with the column `cause`.
    """

    errors: tuple[Misreading, ...]
    ids: np.ndarray  # of the sample at each position
    fixes: tuple[Fix, ...] = ()
    validation: str = ""  # empty until fixes have been tried
    notes: tuple[str, ...] = ()
    result: Result | None = field(default=None, compare=False)

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(error.causes[0].kind for error in self.errors).most_common())

    @property
    def table(self) -> pl.DataFrame:
        if self.result is None or self.result.tabulator is None:
            raise WorkbenchError("Only a diagnosis by wb.diagnose has a table")
        return self.result.tabulator.rows(self.result, self)

    def positions_of(self, kind: str) -> list[int]:
        """Of the errors whose first cause is of this kind."""
        return [error.index for error in self.errors if error.causes[0].kind == kind]

    def to_json(self) -> dict[str, Any]:
        """What `workbench diagnose --json` prints."""
        errors = [
            vars(error) | {"causes": [vars(cause) for cause in error.causes]}
            for error in self.errors
        ]
        return {
            "errors": errors,
            "counts": self.counts,
            "fixes": [fix.to_json() for fix in self.fixes],
            "validation": self.validation,
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        counts = ", ".join(f"{kind} {count:,}" for kind, count in self.counts.items())
        return f"Diagnosis({counts or 'no errors'})"
