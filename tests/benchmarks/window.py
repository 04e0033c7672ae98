"""The window's response times, on all of MNIST. Run it on a display or under xvfb-run."""

import os
import subprocess
import sys
import tempfile
import time

STARTED = float(os.environ.get("BENCHMARK_STARTED", 0))


def opened():
    from tests.driving import wait_for
    from workbench.gui.launch import open_window

    window = open_window([])
    wait_for(lambda: window.windowHandle().isExposed())
    shown = time.time()
    until_drawn(window)
    if STARTED:
        print(
            f"window shown after {shown - STARTED:.2f} s, usable after {time.time() - STARTED:.2f} s",
            flush=True,
        )
        os._exit(0)
    return window


def until_drawn(window):
    from PySide6.QtWidgets import QApplication

    from tests.driving import wait_for

    selection = window.session.selection
    wait_for(lambda: selection.explanation and not selection.stale)
    QApplication.processEvents()


def report(name, seconds):
    import numpy as np

    print(
        f"{name}: median {1e3 * np.median(seconds):.1f} ms, worst {1e3 * max(seconds):.1f} ms",
        flush=True,
    )


def longest_stall(window, action):
    """The longest gap between ticks of a timer on the GUI thread, until all jobs have ended."""
    import numpy as np
    from PySide6.QtCore import QTimer

    from tests.driving import settle

    ticks, timer = [time.perf_counter()], QTimer(interval=1)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    action()
    settle(window)
    return np.diff([*ticks, time.perf_counter()]).max()


def main():
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from tests.driving import LEFT, choose, click_tab, draw, figure, settle
    from tests.helpers import STROKES

    for launch in ("first", "second", "third"):
        print(f"{launch} launch: ", end="", flush=True)
        subprocess.run(
            [sys.executable, "-m", __spec__.name],
            env=os.environ | {"BENCHMARK_STARTED": str(time.time())},
        )
    window = opened()
    settle(window)
    pad, times, barcodes = window.draw.pad, [], []
    for strokes in [*STROKES.values()] * 6:
        pad.clear()
        end = draw(pad, strokes, release=False)
        settle(window)
        start = time.perf_counter()
        QTest.mouseRelease(pad, LEFT, pos=end)
        until_drawn(window)
        times.append(time.perf_counter() - start)
        settle(window)
        barcodes.append(time.perf_counter() - start)
    report("pen-up to all views drawn", times)
    report("pen-up to the barcode drawn", barcodes)
    settle(window)
    view, times = figure(window.evidence, "Cost matrix"), []
    for step in range(3, 60):
        start = time.perf_counter()
        QTest.mouseMove(
            window.windowHandle(), view.viewport().mapTo(window, view.position_of(step, step))
        )
        QApplication.processEvents()
        QApplication.processEvents()
        times.append(time.perf_counter() - start)
        assert window.session.selection.cursor.cell == (step, step)
    report("hover", times)
    click_tab(window.inputs, "Data")
    times = []
    for step in range(100):
        start = time.perf_counter()
        window.data.gallery.verticalScrollBar().setValue(step * 7919)
        QApplication.processEvents()
        times.append(time.perf_counter() - start)
    report("scrolling 70,000 thumbnails", times)
    stall = longest_stall(window, lambda: choose(window.evaluation.scope, "All samples"))
    print(f"longest stall while evaluating 10,000: {1e3 * stall:.0f} ms")


if __name__ == "__main__":
    if STARTED:
        opened()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(WORKBENCH_HOME=folder, WORKBENCH_CACHE=folder)
        main()
