import cv2
import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

import workbench as wb
from scripts.compose_pages import compose
from tests.driving import (
    CONTROL,
    answer,
    answer_file_dialog,
    choose,
    click,
    click_tab,
    drag,
    draw,
    press,
    save_as,
    settle,
    shown,
    trigger,
    type_into,
)
from tests.helpers import STROKES, drawn
from workbench.gui.window import Window
from workbench.io.projects.autosaves import autosave_folder
from workbench.scan.stages import SCAN_STAGES


@pytest.fixture
def scanned(window, tmp_path):
    cv2.imwrite(str(tmp_path / "page.png"), 255 - np.hstack([drawn(label) for label in "7403"]))
    window.session.opener.open([tmp_path / "page.png"])
    settle(window)
    return window


def text(window):
    settle(window)
    click_tab(window.scan.text.tabs, "Text")
    return "\n".join(line for (line,) in window.scan.text.sheet.texts).replace(" ", "")


def click_mark(window, place, modifier=Qt.KeyboardModifier.NoModifier):
    x, y, wide, tall = window.session.scans.marks[place].box
    click(
        window.scan.page.canvas,
        window.scan.page.canvas.position_of(x + wide / 2, y + tall / 2),
        modifier,
    )
    settle(window)


def drag_on_page(window, *corners):
    drag(
        window.scan.page.canvas,
        [window.scan.page.canvas.position_of(*corner) for corner in corners],
    )
    settle(window)


def test_the_pane_is_never_empty_and_shows_each_stage(window):
    window.show_workspace("Scan")
    assert len(text(window).split()) == 4
    assert not window.session.bench.history.unsaved
    pictures = []
    for stage in SCAN_STAGES:
        choose(window.scan.page.stage, stage)
        settle(window)
        pictures.append(window.session.scans.picture.tobytes())
    assert len(set(pictures)) == len(SCAN_STAGES)


def test_a_click_sends_a_glyph_through_the_views(scanned):
    assert text(scanned) == "7403"
    click_mark(scanned, 2)
    assert scanned.verdict.answer.text() == "0"
    assert "β₁ = 1" in scanned.inspect.topology.readout.text()


def test_merge_split_delete_draw_resize_undo_and_redo(scanned):
    window, pane = scanned, scanned.scan.page
    click_mark(window, 0)
    click_mark(window, 1, CONTROL)
    click(pane.merge)
    assert len(text(window)) == 3
    click(pane.split)
    assert text(window) == "7403"
    click_mark(window, 3)
    press(window, Qt.Key.Key_Delete)
    assert text(window) == "740"
    click(pane.box)
    drag_on_page(window, (620, 20), (780, 180))
    assert text(window) == "7403"
    drag_on_page(window, (780, 100), (740, 100))
    assert window.session.scans.marks[3].box[2] == pytest.approx(120, abs=4)
    for _ in range(2):
        press(window, Qt.Key.Key_Z, CONTROL)
    assert text(window) == "740"
    press(window, Qt.Key.Key_Z, CONTROL | Qt.KeyboardModifier.ShiftModifier)
    assert text(window) == "7403"


def test_typed_labels_move_on_and_survive_crop_and_turn(scanned):
    window = scanned
    QTest.keyClicks(window.scan.page.canvas, "npq")
    assert text(window) == "npq3"
    click(window.scan.page.accept)
    assert window.session.scans.marks[3].label == "3"
    click(window.scan.page.crop)
    drag_on_page(window, (205, 5), (795, 195))
    assert text(window) == "pq3"
    click(window.scan.page.turn)
    assert text(window).split()[:2] == ["p", "q"]


def test_review_goes_to_the_least_sure_first(scanned):
    click(scanned.scan.page.review)
    scans = scanned.session.scans
    assert scans.chosen == [min(scans.marks, key=lambda mark: mark.confidence).box]


def test_a_new_alphabet_from_an_empty_set_to_a_confusion_matrix(window, mnist, tmp_path):
    cv2.imwrite(str(tmp_path / "form.png"), compose(mnist, ["form"])[0])
    press(window, Qt.Key.Key_N, CONTROL)
    window.session.opener.open([tmp_path / "form.png"])
    settle(window)
    choose(window.scan.page.target, "down the rows")
    type_into(window.scan.page.label, "ka kha")
    click(window.scan.page.add)
    click(window.scan.page.add)
    settle(window)
    assert window.session.bench.dataset.texts.tolist() == (["ka"] * 8 + ["kha"] * 8) * 2
    assert window.banner.isHidden()
    click_tab(window.inputs, "Samples")
    trigger(window, "Evaluate")
    settle(window)
    assert not window.session.evaluation.problem
    assert window.session.evaluation.result.confusion.sum(1).tolist() == [16, 16]


def test_an_added_drawing_decides_the_next_reading_until_undone(window):
    draw(window.draw.pad, STROKES["4"])
    type_into(window.verdict.label, "mine")
    settle(window)
    assert window.verdict.detail.text().startswith("Drawing · ✗ true mine")  # not its own neighbour
    click(window.draw.clear)
    draw(window.draw.pad, STROKES["4"])
    settle(window)
    assert window.verdict.answer.text() == "mine"
    click_tab(window.inputs, "Samples")
    assert window.samples.gallery.count == 3601
    trigger(window, "Undo")
    settle(window)
    assert window.verdict.answer.text() == "4"


def test_closing_asks_and_the_saved_project_opens_without_its_scan(scanned, tmp_path):
    window = scanned
    QTest.keyClicks(window.scan.page.canvas, "x")
    window.close()
    assert window.isVisible()
    click(shown(window, QMessageBox).button(QMessageBox.StandardButton.Save))
    answer_file_dialog(window, tmp_path / "work")
    assert not window.isVisible()
    (tmp_path / "page.png").unlink()
    again = Window()
    again.session.opener.open([tmp_path / "work.gwb"])
    again.show()
    assert text(again) == "x403"
    assert again.session.scans.picture.shape[:2] == (200, 800)
    assert again.session.evaluation.result.count == 600
    assert not (again.session.evaluation.stale or again.session.bench.history.unsaved)
    again.close()


def test_an_autosave_is_offered_only_once_its_window_is_gone(scanned):
    scanned.autosave_timer.timeout.emit()
    settle(scanned)
    again = Window()
    again.show()
    again.session.opener.offer_recovery()
    settle(again)
    assert not again.findChildren(QMessageBox)
    scanned.session.close()  # it lets go of the autosave, as a killed process does
    again.session.opener.offer_recovery()
    answer(again, "Open")
    assert text(again) == "7403"
    assert again.isWindowModified()
    again.close()
    answer(again, "Discard")
    assert not again.isVisible()
    assert not list(autosave_folder().iterdir())


def test_adding_a_page_again_after_a_turn_keeps_each_label_once(scanned):
    window = scanned
    QTest.keyClicks(window.scan.page.canvas, "abcd")
    for tool in (window.scan.page.add, window.scan.page.turn, window.scan.page.add):
        click(tool)
        settle(window)
    dataset = window.session.bench.dataset
    assert sorted(dataset.texts[3600:][dataset.usable[3600:]]) == list("abcd")


def test_another_data_set_is_never_saved_over_the_projects_own(window, tmp_path):
    save_as(window, tmp_path / "first.gwb")
    settle(window)
    window.session.opener.new_dataset()
    press(window, Qt.Key.Key_S, CONTROL)
    answer_file_dialog(window, tmp_path / "second.gwb")
    assert [len(wb.load_dataset(tmp_path / f"{name}.gwb")) for name in ("first", "second")] == [
        3600,
        0,
    ]


def test_a_character_typed_with_altgr_is_a_label(scanned):
    altgr = CONTROL | Qt.KeyboardModifier.AltModifier  # as Windows reports it
    event = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_E, altgr, "€")
    QApplication.sendEvent(scanned.scan.page.canvas, event)
    assert text(scanned) == "€403"
