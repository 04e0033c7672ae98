import numpy as np
import pytest

import workbench as wb
from workbench.algorithms.dtw import DtwOptions, averaging
from workbench.core.series import SeriesBatch


def shapes(rng, count):
    """Three kinds of wave, warped, of unequal lengths."""
    labels = np.arange(count) % 3
    times = [np.linspace(0, 1, rng.integers(30, 40)) ** rng.uniform(0.7, 1.4) for _ in labels]
    noises = [rng.normal(0, 0.05, len(time)) for time in times]
    return [np.sin((k + 1) * np.pi * t) + e for k, t, e in zip(labels, times, noises)], labels


@pytest.mark.parametrize("length", [300, 30_000])
def test_each_match_is_tslearns_best_in_what_the_earlier_ones_leave(length):
    from tslearn.metrics import dtw_subsequence_path

    rng = np.random.default_rng(length)
    signal = rng.normal(size=(length, 2))
    pattern = rng.normal(size=(12, 2))
    free = [(0, length)]
    for match in wb.dtw_search(pattern, signal, count=4):
        distances = [dtw_subsequence_path(pattern, signal[a:b])[1] for a, b in free if a < b]
        assert match.distance == pytest.approx(min(distances))
        whole = wb.dtw_align(pattern, signal[match.start : match.stop])
        assert (whole.path + np.array([0, match.start]) == match.path).all()
        (home,) = [(a, b) for a, b in free if a <= match.start and match.stop <= b]
        free.remove(home)
        free += [(home[0], match.start), (match.stop, home[1])]


def test_a_match_across_two_segments_is_found_whole_and_a_signal_can_be_used_up():
    signal = np.random.default_rng(0).normal(size=9000) + 1e6
    for start in (1980, 2480, 8960):
        (match,) = wb.dtw_search(signal[start : start + 40], signal)
        assert (match.start, match.stop, match.distance) == (start, start + 40, 0)
    assert len(wb.dtw_search([1, 2], [1, 2, 3], count=9)) == 2
    with pytest.raises(wb.WorkbenchError, match="cannot search"):
        wb.dtw_search([1, 2], [1, 2, 3], measure="twe")


@pytest.mark.parametrize("radius", [None, 3])
def test_a_round_on_the_lanes_is_a_round_by_single_pairs(radius, monkeypatch):
    series, _ = shapes(np.random.default_rng(0), 80)
    batch = SeriesBatch.of(series)
    ours = averaging.pulled(batch.one(0), batch, DtwOptions(radius=radius))
    monkeypatch.setattr(averaging, "_CELLS_ON_LANES", 0)
    theirs = averaging.pulled(batch.one(0), batch, DtwOptions(radius=radius))
    assert ours.inertia == pytest.approx(theirs.inertia, rel=1e-5)
    np.testing.assert_allclose(ours.centre, theirs.centre, atol=0.01)


def test_the_average_is_as_near_as_tslearns():
    from tslearn.barycenters import dtw_barycenter_averaging

    series = np.array([one[:30] for one in shapes(np.random.default_rng(1), 60)[0][2::3]])
    ours = wb.dtw_average(series)
    inertias = np.square(wb.dtw_matrix([ours, dtw_barycenter_averaging(series)], series)).sum(1)
    assert ours.shape == (30,) and inertias[0] <= 1.02 * inertias[1]


@pytest.mark.parametrize("method", ["kmeans", "hierarchical"])
def test_clusters_are_the_kinds_and_their_inertia_is_true(method):
    series, labels = shapes(np.random.default_rng(2), 45)
    found = wb.dtw_cluster(series, 3, method=method)
    assert found.labels.tolist() == labels.tolist()
    own = wb.dtw_matrix(found.centres, series)[labels, np.arange(45)]
    assert found.inertia == pytest.approx(np.square(own).sum(), rel=1e-3)
    assert wb.dtw_cluster([[1, 1]] * 3, 3, method=method).labels.tolist() == [0, 1, 2]
    with pytest.raises(wb.WorkbenchError, match="1 to 45"):
        wb.dtw_cluster(series, 46, method=method)
