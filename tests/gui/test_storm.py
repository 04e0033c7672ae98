"""Seeded random clicks, keys, cancels and file opens. STORM_SEEDS and STORM_STEPS lengthen it."""

import logging
import os
import random
import re
import shutil

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QSlider,
    QTabBar,
)

import workbench as wb
from tests.driving import answer, click, drag, settle, type_into
from tests.helpers import drawn
from tests.io.test_projects import FIXTURE
from workbench.gui.views.canvas import PageCanvas
from workbench.gui.views.pad import Pad
from workbench.testing import example_dataset

TARGETS = (
    QAbstractButton,
    QAbstractScrollArea,
    QComboBox,
    QAbstractSpinBox,
    QLineEdit,
    QSlider,
    QTabBar,
    Pad,
    PageCanvas,
)
KEYS = [
    getattr(Qt.Key, f"Key_{name}")
    for name in [
        "Left",
        "Right",
        "Up",
        "Down",
        "Home",
        "End",
        "Delete",
        "Return",
        "Escape",
        "N",
        "P",
        "R",
        "X",
        "7",
        "PageDown",
        "Backspace",
    ]
]
UNEXPECTED = re.compile(
    r"\b(Type|Index|Key|Attribute|Assertion|Value|ZeroDivision|Runtime)Error|error:"
)


@pytest.fixture
def files(tmp_path, digits):
    wb.save_dataset(digits.take(slice(2940, 3030)), tmp_path / "digits.npz")
    wb.save_dataset(digits.take(slice(0, 2)), tmp_path / "two.csv")
    wb.save_dataset(example_dataset("series"), tmp_path / "series.npz")
    cv2.imwrite(str(tmp_path / "page.png"), 255 - np.hstack([drawn(label) for label in "740"]))
    cv2.imwrite(str(tmp_path / "blank.png"), np.full((9, 9), 255, np.uint8))
    (tmp_path / "junk.gwb").write_bytes(b"PK junk")
    shutil.copy(FIXTURE, tmp_path)
    return [*sorted(tmp_path.iterdir()), tmp_path / "missing"]


def poke(widget, rng):
    target = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
    points = [
        QPoint(rng.randrange(max(1, target.width())), rng.randrange(max(1, target.height())))
        for _ in range(rng.choice([1, 1, 3]))
    ]
    if isinstance(widget, QComboBox):
        for _ in range(rng.randrange(1, 4)):
            QTest.keyClick(widget, rng.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))
    elif isinstance(widget, QLineEdit):
        type_into(widget, rng.choice(["", "1", "2", "3", "0", "x y", "<b>", "(", "1:3"]))
    elif rng.random() < 0.3:
        widget.setFocus()
        QTest.keyClick(
            widget,
            rng.choice(KEYS),
            rng.choice([Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier]),
        )
    elif not (isinstance(widget, QAbstractButton) and getattr(widget, "menu", lambda: None)()):
        drag(target, points)


@pytest.mark.parametrize("seed", range(int(os.environ.get("STORM_SEEDS", 2))))
def test_a_storm_raises_nothing_and_leaves_the_window_working(
    empty_window, files, digits, seed, caplog, tmp_path_factory
):
    window, rng, messages = empty_window, random.Random(seed), []
    session, out = window.session, tmp_path_factory.mktemp("out")
    session.failed.connect(messages.append)
    session.selection.explained.connect(lambda: messages.append(session.selection.problem))
    session.opener.use_reader_defaults = lambda: None  # all of MNIST would only make it slow
    session.opener.use_dataset(digits.take(slice(2900, 3050)))
    menus = window.menuBar().findChildren(QMenu)
    # In older PySide6, `QAction.menu()` can leave the menu that it returns unusable.
    openers = [menu.menuAction() for menu in menus]
    commands = [
        a
        for menu in menus
        for a in menu.actions()
        if a.text()
        and not re.search("Quit|Open (mnist|digits|printed)", a.text())
        and a not in openers
    ]
    for _ in range(int(os.environ.get("STORM_STEPS", 300))):
        dialog, roll = QApplication.activeModalWidget(), rng.random()
        if isinstance(dialog, QFileDialog):
            saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            dialog.filesSelected.emit(
                [str(out / f"{roll}.{dialog.defaultSuffix()}" if saving else rng.choice(files))]
            )
            dialog.reject()
        elif dialog:
            click(rng.choice([b for b in dialog.findChildren(QAbstractButton) if b.isVisible()]))
        elif roll < 0.05:
            session.opener.open(rng.sample(files, rng.choice([1, 1, 2])))
        elif roll < 0.25:
            rng.choice(commands).trigger()
        else:
            poke(
                rng.choice(
                    [
                        w
                        for kind in TARGETS
                        for w in window.findChildren(kind)
                        if w.isVisible() and w.isEnabled()
                    ]
                ),
                rng,
            )
        QTest.qWait(rng.choice([0, 0, 5, 25]))
    settle(window)
    for dialog in window.findChildren(QDialog):
        dialog.reject()
    window.filler.restore()
    session.opener.use_dataset(digits, wb.load_pipeline().spec)
    if QApplication.activeModalWidget():
        answer(window, "Discard")
    settle(window)
    assert window.verdict.answer.text() == "7"
    assert [
        record.exc_text or record.exc_info
        for record in caplog.records
        if record.levelno >= logging.ERROR
    ] == []
    assert [message for message in messages if UNEXPECTED.search(message)] == []
