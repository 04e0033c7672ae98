"""The chance that a reading is right, calibrated on references held out from the model.

It is the product of two logistic curves: that the ink is a glyph of this alphabet at all, learnt
against made-up blots, scribbles, run-together pairs, turned glyphs and foreign letters; and that a
glyph is read as the right class.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from workbench.algorithms.ink import cropped, resized
from workbench.core.dataset import digest, stack
from workbench.core.plugin import Arrays, Queries
from workbench.core.result import UNREAD
from workbench.engine import cache
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.evaluation.grouping import find_groups, known_groups
from workbench.engine.pipelines.registry import code_version
from workbench.engine.recognition.fitted import Fitted

_HELD_OUT = 3000
_LARGE = 20_000  # references; so many are not searched for copies just to calibrate
_FEWEST = 10
# Where a set is too small to say otherwise: the weights of each of `_clues`.
_PRIORS = {"glyph": np.array([1.5, 6.0, -5.0, -40.0]), "right": np.array([0.0, 10.0, 0.0, 0.0])}
_LETTERS = "ACEFHKMNPRTUVWXYacdefhkmnprtuvwxy"  # those that are not also a way to write a digit


@dataclass(frozen=True)
class Calibration:
    usual_costs: np.ndarray  # by class
    glyph: np.ndarray
    right: np.ndarray

    def confidence(self, readings: np.ndarray, pictures: Iterable[np.ndarray]) -> np.ndarray:
        clues = _clues(readings, pictures, self.usual_costs)
        return (
            _logistic(clues @ self.glyph)
            * _logistic(clues @ self.right)
            * (readings["predicted"] != UNREAD)
        )


def calibration_of(experiment: Experiment) -> Calibration:
    stages = experiment.stages
    key = digest(
        "calibration", experiment.encoded.features.key, experiment.dataset.fingerprint, experiment.spec,
        experiment.protocol.per_class, experiment.protocol.seed, code_version(type(stages.classifier)),
    )  # fmt: skip
    return experiment.once(
        "calibration", lambda: Calibration(**cache.cached(key, lambda: _calibrate(experiment)))
    )


def _calibrate(experiment: Experiment) -> Arrays:
    dataset, rng = experiment.dataset, np.random.default_rng(experiment.protocol.seed)
    members = experiment.model().members
    some = dataset.take(members)
    groups = find_groups(some, "auto") if len(some) < _LARGE else known_groups(some)
    if len(np.unique(groups)) < 5:  # such as glyphs from one page
        groups = np.arange(len(members))
    order = rng.permutation(groups.max() + 1)[groups]
    held = order < np.quantile(order, min(0.25, _HELD_OUT / len(members)))
    if held.sum() < _FEWEST:
        return {
            "usual_costs": np.full(len(dataset.classes), _usual_cost(experiment.model())),
            **_PRIORS,
        }
    model = Fitted(
        experiment.stages, dataset, experiment.encoded, members[~held], experiment.protocol.seed
    )
    real = model.read(experiment.encoded, members[held])[0]
    right = real["predicted"] == dataset.labels[members[held]]
    costs = [
        real["cost"][right & (real["predicted"] == label)] for label in range(len(dataset.classes))
    ]
    overall = np.median(real["cost"][right]) if right.any() else np.nan
    usual = np.array([np.median([*some, overall]) for some in costs])
    pictures = dataset.samples[members[held]]
    letters = [
        letter for letter in _LETTERS if letter.lower() not in map(str.lower, dataset.classes)
    ]
    fakes = stack([_fake(pictures, letters, k, rng) for k in range(max(40, len(real) // 5))])
    clues = _clues(np.concatenate([real, model.read_new(fakes)[0]]), [*pictures, *fakes], usual)
    return {
        "usual_costs": usual,
        "glyph": _fit_logistic(clues, np.arange(len(clues)) < len(real), _PRIORS["glyph"]),
        "right": _fit_logistic(clues[: len(real)], right, _PRIORS["right"]),
    }


def _usual_cost(model: Fitted) -> float:
    """Of a set too small to hold any out: from each reference to the nearest other of its class."""
    features, labels = model.references.features, model.references.labels
    everyone = Queries(
        features, np.ones((len(labels), len(model.class_of)), bool), np.arange(len(labels))
    )
    costs = model.model.score(everyone).costs
    if costs is None or not np.isfinite(costs).any():
        return np.nan
    own = costs[np.arange(len(labels)), labels]
    own = own[np.isfinite(own) & (own > 0)]
    return float(np.median(own) if len(own) else np.median(costs[np.isfinite(costs)]) / 3)


def _clues(
    readings: np.ndarray, pictures: Iterable[np.ndarray], usual_costs: np.ndarray
) -> np.ndarray:
    """1, the margin, the log cost relative to the class's usual one, and how blot-like the ink is."""
    with np.errstate(all="ignore"):
        unusual = np.nan_to_num(np.log(readings["cost"] / usual_costs[readings["predicted"]])).clip(
            -1, 5
        )
    return np.stack(
        [np.ones(len(readings)), readings["margin"].clip(0, 0.6), unusual, [*map(_blot, pictures)]],
        1,
    )


def _blot(picture: np.ndarray) -> float:
    """By how much the largest disc in the ink exceeds a bold stroke, as a share of the size."""
    mask = np.pad(cropped(picture) > picture.max() // 2, 1).view(np.uint8)
    return max(0, float(cv2.distanceTransform(mask, cv2.DIST_L2, 3).max()) / max(mask.shape) - 0.17)


def _logistic(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(values / 2)


def _fit_logistic(clues: np.ndarray, outcomes: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The most probable weights under a Gaussian prior, which keeps small sets sensible."""
    from scipy.optimize import minimize

    pull, signs = np.array([0.1, 0.01, 0.1, 0.01]), np.where(outcomes, 1, -1)

    def loss(weights: np.ndarray) -> float:
        return np.logaddexp(0, -signs * (clues @ weights)).sum() + pull @ (weights - prior) ** 2 / 2

    return minimize(loss, prior).x


def _fake(
    pictures: np.ndarray, letters: list[str], number: int, rng: np.random.Generator
) -> np.ndarray:
    first, second = (
        resized(cropped(pictures[k]), 48, 36) for k in rng.integers(len(pictures), size=2)
    )
    canvas, points = np.zeros((64, 64), np.uint8), rng.integers(8, 56, (7, 2)).astype(np.int32)
    match number % (8 if letters else 4):
        case 0:
            return np.hstack([first, second])
        case 1:
            return np.maximum(
                resized(np.ascontiguousarray(first.T), 48, 36), second[::-1] * int(rng.integers(2))
            )
        case 2:
            return cv2.polylines(canvas, [points], False, 255, 4)
        case 3:
            return cv2.fillConvexPoly(canvas, cv2.convexHull(points), 255)
    face, weight = int(rng.choice([0, 3, 6])), int(rng.integers(2, 5))
    return cv2.putText(
        canvas, str(rng.choice(letters)), (8, 46), face, 1.5, 255, weight, cv2.LINE_AA
    )
