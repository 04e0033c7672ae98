"""A signal in a file of its own, alone or in class folders."""

from datetime import date, timedelta

import numpy as np
import pytest

import workbench as wb
from tests.helpers import run_cli
from tests.io.writing import load, write_rows
from workbench.engine.explaining.pairs import pair_of

A = np.sin(np.arange(40) / 5).round(4)
B = np.sin(np.arange(55) / 6).round(4)
DAYS = [date(2024, 1, 1) + timedelta(days) for days in range(60)]


def values_in(path):
    return pair_of(path, path).samples[0].tolist()


@pytest.mark.parametrize(
    ("header", "times"),
    [
        ("time", np.arange(60) / 100),
        ("Time (ms)", np.arange(60) * 33.3 // 1),
        ("Zeit", np.arange(60) / 100),
        ("day", DAYS),
        ("when", [f"{day:%m/%d/%Y}" for day in DAYS]),
        ("when", [f"{day:%d %b %Y} 10:30" for day in DAYS]),
        ("month", [f"{2020 + k // 12}-{k % 12 + 1:02}" for k in range(60)]),
    ],
)
def test_the_time_is_not_warped(tmp_path, header, times):
    path = write_rows(tmp_path / "a.csv", [(header, "value"), *zip(times, A)])
    assert values_in(path) == A[:, None].tolist()


def test_align_prints_the_distance_of_the_values_and_says_how_it_read_them(tmp_path):
    for name, values in (("a", A), ("b", B)):
        write_rows(tmp_path / f"{name}.csv", [("time", "value"), *enumerate(values)])
    done = run_cli("align", "a.csv", "b.csv", cwd=tmp_path)
    assert done.stdout == f"Distance {wb.dtw_align(A, B).distance:.4g}\n"
    assert "Read a.csv with values from value; times from time." in done.stderr


def test_newest_first_with_a_missing_day_and_a_missing_value(tmp_path):
    rows = [(DAYS[k], "" if k == 1 else k * 2) for k in (5, 4, 2, 1, 0)]
    path = write_rows(tmp_path / "a.csv", [("date", "value"), *rows])
    assert values_in(path) == [[0], [2], [4], [6], [8], [10]]
    assert "2 values interpolated" in pair_of(path, path).notes[0]


def test_channels_are_matched_by_name(tmp_path):
    first = write_rows(tmp_path / "a.csv", [("t", "x", "y"), *zip(range(40), A, B)])
    second = write_rows(
        tmp_path / "b.csv", [("Y", "X", "remark", "t"), *zip(B, A, "k" * 40, range(40))]
    )
    pair = pair_of(first, second)
    assert pair.samples[0].tolist() == pair.samples[1].tolist() == np.c_[A, B[:40]].tolist()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(0, 1), (1, 2), (0, 3), (1, 4)], "start again at row 3"),
        ([(0, 1), (1, 2), (2, 3), (9000, 4)], "jump by 8,998 steps after point 3"),
        ([(0, 1), (1, "about 2"), (2, 3)], "line 3, column 2: 'about 2' is not a number"),
        (
            [("01/01/2024", 1), ("01/02/2024", 2), ("02/02/2024", 3), ("02/03/2024", 5)],
            "day or the month first",
        ),
        ([("2024-01-01", 1), ("2024-01-32", 2)], "'2024-01-32' is not a date"),
    ],
)
def test_a_doubtful_signal_names_the_cause(tmp_path, rows, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        values_in(write_rows(tmp_path / "a.csv", [("time", "value"), *rows]))


def test_decimal_commas_in_one_column_are_not_two_channels(tmp_path):
    (tmp_path / "a.csv").write_text("value\n1,5\n2,25\n0,5\n")
    with pytest.raises(wb.WorkbenchError, match="line 2 could be a decimal one"):
        values_in(tmp_path / "a.csv")


def test_one_signal_is_no_data_set(tmp_path):
    with pytest.raises(wb.WorkbenchError, match="it is one signal"):
        wb.load_dataset(write_rows(tmp_path / "a.csv", [("time", "value"), *enumerate(A)]))


@pytest.mark.parametrize("part", ["", "train/", "test/"])
def test_class_folders_of_signals(tmp_path, part):
    for label, values in (("slow", B), ("quick", A)):
        for k in range(2):
            write_rows(
                tmp_path / f"{part}{label}/{k}.csv", [("time", "value"), *enumerate(values[k:])]
            )
    (tmp_path / f"{part}slow/2.csv").write_text("time,value\n")
    data = load(tmp_path)
    assert (data.kind, data.texts.tolist()) == ("series", ["quick", "quick", "slow", "slow"])
    assert data.samples[3].ravel().tolist() == B[1:].tolist()
    assert data.notes[0].endswith("slow/2.csv: it has a header but no rows")


def test_signals_named_in_a_table(tmp_path):
    for k in range(8):
        write_rows(tmp_path / "signals" / f"s{k}.csv", [("time", "value"), *enumerate(A[k:])])
    write_rows(
        tmp_path / "index.csv", [("file", "label"), *((f"s{k}.csv", k % 2) for k in range(8))]
    )
    data = load(tmp_path)
    assert ([len(series) for series in data.samples], "".join(data.texts)) == (
        list(range(40, 32, -1)),
        "01" * 4,
    )


def test_signals_that_are_parsed_together_are_the_same_as_alone(tmp_path):
    rng = np.random.default_rng(0)
    for k in range(12):
        days = np.sort(rng.choice(DAYS, 30 + k, replace=False))
        rows = zip(days, rng.normal(size=60).round(2), rng.integers(9, size=60))
        write_rows(tmp_path / "ab"[k // 6] / f"source_{k}.csv", [("date", "x", "y"), *rows])
    data = load(tmp_path)
    assert len(data) == 12
    assert [series.tolist() for series in data.samples] == [
        values_in(tmp_path / n) for n in data.names
    ]


def test_a_test_set_has_its_channels_matched_and_a_constant_column_is_none(tmp_path):
    for k, label in enumerate("ab"):
        write_rows(
            tmp_path / "one" / label / "0.csv", [("x", "y", "activity"), *zip(A + k, B, [k] * 40)]
        )
        write_rows(tmp_path / "two" / label / "0.csv", [("y", "x"), *zip(B, A + k)])
    data = wb.load_dataset(tmp_path / "one", tmp_path / "two")
    assert data.samples.shape == (4, 40, 2)
    assert np.array_equal(data.samples[:2], data.samples[2:])
