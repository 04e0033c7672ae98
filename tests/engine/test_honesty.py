import json
import shutil
import threading
import time

import cv2
import numpy as np
import pytest
from scipy.stats import binomtest

import workbench as wb
from tests.helpers import run_cli
from workbench.core.errors import Cancelled
from workbench.core.progress import watched_by
from workbench.engine.analysis import sweep
from workbench.engine.evaluation.grouping import duplicates_of, find_grouping
from workbench.io.presets import preset_names
from workbench.testing import example_dataset


@pytest.fixture(scope="module")
def copied(mnist):
    """Eight turned, shifted and rescaled copies each of 60 digits (no ones), shuffled."""
    rng = np.random.default_rng(0)
    originals = rng.permutation(np.flatnonzero(mnist.labels[:100] != 1)[:60].repeat(8))

    def copy(index):
        pose = cv2.getRotationMatrix2D((28, 28), rng.uniform(-25, 25), rng.uniform(0.8, 1.15))
        pose[:, 2] += rng.uniform(-3, 3, 2)
        return cv2.warpAffine(cv2.resize(mnist.samples[index], (56, 56)), pose, (56, 56))

    return wb.Dataset.of(
        [copy(k) for k in originals],
        mnist.labels[originals],
        names=[f"d{k}-copy.png" for k in originals],
    ), originals


def whole_groups(found, truth):
    return sum(
        np.array_equal(truth == key, found == found[truth == key][0]) for key in np.unique(truth)
    )


def test_copies_are_found_from_the_pixels_and_the_honest_figure_comes_first(copied):
    data, originals = copied
    result = wb.evaluate(data.with_column("name", ""), "knn")
    assert result.split == "grouped"
    assert whole_groups(result.groups, originals) >= 57
    assert (
        result.random_accuracy
        == wb.evaluate(data, "knn", groups="none").accuracy
        > result.accuracy + 0.2
    )
    assert whole_groups(find_grouping(data, r"d(\d+)").groups, originals) == 60


@pytest.mark.parametrize("count", [40, 400, 5000])
def test_a_set_without_copies_stays_ungrouped(mnist, count):
    sizes = np.bincount(duplicates_of(mnist.take(slice(20_000, 20_000 + count))))
    assert sizes.max() <= 3
    assert sizes[sizes > 1].sum() <= max(2, 0.01 * count)


@pytest.mark.slow
def test_grouping_barely_moves_knn_on_mnist(mnist):
    data = mnist.take(slice(0, 5000))
    assert wb.evaluate(data, "knn").accuracy == pytest.approx(
        wb.evaluate(data, "knn", groups="none").accuracy, abs=0.005
    )


def test_a_given_test_part_is_checked_for_copies(digits):
    moved = np.roll(digits.samples[:50], 1, 2)
    result = wb.evaluate(
        digits.joined(wb.Dataset.of(moved, digits.texts[:50], test=True)), "template"
    )
    assert sum([k, 3600 + k] in result.group_lists for k in range(50)) >= 48
    assert len(result.group_lists) <= 53
    assert "near-copies" in result.notes[-1]


def test_known_groups_and_copied_series_stay_in_one_fold():
    printed = wb.load_dataset("printed")
    groups = find_grouping(printed, "auto").groups
    assert all(len(set(groups[printed.groups == family])) == 1 for family in set(printed.groups))
    series = example_dataset("series").as_part(test=False)
    series = series.joined(wb.Dataset.of([3 * series.samples[0] + 1], ["bar"], kind="series"))
    assert wb.evaluate(series).group_lists == [[0, 36]]


@pytest.mark.parametrize("preset", preset_names())
def test_shuffled_labels_give_chance(mnist, preset):
    rng = np.random.default_rng(1)
    samples = mnist.samples[:150]
    data = wb.load_dataset(
        (
            rng.normal(size=(150, 20)) if preset in ("dtw", "dtw-tuned") else samples,
            rng.permutation(np.arange(150) % 5),
        )
    )
    assert wb.evaluate(data, preset, folds=3, groups="none").accuracy < 0.32


@pytest.mark.slow
def test_the_audit_ranks_changed_labels_first(mnist, tmp_path):
    rng = np.random.default_rng(0)
    labels, changed = mnist.labels[30_000:34_000].copy(), rng.choice(4000, 80, replace=False)
    labels[changed] = (labels[changed] + rng.integers(1, 10, 80)) % 10
    samples = mnist.samples[30_000:34_000].copy()
    samples[41], labels[41], samples[7] = samples[3], labels[3], rng.integers(0, 2, (28, 28)) * 255
    np.savez(tmp_path / "noisy.npz", images=samples, labels=labels)
    found = json.loads(run_cli("audit", tmp_path / "noisy.npz", "--json").stdout)
    first = found["suspects"][:80]
    assert np.isin([suspect["index"] for suspect in first], changed).mean() >= 0.9
    assert all(
        str(labels[k]) == suspect["suggested"] for suspect in first for k in suspect["neighbours"]
    )
    assert [3, 41] in found["groups"]
    assert 7 in [outlier["index"] for outlier in found["outliers"]]


def test_comparing_runs(digits):
    first, second = (wb.evaluate(digits, preset) for preset in ("template", "lda"))
    found = wb.compare(first, second)
    assert (found.difference == second.confusion - first.confusion).all()
    assert len(found.fixed) - len(found.broke) == second.correct.sum() - first.correct.sum()
    assert found.p_value == pytest.approx(
        binomtest(len(found.fixed), len(found.fixed) + len(found.broke)).pvalue
    )
    assert wb.compare(first, first).p_value == 1


def test_rejecting_the_doubtful_helps_and_culprits_are_of_the_wrong_class(digits):
    result = wb.evaluate(digits, "knn")
    rejected, accuracy = result.rejection_curve()
    assert (rejected[0], accuracy[0]) == (0, result.accuracy)
    assert accuracy[-1] > result.accuracy + 0.03
    assert result.troublemakers()[1].sum() == len(result.errors)


def test_a_sweep_spares_the_test_part_and_resumes(digits, monkeypatch):
    data, ran, original = digits.take(slice(2500, 3100)), [], sweep._evaluate
    monkeypatch.setattr(
        sweep, "_evaluate", lambda *task: ran.append(task[1].value) or original(*task)
    )

    def interrupt(*_):
        if len(ran) == 3:
            raise Cancelled

    with watched_by(interrupt), pytest.raises(Cancelled):
        wb.sweep(data, "per_class", [1, 5, 30], "knn")
    points = wb.sweep(data, "per_class", ["1", "5", "30"], "knn")
    assert ran == [1, 5, 30, 30]
    assert points[0].result.accuracy < points[1].result.accuracy < points[2].result.accuracy
    assert points[2].result.readings["index"].max() == points[2].result.count - 1 == 499
    assert points[2].result.readings["nearest"].max() < 500


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_figures(digits, tmp_path, monkeypatch):
    import os
    import signal

    from distributed import Client, LocalCluster

    wb.save_dataset(digits.take(slice(1500, 3000)), tmp_path / "d.npz")
    task = (tmp_path / "d.npz", "classifier.radius", range(8))
    killed = []

    def kill_a_busy_worker(client):
        while not (
            busy := [
                worker
                for worker, tasks in client.processing().items()
                if any("evaluate" in t for t in tasks)
            ]
        ):
            time.sleep(0.01)
        os.kill(client.run(os.getpid)[busy[0]], signal.SIGTERM)
        killed.append(busy[0])

    with (
        LocalCluster(
            host="127.0.0.1",
            n_workers=2,
            threads_per_worker=1,
            dashboard_address=None,
            silence_logs=50,
        ) as cluster,
        Client(cluster) as client,
    ):
        threading.Thread(target=kill_a_busy_worker, args=[client], daemon=True).start()
        remote = wb.sweep(*task, scheduler=cluster.scheduler_address)
        assert killed
        assert killed[0] not in client.nthreads()
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / "fresh"))
    assert [p.result.confusion.tolist() for p in remote] == [
        p.result.confusion.tolist() for p in wb.sweep(*task)
    ]


@pytest.mark.slow
def test_khmer_under_random_names(public, tmp_path):
    paths = sorted((public / "khmer/dataset").glob("*/*rotated*"))
    drawings = {}
    for path, name in zip(paths, np.random.default_rng(0).permutation(len(paths))):
        (tmp_path / path.parent.name).mkdir(exist_ok=True)
        shutil.copyfile(path, tmp_path / path.parent.name / f"{name}.png")
        drawings[f"{path.parent.name}/{name}.png"] = path.parent.name + path.name.partition(
            " rotated"
        )[0].rstrip("0123456789")
    data = wb.load_dataset(tmp_path)
    lda = wb.evaluate(data, "lda")
    assert (lda.split, lda.accuracy < 0.7, lda.random_accuracy > 0.99) == ("grouped", True, True)
    assert whole_groups(lda.groups, np.array([drawings[name] for name in data.names])) >= 45
    assert wb.evaluate(data, "elastic").accuracy >= 0.92


def test_a_lopsided_group_is_split_and_the_result_says_so(mnist):
    data = wb.Dataset.of(
        mnist.samples[:400], mnist.labels[:400], groups=["big"] * 370 + ["small"] * 30
    )
    result = wb.evaluate(data, "knn")
    assert result.accuracy > 0.7
    assert "too uneven" in result.notes[0]


def test_results_of_different_data_are_not_compared(mnist):
    first, second = (wb.evaluate(mnist.take(slice(k, k + 100)), "template") for k in (0, 100))
    with pytest.raises(wb.WorkbenchError, match="not the same samples"):
        wb.compare(first, second)
