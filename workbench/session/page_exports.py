"""The document's pages, written out with their readings and the user's corrections."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.core.document import ScanPage
from workbench.core.progress import report
from workbench.engine.evaluation.experiment import Experiment
from workbench.io.files import naming, replacing
from workbench.io.pages.sheets import write_pages
from workbench.io.pictures.decoding import to_png
from workbench.session.pages import pixels_of, readings_of

_LONGEST_NAME = 80


def export_pages(pages: Sequence[ScanPage], experiment: Experiment, path: Path) -> list[str]:
    """A page may have been pasted, turned or cropped, so a COCO file gets its pictures beside it."""
    readings = readings_of(pages, experiment)
    if path.suffix.lower() == ".json":
        files = _write_pictures(pages, path.with_name(f"{path.stem}-pages"))
        readings = [
            replace(reading, file=str(file), page=1) for reading, file in zip(readings, files)
        ]
    return write_pages(readings, path)


def _write_pictures(pages: Sequence[ScanPage], folder: Path) -> list[Path]:
    files = []
    with naming(folder):
        folder.mkdir(exist_ok=True)
        for number, page in enumerate(pages, 1):
            report("Writing the pages", number, len(pages))
            name = re.sub(r"[^\w-]+", "_", page.name)[:_LONGEST_NAME]
            files.append(folder / f"{number}-{name}.png")
            with replacing(files[-1]) as stream:
                stream.write(to_png(pixels_of(page)))
    return files
