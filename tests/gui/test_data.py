import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import workbench as wb
from tests.driving import (
    CONTROL,
    answer_file_dialog,
    choose,
    click,
    click_figure,
    click_tab,
    click_tile,
    drag,
    draw,
    press,
    save_as,
    settle,
    shown,
    trigger,
    type_into,
)
from tests.helpers import STROKES
from tests.networks import logits, write_model
from workbench.gui.dialogs import FormDialog
from workbench.gui.notes import NotesDialog
from workbench.testing import example_dataset


@pytest.fixture
def data(digits):
    return digits.with_column("writer", np.arange(3600) % 9)


@pytest.fixture
def window(empty_window, data):
    """On a run that misreads writer 4 half of the time."""
    window = empty_window
    wrong = np.random.default_rng(0).random(600) < np.where(
        data.columns["writer"][3000:] == 4, 0.5, 0.03
    )
    window.session.opener.use_dataset(data, wb.load_pipeline("template").spec)
    window.session.evaluation.take_result(
        wb.evaluate(data, predictions=(data.labels[3000:] + wrong) % 10)
    )
    press(window, Qt.Key.Key_2, CONTROL)
    return window


def positions(window):
    return window.session.bench.dataset.positions_of(window.data.browser.gallery.ids)


def filter_by(window, condition):
    type_into(window.data.browser.filter.condition, condition)
    settle(window)


def bar_of(facets, column, bar):
    number = [counts.facet.bins.name for counts in facets.counts].index(column)
    return facets.area_of(number, bar).center().toPoint()


def click_row(view, row):
    click(view.grid.viewport(), view.grid.visualRect(view.grid.model().index(row, 0)).center())
    settle(view.window())


def test_it_opens_on_the_errors(window):
    errors = window.session.evaluation.result.errors
    assert positions(window)[: len(errors)].tolist() == errors.tolist()
    assert len(positions(window)) == 3600


def test_clicks_make_a_condition_and_select(window, data):
    browser = window.data.browser
    for label in (4, 9, 1, 1):
        click(browser.facets, bar_of(browser.facets, "label", label))
        settle(window)
    assert browser.filter.condition.text() == "label IN ('4', '9')"
    drag(browser.facets, [bar_of(browser.facets, "writer", bar) for bar in (2, 3, 4)])
    settle(window)
    wanted = np.isin(data.labels, (4, 9)) & np.isin(data.columns["writer"], (2, 3, 4))
    assert sorted(positions(window)) == np.flatnonzero(wanted).tolist()
    assert window.session.selection.ids == {*data.ids[wanted]}
    result = window.session.evaluation.result
    accuracy = result.correct[wanted[3000:]].mean()
    assert window.data.findings.headline.text().startswith(f"{100 * accuracy:.2f} %  (")
    click_tab(window.data.findings.tabs, "Matrix")
    assert window.data.findings.matrix.figure.layers[0].dense().sum() == wanted[3000:].sum()


def test_the_facets_work_from_the_keyboard(window):
    window.data.browser.facets.setFocus()
    press(window, Qt.Key.Key_Space)
    assert positions(window).tolist() == window.session.evaluation.result.errors.tolist()


def test_a_bad_condition_is_explained_and_loses_nothing(window):
    filter_by(window, "label = 3")
    before = positions(window).tolist()
    filter_by(window, "lable = 3")
    assert "no column lable" in window.data.browser.filter.problem.text()
    assert positions(window).tolist() == before


def test_the_table_sorts_goes_to_a_sample_and_selects(window, data):
    browser = window.data.browser
    click_tab(browser.tabs, "Table")
    heads = browser.table.horizontalHeader()
    place = window.session.browsing.contents.columns.index("writer")
    for _ in range(2):
        click(heads.viewport(), QPoint(heads.sectionViewportPosition(place) + 15, 8))
        settle(window)
    assert (
        data.columns["writer"][positions(window)].tolist() == sorted(data.columns["writer"])[::-1]
    )
    rows = browser.table.viewport()
    click(rows, QPoint(60, browser.table.rowViewportPosition(1) + 5))
    click(
        rows,
        QPoint(60, browser.table.rowViewportPosition(3) + 5),
        Qt.KeyboardModifier.ShiftModifier,
    )
    click(rows, QPoint(60, browser.table.rowViewportPosition(2) + 5), CONTROL)
    assert window.session.selection.ids == {*data.ids[[17, 35]]}
    filter_by(window, "writer = 1")
    type_into(browser.go_to, "#3000")
    settle(window)
    assert (window.session.selection.subject.title, len(positions(window))) == ("#3000", 3600)
    first = browser.table.rowAt(0)
    assert 3000 in positions(window)[first : browser.table.rowAt(rows.height() - 1) + 1]


def test_a_selection_is_tagged_noted_relabelled_excluded_and_undone(window, data):
    tools = window.data.browser.selection
    chosen = (data.labels == 5) & (data.columns["writer"] == 4)
    filter_by(window, "label = 5 AND writer = 4")
    QTest.keyClicks(tools.text, "odd five")
    for tool in (tools.tag, tools.note, tools.relabel, tools.exclude):
        click(tool)
        settle(window)
    edited = window.session.bench.dataset
    marks = (
        edited.columns["tag_odd five"],
        edited.columns["note"] != "",
        edited.texts == "odd five",
        edited.excluded,
    )
    assert all((mark == chosen).all() for mark in marks)
    filter_by(window, '"tag_odd five"')
    assert positions(window).tolist() == np.flatnonzero(chosen).tolist()
    window.data.browser.gallery.setFocus()
    for _ in range(4):
        press(window, Qt.Key.Key_Z, CONTROL)
    assert window.session.bench.dataset is data
    assert len(positions(window)) == 3600


def test_one_click_in_a_filter_selects_only_that_sample(window):
    browser = window.data.browser
    filter_by(window, "writer = 4")
    click_tile(browser.gallery, 2)
    click_tile(browser.gallery, 4, CONTROL)
    settle(window)
    assert window.session.selection.ids == {*browser.gallery.ids[[2, 4]]}
    assert window.data.findings.detail.text().startswith("2 samples selected: 2 errors in 2")
    browser.gallery.setFocus()
    press(window, Qt.Key.Key_A, CONTROL)
    assert len(window.session.selection.ids) == 400


def test_exports_as_rows_and_as_a_data_set(window, data, tmp_path):
    filter_by(window, "writer = 4 AND label = 2")
    chosen = (data.labels == 2) & (data.columns["writer"] == 4)
    trigger(window, "As rows")
    answer_file_dialog(window, tmp_path / "rows.csv")
    trigger(window, "As a data set: npz")
    answer_file_dialog(window, tmp_path / "part.npz")
    assert pd.read_csv(tmp_path / "rows.csv")["index"].tolist() == positions(window).tolist()
    assert np.array_equal(wb.load_dataset(tmp_path / "part.npz").samples, data.samples[chosen])


def test_the_worst_writer_pairs_and_slices_open_their_samples(window, data):
    findings = window.data.findings
    result = window.session.evaluation.result
    for row in (1, 0):  # the list stays as it is while its rows are opened
        click_row(findings.pairs, row)
        truth, read, count = result.confused[row]
        assert positions(window).tolist() == result.cell(int(truth), int(read))["index"].tolist()
        assert findings.pairs.table.rows[row][:3] == (truth, read, count)
    click(window.data.browser.filter.clear)
    click_tab(findings.tabs, "By")
    settle(window)
    click_row(findings.parts, 0)
    theirs = np.flatnonzero(data.test & (data.columns["writer"] == 4)).tolist()
    assert sorted(positions(window)) == theirs
    click(window.data.browser.filter.clear)
    click_tab(findings.tabs, "Slices")
    settle(window)
    slices = findings.slices.list
    assert slices.item(0).text().startswith("Samples with writer 4: ")
    click(slices.viewport(), slices.visualItemRect(slices.item(0)).center())
    settle(window)
    assert sorted(positions(window)) == theirs


def test_a_matrix_in_blocks_opens_the_cell_that_is_shown(empty_window, digits):
    window = empty_window
    labels = np.arange(3600) % 40
    data = wb.Dataset.of(digits.samples, labels)
    window.session.opener.use_dataset(data, wb.load_pipeline("template").spec)
    answers = np.where((labels == 31) & (np.arange(3600) < 400), 6, labels)
    window.session.evaluation.take_result(wb.evaluate(data, predictions=answers))
    press(window, Qt.Key.Key_2, CONTROL)
    click_tab(window.data.findings.tabs, "Matrix")
    QTest.qWait(20)
    matrix = window.data.findings.matrix
    assert matrix.figure.y_ticks[:2] == ["31", "6"]
    click_figure(matrix, 1, 0)
    settle(window)
    assert positions(window).tolist() == np.flatnonzero(answers != labels).tolist()


def test_the_map_lassoes_colours_and_shows_thumbnails(window, data, tmp_path):
    browser = window.data.browser
    view = browser.map.view
    click_tab(browser.tabs, "Map")
    settle(window)
    assert window.session.mapping.shown.layout.is_final
    assert view.points.wrong.sum() == len(window.session.evaluation.result.errors)
    drag(view, [QPoint(x, y) for x, y in ((100, 100), (300, 100), (300, 320), (100, 320))])
    settle(window)
    x, y = view.on_screen().astype(int).T
    inside = (x >= 100) & (x <= 300) & (y >= 100) & (y <= 320)
    assert window.session.selection.ids == {*data.ids[inside]} != set()
    click(browser.filter.lasso)
    choose(browser.map.colour, "writer")
    settle(window)
    assert view.points.codes.tolist() == data.columns["writer"].tolist()
    view.repaint()
    assert view.thumbnails_drawn == 0
    view.setFocus()
    for _ in range(5):
        press(window, Qt.Key.Key_Plus)
    view.repaint()
    assert view.thumbnails_drawn > 0
    trigger(window, "Save the view…")
    answer_file_dialog(window, tmp_path / "map.png")
    assert (tmp_path / "map.png").stat().st_size > 10_000


def test_filters_embeddings_notes_and_scores_are_kept_in_a_project(window, data, tmp_path):
    session, browser = window.session, window.data.browser
    plane = np.random.default_rng(0).normal(size=(600, 2)).astype(np.float32)
    np.save(tmp_path / "umap.npy", plane)
    trigger(window, "Import embeddings")
    answer_file_dialog(window, tmp_path / "umap.npy")
    scores = np.random.default_rng(1).dirichlet(np.ones(10), 600).astype(np.float32)
    session.evaluation.take_result(wb.evaluate(data, predictions=scores, name="mine"))
    filter_by(window, "writer = 4")
    browser.filter.menu.aboutToShow.emit()
    trigger(window, "Save this filter")
    type_into(shown(window, FormDialog).form.editors["name"], "fourth")
    trigger(window, "Notes")
    dialog = shown(window, NotesDialog)
    QTest.keyClicks(dialog.text, "<b>Look at 4")
    dialog.accept()
    save_as(window, tmp_path / "work.gwb")
    session.opener.new_dataset()
    session.opener.open([tmp_path / "work.gwb"])
    settle(window)
    document = session.bench.document
    assert (document.filters, len(positions(window))) == ({"fourth": "writer = 4"}, 400)
    assert (document.runs[1].title, np.array_equal(document.runs[1].result.scores, scores)) == (
        "2. mine",
        True,
    )
    click_tab(browser.tabs, "Map")
    settle(window)
    assert np.array_equal(browser.map.view.points.places, plane)
    trigger(window, "Save a report")
    answer_file_dialog(window, tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text()
    parts = [
        "&lt;b&gt;Look at 4",
        "The worst pairs",
        "Slices",
        "Suspects",
        "B fixed",
        "<h2>Confusion",
    ]
    assert sorted(parts, key=text.index) == parts


def test_an_onnx_model_reads_the_set_and_the_pad_and_is_kept_by_its_path(window, data, tmp_path):
    session = window.session
    trigger(window, "Use an ONNX model")
    answer_file_dialog(window, write_model(tmp_path / "net.onnx", dark=True))
    assert session.evaluation.shown.title == "2. net.onnx"
    assert (
        session.evaluation.result.readings["predicted"] == logits(data.samples[3000:]).argmax(1)
    ).all()
    draw(window.draw.pad, STROKES["0"])
    settle(window)
    click_tab(window.data.browser.tabs, "Why")
    assert (window.verdict.answer.text(), window.evidence.page.title) == ("0", "Occlusion")
    assert "dark ink on the scale 0 to 1" in window.evidence.note.text()
    choose(window.pipeline.sections["classifier"].form.editors["ink"], "light")
    settle(window)
    assert "light ink" in window.evidence.note.text()
    save_as(window, tmp_path / "work.gwb")
    write_model(tmp_path / "net.onnx")
    session.opener.open([tmp_path / "work.gwb"])
    settle(window)
    assert "has changed since it was chosen" in session.selection.problem
    assert len(session.bench.document.runs) == 2


def test_series_and_an_empty_set(empty_window):
    window = empty_window
    press(window, Qt.Key.Key_2, CONTROL)
    click_tab(window.data.browser.tabs, "Map")
    settle(window)
    assert window.data.browser.map.view.points is None
    window.session.opener.use_dataset(example_dataset("series"))
    settle(window)
    filter_by(window, "length > 30 AND roughness > 0")
    lengths = [len(series) for series in window.session.bench.dataset.samples]
    assert window.data.browser.map.view.points.kept.tolist() == [length > 30 for length in lengths]


@pytest.mark.slow
def test_a_report_on_many_long_classes_stays_under_five_megabytes(mnist, tmp_path):
    labels = np.array([f"{'a long name ' * 12}{k}" for k in range(2000)])
    data = wb.Dataset.of(mnist.samples[:8000], np.tile(labels, 4), test=np.arange(8000) >= 4000)
    wb.save_report(wb.evaluate(data, "knn", groups="none"), tmp_path / "report.html")
    assert 1e6 < (tmp_path / "report.html").stat().st_size < 5e6


def test_the_selection_follows_its_filter_to_another_run(window):
    browsing = window.session.browsing
    filter_by(window, "NOT correct")
    before = window.session.selection.ids
    click(window.data.findings.run)
    settle(window)
    assert window.session.selection.ids == set(browsing.listing.ids.tolist()) != before
    press(window, Qt.Key.Key_1, CONTROL)
    press(window, Qt.Key.Key_2, CONTROL)
    click_tab(window.data.findings.tabs, "Compare")
    assert window.compare.isVisible()


def test_a_pairs_share_is_of_its_whole_class_under_any_filter(window):
    whole = window.data.findings.pairs.table
    filter_by(window, "NOT correct")
    assert window.data.findings.pairs.table == whole


def test_a_model_that_does_not_fit_says_why(window):
    session = window.session
    session.bench.use(wb.load_pipeline(lambda ink: logits(ink)[:, :5]).spec, session.bench.protocol)
    click(window.data.findings.run)
    settle(window)
    assert "5 outputs" in window.data.findings.remark.text()


def test_imported_predictions_are_reported_after_an_edit(window, data, tmp_path):
    result = window.session.evaluation.result
    error = result.readings[~result.correct][0]
    window.session.labelling.relabel({int(data.ids[error["index"]]): str(error["predicted"])})
    settle(window)
    trigger(window, "Save a report")
    answer_file_dialog(window, tmp_path / "report.html")
    assert f"{len(result.errors) - 1:,} errors in" in (tmp_path / "report.html").read_text()
