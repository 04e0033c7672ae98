"""Autosave files. Each is locked while its session lives, so a free one is left from a crash."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from workbench.core.document import Project, new_key
from workbench.core.folders import home_folder
from workbench.io.files import drafts_of
from workbench.io.projects.archive import SUFFIX, save_project


def autosave_folder() -> Path:
    return home_folder() / "autosave"


class Autosave:
    def __init__(self, key: str = "") -> None:
        self.path = autosave_folder() / f"{key or new_key()}{SUFFIX}"
        self._lock = FileLock(self.path.with_suffix(".lock"), timeout=0, thread_local=False)

    def claim(self) -> bool:
        """Take the lock. It is False if a living session has it."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(Timeout):
            self._lock.acquire()
        return self._lock.is_locked

    def release(self) -> None:
        """Leave the file for a later launch to offer."""
        self._lock.release(force=True)

    def write(self, project: Project) -> None:
        self.claim()
        save_project(project, self.path)

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self.release()
        with suppress(OSError):
            self.path.with_suffix(".lock").unlink()


def claim_abandoned() -> Autosave | None:
    """The newest autosave whose session is gone. What killed writes left behind is cleared."""
    keys = {path.name.lstrip(".").partition(".")[0] for path in autosave_folder().glob("*")}
    free = [autosave for autosave in map(Autosave, keys - {""}) if autosave.claim()]
    whole = []
    for autosave in free:
        for draft in drafts_of(autosave.path):
            draft.unlink(missing_ok=True)
        if autosave.path.exists():
            whole.append(autosave)
        else:
            autosave.discard()
    whole.sort(key=lambda autosave: autosave.path.stat().st_mtime)
    for older in whole[:-1]:  # they come up at later launches
        older.release()
    return whole[-1] if whole else None
