import numpy as np
from PySide6.QtCore import Qt

from tests.driving import CONTROL, choose, click, click_figure, click_tile, press, settle, type_into
from workbench.figures.model import Dots


def test_audit_relabel_exclude_and_undo(empty_window, digits):
    window, data = empty_window, digits.take(slice(0, 600))
    wrong = int(np.flatnonzero(data.labels == 0)[0])
    window.session.opener.use_dataset(data.relabelled([wrong], ["7"]))
    window.go_to(window.audit)
    click(window.audit.run)
    settle(window)
    assert window.audit.suspects.ids[0] == data.ids[wrong]
    window.audit.suspects.setFocus()
    click_tile(window.audit.suspects, 0)
    press(window, Qt.Key.Key_R)
    press(window, Qt.Key.Key_X)
    dataset = window.session.bench.dataset
    assert (dataset.label(wrong), dataset.ids[dataset.excluded].tolist()) == (
        "0",
        [window.audit.suspects.ids[1]],
    )
    for _ in range(2):
        press(window, Qt.Key.Key_Z, CONTROL)
    assert (
        window.session.bench.dataset.label(wrong),
        window.session.bench.dataset.excluded.any(),
    ) == ("7", False)


def test_two_runs_explain_one_sample_side_by_side(window):
    choose(window.pipeline.preset, "template")
    click(window.inspect.evaluation.run)
    settle(window)
    window.go_to(window.compare)
    assert "beyond chance" in window.compare.verdict.text()
    click_tile(window.compare.broke, 0)
    settle(window)
    first, second = (row[0].title for row in window.evidence.page.rows)
    label = window.session.selection.subject.label
    assert first == f"A read {label}: Outlines"
    assert second.startswith("B read ")
    assert not second.startswith(f"B read {label}")


def test_the_gallery_sorts_by_margin(window, digits):
    choose(window.inspect.evaluation.order, "Greatest margin first")
    readings = window.session.evaluation.result.readings
    margins = readings["margin"][
        np.searchsorted(digits.ids[readings["index"]], window.inspect.evaluation.gallery.ids)
    ]
    assert (np.diff(margins) <= 0).all()
    assert margins[0] > margins[-1]


def test_a_sweeps_point_opens_its_run(window):
    window.go_to(window.inspect.sweep)
    type_into(window.inspect.sweep.values, "2, 4, 8")
    settle(window)
    view = window.inspect.sweep.view.figures[0]
    value, accuracy = next(layer for layer in view.figure.layers if isinstance(layer, Dots)).points[
        1
    ]
    click_figure(view, value, accuracy)
    settle(window)
    evaluation = window.session.evaluation
    assert (
        100 * evaluation.result.accuracy,
        evaluation.stale,
        window.session.bench.protocol.per_class,
    ) == (accuracy, False, 4)
    evaluation.step_error()
    settle(window)
    explanation = window.session.selection.explanation
    assert explanation.predicted != explanation.subject.label
