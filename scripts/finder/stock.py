"""Every shape that made-up pages are written with. All come from data that may be bundled."""

import zipfile
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.morphology import skeletonize

import workbench as wb
from scripts import pen_styles
from scripts.finder import fonts
from scripts.finder.fonts import Face
from scripts.finder.shapes import CLASSES, MARGIN, Shape, class_of, field_of, of_picture, of_strokes

Hand = dict[str, list[Shape]]  # the ways to write each character

_MNIST_PATHS = 20_000
_MNIST_OUTLINES = 8_000
_COPIES_OF_A_STYLE = 80
_OMNIGLOT_LATIN = "Latin"
_SHORT_LETTERS = "acemnorsuvwxz"
_DESCENDING_LETTERS = "gpqy"


@dataclass(frozen=True)
class Stock:
    digit_paths: list[Hand]  # one for each source
    digit_outlines: Hand
    signs: Hand
    letters: Hand
    alphabets: list[list[Shape]]  # handwritten, and not Latin
    faces: list[Face]
    plain_faces: list[Face]  # without serifs
    other_faces: list[Face]


def gathered(data: Path, font_folder: Path, rng: np.random.Generator) -> Stock:
    """`data` holds pendigits/pendigits-train and omniglot/images_background.zip."""
    fonts.unpack(font_folder)
    mnist = wb.load_dataset("mnist")
    chosen = rng.permutation(np.flatnonzero(~mnist.test))
    trajectories: Hand = defaultdict(list)
    for label, strokes in pen_styles.pendigits(data / "pendigits" / "pendigits-train"):
        trajectories[label].append(of_strokes(strokes, label))
    alphabets, letters = _omniglot(data / "omniglot" / "images_background.zip")
    handwriting = fonts.handwriting_faces(font_folder)
    printing = fonts.printing_faces(font_folder, rng)
    plain = [face for face in printing if face["H"].wide > 0.6 and face["I"].wide < 0.24]
    for face in handwriting + plain[::2]:  # thinned and bent, plain print looks written
        for character, shape in face.items():
            if character.isalpha() or character in fonts.SYMBOLS:
                letters[character].append(_as_path(shape))
    return Stock(
        digit_paths=[
            _mnist(mnist, chosen[:_MNIST_PATHS], is_path=True),
            trajectories,
            _styled(pen_styles.DIGITS, rng, wobble=1),
        ],
        digit_outlines=_mnist(mnist, chosen[-_MNIST_OUTLINES:], is_path=False),
        signs=_styled(pen_styles.SIGNS, rng, wobble=0.5),
        letters=letters,
        alphabets=alphabets,
        faces=printing + handwriting[::2],
        plain_faces=plain,
        other_faces=fonts.other_script_faces(font_folder),
    )


def _mnist(mnist: wb.Dataset, chosen: np.ndarray, is_path: bool) -> Hand:
    hand: Hand = defaultdict(list)
    for picture, label in zip(mnist.samples[chosen], mnist.labels[chosen]):
        hand[str(label)].append(of_picture(picture, class_of(str(label)), is_path))
    return hand


def _styled(outlines: dict[str, list[str]], rng: np.random.Generator, wobble: float) -> Hand:
    hand: Hand = defaultdict(list)
    for character, styles in outlines.items():
        for style in styles * _COPIES_OF_A_STYLE:
            hand[character].append(of_strokes(pen_styles.written(style, rng, wobble), character))
    return hand


def _omniglot(path: Path) -> tuple[list[list[Shape]], Hand]:
    """The other alphabets, and the Latin letters."""
    alphabets = defaultdict(list)
    letters: Hand = defaultdict(list)
    with zipfile.ZipFile(path) as archive:
        for name in sorted(name for name in archive.namelist() if name.endswith(".png")):
            *_, alphabet, character, _ = name.split("/")
            ink = 255 - np.array(Image.open(archive.open(name)).convert("L"))
            if alphabet == _OMNIGLOT_LATIN:
                letter = chr(ord("a") + int(character.removeprefix("character")) - 1)
                letters[letter].append(_small_letter(ink, letter))
            elif alphabet != "Braille":  # its dots say nothing of where a glyph ends
                alphabets[alphabet].append(of_picture(ink, CLASSES.index("other script"), True))
    return list(alphabets.values()), letters


def _small_letter(ink: np.ndarray, letter: str) -> Shape:
    shape = of_picture(ink, class_of(letter), True, size=0.6 if letter in _SHORT_LETTERS else 1)
    return replace(shape, top=-0.6) if letter in _DESCENDING_LETTERS else shape


def _as_path(shape: Shape) -> Shape:
    path = skeletonize(shape.field < 0)
    above = np.flatnonzero(path.any(1))[0] - MARGIN
    top = shape.top + above * shape.tall / (len(path) - 2 * MARGIN)
    return Shape(field_of(path, True), True, shape.taught, top)
