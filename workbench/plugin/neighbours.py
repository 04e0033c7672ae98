"""Everything that nearest-neighbour classifiers share: the search, the shortlist and the vote."""

import threading
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar, Literal

import numpy as np

from workbench.algorithms.nearest import Eligible, Found, ProjectedIndex, search
from workbench.algorithms.parallel import THREADS, chunks
from workbench.algorithms.sampling import draw_per_class
from workbench.core.evidence import Evidence, Table
from workbench.core.parameters import parameter
from workbench.core.plugin import Classifier, Features, Model, Queries, Question, References, Scores

_REMEMBERED = 100_000  # distances
_KEPT = 32  # neighbours that an exhaustive search keeps, so that a rival class is usually seen


class NeighbourClassifier(Classifier):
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
        self._latest: dict[int, tuple[Features, np.ndarray]] = {}
        everyone = np.arange(len(references.labels))
        self.members = draw_per_class(
            everyone, references.labels, settings.per_class, references.seed
        )
        self.features = references.features
        if settings.per_class:
            self.features = self.features[self.members]
        self.labels, self.classes = references.labels[self.members], references.classes
        self._place = np.full(len(references.labels) + 1, -1)
        self._place[self.members] = np.arange(len(self.members))
        groups = references.groups[self.members] if settings.vote == "groups" else np.full(1, "")
        self.group_names, self.groups = np.unique(groups, return_inverse=True)
        self.groups = np.broadcast_to(self.groups, len(self.labels))
        self.vote, notes = settings.vote, []
        if self.vote == "groups" and (len(self.group_names) < 2 or "" in self.group_names):
            self.vote = "weighted"
            notes.append("The references have no fonts or writers, so the nearest neighbours vote.")
        self.voters = min(settings.neighbours, len(self.labels))
        if self.voters < settings.neighbours and self.vote in ("weighted", "equal"):
            notes.append(f"There are only {self.voters} references, so all of them vote.")
        self.notes = notes
        self.index: ProjectedIndex | None = None
        if self.vote in ("weighted", "equal") and self.wants_index():
            name = f"index {type(self).__qualname__} {self.sketch_key()} {settings.per_class}"
            self.index = ProjectedIndex(**references.cached(name, self._build_index))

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
        can_sketch = type(self).sketch is not NeighbourModel.sketch
        return can_sketch and len(self.labels) > (self.settings.shortlist or np.inf)

    def _build_index(self) -> dict[str, np.ndarray]:
        def sketches(which: np.ndarray) -> np.ndarray:
            return self.sketch(self.features[which])

        return vars(ProjectedIndex.build(sketches, len(self.labels), self.sketch_axes))

    def _measured(self, features: Features, members: np.ndarray) -> np.ndarray:
        """`distances` to shared references. An explanation asks about one query many times over,
        and a gate twice, so each thread keeps the distances of its latest small batch."""
        if len(features) * len(self.labels) > _REMEMBERED:
            return self.distances(features, members)
        latest = self._latest.get(threading.get_ident())
        if latest is None or latest[0] is not features:
            latest = (features, np.full((len(features), len(self.labels)), np.nan))
            self._latest = dict([*self._latest.items()][-2 * THREADS :]) | {
                threading.get_ident(): latest
            }
        if len(missing := members[0, np.isnan(latest[1][0, members[0]])]):
            latest[1][:, missing] = self.distances(features, missing[None])
        return latest[1].take(members[0], axis=1)

    def search(self, features: Features, eligible: Eligible, count: int) -> Found:
        """At least the `count` nearest."""
        if self.index is None:
            return search(partial(self._measured, features), eligible, max(count, _KEPT))
        count = max(count, self.settings.shortlist or 0)
        listed = self.index.nearest(self.sketch(features), eligible, count).indices
        distances = self.distances(features, np.maximum(listed, 0))
        return Found(listed, np.where(listed < 0, np.inf, distances)).sorted()

    def _eligible(self, queries: Queries) -> Eligible:
        return Eligible(self.labels, queries.allowed, self._place[queries.itself])

    def score(self, queries: Queries) -> Scores:
        if self.vote in ("groups", "total"):
            return self._score_against_all(queries)[0]
        found = self.search(queries.features, self._eligible(queries), self.voters)
        labels, rows = self.labels[found.indices], np.arange(len(queries))
        costs, nearest = np.full(queries.allowed.shape, np.inf), np.full(queries.allowed.shape, -1)
        for place in range(labels.shape[1] - 1, -1, -1):
            costs[rows, labels[:, place]] = found.distances[:, place]
            nearest[rows, labels[:, place]] = self.members[found.indices[:, place]]
        near = found.distances[:, : self.voters]
        weights = 1 / np.maximum(near, 1e-30) if self.vote == "weighted" else np.isfinite(near)
        shares = self._shares(labels[:, : self.voters], weights)
        return Scores(
            shares, "share of the vote", True, costs, np.where(costs < np.inf, nearest, -1)
        )

    def _shares(self, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
        votes = np.zeros((len(labels), len(self.classes)))
        np.add.at(votes, (np.arange(len(labels))[:, None], labels), weights)
        with np.errstate(invalid="ignore"):
            return votes / votes.sum(1, keepdims=True)

    def _score_against_all(self, queries: Queries) -> tuple[Scores, Found]:
        """The scores, and the nearest reference of each group."""
        eligible, rows = self._eligible(queries), np.arange(len(queries))
        by_class, by_group = (
            Found.nothing(len(queries), len(keys)) for keys in (self.classes, self.group_names)
        )
        totals, counts = np.zeros(queries.allowed.shape), np.zeros(queries.allowed.shape)
        for part in chunks(len(self.labels), 4096):
            members = np.arange(part.start, part.stop)
            tile = self._measured(queries.features, members[None])
            tile[~queries.allowed[:, self.labels[part]] | (members == eligible.itself[:, None])] = (
                np.inf
            )
            for found, keys in ((by_class, self.labels[part]), (by_group, self.groups[part])):
                for key in np.unique(keys):
                    columns = np.flatnonzero(keys == key)
                    block = tile[:, columns]
                    best = columns[block.argmin(1)]
                    better = tile[rows, best] < found.distances[:, key]
                    found.distances[better, key] = tile[rows, best][better]
                    found.indices[better, key] = members[best][better]
                    if found is by_class:
                        totals[:, key] += block.sum(1, where=block < np.inf)
                        counts[:, key] += (block < np.inf).sum(1)
        nearest = np.where(by_class.indices < 0, -1, self.members[by_class.indices])
        means = np.divide(totals, counts, out=np.full_like(totals, np.inf), where=counts > 0)
        scores = Scores(means, "mean cost", False, by_class.distances, nearest)
        if self.vote == "groups":
            shares = self._shares(self.labels[by_group.indices], by_group.indices >= 0)
            scores = replace(
                scores, values=shares, meaning="share of the fonts' votes", higher_wins=True
            )
        return scores, by_group

    def neighbours(self, query: Queries, count: int) -> tuple[np.ndarray, np.ndarray]:
        found = self.search(query.features, self._eligible(query), count)
        reached = np.flatnonzero(found.distances[0, :count] < np.inf)
        return self.members[found.indices[0, reached]], found.distances[0, reached]

    def explain(self, question: Question) -> Sequence[Evidence]:
        if self.vote == "total":
            return ()
        if self.vote == "groups":
            found = self._score_against_all(question.query)[1]
            voters, heading = self.group_names.tolist(), "Font or writer"
        else:
            found = self.search(
                question.query.features, self._eligible(question.query), self.voters
            )
            voters, heading = [str(rank + 1) for rank in range(self.voters)], "Neighbour"
        votes = [
            (voter, int(self.labels[index]), float(cost))
            for voter, index, cost in zip(voters, found.indices[0], found.distances[0])
            if cost < np.inf
        ]
        return [
            Table(
                (heading, "Votes for", "Cost"),
                tuple((voter, self.classes[label], cost) for voter, label, cost in votes),
                "Each vote counts by 1 / cost." if self.vote == "weighted" else "One vote each.",
                tuple(row for row, vote in enumerate(votes) if vote[1] == question.winner),
                title="Votes",
            )
        ]
