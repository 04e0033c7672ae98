"""A grid of editable text, whose cells can be tinted."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from workbench.gui.theme import Theme

Role = Qt.ItemDataRole
Modifier = Qt.KeyboardModifier
_TINT = 48  # of 255
_MEASURED_ROWS = 40
_LEAST_WIDTH = 26


class Cell(NamedTuple):
    text: str
    tint: str = ""  # a colour of the theme


Rows = Sequence[Sequence[Cell]]


class _Model(QAbstractTableModel):
    edited = Signal(object)  # the new text of each of some cells, by row and column
    rows: Rows = ()

    def rowCount(self, _parent: Any = None) -> int:
        return len(self.rows)

    def columnCount(self, _parent: Any = None) -> int:
        return len(self.rows[0]) if self.rows else 0

    def flags(self, index: Any) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Any, role: int = Role.DisplayRole) -> Any:
        cell = self.rows[index.row()][index.column()]
        if role in (Role.DisplayRole, Role.EditRole):
            return cell.text
        if role == Role.TextAlignmentRole and self.columnCount() > 1:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.BackgroundRole and cell.tint:
            colour = Theme.current().colour(cell.tint)
            colour.setAlpha(_TINT)
            return colour
        return None

    def setData(self, index: Any, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index):
            self.edited.emit({(index.row(), index.column()): str(value)})
        return True


class SheetView(QTableView):
    picked = Signal(int, int)  # by the user

    def __init__(self) -> None:
        super().__init__(tabKeyNavigation=False, wordWrap=False)
        self._model = _Model(self)
        self.edited = self._model.edited
        self.setModel(self._model)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setResizeContentsPrecision(_MEASURED_ROWS)
        self.horizontalHeader().setMinimumSectionSize(_LEAST_WIDTH)
        self.clicked.connect(self._tell)

    @property
    def texts(self) -> list[list[str]]:
        return [[cell.text for cell in row] for row in self._model.rows]

    def show_rows(self, rows: Rows) -> None:
        """While the shape stays, so do the scrolling and any open editor."""
        model = self._model
        if rows == model.rows:
            return
        if list(map(len, rows)) == list(map(len, model.rows)):
            model.rows = rows
            self.viewport().update()
        else:
            model.beginResetModel()
            model.rows = rows
            model.endResetModel()
        self._fit_columns()

    def _fit_columns(self) -> None:
        """They share the room if their text leaves any."""
        header = self.horizontalHeader()
        header.setVisible(header.count() > 1)
        self.resizeColumnsToContents()
        spare = max(self.viewport().width() - header.length(), 0) // max(header.count(), 1)
        for column in range(header.count()):
            header.resizeSection(column, header.sectionSize(column) + spare)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def point_at(self, row: int, column: int) -> None:
        """Make a cell the current one, without that counting as a pick."""
        index = self._model.index(row, column)
        if index != self.currentIndex():
            self.selectionModel().setCurrentIndex(
                index, QItemSelectionModel.SelectionFlag.ClearAndSelect
            )

    def _tell(self, index: Any) -> None:
        if index.isValid():
            self.picked.emit(index.row(), index.column())

    def event(self, event: Any) -> bool:
        if event.type() == event.Type.ShortcutOverride and _is_ours(event):
            event.accept()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        current = self.currentIndex()
        if event.matches(QKeySequence.StandardKey.Copy):
            QApplication.clipboard().setText(self._selected_text())
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            filled = [index for index in self.selectedIndexes() if index.data()]
            if filled:
                self.edited.emit({(index.row(), index.column()): "" for index in filled})
        else:
            super().keyPressEvent(event)
            if self.currentIndex() != current:
                self._tell(self.currentIndex())

    def _selected_text(self) -> str:
        """With tabs between the cells, as spreadsheets paste it."""
        selected = self.selectedIndexes()
        rows = sorted({index.row() for index in selected})
        columns = sorted({index.column() for index in selected})
        texts = self.texts
        return "\n".join("\t".join(texts[row][column] for column in columns) for row in rows)


def _is_ours(event: QKeyEvent) -> bool:
    """Letters start an edit here, and Copy takes the cells' text. Elsewhere they are commands."""
    is_a_command = event.modifiers() & (Modifier.ControlModifier | Modifier.AltModifier)
    return event.matches(QKeySequence.StandardKey.Copy) or (
        event.text().isalnum() and not is_a_command
    )
