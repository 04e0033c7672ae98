"""The elastic measures. Each is a rule for one cell, which serves the batch and the single pair.

A rule is a named tuple of its parameters with a method `steps`. That is given the cell and the
values of its three predecessors. It returns what arriving from each of them would come to, and a
cost that is added to the least of those.
"""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload

from workbench.algorithms.dtw.cells import (
    OURS,
    OURS_BEFORE,
    THEIRS,
    THEIRS_BEFORE,
    Cell,
    distance,
    distance_to_level,
    dot,
    local_cost,
    number,
    value_of,
)
from workbench.algorithms.jit import inlined
from workbench.algorithms.lanes import absolute, maximum, minimum, where_less
from workbench.algorithms.soft_minimum import soft_minimum

Steps = tuple[Any, Any, Any, Any]
"""By the diagonal, from above and from the left; and the cost that is added."""

BANDS = ("radius", "window", "itakura")
ENDS = ("open_begin", "open_end")
_COMMON = ("measure", "derivative", "cyclic", "independent")


class Measure(NamedTuple):
    """A rule, and what the machinery round it must know."""

    name: str
    rule: Any  # the class; its fields are named after options of `DtwOptions`
    takes: tuple[str, ...]  # the other options that apply
    skips: bool  # points may be passed over unmatched, also before the first match
    ending: str  # "sum", "root" where the cost is squared, or "share" of the shorter length
    centred: bool  # it depends only on differences between values

    @property
    def options(self) -> tuple[str, ...]:
        return (*_COMMON, *self.takes, *self.rule._fields)

    @property
    def title(self) -> str:
        return (inspect.getdoc(self.rule) or self.name).partition(":")[0]


MEASURES: dict[str, Measure] = {}


def measure[Rule](
    name: str,
    takes: tuple[str, ...] = (*BANDS, *ENDS, "normalise"),
    skips: bool = False,
    ending: str = "sum",
    centred: bool = True,
) -> Callable[[Rule], Rule]:
    """A class decorator that makes a rule known by a name. See `Measure` for the arguments."""

    def register(rule: Rule) -> Rule:
        MEASURES[name] = Measure(name, rule, takes, skips, ending, centred)
        return rule

    return register


_WITH_ANY_COST = (*BANDS, *ENDS, "cost", "period", "normalise")


@measure("dtw", (*_WITH_ANY_COST, "steps", "slope_limit", "weight"), ending="root")
class Dtw(NamedTuple):
    """DTW: each point is matched with one or more of the other's, in order."""

    def steps(self, at: Cell, diagonal: Any, up: Any, left: Any) -> Steps:
        cost = local_cost(at)
        if at.rules.doubled and at.i > 0 and at.j > 0:
            diagonal = diagonal + cost
        return diagonal, up, left, cost


@measure("euclidean", (*ENDS, "cost", "period", "normalise"), ending="root")
class LockStep(NamedTuple):
    """Euclidean: point i is matched with point i, so the lengths must be equal."""

    def steps(self, at: Cell, diagonal: Any, up: Any, left: Any) -> Steps:
        far = number(at, np.inf)
        return diagonal, far, far, local_cost(at)


@measure("adtw", _WITH_ANY_COST, ending="root")
class Adtw(NamedTuple):
    """ADTW: DTW with a penalty on each step that warps (Herrmann and Webb)."""

    warp_penalty: float

    def steps(self, at: Cell, diagonal: Any, up: Any, left: Any) -> Steps:
        penalty = number(at, self.warp_penalty)
        return diagonal, up + penalty, left + penalty, local_cost(at)


@measure("msm")
class Msm(NamedTuple):
    """MSM: a point is moved, split in two, or merged with an equal one (Stefan et al.)."""

    c: float

    def steps(self, at: Cell, diagonal: Any, up: Any, left: Any) -> Steps:
        gap = distance(at, OURS, THEIRS)
        merged = number(at, self.c) + _outside(at, OURS, OURS_BEFORE, THEIRS, gap)
        split = number(at, self.c) + _outside(at, THEIRS, THEIRS_BEFORE, OURS, gap)
        return diagonal + gap, up + merged, left + split, number(at, 0)


@inlined
def _outside(at: Cell, point: int, before: int, other: int, gap: Any) -> Any:
    """Nothing if a point lies between two others, and otherwise how far it is from the nearer."""
    if at.channels == 1:  # the same, in fewer instructions
        step = value_of(at, point, 0) - value_of(at, before, 0)
        rise = value_of(at, point, 0) - value_of(at, other, 0)
        zero = number(at, 0)
        return absolute(maximum(minimum(rise, maximum(step, zero)), minimum(step, zero)))
    nearer = minimum(distance(at, point, before), gap)
    return where_less(number(at, 0), dot(at, point, before, other), nearer, number(at, 0))


@measure("twe", (*BANDS, "normalise"))
class Twe(NamedTuple):
    """TWE: steps are matched or deleted, against a stiffness in time (Marteau)."""

    nu: float
    lmbda: float

    def steps(self, at: Cell, diagonal: Any, up: Any, left: Any) -> Steps:
        matched = distance(at, OURS, THEIRS) + number(at, 2 * self.nu * abs(at.i - at.j))
        if at.i + at.j > 0:
            matched = matched + distance(at, OURS_BEFORE, THEIRS_BEFORE)
        deletion = number(at, self.nu + self.lmbda)
        ours = deletion + distance(at, OURS, OURS_BEFORE)
        theirs = deletion + distance(at, THEIRS, THEIRS_BEFORE)
        return diagonal + matched, up + ours, left + theirs, number(at, 0)


@measure("erp", skips=True, centred=False)
class Erp(NamedTuple):
    """ERP: a point is matched, or costs its distance from the level g (Chen and Ng)."""

    g: float

    def steps(self, at: Cell, diagonal: Any, up: Any, left: Any) -> Steps:
        ours = distance_to_level(at, OURS, self.g)
        theirs = distance_to_level(at, THEIRS, self.g)
        return diagonal + distance(at, OURS, THEIRS), up + ours, left + theirs, number(at, 0)


@measure("lcss", BANDS, skips=True, ending="share")
class Lcss(NamedTuple):
    """LCSS: the share of points that find no match within epsilon (Vlachos et al.).

    A cell holds minus the number of matches, so that here too the least wins.
    """

    epsilon: float

    def steps(self, at: Cell, diagonal: Any, up: Any, left: Any) -> Steps:
        gap = distance(at, OURS, THEIRS)
        matches = where_less(number(at, self.epsilon), gap, number(at, 0), number(at, 1))
        return diagonal - matches, up, left, number(at, 0)


@measure("soft", _WITH_ANY_COST)
class Soft(NamedTuple):
    """Soft-DTW: every path counts, by how cheap it is (Cuturi and Blondel)."""

    gamma: float

    def steps(self, at: Cell, diagonal: Any, up: Any, left: Any) -> Steps:
        return diagonal, up, left, local_cost(at)

    def least(self, at: Cell, diagonal: Any, up: Any, left: Any) -> Any:
        return soft_minimum(at.block, diagonal, up, left, self.gamma)


@measure("frechet", (*BANDS, *ENDS))
class Frechet(NamedTuple):
    """Fréchet: the greatest gap along the path that makes it least (Eiter and Mannila)."""

    def steps(self, at: Cell, diagonal: Any, up: Any, left: Any) -> Steps:
        gap = distance(at, OURS, THEIRS)
        return maximum(diagonal, gap), maximum(up, gap), maximum(left, gap), number(at, 0)


def _hard_minimum(_rule: Any, _at: Cell, diagonal: Any, up: Any, left: Any) -> Any:
    return minimum(left, minimum(up, diagonal))  # the left comes last, as it is the latest known


def steps_of(rule: Any, at: Cell, diagonal: Any, up: Any, left: Any) -> Steps:
    """In a kernel: the rule's `steps`. DTW's rule is passed as None, which is the quickest."""
    raise TypeError("It can only be compiled")


def least_of(rule: Any, at: Cell, diagonal: Any, up: Any, left: Any) -> Any:
    """In a kernel: the rule's `least` if it has one, and otherwise the minimum."""
    raise TypeError("It can only be compiled")


_compiled = cache(inlined)


def _dispatch(stub: Callable[..., Any], method: str, default: Any = None) -> None:
    """Compile a call of the stub into the method of the rule's own class."""

    @overload(stub, jit_options={"forceinline": True, "_nrt": False}, strict=False)
    def choose(rule: Any, at: Any, diagonal: Any, up: Any, left: Any) -> Any:
        owner = Dtw if isinstance(rule, types.NoneType) else rule.instance_class
        function = _compiled(getattr(owner, method, default))
        return lambda rule, at, diagonal, up, left: function(rule, at, diagonal, up, left)


_dispatch(steps_of, "steps")
_dispatch(least_of, "least", _hard_minimum)
