import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier

import workbench as wb
from workbench.engine.api import experiment_of
from workbench.engine.explaining.explanation import explain
from workbench.engine.explaining.subject import Subject
from workbench.engine.recognition.gating import GateTable
from workbench.plugin import Contributions, Queries, References, Table
from workbench_plugins import Lda


def lda_posteriors(vectors, labels, queries, ridge=0.1):
    classes = tuple(map(str, np.unique(labels)))
    references = References(
        np.float32(vectors), np.array(labels), classes, np.full(len(labels), "")
    )
    batch = Queries(
        np.float32(queries), np.ones((len(queries), len(classes)), bool), np.full(len(queries), -1)
    )
    return Lda(ridge=ridge).fit(references).score(batch).values


@pytest.mark.parametrize("size", [8, 200])
def test_lda_agrees_with_the_textbook_in_either_space(size):
    rng = np.random.default_rng(0)
    labels = rng.choice(3, 90, p=[0.2, 0.3, 0.5])
    vectors, queries = (
        rng.normal(size=(90, size)) + 0.1 * labels[:, None],
        rng.normal(size=(20, size)),
    )
    means = np.array([vectors[labels == k].mean(0) for k in range(3)])
    covariance = np.cov((vectors - means[labels]).T, ddof=0)
    weights = np.linalg.solve(covariance + 0.5 * covariance.trace() / size * np.eye(size), means.T)
    odds = np.exp(queries @ weights - (means @ weights).diagonal() / 2) * np.bincount(labels)
    np.testing.assert_allclose(
        lda_posteriors(vectors, labels, queries, 0.5), odds / odds.sum(1)[:, None], atol=1e-3
    )
    if size == 8:
        # The default solver scales the covariance differently in older releases.
        theirs = LinearDiscriminantAnalysis("lsqr").fit(vectors, labels).predict_proba(queries)
        np.testing.assert_allclose(
            lda_posteriors(vectors, labels, queries, 1e-3), theirs, atol=0.01
        )


@pytest.mark.parametrize(
    ("vectors", "labels"), [([[0], [1], [1]], [0, 1, 1]), ([[0], [1]], [0, 1])]
)
def test_lda_without_spread_is_the_nearest_mean(vectors, labels):
    assert lda_posteriors(vectors, labels, [[0], [0.499], [0.501], [1]]).argmax(1).tolist() == [
        0,
        0,
        1,
        1,
    ]


def test_knn_is_scikit_learns(digits):
    vectors = digits.samples.reshape(len(digits), -1) / 255
    peer = KNeighborsClassifier(3, weights="distance").fit(vectors[:3000], digits.texts[:3000])
    assert (wb.evaluate(digits, "knn").predictions == peer.predict(vectors[3000:])).all()


@pytest.mark.parametrize("preset", ["lda", "mlp"])
def test_contributions_add_up_to_the_lead(digits, preset):
    explanation = explain(experiment_of(digits, preset), Subject.of(digits, 3008))
    (shown,) = (e for e in explanation.evidence if isinstance(e, Contributions))
    winner, rival = explanation.decision.scores.values[0, [int(shown.winner), int(shown.rival)]]
    assert shown.values.sum() + shown.bias == pytest.approx(np.log(winner / rival), abs=1e-3)


def test_the_tangent_view_shows_the_distance_that_decided(digits):
    explanation = explain(experiment_of(digits, "tangent"), Subject.of(digits, 3008))
    plain, moved = (np.linalg.norm(e.query - e.reference) for e in explanation.evidence[:2])
    assert plain > moved == pytest.approx(explanation.decision.cost[0], rel=1e-3)


def test_the_gate_learns_from_the_references_and_never_leaves_none():
    table = GateTable.learn(
        np.array([[1, 0], [1, 1], [1, 0], [1, 1]]), np.array([0, 1, 2, 2]), 3, 0
    )
    assert table.allowed(np.array([[1, 0], [1, 1], [5, 5]])).tolist() == [
        [1, 0, 1],
        [0, 1, 1],
        [1, 1, 1],
    ]


def test_the_gates_account_matches_a_run_without_it():
    gated, plain = (
        wb.evaluate("printed", preset, limit=120)
        for preset in ("betti-chaincode-dtw", "chaincode-dtw")
    )
    assert gated.gate_effect == (
        (plain.correct & ~gated.correct).sum(),
        (~plain.correct & gated.correct).sum(),
    )
    assert [row[-3] for row in gated.gate_table.rows if row[0] in "78"] == ["(1, 0)", "(1, 2)"]


def test_each_reference_font_has_one_vote():
    experiment = experiment_of("printed", "betti-chaincode-dtw")
    explanation = explain(experiment, Subject.of(experiment.dataset, experiment.tested()[0]))
    (votes,) = (e for e in explanation.evidence if isinstance(e, Table))
    assert len({row[0] for row in votes.rows}) == 13
    assert len(votes.marked) / 13 == pytest.approx(explanation.decision.scores.values.max())
    assert "shut out" in explanation.notes[-1]
