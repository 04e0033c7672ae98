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


class ScikitLearn(Classifier):
    """Any scikit-learn classifier. The nearest references stand as its evidence."""

    name = "sklearn"
    takes: ClassVar[FeatureKind] = "vector"

    estimator: Any = parameter(
        "SVC", "The name of a scikit-learn classifier; from Python, also an instance."
    )
    options: str = parameter("{}", 'Its parameters as JSON, such as {"C": 10}.')

    def fit(self, references: References) -> "ScikitModel":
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
    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def score(self, queries: Queries) -> Scores:
        """Its own scores, with ties and disagreements settled by its own `predict`."""
        chosen = (
            np.arange(queries.allowed.shape[1])
            == np.ravel(self.estimator.predict(queries.features))[:, None]
        )
        for method, meaning in (
            ("predict_proba", "probability"),
            ("decision_function", "decision value"),
        ):
            if hasattr(self.estimator, method):
                values = np.asarray(getattr(self.estimator, method)(queries.features), np.float64)
                values = np.stack([-values, values], 1) if values.ndim == 1 else values
                if values.shape == chosen.shape:
                    return Scores(
                        np.where(
                            chosen, np.nextafter(values.max(1, keepdims=True), np.inf), values
                        ),
                        meaning,
                    )
        return Scores(chosen.astype(np.float64), "prediction")
