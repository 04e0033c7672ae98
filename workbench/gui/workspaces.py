"""The workspaces: where each one puts the panes, and the switch between them."""

from abc import abstractmethod
from functools import partial
from typing import ClassVar, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QButtonGroup, QPushButton, QSplitter, QTabWidget, QWidget

from workbench.gui.exports import Exports
from workbench.gui.files import ALIGN_WORKSPACE, Files
from workbench.gui.panes.align.pair import PairPane
from workbench.gui.panes.align.sets import AveragePane, ClusterPane, SearchPane
from workbench.gui.panes.align.settings import SettingsPane
from workbench.gui.panes.browser import BrowserPane
from workbench.gui.panes.evaluation import EvaluationPane
from workbench.gui.panes.findings import FindingsPane
from workbench.gui.panes.scan import ScanPane
from workbench.gui.panes.sweep import SweepPane
from workbench.gui.panes.text import TextPane
from workbench.gui.panes.topology import TopologyPane
from workbench.gui.views.widgets import button, column, holder, row, splitter
from workbench.session.state import Session

ACROSS = Qt.Orientation.Horizontal
DOWN = Qt.Orientation.Vertical
_SETTINGS_WIDTH = 235
_CHOSEN = QColor("#1f6fae")  # white text reads on it in both themes


class SharedPanes(NamedTuple):
    """Those that move to whichever workspace is shown."""

    evidence: QWidget
    references: QWidget
    diagnosis: QWidget
    audit: QWidget
    compare: QWidget


class Workspace(QSplitter):
    """A centre and a side. It has a slot for the panes that explain the selected glyph."""

    title: ClassVar[str]
    tip: ClassVar[str]
    figures_across: ClassVar[int | None] = None  # the most that fit side by side in its slot

    def __init__(self, session: Session, shared: SharedPanes) -> None:
        super().__init__(ACROSS, objectName=self.title, childrenCollapsible=False)
        self._session = session
        self._shared = shared
        self._left_on: QWidget | None = None
        self._slot = column()
        self.slot = holder(self._slot)

    def enter(self) -> None:
        """It is about to be shown."""
        self._slot.addWidget(self._shared.evidence, 1)
        self._slot.addWidget(self._shared.references)

    def leave(self) -> None:
        """Another is about to be shown."""

    @abstractmethod
    def reset_layout(self, wide: int, tall: int) -> None:
        """Share out this much room in the usual way."""

    def _take_analyses(self, tabs: QTabWidget) -> None:
        if self.isVisible():
            return
        shared = self._shared
        panes = {"Causes": shared.diagnosis, "Audit": shared.audit, "Compare": shared.compare}
        for title, pane in panes.items():
            if tabs.indexOf(pane) < 0:
                tabs.addTab(pane, title)
        self._offer_comparison(tabs)
        if self._left_on is not None:
            tabs.setCurrentWidget(self._left_on)

    def _remember(self, tabs: QTabWidget) -> None:
        """The next workspace may take the open tab's pane away."""
        if self.isVisible():
            self._left_on = tabs.currentWidget()

    def _offer_comparison(self, tabs: QTabWidget) -> None:
        has_two_runs = len(self._session.bench.document.runs) > 1
        place = tabs.indexOf(self._shared.compare)
        if tabs.isTabVisible(place) != has_two_runs:  # or Qt would drop a pending layout
            tabs.setTabVisible(place, has_two_runs)


class InspectWorkspace(Workspace):
    title = "Inspect"
    tip = "Why the selected glyph was read as it was, and where the pipeline fails."

    def __init__(self, session: Session, shared: SharedPanes) -> None:
        super().__init__(session, shared)
        self.topology = TopologyPane(session)
        self.evaluation = EvaluationPane(session)
        self.sweep = SweepPane(session)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.evaluation, "Evaluation")
        self.tabs.addTab(self.sweep, "Sweep")
        self._centre = splitter("Inspect centre", DOWN, self.slot, self.topology)
        self._centre.setStretchFactor(0, 1)
        self.addWidget(self._centre)
        self.addWidget(self.tabs)
        self.setStretchFactor(0, 1)
        session.comparing.changed.connect(partial(self._offer_comparison, self.tabs))

    def enter(self) -> None:
        super().enter()
        self._take_analyses(self.tabs)

    def leave(self) -> None:
        self._remember(self.tabs)

    def reset_layout(self, wide: int, tall: int) -> None:
        side = round(0.33 * wide)
        barcode = round(0.21 * tall)
        self.setSizes([wide - side, side])
        self._centre.setSizes([tall - barcode, barcode])


class DataWorkspace(Workspace):
    title = "Data"
    tip = "Filter, sort and map the samples, and find the kinds that a run gets wrong."

    def __init__(self, session: Session, shared: SharedPanes, files: Files) -> None:
        super().__init__(session, shared)
        self.browser = BrowserPane(session, files)
        self.findings = FindingsPane(session)
        self.addWidget(holder(column((self.browser, 1), self.slot)))
        self.addWidget(self.findings)
        self.setStretchFactor(0, 1)
        session.comparing.changed.connect(partial(self._offer_comparison, self.findings.tabs))

    def enter(self) -> None:
        self.browser.why.addWidget(self._shared.evidence)
        self._slot.addWidget(self._shared.references)
        self._take_analyses(self.findings.tabs)
        self._session.browsing.watch(True)

    def leave(self) -> None:
        self._remember(self.findings.tabs)
        self._session.browsing.watch(False)

    def reset_layout(self, wide: int, tall: int) -> None:
        side = max(390, round(0.35 * wide))
        self.setSizes([wide - side, side])
        self.browser.reset_layout(wide - side)


class ScanWorkspace(Workspace):
    title = "Scan"
    tip = "Read a scanned page, correct its boxes and label them."
    figures_across = 3

    def __init__(self, session: Session, shared: SharedPanes, files: Files) -> None:
        super().__init__(session, shared)
        self.page = ScanPane(session)
        self.text = TextPane(session, files.export_pages)
        self._side = splitter("Scan side", DOWN, self.text, self.slot)
        self._side.setStretchFactor(1, 1)
        self.addWidget(self.page)
        self.addWidget(self._side)
        self.setStretchFactor(0, 1)

    def enter(self) -> None:
        super().enter()
        self._session.scans.watch(True)
        self._session.opener.open_example_page()

    def leave(self) -> None:
        self._session.scans.watch(False)

    def reset_layout(self, wide: int, tall: int) -> None:
        side = round(0.38 * wide)
        text = round(0.31 * tall)
        self.setSizes([wide - side, side])
        self._side.setSizes([text, tall - text])


class AlignWorkspace(Workspace):
    title = ALIGN_WORKSPACE
    tip = "Align two series, search a signal, and average or cluster a set."

    def __init__(
        self, session: Session, shared: SharedPanes, files: Files, exports: Exports
    ) -> None:
        super().__init__(session, shared)
        self.pair = PairPane(session)
        self.search = SearchPane(session)
        self.average = AveragePane(session)
        self.clusters = ClusterPane(session)
        self.settings = SettingsPane(session, files)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.pair, "Pair")
        self.tabs.addTab(self.search, "Search")
        self.tabs.addTab(self.average, "Average")
        self.tabs.addTab(self.clusters, "Cluster")
        self.save = button(
            "Save a figure…",
            "Choose its panels, size, font and titles.",
            lambda: exports.save_for_a_paper(self.tabs.currentWidget()),
        )
        self.tabs.setCornerWidget(self.save)
        self.addWidget(self.tabs)
        self.addWidget(self.settings)
        self.setStretchFactor(0, 1)

    def enter(self) -> None:
        """It has no use for the selected glyph's views."""

    def reset_layout(self, wide: int, tall: int) -> None:
        self.setSizes([wide - _SETTINGS_WIDTH, _SETTINGS_WIDTH])


class Switch(QWidget):
    """A button for each workspace."""

    chosen = Signal(str)

    def __init__(self, workspaces: list[Workspace]) -> None:
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}
        group = QButtonGroup(self)
        for number, workspace in enumerate(workspaces, 1):
            tip = f"{workspace.tip} (Ctrl+{number})"
            choice = QPushButton(workspace.title, checkable=True, toolTip=tip, minimumWidth=50)
            choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            choice.clicked.connect(lambda *_, title=workspace.title: self.chosen.emit(title))
            choice.toggled.connect(partial(_dress, choice))
            _dress(choice, False)
            group.addButton(choice)
            self.buttons[workspace.title] = choice
        self.setLayout(row(*self.buttons.values(), margin=4))


def _dress(choice: QPushButton, chosen: bool) -> None:
    """By palette, since a style sheet would not follow a change of theme."""
    font = choice.font()
    font.setBold(True)
    choice.setFont(font)
    palette = QPalette()
    if chosen:
        palette.setColor(QPalette.ColorRole.Button, _CHOSEN)
        palette.setColor(QPalette.ColorRole.ButtonText, Qt.GlobalColor.white)
    choice.setPalette(palette)
