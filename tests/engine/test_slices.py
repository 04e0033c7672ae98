import json

import numpy as np
import pytest
from scipy.stats import fisher_exact

import workbench as wb
from tests.helpers import run_cli
from workbench.core.statistics import Trials, surprise_of


@pytest.fixture(scope="module")
def data(digits):
    rng = np.random.default_rng(0)
    whole = digits.as_part(test=False).with_column("scanner", rng.choice(list("ABCD"), 3600))
    return whole.with_column("writer", rng.integers(40, size=3600))


def answers(data, wrong):
    return (data.labels + wrong) % 10


def planted(data, where, seed=0):
    """The samples of the condition, and predictions that are half wrong there."""
    chosen = wb.evaluate(data, predictions=data.texts, where=where).readings["index"]
    chances = np.full(len(data), 0.02)
    chances[chosen] = 0.5
    return chosen, answers(data, np.random.default_rng(seed).random(len(data)) < chances)


def overlap(first, second):
    return len(np.intersect1d(first, second)) / len(np.union1d(first, second))


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("label = '3' AND scanner = 'B'", "3s with scanner B: "),
        ("label = '7' AND stroke_width < 2.4", "7s with a stroke under 2."),
        ("writer = 17", "Samples with writer 17: "),
        ("holes >= 2", "Samples with 2 or more holes: "),
        ("scanner = 'A' AND slant > 0.3 AND holes = 0", "Samples with scanner A and a slant of 0."),
    ],
)
def test_a_planted_slice_comes_first_and_its_condition_selects_it(data, where, words):
    chosen, predictions = planted(data, where)
    found, *others = wb.slices(wb.evaluate(data, predictions=predictions))
    assert overlap(found.indices, chosen) > 0.75
    assert found.text.startswith(words)
    assert others == []
    again = wb.evaluate(data, predictions=predictions, where=found.where)
    assert again.readings["index"].tolist() == found.indices.tolist()
    assert (again.count, again.accuracy) == (found.count, pytest.approx(found.accuracy))


def test_a_small_slice_is_not_hidden_by_a_large_one(data):
    small = wb.evaluate(data, predictions=data.texts, where="label = 2 AND scanner = 'C'")
    _, predictions = planted(data, "ink > 130 OR (label = 2 AND scanner = 'C')")
    found = wb.slices(wb.evaluate(data, predictions=predictions))
    assert max(overlap(one.indices, small.readings["index"]) for one in found[:3]) > 0.6


@pytest.mark.parametrize("rate", [0.02, 0.3])
def test_random_errors_give_no_slices(data, rate):
    rng = np.random.default_rng(1)
    runs = [
        wb.evaluate(data, predictions=answers(data, rng.random(3600) < rate)) for _ in range(10)
    ]
    assert sum(bool(wb.slices(run)) for run in runs) <= 1


def test_copies_that_fail_together_count_once(data):
    copies = data.take(np.repeat(np.arange(150), 20))
    rng = np.random.default_rng(2)
    failing = [np.repeat(rng.random(150) < 0.1, 20) for _ in range(10)]
    runs = [wb.evaluate(copies, predictions=answers(copies, wrong)) for wrong in failing]
    assert sum(bool(wb.slices(run)) for run in runs) <= 1
    as_if_apart = [wb.Result(**vars(run) | {"units": None}) for run in runs[:3]]
    assert all(wb.slices(run) for run in as_if_apart)


def test_a_slice_across_groups_is_still_found(data):
    grouped = data.with_column("group", data.columns["writer"])
    chosen, predictions = planted(grouped, "label = '3' AND scanner = 'B'")
    assert (
        overlap(wb.slices(wb.evaluate(grouped, predictions=predictions))[0].indices, chosen) > 0.9
    )


def test_the_test_is_fishers():
    for count, errors, others, wrong in [(30, 12, 500, 9), (5, 0, 5, 3), (200, 190, 10, 2)]:
        table = [[errors, count - errors], [wrong, others - wrong]]
        p = fisher_exact(table, alternative="greater").pvalue
        assert np.exp(-surprise_of(Trials(count, errors), Trials(others, wrong))) == pytest.approx(
            p
        )


def test_from_the_command_line(data, tmp_path):
    chosen, predictions = planted(data, "label = '3' AND scanner = 'B'")
    wb.save_dataset(data, tmp_path / "set.npz")
    np.save(tmp_path / "answers.npy", predictions)
    np.save(tmp_path / "right.npy", data.labels)
    command = ["slices", tmp_path / "set.npz", "--predictions"]
    (found,) = json.loads(run_cli(*command, tmp_path / "answers.npy", "--json").stdout)["slices"]
    assert (found["where"], found["indices"]) == ("label = '3' AND scanner = 'B'", chosen.tolist())
    assert "No slice" in run_cli(*command, tmp_path / "right.npy").stdout
