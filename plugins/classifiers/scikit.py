"""An adapter for scikit-learn's classifiers."""

import json
from typing import Any, ClassVar

import numpy as np

from workbench.plugin import (
    Classifier,
    FeatureKind,
    Model,
    Queries,
    References,
    Scores,
    WorkbenchError,
    parameter,
)

# The methods that may give a score for each class, best first, and what their values mean.
_SCORING_METHODS = {"predict_proba": "probability", "decision_function": "decision value"}


class ScikitLearn(Classifier):
    """Any scikit-learn classifier. The nearest references stand as its evidence."""

    name = "sklearn"
    takes: ClassVar[FeatureKind] = "vector"

    estimator: Any = parameter(
        "SVC", "The name of a scikit-learn classifier; from Python, also an instance."
    )
    options: str = parameter("{}", 'Its parameters as JSON, such as {"C": 10}.')

    def fit(self, references: References) -> ScikitModel:
        from sklearn.base import clone
        from sklearn.utils import all_estimators

        estimator = self.estimator
        if isinstance(estimator, str):
            # By name among scikit-learn's own, so that a pipeline file can import nothing.
            known = dict(all_estimators("classifier"))
            if estimator not in known:
                raise WorkbenchError(f"scikit-learn has no classifier called {estimator!r}")
            estimator = known[estimator]()
        estimator = clone(estimator).set_params(**json.loads(self.options))
        if estimator.get_params().get("random_state", 0) is None:
            estimator.set_params(random_state=references.seed)
        return ScikitModel(estimator.fit(references.features, references.labels))


class ScikitModel(Model):
    """A fitted scikit-learn classifier."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def score(self, queries: Queries) -> Scores:
        """The estimator's scores, with the class that it predicts raised just above the rest."""
        predicted = np.ravel(self.estimator.predict(queries.features))
        is_predicted = np.arange(queries.allowed.shape[1]) == predicted[:, None]
        for method, meaning in _SCORING_METHODS.items():
            if not hasattr(self.estimator, method):
                continue
            values = np.asarray(getattr(self.estimator, method)(queries.features), np.float64)
            if values.ndim == 1:  # two classes share one decision value
                values = np.stack([-values, values], 1)
            if values.shape == is_predicted.shape:
                above_all = np.nextafter(values.max(1, keepdims=True), np.inf)
                return Scores(np.where(is_predicted, above_all, values), meaning)
        return Scores(is_predicted.astype(np.float64), "prediction")
