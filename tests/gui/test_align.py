from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt

import workbench as wb
from tests.driving import (
    CONTROL,
    answer_file_dialog,
    choose,
    click,
    click_figure,
    click_tab,
    drag,
    press,
    save_as,
    settle,
    shown,
    type_into,
)
from workbench.gui.paper import Buttons, PaperDialog

A = [1, 3, 4, 2, 0]
B = [1, 1, 3, 5, 2, 1]


def type_the_pair(window, *both):
    press(window, Qt.Key.Key_4, CONTROL)
    settle(window)
    for source, values in zip(window.align.settings.sources, both):
        type_into(source.field, " ".join(map(str, values)))
        settle(window)


@pytest.fixture
def typed(window):
    type_the_pair(window, A, B)
    return window


def result_of(window):
    settle(window)
    return window.session.aligning.drawn.study.results[0]


def editor(window, name):
    return window.align.settings.measure.editors[name]


def test_a_teacher_follows_the_recurrence_and_the_trace_back(typed):
    pair = typed.align.pair
    assert "1.414 by DTW" in pair.headline.text()
    pair.steps.setFocus()
    press(typed, Qt.Key.Key_Home)
    for _ in range(15):
        press(typed, Qt.Key.Key_Right)
        settle(typed)
    assert pair.readout.text() == "A 2, B 3: 1 + min(↖ 0, ↑ 4, ← 1) = 1; ↖ wins"
    press(typed, Qt.Key.Key_End)
    settle(typed)
    press(typed, Qt.Key.Key_Left)
    settle(typed)
    assert pair.readout.text().startswith("Tracing back. A 0, B 0")


def test_files_open_as_the_two_sides(typed, tmp_path):
    walks = np.random.default_rng(0).normal(size=(2, 80)).cumsum(1)
    for source, walk, name in zip(typed.align.settings.sources, walks, "ab"):
        lines = [f"{time / 10},{value}" for time, value in enumerate(walk)]
        (tmp_path / f"{name}.csv").write_text("\n".join(["time,volts", *lines]))
        click(source.open)
        answer_file_dialog(typed, tmp_path / f"{name}.csv")
    assert result_of(typed).distance == pytest.approx(wb.dtw_align(*walks).distance)


def test_text_that_is_no_series_changes_nothing(typed):
    before = typed.session.aligning.pair
    type_into(typed.align.settings.sources[0].field, "one two")
    settle(typed)
    assert typed.session.aligning.pair is before


def test_a_dragged_point_moves_alone_and_can_be_undone(typed):
    matrix = typed.align.pair.matrix
    edge = next(one for one in matrix.figure.layers if getattr(one, "colour", "") == "query")
    x, y = edge.points[2]
    drag(matrix.viewport(), [matrix.position_of(x + step, y) for step in (0, 0.1, 0.2)])
    moved = result_of(typed).series[0][:, 0]
    assert (moved != A).tolist() == [False, False, True, False, False]
    assert result_of(typed).distance == pytest.approx(wb.dtw_align(moved, B).distance)
    press(typed, Qt.Key.Key_Z, CONTROL)
    assert result_of(typed).series[0][:, 0].tolist() == A


def test_a_dragged_band_sets_the_radius_and_none_takes_it_off(typed):
    matrix = typed.align.pair.matrix
    drag(matrix.viewport(), [matrix.position_of(0.5, y) for y in (4, 3, 2)])
    settle(typed)
    assert typed.session.aligning.options.radius == 1
    type_into(editor(typed, "radius"), "none")
    settle(typed)
    assert typed.session.aligning.options.radius is None


def test_a_measure_shows_only_its_own_parameters(typed):
    choose(editor(typed, "measure"), "msm")
    assert result_of(typed).distance == pytest.approx(wb.dtw_align(A, B, measure="msm").distance)
    assert editor(typed, "c").isVisible()
    assert not editor(typed, "slope_limit").isVisible()


def test_a_path_along_the_border_is_in_sight(window):
    type_the_pair(window, [0] + [5] * 29, [0] * 29 + [5])
    matrix = window.align.pair.matrix
    assert [0, 15] in result_of(window).path.tolist()
    place = matrix.position_of(15, 0)
    picture = matrix.viewport().grab().toImage()
    across = [picture.pixelColor(place.x(), place.y() + step).lightness() for step in (-1, 0, 1)]
    assert max(across) > 200


def test_a_match_of_the_search_opens_as_the_pair(window):
    type_the_pair(window, [0, 4, 0], [9, 9, 0, 4, 0, 9, 9, 9])
    click_tab(window.align.tabs, "Search")
    settle(window)
    view = window.align.search.view.figures[0]
    drag(view.viewport(), [view.position_of(x, 2) for x in (0, 1, 2)])
    settle(window)
    table = window.align.search.matches.grid
    click(table.viewport(), table.visualRect(table.model().index(0, 0)).center())
    assert result_of(window).distance == 0


def test_a_barycentre_becomes_a_side_and_clusters_a_column(empty_window, digits):
    window = empty_window
    window.session.opener.use_dataset(digits.take(slice(60)))
    type_the_pair(window)
    click_tab(window.align.tabs, "Average")
    settle(window)
    click(window.align.average.uses[1])
    settle(window)
    assert window.session.aligning.pair.both[1].name == "average 0"
    click_tab(window.align.tabs, "Cluster")
    settle(window)
    click(window.align.clusters.add)
    settle(window)
    column = window.session.bench.dataset.columns["cluster"]
    assert len(set(column.tolist())) == window.align.clusters.count.value()
    click_figure(window.align.clusters.view.figures[0], 5, 40)
    settle(window)
    assert all(name.startswith("#") for name, _ in window.session.aligning.pair.both)


def test_a_figure_has_the_chosen_panels_and_titles(typed, tmp_path):
    click(typed.align.save)
    dialog = shown(typed, PaperDialog)
    click(dialog.shown["Linked points"])
    dialog.titles["Summed cost"].setText("Costs <b>so far")
    click(dialog.buttons.button(Buttons.Save))
    answer_file_dialog(typed, tmp_path / "pair.svg")
    words = " ".join(ElementTree.parse(tmp_path / "pair.svg").getroot().itertext())
    assert "Costs <b>so far" in words and "1.414 by DTW" in words
    assert "Linked points" not in words


def test_a_project_keeps_the_pair(typed, tmp_path):
    save_as(typed, tmp_path / "pair.gwb")
    type_the_pair(typed, [7, 7])
    typed.session.opener.open([tmp_path / "pair.gwb"])
    assert [one[:, 0].tolist() for one in result_of(typed).series] == [A, B]


def test_save_alignment_takes_the_measure_and_the_paper(qapp, tmp_path):
    path = tmp_path / "pair.svg"
    wb.save_alignment(A, B, path, panels=["Series"], size=(4, 2), measure="msm", c=0.5)
    root = ElementTree.parse(path).getroot()
    words = " ".join(root.itertext())
    assert "MSM, c 0.5" in words and "Distance matrix" not in words
    assert float(root.get("width").removesuffix("mm")) == pytest.approx(4 * 25.4, rel=0.01)
