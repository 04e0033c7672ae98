"""The options of DTW, and the preparation of series that some of them need."""

from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np

from workbench.algorithms.dtw.recurrence import COSTS, Rules
from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.core.parameters import Parameters, parameter
from workbench.core.series import SeriesBatch


class DtwOptions(Parameters):
    """The options of DTW, each described in full by `workbench.dtw_matrix`."""

    radius: int | None = parameter(
        None, "Sakoe-Chiba band: allow |i − j| ≤ radius, widened by the difference in length.", 0
    )
    cost: Literal["squared", "absolute", "euclidean", "circular"] = parameter(
        "squared", "Cost of matching two points; squared takes a root at the end."
    )
    period: float = parameter(2 * np.pi, "A full turn, for the circular cost.", 1e-6)
    steps: Literal["symmetric1", "symmetric2"] = parameter(
        "symmetric1", "Step pattern; symmetric2 counts a diagonal step's cost twice."
    )
    itakura: float | None = parameter(None, "Steepest slope of the Itakura parallelogram.", 1, 100)
    slope_limit: int | None = parameter(None, "Most points that one point is joined to.", 1, 100)
    derivative: bool = parameter(False, "DDTW: match local slopes instead of values.")
    weight: float | None = parameter(
        None,
        "WDTW: steepness g of the logistic weight that makes distant matches cost more.",
        0,
        10,
    )
    cyclic: bool = parameter(False, "Try every start point of the reference, for closed outlines.")
    independent: bool = parameter(False, "Warp each channel alone and add the distances.")
    normalise: bool = parameter(False, "Divide the summed cost by the two lengths added together.")

    @cached_property
    def rules(self) -> Rules:
        """These options in the form that the compiled kernels take."""
        return Rules(
            cost=COSTS.index(self.cost),
            period=self.period,
            doubled=self.steps == "symmetric2",
            radius=-1 if self.radius is None else min(self.radius, limits.SERIES_LENGTH),
            itakura=self.itakura or 0.0,
            slope_limit=self.slope_limit or 0,
            weight=-1.0 if self.weight is None else self.weight,
            cyclic=self.cyclic,
            normalise=self.normalise,
        )

    def prepared(self, batch: SeriesBatch) -> list[SeriesBatch]:
        """The series as the kernels compare them: as slopes, or wrapped angles, if so chosen.

        The list holds one batch, or one for each channel if channels are warped independently.
        """
        circular = self.cost == "circular"
        if self.derivative:
            batch = derivative(batch, self.period if circular else None)
        if circular:
            batch = SeriesBatch(batch.values % self.period, batch.offsets)
        if not self.independent:
            return [batch]
        return [SeriesBatch(column[:, None].copy(), batch.offsets) for column in batch.values.T]


def options_from(radius: int | None, others: dict[str, Any]) -> DtwOptions:
    """Validate the keyword options of a public function. Recent results are cached."""
    try:
        return _validated(radius, **others) if others else _validated(radius)
    except TypeError as error:
        raise WorkbenchError(f"DTW options are single values ({error})") from None


@lru_cache(maxsize=256)
def _validated(radius: int | None, **others: Any) -> DtwOptions:
    return DtwOptions.checked({"radius": radius, **others}, "dtw")


def require_same_channels(query: np.ndarray, reference: np.ndarray) -> None:
    """Raise unless two [time, channel] arrays have the same number of channels."""
    if query.shape[1] != reference.shape[1]:
        raise WorkbenchError(
            f"Cannot warp {query.shape[1]} channels onto {reference.shape[1]}; "
            "a series is laid out as [time, channel]"
        )


def derivative(batch: SeriesBatch, period: float | None = None) -> SeriesBatch:
    """The slope at each point, by Keogh and Pazzani's estimate. Lengths are kept.

    With a `period`, the values are angles and each step is taken the shorter way round.
    """
    steps = np.diff(batch.values, axis=0, prepend=batch.values[:1], append=batch.values[-1:])
    if period:
        steps = (steps + period / 2) % period - period / 2
    slopes = 0.75 * steps[:-1] + 0.25 * steps[1:]

    # The estimate needs a point on either side, so each end copies its neighbour's slope.
    first = batch.offsets[:-1]
    last = batch.offsets[1:] - 1
    lengths = batch.lengths
    long = lengths > 2
    slopes[first[long]] = slopes[first[long] + 1]
    slopes[last[long]] = slopes[last[long] - 1]
    two_points = lengths == 2
    slopes[first[two_points]] = slopes[last[two_points]] = steps[last[two_points]]
    slopes[first[lengths == 1]] = 0
    return SeriesBatch(slopes, batch.offsets)
