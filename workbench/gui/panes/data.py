import numpy as np
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.gui.panes.samples import SampleGallery
from workbench.gui.views.form import Choice
from workbench.gui.views.widgets import column, plain_label, row
from workbench.session.state import Session


class DataPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._bench = session.bench
        self.part = Choice(
            "Which part of the data set to show.", ["Both parts", "References", "Test part"]
        )
        self.label = Choice("Which class to show.")
        self.gallery, self._summary = SampleGallery(session, "Data set"), plain_label(muted=True)
        self.notes = QPlainTextEdit(
            readOnly=True, maximumHeight=44, visible=False, accessibleName="Notes on the data set"
        )
        self.setLayout(
            column(
                row(self.label, self.part), (self.gallery, 1), self._summary, self.notes, margin=4
            )
        )
        self.part.activated.connect(self._fill)
        self.label.activated.connect(self._fill)
        session.bench.dataset_edited.connect(self._fill)
        session.bench.dataset_replaced.connect(self._start_over)

    def _start_over(self) -> None:
        self.part.setCurrentIndex(0)
        self.label.setCurrentIndex(0)
        self._fill()

    def _fill(self) -> None:
        if (dataset := self._bench.dataset) is None:
            return
        choice = min(max(self.label.currentIndex(), 0), len(dataset.classes))
        self.label.offer(["All classes", *dataset.classes], choice)
        self.part.setEnabled(bool(dataset.test.any()))
        shown = dataset.labels == choice - 1 if choice else np.ones(len(dataset), bool)
        if self.part.currentIndex():
            shown &= dataset.test == (self.part.currentIndex() == 2)
        self.gallery.show_samples(np.flatnonzero(shown), empty_text="No samples")
        self._summary.setText(f"{dataset.name}: {shown.sum():,} of {len(dataset):,} samples")
        self.notes.setPlainText("\n".join(dataset.notes[:500]))
        self.notes.setVisible(bool(dataset.notes))
