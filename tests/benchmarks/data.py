"""The Data workspace's response times. Run it on a display or under xvfb-run."""

import os
import tempfile
import time
from functools import partial

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import workbench as wb
from tests.benchmarks.window import longest_stall, report
from tests.driving import choose, click, click_figure, click_tab, drag, settle
from workbench.gui.launch import open_window

rng = np.random.default_rng(0)


def until(condition):
    """Asleep between events, as the real loop is."""
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()


def show(window, dataset, wrong=0.05):
    """With made-up predictions for every sample. It gives the longest stall as they arrive."""
    others = np.array(dataset.classes)[rng.integers(len(dataset.classes), size=len(dataset))]
    answers = np.where(rng.random(len(dataset)) < wrong, others, dataset.texts)
    result = wb.evaluate(dataset, predictions=answers)
    session = window.session
    session.opener.use_dataset(dataset, wb.load_pipeline("template").spec)
    return longest_stall(window, partial(session.evaluation.take_result, result))


def updates(window, name, actions):
    """From each action until the new listing and the new glyph's reading are drawn."""
    session = window.session
    seconds = []
    for action in actions:
        settle(window)
        before = session.browsing.listing
        started = time.perf_counter()
        action()
        until(lambda before=before: session.browsing.listing is not before)
        until(lambda: not session.selection.stale)
        seconds.append(time.perf_counter() - started)
    report(name, seconds)


def lasso(view):
    centre = rng.uniform(0.35, 0.65, 2) * (view.width(), view.height())
    turns = np.linspace(0, 2 * np.pi, 12)
    points = centre + 110 * np.stack([np.cos(turns), np.sin(turns)], 1)
    drag(view, [QPoint(*point) for point in points.astype(int).tolist()])


def on_mnist(window):
    session, browser, findings = window.session, window.data.browser, window.data.findings
    mnist = session.bench.dataset.with_column("writer", rng.integers(1000, size=70_000))
    show(window, mnist)
    started = time.perf_counter()
    click(window.switch.buttons["Data"])
    until(lambda: session.browsing.listing)
    print(f"opening the workspace on 70,000: {time.perf_counter() - started:.2f} s")
    conditions = [f"label = '{k}' OR slant > 0.{k}" for k in range(10)]

    def typed(condition):
        browser.filter.condition.setText(condition)
        QTest.keyClick(browser.filter.condition, Qt.Key.Key_Return)

    filters = [partial(typed, condition) for condition in conditions]
    updates(window, "a filter, with the gallery", filters)
    click_tab(browser.tabs, "Table")
    click_tab(findings.tabs, "By")
    updates(window, "a filter, with the table and 1,000 writers", filters)
    updates(window, "clearing it", [partial(click, browser.filter.clear)])
    names = ("ink", "label", "writer", "slant", "predicted")
    updates(window, "a sort", [partial(session.browsing.wish, sort=name) for name in names])
    started = time.perf_counter()
    click_tab(findings.tabs, "Slices")
    until(lambda: session.slicing.slices is not None)
    print(f"slices: {time.perf_counter() - started:.2f} s")
    click_tab(findings.tabs, "Matrix")
    started = time.perf_counter()
    click_tab(browser.tabs, "Map")
    until(lambda: browser.map.view.points)
    first = time.perf_counter() - started
    until(lambda: session.mapping.shown.layout.is_final)
    print(
        f"the map shows after {first:.2f} s, and is refined after {time.perf_counter() - started:.1f} s"
    )
    updates(window, "a lasso", [partial(lasso, browser.map.view)] * 10)


def on_many_classes(window):
    session, browser, findings = window.session, window.data.browser, window.data.findings
    evaluation = window.inspect.evaluation
    labels = np.array([f"Alphabet_{k // 40}/character{k % 40:02}" for k in range(4000)])
    pictures = wb.load_dataset("mnist").samples[:40_000]
    click(window.switch.buttons["Inspect"])
    stalls = {"a run arrives": show(window, wb.Dataset.of(pictures, np.tile(labels, 10)), 0.3)}
    actions = {
        "a cell": lambda: click_figure(evaluation.matrix, 2000, 2000),
        "blocks": partial(click, evaluation.blocks, QPoint(8, 8)),
        "the class table": partial(click_tab, evaluation.tabs, "Classes"),
        "the next error": session.evaluation.step_error,
        "evaluating": partial(click, evaluation.run),
        "the comparison": partial(window.go_to, window.compare),
        "the workspace": partial(click, window.switch.buttons["Data"]),
        **{
            tab: partial(click_tab, findings.tabs, tab)
            for tab in ("Pairs", "Slices", "Matrix", "By")
        },
        "sorting the classes": partial(
            findings.parts.grid.sortByColumn, 0, Qt.SortOrder.DescendingOrder
        ),
        "another run": lambda: choose(findings.runs, findings.runs.itemText(0)),
        **{tab: partial(click_tab, browser.tabs, tab) for tab in ("Gallery", "Table", "Map")},
        "a filter": partial(session.browsing.type_condition, "slant > 0.1"),
        "a relabelling": lambda: session.labelling.relabel({5: "new"}),
    }
    stalls |= {name: longest_stall(window, action) for name, action in actions.items()}
    print("longest stalls with 4,000 classes, in ms:")
    print(", ".join(f"{name} {1e3 * seconds:.0f}" for name, seconds in stalls.items()))


def on_many_rows(window):
    browser = window.data.browser
    mnist = wb.load_dataset("mnist")
    chosen = rng.integers(70_000, size=600_000)
    click_tab(browser.tabs, "Table")
    window.session.bench.history.saved = window.session.bench.document
    window.session.opener.use_dataset(
        wb.Dataset.of(mnist.samples[chosen], mnist.labels[chosen], test=np.arange(600_000) < 2000),
        wb.load_pipeline("template").spec,
    )
    settle(window)
    seconds = []
    for step in range(200):
        started = time.perf_counter()
        browser.table.verticalScrollBar().setValue(step * 2999)
        browser.table.viewport().repaint()
        seconds.append(time.perf_counter() - started)
    report("scrolling 600,000 rows", seconds)
    wish = window.session.browsing.wish
    updates(window, "sorting them", [partial(wish, sort=name) for name in ("ink", "label")])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"WORKBENCH_HOME": home, "WORKBENCH_CACHE": home}
        main = open_window([])
        main.autosave_timer.stop()
        settle(main)
        on_mnist(main)
        on_many_classes(main)
        on_many_rows(main)
        main.session.close()
