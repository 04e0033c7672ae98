"""The preview of a data file: what was understood, and the switches to correct it."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.core.dataset import Dataset
from workbench.gui.dialogs import Button, FormDialog
from workbench.gui.views.gallery import Gallery, Tile
from workbench.io.datasets.options import ReadOptions
from workbench.io.datasets.reading import read_dataset
from workbench.kinds import kind_named
from workbench.session.jobs import JobKind
from workbench.session.state import Session

PREVIEW = JobKind("Reading the data set", outlives_document=True)
_SHOWN = 200
_CLASSES_NAMED = 12


class ImportDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, source: Path) -> None:
        self.gallery = Gallery("Preview")
        self.gallery.setMinimumSize(500, 200)
        super().__init__(parent, f"Import {source.name}", ReadOptions(), self._import, self.gallery)
        self._session = session
        self._source = source
        self._dataset: Dataset | None = None
        self.edited.connect(self._read)
        self.finished.connect(lambda _: session.jobs.cancel(PREVIEW))
        self._read()

    def _read(self) -> None:
        options = ReadOptions(**self.values.model_dump())
        self._show(None, "Reading…")
        self._session.jobs.start(
            PREVIEW,
            lambda: read_dataset(self._source, options),
            lambda dataset: self._show(dataset, summary(dataset)),
            lambda problem: self._show(None, problem),
        )

    def _show(self, dataset: Dataset | None, text: str) -> None:
        self._dataset = dataset
        self.text.setText(text)
        self.buttons.button(Button.Ok).setEnabled(dataset is not None)
        if dataset is None:
            self.gallery.show_tiles(0, None)
            return
        kind = kind_named(dataset.kind)
        some = range(0, len(dataset), 1 + len(dataset) // _SHOWN)

        def tile(place: int) -> Tile:
            position = some[place]
            return Tile(kind.thumbnail(dataset.store[position]), dataset.label(position) or "?")

        self.gallery.show_tiles(len(some), tile)

    def _import(self, _options: object) -> None:
        if self._dataset is not None:
            self._session.opener.use_dataset(self._dataset)


def summary(dataset: Dataset) -> str:
    what = kind_named(dataset.kind).describe(dataset.store.shape)
    parts = "with no test part"
    if dataset.test.any():
        parts = f"{dataset.test.sum():,} of them a test part"
    names = list(dataset.classes[:_CLASSES_NAMED])
    if len(dataset.classes) > _CLASSES_NAMED:
        names.append("…")
    classes = f"{len(dataset.classes)} classes: {', '.join(names)}" if names else "No labels."
    return "\n".join([f"{len(dataset):,} {what}, {parts}.", classes, *dataset.notes[:4]])
