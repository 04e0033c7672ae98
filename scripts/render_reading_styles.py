"""Render the references that `digits` adds to MNIST: print, pen styles, and thin digits made bolder.

    python -m scripts.render_reading_styles DATA

DATA holds pendigits/pendigits-train. Print is photographed and goes through the finder, so run
this again after the finder is trained.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter

import workbench as wb
from scripts import pen_styles
from workbench.algorithms.ink import cropped, resized
from workbench.algorithms.normalise import normalise_all, stroke_width
from workbench.algorithms.parallel import parallel_map
from workbench.core.dataset import Dataset
from workbench.core.samples import stack
from workbench.core.spec import Normalise
from workbench.io.datasets.fonts import bundled_families
from workbench.io.datasets.packing import write_npz
from workbench.scan.glyphs import crisp
from workbench.scan.network import look

COPIES_OF_A_STYLE = 240
# Forms whose loops and gaps a broad pen closes. The finder does not need them.
CLOGGED = {
    "0": [
        "40,4 66,8 78,50 62,94 30,96 16,70",
        "46,2 20,30 24,80 54,92 78,55 68,10 46,2 | 10,94 50,96 92,92",
    ],
    "1": ["10,100 38,62 62,14 58,2 48,24 44,50", "30,100 48,56 60,10 52,2 42,30 46,56 40,100"],
    "2": [
        "38,46 16,34 26,6 58,2 72,30 50,72 22,98 12,88 34,78 58,92 82,98",
        "50,44 30,40 28,12 54,0 68,24 46,66 22,92 34,100 70,94",
        "34,20 46,2 60,10 50,56 30,96 22,88 40,84 62,98",
    ],
    "3": ["26,24 36,2 62,6 60,30 40,44 | 40,44 66,54 70,84 44,100 20,90 22,74"],
    "5": [
        "84,4 50,4 24,26 30,44 64,42 78,68 54,96 20,94 16,76",
        "90,2 62,8 38,14 | 38,14 28,32 20,48 | 20,48 56,42 70,66 46,96 18,92 20,78",
        "80,0 58,22 44,36 | 44,20 44,60 38,100 | 38,100 26,84 12,62",
    ],
    "7": ["36,8 48,14 62,0 | 62,0 56,50 48,100 | 36,44 56,48 74,40"],
}
# Of each photograph of the printed digits: their height and the blur in pixels, and their narrowing.
LOOKS = [(40, 0.5, 1), (30, 0.8, 0.72), (26, 1.4, 1.1), (20, 1.3, 1)]
BLURRED_LOOKS = 24  # of plain type alone, since little else is legible then
THIN_DIGITS = 12_000  # of MNIST's training part
_PLAIN_TYPE = ("sans serif", "transitional")
_TARGET = Path(__file__).parents[1] / "resources" / "reading" / "styles.npz"
_CANVAS = 260
_PHOTO = 80


def drawn(strokes: pen_styles.Strokes, rng: np.random.Generator, bend: float) -> np.ndarray:
    """With any pen, and stretched and slanted by up to `bend` times the usual."""
    stretch = np.exp(bend * rng.normal(0, 0.22))
    slant, tilt = bend * rng.normal(0, (0.16, 0.1))
    pose = np.array([[stretch, tilt], [slant, 1]])
    middle = np.concatenate(strokes).mean(0)
    canvas = Image.new("L", (_CANVAS, _CANVAS))
    width = int(rng.integers(4, 11))
    for stroke in strokes:
        points = (stroke - middle) @ pose + _CANVAS / 2
        ImageDraw.Draw(canvas).line([*points.ravel(), *points[-1]], 255, width, joint="curve")
    return np.asarray(canvas)


def photographed(glyph: np.ndarray, conditions: tuple[int, float, float], seed: int) -> np.ndarray:
    """The ink that the finder makes of it."""
    height, blur, narrowing = conditions
    ink = cropped(glyph)
    small = resized(ink, height, round(height * narrowing * ink.shape[1] / ink.shape[0]))
    top, left = (_PHOTO - np.array(small.shape)) // 2
    paper = np.zeros((_PHOTO, _PHOTO))
    paper[top : top + small.shape[0], left : left + small.shape[1]] = small
    noise = np.random.default_rng(seed).normal(0, 1.5, paper.shape)
    halo = gaussian_filter(paper, 2 * blur)
    photo = 200 - 0.45 * gaussian_filter(paper, blur) - 0.2 * halo + noise
    return crisp(look(photo.astype(np.uint8)).ink)


def thin_digits() -> list[tuple[np.ndarray, str, str]]:
    """MNIST's thinnest. A page's glyphs have their pen evened, which closes gaps that these keep."""
    mnist = wb.load_dataset("mnist")
    numbers = np.flatnonzero(~mnist.test)
    widths = [stroke_width(mnist.samples[number] > 127) for number in numbers]
    thinnest = np.sort(numbers[np.argsort(widths, kind="stable")[:THIN_DIGITS]])
    return [(mnist.samples[number], mnist.label(number), "") for number in thinnest]


def main(data: Path) -> None:
    rng = np.random.default_rng(0)
    rows = []
    for label, strokes in pen_styles.pendigits(data / "pendigits" / "pendigits-train"):
        rows.append((drawn(strokes, rng, bend=0.5), label, ""))
    for label, outlines in [*pen_styles.DIGITS.items(), *CLOGGED.items()]:
        for outline in outlines * COPIES_OF_A_STYLE:
            rows.append((drawn(pen_styles.written(outline, rng), rng, bend=1), label, ""))
    printed = wb.load_dataset("printed")
    families = bundled_families()
    shots = [(number, conditions) for conditions in LOOKS for number in range(len(printed))]
    for number, family in enumerate(printed.groups):
        if families[family]["type class"] in _PLAIN_TYPE:
            for _ in range(BLURRED_LOOKS):
                height = int(rng.integers(16, 26))
                shots.append(
                    (number, (height, height * rng.uniform(0.07, 0.135), rng.uniform(0.9, 1.2)))
                )

    def shot(seed: int) -> tuple[np.ndarray, str, str]:
        number, conditions = shots[seed]
        ink = photographed(printed.samples[number], conditions, seed)
        return ink, printed.label(number), printed.groups[number]

    rows += parallel_map(shot, range(len(shots)))
    rows += thin_digits()
    pictures, labels, groups = zip(*rows)
    framed = normalise_all(stack([cropped(ink) for ink in pictures]), Normalise(pen="even"))
    write_npz(Dataset.of(framed, labels, name="styles", groups=groups), _TARGET)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
