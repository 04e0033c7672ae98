"""The command `read`."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli import common
from workbench.cli.common import app, complain, complain_of, parsed, showing_progress
from workbench.cli.layout import LayoutOptions, with_layout_options
from workbench.core.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.core.page import PageReading
    from workbench.engine.api import PipelineLike
    from workbench.engine.pages.finding import Scan
    from workbench.engine.pages.reader import PageReader

Train = Annotated[
    list[str] | None,
    typer.Option(
        metavar="DATA",
        help="The references; by default, `digits`. Give it twice to add your own to a bundled set.",
    ),
]


@app.command()
@with_layout_options
def read(
    layout: LayoutOptions,
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...")],
    pipeline: common.PipelineOption = None,
    model: common.Model = None,
    train: Train = None,
    settings: common.Settings = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write .csv or .xlsx, or the boxes as COCO .json."),
    ] = None,
    as_json: common.Json = False,
) -> None:
    """Read the text and tables of pictures and PDFs. --set also takes scan.NAME=VALUE."""
    from workbench.core.progress import report
    from workbench.engine.api import pipeline_or_model
    from workbench.engine.pages.api import parted_settings
    from workbench.engine.pages.finding import found_in_batches, scans_in

    common.require_new(out, (".csv", ".xlsx", ".json"), *map(str, images), *(train or ()))
    failures = []

    def fail(error: WorkbenchError) -> None:
        complain(str(error))
        failures.append(error)

    def scans() -> Iterator[Scan]:
        for done, path in enumerate(images):
            report("Reading", done, len(images))
            try:
                yield from scans_in(path)
            except WorkbenchError as error:
                fail(error)

    with showing_progress():
        waiting = scans()
        first = list(islice(waiting, 1))  # a file is checked before the model is loaded for it
        pages: Iterable[PageReading] = ()
        if first:
            scanning, _ = parted_settings(parsed(settings))
            found = found_in_batches(chain(first, waiting), scanning, fail)  # while the model loads
            pages = reader_of(
                pipeline_or_model(pipeline, model), train, settings, layout
            ).read_found(found)
        if as_json:
            pages = _printed_as_json(pages)
        elif not out:
            pages = _printed(pages, with_headings=len(images) > 1)
        if out and first:
            _write(pages, out)
        else:
            for _ in pages:  # they are printed as they come, so that few are held at a time
                pass
    raise typer.Exit(1 if failures else 0)


def reader_of(
    pipeline: PipelineLike | None,
    train: list[str] | None,
    settings: list[str] | None,
    layout: LayoutOptions,
) -> PageReader:
    from workbench.engine.pages.api import page_reader, references_of

    if layout and not train:
        raise WorkbenchError("The options for a data set describe --train, which was not given")
    references = references_of(train, **layout) if train else None
    complain_of(references.notes if references else ())
    return page_reader(pipeline, references, parsed(settings))


def _printed_as_json(pages: Iterable[PageReading]) -> Iterator[PageReading]:
    separator = "["
    for page in pages:
        print(separator + json.dumps(page.to_json()), flush=True)
        separator = ","
        yield page
    print("]" if separator == "," else "[]")


def _printed(pages: Iterable[PageReading], with_headings: bool) -> Iterator[PageReading]:
    for page in pages:
        if with_headings or page.page > 1:
            print(f"==> {page.file}, page {page.page} <==")
        if page.lines:
            print("\n".join(page.lines), flush=True)
        else:
            complain(f"{page.file}: No ink")
        yield page


def _write(pages: Iterable[PageReading], out: Path) -> None:
    from workbench.io.pages.sheets import write_pages

    complain_of(write_pages(pages, out))
