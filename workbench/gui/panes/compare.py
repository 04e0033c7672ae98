from functools import partial

import numpy as np
from PySide6.QtWidgets import QLabel, QTabWidget, QWidget

from workbench.engine.analysis.comparison import RunComparison
from workbench.figures.analysis import difference_figure
from workbench.figures.confusion import UNREAD_NAME, percent
from workbench.gui.panes.samples import SampleGallery
from workbench.gui.views.figure import FigureView
from workbench.gui.views.form import Choice
from workbench.gui.views.widgets import button, column, plain_label, row
from workbench.session.state import Session


class ComparePane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._comparing, self._evaluation = session.comparing, session.evaluation
        self.choices = [Choice(f"Run {side}.") for side in "AB"]
        self.verdict, self.matrix = plain_label(wrap=True), FigureView()
        self.fixed, self.broke = SampleGallery(session, "Fixed"), SampleGallery(session, "Broke")
        self._tabs = QTabWidget(documentMode=True)
        for gallery in (self.fixed, self.broke):
            place = self._tabs.addTab(gallery, gallery.accessibleName())
            self._tabs.setTabToolTip(
                place, "Captions are what A read → what B read. Click to see both reasons."
            )
            gallery.chosen.connect(lambda _: session.comparing.explain_both())
        rows = []
        for side, choice in zip("AB", self.choices):
            choice.activated.connect(self._choose)
            reopen = button(
                "Open",
                "Put this run and its pipeline back on the bench.",
                partial(self._open, choice),
            )
            rows.append(row(QLabel(side), (choice, 1), reopen))
        self.setLayout(column(*rows, self.verdict, (self.matrix, 6), (self._tabs, 5), margin=4))
        session.comparing.changed.connect(self._show)
        self._show()

    def _open(self, choice: Choice) -> None:
        if 0 <= choice.currentIndex() < len(runs := self._comparing.runs):
            self._evaluation.show_run(runs[choice.currentIndex()])

    def _choose(self) -> None:
        runs = self._comparing.runs
        first, second = (runs[min(choice.currentIndex(), len(runs) - 1)] for choice in self.choices)
        self._comparing.choose(first, second)

    def _show(self) -> None:
        runs, pair, found = self._comparing.runs, self._comparing.pair, self._comparing.comparison
        titles = [f"{run.title}: {percent(run.result.accuracy, 2)}" for run in runs]
        for side, choice in enumerate(self.choices):
            choice.offer(titles, runs.index(pair[side]) if pair and pair[side] in runs else 0)
        self.verdict.setText(
            self._comparing.verdict
            or "Every evaluation is kept. Change the pipeline and run another to compare the two."
        )
        self.matrix.viewport().setVisible(found is not None)
        if found:
            self.matrix.show_figure(difference_figure(found))
        for place, gallery in enumerate((self.fixed, self.broke)):
            if found:
                self._fill(gallery, found, (found.fixed, found.broke)[place])
            else:
                gallery.show_samples(np.empty(0, np.int64))
            self._tabs.setTabText(place, f"{gallery.accessibleName()} ({gallery.count:,})")

    def _fill(self, gallery: SampleGallery, found: RunComparison, places: np.ndarray) -> None:
        def caption(k: int) -> tuple[str, str]:
            before, after = (read[places[k]] or UNREAD_NAME for read in (found.first, found.second))
            return f"{before}→{after}", "right" if gallery is self.fixed else "wrong"

        gallery.show_samples(found.indices[places], caption, "None")
