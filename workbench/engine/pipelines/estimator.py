"""A pipeline as Python programs hold it: a scikit-learn classifier that need not import it."""

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np

from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.dataset import Dataset
from workbench.core.decision import UNREAD, Decision, Measured
from workbench.core.errors import WorkbenchError, describe
from workbench.core.samples import SampleList, SampleStore
from workbench.core.spec import PIPELINE_STAGES, PipelineSpec, Protocol
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.evaluation.probabilities import calibrated_weights, log_odds
from workbench.engine.pipelines.stages import Stages, run_title
from workbench.engine.recognition.features import Failures
from workbench.engine.recognition.fitted import NO_PATH, Encoded
from workbench.io.datasets.arrays import sample_arrays
from workbench.plugin import NeighbourModel

_BATCH = 128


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

    def changed(self, settings: Mapping[str, Any]) -> Pipeline:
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
        """Learn from samples `X` with labels `y`. `groups` names each one's font or writer.

        The scale of the pixels, and whether ink is light or dark, are settled here.
        """
        kind = Stages.of(self.spec).kind
        values = _samples_in(X)
        classes, codes = np.unique(_labels_in(y), return_inverse=True)
        references = Dataset.of(kind.validated(values), codes, kind=kind.name, groups=groups)
        experiment = Experiment(references, self.spec, Protocol())
        self.model_ = experiment.model()
        self.experiment_ = experiment
        self.conventions_ = kind.conventions(values)
        self.classes_ = classes
        self.n_features_in_ = len(values[0])
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A label for each sample. It raises WorkbenchError if any cannot be read."""
        winners = self._for_each(self._encoded(X), lambda decision: decision.predicted)
        return self.classes_[self.model_.class_of[winners]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """[sample, class]: the chance of each of `classes_`. The likeliest is the predicted one.

        The first call calibrates the chances, on references that are held out with their groups
        and copies.
        """
        odds = np.exp(self._log_odds(X))
        return odds / odds.sum(1, keepdims=True)

    def decision_function(self, X: Any) -> np.ndarray:
        """[sample, class]: the logarithms of `predict_proba`.

        For two classes it is one number a sample, the log-odds of the second class.
        """
        odds = self._log_odds(X)
        if len(self.classes_) == 2:
            return odds[:, 1] - odds[:, 0]
        return odds - np.log(np.exp(odds).sum(1, keepdims=True))

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """The nearest references of each sample, by the distance that the classifier decides by.

        Parameters
        ----------
        X : optional
            By default, the references themselves. None of them is then its own neighbour.
        n_neighbors : int, optional
            By default, as many as vote.
        return_distance : bool

        Returns
        -------
        distances, positions : ndarray [sample, n_neighbors]
            Nearest first. The positions are in the `X` that `fit` was given. Where too few
            references are in reach, the rest are infinity and -1. A gate has no part in this.
        """
        self._require_fitted()
        fitted = self.model_
        model = fitted.model
        if not isinstance(model, NeighbourModel):
            raise WorkbenchError(f"{fitted.stages.classifier.name} does not decide by neighbours")
        count = model.voters if n_neighbors is None else n_neighbors
        if not 0 < count <= len(fitted.members):
            raise WorkbenchError(f"n_neighbors must be from 1 to {len(fitted.members):,}")
        encoded = self.experiment_.encoded if X is None else self._encoded(X)

        def search(some: np.ndarray) -> Measured:
            queries = fitted.queries(encoded.features.of(some), None, some if X is None else None)
            return model.nearest(queries, count)

        found = _in_batches(search, encoded, "Searching")
        places = np.concatenate([part.references for part in found])
        positions = np.where(places < 0, -1, fitted.members[places])
        if not return_distance:
            return positions
        return np.concatenate([part.distances for part in found]), positions

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of `X` that is read as `y` says."""
        return float(np.average(self.predict(X) == np.ravel(y), weights=sample_weight))

    def _require_fitted(self) -> None:
        if not hasattr(self, "model_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError("Call fit first")

    def _encoded(self, X: Any) -> Encoded:
        self._require_fitted()
        stages = self.model_.stages
        samples = stages.kind.validated(_samples_in(X), self.conventions_)
        return Encoded.of(stages, SampleStore.of(samples), keep=False)

    def _for_each(self, encoded: Encoded, take: Callable[[Decision], np.ndarray]) -> np.ndarray:
        """What `take` makes of each sample's decision."""

        def decide(some: np.ndarray) -> np.ndarray:
            try:
                decision = self.model_.decide(self.model_.queries_of(encoded, some))
            except Exception as error:  # whatever a plugin raised
                raise WorkbenchError(f"The samples could not be read: {describe(error)}") from error
            _require_none(dict.fromkeys(some[decision.predicted == UNREAD].tolist(), NO_PATH))
            return take(decision)

        return np.concatenate(_in_batches(decide, encoded, "Reading"))

    def _log_odds(self, X: Any) -> np.ndarray:
        encoded = self._encoded(X)
        weights = calibrated_weights(self.experiment_)
        known = self._for_each(encoded, lambda decision: log_odds(decision, weights))
        odds = np.full((len(known), len(self.classes_)), -np.inf)
        odds[:, self.model_.class_of] = known
        return odds

    def __sklearn_clone__(self) -> Pipeline:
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


def _samples_in(X: Any) -> SampleList:
    """A list may hold samples of several sizes. scikit-learn checks anything else."""
    ragged = isinstance(X, np.ndarray) and X.dtype == object and X.ndim == 1
    if isinstance(X, list) or ragged:
        return sample_arrays(X)
    from sklearn.utils import check_array

    # NaN may pad a series; each kind of sample checks its own values.
    values = check_array(X, allow_nd=True, ensure_all_finite="allow-nan")
    if values.ndim == 3 and values.shape[1] == 1:  # [series, 1, time], as aeon holds them
        values = values.swapaxes(1, 2)
    return sample_arrays(values)


def _labels_in(y: Any) -> np.ndarray:
    from sklearn.utils import column_or_1d
    from sklearn.utils.multiclass import check_classification_targets

    labels = column_or_1d(y, warn=True)
    check_classification_targets(labels)
    return labels


def _in_batches[Result](
    work: Callable[[np.ndarray], Result], encoded: Encoded, what: str
) -> list[Result]:
    """`work` is given the positions of each batch. Every sample must have its features."""
    _require_none(encoded.failures)
    parts = chunks(len(encoded.features.rows), _BATCH)
    batches = [np.arange(part.start, part.stop) for part in parts]
    return parallel_map(work, batches, what)


def _require_none(failures: Failures) -> None:
    if failures:
        position = min(failures)
        raise WorkbenchError(f"Sample #{position} could not be read: {failures[position]}")
