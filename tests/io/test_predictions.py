"""Another model's answers are scored as they are, or refused."""

import json

import numpy as np
import polars as pl
import pytest

import workbench as wb
from tests.helpers import run_cli
from tests.io.writing import write_rows
from workbench.io.datasets.sides.embeddings import read_embeddings

TRUTH = np.array(["1", "10", "2"] * 4)
ANSWERS = np.array(["2", "1", "1", *TRUTH[3:]])  # three of twelve are wrong
AS_TEXT = ["1", "10", "2"]
SCORES = (ANSWERS[:, None] == AS_TEXT) * 0.7 + 0.1


@pytest.fixture
def data(few):
    return wb.Dataset.of(
        few.samples, TRUTH, names=[f"{label}/{k}.png" for k, label in enumerate(TRUTH)]
    )


def scored(data, tmp_path, rows, **options):
    return wb.evaluate(data, predictions=write_rows(tmp_path / "p.csv", rows), **options)


@pytest.mark.parametrize(
    "name", ["predicted_label", "y_hat", "preds", "output", "Prediction", "resnet"]
)
def test_the_column_beside_the_label_is_the_prediction(data, tmp_path, name):
    result = scored(data, tmp_path, [("label", name), *zip(TRUTH, ANSWERS)])
    assert (result.accuracy, result.errors.tolist()) == (0.75, [0, 1, 2])


def test_a_label_that_disagrees_with_the_sets_is_reported(data, tmp_path):
    result = scored(data, tmp_path, [("label", "pred"), *zip([*TRUTH[:-1], "1"], ANSWERS)])
    assert result.accuracy == 0.75
    assert "disagrees with the set's labels in 1 of 12 rows, first in line 13" in result.notes[0]


@pytest.mark.parametrize("form", ["{}", "p_{}", "prob({})"])
def test_scores_are_matched_by_name(data, tmp_path, form):
    rows = [[label, *scores] for label, scores in zip(TRUTH, SCORES.tolist())]
    result = scored(data, tmp_path, [["label", *map(form.format, AS_TEXT)], *rows])
    assert (result.accuracy, result.readings["score"].min()) == (0.75, pytest.approx(0.8))
    frame = pl.DataFrame(SCORES, list(map(form.format, AS_TEXT)))
    assert wb.evaluate(data, predictions=frame).accuracy == 0.75


def test_scores_under_a_header_of_numbers_alone(data, tmp_path):
    assert scored(data, tmp_path, [AS_TEXT, *SCORES.tolist()]).accuracy == 0.75


@pytest.mark.parametrize("header", [None, [], [[0, 1, 2]], [["p_0", "p_1", "p_2"]]])
def test_an_order_of_scores_that_cannot_be_told_is_asked_for(data, tmp_path, header):
    source = (
        SCORES if header is None else write_rows(tmp_path / "p.csv", [*header, *SCORES.tolist()])
    )
    with pytest.raises(wb.WorkbenchError, match="--class-order natural or text"):
        wb.evaluate(data, predictions=source)
    for order in ("text", "1,10,2", np.array(AS_TEXT)):
        assert wb.evaluate(data, predictions=source, class_order=order).accuracy == 0.75


def test_the_window_is_not_shown_scores_in_a_guessed_order(data):
    with pytest.raises(wb.WorkbenchError, match="have no names"):
        wb.show(data.samples, TRUTH, SCORES)


def test_rows_keyed_by_file_may_be_some_of_the_set(data, tmp_path):
    rows = [(f"C:\\data\\{name}", answer) for name, answer in zip(data.names, ANSWERS)]
    result = scored(data, tmp_path, [("path", "class"), *rows[:1:-1]])
    assert (result.count, result.errors.tolist()) == (10, [2])
    assert "2 samples with no prediction" in result.notes[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("label", "pred"), *zip(np.roll(TRUTH, 1), ANSWERS)], "in another order"),
        ([("label", "a", "b"), *zip(TRUTH, ANSWERS, ANSWERS)], "which of the columns a, b"),
        ([("pred", "output"), *zip(ANSWERS, ANSWERS)], "could each be the predictions"),
        ([("label", "answer_text"), *zip(TRUTH, "abc" * 4)], "same as the set's labels"),
        ([("y_true",), *zip(TRUTH)], "has the predictions"),
        ([("pred",), *zip(ANSWERS[1:])], "11 predictions, but data has 12"),
        ([("pred",), *zip("abc" * 4)], "no prediction"),
        (
            [("file", "pred"), ("1/0.png", 1), ("10/1.png", 1), ("x.png", 1)],
            "no one sample called 'x.png'",
        ),
    ],
)
def test_doubtful_predictions_name_the_cause(data, tmp_path, rows, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        scored(data, tmp_path, rows)


def test_from_the_command_line_for_the_test_part(data, tmp_path):
    wb.save_dataset(data.with_column("test", np.arange(12) < 6), tmp_path / "set.npz")
    write_rows(tmp_path / "p.csv", [("ImageId", "Label"), *enumerate(ANSWERS[:6], 1)])
    words = ["evaluate", "set.npz", "--predictions", "p.csv"]
    result = json.loads(run_cli(*words, "--json", "--report", "r.html", cwd=tmp_path).stdout)
    assert (result["accuracy"], result["count"], result["pipeline"]) == (0.5, 6, None)
    assert "no pipeline, folds or limits" in run_cli(*words, "--folds", 3, cwd=tmp_path).stderr


ORDER = np.random.default_rng(0).permutation(12)


@pytest.mark.parametrize("key", ["", "idx", "sample_id", "rowIndex"])
def test_rows_in_another_order_go_by_their_key(few, tmp_path, key):
    data = wb.Dataset.of(few.samples, TRUTH)
    assert scored(data, tmp_path, [(key, "pred"), *zip(ORDER, ANSWERS[ORDER])]).accuracy == 0.75


def test_a_key_that_the_set_has_too_is_no_position(few, tmp_path):
    data = wb.Dataset.of(few.samples, TRUTH, columns={"index": ORDER})
    assert scored(data, tmp_path, [("", "pred"), *zip(ORDER, ANSWERS)]).accuracy == 0.75
    assert scored(data, tmp_path, [("", 0), *enumerate(ANSWERS)]).accuracy == 0.75


def test_kaggles_numbers_count_the_samples_even_where_files_are_numbered(few, tmp_path):
    data = wb.Dataset.of(few.samples, TRUTH, names=[f"{k + 1}.png" for k in ORDER])
    assert (
        scored(data, tmp_path, [("ImageId", "prediction"), *enumerate(ANSWERS, 1)]).accuracy == 0.75
    )


def test_lists_of_scores_beside_the_truth(data, tmp_path):
    pl.DataFrame({"label": TRUTH, "logits": SCORES.tolist()}).write_parquet(tmp_path / "p.parquet")
    assert (
        wb.evaluate(data, predictions=tmp_path / "p.parquet", class_order="text").accuracy == 0.75
    )


def test_two_classes_with_no_header_and_classes_counted_from_1(few, tmp_path):
    truth = np.arange(12) % 2
    data = wb.Dataset.of(few.samples, truth)
    assert scored(data, tmp_path, zip(truth, [1, 0, 1, *truth[3:]])).accuracy == 0.75
    with pytest.raises(wb.WorkbenchError, match="same as the set's labels"):
        scored(data, tmp_path, zip(truth, truth * 0.8 + 0.1))
    with pytest.raises(wb.WorkbenchError, match="counted from 1, and the set's from 0"):
        scored(data, tmp_path, zip(truth + 1))


def _two_classes():
    pictures = np.random.default_rng(0).integers(0, 255, (4, 8, 8), np.uint8)
    return wb.Dataset.of(pictures, ["cat", "dog", "cat", "dog"], names=[f"{k}.png" for k in "abcd"])


@pytest.mark.parametrize(
    ("text", "scores", "note"),
    [
        ("pred,conf\ncat,.9\ndog,.6\ndog,.7\ndog,.8\n", [0.9, 0.6, 0.7, 0.8], ""),
        ("pred,prob\ncat,.1\ndog,.6\ndog,.7\ndog,.8\n", [0.9, 0.6, 0.7, 0.8], ""),
        (
            "pred,p_cat,p_dog\ncat,.9,.1\ndog,.5,.5\ndog,.3,.7\ndog,.2,.8\n",
            [0.9, 0.5, 0.7, 0.8],
            "",
        ),
        (
            "pred,p_cat,p_dog\ncat,.9,.1\ndog,.6,.4\ndog,.3,.7\ndog,.2,.8\n",
            [0.9, 0.4, 0.7, 0.8],
            "highest",
        ),
        ("pred,conf\ncat,.9\ndog,\ndog,.7\ndog,.8\n", [np.nan] * 4, "missing"),
        (
            "pred,prob,score\ncat,.9,1\ndog,.6,2\ndog,.7,3\ndog,.8,4\n",
            [np.nan] * 4,
            "could each be",
        ),
    ],
)
def test_confidences_are_kept_or_the_reason_is_given(tmp_path, text, scores, note):
    (tmp_path / "mine.csv").write_text(text)
    result = wb.evaluate(_two_classes(), predictions=tmp_path / "mine.csv")
    assert (result.name, result.predictions.tolist()) == ("mine", ["cat", "dog", "dog", "dog"])
    assert result.readings["score"] == pytest.approx(scores, nan_ok=True)
    assert note in " ".join(result.notes)


@pytest.mark.parametrize(
    "text",
    [
        "1,2\n3,4\n5,6\n7,8\n",
        "file,label,x,y\nd.png,dog,7,8\na.png,cat,1,2\nb.png,dog,3,4\nc.png,cat,5,6\n",
        ",0,1\n0,1,2\n1,3,4\n2,5,6\n3,7,8\n",
        "id,e0,e1\n0,1,2\n1,3,4\n2,5,6\n3,7,8\n",
        'id,vector\n0,"[1, 2]"\n1,"[3, 4]"\n2,"[5, 6]"\n3,"[7, 8]"\n',
    ],
)
def test_embeddings_from_tables(tmp_path, text):
    (tmp_path / "vectors.csv").write_text(text)
    found = read_embeddings(tmp_path / "vectors.csv", _two_classes())
    assert found.vectors.tolist() == [[1, 2], [3, 4], [5, 6], [7, 8]]


def test_embeddings_of_another_set_are_refused(tmp_path):
    np.save(tmp_path / "vectors.npy", np.ones((5, 3)))
    with pytest.raises(wb.WorkbenchError, match="5 vectors, but data has 4"):
        read_embeddings(tmp_path / "vectors.npy", _two_classes())
