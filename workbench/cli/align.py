"""`workbench align`: compare two glyphs or series."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli import common
from workbench.cli.common import (
    app,
    complain,
    complain_of,
    draw_offscreen,
    parsed,
    showing_progress,
)
from workbench.cli.layout import LayoutOptions, with_layout_options

_SAMPLE = "A picture, a file with one signal, or DATA#N for a set's sample."


@app.command()
@with_layout_options
def align(
    layout: LayoutOptions,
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
    from workbench.core.layout import Layout
    from workbench.engine.explaining.pairs import pair_of
    from workbench.figures.actions import Cursor
    from workbench.gui.api import pair_page, save_page

    common.require_new(out, (".svg", ".pdf", ".png", ".csv", ".npz"), a, b)
    draw_offscreen()
    with showing_progress():
        pair = pair_of(a, b, Layout.checked(layout, "align"))
        page = pair_page(pair, (a, b), pipeline, parsed(settings))
        if out:
            save_page(page, out)
    complain_of(pair.notes)
    if page.note:
        complain(page.note)
    if page.readout:
        print(page.readout(Cursor()))
