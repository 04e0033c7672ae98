"""How the pages' boxes compare with the true ones. Each count opens its cases."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from workbench.core.wording import counted
from workbench.engine.pages.checking import OUTCOMES
from workbench.gui.views.widgets import column, plain_label, row
from workbench.session.checking import CaseOnPage
from workbench.session.state import Session

_MOST_LISTED = 2000
_COUNTS_WIDTH = 130


class CheckPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._checking = session.checking
        self._listed: list[CaseOnPage] = []
        self.counts = QListWidget(accessibleName="Outcomes", fixedWidth=_COUNTS_WIDTH)
        self.counts.addItems(list(OUTCOMES))
        for number, meaning in enumerate(OUTCOMES.values()):
            self.counts.item(number).setToolTip(meaning)
        self.counts.setCurrentRow(1)
        self.counts.currentRowChanged.connect(lambda _: self._open_the_count())
        self.cases = QListWidget(accessibleName="Cases", uniformItemSizes=True)
        self.cases.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.cases.currentRowChanged.connect(self._open_the_case)
        self.caption = plain_label(muted=True)
        self.setLayout(column((row(self.counts, (self.cases, 1)), 1), self.caption))
        self.counts.clicked.connect(lambda _: self._go_on())
        session.checking.changed.connect(self._show)
        session.jobs.ended.connect(self._show_caption)

    def _go_on(self) -> None:
        if self._checking.stopped:
            self._checking.refresh()

    def _show_caption(self) -> None:
        pages = counted(len(self._checking.pages), "page")
        text = f"{self._outcome.capitalize()}: {OUTCOMES[self._outcome]}. Of {pages}."
        self.caption.setText("Stopped. Click a count to go on." if self._checking.stopped else text)

    @property
    def _outcome(self) -> str:
        return list(OUTCOMES)[max(self.counts.currentRow(), 0)]

    def _show(self) -> None:
        checking = self._checking
        is_current = not checking.stale
        for number, outcome in enumerate(OUTCOMES):
            count = f"{len(checking.cases(outcome)):,}" if is_current else "…"
            self.counts.item(number).setText(f"{count} {outcome}")
        self._show_caption()
        listed = checking.cases(self._outcome)[:_MOST_LISTED] if is_current else []
        if listed != self._listed:
            self._listed = listed
            self.cases.blockSignals(True)
            self.cases.clear()
            self.cases.addItems([_line_of(found) for found in listed])
            self.cases.blockSignals(False)

    def _open_the_count(self) -> None:
        self._show()
        self.cases.setCurrentRow(0)

    def _open_the_case(self, place: int) -> None:
        if 0 <= place < len(self._listed):
            self._checking.open(self._listed[place])


def _line_of(found: CaseOnPage) -> str:
    case = found.case
    return f"{case.true_text or 'nothing'} → {case.read_text or 'nothing'}    {found.page.name}"
