"""Copies of pictures and series are linked, and look-alikes are not."""

from functools import partial

import cv2
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, map_coordinates

import workbench as wb
from workbench.algorithms.copies import (
    linked,
    picture_copies,
    picture_copies_among,
    series_copies,
    series_copies_among,
)
from workbench.core.errors import Cancelled
from workbench.core.progress import watched_by


def groups_of(copies, count, with_doubtful=False):
    pairs = copies.pairs[with_doubtful | ~copies.doubtful]
    return linked(count, pairs[:, 0], pairs[:, 1])


def whole_groups(found, truth):
    """How many true groups were found with nothing missing and nothing added."""
    return sum(
        np.array_equal(truth == key, found == found[truth == key][0]) for key in np.unique(truth)
    )


def ragged(samples):
    return np.fromiter(samples, object, len(samples))


def posed(picture, matrix, shift=(0, 0)):
    centre = (np.array(picture.shape[::-1]) - 1) / 2
    offset = centre - np.array(matrix) @ centre + shift
    return cv2.warpAffine(picture, np.column_stack([matrix, offset]), picture.shape[::-1])


def turn(degrees):
    return cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]


def affine_copy(picture, rng):
    shear = np.array([[1, rng.uniform(-0.25, 0.25)], [0, 1]])
    stretch = np.diag(rng.uniform(0.85, 1.15, 2))
    return posed(picture, turn(rng.uniform(-18, 18)) @ shear @ stretch, rng.uniform(-2, 2, 2))


def warped_copy(picture, rng, pixels=0.8):
    fields = gaussian_filter(rng.normal(size=(2, *picture.shape)), (0, 4, 4), mode="wrap")
    fields *= pixels / fields.std(axis=(1, 2), keepdims=True)
    # Not `cv2.remap`, which draws slightly different pictures in OpenCV 4 and 5.
    return map_coordinates(
        picture, np.indices(picture.shape) + fields, order=1, mode="grid-constant"
    )


def augmented(originals, make_copy, each):
    rng = np.random.default_rng(0)
    truth = np.arange(len(originals)).repeat(each)
    return np.array([make_copy(originals[index], rng) for index in truth]), truth


def walks(count, length=80, channels=1):
    steps = np.random.default_rng(1).normal(size=(count, length, channels))
    values = steps.cumsum(1)
    return values / values.std(1, keepdims=True)


@pytest.fixture(scope="module")
def originals(mnist):
    return mnist.samples[40_000:40_060]


@pytest.mark.parametrize("each", [2, 8, 30])
def test_turned_sheared_and_stretched_copies_form_their_groups(originals, each):
    pictures, truth = augmented(originals, affine_copy, each)
    copies = picture_copies(pictures)
    assert whole_groups(groups_of(copies, len(truth)), truth) >= 55
    assert not copies.doubtful.any()
    assert copies.pairs.dtype == np.int64
    assert (copies.pairs[:, 0] < copies.pairs[:, 1]).all()


@pytest.mark.parametrize("pixels", [0.3, 0.8])
def test_warped_copies_get_doubtful_links_that_do_not_swallow_the_set(originals, pixels):
    pictures, truth = augmented(originals, partial(warped_copy, pixels=pixels), 8)
    copies = picture_copies(pictures)
    certain = copies.pairs[~copies.doubtful]
    assert (truth[certain[:, 0]] == truth[certain[:, 1]]).all()
    groups = groups_of(copies, len(truth), with_doubtful=True)
    assert sum(len(set(groups[truth == key])) == 1 for key in range(60)) >= 54
    assert np.bincount(groups).max() <= 0.1 * len(truth)


@pytest.mark.parametrize("count", [40, 150, 600, 4000])
def test_plain_digits_stay_apart(mnist, count):
    copies = picture_copies(mnist.samples[45_000 : 45_000 + count])
    assert len(copies.pairs) <= max(1, 0.003 * count)
    assert not copies.doubtful.any()


def test_similar_fonts_are_not_taken_for_warps():
    assert not picture_copies(wb.load_dataset("printed").samples).doubtful.any()


@pytest.mark.parametrize(
    ("matrix", "reshaped"),
    [
        (np.eye(2), False),
        (1.3 * np.eye(2), False),
        ([[1, 0.05], [0, 1]], False),
        (turn(30), True),
        ([[1, 0.35], [0, 1]], True),
        (np.diag([1.35, 1]), True),
    ],
)
def test_only_a_marked_change_of_pose_counts_as_reshaped(mnist, matrix, reshaped):
    five = np.pad(mnist.samples[0], 10)
    copies = picture_copies(np.stack([five, posed(five, matrix, (2, -1))]))
    assert copies.pairs.tolist() == [[0, 1]]
    assert copies.reshaped.tolist() == [reshaped]


def test_level_and_upright_bars_match_only_as_reshaped():
    level = np.zeros((60, 60), np.uint8)
    level[28:31, 10:50] = 255
    assert picture_copies(np.stack([level, level.T])).reshaped.all()


def test_half_a_turn_makes_no_copy(mnist):
    six = mnist.samples[mnist.labels == 6][0]
    assert not len(picture_copies(np.stack([six, six[::-1, ::-1]])).pairs)


def test_pictures_may_differ_in_size(originals):
    larger = [
        cv2.resize(picture, (70, 70), interpolation=cv2.INTER_CUBIC) for picture in originals[:3]
    ]
    copies = picture_copies(ragged([*originals[:10], *larger]))
    assert copies.pairs.tolist() == [[0, 10], [1, 11], [2, 12]]


def test_blank_full_and_tiny_pictures_are_harmless(originals):
    blank = np.zeros((5, 5), np.uint8)
    dot = np.full((1, 1), 255, np.uint8)
    line = np.full((1, 300), 9, np.uint8)
    pictures = ragged([blank, dot, line, originals[0], blank])
    assert picture_copies(pictures).pairs.tolist() == [[0, 4]]


@pytest.mark.parametrize("count", [0, 1])
def test_too_few_samples_give_no_links(originals, count):
    everyone = np.arange(count)
    for copies in (
        picture_copies(originals[:count]),
        picture_copies_among(originals[:count], everyone, everyone),
        series_copies(walks(count)),
        series_copies_among(walks(count), everyone, everyone),
    ):
        assert copies.pairs.shape == (0, 2)
        assert copies.reshaped.dtype == copies.doubtful.dtype == bool


@pytest.mark.parametrize("make_copy", [affine_copy, warped_copy])
def test_the_order_of_the_pictures_does_not_matter(originals, make_copy):
    pictures, _ = augmented(originals[:20], make_copy, 12)

    def links_after(order):
        copies = picture_copies(pictures[order])
        pairs = np.sort(order[copies.pairs])
        return set(map(tuple, np.column_stack([pairs, copies.reshaped, copies.doubtful])))

    shuffled = np.random.default_rng(2).permutation(len(pictures))
    assert links_after(shuffled) == links_after(np.arange(len(pictures)))


def test_each_query_gets_at_most_one_copy_among_the_references(mnist, originals):
    references, truth = augmented(originals[:40], affine_copy, 3)
    pictures = np.concatenate([references, mnist.samples[:500], originals, references[:1]])
    copies = picture_copies_among(pictures, np.arange(620, 681), np.arange(620))
    assert copies.pairs[-1].tolist() == [680, 0]
    queries, found = copies.pairs[:-1].T
    assert len(set(queries)) == len(queries) >= 35
    assert (truth[found] == queries - 620).all()


def test_a_search_can_be_cancelled(mnist):
    def cancel(*_):
        raise Cancelled

    with watched_by(cancel), pytest.raises(Cancelled):
        picture_copies(mnist.samples[:2000])


@pytest.mark.parametrize("each", [2, 25])
@pytest.mark.parametrize("noise", [0, 0.01])
def test_rescaled_rounded_and_noisy_series_form_their_groups(each, noise):
    def copy(values, rng):
        rescaled = values * rng.uniform(0.5, 3) + rng.normal()
        return np.round(rescaled + rng.normal(0, noise, values.shape), 4)

    series, truth = augmented(walks(50, channels=2), copy, each)
    copies = series_copies(series)
    assert whole_groups(groups_of(copies, len(truth)), truth) == 50
    assert not (copies.reshaped | copies.doubtful).any()


def test_series_may_be_uneven_short_flat_or_have_gaps():
    long = walks(1)[0]
    gapped = walks(2, 30)[1]
    gapped[4] = np.nan
    short = np.array([[0.0], [1.0]])
    flat = np.full((80, 1), 0.1)
    series = ragged([long, gapped, short, flat, 2 * long, gapped + 1, 5 * short, short])
    assert series_copies(series).pairs.tolist() == [[0, 4], [1, 5], [2, 7]]


def test_many_copies_of_one_series_take_few_links():
    series = walks(1) + np.random.default_rng(3).normal(0, 0.01, (3000, 80, 1))
    copies = series_copies(series)
    assert groups_of(copies, 3000).max() == 0
    assert len(copies.pairs) < 20 * 3000


def test_series_are_found_among_references_but_never_as_their_own_copies():
    plain = walks(200)
    noise = np.random.default_rng(4).normal(0, 0.01, plain[:2].shape)
    series = np.concatenate([plain, 3 * plain[:2] + noise, plain[7:8]])
    copies = series_copies_among(series, np.arange(100, 203), np.arange(150))
    assert copies.pairs.tolist() == [[200, 0], [201, 1], [202, 7]]


def test_linked_numbers_the_components():
    assert linked(5, np.array([0, 3]), np.array([3, 4])).tolist() == [0, 1, 2, 0, 0]


def test_khmer_falls_into_its_drawings(public):
    data = wb.load_dataset(public / "khmer/dataset")
    drawings = np.array([name.partition(" rotated")[0].rstrip("0123456789") for name in data.names])
    assert whole_groups(groups_of(picture_copies(data.samples), len(data)), drawings) == 50


def test_the_ucr_sets_stay_almost_ungrouped(public):
    for folder in sorted((public / "ucr").iterdir()):
        series = wb.load_dataset(sorted(folder.glob("*_TEST.*"))[0]).samples
        assert len(series_copies(series).pairs) <= max(1, 0.01 * len(series)), folder.name
