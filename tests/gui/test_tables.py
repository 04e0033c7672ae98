"""The text and tables beside the page."""

import json

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import workbench as wb
from tests.driving import (
    CONTROL,
    answer_file_dialog,
    click,
    click_tab,
    press,
    save_as,
    settle,
    trigger,
)
from tests.helpers import sheets_of, typeset
from workbench.io.projects.archive import load_project
from workbench.scan.tables import tables_of

CELLS = [["20.3", "47"], ["", "302"]]


@pytest.fixture
def tabled(window, tmp_path):
    Image.fromarray(typeset(CELLS, 40, ruled=True)).save(tmp_path / "table.png")
    window.session.opener.open([tmp_path / "table.png"])
    settle(window)
    return window


def click_cell(window, row, column):
    sheet = window.scan.text.sheet
    click(sheet.viewport(), sheet.visualRect(sheet.model().index(row, column)).center())
    settle(window)


def retype(window, row, column, text):
    click_cell(window, row, column)
    QTest.keyClick(window.scan.text.sheet, Qt.Key.Key_F2)
    editor = window.focusWidget()
    QTest.keyClick(editor, Qt.Key.Key_Delete)
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    settle(window)
    return window.scan.text.sheet.texts


def test_cells_and_boxes_select_each_other(tabled):
    scans = tabled.session.scans
    sheet = tabled.scan.text.sheet
    assert sheet.texts == CELLS
    click_cell(tabled, 1, 1)
    assert set(scans.chosen) == {mark.box for mark in scans.marks[-3:]}
    x, y, wide, tall = scans.marks[4].box
    canvas = tabled.scan.page.canvas
    click(canvas, canvas.position_of(x + wide / 2, y + tall / 2))
    assert (sheet.currentIndex().row(), sheet.currentIndex().column()) == (0, 1)


def test_a_point_is_explained_as_the_finders_reading(tabled):
    scans = tabled.session.scans
    scans.choose([scans.marks[2].box])
    settle(tabled)
    assert tabled.verdict.answer.text() == "."
    click(tabled.scan.page.accept)
    settle(tabled)
    assert "." not in [mark.label for mark in scans.marks]


@pytest.mark.parametrize(
    "text",
    [
        "28.3",
        "203",
        "-20.35 kg",
        "2 0",
        "?0.3",
        "0.35",
        "1234567890123456789012345678901234567890",
        "",
        "<b>=1",
    ],
)
def test_a_cell_reads_as_it_was_typed_and_one_undo_takes_that_back(tabled, text):
    assert retype(tabled, 0, 0, text) == [[text, "47"], CELLS[1]]
    press(tabled, Qt.Key.Key_Z, CONTROL)
    assert tabled.scan.text.sheet.texts == CELLS


def test_a_row_that_is_retyped_as_a_line_keeps_its_cells(tabled):
    click_tab(tabled.scan.text.tabs, "Text")
    assert retype(tabled, 0, 0, "20.35 42")[0] == ["20.35 42"]
    click_tab(tabled.scan.text.tabs, "Table 1")
    assert tabled.scan.text.sheet.texts[0] == ["20.35", "42"]


def test_typed_text_outlasts_other_corrections_and_a_crop(tabled):
    retype(tabled, 0, 1, "-4 7")
    retype(tabled, 1, 0, "5")
    tabled.session.boxes.crop((4, 4, *(side - 8 for side in tabled.session.scans.page.size)))
    settle(tabled)
    assert tabled.scan.text.sheet.texts == [["20.3", "-4 7"], ["5", "302"]]
    click(tabled.scan.page.add)
    settle(tabled)
    assert tabled.session.bench.dataset.texts[3600:].tolist() == ["4", "7"]


def test_shifted_text_keeps_each_label_on_its_own_box(tabled):
    boxes = [mark.box for mark in tabled.session.scans.marks[1:4]]
    retype(tabled, 0, 0, "0.35")
    assert [mark.box for mark in tabled.session.scans.marks[:3]] == boxes


def test_columns_without_rules_stay_a_table_when_cells_are_cleared(window, tmp_path):
    rows = [["20", "47"], ["3", "302"], ["74", "40"]]
    Image.fromarray(typeset(rows, 40)).save(tmp_path / "columns.png")
    window.session.opener.open([tmp_path / "columns.png"])
    settle(window)
    retype(window, 1, 0, "ka")
    assert "ka" in [mark.label for mark in window.session.scans.marks]
    click_cell(window, 2, 0)
    press(window, Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    press(window, Qt.Key.Key_Delete)
    assert window.scan.text.sheet.texts == [rows[0], ["ka", "302"], ["", ""]]


def test_typed_text_labels_the_boxes_but_only_ink_joins_the_set(tabled):
    retype(tabled, 0, 1, "41")
    retype(tabled, 1, 0, "99")
    click(tabled.scan.page.add)
    settle(tabled)
    assert tabled.session.bench.dataset.texts[3600:].tolist() == ["4", "1"]
    assert tabled.scan.text.sheet.texts == [["20.3", "41"], ["99", "302"]]


def test_corrections_are_saved_exported_and_copied(tabled, tmp_path):
    corrected = retype(tabled, 1, 0, "007")
    click(tabled.scan.text.export)
    answer_file_dialog(tabled, tmp_path / "out")
    assert sheets_of(tmp_path / "out.xlsx")["Table 1"] == corrected
    save_as(tabled, tmp_path / "work.gwb")
    (page,) = load_project(tmp_path / "work.gwb").document.pages
    assert tables_of(page.marks, page.lattices)[0].cells[1][0] == "007"
    click_cell(tabled, 0, 0)
    press(tabled, Qt.Key.Key_A, CONTROL)
    press(tabled, Qt.Key.Key_C, CONTROL)
    assert QApplication.clipboard().text() == "20.3\t47\n007\t302"


def test_boxes_go_out_as_coco_and_come_back_as_labels_or_as_the_truth(tabled, tmp_path):
    retype(tabled, 0, 1, "41")
    trigger(tabled, "Export the pages")
    answer_file_dialog(tabled, tmp_path / "boxes.json")
    assert "".join(wb.load_dataset(tmp_path / "boxes.json").texts) == "20.341302"
    trigger(tabled, "Open pages with COCO")
    answer_file_dialog(tabled, tmp_path / "boxes.json")
    assert "".join(mark.label for mark in tabled.session.scans.marks) == "41"

    coco = json.loads((tmp_path / "boxes.json").read_text())
    coco["annotations"].append({**coco["annotations"][0], "bbox": [60, 140, 20, 30]})
    (tmp_path / "boxes.json").write_text(json.dumps(coco))
    trigger(tabled, "Check against")
    answer_file_dialog(tabled, tmp_path / "boxes.json")
    check = tabled.scan.text.check
    counts = [check.counts.item(k).text() for k in range(3)]
    assert (check.isVisible(), counts) == (True, ["8 right", "1 misread", "1 missed"])
    tabled.session.scans.show_page(0)
    click(check.counts.viewport(), check.counts.visualItemRect(check.counts.item(2)).center())
    settle(tabled)
    assert (tabled.session.scans.place, tabled.session.scans.pointed) == (2, (60, 140, 20, 30))
    click_tab(tabled.scan.text.tabs, "Text")
    assert tabled.scan.text.sheet.texts == [["20.3 47"], ["302"]]
