"""Ordinary steps that must not lose work. Those that need the window are in tests/gui."""

from dataclasses import replace

import numpy as np
import pytest

import workbench as wb
from tests.session.harness import Harness, small_set, write_pages
from workbench.core.document import Project
from workbench.core.errors import WorkbenchError
from workbench.io.projects.archive import load_project, save_project
from workbench.io.projects.autosaves import autosave_folder
from workbench.scan.surface import Surface


@pytest.fixture
def harness():
    made = Harness(small_set())
    yield made
    made.crash()


def labels_in(path):
    return load_project(path).document.dataset.texts.tolist()


def shown_labels(harness):
    return [(mark.label, mark.excluded) for mark in harness.session.scans.marks]


def test_after_a_switch_during_a_save_the_next_save_asks_for_a_name(harness, tmp_path):
    harness.session.labelling.relabel({0: "mine"})
    harness.save_as(tmp_path / "first.gwb")
    harness.session.opener.new_dataset()
    harness.settle()
    assert (len(harness.bench.dataset), harness.questions) == (0, [])
    harness.session.saver.save()
    harness.settle()
    assert len(harness.name_requests) == 1
    assert labels_in(tmp_path / "first.gwb")[0] == "mine"


def test_a_save_that_fails_stops_the_switch_behind_it(harness, tmp_path):
    harness.session.labelling.relabel({0: "mine"})
    harness.save_as(tmp_path / "no folder" / "first.gwb")
    harness.session.opener.new_dataset()
    harness.settle()
    assert "No such file" in harness.failures[0]
    assert "unsaved work" in harness.questions[0].text
    assert (harness.bench.dataset.label(0), harness.bench.history.path) == ("mine", None)


def test_corrections_outlast_adding_pages_and_show_on_the_page(harness):
    labelling = harness.session.labelling
    harness.add_page()
    harness.label_boxes("abc")
    labelling.add_pages_to_set()
    labelling.relabel({9: "corrected"})
    labelling.toggle_excluded([10])
    labelling.add_pages_to_set()
    harness.add_page(name="another")
    harness.label_boxes("xyz")
    labelling.add_pages_to_set()
    dataset = harness.bench.dataset
    assert dataset.texts[9:].tolist() == ["corrected", *"bcxyz"]
    assert np.flatnonzero(dataset.excluded).tolist() == [10]
    harness.session.scans.show_page(0)
    assert shown_labels(harness) == [("corrected", False), ("b", True), ("c", False)]
    assert [mark.label for mark in harness.bench.document.pages[0].marks] == [""] * 3


def test_corrections_outlast_turning_the_page(harness):
    harness.add_page()
    harness.label_boxes("abc")
    harness.session.labelling.add_pages_to_set()
    harness.session.labelling.toggle_excluded([10])
    harness.session.boxes.turn(180)
    harness.session.labelling.add_pages_to_set()
    harness.settle()
    assert shown_labels(harness) == [("c", False), ("b", True), ("a", False)]
    dataset = harness.bench.dataset
    assert sorted(dataset.texts[9:][dataset.usable[9:]]) == ["a", "c"]


def test_deleting_a_box_excludes_its_sample_until_undone(harness):
    harness.add_page()
    harness.label_boxes("abc")
    harness.session.labelling.add_pages_to_set()
    harness.session.boxes.delete_chosen()
    assert np.flatnonzero(harness.bench.dataset.excluded).tolist() == [9]
    harness.bench.undo()
    assert shown_labels(harness) == [("a", False), ("b", False), ("c", False)]


def test_an_id_is_never_given_twice(harness, tmp_path):
    harness.add_page()
    harness.label_boxes("a")
    harness.session.labelling.add_pages_to_set()
    harness.bench.undo()
    harness.save_as(tmp_path / "p.gwb")
    harness.settle()
    harness.open(tmp_path / "p.gwb")
    harness.session.labelling.add_pages_to_set()
    assert harness.bench.dataset.ids[9:].tolist() == [10]


def test_an_autosave_stays_if_its_recovery_is_cancelled(harness, tmp_path):
    harness.session.labelling.relabel({0: "mine"})
    harness.session.autosaver.update()
    harness.settle()
    harness.crash()
    autosave = harness.session.autosaver.file.path
    again = Harness()
    again.session.opener.open([write_pages(tmp_path / "scan.tif", 1)], default=small_set)
    again.session.opener.offer_recovery()
    again.settle()
    again.answer("Open")
    again.settle()
    again.answer("Cancel")
    again.session.keeper.quit(again.crash)
    again.answer("Discard")
    again.settle()
    assert labels_in(autosave)[0] == "mine"


def test_recovered_work_leaves_the_autosave_only_when_it_is_saved(harness, tmp_path):
    harness.session.labelling.relabel({0: "mine"})
    harness.session.autosaver.update()
    harness.settle()
    harness.crash()
    again = Harness(small_set())
    again.session.opener.offer_recovery()
    again.settle()
    again.answer("Open")
    again.settle()
    assert len(list(autosave_folder().glob("*.gwb"))) == 1
    again.save_as(tmp_path / "p.gwb")
    again.settle()
    assert (list(autosave_folder().iterdir()), labels_in(tmp_path / "p.gwb")[0]) == ([], "mine")


def test_the_second_window_to_save_is_told_and_can_save_a_copy(harness, tmp_path):
    harness.save_as(tmp_path / "p.gwb")
    harness.settle()
    second = Harness()
    second.open(tmp_path / "p.gwb")
    for window, label in ((harness, "first"), (second, "second")):
        window.session.labelling.relabel({0: label})
        window.session.saver.save()
        window.settle()
    assert (harness.questions, second.bench.history.unsaved) == ([], True)
    assert "p.gwb was changed" in second.questions[0].text
    second.answer("Save a copy")
    second.name_requests.pop()(tmp_path / "copy.gwb")
    second.settle()
    assert [labels_in(tmp_path / name)[0] for name in ("p.gwb", "copy.gwb")] == ["first", "second"]


def test_a_pipeline_whose_plugin_is_missing_is_kept(harness, tmp_path):
    spec = harness.bench.spec.changed({"classifier": "absent", "classifier.depth": 3})
    save_project(Project(replace(harness.bench.document, spec=spec)), tmp_path / "p.gwb")
    harness.open(tmp_path / "p.gwb")
    assert "no classifier called 'absent'" in harness.session.selection.problem
    harness.session.labelling.relabel({0: "mine"})
    harness.session.saver.save()
    harness.settle()
    assert labels_in(tmp_path / "p.gwb")[0] == "mine"
    assert load_project(tmp_path / "p.gwb").document.spec == spec


def test_opening_other_data_asks_about_the_users_runs_only(harness):
    assert len(harness.bench.document.runs) == 1  # the one that starts by itself
    harness.session.opener.use_dataset(small_set("second"))
    harness.settle()
    harness.session.evaluation.run()
    harness.settle()
    harness.session.opener.use_dataset(small_set("third"))
    harness.answer("Cancel")
    assert (harness.bench.dataset.name, len(harness.bench.document.runs)) == ("second", 2)


def test_an_export_outlasts_escape_and_quitting(harness):
    events = []
    harness.session.keeper.export("Writing", lambda: events.append("written"))
    harness.session.cancel()
    harness.answer("Let it finish")
    harness.session.keeper.quit(lambda: events.append("closed"))
    harness.settle()
    assert events == ["written", "closed"]


def test_an_export_that_fails_keeps_the_window_open(harness):
    def write():
        raise WorkbenchError("the disk is full")

    closed = []
    harness.session.keeper.export("Writing", write)
    harness.session.keeper.quit(lambda: closed.append(True))
    harness.settle()
    assert (harness.failures, closed) == (["the disk is full"], [])


def test_three_quick_saves_all_happen_in_order(harness, tmp_path):
    saved = []
    harness.session.saver.saved.connect(saved.append)
    paths = [tmp_path.resolve() / f"{name}.gwb" for name in "abc"]
    for path in paths:
        harness.session.labelling.relabel({0: path.stem})
        harness.save_as(path)
    harness.settle()
    assert saved == paths
    assert [labels_in(path)[0] for path in paths] == list("abc")


def test_undo_while_pages_load_takes_back_the_users_edit(harness, tmp_path):
    harness.session.labelling.relabel({0: "mine"})
    harness.session.opener.open([write_pages(tmp_path / "many.tif", 4)])
    while len(harness.bench.document.pages) < 2:
        harness.step()
    harness.bench.undo()
    harness.settle()
    assert (harness.bench.dataset.label(0), len(harness.bench.document.pages)) == ("bar", 4)
    harness.bench.redo()
    assert (harness.bench.dataset.label(0), len(harness.bench.document.pages)) == ("mine", 4)


def test_a_project_reopens_as_it_was_on_screen(harness, tmp_path):
    session = harness.session
    harness.add_page()
    harness.add_page(name="second")
    session.labelling.relabel({0: "<b>ring"})
    for preset in ("template", "knn"):
        harness.bench.load_pipeline(preset)
        session.evaluation.run()
        harness.settle()
    session.auditing.run()
    session.sweeping.run("classifier.neighbours", "1, 3")
    harness.settle()
    session.evaluation.show_run(harness.bench.document.runs[1])
    session.comparing.choose(2, 0)
    session.selection.select_sample(4)
    session.workspace = "Scan"
    harness.save_as(tmp_path / "p.gwb")
    harness.settle()
    again = Harness()
    again.bench.opened.connect(lambda view: setattr(again.session, "workspace", view.workspace))
    again.open(tmp_path / "p.gwb")
    before, after = harness.bench.document, again.bench.document
    assert vars(again.session.view()) == vars(session.view())
    assert again.session.evaluation.shown.title == "2. template"
    assert not (again.session.evaluation.stale or again.bench.history.unsaved)
    assert after.audit.suspects and after.audit.to_json() == before.audit.to_json()
    assert [(p.value, p.result.to_json()) for p in after.sweep.points] == [
        (p.value, p.result.to_json()) for p in before.sweep.points
    ]


def test_what_a_killed_autosave_leaves_is_cleared_but_a_living_ones_is_not(harness):
    harness.session.labelling.relabel({0: "mine"})
    harness.session.autosaver.update()
    harness.settle()
    living = autosave_folder() / f".{harness.session.autosaver.file.path.name}.12345678.part"
    left = [autosave_folder() / name for name in (".0123ab.gwb.12345678.part", "0123ab.lock")]
    for path in (living, *left):
        path.touch()
    again = Harness()
    again.session.opener.offer_recovery()
    again.settle()
    assert [path.exists() for path in (living, *left)] == [True, False, False]
    assert again.questions == []


def test_edits_go_on_after_one_fails(harness, monkeypatch):
    harness.add_page()
    mark_in = Surface.mark_in

    def failing(surface, box):
        if box == (0, 0, 5, 5):
            raise WorkbenchError("no good")
        return mark_in(surface, box)

    monkeypatch.setattr(Surface, "mark_in", failing)
    harness.session.boxes.draw((0, 0, 5, 5))
    harness.session.boxes.draw((5, 5, 130, 60))
    harness.settle()
    assert harness.failures == ["no good"]
    assert (5, 5, 130, 60) in [mark.box for mark in harness.session.scans.marks]


def test_a_result_cannot_land_on_another_document(harness):
    harness.session.auditing.run()
    harness.unstarted.pop()()  # it has finished, and its result is on its way
    harness.session.opener.use_dataset(small_set("other"))
    harness.settle()
    assert harness.bench.document.audit is None


def test_a_box_in_the_set_is_not_its_own_neighbour(harness):
    harness.add_page()
    harness.label_boxes("abc")
    harness.session.labelling.add_pages_to_set()
    harness.settle()
    scans = harness.session.scans
    assert all(mark.reading != mark.label and mark.confidence < 0.99 for mark in scans.marks)
    explanation = harness.session.selection.explanation
    assert explanation.subject.id == 9
    assert all(9 not in found.ids for found in explanation.neighbours)


def test_a_sweeps_protocol_does_not_follow_to_other_data(harness):
    harness.session.sweeping.run("per_class", "1, 2")
    harness.settle()
    harness.session.sweeping.open_point(0)
    assert harness.bench.protocol.per_class == 1
    harness.session.opener.use_dataset(small_set("other"))
    harness.answer("Discard")
    harness.settle()
    protocol = harness.session.evaluation.result.protocol
    assert (protocol.per_class, protocol.validation) == (None, False)


def test_a_page_switches_plain_mnist_to_the_readers_defaults_without_a_question(mnist):
    harness = Harness()
    harness.session.opener.use_dataset(mnist)
    harness.add_page()
    assert (harness.bench.dataset.name, harness.bench.spec) == (
        "digits",
        wb.load_pipeline("elastic").spec,
    )
    assert [mark.reading for mark in harness.session.scans.marks] == list("704")
    assert (harness.questions, harness.bench.history.past) == ([], [])


@pytest.fixture
def added(harness):
    """With the three boxes of a page in the set, as ids 9, 10 and 11."""
    harness.add_page()
    harness.label_boxes("abc")
    harness.session.labelling.add_pages_to_set()
    harness.settle()
    return harness


def test_exclusions_follow_a_page_to_another_set(added, tmp_path):
    added.session.labelling.toggle_excluded([10])
    added.save_as(tmp_path / "p.gwb")
    added.session.opener.new_dataset()
    added.settle()
    assert not added.bench.history.unsaved
    added.session.labelling.add_pages_to_set()
    assert added.bench.dataset.excluded.tolist() == [False, True, False]


def test_cropping_keeps_samples_and_resizing_renews_one(added):
    added.session.boxes.crop((0, 0, 140, 70))
    added.settle()
    assert (len(added.session.scans.marks), added.bench.dataset.excluded.any()) == (2, False)
    added.session.boxes.draw((5, 5, 60, 30), [added.session.scans.marks[0].box])
    added.settle()
    dataset = added.bench.dataset
    assert (dataset.ids[dataset.excluded].tolist(), dataset.label(12)) == ([9], "a")
    assert np.array_equal(dataset.store[12], added.session.scans.marks[0].ink)


def test_the_page_follows_the_selection(added):
    added.session.selection.select_sample(11)
    assert added.session.scans.focus.label == "c"
    added.session.selection.select_sample(0)
    assert added.session.scans.chosen == []


def test_readings_of_an_earlier_pipeline_are_stale_and_never_become_labels(harness):
    harness.add_page()
    other = small_set("other")
    renamed = other.relabelled(range(9), [f"new {label}" for label in other.texts])
    harness.session.opener.use_dataset(renamed, wb.load_pipeline("lda").spec)
    harness.session.cancel()
    assert harness.session.scans.stale
    harness.session.labelling.accept_confident()
    harness.settle()
    labels = {mark.label for mark in harness.session.scans.marks} - {""}
    assert not harness.session.scans.stale
    assert labels and labels <= set(renamed.classes)


def test_a_name_with_a_dot_still_makes_a_project(harness, tmp_path):
    harness.add_page(name="caf\udce9.png")  # as Python reads a file name that is not UTF-8
    for _ in range(2):
        harness.save_as(tmp_path / "form.v2")
        harness.settle()
    assert "form.v2.gwb already exists" in harness.questions[0].text
    assert len(load_project(tmp_path / "form.v2.gwb").document.pages) == 1


def test_the_example_page_gives_way_to_the_users(harness):
    harness.session.opener.open_example_page()
    harness.settle()
    assert (len(harness.bench.document.pages), harness.bench.history.unsaved) == (1, False)
    harness.add_page()
    assert [page.name for page in harness.bench.document.pages] == ["page"]
