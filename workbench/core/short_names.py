"""Long labels made short, and still told apart."""

import re
from collections import defaultdict
from functools import lru_cache

_WORD = re.compile(r"(?:[^\W\d_]{1,2}[ _-])?[^\W\d_]+|\d+")  # N_Ko is one
_GAP = "…"
_JOINT = "·"  # narrower than a gap
_SHORTEST_WORD = 2  # characters that trimming leaves


@lru_cache(maxsize=16)
def short_names(labels: tuple[str, ...], length: int) -> dict[str, str]:
    """A distinct name for each label. It is about `length` long at most."""
    if max(map(len, labels), default=0) <= length:
        return {label: label for label in labels}
    telling = _telling_words(labels)
    names = [
        label if len(label) <= length else _fitted(words or [label], length)
        for label, words in zip(labels, telling)
    ]
    for places in _clashes(names):
        start = _shared_start([labels[place] for place in places])
        for place in places:
            names[place] = _round_the_difference(labels[place], start, length)
    for places in _clashes(names):
        for place in places:
            names[place] = f"{names[place][: length // 2]}{_GAP}#{place + 1}"
    return dict(zip(labels, names))


@lru_cache(maxsize=2)
def _telling_words(labels: tuple[str, ...]) -> list[list[str]]:
    """Each label's words, less those that follow from the ones before, as `character` does in
    `Greek/character01`. A number at the end always stays."""
    sentences = [tuple(_WORD.findall(label)) for label in labels]
    followers = defaultdict(set)
    for words in sentences:
        for place in range(len(words) + 1):
            followers[words[:place]].add(words[place : place + 1])

    def tells(words: tuple[str, ...], place: int) -> bool:
        is_last_number = place == len(words) - 1 and words[place].isdecimal()
        return is_last_number or len(followers[words[:place]]) > 1

    return [[word for k, word in enumerate(words) if tells(words, k)] for words in sentences]


def _fitted(words: list[str], length: int) -> str:
    """The longest words lose their ends first. Numbers stay whole."""
    for most in range(length, _SHORTEST_WORD - 1, -1):
        trimmed = [word if word.isdecimal() else word[:most] for word in words]
        name = (_GAP if len(words) < 3 else _JOINT).join(trimmed)
        if len(words) == 1 or trimmed[-1] != words[-1]:
            name += _GAP
        if len(name) <= length:
            return name
    return _cut(name, length)


def _cut(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    tail = length // 3
    start = text[: length - 1 - tail].rstrip(_GAP)
    end = text[len(text) - tail :].lstrip(_GAP)
    return f"{start}{_GAP}{end}"


def _shared_start(texts: list[str]) -> int:
    """How many characters all of them begin with."""
    for place, characters in enumerate(zip(*texts)):
        if len(set(characters)) > 1:
            return place
    return min(map(len, texts))


def _round_the_difference(text: str, start: int, length: int) -> str:
    head = min(start, length // 4)
    return f"{text[:head]}{_GAP}{_cut(text[start:], length - head)}"


def _clashes(names: list[str]) -> list[list[int]]:
    places = defaultdict(list)
    for place, name in enumerate(names):
        places[name].append(place)
    return [alike for alike in places.values() if len(alike) > 1]
