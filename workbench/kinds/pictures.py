"""Pictures: uint8 [row, column], with 0 for paper and 255 for full ink."""

import math
from collections import Counter

import numpy as np

from workbench.algorithms.copies import Copies, picture_copies, picture_copies_among
from workbench.algorithms.normalise import Steps, normalisation_steps, normalise_all, nudged
from workbench.algorithms.repairs import tidied
from workbench.algorithms.traits import picture_traits
from workbench.core.dataset import Dataset
from workbench.core.errors import NoInk, WorkbenchError
from workbench.core.samples import SampleList, stack
from workbench.core.spec import Normalise, SuitedNormalise
from workbench.kinds.base import Kind, Nudge, Thumbnail, Trait
from workbench.kinds.conventions import PixelConventions, as_ink, conventions_of

_EACH_OWN = "each picture has its own"  # as pictures of several sizes do
Conventions = PixelConventions | str

_SMALLEST_SQUARE = 4 * 4  # a shorter row of numbers is no flattened picture
_NARROWEST = 8  # a table with fewer columns is a series of several channels
_OWN_SIZES = (8, 128)  # the bounds on "the data set's own size"
_SIZES_LOOKED_AT = 1000
_LARGEST_GIVEN = 320  # larger pictures are scaled down even so


def is_square(count: int) -> bool:
    """Whether so many numbers make a square picture."""
    return count >= _SMALLEST_SQUARE and math.isqrt(count) ** 2 == count


class PictureKind(Kind):
    name = "image"
    plural = "pictures"
    default_preset = "contour-dtw"
    best_preset = "elastic"
    has_ink = True
    tight_classes = False
    column_stem = "pixel"
    traits = (
        Trait("ink", "ink", " px"),
        Trait("stroke_width", "a stroke", " px"),
        Trait("slant", "a slant"),
        Trait("size", "a size", " px", is_count=True),
        Trait("aspect", "an aspect"),
        Trait("parts", "parts", is_count=True),
        Trait("holes", "holes", is_count=True),
    )

    def resembles(self, values: SampleList) -> bool:
        first = values[0]
        if first.ndim == 1:
            return isinstance(values, np.ndarray) and is_square(first.size)
        return first.ndim > 2 or min(first.shape) >= _NARROWEST

    def conventions(self, values: SampleList) -> Conventions:
        return conventions_of(_unflattened(values)) if isinstance(values, np.ndarray) else _EACH_OWN

    def validated(self, values: SampleList, conventions: Conventions | None = None) -> SampleList:
        if isinstance(values, np.ndarray) and not isinstance(conventions, str):
            return as_ink(_unflattened(values), conventions)
        shared = None if isinstance(conventions, str) else conventions
        return [as_ink(_unflattened(sample[None]), shared)[0] for sample in values]

    def holds(self, dtype: np.dtype) -> bool:
        return dtype == np.uint8

    def describe(self, shape: tuple[int, ...] | None) -> str:
        return f"pictures of {shape[1]}×{shape[0]}" if shape else "pictures of various sizes"

    def thumbnail(self, sample: np.ndarray) -> Thumbnail:
        return Thumbnail(ink=sample)

    def measured(self, samples: np.ndarray) -> np.ndarray:
        return picture_traits(np.require(samples, requirements=["C", "W"]))

    def table_rows(self, samples: np.ndarray) -> np.ndarray:
        return samples if samples.ndim == 3 else normalise_all(samples, Normalise())

    def is_plain_in_rows(self, samples: np.ndarray) -> bool:
        _, rows, columns = samples.shape
        is_flattenable = rows == columns and is_square(rows * columns)
        return is_flattenable and np.array_equal(as_ink(samples), samples)

    def copies(self, samples: np.ndarray) -> Copies:
        return _without_blanks(picture_copies(samples), samples)

    def copies_among(self, samples: np.ndarray, queries: np.ndarray, among: np.ndarray) -> Copies:
        return _without_blanks(picture_copies_among(samples, queries, among), samples)

    def suited(self, settings: Normalise, dataset: Dataset) -> Normalise:
        needs_the_data = settings.size is None or settings.frame in ("whole", "given")
        if not (needs_the_data and len(dataset)):
            return settings
        references = np.flatnonzero(~dataset.test | dataset.test.all())[:_SIZES_LOOKED_AT]
        shapes = [dataset.store[position].shape for position in references]
        commonest, count = Counter(shapes).most_common(1)[0]
        own_size = np.clip(np.median(np.max(shapes, axis=1)), *_OWN_SIZES)
        values = settings.model_dump()
        values["size"] = settings.size or int(own_size)
        values["shape"] = commonest if count > len(shapes) / 2 else None
        if settings.frame == "given" and not 0 < max(values["shape"] or [0]) <= _LARGEST_GIVEN:
            values["frame"] = "whole"
        return SuitedNormalise.model_validate(values)

    def normalised(self, samples: np.ndarray, settings: Normalise) -> np.ndarray:
        if settings.mend or settings.strays:
            samples = stack([tidied(one, settings.mend, settings.strays) for one in samples])
        pictures = normalise_all(samples, settings)
        if not pictures.any((1, 2)).all():
            raise NoInk
        return pictures

    def normalisation_steps(self, sample: np.ndarray, settings: Normalise, nudge: Nudge) -> Steps:
        if settings.mend or settings.strays:
            tidy = tidied(sample, settings.mend, settings.strays)
            steps = [("Ink", sample), ("Tidied", tidy), *normalisation_steps(tidy, settings)[1:]]
        else:
            steps = normalisation_steps(sample, settings)
        if any(nudge):
            steps.append(("Nudged", nudged(steps[-1][1], *nudge)))
        if not steps[-1][1].any():
            raise NoInk
        return steps


def _without_blanks(copies: Copies, pictures: np.ndarray) -> Copies:
    """Blank pictures are alike, but no copies of anything."""
    inked = np.array([pictures[position].any() for position in copies.pairs[:, 0]], bool)
    return copies.where(inked)


def _unflattened(values: np.ndarray) -> np.ndarray:
    """[picture, row, column], or with colour channels last."""
    if values.ndim == 2:
        if not is_square(values.shape[1]):
            raise WorkbenchError(f"{values.shape[1]} numbers a row do not make a square picture")
        return values.reshape(len(values), math.isqrt(values.shape[1]), -1)
    if values.ndim not in (3, 4):
        raise WorkbenchError(f"an array of shape {values.shape} does not hold pictures")
    channels_first = values.ndim == 4 and values.shape[3] > 4
    return np.moveaxis(values, 1, 3) if channels_first else values
