import cv2
import numpy as np
import pytest
from ripser import ripser

import workbench as wb
from tests.helpers import drawn
from workbench.algorithms import topology
from workbench.algorithms.boundary import boundary_walk, freeman_codes


def clouds(mnist):
    rng = np.random.default_rng(0)
    yield from (rng.random((count, 2)) * 30 for count in (3, 5, 40, 90))
    yield from (topology.skeleton_points(picture) for picture in mnist.samples[:8])


def test_barcodes_and_betti_numbers_agree_with_ripser(mnist):
    every = list(clouds(mnist))
    batch = topology.betti_numbers_of_many(every, 4.3)
    for points, betti in zip(every, batch):
        bars, expected = topology.rips_barcode(points), ripser(points)["dgms"]
        for dimension, theirs in enumerate(expected):
            ours = bars[bars[:, 0] == dimension, 1:]
            np.testing.assert_allclose(np.sort(ours, 0), np.sort(theirs, 0), rtol=1e-5)
            assert betti[dimension] == ((theirs[:, 0] <= 4.3) & (theirs[:, 1] > 4.3)).sum()
        assert topology.betti_at(bars, 4.3) == wb.betti_numbers(points, 4.3) == tuple(betti)


def test_small_complexes():
    assert wb.betti_numbers([(0, 1), (1, 0), (2, 1), (1, 2)], 2**0.5) == (1, 1)
    assert wb.betti_numbers([(0, 1), (1, 0), (2, 1), (1, 2)], 2) == (1, 0)
    assert wb.betti_numbers([(0, 0), (2, 0), (0, 1), (2, 1)], 0.9) == (4, 0)
    assert wb.betti_numbers([(0, 0), (0, 0)], 0) == wb.betti_numbers([(3, 3)], 1) == (1, 0)
    assert wb.betti_numbers([], 1) == (0, 0)
    with pytest.raises(wb.WorkbenchError, match="finite"):
        wb.betti_numbers([(0, np.nan)], 1)


def test_a_ring_has_one_cubical_hole():
    ring = np.full((3, 5), 255, np.uint8)
    ring[1, 1:4] = 0
    assert topology.cubical_barcode(ring).tolist() == [[0, 0, np.inf], [1, 0, 1]]


@pytest.mark.parametrize("lower_radius", [30, 45])
def test_each_bar_of_an_eight_lights_its_own_loop(lower_radius):
    eight = cv2.circle(np.zeros((180, 140), np.uint8), (70, 40), 30, 255, 6)
    cv2.circle(eight, (70, 70 + lower_radius), lower_radius, 255, 6)
    points = topology.skeleton_points(eight)
    for data, bars, feature, waist in (
        (points, topology.rips_barcode(points), topology.rips_feature, 58),
        (eight, topology.cubical_barcode(eight), topology.cubical_feature, 70),
    ):
        loops = [feature(data, bars, which) for which in np.flatnonzero(bars[:, 0] == 1)[:2]]
        assert all((loop[0] == loop[-1]).all() and np.ptp(loop[:, 1]) > 40 for loop in loops)
        assert sorted(loop[:, 0].mean() > waist for loop in loops) == [False, True]
        if lower_radius > 30 and data is points:
            assert loops[0][:, 0].mean() > waist


def test_a_component_bar_lights_the_detached_stroke():
    ink = cv2.line(drawn("7"), (40, 185), (70, 185), 255, 8)
    points = topology.skeleton_points(ink)
    assert topology.rips_feature(points, topology.rips_barcode(points), 1)[:, 0].min() > 115
    assert topology.cubical_feature(ink, topology.cubical_barcode(ink), 1)[:, 0].min() > 175


def test_freeman_codes_run_anticlockwise():
    walk = boundary_walk(np.full((3, 3), 255, np.uint8))
    assert freeman_codes(*walk).tolist() == [6, 6, 0, 0, 2, 2, 4, 4]
