import numpy as np
import pytest

import workbench as wb
from workbench.algorithms.dtw import derivative, pair
from workbench.core.series import SeriesBatch


def walks(seed, lengths, channels=1):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(length, channels)).cumsum(0) for length in lengths]


def random_options(rng):
    def maybe(value, chance=0.3):
        return value if rng.random() < chance else None

    return {
        "radius": maybe(int(rng.integers(0, 5)), 0.5),
        "cost": str(rng.choice(["squared", "absolute", "euclidean", "circular"])),
        "steps": str(rng.choice(["symmetric1", "symmetric2"])),
        "itakura": maybe(float(rng.choice([1.5, 2, 3]))),
        "slope_limit": maybe(int(rng.integers(1, 4))),
        "weight": maybe(0.3),
        "derivative": rng.random() < 0.3,
        "cyclic": rng.random() < 0.2,
        "normalise": rng.random() < 0.3,
    }


@pytest.mark.parametrize("radius", [None, 0, 3])
@pytest.mark.parametrize("channels", [1, 2, 3])
def test_agrees_with_dtaidistance(radius, channels):
    from dtaidistance import dtw_ndim

    queries = walks(0, [20, 33], channels)
    references = walks(1, np.random.default_rng(2).integers(15, 40, 70), channels)
    window = None if radius is None else radius + 1
    expected = [
        [dtw_ndim.distance_fast(a, b, window=window, use_pruning=False) for b in references]
        for a in queries
    ]
    np.testing.assert_allclose(wb.dtw_matrix(queries, references, radius), expected, rtol=1e-5)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("ours", "theirs", "lengths"),
    [
        ({"radius": 2}, {"sakoe_chiba_radius": 2}, (24, 17)),
        ({"itakura": 2}, {"itakura_max_slope": 2.0}, (24, 24)),
    ],
)
def test_agrees_with_tslearn(ours, theirs, lengths):
    from tslearn.metrics import dtw_path

    for seed in range(5):
        a, b = walks(seed, lengths, 2)
        path, distance = dtw_path(a, b, **theirs)
        result = wb.dtw_align(a, b, **ours)
        assert result.distance == pytest.approx(distance)
        np.testing.assert_array_equal(result.path, path)


@pytest.mark.parametrize("steps", ["symmetric1", "symmetric2"])
@pytest.mark.parametrize(
    ("cost", "metric"), [("euclidean", "euclidean"), ("absolute", "cityblock")]
)
def test_agrees_with_dtw_python(steps, cost, metric):
    from dtw import dtw

    a, b = walks(3, [21, 30], 2)
    expected = dtw(a, b, dist_method=metric, step_pattern=steps, keep_internals=True)
    result = wb.dtw_align(a, b, cost=cost, steps=steps)
    np.testing.assert_allclose(result.cost_matrix, expected.costMatrix)
    np.testing.assert_allclose(result.distance_matrix, expected.localCostMatrix)


@pytest.mark.parametrize("limit", [1, 2, 3])
def test_slope_limit_is_the_best_of_all_paths_that_obey_it(limit):
    def paths(i, j):
        if i == j == 0:
            yield [(0, 0)]
        elif i >= 0 and j >= 0:
            for before in ((i - 1, j), (i, j - 1), (i - 1, j - 1)):
                yield from ([*path, (i, j)] for path in paths(*before))

    for seed, lengths in enumerate([(5, 5), (6, 4), (3, 7)]):
        a, b = (series[:, 0] for series in walks(seed, lengths))
        costs = [
            abs(a[i] - b[j]).sum()
            for i, j in (np.array(path).T for path in paths(len(a) - 1, len(b) - 1))
            if max(np.bincount(i).max(), np.bincount(j).max()) <= limit
        ]
        result = wb.dtw_align(a, b, cost="absolute", slope_limit=limit)
        assert result.distance == pytest.approx(min(costs, default=np.inf))


@pytest.mark.parametrize("seed", range(60))
def test_batch_pair_path_and_matrix_agree_for_any_options(seed):
    rng = np.random.default_rng(seed)
    options, channels = random_options(rng), int(rng.integers(1, 4))
    queries = walks(seed, rng.integers(1, 14, 3), channels)
    references = walks(seed + 100, rng.integers(1 if seed % 3 else 11, 12, 70), channels)
    matrix = wb.dtw_matrix(queries, references, **options)
    if not options["cyclic"]:
        swapped = wb.dtw_matrix(references, queries, **options)
        np.testing.assert_allclose(matrix, swapped.T, rtol=1e-4)
    for (q, r), distance in np.ndenumerate(matrix[:, ::5]):
        a, b = queries[q], references[5 * r]
        result = wb.dtw_align(a, b, **options)
        assert result.distance == pytest.approx(distance, rel=1e-4)
        if np.isinf(distance):
            assert len(result.path) == 0
            continue
        total = result.distance ** (2 if options["cost"] == "squared" else 1)
        total *= len(a) + len(b) if options["normalise"] else 1
        assert result.cost_matrix[-1, -1] == pytest.approx(total)
        assert result.step_costs.sum() == pytest.approx(total)
        assert result.path[[0, -1]].tolist() == [[0, 0], [len(a) - 1, len(b) - 1]]
        assert {tuple(step) for step in np.diff(result.path, axis=0)} <= {(0, 1), (1, 0), (1, 1)}


@pytest.mark.parametrize("options", [{}, {"radius": 9}, {"slope_limit": 3}, {"slope_limit": 1}])
def test_a_long_pair_traced_in_strips_has_the_same_path(monkeypatch, options):
    a, b = walks(4, [90, 70])
    whole = wb.dtw_align(a, b, **options)
    monkeypatch.setattr(pair, "_STRIP_CELLS", 150)
    strips = wb.dtw_align(a, b, **options)
    assert strips.distance == whole.distance
    np.testing.assert_array_equal(strips.path, whole.path)


def test_a_job_cut_into_tiles_equals_its_pairs():
    rng = np.random.default_rng(0)
    queries, references = walks(5, rng.integers(90, 130, 9)), walks(6, rng.integers(90, 130, 300))
    expected = [[wb.dtw_align(a, b, 20).distance for b in references] for a in queries]
    np.testing.assert_allclose(wb.dtw_matrix(queries, references, 20), expected, rtol=1e-4)


def test_cyclic_finds_the_start_point():
    (a,) = walks(7, [70], 2)
    result = wb.dtw_align(a, np.roll(a, 66, axis=0), cyclic=True)
    assert (result.distance, result.shift) == (0, 66)
    assert wb.dtw_matrix([a], [np.roll(a, 66, axis=0)], cyclic=True) == 0


def test_independent_channels_add_up():
    a, b = walks(8, [20, 25], 2)
    alone = sum(wb.dtw_align(a[:, c], b[:, c]).distance for c in range(2))
    assert wb.dtw_matrix([a], [b], independent=True)[0, 0] == pytest.approx(alone, rel=1e-5)


def test_figures_that_can_be_checked_by_hand():
    assert wb.dtw_align([0, 0, 0], [1, 1, 1]).distance == pytest.approx(3**0.5)
    assert wb.dtw_matrix([[0, 0, 0]], [[1, 1, 1], [1, 2, 3]])[0] == pytest.approx([3**0.5, 14**0.5])
    assert wb.dtw_align([0, 0, 0], [1, 2, 3], cost="euclidean", steps="symmetric2").distance == 8
    assert wb.dtw_align([0], [7], cost="circular", period=8).distance == 1
    assert wb.dtw_align([2], [5]).distance == wb.dtw_matrix([[2]], [[5]]) == 3
    a, b = [5, 5, 6, 6, 6, 7, 7, 7, 7], [1, 1, 1, 2, 2, 2, 3, 3]
    assert wb.dtw_align(a, b, cost="absolute").distance == 38
    assert wb.dtw_align(a, b).cost_matrix[-1, -1] == 160


def test_the_band_is_widened_and_reported_as_used():
    result = wb.dtw_align(np.arange(8), np.arange(4), radius=1)
    band = result.for_display((0,)).band
    assert band.tolist() == [[max(0, i - 5), min(3, i + 1)] for i in range(8)]
    inside = (band[:, :1] <= np.arange(4)) & (np.arange(4) <= band[:, 1:])
    np.testing.assert_array_equal(np.isfinite(result.cost_matrix), inside)


def test_itakura_can_leave_no_path():
    result = wb.dtw_align(np.arange(10), np.arange(3), itakura=2)
    assert result.distance == np.inf
    assert len(result.path) == 0


def test_wdtw_weights_are_sized_by_the_longer_series():
    result = wb.dtw_align(np.zeros(3), np.ones(10), weight=0.5)
    np.testing.assert_allclose(result.distance_matrix[0], 1 / (1 + np.exp(-0.5 * (np.r_[:10] - 5))))


def test_derivative():
    slopes = derivative(SeriesBatch.of([np.arange(5), [3, 5], [9], [0, 1, 5]]))
    assert slopes.values[:, 0].tolist() == [1, 1, 1, 1, 1, 2, 2, 0, 1.75, 1.75, 1.75]


@pytest.mark.parametrize("other", [1e6, 0, 1e30])
def test_small_differences_survive_a_large_offset(other):
    base = 1e6 + np.sin(np.arange(30))
    series = [base, base + 0.01, np.full(30, other)]
    matrix = wb.dtw_matrix(series, series)
    assert matrix[0, 1] == pytest.approx(0.01 * 30**0.5, rel=1e-4)
    assert np.isfinite(matrix).all()


@pytest.mark.parametrize(
    ("series", "message"),
    [([], "empty"), ([1, np.nan], "NaN"), (["a"], "real numbers"), ([[1, 2]], "channels")],
)
def test_bad_series_name_the_cause(series, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.dtw_align(series, [1, 2])
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.dtw_matrix([series], [[1, 2]])


def test_bad_options_name_the_cause():
    with pytest.raises(wb.WorkbenchError, match="radius"):
        wb.dtw_align([1], [1], radius=-1)
    with pytest.raises(wb.WorkbenchError, match=r"no parameter dtw\.band"):
        wb.dtw_matrix([[1]], [[1]], band=2)
