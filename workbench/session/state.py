"""The session: its parts, wired together, and the ways in for files and for figures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import workbench_resources
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.project import Project, ScanPage
from workbench.engine.explaining.explanation import Subject
from workbench.engine.pages.reader import READER_DATA, READER_PRESET
from workbench.engine.pipelines.stages import Stages
from workbench.figures.actions import (
    Action,
    Cursor,
    OpenPoint,
    SelectCell,
    SelectSample,
    SetParameter,
    SetView,
)
from workbench.io.datasets.fonts import FontOptions, read_fonts
from workbench.io.datasets.reading import read_dataset
from workbench.io.pictures.decoding import flattened, is_page_file, read_pages
from workbench.io.presets import DEFAULT_PRESET, read_spec
from workbench.io.projects.archive import is_project, load_project
from workbench.session.analysis import Auditing, Comparing, Sweeping
from workbench.session.bench import Bench
from workbench.session.document import Document
from workbench.session.evaluation import Evaluation
from workbench.session.events import Event
from workbench.session.jobs import Jobs, Post
from workbench.session.pages import Scan
from workbench.session.scans import Scans
from workbench.session.selection import Selection
from workbench.session.topology import Topology

Proceed = Callable[[], object]
SAMPLE_PAGE = workbench_resources.ROOT / "reading" / "sample-page.jpg"


class Session:
    def __init__(self, post: Post) -> None:
        self.failed = Event()  # (message)
        self.guard: Callable[[Proceed], object] = lambda proceed: proceed()
        """Stands before whatever would drop unsaved work; the window makes it ask."""
        self.preview: Callable[[Path], object] | None = None
        """If set, it is handed a data file to show before the file is imported."""
        self.jobs = jobs = Jobs(post, self.failed)
        self.bench = bench = Bench(jobs, self.failed)
        self.document = Document(bench, jobs, self.failed)
        self.selection = Selection(bench, jobs)
        self.topology = Topology(bench, self.selection, jobs)
        self.evaluation = Evaluation(bench, self.document, self.selection, jobs)
        self.scans = Scans(bench, self.document, self.selection, jobs, self.failed)
        self.auditing = Auditing(bench, jobs)
        self.comparing = Comparing(bench, self.document, self.selection, jobs)
        self.sweeping = Sweeping(bench, self.document, self.evaluation, jobs)
        self.scans.page_added.connect(self._suit_the_page)

    def open(
        self,
        sources: Sequence[str | Path],
        default: Callable[[], Dataset] = lambda: read_dataset("mnist"),
    ) -> None:
        """Pictures and PDFs become pages, a project replaces the work, and anything else is data."""
        starting = self.bench.dataset is None

        def work() -> list[Path]:
            pages = [Path(source) for source in sources if is_page_file(Path(source))]
            others = [source for source in sources if Path(source) not in pages]
            opened = False
            try:
                opened = bool(others) and self._open_data(others, previewed=not starting)
            except WorkbenchError as error:
                self.jobs.deliver(self.failed, str(error))
            if starting and not opened:
                self.jobs.deliver(self.bench.set_dataset, default())
            return pages

        self.jobs.start(
            "open",
            "Opening",
            work,
            lambda pages: self.scans.add([partial(_scans_in, p) for p in pages]) if pages else None,
        )

    def _open_data(self, sources: Sequence[str | Path], previewed: bool) -> bool:
        source = sources[0]
        if len(sources) > 1:
            self.jobs.deliver(
                self.failed, f"One data set or project opens at a time, so only {source} does."
            )
        if is_project(Path(source)):
            project = _usable(load_project(Path(source)))
            self.jobs.deliver(self._adopt, project, Path(source).resolve())
        elif previewed and self.preview and isinstance(source, Path):
            self.jobs.deliver(self.preview, source)
        else:
            self.jobs.deliver(self.use_dataset, read_dataset(source))
        return True

    def _adopt(self, project: Project, path: Path | None) -> None:
        def proceed() -> None:
            self.jobs.cancel(
                *(
                    channel
                    for channel in self.jobs.active
                    if channel.startswith(("scan", "segment"))
                )
            )
            self.document.adopt(project, path)
            if project.drawing is not None:
                self.selection.select(Subject(project.drawing, "Drawing"))
            self.evaluation.show_latest_run()

        self.guard(proceed) if self.document.dirty else proceed()

    def recover(self, autosave: Path, then: Proceed) -> None:
        def adopt(project: Project) -> None:
            self._adopt(project, None)
            then()

        self.jobs.start("open", "Recovering", lambda: _usable(load_project(autosave)), adopt)

    def use_dataset(self, dataset: Dataset, preset: str | None = None) -> None:
        proceed = partial(self.bench.set_dataset, dataset, read_spec(preset) if preset else None)
        self.guard(proceed) if self.document.dataset_unsaved else proceed()

    def new_dataset(self) -> None:
        self.use_dataset(Dataset.of([], name="New set"))

    def open_fonts(self, sources: Sequence[Path], options: FontOptions) -> None:
        self.jobs.start(
            "open", "Rendering fonts", lambda: read_fonts(sources, options), self.use_dataset
        )

    def open_pixels(self, pixels: np.ndarray, title: str) -> None:
        self.scans.add([lambda: iter([(title, flattened(pixels))])])

    def open_sample_page(self) -> None:
        self.scans.add([partial(_scans_in, SAMPLE_PAGE)], by_user=False)

    def use_reader_defaults(self, then: Proceed = lambda: None) -> None:
        def use(dataset: Dataset) -> None:
            self.use_dataset(dataset, READER_PRESET)
            then()

        self.jobs.start("open", "Opening", lambda: read_dataset(READER_DATA), use)

    def _suit_the_page(self, page: ScanPage) -> None:
        """A page of writing is read as `workbench read` would, unless the user has chosen otherwise."""
        dataset, untouched = (
            self.bench.dataset,
            self.bench.spec == read_spec(DEFAULT_PRESET["image"]),
        )
        if (
            len(page.marks) > 1
            and untouched
            and dataset is not None
            and dataset.origin == "mnist"
            and not dataset.edited
            and not self.document.path
        ):
            self.use_reader_defaults(self.scans.find_again)

    def perform(self, action: Action) -> None:
        match action:
            case Cursor():
                self.selection.move_cursor(action)
            case SetParameter(key, value):
                self.selection.hold_reference()
                self.bench.change({key: value}, dragging=True)
            case SetView(options):
                self.topology.set_options(**options)
            case OpenPoint(place):
                self.sweeping.open_point(place)
            case SelectCell():
                self.evaluation.open_cell(action)
            case SelectSample(index):
                self.selection.select_sample(index)

    def cancel(self) -> None:
        """Stop what can be redone. Saves and edits run to their end."""
        self.jobs.cancel(
            *(channel for channel in self.jobs.active if channel not in ("save", "edit"))
        )
        self.evaluation.cancel()


def _scans_in(path: Path) -> Iterator[Scan]:
    for number, pixels in enumerate(read_pages(path), 1):
        yield path.name + f", page {number}" * (number > 1), pixels


def _usable(project: Project) -> Project:
    """A project opens even if its pipeline needs a plugin that is not installed here."""
    try:
        Stages.of(project.spec)
    except WorkbenchError as error:
        notes = (*project.dataset.notes, f"The project's pipeline cannot be used here: {error}")
        return replace(
            project,
            spec=read_spec(DEFAULT_PRESET[project.dataset.kind]),
            dataset=replace(project.dataset, notes=notes),
        )
    return project
