from pathlib import Path
from typing import Annotated

import typer

from workbench.cli import common
from workbench.cli.common import app, complain, parsed, print_json, showing_progress
from workbench.core.errors import WorkbenchError


@app.command()
def read(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...")],
    pipeline: common.PipelineOption = None,
    train: Annotated[
        str, typer.Option(metavar="DATA", help="The references to read by.")
    ] = "mnist",
    settings: common.Settings = None,
    as_json: common.Json = False,
) -> None:
    """Read pictures of one glyph each."""
    import cv2

    from workbench.algorithms.ink import grey_of, ink_of
    from workbench.engine.api import experiment_of
    from workbench.io.pictures import read_pages

    pages, failed = [], False
    with showing_progress():
        model = experiment_of(train, pipeline, settings=parsed(settings)).model()
        for path in images:
            try:
                for number, pixels in enumerate(read_pages(path), 1):
                    ink = ink_of(grey_of(pixels))
                    glyphs = [
                        {
                            "box": cv2.boundingRect(ink),
                            "label": model.dataset.classes[reading["predicted"]],
                            "confidence": reading["margin"],
                        }
                        for reading in model.read_new(ink[None])[0]
                        if reading["predicted"] >= 0
                    ]
                    lines = [glyph["label"] for glyph in glyphs]
                    pages.append(
                        {"file": str(path), "page": number, "lines": lines, "glyphs": glyphs}
                    )
                    if not as_json:
                        print(f"{path}: {''.join(lines) or 'No ink'}")
            except WorkbenchError as error:
                complain(str(error))
                failed = True
    if as_json:
        print_json(pages)
    raise typer.Exit(int(failed))
