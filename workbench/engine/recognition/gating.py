"""What a gate learns from the references: which signatures each class shows."""

from dataclasses import dataclass

import numpy as np

from workbench.core.evidence import Table
from workbench.core.result import Result

_SIGNATURES_SHOWN = 4


@dataclass(frozen=True)
class GateTable:
    admitted: dict[tuple[int, ...], np.ndarray]  # signature -> [class]
    classes: int

    @classmethod
    def learn(
        cls, signatures: np.ndarray, labels: np.ndarray, classes: int, rarest: float
    ) -> GateTable:
        distinct, counts = cross_table(signatures, labels, classes)
        # A class is always admitted for its own commonest signature.
        enough = np.minimum(rarest * counts.sum(0), counts.max(0))
        usual = (counts > 0) & (counts >= enough)
        return cls({key: row for key, row in zip(distinct, usual) if row.any()}, classes)

    def allowed(self, signatures: np.ndarray) -> np.ndarray:
        """[query, class]. A signature that no class shows lets them all compete."""
        everyone = np.ones(self.classes, bool)
        return np.array([self.admitted.get(tuple(key), everyone) for key in signatures.tolist()])


def cross_table(
    signatures: np.ndarray, labels: np.ndarray, classes: int
) -> tuple[list[tuple[int, ...]], np.ndarray]:
    """The distinct signatures, and how often each class shows each, as [signature, class]."""
    distinct, inverse = np.unique(signatures, axis=0, return_inverse=True)
    counts = np.zeros((len(distinct), classes), np.int64)
    np.add.at(counts, (inverse.ravel(), labels), 1)
    return [tuple(key) for key in distinct.tolist()], counts


def gate_report(
    name: str, result: Result, tested: np.ndarray, known: np.ndarray, known_labels: np.ndarray
) -> tuple[str, Table]:
    """What the gate did, and the class × signature table with its chi-square tests.

    `tested` has a signature for each of the result's readings; `known` those of the references.
    """
    from scipy.stats import chi2_contingency

    classes = len(result.labels)
    caused, prevented = result.gate_effect
    summary = f"The gate caused {caused:,} errors and prevented {prevented:,}."
    keys, counts = cross_table(tested, result.readings["truth"], classes)
    known_keys, known_counts = cross_table(known, known_labels, classes)
    commonest = np.argsort(-counts.sum(1), kind="stable")[:_SIGNATURES_SHOWN]
    shown = sorted(commonest.tolist())
    rows = []
    for label in np.flatnonzero(counts.any(0)):
        seen = counts[:, label]
        others = int(seen.sum() - seen[shown].sum())
        test = _test_of_class(dict(zip(keys, seen)), dict(zip(known_keys, known_counts[:, label])))
        rows.append((result.labels[label], *seen[shown].tolist(), others, *test))
    overall = chi2_contingency(counts[:, counts.any(0)])
    caption = (
        f"{summary} A row's χ² tests the share with the expected {name} against the references'. "
        f"Class against {name}: χ² = {overall.statistic:,.0f}, {overall.dof} d.f., "
        f"p = {overall.pvalue:.2g}."
    )
    signatures = [",".join(map(str, keys[place])) for place in shown]
    columns = ("Class", *signatures, "Other", "Expected", "χ²", "p")
    return summary, Table(columns, tuple(rows), caption, title="Gate")


def _test_of_class(
    seen: dict[tuple[int, ...], int], learnt: dict[tuple[int, ...], int]
) -> tuple[str | float, ...]:
    """One class's usual signature, and χ² and p for how often the tested samples show it."""
    from scipy.stats import chi2

    if not any(learnt.values()):
        return "–", "–", "–"
    usual = max(learnt, key=lambda signature: learnt[signature])
    # Never quite 1, or one exception would be infinitely surprising.
    share = (learnt[usual] + 0.5) / (sum(learnt.values()) + 1)
    expected = sum(seen.values()) * share
    statistic = float((seen.get(usual, 0) - expected) ** 2 / (expected * (1 - share)))
    return str(usual), statistic, float(chi2.sf(statistic, 1))
