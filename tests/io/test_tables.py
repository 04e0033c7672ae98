"""Tables with a sample a row, as text, workbooks and Parquet files."""

import io
import json

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from PIL import Image

import workbench as wb
from tests.io.writing import choices_for, load, pixel_rows, same, write_pictures, write_rows
from workbench.core import limits

PIXELS = [f"pixel{k}" for k in range(784)]


def labelled_rows(data):
    return [[label, *row] for label, row in zip(data.texts.tolist(), pixel_rows(data))]


@pytest.mark.parametrize("label_last", [False, True])
@pytest.mark.parametrize("index", [range(12), [5, 70, 3, 8, 1, 0, 9, 11, 30, 2, 4, 6]])
def test_the_index_of_pandas_is_no_label(tmp_path, few, label_last, index):
    rows = [[*row[1:], row[0]] if label_last else row for row in labelled_rows(few)]
    assert same(
        load(write_rows(tmp_path / "t.csv", [[k, *row] for k, row in zip(index, rows)])), few
    )


def test_the_counted_header_of_pandas(tmp_path, few):
    rows = [[k, *row] for k, row in enumerate(labelled_rows(few))]
    assert same(load(write_rows(tmp_path / "t.csv", [["", *range(785)], *rows])), few)


def test_a_total_is_no_sample_but_a_class_of_that_name_is(tmp_path, few):
    rows = [["label", *PIXELS], *labelled_rows(few)]
    total = np.sum(pixel_rows(few), 0).tolist()
    data = load(write_rows(tmp_path / "t.csv", [*rows, ["Total", *total]]))
    assert same(data, few)
    assert "the total in line 14 passed over" in data.notes[-1]
    assert (
        load(write_rows(tmp_path / "t.csv", [*rows, ["Total", *rows[1][1:]]])).label(12) == "Total"
    )


@pytest.mark.parametrize("name", [None, "label_{}", "{}", "pixel{}"])
def test_pixels_followed_by_one_hot_columns(tmp_path, few, name):
    marks = np.eye(10, dtype=int)[few.texts.astype(int)].tolist()
    rows = [[*row, *mark] for row, mark in zip(pixel_rows(few), marks)]
    if name:
        first = 784 if name.startswith("pixel") else 0
        rows.insert(0, [*PIXELS, *(name.format(first + k) for k in range(10))])
    assert same(load(write_rows(tmp_path / "t.csv", rows)), few)


@pytest.mark.parametrize("header", [[], [["label"]]])
def test_labels_in_a_table_of_their_own(tmp_path, few, header):
    write_rows(tmp_path / "csvTrainImages 12 x 784.csv", pixel_rows(few))
    write_rows(tmp_path / "csvTrainLabel 12 x 1.csv", [*header, *zip(few.texts)])
    assert same(load(tmp_path), few)
    assert same(load(tmp_path / "csvTrainImages 12 x 784.csv"), few)


def test_other_columns_stay_with_their_samples(tmp_path, few):
    rows = [[f"w{k}", k / 4, f"00{k}", *row] for k, row in enumerate(labelled_rows(few))]
    data = load(
        write_rows(tmp_path / "t.csv", [["writer", "slant", "test", "label", *PIXELS], *rows])
    )
    assert same(data, few)
    assert [data.columns[name][2] for name in ("writer", "slant", "test′")] == ["w2", 0.5, "002"]
    assert not data.test.any()
    assert load(tmp_path / "t.csv", label_column="Writer").columns["label"][0] == 5


def test_two_columns_that_could_be_the_labels_are_offered(tmp_path, few):
    rows = [[k % 2, *row] for k, row in enumerate(labelled_rows(few))]
    choices = choices_for(write_rows(tmp_path / "t.csv", [["class", "digit", *PIXELS], *rows]))
    assert [choice.changes["label_column"] for choice in choices] == ["class", "digit"]


def test_digits_and_letters_as_labels_with_no_header(tmp_path, few):
    rows = [[label, *row] for label, row in zip("y123456789AB", pixel_rows(few))]
    assert "".join(load(write_rows(tmp_path / "t.csv", rows)).texts) == "y123456789AB"


def test_a_class_in_another_spelling_is_pointed_out(tmp_path):
    rows = [
        ["label", "a", "b"],
        *([label, 1, 2] for label in ("one", "one", "One.", "é", "e\u0301")),
    ]
    data = load(write_rows(tmp_path / "t.csv", rows))
    assert data.classes == ("One.", "one", "é")
    assert data.notes[0] == "'One.' (1) and 'one' (2) are kept as two classes."


def test_runs_of_columns_are_channels(tmp_path):
    header = [f"{axis}{k}" for k in range(8) for axis in "xy"]
    data = load(write_rows(tmp_path / "t.csv", [[*header, "class"], [*range(16), "a"]]))
    assert data.samples[0].tolist() == np.arange(16).reshape(8, 2).tolist()


def test_a_row_for_each_step_of_several_series(tmp_path):
    rows = [
        (name, t, t * slope, "up" if slope > 0 else "down")
        for name, slope in (("a", 2), ("b", -1))
        for t in range(4)
    ]
    data = load(write_rows(tmp_path / "t.csv", [("id", "time", "value", "label"), *rows[:-1]]))
    assert [series.ravel().tolist() for series in data.samples] == [[0, 2, 4, 6], [0, -1, -2]]
    assert (data.texts.tolist(), data.names.tolist()) == (["up", "down"], ["a", "b"])


def test_excels_utf16_text(tmp_path, few):
    rows = [["label", *PIXELS], *labelled_rows(few)]
    assert same(load(write_rows(tmp_path / "t.txt", rows, "\t", "utf-16")), few)


def test_an_old_code_page_is_never_guessed(tmp_path):
    with pytest.raises(wb.WorkbenchError, match="line 2 is not UTF-8"):
        wb.load_dataset(
            write_rows(tmp_path / "t.csv", [["label", "a"], ["é", 1]], encoding="cp1252")
        )


def write_workbook(path, sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def test_workbooks(tmp_path, few):
    header, rows = ["label", *PIXELS], labelled_rows(few)
    notes = [["Digits"], ["from the first study"]]
    assert same(
        load(write_workbook(tmp_path / "a.xlsx", {"Notes": notes, "Data": [header, *rows]})), few
    )
    parts = {"test": [header, *rows[9:]], "train": [header, *rows[:9]]}
    data = load(write_workbook(tmp_path / "b.xlsx", parts))
    assert (same(data, few), data.test.sum()) == (True, 3)
    choices = choices_for(write_workbook(tmp_path / "c.xlsx", {"2023": rows[:9], "2024": rows[9:]}))
    assert [len(load(tmp_path / "c.xlsx", **choice.changes)) for choice in choices] == [9, 3, 12]


def test_one_stray_cell_far_away_is_refused_before_the_sheet_is_read(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, 1)
        sheet.write(1_000_000, 16_000, 1)
    with pytest.raises(wb.WorkbenchError, match="cells is past the limit"):
        wb.load_dataset(tmp_path / "a.xlsx")


def test_parquet_as_hugging_face_stores_it(tmp_path, few):
    def cell(ink):
        stream = io.BytesIO()
        Image.fromarray(ink).save(stream, "PNG")
        return {"bytes": stream.getvalue(), "path": None}

    names = list("abcdefghij")
    about = {"info": {"features": {"image": {"_type": "Image"}, "label": {"names": names}}}}
    frame = pl.DataFrame({"image": list(map(cell, few.samples)), "label": few.texts.astype(int)})
    shards = {
        "train-00000-of-00002": frame[:5],
        "train-00001-of-00002": frame[5:9],
        "test-00000-of-00001": frame[9:],
    }
    (tmp_path / "data").mkdir()
    for name, shard in shards.items():
        shard.write_parquet(
            tmp_path / "data" / f"{name}.parquet", metadata={"huggingface": json.dumps(about)}
        )
    data = load(tmp_path)
    assert data.texts.tolist() == [names[int(text)] for text in few.texts]
    assert (np.abs(data.samples.astype(int) - few.samples).max() <= 1, data.test.sum()) == (True, 3)


def test_parquet_of_columns_or_of_lists(tmp_path, few, monkeypatch):
    wide = pl.DataFrame(pixel_rows(few), PIXELS, orient="row").with_columns(label=few.texts)
    wide.write_parquet(tmp_path / "a.parquet")
    assert same(load(tmp_path / "a.parquet"), few)
    pl.DataFrame({"signal": [[1.0, 2, 3], [4.0, 5]], "class": ["a", "b"]}).write_parquet(
        tmp_path / "b.parquet"
    )
    assert [len(series) for series in load(tmp_path / "b.parquet").samples] == [3, 2]
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 5000)
    with pytest.raises(wb.WorkbenchError, match="past the limit"):
        wb.load_dataset(tmp_path / "a.parquet")


WALKS = np.random.default_rng(0).normal(size=(20, 30)).round(3)
KINDS = [str(k % 3) for k in range(20)]


def is_the_walks(data):
    return data.texts.tolist() == KINDS and np.array_equal(data.samples[:, :, 0], WALKS)


@pytest.mark.parametrize(
    "header",
    [
        ["label", *(k / 2 for k in range(30))],
        ["label", *(f"X{k / 2:g}" for k in range(30))],
        ["label", *range(-40, 80, 4)],
        ["species", *(400 + 2.5 * k for k in range(30))],
        [0, *range(30)],
    ],
)
def test_columns_headed_by_times_wavelengths_or_counts(tmp_path, header):
    rows = [[kind, *walk] for kind, walk in zip(KINDS, WALKS)]
    assert is_the_walks(load(write_rows(tmp_path / "t.csv", [header, *rows])))


def test_an_index_before_the_labels_of_series(tmp_path):
    rows = [[k, kind, *walk] for k, (kind, walk) in enumerate(zip(KINDS, WALKS))]
    assert is_the_walks(load(write_rows(tmp_path / "t.csv", rows)))


def test_two_columns_of_whole_numbers_beside_series_are_asked_about(tmp_path):
    rows = [[k // 4, kind, *walk] for k, (kind, walk) in enumerate(zip(KINDS, WALKS))]
    _, second = choices_for(write_rows(tmp_path / "t.csv", rows))
    assert is_the_walks(load(tmp_path / "t.csv", **second.changes))


def test_a_first_column_that_counts_up_may_be_an_index_or_the_labels(tmp_path):
    choices = choices_for(write_rows(tmp_path / "t.csv", [[k, *w] for k, w in enumerate(WALKS)]))
    found = [load(tmp_path / "t.csv", **choice.changes) for choice in choices]
    assert [(len(data.classes), data.samples.shape[1]) for data in found] == [(0, 30), (20, 30)]


def test_padding_and_a_label_of_1_are_not_one_hot(tmp_path):
    data = load(write_rows(tmp_path / "t.csv", [[*walk[:25], 0, 0, 1] for walk in WALKS]))
    assert (data.samples.shape, data.classes) == ((20, 27, 1), ("1",))


def test_pixels_in_one_cell(tmp_path, few):
    usage = ["Training"] * 9 + ["PublicTest", "PrivateTest", "PrivateTest"]
    cells = [" ".join(map(str, row)) for row in pixel_rows(few)]
    data = load(
        write_rows(
            tmp_path / "t.csv", [("emotion", "pixels", "Usage"), *zip(few.texts, cells, usage)]
        )
    )
    assert (same(data, few), data.test.sum()) == (True, 3)


def test_a_grid_of_names_has_channels_and_a_time_that_restarts_has_series(tmp_path):
    header = [f"ch{channel}_t{step}" for step in range(15) for channel in (1, 2)]
    rows = [[kind, *walk] for kind, walk in zip(KINDS, WALKS)]
    data = load(write_rows(tmp_path / "t.csv", [["label", *header], *rows]))
    assert np.array_equal(data.samples, WALKS.reshape(20, 15, 2))
    steps = [(k, t, WALKS[k, t], KINDS[k]) for k in range(20) for t in range(30)]
    assert is_the_walks(
        load(write_rows(tmp_path / "t.csv", [("trial", "time", "volts", "label"), *steps]))
    )


SHUFFLED = np.random.default_rng(1).permutation(20)


@pytest.mark.parametrize(
    ("key", "ids", "order"),
    [
        ("", SHUFFLED, np.arange(20)),
        ("", SHUFFLED * 3, np.arange(20)),
        ("sample_id", SHUFFLED, SHUFFLED[::-1]),
        ("record", SHUFFLED * 7, SHUFFLED[::-1]),
        ("rowKey", np.char.add("s", SHUFFLED.astype(str)), SHUFFLED),
    ],
)
def test_two_tables_are_joined_by_the_key_that_they_share(tmp_path, key, ids, order):
    header = [key, *(f"t{k}" for k in range(30))]
    write_rows(tmp_path / "X.csv", [header, *([name, *walk] for name, walk in zip(ids, WALKS))])
    write_rows(tmp_path / "y.csv", [(key, "label"), *((ids[k], KINDS[k]) for k in order)])
    assert is_the_walks(load(tmp_path))


def test_a_shuffled_index_that_only_the_labels_have_is_asked_about(tmp_path):
    write_rows(tmp_path / "X.csv", WALKS)
    write_rows(tmp_path / "y.csv", [("", "label"), *zip(SHUFFLED, KINDS)])
    with pytest.raises(wb.WorkbenchError, match="could be in the samples' order, or in that of"):
        wb.load_dataset(tmp_path)


def test_predictions_or_plots_beside_a_table_change_nothing(tmp_path, few):
    write_rows(tmp_path / "train.csv", labelled_rows(few))
    write_rows(tmp_path / "predicted_labels.csv", zip("0" * 12))
    write_pictures(tmp_path, [f"plots/{k}.png" for k in range(8)], few)
    assert same(load(tmp_path), few)
    assert same(load(tmp_path / "train.csv"), few)
    relabelled = load(tmp_path / "train.csv", labels=tmp_path / "predicted_labels.csv")
    assert (relabelled.classes, relabelled.samples.shape) == (("0",), (12, 28, 28))


def test_rows_that_all_count_up_have_no_header(tmp_path):
    rows = [["ab"[k % 2], *range(k, k + 70)] for k in range(4)]
    assert len(load(write_rows(tmp_path / "t.csv", rows))) == 4


def test_series_that_all_start_at_0_keep_that_point_beside_their_labels(tmp_path):
    write_rows(tmp_path / "X.csv", [[0, *walk] for walk in WALKS])
    write_rows(tmp_path / "y.csv", zip(KINDS))
    data = load(tmp_path)
    assert (data.samples.shape, data.texts.tolist()) == ((20, 31, 1), KINDS)


def test_a_column_of_boxes_beside_the_values_is_not_the_samples(tmp_path):
    columns = {f"v{k}": WALKS[:, k] for k in range(30)}
    frame = pl.DataFrame({"label": KINDS, "box": [[1, 2, 3, 4]] * 20, **columns})
    frame.write_parquet(tmp_path / "t.parquet")
    data = load(tmp_path / "t.parquet")
    assert (is_the_walks(data), data.columns["box"][0]) == (True, "[1, 2, 3, 4]")


@pytest.mark.parametrize("label", ["", "sum"])
def test_a_total_without_the_word_is_no_sample(tmp_path, few, label):
    label = label and few.texts.astype(int).sum()
    rows = [["label", *PIXELS], *labelled_rows(few), [label, *np.sum(pixel_rows(few), 0)]]
    assert same(load(write_rows(tmp_path / "t.csv", rows)), few)


def test_what_pandas_writes_for_dummies_flags_and_text_labels(tmp_path, few):
    marks = np.eye(10, dtype=bool)[few.texts.astype(int)].tolist()
    rows = [[*row, *mark, k > 8] for k, (row, mark) in enumerate(zip(pixel_rows(few), marks))]
    header = [*PIXELS, *(f"label_{k}" for k in range(10)), "is_test"]
    data = load(write_rows(tmp_path / "split.csv", [header, *rows]))
    assert (same(data, few), data.test.sum()) == (True, 3)
    rows = [["ab"[k % 2], *row] for k, row in enumerate(pixel_rows(few))]
    data = load(write_rows(tmp_path / "t.csv", [range(785), *rows]))
    assert (data.classes, data.samples.shape) == (("a", "b"), (12, 28, 28))


def test_a_shuffled_count_under_any_head_numbers_the_samples(tmp_path):
    np.save(tmp_path / "X.npy", WALKS)
    write_rows(tmp_path / "y.csv", [("item", "label"), *((k + 1, KINDS[k]) for k in SHUFFLED)])
    assert is_the_walks(load(tmp_path))


def test_a_file_for_each_class_keeps_its_own_label_out_of_the_values(tmp_path):
    for k, name in enumerate(("calm", "fast")):
        write_rows(tmp_path / f"{name}.csv", [[*walk, k] for walk in WALKS])
    data = load(tmp_path, pattern="{label}.csv")
    assert (data.classes, data.samples.shape) == (("calm", "fast"), (40, 30, 1))


def test_na_among_numbers_is_no_label_but_among_syllables_it_is(tmp_path):
    for labels, classes in (
        (["1", "NA", "2"], ("1", "2")),
        (["KA", "NA", "MA"], ("KA", "MA", "NA")),
    ):
        rows = [["label", "a", "b"], *([label, 1, 2] for label in labels)]
        assert load(write_rows(tmp_path / "t.csv", rows)).classes == classes
