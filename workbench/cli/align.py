"""`workbench align`: compare two glyphs or series."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli import common
from workbench.cli.common import app, complain, draw_offscreen, parsed, showing_progress

_SAMPLE = "A picture, a file with one series, or DATA#N for a set's sample."


@app.command()
def align(
    a: Annotated[str, typer.Argument(help=_SAMPLE)],
    b: Annotated[str, typer.Argument(help="Likewise.")],
    pipeline: common.PipelineOption = None,
    settings: common.Settings = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FIGURE", help=".svg, .pdf, .png; or .csv, .npz for the numbers."),
    ] = None,
) -> None:
    """Compare two glyphs or series, and save the views. It needs no display."""
    from workbench.engine.explaining.pairs import compare_pair
    from workbench.figures.actions import Cursor
    from workbench.figures.model import ViewOptions
    from workbench.figures.pages import evidence_pages
    from workbench.gui.api import save_page

    common.require_new(out, (".svg", ".pdf", ".png", ".csv", ".npz"), a, b)
    draw_offscreen()
    with showing_progress():
        evidence = compare_pair(a, b, pipeline, parsed(settings))
        page = evidence_pages(evidence, ViewOptions())[0]
        if out:
            save_page(page, out)
    if page.note:
        complain(page.note)
    if page.readout:
        print(page.readout(Cursor()))
