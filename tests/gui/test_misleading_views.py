"""Each of these views once showed something other than what it claimed."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtGui import QFont, QFontMetrics

import workbench as wb
from tests.driving import (
    answer_file_dialog,
    choose,
    click,
    click_figure,
    click_tab,
    settle,
    trigger,
)
from workbench.figures.scores import NO_SCORES


@pytest.fixture
def theirs(digits):
    """Answers for the test part. Every tenth is wrong, though the pipeline reads most of those."""
    truth = digits.labels[3000:]
    wrong = np.arange(600) % 10 == 0
    sure = np.where(wrong, 0.5, 0.7) + np.random.default_rng(0).uniform(0, 0.25, 600)
    return pd.DataFrame({"prediction": (truth + wrong) % 10, "confidence": sure})


def import_answers(window, frame, path):
    frame.to_csv(path, index=False)
    trigger(window, "Import predictions")
    answer_file_dialog(window, path)


def with_chances(frame):
    others = (1 - frame["confidence"]) / 9
    columns = {
        f"p_{k}": others.where(frame["prediction"] != k, frame["confidence"]) for k in range(10)
    }
    return frame[["prediction"]].assign(**columns)


@pytest.mark.parametrize(("form", "by"), [(lambda frame: frame, "score"), (with_chances, "margin")])
def test_imported_scores_are_used(window, theirs, digits, tmp_path, form, by):
    import_answers(window, form(theirs), tmp_path / "resnet.csv")
    pane = window.inspect.evaluation
    assert window.session.evaluation.shown.title == "2. resnet"
    choose(pane.order, f"Greatest {by} first")
    surest_first = theirs[::10].sort_values("confidence", ascending=False).index
    assert pane.gallery.ids.tolist() == digits.ids[3000 + surest_first].tolist()
    click_tab(pane.tabs, "Reject")
    curve = pane.rejection.view.figures[0].figure.layers[0].points
    assert (curve[0, 1], curve[-1, 1]) == (90, 100)
    click_tab(pane.tabs, "Scores")
    assert pane.scores.view.figures[0].figure.title.startswith("Calibration")
    assert ("top 2" in pane.scores.note.text()) == (by == "margin")
    trigger(window, "Save a report")
    answer_file_dialog(window, tmp_path / "report.html")
    listing = (tmp_path / "report.html").read_text().partition("All errors")[2]
    assert listing.partition("<td>")[2].startswith(str(3000 + surest_first[0]))


def test_without_scores_the_views_say_so(window, theirs, tmp_path):
    import_answers(window, theirs[["prediction"]], tmp_path / "bare.csv")
    pane = window.inspect.evaluation
    click_tab(pane.tabs, "Reject")
    assert (pane.rejection.note.text(), pane.rejection.view.isVisible()) == (NO_SCORES, False)
    assert (pane.order.currentText(), pane.order.isEnabled()) == ("No scores to sort by", False)
    assert window.verdict.bars.bars == []
    trigger(window, "Save a report")
    answer_file_dialog(window, tmp_path / "report.html")
    assert "without scores, and are in the data set" in (tmp_path / "report.html").read_text()


def test_an_imported_error_shows_that_runs_answer(window, theirs, digits, tmp_path):
    import_answers(window, theirs, tmp_path / "resnet.csv")
    window.session.selection.select_sample(digits.ids[3000])
    settle(window)
    assert (window.verdict.answer.text(), "✗ true 7" in window.verdict.detail.text()) == ("8", True)
    assert [bar[::2] for bar in window.verdict.bars.bars] == [
        ("8", f"{theirs['confidence'][0]:.2f}")
    ]
    shown = [{*digits.texts[digits.positions_of(some.ids)]} for some in window.references.galleries]
    assert shown == [{"8"}, {"7"}]
    window.session.evaluation.show_run(window.session.bench.document.runs[0])
    settle(window)
    assert window.verdict.answer.text() == "7"


def test_a_gallerys_numbers_are_its_rows(window, tmp_path):
    window.inspect.evaluation.gallery.setFocus()
    trigger(window, "Save the view's numbers")
    answer_file_dialog(window, tmp_path / "errors.csv")
    rows = pd.read_csv(tmp_path / "errors.csv")
    assert rows["id"].tolist() == window.inspect.evaluation.gallery.ids.tolist() != []
    assert (rows["label"] != rows["predicted"]).all()
    assert {"margin", "slant"} < {*rows.columns}


def test_all_samples_and_then_run_runs(window):
    pane = window.inspect.evaluation
    choose(pane.scope, "All samples")
    assert window.session.evaluation.running
    click(pane.run)
    settle(window)
    runs = window.session.bench.document.runs
    assert [run.result.protocol.limit for run in runs] == [2000, None]
    assert window.session.evaluation.shown is runs[1]


def test_a_cell_of_the_comparison_opens_its_samples(window):
    choose(window.pipeline.preset, "template")
    click(window.inspect.evaluation.run)
    settle(window)
    window.go_to(window.compare)
    first, second = (run.result for run in window.session.bench.document.runs)
    click_figure(window.compare.matrix, 9, 4)
    settle(window)
    expected = {*first.ids[first.cell(4, 9)["index"]], *second.ids[second.cell(4, 9)["index"]]}
    assert window.compare.cell.isVisible()
    assert {*window.compare.cell.ids} == window.session.selection.ids == expected != set()
    both = first.ids[np.intersect1d(first.errors, second.errors)]
    assert window.compare.both_wrong.ids.tolist() == both.tolist() != []


def test_long_labels_are_told_apart_and_have_thumbnails(empty_window, digits):
    window = empty_window
    labels = [
        f"{'Greek' if int(text) < 5 else 'Greek_(archaic)'}/character0{text}"
        for text in digits.texts
    ]
    data = wb.Dataset.of(digits.samples, labels, test=digits.test)
    window.session.opener.use_dataset(data, wb.load_pipeline("template").spec)
    settle(window)
    pane = window.inspect.evaluation
    assert (
        len({*pane.matrix._left.names})
        == len({name for name, *_ in window.verdict.bars.bars})
        == 10
    )
    font = QFont()
    font.setPixelSize(11)
    captions = {pane.gallery._tile(place).caption for place in range(pane.gallery.count)}
    widest = max(
        QFontMetrics(font).horizontalAdvance(line) for text in captions for line in text.split("\n")
    )
    assert len(captions) == len(window.session.evaluation.result.confused)
    assert widest < pane.gallery.area_of(0).width()
    click_tab(pane.tabs, "Classes")
    model = pane.classes.grid.model()
    cells = [model.index(row, 0) for row in range(10)]
    assert len({cell.data() for cell in cells}) == 10
    pictures = {bytes(cell.data(1).toImage().constBits()) for cell in cells}
    assert len(pictures) == 10
