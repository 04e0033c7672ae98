"""`workbench fonts`: make a data set from font files."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import app, complain, require_new, showing_progress


@app.command()
def fonts(
    sources: Annotated[list[Path], typer.Argument(metavar="FONT...", help="Files or folders.")],
    out: Annotated[Path, typer.Option(metavar="FILE.npz", help="Where to save the set.")],
    characters: Annotated[str, typer.Option(help="The characters to render.")] = "0123456789",
    sizes: Annotated[str, typer.Option(help="Font sizes in pixels, such as 250,350.")] = "128",
) -> None:
    """Make a data set from fonts, grouped by family."""
    from workbench.io.datasets.fonts import FontOptions, read_fonts
    from workbench.io.datasets.packing import write_npz

    require_new(out, (".npz",))
    with showing_progress():
        dataset = read_fonts(sources, FontOptions(characters=characters, sizes=sizes))
        write_npz(dataset, out)
    for note in dataset.notes:
        complain(note)
    print(f"{out}: {len(dataset):,} glyphs of {len(set(dataset.groups))} families")
