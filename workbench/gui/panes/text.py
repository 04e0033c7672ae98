"""The text of the page on screen."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.core.page import PageReading
from workbench.gui.views.widgets import column, plain_label
from workbench.session.state import Session


class TextPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(visible=False)
        self._scans = session.scans
        self.text = QPlainTextEdit(readOnly=True, accessibleName="The page's text")
        self.setLayout(column(plain_label("The page's text", scale=1), (self.text, 1), margin=4))
        session.scans.changed.connect(self._show)

    def _show(self) -> None:
        text = "\n".join(PageReading("", 0, self._scans.marks).lines)
        if text != self.text.toPlainText():
            self.text.setPlainText(text)
        self.setVisible(bool(text))
