"""The tables in a folder that name its sample files, and so give them labels or other columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.core.errors import WorkbenchError
from workbench.core.layout import Ambiguous, Choice
from workbench.core.wording import counted, listed
from workbench.io.datasets.contents import SPLIT, Column, named_as_labels
from workbench.io.datasets.naming import TRAIN, base_name, part_of, says_labels, says_predictions
from workbench.io.datasets.sides.joining import NO_SAMPLE, join_by_name, join_by_numbers_in_names
from workbench.io.datasets.sides.side_files import Side, table_side
from workbench.io.files import naming
from workbench.io.sources import Entry
from workbench.io.tables.reading import SUFFIXES as TABLE_SUFFIXES
from workbench.io.tables.reading import read_table

COLUMNS_FILE = "columns.csv"  # what an export has beside its labels, which the folders give
_MOST_TABLES = 20  # that are searched for the files' names
_AS_PREDICT_WRITES = ("ImageId", "Label", "Name")


class Listing(NamedTuple):
    side: Side = Side({}, ())
    tables: tuple[Entry, ...] = ()  # those that it came from
    unkeyed: tuple[str, ...] = ()  # tables of labels with a row for each sample, but no names
    problems: tuple[str, ...] = ()  # why others could not be used


def listing_of(paths: Sequence[str], files: Sequence[Entry]) -> Listing:
    """Of the samples at those paths. Each part may have a table of its own."""
    samples = set(paths)
    tables = [
        entry for entry in files if entry.suffix in TABLE_SUFFIXES and entry.name not in samples
    ]
    tables = [entry for entry in tables if not says_predictions(base_name(entry.name))]
    found: dict[Entry, Side] = {}
    covered: dict[Entry, np.ndarray] = {}
    problems = []
    unkeyed: list[str] = []
    for entry in tables[:_MOST_TABLES]:
        try:
            with naming(entry.name):
                table = read_table(entry)
                join = join_by_name(table, _of_part(paths, part_of(entry.name)))
                if not join and says_labels(base_name(entry.name)) and len(table) == len(paths):
                    join = join_by_numbers_in_names(table, paths)
                    if not join:
                        unkeyed.append(entry.name)
        except WorkbenchError as error:
            if entry.suffix != ".txt":  # which is prose, most likely
                problems.append(str(error))
            continue
        if join and table.names != _AS_PREDICT_WRITES:
            side = table_side(table, join, len(paths), entry.name)
            found[entry] = (
                side._replace(labels=()) if base_name(entry.name) == COLUMNS_FILE else side
            )
            covered[entry] = join.positions[join.positions != NO_SAMPLE]
    if not found:
        return Listing(unkeyed=tuple(unkeyed), problems=tuple(problems))
    return Listing(_merged(found, covered, paths), tuple(found), problems=tuple(problems))


def _of_part(paths: Sequence[str], part: str) -> Sequence[str]:
    """With a blank for each that lies in another part's folder. train/ may be all that there is."""
    own = [part_of(path.rpartition("/")[0]) for path in paths] if part else []
    if part not in own:
        return paths
    return [path if its in (part, "") else "" for path, its in zip(paths, own)]


def _merged(
    found: dict[Entry, Side], covered: dict[Entry, np.ndarray], paths: Sequence[str]
) -> Side:
    columns: dict[str, Column] = {}
    for side in found.values():
        for name, column in side.columns.items():
            known = columns.get(name, column)
            is_given = column.values != ""
            if (is_given & (known.values != "") & (known.values != column.values)).any():
                choices = [Choice(f"by {table.name}", {"labels": table.name}) for table in found]
                raise Ambiguous(f"its tables disagree about the column {name}", choices)
            columns[name] = Column(np.where(is_given, column.values, known.values), known.origin)
    parts = np.full(len(paths), "", object)
    for entry, positions in covered.items():
        parts[positions] = part_of(entry.name)
    if len(set(parts) - {""}) > 1 and SPLIT not in columns:
        parts[parts == ""] = TRAIN
        columns[SPLIT] = Column(parts, f"the names {listed([entry.name for entry in found])}")
    possible = tuple(dict.fromkeys(name for side in found.values() for name in side.labels))
    notes = [note for side in found.values() for note in side.notes]
    unlisted = np.setdiff1d(np.arange(len(paths)), np.concatenate(list(covered.values())))
    if len(unlisted):
        names = listed([paths[position] for position in unlisted])
        notes.append(f"No table has a row for {counted(len(unlisted), 'file')}: {names}.")
    return Side(columns, named_as_labels(possible) or possible, tuple(notes))
