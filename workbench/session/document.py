"""The user's work: pages, data-set edits and runs, with undo, and the project file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.project import Project, Run, ScanPage
from workbench.core.result import Result
from workbench.io.projects.archive import save_project
from workbench.session.bench import Bench
from workbench.session.events import Event
from workbench.session.jobs import Jobs

_UNDO_STEPS = 200
Edit = Callable[[Dataset], Dataset]


@dataclass(frozen=True)
class _Step:
    """What one change replaced: the pages, or the data set."""

    pages: tuple[ScanPage, ...] | None = None
    dataset: Dataset | None = None


class Document:
    def __init__(self, bench: Bench, jobs: Jobs, failed: Event) -> None:
        self._bench, self._jobs, self._failed = bench, jobs, failed
        self.pages: tuple[ScanPage, ...] = ()
        self.runs: tuple[Run, ...] = ()
        self.drawing: np.ndarray | None = None
        self.path: Path | None = None
        self.revision = self._saved_revision = 0
        self.dataset_unsaved = False
        self._past: list[_Step] = []
        self._future: list[_Step] = []
        self._edits: list[Edit] = []
        self.pages_changed, self.runs_changed, self.state_changed = Event(), Event(), Event()
        bench.dataset_replaced.connect(self._forget_dataset)
        bench.changed.connect(lambda _: self.touch() if self.path else None)

    @property
    def dirty(self) -> bool:
        return self.revision != self._saved_revision

    def touch(self) -> None:
        self.revision += 1
        self.state_changed()

    def set_pages(self, pages: Sequence[ScanPage], undoable: bool = True) -> None:
        """A fresh reading of the same boxes is no change of the user's, so it is not undoable."""
        if undoable:
            self._remember(_Step(pages=self.pages))
        self.pages = tuple(pages)
        self.pages_changed()

    def add_run(self, result: Result, title: str, by_user: bool = True) -> None:
        self.runs = (
            *self.runs,
            Run(
                f"{len(self.runs) + 1}. {title}", replace(result, dataset=None), self._bench.lineage
            ),
        )
        if by_user:
            self.touch()
        self.runs_changed()

    def edit_dataset(self, edit: Edit | None = None) -> None:
        """Edits run in the background, in the order asked. None is dropped for a newer one."""
        self._edits += [edit] if edit else []
        dataset = self._bench.dataset
        if "edit" in self._jobs.active or not self._edits or dataset is None:
            return
        next_edit = self._edits.pop(0)

        def done(edited: Dataset) -> None:
            self._remember(_Step(dataset=dataset))
            self.dataset_unsaved = True
            self._bench.edit_dataset(edited)
            self.edit_dataset()

        self._jobs.start("edit", "Changing the data set", lambda: next_edit(dataset), done)

    def add_samples(self, added: Dataset, sources: Sequence[str] = ()) -> None:
        """A sample whose name is already there takes the new label instead of being added again.

        One whose name starts with one of `sources`, but is not among the added, is excluded.
        """

        def edit(dataset: Dataset) -> Dataset:
            known = np.isin(added.names, dataset.names) & (added.names != "")
            texts = dict(zip(added.names[known].tolist(), added.texts[known].tolist()))
            renewed = np.isin(dataset.names, list(texts))
            outdated = np.any(
                [np.char.startswith(dataset.names, source) for source in sources], axis=0
            )
            dataset = dataset.relabelled(
                np.flatnonzero(renewed), [texts[name] for name in dataset.names[renewed]]
            )
            dataset = replace(dataset, excluded=(dataset.excluded | outdated) & ~renewed)
            return dataset if known.all() else dataset.joined(added.take(~known))

        if self._bench.dataset is not None and self._bench.dataset.kind != added.kind:
            self._failed(
                "The open data set holds series. Choose Data → New empty set for pictures."
            )
        else:
            self.edit_dataset(edit)

    def relabel(self, indices: Sequence[int], labels: Sequence[str]) -> None:
        self.edit_dataset(lambda dataset: dataset.relabelled(indices, labels))

    def toggle_excluded(self, indices: Sequence[int]) -> None:
        def edit(dataset: Dataset) -> Dataset:
            excluded = dataset.excluded.copy()
            excluded[list(indices)] = not excluded[list(indices)].all()
            return replace(dataset, excluded=excluded, edited=True)

        self.edit_dataset(edit)

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def _travel(self, source: list[_Step], sink: list[_Step]) -> None:
        if not source or "edit" in self._jobs.active:
            return
        step = source.pop()
        self.touch()
        if step.pages is not None:
            sink.append(_Step(pages=self.pages))
            self.set_pages(step.pages, undoable=False)
        elif step.dataset is not None:
            sink.append(_Step(dataset=self._bench.dataset))
            self.dataset_unsaved = True
            # Runs that tested samples now taken back no longer number their samples alike.
            self.runs = tuple(
                replace(run, lineage="")
                if run.result.readings["index"].max(initial=-1) >= len(step.dataset)
                and run.lineage == self._bench.lineage
                else run
                for run in self.runs
            )
            self._bench.edit_dataset(step.dataset)
            self.runs_changed()

    def _remember(self, step: _Step) -> None:
        self._past, self._future = [*self._past[-_UNDO_STEPS:], step], []
        self.touch()

    def _forget_dataset(self) -> None:
        """The project's file keeps its own data set: saving now asks for a new name."""
        self._jobs.cancel("edit")
        self._edits, self.dataset_unsaved, self.path = [], False, None
        self.state_changed()
        self._past, self._future = (
            [s for s in steps if s.dataset is None] for steps in (self._past, self._future)
        )

    def snapshot(self) -> Project | None:
        bench = self._bench
        if bench.dataset is None:
            return None
        return Project(
            bench.dataset,
            bench.lineage,
            bench.spec,
            bench.protocol,
            self.pages,
            self.runs,
            self.drawing,
        )

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        project, revision = self.snapshot(), self.revision

        def saved(_: None) -> None:
            self.path, self._saved_revision = path, revision
            self.dataset_unsaved = self.dataset_unsaved and self.dirty
            self.state_changed()
            then()

        if project:
            self._jobs.start(
                "save", "Saving", lambda: save_project(project, path), saved, follow=True
            )

    def adopt(self, project: Project, path: Path | None) -> None:
        """Without a path, the work counts as unsaved."""
        self.path, self._past, self._future = None, [], []
        self._bench.set_dataset(project.dataset, project.spec, project.protocol, project.lineage)
        self.runs, self.drawing, self.path = project.runs, project.drawing, path
        self.set_pages(project.pages, undoable=False)
        self._saved_revision, self.dataset_unsaved = self.revision - (path is None), path is None
        self.runs_changed()
        self.state_changed()
