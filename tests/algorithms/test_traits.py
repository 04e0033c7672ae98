import cv2
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from skimage.measure import euler_number, label, regionprops
from sklearn.manifold import trustworthiness

from workbench.algorithms import neighbour_map
from workbench.algorithms.traits import picture_traits, series_traits


def test_counts_and_sizes_agree_with_scikit_image():
    noise = gaussian_filter(np.random.default_rng(0).normal(size=(200, 24, 31)), (0, 1, 1))
    masks = noise > 0.1
    for mask, traits in zip(masks, picture_traits(masks.astype(np.uint8) * 255)):
        ink, _, slant, size, aspect, parts, holes = traits
        (whole,) = regionprops(mask.astype(int))
        tall, wide = whole.image.shape
        moments = whole.moments_central
        assert (ink, size, aspect) == (mask.sum(), max(tall, wide), wide / tall)
        assert (parts, parts - holes) == (label(mask).max(), euler_number(mask))
        assert slant == pytest.approx(-moments[1, 1] / moments[2, 0])


@pytest.mark.parametrize("width", [2, 5, 11])
@pytest.mark.parametrize("lean", [-0.5, 0, 0.3])
def test_a_strokes_width_and_slant(width, lean):
    large = np.zeros((800, 800), np.uint8)
    cv2.line(large, (400 - int(300 * lean), 700), (400 + int(300 * lean), 100), 255, 8 * width)
    _, measured, slant, *_ = picture_traits(
        cv2.resize(large, (100, 100), interpolation=cv2.INTER_AREA)[None]
    )[0]
    assert measured == pytest.approx(width, rel=0.15)
    assert slant == pytest.approx(lean, abs=0.02)


def test_a_blank_picture_has_no_made_up_shape():
    traits = picture_traits(np.zeros((1, 5, 5), np.uint8))[0]
    assert np.isnan(traits).tolist() == [False, True, True, True, True, False, False]


def test_series():
    zigzag = np.tile([3.0, 5.0], 8)[None, :, None]
    assert series_traits(zigzag).tolist() == [[16, 4, 1, 2]]
    assert series_traits(np.ones((1, 1, 2))).tolist() == [[1, 1, 0, 0]]


@pytest.mark.parametrize("landmarks", [1000, 300])
def test_the_map_keeps_neighbours_better_than_its_first_layout(mnist, monkeypatch, landmarks):
    monkeypatch.setattr(neighbour_map, "_LANDMARKS", landmarks)
    vectors = mnist.samples[:1000, 2::2, 2::2].reshape(1000, -1).astype(np.float32)
    frames = []
    refined = neighbour_map.neighbour_map(vectors, frames.append)
    first = trustworthiness(vectors, neighbour_map.leading_plane(vectors))
    assert trustworthiness(vectors, refined) > max(0.85, first + 0.1)
    assert len(frames) > 2
    assert np.array_equal(refined, neighbour_map.neighbour_map(vectors))


@pytest.mark.parametrize("shape", [(1, 5), (30, 1), (30, 4)])
def test_copies_and_tiny_sets_get_finite_places(shape):
    assert np.isfinite(neighbour_map.neighbour_map(np.ones(shape, np.float32))).all()
