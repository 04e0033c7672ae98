"""File dialogs, the clipboard and drops."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from workbench.gui.dialogs import FormDialog
from workbench.io.datasets.fonts import SUFFIXES as FONT_SUFFIXES
from workbench.io.datasets.fonts import FontOptions
from workbench.io.datasets.reading import read_dataset
from workbench.io.datasets.writers import write_dataset, write_predictions
from workbench.io.presets import write_spec
from workbench.session.state import Session


class Files:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session

    def ask(
        self,
        title: str,
        mode: QFileDialog.FileMode,
        on_chosen: Callable[[list[Path]], object],
        filters: str = "",
    ) -> QFileDialog:
        dialog = QFileDialog(self._window, title, "", filters, fileMode=mode)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.filesSelected.connect(lambda names: on_chosen([Path(name) for name in names]))
        dialog.open()
        return dialog

    def ask_to_save(self, title: str, filters: str, on_chosen: Callable[[Path], object]) -> None:
        """A name without a suffix gets that of the chosen filter."""
        dialog = self.ask(
            title, QFileDialog.FileMode.AnyFile, lambda paths: on_chosen(paths[0]), filters
        )
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

        def use_suffix(chosen: str) -> None:
            dialog.setDefaultSuffix(chosen.partition("*.")[2].partition(")")[0])

        dialog.filterSelected.connect(use_suffix)
        use_suffix(filters)

    def open_files(self) -> None:
        self.ask("Open", QFileDialog.FileMode.ExistingFiles, self._session.open)

    def open_folder(self) -> None:
        self.ask("Open a data set's folder", QFileDialog.FileMode.Directory, self._session.open)

    def open_fonts(self, mode: QFileDialog.FileMode) -> None:
        def configure(paths: list[Path]) -> None:
            text = "Each sample keeps its font family as its group. Missing glyphs are listed."
            FormDialog(
                self._window,
                "Data set from fonts",
                FontOptions(),
                partial(self._session.open_fonts, paths),
                text=text,
            )

        self.ask(
            "Choose fonts", mode, configure, f"Fonts ({' '.join(f'*{s}' for s in FONT_SUFFIXES)})"
        )

    def export_dataset(self, filters: str) -> None:
        def save(path: Path) -> None:
            if (dataset := self._session.bench.dataset) is not None:
                self._session.jobs.start(
                    f"write {path}", "Writing the data set", lambda: write_dataset(dataset, path)
                )

        self.ask_to_save("Export the data set", filters, save)

    def predict(self) -> None:
        def run(source: Path, path: Path) -> None:
            experiment, jobs = self._session.bench.experiment, self._session.jobs

            def work() -> None:
                if experiment:
                    others = read_dataset(source)
                    write_predictions(experiment.predict(others)[0], others.names, path)
                    for note in others.notes[:3]:
                        jobs.deliver(self._session.failed, note)

            jobs.start(f"write {path}", "Predicting", work)

        def ask_where(paths: list[Path]) -> None:
            self.ask_to_save("Save ImageId,Label", "CSV (*.csv)", partial(run, paths[0]))

        self.ask("Choose the unlabelled set", QFileDialog.FileMode.ExistingFile, ask_where)

    def import_predictions(self) -> None:
        load = self._session.evaluation.import_predictions
        self.ask(
            "Import another model's predictions",
            QFileDialog.FileMode.ExistingFile,
            lambda paths: load(paths[0]),
        )

    def load_pipeline(self) -> None:
        load = self._session.bench.load_pipeline
        self.ask(
            "Load pipeline",
            QFileDialog.FileMode.ExistingFile,
            lambda paths: load(paths[0]),
            "Pipelines (*.toml *.json)",
        )

    def save_pipeline(self) -> None:
        def save(path: Path) -> None:
            spec = self._session.bench.spec
            self._session.jobs.start(f"save {path}", "Saving", lambda: write_spec(spec, path))

        self.ask_to_save("Save pipeline", "Pipeline (*.json)", save)

    def paste(self) -> None:
        self.receive(QApplication.clipboard().mimeData())

    def receive(self, data: QMimeData | None) -> None:
        if data and (
            paths := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
        ):
            self._session.open(paths)
        elif data and data.hasImage() and not (image := QImage(data.imageData())).isNull():
            image = image.convertToFormat(QImage.Format.Format_RGBA8888)
            rgba = np.frombuffer(image.constBits(), np.uint8).reshape(
                image.height(), image.width(), 4
            )
            self._session.open_pixels(rgba.copy(), "Pasted picture")
        else:
            self._session.failed("That holds neither a picture nor a file.")
