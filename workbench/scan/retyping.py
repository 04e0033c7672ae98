"""Text that the user typed over a line or a cell, as changes to its boxes."""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import count
from typing import NamedTuple

from workbench.core.page import NO_INK, UNKNOWN, Box, Lattice, Mark, Word

_ROOM_OF_A_CHARACTER = 0.3  # of the text's height, for one that is typed past either end


class Correction(NamedTuple):
    words: Sequence[Word]
    text: str
    room: Box  # where the text goes if there are no words


class _Typed(NamedTuple):
    label: str
    spaced: bool


class Retyped(NamedTuple):
    marks: list[Mark]  # of the whole page, not yet put in order
    labels: dict[Box, str]


def retyped(
    marks: Sequence[Mark],
    correction: Correction,
    classes: Collection[str],
    lattices: Sequence[Lattice],
) -> Retyped:
    """What is typed where no box is gets one without ink. A `?` or a sign that stays is no label."""
    by_box = {mark.box: mark for mark in marks}
    shown = [mark for word in correction.words for mark in word.glyphs if mark.box in by_box]
    old = [mark.text or UNKNOWN for mark in shown]
    typed = _typed_glyphs(correction.text, {*old, *classes}, len(shown))
    taken = set(by_box)
    labels = {}
    new_marks = []
    for old_span, new_span in _matched(old, [glyph.label for glyph in typed]):
        paired = list(zip(shown[old_span], old[old_span], typed[new_span]))
        for mark, was, glyph in paired:
            stays_unread = glyph.label == was and (mark.is_sign or not mark.text)
            if not stays_unread:
                labels[mark.box] = glyph.label
            new_marks.append(replace(by_box[mark.box], spaced=glyph.spaced))
        extra = typed[new_span][len(paired) :]
        if extra:
            gap = _gap(shown, old_span.stop, len(extra), correction.room, lattices)
            for box, glyph in zip(_slots(gap, len(extra), taken), extra):
                new_marks.append(Mark(box, NO_INK, label=glyph.label, spaced=glyph.spaced))
    replaced = {mark.box for mark in shown}
    return Retyped([mark for mark in marks if mark.box not in replaced] + new_marks, labels)


def _typed_glyphs(text: str, known: Collection[str], boxes: int) -> list[_Typed]:
    """A known label of several characters is one glyph. So is a name that is typed over one box."""
    words = text.split()
    if boxes == 1 and len(words) == 1 and words[0].isalpha():
        return [_Typed(words[0], True)]
    long_labels = sorted((label for label in known if len(label) > 1), key=len, reverse=True)
    glyphs = []
    for word in words:
        start = 0
        while start < len(word):
            label = next((one for one in long_labels if word.startswith(one, start)), word[start])
            stop = start + len(label)
            while stop < len(word) and unicodedata.category(word[stop]).startswith("M"):
                stop += 1  # a vowel sign or an accent belongs to its letter
            glyphs.append(_Typed(word[start:stop], start == 0))
            start = stop
    return glyphs


def _matched(old: list[str], new: list[str]) -> list[tuple[slice, slice]]:
    """Stretches of the two that stand for each other, with as few changes as can be."""
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    spans = [(slice(*change[1:3]), slice(*change[3:])) for change in changes]
    edits = sum(max(len(old[a]), len(new[b])) for a, b in spans if old[a] != new[b])
    if len(old) == len(new) and sum(a != b for a, b in zip(old, new)) <= edits:
        return [(slice(0, len(old)), slice(0, len(new)))]
    return spans


def _gap(
    marks: Sequence[Mark], place: int, characters: int, room: Box, lattices: Sequence[Lattice]
) -> Box:
    """Room for new characters before the mark at this place, and in their neighbour's cell."""
    if not marks:
        x, y, wide, tall = room
        return x + wide // 4, y + tall // 4, wide // 2, max(tall // 2, 1)
    neighbour = marks[max(place - 1, 0)]
    near = marks[max(place - 2, 0) : place + 2]
    _, y, _, tall = max(
        (mark.box for mark in near if mark.cell == neighbour.cell), key=lambda box: box[3]
    )
    x, _, wide, _ = neighbour.box
    wanted = round(_ROOM_OF_A_CHARACTER * tall * characters)
    left, right = (x + wide, x + wide + wanted) if place else (x - wanted, x)
    if 0 < place < len(marks):
        right = min(right, marks[place].box[0])
    if neighbour.cell and neighbour.table is not None:
        wall, _, across, _ = lattices[neighbour.table].box_of(*neighbour.cell)
        left = max(left, wall + across // 10)
        right = min(right, wall + across - across // 10)
    if right <= left:  # they then share the neighbour's edge
        left = right = x + wide - 1 if place else x
    return left, y, right - left, tall


def _slots(gap: Box, number: int, taken: set[Box]) -> list[Box]:
    """Boxes side by side, which join `taken`. A box is known by its place, so none repeats one."""
    x, y, wide, tall = gap
    slots = []
    for place in range(number):
        left = x + place * wide // number
        boxes = ((left, y, max(wide // number, 1), tall + more) for more in count())
        slots.append(next(box for box in boxes if box not in taken))
        taken.add(slots[-1])
    return slots
