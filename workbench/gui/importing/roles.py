"""An example path and the columns' heads. A click makes one the label, the group or the split."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QGridLayout,
    QLabel,
    QMenu,
    QScrollArea,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QWidget,
)

from workbench.core.labels import label_text
from workbench.gui.theme import Theme
from workbench.gui.views.widgets import tooltip
from workbench.io.datasets.files.patterns import Piece
from workbench.session.previewing import ROLES, Preview

_COLOURS = {"label": "query", "group": "reference", "split": "right"}
_ROWS = 3
_MOST_COLUMNS = 100
_WIDEST = 180  # pixels, of a piece or a column


def _colour_of(role: str) -> QColor:
    return Theme.current().colour(_COLOURS.get(role, "muted"))


def _ask_for_a_role(parent: QWidget, at: QPoint, now: str, give: Callable[[str], None]) -> None:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for role in (*ROLES, ""):
        action = menu.addAction(f"&{role.capitalize() or 'None of these'}", partial(give, role))
        action.setCheckable(True)
        action.setChecked(role == now)
    menu.popup(at)


class PathPieces(QScrollArea):
    def __init__(self, preview: Preview) -> None:
        super().__init__(widgetResizable=True, frameShape=QScrollArea.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._preview = preview
        self._shown: list[Piece] = []
        self.buttons: list[QToolButton] = []

    def refresh(self) -> None:
        pieces = self._preview.pieces
        if pieces == self._shown:
            return
        self._shown = pieces
        focused = [button.hasFocus() for button in self.buttons]
        strip = QWidget()
        grid = QGridLayout(strip)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        self.buttons = [self._button(place, piece) for place, piece in enumerate(pieces)]
        for place, (piece, button) in enumerate(zip(pieces, self.buttons)):
            role = QLabel(piece.role, textFormat=Qt.TextFormat.PlainText)
            role.setStyleSheet(f"color: {_colour_of(piece.role).name()}")
            grid.addWidget(button, 0, 2 * place)
            grid.addWidget(role, 1, 2 * place, Qt.AlignmentFlag.AlignHCenter)
            grid.addWidget(
                QLabel(piece.after, textFormat=Qt.TextFormat.PlainText), 0, 2 * place + 1
            )
        grid.setColumnStretch(2 * len(pieces), 1)
        grid.setRowStretch(2, 1)
        if old := self.takeWidget():
            old.deleteLater()
        self.setWidget(strip)
        self.setFixedHeight(
            strip.sizeHint().height() + self.horizontalScrollBar().sizeHint().height()
        )
        for button, had_the_focus in zip(self.buttons, focused):
            if had_the_focus:
                button.setFocus()

    def _button(self, place: int, piece: Piece) -> QToolButton:
        text = self.fontMetrics().elidedText(piece.text, Qt.TextElideMode.ElideMiddle, _WIDEST)
        button = QToolButton(text=text.replace("&", "&&"), toolTip=tooltip(piece.text))
        colour = _colour_of(piece.role).name()
        thickness = 2 if piece.role else 1
        button.setStyleSheet(
            f"QToolButton {{ border: {thickness}px solid {colour}; border-radius: 4px; padding: 3px }}"
            "QToolButton:hover, QToolButton:focus { background: palette(midlight) }"
        )

        def ask() -> None:
            below = button.mapToGlobal(button.rect().bottomLeft())
            _ask_for_a_role(self, below, piece.role, partial(self._preview.give_piece, place))

        button.clicked.connect(ask)
        return button


class ColumnHeads(QTableWidget):
    def __init__(self, preview: Preview) -> None:
        super().__init__(tabKeyNavigation=False)
        self._preview = preview
        self.names: list[str] = []
        self.setAccessibleName("Columns")
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the form below does the same by keyboard
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.horizontalHeader().setMaximumSectionSize(_WIDEST)
        self.horizontalHeader().setMinimumSectionSize(64)
        self.horizontalHeader().sectionClicked.connect(self._ask)

    def refresh(self) -> None:
        survey = self._preview.last_survey
        columns = dict(survey.contents.columns) if survey else {}
        pieces = {piece.role for piece in self._preview.pieces}
        self.names = [name for name in columns if name not in pieces][:_MOST_COLUMNS]
        rows = survey.spread(_ROWS) if survey else np.zeros(1, int)
        self.setRowCount(len(rows))
        self.setColumnCount(len(self.names))
        for place, name in enumerate(self.names):
            role = self._preview.role_of(name)
            head = QTableWidgetItem(f"{name}\n{'the ' + role if role else '—'}")
            head.setToolTip(tooltip(f"From {columns[name].origin}"))
            head.setForeground(_colour_of(role))
            self.setHorizontalHeaderItem(place, head)
            for row, value in enumerate(columns[name].values[rows].tolist()):
                self.setItem(row, place, QTableWidgetItem(label_text(value)))
        self.resizeColumnsToContents()
        bars = self.horizontalHeader().sizeHint() + self.horizontalScrollBar().sizeHint()
        self.setFixedHeight(bars.height() + self.verticalHeader().length() + 4)

    def _ask(self, place: int) -> None:
        header = self.horizontalHeader()
        below = header.mapToGlobal(QPoint(header.sectionViewportPosition(place), header.height()))
        name = self.names[place]
        give = partial(self._preview.give_column, name)
        _ask_for_a_role(self, below, self._preview.role_of(name), give)
