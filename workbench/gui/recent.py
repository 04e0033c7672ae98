"""The menu of recently used files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu, QWidget

_KEY = "recent"
_MOST = 10


class RecentFiles(QMenu):
    def __init__(
        self, parent: QWidget, settings: QSettings, open_paths: Callable[[list[Path]], object]
    ) -> None:
        super().__init__("Open rece&nt", parent)
        self._settings = settings
        self._open_paths = open_paths
        self.setToolTipsVisible(True)
        self.aboutToShow.connect(self._fill)  # another window may have added some
        self._fill()

    @property
    def paths(self) -> list[Path]:
        stored = self._settings.value(_KEY, [], list)
        return [Path(text) for text in stored] if isinstance(stored, list) else []

    def remember(self, path: Path) -> None:
        others = [other for other in self.paths if other != path]
        self._store([path, *others][:_MOST])

    def _store(self, paths: list[Path]) -> None:
        self._settings.setValue(_KEY, [str(path) for path in paths])
        self.setEnabled(bool(paths))

    def _fill(self) -> None:
        self.clear()
        for path in self.paths:
            text = f"{path.name}  ({path.parent})".replace("&", "&&")
            self.addAction(text, partial(self._open_paths, [path]))
        self.addSeparator()
        self.addAction("Clear this list", partial(self._store, []))
        self.setEnabled(bool(self.paths))
