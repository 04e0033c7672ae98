import json

import numpy as np
import onnx
import pandas as pd
import pytest
from scipy.special import softmax

import workbench as wb
from tests.helpers import drawn, run_cli
from tests.networks import hidden, logits, narrowed, write_model
from workbench.engine.api import experiment_of
from workbench.engine.explaining.explanation import explain
from workbench.engine.explaining.subject import Subject


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "net.onnx")


@pytest.mark.parametrize(
    "made",
    [
        {},
        {"shape": (1, 28, 28, 1), "scale": "0 to 255"},
        {"shape": (7, 784), "scale": "-1 to 1", "softmax": True},
        {"shape": ("n", 28, 28), "dark": True},
        {"shape": ("n", 3, 28, 28), "scale": "-1 to 1", "dark": True},
        {"shape": ("n", "h", "w", 3), "scale": "0 to 255", "dark": True, "softmax": True},
    ],
    ids=str,
)
def test_the_layout_comes_from_the_file_and_the_scale_from_trying(digits, tmp_path, made):
    result = wb.evaluate(digits, model=write_model(tmp_path / "net.onnx", **made))
    expected = softmax(logits(digits.samples[3000:]), 1)
    assert result.readings["predicted"].tolist() == expected.argmax(1).tolist()
    assert result.readings["score"] == pytest.approx(expected.max(1), abs=1e-3)
    ink = "dark" if made.get("dark") else "light"
    assert f"{ink} ink on the scale {made.get('scale', '0 to 1')}" in " ".join(result.notes)


def test_the_scale_can_be_set(digits, model):
    result = wb.evaluate(
        digits, model, settings={"classifier.ink": "dark", "classifier.scale": "0 to 1"}
    )
    assert (
        result.readings["predicted"].tolist()
        == logits(255 - digits.samples[3000:]).argmax(1).tolist()
    )
    assert "That is few" in " ".join(result.notes)


def test_oblong_pictures_arrive_unchanged(digits, tmp_path):
    pictures = narrowed(digits.samples, 20)
    path = write_model(tmp_path / "net.onnx", ("n", 1, 28, 20), columns=20)
    data = wb.Dataset.of(pictures, digits.texts, test=digits.test)
    assert (
        wb.evaluate(data, path).readings["predicted"] == logits(pictures[3000:]).argmax(1)
    ).all()
    assert explain(experiment_of(data, path), Subject(drawn("0"), "Drawing")).predicted == "0"


def test_a_function_is_a_classifier_and_reads_a_set_without_folds(digits):
    data = digits.take(slice(500))
    result = wb.evaluate(data, model=logits)
    assert (result.count, result.held_out) == (500, "every sample")
    assert (result.readings["predicted"] == logits(data.samples).argmax(1)).all()
    with pytest.raises(wb.WorkbenchError, match="row of scores for each"):
        wb.evaluate(data, lambda pictures: np.zeros((3, 3, 3)))


def test_it_reads_a_scan(digits, model):
    page = 255 - np.hstack([drawn(label) for label in "030"])
    assert "".join(wb.read_page(page, model, train=digits).lines).replace(" ", "") == "030"


def test_an_answer_outside_the_set_is_an_error_and_not_the_next_best(digits, model):
    some = digits.take(np.isin(digits.texts, ["4", "9"]))
    data = wb.Dataset.of(some.samples, some.texts, test=some.test)
    result = wb.evaluate(data, model)
    theirs = logits(data.samples[data.test]).argmax(1).astype(str)
    assert result.accuracy == np.mean(theirs == data.texts[data.test])
    assert len(result.failures) == np.sum(~np.isin(theirs, ["4", "9"])) > 0


def test_the_order_of_the_outputs_is_measured_or_given(digits, tmp_path):
    names = [f"c{5 * k}" for k in range(10)]
    data = digits.relabelled(np.arange(3600), [names[label] for label in digits.labels])
    expected = [names[label] for label in logits(digits.samples[3000:]).argmax(1)]
    as_text = write_model(tmp_path / "text.onnx", order=np.argsort(names).tolist())
    assert wb.evaluate(data, as_text).predictions.tolist() == expected
    backward = write_model(tmp_path / "backward.onnx", order=list(range(10))[::-1])
    given = {"classifier.classes": ",".join(names[::-1])}
    assert wb.evaluate(data, backward, settings=given).predictions.tolist() == expected
    with pytest.raises(wb.WorkbenchError, match="10 outputs, but the set has 9 classes"):
        wb.evaluate(data.relabelled(np.flatnonzero(digits.labels == 0), "c5"), backward)


def test_its_evidence_is_occlusion_and_its_own_hidden_layer(digits, model):
    experiment = experiment_of(digits, model)
    position = experiment.evaluate().errors[0]
    found = explain(experiment, Subject.of(digits, position))
    picture, truth, read = digits.samples[position], digits.labels[position], int(found.predicted)
    occlusion = found.evidence[0]
    assert (occlusion.winner, occlusion.rival) == (str(read), str(truth))

    def lead(top=None, left=None):
        covered = picture.copy()
        if top is not None:
            covered[top : top + 4, left : left + 4] = 0
        return np.subtract(*logits(covered[None])[0, [read, truth]])

    losses = [lead() - lead(top, left) for top in (12, 14) for left in (12, 14)]
    assert occlusion.losses[14, 14] == pytest.approx(np.mean(losses), abs=1e-3) != 0
    for neighbours, label in zip(found.neighbours, (read, truth)):
        members = np.flatnonzero(digits.labels[:3000] == label)
        gaps = np.linalg.norm(hidden(digits.samples[members]) - hidden(picture[None]), axis=1)
        assert neighbours.indices.tolist() == members[gaps.argsort()[:6]].tolist()


def test_a_changed_missing_or_broken_file_gets_a_message(digits, model):
    pipeline = wb.load_pipeline(model)
    write_model(model, softmax=True)
    with pytest.raises(wb.WorkbenchError, match="has changed since it was chosen"):
        wb.evaluate(digits, pipeline)
    model.write_bytes(b"not a model")
    with pytest.raises(wb.WorkbenchError, match="no ONNX model"):
        wb.evaluate(digits, model)
    model.unlink()
    with pytest.raises(wb.WorkbenchError, match="no model at"):
        wb.evaluate(digits, pipeline)


def test_weights_in_a_file_of_their_own(digits, model):
    before = wb.evaluate(digits, model)
    onnx.save(onnx.load(model), model, save_as_external_data=True, location="net.onnx.data")
    experiment = experiment_of(digits, model)
    assert experiment.evaluate().predictions.tolist() == before.predictions.tolist()
    assert explain(experiment, Subject.of(digits, 3000)).neighbours[0].standing == "hidden layer"


@pytest.mark.slow
def test_the_published_network_agrees_with_onnxruntime(public, mnist, tmp_path):
    import onnxruntime

    path = public / "onnx/mnist-8.onnx"
    writers = public / "mnist-writers/writers.csv.gz"
    options = ["--columns", writers, "--by", "writer", "--table", tmp_path / "rows.csv", "--json"]
    report = json.loads(run_cli("evaluate", "mnist", "--model", path, *options).stdout)
    session = onnxruntime.InferenceSession(path)
    inputs = (mnist.samples[60_000:, None, None] / 255).astype(np.float32)
    theirs = [session.run(None, {"Input3": one})[0].argmax() for one in inputs]
    assert pd.read_csv(tmp_path / "rows.csv")["predicted"].tolist() == theirs
    assert report["by"][0]["accuracy"] < 0.9 < report["accuracy"]


@pytest.mark.parametrize("regularisation", [1, 0.05])
def test_a_model_is_not_given_the_scale_that_makes_it_surest(digits, regularisation):
    from sklearn.linear_model import LogisticRegression

    few = digits.take(slice(2500, None))
    pixels = few.samples.reshape(len(few), -1) / 255
    fitted = LogisticRegression(C=regularisation, max_iter=200).fit(pixels[:500], few.labels[:500])
    result = wb.evaluate(few, model=lambda ink: fitted.predict_proba(ink.reshape(len(ink), -1)))
    assert result.readings["predicted"].tolist() == fitted.predict(pixels[500:]).tolist()
    with pytest.raises(wb.WorkbenchError, match="predict_proba"):
        wb.evaluate(few, model=fitted)


def test_a_margin_is_the_same_live_and_imported(digits, model):
    live = wb.evaluate(digits, model=model)
    imported = wb.evaluate(digits, predictions=softmax(logits(digits.samples[3000:]), 1))
    assert imported.readings["margin"] == pytest.approx(live.readings["margin"], abs=1e-3)
