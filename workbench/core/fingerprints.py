"""Short hashes that change whenever some data, some code or a file does."""

import ast
import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import xxhash

USER_MODULES = "workbench_user_plugin_"  # begins the module name of each file in the plugin folder
_BUILT_IN_PLUGINS = "workbench_plugins"
_SHARED_PACKAGES = ("core", "algorithms", "kinds", "plugin", "scan", "engine")
_NEVER_INPUTS = {".pyc", ".log"}
_LONGEST_PATH = 1000
_MOST_FILES = 2000  # looked at in any one folder that a plugin names

FileState = tuple[str, int, int, int]  # path, size, and the times of the last changes


def digest(*parts: object) -> str:
    """A 128-bit hash of arrays and plain values.

    Any other object is refused, since its `repr` may leave out what tells it from another.
    """
    state = xxhash.xxh3_128()
    for part in parts:
        for piece in _pieces_of(part):
            state.update(piece)
    return state.hexdigest()


def _pieces_of(part: object) -> Iterator[bytes | memoryview]:
    if not isinstance(part, np.ndarray):
        if not is_plain(part):
            raise TypeError(f"{type(part).__name__} is neither an array nor a plain value")
        yield repr(part).encode()
    elif part.dtype != object:
        yield f"{part.dtype.str}{part.shape}".encode()
        yield np.ascontiguousarray(part).reshape(-1).view(np.uint8).data
    elif len(part) and isinstance(part[0], str):
        yield "\0".join(part.tolist()).encode(errors="surrogatepass")
    else:
        for array in part:
            yield from _pieces_of(array)


def is_plain(value: object) -> bool:
    """Whether the value's `repr` says all there is to say about it."""
    if isinstance(value, dict):
        return is_plain(list(value.items()))
    if isinstance(value, list | tuple):
        return all(is_plain(item) for item in value)
    return value is None or isinstance(value, str | bytes | int | float | np.generic | Path)


def unique_fingerprint() -> str:
    """For what cannot be hashed. Nothing that was stored under it is ever found again."""
    return secrets.token_hex(16)


def is_built_in(plugin: type) -> bool:
    return plugin.__module__.partition(".")[0] == _BUILT_IN_PLUGINS


@cache
def shared_code_version() -> str:
    """Changes with the workbench code on which every result depends."""
    package = Path(__file__).parents[1]
    return digest([_folder_version(package / name) for name in _SHARED_PACKAGES])


@cache
def code_version(plugin: type) -> str:
    """Changes with a plugin's code, and with the files that it may have read as it was loaded."""
    source = _source_of(plugin.__module__)
    if source is None:  # typed into an interpreter, so nothing on disk can vouch for it
        return unique_fingerprint()
    package = _package_of(plugin)
    return digest(
        plugin.__qualname__,
        source.read_bytes(),
        _folder_version(package) if package else "",
        shared_code_version(),
        file_states(files_named_by(plugin)),
    )


def file_states(paths: Iterable[Path]) -> list[FileState]:
    """Of the files that exist among these, and of those in any folder among them."""
    states = set()
    for path in paths:
        with suppress(OSError, ValueError):
            for file in _files_at(path):
                status = file.stat()
                states.add((str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return sorted(states)


def _files_at(path: Path) -> list[Path]:
    inside = sorted(path.iterdir())[:_MOST_FILES] if path.is_dir() else [path]
    return [file for file in inside if file.suffix not in _NEVER_INPUTS and file.is_file()]


def files_named_by(plugin: type, values: Iterable[object] = ()) -> list[Path]:
    """Where a plugin may keep its weights, whether or not anything is there yet.

    These are the paths among its parameters' `values`, its source's strings and its module's
    variables, the paths in environment variables that it names, and files called as it is.
    For a file in the user's plugin folder, they include everything in that folder.
    """
    if is_built_in(plugin):
        return []
    source = _source_of(plugin.__module__)
    module = sys.modules.get(plugin.__module__)
    candidates = [*values, *vars(plugin).values(), *getattr(module, "__dict__", {}).values()]
    paths: list[Path] = []
    folders = [Path.cwd()]
    if source:
        candidates += _strings_in(plugin, source)
        paths += source.parent.glob(f"{source.stem}*.*")
        folders.append(source.parent)
    names = {str(item) for item in candidates if isinstance(item, str | Path)}
    names |= {os.environ[name] for name in names & os.environ.keys()}
    for name in filter(_may_be_a_path, names):
        paths += [folder / os.path.expanduser(name) for folder in folders]
    named = [path for path in paths if path not in folders]
    if source and plugin.__module__.startswith(USER_MODULES):
        named.append(source.parent)
    return named


def _may_be_a_path(text: str) -> bool:
    return bool(text.strip("./\\~")) and len(text) < _LONGEST_PATH and text.isprintable()


@cache
def _strings_in(_plugin: type, source: Path) -> list[str]:
    """Cached for each class, since a reloaded file makes new classes."""
    nodes = ast.walk(ast.parse(source.read_bytes()))
    constants = [node.value for node in nodes if isinstance(node, ast.Constant)]
    return [value for value in constants if isinstance(value, str)]


def _source_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    if file and file.endswith(".py") and os.path.isfile(file):
        return Path(file)
    return None


def _package_of(plugin: type) -> Path | None:
    top = _source_of(plugin.__module__.partition(".")[0])
    if top and top.name == "__init__.py":
        return top.parent
    return None


@cache
def _folder_version(folder: Path) -> str:
    return digest(*(path.read_bytes() for path in sorted(folder.rglob("*.py"))))
