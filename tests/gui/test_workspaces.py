import gc

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

import workbench as wb
from tests.driving import (
    CONTROL,
    answer,
    choose,
    click,
    click_figure,
    click_tab,
    click_tile,
    double_click,
    figure,
    press,
    save_as,
    settle,
    shown,
    trigger,
    type_into,
)
from tests.session.harness import write_pages
from workbench.gui.window import Window
from workbench.testing import example_dataset


def share_of_the_window(view):
    window = view.window()
    return view.width() * view.height() / (window.width() * window.height())


def test_the_keys_and_the_buttons_switch_workspaces(window):
    press(window, Qt.Key.Key_3, CONTROL)
    canvas = window.scan.page.canvas
    assert (
        canvas.geometry()
        .translated(window.scan.page.mapTo(window, canvas.pos() * 0))
        .contains(window.rect().center())
    )
    assert share_of_the_window(canvas) > 0.35
    assert window.verdict.detail.text().startswith("Line 1")
    assert window.evidence.isVisible() and window.pipeline.isVisible()
    assert not window.inspect.evaluation.isVisible()
    click(window.switch.buttons["Inspect"])
    assert window.inspect.evaluation.isVisible() and window.evidence.isVisible()
    assert window.verdict.detail.text().startswith("Line 1")


VIEWS = {
    "a figure": lambda window: figure(window.evidence, "Distance matrix"),
    "the matrix": lambda window: window.inspect.evaluation.matrix,
    "a gallery": lambda window: window.references.galleries[0],
    "the barcode": lambda window: window.inspect.topology.view.figures[0],
    "the page": lambda window: window.scan.page.canvas,
}


@pytest.mark.parametrize("name", VIEWS)
def test_a_double_click_fills_the_window_and_another_goes_back(window, name):
    window.show_workspace("Scan" if name == "the page" else "Inspect")
    settle(window)
    view = VIEWS[name](window)
    before = view.size()
    target = view.viewport() if hasattr(view, "viewport") else view
    double_click(target)
    press(window, Qt.Key.Key_Z, CONTROL)
    window.session.evaluation.step_error()  # the panes update meanwhile
    settle(window)
    assert share_of_the_window(view) > 0.8
    double_click(target)
    assert view.height() == pytest.approx(before.height(), abs=30)
    assert share_of_the_window(view) < 0.5


def test_escape_goes_back_and_matrix_cells_stay_square(window):
    matrix = window.inspect.evaluation.matrix
    matrix.setFocus()
    for key in (Qt.Key.Key_F11, Qt.Key.Key_Escape):
        press(window, key)
        QTest.qWait(30)
        span = matrix.position_of(9, 9) - matrix.position_of(0, 0)
        assert matrix.rect().contains(matrix.position_of(9.5, 9.5))
        assert span.x() == pytest.approx(span.y(), abs=2)
        assert (share_of_the_window(matrix) > 0.8) == (key == Qt.Key.Key_F11)


def test_empty_panels_take_no_room(window):
    inspect = window.inspect
    tabs = inspect.tabs
    assert not tabs.isTabVisible(tabs.indexOf(window.compare))
    assert not window.references.pinned.isVisible()
    tall = window.evidence.height()
    window.session.opener.use_dataset(example_dataset("series"))
    settle(window)
    QTest.qWait(30)
    assert not inspect.topology.isVisible()
    assert window.evidence.height() > tall + 100
    click(inspect.evaluation.run)
    settle(window)
    assert tabs.isTabVisible(tabs.indexOf(window.compare))
    assert not inspect.evaluation.lists.isTabVisible(1)  # no errors, so no culprits


def test_recent_files_open_in_a_later_window(window, tmp_path):
    assert not window.recent.isEnabled()
    window.session.opener.open([write_pages(tmp_path / "a & b.tif", 1)])
    settle(window)
    save_as(window, tmp_path / "work.gwb")
    again = Window()
    again.show()
    names = [action.text().partition("  (")[0] for action in again.recent.actions()[:2]]
    assert names == ["work.gwb", "a && b.tif"]
    again.recent.actions()[0].trigger()
    settle(again)
    assert again.scan.isVisible()
    assert again.windowTitle().startswith("work.gwb")
    again.close()


def test_a_cell_selects_its_samples_in_every_gallery(window):
    evaluation = window.inspect.evaluation
    click_figure(evaluation.matrix, 1, 1)
    click_tab(window.inputs, "Samples")
    assert len(window.samples.gallery.selected) == evaluation.gallery.count > 1
    type_into(window.verdict.label, "one")
    answer(window, "The one in focus")
    assert (window.session.bench.dataset.texts == "one").sum() == 1
    click_tile(evaluation.gallery, 1)
    click_tile(evaluation.gallery, 3, Qt.KeyboardModifier.ShiftModifier)
    type_into(window.verdict.label, "three")
    answer(window, "All 3")
    assert (window.session.bench.dataset.texts == "three").sum() == 3


def test_a_correction_after_labelling_down_the_rows_changes_the_selection_only(window, tmp_path):
    window.session.opener.open([write_pages(tmp_path / "page.tif", 1)])
    settle(window)
    choose(window.scan.page.target, "down the rows")
    type_into(window.scan.page.label, "ab")
    type_into(window.scan.page.label, "fixed")
    assert [mark.label for mark in window.session.scans.marks] == ["fixed", "a", "a"]
    press(window, Qt.Key.Key_Z, CONTROL)
    assert [mark.label for mark in window.session.scans.marks] == ["a", "a", "a"]


@pytest.mark.parametrize("command", ["Save project", "Save a report", "npz", "Save pipeline"])
def test_a_save_dialog_is_one_before_it_is_shown(window, command):
    modes = []

    class Watcher(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Show and isinstance(watched, QFileDialog):
                modes.append(watched.acceptMode())
            return False

    watcher = Watcher()
    QApplication.instance().installEventFilter(watcher)
    trigger(window, command)
    QApplication.instance().removeEventFilter(watcher)
    shown(window, QFileDialog).reject()
    assert modes == [QFileDialog.AcceptMode.AcceptSave]


def test_an_unusual_protocol_is_in_plain_sight(window):
    assert not window.inspect.evaluation.settings.isVisible()
    window.session.bench.change_protocol(per_class=1)
    assert "per_class = 1" in window.inspect.evaluation.settings.text()
    assert window.inspect.evaluation.settings.isVisible()


def test_bare_predictions_get_no_views_of_confidence(qtbot, digits):
    labels = digits.texts[:100]
    window = wb.show(digits.samples[:100], labels, np.roll(labels, 1), block=False)
    settle(window)
    pane = window.inspect.evaluation
    click_tab(pane.tabs, "Reject")
    assert not (pane.rejection.view.isVisible() or pane.order.isEnabled())
    window.close()


def test_show_leaves_garbage_collection_as_it_found_it(qtbot, digits):
    window = wb.show(digits.samples[0], digits.samples[1], block=False)
    assert gc.isenabled()
    settle(window)
    paused = []

    def work_and_close():
        window.session.selection.select_sample(1)
        paused.append(not gc.isenabled())
        window.close()

    QTimer.singleShot(0, work_and_close)
    loop = QEventLoop()
    QTimer.singleShot(50, loop.quit)
    loop.exec()
    assert (paused, gc.isenabled()) == ([True], True)
