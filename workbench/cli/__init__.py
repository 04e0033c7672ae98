"""The command line. Commands import what they need only when they run, so `--help` is quick."""

import gc
import io
import sys

from workbench.cli import (
    align,
    analysis,
    check,
    datasets,
    diagnose,
    evaluate,
    fonts,
    plugins,
    read,
    reproduce,
    window,
)
from workbench.cli.common import app, complain
from workbench.core.errors import WorkbenchError, describe

__all__ = [
    "align",
    "analysis",
    "app",
    "check",
    "datasets",
    "diagnose",
    "evaluate",
    "fonts",
    "main",
    "plugins",
    "read",
    "reproduce",
    "window",
]


def main() -> None:
    gc.set_threshold(100_000)  # the default spends a tenth of a short command on collections
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a console's code page may lack a label's letters
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="workbench")
    except (WorkbenchError, OSError) as error:
        complain(describe(error))
        sys.exit(1)
    except MemoryError:
        complain("There is not enough memory for this")
        sys.exit(1)
    finally:
        gc.freeze()  # Python would search all that was imported for garbage as it exits
