"""The options of a comparison, and the preparation of series that some of them need."""

from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np
from pydantic import field_validator, model_validator

from workbench.algorithms.dtw.measures import MEASURES, Measure
from workbench.algorithms.dtw.rules import COSTS, ENDINGS, SUM, Rules
from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.core.parameters import Parameters, parameter
from workbench.core.series import SeriesBatch

_SOFT_RESOLUTION = 0.02  # of gamma, for each point: below it, float32's soft minimum is too rough


class DtwOptions(Parameters):
    """The options of DTW and its relatives, each described in full by `workbench.dtw_matrix`."""

    measure: str = parameter("dtw", "The elastic measure.")
    warp_penalty: float = parameter(1.0, "ADTW: the cost of each step that warps.", 0, 1e30)
    c: float = parameter(1.0, "MSM: the cost of splitting or merging a point.", 0, 1e30)
    nu: float = parameter(
        0.001, "TWE: the stiffness, which is the cost of a unit of time.", 0, 1e30
    )
    lmbda: float = parameter(1.0, "TWE: the cost of deleting a point.", 0, 1e30)
    g: float = parameter(0.0, "ERP: the level that a skipped point is measured from.", -1e30, 1e30)
    epsilon: float = parameter(
        1.0, "LCSS: the greatest distance of two points that match.", 0, 1e30
    )
    gamma: float = parameter(1.0, "Soft-DTW: the smoothing. Near 0 it is DTW.", 1e-6, 1e30)
    radius: int | None = parameter(
        None, "Sakoe-Chiba band: allow |i − j| ≤ radius, widened by the difference in length.", 0
    )
    window: float | None = parameter(
        None, "The radius as a share of the longer series. It takes the radius's place.", 0, 1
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
    open_begin: bool = parameter(False, "The match may begin anywhere in the reference.")
    open_end: bool = parameter(False, "The match may end anywhere in the reference.")
    cyclic: bool = parameter(False, "Try every start point of the reference, for closed outlines.")
    independent: bool = parameter(False, "Warp each channel alone and add the distances.")
    normalise: bool = parameter(False, "Divide the summed cost by the two lengths added together.")

    @field_validator("measure")
    @classmethod
    def _require_known(cls, name: str) -> str:
        if name not in MEASURES:
            raise ValueError(f"there are {', '.join(MEASURES)}")
        return name

    @model_validator(mode="before")
    @classmethod
    def _with_the_measures_defaults(cls, values: dict[str, Any]) -> dict[str, Any]:
        """MSM is defined for one channel, so as in aeon each is taken alone."""
        return {"independent": True, **values} if values.get("measure") == "msm" else values

    @classmethod
    def choices_of(cls, name: str) -> tuple[str, ...]:
        return tuple(MEASURES) if name == "measure" else ()

    @property
    def chosen(self) -> Measure:
        return MEASURES[self.measure]

    def idle(self) -> set[str]:
        idle = set(DtwOptions.model_fields) - set(self.chosen.options)
        if self.cost != "circular":
            idle.add("period")
        if self.window is not None:
            idle.add("radius")
        return idle

    def in_force(self) -> dict[str, Any]:
        """The keywords that repeat this comparison, without idle ones. A classifier has more."""
        idle = self.idle()
        return {name: getattr(self, name) for name in DtwOptions.model_fields if name not in idle}

    def but(self, **changes: Any) -> DtwOptions:
        """With some options changed, and without a classifier's other parameters."""
        return DtwOptions(**{**self.in_force(), **changes})

    def changed_fields(self) -> list[str]:
        """The options in force that differ from their defaults."""
        fields = DtwOptions.model_fields
        return [name for name, value in self.in_force().items() if value != fields[name].default]

    @property
    def title(self) -> str:
        """Such as "MSM, c 0.5, radius 4"."""
        usual = DtwOptions(measure=self.measure)
        parts = [self.chosen.title]
        for name, value in self.in_force().items():
            if value != getattr(usual, name) or name in self.chosen.rule._fields:
                words = name.replace("_", " ")
                text = f"{value:.3g}" if isinstance(value, float) else str(value).lower()
                parts.append(words if value is True else f"{words} {text}")
        return ", ".join(parts)

    @cached_property
    def rule(self) -> Any:
        """The measure's rule with its parameters, as the kernels take it."""
        rule = self.chosen.rule
        if self.measure == "dtw":
            return None
        given = {name: getattr(self, name) for name in rule._fields if hasattr(self, name)}
        return rule(**given)

    @cached_property
    def rules(self) -> Rules:
        """The other options in the form that the kernels take."""
        chosen = self.chosen
        used = DtwOptions(**self.in_force())
        cost = used.cost if "cost" in chosen.options else "euclidean"
        radius = -1 if used.radius is None else min(used.radius, limits.SERIES_LENGTH)
        if self.measure == "euclidean" and not (used.open_begin or used.open_end):
            radius = 0  # no other cell can be reached
        has_no_root = chosen.ending == "root" and cost != "squared"
        return Rules(
            cost=COSTS.index(cost),
            period=used.period,
            doubled=used.steps == "symmetric2",
            radius=radius,
            window=-1.0 if used.window is None else used.window,
            itakura=used.itakura or 0.0,
            slope_limit=used.slope_limit or 0,
            weight=-1.0 if used.weight is None else used.weight,
            cyclic=used.cyclic,
            normalise=used.normalise,
            open_begin=used.open_begin,
            open_end=used.open_end,
            skips=chosen.skips,
            ending=SUM if has_no_root else ENDINGS.index(chosen.ending),
            centred=chosen.centred and cost != "circular",
            least=_SOFT_RESOLUTION * used.gamma if self.measure == "soft" else 0.0,
        )

    @property
    def is_symmetric(self) -> bool:
        """Whether swapping the two series keeps their distance."""
        rules = self.rules
        return not (rules.cyclic or rules.open_begin or rules.open_end)

    def prepared(self, batch: SeriesBatch) -> list[SeriesBatch]:
        """The series as the kernels compare them: as slopes, or wrapped angles, if so chosen.

        The list holds one batch, or one for each channel if channels are warped independently.
        """
        circular = COSTS[self.rules.cost] == "circular"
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
    options = DtwOptions.checked({"radius": radius, **others}, "dtw")
    usual = DtwOptions()
    for name in sorted(options.idle() - {"period"}):
        if getattr(options, name) != getattr(usual, name):
            reason = (
                "beside window" if name in options.chosen.options else f"to {options.chosen.title}"
            )
            raise WorkbenchError(f"The option {name} does not apply {reason}")
    return options


def forget_measures(module_prefix: str) -> None:
    """Drop the measures of modules that are about to be run again."""
    for name, one in list(MEASURES.items()):
        if one.rule.__module__.startswith(module_prefix):
            del MEASURES[name]
    _validated.cache_clear()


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
