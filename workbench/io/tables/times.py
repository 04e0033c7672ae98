"""Dates and times of day, as seconds."""

import numpy as np
import polars as pl

from workbench.core.errors import WorkbenchError

_DATES = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%b-%d-%Y", "%d-%m-%y", "%m-%d-%y")
_CLOCKS = ("", " %H:%M:%S%.f", " %H:%M", " %H:%M:%S%.f%#z", " %I:%M:%S %p", " %I:%M %p")
_EARLIEST = -3e10  # seconds; %Y would read 24 as a year of antiquity


def seconds_of(texts: list[str]) -> list[np.ndarray]:
    """Each reading that fits all the texts. 01/02/2024 has two."""
    cells = _in_one_form(pl.Series(texts, dtype=pl.String))
    readings: list[np.ndarray] = []
    best = np.full(len(cells), np.nan)
    for date in _DATES:
        seconds = _read(cells, date)
        if np.isnan(seconds).sum() < np.isnan(best).sum():
            best = seconds
        is_new = not any(np.array_equal(seconds, known) for known in readings)
        if is_new and not np.isnan(seconds).any():
            readings.append(seconds)
            if date.startswith("%Y"):
                break
    if not readings:
        raise WorkbenchError(f"{texts[np.isnan(best).argmax()]!r} is not a date or a time")
    return readings


def _in_one_form(cells: pl.Series) -> pl.Series:
    """With dashes in the date, a space before the time, and no part left out."""
    cells = cells.str.strip_chars()
    cells = cells.str.replace(r"^(\d\d?:\d\d)", "1970-01-01 $1")
    cells = cells.str.replace(r"^(\d{4}-\d\d)$", "$1-01")
    return cells.str.replace(
        r"^(\w+)[-/. ](\w+)[-/., ]+(\d+)(?:T|,? )?", "$1-$2-$3 "
    ).str.strip_chars()


def _read(cells: pl.Series, date: str) -> np.ndarray:
    """NaN where a text does not fit. Spreadsheets leave the time out at midnight."""
    seconds = np.full(len(cells), np.nan)
    for clock in _CLOCKS:
        waiting = np.flatnonzero(np.isnan(seconds))
        if not len(waiting):
            break
        moments = cells.gather(waiting).str.to_datetime(date + clock, strict=False, time_unit="us")
        seconds[waiting] = moments.dt.epoch("us").cast(pl.Float64).to_numpy() / 1e6
    return np.where(seconds < _EARLIEST, np.nan, seconds)
