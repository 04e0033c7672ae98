"""Saving, autosaving, recovering after a crash, and asking before work is dropped."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QLockFile, Qt, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from workbench.core.project import new_key
from workbench.gui.files import Files
from workbench.io.folders import home_folder
from workbench.io.projects.archive import SUFFIX, save_project
from workbench.session.state import Proceed, Session

Button = QMessageBox.StandardButton
_AUTOSAVE_SECONDS = 20


def _lock_for(autosave: Path) -> QLockFile:
    """Held while its window lives; Qt frees it once that process is gone."""
    lock = QLockFile(str(autosave.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


class Keeper:
    def __init__(self, window: QWidget, session: Session, files: Files) -> None:
        self._window, self._session, self._files, self._document = (
            window,
            session,
            files,
            session.document,
        )
        self._folder = home_folder() / "autosave"
        self.autosave_path = self._folder / f"{new_key()}{SUFFIX}"
        self._lock, self._autosaved = _lock_for(self.autosave_path), -1
        self.timer = QTimer(window, interval=1000 * _AUTOSAVE_SECONDS)
        self.timer.timeout.connect(self.autosave)
        self.timer.start()
        session.guard = self.guard
        session.document.state_changed.connect(self._show_state)

    def _show_state(self) -> None:
        path = self._document.path
        self._window.setWindowTitle(f"{path.name + ' – ' if path else ''}Glyph Workbench[*]")
        self._window.setWindowModified(self._document.dirty)
        if not self._document.dirty:
            self.discard_autosave()

    def save(self, then: Proceed = lambda: None) -> None:
        self._document.save(self._document.path, then) if self._document.path else self.save_as(
            then
        )

    def save_as(self, then: Proceed = lambda: None) -> None:
        self._files.ask_to_save(
            "Save project", f"Project (*{SUFFIX})", lambda path: self._document.save(path, then)
        )

    def guard(self, proceed: Proceed) -> None:
        answers: dict[Button, Callable[[], object]] = {
            Button.Save: lambda: self.save(proceed),
            Button.Discard: proceed,
        }
        self._ask("There is unsaved work. Save it as a project first?", answers, Button.Cancel)

    def _ask(
        self, question: str, answers: dict[Button, Callable[[], object]], escape: Button
    ) -> None:
        box = QMessageBox(
            QMessageBox.Icon.Question, "Glyph Workbench", question, escape, self._window
        )
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for kind, answer in answers.items():
            box.addButton(kind).clicked.connect(
                lambda *_, answer=answer: QTimer.singleShot(0, self._window, answer)
            )
        box.setDefaultButton(next(iter(answers)))
        box.setEscapeButton(escape)
        box.open()

    def autosave(self, then: Proceed = lambda: None) -> None:
        project, revision = self._document.snapshot(), self._document.revision
        if not (project and self._document.dirty and revision != self._autosaved):
            then()
            return

        def write() -> None:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.tryLock(0)
            save_project(project, self.autosave_path)

        def written(_: None) -> None:
            self._autosaved = revision
            then()

        self._session.jobs.start("autosave", "Autosaving", write, written, follow=True)

    def discard_autosave(self) -> None:
        self._session.jobs.cancel("autosave")
        self.autosave_path.unlink(missing_ok=True)

    def offer_recovery(self) -> None:
        """Offer the newest autosave whose window is gone. Any others come up at later launches."""
        for path in sorted(self._folder.glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime):
            if (lock := _lock_for(path)).tryLock(0):
                lock.unlock()
                answers: dict[Button, Callable[[], object]] = {
                    Button.Open: lambda path=path: self._session.recover(
                        path, lambda: self.autosave(path.unlink)
                    ),  # type: ignore[misc]
                    Button.Discard: path.unlink,
                }
                self._ask(
                    "The workbench last ended with unsaved work. Open that work again?",
                    answers,
                    Button.Ignore,
                )
                return
