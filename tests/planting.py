"""Faults planted in glyphs that a pipeline reads right, for the tests and the benchmark."""

from dataclasses import replace

import cv2
import numpy as np
from skimage.morphology import skeletonize

import workbench as wb
from workbench.core.samples import SampleStore
from workbench.engine.api import experiment_of

TIGHT = {
    ("shortlist", "contour-dtw"): {"classifier.shortlist": 4},
    ("shortlist", "elastic"): {"classifier.shortlist": 4},
    ("band", "contour-dtw"): {"classifier.radius": 1},
    ("band", "elastic"): {"classifier.reach": 0},
}
KINDS = ("stray-ink", "broken-stroke", "pose", "label", "reference", "shortlist", "band")


def with_stray(picture, rng):
    """A dash or a blot that does not touch the glyph."""
    side = len(picture)
    pen = max(1, round(side / 20))
    free = cv2.distanceTransform((picture < 30).astype(np.uint8), cv2.DIST_L2, 5) > 1.5
    for _ in range(100):
        start = rng.uniform(0.06, 0.94, 2) * side
        stop = start + rng.uniform(-0.17, 0.17, 2) * side
        mark = cv2.line(np.zeros_like(picture), start.astype(int), stop.astype(int), 255, pen + 1)
        if free[mark > 0].all():
            return np.maximum(picture, mark)
    return picture


def with_break(picture, rng):
    """A disc erased on a stroke, away from its ends; or a thin band across the whole glyph."""
    thin = skeletonize(picture > 127)
    width = (picture > 127).sum() / max(thin.sum(), 1)
    points = np.argwhere(thin)
    ends = points[cv2.boxFilter(thin.astype(np.uint8), -1, (3, 3), normalize=False)[thin] <= 2]
    radius = rng.uniform(0.6, 0.9) * width + len(picture) / 40
    inner = [p for p in points if all(np.hypot(*(p - end)) > radius + width for end in ends)]
    if not inner:
        return picture
    row, column = inner[rng.integers(len(inner))]
    rows, columns = np.indices(picture.shape)
    gone = np.hypot(rows - row, columns - column) <= radius
    if rng.random() < 0.3:
        gone = np.abs(rows - row - 0.5) < len(picture) / 25
    if picture[gone].sum() > picture.sum() / 6:  # that is a missing stroke, and no break
        return picture
    return np.where(gone, 0, picture).astype(np.uint8)


def turned(picture, rng):
    middle = (np.array(picture.shape[::-1]) - 1) / 2
    matrix = cv2.getRotationMatrix2D(middle, rng.choice([-1, 1]) * rng.uniform(25, 60), 1)
    return cv2.warpAffine(picture, matrix, picture.shape[::-1])


DAMAGE = {"stray-ink": with_stray, "broken-stroke": with_break, "pose": turned}


def planted(dataset, preset, kind, most, seed=0):
    """A run whose errors, at most so many, all have a planted fault of that kind."""
    rng = np.random.default_rng(seed)
    clean = experiment_of(dataset, preset)
    result = clean.score()
    right = rng.permutation(result.readings["index"][result.correct])
    if kind in ("label", "reference"):
        right = right[:most]
    if kind in DAMAGE:
        samples = dataset.samples.copy()
        samples[right] = [DAMAGE[kind](samples[position], rng) for position in right]
        dataset = replace(dataset, store=SampleStore.of(samples))
    elif kind == "label":
        dataset = _with_other_labels(dataset, [[position] for position in right], rng)
    elif kind == "reference":
        model = clean.model()
        queries = model.queries_of(clean.encoded, np.sort(right))
        voters = model.members[model.model.nearest(queries, 4).references]
        dataset = _with_other_labels(dataset, [row[: rng.integers(2, 5)] for row in voters], rng)
    result = wb.evaluate(dataset, preset, settings=TIGHT.get((kind, preset)), groups="none")
    chosen = right[np.isin(right, result.errors)][:most]
    return result.narrowed(np.isin(result.readings["index"], chosen))


def _with_other_labels(dataset, groups, rng):
    labels = dataset.labels.copy()
    for positions in groups:
        count = len(dataset.classes)
        labels[positions] = (dataset.labels[positions[0]] + rng.integers(1, count)) % count
    return replace(dataset, labels=labels)
