"""Everything that nearest-neighbour classifiers share: the search, the shortlist and the vote."""

import copy
import threading
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar, Literal, Self

import numpy as np

from workbench.algorithms.nearest import Eligible, Found, ProjectedIndex, search
from workbench.algorithms.parallel import THREADS, chunks
from workbench.algorithms.sampling import draw_per_class
from workbench.core.decision import Decision, Measured, Scores
from workbench.core.evidence import Evidence, Votes
from workbench.core.parameters import parameter
from workbench.core.plugin import Classifier, Features, Model, Pool, Queries, Question, References
from workbench.plugin.indexing import sketch_index

_REMEMBERED = 100_000  # distances
_KEPT = 32  # neighbours that an exhaustive search keeps, so that a rival class is usually seen
_CLOSE_CALL = 0.05  # a class that the winner leads by less than this is searched more widely
_MOST_RIVALS = 3  # such classes, with the winner; each gets a shortlist of its own
_OWN_COST = 0.7  # an own reference is taken to be this much nearer than a bundled one
_TILE = 4096  # references measured at once, where all of them are


class NeighbourClassifier(Classifier):
    """The parameters of a classifier whose nearest references vote."""

    neighbours: int = parameter(5, "How many of the nearest references vote.", 1, 1000)
    vote: Literal["weighted", "equal", "groups", "total"] = parameter(
        "weighted",
        "Weighted: votes count by inverse cost. Groups: each font or writer votes for its nearest "
        "reference. Total: the class with the lowest mean cost over all its references wins.",
    )
    per_class: int | None = parameter(
        None, "Use only this many references of each class, drawn by the seed.", 1
    )
    shortlist: int | None = parameter(
        None, "Measure only this many references, picked by a quick rough distance.", 1, 100_000
    )


class NeighbourModel(Model):
    """A subclass supplies `distances`, and `sketch` if it can be shortlisted."""

    sketch_axes: ClassVar[int] = 48

    def __init__(self, settings: NeighbourClassifier, references: References) -> None:
        self.settings = settings
        self.classes = references.classes
        everyone = np.arange(len(references.labels))
        self.members = draw_per_class(
            everyone, references.labels, settings.per_class, references.seed
        )
        self.labels = references.labels[self.members]
        self.pool = references.pool or Pool(references.features)
        if settings.per_class:
            self.pool = Pool(references.features[self.members])
        self.features = self.pool.features
        self._place = np.full(len(everyone) + 1, -1)  # among the members; the last is for "none"
        self._place[self.members] = np.arange(len(self.members))
        self._latest: dict[int, tuple[Features, np.ndarray]] = {}
        self._searched = self.labels  # with a class that no query allows for any that are left out
        self._prepare_the_vote(references.groups)
        self._own = None
        if references.own is not None and self._nearest_vote:
            self._own = references.own[self.members]
            note = f"Your own references count for more: their costs are multiplied by {_OWN_COST}."
            self.notes = [*self.notes, note]
        self.index: ProjectedIndex | None = None
        if self._nearest_vote and self.wants_index():
            name = f"{type(self).__qualname__} {self.sketch_key()}"
            self.index = sketch_index(self.pool, name, self.sketch, self.sketch_axes)

    def _prepare_the_vote(self, groups: np.ndarray) -> None:
        notes = []
        self.vote = self.settings.vote
        self.group_names = np.array([""])
        self.groups = np.zeros(len(self.labels), np.int64)
        if self.vote == "groups":
            self.group_names, self.groups = np.unique(groups[self.members], return_inverse=True)
            if len(self.group_names) < 2 or "" in self.group_names:
                self.vote = "weighted"
                notes.append(
                    "The references have no fonts or writers, so the nearest neighbours vote."
                )
        self.voters = min(self.settings.neighbours, len(self.labels))
        if self._nearest_vote and self.voters < self.settings.neighbours:
            notes.append(f"There are only {self.voters} references, so all of them vote.")
        self.notes = notes

    @property
    def _nearest_vote(self) -> bool:
        return self.vote in ("weighted", "equal")

    @property
    def _shortlisted(self) -> bool:
        return self.index is not None and self.settings.shortlist is not None

    @abstractmethod
    def distances(self, queries: Features, candidates: np.ndarray) -> np.ndarray:
        """[query, candidate]. `candidates` index `self.features`: one row for all, or one each."""

    def sketch(self, features: Features) -> np.ndarray:
        """float32 vectors whose Euclidean distance roughly follows the real one."""
        raise NotImplementedError

    def sketch_key(self) -> object:
        """The parameters that `sketch` depends on."""
        return ()

    def wants_index(self) -> bool:
        """Whether the references' sketches are worth indexing."""
        can_sketch = type(self).sketch is not NeighbourModel.sketch
        return can_sketch and len(self.labels) > (self.settings.shortlist or np.inf)

    def _measured(self, features: Features, members: np.ndarray) -> np.ndarray:
        """`distances` to one row of references.

        An explanation asks about one query many times over, and a gate twice, so each thread
        keeps the distances of its latest small batch.
        """
        if len(features) * len(self.labels) > _REMEMBERED:
            return self.distances(features, members)
        thread = threading.get_ident()
        asked, known = self._latest.get(thread, (None, np.empty(0)))
        if asked is not features:
            known = np.full((len(features), len(self.labels)), np.nan)
            recent = list(self._latest.items())[-2 * THREADS :]
            self._latest = dict([*recent, (thread, (features, known))])
        missing = members[0, np.isnan(known[0, members[0]])]
        if len(missing):
            known[:, missing] = self.distances(features, missing[None])
        return known.take(members[0], axis=1)

    def search(self, features: Features, eligible: Eligible, count: int) -> Found:
        """At least the `count` nearest."""
        if self.index is None:
            return search(partial(self._measured, features), eligible, max(count, _KEPT))
        count = max(count, self.settings.shortlist or 0)
        listed = self.index.nearest(self.sketch(features), eligible, count).indices
        longest = (listed >= 0).sum(1).max(initial=1)  # a small class does not fill a shortlist
        listed = listed[:, :longest]
        distances = self.distances(features, np.maximum(listed, 0))
        return Found(listed, np.where(listed < 0, np.inf, distances)).sorted()

    def _search(self, features: Features, eligible: Eligible, count: int) -> Found:
        """The user's own references are searched apart, so that bundled ones never crowd them out."""
        if self._own is None:
            return self.search(features, eligible, count)

        def among(side: np.ndarray) -> Found:
            labels = np.where(side, eligible.labels, len(self.classes))
            return self.search(features, replace(eligible, labels=labels), count)

        own = among(self._own)
        bundled = among(~self._own)
        indices = np.hstack([own.indices, bundled.indices])
        return Found(indices, np.hstack([_OWN_COST * own.distances, bundled.distances])).sorted()

    def _eligible(self, allowed: np.ndarray, itself: np.ndarray) -> Eligible:
        """With one more class, which no query allows."""
        padded = np.zeros((len(allowed), len(self.classes) + 1), bool)
        padded[:, :-1] = allowed
        return Eligible(self._searched, padded, self._place[itself])

    def relabelled(self, references: np.ndarray, label: int) -> Self:
        """The same model, with these references in another class."""
        places = self._place[references]
        other = copy.copy(self)
        other.labels = self.labels.copy()
        other.labels[places[places >= 0]] = label
        other._searched = np.where(self._searched == self.labels, other.labels, self._searched)
        return other

    def without(self, references: np.ndarray) -> Self:
        """The same model, which passes these references over."""
        places = self._place[references]
        other = copy.copy(self)
        other._searched = self._searched.copy()
        other._searched[places[places >= 0]] = len(self.classes)
        return other

    def score(self, queries: Queries) -> Scores:
        if self._nearest_vote:
            return self._score_by_nearest(queries)[0]
        return self._score_against_all(queries)[0]

    def _score_by_nearest(self, queries: Queries) -> tuple[Scores, Found]:
        """The scores, and the references that they came from."""
        eligible = self._eligible(queries.allowed, queries.itself)
        found = self._search(queries.features, eligible, self.voters)
        scores = self._tally(found)
        if not self._shortlisted:
            return scores, found
        rivals = _close_rivals(Decision(scores, queries.allowed))
        if rivals.any():
            found = self._widened(found, queries, rivals)
            scores = self._tally(found)
        references = np.where(found.indices < 0, -1, self.members[found.indices])
        return replace(scores, measured=Measured(references, found.distances)), found

    def _widened(self, found: Found, queries: Queries, rivals: np.ndarray) -> Found:
        """With a shortlist of each class in `rivals`, which is a [query, class] mask."""
        rows, classes = np.nonzero(rivals)
        only = classes[:, None] == np.arange(len(self.classes))
        eligible = self._eligible(only, queries.itself[rows])
        more = self._search(queries.features[rows], eligible, self.voters)
        width = found.indices.shape[1] + _MOST_RIVALS * more.indices.shape[1]
        indices, distances = Measured(found.indices, found.distances).widened(width)
        for row in np.unique(rows):
            # A rival's own shortlist holds all of that class that the common one did.
            others = ~rivals[row, self.labels[found.indices[row]]]
            members = np.append(found.indices[row, others], more.indices[rows == row])
            costs = np.append(found.distances[row, others], more.distances[rows == row])
            order = np.lexsort((members, costs))
            indices[row] = -1
            distances[row] = np.inf
            indices[row, : len(order)] = members[order]
            distances[row, : len(order)] = costs[order]
        return Found(indices, distances)

    def _tally(self, found: Found) -> Scores:
        labels = self.labels[found.indices]
        rows, places = np.nonzero(found.distances < np.inf)
        # Each row is sorted, so a class's first place in it is its nearest reference.
        cells, firsts = np.unique(rows * len(self.classes) + labels[rows, places], True)
        nearest_places = (rows[firsts], places[firsts])
        costs = np.full((len(labels), len(self.classes)), np.inf)
        costs.flat[cells] = found.distances[nearest_places]
        nearest = np.full(costs.shape, -1)
        nearest.flat[cells] = self.members[found.indices[nearest_places]]
        near = found.distances[:, : self.voters]
        weights = 1 / np.maximum(near, 1e-30) if self.vote == "weighted" else np.isfinite(near)
        shares = self._shares(labels[:, : self.voters], weights)
        return Scores(shares, "share of the vote", True, costs, nearest)

    def _shares(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        votes = np.zeros((len(labels), len(self.classes)))
        np.add.at(votes, (np.arange(len(labels))[:, None], labels), weights)
        with np.errstate(invalid="ignore"):
            return votes / votes.sum(1, keepdims=True)

    def _score_against_all(self, queries: Queries) -> tuple[Scores, Found]:
        """The scores, and the nearest reference of each group."""
        eligible = self._eligible(queries.allowed, queries.itself)
        by_class = Found.nothing(len(queries), len(self.classes))
        by_group = Found.nothing(len(queries), len(self.group_names))
        totals = np.zeros(queries.allowed.shape)
        counts = np.zeros(queries.allowed.shape)
        for part in chunks(len(self.labels), _TILE):
            members = np.arange(part.start, part.stop)
            labels = self.labels[part]
            tile = self._measured(queries.features, members[None])
            tile[~eligible.allowed[:, eligible.labels[part]]] = np.inf
            tile[members == eligible.itself[:, None]] = np.inf
            _keep_nearest(by_class, tile, members, labels)
            _keep_nearest(by_group, tile, members, self.groups[part])
            for label in np.unique(labels):
                own = tile[:, labels == label]
                totals[:, label] += own.sum(1, where=own < np.inf)
                counts[:, label] += (own < np.inf).sum(1)
        nearest = np.where(by_class.indices < 0, -1, self.members[by_class.indices])
        if self.vote == "groups":
            shares = self._shares(self.labels[by_group.indices], by_group.indices >= 0)
            meaning = "share of the fonts' votes"
            return Scores(shares, meaning, True, by_class.distances, nearest), by_group
        means = np.divide(totals, counts, out=np.full_like(totals, np.inf), where=counts > 0)
        return Scores(means, "mean cost", False, by_class.distances, nearest), by_group

    def neighbours(self, query: Queries, count: int) -> tuple[np.ndarray, np.ndarray]:
        references, distances = self.nearest(query, count)
        reached = distances[0] < np.inf
        return references[0, reached], distances[0, reached]

    def nearest(self, queries: Queries, count: int) -> Measured:
        """The `count` nearest allowed references of each query, with any that vote among them."""
        widens = self._shortlisted and count <= (self.settings.shortlist or 0)
        if widens and queries.allowed.sum(1).max() > 1:
            found = self._score_by_nearest(queries)[1]
        else:
            eligible = self._eligible(queries.allowed, queries.itself)
            found = self._search(queries.features, eligible, count)
        references = np.where(found.indices < 0, -1, self.members[found.indices])
        return Measured(references[:, :count], found.distances[:, :count]).widened(count)

    def explain(self, question: Question) -> Sequence[Evidence]:
        if self.vote == "total":
            return ()
        if self.vote == "groups":
            found = self._score_against_all(question.query)[1]
            heading = "Font or writer"
            voters = self.group_names.tolist()
        else:
            found = self._score_by_nearest(question.query)[1]
            heading = "Neighbour"
            voters = [str(rank + 1) for rank in range(self.voters)]
        rows = tuple(
            (voter, self.classes[self.labels[index]], float(cost))
            for voter, index, cost in zip(voters, found.indices[0], found.distances[0])
            if cost < np.inf
        )
        winner = self.classes[question.winner]
        marked = tuple(place for place, row in enumerate(rows) if row[1] == winner)
        caption = "Each vote counts by 1 / cost." if self.vote == "weighted" else "One vote each."
        reached = found.indices[0, : len(voters)][found.distances[0, : len(voters)] < np.inf]
        samples = tuple(self.members[reached].tolist())
        columns = (heading, "Votes for", "Cost")
        return [Votes(columns, rows, caption, marked, samples, title="Votes")]


def _close_rivals(decision: Decision) -> np.ndarray:
    """[query, class]: the leading classes of each close call, the winner among them."""
    rows = np.arange(len(decision.allowed))
    rivals = np.zeros_like(decision.allowed)
    for rival in decision.ranking[:, 1:_MOST_RIVALS].T:
        rivals[rows, rival] = decision.lead_over(rival) < _CLOSE_CALL
    rivals[rows, decision.ranking[:, 0]] = rivals.any(1)
    return rivals & decision.allowed


def _keep_nearest(found: Found, tile: np.ndarray, members: np.ndarray, keys: np.ndarray) -> None:
    """Update `found`, which is [query, key], with any nearer reference of each key in the tile."""
    rows = np.arange(len(tile))
    for key in np.unique(keys):
        columns = np.flatnonzero(keys == key)
        best = columns[tile[:, columns].argmin(1)]
        distances = tile[rows, best]
        better = distances < found.distances[:, key]
        found.distances[better, key] = distances[better]
        found.indices[better, key] = members[best[better]]
