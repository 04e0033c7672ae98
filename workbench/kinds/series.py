"""Series: float [time, channel], of any lengths."""

import numpy as np

from workbench.algorithms.copies import Copies, series_copies, series_copies_among
from workbench.algorithms.traits import series_traits
from workbench.core.samples import SampleList
from workbench.core.series import SeriesBatch
from workbench.kinds.base import Kind, Thumbnail, Trait


class SeriesKind(Kind):
    name = "series"
    plural = "series"
    default_preset = "dtw"
    best_preset = "dtw"
    has_ink = False
    tight_classes = True  # as clean signals of one waveform are
    column_stem = "t"
    traits = (
        Trait("length", "a length", is_count=True),
        Trait("level", "a level"),
        Trait("spread", "a spread"),
        Trait("roughness", "a roughness"),
    )

    def resembles(self, values: SampleList) -> bool:
        return True

    def validated(self, values: SampleList, conventions: None = None) -> SampleList:
        batch = SeriesBatch.of([_without_padding(series) for series in values])
        return [batch.one(place) for place in range(len(batch))]

    def holds(self, dtype: np.dtype) -> bool:
        return dtype != np.uint8

    def describe(self, shape: tuple[int, ...] | None) -> str:
        if not shape:
            return "series of various lengths"
        points, channels = shape
        return f"series of {points} points" + (f" in {channels} channels" if channels > 1 else "")

    def thumbnail(self, sample: np.ndarray) -> Thumbnail:
        values = sample[:, 0]
        heights = (values - values.min()) / (np.ptp(values) or 1)
        times = np.linspace(0, 1, len(values))
        return Thumbnail(curve=np.stack([times, 0.9 - 0.8 * heights], 1))

    def measured(self, samples: np.ndarray) -> np.ndarray:
        return series_traits(samples)

    def table_rows(self, samples: np.ndarray) -> np.ndarray:
        return samples

    def is_plain_in_rows(self, samples: np.ndarray) -> bool:
        return samples[0].shape[1] == 1

    def copies(self, samples: np.ndarray) -> Copies:
        return series_copies(samples)

    def copies_among(self, samples: np.ndarray, queries: np.ndarray, among: np.ndarray) -> Copies:
        return series_copies_among(samples, queries, among)


def _without_padding(series: np.ndarray) -> np.ndarray:
    """The UCR archive pads shorter series with NaN."""
    if not series.size:
        return series
    missing = np.isnan(series.reshape(len(series), -1)).all(1)
    present = np.flatnonzero(~missing)
    return series[: present[-1] + 1] if len(present) else series
