"""The session: its parts, wired together."""

from workbench.core.document import View
from workbench.engine.explaining.subject import Subject
from workbench.figures import actions
from workbench.session.aligning import Aligning
from workbench.session.analysis import Auditing, Comparing, Sweeping
from workbench.session.bench import Bench
from workbench.session.boxes import Boxes
from workbench.session.browsing import Browsing
from workbench.session.causes import Examining
from workbench.session.checking import Checking
from workbench.session.diagnosing import Diagnosing
from workbench.session.evaluation import Evaluation
from workbench.session.events import Event
from workbench.session.jobs import Jobs, Policy, Post, Spawn, start_thread
from workbench.session.keeping import Keeper
from workbench.session.labelling import Labelling
from workbench.session.loading import PageLoader
from workbench.session.mapping import Mapping
from workbench.session.opening import Opener
from workbench.session.saving import Autosaver, Saver
from workbench.session.scans import Scans
from workbench.session.selection import Selection
from workbench.session.series_sets import Averaging, Grouping, Searching
from workbench.session.slicing import Slicing
from workbench.session.topology import Topology


class Session:
    def __init__(self, post: Post, spawn: Spawn = start_thread) -> None:
        failed = Event()  # (message)
        asked = Event()  # (question)
        jobs = Jobs(post, spawn, failed)
        bench = Bench(jobs, failed)
        self.failed = failed
        self.asked = asked
        self.jobs = jobs
        self.bench = bench
        self.workspace = View().workspace

        self.selection = Selection(bench, jobs)
        self.topology = Topology(bench, self.selection, jobs)
        self.evaluation = Evaluation(bench, self.selection, jobs)
        self.examining = Examining(bench, self.selection, jobs)
        self.diagnosing = Diagnosing(bench, self.selection, self.evaluation, jobs)
        self.auditing = Auditing(bench, self.selection, jobs)
        self.comparing = Comparing(bench, self.selection, jobs)
        self.sweeping = Sweeping(bench, self.evaluation, jobs)
        self.browsing = Browsing(bench, self.selection, self.evaluation, jobs, failed)
        self.slicing = Slicing(self.browsing, jobs)
        self.mapping = Mapping(bench, self.browsing, jobs)

        self.aligning = Aligning(bench, self.selection, jobs, failed)
        self.searching = Searching(bench, self.aligning, jobs)
        self.averaging = Averaging(bench, self.aligning, jobs)
        self.grouping = Grouping(bench, self.aligning, self.selection, jobs)

        self.loader = PageLoader(bench, jobs, failed)
        self.scans = Scans(bench, self.selection, jobs, failed)
        self.boxes = Boxes(bench, self.scans, jobs)
        self.checking = Checking(bench, self.scans, jobs)
        self.labelling = Labelling(bench, self.selection, self.scans, jobs, failed, asked)

        self.saver = Saver(bench, jobs, failed, asked, self.view)
        self.autosaver = Autosaver(bench, jobs, failed, self.view)
        self.keeper = Keeper(bench, jobs, self.saver, self.autosaver, failed, asked)
        self.opener = Opener(
            bench, jobs, self.loader, self.keeper, self.autosaver, self.view, failed, asked
        )

        self.opener.model_chosen.connect(self.evaluation.use_model)
        self.loader.loaded.connect(self.scans.show_new_page)
        self.loader.loaded.connect(lambda page, _: self.opener.suit_the_page(page))
        self.loader.example_loaded.connect(self.scans.choose_the_first)

    def view(self) -> View:
        """What is on screen, for a project to keep."""
        subject = self.selection.subject
        shown = self.evaluation.shown
        return View(
            workspace=self.workspace,
            sample=subject.id if subject else None,
            drawing=self.selection.drawing,
            page=self.scans.place,
            run=self.bench.document.runs.index(shown) if shown else None,
            compared=self.comparing.places,
            condition=self.browsing.working_filter.condition,
            pair=self.aligning.worth_keeping,
        )

    def perform(self, action: actions.Action) -> None:
        """Do what pointing at a figure asks for."""
        match action:
            case actions.Cursor():
                self.selection.move_cursor(action)
            case actions.SetParameter(key, value):
                self.selection.hold_reference()
                self.bench.change({key: value}, dragging=True)
            case actions.SetView(options):
                self.topology.set_options(**options)
            case actions.OpenPoint(place):
                self.sweeping.open_point(place)
            case actions.SelectCell():
                self.evaluation.open_cell(action)
            case actions.SelectChange():
                self.comparing.open_cell(action)
            case actions.SelectSample(position) if position < len(self.bench.dataset):
                self.selection.select_sample(int(self.bench.dataset.ids[position]))
            case actions.CompareWith(position) if position < len(self.bench.dataset):
                self.selection.compare_with(Subject.of(self.bench.dataset, position))

    def cancel(self) -> None:
        """Stop what can be redone. Saves run to their end, and an export stops only if confirmed."""
        self.evaluation.cancel()
        self.selection.cancel()
        self.examining.cancel()
        self.browsing.cancel()
        for part in (self.aligning, self.searching, self.averaging, self.grouping):
            part.cancel()
        self.jobs.cancel_where(lambda kind: kind.policy is not Policy.MUST_FINISH)
        self.keeper.offer_to_stop_exports()

    def close(self) -> None:
        """Stop every job. An autosave that is still there is left for the next launch to offer."""
        self.jobs.close()
        self.autosaver.file.release()
