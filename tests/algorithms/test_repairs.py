import cv2
import numpy as np
import pytest
from skimage.measure import euler_number, label
from skimage.transform import rotate

from tests.helpers import drawn
from workbench.algorithms.repairs import Strokes, posed, tidied


def topology(picture):
    parts = label(picture > 100).max()
    return parts, parts - euler_number(picture > 100)


@pytest.mark.parametrize("seed", range(8))
def test_some_bridge_closes_a_ring_that_is_broken_anywhere(seed):
    rng = np.random.default_rng(seed)
    pen = int(rng.integers(3, 12))
    start = rng.uniform(0, 360)
    ring = cv2.ellipse(
        np.zeros((90, 90), np.uint8), (45, 45), (25, 35), 0, start, start + 310, 255, pen
    )
    strokes = Strokes(ring)
    assert topology(ring) == (1, 0)
    assert (1, 1) in [topology(strokes.joined([line])) for line in strokes.bridges()]


@pytest.mark.parametrize("pen", [3, 10, 20])
def test_every_cut_opens_a_ring(pen):
    strokes = Strokes(drawn("0", pen=pen))
    assert [topology(strokes.cut(line)) for line in strokes.cuts()] == [(1, 0)] * 5


def test_a_turn_is_scikit_images_and_loses_no_ink_at_the_border():
    ring = drawn("0", corner=(40, 40))
    theirs = rotate(ring, -30, center=np.argwhere(ring).mean(0)[::-1], preserve_range=True)
    assert np.abs(posed(ring, degrees=30) - theirs).mean() < 1
    tight = ring[35:166, 55:146]
    assert topology(posed(tight, degrees=90)) == (1, 1)


def test_tidying_joins_near_parts_before_it_erases_small_ones():
    picture = np.zeros((60, 60), np.uint8)
    picture[5:44, 20:24] = picture[47:50, 20:24] = picture[10:13, 50:53] = 255
    assert topology(tidied(picture, 0, 0.1)) == (1, 0) and not tidied(picture, 0, 0.1)[47:].any()
    both = tidied(picture, 0.15, 0.1)
    assert both[5:50, 22].all() and not both[:, 40:].any()


@pytest.mark.parametrize("seed", range(20))
def test_any_picture_can_be_repaired(seed):
    rng = np.random.default_rng(seed)
    picture = (rng.random(rng.integers(1, 20, 2)) < rng.choice([0.02, 0.5, 1])).astype(
        np.uint8
    ) * 255
    picture[0, 0] = 255
    strokes = Strokes(picture)
    changed = [strokes.joined([line]) for line in strokes.bridges()]
    changed += [*map(strokes.cut, strokes.cuts()), posed(picture, 45), tidied(picture, 0.2, 0.1)]
    assert {(one.shape, one.dtype) for one in changed} == {(picture.shape, picture.dtype)}
