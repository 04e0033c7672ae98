"""Drives the real window with real events."""

import time

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

LEFT = Qt.MouseButton.LeftButton


CONTROL = Qt.KeyboardModifier.ControlModifier


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while True:
        QApplication.processEvents()
        if condition():
            return
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.0003)


def settle(window):
    for _ in range(3):  # one job's end may start another by a timer
        wait_for(lambda: not window.session.jobs.active)


def drag(widget, points, release=True):
    QTest.mousePress(widget, LEFT, pos=points[0])
    for point in points[1:]:
        QTest.mouseMove(widget, point)
    if release:
        QTest.mouseRelease(widget, LEFT, pos=points[-1])


def draw(pad, strokes, size=None, corner=(20, 20), release=True):
    size = size or min(pad.width(), pad.height()) - 40
    for stroke in strokes:
        points = [QPoint(round(x), round(y)) for x, y in stroke * size + corner]
        drag(pad, points, release or stroke is not strokes[-1])
    return points[-1]


def click(widget, position=None, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.mouseClick(widget, LEFT, modifier, position or widget.rect().center())


def click_figure(view, x, y):
    click(view.viewport(), view.position_of(x, y))


def click_tile(gallery, place, modifier=Qt.KeyboardModifier.NoModifier):
    click(gallery.viewport(), gallery.area_of(place).center(), modifier)


def click_tab(tabs, title):
    bar = tabs.tabBar() if hasattr(tabs, "tabBar") else tabs
    titles = [bar.tabText(k) for k in range(bar.count())]
    click(bar, bar.tabRect(titles.index(title)).center())


def choose(box, text):
    """Pick from a combo box's popup with the keyboard."""
    assert box.findText(text) >= 0, text
    box.showPopup()
    QTest.keyClick(box.view(), Qt.Key.Key_Home)
    for _ in range(box.findText(text)):
        QTest.keyClick(box.view(), Qt.Key.Key_Down)
    QTest.keyClick(box.view(), Qt.Key.Key_Return)


def type_into(editor, text):
    editor.setFocus()
    editor.selectAll()
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)


def figure(pane, title):
    return next(view for view in pane.view.figures if view.figure.title.startswith(title))


def press(window, key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(window.focusWidget() or window, key, modifier)
    settle(window)


def trigger(window, text):
    next(
        a for a in window.findChildren(QAction) if a.text().replace("&", "").startswith(text)
    ).trigger()


def shown(window, kind):
    """The open dialog of that kind."""
    wait_for(lambda: any(dialog.isVisible() for dialog in window.findChildren(kind)), 30)
    return next(dialog for dialog in window.findChildren(kind) if dialog.isVisible())


def answer_file_dialog(window, path):
    type_into(shown(window, QFileDialog).findChild(QLineEdit, "fileNameEdit"), str(path))
    settle(window)
    window.activateWindow()
    QTest.qWait(20)


def save_as(window, path):
    trigger(window, "Save project as")
    answer_file_dialog(window, path)


def answer(window, text):
    """Press a button of the open message box."""
    box = shown(window, QMessageBox)
    click(next(button for button in box.buttons() if button.text().replace("&", "") == text))
    QTest.qWait(20)
    settle(window)
    window.activateWindow()


def double_click(widget, position=None):
    """Through the window, as the system delivers it: two presses and two releases."""
    window = widget.window()
    point = widget.mapTo(window, position or widget.rect().center())
    QTest.mouseDClick(window.windowHandle(), LEFT, pos=point)
    QTest.qWait(30)
