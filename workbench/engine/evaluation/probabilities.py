"""Class probabilities for any pipeline, calibrated on references that the model had not seen.

Each class gets a few measures of how far it is behind the winner. Its log-odds are minus their
weighted sum. No weight is negative, so the winner is always the most probable class.
"""

import numpy as np

from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.decision import UNREAD, Decision
from workbench.core.errors import WorkbenchError
from workbench.engine.evaluation.experiment import Experiment

_ENOUGH = 2000  # held-out references
_SMALLEST_SHARE = 1e-3  # of a vote or a probability; its logarithm stays finite
_PRIOR = np.array([1.0, 5.0, 0.0, 0.0, 0.3, 1.0])  # for a set too small to say otherwise
_PULL = np.array([0.1, 0.001, 0.1, 0.001, 0.1, 0.1])  # towards the prior
_LEAST = np.array([1e-3, 0, 0, 0, 0, 0])  # the first keeps a tied runner-up behind the winner


def calibrated_weights(experiment: Experiment) -> np.ndarray:
    """The most probable weights, given the held-out references and the prior."""
    return experiment.once("weights of the odds", lambda: _fitted_weights(experiment))


def log_odds(decision: Decision, weights: np.ndarray) -> np.ndarray:
    """[query, class]: 0 for the winner, and less for every other class."""
    return -_lags(decision) @ weights


def _lags(decision: Decision) -> np.ndarray:
    """[query, class, measure]. The measures are in the order of `_PRIOR`."""
    scores = decision.scores
    queries, classes = decision.allowed.shape
    lost = np.arange(classes) != decision.predicted[:, None]
    leads = np.stack([decision.lead_over(np.full(queries, k)) for k in range(classes)], 1)
    unscored = ~np.isfinite(decision.merit)
    if scores.costs is not None:
        unscored |= ~np.isfinite(scores.costs)
    # A class that was not measured lies at least as far behind as the last one that was.
    farthest = leads.max(1, keepdims=True, where=~unscored, initial=0)
    farthest[(~unscored).sum(1) == 1] = 1  # the search met no rival at all
    leads = np.where(unscored, farthest, leads)
    shares = np.nan_to_num(np.asarray(scores.values, np.float64)).clip(0, 1)
    best = decision.of_classes(shares, decision.predicted)[:, None]
    log_ratios = np.log((best + _SMALLEST_SHARE) / (shares + _SMALLEST_SHARE)).clip(min=0)
    if not scores.higher_wins:
        log_ratios[:] = 0
    measures = [np.ones_like(leads), leads, np.sqrt(leads), leads**2, log_ratios, unscored]
    return np.stack(measures, 2) * lost[..., None]


def _held_out(experiment: Experiment) -> list[tuple[np.ndarray, np.ndarray]]:
    """The lags and the true classes of some folds' samples, in batches."""
    dataset = experiment.dataset
    split = experiment.split
    rng = np.random.default_rng(experiment.protocol.seed)
    batches = []
    wanted = _ENOUGH
    for fold in range(split.folds):
        if wanted <= 0:
            break
        model = experiment.model(fold)
        learnt = np.isin(dataset.labels, model.class_of)
        samples = experiment.encoded.survivors(np.flatnonzero((split.fold_of == fold) & learnt))
        samples = np.sort(rng.permutation(samples)[:wanted])
        wanted -= len(samples)
        parts = chunks(len(samples), 128)
        queries = [model.queries_of(experiment.encoded, samples[part]) for part in parts]
        truths = np.searchsorted(model.class_of, dataset.labels[samples])
        decisions = parallel_map(model.decide, queries, "Calibrating")
        for part, decision in zip(parts, decisions):
            read = decision.predicted != UNREAD
            batches.append((_lags(decision)[read], truths[part][read]))
    return batches


def _fitted_weights(experiment: Experiment) -> np.ndarray:
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    try:
        batches = _held_out(experiment)
    except WorkbenchError:  # too small to cross-validate
        return _PRIOR

    def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        slope = _PULL * (weights - _PRIOR)
        loss = slope @ (weights - _PRIOR) / 2
        for lags, truths in batches:
            rows = np.arange(len(truths))
            logs = log_softmax(-lags @ weights, axis=1)
            loss -= logs[rows, truths].sum()
            slope += lags[rows, truths].sum(0) - np.einsum("qc,qcm->m", np.exp(logs), lags)
        return loss, slope

    bounds = [(least, None) for least in _LEAST]
    return minimize(loss_and_slope, _PRIOR, jac=True, bounds=bounds).x
