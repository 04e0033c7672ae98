"""The layouts that fit a source, to choose among."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from workbench.core.shell import options_line
from workbench.gui.views.widgets import column, plain_label, tooltip
from workbench.session.previewing import Doubt, Preview

_MOST_ROWS = 5


class Doubts(QWidget):
    def __init__(self, preview: Preview) -> None:
        super().__init__()
        self._preview = preview
        self._questions: list[str] = []  # each with its choices
        self._box = column()
        self.lists: list[QListWidget] = []
        self.setLayout(self._box)

    def refresh(self) -> None:
        doubts = self._preview.outlook.doubts
        questions = [str(doubt.question) for doubt in doubts]
        self.setVisible(bool(doubts))
        if questions == self._questions:
            return
        self._questions = questions
        while item := self._box.takeAt(0):
            if widget := item.widget():
                widget.hide()
                widget.deleteLater()
        self.lists = [self._add(doubt) for doubt in doubts]

    def _add(self, doubt: Doubt) -> QListWidget:
        question = doubt.question.question.removeprefix(f"{self._preview.source}: ")
        choices = QListWidget(accessibleName="Layouts that fit")
        choices.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for choice in doubt.question.choices:
            options = options_line(choice.changes)
            item = QListWidgetItem(f"{choice.text}\n    {options}", choices)
            item.setToolTip(tooltip(choice.text))
        rows = min(choices.count(), _MOST_ROWS)
        choices.setFixedHeight(rows * choices.sizeHintForRow(0) + 2 * choices.frameWidth() + 2)
        choices.setCurrentRow(doubt.answer)
        choices.currentRowChanged.connect(partial(self._preview.answer, doubt.question))
        self._box.addWidget(plain_label(f"{question[0].upper()}{question[1:]}. Choose:", wrap=True))
        self._box.addWidget(choices)
        self._box.addSpacing(6)
        return choices
