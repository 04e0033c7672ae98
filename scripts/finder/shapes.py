"""Glyphs as distance fields, which can be drawn at any size and with any pen."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt
from skimage.morphology import skeletonize

from scripts.pen_styles import Strokes
from workbench.scan.sorts import SIGNS, SORTS

UNIT = 64  # a field's pixels for the height of a digit
MARGIN = 12  # pixels round the glyph, which the widest pen needs
STEPS_PER_PIXEL = 8
# Knowing which digit it sees helps the network to find one. It is shipped without that knowledge.
CLASSES = (*"0123456789", *SORTS[1:])


@dataclass(frozen=True)
class Shape:
    """Lengths are shares of a digit's height."""

    field: np.ndarray  # int8: the distance to the pen's path, or to the outline and negative within
    is_path: bool
    taught: int  # its place in CLASSES
    top: float = -1  # from the baseline, downward
    bearings: tuple[float, float] = (0, 0)  # a font's space to its left and right

    @property
    def wide(self) -> float:
        return (self.field.shape[1] - 2 * MARGIN) / UNIT

    @property
    def tall(self) -> float:
        return (self.field.shape[0] - 2 * MARGIN) / UNIT


def class_of(character: str) -> int:
    if character in "−–":
        return CLASSES.index("-")
    if character in SIGNS or character in "0123456789":
        return CLASSES.index(character)
    if not character.isalnum():
        return CLASSES.index("symbol")
    is_latin = ord(character) < 0x250
    return CLASSES.index("letter" if is_latin else "other script")


def field_of(mask: np.ndarray, is_path: bool) -> np.ndarray:
    rows, columns = np.nonzero(mask)
    tight = mask[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    padded = np.pad(tight, MARGIN)
    distance = distance_transform_edt(~padded)
    if not is_path:
        distance = np.where(padded, 0.5 - distance_transform_edt(padded), distance - 0.5)
    return np.clip(np.rint(distance * STEPS_PER_PIXEL), -127, 127).astype(np.int8)


def of_strokes(strokes: Strokes, character: str) -> Shape:
    """From pen strokes in the frame of `pen_styles`."""
    points = np.concatenate(strokes)
    corner = points.min(0)
    scale = UNIT / 100
    wide, tall = (np.ptp(points, axis=0) * scale).astype(int) + 2
    canvas = Image.new("1", (wide, tall))
    pen = ImageDraw.Draw(canvas)
    for stroke in strokes:
        path = ((stroke - corner) * scale).ravel().tolist()
        pen.line(path + path[-2:], 1)
    return Shape(field_of(np.array(canvas), True), True, class_of(character), corner[1] / 100 - 1)


def of_picture(ink: np.ndarray, taught: int, is_path: bool, size: float = 1) -> Shape:
    """From a picture of a glyph that stands on the baseline, with its longer side `size`."""
    picture = Image.fromarray(ink)
    picture = picture.crop(picture.getbbox())
    scale = size * UNIT / max(picture.height, 0.75 * picture.width)
    sides = [max(1, round(side * scale)) for side in picture.size]
    scaled = np.array(picture.resize(sides, Image.Resampling.BICUBIC))
    mask = scaled > 0.45 * scaled.max()
    if is_path:
        mask = skeletonize(mask)
    field = field_of(mask, is_path)
    return Shape(field, is_path, taught, -(len(field) - 2 * MARGIN) / UNIT)
