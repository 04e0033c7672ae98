"""`workbench` and `workbench open`: open the window."""

from typing import Annotated

import typer

from workbench.cli.common import app
from workbench.cli.layout import LayoutOptions, with_layout_options


@app.callback(invoke_without_command=True)
def start(context: typer.Context) -> None:
    """Open an empty window if no command is given."""
    if context.invoked_subcommand is None:
        _run([], {})


@app.command("open")
@with_layout_options
def open_window(
    layout: LayoutOptions, files: Annotated[list[str], typer.Argument(metavar="FILE...")]
) -> None:
    """Open the window on scans, data sets or a project."""
    _run(files, layout)


def _run(files: list[str], layout: LayoutOptions) -> None:
    from workbench.core.layout import Layout
    from workbench.gui.launch import run_window

    raise typer.Exit(run_window(files, Layout.checked(layout, "open")))
