"""The main window. It places the panes that all workspaces share, and shows one workspace."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSettings, QSize, Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QContextMenuEvent,
    QDragEnterEvent,
    QDropEvent,
    QMouseEvent,
)
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QTabWidget, QWidget

from workbench.core.document import ScanPage, View
from workbench.core.folders import home_folder
from workbench.gui import theme
from workbench.gui.exports import Exports, views_around
from workbench.gui.files import Files
from workbench.gui.filling import Filler
from workbench.gui.importing.dialog import ImportDialog
from workbench.gui.menus import build_menus
from workbench.gui.panes.audit import AuditPane
from workbench.gui.panes.classes import ClassesPane
from workbench.gui.panes.compare import ComparePane
from workbench.gui.panes.diagnosis import DiagnosisPane
from workbench.gui.panes.draw import DrawPane
from workbench.gui.panes.evidence import EvidencePane
from workbench.gui.panes.pipeline import PipelinePane
from workbench.gui.panes.references import ReferencesPane
from workbench.gui.panes.verdict import VerdictPane
from workbench.gui.questions import show_question
from workbench.gui.recent import RecentFiles
from workbench.gui.runtime import Courier, Spawner
from workbench.gui.status import Banner, StatusBar
from workbench.gui.views.widgets import column, holder, splitter
from workbench.gui.workspaces import (
    ACROSS,
    DOWN,
    AlignWorkspace,
    DataWorkspace,
    InspectWorkspace,
    ScanWorkspace,
    SharedPanes,
    Switch,
    Workspace,
)
from workbench.session.state import Session

_AUTOSAVE_SECONDS = 20
_USUAL_SIZE = QSize(1440, 900)
_TITLE_BAR = QSize(0, 30)
_BARS = 50  # pixels of height that the menus and the status bar take
_SHARED_WIDTH = 280


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__(acceptDrops=True)
        self.settings = QSettings(str(home_folder() / "window.ini"), QSettings.Format.IniFormat)
        theme.use_scheme(str(self.settings.value("scheme", "System")))
        self._courier = Courier()
        self._spawner = Spawner(self)
        self._may_close = False
        self.session = Session(self._courier.post, self._spawner.spawn)
        self.files = Files(self, self.session)
        self.exports = Exports(self, self.session, self.files)
        self.recent = RecentFiles(self, self.settings, self.session.opener.open)
        self.autosave_timer = QTimer(self, interval=1000 * _AUTOSAVE_SECONDS)
        self._make_panes()
        self._place_panes()
        build_menus(self)
        self._connect()
        self.show_workspace(self.session.workspace)
        self._show_state()
        self._restore_layout()

    def _make_panes(self) -> None:
        session = self.session
        self.banner = Banner()
        self.status = StatusBar(session)
        self.draw = DrawPane(session)
        self.samples = ClassesPane(session)
        self.verdict = VerdictPane(session)
        self.pipeline = PipelinePane(session)
        self.evidence = EvidencePane(session)
        self.references = ReferencesPane(session)
        self.diagnosis = DiagnosisPane(session)
        self.audit = AuditPane(session)
        self.compare = ComparePane(session)
        shared = SharedPanes(
            self.evidence, self.references, self.diagnosis, self.audit, self.compare
        )
        self.inspect = InspectWorkspace(session, shared)
        self.data = DataWorkspace(session, shared, self.files)
        self.scan = ScanWorkspace(session, shared, self.files)
        self.align = AlignWorkspace(session, shared, self.files, self.exports)
        self.workspaces: list[Workspace] = [self.inspect, self.data, self.scan, self.align]
        self.switch = Switch(self.workspaces)

    def _place_panes(self) -> None:
        self.inputs = QTabWidget(documentMode=True)
        self.inputs.addTab(self.draw, "Draw")
        self.inputs.addTab(self.samples, "Samples")
        glyph = holder(column(self.switch, (self.inputs, 1), self.verdict))
        self._shared = splitter("Shared", DOWN, glyph, self.pipeline)
        self._stack = QStackedWidget()
        for workspace in self.workspaces:
            self._stack.addWidget(workspace)
        self._body = splitter("Body", ACROSS, self._shared, self._stack)
        self._body.setStretchFactor(1, 1)
        self.filler = Filler(self._body)
        self.setCentralWidget(holder(column(self.banner, (self._body, 1))))
        self.setStatusBar(self.status)

    def _connect(self) -> None:
        session = self.session
        session.opener.preview = partial(ImportDialog, self, session)
        session.failed.connect(self.banner.tell)
        session.asked.connect(partial(show_question, self))
        session.saver.name_wanted.connect(self.files.ask_for_project_name)
        session.saver.saved.connect(self.recent.remember)
        session.opener.used.connect(self.recent.remember)
        session.bench.state_changed.connect(self._show_state)
        session.bench.opened.connect(self._show_view)
        session.loader.loaded.connect(self._show_page)
        self.switch.chosen.connect(self.show_workspace)
        session.aligning.received.connect(partial(self.go_to, self.align.pair))
        self.diagnosis.kind_chosen.connect(self._open_cause)
        self.filler.changed.connect(self.status.show_filled)
        self.autosave_timer.timeout.connect(session.autosaver.update)
        self.autosave_timer.start()

    def show_workspace(self, title: str) -> None:
        chosen = next((one for one in self.workspaces if one.title == title), self.inspect)
        self.filler.restore()
        for other in self.workspaces:
            if other is not chosen:
                other.leave()
        self.session.workspace = chosen.title
        self.switch.buttons[chosen.title].setChecked(True)
        self.evidence.view.wrap_at(chosen.figures_across)
        chosen.enter()
        self._stack.setCurrentWidget(chosen)
        if chosen is self.scan:
            self.scan.page.canvas.setFocus()

    def _open_cause(self, kind: str) -> None:
        """Where the samples are listed, a cause filters them."""
        if self.session.workspace == self.data.title:
            self.session.browsing.filter_by_cause(kind)
        else:
            self.session.diagnosing.select(kind)

    def _show_view(self, view: View) -> None:
        self.show_workspace(view.workspace)

    def _show_page(self, page: ScanPage, _prepared: object) -> None:
        """A lone glyph needs no page beside it."""
        if len(page.marks) != 1 or page.truth is not None:
            self.show_workspace(self.scan.title)

    def _show_state(self) -> None:
        history = self.session.bench.history
        file = f"{history.path.name} – " if history.path else ""
        self.setWindowTitle(f"{file}Glyph Workbench[*]")
        self.setWindowModified(history.unsaved)

    def go_to(self, pane: QWidget) -> None:
        """Bring a pane into sight, and give it the keyboard."""
        self.filler.restore()
        if pane is not self.evidence:
            for workspace in self.workspaces:
                if workspace.isAncestorOf(pane):
                    self.show_workspace(workspace.title)
        for tabs in (
            self.inputs,
            self.inspect.tabs,
            self.data.findings.tabs,
            self.data.browser.tabs,
            self.align.tabs,
        ):
            for place in range(tabs.count()):
                page = tabs.widget(place)
                if page and page.isAncestorOf(pane) and tabs.isTabVisible(place):
                    tabs.setCurrentIndex(place)
        for widget in [pane, *pane.findChildren(QWidget)]:
            if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
                widget.setFocus()
                return

    def fill_with_the_focused_view(self) -> None:
        views = views_around(self.focusWidget())
        self.filler.toggle(views[0] if views else self.main_view)

    @property
    def main_view(self) -> QWidget:
        """For a command that takes a view, while none has the keyboard."""
        return self.align.tabs.currentWidget() if self.align.isVisible() else self.evidence

    def escape(self) -> None:
        if self.filler.view is not None:
            self.filler.restore()
        else:
            self.session.cancel()

    def undo(self) -> None:
        if self.draw.pad.hasFocus():
            self.draw.pad.undo()
        elif self.align.pair.isVisible() or self.align.search.isVisible():
            self.session.aligning.undo()
        else:
            self.session.bench.undo()

    def use_scheme(self, scheme: str) -> None:
        self.settings.setValue("scheme", scheme)
        theme.use_scheme(scheme)

    def reset_layout(self) -> None:
        self.filler.restore()
        wide = self.width() - _SHARED_WIDTH
        tall = self.height() - _BARS
        glyph = max(440, round(0.55 * tall))
        self._body.setSizes([_SHARED_WIDTH, wide])
        self._shared.setSizes([glyph, tall - glyph])
        for workspace in self.workspaces:
            workspace.reset_layout(wide, tall)

    def _splitters(self) -> dict[str, QSplitter]:
        named = [one for one in self.findChildren(QSplitter) if one.objectName()]
        return {f"splitters/{one.objectName()}": one for one in named}

    def _restore_layout(self) -> None:
        remembered: Any = self.settings.value
        self.resize((self.screen().availableSize() - _TITLE_BAR).boundedTo(_USUAL_SIZE))
        if geometry := remembered("geometry"):
            self.restoreGeometry(geometry)
        self.reset_layout()
        for key, one in self._splitters().items():
            if state := remembered(key):
                one.restoreState(state)

    def _remember_layout(self) -> None:
        self.filler.restore()
        self.settings.setValue("geometry", self.saveGeometry())
        for key, one in self._splitters().items():
            self.settings.setValue(key, one.saveState())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        views = views_around(self.childAt(event.position().toPoint()))
        if views and event.button() == Qt.MouseButton.LeftButton:
            self.filler.toggle(views[0])

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.exports.show_menu(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls() or event.mimeData().hasImage())

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.receive(event.mimeData())

    def close_unasked(self) -> None:
        """For a signal: unsaved work goes to the autosave."""
        self.session.keeper.quit_unasked(self._close_for_good)

    def _close_for_good(self) -> None:
        self._may_close = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close:
            self.session.keeper.quit(self._close_for_good)
        if not self._may_close:  # it will be closed again once the work is safe
            event.ignore()
            return
        self.autosave_timer.stop()
        self.session.close()
        self._spawner.resume()
        self._remember_layout()
        event.accept()
