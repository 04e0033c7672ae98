"""The dialog for the notes that a project keeps and a report shows."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from workbench.gui.views.widgets import column, plain_label
from workbench.session.bench import Bench

Button = QDialogButtonBox.StandardButton


class NotesDialog(QDialog):
    def __init__(self, parent: QWidget, bench: Bench) -> None:
        super().__init__(parent, windowTitle="Notes", minimumWidth=480)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._bench = bench
        self.text = QPlainTextEdit(bench.document.notes, tabChangesFocus=True)
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.accepted.connect(self._keep)
        about = plain_label("The project keeps these, and a report shows them at its top.")
        self.setLayout(column(about, (self.text, 1), self.buttons, margin=10))
        self.open()

    def _keep(self) -> None:
        notes = self.text.toPlainText()
        if notes != self._bench.document.notes:
            self._bench.edit(lambda document: replace(document, notes=notes))
