"""Writing the document: to its project file when asked, and to an autosave meanwhile."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from workbench.core.document import Document, Project, View
from workbench.core.fingerprints import is_plain
from workbench.io.files import stamp_of
from workbench.io.projects.archive import SUFFIX, is_project, save_project
from workbench.io.projects.autosaves import Autosave
from workbench.session.bench import EDIT, Bench
from workbench.session.events import Event
from workbench.session.history import History
from workbench.session.jobs import Action, JobKind, Jobs, Policy
from workbench.session.questions import Question

SAVE = JobKind("Saving", Policy.MUST_FINISH, outlives_document=True)

_OBJECT_NOT_SAVED = (
    "The project was saved with its runs, but its classifier is a Python object, which a project "
    "only describes. Give it again from Python to use it."
)


def _nothing() -> None:
    pass


class Saver:
    """A save is bound to the document's own history, whatever is open by the time it ends."""

    def __init__(
        self, bench: Bench, jobs: Jobs, failed: Event, asked: Event, view: Callable[[], View]
    ) -> None:
        self._bench = bench
        self._jobs = jobs
        self._failed = failed
        self._asked = asked
        self._view = view
        self.name_wanted = Event()  # (a function to call with the chosen path)
        self.saved = Event()  # (path)

    def save(self, then: Action = _nothing) -> None:
        """`then` follows only if the file was written."""
        history = self._bench.history
        if history.path:
            self._write(history, history.path, then)
        else:
            self._ask_for_a_name(history, then)

    def save_as(self) -> None:
        self._ask_for_a_name(self._bench.history, _nothing)

    def _ask_for_a_name(self, history: History, then: Action) -> None:
        self.name_wanted(lambda path: self._use_name(history, path, then))

    def _use_name(self, history: History, chosen: Path, then: Action) -> None:
        """A dialog takes the end of "form.v2" for a suffix, and then checks the wrong file."""
        path = chosen if is_project(chosen) else chosen.with_name(chosen.name + SUFFIX)
        write = partial(self._replace, history, path.resolve(), then)
        if path != chosen and path.exists():
            self._asked(Question(f"{path.name} already exists. Replace it?", {"Replace": write}))
        else:
            write()

    def _replace(self, history: History, path: Path, then: Action) -> None:
        """The user has agreed to replace the file as it is now."""
        history.stamps[path] = stamp_of(path)
        self._write(history, path, then)

    def _write(self, history: History, path: Path, then: Action) -> None:
        earlier_path = history.path
        history.path = path

        def unchanged() -> bool:
            return stamp_of(path) in (None, history.stamps[path])

        def write(project: Project) -> Document | None:
            if not save_project(project, path, unchanged):
                return None
            history.stamps[path] = stamp_of(path)
            return project.document

        def finish(written: Document | None) -> None:
            if written is None:
                self._ask_about_the_change(history, path, then)
                return
            history.saved = written
            self._bench.state_changed()
            if not is_plain(written.spec.model_dump()):
                self._failed(_OBJECT_NOT_SAVED)
            self.saved(path)
            then()

        def fail(problem: str) -> None:
            if history.path == path:
                history.path = earlier_path
            self._bench.state_changed()
            self._failed(problem)

        def start() -> None:
            view = self._view() if history is self._bench.history else View()
            project = Project(history.present, view)
            self._jobs.start(SAVE, lambda: write(project), finish, fail)

        self._jobs.after(EDIT, start)

    def _ask_about_the_change(self, history: History, path: Path, then: Action) -> None:
        text = (
            f"{path.name} was changed by another window or program, so nothing was saved. "
            "Save your work as a copy, or overwrite those changes?"
        )
        answers = {
            "Save a copy": lambda: self._ask_for_a_name(history, then),
            "Overwrite": lambda: self._replace(history, path, then),
        }
        self._asked(Question(text, answers))


class Autosaver:
    """Keeps a file of the unsaved work, and none when there is no such work."""

    def __init__(self, bench: Bench, jobs: Jobs, failed: Event, view: Callable[[], View]) -> None:
        self._bench = bench
        self._jobs = jobs
        self._failed = failed
        self._view = view
        self.file = Autosave()
        self._held: Document | None = None  # what the file has, once the queued writes are done

    def update(self) -> None:
        history = self._bench.history
        if not history.unsaved:
            self.discard()
        elif history.present is not self._held:
            self._held = history.present
            project = Project(history.present, self._view())
            file = self.file
            self._jobs.start(
                SAVE, lambda: file.write(project), on_error=self._fail, title="Autosaving"
            )

    def _fail(self, problem: str) -> None:
        if self._held is not None:
            self._held = replace(self._held)  # no longer the present, so it is tried again
        self._failed(f"The work could not be autosaved. {problem}")

    def discard(self) -> None:
        if self._held is not None:
            self._held = None
            self._jobs.start(SAVE, self.file.discard)

    def take_over(self, file: Autosave, holding: Document) -> None:
        """A recovered autosave goes on as this session's own, so the work is never off the disk."""
        self.discard()
        self.file = file
        self._held = holding
