"""Decorators that compile with numba. Kernels are serial, release the GIL and are cached on disk."""

import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from workbench.core.fingerprints import digest
from workbench.core.folders import cache_folder
from workbench.core.progress import report

_INLINE = {
    "forceinline": True,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


class _CompileReporter(event.Listener):
    """Tells the user why the first call of a kernel is slow."""

    def on_start(self, compiling: Any) -> None:
        dispatcher = compiling.data["dispatcher"]
        is_kernel = dispatcher.targetoptions.get("nogil")
        if is_kernel and dispatcher.__module__.startswith("workbench"):
            report("Compiling the engine, on first use only")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileReporter())


def kernel(function: Callable[..., Any]) -> Any:
    """Compile for calling from Python."""
    # Numba notices changes only in a kernel's own file. A cache folder named after the imported
    # files too makes a change in an inlined function recompile its callers.
    chosen = numba.config.CACHE_DIR
    base = Path(chosen or _kernel_folder(Path(function.__code__.co_filename).parent))
    numba.config.CACHE_DIR = str(base / _source_key(function.__module__)[:12])
    try:
        return numba.njit(nogil=True, cache=True, error_model="numpy")(function)
    finally:
        numba.config.CACHE_DIR = chosen


@cache
def _kernel_folder(source_folder: Path) -> Path:
    """Beside the source if possible. An install may be read-only, and so may the user's home."""
    for folder in (source_folder / "__pycache__", cache_folder() / "kernels"):
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return Path(_scratch().name)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    """It lasts as long as the process."""
    return tempfile.TemporaryDirectory(prefix="workbench-kernels-")


def inlined(function: Callable[..., Any]) -> Any:
    """Compile into its callers, where constant arguments fold its branches away.

    It may not make or return arrays: it does without reference counts, whose atomic updates
    would otherwise take most of an inner loop's time.
    """
    return numba.njit(**_INLINE, _nrt=False)(function)


def allocating(function: Callable[..., Any]) -> Any:
    """As `inlined`, for a function that makes arrays."""
    return numba.njit(**_INLINE)(function)


@cache
def _source_key(name: str) -> str:
    """A digest of a module's source, and of the modules of this package that it imports from."""
    module = sys.modules[name]
    imported = {getattr(value, "__module__", None) or "" for value in vars(module).values()}
    ours = sorted(other for other in imported - {name} if other.startswith(str(__package__)))
    return digest(Path(str(module.__file__)).read_bytes(), *map(_source_key, ours))
