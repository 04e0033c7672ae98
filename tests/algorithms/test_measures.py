"""Each measure against a direct reading of its article, and against tslearn where that has it."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.linalg import norm
from scipy.special import logsumexp

import workbench as wb
from tests.helpers import manual_blocks
from workbench.algorithms.dtw import pair

PARAMETERS = {
    "euclidean": {},
    "adtw": {"warp_penalty": 0.4},
    "msm": {"c": 0.3, "independent": False},
    "twe": {"nu": 0.05, "lmbda": 0.3},
    "erp": {"g": 0.2},
    "lcss": {"epsilon": 0.8},
    "soft": {"gamma": 0.7},
    "frechet": {},
}


def by_the_article(name, a, b, radius=None, **values):
    """Series are counted from 1, and row and column 0 are the borders."""
    n, m = len(a), len(b)
    x, y = (np.vstack([np.zeros(one.shape[1]), one]) for one in (a, b))
    table = np.full((n + 1, m + 1), np.inf)
    table[0, 0] = 0
    if name == "erp":
        table[1:, 0] = norm(a - values["g"], axis=1).cumsum()
        table[0, 1:] = norm(b - values["g"], axis=1).cumsum()
    if name == "lcss":
        table[:] = 0

    def split(new, one, other):
        between = norm(new - (one + other) / 2) <= norm(one - other) / 2
        return values["c"] + (0 if between else min(norm(new - one), norm(new - other)))

    for i in range(1, n + 1):
        for j in range(1, m + 1):
            inside = radius is None or -radius - max(0, n - m) <= j - i <= radius + max(0, m - n)
            diagonal, up, left = table[i - 1, j - 1], table[i - 1, j], table[i, j - 1]
            gap = norm(x[i] - y[j])
            if name == "lcss":
                table[i, j] = diagonal + 1 if inside and gap <= values["epsilon"] else max(up, left)
            elif not inside:
                continue
            elif name == "euclidean":
                table[i, j] = diagonal + gap**2
            elif name == "adtw":
                table[i, j] = gap**2 + min(diagonal, min(up, left) + values["warp_penalty"])
            elif name == "msm":
                merged = up + split(x[i], x[i - 1], y[j])
                table[i, j] = min(diagonal + gap, merged, left + split(y[j], y[j - 1], x[i]))
            elif name == "twe":
                deletion = values["nu"] + values["lmbda"]
                table[i, j] = min(
                    diagonal + gap + norm(x[i - 1] - y[j - 1]) + 2 * values["nu"] * abs(i - j),
                    up + norm(x[i] - x[i - 1]) + deletion,
                    left + norm(y[j] - y[j - 1]) + deletion,
                )
            elif name == "erp":
                ours, theirs = norm(x[i] - values["g"]), norm(y[j] - values["g"])
                table[i, j] = min(diagonal + gap, up + ours, left + theirs)
            elif name == "soft":
                three = -np.array([diagonal, up, left]) / values["gamma"]
                table[i, j] = gap**2 - values["gamma"] * logsumexp(three)
            else:
                table[i, j] = max(gap, min(diagonal, up, left))
    if name == "lcss":
        return 1 - table[n, m] / min(n, m)
    return np.sqrt(table[n, m]) if name in ("euclidean", "adtw") else table[n, m]


def walks(rng, count, channels, lengths=(1, 12)):
    return [rng.normal(size=(rng.integers(*lengths), channels)).cumsum(0) for _ in range(count)]


@pytest.mark.parametrize("name", PARAMETERS)
def test_a_measure_follows_its_article_in_the_batch_and_the_pair(name, monkeypatch):
    rng = np.random.default_rng(len(name))
    for channels, radius, lengths in ((1, None, (9, 10)), (1, 1, (1, 12)), (3, 0, (1, 12))):
        options = PARAMETERS[name] | ({} if name == "euclidean" else {"radius": radius})
        series = walks(rng, 7, channels, lengths)
        expected = [[by_the_article(name, a, b, **options) for b in series] for a in series]
        close = {"rtol": 1e-4, "atol": 1e-9}
        np.testing.assert_allclose(
            wb.dtw_matrix(series, measure=name, **options), expected, **close
        )
        found = wb.dtw_matrix(series[:2], series, measure=name, **options)
        np.testing.assert_allclose(found, expected[:2], **close)
        for b, distance in zip(series, expected[0]):
            result = wb.dtw_align(series[0], b, measure=name, **options)
            assert result.distance == pytest.approx(distance, abs=1e-9)
            if distance < np.inf:
                ends = [[0, 0], [len(series[0]) - 1, len(b) - 1]]
                assert result.path[[0, -1]].tolist() == ends
                assert np.isin(np.diff(result.path, axis=0), (0, 1)).all()
                assert result.step_costs.sum() == pytest.approx(result.cost_matrix[-1, -1])
    if name == "erp":
        a, b = walks(rng, 2, 1, (40, 50))
        whole = wb.dtw_align(a, b, measure=name)
        monkeypatch.setattr(pair, "_STRIP_CELLS", 300)
        assert wb.dtw_align(a, b, measure=name).path.tolist() == whole.path.tolist()


def test_soft_dtw_and_its_expected_alignment_are_tslearns():
    from tslearn.metrics import soft_dtw_alignment

    a, b = walks(np.random.default_rng(0), 2, 2, (8, 14))
    chances, distance = soft_dtw_alignment(a, b, gamma=2.0)
    result = wb.dtw_align(a, b, measure="soft", gamma=2.0)
    assert result.distance == pytest.approx(distance)
    np.testing.assert_allclose(result.expected_alignment, chances, atol=1e-9)


def test_lcss_counts_a_gap_of_just_epsilon_whatever_the_offset():
    series = [1e6 + one.round() for one in walks(np.random.default_rng(0), 6, 1, (8, 12))]
    expected = [[by_the_article("lcss", a, b, epsilon=1) for b in series] for a in series]
    np.testing.assert_allclose(wb.dtw_matrix(series, series, measure="lcss"), expected)


def test_msm_takes_its_channels_alone_by_default():
    a, b = walks(np.random.default_rng(0), 2, 2, (8, 14))
    expected = sum(by_the_article("msm", a[:, [k]], b[:, [k]], c=1) for k in (0, 1))
    assert wb.dtw_matrix([a], [b], measure="msm")[0, 0] == pytest.approx(expected, rel=1e-4)
    assert wb.dtw_align(a, b, measure="msm").distance == pytest.approx(expected)


@pytest.mark.parametrize(("begin", "end"), [(True, False), (False, True), (True, True)])
def test_open_ends_give_the_best_of_all_stretches(begin, end):
    a, *others = walks(np.random.default_rng(1), 6, 2, (2, 10))
    ends = {"open_begin": begin, "open_end": end}
    for b, found in zip(others, wb.dtw_matrix([a], others, **ends)[0]):
        starts = range(len(b)) if begin else [0]
        stops = range(1, len(b) + 1) if end else [len(b)]
        best = min(wb.dtw_align(a, b[i:j]).distance for i in starts for j in stops if i < j)
        result = wb.dtw_align(a, b, **ends)
        assert (found, result.distance) == pytest.approx((best, best), rel=1e-4)
        assert result.step_costs.sum() == pytest.approx(best**2)


def test_a_set_against_itself_and_a_band_as_a_share():
    series = walks(np.random.default_rng(2), 150, 1, (10, 21))
    np.testing.assert_allclose(wb.dtw_matrix(series), wb.dtw_matrix(series, series), rtol=1e-4)
    even = [one[:10] for one in series]
    assert (wb.dtw_matrix(even, window=0.3) == wb.dtw_matrix(even, radius=3)).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"measure": "edit"}, "msm"),
        ({"c": 2}, "c does not apply to DTW"),
        ({"measure": "msm", "steps": "symmetric2"}, "steps does not apply to MSM"),
        ({"window": 0.1, "radius": 3}, "beside window"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(options, cause):
    with pytest.raises(wb.WorkbenchError, match=cause):
        wb.dtw_matrix([[1, 2]], **options)


def test_a_plugins_measure_follows_its_file(tmp_path):
    code = next(code for code in manual_blocks("python") if "capped.py" in code)
    script = (
        "import capped, workbench as wb;"
        "print(wb.dtw_align([0, 9, 0], [0, 0, 0], measure='capped', epsilon=2).distance)"
    )
    uncapped = code.replace("minimum(gap, number(at, self.epsilon))", "gap")
    for source, distance in ((code, 2), (uncapped, 9)):
        (tmp_path / "capped.py").write_text(source)
        printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
        assert float(printed) == distance
