"""The workspaces: where each one puts the panes, and the switch between them."""

from abc import abstractmethod
from functools import partial
from typing import ClassVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QButtonGroup, QPushButton, QSplitter, QTabWidget, QWidget

from workbench.gui.files import Files
from workbench.gui.panes.audit import AuditPane
from workbench.gui.panes.compare import ComparePane
from workbench.gui.panes.evaluation import EvaluationPane
from workbench.gui.panes.scan import ScanPane
from workbench.gui.panes.sweep import SweepPane
from workbench.gui.panes.text import TextPane
from workbench.gui.panes.topology import TopologyPane
from workbench.gui.views.widgets import column, holder, row, splitter
from workbench.session.state import Session

ACROSS = Qt.Orientation.Horizontal
DOWN = Qt.Orientation.Vertical
_CHOSEN = QColor("#1f6fae")  # white text reads on it in both themes


class Workspace(QSplitter):
    """A centre and a side. It has a slot for the panes that explain the selected glyph."""

    title: ClassVar[str]
    tip: ClassVar[str]
    figures_across: ClassVar[int | None] = None  # the most that fit side by side in its slot

    def __init__(self) -> None:
        super().__init__(ACROSS, objectName=self.title, childrenCollapsible=False)
        self.slot = holder(column())

    def enter(self, reading: QWidget) -> None:
        """It is about to be shown."""
        if layout := self.slot.layout():
            layout.addWidget(reading)

    def leave(self) -> None:
        """Another is about to be shown."""

    @abstractmethod
    def reset_layout(self, wide: int, tall: int) -> None:
        """Share out this much room in the usual way."""


class InspectWorkspace(Workspace):
    title = "Inspect"
    tip = "Why the selected glyph was read as it was, and where the pipeline fails."

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._bench = session.bench
        self.topology = TopologyPane(session)
        self.evaluation = EvaluationPane(session)
        self.audit = AuditPane(session)
        self.compare = ComparePane(session)
        self.sweep = SweepPane(session)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.evaluation, "Evaluation")
        self.tabs.addTab(self.audit, "Audit")
        self.tabs.addTab(self.sweep, "Sweep")
        self.tabs.addTab(self.compare, "Compare")
        self._centre = splitter("Inspect centre", DOWN, self.slot, self.topology)
        self._centre.setStretchFactor(0, 1)
        self.addWidget(self._centre)
        self.addWidget(self.tabs)
        self.setStretchFactor(0, 1)
        session.comparing.changed.connect(self._offer_comparison)
        self._offer_comparison()

    def _offer_comparison(self) -> None:
        has_two_runs = len(self._bench.document.runs) > 1
        self.tabs.setTabVisible(self.tabs.indexOf(self.compare), has_two_runs)

    def reset_layout(self, wide: int, tall: int) -> None:
        side = round(0.33 * wide)
        barcode = round(0.21 * tall)
        self.setSizes([wide - side, side])
        self._centre.setSizes([tall - barcode, barcode])


class ScanWorkspace(Workspace):
    title = "Scan"
    tip = "Read a scanned page, correct its boxes and label them."
    figures_across = 3

    def __init__(self, session: Session, files: Files) -> None:
        super().__init__()
        self._session = session
        self.page = ScanPane(session)
        self.text = TextPane(session, files.export_pages)
        self._side = splitter("Scan side", DOWN, self.text, self.slot)
        self._side.setStretchFactor(1, 1)
        self.addWidget(self.page)
        self.addWidget(self._side)
        self.setStretchFactor(0, 1)

    def enter(self, reading: QWidget) -> None:
        super().enter(reading)
        self._session.scans.watch(True)
        self._session.opener.open_example_page()

    def leave(self) -> None:
        self._session.scans.watch(False)

    def reset_layout(self, wide: int, tall: int) -> None:
        side = round(0.38 * wide)
        text = round(0.31 * tall)
        self.setSizes([wide - side, side])
        self._side.setSizes([text, tall - text])


class Switch(QWidget):
    """A button for each workspace."""

    chosen = Signal(str)

    def __init__(self, workspaces: list[Workspace]) -> None:
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}
        group = QButtonGroup(self)
        for number, workspace in enumerate(workspaces, 1):
            tip = f"{workspace.tip} (Ctrl+{number})"
            button = QPushButton(workspace.title, checkable=True, toolTip=tip)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(lambda *_, title=workspace.title: self.chosen.emit(title))
            button.toggled.connect(partial(_dress, button))
            _dress(button, False)
            group.addButton(button)
            self.buttons[workspace.title] = button
        self.setLayout(row(*self.buttons.values(), margin=4))


def _dress(button: QPushButton, chosen: bool) -> None:
    """By palette, since a style sheet would not follow a change of theme."""
    font = button.font()
    font.setBold(True)
    button.setFont(font)
    palette = QPalette()
    if chosen:
        palette.setColor(QPalette.ColorRole.Button, _CHOSEN)
        palette.setColor(QPalette.ColorRole.ButtonText, Qt.GlobalColor.white)
    button.setPalette(palette)
