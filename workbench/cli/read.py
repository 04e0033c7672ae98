from pathlib import Path
from typing import Annotated

import typer

from workbench.cli import common
from workbench.cli.common import app, complain, parsed, showing_progress
from workbench.core.errors import WorkbenchError


@app.command()
def read(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...")],
    pipeline: common.PipelineOption = None,
    train: common.Train = None,
    settings: common.Settings = None,
    as_json: common.Json = False,
) -> None:
    """Read the glyphs of pictures and PDFs. --set also takes scan.NAME=VALUE."""
    import json

    from workbench.core.progress import portion
    from workbench.engine.api import page_reader

    failed, separator = False, "["
    with showing_progress():
        reader = page_reader(pipeline, train, parsed(settings))
        for done, path in enumerate(images):
            try:
                with portion(done, done + 1, len(images)):
                    for page in reader.read_file(
                        path
                    ):  # printed as they come, to hold one at a time
                        if as_json:
                            print(separator, json.dumps(page.to_json()), sep="", flush=True)
                            separator = ","
                            continue
                        if len(images) > 1 or page.page > 1:
                            print(f"==> {path}, page {page.page} <==")
                        print("\n".join(page.lines), flush=True) if page.lines else complain(
                            f"{path}: No ink"
                        )
            except WorkbenchError as error:
                complain(str(error))
                failed = True
    if as_json:
        print("[]" if separator == "[" else "]")
    raise typer.Exit(int(failed))
