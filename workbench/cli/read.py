"""The command `read`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli import common
from workbench.cli.common import app, complain, parsed, showing_progress
from workbench.core.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.core.page import PageReading


@app.command()
def read(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...")],
    pipeline: common.PipelineOption = None,
    train: common.Train = None,
    settings: common.Settings = None,
    as_json: common.Json = False,
) -> None:
    """Read the glyphs of pictures and PDFs. --set also takes scan.NAME=VALUE."""
    from workbench.core.progress import portion
    from workbench.engine.pages.api import page_reader

    failed = False
    printed = 0
    with showing_progress():
        reader = page_reader(pipeline, train, parsed(settings))
        for done, path in enumerate(images):
            try:
                with portion(done, done + 1, len(images)):
                    # Pages are printed as they come, so that only one is held at a time.
                    for page in reader.read_file(path):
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
