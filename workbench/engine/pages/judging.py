"""From the pipeline's answers to a page's readings: which marks are signs, and which are `?`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from workbench.core.decision import UNREAD
from workbench.core.page import Mark
from workbench.engine.pages.calibration import Calibration
from workbench.scan.layout import are_full, sorts_of_marks
from workbench.scan.sorts import ANY_SCRIPT, SCRIPTS, SIGNS, SORTS

_FIRST_SIGN = len(SORTS) - len(SIGNS)
_SLASH = SORTS.index("/")
_PLUS = SORTS.index("+")
# A page's hand may be unlike all of the references', so a high cost says little of the script.
_SAY_OF_THE_COST = (0.5, 3)  # the least and the most that it multiplies the odds by
_SAME_SCRIPT_ODDS = 200  # that a glyph of the references' script is of one of their classes
_FAVOUR_OVER_SIGNS = 1.2
_PLAIN_SIGN = 0.93
_TALL_SLASH = 1.06  # times its neighbours
_BEST_FITTING = 100
_HOPELESS = 0.05
_RARE_SORT = 1e-4  # the least that any sort counts as usual for a class
# The chance that the next glyph is of their script if this one is not, or the reverse.
_CHANGE_IN_A_WORD = 0.03
_CHANGE_BETWEEN_WORDS = 0.1
_FIRST_ODDS = 3  # that a line begins with a glyph of their script


def judged(
    marks: Sequence[Mark], answers: np.ndarray, classes: Sequence[str], calibration: Calibration
) -> list[Mark]:
    """The marks, which are in reading order, with their readings and confidences."""
    sorts = _sorts(marks)
    usual_sorts = calibration.sorts[answers["predicted"]].clip(_RARE_SORT)
    likeness = (sorts * usual_sorts).sum(1)
    fitting = np.where(answers["predicted"] == UNREAD, 0, calibration.odds_of_fitting(answers))
    is_sign, belonging = _weighed(marks, sorts, likeness, fitting)
    signs = sorts[:, _FIRST_SIGN:]
    confidences = np.where(is_sign, signs.max(1), belonging * calibration.chance_of_right(answers))
    read = []
    for number, mark in enumerate(marks):
        reading = ""
        if is_sign[number]:
            reading = SIGNS[signs[number].argmax()]
        elif belonging[number] > 0.5:
            reading = classes[answers["predicted"][number]]
        confidence = float(confidences[number] * mark.whole)
        sign = bool(is_sign[number])
        read.append(replace(mark, reading=reading, confidence=confidence, is_sign=sign))
    return read


def may_belong(marks: Sequence[Mark], calibration: Calibration) -> np.ndarray:
    """Whether the best answer that the pipeline could give would make each a glyph of a class.

    Plain signs and prose would not be, so the pipeline is spared them.
    """
    sorts = _sorts(marks)
    likeness = sorts @ calibration.sorts.max(0).clip(_RARE_SORT)
    is_sign, belonging = _weighed(marks, sorts, likeness, np.full(len(marks), _BEST_FITTING))
    return ~is_sign & (belonging > _HOPELESS)


def _weighed(
    marks: Sequence[Mark], sorts: np.ndarray, likeness: np.ndarray, fitting: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each mark is a sign, and the chance that it is a glyph of the alphabet.

    `likeness` is the chance of the sorts that its class shows, and `fitting` the pipeline's odds.
    """
    # An alphabet may have a glyph that looks like a sign, and then the pipeline reads it.
    as_a_class = likeness * np.minimum(fitting, _FAVOUR_OVER_SIGNS)
    is_sign = sorts[:, _FIRST_SIGN:].sum(1) > np.maximum(as_a_class, 0.5)
    odds = len(SCRIPTS) * likeness * fitting.clip(*_SAY_OF_THE_COST)
    of_the_script = _chance(odds)
    # A symbol such as = or % stands beside any script, so it says nothing of its neighbours.
    glyphs = np.flatnonzero(~is_sign & are_full(sorts)).tolist()
    of_the_script[glyphs] = _in_context([marks[k] for k in glyphs], odds[glyphs])
    return is_sign, of_the_script * _chance(_SAME_SCRIPT_ODDS * fitting)


def _chance(odds: np.ndarray) -> np.ndarray:
    return odds / (1 + odds)


def unjudged(marks: Sequence[Mark]) -> list[Mark]:
    """While there is no pipeline to ask, only the signs are read."""
    read = []
    for mark, signs in zip(marks, _sorts(marks)[:, _FIRST_SIGN:]):
        is_sign = bool(signs.sum() > 0.5)
        reading = SIGNS[signs.argmax()] if is_sign else ""
        confidence = float(signs.max() * mark.whole) if is_sign else 0.0
        read.append(replace(mark, reading=reading, confidence=confidence, is_sign=is_sign))
    return read


def _sorts(marks: Sequence[Mark]) -> np.ndarray:
    """[mark, sort], as the finder saw them and as their words allow."""
    sorts = sorts_of_marks(marks)
    for number in np.flatnonzero(sorts[:, [_SLASH, _PLUS]].max(1) > 0.5).tolist():
        if not _may_be_a_sign(marks, number, sorts[number]):
            sorts[number] = ANY_SCRIPT
    return sorts


def _may_be_a_sign(marks: Sequence[Mark], number: int, sorts: np.ndarray) -> bool:
    """A stroke or a cross is often a glyph. A slash stands between two, and a written one is tall."""
    mark = marks[number]
    near = marks[max(number - 1, 0) : number + 2]
    neighbours = [other for other in near if other is not mark and _in_one_word(other, mark)]
    is_plain = sorts.max() > _PLAIN_SIGN
    if not neighbours:
        return is_plain
    if sorts.argmax() == _PLUS:
        return True
    is_tall = mark.box[3] > _TALL_SLASH * max(other.box[3] for other in neighbours)
    return len(neighbours) == 2 and (is_tall or is_plain)


def _in_one_word(first: Mark, second: Mark) -> bool:
    return (first.line, first.word) == (second.line, second.word)


def _in_context(marks: Sequence[Mark], odds: np.ndarray) -> np.ndarray:
    """The chance that each glyph is of the references' script, from its own odds and those along its line.

    So the l of a word of letters is no 1, and an odd digit among digits is still a digit.
    """
    changes: list[float | None] = []
    for first, second in pairwise(marks):
        if first.line != second.line:
            changes.append(None)
        else:
            changes.append(
                _CHANGE_IN_A_WORD if _in_one_word(first, second) else _CHANGE_BETWEEN_WORDS
            )
    from_the_left = _carried(odds.tolist(), changes, _FIRST_ODDS)
    from_the_right = _carried(odds.tolist()[::-1], changes[::-1], 1)[::-1]
    return _chance(odds * from_the_left * from_the_right)


def _carried(odds: list[float], changes: list[float | None], first: float) -> np.ndarray:
    """The odds that the glyphs before each one give it. A change of None starts a new line."""
    carried = [first]
    for own, change in zip(odds, changes):
        so_far = carried[-1] * own
        if change is None:
            carried.append(first)
        else:
            carried.append((so_far * (1 - change) + change) / (so_far * change + 1 - change))
    return np.array(carried[: len(odds)])
