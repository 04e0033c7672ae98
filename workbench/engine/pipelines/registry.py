"""Finds plugins. One that fails to load is listed with its error, and the rest keep working."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib import invalidate_caches
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from workbench.algorithms.dtw.measures import MEASURES
from workbench.algorithms.dtw.options import forget_measures
from workbench.core.errors import WorkbenchError, describe
from workbench.core.fingerprints import USER_MODULES, code_version
from workbench.core.folders import home_folder
from workbench.core.plugin import Plugin

ENTRY_POINTS = "glyph_workbench.plugins"


@dataclass
class Registry:
    plugins: dict[tuple[str, str], type[Plugin]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    def add(self, source: Any) -> None:
        """Register a plugin class, or every named plugin class in a module.

        A measure has made itself known already, by its decorator.
        """
        offered = vars(source).values() if isinstance(source, ModuleType) else [source]
        found = [item for item in offered if _is_named_plugin(item)]
        if not found and not any(item is one.rule for one in MEASURES.values() for item in offered):
            raise WorkbenchError("It defines no plugin class with a `name`")
        for plugin in found:
            _require_complete(plugin)
            plugin.declared()  # so that a bad declaration fails here, and not in a form
            registered = self.plugins.setdefault((plugin.stage, plugin.name), plugin)
            if registered is not plugin:
                raise WorkbenchError(f"Another {plugin.stage} is already called {plugin.name!r}")
            code_version(plugin)  # now, while its files are as they were when it was loaded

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


def _is_named_plugin(item: object) -> bool:
    return inspect.isclass(item) and issubclass(item, Plugin) and "name" in vars(item)


def _require_complete(plugin: Any) -> None:
    lacking = set(plugin.__abstractmethods__)
    needed = {"representation": "makes", "classifier": "takes"}.get(plugin.stage)
    if needed and not hasattr(plugin, needed):
        lacking.add(needed)
    if lacking:
        raise WorkbenchError(f"{plugin.__name__} lacks {', '.join(sorted(lacking))}")


def plugin_folder() -> Path:
    """The only folder from which code is run; never a project's or a data set's."""
    return home_folder() / "plugins"


def _run_file(path: Path) -> ModuleType:
    module = ModuleType(USER_MODULES + path.stem)
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    code = compile(path.read_bytes(), path, "exec")  # from source, since bytecode may be stale
    exec(code, vars(module))
    return module


def _discover() -> Registry:
    found = Registry()
    entries = sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name != "builtin")
    files = [path for path in sorted(plugin_folder().glob("*.py")) if path.name[0] not in "._"]
    loaders: dict[str, Callable[[], Any]] = {entry.value: entry.load for entry in entries}
    loaders |= {path.name: partial(_run_file, path) for path in files}
    for source, load in loaders.items():
        try:
            found.add(load())
        except (Exception, SystemExit) as error:
            found.failures[source] = describe(error)
    return found


_current: list[Registry] = []


def registry() -> Registry:
    """The installed plugins. They are looked for on first use."""
    return _current[0] if _current else reload_plugins()


def reload_plugins() -> Registry:
    """Run the files of the plugin folder again, and look for newly installed entry points."""
    invalidate_caches()
    for name, module in list(sys.modules.items()):  # what the files import from beside them
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(plugin_folder())):
            del sys.modules[name]
    forget_measures(USER_MODULES)
    _current[:] = [_discover()]
    return _current[0]
