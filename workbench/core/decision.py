"""A classifier's answer for some queries."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

UNREAD = -1  # in place of a class
_LOGITS_AT_HALF_MARGIN = 8  # a lead in logits of this size is a margin of 0.5


class Measured(NamedTuple):
    """[query, place], nearest first. Places that nothing filled hold -1 and infinity."""

    references: np.ndarray
    distances: np.ndarray

    def widened(self, width: int) -> Measured:
        more = ((0, 0), (0, width - self.references.shape[1]))
        references = np.pad(self.references, more, constant_values=-1)
        return Measured(references, np.pad(self.distances, more, constant_values=np.inf))


@dataclass(frozen=True)
class Scores:
    """What a model returns: a value for each query and class. Non-finite values never win.

    Parameters
    ----------
    values : ndarray [query, class]
    meaning : str
        What the values are, for the user: "probability" or "squared distance".
    higher_wins : bool
    costs : ndarray [query, class], optional
        The distance to each class, if one was measured. It breaks ties and gives the margin.
    nearest : ndarray [query, class], optional
        The reference at that distance, or -1.
    logits : ndarray [query, class], optional
        What the probabilities were made from. They give the margin where those round to 1.
    measured : Measured, optional
        The references that were measured, if a shortlist passed others over.
    """

    values: np.ndarray
    meaning: str = "score"
    higher_wins: bool = True
    costs: np.ndarray | None = None
    nearest: np.ndarray | None = None
    logits: np.ndarray | None = None
    measured: Measured | None = None

    @classmethod
    def from_logits(cls, logits: np.ndarray, allowed: np.ndarray, meaning: str) -> Scores:
        """Probabilities among the allowed classes."""
        logits = np.where(allowed, logits.astype(np.float64), -np.inf)
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return cls(odds / odds.sum(1, keepdims=True), meaning, logits=logits)

    def with_rows_of(self, other: Scores, rows: np.ndarray) -> Scores:
        """With the other's answer for the queries in the mask `rows`."""

        def mixed(ours: np.ndarray | None, theirs: np.ndarray | None) -> np.ndarray | None:
            if ours is None or theirs is None:
                return None
            return np.where(rows[:, None], theirs, ours)

        measured = None
        if self.measured and other.measured:
            width = max(self.measured.references.shape[1], other.measured.references.shape[1])
            pairs = zip(self.measured.widened(width), other.measured.widened(width))
            measured = Measured(*(np.where(rows[:, None], new, old) for old, new in pairs))
        return replace(
            self,
            values=np.where(rows[:, None], other.values, self.values),
            costs=mixed(self.costs, other.costs),
            nearest=mixed(self.nearest, other.nearest),
            logits=mixed(self.logits, other.logits),
            measured=measured,
        )


@dataclass(frozen=True, eq=False)
class Decision:
    """Scores, and what follows from them. Each derived array has an entry for each query.

    Evaluations, audits, explanations and imported runs all read this, so they cannot disagree.
    """

    scores: Scores
    allowed: np.ndarray  # [query, class]: the mask that applied, after any lifting of the gate
    ungated: Decision | None = None  # the answer without the gate, if one shut any class out

    @cached_property
    def merit(self) -> np.ndarray:
        """[query, class]: higher wins, and minus infinity cannot."""
        values = np.asarray(self.scores.values, np.float64)
        signed = values if self.scores.higher_wins else -values
        return np.where(self.allowed & np.isfinite(values), signed, -np.inf)

    @cached_property
    def ranking(self) -> np.ndarray:
        """[query, place]: the classes from best to worst."""
        keys = [-self.merit]
        if self.scores.costs is not None:
            keys.insert(0, self.scores.costs)
        elif self.scores.logits is not None:
            keys.insert(0, -self.scores.logits)
        return np.lexsort(keys)

    @cached_property
    def predicted(self) -> np.ndarray:
        """The winning class, or UNREAD where no class has a finite score."""
        best = self.ranking[:, 0]
        return np.where(self.of_classes(self.merit, best) > -np.inf, best, UNREAD)

    @cached_property
    def runner_up(self) -> np.ndarray:
        """The second class, or UNREAD."""
        if self.ranking.shape[1] < 2:
            return np.full(len(self.ranking), UNREAD)
        return self.leaders(2)[:, 1]

    def leaders(self, count: int) -> np.ndarray:
        """[query, place]: up to so many of the best classes. One that the search never met is UNREAD."""
        best = self.ranking[:, :count]
        competed = np.take_along_axis(self.merit, best, 1) > -np.inf
        if self.scores.costs is not None:
            competed[:, 1:] &= np.isfinite(np.take_along_axis(self.scores.costs, best[:, 1:], 1))
        return np.where(competed, best, UNREAD)

    @property
    def score(self) -> np.ndarray:
        """The winner's value; NaN where there is no winner."""
        values = self.of_classes(np.asarray(self.scores.values), self.predicted)
        return np.where(self.predicted == UNREAD, np.nan, values)

    @cached_property
    def margin(self) -> np.ndarray:
        """The winner's lead over the runner-up, from 0 for a tie to 1 for no rival at all."""
        lead = np.where(self.runner_up == UNREAD, 1, self.lead_over(self.runner_up))
        return np.where(self.predicted == UNREAD, 0, lead)

    def lead_over(self, rivals: np.ndarray) -> np.ndarray:
        """How far the winner is ahead of a given class, from 0 to 1."""
        scores = self.scores
        measure = self.merit
        if scores.logits is not None:
            measure = scores.logits
        elif scores.costs is not None and scores.higher_wins:
            measure = -scores.costs
        best = self.of_classes(measure, self.predicted)
        rival = self.of_classes(measure, rivals)
        with np.errstate(invalid="ignore"):
            gap = best - rival
            if scores.logits is not None:
                lead = gap / (_LOGITS_AT_HALF_MARGIN + gap)
            else:
                lead = gap / np.maximum(np.abs(best) + np.abs(rival), 1e-300)
        return np.nan_to_num(lead, nan=1).clip(0, 1)

    @property
    def cost(self) -> np.ndarray:
        """The distance to the winner's nearest reference; NaN where none was measured."""
        if self.scores.costs is None:
            return np.full(len(self.allowed), np.nan)
        return self.of_classes(self.scores.costs, self.ranking[:, 0])

    @property
    def nearest(self) -> np.ndarray:
        """That reference's place among the model's references, or -1."""
        if self.scores.nearest is None:
            return np.full(len(self.allowed), -1)
        return self.of_classes(self.scores.nearest, self.ranking[:, 0])

    @staticmethod
    def of_classes(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """From [query, class], each query's value for its own entry of `classes`."""
        return values[np.arange(len(values)), classes]
