"""Random work, with jobs ending in any order, against a model of what the user has done.

MACHINE_EXAMPLES lengthens the run, and MACHINE_SEED varies it.
"""

import copy
import gc
import os
import tempfile
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import workbench as wb
from tests.session.harness import SLOT, Harness, page_pixels, small_set
from workbench.core.document import Document, Project
from workbench.core.spec import Protocol
from workbench.io.files import stamp_of
from workbench.io.projects.archive import load_project, save_project
from workbench.io.projects.autosaves import autosave_folder
from workbench.session.bench import EDIT

EXCLUDED = " (excluded)"
choices = st.integers(0, 11)
acting = precondition(lambda machine: not machine.is_asked)


@dataclass
class Content:
    """What undo steps through. A box that is in the set has its label under `samples`."""

    samples: dict  # a name, or (page, slot), to (label, excluded)
    pages: dict  # a name to its three boxes' own labels


@dataclass
class Work:
    """The model of one document."""

    name: str
    now: Content
    runs: set = field(default_factory=set)  # the titles of those that the user asked for
    past: list = field(default_factory=list)
    future: list = field(default_factory=list)
    asked_for_a_run: bool = False
    kept: list = field(default_factory=list)  # (content, runs) that can be had again from a file

    def edit(self, change):
        before = copy.deepcopy(self.now)
        change(self.now)
        if self.now != before:
            self.step(before)

    def step(self, before):
        self.past.append(before)
        self.future.clear()

    def travel(self, source, sink):
        if source:
            sink.append(self.now)
            self.now = source.pop()


def content_of(document):
    dataset = document.dataset
    samples = {}
    for name, label, excluded in zip(dataset.names, dataset.texts, dataset.excluded):
        page, _, box = name.partition(" at ")
        key = (page, int(box.split(",")[0]) // SLOT) if box else name
        assert key not in samples
        samples[key] = (str(label), bool(excluded))
    pages = {
        page.name: [box_text(mark.label, mark.excluded) for mark in page.marks]
        for page in document.pages
    }
    return Content(samples, pages)


def box_text(label, excluded):
    return label + EXCLUDED if excluded else label


def titles_of(document):
    return {run.title for run in document.runs}


def pages_of(content):
    """With each box's label taken back from the set."""
    pages = copy.deepcopy(content.pages)
    for key, sample in content.samples.items():
        if isinstance(key, tuple) and key[0] in pages:
            pages[key[0]][key[1]] = box_text(*sample)
    return pages


def add_to_set(content):
    for page, labels in content.pages.items():
        for slot, label in enumerate(labels):
            if label:
                content.samples[page, slot] = (label.removesuffix(EXCLUDED), EXCLUDED in label)
                labels[slot] = ""


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        os.environ["WORKBENCH_HOME"] = self.folder.name
        self.paths = [Path(self.folder.name).resolve() / f"{name}.gwb" for name in "ab"]
        self.numbers = count()
        self.owners = {path: set() for path in self.paths}  # whose content each may hold
        self.stamps = {}
        self.eager = False
        self.abandoned = {}  # autosaves left by crashes, and the work in each
        self.launch()

    @initialize(eager=st.booleans(), history=st.integers(0, 3))
    def begin(self, eager, history):
        """With some work behind it. On an `eager` machine, jobs end before the user's next step."""
        self.eager = eager
        if history > 0:
            self.edit_a_sample(0, exclude=False)
            self.add_a_page()
            self.finish_all_jobs(0)
        if history > 1:
            self.save(under_a_new_name=True)
            self.choose_a_name(0)
            self.finish_all_jobs(0)
        if history > 2:
            self.label_a_box(0, 0, then_add=True)

    def launch(self):
        self.harness = Harness(small_set(f"set {next(self.numbers)}"))
        self.session = self.harness.session
        self.bench = self.harness.bench
        self.work = self.work_on(self.bench.document)
        self.may_drop = False
        self.closed = False
        self.slow_edit = None  # the page that is being segmented
        self.deferred = []  # what waits behind it
        self.bench.opened.connect(self.on_opened)
        self.bench.pages_changed.connect(self.on_pages)
        self.bench.runs_changed.connect(self.on_run)
        self.session.saver.name_wanted.connect(self.on_name_wanted)
        self.pages_seen = set()

    def work_on(self, document):
        content = content_of(document)
        kept = [(copy.deepcopy(content), titles_of(document))]
        return Work(document.dataset.name, content, kept=kept)

    def teardown(self):
        self.harness.crash()
        self.folder.cleanup()

    @property
    def is_asked(self):
        return bool(self.harness.questions or self.harness.name_requests)

    # What the model learns by watching.

    def catch_up(self):
        """A slow edit is a step for undo when it lands. What waited behind it then follows."""
        if self.slow_edit is not None and not self.session.jobs.busy(EDIT):
            if self.slow_edit in self.work.now.pages:
                self.work.step(copy.deepcopy(self.work.now))
            self.slow_edit = None
            while self.deferred:
                self.deferred.pop(0)()

    def in_turn(self, action):
        if self.slow_edit is None:
            action()
        else:
            self.deferred.append(action)

    def on_pages(self):
        for page in self.bench.document.pages:
            if page.name not in self.pages_seen:
                self.pages_seen.add(page.name)
                for content in (*self.work.past, self.work.now, *self.work.future):
                    content.pages[page.name] = ["", "", ""]

    def on_run(self):
        if self.work.asked_for_a_run:
            self.work.runs.add(self.bench.document.runs[-1].title)

    def on_name_wanted(self, _choose):
        self.naming = self.work

    def is_kept(self, work, with_pages=True):
        return any(
            content.samples == work.now.samples
            and (content.pages == work.now.pages or not with_pages)
            and work.runs <= runs
            for content, runs in work.kept
        )

    def on_opened(self, _view):
        self.catch_up()
        old = self.work
        document = self.bench.document
        history = self.bench.history
        new = self.work_on(document)
        other_data = history.path is None and history.saved is not None
        assert self.may_drop or self.is_kept(old, with_pages=not other_data), "work was dropped"
        if other_data:
            assert new.now.pages == pages_of(old.now)
            if not any(pages_of(content) == new.now.pages for content, _ in old.kept):
                new.kept[0][0].pages = {}
        elif history.path is None:
            path = self.session.autosaver.file.path
            assert new.now == self.abandoned.pop(path), "other work was recovered"
            new.kept = []
            new.runs = titles_of(document)
        else:
            assert new.now == content_of(load_project(history.path).document)
        self.pages_seen |= set(new.now.pages)
        self.work = new
        self.may_drop = False

    def on_closed(self):
        self.catch_up()
        assert self.may_drop or self.is_kept(self.work), "work was dropped on quitting"
        assert not self.session.autosaver.file.path.exists()
        self.closed = True

    # Jobs.

    @precondition(lambda self: self.harness.unstarted)
    @rule(choice=choices)
    def run_a_job(self, choice):
        self.harness.unstarted.pop(choice % len(self.harness.unstarted))()
        self.look_at_the_files()

    @precondition(lambda self: self.harness.posted)
    @rule()
    def deliver_a_result(self):
        self.harness.deliver()
        self.catch_up()

    @rule(choice=choices)
    def finish_all_jobs(self, choice):
        while (self.harness.posted or self.harness.unstarted) and not self.closed:
            if self.harness.posted:
                self.deliver_a_result()
            else:
                self.run_a_job(choice)

    def look_at_the_files(self):
        for path in self.paths:
            if stamp_of(path) != self.stamps.get(path):
                self.stamps[path] = stamp_of(path)
                document = load_project(path).document
                name = document.dataset.name
                assert name in self.owners[path], f"{path.name} was replaced by {name}"
                if name == self.work.name:
                    self.work.kept.append((content_of(document), titles_of(document)))

    # The user's edits.

    def new_label(self):
        return f"label {next(self.numbers)}"

    @acting
    @rule(choice=choices, exclude=st.booleans())
    def edit_a_sample(self, choice, exclude):
        samples = self.work.now.samples
        position = len(samples) - 1 - choice % len(samples)
        key = list(samples)[position]
        id = int(self.bench.dataset.ids[position])
        label, excluded = samples[key]
        if exclude:
            excluded = not excluded
            self.session.labelling.toggle_excluded([id])
        else:
            label = self.new_label()
            self.session.labelling.relabel({id: label})
        self.work.edit(lambda content: content.samples.update({key: (label, excluded)}))

    @acting
    @rule()
    def add_a_page(self):
        self.session.loader.load_pixels(page_pixels(), f"page {next(self.numbers)}")

    def turn_to(self, choice):
        self.session.scans.show_page(choice % len(self.work.now.pages))
        return self.session.scans.page.name

    @precondition(lambda self: not self.is_asked and self.work.now.pages)
    @rule(choice=choices, slot=st.integers(0, 2), then_add=st.booleans())
    def label_a_box(self, choice, slot, then_add):
        page = self.turn_to(choice)
        label = self.new_label()

        def change(content):
            if (page, slot) in content.samples:
                content.samples[page, slot] = (label, content.samples[page, slot][1])
            else:
                excluded = EXCLUDED in content.pages[page][slot]
                content.pages[page][slot] = box_text(label, excluded)

        self.session.labelling.label_boxes({self.session.scans.marks[slot].box: label})
        self.work.edit(change)
        if then_add:
            self.session.labelling.add_pages_to_set()
            self.in_turn(lambda: self.work.edit(add_to_set))

    @precondition(lambda self: not self.is_asked and self.work.now.pages)
    @rule(choice=choices)
    def remove_a_page(self, choice):
        page = self.turn_to(choice)
        self.session.boxes.remove_page()
        self.work.edit(lambda content: content.pages.pop(page))

    @precondition(lambda self: not self.is_asked and self.work.now.pages and not self.slow_edit)
    @rule(choice=choices)
    def find_the_boxes_again(self, choice):
        self.slow_edit = self.turn_to(choice)
        self.session.boxes.find_again()

    @acting
    @rule(forwards=st.booleans())
    def undo_or_redo(self, forwards):
        work = self.work
        if forwards:
            self.bench.redo()
            self.in_turn(lambda: work.travel(work.future, work.past))
        else:
            self.bench.undo()
            self.in_turn(lambda: work.travel(work.past, work.future))

    @acting
    @rule()
    def run(self):
        self.work.asked_for_a_run = True
        self.session.evaluation.run()

    @acting
    @rule()
    def cancel(self):
        if self.slow_edit:
            self.slow_edit = "no page"
        self.session.cancel()
        self.catch_up()

    # Saving and switching.

    @acting
    @rule(under_a_new_name=st.booleans())
    def save(self, under_a_new_name):
        if under_a_new_name:
            self.session.saver.save_as()
        else:
            self.session.saver.save()

    @acting
    @rule()
    def open_other_data(self):
        self.session.opener.use_dataset(small_set(f"set {next(self.numbers)}"))

    @precondition(lambda self: not self.is_asked and any(map(Path.exists, self.paths)))
    @rule(choice=choices)
    def open_a_project(self, choice):
        existing = [path for path in self.paths if path.exists()]
        self.session.opener.open([existing[choice % len(existing)]])

    @rule(choice=choices)
    def save_from_another_window(self, choice):
        path = self.paths[choice % 2]
        dataset = small_set(f"set {next(self.numbers)}")
        save_project(Project(Document(dataset, wb.load_pipeline("knn").spec, Protocol())), path)
        self.owners[path] = {dataset.name}
        self.look_at_the_files()

    @precondition(lambda self: self.harness.name_requests)
    @rule(choice=choices)
    def choose_a_name(self, choice):
        choose = self.harness.name_requests.pop()
        if choice < 11:
            path = self.paths[choice % 2]
            self.owners[path].add(self.naming.name)
            choose(path)

    @precondition(lambda self: self.harness.questions and not self.harness.name_requests)
    @rule(choice=choices)
    def answer(self, choice):
        question = self.harness.questions[-1]
        options = [*question.answers, question.dismissal]
        text = options[choice % len(options)]
        if text == "Overwrite":
            self.owners[next(p for p in self.paths if p.name in question.text)].add(self.work.name)
        before = set(autosave_folder().glob("*.gwb"))
        self.may_drop = text == "Discard" and "Save" in options
        quitting = self.may_drop
        self.harness.answer(text)
        self.may_drop = quitting and self.may_drop
        if text == "Discard" and "Open" in options:
            (gone,) = before - set(autosave_folder().glob("*.gwb"))
            del self.abandoned[gone]
        if self.may_drop:  # nothing was opened, so it is quitting, or reading the project again
            self.finish_all_jobs(choice)
            self.may_drop = False

    @acting
    @rule()
    def quit(self):
        self.session.keeper.quit(self.on_closed)

    # Crashes.

    @rule(choice=choices, then_crash=st.booleans())
    def autosave(self, choice, then_crash):
        self.finish_all_jobs(choice)
        if self.closed:
            return
        self.session.autosaver.update()
        self.finish_all_jobs(choice)
        path = self.session.autosaver.file.path
        if not self.is_kept(self.work):
            document = load_project(path).document
            assert content_of(document) == self.work.now
            assert self.work.runs <= titles_of(document)
        if then_crash:
            self.crash()

    @rule()
    def crash(self):
        path = self.session.autosaver.file.path
        self.harness.crash()
        if path.exists():
            self.abandoned[path] = content_of(load_project(path).document)
        self.relaunch()

    def relaunch(self):
        self.harness.crash()
        self.harness = self.session = self.bench = None
        gc.collect()  # a lock on an autosave that was only offered goes with its process
        self.launch()
        self.session.opener.offer_recovery()

    @invariant()
    def the_document_holds_what_the_user_did(self):
        if self.eager:
            self.finish_all_jobs(0)
        if self.closed:
            self.relaunch()
        document = self.bench.document
        assert content_of(document) == self.work.now
        assert self.work.runs <= titles_of(document)
        assert not any("Error" in failure for failure in self.harness.failures)

    @invariant()
    def abandoned_work_stays_until_it_is_recovered_or_discarded(self):
        assert all(path.exists() for path in self.abandoned)


@pytest.fixture
def quick_collections():
    gc.freeze()
    yield
    gc.unfreeze()


def test_no_work_is_lost_and_no_file_is_mixed_up(caplog, quick_collections):
    Harness(small_set()).add_page()  # compiles and imports, outside of any example
    options = settings(
        max_examples=int(os.environ.get("MACHINE_EXAMPLES", 40)),
        stateful_step_count=60,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    seeded = seed(int(os.environ.get("MACHINE_SEED", 0)))(lambda: Machine())
    run_state_machine_as_test(seeded, settings=options)
    assert [record.exc_info for record in caplog.records if record.exc_info] == []
