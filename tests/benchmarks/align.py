"""Response times of the Align workspace. Run it under Xvfb."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.driving import CONTROL, LEFT, press, settle
from workbench.gui.launch import open_window


def until_drawn(window, act):
    aligning = window.session.aligning
    before = aligning.drawn
    start = time.perf_counter()
    act()
    while aligning.drawn is before:
        QApplication.processEvents()
        time.sleep(0.0002)
    QApplication.processEvents()  # which paints
    return time.perf_counter() - start


def open_walks(window, length, folder):
    paths = [folder / f"{side}{length}.csv" for side in "ab"]
    for path, walk in zip(paths, np.random.default_rng(length).normal(size=(2, length)).cumsum(1)):
        np.savetxt(path, walk)
    return until_drawn(window, lambda: window.session.aligning.open_files(paths))


def drag_time(window, places):
    matrix = window.align.pair.matrix
    target = matrix.viewport()
    first, *others = (matrix.position_of(*place) for place in places)
    QTest.mousePress(target, LEFT, pos=first)
    times = [until_drawn(window, lambda at=at: QTest.mouseMove(target, at)) for at in others]
    QTest.mouseRelease(target, LEFT, pos=others[-1])
    settle(window)
    return np.median(times)


def main(folder):
    window = open_window([])
    window.activateWindow()
    settle(window)
    press(window, Qt.Key.Key_4, CONTROL)
    settle(window)
    print(f"Opening 20,000 points: {open_walks(window, 20_000, folder):.2f} s")
    open_walks(window, 1000, folder)
    settle(window)
    point = drag_time(window, [(-20 - 12 * step, 500) for step in range(11)])
    band = drag_time(window, [(500 + 20 * step, 400) for step in range(21)])
    print(f"Dragging a point of 1,000: {1000 * point:.0f} ms; the band: {1000 * band:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["WORKBENCH_HOME"] = home
        main(Path(home))
