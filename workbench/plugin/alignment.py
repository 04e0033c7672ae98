"""The evidence of one DTW comparison."""

from dataclasses import replace

from workbench.algorithms.dtw import DtwOptions, dtw_align
from workbench.algorithms.dtw.options import require_same_channels
from workbench.core.evidence import Alignment
from workbench.core.series import Series


def align(query: Series, reference: Series, options: DtwOptions) -> Alignment:
    require_same_channels(query.values, reference.values)
    channels = tuple(range(query.values.shape[1]))
    together = [(channel,) for channel in channels] if options.independent else [channels]
    settings = {name: getattr(options, name) for name in DtwOptions.model_fields}
    settings["independent"] = False
    warpings = tuple(
        dtw_align(query.values[:, some], reference.values[:, some], **settings).for_display(some)
        for some in together
    )
    if not query.channels:
        query = replace(query, channels=tuple(f"channel {channel + 1}" for channel in channels))
    return Alignment(query, reference, warpings, radius_parameter="radius")
