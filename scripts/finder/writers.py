"""Who writes on a made-up page, and what."""

import string
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from scripts.finder import fonts
from scripts.finder.shapes import CLASSES, Shape
from scripts.finder.stock import Hand, Stock

Random = np.random.Generator

_PROSE = "eeeeeetttttaaaaoooooiiiinnnnsssshhhrrrddllllcuummwffggyppbbvkjxqz"
_OTHER_SCRIPT = "\N{OBJECT REPLACEMENT CHARACTER}"  # any glyph of the writer's own alphabet
# In a pattern, 9 is any digit, a and A are any letter, and O is one that is like a digit.
_NUMBERS = (
    *("9", "99", "999", "9999", "99999", "999999", "9999999999") * 3,
    *("9.9", "99.99", "9.999", "99.999", "999.999", "0.99", ".99", "9,9", "99,99", "9,999.99"),
    *("-9", "-9.99", "-99", "+99", "+9.9", "9+9", "9-9", "99-99", "9999-99-99", "−9.9", "9–9"),
    *("9/9", "99/99/9999", "99/99", "9/9/99", "9:99", "99:99:99", "999,999", "99.000", "+9"),
    *("9.999.-", "9999.", "99.999-", "999=", "99,", "99%", "$99", "(99)", "9,999", "1/1"),
)
# Print shows where a letter or a slash stands among digits. A hand may not.
_PRINTED_NUMBERS = (
    *_NUMBERS,
    *("O99", "A99", "O9", "AO999", "9O", "99aa", "9O9", "O-99", "9.9aa", "A9O9", "O999", "9a") * 2,
    *("9/9", "99/99/9999", "99/9", "9/99", "9,9", "9,999", "+9") * 2,
)
_LIKE_DIGITS = "BBBOODSSZIlloogbqGT"
_AMOUNTS = ("99", "999", "9999", "9999", "99999", "9.999", "99.999", "999.999", "9900", "99.000")
_ENDINGS = ("", "", "", "", "", ".", ".", ".-", ".-", "-", "-", "=", ",")


class Placed(NamedTuple):
    """A glyph in a line. Lengths are shares of the text's size."""

    shape: Shape
    x: float  # of its middle
    y: float  # the same, from the baseline
    wide: float  # its scale across
    tall: float


@dataclass(frozen=True)
class Writer:
    hand: Hand
    is_print: bool
    pen: float  # half a stroke's width, or how much bolder an outline is
    slant: float = 0
    narrowing: float = 1
    gap: float = 0  # between glyphs
    unsteadiness: float = 0
    darkness: float = 1
    joins: float = 0  # the chance of a stroke from one glyph to the next
    prose: float = 0  # the chance that a word is no number

    def word(self, rng: Random) -> str:
        if _OTHER_SCRIPT in self.hand:
            return _OTHER_SCRIPT * rng.integers(1, 7)
        if rng.random() >= self.prose:
            return _filled(pick(rng, _PRINTED_NUMBERS if self.is_print else _NUMBERS), rng)
        word = "".join(pick(rng, _PROSE) for _ in range(rng.integers(1, 9)))
        if rng.random() < 0.12:
            word += pick(rng, fonts.ACCENTED)
        word = pick(rng, (word, word, word, word.capitalize(), word.capitalize(), word.upper()))
        return word + pick(rng, (*[""] * 12, ".", ",", ":", "-", pick(rng, fonts.SYMBOLS)))

    def single(self, rng: Random) -> str:
        if _OTHER_SCRIPT in self.hand:
            return _OTHER_SCRIPT
        is_letter = rng.random() < self.prose**3
        return pick(rng, string.ascii_letters if is_letter else string.digits)

    def amount(self, rng: Random) -> str:
        return _filled(pick(rng, _AMOUNTS), rng) + pick(rng, _ENDINGS)

    def laid_out(self, text: str, rng: Random) -> tuple[list[Placed], float]:
        """The glyphs of a word, and its width."""
        placed = []
        x = 0.0
        for character in text:
            if character not in self.hand:
                continue
            shape = pick(rng, self.hand[character])
            tall = np.exp(rng.normal(0, 0.11 * self.unsteadiness))
            if character == "0" and rng.random() < 0.3 * self.unsteadiness:
                tall *= rng.uniform(0.6, 0.9)
            wide = self.narrowing * tall * np.exp(rng.normal(0, 0.12 * self.unsteadiness))
            y = (shape.top + shape.tall / 2) * tall + rng.normal(0, 0.06 * self.unsteadiness)
            before, after = (bearing * wide + self.pen for bearing in shape.bearings)
            gap = self.gap + rng.normal(0, 0.07 * self.unsteadiness)
            if not self.is_print:
                is_slim = shape.wide * wide < 0.3  # it would vanish into a neighbour
                before += max(gap, 0.06 if is_slim else -0.16) / 2
                after += max(gap, 0.06 if is_slim else -0.16) / 2
            else:
                after += gap
            placed.append(Placed(shape, x + before + shape.wide * wide / 2, y, wide, tall))
            x += before + shape.wide * wide + after
        return placed, x


def pick[Choice](rng: Random, choices: Sequence[Choice]) -> Choice:
    return choices[rng.integers(len(choices))]


def log_uniform(rng: Random, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def any_writer(stock: Stock, rng: Random) -> Writer:
    makers = (digit_writer, printer, _letter_writer, _other_writer, _other_printer)
    return makers[rng.choice(len(makers), p=(0.36, 0.36, 0.11, 0.14, 0.03))](stock, rng)


def printer(stock: Stock, rng: Random) -> Writer:
    """Much print is in plain faces."""
    return _printing(pick(rng, pick(rng, (stock.faces, stock.faces, stock.plain_faces))), rng)


def figure_printer(stock: Stock, rng: Random) -> Writer:
    return replace(printer(stock, rng), prose=0.3)


def digit_writer(stock: Stock, rng: Random) -> Writer:
    if rng.random() < 0.15:
        # The signs are paths, and the pen that is given here only makes outlines bolder.
        return replace(_writing(stock.digit_outlines | stock.signs, rng), pen=0.05)
    hand = {digit: pick(rng, stock.digit_paths)[digit] for digit in string.digits}
    return _writing(stock.letters | hand | stock.signs, rng)


def _letter_writer(stock: Stock, rng: Random) -> Writer:
    writer = digit_writer(stock, rng)
    gap = max(writer.gap, 0.04)
    return replace(writer, hand=stock.letters | writer.hand, prose=0.95, gap=gap, joins=0)


def _other_writer(stock: Stock, rng: Random) -> Writer:
    writer = _writing({_OTHER_SCRIPT: pick(rng, stock.alphabets)}, rng)
    pen = min(writer.pen, 0.055)
    narrowing = log_uniform(rng, 0.8, 1.9)
    return replace(writer, pen=pen, narrowing=narrowing, gap=rng.uniform(0.2, 0.9), joins=0)


def _other_printer(stock: Stock, rng: Random) -> Writer:
    face = pick(rng, stock.other_faces)
    shapes = [shape for shape in face.values() if CLASSES[shape.taught] == "other script"]
    return replace(_printing({}, rng), hand={_OTHER_SCRIPT: shapes}, gap=rng.uniform(0.03, 0.4))


def _printing(face: fonts.Face, rng: Random) -> Writer:
    return Writer(
        hand={character: [shape] for character, shape in face.items()},
        is_print=True,
        pen=pick(rng, (0, 0, rng.uniform(-0.006, 0.025))),
        narrowing=pick(rng, (1, log_uniform(rng, 0.75, 1.15))),
        gap=pick(rng, (0, 0, 0, rng.uniform(-0.04, 0.05), rng.uniform(0, 0.4))),
        darkness=pick(rng, (1, 1, rng.uniform(0.5, 1))),
        prose=pick(rng, (0, 0, 0.3, 0.5, 0.95)),
    )


def _writing(hand: Hand, rng: Random) -> Writer:
    return Writer(
        hand=hand,
        is_print=False,
        pen=log_uniform(rng, 0.014, 0.085),
        slant=float(np.clip(rng.normal(0.12, 0.2), -0.3, 0.65)),
        narrowing=log_uniform(rng, 0.65, 1.4),
        gap=pick(rng, (rng.uniform(-0.15, 0.12), rng.uniform(0, 0.3), rng.uniform(0.05, 0.7))),
        unsteadiness=rng.uniform(0.4, 1.3),
        darkness=pick(rng, (1, rng.uniform(0.5, 1))),
        joins=pick(rng, (0, 0, 0, 0.1, 0.4)),
    )


def _filled(pattern: str, rng: Random) -> str:
    letters = {"a": string.ascii_lowercase, "A": string.ascii_uppercase, "O": _LIKE_DIGITS}
    choices = {"9": "001123456789", **letters}
    return "".join(pick(rng, choices.get(character, character)) for character in pattern)
