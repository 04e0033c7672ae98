"""Series with missing values or uneven times, made whole by straight lines."""

import numpy as np

from workbench.core import limits
from workbench.core.errors import WorkbenchError

_JITTER = 0.15  # of the usual step; months and rounded times differ by less
_MOST_GROWTH = 10  # a series may not become mostly made-up points


def filled(values: np.ndarray) -> tuple[np.ndarray, int]:
    """[time, channel] with NaN interpolated, and how many were. NaN at the end is only padding."""
    missing = np.isnan(values)
    if not missing.any():
        return values, 0
    if missing.all(0).any():
        raise WorkbenchError("a series or one of its channels has no values")
    length = np.flatnonzero(~missing.all(1))[-1] + 1
    steps = np.arange(length)
    return _sampled(steps, values[:length], steps), int(missing[:length].sum())


def evened(times: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, int]:
    """[time, channel] at the usual step of the ascending `times`, and how many values are new."""
    values, gaps = filled(values)
    times = times[: len(values)] - times[0]
    steps = np.diff(times)
    if not len(steps):
        return values, gaps
    usual = np.sort(steps)[(len(steps) - 1) // 2]
    if np.abs(steps - usual).max() <= _JITTER * usual:
        return values, gaps
    # Counted step by step, so that jitter does not add up.
    places = steps / usual
    whole = np.maximum(1, np.rint(places))
    places = np.where(np.abs(places - whole) <= _JITTER, whole, places)
    places = np.concatenate([[0], places.cumsum()])
    length = int(np.rint(places[-1])) + 1
    if length > _MOST_GROWTH * len(values):
        raise WorkbenchError(
            f"its times jump by {steps.max() / usual:,.0f} steps after point {steps.argmax() + 1}; "
            "cut it there, or resample it"
        )
    limits.require_within(length, limits.SERIES_LENGTH, "points in a series")
    grid = np.arange(length)
    made_up = np.count_nonzero(~np.isin(grid, places))
    return _sampled(places, values, grid), gaps + int(made_up) * values.shape[1]


def _sampled(times: np.ndarray, values: np.ndarray, at: np.ndarray) -> np.ndarray:
    channels = []
    for channel in values.T:
        known = ~np.isnan(channel)
        channels.append(np.interp(at, times[known], channel[known]))
    return np.stack(channels, 1)
