import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import workbench as wb
from tests.driving import (
    CONTROL,
    answer_file_dialog,
    click,
    click_figure,
    click_tab,
    draw,
    figure,
    press,
    save_as,
    settle,
    trigger,
)
from tests.helpers import STROKES


@pytest.fixture
def diagnosed(empty_window, digits):
    window = empty_window
    window.session.opener.use_dataset(digits.take(slice(2400, 3150)), wb.load_pipeline("knn").spec)
    settle(window)
    click_tab(window.inspect.tabs, "Causes")
    settle(window)
    return window


def click_row(window, table, row):
    point = QPoint(20, table.grid.rowViewportPosition(row) + 5)
    QTest.qWait(20)
    assert window.childAt(table.grid.viewport().mapTo(window, point)) is table.grid.viewport()
    click(table.grid.viewport(), point)
    settle(window)


def test_an_error_has_its_cause_above_both_classes_on_one_scale(window):
    press(window, Qt.Key.Key_N)
    evidence = window.evidence
    explanation = window.session.selection.explanation
    assert evidence.cause.sentence.text() == window.session.examining.verdict.findings[0].cause.text
    titles = [view.figure.title for view in evidence.view.figures]
    assert titles[0].startswith(f"Predicted {explanation.predicted}")
    assert titles[1].startswith(f"True {explanation.subject.label}")
    costs = [view.figure for view in evidence.view.figures if view.figure.title == "Its cost"]
    assert costs[0].bar == costs[1].bar and costs[1].legend
    press(window, Qt.Key.Key_W)
    assert evidence.page.title == "Cause" and figure(evidence, "As it is")
    press(window, Qt.Key.Key_N)
    assert evidence.page.title == "Both classes"


def test_a_vote_is_a_picture_that_can_be_compared_with(window):
    click_tab(window.evidence.tabs, "Votes")
    click_figure(figure(window.evidence, "The voters"), 1.7, 0.5)
    settle(window)
    votes = next(
        one for one in window.session.selection.explanation.evidence if one.title == "Votes"
    )
    assert window.session.selection.reference.title == f"#{votes.samples[1]}"


def test_a_drawing_says_how_close_it_was_and_a_nudged_one_says_nothing(window):
    draw(window.draw.pad, STROKES["7"])
    settle(window)
    assert "7 costs" in window.evidence.cause.sentence.text()
    window.evidence.setFocus()
    press(window, Qt.Key.Key_Right)
    assert not window.evidence.cause.isVisible()


def test_a_count_selects_its_samples_and_the_cause_is_a_column(diagnosed):
    window = diagnosed
    diagnosis = window.session.diagnosing.diagnosis
    kinds = list(diagnosis.counts)
    click_row(window, window.diagnosis.counts, 1)
    assert window.session.selection.ids == set(diagnosis.ids[diagnosis.positions_of(kinds[1])])
    assert window.session.examining.verdict.findings[0].cause.kind == kinds[1]
    press(window, Qt.Key.Key_2, CONTROL)
    click_tab(window.data.findings.tabs, "Causes")
    click_row(window, window.diagnosis.counts, 0)
    assert window.session.browsing.listing.rows.tolist() == diagnosis.positions_of(kinds[0])
    assert not window.isWindowModified()
    press(window, Qt.Key.Key_1, CONTROL)
    assert window.diagnosis.isVisible()


def test_a_fix_is_tried_applied_undone_saved_and_reported(diagnosed, tmp_path):
    window = diagnosed
    bench = window.session.bench
    before = bench.spec
    click(window.diagnosis.try_fixes)
    settle(window)
    diagnosis = window.session.diagnosing.diagnosis
    trigger(window, "Save a report")
    answer_file_dialog(window, tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text()
    assert diagnosis.fixes[0].title in report and diagnosis.errors[0].causes[0].text in report
    click(window.diagnosis.apply)
    settle(window)
    assert window.session.evaluation.result.spec == before.changed(diagnosis.fixes[0].settings)
    bench.change({"normalise.size": 20})
    press(window, Qt.Key.Key_Z, CONTROL)
    assert bench.spec == before
    save_as(window, tmp_path / "causes")
    window.session.opener.open([bench.history.path])
    settle(window)
    kept = bench.document.diagnoses[0]
    assert kept is not diagnosis and (kept.errors, kept.fixes) == (
        diagnosis.errors,
        diagnosis.fixes,
    )


def test_esc_stops_the_fixes_and_a_stale_run_gets_none(diagnosed):
    window = diagnosed
    click(window.diagnosis.try_fixes)
    assert window.diagnosis.try_fixes.text() == "Stop"
    press(window, Qt.Key.Key_Escape)
    assert window.diagnosis.try_fixes.text() == "Try fixes"
    window.session.bench.change({"classifier.neighbours": 1})
    assert not window.diagnosis.try_fixes.isEnabled()
    assert "changed since" in window.diagnosis.summary.text()
