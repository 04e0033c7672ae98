"""Patterns such as `{label}/*_{group}.png`, which say what the parts of a file's path mean."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.core.errors import WorkbenchError

_SYNTAX = re.compile(r"(\{[^{}/]*\}|\*\*/|\*\*|\*|#)")
_NOT_INSIDE_A_NUMBER = r"(?!(?<=\d)\d)"
_MOST_WILDCARDS = 8  # in one folder's or file's name; each more multiplies the ways to cut it
_SEPARATORS = re.compile(r"([_\-. ]+)")
_LETTERS_THEN_DIGITS = re.compile(r"(\D+)(\d+)")


class Pattern:
    """`*` and `{name}` take as much of a name as they can, or as little if it has `**`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.fields: list[str] = []  # one for each group of the expression
        parts = re.split(r"(?<=/)", text.replace("\\", "/").removeprefix("./"))
        self.depth = sum(part != "**/" for part in parts) - 1  # the least number of folders
        self._expression = re.compile(
            "".join(map(self._translated, parts)), re.IGNORECASE | re.DOTALL
        )

    def _translated(self, part: str) -> str:
        if part == "**/":
            return "(?:[^/]+/)*"
        sparing = "?" if "**" in part else ""
        pieces = _SYNTAX.split(part.replace("**/", "**\0"))
        if len(pieces) > 2 * _MOST_WILDCARDS + 1:
            raise WorkbenchError(f"the pattern {self.text!r} has too many wildcards in one name")
        expression = ""
        for piece in pieces:
            if piece in ("*", "**"):
                expression += f"[^/]*{sparing}"
            elif piece == "#":
                expression += _NOT_INSIDE_A_NUMBER + r"\d+"
            elif re.fullmatch(r"\{[^{}]+\}", piece):
                self.fields.append(piece[1:-1].strip())
                expression += f"{_NOT_INSIDE_A_NUMBER}([^/]+{sparing})"
            elif "{" in piece or "}" in piece:
                raise WorkbenchError(f"the pattern {self.text!r} has braces without a name in them")
            else:
                expression += re.escape(piece.replace("\0", "/"))
        return expression

    def match(self, path: str) -> re.Match[str] | None:
        return self._expression.fullmatch(path)

    def columns(self, paths: Sequence[str]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Which paths match, and each field's texts. Those of a repeated field are joined with /."""
        matches = list(map(self.match, paths))
        columns = {}
        for name in dict.fromkeys(self.fields):
            groups = [k + 1 for k, field in enumerate(self.fields) if field == name]
            texts = ["/".join([match[k] for k in groups]) if match else "" for match in matches]
            columns[name] = np.array(texts, object)
        return np.array([match is not None for match in matches], bool), columns


class Piece(NamedTuple):
    """A folder's name or a word of the file's name, in an example path."""

    text: str
    after: str  # the slash, separator or suffix that follows it
    role: str = ""


def pieces_of(path: str, pattern: str = "") -> list[Piece]:
    """Each with the role that the pattern gives it."""
    *folders, name = path.split("/")
    stem, dot, suffix = name.rpartition(".") if "." in name else (name, "", "")
    words = [*_SEPARATORS.split(stem), dot + suffix]
    if len(words) == 2 and (glued := _LETTERS_THEN_DIGITS.fullmatch(stem)):
        words = [glued[1], "", glued[2], dot + suffix]
    pieces = [Piece(folder, "/") for folder in folders]
    pieces += [Piece(text, after) for text, after in zip(words[::2], words[1::2])]
    return _with_roles(pieces, Pattern(pattern)) if pattern else pieces


def _with_roles(pieces: list[Piece], pattern: Pattern) -> list[Piece]:
    match = pattern.match("".join(piece.text + piece.after for piece in pieces))
    marked = []
    start = 0
    for piece in pieces:
        spans = (
            [(match.span(k + 1), name) for k, name in enumerate(pattern.fields)] if match else []
        )
        role = next((name for (low, high), name in spans if low <= start < high), "")
        marked.append(piece._replace(role=role))
        start += len(piece.text + piece.after)
    return marked


def pattern_of(pieces: Sequence[Piece], suffix: str = ".*") -> str:
    """The shortest pattern that gives the example's pieces their roles."""
    folders = "".join(f"{_wildcard(piece)}/" for piece in pieces if piece.after == "/")
    words = [piece for piece in pieces if piece.after != "/"]
    if not any(word.role for word in words):
        return f"{folders}*"
    if not words[-1].after:
        suffix = ""
    if not words[0].after and len(words) == 2:
        digits = _wildcard(words[1]) if words[1].role else "#"
        if words[0].role == words[1].role:
            digits = ""
        return f"{folders}{_wildcard(words[0])}{digits}{suffix}"
    merged = [word for word, following in pairwise(words) if word.role != following.role]
    short = folders + _name_pattern([*merged, words[-1]]) + suffix
    roles = [piece.role for piece in pieces]
    if [piece.role for piece in _with_roles(list(pieces), Pattern(short))] == roles:
        return short
    last = max(place for place, word in enumerate(words) if word.role)
    if last == len(words) - 1:
        return folders + _name_pattern(words) + suffix
    return f"{folders}{_name_pattern(words[: last + 1])}{words[last].after}**"


def _name_pattern(words: Sequence[Piece]) -> str:
    return "".join(_wildcard(word) + word.after for word in words[:-1]) + _wildcard(words[-1])


def _wildcard(piece: Piece) -> str:
    return f"{{{piece.role}}}" if piece.role else "*"
