"""The conformance suite. Every plugin passes it, built in or not:

from workbench.testing import check_plugin

def test_my_plugin():
    check_plugin(MyPlugin)
"""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from workbench.core.counterfactuals import Counterfactual
from workbench.core.dataset import Dataset
from workbench.core.evidence import Evidence
from workbench.core.plugin import Classifier, Plugin, Representation, batch_of
from workbench.core.series import SeriesBatch
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine.diagnosing.case import OpenCase
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.explaining.explanation import explain
from workbench.engine.explaining.subject import Subject
from workbench.engine.pipelines.registry import registry
from workbench.figures.model import ViewOptions
from workbench.figures.pages import explanation_pages
from workbench.io.presets import read_spec

_LABELS = ("bar", "<b>ring", "៨")  # labels are any text


def example_dataset(kind: str = "image", per_class: int = 12, seed: int = 0) -> Dataset:
    """Three easy classes of pictures or of ragged series, the last third being the test part."""
    rng = np.random.default_rng(seed)
    labels = np.tile(np.arange(3), per_class)
    draw = {"image": _picture, "series": _series}[kind]
    return Dataset.of(
        [draw(int(label), rng) for label in labels],
        np.array(_LABELS)[labels],
        name="example",
        kind=kind,
        test=np.arange(len(labels)) >= 2 * per_class,
    )


def _picture(label: int, rng: np.random.Generator) -> np.ndarray:
    turn = np.linspace(0, 2 * np.pi, 60)
    x, y = (
        (0 * turn, np.cos(turn)),
        (0.8 * np.sin(turn), np.cos(turn)),
        (0.55 * np.sin(2 * turn), np.cos(turn)),
    )[label]
    pose = np.eye(2) + rng.normal(0, 0.06, (2, 2))
    points = np.stack([x, y], 1) @ pose * rng.uniform(20, 25) + 32
    picture = np.zeros((64, 64), np.uint8)
    return cv2.polylines(
        picture, [points.astype(np.int32)], True, 255, int(rng.integers(3, 5)), cv2.LINE_AA
    )


def _series(label: int, rng: np.random.Generator) -> np.ndarray:
    time = np.linspace(0, 1, rng.integers(28, 34)) ** rng.uniform(0.8, 1.25)
    return (np.sin((label + 1) * np.pi * time) + rng.normal(0, 0.03, len(time)))[:, None]


def check_plugin(plugin: type[Plugin]) -> None:
    """Run a plugin at its defaults on some easy made-up samples.

    Parameters
    ----------
    plugin : type
        A subclass of Representation, Classifier, Gate or Counterfactual. It need not be installed.

    Raises
    ------
    AssertionError
        Its message names the rule that the plugin broke.
    """
    _require(plugin.__doc__, "It needs a docstring, which users see")
    for info in plugin.declared():
        _require(info.doc, f"Parameter {info.name} needs its help; declare it with parameter()")
    _require(
        plugin.checked(plugin().model_dump(), plugin.stage) == plugin(),
        "Its defaults must validate",
    )
    key = (plugin.stage, plugin.name)
    known = registry().plugins.pop(key, None)
    try:
        registry().add(plugin)
        if issubclass(plugin, Counterfactual):
            _check_counterfactual(plugin())
            return
        experiment = _experiment_around(plugin)
        if issubclass(plugin, Representation):
            _check_representation(experiment)
        _check_pipeline(experiment)
        if issubclass(plugin, Classifier):
            _check_classifier(experiment)
    finally:
        registry().plugins.pop(key, None)
        if known:
            registry().plugins[key] = known


def _require(condition: object, rule: str) -> None:
    if not condition:
        raise AssertionError(rule)


def _experiment_around(plugin: Any) -> Experiment:
    kind = "image"
    features = "image"
    if issubclass(plugin, Representation):
        kind = plugin.takes
        features = plugin.makes
    elif issubclass(plugin, Classifier):
        features = plugin.takes
    if features == "series":
        spec = PipelineSpec(representation={"plugin": "contour"}, classifier={"plugin": "dtw"})
    else:
        spec = PipelineSpec(representation={"plugin": "pixels"}, classifier={"plugin": "template"})
    return Experiment(example_dataset(kind), spec.changed({plugin.stage: plugin.name}), Protocol())


def _check_representation(experiment: Experiment) -> None:
    stages = experiment.stages
    samples = experiment.dataset.samples
    _require(not experiment.encoded.failures, f"It failed: {experiment.encoded.failures}")
    together = experiment.encoded.features.features
    alone = batch_of(
        [stages.glyph(sample)[0].features for sample in samples], stages.representation.makes
    )
    ours, theirs = (f.values if isinstance(f, SeriesBatch) else f for f in (alone, together))
    _require(
        ours.shape == theirs.shape and np.allclose(ours, theirs, atol=1e-5),
        "encode and encode_all must agree",
    )


def _check_pipeline(experiment: Experiment) -> None:
    before = experiment.dataset.samples[0].copy()
    result = experiment.evaluate()
    _require(not result.failures, f"It failed: {result.failures}")
    _require(
        result.accuracy > 0.5,
        f"It must beat chance on easy shapes, not score {result.accuracy:.0%}",
    )
    again = Experiment(experiment.dataset, experiment.spec, experiment.protocol).evaluate()
    _require(
        (again.predictions == result.predictions).all(), "The same seed must give the same result"
    )
    for reading, predicted in zip(result.readings[:3], result.predictions):
        explanation = explain(experiment, Subject.of(experiment.dataset, reading["index"]))
        _require(explanation.predicted == predicted, "One glyph must be read as it is in a batch")
        _require(
            all(isinstance(e, Evidence) for e in explanation.evidence), "explain must give Evidence"
        )
        _require(explanation_pages(explanation, ViewOptions()), "Its evidence must be drawable")
    _require(np.array_equal(before, experiment.dataset.samples[0]), "It must not change its input")


def _check_classifier(experiment: Experiment) -> None:
    fitted = experiment.model()
    queries = fitted.queries(experiment.encoded.features.of(np.arange(3)))
    queries.allowed[:, :2] = False
    _require(
        (fitted.decide(queries).predicted == 2).all(),
        "The one class that a gate allows must get a finite score",
    )
    scarce = Experiment(experiment.dataset, experiment.spec, Protocol(per_class=1)).evaluate()
    _require(not scarce.failures, f"It must work with one reference a class: {scarce.failures}")


def _check_counterfactual(plugin: Counterfactual) -> None:
    """On a mislabelled sample of each pipeline that it applies to."""
    pipelines = [
        ("image", read_spec("contour-dtw").changed({"classifier.shortlist": 4, "gate": "betti"})),
        ("image", read_spec("elastic")),
        ("image", read_spec("template")),
        ("series", read_spec("dtw").changed({"classifier.radius": 2})),
    ]
    for kind, spec in pipelines:
        dataset = example_dataset(kind)
        subject = replace(Subject.of(dataset, len(dataset) - 1), label=_LABELS[0])
        case = OpenCase(Experiment(dataset, spec, Protocol()), subject)
        if not plugin.applies_to(case.setup):
            continue
        before = subject.sample.copy()
        changes = list(plugin.changes(case))
        texts = [change.fault for change in changes]
        texts += [observation.text for observation in plugin.observations(case)]
        _require(all(text.endswith(".") for text in texts), "A fault must be a whole sentence")
        _require(np.array_equal(before, subject.sample), "It must not change its input")
        read = [outcome.predicted >= 0 for outcome in case.outcomes(changes)]
        _require(all(read), f"Its changes must be readable by {spec.name}")
        for proposal in plugin.proposals(case.setup):
            Experiment(dataset, spec.changed(proposal.settings), Protocol())
