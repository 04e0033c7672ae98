"""Text that the user typed over a word or a cell, as changes to its boxes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from workbench.core.page import NO_INK, UNKNOWN, Box, Mark, Word


class Retyped(NamedTuple):
    labels: dict[Box, str]
    gone: set[Box]
    added: list[Mark]  # for what was typed where no box is; they have no ink
    spaces: dict[Box, bool]  # whether a space comes before each box that stays or is new


def retyped(words: Sequence[Word], room: Box, text: str) -> Retyped:
    """`room` is where the text goes if there are no words. A `?` or a sign that stays is no label."""
    marks = [mark for word in words for mark in word.glyphs]
    old = [mark.text or UNKNOWN for mark in marks]
    # A label of several characters stays one glyph, if it is typed again.
    long_labels = sorted({label for label in old if len(label) > 1}, key=len, reverse=True)
    glyph = "|".join([*map(re.escape, long_labels), r"\S"])
    typed = re.findall(rf"(\s*)({glyph})", text.strip())
    new = [label for _, label in typed]
    labels = {}
    added = []
    boxes: list[Box] = []  # one for each of `new`
    for old_span, new_span in _matched(old, new):
        paired = list(zip(marks[old_span], new[new_span]))
        for mark, label in paired:
            is_the_same_sign = mark.is_sign and label == mark.text
            if label != UNKNOWN and not is_the_same_sign:
                labels[mark.box] = label
        boxes += [mark.box for mark, _ in paired]
        extra = new[new_span][len(paired) :]
        gap = _gap(marks, old_span.stop, room)
        for box, label in zip(_slots(gap, len(extra), [mark.box for mark in marks]), extra):
            added.append(Mark(box, NO_INK, label=label))
            boxes.append(box)
    spaces = {box: bool(space) for box, (space, _) in zip(boxes, typed)}
    return Retyped(labels, {mark.box for mark in marks} - set(boxes), added, spaces)


def _matched(old: list[str], new: list[str]) -> list[tuple[slice, slice]]:
    """Stretches of the two that stand for each other."""
    if len(old) == len(new):
        return [(slice(0, len(old)), slice(0, len(new)))]
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(slice(*change[1:3]), slice(*change[3:])) for change in changes]


def _gap(marks: Sequence[Mark], place: int, room: Box) -> Box:
    """The room before the mark at this place, or after the last."""
    if not marks:
        x, y, wide, tall = room
        return x + wide // 4, y + tall // 4, max(wide // 2, 1), max(tall // 2, 1)
    _, y, _, tall = max((mark.box for mark in marks), key=lambda box: box[3])
    rights = [mark.box[0] + mark.box[2] for mark in marks]
    left = rights[place - 1] if place else marks[0].box[0] - tall // 3
    right = marks[place].box[0] if place < len(marks) else left + tall // 3
    return min(left, right), y, max(abs(right - left), 1), tall


def _slots(gap: Box, count: int, taken: Sequence[Box]) -> list[Box]:
    """Boxes side by side. A box is known by its place, so none repeats one that is taken."""
    x, y, wide, tall = gap
    each = max(wide // max(count, 1), 1)
    slots = [(x + number * each, y, each, tall) for number in range(count)]
    return _slots((x, y, wide, tall + 1), count, taken) if set(slots) & set(taken) else slots


def respaced(marks: Sequence[Mark], spaces: Mapping[Box, bool]) -> list[Mark]:
    """With the typed glyphs in the order, on the line and in the words that they were typed in."""
    typed = {mark.box: mark for mark in marks if mark.box in spaces}
    if not typed:
        return list(marks)
    anchor = next((mark for mark in typed.values() if mark.ink.any()), next(iter(typed.values())))
    placed = partial(replace, line=anchor.line, table=anchor.table, cell=anchor.cell)
    arranged: list[Mark] = []
    starts_a_word = []
    for before, mark in zip([None, *marks], marks):
        if mark is anchor:
            boxes = [box for box in spaces if box in typed]
            arranged += [placed(typed[box]) for box in boxes]
            starts_a_word += [True, *(spaces[box] for box in boxes[1:])]
        elif mark.box not in typed:
            arranged.append(mark)
            starts_a_word.append(before is None or before.box in typed or before.word != mark.word)
    return [replace(mark, word=word) for mark, word in zip(arranged, accumulate(starts_a_word))]
