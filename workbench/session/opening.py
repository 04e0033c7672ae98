"""The ways in: data sets, projects, scans, fonts, and work that is left from a crash."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from workbench.core.dataset import Dataset
from workbench.core.document import Document, Project, ScanPage, View
from workbench.core.errors import WorkbenchError
from workbench.core.layout import Ambiguous, Layout
from workbench.core.spec import PipelineSpec, Protocol
from workbench.engine.pages.reader import READER_DATA, READER_PRESET
from workbench.engine.pipelines.own_models import is_model_file
from workbench.io.datasets.fonts import FontOptions, read_fonts
from workbench.io.datasets.roles import Survey
from workbench.io.files import Stamp, stamp_of
from workbench.io.pictures.decoding import is_page_file
from workbench.io.presets import read_spec
from workbench.io.projects.archive import is_project, load_project
from workbench.io.projects.autosaves import Autosave, claim_abandoned
from workbench.io.reading import as_one_source, loaded, read_dataset
from workbench.kinds import PICTURES, kind_named
from workbench.session.bench import OPENING_PROTOCOL, Bench, empty_dataset
from workbench.session.edits import detached
from workbench.session.events import Event
from workbench.session.history import History
from workbench.session.jobs import Action, JobKind, Jobs, Policy
from workbench.session.keeping import Keeper
from workbench.session.loading import PAGES, PageLoader
from workbench.session.questions import Question
from workbench.session.saving import Autosaver

OPEN = JobKind("Opening", Policy.IN_ORDER, outlives_document=True)
READER_SET = JobKind("Opening the references for pages")

Source = str | Path  # a path, or a bundled set's name


class Opener:
    def __init__(
        self,
        bench: Bench,
        jobs: Jobs,
        loader: PageLoader,
        keeper: Keeper,
        autosaver: Autosaver,
        view: Callable[[], View],
        failed: Event,
        asked: Event,
    ) -> None:
        self._bench = bench
        self._jobs = jobs
        self._loader = loader
        self._keeper = keeper
        self._autosaver = autosaver
        self._view = view
        self._failed = failed
        self._asked = asked
        self.preview: Callable[[Path, Layout], object] | None = None
        """If set, it is handed a data set's path, to show before the set is opened."""
        self.used = Event()  # (path): for the list of recent files
        self.model_chosen = Event()  # (path)

    def open(
        self,
        sources: Sequence[Source],
        layout: Layout | None = None,
        default: Callable[[], Dataset] | None = None,
    ) -> None:
        """Scans become pages, a model the pipeline and a project the work. Anything else is data.

        A launch gives a `default`, to open if no data set or project does.
        """

        def work() -> Action:
            scans = [Path(source) for source in sources if is_page_file(Path(source))]
            models = [Path(source) for source in sources if is_model_file(source)]
            others = [source for source in sources if Path(source) not in (*scans, *models)]
            load_the_rest = partial(self._load_beside, scans, models)
            if others:
                land = self._read_first(others, layout or Layout(), load_the_rest, default is None)
                if land:
                    return land
            if default:
                return partial(self.use_dataset, default(), then=load_the_rest)
            return load_the_rest

        self._jobs.start(OPEN, work, lambda land: land())

    def _read_first(
        self, sources: Sequence[Source], layout: Layout, then: Action, previewed: bool
    ) -> Action | None:
        """On the job's thread. It returns what the session's thread is to do, if anything opens."""
        source, layout, left_out = as_one_source(sources, layout)
        if left_out:
            message = f"One data set or project opens at a time, so only {source} does."
            self._jobs.deliver(self._failed, message)
        path = Path(source).resolve()
        try:
            if is_project(path):
                return self._read_project(path, then)
            if not (previewed and self.preview and isinstance(source, Path)):
                return partial(self.use_dataset, read_dataset(source, layout), then=then)
        except WorkbenchError as error:
            if not (isinstance(error, Ambiguous) and self.preview):
                self._jobs.deliver(self._failed, str(error))
                return None
        self._jobs.deliver(self.preview, path, layout)
        return None

    def _read_project(self, path: Path, then: Action) -> Action:
        stamp = stamp_of(path)
        return partial(self._use_project, load_project(path), path, stamp, then)

    def open_surveyed(self, survey: Survey) -> None:
        """A set whose layout the user has seen."""
        self._jobs.start(OPEN, partial(loaded, survey), self.use_dataset)

    def _load_beside(self, scans: Sequence[Path], models: Sequence[Path]) -> None:
        """What comes to the open document, and does not replace it."""
        self._loader.load_files(scans)
        for path in models[:1]:
            self.model_chosen(path)
        for path in (*scans, *models[:1]):
            self.used(path.resolve())

    def open_example_page(self) -> None:
        """So that the Scan workspace opens alive. It waits for any data set that is on its way."""
        self._jobs.after(OPEN, self._loader.load_example)

    def open_fonts(self, sources: Sequence[Path], options: FontOptions) -> None:
        render = partial(read_fonts, sources, options)
        self._jobs.start(OPEN, render, self.use_dataset, title="Rendering fonts")

    def new_dataset(self) -> None:
        self.use_dataset(empty_dataset())

    def use_reader_defaults(self) -> None:
        use = partial(self.use_dataset, spec=read_spec(READER_PRESET))
        self._jobs.start(OPEN, partial(read_dataset, READER_DATA), use)

    def use_dataset(
        self,
        dataset: Dataset,
        spec: PipelineSpec | None = None,
        protocol: Protocol = OPENING_PROTOCOL,
        then: Action = lambda: None,
    ) -> None:
        """Start a new document on this set. The pages come along, and the pipeline if it fits."""

        def proceed() -> None:
            old = self._bench.history
            pages = tuple(detached(page, old.present.dataset) for page in old.present.pages)
            document = Document(dataset, spec or self._spec_for(dataset), protocol, pages)
            saved = replace(document, pages=() if _has_unsaved_pages(old) else pages)
            now = self._view()
            self._switch(History(document, saved), View(now.workspace, page=now.page))
            if Path(dataset.origin).is_absolute():
                self.used(Path(dataset.origin))
            then()

        self._keeper.guard(proceed, keeps_pages=True)

    def _spec_for(self, dataset: Dataset) -> PipelineSpec:
        if not self._bench.unavailable and self._bench.dataset.kind == dataset.kind:
            return self._bench.spec
        return read_spec(kind_named(dataset.kind).default_preset)

    def _use_project(self, project: Project, path: Path, stamp: Stamp, then: Action) -> None:
        def proceed() -> None:
            if stamp_of(path) != stamp:  # it was saved again while the user was being asked
                self._jobs.start(OPEN, partial(self._read_project, path, then), lambda land: land())
                return
            history = History(project.document, project.document)
            history.path = path
            history.stamps[path] = stamp
            self._jobs.cancel(PAGES)
            self._switch(history, project.view)
            self.used(path)
            then()

        self._keeper.guard(proceed)

    def _switch(self, history: History, view: View) -> None:
        self._bench.open(history, view)
        self._autosaver.update()

    def offer_recovery(self) -> None:
        """Offer the newest autosave whose session is gone. It stays until it is saved or discarded."""

        def ask(autosave: Autosave | None) -> None:
            if autosave:
                text = "The workbench last ended with unsaved work. Open that work again?"
                answers: dict[str, Action] = {
                    "Open": partial(self._recover, autosave),
                    "Discard": autosave.discard,
                }
                self._asked(Question(text, answers, "Ignore"))

        self._jobs.start(OPEN, claim_abandoned, ask)

    def _recover(self, autosave: Autosave) -> None:
        def proceed(project: Project) -> None:
            self._jobs.cancel(PAGES)
            self._autosaver.take_over(autosave, project.document)
            self._switch(History(project.document, None), project.view)

        def guard(project: Project) -> None:
            self._keeper.guard(partial(proceed, project))

        self._jobs.start(OPEN, partial(load_project, autosave.path), guard, title="Recovering")

    def suit_the_page(self, page: ScanPage) -> None:
        """A page of writing is read as `workbench read` would, unless the user has chosen otherwise.

        Those references are MNIST with more at its end, so the document goes on with its ids.
        """

        def use(dataset: Dataset) -> None:
            if self._is_as_launched():
                spec = read_spec(READER_PRESET)
                self._bench.amend(lambda old: replace(old, dataset=dataset, spec=spec), False)

        if len(page.marks) > 1 and self._is_as_launched():
            self._jobs.start(READER_SET, partial(read_dataset, READER_DATA), use)

    def _is_as_launched(self) -> bool:
        history = self._bench.history
        dataset = self._bench.dataset
        plain_mnist = dataset.origin == "mnist" and not (dataset.edited or dataset.layout.keywords)
        never_edited = all(document.dataset is dataset for document in history.future)
        no_ids_given = history.present.next_id == len(dataset)
        default_pipeline = self._bench.spec == read_spec(PICTURES.default_preset)
        return all([plain_mnist, never_edited, no_ids_given, default_pipeline, not history.path])


def _has_unsaved_pages(history: History) -> bool:
    """The labels of boxes that are in the set count as part of their pages."""
    saved = history.saved
    present = history.present
    if saved is None or saved.pages != present.pages:
        return True
    linked = any(mark.sample is not None for page in present.pages for mark in page.marks)
    return linked and saved.dataset is not present.dataset
