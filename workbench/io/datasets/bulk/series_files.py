"""The UCR and UEA archives' own formats, `.ts` and ARFF."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.algorithms.gaps import evened, filled
from workbench.core.errors import WorkbenchError
from workbench.core.layout import Layout
from workbench.core.progress import report
from workbench.core.wording import counted
from workbench.io.datasets.arrays import array_contents
from workbench.io.datasets.contents import LABEL, Column, Contents, named_as_labels
from workbench.io.datasets.rows.signals import made_whole
from workbench.io.files import naming, text_of
from workbench.io.sources import Entry
from workbench.io.tables.cells import cleaned, is_number
from workbench.kinds import SERIES

SUFFIXES = (".ts", ".arff")
_STAMPED = re.compile(r"\(([^()]*),([^(),]*)\)")
_COLON = re.compile(r":(?![^(]*\))")  # outside brackets, where times have their own


def read_series_file(entry: Entry) -> Contents:
    text = text_of(entry.read())
    return _read_arff(text) if entry.suffix == ".arff" else _read_ts(text)


def series_contents(wholes: Sequence[tuple[np.ndarray, int]]) -> Contents:
    """From [time, channel] series, each with the number of its values that were interpolated."""
    series, gaps = zip(*wholes)
    contents = array_contents(series, Layout(kind=SERIES.name, channels_first=False))
    contents = replace(contents, settled={"kind": SERIES.name})
    return contents.noting(*gap_notes(gaps))


def gap_notes(gaps: Sequence[int]) -> list[str]:
    if not any(gaps):
        return []
    where = counted(int(np.count_nonzero(gaps)), "series", "series")
    return [f"Interpolated {counted(sum(gaps), 'value')} in {where}, for gaps or uneven times."]


def _read_ts(text: str) -> Contents:
    """A series is a line. Colons part its channels and its label."""
    header, lines = _sections(text)
    is_stamped = header.get("@timestamps") == "true"
    is_regression = header.get("@targetlabel") == "true"
    declared = {header.get("@classlabel"), header.get("@targetlabel")}
    has_last = "true" in declared
    if declared == {None}:
        has_last = "," not in next(iter(lines.values())).rpartition(":")[2]
    wholes = []
    lasts = []
    for done, (number, line) in enumerate(lines.items()):
        report("Reading series", done, len(lines))
        with naming(f"line {number}"):
            channels = _COLON.split(line) if is_stamped else line.split(":")
            if has_last:
                lasts.append(cleaned(channels.pop()))
                if not channels or not lasts[-1] or "," in lasts[-1]:
                    raise WorkbenchError("there is no label after its last colon")
            wholes.append(_stamped(channels) if is_stamped else filled(_unstamped(channels)))
    contents = series_contents(wholes)
    if not has_last:
        return contents
    column = Column(np.array(lasts, object), "the end of each line")
    if is_regression:
        contents = contents.assuming("its targets are numbers to predict, and no classes")
        return contents.with_columns({"target": column})
    return contents.with_columns({LABEL: column}, [LABEL])


def _sections(text: str) -> tuple[dict[str, str], dict[int, str]]:
    """The first word of each declaration, and the lines of data by their numbers."""
    header: dict[str, str] = {}
    lines = {}
    for number, line in enumerate(text.splitlines(), 1):
        line = line.strip()
        if not line or line[0] in "#%":
            continue
        if "@data" in header:
            lines[number] = line
        elif line[0] == "@":
            key, value, *_ = [*line.lower().split(), ""]
            header[key] = value
        else:
            raise WorkbenchError(f"line {number} has data before @data")
    if not lines:
        raise WorkbenchError("it has no series after @data")
    return header, lines


def _floats(cells: Sequence[str]) -> np.ndarray:
    try:
        return np.array(cells, np.float64)
    except ValueError as error:
        raise WorkbenchError(str(error)) from None


def _unstamped(channels: Sequence[str]) -> np.ndarray:
    values = [_floats(channel.replace("?", "nan").split(",")) for channel in channels]
    if len(set(map(len, values))) > 1:
        raise WorkbenchError("its channels differ in length")
    return np.stack(values, 1)


def _stamped(channels: Sequence[str]) -> tuple[np.ndarray, int]:
    """Each channel has times of its own."""
    pairs = [_STAMPED.findall(channel) for channel in channels]
    if not all(pairs) or any(_STAMPED.sub("", channel).strip(", ") for channel in channels):
        raise WorkbenchError("it is not a list of (time,value)")
    stamps = list(dict.fromkeys(stamp.strip() for channel in pairs for stamp, _ in channel))
    row_of = {stamp: row for row, stamp in enumerate(stamps)}
    values = np.full((len(stamps), len(channels)), np.nan)
    for place, channel in enumerate(pairs):
        rows = [row_of[stamp.strip()] for stamp, _ in channel]
        if len(set(rows)) < len(rows):
            raise WorkbenchError("it has two values for one time")
        values[rows, place] = _floats([value.replace("?", "nan") for _, value in channel])
    if not all(map(is_number, stamps)):
        from workbench.io.tables.times import seconds_of

        return made_whole(seconds_of(stamps), values)
    times, order = np.unique(_floats(stamps), return_index=True)
    return evened(times, values[order])


def _read_arff(text: str) -> Contents:
    """The numeric attributes are the points, or one relational attribute has the channels."""
    from scipy.io import arff

    try:
        records, header = arff.loadarff(io.StringIO(text))
    except Exception as error:  # SciPy raises nearly anything for a damaged file
        raise WorkbenchError(f"the ARFF file cannot be read ({error!r})") from None
    if not len(records):
        raise WorkbenchError("it has no series after @data")
    types = dict(zip(header.names(), header.types()))
    named = named_as_labels(list(types)[-1:])
    points = [name for name in types if types[name] == "numeric" and name not in named]
    nested = [name for name in types if types[name] == "relational"]
    if nested:
        series = [np.array(channels.tolist(), np.float64).T for channels in records[nested[0]]]
    else:
        series = list(np.array(records[points].tolist(), np.float64)[:, :, None]) if points else []
    if not series:
        raise WorkbenchError("it has no numeric attributes")
    columns = {}
    for name in types:
        if name not in nested and (nested or name not in points):
            texts = [cleaned(text) if text != "?" else "" for text in records[name].astype(str)]
            columns[name] = Column(np.array(texts, object), f"the attribute {name}")
    nominal = [name for name in columns if types[name] == "nominal"]
    contents = series_contents([filled(values) for values in series])
    return contents.with_columns(columns, named_as_labels(nominal) or nominal)
