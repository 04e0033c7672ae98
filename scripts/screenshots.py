"""Regenerate the manual's pictures by driving the real window."""

import os
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import workbench as wb
from scripts.compose_pages import compose

FOLDER = Path(__file__).parents[1] / "docs" / "images"


def main() -> None:
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QWidget

    from tests.driving import (
        answer,
        choose,
        click,
        click_figure,
        click_tab,
        click_tile,
        settle,
        shown,
    )
    from workbench.gui.importing.dialog import ImportDialog
    from workbench.gui.launch import open_window

    window = open_window([])
    session = window.session
    window.resize(1440, 900)
    window.reset_layout()

    def save(name: str, widget: QWidget = window) -> None:
        settle(window)
        QTest.qWait(300)
        widget.grab().save(str(path := FOLDER / f"{name}.png"))
        Image.open(path).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(
            path, optimize=True
        )

    settle(window)
    choose(window.inspect.evaluation.scope, "All samples")
    settle(window)
    errors = session.evaluation.result.confusion * (1 - np.eye(10))
    click_figure(
        window.inspect.evaluation.matrix, *np.unravel_index(errors.argmax(), errors.shape)[::-1]
    )
    settle(window)
    click_tile(window.inspect.evaluation.gallery, 1)
    settle(window)
    save("window")

    window.go_to(window.diagnosis)
    settle(window)
    session.diagnosing.select("closed-gap")
    settle(window)
    click(window.evidence.cause.opener)
    save("cause")
    window.go_to(window.inspect.evaluation)

    click(window.switch.buttons["Data"])
    settle(window)
    click_tab(window.data.browser.tabs, "Map")
    save("data")
    click(window.switch.buttons["Align"])
    save("align")
    click(window.switch.buttons["Inspect"])

    choose(window.pipeline.preset, "elastic")
    click(window.inspect.evaluation.run)
    settle(window)
    window.go_to(window.compare)
    click_tile(window.compare.fixed, 0)
    save("compare")

    session.opener.use_reader_defaults()
    answer(window, "Discard")
    click(window.switch.buttons["Scan"])
    settle(window)
    table = compose(wb.load_dataset("mnist"), ("form", "shadow", "desk"), seed=4, rows=5)[0]
    session.loader.load_pixels(table, "form.jpg")
    settle(window)
    session.scans.step(10)
    save("scan")

    session.opener.use_dataset(session.bench.dataset.take(slice(0, 10_000)))
    window.go_to(window.audit)
    click(window.audit.run)
    settle(window)
    click_tile(window.audit.suspects, 0)
    save("audit")

    with tempfile.TemporaryDirectory() as folder:
        session.opener.open([_fonts_in_folders(Path(folder) / "fonts")])
        save("preview", shown(window, ImportDialog))


def _fonts_in_folders(folder: Path) -> Path:
    """The set `printed`, with a folder for each family and one for each digit inside it."""
    printed = wb.load_dataset("printed")
    for number, ink in enumerate(printed.samples):
        path = folder / printed.groups[number] / printed.label(number) / f"scan{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(255 - ink).save(path)
    return folder


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["WORKBENCH_HOME"] = home  # the default layout, whatever the user's own
        main()
