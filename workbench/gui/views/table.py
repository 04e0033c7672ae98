"""A table of evidence."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableView, QWidget

from workbench.core.evidence import Table
from workbench.figures.model import FigurePage, cell_text
from workbench.gui.theme import Theme
from workbench.gui.views.widgets import column, plain_label, say

Role = Qt.ItemDataRole


class _Model(QAbstractTableModel):
    table = Table((), ())

    def rowCount(self, _parent: Any = None) -> int:
        return len(self.table.rows)

    def columnCount(self, _parent: Any = None) -> int:
        return len(self.table.columns)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        wanted = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.table.columns[section] if wanted and section < len(self.table.columns) else None

    def data(self, index: Any, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return cell_text(self.table.rows[index.row()][index.column()])
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.FontRole and index.row() in self.table.marked:
            font = QFont()
            font.setBold(True)
            return font
        if role == Role.ForegroundRole and index.row() in self.table.marked:
            return Theme.current().colour("query")
        return None


class _Grid(QTableView):
    def mouseDoubleClickEvent(self, event: Any) -> None:
        event.ignore()  # the window lets the view fill it


class TableView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._model = _Model(self)
        self.grid = _Grid(showGrid=False, tabKeyNavigation=False)
        self._caption = plain_label(wrap=True, muted=True)
        self.grid.setModel(self._model)
        self.grid.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.grid.verticalHeader().hide()
        self.grid.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.grid.horizontalHeader().setResizeContentsPrecision(20)
        self.setLayout(column((self.grid, 1), self._caption))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    @property
    def table(self) -> Table:
        return self._model.table

    def for_export(self) -> FigurePage:
        return FigurePage("", [[self.table]] if self.table.columns else [])

    def show_table(self, table: Table) -> None:
        self._model.beginResetModel()
        self._model.table = table
        self._model.endResetModel()
        wide = len(table.columns) > 6
        self.grid.horizontalHeader().setSectionResizeMode(
            QHeaderView.ResizeMode.ResizeToContents if wide else QHeaderView.ResizeMode.Stretch
        )
        say(self._caption, table.caption)

    def stretch_first_column(self) -> None:
        """For names with a number beside them. A long name loses its middle."""
        self.grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.grid.setWordWrap(False)
        self.grid.horizontalHeader().setSectionResizeMode(
            1, QHeaderView.ResizeMode.ResizeToContents
        )
