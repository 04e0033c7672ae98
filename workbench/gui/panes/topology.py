from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from workbench.figures.actions import Cursor
from workbench.gui.views.form import Choice
from workbench.gui.views.page import PageView
from workbench.gui.views.widgets import column, plain_label, row
from workbench.session.state import Session

_COMPLEXES = ("rips", "cubical")


class TopologyPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._bench, self._topology = session.bench, session.topology
        self.complex = Choice(
            "Vietoris-Rips on the skeleton, or cubical on the grey picture.", ["Rips", "Cubical"]
        )
        self.complex.activated.connect(
            lambda place: session.topology.set_complex(_COMPLEXES[place])
        )
        self.diagram = QCheckBox("Diagram", toolTip="Show a persistence diagram instead of bars.")
        self.diagram.toggled.connect(lambda diagram: session.topology.set_options(diagram=diagram))
        self.readout, self.empty = plain_label(), plain_label(wrap=True, muted=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.view, self._stack = PageView(), QStackedWidget()
        self.view.acted.connect(session.perform)
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self.view)
        self.setLayout(
            column((self._stack, 1), row((self.readout, 1), self.complex, self.diagram), margin=3)
        )
        session.topology.changed.connect(self._show)
        # By a timer, which fires once the other views are painted: they come first.
        after_painting = QTimer(self, singleShot=True, interval=0)
        after_painting.timeout.connect(session.topology.compute)
        session.selection.explained.connect(after_painting.start)

    def _show(self) -> None:
        page, barcode, dataset = self._topology.page, self._topology.barcode, self._bench.dataset
        self._stack.setCurrentIndex(page is not None)
        if page and page.readout and barcode:
            self.view.show_page(page, Cursor())
            self.complex.setCurrentIndex(_COMPLEXES.index(barcode.complex_kind))
            self.readout.setText(page.readout(Cursor()) + " (illustration)" * barcode.illustrates)
        else:
            series = dataset is not None and dataset.kind == "series"
            self.empty.setText(
                "Barcodes are drawn for pictures, not for series."
                if series
                else self._topology.problem
            )
            self.readout.clear()
