"""A run's accuracy for each value of a column."""

import numpy as np

from workbench.core.result import Part, Result
from workbench.core.statistics import effective_count, wilson_interval
from workbench.engine.samples.bins import Ranges, Values


def parts_by(result: Result, bins: Values | Ranges) -> dict[int, Part]:
    """By bin. The worst comes first: that whose accuracy is most surely low."""
    codes = bins.codes[result.readings["index"]]
    correct = result.correct
    units = result.tested_units
    counts = np.bincount(codes)
    rights = np.bincount(codes, correct)
    ends = counts.cumsum()
    order = codes.argsort(kind="stable")
    are_grouped = result.units is not None and np.bincount(units).max(initial=0) > 1
    parts = {}
    for code in np.flatnonzero(counts).tolist():
        count = int(counts[code])
        accuracy = float(rights[code]) / count
        trials: float = count
        if are_grouped:
            members = order[ends[code] - count : ends[code]]
            # A part that is one group speaks of that group alone, whose samples are the trials.
            if np.ptp(units[members]) > 0:
                trials = effective_count(correct[members], units[members])
        parts[code] = Part(bins.value(code), count, accuracy, wilson_interval(accuracy, trials))
    return dict(sorted(parts.items(), key=lambda item: (item[1].interval[1], item[1].accuracy)))
