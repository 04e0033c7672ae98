"""A row for each sample: its own columns, its traits, what each run read, and the audit's flags."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from workbench.core.causes import Diagnosis
from workbench.core.columns import NOTE, OWN, STANDARD_COLUMNS, TAG, unused_name
from workbench.core.dataset import ABSENT, Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Audit
from workbench.core.result import Result
from workbench.engine.samples.bins import (
    Ranges,
    Values,
    is_of_amounts,
    numbers_in,
    ranges_by_shares,
    values_of,
)
from workbench.engine.samples.traits import traits_of
from workbench.kinds import Trait, kind_named

RUN_COLUMNS = ("predicted", "correct", "score", "margin", "runner_up")
_FIXED = ("index", "label", "predicted", "correct")  # no column of the user's takes these names
_TENTHS = np.linspace(0.1, 0.9, 9)


@dataclass(frozen=True, eq=False)
class SampleTable:
    """Its rows are in the set's order. An empty text is no value, apart from an empty prediction."""

    frame: pl.DataFrame
    ids: np.ndarray
    own: tuple[str, ...]  # the columns that came with the set, or that the user has added
    traits: Mapping[str, Trait]  # by their columns' names
    _values: dict[str, Values] = field(default_factory=dict)

    @property
    def descriptive(self) -> list[str]:
        """The columns that tell what a sample is, whatever anyone made of it."""
        given = [name for name in self.own if name != NOTE and not name.startswith(TAG)]
        return list(dict.fromkeys(["label", *given, "group", "split", *self.traits]))

    @property
    def wrong(self) -> np.ndarray:
        """A mask of the samples that the run on screen misread."""
        return ~self.frame["correct"].fill_null(True).to_numpy()

    def values(self, name: str) -> Values:
        if name not in self._values:
            self._values[name] = values_of(self.frame[name])
        return self._values[name]

    def sorted(self, rows: np.ndarray, name: str, descending: bool) -> np.ndarray:
        """Labels are in natural order. Rows without a value come last, and ties keep their order."""
        if name not in self.frame.columns:
            return rows
        column = self.frame[name]
        if column.dtype.is_numeric():
            keys = numbers_in(column)[rows]
        else:
            bins = self.values(name)
            keys = np.where(bins.codes[rows] == len(bins) - 1, np.nan, bins.codes[rows])
        return rows[np.argsort(-keys if descending else keys, kind="stable")]

    def bins(self, name: str) -> Values | Ranges:
        """A bin for each value, or for each tenth of the rows where the values are amounts."""
        column = self.frame[name]
        return ranges_by_shares(column, _TENTHS) if is_of_amounts(column) else self.values(name)


def sample_table(
    dataset: Dataset,
    shown: Result | None = None,
    runs: Sequence[Result] = (),
    audit: Audit | None = None,
    diagnosis: Diagnosis | None = None,
) -> SampleTable:
    """`shown` fills the columns `predicted` and so on. Run N of `runs` fills `predicted_N`."""
    labels = _texts_at(dataset.classes, dataset.labels, blank=None)
    columns = {"index": pl.Series(np.arange(len(dataset))), "label": labels}
    own: dict[str, pl.Series] = {}
    for name, values in dataset.columns.items():
        if name not in STANDARD_COLUMNS:
            own[unused_name(name, [*_FIXED, *own])] = _series_of(values)

    def add(more: Mapping[str, pl.Series]) -> list[str]:
        """Where a name is the user's already, this column gets a prime."""
        names = [unused_name(name, [*columns, *own]) for name in more]
        columns.update(zip(names, more.values()))
        return names

    add(_run_columns(dataset, labels, shown))
    if diagnosis:
        add({"cause": _causes(dataset, diagnosis)})
    columns |= own
    add(_standard_columns(dataset))
    traits = kind_named(dataset.kind).traits
    measured = zip(traits, traits_of(dataset).T)
    trait_names = add({trait.name: _trait_series(trait, values) for trait, values in measured})
    if audit:
        add(_audit_columns(dataset, audit))
    for number, run in enumerate(runs, 1):
        of_the_run = _run_columns(dataset, labels, run)
        add({f"{name}_{number}": of_the_run[name] for name in RUN_COLUMNS[:-1]})
    given = tuple(name for name in own if name != OWN)
    return SampleTable(pl.DataFrame(columns), dataset.ids, given, dict(zip(trait_names, traits)))


def table_for(result: Result, diagnosis: Diagnosis | None = None) -> SampleTable:
    """Of the whole set that a result was made on."""
    if not isinstance(result, Result) or result.dataset is None:
        raise WorkbenchError("This takes a result of wb.evaluate")
    return sample_table(result.dataset, result, diagnosis=diagnosis)


def _standard_columns(dataset: Dataset) -> dict[str, pl.Series]:
    return {
        "name": _series_of(dataset.names),
        "group": _series_of(dataset.groups),
        "split": _texts_at(("train", "test"), dataset.test.astype(np.int64)),
        "excluded": _series_of(dataset.excluded),
        "id": pl.Series(dataset.ids),
    }


def _trait_series(trait: Trait, values: np.ndarray) -> pl.Series:
    series = _series_of(values)
    return series.cast(pl.Int64) if trait.is_count else series


def _run_columns(dataset: Dataset, labels: pl.Series, run: Result | None) -> dict[str, pl.Series]:
    """A reading is right or wrong by the label that its sample has now."""
    if run is None:
        types = (pl.String, pl.Boolean, pl.Float64, pl.Float64, pl.String)
        blank = pl.repeat(None, len(dataset), eager=True)
        return {name: blank.cast(dtype) for name, dtype in zip(RUN_COLUMNS, types)}
    readings = run.readings
    rows = _rows_of(dataset, run.ids[readings["index"]])
    predicted = _texts_at(run.labels, readings["predicted"]).gather(rows)
    judged = labels.set(_series_of(dataset.excluded), None)
    return {
        "predicted": predicted,
        "correct": predicted == judged,
        "score": _series_of(readings["score"]).gather(rows),
        "margin": _series_of(readings["margin"]).gather(rows),
        "runner_up": _texts_at(run.labels, readings["runner_up"], blank=None).gather(rows),
    }


def _causes(dataset: Dataset, diagnosis: Diagnosis) -> pl.Series:
    rows = _rows_of(dataset, diagnosis.ids[[error.index for error in diagnosis.errors]])
    kinds = [error.causes[0].kind for error in diagnosis.errors]
    return pl.Series([*kinds, None], dtype=pl.String).gather(rows)


def _audit_columns(dataset: Dataset, audit: Audit) -> dict[str, pl.Series]:
    def spread(
        positions: list[int], values: Sequence[object], dtype: type[pl.DataType]
    ) -> pl.Series:
        rows = _rows_of(dataset, audit.ids[positions])
        return pl.Series([*values, None], dtype=dtype).gather(rows)

    suspects = [suspect.index for suspect in audit.suspects]
    outliers = [outlier.index for outlier in audit.outliers]
    copies = [position for group in audit.groups for position in group]
    numbers = [number for number, group in enumerate(audit.groups, 1) for _ in group]
    suggestions = [_encodable(suspect.suggested) for suspect in audit.suspects]
    return {
        "suspect": spread(suspects, [True] * len(suspects), pl.Boolean).fill_null(False),
        "suspicion": spread(suspects, [one.score for one in audit.suspects], pl.Float64),
        "suggested": spread(suspects, suggestions, pl.String),
        "outlier": spread(outliers, [True] * len(outliers), pl.Boolean).fill_null(False),
        "copies": spread(copies, numbers, pl.Int64),
    }


def _rows_of(dataset: Dataset, ids: np.ndarray) -> pl.Series:
    """For each sample of the set, where its id is among these; or no value."""
    positions = dataset.positions_of(ids)
    present = np.flatnonzero(positions != ABSENT)
    rows = np.full(len(dataset), np.nan)
    rows[positions[present]] = present
    return _series_of(rows).cast(pl.UInt32)


def _texts_at(texts: Sequence[str], places: np.ndarray, blank: str | None = "") -> pl.Series:
    """Place -1 gives `blank`."""
    return pl.Series([*map(_encodable, texts), blank], dtype=pl.String).gather(places)


def _series_of(values: np.ndarray) -> pl.Series:
    if values.dtype.kind == "f":
        return pl.Series(values.astype(np.float64), nan_to_null=True)
    if values.dtype != object:
        return pl.Series(np.ascontiguousarray(values))
    try:
        texts = pl.Series(values.tolist(), dtype=pl.String)
    except UnicodeEncodeError:
        texts = pl.Series(list(map(_encodable, values)), dtype=pl.String)
    return texts.replace("", None)


def _encodable(text: str) -> str:
    """A file's name need not be valid Unicode."""
    return text.encode(errors="backslashreplace").decode()
