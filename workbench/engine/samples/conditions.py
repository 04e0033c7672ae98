"""SQL conditions on the sample table: reading them, and writing them."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from workbench.core.errors import WorkbenchError
from workbench.core.wording import listed
from workbench.io.tables.cells import cleaned

_TEXT = r"'(?:[^']|'')*'"
_QUOTED_NAME = r'"(?:[^"]|"")*"'
_NUMBER = r"-?\d+(?:\.\d+)?(?![\w.])"
_VALUE = rf"(?:{_TEXT}|{_NUMBER})"
_EQUALITY = re.compile(
    rf"(?P<name>{_QUOTED_NAME}|\b[^\W\d]\w*)"
    r"(?P<sign>\s*(?:==?|<>|!=)\s*|\s+(?:NOT\s+)?IN\s*)"
    rf"(?P<values>{_VALUE}|\(\s*{_VALUE}(?:\s*,\s*{_VALUE})*\s*\))"
    rf"|{_TEXT}|{_QUOTED_NAME}",
    re.IGNORECASE,
)
# A query could read a file or an address, and a project may bring a saved condition with it.
_QUERY = re.compile(r"\bselect\b|\(\s*(from|with|table|values)\b", re.IGNORECASE)
_LONGEST = 20_000  # characters
_MOST_NAMED = 40
_EXAMPLE = "label = '7' AND margin < 0.2"


def matching(frame: pl.DataFrame, condition: str) -> np.ndarray:
    """A mask of the rows for which it holds. An empty condition holds for all."""
    if not condition.strip():
        return np.ones(len(frame), bool)
    require_columns(frame, names_in(condition))
    try:
        holds = frame.select(_parsed(_suited(condition, frame))).to_series()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise WorkbenchError(f"The condition cannot be applied: {_cause_of(error)}") from None
    if holds.dtype != pl.Boolean or len(holds) not in (1, len(frame)):
        raise WorkbenchError(f"{condition} is neither true nor false; write such as {_EXAMPLE}")
    return np.broadcast_to(holds.fill_null(False).to_numpy(), len(frame))


def names_in(condition: str) -> list[str]:
    """The columns that it reads."""
    return _parsed(condition).meta.root_names() if condition.strip() else []


def require_columns(frame: pl.DataFrame, names: Sequence[str]) -> None:
    for name in names:
        if name not in frame.columns:
            raise WorkbenchError(
                f"There is no column {name}; if it is a text, write {literal(name)}. "
                f"The columns are {listed(frame.columns, _MOST_NAMED)}"
            )


def _parsed(condition: str) -> pl.Expr:
    if len(condition) > _LONGEST:
        raise WorkbenchError(f"A condition may have up to {_LONGEST:,} characters")
    bare = re.sub(f"{_TEXT}|{_QUOTED_NAME}", "''", condition)
    if _QUERY.search(f"({bare}") or "--" in bare or "/*" in bare:
        raise WorkbenchError(f"Write a condition alone, with no query or comment: {_EXAMPLE}")
    try:
        return pl.sql_expr(f"({condition})")  # without brackets, a stray last word would be a name
    except pl.exceptions.PolarsError, pl.exceptions.PanicException:
        raise WorkbenchError(f"{condition} is not an SQL condition, such as {_EXAMPLE}") from None


def _suited(condition: str, frame: pl.DataFrame) -> str:
    """Labels are text, yet `label = 7` can mean only one thing. So can `writer = '12'`."""

    def suit(match: re.Match[str]) -> str:
        name = match["name"] or ""
        if name.startswith('"'):
            name = name[1:-1].replace('""', '"')
        if name not in frame.columns:
            return match[0]
        is_text = frame.schema[name] == pl.String
        values = re.sub(_VALUE, lambda value: _as(value[0], is_text), match["values"])
        return match["name"] + match["sign"] + values

    return _EQUALITY.sub(suit, condition)


def _as(value: str, is_text: bool) -> str:
    if is_text:
        return value if value.startswith("'") else literal(cleaned(value))
    return value[1:-1] if re.fullmatch(f"'{_NUMBER}'", value) else value


def _cause_of(error: BaseException) -> str:
    cause = str(error).strip().partition("\n")[0]
    if "string with numeric" in cause:
        return "it compares text with a number. Write such as CAST(label AS INT) > 3"
    return cause


@cache
def sql_name(name: str) -> str:
    """In double quotes, unless it is read as that column without them."""
    try:
        is_plain = name.isidentifier() and names_in(f"{name} = 1") == [name]
    except WorkbenchError:
        is_plain = False
    return name if is_plain else '"' + name.replace('"', '""') + '"'


def literal(value: Any) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, float):
        return np.format_float_positional(value, trim="-" if abs(value) < 1e15 else "0")
    return str(value)


def one_of(name: str, values: Sequence[Any]) -> str:
    """The condition that a column has one of these values. None stands for no value."""
    column = sql_name(name)
    known = [value for value in values if value is not None]
    terms = [f"{column} IS NULL"] if len(known) < len(values) else []
    if known and isinstance(known[0], bool):
        terms += [column if value else f"NOT {column}" for value in known]
    elif len(known) == 1:
        terms.append(f"{column} = {literal(known[0])}")
    elif known:
        terms.append(f"{column} IN ({', '.join(map(literal, known))})")
    return " OR ".join(terms)


def between(name: str, low: float | None, high: float | None) -> str:
    """The condition that a column is at least `low` and below `high`. None leaves an end open."""
    column = sql_name(name)
    terms = [] if low is None else [f"{column} >= {literal(low)}"]
    if high is not None:
        terms.append(f"{column} < {literal(high)}")
    return " AND ".join(terms) or f"{column} IS NOT NULL"


def all_of(conditions: Sequence[str]) -> str:
    given = [condition.strip() for condition in conditions if condition.strip()]
    if len(given) == 1:
        return given[0]
    return " AND ".join(
        f"({one})" if re.search(r"\bOR\b", one, re.IGNORECASE) else one for one in given
    )
