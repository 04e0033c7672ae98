import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import top_k_accuracy_score

import workbench as wb
from tests.helpers import run_cli
from workbench.core.confusion import Cells, block_order
from workbench.core.short_names import short_names
from workbench.core.statistics import wilson_interval
from workbench.engine.samples.bins import even_ranges, ranges_by_shares, values_of
from workbench.engine.samples.conditions import matching
from workbench.engine.samples.updating import as_of_now
from workbench.testing import example_dataset


@pytest.fixture(scope="module")
def data(digits):
    writers = np.arange(len(digits)) % 7
    return digits.with_column("writer", writers).with_column(
        "my site", np.where(writers, "a", "O'b")
    )


@pytest.fixture(scope="module")
def result(data):
    return wb.evaluate(data, "template")


def test_a_row_for_each_tested_sample(result, data):
    table = result.table
    assert table["index"].to_list() == list(range(3000, 3600))
    assert table["label"].to_list() == data.texts[3000:].tolist()
    assert table["predicted"].to_list() == result.predictions.tolist()
    assert table["correct"].mean() == result.accuracy
    assert table["writer"].to_list() == data.columns["writer"][3000:].tolist()
    assert table["ink"].to_numpy() == pytest.approx(data.samples[3000:].sum((1, 2)) / 255)
    assert {"score", "margin", "stroke_width", "slant", "size", "aspect", "holes"} < {
        *table.columns
    }


def test_series_have_their_own_traits():
    data = example_dataset("series")
    table = wb.evaluate(data).table
    assert table["length"].to_list() == [len(series) for series in data.samples[24:]]
    assert {"level", "spread", "roughness"} < {*table.columns}


def test_a_users_column_keeps_its_name(data):
    own = data.with_column("size", "large").with_column("label", 1)
    table = wb.evaluate(own, "template", where="size = 'large'").table
    assert (table["size"][0], table["size′"][0], table["label"][0], table["label′"][0]) == (
        "large",
        20,
        "7",
        1,
    )


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ("label = '7' AND slant > 0.1", "label == '7' and slant > 0.1"),
        ("label in (4, 9) or writer = '3'", "label in ('4', '9') or writer == 3"),
        ("\"my site\" = 'O''b'", "writer == 0"),
        ("NOT correct AND margin < 0.05", "not correct and margin < 0.05"),
        ('index < 3100 and "group" is null', "index < 3100"),
        ("CAST(label AS INT) BETWEEN 2 AND 3", "label in ('2', '3')"),
    ],
)
def test_where_narrows_what_is_scored_and_never_the_references(data, result, where, query):
    wanted = pd.DataFrame(result.table.to_dict(as_series=False)).query(query)
    narrow = wb.evaluate(data, "template", where=where)
    assert narrow.readings["index"].tolist() == wanted["index"].tolist() != []
    assert narrow.predictions.tolist() == wanted["predicted"].tolist()
    imported = wb.evaluate(
        data, predictions=result.predictions, where=where.replace("margin < 0.05", "true")
    )
    assert set(imported.readings["index"]) >= set(wanted["index"])
    assert imported.count < result.count


def test_a_limit_is_drawn_from_what_the_condition_keeps(data):
    assert (
        wb.evaluate(data, "template", where="label = 1", limit=30).table["label"].to_list()
        == ["1"] * 30
    )


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("lable = '7'", "no column lable.*label"),
        ("label = seven", "write 'seven'"),
        ("label = '7' slant", "not an SQL condition"),
        ("slant", "neither true nor false"),
        ("label > 3", "CAST"),
        ("label = 'x'", "None of the tested"),
        ("writer IN (SELECT 1)", "no query"),
        ("(", "not an SQL condition"),
    ],
)
def test_a_bad_condition_gets_a_message(data, where, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.evaluate(data, "template", where=where)


def test_a_missing_number_meets_no_comparison(data):
    gaps = data.with_column("age", np.where(np.arange(3600) % 2, np.nan, 40))
    assert wb.evaluate(gaps, "template", where="age > 30").count == 300


@pytest.mark.parametrize("seed", range(12))
def test_each_bins_condition_picks_that_bin(seed):
    rng = np.random.default_rng(seed)
    numbers = rng.normal(rng.normal() * 10.0 ** (seed - 4), 10.0 ** (seed - 6), 300)
    texts = rng.choice(["a'b", '"', "x OR y", "10", "2", "--", "select", "៨"], 300)
    name = ["a b", "select", "group", "é", 'q"', "Size"][seed % 6]
    for values in (numbers, numbers.round(), texts, numbers > numbers[0]):
        column = pl.Series(name, [*values.tolist(), None])
        binnings = [values_of(column)]
        if column.dtype.is_numeric():
            binnings += [
                even_ranges(column, 30),
                ranges_by_shares(column, np.linspace(0.1, 0.9, 9)),
            ]
        for bins in binnings:
            for place in np.unique(bins.codes)[::-1][:12]:
                assert (
                    matching(column.to_frame(), bins.condition(place)) == (bins.codes == place)
                ).all()


def test_by_and_table_from_the_command_line(data, result, tmp_path):
    wb.save_dataset(data.relabelled([3000], "=1+1"), tmp_path / "set.npz")
    options = ["--pipeline", "template", "--by", "writer", "--table", tmp_path / "rows.csv"]
    report = json.loads(run_cli("evaluate", tmp_path / "set.npz", *options, "--json").stdout)
    rows = pd.read_csv(tmp_path / "rows.csv")
    expected = rows.groupby("writer")["correct"].agg(["count", "mean"])
    assert rows["label"][0] == "'=1+1"
    assert len(report["by"]) == 7
    for part in report["by"]:
        assert [part["count"], part["accuracy"]] == pytest.approx(
            expected.loc[part["value"]].tolist()
        )
        assert part["interval"][0] < part["accuracy"] < part["interval"][1]
    counts = [pair["count"] for pair in report["confused"]]
    assert counts == sorted(counts, reverse=True)
    assert sum(counts) == (~rows["correct"]).sum()
    assert sum(part.tested for part in result.by("slant")) == 600
    assert "no column nobody" in run_cli("evaluate", tmp_path / "set.npz", "--by", "nobody").stderr


def test_top_k_agrees_with_scikit_learn(data):
    scores = np.random.default_rng(0).normal(size=(600, 10)) + 2 * np.eye(10)[data.labels[3000:]]
    expected = [top_k_accuracy_score(data.labels[3000:], scores, k=k) for k in range(1, 6)]
    assert wb.evaluate(data, predictions=scores).top_k == pytest.approx(expected)


def test_an_earlier_run_is_judged_by_todays_labels(data, result):
    first, second = result.errors[:2]
    edited = data.relabelled([first], str(result.predictions[first - 3000])).relabelled([0], "new")
    now = as_of_now(result, edited.with_column("excluded", np.arange(3600) == second))
    assert now.errors.tolist() == result.errors[2:].tolist()
    assert now.predictions.tolist() == np.delete(result.predictions, second - 3000).tolist()


def test_the_audit_can_use_imported_probabilities(data):
    chances = np.full((3600, 10), 0.01) + 0.9 * np.eye(10)[data.labels]
    chances[7] = np.roll(chances[7], 1) * 0.6 + chances[7] * 0.4
    wrong = data.relabelled([5], str((data.labels[5] + 3) % 10))
    suspects = wb.audit(wrong, predictions=chances).suspects
    assert [(one.index, one.suggested) for one in suspects[:1]] == [(5, data.label(5))]
    assert [one.score for one in suspects] == pytest.approx([0.9, 0.18])
    with pytest.raises(wb.WorkbenchError, match="without scores"):
        wb.audit(wrong, predictions=data.texts)


def test_confusable_classes_form_blocks():
    rng = np.random.default_rng(0)
    family = rng.permutation(60) // 6
    truths = rng.integers(60, size=3000)
    reads = np.array([rng.choice(np.flatnonzero(family == family[truth])) for truth in truths])
    reads[:40] = rng.integers(60, size=40)
    order = block_order(Cells.counted(truths, reads), 60)
    assert sorted(order) == list(range(60))
    assert np.count_nonzero(np.diff(family[order])) == 9


@pytest.mark.parametrize("seed", range(30))
def test_short_names_are_distinct_and_short(seed):
    rng = np.random.default_rng(seed)
    words = [
        "Japanese_(hiragana)",
        "Japanese_(katakana)",
        "character",
        "01",
        "02",
        "a",
        "/",
        "…",
        " ",
    ]
    labels = tuple({"".join(rng.choice(words, rng.integers(1, 7))) for _ in range(150)})
    names = short_names(labels, 12).values()
    assert len(set(names)) == len(labels)
    assert max(map(len, names)) <= 14


def test_short_names_keep_what_tells_labels_apart():
    labels = ("Greek/character01", "Greek/character02", "Latin/character01")
    assert list(short_names(labels, 12).values()) == ["Greek…01", "Greek…02", "Latin…01"]
    labels = tuple(
        f"Japanese_({kana}gana)/character{k}" for kana in ("hira", "kata") for k in (1, 2)
    )
    assert short_names((*labels, "Greek"), 13)[labels[0]] == "Japan·hirag·1"


def test_one_groups_interval_counts_its_samples():
    worst = wb.evaluate("printed", "template").by("group")[0]
    assert worst.interval == wilson_interval(worst.accuracy, worst.tested)
