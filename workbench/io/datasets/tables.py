"""Text tables with a sample a row: CSV, TSV and space-separated, as people really save them."""

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.algorithms.parallel import chunks
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.io.datasets.arrays import dataset_of
from workbench.io.datasets.options import ReadOptions
from workbench.io.datasets.packing import read_npy
from workbench.io.files import contents, head_of, text_of
from workbench.kinds.pictures import is_square

LABEL_NAMES = ("label", "labels", "class", "target", "targets", "y", "digit", "character", "letter")
_NAMING = ("id", "image_id", "name", "file", "filename")
_BOOKKEEPING = ("", "imageid", "index", "unnamed: 0", *_NAMING)
_UCR_NAME = re.compile(r"_(TRAIN|TEST)(\.(tsv|txt))?(\.gz)?$")
_LINES_AT_ONCE = 1000  # so that a large table of pixels is never held whole as floats
_HOW_TO_SAY = "say where the labels are with --label-column first, last, none or a column's name"


@dataclass(frozen=True)
class _Table:
    lines: list[str]
    numbers: list[int]  # each line's place in the file, for messages
    separator: str | None
    header: list[str]
    width: int
    notes: list[str]

    def column(self, index: int) -> list[str]:
        if index == 0:
            return [(cells_of(line, self.separator, 1) or [""])[0] for line in self.lines]
        return [[*cells_of(line, self.separator), *[""] * self.width][index] for line in self.lines]


def read_table(path: Path, options: ReadOptions) -> Dataset:
    ucr = bool(_UCR_NAME.search(path.name))
    kind = "series" if ucr and options.kind == "auto" else options.kind
    text = text_of(path)
    if kind == "auto" and re.search(
        r"(^|\W)t0\W+t1\W", text[:200]
    ):  # as this program writes series
        kind = "series"
    table = _find_table(text, ragged=kind == "series")
    names = [name.lower() for name in table.header]
    extras = {name: names.index(name) for name in ("group", "split") if name in names}
    skipped = [k for k, name in enumerate(names) if name in _BOOKKEEPING or name in extras]
    naming = [names.index(name) for name in _NAMING if name in names]
    columns = [k for k in range(table.width) if k not in skipped]
    if options.label_column != "auto":
        label = _chosen_label(options.label_column, names, columns)
    else:
        label = _guessed_label(table, names, columns, kind, ucr)
    values = _numbers(
        table, _value_columns(table, [k for k in columns if k != label]), ragged=kind == "series"
    )
    return dataset_of(
        values,
        None if label is None else clean_labels(table.column(label)),
        kind,
        groups=clean_labels(table.column(extras["group"])) if "group" in extras else "",
        test=_test_part(table.column(extras["split"])) if "split" in extras else False,
        names=clean_labels(table.column(naming[-1])) if naming else "",
        notes=table.notes,
    )


def _test_part(cells: list[str]) -> np.ndarray:
    """As with folders, a validation part is tested only where there is no test part."""
    parts = np.char.lower(np.char.strip(cells))
    test, validation = np.char.startswith(parts, "test"), np.char.startswith(parts, "val")
    if len(odd := parts[~(test | validation | np.char.startswith(parts, "train"))]):
        raise WorkbenchError(f"the column `split` holds {str(odd[0])!r}, not train, val or test")
    return test if test.any() else validation


def _value_columns(table: _Table, columns: list[int]) -> list[int]:
    """Where the header numbers the values (pixel0, pixel1…), those columns in that order."""
    stems = [re.sub(r"\d+", "#", table.header[k]) for k in columns] if table.header else [""]
    stem, count = Counter(stems).most_common(1)[0]
    if "#" not in stem or count < 0.8 * len(columns):
        return columns
    if others := [table.header[k] for k, its in zip(columns, stems) if its != stem]:
        table.notes.append(
            f"Columns that are not values were passed over: {', '.join(others[:5])}."
        )
    numbered = [k for k, its in zip(columns, stems) if its == stem]
    return sorted(numbered, key=lambda k: [int(n) for n in re.findall(r"\d+", table.header[k])])


def clean_labels(texts: list[str]) -> list[str]:
    """`6.0000` and `6` are one class; anything else stays as written, less a spreadsheet guard."""

    def clean(text: str) -> str:
        if re.fullmatch(r"[-+]?\d+([.,]\d*(e[-+]?\d+)?|e[-+]\d+)", text, re.ASCII | re.IGNORECASE):
            number = float(text.replace(",", "."))
            return str(int(number)) if number.is_integer() else text
        return re.sub(r"^'(?='*[-=+@])", "", text)

    cleaned = {text: clean(text.strip()) for text in set(texts)}
    return [cleaned[text] for text in texts]


def cells_of(line: str, separator: str | None, most: int = -1) -> list[str]:
    """The first cells of a line, without the empty ones at its end."""
    if '"' in line:
        cells = next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True))
    else:
        cells = line.split(separator, most)
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _is_number(text: str) -> bool:
    try:
        float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return False
    return True


def filled_lines(text: str) -> list[tuple[int, str]]:
    """The lines that hold anything, each with its number."""
    lines = enumerate(text.splitlines(), 1)
    rows = [
        (k, line) for k, line in lines if line.strip(' \t,;"\x1a') and not line.startswith("```")
    ]
    if not rows:
        raise WorkbenchError("the file is empty")
    return rows


def _numbers_in(line: str, separator: str | None) -> int:
    return sum(map(_is_number, cells_of(line, separator)))


def _separator(probes: list[str]) -> str | None:
    """The one that yields the most numbers; None is any run of spaces."""
    try:
        return max(
            ("\t", ";", "|", ",", None),
            key=lambda mark: sum(_numbers_in(line, mark) for line in probes),
        )
    except csv.Error as error:
        raise WorkbenchError(f"it is not a table ({error})") from None


def _find_table(text: str, ragged: bool) -> _Table:
    """Tell the separator, then pass over any titles and the header."""
    rows = filled_lines(text)
    probes = [line for _, line in rows[:: max(1, len(rows) // 20)]]
    separator = _separator(probes)
    widths = Counter(len(cells_of(line, separator)) for line in probes)
    width = max(widths, key=lambda count: (widths[count], count))
    least = 2 if ragged else max(2, width // 2)
    start = next(
        (k for k, row in enumerate(rows[:100]) if _numbers_in(row[1], separator) >= least), None
    )
    if start is None:
        raise WorkbenchError("it is not a table with a row of numbers for each sample")
    # pandas names the columns 0, 1, 2…
    counted = [
        int(cell) for cell in cells_of(rows[start][1], separator) if cell.strip().isdecimal()
    ]
    start += len(counted) >= max(8, width - 3) and counted[0] < 2 and set(np.diff(counted)) == {1}
    above = [cells_of(line, separator) for _, line in rows[:start]]
    header = max(
        above, key=lambda cells: len(set(cells)), default=[]
    )  # a row of units repeats itself
    header = header if len(header) >= width else []
    rows = rows[start:]
    if not rows:
        raise WorkbenchError("it has a header but no rows")
    if ragged:
        width = max(len(cells_of(line, separator)) for _, line in rows)
    notes = [f"{start - bool(header)} line(s) above the rows were passed over."] * (
        start > bool(header)
    )
    numbers, lines = (list(column) for column in zip(*rows))
    return _Table(
        lines, numbers, separator, [name.strip() for name in header], max(width, len(header)), notes
    )


def _chosen_label(choice: str, names: list[str], columns: list[int]) -> int | None:
    places = {name: k for k, name in enumerate(names)} | {"first": columns[0], "last": columns[-1]}
    if choice.lower() != "none" and choice.lower() not in places:
        raise WorkbenchError(f"it has no column {choice!r}; {_HOW_TO_SAY}")
    return places.get(choice.lower())


def _guessed_label(
    table: _Table, names: list[str], columns: list[int], kind: str, ucr: bool
) -> int | None:
    named = [k for k in columns if names and names[k] in LABEL_NAMES]
    if len(named) > 1:
        both = " and ".join(table.header[k] for k in named)
        raise WorkbenchError(f"columns {both} could each be the labels; {_HOW_TO_SAY}")
    if named or ucr:
        return (named or columns)[0]
    sample = [
        cells_of(line, table.separator) for line in table.lines[:: max(1, len(table.lines) // 200)]
    ]
    sample = [row for row in sample if len(row) > columns[-1]]
    ends = {columns[0]: columns[1], columns[-1]: columns[-2]} if len(columns) > 1 else {}
    wordy = [k for k in ends if any(row[k].strip() and not _is_number(row[k]) for row in sample)]
    if len(wordy) == 1:
        return wordy[0]
    if is_square(len(columns)) and kind != "series":
        return None
    # A label is a whole number that has nothing to do with the value beside it.
    jumps = {}
    for end, inner in ends.items():
        cells = [
            (row[end], row[inner])
            for row in sample
            if _is_number(row[end]) and _is_number(row[inner])
        ]
        pairs = np.char.replace(
            np.char.replace(np.array(cells or [("nan", "nan")]), ",", "."), "−", "-"
        ).astype(float)
        if (pairs[:, 0] == np.round(pairs[:, 0])).all():
            jumps[end] = np.abs(pairs[:, 0] - pairs[:, 1]).mean()
    if not jumps and not wordy and not is_square(len(columns) - 1):
        return None
    ranked = sorted(jumps, key=lambda end: -jumps[end])
    if len(ranked) == 1 or (ranked and jumps[ranked[0]] > 3 * jumps[ranked[1]]):
        return ranked[0]
    raise WorkbenchError(f"the labels could be in the first column or in the last; {_HOW_TO_SAY}")


def _numbers(table: _Table, columns: list[int], ragged: bool) -> np.ndarray:
    if not columns:
        raise WorkbenchError("it has no columns of values")
    marks = {line.count(table.separator) for line in table.lines} if table.separator else {0}
    aligned = len(marks) == 1 and table.separator is not None
    if aligned or all(len(cells_of(line, table.separator)) == table.width for line in table.lines):
        with suppress(ValueError):
            return _plain_numbers(table, columns)
    return _numbers_cell_by_cell(table, columns, ragged)


def _plain_numbers(table: _Table, columns: list[int]) -> np.ndarray:
    """The fast way. The result is uint8 if every value fits, and otherwise float64."""
    blocks = []
    for part in chunks(len(table.lines), _LINES_AT_ONCE):
        # Asked for integers, older numpy truncates decimals and wraps large values without an error.
        values = np.loadtxt(
            table.lines[part],
            np.float64,
            comments=None,
            delimiter=table.separator,
            usecols=columns,
            ndmin=2,
            quotechar='"',
        )
        with np.errstate(invalid="ignore"):
            as_bytes = values.astype(np.uint8)
        blocks.append(as_bytes if np.array_equal(as_bytes, values) else values)
    return np.concatenate(blocks)


def _numbers_cell_by_cell(table: _Table, columns: list[int], ragged: bool) -> np.ndarray:
    """The slow way, which knows decimal commas and can name the cell that is wrong."""
    values, maybe_thousands, surely_decimal = (
        np.full((len(table.lines), len(columns)), np.nan),
        "",
        False,
    )
    last = max(columns)
    for row, (number, line) in enumerate(zip(table.numbers, table.lines)):
        cells = cells_of(line, table.separator)
        if len(cells) > table.width or (len(cells) <= last and not ragged):
            raise WorkbenchError(
                f"line {number} has {len(cells)} cells where the others have {table.width}"
            )
        for place, column in enumerate(columns):
            if column >= len(cells):
                continue
            cell = cells[column].strip()
            if not _is_number(cell):
                raise WorkbenchError(
                    f"line {number}, column {column + 1}: {cell!r} is not a number"
                )
            if re.fullmatch(r"[-+−]?[1-9]\d{0,2},\d{3}", cell):
                maybe_thousands = maybe_thousands or f"line {number}, column {column + 1}: {cell!r}"
            elif "," in cell:
                surely_decimal = True
            values[row, place] = float(cell.replace(",", ".").replace("−", "-"))
    if maybe_thousands and not surely_decimal:
        raise WorkbenchError(
            f"{maybe_thousands} could be a decimal or thousands; save with decimal points"
        )
    return values


def read_lone_series(path: Path) -> np.ndarray:
    """One row of numbers, or a step a line with a column for each channel, under any header."""
    if head_of(path).startswith(b"\x93NUMPY"):
        return read_npy(contents(path))
    rows = filled_lines(text_of(path))
    separator = _separator([line for _, line in rows[-5:]])
    while rows and not all(map(_is_number, cells_of(rows[0][1], separator))):
        rows.pop(0)
    if not rows:
        raise WorkbenchError(
            "it is neither a picture nor a series of numbers; for a set's sample, write FILE#N"
        )
    numbers, lines = (list(column) for column in zip(*rows))
    width = len(cells_of(lines[0], separator))
    if len(lines) > 1 and width > max(16, len(lines)):
        raise WorkbenchError(f"it seems to hold {len(lines)} series; name one, as in {path.name}#0")
    values = _numbers(
        _Table(lines, numbers, separator, [], width, []), list(range(width)), ragged=False
    )
    return (values[0] if len(values) == 1 else values).astype(np.float64)
