"""Nearest neighbours under whichever elastic measures suit the references."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from workbench.algorithms.dtw import DtwOptions, derivative, dtw_matrix, warp_distances
from workbench.algorithms.sampling import draw_per_class
from workbench.plugin import (
    Alignment,
    Arrays,
    Evidence,
    FeatureKind,
    Glyph,
    NeighbourClassifier,
    NeighbourModel,
    Question,
    References,
    Series,
    SeriesBatch,
    Table,
    align,
    parameter,
    report,
)

_TRANSFORMS = ("values", "slopes", "curvature")  # by the order of the derivative
_CELLS_A_TRIAL = 4e9  # more references than fill so many are tried by a sample
_LEAST_A_CLASS = 3
_LONGEST_UNBANDED = 1000  # points; longer series get a band
_WINDOW = 0.1
_SHARPNESS = 10  # of the soft margin, for a logarithm of the ratio of two distances
_LEAST_GAIN = 1e-3


class Candidate(NamedTuple):
    order: int  # of the derivative that is matched
    options: DtwOptions

    @property
    def title(self) -> str:
        return f"{self.options.title}, on {_TRANSFORMS[self.order]}"


class Tuned(NeighbourClassifier):
    """Tries MSM and ADTW on the values and two derivatives, and keeps what suits the references."""

    name = "dtw-tuned"
    takes: ClassVar[FeatureKind] = "series"

    blend: int = parameter(4, "The most measures whose distances are added up.", 1, 10)

    def fit(self, references: References) -> TunedModel:
        return TunedModel(self, references)

    def idle(self) -> set[str]:
        return {"shortlist"}


def _transformed(batch: SeriesBatch, order: int) -> SeriesBatch:
    for _ in range(order):
        batch = derivative(batch)
    return batch


def _candidates(batch: SeriesBatch) -> list[Candidate]:
    """Each parameter is a multiple of the spread of the values that it is used on."""
    band: dict[str, Any] = {"window": _WINDOW} if batch.lengths.mean() > _LONGEST_UNBANDED else {}
    found = []
    for order in range(len(_TRANSFORMS)):
        spread = float(_transformed(batch, order).values.std(0).mean()) or 1.0
        ways: list[dict[str, Any]] = [
            *({"measure": "msm", "c": share * spread} for share in (0.02, 0.2, 1)),
            *(
                {"measure": "adtw", "cost": "absolute", "warp_penalty": share * spread}
                for share in (0.03, 0.3)
            ),
        ]
        found += [Candidate(order, DtwOptions(**way, **band)) for way in ways]
    return found


def _judged(distances: np.ndarray, is_kin: np.ndarray, is_rival: np.ndarray) -> tuple[float, float]:
    """Leave-one-out: a soft share of references whose own class is nearest, and the plain share.

    The plain one ties too often on a small set.
    """
    own = distances.min(1, where=is_kin, initial=np.inf)
    other = distances.min(1, where=is_rival, initial=np.inf)
    counts = np.isfinite(own) & np.isfinite(other)
    if not counts.any():
        return 0.0, np.nan
    leads = np.log((other[counts] + 1e-30) / (own[counts] + 1e-30))
    return float((1 + np.tanh(_SHARPNESS * leads / 2)).mean() / 2), float((leads > 0).mean())


class TunedModel(NeighbourModel):
    def __init__(self, settings: Tuned, references: References) -> None:
        super().__init__(settings, references)
        self.candidates = _candidates(self.features)
        groups = references.groups[self.members]
        self.trials = references.cached("trials", lambda: self._tried(groups, settings.blend))
        self.chosen = np.flatnonzero(self.trials["weights"]).tolist()
        self.chosen.sort(key=lambda place: -self.trials["shares"][place])
        self.prepared = {
            place: self._prepared(self.features, self.candidates[place]) for place in self.chosen
        }
        titles = "; ".join(self.candidates[place].title for place in self.chosen)
        self.notes = [*self.notes, f"Chosen on the references alone: {titles}."]

    def _tried(self, groups: np.ndarray, blend: int) -> Arrays:
        """The best alone, and then in turn whichever helps most when its distance is added."""
        most = (
            np.sqrt(2 * _CELLS_A_TRIAL / self.features.values.shape[1])
            / self.features.lengths.mean()
        )
        sample = np.arange(len(self.labels))
        if len(sample) > most:
            per_class = max(_LEAST_A_CLASS, int(most / len(self.classes)))
            sample = draw_per_class(sample, self.labels, per_class, 0)
        labels = self.labels[sample]
        is_together = (groups[sample] == groups[sample, None]) & (groups[sample] != "")
        is_apart = ~np.eye(len(sample), dtype=bool) & (~is_together | is_together.all())
        is_kin = (labels == labels[:, None]) & is_apart
        is_rival = (labels != labels[:, None]) & is_apart
        matrices = []
        scales = []
        for done, (order, options) in enumerate(self.candidates):
            report("Trying measures on the references", done, len(self.candidates))
            distances = dtw_matrix(_transformed(self.features[sample], order), **options.in_force())
            nearest = distances.min(1, where=distances > 0, initial=np.inf)
            scales.append(np.median(nearest) if np.isfinite(nearest).all() else 1.0)
            matrices.append((distances / scales[-1]).astype(np.float32))
        counts = np.zeros(len(matrices))
        total = np.zeros_like(matrices[0])
        best = -np.inf
        for _ in range(blend):
            scores = [_judged(total + matrix, is_kin, is_rival)[0] for matrix in matrices]
            if max(scores) < best + _LEAST_GAIN:
                break
            best = max(scores)
            counts[np.argmax(scores)] += 1
            total += matrices[np.argmax(scores)]
        shares = counts / counts.sum()
        alone = np.array([_judged(matrix, is_kin, is_rival) for matrix in matrices])
        together = np.array([*_judged(total, is_kin, is_rival), len(sample)])
        return {"shares": shares, "weights": shares / scales, "alone": alone, "together": together}

    @staticmethod
    def _prepared(batch: SeriesBatch, candidate: Candidate) -> list[SeriesBatch]:
        return candidate.options.prepared(_transformed(batch, candidate.order))

    def distances(self, queries: SeriesBatch, candidates: np.ndarray) -> np.ndarray:
        total = np.zeros((len(queries), candidates.shape[1]))
        for place in self.chosen:
            way = self.candidates[place]
            ours = self._prepared(queries, way)
            distances = warp_distances(ours, self.prepared[place], way.options, candidates)
            total += self.trials["weights"][place] * distances
        return total

    def compare(self, query: Glyph, reference: Glyph) -> list[Evidence]:
        """An alignment for each measure that has a part."""
        return [self._alignment(place, query.features, reference.features) for place in self.chosen]

    def _alignment(self, place: int, query: Series, reference: Series) -> Alignment:
        way = self.candidates[place]
        pair = [
            replace(one, values=_transformed(SeriesBatch.of([one.values]), way.order).values)
            for one in (query, reference)
        ]
        rank = self.chosen.index(place)
        note = f"The cost has {self.trials['weights'][place]:.3g} times this distance."
        title = f"Alignment {rank + 1}" if rank else "Alignment"
        found = align(pair[0], pair[1], way.options)
        return replace(found, title=title, measure=way.title, note=note, radius_parameter="")

    def explain(self, question: Question) -> Sequence[Evidence]:
        alone = self.trials["alone"].tolist()
        order = sorted(range(len(alone)), key=lambda place: -alone[place][0])
        rows = tuple(
            (self.candidates[k].title, *alone[k], float(self.trials["shares"][k])) for k in order
        )
        _, right, count = self.trials["together"].tolist()
        caption = (
            f"Each of {count:,.0f} references was read by the others. "
            f"The marked measures together read {100 * right:.1f} % of them right."
        )
        marked = tuple(row for row, place in enumerate(order) if place in self.chosen)
        columns = ("Measure", "Soft score", "Right", "Share")
        return [*super().explain(question), Table(columns, rows, caption, marked, title="Tried")]
