"""The preview of a data set, driven by clicks and keys."""

import json
import shlex
import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

import workbench as wb
from tests.driving import (
    CONTROL,
    answer_file_dialog,
    choose,
    click,
    press,
    save_as,
    settle,
    shown,
    trigger,
    type_into,
)
from tests.helpers import run_cli
from tests.io.writing import pixel_rows, write_alphabets, write_rows
from workbench.core.layout import Layout
from workbench.core.shell import shell_line
from workbench.gui.dialogs import Button
from workbench.gui.importing.dialog import ImportDialog
from workbench.io.projects.archive import load_project


@pytest.fixture
def alphabets(tmp_path, digits):
    return write_alphabets(tmp_path / "set", "letter", digits)


def previewed(window, path):
    if path.is_dir():
        trigger(window, "Open folder")
    else:
        press(window, Qt.Key.Key_O, CONTROL)
    answer_file_dialog(window, path)
    dialog = shown(window, ImportDialog)
    settle(window)
    return dialog


def opened(window, dialog):
    click(dialog.buttons.button(Button.Open))
    settle(window)
    return window.session.bench.dataset


def pick_role(window, role):
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if role in action.text())
    click(menu, menu.actionGeometry(action).center())
    settle(window)


def test_one_click_opens_the_likeliest_layout_and_the_project_keeps_it(window, alphabets, tmp_path):
    dialog = previewed(window, alphabets)
    assert dialog.doubts.lists[0].item(0).text().startswith("6 classes and 5 groups")
    assert dialog.counts.table.rows[0] == ("Greek/letter0", 5)
    click(dialog.copy)
    assert QApplication.clipboard().text() == "--pattern '{label}/{label}/*_{group}.png'"
    data = opened(window, dialog)
    assert (len(data), len(data.classes), len(set(data.groups))) == (30, 6, 5)
    trigger(window, "Copy as command")
    repeated = run_cli(*shlex.split(QApplication.clipboard().text())[1:], "--json")
    assert json.loads(repeated.stdout)["accuracy"] == window.session.evaluation.result.accuracy
    save_as(window, tmp_path / "work")
    assert load_project(tmp_path / "work.gwb").document.dataset.layout == data.layout


def test_another_choice_and_a_click_on_the_path(window, alphabets):
    dialog = previewed(window, alphabets)
    choices = dialog.doubts.lists[0]
    click(choices.viewport(), choices.visualItemRect(choices.item(3)).center())
    settle(window)
    assert dialog.counts.table.rows == (("Greek", 10), ("Latin", 20))
    click(dialog.path.buttons[1])
    pick_role(window, "None")
    click(dialog.path.buttons[3])
    pick_role(window, "Group")
    assert dialog.form.texts["pattern"].text() == "{label}/*/*_{group}.*"
    data = opened(window, dialog)
    assert (data.classes, data.groups[:2].tolist()) == (("Greek", "Latin"), ["00", "01"])


def test_a_mistyped_pattern_is_explained_and_can_be_mended(window, alphabets):
    dialog = previewed(window, alphabets)
    type_into(dialog.form.texts["pattern"], "{label}/*.jpg")
    settle(window)
    assert "fits no file" in dialog.text.toPlainText()
    assert not dialog.buttons.button(Button.Open).isEnabled()
    type_into(dialog.form.texts["pattern"], "*/{label}/*")
    settle(window)
    assert dialog.isVisible()
    assert len(opened(window, dialog).classes) == 4


def test_a_click_on_a_columns_head_and_the_switches(window, digits, tmp_path):
    some = digits.take(slice(0, 40))
    header = ["label", "<b>writer", *(f"pixel{k}" for k in range(784))]
    rows = [[some.label(k), k % 4, *row] for k, row in enumerate(pixel_rows(some))]
    dialog = previewed(window, write_rows(tmp_path / "d.csv", [header, *rows]))
    assert dialog.text.toPlainText().startswith("Read as 40 pictures of 28×28")
    heads = dialog.heads.horizontalHeader()
    click(heads.viewport(), QPoint(heads.sectionViewportPosition(1) + 20, 10))
    pick_role(window, "Group")
    QTest.keyClick(dialog.form.transpose, Qt.Key.Key_Space)
    settle(window)
    data = opened(window, dialog)
    assert (data.samples[0] == some.samples[0].T).all()
    assert data.groups[:2].tolist() == ["0", "1"]


def test_the_axes_of_series_are_chosen_in_the_form(window, tmp_path):
    np.savez(tmp_path / "a.npz", X=np.random.default_rng(0).normal(size=(8, 3, 20)), y=[0, 1] * 4)
    dialog = previewed(window, tmp_path / "a.npz")
    assert "20 points in 3 channels" in dialog.text.toPlainText()
    choose(dialog.form.axes, "[series, time, channel]")
    settle(window)
    assert opened(window, dialog).samples.shape == (8, 3, 20)


def test_a_launch_on_an_ambiguous_set_asks_unless_it_is_told(window, alphabets, digits):
    window.session.opener.open([str(alphabets)], Layout(), default=lambda: digits)
    shown(window, ImportDialog).reject()
    window.session.opener.open(
        [str(alphabets)], Layout(pattern="{label}/*/*"), default=lambda: digits
    )
    settle(window)
    assert window.session.bench.dataset.classes == ("Greek", "Latin")


def test_two_parts_that_are_chosen_together_are_the_split(window, digits, tmp_path):
    for name, count in {"a_train": 9, "a_test": 4, "b_train": 2, "b_test": 2}.items():
        wb.save_dataset(digits.take(slice(0, count)), tmp_path / f"{name}.csv")
    window.session.opener.open([tmp_path / "a_test.csv", tmp_path / "a_train.csv"])
    dialog = shown(window, ImportDialog)
    settle(window)
    assert opened(window, dialog).test.tolist() == [False] * 9 + [True] * 4


def test_a_typed_absolute_path_opens_that_folder_even_in_an_inactive_dialog(window, alphabets):
    trigger(window, "Open folder")
    line = shown(window, QFileDialog).findChild(QLineEdit, "fileNameEdit")
    QTest.qWait(100)
    window.activateWindow()
    QTest.qWait(100)
    QTest.keyClicks(line, str(alphabets))
    QTest.keyClick(line, Qt.Key.Key_Return)
    assert shown(window, ImportDialog).preview.source == alphabets


def test_a_copied_command_has_windows_quoting_there(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    words = ["workbench", "C:\\my data\\a.zip", "--pattern", "{label}/*", "D:\\b"]
    assert shell_line(words) == 'workbench "C:\\my data\\a.zip" --pattern "{label}/*" D:\\b'
