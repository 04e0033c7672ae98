"""Inputs that tempt an evaluation into a figure that is not true."""

import cv2
import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

import workbench as wb
from tests.helpers import run_cli
from workbench.engine.api import experiment_of
from workbench.engine.evaluation.grouping import duplicates_of
from workbench.engine.explaining.explanation import explain
from workbench.engine.explaining.subject import Subject
from workbench.engine.pipelines.registry import plugin_folder, reload_plugins
from workbench.figures.confusion import headline

RNG_SEED = 7


def repeated(mnist, originals, times, distort=lambda picture: picture, **columns):
    """Each of some digits several times in a row, named after its original."""
    source = np.arange(30_000, 30_000 + originals).repeat(times)
    samples = [distort(mnist.samples[k]) for k in source]
    return wb.Dataset.of(samples, mnist.labels[source], names=[f"d{k}" for k in source], **columns)


def true_accuracy(data, preset):
    return wb.evaluate(data, preset, groups=r"d\d+").accuracy


def test_copies_that_cross_known_groups_are_never_on_both_sides(mnist):
    data = repeated(mnist, 100, 5, groups=np.arange(500) % 5)
    result = wb.evaluate(data, "knn")
    folds = experiment_of(data, "knn").split.fold_of.reshape(100, 5)
    assert (folds == folds[:, :1]).all()
    assert result.accuracy < 0.85 < 0.95 < result.random_accuracy
    assert "share copies" in result.notes[0]


@pytest.mark.parametrize("noise", [0, 0.01])
def test_rescaled_rounded_or_noisy_series_are_copies(noise):
    rng = np.random.default_rng(RNG_SEED)
    originals = rng.normal(size=(60, 100)).cumsum(1)
    originals /= originals.std(1, keepdims=True)
    series = originals.repeat(4, 0) * rng.uniform(0.8, 1.25, (240, 1))
    series = (series + rng.normal(0, noise, series.shape)).round(4)
    data = wb.load_dataset((series, rng.integers(2, size=60).repeat(4)), kind="series")
    result = wb.evaluate(data)
    assert result.group_lists == np.arange(240).reshape(60, 4).tolist()
    assert result.accuracy < 0.75 < 0.85 < result.random_accuracy


@pytest.mark.slow
def test_turned_sheared_and_zoomed_copies_score_as_their_true_groups_do(mnist):
    rng = np.random.default_rng(RNG_SEED)

    def affine(picture):
        pose = cv2.getRotationMatrix2D((20, 20), rng.uniform(-15, 15), rng.uniform(0.9, 1.1))
        pose[0, 1] += (shear := rng.uniform(-0.2, 0.2))
        pose[0, 2] -= 20 * shear
        return cv2.warpAffine(np.pad(picture, 6), pose, (40, 40))

    data = repeated(mnist, 100, 8, affine)
    seeds = range(4)  # the draw of the folds alone moves one figure by a few points
    found = np.mean([wb.evaluate(data, "knn", seed=seed).accuracy for seed in seeds])
    true = np.mean([wb.evaluate(data, "knn", seed=s, groups=r"d\d+").accuracy for s in seeds])
    assert found == pytest.approx(true, abs=0.02)


@pytest.mark.slow
def test_warped_copies_make_the_headline_a_range_that_holds_the_true_figure(mnist):
    rng = np.random.default_rng(RNG_SEED)
    grid = np.float32(np.indices((28, 28))[::-1])

    def warp(picture):
        noise = [cv2.GaussianBlur(rng.normal(size=(28, 28)), (0, 0), 4) for _ in range(2)]
        moved = np.float32(grid + 0.7 * np.array(noise) / np.std(noise))
        return cv2.remap(picture, *moved, cv2.INTER_LINEAR)

    data = repeated(mnist, 80, 8, warp)
    result = wb.evaluate(data)
    low, high = result.accuracy_range
    assert low <= true_accuracy(data, "contour-dtw") <= high
    assert headline(result).startswith(f"{100 * low:.1f} to {100 * high:.1f} %")
    assert result.to_json()["interval"][0] < low


@pytest.mark.parametrize("given", [False, True], ids=["folds", "a test part"])
def test_intervals_and_mcnemars_test_count_groups(mnist, given):
    def runs(times):
        data = repeated(mnist, 160, times, test=given & (np.arange(160).repeat(times) >= 80))
        return [wb.evaluate(data, preset) for preset in ("darkness", "template")]

    once, five_times = runs(1), runs(5)
    assert np.ptp(five_times[1].interval) == pytest.approx(np.ptp(once[1].interval), rel=0.15)
    change = wb.compare(*five_times)
    fixed, broke = len(change.fixed) // 5, len(change.broke) // 5
    assert change.p_value == pytest.approx(binomtest(fixed, fixed + broke).pvalue, rel=1e-6)


def test_one_page_is_not_called_a_grouped_split(mnist):
    source = [*range(200), 0, 1]
    result = wb.evaluate(wb.Dataset.of(mnist.samples[source], mnist.labels[source], groups="page"))
    assert (result.split, result.held_out) == ("random", "single samples with their copies")
    assert "a new page or writer may score lower" in result.notes[0]


def test_samples_of_different_classes_are_not_turned_to_match(mnist):
    hook = np.zeros((28, 28), np.uint8)
    hook[4:24, 13:16] = hook[4:7, 13:19] = 255
    pictures = [*mnist.samples[:40], hook, np.rot90(hook), hook]
    labels = [*mnist.texts[:40], "upright", "level", "a wrong label"]
    groups = duplicates_of(wb.Dataset.of(pictures, labels))
    assert groups[41] != groups[40] == groups[42]
    alike = duplicates_of(wb.Dataset.of(pictures, [*labels[:40], *["hook"] * 3]))
    assert alike[40] == alike[41] == alike[42]


def test_the_references_shown_are_those_that_were_measured(mnist):
    experiment = experiment_of(mnist)
    for position in [62_109, *range(60_000, 60_060)]:
        found = explain(experiment, Subject.of(mnist, position))
        measured = [n for n in found.neighbours if n.standing == "measured"]
        shown = sorted(cost for neighbours in measured for cost in neighbours.costs)
        (votes,) = [evidence for evidence in found.evidence if evidence.title == "Votes"]
        classes = {neighbours.label for neighbours in measured}
        voted = [cost for _, label, cost in votes.rows if label in classes]
        assert shown[: len(voted)] == voted


COARSE = {
    "normalise.spread": 0,
    "representation.points": 64,
    "representation.holes": 0.5,
    "classifier.radius": 10,
    "classifier.steps": "symmetric1",
    "classifier.shortlist": 256,
}


def test_a_close_call_is_searched_more_widely(mnist):
    found = explain(experiment_of(mnist, settings=COARSE), Subject.of(mnist, 62_109))
    assert found.predicted == found.subject.label == "3"
    assert np.isfinite(found.decision.scores.measured.distances).sum() > 256


WEIGHTED = """
from pathlib import Path
import numpy as np
from workbench.plugin import Representation

class Weighted(Representation):
    "Pixels times the weights in a file."
    name = "weighted"
    makes = "vector"

    def encode(self, sample):
        return sample.ravel() * np.load({where})
"""


@pytest.mark.parametrize("beside", [True, False], ids=["beside the plugin", "elsewhere"])
def test_a_plugins_weights_file_is_part_of_its_key(digits, tmp_path, beside):
    plugin_folder().mkdir()
    weights = (plugin_folder() if beside else tmp_path) / "w.npy"
    where = "Path(__file__).with_name('w.npy')" if beside else repr(str(weights))
    (plugin_folder() / "mine.py").write_text(WEIGHTED.format(where=where))
    data = digits.take(slice(2700, 3100))
    try:
        reload_plugins()
        pipeline = wb.load_pipeline("knn", {"representation": "weighted"})
        with pytest.raises(wb.WorkbenchError, match=r"w\.npy"):
            wb.evaluate(data, pipeline)
        np.save(weights, np.ones(784))
        assert wb.evaluate(data, pipeline).accuracy > 0.55
        assert wb.sweep(data, "per_class", [20], pipeline)[0].result.accuracy > 0.6
        np.save(weights, np.eye(784)[400])
        assert wb.evaluate(data, pipeline).accuracy < 0.4
        assert wb.sweep(data, "per_class", [20], pipeline)[0].result.accuracy < 0.4
    finally:
        (plugin_folder() / "mine.py").unlink()
        reload_plugins()


def test_a_failure_is_never_stored(digits, monkeypatch):
    from workbench_plugins.representations.plain import Pixels

    data = digits.take(slice(1000, 1300))
    encode_all = Pixels.encode_all

    def flaky(plugin, samples):
        if any(np.array_equal(sample, data.samples[7]) for sample in samples):
            raise OSError("the network drive is away")
        return encode_all(plugin, samples)

    with monkeypatch.context() as patch:
        patch.setattr(Pixels, "encode_all", flaky)
        assert list(wb.evaluate(data, "knn").failures) == [7]
        assert list(wb.sweep(data, "per_class", [5], "knn")[0].result.failures) == [7]
    assert not wb.evaluate(data, "knn").failures
    assert not wb.sweep(data, "per_class", [5], "knn")[0].result.failures


@pytest.mark.filterwarnings("ignore:Features", "ignore:invalid value")
def test_estimators_whose_reprs_agree_get_their_own_figures(digits):
    def long(middle):
        steps = [(f"{'scale' * 12}{k}", StandardScaler()) for k in range(16)]
        return Pipeline([*steps[:8], ("middle", middle), *steps[8:], ("last", RidgeClassifier())])

    data = digits.take(slice(0, 300))
    estimators = [long(SelectKBest(k=k)) for k in (1, 200)]
    assert repr(estimators[0]) == repr(estimators[1])
    one, many = (
        wb.sweep(data, "per_class", [20], wb.load_pipeline("knn", {"classifier": estimator}))[0]
        for estimator in estimators
    )
    assert one.result.accuracy + 0.1 < many.result.accuracy


def test_a_groups_expression_is_checked_against_a_test_part(mnist, tmp_path):
    names = [f"writer{k // 30}_{k}.png" for k in range(150)]
    data = wb.Dataset.of(
        mnist.samples[:150], mnist.labels[:150], names=names, test=np.arange(150) >= 100
    )
    result = wb.evaluate(data, "knn", groups=r"writer\d+")
    assert result.group_lists == [list(range(90, 120))]
    assert "1 group(s) are on both sides of the split, with 20 of the tested" in result.notes[-1]
    wb.save_dataset(data, tmp_path / "d.npz")
    done = run_cli("evaluate", tmp_path / "d.npz", "--groups", "(")
    assert (done.returncode, "regular expression" in done.stderr) == (1, True)


@pytest.mark.parametrize("preset", ["lda", "mlp"])
@pytest.mark.slow
def test_an_audit_without_distances_says_that_outliers_do_not_apply(digits, preset):
    found = wb.audit(digits.take(slice(0, 200)), preset)
    assert (found.outliers, "measures no distances" in found.notes[0]) == ([], True)
    assert np.isnan(wb.evaluate(digits.take(slice(0, 200)), preset).readings["cost"]).all()


def test_an_audit_honours_the_gate_and_the_groups(mnist):
    data = mnist.take(slice(0, 300))
    gated = wb.load_pipeline("template", {"gate": "betti"})
    suspects = sorted(suspect.index for suspect in wb.audit(data, gated).suspects)
    assert suspects == wb.evaluate(data, gated).errors.tolist()
    assert suspects != wb.evaluate(data, "template").errors.tolist()
    named = data.with_column("name", [f"w{k // 30}" for k in range(300)])
    suspects = sorted(s.index for s in wb.audit(named, "template", groups=r"w\d+").suspects)
    assert suspects == wb.evaluate(named, "template", groups=r"w\d+").errors.tolist()
    assert suspects != wb.evaluate(named, "template").errors.tolist()


def test_samples_that_a_program_changes_in_place_are_read_afresh(mnist):
    data = mnist.take(np.arange(400))
    before = wb.evaluate(data, "knn", groups="none").accuracy
    data.samples[:] = np.random.default_rng(RNG_SEED).permutation(data.samples)
    assert wb.evaluate(data, "knn", groups="none").accuracy < 0.3 < before


def test_an_edit_computes_nothing_again_for_the_other_samples(mnist, monkeypatch):
    from workbench_plugins.classifiers.dtw import DtwModel
    from workbench_plugins.representations.contour import Contour

    data = mnist.take(slice(0, 12_000))
    spec = wb.load_pipeline().spec
    experiment_of(data, spec).model()
    sizes = []
    for owner, name in ((Contour, "encode_all"), (DtwModel, "sketch")):
        original = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda s, some, f=original: sizes.append(len(some)) or f(s, some)
        )
    added = wb.Dataset.of([np.pad(mnist.samples[20_000], 9)], ["new"])
    excluded = data.with_column("excluded", np.arange(12_000) == 5)
    for edited in (data.relabelled([5], ["x"]), excluded, data.appended(added)):
        sizes.clear()
        experiment_of(edited, spec).model()
        assert sum(sizes) < 20


@pytest.mark.parametrize("noise", [0.01, 0.05])
@pytest.mark.parametrize("by_amplitude", [False, True])
def test_a_class_of_clean_signals_is_not_a_group_of_copies(noise, by_amplitude):
    rng = np.random.default_rng(RNG_SEED)
    time = np.linspace(0, 1, 64)
    wave = np.sin(2 * np.pi * time)
    shapes = np.array([wave, 4 * wave, 9 * wave] if by_amplitude else [wave, np.sign(wave), time])
    series = shapes.repeat(20, 0) + rng.normal(0, noise, (60, 64))
    data = wb.load_dataset((series, np.arange(3).repeat(20)), kind="series")
    assert wb.evaluate(data).accuracy == 1


def test_blank_pictures_are_no_copies(mnist):
    pictures = mnist.samples[:60].copy()
    pictures[:9] = 0
    result = wb.evaluate(wb.Dataset.of(pictures, mnist.labels[:60]), "knn")
    assert (result.split, len(result.failures)) == ("random", 9)


def test_a_module_that_a_plugin_imports_from_its_folder_is_part_of_its_key(digits, monkeypatch):
    plugin_folder().mkdir()
    monkeypatch.syspath_prepend(plugin_folder())
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    code = WEIGHTED.replace("np.load({where})", "_weights.WEIGHTS")
    (plugin_folder() / "mine.py").write_text(f"import _weights\n{code}")
    accuracies = []
    try:
        for weights in ("1", "[0] * 400 + [1] + [0] * 383"):
            (plugin_folder() / "_weights.py").write_text(f"WEIGHTS = {weights}")
            reload_plugins()
            pipeline = wb.load_pipeline("knn", {"representation": "weighted"})
            accuracies.append(wb.evaluate(digits.take(slice(2700, 3100)), pipeline).accuracy)
    finally:
        (plugin_folder() / "mine.py").unlink()
        reload_plugins()
    assert accuracies[0] > 0.55 > 0.4 > accuracies[1]


def test_a_few_copies_across_writers_do_not_split_the_writers(mnist):
    samples = mnist.samples[:400].copy()
    labels = mnist.texts[:400]
    writers = np.arange(400) // 40
    for place in range(0, 400, 40):
        samples[place] = samples[0]
        labels[place] = labels[0]
    experiment = experiment_of(wb.Dataset.of(samples, labels, groups=writers), "knn")
    assert experiment.evaluate().split == "grouped"
    folds = experiment.split.fold_of.reshape(10, 40)
    assert (folds == folds[:, :1]).all()
    for fold in range(5):
        assert (experiment.model(fold).members % 40 != 0).all()
