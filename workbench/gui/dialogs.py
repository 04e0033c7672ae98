"""Dialogs generated from typed parameters. None of them blocks."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from workbench.core.parameters import Parameters
from workbench.gui.views.form import Form
from workbench.gui.views.widgets import column, plain_label

Button = QDialogButtonBox.StandardButton


class FormDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        values: Parameters,
        on_accept: Callable[[Any], object],
        text: str = "",
    ) -> None:
        super().__init__(parent, windowTitle=title, minimumWidth=440)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.values = values
        self.form = Form()
        self.text = plain_label(text, wrap=True)
        self.form.show_values(values)
        self.form.edited.connect(self._edit)
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: on_accept(self.values))
        self.setLayout(column(self.text, self.form, self.buttons, margin=10))
        self.open()

    def _edit(self, name: str, value: object) -> None:
        self.values = self.values.model_copy(update={name: value})

    def accept(self) -> None:
        self.buttons.setFocus()  # so that a field being typed in delivers its text
        super().accept()
