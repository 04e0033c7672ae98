"""A table of evidence or of findings."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QPainter, QPixmap
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableView, QWidget

from workbench.core.evidence import Table
from workbench.figures.model import FigurePage, cell_text
from workbench.gui.theme import Theme
from workbench.gui.views.gallery import paint_sample
from workbench.gui.views.widgets import column, plain_label, say, tooltip
from workbench.kinds import Thumbnail

Role = Qt.ItemDataRole
Resize = QHeaderView.ResizeMode
_PICTURE = 32
_DENSITY = 2


class ClassPictures(NamedTuple):
    """A thumbnail and a short name for each class, and the columns of a table that name classes."""

    thumbnail: Callable[[str], Thumbnail | None]
    short: Mapping[str, str]
    columns: tuple[int, ...] = ()

    def in_columns(self, *columns: int) -> ClassPictures:
        return self._replace(columns=columns)


NO_PICTURES = ClassPictures(lambda _: None, {})


class _Model(QAbstractTableModel):
    table = Table((), ())
    pictures = NO_PICTURES
    pixmaps: dict[tuple[str, Theme], QPixmap | None]  # Qt asks for each several times a paint
    order: range | list[int] = range(0)  # the table's row that each line shows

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
        row = self.order[index.row()]
        value = self.table.rows[row][index.column()]
        is_class = index.column() in self.pictures.columns
        if role == Role.DisplayRole:
            text = cell_text(value)
            return self.pictures.short.get(text, text) if is_class else text
        if role == Role.TextAlignmentRole:
            across = Qt.AlignmentFlag.AlignLeft if is_class else Qt.AlignmentFlag.AlignHCenter
            return across | Qt.AlignmentFlag.AlignVCenter
        if role == Role.DecorationRole and is_class:
            return self._pixmap_for(cell_text(value))
        if role == Role.ToolTipRole and isinstance(value, str):
            return tooltip(value)
        if role == Role.FontRole and row in self.table.marked:
            font = QFont()
            font.setBold(True)
            return font
        if role == Role.ForegroundRole and row in self.table.marked:
            return Theme.current().colour("query")
        return None

    def _pixmap_for(self, label: str) -> QPixmap | None:
        key = (label, Theme.current())
        if key not in self.pixmaps:
            self.pixmaps[key] = _pixmap_of(self.pictures.thumbnail(label))
        return self.pixmaps[key]

    def sort(self, place: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Rows without a value come last. Column -1 gives the table's own order."""
        from natsort import natsort_keygen

        self.beginResetModel()
        self.order = range(len(self.table.rows))
        if 0 <= place < len(self.table.columns):
            values = [row[place] for row in self.table.rows]
            known = [row for row in self.order if values[row] is not None]
            key = natsort_keygen()
            known.sort(
                key=lambda row: key(values[row]), reverse=order != Qt.SortOrder.AscendingOrder
            )
            self.order = known + [row for row in self.order if values[row] is None]
        self.endResetModel()


def _pixmap_of(thumbnail: Thumbnail | None) -> QPixmap | None:
    if thumbnail is None:
        return None
    pixmap = QPixmap(QSize(_PICTURE, _PICTURE) * _DENSITY)
    pixmap.setDevicePixelRatio(_DENSITY)
    pixmap.fill(Theme.current().colour("ground"))
    with QPainter(pixmap) as painter:
        paint_sample(painter, QRectF(3, 3, _PICTURE - 6, _PICTURE - 6), thumbnail, "ink")
    return pixmap


class _Grid(QTableView):
    moved = Signal(int)  # to a line, by the user

    def mouseDoubleClickEvent(self, event: Any) -> None:
        event.ignore()  # the window lets the view fill it

    def mousePressEvent(self, event: Any) -> None:
        super().mousePressEvent(event)
        line = self.rowAt(event.position().toPoint().y())
        if line >= 0 and event.button() == Qt.MouseButton.LeftButton:
            self.moved.emit(line)

    def keyPressEvent(self, event: Any) -> None:
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        line = self.currentIndex().row()
        if line >= 0 and (line != before or event.key() == Qt.Key.Key_Return):
            self.moved.emit(line)


class TableView(QWidget):
    chosen = Signal(int)  # a row of the table, by click or by key

    def __init__(self, sortable: bool = False) -> None:
        super().__init__()
        self._model = _Model(self)
        self.grid = _Grid(showGrid=False, tabKeyNavigation=False, wordWrap=False)
        self._caption = plain_label(wrap=True, muted=True)
        self.grid.setModel(self._model)
        self.grid.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.grid.verticalHeader().hide()
        heads = self.grid.horizontalHeader()
        heads.setResizeContentsPrecision(20)
        if sortable:
            heads.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            heads.setSortIndicatorClearable(True)
            heads.setHighlightSections(False)
            self.grid.setSortingEnabled(True)
            self.grid.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.grid.moved.connect(lambda line: self.chosen.emit(self._model.order[line]))
        self.setLayout(column((self.grid, 1), self._caption))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    @property
    def table(self) -> Table:
        return self._model.table

    def for_export(self) -> FigurePage:
        rows = tuple(self.table.rows[row] for row in self._model.order)
        shown = (
            self.table if isinstance(self._model.order, range) else Table(self.table.columns, rows)
        )
        return FigurePage("", [[shown]] if self.table.columns else [])

    def show_table(
        self, table: Table, pictures: ClassPictures = NO_PICTURES, keeps_its_row: bool = False
    ) -> None:
        """A table that is shown already keeps its place and its order."""
        if not keeps_its_row:
            self.grid.clearSelection()
        self._model.pictures = pictures
        self._model.pixmaps = {}
        if table == self.table:
            self.grid.viewport().update()
            return
        heads = self.grid.horizontalHeader()
        self._model.beginResetModel()
        self._model.table = table
        self._model.order = range(len(table.rows))
        self._model.endResetModel()
        if self.grid.isSortingEnabled() and heads.sortIndicatorSection() >= 0:
            self._model.sort(heads.sortIndicatorSection(), heads.sortIndicatorOrder())
        tall = _PICTURE + 2 if pictures.columns else self.fontMetrics().height() + 5
        self.grid.verticalHeader().setDefaultSectionSize(tall)
        heads.setSectionResizeMode(
            Resize.ResizeToContents if len(table.columns) > 6 else Resize.Stretch
        )
        if pictures.columns:
            self._give_the_room_to(pictures.columns)
        say(self._caption, table.caption)

    def _give_the_room_to(self, columns: tuple[int, ...]) -> None:
        """The others get what their heads and a percentage need."""
        heads = self.grid.horizontalHeader()
        for place, name in enumerate(self.table.columns):
            if place not in columns:
                heads.setSectionResizeMode(place, Resize.Fixed)
                texts = (name, cell_text(self.table.rows[0][place]) if self.table.rows else "")
                heads.resizeSection(
                    place, max(map(self.fontMetrics().horizontalAdvance, texts)) + 14
                )

    def fit_the_rows(self, most: int) -> None:
        """Take just the height that up to so many rows need."""
        rows = min(len(self.table.rows), most) * self.grid.verticalHeader().defaultSectionSize()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(rows + self.grid.horizontalHeader().sizeHint().height() + 4)

    def stretch_first_column(self) -> None:
        """For names with a number beside them."""
        self.grid.horizontalHeader().setSectionResizeMode(1, Resize.ResizeToContents)
