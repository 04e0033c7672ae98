"""The soft minimum of three vectors of lanes."""

import math
from typing import Any

import numpy as np

from workbench.algorithms.jit import inlined
from workbench.algorithms.lanes import (
    exponential,
    logarithm,
    maximum,
    minimum,
    splat,
    where_less,
    width,
)

_FARTHEST = 17.0  # exp(−x) is below float32's precision beyond this
_SQUARINGS = 5
_TAYLOR = tuple((-1) ** k / math.factorial(k) for k in range(6, -1, -1))
_ATANH = (2 / 9, 2 / 7, 2 / 5, 2 / 3, 2.0)
_MIDDLE = math.sqrt(3)  # of 1 and 3, between which the sum of the three weights lies
_LOG_OF_THE_MIDDLE = math.log(_MIDDLE)


@inlined
def soft_minimum(like: np.ndarray, a: Any, b: Any, c: Any, gamma: float) -> Any:
    """−γ log(exp(−a / γ) + exp(−b / γ) + exp(−c / γ)), at the width of the array `like`."""
    lower = minimum(a, b)
    least = minimum(c, lower)
    sharpness = splat(like, 1 / gamma)
    first = _decay(like, (maximum(a, b) - least) * sharpness)
    second = _decay(like, (maximum(c, lower) - least) * sharpness)
    soft = least - splat(like, gamma) * _log_of_a_sum(like, splat(like, 1) + first + second)
    return where_less(least, splat(like, np.inf), soft, least)


@inlined
def _decay(like: np.ndarray, x: Any) -> Any:
    """exp(−x) for x ≥ 0. LLVM has none for wide vectors, so they get a series, squared."""
    if width(like) == 1:
        return exponential(splat(like, 0) - x)
    small = minimum(x, splat(like, _FARTHEST)) * splat(like, 0.5**_SQUARINGS)
    value = splat(like, _TAYLOR[0])
    for coefficient in _TAYLOR[1:]:
        value = value * small + splat(like, coefficient)
    for _ in range(_SQUARINGS):
        value = value * value
    return value


@inlined
def _log_of_a_sum(like: np.ndarray, x: Any) -> Any:
    """For x from 1 to 3."""
    if width(like) == 1:
        return logarithm(x)
    ratio = (x - splat(like, _MIDDLE)) / (x + splat(like, _MIDDLE))
    square = ratio * ratio
    series = splat(like, _ATANH[0])
    for coefficient in _ATANH[1:]:
        series = series * square + splat(like, coefficient)
    return series * ratio + splat(like, _LOG_OF_THE_MIDDLE)
