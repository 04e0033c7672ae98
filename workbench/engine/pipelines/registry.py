"""Finds plugins. One that fails to load is listed with its error, and the rest keep working."""

import inspect
import sys
import time
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import invalidate_caches
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from workbench.core.dataset import digest
from workbench.core.errors import WorkbenchError, describe
from workbench.core.plugin import Plugin
from workbench.io.folders import home_folder

ENTRY_POINTS = "glyph_workbench.plugins"


@dataclass
class Registry:
    plugins: dict[tuple[str, str], type[Plugin]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    def add(self, source: Any) -> None:
        """Register a plugin class, or every named plugin class in a module."""
        offered = vars(source).values() if isinstance(source, ModuleType) else [source]
        found = [
            c for c in offered if inspect.isclass(c) and issubclass(c, Plugin) and "name" in vars(c)
        ]
        if not found:
            raise WorkbenchError("It defines no plugin class with a `name`")
        for plugin in found:
            needed = {"representation": "makes", "classifier": "takes"}.get(plugin.stage, "name")
            lacking = [*plugin.__abstractmethods__, *([] if hasattr(plugin, needed) else [needed])]
            if lacking:
                raise WorkbenchError(f"{plugin.__name__} lacks {', '.join(sorted(lacking))}")
            plugin.declared()  # so that a bad declaration fails here, and not in a form
            if self.plugins.setdefault((plugin.stage, plugin.name), plugin) is not plugin:
                raise WorkbenchError(f"Another {plugin.stage} is already called {plugin.name!r}")
            code_version(plugin)

    def of_stage(self, stage: str) -> list[Any]:
        return [plugin for (its_stage, _), plugin in self.plugins.items() if its_stage == stage]

    def find(self, stage: str, name: object) -> Any:
        if not isinstance(name, str) or (stage, name) not in self.plugins:
            known = ", ".join(plugin.name for plugin in self.of_stage(stage))
            broken = "".join(
                f". {source} failed to load: {why}" for source, why in self.failures.items()
            )
            raise WorkbenchError(f"There is no {stage} called {name!r}; there are: {known}{broken}")
        return self.plugins[stage, name]


def plugin_folder() -> Path:
    """The only folder from which code is run; never a project's or a data set's."""
    return home_folder() / "plugins"


def _run_file(path: Path) -> ModuleType:
    module = ModuleType(f"workbench_user_plugin_{path.stem}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    exec(
        compile(path.read_bytes(), path, "exec"), vars(module)
    )  # from source: bytecode may be stale
    return module


def _discover() -> Registry:
    found = Registry()
    entries = sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name != "builtin")
    files = [path for path in sorted(plugin_folder().glob("*.py")) if path.name[0] not in "._"]
    loaders = {entry.value: entry.load for entry in entries} | {
        path.name: partial(_run_file, path) for path in files
    }
    for source, load in loaders.items():
        try:
            found.add(load())
        except (Exception, SystemExit) as error:
            found.failures[source] = describe(error)
    return found


_current: list[Registry] = []


def registry() -> Registry:
    return _current[0] if _current else reload_plugins()


def reload_plugins() -> Registry:
    """Run the files of the plugin folder again, and look for newly installed entry points."""
    invalidate_caches()
    _current[:] = [_discover()]
    return _current[0]


@cache
def code_version(plugin: type) -> str:
    """Changes with the plugin's code, and with the workbench code that it builds on."""
    module = sys.modules.get(plugin.__module__)
    file = getattr(module, "__file__", None)
    if file is None:  # typed into an interpreter, so nothing on disk can vouch for it
        return digest(id(plugin), time.time_ns())
    top = getattr(sys.modules[plugin.__module__.partition(".")[0]], "__file__", None) or file
    own = _folder_version(Path(top).parent) if top.endswith("__init__.py") else ""
    return digest(plugin.__qualname__, Path(file).read_bytes(), own, shared_code_version())


def shared_code_version() -> str:
    package = Path(__file__).parents[2]
    return digest(
        [_folder_version(package / name) for name in ("core", "algorithms", "plugin", "engine")]
    )


@cache
def _folder_version(folder: Path) -> str:
    return digest(*(path.read_bytes() for path in sorted(folder.rglob("*.py"))))
