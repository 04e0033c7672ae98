"""What a pipeline's readings are worth, learnt from its references alone.

Nothing here knows which alphabet they are. Some are held out and read, which shows when a reading
is right. Turned and run-together copies show what ink of no class costs. And the finder is shown
them, so that what it makes of a glyph on a page can be compared with what it makes of the class.
"""

from dataclasses import dataclass

import numpy as np

from workbench.algorithms.ink import cropped, resized
from workbench.algorithms.sampling import draw_per_class
from workbench.core.dataset import Dataset
from workbench.core.plugin import Arrays, Queries
from workbench.engine import cache
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.evaluation.grouping import can_be_held_out, find_grouping, own_groups
from workbench.engine.recognition.fitted import Fitted
from workbench.scan.network import network_fingerprint
from workbench.scan.specimens import sorts_of

_HELD_OUT = 2000
_LARGE = 20_000  # references; so many are not searched for copies just to calibrate
_FEWEST = 10
_FEWEST_GROUPS = 5
_FEWEST_STRANGERS = 40
_LEAST_USUAL_COST = 0.28  # as a share of what ink of no class costs
_SPECIMENS = 240  # references that the finder is shown
_SUREST = 20  # log odds
# A page's hand is further from the references than they are from each other.
_TRUST_ON_PAGES = 0.7  # times the log odds that a reading is right
_MIXTURE_ROUNDS = 8
# Where a set is too small to say otherwise: the weights of each of `_clues`.
_PRIORS = {"fitting": np.array([1.5, 6.0, -5.0]), "right": np.array([0.5, 8.0, -3.0])}
_PULL_OF_PRIORS = np.array([0.1, 0.01, 0.1])


@dataclass(frozen=True)
class Calibration:
    usual_costs: np.ndarray  # by class
    fitting: np.ndarray  # weights of the clues, for the log odds that a glyph is of any class
    right: np.ndarray  # the same, that it is then read as its own
    sorts: np.ndarray  # [class, sort]: how usual each of the finder's sorts is, at most 1

    def odds_of_fitting(self, readings: np.ndarray) -> np.ndarray:
        """How much likelier each reading is for a glyph of the alphabet than for other ink."""
        return np.exp((_clues(readings, self.usual_costs) @ self.fitting).clip(max=_SUREST))

    def chance_of_right(self, readings: np.ndarray) -> np.ndarray:
        """For glyphs of the alphabet."""
        log_odds = _TRUST_ON_PAGES * _clues(readings, self.usual_costs) @ self.right
        return 0.5 + 0.5 * np.tanh(log_odds / 2)


def calibration_of(experiment: Experiment) -> Calibration:
    def load() -> Calibration:
        key = cache.key(
            "calibration",
            experiment.encoded.features.key,
            experiment.dataset.fingerprint,
            experiment.stages.fingerprint(),
            experiment.model().members,
            experiment.protocol.seed,
            network_fingerprint(),
        )
        return Calibration(**cache.cached(key, lambda: _calibrate(experiment)))

    return experiment.once("calibration", load)


def _calibrate(experiment: Experiment) -> Arrays:
    dataset = experiment.dataset
    rng = np.random.default_rng(experiment.protocol.seed)
    members = experiment.model().members
    sorts = _sorts_of_classes(dataset, members, rng)
    held = _held_out(experiment, rng)
    if held.sum() < _FEWEST:
        strange = _strangers(experiment.model(), dataset.store.take(members), rng)
        usual = np.full(len(dataset.classes), _usual_cost(experiment.model()))
        return {"usual_costs": _not_too_low(usual, strange), "sorts": sorts, **_PRIORS}
    training = experiment.training()._replace(members=members[~held])
    model = Fitted(experiment.stages, dataset, experiment.encoded, training)
    real, _ = model.read(experiment.encoded, members[held])
    right = real["predicted"] == dataset.labels[members[held]]
    strange = _strangers(model, dataset.store.take(members[held]), rng)
    usual = _not_too_low(_usual_costs(real[right], len(dataset.classes)), strange)
    clues = _clues(np.concatenate([real, strange]), usual)
    is_real = np.arange(len(clues)) < len(real)
    fitting = _fit_logistic(clues, is_real, _PRIORS["fitting"])
    fitting[0] -= np.log(len(real) / len(strange))  # as if there had been as many of each
    weights = {"fitting": fitting, "right": _fit_logistic(clues[is_real], right, _PRIORS["right"])}
    return {"usual_costs": usual, "sorts": sorts, **weights}


def _sorts_of_classes(
    dataset: Dataset, members: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A class of which the finder saw few or none is taken to be like the others."""
    each = max(_SPECIMENS // len(dataset.classes), 1)
    shown = draw_per_class(members, dataset.labels, each, seed=0)
    shown = rng.permutation(shown)[:_SPECIMENS]
    chances = sorts_of(dataset.store.take(shown))
    overall = np.full(chances.shape[1], 1 / chances.shape[1])
    # The finder is unsure of single glyphs. What the set is a mixture of shows over all of them.
    for _ in range(_MIXTURE_ROUNDS):
        shares = chances * overall
        shares /= shares.sum(1, keepdims=True)
        overall = shares.mean(0)
    counts = np.tile(overall, (len(dataset.classes), 1))
    np.add.at(counts, dataset.labels[shown], shares)
    return counts / counts.max(1, keepdims=True)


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


def _clues(readings: np.ndarray, usual_costs: np.ndarray) -> np.ndarray:
    """1, the margin, and the log of the cost relative to the class's usual one."""
    with np.errstate(all="ignore"):
        relative = np.log(readings["cost"] / usual_costs[readings["predicted"]])
    unusual = np.nan_to_num(relative).clip(-1, 5)
    margins = readings["margin"].clip(0, 0.6)
    return np.stack([np.ones(len(readings)), margins, unusual], 1)


def _fit_logistic(clues: np.ndarray, outcomes: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The most probable weights under a Gaussian prior, which keeps small sets sensible."""
    from scipy.optimize import minimize

    signs = np.where(outcomes, 1, -1)

    def loss(weights: np.ndarray) -> float:
        surprise = np.logaddexp(0, -signs * (clues @ weights)).sum()
        return surprise + _PULL_OF_PRIORS @ (weights - prior) ** 2 / 2

    return minimize(loss, prior).x


def _not_too_low(usual_costs: np.ndarray, strange: np.ndarray) -> np.ndarray:
    """References from one font or one sitting lie closer together than any page will come."""
    return np.fmax(usual_costs, _LEAST_USUAL_COST * np.median(strange["cost"]))


def _strangers(model: Fitted, pictures: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The readings of some."""
    count = max(_FEWEST_STRANGERS, len(pictures) // 5)
    return model.read_new([_stranger(pictures, number, rng) for number in range(count)])[0]


def _stranger(pictures: np.ndarray, number: int, rng: np.random.Generator) -> np.ndarray:
    """Ink in the references' own hand that is seldom a glyph of theirs. `number` picks the sort."""
    chosen = rng.integers(len(pictures), size=2)
    first, second = (resized(np.pad(cropped(pictures[k]), 1), 48, 36) for k in chosen)
    on_its_side = resized(np.ascontiguousarray(first.T), 48, 36)
    match number % 3:
        case 0:
            return np.hstack([first, second])
        case 1:
            return on_its_side
    return np.maximum(on_its_side, second[::-1])
