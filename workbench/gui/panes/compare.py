"""Two runs side by side: what the second fixed and what it broke."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QLabel, QTabWidget, QWidget

from workbench.engine.analysis.comparison import RunComparison
from workbench.figures.analysis import difference_figure
from workbench.figures.confusion import accuracy_text
from workbench.gui.panes.samples import SampleGallery
from workbench.gui.views.figure import FigureView
from workbench.gui.views.form import Choice
from workbench.gui.views.widgets import button, column, plain_label, row
from workbench.session.state import Session

_CAPTIONS = "Captions are what A read → what B read. Click to see both reasons."
_OPEN = "Put this run and its pipeline back on the bench."


class ComparePane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._comparing = session.comparing
        self.choices = [Choice(f"Run {side}.") for side in "AB"]
        self.verdict = plain_label(wrap=True)
        self.matrix = FigureView()
        self.fixed = SampleGallery(session, "Fixed")
        self.broke = SampleGallery(session, "Broke")
        self.both_wrong = SampleGallery(session, "Both wrong")
        self.cell = SampleGallery(session, "Cell")
        self.matrix.acted.connect(session.perform)
        self._tabs = QTabWidget(documentMode=True)
        for gallery in (self.fixed, self.broke, self.both_wrong, self.cell):
            self._tabs.setTabToolTip(self._tabs.addTab(gallery, ""), _CAPTIONS)
            gallery.chosen.connect(lambda _: session.comparing.explain_both())
        rows = []
        for side, choice in zip("AB", self.choices):
            choice.activated.connect(self._choose)
            reopen = button("Open", _OPEN, partial(self._open, choice))
            rows.append(row(QLabel(side), (choice, 1), reopen))
        layout = column(*rows, self.verdict, (self.matrix, 6), (self._tabs, 5), margin=4)
        layout.addStretch()
        self.setLayout(layout)
        session.comparing.changed.connect(self._show)

    def _open(self, choice: Choice) -> None:
        runs = self._session.bench.document.runs
        if runs:
            self._session.evaluation.show_run(runs[choice.currentIndex()])

    def _choose(self) -> None:
        first, second = self.choices
        self._comparing.choose(first.currentIndex(), second.currentIndex())

    def _show(self) -> None:
        runs = self._session.bench.document.runs
        titles = [f"{run.title}: {accuracy_text(run.result)}" for run in runs]
        for choice, place in zip(self.choices, self._comparing.places or (0, 0)):
            choice.offer(titles, place)
        self.verdict.setText(self._comparing.verdict)
        found = self._comparing.comparison
        cell = self._comparing.cell
        self._tabs.setTabVisible(self._tabs.indexOf(self.cell), cell is not None)
        self.matrix.setVisible(found is not None)
        self._tabs.setVisible(found is not None)
        if found:
            self.matrix.show_figure(difference_figure(found, cell))
            self._fill(self.fixed, found, found.fixed, "right")
            self._fill(self.broke, found, found.broke, "wrong")
            self._fill(self.both_wrong, found, found.both_wrong, "wrong")
        if found and cell:
            self._fill(self.cell, found, found.in_cell(cell.truth, cell.predicted), "muted")
            self._tabs.setCurrentWidget(self.cell)

    def _fill(
        self, gallery: SampleGallery, found: RunComparison, places: np.ndarray, tone: str
    ) -> None:
        def caption(place: int) -> tuple[str, str]:
            return gallery.change(found.first[places[place]], found.second[places[place]]), tone

        gallery.show_samples(found.ids[places], caption, "None")
        title = f"{gallery.accessibleName()} {len(places):,}"
        self._tabs.setTabText(self._tabs.indexOf(gallery), title)
