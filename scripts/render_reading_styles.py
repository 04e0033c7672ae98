"""Render the references that `digits` adds to MNIST: print, and pen styles that MNIST lacks.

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
from workbench.algorithms.normalise import normalise_all
from workbench.algorithms.parallel import parallel_map
from workbench.core.dataset import Dataset
from workbench.core.samples import stack
from workbench.core.spec import Normalise
from workbench.io.datasets.packing import write_npz
from workbench.scan.network import look

COPIES_OF_A_STYLE = 160
# Of each photograph of the printed digits: their height and the blur in pixels, and their narrowing.
LOOKS = [(40, 0.5, 1), (30, 0.8, 0.72), (26, 1.4, 1.1), (20, 1.5, 1), (20, 2.1, 1), (18, 2.2, 1)]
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
    photo = 200 - 0.6 * gaussian_filter(paper, blur) + noise
    return look(photo.astype(np.uint8)).ink


def main(data: Path) -> None:
    rng = np.random.default_rng(0)
    rows = []
    for label, strokes in pen_styles.pendigits(data / "pendigits" / "pendigits-train"):
        rows.append((drawn(strokes, rng, bend=0.5), label, ""))
    for label, outlines in pen_styles.DIGITS.items():
        for outline in outlines * COPIES_OF_A_STYLE:
            rows.append((drawn(pen_styles.written(outline, rng), rng, bend=1), label, ""))
    printed = wb.load_dataset("printed")
    numbers = range(len(printed))
    for its_look in LOOKS:
        seen = parallel_map(
            lambda k, one=its_look: photographed(printed.samples[k], one, k), numbers
        )
        rows += zip(seen, printed.texts, printed.groups)
    pictures, labels, groups = zip(*rows)
    framed = normalise_all(stack([cropped(ink) for ink in pictures]), Normalise(pen="even"))
    write_npz(Dataset.of(framed, labels, name="styles", groups=groups), _TARGET)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
