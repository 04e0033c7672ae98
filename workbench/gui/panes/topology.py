"""The barcode of the selected glyph."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.figures.actions import Cursor
from workbench.gui.views.form import Choice
from workbench.gui.views.page import PageView
from workbench.gui.views.widgets import column, plain_label, row
from workbench.session.state import Session

_COMPLEXES = ("rips", "cubical")


class TopologyPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(visible=False)
        self._selection = session.selection
        self._topology = session.topology
        self.complex = Choice(
            "Vietoris-Rips on the skeleton, or cubical on the grey picture.", ["Rips", "Cubical"]
        )
        self.complex.activated.connect(
            lambda place: session.topology.set_complex(_COMPLEXES[place])
        )
        self.diagram = QCheckBox("Diagram", toolTip="Show a persistence diagram instead of bars.")
        self.diagram.toggled.connect(lambda diagram: session.topology.set_options(diagram=diagram))
        self.readout = plain_label()
        self.view = PageView()
        self.view.acted.connect(session.perform)
        controls = row((self.readout, 1), self.complex, self.diagram)
        self.setLayout(column((self.view, 1), controls, margin=3))
        session.topology.changed.connect(self._show)
        # By a timer, which fires once the other views are painted: they come first.
        after_painting = QTimer(self, singleShot=True, interval=0)
        after_painting.timeout.connect(session.topology.compute)
        session.selection.explained.connect(self._make_room, after_painting.start)

    def _make_room(self) -> None:
        """Before the barcode is ready, so that the views above are not laid out twice."""
        explanation = self._selection.explanation
        self.setVisible(explanation is not None and explanation.glyph.picture is not None)

    def _show(self) -> None:
        page = self._topology.page
        barcode = self._topology.barcode
        self.view.setVisible(page is not None)
        if page and page.readout and barcode:
            aside = " (illustration)" if barcode.illustrates else ""
            self.view.show_page(page, Cursor())
            self.complex.setCurrentIndex(_COMPLEXES.index(barcode.complex_kind))
            self.readout.setText(page.readout(Cursor()) + aside)
        else:
            self.readout.setText(self._topology.problem)
