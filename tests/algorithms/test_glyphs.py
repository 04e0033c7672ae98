"""Drawings, normalisation, contours and skeletons."""

import cv2
import numpy as np
import pytest
from skimage import measure, morphology

from tests.helpers import STROKES, drawn
from workbench.algorithms.boundary import boundary_walk
from workbench.algorithms.contours import contour_tours
from workbench.algorithms.ink import grey_of, ink_of
from workbench.algorithms.normalise import normalisation_steps, normalise_all
from workbench.algorithms.thinning import skeleton
from workbench.core.spec import Normalise
from workbench.engine.api import experiment_of


@pytest.fixture(scope="module")
def read(digits):
    model = experiment_of(digits).model()

    def read(ink):
        readings, failures = model.read_new(ink[None])
        return failures.get(0) or digits.classes[readings["predicted"][0]]

    return read


def tour(picture, count=200):
    return contour_tours(picture[None].astype(np.uint8), count, 0.5, True, 1.0, 1.0)[0]


@pytest.mark.parametrize("label", STROKES)
@pytest.mark.parametrize(
    ("size", "pen", "corner"),
    [(30, 1, (2, 2)), (30, 4, (365, 365)), (330, 1, (30, 30)), (300, 40, (40, 40))],
)
def test_size_place_and_pen_do_not_matter(read, label, size, pen, corner):
    assert read(drawn(label, size, pen, corner, 400)) == label


@pytest.mark.parametrize(
    ("paper", "pen", "noise"),
    [
        ((255, 255, 255), (0, 0, 0), 0),
        ((0, 0, 0), (255, 255, 255), 0),
        ((130, 130, 130), (40, 40, 40), 12),
        ((255, 255, 255), (255, 230, 0), 0),
        ((240, 230, 200), (30, 60, 200), 4),
    ],
)
def test_paper_and_ink_colour_do_not_matter(read, paper, pen, noise):
    pixels = np.where(drawn("3")[..., None], pen, paper) + np.random.default_rng(0).normal(
        0, noise, (200, 200, 1)
    )
    assert read(ink_of(grey_of(pixels.clip(0, 255).astype(np.uint8)))) == "3"


@pytest.mark.parametrize("noise", [0, 3, 15])
def test_blank_paper_has_no_ink(read, noise):
    shading = np.linspace(170, 210, 300) if noise else 200
    paper = (
        np.random.default_rng(0).normal(shading, noise, (300, 300)).clip(0, 255).astype(np.uint8)
    )
    assert read(ink_of(paper)) == "No ink"


def test_normalisation_is_mnists(mnist):
    assert (normalise_all(mnist.samples[:3000], Normalise()) == mnist.samples[:3000]).all()
    for label in STROKES:
        framed = normalisation_steps(drawn(label), Normalise())[-1][1]
        assert (framed == normalise_all(drawn(label)[None], Normalise())[0]).all()
        assert max(cv2.boundingRect(framed)[2:]) == 20
        assert measure.centroid(framed) == pytest.approx((14, 14), abs=0.5)


def test_deskewing_stands_a_stroke_upright():
    slanted = cv2.line(np.zeros((100, 100), np.uint8), (70, 10), (30, 90), 255, 8)
    moments = cv2.moments(normalise_all(slanted[None], Normalise(deskew=True))[0])
    assert abs(moments["mu11"] / moments["mu02"]) < 0.02


def test_contours_lie_on_scikit_images(mnist):
    for picture in mnist.samples[:40]:
        level = int(0.5 * picture.max()) + 0.5
        loops = measure.find_contours(np.pad(picture, 1), level, fully_connected="high")
        longest = max(loops, key=len) - 1
        ours = contour_tours(picture[None], 300, 0.5, False, 0.0, 1.0)[0, :, :2]
        gaps = [
            cv2.pointPolygonTest(longest.astype(np.float32), tuple(p.tolist()), True) for p in ours
        ]
        assert np.abs(gaps).max() < 1e-3


def caret():
    return np.hstack([np.eye(6)[::-1], np.eye(6)[:, 1:]]) * 255


@pytest.mark.parametrize(
    "picture", [np.pad([[255]], 2), np.eye(7) * 255, caret(), np.full((4, 4), 255)]
)
def test_a_trace_is_closed_and_covers_all_the_ink(picture):
    picture = picture.astype(np.uint8)
    edge = np.argwhere((picture > 0) & ~morphology.erosion(np.pad(picture > 0, 1))[1:-1, 1:-1])
    for points in (tour(picture)[:, :2], boundary_walk(picture)[0]):
        assert np.abs(points - np.roll(points, 1, 0)).max() <= 1
        assert np.abs(edge[:, None] - points).sum(2).min(1).max() <= 0.75


def test_no_part_is_dropped():
    divide = np.zeros((28, 28), np.uint8)
    divide[13:16, 4:24] = divide[5:9, 12:16] = divide[20:24, 12:16] = 255
    assert set(tour(divide)[:, 4]) == set(boundary_walk(divide)[1]) == {0, 1, 2}
    assert set(tour(drawn("0"))[:, 4]) == {0, -1}


def test_skeletons_are_scikit_images_thinning(mnist):
    for picture in mnist.samples[:20]:
        mask = cv2.resize(picture, (64, 64)) > 100
        assert (skeleton(mask) == morphology.thin(mask)).all()


def test_a_two_pixel_diagonal_keeps_its_length():
    assert skeleton(np.pad(np.eye(12, dtype=bool) | np.eye(12, k=1, dtype=bool), 2)).sum() >= 11
