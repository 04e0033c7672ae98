"""The command `read`."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli import common
from workbench.cli.common import app, complain, complain_of, parsed, showing_progress
from workbench.cli.layout import LayoutOptions, with_layout_options
from workbench.core.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.core.page import PageReading
    from workbench.engine.pages.reader import PageReader


@app.command()
@with_layout_options
def read(
    layout: LayoutOptions,
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...")],
    pipeline: common.PipelineOption = None,
    train: common.Train = None,
    settings: common.Settings = None,
    as_json: common.Json = False,
) -> None:
    """Read the glyphs of pictures and PDFs. --set also takes scan.NAME=VALUE."""
    from workbench.core.progress import portion
    from workbench.engine.api import load_dataset
    from workbench.engine.pages.api import page_reader
    from workbench.io.files import naming
    from workbench.io.pictures.decoding import read_pages

    if layout and not train:
        raise WorkbenchError("The options for a data set describe --train, which was not given")

    @cache
    def reader() -> "PageReader":
        references = load_dataset(train, **layout) if train else None
        complain_of(references.notes if references else ())
        return page_reader(pipeline, references, parsed(settings))

    def pages_of(path: Path) -> Iterator["PageReading"]:
        """A file is checked against the limits before the model is loaded for it."""
        for number, pixels in enumerate(read_pages(path), 1):
            try:
                fitted = reader()
            except WorkbenchError as error:  # no other file could be read either
                complain(str(error))
                raise typer.Exit(1) from None
            with naming(path):
                yield fitted.read(pixels, str(path), number)

    failed = False
    printed = 0
    with showing_progress():
        for done, path in enumerate(images):
            try:
                with portion(done, done + 1, len(images)):
                    # Pages are printed as they come, so that only one is held at a time.
                    for page in pages_of(path):
                        if as_json:
                            separator = "," if printed else "["
                            print(separator + json.dumps(page.to_json()), flush=True)
                        else:
                            _print_page(page, with_heading=len(images) > 1 or page.page > 1)
                        printed += 1
            except WorkbenchError as error:
                complain(str(error))
                failed = True
    if as_json:
        print("]" if printed else "[]")
    raise typer.Exit(1 if failed else 0)


def _print_page(page: "PageReading", with_heading: bool) -> None:
    if with_heading:
        print(f"==> {page.file}, page {page.page} <==")
    if page.lines:
        print("\n".join(page.lines), flush=True)
    else:
        complain(f"{page.file}: No ink")
