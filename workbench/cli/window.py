"""`workbench` and `workbench open`: open the window."""

from typing import Annotated

import typer

from workbench.cli.common import app


@app.callback(invoke_without_command=True)
def start(context: typer.Context) -> None:
    """Open an empty window if no command is given."""
    if context.invoked_subcommand is None:
        open_window([])


@app.command("open")
def open_window(files: Annotated[list[str], typer.Argument(metavar="FILE...")]) -> None:
    """Open the window on scans, data sets or a project."""
    from workbench.gui.launch import run_window

    raise typer.Exit(run_window(files))
