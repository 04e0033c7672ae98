"""The preview of a data file: what was understood, and the switches to correct it."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.core.dataset import Dataset
from workbench.gui.dialogs import Button, FormDialog
from workbench.gui.views.gallery import Gallery, Tile
from workbench.io.datasets.options import ReadOptions
from workbench.io.datasets.reading import read_dataset
from workbench.session.state import Session

_SHOWN = 200


class ImportDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, source: Path) -> None:
        self.gallery = Gallery("Preview")
        self.gallery.setMinimumSize(500, 200)
        super().__init__(parent, f"Import {source.name}", ReadOptions(), self._import, self.gallery)
        self._session, self._source = session, source
        self._dataset: Dataset | None = None
        self.edited.connect(self._read)
        self.finished.connect(lambda _: session.jobs.cancel("preview"))
        self._read()

    def _read(self) -> None:
        options = ReadOptions(**self.values.model_dump())
        self._show(None, "Reading…")
        self._session.jobs.start(
            "preview", "Reading the data set", lambda: read_dataset(self._source, options),
            lambda dataset: self._show(dataset, summary(dataset)), lambda problem: self._show(None, problem),
        )  # fmt: skip

    def _show(self, dataset: Dataset | None, text: str) -> None:
        self._dataset = dataset
        self.text.setText(text)
        self.buttons.button(Button.Ok).setEnabled(dataset is not None)
        if dataset is None:
            self.gallery.show_tiles(0, None)
        else:
            some = range(0, len(dataset), 1 + len(dataset) // _SHOWN)
            self.gallery.show_tiles(
                len(some), lambda k: Tile(dataset.samples[some[k]], dataset.label(some[k]) or "?")
            )

    def _import(self, _options: object) -> None:
        if self._dataset is not None:
            self._session.use_dataset(self._dataset)


def summary(dataset: Dataset) -> str:
    shape = dataset.samples.shape[1:]
    if dataset.kind == "image":
        what = f"pictures of {shape[1]}×{shape[0]}" if shape else "pictures of various sizes"
    else:
        what = f"series of {shape[0]} points" if shape else "series of various lengths"
    names = ", ".join(dataset.classes[:12]) + ", …" * (len(dataset.classes) > 12)
    lines = [
        f"{len(dataset):,} {what}, "
        + (
            f"{dataset.test.sum():,} of them a test part."
            if dataset.test.any()
            else "with no test part."
        ),
        f"{len(dataset.classes)} classes: {names}" if names else "No labels.",
    ]
    return "\n".join([*lines, *dataset.notes[:4]])
