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
from workbench.core.decision import UNREAD
from workbench.core.plugin import Arrays, Queries
from workbench.engine import cache
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.evaluation.grouping import can_be_held_out, find_grouping, own_groups
from workbench.engine.recognition.fitted import Fitted

_HELD_OUT = 3000
_LARGE = 20_000  # references; so many are not searched for copies just to calibrate
_FEWEST = 10
_FEWEST_GROUPS = 5
_BOLD_STROKE = 0.17  # half its width, as a share of the glyph's size
# Where a set is too small to say otherwise: the weights of each of `_clues`.
_PRIORS = {"glyph": np.array([1.5, 6.0, -5.0, -40.0]), "right": np.array([0.0, 10.0, 0.0, 0.0])}
_LETTERS = "ACEFHKMNPRTUVWXYacdefhkmnprtuvwxy"  # those that are not also a way to write a digit


@dataclass(frozen=True)
class Calibration:
    usual_costs: np.ndarray  # by class
    glyph: np.ndarray
    right: np.ndarray

    def confidence(self, readings: np.ndarray, pictures: Iterable[np.ndarray]) -> np.ndarray:
        """The chance that each reading is right."""
        clues = _clues(readings, pictures, self.usual_costs)
        chance = _logistic(clues @ self.glyph) * _logistic(clues @ self.right)
        return np.where(readings["predicted"] == UNREAD, 0, chance)


def calibration_of(experiment: Experiment) -> Calibration:
    def load() -> Calibration:
        key = cache.key(
            "calibration",
            experiment.encoded.features.key,
            experiment.dataset.fingerprint,
            experiment.stages.fingerprint(),
            experiment.model().members,
            experiment.protocol.seed,
        )
        return Calibration(**cache.cached(key, lambda: _calibrate(experiment)))

    return experiment.once("calibration", load)


def _calibrate(experiment: Experiment) -> Arrays:
    dataset = experiment.dataset
    rng = np.random.default_rng(experiment.protocol.seed)
    members = experiment.model().members
    held = _held_out(experiment, rng)
    if held.sum() < _FEWEST:
        usual_cost = _usual_cost(experiment.model())
        return {"usual_costs": np.full(len(dataset.classes), usual_cost), **_PRIORS}
    training = experiment.training()._replace(members=members[~held])
    model = Fitted(experiment.stages, dataset, experiment.encoded, training)
    real, _ = model.read(experiment.encoded, members[held])
    right = real["predicted"] == dataset.labels[members[held]]
    usual = _usual_costs(real[right], len(dataset.classes))
    pictures = dataset.store.take(members[held])
    own_letters = {label.lower() for label in dataset.classes}
    letters = [letter for letter in _LETTERS if letter.lower() not in own_letters]
    fakes = [_fake(pictures, letters, k, rng) for k in range(max(40, len(real) // 5))]
    faked, _ = model.read_new(fakes)
    clues = _clues(np.concatenate([real, faked]), [*pictures, *fakes], usual)
    is_real = np.arange(len(clues)) < len(real)
    return {
        "usual_costs": usual,
        "glyph": _fit_logistic(clues, is_real, _PRIORS["glyph"]),
        "right": _fit_logistic(clues[is_real], right, _PRIORS["right"]),
    }


def _held_out(experiment: Experiment, rng: np.random.Generator) -> np.ndarray:
    """A mask of the references: up to a quarter of them, in whole groups."""
    references = experiment.dataset.take(experiment.model().members)
    count = len(references)
    if count < _LARGE:
        groups = find_grouping(references, "auto").groups
    else:
        groups = own_groups(references)
    if len(np.unique(groups)) < _FEWEST_GROUPS or not can_be_held_out(references, groups):
        groups = np.arange(count)
    order = rng.permutation(groups.max() + 1)[groups]
    return order < np.quantile(order, min(0.25, _HELD_OUT / count))


def _usual_costs(right: np.ndarray, classes: int) -> np.ndarray:
    """Each class's median cost among right readings. That of all classes counts as one more."""
    overall = np.median(right["cost"]) if len(right) else np.nan
    by_class = [right["cost"][right["predicted"] == label] for label in range(classes)]
    return np.array([np.median([*costs, overall]) for costs in by_class])


def _usual_cost(model: Fitted) -> float:
    """Of a set too small to hold any out: from each reference to the nearest other of its class."""
    labels = model.references.labels
    everyone = np.arange(len(labels))
    allowed = np.ones((len(labels), len(model.class_of)), bool)
    costs = model.model.score(Queries(model.references.features, allowed, everyone)).costs
    if costs is None or not np.isfinite(costs).any():
        return np.nan
    own = costs[everyone, labels]
    own = own[np.isfinite(own) & (own > 0)]
    if len(own):
        return float(np.median(own))
    return float(np.median(costs[np.isfinite(costs)]) / 3)  # one reference a class


def _clues(
    readings: np.ndarray, pictures: Iterable[np.ndarray], usual_costs: np.ndarray
) -> np.ndarray:
    """1, the margin, the log cost relative to the class's usual one, and how blot-like the ink is."""
    with np.errstate(all="ignore"):
        relative = np.log(readings["cost"] / usual_costs[readings["predicted"]])
    unusual = np.nan_to_num(relative).clip(-1, 5)
    margins = readings["margin"].clip(0, 0.6)
    blots = [_blot(picture) for picture in pictures]
    return np.stack([np.ones(len(readings)), margins, unusual, blots], 1)


def _blot(picture: np.ndarray) -> float:
    """By how much the largest disc in the ink exceeds a bold stroke, as a share of the size."""
    mask = np.pad(cropped(picture) > picture.max() // 2, 1).view(np.uint8)
    radius = float(cv2.distanceTransform(mask, cv2.DIST_L2, 3).max())
    return max(0, radius / max(mask.shape) - _BOLD_STROKE)


def _logistic(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(values / 2)


def _fit_logistic(clues: np.ndarray, outcomes: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The most probable weights under a Gaussian prior, which keeps small sets sensible."""
    from scipy.optimize import minimize

    pull = np.array([0.1, 0.01, 0.1, 0.01])
    signs = np.where(outcomes, 1, -1)

    def loss(weights: np.ndarray) -> float:
        return np.logaddexp(0, -signs * (clues @ weights)).sum() + pull @ (weights - prior) ** 2 / 2

    return minimize(loss, prior).x


def _fake(
    pictures: np.ndarray, letters: list[str], number: int, rng: np.random.Generator
) -> np.ndarray:
    """Ink that is no glyph of the alphabet. `number` picks the sort."""
    chosen = rng.integers(len(pictures), size=2)
    first, second = (resized(cropped(pictures[k]), 48, 36) for k in chosen)
    canvas = np.zeros((64, 64), np.uint8)
    points = rng.integers(8, 56, (7, 2)).astype(np.int32)
    match number % (8 if letters else 4):
        case 0:  # two run together
            return np.hstack([first, second])
        case 1:  # one on its side, perhaps over another
            turned = resized(np.ascontiguousarray(first.T), 48, 36)
            return np.maximum(turned, second[::-1] * int(rng.integers(2)))
        case 2:  # a scribble
            return cv2.polylines(canvas, [points], False, 255, 4)
        case 3:  # a blot
            return cv2.fillConvexPoly(canvas, cv2.convexHull(points), 255)
    face = int(rng.choice([0, 3, 6]))
    weight = int(rng.integers(2, 5))
    letter = str(rng.choice(letters))
    return cv2.putText(canvas, letter, (8, 46), face, 1.5, 255, weight, cv2.LINE_AA)
