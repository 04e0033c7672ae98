import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

import workbench as wb
from tests.driving import (
    CONTROL,
    LEFT,
    choose,
    click,
    click_figure,
    click_tab,
    click_tile,
    drag,
    draw,
    figure,
    settle,
    trigger,
    type_into,
    wait_for,
)
from tests.helpers import STROKES, drawn
from workbench.gui.window import Window
from workbench.testing import example_dataset


def test_it_opens_alive(window, digits):
    assert window.verdict.answer.text() == "7"
    assert len(window.evidence.view.figures) == 5
    assert all(gallery.count for gallery in window.references.galleries)
    assert (window.session.evaluation.result.confusion == wb.evaluate(digits).confusion).all()


def test_draw_undo_erase_and_clear(window):
    pad = window.draw.pad
    draw(pad, STROKES["4"])
    settle(window)
    assert window.verdict.answer.text() == "4"
    assert window.verdict.bars.bars[0][0] == "4"
    whole = pad.ink()
    click(window.draw.eraser)
    draw(pad, STROKES["4"][1:])
    assert pad.ink().sum() < 0.7 * whole.sum()
    click(window.draw.undo)
    assert (pad.ink() == whole).all()
    click(window.draw.clear)
    settle(window)
    assert window.verdict.answer.text() == "No ink"


def test_touch_draws(window):
    pad, finger = window.draw.pad, QTest.createTouchDevice()
    points = [pad.mapTo(window, QPoint(round(x), round(y))) for x, y in STROKES["7"][0] * 150 + 20]
    QTest.touchEvent(window.windowHandle(), finger).press(0, points[0]).commit()
    for point in points[1:]:
        QTest.touchEvent(window.windowHandle(), finger).move(0, point).commit()
    QTest.touchEvent(window.windowHandle(), finger).release(0, points[-1]).commit()
    settle(window)
    assert window.verdict.detail.text().startswith("Drawing")
    assert window.verdict.answer.text() == "7"


def test_cell_to_sample_to_alignment(window, digits):
    choose(window.pipeline.preset, "contour-euclidean")
    click(window.inspect.evaluation.run)
    settle(window)
    confusion = window.session.evaluation.result.confusion
    truth, read = np.unravel_index((confusion - confusion.T).argmax(), confusion.shape)
    click_figure(window.inspect.evaluation.matrix, read, truth)
    assert (
        window.inspect.evaluation.gallery.count == confusion[truth, read] != confusion[read, truth]
    )
    click_tile(window.inspect.evaluation.gallery, 1)
    settle(window)
    explanation = window.session.selection.explanation
    assert explanation.subject.id == window.inspect.evaluation.gallery.ids[1]
    assert (explanation.subject.label, explanation.predicted) == (str(truth), str(read))
    assert window.references.headings[1].text() == f"True class {truth}"
    click_tile(window.references.galleries[1], 0)
    settle(window)
    assert window.session.selection.explanation.reference.label == str(truth)
    assert window.evidence.page.title == "Alignment"


def test_one_key_steps_through_every_error(window, digits):
    seen = []
    for _ in window.session.evaluation.result.errors:
        QTest.keyClick(window, Qt.Key.Key_N)
        seen.append(window.session.selection.subject.id)
    assert sorted(seen) == digits.ids[window.session.evaluation.result.errors].tolist()


def test_a_parameter_change_recomputes_and_marks_the_matrix_stale(window):
    type_into(window.pipeline.sections["classifier"].form.editors["radius"], "0")
    settle(window)
    assert (window.evidence.page.path[:, 0] == window.evidence.page.path[:, 1]).all()
    assert window.inspect.evaluation.detail.text().startswith("Stale")
    click(window.inspect.evaluation.run)
    settle(window)
    assert "errors in 600" in window.inspect.evaluation.detail.text()


def test_dragging_the_band_sets_the_radius_and_keeps_the_pair(window):
    view, before = figure(window.evidence, "Cost matrix"), window.session.selection.explanation
    drag(view.viewport(), [view.position_of(x, 30) for x in (40.5, 36, 32.5)])
    settle(window)
    assert window.pipeline.sections["classifier"].form.editors["radius"].value() == 2
    assert np.abs(np.diff(window.evidence.page.path)).max() <= 2
    assert window.session.selection.explanation.reference.id == before.reference.id


def test_one_cursor_runs_through_all_views(window):
    views = window.evidence.view.figures
    before = [view.grab().toImage() for view in views]
    view = figure(window.evidence, "Distance matrix")
    QTest.mouseMove(window.windowHandle(), view.viewport().mapTo(window, view.position_of(25, 20)))
    wait_for(lambda: window.session.selection.cursor.cell == (20, 25), 2)
    assert all(view.grab().toImage() != image for view, image in zip(views, before))
    click(window.evidence.play)
    wait_for(lambda: window.session.selection.cursor.cell == (63, 63), 10)


def test_pin_compares_any_two_glyphs(window):
    pinned = window.session.selection.subject
    click(window.references.pin)
    click_tab(window.inputs, "Samples")
    QTest.keyClick(window.samples.gallery, Qt.Key.Key_End)
    settle(window)
    explanation = window.session.selection.explanation
    assert (explanation.subject.id, explanation.reference) == (60_599, pinned)


def test_template_shows_the_difference_and_its_sums(window):
    choose(window.pipeline.preset, "template")
    settle(window)
    cost = window.session.selection.explanation.decision.scores.values[0, 7]
    assert window.evidence.readout.text().endswith(f"= {cost:.2f}")
    click_tab(window.evidence.tabs, "Normalisation")
    assert window.evidence.view.figures[0].figure.title.startswith("1. Ink")


def test_drop_and_paste_a_picture(window, tmp_path):
    Image.fromarray(255 - drawn("3")).save(tmp_path / "three.png")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "three.png")])
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    )
    settle(window)
    assert window.verdict.answer.text() == "3"
    Image.fromarray(drawn("0")).save(tmp_path / "zero.png")
    QApplication.clipboard().setImage(QImage(str(tmp_path / "zero.png")))
    QTest.keyClick(window, Qt.Key.Key_V, CONTROL)
    settle(window)
    assert window.verdict.answer.text() == "0"


def test_a_bad_file_is_reported_and_nothing_is_lost(window, tmp_path, digits):
    (tmp_path / "empty.png").touch()
    window.session.opener.open([tmp_path / "empty.png"])
    settle(window)
    assert "empty.png: the file is empty" in window.banner.message.text()
    assert window.session.bench.dataset is digits


def test_series_open_in_the_same_views_and_the_old_result_never_arrives(window):
    click(window.inspect.evaluation.run)
    series = example_dataset("series")
    window.session.opener.use_dataset(series)
    seen = []
    window.session.evaluation.changed.connect(lambda: seen.append(window.session.evaluation.result))
    settle(window)
    assert all(result.fingerprint == series.fingerprint for result in seen if result)
    assert window.pipeline.preset.currentText() == "dtw"
    assert window.session.evaluation.result.accuracy == 1
    assert figure(window.evidence, "Cost matrix").isVisible()


def test_cancel_stops_the_evaluation(window):
    before = window.session.evaluation.result
    click(window.inspect.evaluation.run)
    click(window.inspect.evaluation.run)
    QTest.qWait(300)
    assert window.session.evaluation.result is before
    assert window.inspect.evaluation.run.text() == "Run"


def test_no_path_is_said_and_no_class_is_picked(window):
    samples = [np.arange(length, dtype=float) for length in (3, 3, 10)]
    data = wb.load_dataset((samples[:2], ["a", "b"]), (samples[2:], ["a"]), kind="series")
    window.session.opener.use_dataset(data, wb.load_pipeline("dtw", {"classifier.itakura": 2}).spec)
    settle(window)
    assert window.verdict.answer.text() == "No path"
    assert window.session.evaluation.result.accuracy == 0


def test_labels_stay_text(window):
    window.session.opener.use_dataset(example_dataset())
    window.session.selection.select_sample(1)
    settle(window)
    showing = [label for label in window.findChildren(QLabel) if "<b>ring" in label.text()]
    assert showing
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in showing)


def test_the_layout_is_remembered_and_can_be_reset(window):
    usual = window.inspect.sizes()
    window.inspect.moveSplitter(usual[0] - 200, 1)
    moved = window.inspect.sizes()
    window.close()
    again = Window()
    again.resize(window.size())
    again.show()
    assert again.inspect.sizes() == pytest.approx(moved, abs=3)
    trigger(again, "Reset layout")
    assert again.inspect.sizes() == pytest.approx(usual, abs=3)
    again.close()


@pytest.mark.parametrize("preset", ["contour-dtw", "template"])
def test_it_fits_a_small_screen(window, preset):
    window.session.bench.load_pipeline(preset)
    window.resize(1280, 720)
    window.reset_layout()
    settle(window)
    assert window.size().toTuple() == (1280, 720)
    assert min(view.height() for view in window.evidence.view.figures) > 130
