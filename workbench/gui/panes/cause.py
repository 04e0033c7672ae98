"""The sentence above the evidence, which says why the glyph was read as it was."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame

from workbench.core.causes import UNKNOWN
from workbench.gui.views.widgets import button, plain_label, row, tooltip
from workbench.session.state import Session

_LINES = 2


class CauseBar(QFrame):
    """It keeps its height while a cause is on its way, so that the views below stay put."""

    def __init__(self, session: Session) -> None:
        super().__init__(frameShape=QFrame.Shape.StyledPanel, autoFillBackground=True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self._examining = session.examining
        self._selection = session.selection
        self.sentence = plain_label(wrap=True)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.sentence.setMinimumHeight(_LINES * self.fontMetrics().lineSpacing() + 2)
        self.opener = button("Show", "", self.open_the_next)
        self.setLayout(row((self.sentence, 1), self.opener, margin=3))
        self._examining.changed.connect(self._show)
        self._show()

    def open_the_next(self) -> None:
        """The first cause, and after that each of the others in turn."""
        verdict = self._examining.verdict
        opened = self._examining.opened
        if verdict and self.opener.isVisibleTo(self):
            self._examining.open(0 if opened is None else (opened + 1) % len(verdict.findings))

    def _show(self) -> None:
        examining = self._examining
        verdict = examining.verdict
        is_waiting = examining.is_examining and self._selection.subject is not None
        self.setVisible(bool(verdict or examining.problem or is_waiting))
        self.sentence.setEnabled(verdict is not None)
        if verdict is None:
            self.sentence.setText(examining.problem or "Trying small changes…")
            self.sentence.setToolTip("")
            self.opener.hide()
            return
        findings = verdict.findings
        place = examining.opened or 0
        finding = findings[place]
        self.sentence.setText(finding.cause.text)
        texts = [f"{one.cause.kind}: {one.cause.text}" for one in findings if verdict.is_error]
        self.sentence.setToolTip("".join(map(tooltip, [*texts, *verdict.notes])))
        is_empty = not finding.change and (finding.cause.kind == UNKNOWN or not verdict.is_error)
        self.opener.setVisible(not is_empty)
        has_more = examining.opened is not None and len(findings) > 1
        self.opener.setText(f"Next cause ({place + 1} of {len(findings)})" if has_more else "Show")
        self.opener.setToolTip("Open the experiment behind this sentence, and then the others (W).")
