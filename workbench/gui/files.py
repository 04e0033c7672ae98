"""File dialogs, the clipboard and drops."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QListView, QWidget

from workbench.core.layout import Layout
from workbench.gui.dialogs import FormDialog
from workbench.io.datasets.fonts import SUFFIXES as FONT_SUFFIXES
from workbench.io.datasets.fonts import FontOptions
from workbench.io.datasets.writers import write_dataset, write_predictions
from workbench.io.presets import write_spec
from workbench.io.projects.archive import SUFFIX as PROJECT_SUFFIX
from workbench.io.projects.archive import is_project
from workbench.io.reading import read_unlabelled
from workbench.session.listing import export_rows
from workbench.session.page_exports import export_pages
from workbench.session.state import Session

Mode = QFileDialog.FileMode
ALIGN_WORKSPACE = "Align"  # what is dropped or pasted there becomes one of its series
DATASET_FORMATS = {"npz": "NumPy (*.npz)", "CSV": "CSV (*.csv)", "Class folders": "New folder (*)"}


class Files:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window = window
        self._session = session

    def _dialog(
        self, title: str, mode: Mode, on_chosen: Callable[[list[Path]], object], filters: str
    ) -> QFileDialog:
        dialog = QFileDialog(self._window, title, "", filters, fileMode=mode)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.filesSelected.connect(lambda names: on_chosen([Path(name) for name in names]))
        return dialog

    def ask(
        self, title: str, mode: Mode, on_chosen: Callable[[list[Path]], object], filters: str = ""
    ) -> None:
        dialog = self._dialog(title, mode, on_chosen, filters)
        dialog.open()
        _keep_what_is_typed(dialog)

    def ask_for_one(
        self, title: str, on_chosen: Callable[[Path], object], filters: str = ""
    ) -> None:
        self.ask(title, Mode.ExistingFile, lambda paths: on_chosen(paths[0]), filters)

    def ask_to_save(self, title: str, filters: str, on_chosen: Callable[[Path], object]) -> None:
        """A name without a suffix gets that of the chosen filter."""
        dialog = self._dialog(title, Mode.AnyFile, lambda paths: on_chosen(paths[0]), filters)

        def use_suffix(chosen: str) -> None:
            dialog.setDefaultSuffix(chosen.partition("*.")[2].partition(")")[0])

        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.filterSelected.connect(use_suffix)
        use_suffix(filters)
        dialog.open()  # last, since a native dialog's kind is fixed as it is shown

    def ask_to_export(
        self, title: str, filters: str, activity: str, write: Callable[[Path], object]
    ) -> None:
        """`write` runs in the background, with `activity` in the status bar."""
        export = self._session.keeper.export
        self.ask_to_save(title, filters, lambda path: export(activity, partial(write, path)))

    def ask_for_project_name(self, on_chosen: Callable[[Path], object]) -> None:
        self.ask_to_save("Save project", f"Project (*{PROJECT_SUFFIX})", on_chosen)

    def open_files(self) -> None:
        self.ask("Open", Mode.ExistingFiles, self._session.opener.open)

    def open_folder(self) -> None:
        self.ask("Open a data set's folder", Mode.Directory, self._session.opener.open)

    def open_fonts(self, mode: Mode) -> None:
        def configure(paths: list[Path]) -> None:
            text = "Each sample keeps its font family as its group. Missing glyphs are listed."
            render = partial(self._session.opener.open_fonts, paths)
            FormDialog(self._window, "Data set from fonts", FontOptions(), render, text=text)

        patterns = " ".join(f"*{suffix}" for suffix in FONT_SUFFIXES)
        self.ask("Choose fonts", mode, configure, f"Fonts ({patterns})")

    def export_dataset(self, filters: str, ids: np.ndarray | None = None) -> None:
        """The whole set, or the samples that have these ids."""
        dataset = self._session.bench.dataset

        def write(path: Path) -> None:
            write_dataset(dataset if ids is None else dataset.take(np.isin(dataset.ids, ids)), path)

        self.ask_to_export("Export the data set", filters, "Writing the data set", write)

    def export_rows(self, ids: np.ndarray, more: Mapping[str, np.ndarray]) -> None:
        """These samples' rows of the table, with any `more` columns."""
        if not len(ids):
            self._session.failed("That view is empty.")
            return
        write = partial(export_rows, self._session.browsing.sources, ids, more)
        filters = "CSV (*.csv);;Parquet (*.parquet)"
        self.ask_to_export("Save the rows", filters, "Writing the rows", write)

    def open_boxed_pages(self, as_truth: bool) -> None:
        title = "Check the reading against true boxes" if as_truth else "Open pages with boxes"
        load = partial(self._session.loader.load_boxed, as_truth=as_truth)
        self.ask_for_one(title, load, "COCO (*.json)")

    def export_pages(self) -> None:
        session = self._session
        pages = session.bench.document.pages
        experiment = session.bench.fresh_experiment()
        if not pages:
            session.failed("Open a scan first.")
        if not (pages and experiment):
            return

        def write(path: Path) -> None:
            for note in export_pages(pages, experiment, path):
                session.jobs.deliver(session.failed, note)

        filters = "Excel workbook (*.xlsx);;CSV (*.csv);;COCO boxes (*.json)"
        self.ask_to_export("Export the pages", filters, "Writing the pages", write)

    def predict(self) -> None:
        session = self._session
        experiment = session.bench.fresh_experiment()
        if experiment is None:
            return

        def write(source: Path, path: Path) -> None:
            others = read_unlabelled(source, Layout())
            predictions, _ = experiment.predict(others)
            write_predictions(predictions, others.names, path)
            for note in others.notes[:-1][:3]:
                session.jobs.deliver(session.failed, note)

        def ask_where(source: Path) -> None:
            title = "Save ImageId,Label"
            self.ask_to_export(title, "CSV (*.csv)", "Predicting", partial(write, source))

        self.ask_for_one("Choose the unlabelled set", ask_where)

    def import_predictions(self) -> None:
        load = self._session.evaluation.import_predictions
        self.ask_for_one("Import another model's predictions", load)

    def use_model(self) -> None:
        self.ask_for_one("Use an ONNX model", self._session.evaluation.use_model, "ONNX (*.onnx)")

    def import_embeddings(self) -> None:
        self.ask_for_one("Import embeddings", self._session.mapping.import_embeddings)

    def load_pipeline(self) -> None:
        load = self._session.bench.load_pipeline
        self.ask_for_one("Load pipeline", load, "Pipelines (*.toml *.json)")

    def save_pipeline(self) -> None:
        write = partial(write_spec, self._session.bench.spec)
        self.ask_to_export("Save pipeline", "Pipeline (*.json)", "Saving the pipeline", write)

    def paste(self) -> None:
        self.receive(QApplication.clipboard().mimeData())

    def receive(self, data: QMimeData | None) -> None:
        """Open what was dropped or pasted."""
        data = data or QMimeData()
        paths = paths_in(data)
        image = QImage(data.imageData()) if data.hasImage() else QImage()
        aligns = self._session.workspace == ALIGN_WORKSPACE
        if aligns and paths and all(path.is_file() and not is_project(path) for path in paths):
            self._session.aligning.open_files(paths)
        elif paths:
            self._session.opener.open(paths)
        elif aligns and data.text().strip():
            self._session.aligning.type_text(data.text(), name="pasted")
        elif not image.isNull():
            self._session.loader.load_pixels(_rgba_of(image), "Pasted picture")
        else:
            self._session.failed("That holds neither a picture nor a file.")


def paths_in(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def _keep_what_is_typed(dialog: QFileDialog) -> None:
    """While Qt's own dialog is inactive, it selects each folder along a path that is being typed.

    The first of those would then be opened. A native dialog has neither of these widgets.
    """
    line = dialog.findChild(QLineEdit, "fileNameEdit")
    view = dialog.findChild(QListView, "listView")
    if line is None or view is None:
        return
    selection = view.selectionModel()

    def forget_the_selection() -> None:
        if selection.signalsBlocked():
            selection.clear()
            selection.blockSignals(False)

    line.textEdited.connect(lambda: selection.blockSignals(not line.hasFocus()))
    line.textChanged.connect(forget_the_selection)


def _rgba_of(image: QImage) -> np.ndarray:
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.frombuffer(image.constBits(), np.uint8)
    return pixels.reshape(image.height(), image.width(), 4).copy()
