"""The patterns by which a set of files could be labelled, the likeliest first."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from workbench.core.layout import Ambiguous, Choice
from workbench.core.wording import counted
from workbench.io.datasets.contents import LABEL, SPLIT
from workbench.io.datasets.files.patterns import Pattern, Piece, pattern_of, pieces_of
from workbench.io.datasets.naming import base_name, part_of, stem_of
from workbench.io.datasets.roles import classes_text, same_classes

UNLABELLED = "**/*"
BY_FOLDER = "{label}/**/*"
_GROUP = "group"
_MOST_WORDS = 6  # of a file's name that are tried
_LEAST_MATCHED = 0.9
_OF_A_PERSON = re.compile(
    r"(writer|subject|user|person|participant|batch|fold)[ _-]?\d", re.IGNORECASE
)
_MOST_DISTINCT = 0.75  # of the files; a word that differs more often only names them
_LEAST_WORDS = 8  # that recur as the files' names, for them to be taken for classes
_DIGITS = set("0123456789")
_PLAIN_LABEL = re.compile(r"\D+|\d{1,3}")  # unlike a date, or such as "page12"


class _Reading(NamedTuple):
    pattern: str
    labels: np.ndarray
    groups: np.ndarray | None = None

    @property
    def classes(self) -> set[str]:
        return set(self.labels) - {""}

    @property
    def choice(self) -> Choice:
        text = classes_text(self.labels)
        if self.groups is not None:
            groups = counted(len(set(self.groups) - {""}), "group")
            text = text.replace(":", f" and {groups}:", 1)
        return Choice(text, {"pattern": self.pattern})


def only_pattern(paths: Sequence[str], known_classes: Collection[str]) -> str:
    """It raises `Ambiguous` if several fit. `known_classes` are folders that are surely classes."""
    nested = [path for path in paths if "/" in path]
    folders = {path.partition("/")[0] for path in nested}
    deepest_usual = _usual_depth(nested) if nested else 0
    if len({path.rpartition("/")[0] for path in nested}) > 1:
        return _by_folders(nested, deepest_usual)
    if folders and (folders <= set(known_classes) or all(len(folder) == 1 for folder in folders)):
        return "{label}/*" if deepest_usual == 1 else BY_FOLDER
    return _by_names(nested if 2 * len(nested) > len(paths) else [p for p in paths if "/" not in p])


def _usual_depth(paths: Sequence[str]) -> int:
    depths = Counter(path.count("/") for path in paths)
    return max(depths, key=lambda depth: (depths[depth], depth))


def _reading(pattern: str, paths: Sequence[str]) -> _Reading:
    _, columns = Pattern(pattern).columns(paths)
    return _Reading(pattern, columns[LABEL], columns.get(_GROUP))


def _marked(pieces: Sequence[Piece], **places: Sequence[int]) -> list[Piece]:
    roles = {place: role for role, chosen in places.items() for place in chosen}
    return [piece._replace(role=roles.get(place, "")) for place, piece in enumerate(pieces)]


def _suffix(paths: Sequence[str]) -> str:
    suffixes = {os.path.splitext(path)[1].lower() for path in paths}
    return suffixes.pop() if len(suffixes) == 1 else ".*"


def _by_folders(paths: Sequence[str], depth: int) -> str:
    usual = [path for path in paths if path.count("/") == depth]
    if depth == 1:
        _ask_if_the_folders_are_groups(usual)
        return "{label}/*" if len(usual) == len(paths) else BY_FOLDER
    levels = list(zip(*(path.split("/")[:-1] for path in usual)))
    varying = [level for level in range(depth) if len(set(levels[level])) > 1]
    if not varying:
        return BY_FOLDER
    pieces = pieces_of(usual[0])
    first = np.array(levels[varying[0]])
    if all(same_classes(first, np.array(levels[level])) for level in varying[1:]):
        return "*/" * varying[0] + BY_FOLDER
    joined = _marked(pieces, label=varying)
    candidates = [pattern_of(joined)]
    if _last_word_recurs(usual):
        last = pieces[-1]._replace(role=_GROUP)
        candidates.insert(0, pattern_of([*joined[:-1], last], _suffix(usual)))
    by_one_level = []
    for level in reversed(varying):
        others = [other for other in varying if other != level]
        by_one_level.append(pattern_of(_marked(pieces, label=[level], group=others)))
    inner, outer = levels[varying[-1]], levels[varying[0]]
    is_a_grid = len(set(zip(inner, outer))) >= 0.9 * len(set(inner)) * len(set(outer))
    candidates = by_one_level + candidates if is_a_grid else candidates + by_one_level
    choices = [_reading(pattern, paths).choice for pattern in candidates]
    raise Ambiguous("its folders are nested, and several levels could be the classes", choices)


def _ask_if_the_folders_are_groups(paths: Sequence[str]) -> None:
    """So they may be if they are called such as writer3, or if each has a zero.png and a one.png."""
    are_people = all(_OF_A_PERSON.match(path) for path in paths)
    patterns = []
    if are_people:
        by_word = _readings_of_names(paths)
        patterns = [f"{{group}}/{reading.pattern.partition('/')[2]}" for reading in by_word]
    stems = {stem_of(base_name(path)) for path in paths}
    has_digits = any(sign.isdecimal() for stem in stems for sign in stem)
    are_glyphs = all(len(path.partition("/")[0]) == 1 for path in paths)
    are_words = len(stems) >= _LEAST_WORDS and not (has_digits or are_glyphs)
    if (are_people or are_words) and 1 < len(stems) <= len(paths) / 2:
        patterns.append(f"{{group}}/{{label}}{_suffix(paths)}")
    if patterns:
        choices = [_reading(pattern, paths).choice for pattern in [*patterns, "{label}/*"]]
        raise Ambiguous("its folders or the files' names could be the label", choices)


def _last_word_recurs(paths: Sequence[str]) -> bool:
    """As the number of the writer does in 0709_01.png and 0710_01.png."""
    endings = [re.search(r"[_\-. ]([^_\-. /]+)\.\w+$", path) for path in paths]
    words = {ending[1] for ending in endings if ending}
    return all(endings) and 1 < len(words) <= len(paths) / 4


def _readings_of_names(paths: Sequence[str]) -> list[_Reading]:
    pieces = pieces_of(paths[0])
    words = [place for place, piece in enumerate(pieces) if piece.after != "/"]
    if len(words) < 2:
        return []
    splits = [word for word in words[:_MOST_WORDS] if _is_the_split(word, pieces, paths)][:1]
    spans = [[word] for word in words[:_MOST_WORDS] if word not in splits]
    if len(words) <= _MOST_WORDS and not splits:
        spans.append(words[:-1])  # as in CAP_A_7.png
    readings: list[_Reading] = []
    for span in spans if len(words) <= _MOST_WORDS else spans[:1]:
        reading = _reading(
            pattern_of(_marked(pieces, label=span, split=splits), _suffix(paths)), paths
        )
        is_new = not any(same_classes(reading.labels, other.labels) for other in readings)
        is_matched = np.mean(reading.labels != "") >= _LEAST_MATCHED
        if is_new and is_matched and 1 < len(reading.classes) <= _MOST_DISTINCT * len(paths):
            readings.append(reading)
    return [reading for reading in readings if not _is_a_counter(reading, readings)]


def _is_the_split(word: int, pieces: Sequence[Piece], paths: Sequence[str]) -> bool:
    if not part_of(pieces[word].text):
        return False
    pattern = Pattern(pattern_of(_marked(pieces, split=[word])))
    texts = set(pattern.columns(paths)[1][SPLIT])
    return len(texts) > 1 and all(map(part_of, texts))


def _by_names(paths: Sequence[str]) -> str:
    """Files that lie in one folder may have their labels in their names."""
    readings = _readings_of_names(paths)
    if not readings:
        return UNLABELLED
    if len(readings) == 1 and _is_plainly_of_classes(readings[0]):
        return readings[0].pattern
    choices = [reading.choice for reading in readings]
    choices.append(Choice("no labels", {"pattern": UNLABELLED}))
    raise Ambiguous("a part of the files' names could be the label", choices)


def _is_plainly_of_classes(reading: _Reading) -> bool:
    counts = Counter(reading.labels)
    is_of_glyphs = all(len(label) == 1 for label in counts)
    return (is_of_glyphs or min(counts.values()) > 1) and all(map(_PLAIN_LABEL.fullmatch, counts))


def _is_a_counter(reading: _Reading, readings: Sequence[_Reading]) -> bool:
    """Numbers that count the files of each class, as the 17 does in cat_17.png and 3_17.png."""
    classes = reading.classes
    if classes == _DIGITS or not all(label.isdecimal() for label in classes):
        return False
    for other in readings:
        is_of_words = not any(sign.isdecimal() for label in other.classes for sign in label)
        is_of_digits = other.classes == _DIGITS or (
            other.classes < _DIGITS and not classes < _DIGITS
        )
        if is_of_words or is_of_digits:
            return True
    return False
