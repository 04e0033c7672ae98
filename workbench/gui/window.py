"""The main window: it only places the panes and remembers where they were."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QContextMenuEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from workbench.core.project import ScanPage
from workbench.gui import theme
from workbench.gui.exports import Exports
from workbench.gui.files import Files
from workbench.gui.importing import ImportDialog
from workbench.gui.keeping import Keeper
from workbench.gui.menus import build_menus
from workbench.gui.panes.audit import AuditPane
from workbench.gui.panes.compare import ComparePane
from workbench.gui.panes.data import DataPane
from workbench.gui.panes.draw import DrawPane
from workbench.gui.panes.evaluation import EvaluationPane
from workbench.gui.panes.evidence import EvidencePane
from workbench.gui.panes.pipeline import PipelinePane
from workbench.gui.panes.references import ReferencesPane
from workbench.gui.panes.scan import ScanPane
from workbench.gui.panes.sweep import SweepPane
from workbench.gui.panes.topology import TopologyPane
from workbench.gui.panes.verdict import VerdictPane
from workbench.gui.runtime import Courier
from workbench.gui.status import Banner, StatusBar
from workbench.gui.views.widgets import column, holder
from workbench.io.folders import home_folder
from workbench.session.state import Session

Area = Qt.DockWidgetArea
_LAYOUT_VERSION = 1
_ROOMY = 820  # pixels of height from which the barcode and the references both fit


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__(windowTitle="Glyph Workbench", acceptDrops=True)
        self.settings = QSettings(str(home_folder() / "window.ini"), QSettings.Format.IniFormat)
        theme.use_scheme(str(self.settings.value("scheme", "System")))
        self._courier = Courier()
        self.session = session = Session(self._courier.post)
        self.files, self.banner, self.status = Files(self, session), Banner(), StatusBar(session)
        self.draw, self.data, self.verdict = (
            DrawPane(session),
            DataPane(session),
            VerdictPane(session, lambda: self.data.gallery.selected_samples),
        )
        self.pipeline, self.evidence = PipelinePane(session), EvidencePane(session)
        self.references, self.evaluation = ReferencesPane(session), EvaluationPane(session)
        self.topology, self.scan = TopologyPane(session), ScanPane(session)
        self.keeper, self._leaving = Keeper(self, session, self.files), False
        self._topology_put_away = False
        self.exports = Exports(self, session, self.files)
        session.preview = partial(ImportDialog, self, session)
        self.inputs = QTabWidget(documentMode=True)
        self.inputs.addTab(self.draw, "Draw")
        self.inputs.addTab(self.data, "Data")
        self.setCentralWidget(holder(column(self.banner, (self.evidence, 1))))
        self.setStatusBar(self.status)
        self.docks: dict[str, QDockWidget] = {}
        self._dock("Glyph", holder(column((self.inputs, 1), self.verdict)), Area.LeftDockWidgetArea)
        self._dock("Pipeline", self.pipeline, Area.LeftDockWidgetArea)
        self._dock("Topology", self.topology, Area.BottomDockWidgetArea)
        self._dock("References", self.references, Area.BottomDockWidgetArea)
        self.splitDockWidget(
            self.docks["Topology"], self.docks["References"], Qt.Orientation.Vertical
        )
        self._dock("Evaluation", self.evaluation, Area.RightDockWidgetArea)
        self.audit, self.compare, self.sweep = (
            AuditPane(session),
            ComparePane(session),
            SweepPane(session),
        )
        beside = {
            "Scan": self.scan,
            "Audit": self.audit,
            "Compare": self.compare,
            "Sweep": self.sweep,
        }
        for title, pane in beside.items():
            self._dock(title, pane, Area.RightDockWidgetArea)
            self.tabifyDockWidget(self.docks["Evaluation"], self.docks[title])
        self.docks["Evaluation"].raise_()
        self.setTabPosition(Area.RightDockWidgetArea, QTabWidget.TabPosition.North)
        self.docks["Scan"].visibilityChanged.connect(self.scan.set_watched)
        session.scans.page_added.connect(self._show_page)
        self.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        self.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
        build_menus(self)
        session.bench.dataset_replaced.connect(self._suit_the_data)
        session.failed.connect(self.banner.tell)
        title_bar = QSize(0, 30)
        self.resize((self.screen().availableSize() - title_bar).boundedTo(QSize(1440, 900)))
        self._first_layout = self.saveState(_LAYOUT_VERSION)
        remembered: Any = self.settings.value
        if not (
            remembered("layout")
            and self.restoreGeometry(remembered("geometry"))
            and self.restoreState(remembered("layout"), _LAYOUT_VERSION)
        ):
            self.reset_layout()

    def _dock(self, title: str, widget: QWidget, area: Area) -> None:
        dock = self.docks[title] = QDockWidget(title, self, objectName=title)
        dock.setWidget(widget)
        self.addDockWidget(area, dock)

    def reset_layout(self) -> None:
        self.restoreState(self._first_layout, _LAYOUT_VERSION)
        wide, tall = self.width(), self.height()
        widths = {"Glyph": 280, "Evaluation": round(0.26 * wide)}
        heights = {
            "Glyph": max(440, round(0.52 * tall)),
            "Pipeline": 200,
            "Topology": round(0.2 * tall),
            "References": 100,
        }
        heights["Pipeline"] = max(120, tall - 56 - heights["Glyph"])
        if tall < _ROOMY:
            self.tabifyDockWidget(self.docks["References"], self.docks["Topology"])
            self.docks["References"].raise_()
            heights |= {"Topology": 175, "References": 175}
        for sizes, direction in (
            (widths, Qt.Orientation.Horizontal),
            (heights, Qt.Orientation.Vertical),
        ):
            self.resizeDocks(
                [self.docks[title] for title in sizes], list(sizes.values()), direction
            )

    def go_to(self, dock: QDockWidget, focus: QWidget | None = None) -> None:
        dock.show()
        dock.raise_()
        inside = (
            w
            for w in dock.findChildren(QWidget)
            if w.isVisible() and w.focusPolicy() & Qt.FocusPolicy.TabFocus
        )
        (focus or next(inside, dock)).setFocus()

    def _show_page(self, page: ScanPage) -> None:
        """A lone glyph needs no page beside it. Any other needs more room than a matrix does."""
        dock, wide = self.docks["Scan"], round(0.36 * self.width())
        if len(page.marks) != 1:
            self.go_to(dock, self.scan.canvas)
            if dock.width() < wide:
                self.resizeDocks(
                    [dock, *self.tabifiedDockWidgets(dock)],
                    [wide] * (1 + len(self.tabifiedDockWidgets(dock))),
                    Qt.Orientation.Horizontal,
                )

    def _suit_the_data(self) -> None:
        """Series have no barcode, so its room goes to their views until pictures come back."""
        dataset, dock = self.session.bench.dataset, self.docks["Topology"]
        if dataset is not None and dataset.kind == "series":
            self._topology_put_away |= not dock.isHidden()
            dock.hide()
        elif self._topology_put_away:
            self._topology_put_away = False
            dock.show()

    def undo(self) -> None:
        self.draw.pad.undo() if self.draw.pad.hasFocus() else self.session.document.undo()

    def use_scheme(self, scheme: str) -> None:
        self.settings.setValue("scheme", scheme)
        theme.use_scheme(scheme)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.exports.show_menu(event):
            super().contextMenuEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls() or event.mimeData().hasImage())

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.receive(event.mimeData())

    def leave(self, keep_autosave: bool = False) -> None:
        """Close without asking."""
        self._leaving = True
        self.keeper.timer.stop()
        if not keep_autosave:
            self.keeper.discard_autosave()
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session.document.dirty and not self._leaving:
            event.ignore()
            self.keeper.guard(self.leave)
            return
        self.session.cancel()
        if self._topology_put_away:
            self.docks["Topology"].show()
        self.settings.setValue("geometry", self.saveGeometry())
        self.settings.setValue("layout", self.saveState(_LAYOUT_VERSION))
        event.accept()
