"""The session's questions as message boxes. None of them blocks."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMessageBox, QPushButton, QWidget

from workbench.session.questions import Question

Role = QMessageBox.ButtonRole


def show_question(window: QWidget, question: Question) -> None:
    box = QMessageBox(window, windowTitle="Glyph Workbench", text=question.text)
    box.setIcon(QMessageBox.Icon.Question)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = []
    for text, answer in question.answers.items():
        button = _add_button(box, text, Role.AcceptRole)
        # By a timer, so that the box has closed before the answer opens another dialog.
        button.clicked.connect(lambda *_, answer=answer: QTimer.singleShot(0, window, answer))
        buttons.append(button)
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(_add_button(box, question.dismissal, Role.RejectRole))
    box.open()


def _add_button(box: QMessageBox, text: str, role: Role) -> QPushButton:
    """A standard button, such as Save, is worded and placed as the platform does it."""
    standard = getattr(QMessageBox.StandardButton, text, None)
    return box.addButton(standard) if standard else box.addButton(text, role)
