"""One pair, prepared and aligned."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.algorithms.dtw import DtwOptions, DtwResult
from workbench.algorithms.dtw.pair import aligned
from workbench.core.errors import WorkbenchError
from workbench.core.pairs import Preparation, SeriesPair
from workbench.core.series import Series, channel_order, resampled, standardised


@dataclass(frozen=True, eq=False)
class Study:
    pair: SeriesPair
    options: DtwOptions
    channels: tuple[int, ...]  # those that are switched on
    results: list[DtwResult]  # one; or one a channel, if they are independent
    second: DtwOptions | None = None
    second_results: tuple[DtwResult, ...] = ()

    @property
    def distance(self) -> float:
        return sum(result.distance for result in self.results)

    @property
    def names(self) -> list[str]:
        """Of the channels that are switched on."""
        every = channel_names(self.pair)
        stem = "slope of " if self.options.derivative else ""
        return [stem + every[channel] for channel in self.channels]

    def result_for(self, place: int) -> DtwResult:
        """`place` counts the channels that are switched on."""
        return self.results[place % len(self.results)]

    def values(self, side: int, place: int) -> np.ndarray:
        """One channel of one series, as it was matched."""
        compared = self.result_for(place).series[side]
        return compared[:, place % compared.shape[1]]

    @cached_property
    def matches(self) -> list[np.ndarray]:
        """For each channel."""
        found = [result.matches for result in self.results]
        return [found[place % len(found)] for place in range(len(self.channels))]

    @cached_property
    def shares(self) -> dict[int, float]:
        """By channel: its share of the distance, or of the gaps between the matched points."""
        spent = np.array([result.distance for result in self.results])
        if len(self.results) == 1:
            ours, theirs = self.results[0].series
            i, j = self.matches[0].T
            is_squared = self.options.in_force().get("cost") == "squared"
            spent = (np.abs(ours[i] - theirs[j]) ** (2 if is_squared else 1)).sum(0)
        if not (0 < spent.sum() < np.inf and spent.min() >= 0):
            return {}
        return dict(zip(self.channels, (spent / spent.sum()).tolist()))

    @property
    def caption(self) -> str:
        a, b = self.pair.both
        steps = [self.options.title]
        if self.pair.preparation.standardise:
            steps.append("standardised")
        if self.pair.preparation.resample:
            steps.append(f"resampled to {self.pair.preparation.resample}")
        text = f"{a.name} against {b.name}: {distance_text(self.distance)} by {', '.join(steps)}"
        if self.second:
            other = sum(result.distance for result in self.second_results)
            text += f"; {distance_text(other)} by {self.second.title}"
        return text


def distance_text(distance: float) -> str:
    return "no path" if distance == np.inf else f"{distance:.4g}"


def channel_names(pair: SeriesPair) -> list[str]:
    a, b = (named.series for named in pair.both)
    count = a.values.shape[1]
    for names in (a.channels, b.channels):
        if len(names) == count:
            return list(names)
    return ["value"] if count == 1 else [f"channel {place + 1}" for place in range(count)]


def prepared(values: np.ndarray, preparation: Preparation) -> np.ndarray:
    if preparation.resample:
        values = resampled(values, preparation.resample)
    if preparation.standardise:
        values = standardised(values)
    return values


def both_in_order(pair: SeriesPair) -> tuple[Series, Series]:
    """With B's channels in A's order, if they have the same names."""
    a, b = (named.series for named in pair.both)
    ours, theirs = (series.values.shape[1] for series in (a, b))
    if ours != theirs:
        raise WorkbenchError(f"A has {ours} channel(s) and B has {theirs}. Give both the same")
    order = channel_order(b.channels, a.channels)
    return a, b if order is None else replace(b, values=b.values[:, order], channels=a.channels)


def channels_in_use(pair: SeriesPair) -> tuple[int, ...]:
    every = range(pair.both[0].series.values.shape[1])
    return tuple(channel for channel in every if channel not in pair.switched_off) or (0,)


def study_of(pair: SeriesPair) -> Study:
    options = DtwOptions.checked(pair.options, "measure")
    channels = channels_in_use(pair)
    a, b = (prepared(one.values[:, channels], pair.preparation) for one in both_in_order(pair))
    study = Study(pair, options, channels, aligned(a, b, options))
    if pair.second_measure in ("", options.measure):
        return study
    second = DtwOptions.checked(pair.options | {"measure": pair.second_measure}, "measure")
    return replace(study, second=second, second_results=tuple(aligned(a, b, second)))
