"""The data set's samples, by class and by part."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.gui.panes.samples import SampleGallery
from workbench.gui.views.form import Choice
from workbench.gui.views.widgets import column, plain_label, row
from workbench.session.state import Session

_PARTS = {"Both parts": (False, True), "References": (False,), "Test part": (True,)}
_MOST_NOTES = 500
_NOTE_LINES = 3


class ClassesPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._bench = session.bench
        self.part = Choice("Which part of the data set to show.", _PARTS)
        self.label = Choice("Which class to show.")
        self.gallery = SampleGallery(session, "Data set")
        self._summary = plain_label(muted=True)
        self.notes = QPlainTextEdit(readOnly=True, visible=False)
        self.notes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.notes.document().setDocumentMargin(2)
        self.notes.setFixedHeight(_NOTE_LINES * self.fontMetrics().lineSpacing() + 8)
        self.notes.setAccessibleName("Notes on the data set")
        filters = row(self.label, self.part)
        self.setLayout(column(filters, (self.gallery, 1), self._summary, self.notes, margin=4))
        self.part.activated.connect(self._fill)
        self.label.activated.connect(self._fill)
        session.bench.dataset_edited.connect(self._fill)
        session.bench.opened.connect(self._start_over)

    def _start_over(self, _view: object) -> None:
        self.part.setCurrentIndex(0)
        self.label.setCurrentIndex(0)
        self._fill()

    def _fill(self) -> None:
        dataset = self._bench.dataset
        shown = np.isin(dataset.test, _PARTS[self.part.currentText()])
        choice = 0
        # By name, since an edit may have added a class before the chosen one.
        if self.label.currentIndex() > 0 and self.label.currentText() in dataset.classes:
            chosen_class = dataset.classes.index(self.label.currentText())
            shown &= dataset.labels == chosen_class
            choice = chosen_class + 1
        self.label.offer(["All classes", *dataset.classes], choice)
        self.part.setEnabled(bool(dataset.test.any()))
        self.gallery.show_samples(dataset.ids[shown], empty_text="No samples")
        self._summary.setText(f"{dataset.name}: {shown.sum():,} of {len(dataset):,} samples")
        self.notes.setPlainText("\n".join(dataset.notes[:_MOST_NOTES]))
        self.notes.setVisible(bool(dataset.notes))
