"""The window's response times, on all of MNIST. Run it on a display or under xvfb-run."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

STARTED = float(os.environ.get("BENCHMARK_STARTED", 0))


def opened():
    from tests.driving import wait_for
    from workbench.gui.launch import open_window

    window = open_window(sys.argv[1:])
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
    """Asleep between events, as the real loop is: polling would take the GIL from the workers."""
    from PySide6.QtCore import QEventLoop
    from PySide6.QtWidgets import QApplication

    selection = window.session.selection
    while selection.stale or not (selection.explanation or selection.problem):
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    assert selection.explanation, selection.problem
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


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def print_memory(window):
    from tests.driving import settle

    memory = []
    for step in range(1501):  # the allocator takes some hundreds to settle
        window.session.selection.select_sample(60_000 + step)
        until_drawn(window)
        if step in (500, 1500):
            settle(window)
            memory.append(resident_megabytes())
    print("memory before and after 1,000 selections: {:.0f} MB, {:.0f} MB".format(*memory))


def stalls(window, folder):
    """Each action's time to finish, and the longest stall of the GUI thread during it."""
    import cv2
    import numpy as np
    from PIL import Image

    import workbench as wb
    from scripts.compose_pages import compose
    from tests.driving import answer, choose, save_as
    from tests.helpers import drawn
    from workbench.figures.actions import SelectCell

    session, mnist, rng = window.session, window.session.bench.dataset, np.random.default_rng(0)
    photo = cv2.resize(compose(mnist, ("form", "desk"), rows=20, columns=30)[0], (4032, 3024))
    cv2.imwrite(str(folder / "photo.jpg"), photo)
    sheet = Image.fromarray(compose(mnist, ("ruled",))[0])
    sheet.save(folder / "pages.pdf", save_all=True, append_images=[sheet] * 49, resolution=200)
    many = wb.Dataset.of(mnist.samples[:6000], mnist.labels[:6000] * 20 + np.arange(6000) % 20)
    long = wb.load_dataset((rng.normal(size=(6, 20_000)).cumsum(1), [0, 1] * 3))
    actions = {
        "open a cell": lambda: session.evaluation.open_cell(SelectCell(1, 1)),
        "change the radius": lambda: session.bench.change({"classifier.radius": 6}),
        "change the contour": lambda: session.bench.change({"representation.points": 48}),
        "move the scale": lambda: session.topology.set_options(scale=40),
        "light a bar": lambda: session.topology.set_options(bar=(0, 1)),
        "copy the views": lambda: window.exports.copy(window.evidence.view),
        **{
            f"preset {name}": partial(choose, window.pipeline.preset, name)
            for name in ("lda", "template", "elastic")
        },
        "relabel one of 70,000": lambda: session.labelling.relabel({5: "x"}),
        "add a drawing to 70,000": lambda: (
            session.selection.select_drawing(drawn("3")),
            session.labelling.teach("x"),
        ),
        "open a 12-megapixel form": lambda: session.opener.open([folder / "photo.jpg"]),
        "open another": lambda: session.opener.open([folder / "photo.jpg"]),
        "label its 600 cells": lambda: session.labelling.label_in_sequence("0123456789", True),
        "open a 50-page PDF": lambda: session.opener.open([folder / "pages.pdf"]),
        "save the project": lambda: save_as(window, folder / "p.gwb"),
        "open the project": lambda: session.opener.open([folder / "p.gwb"]),
        "open 200 classes": lambda: (
            window.go_to(window.inspect.evaluation),
            session.saver.save(),
            session.opener.use_dataset(many),
        ),
        "audit 6,000": session.auditing.run,
        "open series of 20,000 points": lambda: (
            session.opener.use_dataset(long),
            answer(window, "Discard"),
        ),
        "select one of them": lambda: session.selection.select_sample(3),
        "warp them": window.evidence.warped.click,
    }
    for name, action in actions.items():
        start = time.perf_counter()
        stall = longest_stall(window, action)
        print(
            f"{name}: done in {time.perf_counter() - start:.2f} s, longest stall {1e3 * stall:.0f} ms",
            flush=True,
        )


def edits(window, folder):
    """Each time runs until the selected glyph has been read again and drawn."""
    from tests.driving import save_as, settle, wait_for
    from tests.helpers import drawn

    session = window.session
    session.selection.select_sample(60_000)
    settle(window)
    relabelled, redrawn = [], []
    for step in range(20):
        start = time.perf_counter()
        session.labelling.relabel({step: str(step % 3)})
        relabelled.append(time.perf_counter() - start)
        until_drawn(window)
        redrawn.append(time.perf_counter() - start)
        settle(window)
    report("relabelling one of 70,000", relabelled)
    report("the same, until the glyph is read again and drawn", redrawn)
    session.labelling.toggle_excluded([7])
    session.selection.select_drawing(drawn("3"))
    session.labelling.teach("3")
    save_as(window, folder / "edited.gwb")
    print("a launch on the edited project: ", end="", flush=True)
    subprocess.run(
        [sys.executable, "-m", __spec__.name, folder / "edited.gwb"],
        env=os.environ | {"BENCHMARK_STARTED": str(time.time())},
    )
    session.opener.open(["printed"])
    settle(window)
    start = time.perf_counter()
    session.opener.open([folder / "edited.gwb"])
    wait_for(lambda: len(session.bench.dataset) > 70_000)
    until_drawn(window)
    print(f"opening that project in a running window: {time.perf_counter() - start:.2f} s")
    session.opener.open(["mnist"])
    settle(window)


def main():
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from tests.driving import LEFT, choose, click_tab, draw, figure, settle
    from tests.helpers import STROKES

    for launch in ("first", "second", "third", "fourth"):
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
    click_tab(window.inputs, "Samples")
    times = []
    for step in range(100):
        start = time.perf_counter()
        window.samples.gallery.verticalScrollBar().setValue(step * 7919)
        QApplication.processEvents()
        times.append(time.perf_counter() - start)
    report("scrolling 70,000 thumbnails", times)
    stall = longest_stall(window, lambda: choose(window.inspect.evaluation.scope, "All samples"))
    print(f"longest stall while evaluating 10,000: {1e3 * stall:.0f} ms")
    print_memory(window)
    edits(window, Path(os.environ["WORKBENCH_HOME"]))
    stalls(window, Path(os.environ["WORKBENCH_HOME"]))


if __name__ == "__main__":
    if STARTED:
        opened()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(WORKBENCH_HOME=folder, WORKBENCH_CACHE=folder)
        main()
