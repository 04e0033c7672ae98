"""Options and output that the commands share. Results go to stdout, all else to stderr."""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.core.errors import WorkbenchError
from workbench.core.progress import watched_by

app = typer.Typer(
    help="See why a glyph was read that way. With no command, open the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
)

Data = Annotated[str, typer.Argument(metavar="DATA", help="A file, a folder or a bundled set.")]
PipelineOption = Annotated[
    str | None,
    typer.Option("--pipeline", metavar="P", help="A preset, a pipeline file or a model."),
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="STAGE.NAME=VALUE", help="Change a parameter.")
]
Train = Annotated[
    str | None, typer.Option(metavar="DATA", help="The references; by default, `digits`.")
]
Model = Annotated[
    Path | None, typer.Option(metavar="FILE.onnx", help="Run this model in place of a pipeline.")
]
Predictions = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Take another model's answers instead.")
]
ClassOrder = Annotated[
    str | None,
    typer.Option(metavar="natural|text|A,B,…", help="The order of scores that have no names."),
]
Test = Annotated[str | None, typer.Option(metavar="DATA", help="Test on this set.")]
Validation = Annotated[bool, typer.Option("--validation", help="Leave the test part out.")]
Where = Annotated[
    str, typer.Option(metavar="EXPR", help="Score only samples that meet this SQL condition.")
]
Folds = Annotated[int | None, typer.Option(help="Cross-validate with this many folds.")]
Groups = Annotated[
    str, typer.Option(metavar="auto|none|REGEX", help="What stays together in one fold.")
]
PerClass = Annotated[int | None, typer.Option(help="Use only this many references a class.")]
Limit = Annotated[int | None, typer.Option(help="Test only this many samples.")]
Seed = Annotated[int, typer.Option(help="Decides the folds and every random draw.")]
TableFile = Annotated[
    Path | None,
    typer.Option(metavar="OUT.csv", help="Write a row for each sample, as CSV or Parquet."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_QUIET_SECONDS = 0.5  # quick work shows no progress
_LOG_SECONDS = 5
_NOTES_AT_EACH_END = 25


def parsed(settings: list[str] | None) -> dict[str, str]:
    """The values of `--set`, by name."""
    pairs = [setting.partition("=") for setting in settings or []]
    if bad := [key for key, sign, _ in pairs if not sign]:
        raise WorkbenchError(f"--set {bad[0]} has no value; write stage.name=value")
    return {key.strip(): value.strip() for key, _, value in pairs}


def require_new(out: Path | None, suffixes: Sequence[str], *inputs: str | None) -> None:
    """Checked before any work, so that no result is computed in vain and no input is overwritten."""
    if out is None:
        return
    if suffixes and out.suffix.lower() not in suffixes:
        raise WorkbenchError(f"{out}: the name must end in {' or '.join(suffixes)}")
    if not out.parent.is_dir():
        raise WorkbenchError(f"{out}: there is no folder {out.parent}")
    sources = [source for source in inputs if source]
    sets_of_samples = [source.rpartition("#")[0] for source in sources if "#" in source]
    files = map(Path, [*sources, *sets_of_samples])
    if out.exists() and any(file.exists() and file.samefile(out) for file in files):
        raise WorkbenchError(f"{out} is also an input; choose another name")


def draw_offscreen() -> None:
    """A command that only saves figures must not fail on a display that it does not need."""
    if sys.platform == "linux":
        os.environ["QT_QPA_PLATFORM"] = "offscreen"


def complain(message: str) -> None:
    print(f"workbench: {message}", file=sys.stderr)


def complain_of(notes: Sequence[str]) -> None:
    """A long list of skipped files is cut short. The last notes say how the set was read."""
    if len(notes) > 2 * _NOTES_AT_EACH_END:
        hidden = len(notes) - 2 * _NOTES_AT_EACH_END
        notes = [
            *notes[:_NOTES_AT_EACH_END],
            f"… {hidden:,} more notes …",
            *notes[-_NOTES_AT_EACH_END:],
        ]
    for note in notes:
        complain(note)


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def print_table(rows: Iterable[Iterable[object]], left: Sequence[int] = (0,)) -> None:
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    for row in cells:
        padded = (
            cell.ljust(w) if k in left else cell.rjust(w)
            for k, (cell, w) in enumerate(zip(row, widths))
        )
        print("  ".join(padded).rstrip())


@contextmanager
def showing_progress() -> Iterator[None]:
    """A bar on a terminal, and a line every few seconds in a log."""
    due = time.monotonic() + (_QUIET_SECONDS if sys.stderr.isatty() else 1)
    bar = None

    def watch(what: str, done: int, total: int) -> None:
        nonlocal due, bar
        if not what or time.monotonic() < due:
            return
        if not sys.stderr.isatty():
            print(f"{what}: {done / total:.0%}" if total else f"{what}…", file=sys.stderr)
            due = time.monotonic() + _LOG_SECONDS
            return
        if bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

            columns = (
                TextColumn("{task.description}", markup=False),
                BarColumn(),
                TaskProgressColumn(),
            )
            bar = stack.enter_context(
                Progress(
                    *columns,
                    console=Console(stderr=True),
                    transient=True,
                    redirect_stdout=sys.stdout.isatty(),
                )
            )
            bar.add_task(what)
        bar.update(bar.task_ids[0], description=what, completed=done, total=total or None)

    with ExitStack() as stack, watched_by(watch):
        yield
