import numpy as np
import pytest
from scipy import ndimage

from workbench.algorithms.elastic import Stiffness, elastic_distances, elastic_field


def by_the_book(query, reference, stiffness):
    """Each query pixel's least patch cost, from scipy's filters."""
    pad, side = 12, 2 * stiffness.context + 1

    def slopes(picture):
        g = np.stack([ndimage.sobel(picture / 1020, axis, mode="constant") for axis in (0, 1)])
        g = g / ((g**2).sum(0) + 0.01) ** 0.25 if stiffness.soft else g
        return np.pad(g, ((0, 0), (pad, pad), (pad, pad)))

    ours, theirs, moves = (
        slopes(query),
        slopes(reference),
        range(-stiffness.reach, stiffness.reach + 1),
    )
    costs = [
        ndimage.uniform_filter(((ours - np.roll(theirs, (-y, -x), (1, 2))) ** 2).sum(0), side)
        * side**2
        + stiffness.penalty * (y * y + x * x)
        for y in moves
        for x in moves
    ]
    return np.min(costs, 0)[pad:-pad, pad:-pad].sum() / side**2


@pytest.mark.parametrize(
    "stiffness",
    [
        Stiffness(2, 1, 0.0, False, False),
        Stiffness(1, 2, 0.1, True, True),
        Stiffness(0, 0, 0.0, False, True),
    ],
)
def test_lanes_and_the_single_pair_agree_with_the_definition(stiffness):
    pictures = np.random.default_rng(0).integers(0, 256, (70, 11, 14), np.uint8)
    batch = elastic_distances(pictures[:2], pictures, np.arange(70)[None], stiffness)
    for q, r in ((0, 5), (1, 69)):
        expected = by_the_book(pictures[q], pictures[r], stiffness)
        if stiffness.both_ways:
            expected = (expected + by_the_book(pictures[r], pictures[q], stiffness)) / 2
        assert batch[q, r] == pytest.approx(expected, rel=1e-4)
        assert elastic_field(pictures[q], pictures[r], stiffness).distance == pytest.approx(
            expected, rel=1e-4
        )


def test_the_field_recovers_a_shift(mnist):
    query = mnist.samples[0]
    field = elastic_field(
        query, np.roll(query, (1, -2), (0, 1)), Stiffness(2, 1, 0.0, False, False)
    )
    assert (field.moves[query > 128] == (1, -2)).all()
    assert field.distance < 1e-3
