"""The two series of the Align workspace, and how they are compared."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from workbench.core.parameters import Parameters, parameter
from workbench.core.series import Series

SIDES = ("A", "B")


class Named(NamedTuple):
    name: str
    series: Series


class Preparation(Parameters):
    """What is done to the series before they are compared."""

    standardise: bool = parameter(False, "Give each channel zero mean and unit variance.")
    resample: int | None = parameter(None, "Bring every series to so many points.", 2, 100_000)


@dataclass(frozen=True, eq=False)
class SeriesPair:
    both: tuple[Named, Named]
    options: dict[str, Any] = field(default_factory=dict)  # of `DtwOptions`
    preparation: Preparation = field(default_factory=Preparation)
    second_measure: str = ""  # whose path is laid over the first's
    switched_off: frozenset[int] = frozenset()  # channels
