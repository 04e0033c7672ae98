"""Where a series comes from: a file, typed text, a sample, or the example."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.layout import Layout
from workbench.core.pairs import Named, SeriesPair
from workbench.core.series import Series, long_series
from workbench.engine.explaining.pairs import one_sample
from workbench.engine.pipelines.stages import Stages
from workbench.io.datasets.rows.signals import Signal, signal_of
from workbench.io.presets import read_spec
from workbench.io.tables.text import table_of_text
from workbench.kinds import kind_named

# The waves of a heartbeat: when each peaks, for how long, and how high.
_WAVES = (
    (0.2, 0.04, 0.2),
    (0.39, 0.015, -0.15),
    (0.43, 0.02, 1),
    (0.48, 0.018, -0.3),
    (0.72, 0.06, 0.35),
)


def example_pair() -> SeriesPair:
    """Two made-up heart traces, at a steady and at a changing pace."""

    def beats(name: str, phases: np.ndarray, gain: float) -> Named:
        waves = [tall * np.exp(-(((phases % 1 - at) / wide) ** 2) / 2) for at, wide, tall in _WAVES]
        return Named(name, Series(gain * np.sum(waves, axis=0)[:, None], ("value",)))

    times = np.linspace(0, 1, 220)
    uneven = 3 * times + 0.22 * np.sin(2 * np.pi * times)
    return SeriesPair(
        (beats("steady beats", np.linspace(0, 3, 200), 1), beats("uneven beats", uneven, 0.9))
    )


def series_of_samples(
    samples: Sequence[np.ndarray], kind: str, stages: Stages | None
) -> list[Series]:
    """As the pipeline sees them; or as the default one does, if this one makes no series of them."""
    if stages is None or stages.kind.name != kind or stages.representation.makes != "series":
        stages = Stages.of(read_spec(kind_named(kind).default_preset))
    every = [stages.glyph(sample)[0].features for sample in samples]
    return [replace(one, values=one.values.astype(np.float64)) for one in every]


def series_in_file(path: Path) -> tuple[Named, list[str]]:
    """A signal, or a picture's outline; and how it was read."""
    found = one_sample(path, Layout())
    if isinstance(found, Signal):
        return _named(path.name, found), found.notes(path.name)
    (series,) = series_of_samples([found.store[0]], found.kind, None)
    return Named(path.name, series), []


def series_in_text(text: str, name: str) -> tuple[Named, list[str]]:
    """Numbers on one line; or a table, with a step on each line."""
    if "\n" in text.strip():
        signal = signal_of(table_of_text(text))
        return _named(name, signal), signal.notes(name)
    line = text.strip().strip("[]()").replace("−", "-")
    if re.search(r"\d,\d", line) and re.search(r"\d\s*;|\d\s+[-+.\d]", line):
        raise WorkbenchError(
            "A comma there could be a decimal point. Write decimals with a full stop"
        )
    words = re.findall(r"[^\s,;]+", line)
    for word in words:
        try:
            float(word)
        except ValueError:
            raise WorkbenchError(f"{word[:40]!r} is not a number") from None
    if not words:
        raise WorkbenchError("Type some numbers, such as 0 1 3 1 0")
    return _named(name, Signal(np.array(words, np.float64)[:, None])), []


def _named(name: str, signal: Signal) -> Named:
    return Named(name, Series(long_series(signal.values, "series"), signal.channels))
