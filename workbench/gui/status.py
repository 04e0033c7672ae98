"""The status bar, with progress and cancel, and the banner for failures."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar

from workbench.gui.views.widgets import button, plain_label, row
from workbench.session.state import Session

_BANNER_SECONDS = 30


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._jobs, self._was_busy = session.jobs, False
        self.activity, self.progress = (
            plain_label(),
            QProgressBar(maximumWidth=220, maximumHeight=16),
        )
        self.cancel = button("Cancel", "Stop the work in progress (Esc).", session.cancel)
        self.cancel.setFixedHeight(20)
        self.setFixedHeight(26)
        self.addWidget(self.activity, 1)
        self.addPermanentWidget(self.progress)
        self.addPermanentWidget(self.cancel)
        timer = QTimer(self, interval=100)
        timer.timeout.connect(self._poll)
        timer.start()
        self._poll()

    def _poll(self) -> None:
        reports = [job.progress for job in self._jobs.active.values() if job.progress[0]]
        shown, self._was_busy = bool(reports) and self._was_busy, bool(reports)
        self.progress.setVisible(shown)
        self.cancel.setVisible(shown)
        what, done, total = (
            max(reports, key=lambda report: (report[0].startswith("Compiling"), report[2]))
            if shown
            else ("", 0, 0)
        )
        self.activity.setText(f"{what}…" if shown else "Ready")
        self.progress.setRange(0, 1000 if total else 0)
        self.progress.setValue(1000 * done // max(total, 1))


class Banner(QFrame):
    """Says what went wrong without blocking the window."""

    def __init__(self) -> None:
        super().__init__()
        self.message = plain_label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setStyleSheet(
            "Banner { background: #ffe2cf; border-radius: 4px } QLabel { color: #5c1d00 }"
        )
        self.setLayout(
            row((self.message, 1), button("Dismiss", "Hide this message.", self.hide), margin=6)
        )
        self._timer = QTimer(self, singleShot=True, interval=_BANNER_SECONDS * 1000)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def tell(self, message: str) -> None:
        earlier = [] if self.isHidden() else self.message.text().splitlines()[-2:]
        self.message.setText("\n".join(dict.fromkeys([*earlier, message[:600]])))
        self.show()
        self._timer.start()
