import pickle

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

import workbench as wb
from workbench.engine.api import experiment_of
from workbench.engine.explaining.explanation import explain
from workbench.engine.explaining.subject import Subject
from workbench.testing import example_dataset


def test_fit_and_predict_give_the_engines_answers_in_the_callers_labels(digits):
    flat, pipeline = digits.samples.reshape(-1, 784) / 255, wb.load_pipeline()
    assert is_classifier(pipeline)
    fitted = pickle.loads(pickle.dumps(pipeline.fit(flat[:3000], digits.labels[:3000] * 10)))
    assert (fitted.predict(flat[3000:]) == wb.evaluate(digits).predictions.astype(int) * 10).all()
    with pytest.raises(NotFittedError):
        clone(pipeline).predict(flat)


def test_clone_keeps_the_parameters_and_shares_nothing():
    pipeline = wb.load_pipeline().set_params(classifier__radius=np.int64(3), gate="betti")
    copy = clone(pipeline).set_params(**pipeline.get_params())
    assert copy.get_params()["classifier__radius"] == 3
    copy.set_params(gate=None)
    assert pipeline.get_params()["gate"] == "betti"


def test_ragged_series_cross_validate():
    series = example_dataset("series")
    assert (
        cross_val_score(wb.load_pipeline("dtw"), list(series.samples), series.texts, cv=3).min()
        == 1
    )


@pytest.mark.parametrize(
    "estimator", [SVC(C=3), make_pipeline(StandardScaler(), LogisticRegression())]
)
def test_any_classifier_can_be_the_last_stage(digits, estimator):
    data = digits.take(slice(2600, 3200))
    experiment = experiment_of(data, "knn", settings={"classifier": estimator})
    flat, result = data.samples.reshape(-1, 784) * np.float32(1 / 255), experiment.evaluate()
    assert (
        result.predictions == clone(estimator).fit(flat[:400], data.texts[:400]).predict(flat[400:])
    ).all()
    assert len(explain(experiment, Subject.of(data, 450)).neighbours[0].indices) == 6
    assert isinstance(result.to_json()["pipeline"]["classifier"]["estimator"], str)


def test_a_grid_search_reaches_into_that_classifier(digits):
    search = GridSearchCV(
        wb.load_pipeline("knn", {"classifier": SVC()}), {"classifier__C": [1e-3, 10]}, cv=2
    )
    assert search.fit(digits.samples[:200], digits.texts[:200]).best_params_ == {
        "classifier__C": 10
    }


def test_a_pipeline_file_can_name_only_scikit_learns_own(digits):
    with pytest.raises(wb.WorkbenchError, match="no classifier called"):
        wb.evaluate(
            digits, "knn", settings={"classifier": "sklearn", "classifier.estimator": "os.system"}
        )


ANY_SIZE = "Pictures and series may differ in size from those that were fitted."
CHECKED_AT_ONCE = "set_params checks a value at once, as the window's forms and --set do."
EXCEPTIONS = {
    "check_n_features_in_after_fitting": ANY_SIZE,
    "check_classifiers_train": ANY_SIZE,
    "check_do_not_raise_errors_in_init_or_set_params": CHECKED_AT_ONCE,
    "check_set_params": CHECKED_AT_ONCE,
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.slow
def test_scikit_learns_own_checks():
    results = check_estimator(wb.load_pipeline("dtw"), on_fail=None)
    assert {r["check_name"] for r in results if r["status"] == "failed"} <= set(EXCEPTIONS)
    assert sum(r["status"] == "passed" for r in results) > 40


@pytest.mark.parametrize("preset", ["contour-dtw", "knn", "template", "lda"])
def test_probabilities_are_calibrated_and_agree_with_predict(mnist, preset):
    order = np.random.default_rng(0).permutation(20_000)[:3000]
    X, y = mnist.samples[order], mnist.texts[order]
    fitted = wb.load_pipeline(preset).fit(X[:1500], y[:1500])
    chances = fitted.predict_proba(X[1500:])
    predicted = fitted.predict(X[1500:])
    assert chances.sum(1) == pytest.approx(1)
    assert (fitted.classes_[chances.argmax(1)] == predicted).all()
    assert np.exp(fitted.decision_function(X[1500:])) == pytest.approx(chances)
    sure, right = chances.max(1), predicted == y[1500:]
    for some in np.array_split(sure.argsort(), 3):
        assert sure[some].mean() == pytest.approx(right[some].mean(), abs=0.06)


def test_copies_among_the_references_do_not_make_it_overconfident(mnist):
    X, y = mnist.samples[:150].repeat(5, 0), mnist.labels[:150].repeat(5)
    fitted = wb.load_pipeline("knn").fit(X, y)
    queries, truths = mnist.samples[1000:1500], mnist.labels[1000:1500]
    sure = fitted.predict_proba(queries).max(1).mean()
    assert sure == pytest.approx(fitted.score(queries, truths), abs=0.1)


def test_it_can_be_calibrated_again_with_two_classes(digits):
    two = digits.take(np.flatnonzero(np.isin(digits.texts, ["3", "5"]))[:300])
    wrapped = CalibratedClassifierCV(wb.load_pipeline("knn"), cv=3)
    wrapped.fit(two.samples[:200], two.texts[:200])
    assert wrapped.score(two.samples[200:], two.texts[200:]) > 0.85


def test_kneighbors_agrees_with_scikit_learn(digits):
    flat = digits.samples.reshape(-1, 784) / 255
    fitted = wb.load_pipeline("knn", {"normalise.frame": "whole"}).fit(
        flat[:600], digits.texts[:600]
    )
    theirs = NearestNeighbors(n_neighbors=7).fit(flat[:600])
    for queries in (flat[3000:3200], None):
        distances, positions = fitted.kneighbors(queries, 7)
        expected = theirs.kneighbors(queries)
        assert distances == pytest.approx(expected[0], rel=1e-4)
        assert (positions == expected[1]).mean() > 0.999
    assert fitted.kneighbors(flat[:2], return_distance=False).shape == (2, 3)
    with pytest.raises(wb.WorkbenchError, match="does not decide by neighbours"):
        wb.load_pipeline("lda").fit(flat[:100], digits.texts[:100]).kneighbors(flat[:1])


def test_scale_is_settled_at_fit_and_not_by_the_batch(digits):
    flat, labels = digits.samples.reshape(-1, 784), digits.texts
    scaled = make_pipeline(MinMaxScaler(), wb.load_pipeline("knn")).fit(flat[:1500], labels[:1500])
    plain = wb.load_pipeline("knn").fit(flat[:1500], labels[:1500])
    together = scaled.predict(flat[3000:])
    assert np.mean(together == plain.predict(flat[3000:])) > 0.95
    assert [scaled.predict(flat[k : k + 1])[0] for k in range(3000, 3060)] == together[:60].tolist()


@pytest.mark.parametrize("fitted_on", range(3))
def test_pictures_on_another_scale_or_paper_are_read_alike(digits, fitted_on):
    def forms(pictures):
        return [pictures, pictures / 255, pictures / 127.5 - 1, 255 - pictures, pictures / 16]

    references = forms(digits.samples[:500])[fitted_on]
    fitted = wb.load_pipeline("knn").fit(references, digits.texts[:500])
    expected = fitted.predict(forms(digits.samples[3000:3200])[fitted_on])
    for form, queries in enumerate(forms(digits.samples[3000:3200])):
        assert np.mean(fitted.predict(queries) == expected) > 0.98, form


def test_each_picture_of_a_mixed_set_has_its_own_polarity(digits):
    pictures = digits.samples[:200]
    mixed = np.where((np.arange(200) % 3 == 0)[:, None, None], 255 - pictures, pictures)
    for given in (mixed, 255 - mixed):
        assert (wb.load_dataset((given, digits.texts[:200])).samples == pictures).all()


def test_after_a_fit_on_several_sizes_each_picture_has_its_own_scale(digits):
    references = [np.pad(picture, k % 3) for k, picture in enumerate(digits.samples[:300])]
    fitted = wb.load_pipeline("knn").fit(references, digits.texts[:300])
    queries = [
        picture / (255 if k % 2 else 1) for k, picture in enumerate(digits.samples[3000:3040])
    ]
    assert fitted.predict(queries).tolist() == [fitted.predict([one])[0] for one in queries]
