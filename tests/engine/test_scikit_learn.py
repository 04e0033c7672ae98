import pickle

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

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
