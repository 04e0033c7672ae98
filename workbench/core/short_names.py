"""Long labels made short, and still told apart."""

import re
from collections import defaultdict
from functools import lru_cache

_WORD = re.compile(r"[^\W\d_]{3,}")
_GAP = "…"
_MOSTLY = 0.8  # of the labels, which a cut should tell apart by itself


@lru_cache(maxsize=16)
def short_names(labels: tuple[str, ...], length: int) -> dict[str, str]:
    """A distinct name for each label. It is about `length` long at most."""
    if max(map(len, labels), default=0) <= length:
        return {label: label for label in labels}
    plain = _without_shared_words(labels)
    tail = _tail_for(plain, length)
    names = [_cut(text, length, tail) for text in plain]
    for places in _clashes(names):
        start = _shared_start([plain[place] for place in places])
        for place in places:
            names[place] = _round_the_difference(plain[place], start, length, tail)
    for places in _clashes(names):
        for place in places:
            names[place] = f"{names[place][: length // 2]}{_GAP}#{place + 1}"
    return dict(zip(labels, names))


def _without_shared_words(labels: tuple[str, ...]) -> list[str]:
    """Such as `character` in `Greek/character01`, which tells none of them from another."""
    shared = set(_WORD.findall(labels[0]))
    for label in labels:
        if not shared:
            return list(labels)
        shared.intersection_update(_WORD.findall(label))
    if len(labels) == 1 or not shared:
        return list(labels)
    word = "|".join(sorted(shared, key=len, reverse=True))
    pattern = re.compile(rf"(?:[\W_]*(?<![^\W\d_])(?:{word})(?![^\W\d_])[\W_]*)+")
    return [pattern.sub(_GAP, label) for label in labels]


def _tail_for(texts: list[str], length: int) -> int:
    """How many last characters to keep: the fewest that tell most of them apart."""
    distinct = {}
    for tail in range(min(2, length - 2), length - 1):
        distinct[tail] = len({_cut(text, length, tail) for text in texts})
        if distinct[tail] >= _MOSTLY * len(texts):
            return tail
    return max(distinct, key=distinct.__getitem__)


def _cut(text: str, length: int, tail: int) -> str:
    if len(text) <= length:
        return text
    start = text[: length - 1 - tail].rstrip(_GAP)
    end = text[len(text) - tail :].lstrip(_GAP)
    return f"{start}{_GAP}{end}"


def _shared_start(texts: list[str]) -> int:
    """How many characters all of them begin with."""
    for place, characters in enumerate(zip(*texts)):
        if len(set(characters)) > 1:
            return place
    return min(map(len, texts))


def _round_the_difference(text: str, start: int, length: int, tail: int) -> str:
    head = min(start, length // 4)
    return f"{text[:head]}{_GAP}{_cut(text[start:], length - head, min(tail, length // 3))}"


def _clashes(names: list[str]) -> list[list[int]]:
    places = defaultdict(list)
    for place, name in enumerate(names):
        places[name].append(place)
    return [alike for alike in places.values() if len(alike) > 1]
