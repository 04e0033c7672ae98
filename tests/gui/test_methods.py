import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.driving import choose, click, click_figure, click_tab, drag, draw, settle
from tests.helpers import STROKES
from workbench.figures.model import Dots
from workbench.io.presets import preset_names


@pytest.mark.parametrize("preset", sorted(set(preset_names()) - {"dtw", "dtw-tuned"}))
def test_every_image_preset_fills_every_view(empty_window, digits, preset):
    window = empty_window
    window.session.bench.load_pipeline(preset)
    window.session.opener.use_dataset(digits.take(slice(2850, 3020)))
    settle(window)
    for page in window.session.selection.pages:
        click_tab(window.evidence.tabs, page.title)
        assert window.evidence.page.rows
        window.grab()
    assert len(window.inspect.topology.view.figures) == 4
    assert ("illustration" in window.inspect.topology.readout.text()) == (
        preset not in ("betti-chaincode-dtw", "topology")
    )
    assert window.banner.isHidden()


def test_the_scale_cursor_and_a_clicked_bar(window):
    draw(window.draw.pad, STROKES["0"])
    settle(window)
    assert "query β₀ = 1, β₁ = 1" in window.inspect.topology.readout.text()
    skeleton, bars = window.inspect.topology.view.figures[:2]
    click_figure(bars, 40, 3)  # below the three rows of H0
    settle(window)
    assert skeleton.figure.layers[-1].name == "loop"
    drag(bars.viewport(), [bars.position_of(x, 5) for x in (5, 60, bars.figure.bounds[1])])
    settle(window)
    assert "query β₀ = 1, β₁ = 0" in window.inspect.topology.readout.text()
    click(window.inspect.topology.diagram)
    choose(window.inspect.topology.complex, "Cubical")
    settle(window)
    assert (bars.figure.x_label, bars.figure.y_label) == ("birth, paleness", "death")


def test_arrow_keys_nudge_the_query_into_another_class(window):
    choose(window.pipeline.preset, "template")
    draw(window.draw.pad, STROKES["3"])
    settle(window)
    assert window.verdict.answer.text() == "3"
    click(window.evidence.view.figures[0].viewport())
    for _ in range(6):
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_Left)
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    settle(window)
    assert window.verdict.answer.text() != "3"
    assert window.evidence.state.text().startswith("Nudged -6, +0, slant +0.1")
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_Home)
    settle(window)
    assert window.verdict.answer.text() == "3"


def test_a_click_in_the_projection_selects_that_sample(window):
    choose(window.pipeline.preset, "lda")
    settle(window)
    click_tab(window.evidence.tabs, "Projection")
    settle(window)
    (view,) = window.evidence.view.figures
    ones = next(
        layer for layer in view.figure.layers if isinstance(layer, Dots) and layer.name == "1"
    )
    click_figure(view, *ones.points.mean(0))
    assert window.session.selection.subject.label == "1"
