"""The status bar, with progress and cancel, and the banner for failures."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar

from workbench.gui.views.widgets import button, plain_label, row
from workbench.session.jobs import Progress
from workbench.session.state import Session

_BANNER_SECONDS = 30


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._jobs = session.jobs
        self._was_busy = False
        self._idle_text = "Ready"
        self.activity = plain_label()
        self.progress = QProgressBar(maximumWidth=220, maximumHeight=16)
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

    def show_filled(self, filled: bool) -> None:
        """Say how to get back while one view fills the window."""
        self._idle_text = "Double-click, or press Esc, to go back." if filled else "Ready"
        self._poll()

    def _poll(self) -> None:
        reports = [job.progress for job in self._jobs.active if job.progress.what]
        shown = bool(reports) and self._was_busy  # quick work does not flicker through here
        self._was_busy = bool(reports)
        self.progress.setVisible(shown)
        self.cancel.setVisible(shown)
        if not shown:
            self.activity.setText(self._idle_text)
            return
        what, done, total = max(reports, key=_prominence)
        self.activity.setText(f"{what}…")
        self.progress.setRange(0, 1000 if total else 0)
        self.progress.setValue(1000 * done // max(total, 1))


def _prominence(progress: Progress) -> tuple[bool, int]:
    """Compiling explains every other wait. After it comes the largest job."""
    return progress.what.startswith("Compiling"), progress.total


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
