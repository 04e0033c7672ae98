import json

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

import workbench as wb
from workbench.core.errors import Cancelled
from workbench.core.progress import watched_by
from workbench.engine import cache
from workbench.engine.api import experiment_of
from workbench.engine.explaining.explanation import explain
from workbench.engine.explaining.subject import Subject
from workbench.testing import example_dataset
from workbench_plugins import Contour


def test_statistics_agree_with_scikit_learn_and_scipy(digits):
    result = wb.evaluate(digits, "template", groups="none")
    truth, predicted = result.readings["truth"], result.readings["predicted"]
    assert (result.confusion == metrics.confusion_matrix(truth, predicted)).all()
    assert result.precision == pytest.approx(
        metrics.precision_score(truth, predicted, average=None)
    )
    assert result.recall == pytest.approx(metrics.recall_score(truth, predicted, average=None))
    assert result.interval == pytest.approx(
        tuple(binomtest(result.correct.sum(), 600).proportion_ci(method="wilson"))
    )


def test_a_class_missing_from_either_part_keeps_its_place():
    data = example_dataset()
    kept = ~((data.labels == 0) & data.test) & ~((data.labels == 1) & ~data.test)
    result = wb.evaluate(data.take(kept))
    assert result.labels == data.classes
    assert result.recall == [None, 0, 1]
    json.dumps(result.to_json(), allow_nan=False)


def test_a_glyph_that_a_plugin_fails_on_counts_as_an_error():
    data = example_dataset()
    data.samples[[0, 30]] = 0
    result = wb.evaluate(data)
    assert (result.count, result.failures, result.errors.tolist()) == (12, {30: "No ink"}, [30])
    assert "1 reference(s) were left out" in result.notes[0]


def test_too_few_references_and_folds_work_and_say_so():
    data = example_dataset(per_class=2).as_part(test=False)
    result = wb.evaluate(data, settings={"classifier.neighbours": 50}, folds=5, groups="none")
    assert (result.count, result.split) == (6, "random")
    assert any("so all of them vote" in note for note in result.notes)
    assert any("Too few to be in every fold" in note for note in result.notes)


@pytest.mark.parametrize("folds", [None, 3])
def test_an_explanation_is_the_scoring_models_and_never_its_own_neighbour(digits, folds):
    experiment = experiment_of(digits, folds=folds, limit=300)
    for reading in experiment.evaluate().readings[:20]:
        explanation = explain(experiment, Subject.of(digits, reading["index"]))
        assert explanation.reference.id == digits.ids[reading["nearest"]]
        assert explanation.evidence[0].warpings[0].distance == pytest.approx(
            reading["cost"], rel=1e-4
        )
    assert 5 not in explain(experiment, Subject.of(digits, 5)).neighbours[0].indices


def test_cancelling_unwinds(digits):
    def cancel(*_):
        raise Cancelled

    with watched_by(cancel), pytest.raises(Cancelled):
        wb.evaluate(digits)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"classifier.radius": "wide"}, "classifier.radius = 'wide'"),
        ({"classifier.raduis": 1}, "no parameter classifier.raduis"),
        ({"classifier": "template"}, "takes vector features"),
        ({"classifier": "nope"}, "no classifier called 'nope'"),
        ({"radius": 1}, "stage.name=value"),
    ],
)
def test_bad_settings_name_the_cause(settings, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.load_pipeline("contour-dtw", settings)


def test_features_are_cached_by_data_and_parameters(digits, monkeypatch, tmp_path):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))
    data, encoded, original = digits.take(slice(2800, 3100)), [], Contour.encode_all
    monkeypatch.setattr(
        Contour, "encode_all", lambda self, some: encoded.append(len(some)) or original(self, some)
    )

    def work(data, points):
        encoded.clear()
        wb.evaluate(data, settings={"representation.points": points})
        return sum(encoded)

    assert [work(data, 20), work(data, 24), work(data, 20)] == [300, 300, 0]
    assert work(data.take(slice(None, None, -1)), 20) == 300


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-9], lambda b: b[:-1] + b"?", lambda b: b"", lambda b: b[5:]]
)
def test_a_damaged_entry_is_recomputed(monkeypatch, tmp_path, damage):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))
    cache.cached("key", lambda: {"x": np.zeros(9)})
    (entry,) = cache.folder().iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.cached("key", lambda: {"x": np.ones(9)})["x"].all()


def test_the_cache_keeps_to_its_size(monkeypatch, tmp_path):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "SIZE_LIMIT", 50_000)
    for key in range(20):
        cache.cached(str(key), lambda: {"x": np.zeros(1000)})
    assert 30_000 < sum(entry.stat().st_size for entry in cache.folder().iterdir()) <= 50_000
