"""A pipeline as Python programs hold it: a scikit-learn classifier that need not import it."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.decision import UNREAD
from workbench.core.errors import WorkbenchError
from workbench.core.spec import PIPELINE_STAGES, PipelineSpec, Protocol
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.pipelines.stages import Stages, run_title
from workbench.io.datasets.arrays import dataset_of


class Pipeline:
    """A pipeline, as `wb.load_pipeline` returns it. It is also a scikit-learn classifier.

    Its scikit-learn parameters are named stage__name, as in `classifier__radius`. `X` is pictures
    ([sample, row, column], flat squares, or a list) or series, on any scale.

    Examples
    --------
    >>> pipeline = wb.load_pipeline("knn").fit(train_images, train_labels)
    >>> pipeline.predict(test_images)
    """

    def __init__(self, spec: PipelineSpec) -> None:
        self.spec = spec

    def changed(self, settings: Mapping[str, Any]) -> "Pipeline":
        """A copy with {"stage.name": value} applied and checked.

        "classifier" may be any scikit-learn classifier, and its parameters may then be set too.
        """
        settings = dict(settings)
        estimator = settings.get("classifier", self.spec.classifier.get("estimator"))
        if hasattr(estimator, "fit"):
            from sklearn.base import clone

            own = [
                key
                for key in settings
                if key.startswith("classifier.") and key != "classifier.estimator"
            ]
            estimator = clone(settings.get("classifier.estimator", estimator))
            estimator.set_params(**{key.partition(".")[2]: settings.pop(key) for key in own})
            settings |= {"classifier": "sklearn", "classifier.estimator": estimator}
        return Pipeline(Stages.of(self.spec.changed(settings)).spec)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Every parameter, for scikit-learn."""
        params: dict[str, Any] = {"spec": self.spec}
        if not deep:
            return params
        full = Stages.of(self.spec).in_full()
        for stage in PIPELINE_STAGES:
            values = dict(getattr(full, stage))
            if stage != "normalise":
                params[stage] = values.pop("plugin", None)
            if hasattr(values.get("estimator"), "fit"):
                params[stage] = values["estimator"]
                values = values["estimator"].get_params()
            params |= {f"{stage}__{name}": value for name, value in values.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change parameters in place, for scikit-learn."""
        base = Pipeline(params.pop("spec", self.spec))
        plain = {
            key.replace("__", ".", 1): value.item() if isinstance(value, np.generic) else value
            for key, value in params.items()
        }
        self.spec = base.changed(plain).spec
        return self

    def fit(self, X: Any, y: Any, groups: Any = "") -> Self:
        """Learn from samples `X` with labels `y`. `groups` names each one's font or writer."""
        self.classes_, codes = np.unique(y, return_inverse=True)
        references = self._dataset(X, codes.ravel(), groups=groups)
        self.model_ = Experiment(references, self.spec, Protocol()).model()
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A label for each sample. It raises WorkbenchError if any cannot be read."""
        if not hasattr(self, "model_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError("Call fit before predict")
        readings, failures = self.model_.read_new(self._dataset(X).samples)
        if (readings["predicted"] == UNREAD).any():
            index, reason = next(iter(failures.items()))
            raise WorkbenchError(
                f"{len(failures)} sample(s) could not be read, such as #{index}: {reason}"
            )
        return self.classes_[readings["predicted"]]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of `X` that is read as `y` says."""
        return float(np.average(self.predict(X) == np.ravel(y), weights=sample_weight))

    def _dataset(self, X: Any, labels: Any = None, **details: Any) -> Dataset:
        samples = X if isinstance(X, list) else np.asarray(X)
        return dataset_of(samples, labels, Stages.of(self.spec).kind.name, **details)

    def __sklearn_clone__(self) -> "Pipeline":
        return self.changed({})

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            "classifier",
            TargetTags(True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(three_d_array=True),
        )

    def __repr__(self) -> str:
        return f"Pipeline({run_title(self.spec)})"
