"""Many signal files as the samples of one set."""

import io
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from workbench.algorithms.parallel import chunks
from workbench.core.errors import WorkbenchError, describe
from workbench.core.progress import report
from workbench.core.wording import listed
from workbench.io.datasets.bulk.series_files import gap_notes
from workbench.io.datasets.contents import Contents, Loaded
from workbench.io.datasets.rows.signals import Signal, read_signal, signal_columns, signals_of
from workbench.io.sources import Entry
from workbench.io.tables.reading import TEXT_SUFFIXES, read_table
from workbench.kinds import SERIES

_AT_ONCE = 200


def signal_contents(files: Sequence[Entry]) -> Contents:
    return Contents(len(files), SERIES.name, partial(_load, files))


def _load(files: Sequence[Entry], positions: np.ndarray) -> Loaded:
    signals: dict[int, Signal] = {}
    skipped = {}
    for part in chunks(len(positions), _AT_ONCE):
        report("Reading signals", part.start, len(positions))
        batch = positions[part].tolist()
        if together := _read_together([files[position] for position in batch]):
            signals |= zip(batch, together)
            continue
        for position in batch:
            report()
            try:
                signals[position] = read_signal(files[position])
            except (WorkbenchError, OSError) as error:
                skipped[position] = f"Skipped {files[position].name}: {describe(error)}"
    if not signals:
        return Loaded([], skipped)
    first, model = next(iter(signals.items()))
    for position, signal in signals.items():
        if signal.values.shape[1] != model.values.shape[1]:
            names = f"{files[first].name} and {files[position].name}"
            raise WorkbenchError(f"{names} differ in their number of channels")
    series = [signal.ordered_as(model).values for signal in signals.values()]
    notes = gap_notes([signal.gaps for signal in signals.values()])
    notes += model._replace(gaps=0).notes(files[first].name)
    channels = np.array(model.channels)
    varies = np.any([np.ptp(values, axis=0) > 0 for values in series], 0)
    if (
        len(channels) and varies.any() and not varies.all()
    ):  # such as the class or the trial's number
        names = listed(channels[~varies].tolist())
        notes.append(f"Passed over what never changes within a file: {names}.")
        series = [values[:, varies] for values in series]
        channels = channels[varies]
    return Loaded(SERIES.validated(series), skipped, tuple(notes), tuple(channels.tolist()))


def _read_together(files: Sequence[Entry]) -> list[Signal]:
    """Tidy files with one header are parsed as one table, which is far quicker. If not, none."""
    if any(file.suffix not in TEXT_SUFFIXES for file in files):
        return []
    try:
        first = read_table(files[0])
        columns = signal_columns(first)
        if (
            first.passed_over
            or len(first) < 2
            or len(columns.times + columns.channels) < len(first.names)
        ):
            return []
        texts = [file.read().rstrip() + b"\n" for file in files]
        header = texts[0][: texts[0].index(b"\n") + 1] if first.has_header else b""
        if not all(text.startswith(header) and text != header for text in texts):
            return []
        bodies = [text.removeprefix(header) for text in texts]
        table = read_table(Entry("", partial(io.BytesIO, b"".join([header, *bodies]))))
        starts = np.cumsum([0, *(body.count(b"\n") for body in bodies)])
        if table.names != first.names or len(table) != starts[-1]:
            return []
        return list(signals_of(table, columns, [slice(*ends) for ends in pairwise(starts)]))
    except WorkbenchError, OSError:
        return []
