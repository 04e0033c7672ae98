"""Render the references that `digits` adds to MNIST: print, and pen styles that MNIST lacks.

MNIST was written in the United States, so it has few ones with a long upstroke, barred sevens or
hooked nines. These are drawn here from stroke outlines with seeded random wobble.
"""

from pathlib import Path

import cv2
import numpy as np
from scipy.interpolate import make_interp_spline

import workbench as wb
from workbench.algorithms.ink import cropped, resized
from workbench.algorithms.normalise import normalise_all
from workbench.core.dataset import Dataset
from workbench.core.page import ScanSettings
from workbench.core.samples import stack
from workbench.core.spec import Normalise
from workbench.io.datasets.packing import write_npz
from workbench.scan.segment import prepare

COPIES = 120
LOOKS = [
    (70, 0.6, 1, 0),
    (30, 0.8, 0.72, 0),
    (26, 1.2, 1, 0.04),
    (20, 1.7, 1, 0),
    (20, 1.7, 1, 0.05),
    (18, 2.1, 1, 0.03),
]
# Strokes apart by "|", each a smooth curve through x,y points in a 100 × 100 box, y downward.
STYLES = [
    ("1", "15,55 35,30 55,0 | 55,0 53,50 52,100"),
    ("1", "25,32 42,17 55,0 | 55,0 54,50 52,100"),
    ("1", "10,75 32,38 50,0 | 50,0 55,50 60,100"),
    ("1", "22,35 40,18 52,0 | 52,0 51,50 50,100 | 25,100 50,99 78,100"),
    ("1", "12,50 36,26 55,0 | 55,0 52,50 50,100 | 28,100 50,99 75,99"),
    ("7", "15,3 50,2 80,0 | 80,0 58,50 40,100 | 28,53 58,51 85,50"),
    ("7", "14,22 15,12 18,2 | 18,2 48,6 80,0 | 80,0 60,50 42,100 | 32,55 60,52 86,52"),
    ("7", "20,5 45,2 68,0 | 68,0 64,50 58,100 | 35,52 62,50 90,48"),
    ("7", "12,2 50,1 86,0 | 86,0 62,50 40,100"),
    ("7", "22,5 48,3 74,0 | 74,0 62,50 52,100"),
    ("4", "22,0 18,28 14,55 | 14,55 48,55 82,55 | 70,0 68,50 66,100"),
    ("9", "74,10 48,0 25,18 32,42 58,40 75,16 | 75,10 72,55 68,100"),
    ("3", "22,12 48,0 70,16 62,38 42,46 | 42,46 70,56 72,84 46,100 20,88"),
    ("6", "66,0 38,24 24,66 42,98 72,88 70,60 44,54 26,72"),
    ("8", "70,14 50,0 30,16 48,44 72,72 52,100 28,78 48,48 70,14"),
    ("9", "75,12 50,0 24,16 28,42 55,44 76,18 | 76,12 77,60 62,94 38,100 20,86"),
    ("9", "72,10 48,0 26,18 36,40 60,34 74,12 | 74,10 70,60 52,96 30,98 12,92"),
    ("4", "32,0 24,30 15,58 | 15,58 45,57 80,55 | 66,20 64,60 62,100"),
    ("4", "58,0 35,32 12,64 | 12,64 50,63 88,62 | 62,35 60,70 58,100"),
    ("4", "25,0 20,35 32,52 55,45 70,28 | 74,0 68,50 62,100"),
    ("2", "22,25 35,3 62,3 70,30 45,68 15,98 | 15,98 35,88 60,98 88,92"),
    ("2", "30,18 45,0 64,10 58,45 35,80 15,98 | 15,98 55,96 100,90"),
    ("3", "22,2 50,1 76,0 | 76,0 58,20 42,40 | 42,40 72,52 72,84 45,100 18,88"),
    ("5", "34,2 30,22 26,44 | 26,44 58,40 75,68 55,98 20,90 | 38,3 62,1 88,0"),
    ("6", "72,4 48,4 26,40 26,85 52,100 74,78 58,52 28,62"),
    ("0", "50,0 22,25 22,75 50,100 78,75 78,25 50,0 | 70,12 50,50 30,88"),
]


def written(outline: str, rng: np.random.Generator) -> np.ndarray:
    canvas, pen = np.zeros((220, 220), np.uint8), int(rng.integers(4, 11))
    pose = np.array([[rng.uniform(0.7, 1.3), rng.normal(0, 0.08)], [rng.normal(-0.1, 0.15), 1]])
    waves, phases = rng.normal(0, 0.03, (2, 2)), rng.uniform(0, 7, 2)
    for stroke in outline.split("|"):
        knots = np.array([point.split(",") for point in stroke.split()], float)
        knots += 6 * np.sin(knots @ waves + phases) + rng.normal(0, 1.5, knots.shape)
        curve = make_interp_spline(np.linspace(0, 1, len(knots)), knots, k=2)(np.linspace(0, 1, 40))
        cv2.polylines(
            canvas, [((curve - 50) @ pose + 110).astype(np.int32)], False, 255, pen, cv2.LINE_AA
        )
    return canvas


def printed_as(
    glyph: np.ndarray, look: tuple[int, float, float, float], rng: np.random.Generator
) -> np.ndarray:
    """As the scan stages would deliver it from a photo of this height, blur, width and boldness."""
    height, blur, narrowing, boldness = look
    spread = 1 + round(boldness * len(glyph))
    ink = cropped(cv2.dilate(np.pad(glyph, spread), np.ones((spread, spread), np.uint8)))
    small = resized(ink, height, round(height * narrowing * ink.shape[1] / ink.shape[0]))
    photo = 220 - 0.7 * cv2.GaussianBlur(np.pad(small, 2 * height), (0, 0), blur)
    photo = (photo + rng.normal(0, 1.5, photo.shape)).astype(np.uint8)
    return cropped(prepare(photo, ScanSettings(ink="dark", sheet=False, ruling=False)).ink)


def main() -> None:
    rng, printed = np.random.default_rng(0), wb.load_dataset("printed")
    rows = [(written(outline, rng), label, "") for label, outline in STYLES for _ in range(COPIES)]
    for look in LOOKS:
        seen = (printed_as(glyph, look, rng) for glyph in printed.samples)
        rows += zip(seen, printed.texts, printed.groups)
    pictures, labels, groups = zip(*rows)
    framed = normalise_all(stack(pictures), Normalise(pen="even"))
    styles = Dataset.of(framed, labels, name="styles", groups=groups)
    write_npz(styles, Path(__file__).parents[1] / "resources" / "reading" / "styles.npz")


if __name__ == "__main__":
    main()
