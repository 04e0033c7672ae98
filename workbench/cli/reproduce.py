"""The command `reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli import common
from workbench.cli.common import app, print_json, print_table, showing_progress


@app.command()
def reproduce(
    khmer: Annotated[Path | None, typer.Option(metavar="FOLDER", help="The Khmer digits.")] = None,
    as_json: common.Json = False,
) -> None:
    """Print the source articles' figures beside ours."""
    from workbench.engine.analysis import reproduce
    from workbench.figures.confusion import percent

    with showing_progress():
        rows = list(reproduce.reproduce(khmer))
    if as_json:
        print_json([vars(row) for row in rows])
    else:
        lines = [
            (row.data, row.preset, row.source, percent(row.accuracy, 2), row.remark) for row in rows
        ]
        print_table([("Data", "Preset", "Source", "Ours", ""), *lines], left=(0, 1, 4))
