"""The evidence of one DTW comparison."""

from dataclasses import replace

import numpy as np

from workbench.algorithms.dtw import DtwOptions
from workbench.algorithms.dtw.options import require_same_channels
from workbench.algorithms.dtw.pair import aligned
from workbench.core.evidence import Alignment
from workbench.core.series import Series, SeriesBatch


def align(query: Series, reference: Series, options: DtwOptions) -> Alignment:
    """Align two series by DTW, as evidence that the window can show.

    Return the result from a classifier's `compare` to get the linked views of the outlines, the
    series, the matrices and the costs.

    Parameters
    ----------
    query, reference : Series
        Their `values` are [time, channel] arrays with the same number of channels. The outlines
        are drawn only if both have `points`.
    options : workbench.algorithms.dtw.DtwOptions
        Its fields are the keyword options of `workbench.dtw_matrix`, such as `measure` and `radius`.
        A classifier that inherits from `DtwOptions` can pass itself.

    Returns
    -------
    Alignment
        Its `warpings` hold one `Warping`, or one for each channel under `independent`; the
        distance is the sum of theirs. Their matrices are thinned to at most 600 rows and columns.
        If the query's channels have no names, they are called "channel 1", "channel 2" and so on.

    Raises
    ------
    WorkbenchError
        If a series is empty, too long or not finite, or the numbers of channels differ.

    Notes
    -----
    Dragging the band in the window sets the classifier's parameter `radius`. If yours has none,
    return ``dataclasses.replace(alignment, radius_parameter="")``.

    Examples
    --------
    >>> import numpy as np
    >>> from workbench.algorithms.dtw import DtwOptions
    >>> from workbench.plugin import Series, align
    >>> query = Series(np.array([[0.0], [1.0], [2.0]]))
    >>> reference = Series(np.array([[0.0], [0.0], [1.0], [4.0]]))
    >>> align(query, reference, DtwOptions(radius=1)).warpings[0].distance
    2.0
    """
    require_same_channels(query.values, reference.values)
    channels = tuple(range(query.values.shape[1]))
    groups = [(channel,) for channel in channels] if options.independent else [channels]
    results = aligned(query.values, reference.values, options)
    warpings = tuple(result.for_display(group) for result, group in zip(results, groups))
    if not query.channels:
        query = replace(query, channels=tuple(f"channel {channel + 1}" for channel in channels))
    note = ""
    if options.derivative:
        note = "The series are drawn as the slopes that were matched."
        query, reference = (_as_slopes(series, options) for series in (query, reference))
    band = "" if "radius" in options.idle() else "radius"
    return Alignment(query, reference, warpings, band, options.title, note)


def _as_slopes(series: Series, options: DtwOptions) -> Series:
    batches = options.prepared(SeriesBatch.of(series.values[None]))
    return replace(series, values=np.hstack([batch.values for batch in batches]))
