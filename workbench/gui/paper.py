"""The dialog that chooses a figure's panels, size, font and titles."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QFontDatabase, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLabel,
    QLineEdit,
    QWidget,
)

from workbench.core.errors import WorkbenchError
from workbench.figures.model import FigurePage
from workbench.figures.paper import Choice, Paper, as_chosen, panels_of
from workbench.gui.rendering import preview_of
from workbench.gui.views import form
from workbench.gui.views.widgets import column, holder, plain_label, row

_PREVIEW = QSize(620, 420)
_OWN_FONT = "The window's own"
_PAUSE = 150  # ms after a change, before the preview is drawn
Buttons = QDialogButtonBox.StandardButton


class PaperDialog(QDialog):
    def __init__(
        self, parent: QWidget, page: FigurePage, save: Callable[[FigurePage, Paper], object]
    ) -> None:
        super().__init__(parent, windowTitle="Save a figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._page = page
        self._paper = Paper(height=3 if len(page.rows) == 1 else 5)
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE)
        self._timer.timeout.connect(self._draw)
        self.shown = {
            name: QCheckBox(checked=True, toolTip="Draw this panel.") for name in panels_of(page)
        }
        self.titles = {name: QLineEdit(panel.title) for name, panel in panels_of(page).items()}
        self.caption = QLineEdit(page.caption, placeholderText="A line above all the panels")
        self.paper = form.Form(hidden=["font"])
        self.paper.show_values(self._paper)
        self.paper.edited.connect(self._set)
        self.family = form.Choice("The font.", [_OWN_FONT, *QFontDatabase.families()])
        self.family.textActivated.connect(
            lambda name: self._set("font", "" if name == _OWN_FONT else name)
        )
        self.preview = plain_label(wrap=True)
        self.preview.setFixedSize(_PREVIEW)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.buttons = QDialogButtonBox(Buttons.Save | Buttons.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: save(self._chosen(), self._paper))
        self._lay_out()
        self._draw()
        self.open()

    def _lay_out(self) -> None:
        panels = QGridLayout()
        for line, (box, title) in enumerate(zip(self.shown.values(), self.titles.values())):
            box.toggled.connect(lambda: self._timer.start())
            title.textChanged.connect(lambda: self._timer.start())
            panels.addWidget(box, line, 0)
            panels.addWidget(title, line, 1)
        self.caption.textChanged.connect(lambda: self._timer.start())
        choices = holder(
            column(
                QLabel("Panels and their titles"),
                panels,
                QLabel("Caption"),
                self.caption,
                QLabel("Size in inches, and type in points"),
                self.paper,
                row(QLabel("Font"), (self.family, 1)),
                None,
            )
        )
        choices.setFixedWidth(300)
        picture = holder(column(self.preview))
        picture.setFixedSize(_PREVIEW)
        self.setLayout(column(row(choices, picture), self.buttons, margin=8))

    def _set(self, name: str, value: Any) -> None:
        self._paper = self._paper.model_copy(update={name: value})
        self._timer.start()

    def _chosen(self) -> FigurePage:
        panels = [name for name, box in self.shown.items() if box.isChecked()]
        titles = {name: field.text() for name, field in self.titles.items()}
        return as_chosen(self._page, Choice(panels, titles, self.caption.text()))

    def _draw(self) -> None:
        try:
            self.preview.setPixmap(
                QPixmap.fromImage(preview_of(self._chosen(), self._paper, _PREVIEW))
            )
        except WorkbenchError as error:
            self.preview.setText(str(error))
        self.buttons.button(Buttons.Save).setEnabled(not self.preview.text())
