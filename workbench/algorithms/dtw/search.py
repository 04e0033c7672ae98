"""The stretches of a long signal that match a pattern best."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.algorithms.dtw.measures import ENDS
from workbench.algorithms.dtw.options import DtwOptions, options_from, require_same_channels
from workbench.algorithms.dtw.pair import aligned
from workbench.algorithms.dtw.recurrence import Pair, Workspace, kernel_for, state_size
from workbench.algorithms.dtw.rules import Rules, finished
from workbench.algorithms.dtw.tile import EXACT, FAST, centred_values, pack, sweep_block
from workbench.algorithms.jit import kernel
from workbench.algorithms.lanes import LANES, fill, scratch, width
from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.core.series import SeriesBatch, long_series, one_series

_STRETCH = 4  # times the pattern's length: so long a match is always found whole
_LEAST_OVERLAP = 500  # points
_OVERLAPS_A_SEGMENT = 5
_FINE = 1e-3  # of the pattern's largest value: a spread below it takes float64
SEARCH_OPTIONS = (
    "measure",
    "warp_penalty",
    "c",
    "g",
    "gamma",
    "cost",
    "period",
    "derivative",
    "steps",
    "slope_limit",
)


@dataclass(frozen=True, eq=False, repr=False)
class Match:
    """`signal[start:stop]` matches the pattern. `path` pairs their indices, in the whole signal's."""

    start: int
    stop: int
    distance: float
    path: np.ndarray

    def __repr__(self) -> str:
        return f"Match({self.start}:{self.stop}, distance={self.distance:.6g})"


def dtw_search(pattern: Any, signal: Any, count: int = 1, **options: Any) -> list[Match]:
    """Find the stretches of a long signal that match a pattern best, and do not overlap.

    Parameters
    ----------
    pattern, signal : array_like, shape (time,) or (time, channel)
        The signal may have up to 20 million points. Neither is standardised.
    count : int
        How many matches to give. There are fewer only if the signal is used up.
    **options
        `measure` with its parameters, `cost`, `period`, `steps`, `slope_limit` and `derivative`,
        as for `dtw_matrix`. TWE and LCSS cannot search, since they have no open ends.

    Returns
    -------
    list of Match
        The best first. Each has `start`, `stop`, `distance` and `path`. Each is the best stretch
        that lies wholly outside those before it.

    Notes
    -----
    The signal is searched in overlapping segments, side by side. A match that is longer than both
    500 points and four times the pattern may be found cut short.

    Examples
    --------
    >>> import workbench as wb
    >>> wb.dtw_search([1, 3, 1], [0, 0, 1, 3, 3, 1, 0, 2, 3, 1], count=2)
    [Match(2:6, distance=0), Match(7:10, distance=1)]
    """
    if not isinstance(count, int | np.integer) or count < 1:
        raise WorkbenchError(f"count is a whole number from 1, not {count!r}")
    chosen = options_from(None, options)
    for name in sorted(set(options) - set(SEARCH_OPTIONS)):
        if getattr(chosen, name) != getattr(DtwOptions(), name):
            raise WorkbenchError(f"The option {name} does not apply to a search")
    return Search(one_series(pattern, "pattern"), long_series(signal), chosen).matches(count)


class Search:
    """Options that mean nothing here, such as a band, are passed over."""

    def __init__(self, pattern: np.ndarray, signal: np.ndarray, options: DtwOptions) -> None:
        if not set(ENDS) <= set(options.chosen.takes):
            raise WorkbenchError(f"{options.chosen.title} has no open ends, so it cannot search")
        require_same_channels(pattern, signal)
        values = {
            name: value for name, value in options.in_force().items() if name in SEARCH_OPTIONS
        }
        joint = DtwOptions(**values, independent=False)
        self.title = joint.title
        whole = SeriesBatch(signal, np.array([0, len(signal)]))
        self._pattern = joint.prepared(SeriesBatch.of(pattern[None], "pattern"))[0].values
        self._signal = joint.prepared(whole)[0].values
        self._options = joint.but(derivative=False, open_begin=True)
        self._overlap = max(_STRETCH * len(pattern), _LEAST_OVERLAP)
        self._segment = _OVERLAPS_A_SEGMENT * self._overlap
        limits.require_within(len(pattern), limits.PATTERN_LENGTH, "points in a pattern")
        self.profile = self._profile_of(self._signal)
        """The distance of the best match that ends at each point."""

    def matches(self, count: int) -> list[Match]:
        profile = self.profile.copy()
        stops = [0]  # of the matches so far
        found: list[Match] = []
        while len(found) < count and profile[end := int(profile.argmin())] < np.inf:
            free_from = max(stop for stop in stops if stop <= end)
            match = self._ending_at(end, max(free_from, end + 1 - self._segment))
            found.append(match)
            stops.append(match.stop)
            profile[match.start : match.stop] = np.inf
            # What ends soon after it may have begun inside it, and must now begin later.
            starts = [other.start for other in found if other.start >= match.stop]
            after = slice(match.stop, min([match.stop + self._segment, *starts]))
            profile[after] = self._profile_of(self._signal[after])
        return sorted(found, key=lambda match: match.distance)

    def _ending_at(self, end: int, earliest: int) -> Match:
        (result,) = aligned(self._pattern, self._signal[earliest : end + 1], self._options)
        path = result.path + np.array([0, earliest])
        return Match(int(path[0, 1]), end + 1, result.distance, path)

    def _profile_of(self, signal: np.ndarray) -> np.ndarray:
        profile = np.empty(len(signal))
        if not len(signal):
            return profile
        starts = np.arange(0, max(1, len(signal) - self._overlap), self._segment - self._overlap)
        rules = self._options.rules
        rule = self._options.rule
        is_fine = not rules.centred and np.ptp(self._pattern) < _FINE * np.abs(self._pattern).max()
        is_exact = len(starts) == 1 or is_fine or not 1e-12 < np.ptp(self._pattern) < 1e12
        fill_profile = kernel_for(_fill_profile, rule)

        def run(part: slice) -> None:
            segments = (starts[part], self._segment, self._overlap)
            like = EXACT if is_exact else FAST
            fill_profile(self._pattern, signal, segments, rules, rule, like, profile)

        parallel_map(run, chunks(len(starts), 1 if is_exact else LANES), "Searching")
        return profile


@kernel
def _fill_profile(
    pattern: np.ndarray, signal: np.ndarray, segments: tuple[np.ndarray, int, int], rules: Rules,
    rule: Any, like: np.ndarray, profile: np.ndarray,
) -> None:  # fmt: skip
    """A segment in each lane. All but the first begin with an overlap, which only warms them up."""
    starts, length, overlap = segments
    n, channels = pattern.shape
    m = min(length, len(signal) - starts[0])
    query, centre, _ = centred_values(pattern, rules, like)
    block = scratch(like, m * channels)
    fill(block, m * channels, 0)
    for lane, start in enumerate(starts):
        pack(signal, start, min(m, len(signal) - start), 0, centre, block, lane)
    spans = np.zeros((n, 2), np.int64)
    for i in range(n):
        spans[i, 1] = m - 1
    state = scratch(like, state_size(m, rules))
    work = Workspace(state, spans, state, state, np.empty((0, 0), np.int8))
    sweep_block(Pair(query, block, m, channels), n, rules, rule, work, False)
    for lane, start in enumerate(starts):
        for j in range(overlap if start else 0, min(m, len(signal) - start)):
            profile[start + j] = finished(state[(j + 1) * width(like) + lane], n, n, rules)
