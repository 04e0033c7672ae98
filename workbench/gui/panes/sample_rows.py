"""The sample table as a grid. Only the rows in sight are ever read."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QRect, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView, QToolTip

from workbench.core.evidence import Table
from workbench.core.short_names import short_names
from workbench.figures.model import FigurePage, cell_text
from workbench.gui.theme import Theme
from workbench.gui.views.gallery import paint_sample
from workbench.gui.views.widgets import tooltip
from workbench.kinds import kind_named
from workbench.session.listing import Listing
from workbench.session.state import Session

Role = Qt.ItemDataRole
Modifier = Qt.KeyboardModifier
_ROW = 26
_PADDING = 4
_WIDEST = 260
_MEASURED = 40  # rows that decide how wide a column is
_EXPORTED = 60
_OF_CLASSES = ("label", "predicted", "runner_up", "suggested")
_NAME_LENGTH = 13
_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class _Model(QAbstractTableModel):
    """It gives the sizes and the heads. The view paints the cells itself, a row at a time."""

    rows = 0
    names: tuple[str, ...] = ()

    def rowCount(self, _parent: Any = None) -> int:
        return self.rows

    def columnCount(self, _parent: Any = None) -> int:
        return len(self.names)

    def headerData(self, section: int, orientation: Any, role: int = Role.DisplayRole) -> Any:
        wanted = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.names[section] if wanted and section < len(self.names) else None

    def data(self, _index: Any, _role: int = Role.DisplayRole) -> Any:
        return None


class SampleRows(QTableView):
    def __init__(self, session: Session) -> None:
        super().__init__(showGrid=False, tabKeyNavigation=False, accessibleName="Sample table")
        self._browsing = session.browsing
        self._selection = session.selection
        self._labelling = session.labelling
        self._listing: Listing | None = None
        self._anchor = 0
        self._model = _Model(self)
        self.setModel(self._model)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(_ROW)
        heads = self.horizontalHeader()
        heads.setSortIndicatorShown(True)
        heads.setHighlightSections(False)
        heads.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        heads.sectionClicked.connect(self._sort_by)
        session.selection.selected.connect(self._follow)

    def show_listing(self, listing: Listing | None) -> None:
        before = self._listing
        self._listing = listing
        names = tuple(listing.contents.columns) if listing else ()
        count = len(listing.rows) if listing else 0
        has_new_columns = names != self._model.names
        if has_new_columns or count != self._model.rows:
            widths = [self.columnWidth(place) for place in range(len(self._model.names))]
            self._model.beginResetModel()
            self._model.names = names
            self._model.rows = count
            self._model.endResetModel()
            for place, width in enumerate(self._fitting_widths() if has_new_columns else widths):
                self.setColumnWidth(place, width)
        if listing:
            wishes = listing.wishes
            order = (
                Qt.SortOrder.DescendingOrder if wishes.descending else Qt.SortOrder.AscendingOrder
            )
            place = names.index(wishes.sort) if wishes.sort in names else -1
            self.horizontalHeader().setSortIndicator(place, order)
            if before is None or not listing.shows_the_same_as(before):
                self.scrollToTop()
            if listing.widens(before):
                self.reveal_the_focus()
        self.viewport().update()

    def _fitting_widths(self) -> list[int]:
        advance = self.fontMetrics().horizontalAdvance
        rows = self._values(0, _MEASURED)
        widths = []
        for place, name in enumerate(self._model.names):
            texts = [advance(self._text_of(name, values[place])) + 3 * _PADDING for values in rows]
            widths.append(min(max([advance(name) + 28, *texts]), _WIDEST))
        return [width + _ROW * (place == 0) for place, width in enumerate(widths)]

    def _text_of(self, name: str, value: Any) -> str:
        text = cell_text(value)
        if self._listing and name.startswith(_OF_CLASSES):
            classes = self._listing.contents.sources.dataset.classes
            return short_names(classes, _NAME_LENGTH).get(text, text)
        return text

    def _values(self, first: int, count: int) -> list[tuple[Any, ...]]:
        if self._listing is None:
            return []
        frame = self._listing.contents.table.frame
        rows = self._listing.rows[first : first + count]
        columns = [frame[name].gather(rows).to_list() for name in self._model.names]
        return list(zip(*columns))

    def _sort_by(self, place: int) -> None:
        wishes = self._browsing.wishes
        name = self._model.names[place]
        self._browsing.wish(sort=name, descending=name == wishes.sort and not wishes.descending)

    @property
    def _focused_row(self) -> int:
        subject = self._selection.subject
        if self._listing is None or subject is None:
            return -1
        rows = np.flatnonzero(self._listing.ids == subject.id)
        return int(rows[0]) if len(rows) else -1

    def _follow(self) -> None:
        if self.isVisible():
            self.reveal_the_focus()

    def reveal_the_focus(self) -> None:
        if (row := self._focused_row) >= 0:
            self.updateGeometries()  # the scroll bar may still have the range of the old rows
            self.scrollTo(self._model.index(row, max(self.columnAt(0), 0)))
        self.viewport().update()

    def _choose(self, row: int, modifiers: Modifier) -> None:
        if self._listing is None or not 0 <= row < len(self._listing.ids):
            return
        ids = self._listing.ids
        if modifiers & Modifier.ControlModifier:
            self._browsing.toggle(int(ids[row]))
            return
        if not modifiers & Modifier.ShiftModifier:
            self._anchor = row
        first, last = sorted((self._anchor, row))
        self._selection.select_sample(int(ids[row]), ids[first : last + 1].tolist())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._choose(self.rowAt(event.position().toPoint().y()), event.modifiers())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.ignore()  # the window lets the view fill it

    def keyPressEvent(self, event: QKeyEvent) -> None:
        count = self._model.rows
        page = max(1, self.viewport().height() // _ROW)
        steps: dict[int, int] = dict(zip(_MOVES, (-1, 1, -page, page)))
        steps |= {Qt.Key.Key_Home: -count, Qt.Key.Key_End: count}
        sideways: dict[int, int] = {Qt.Key.Key_Left: -80, Qt.Key.Key_Right: 80}
        if event.key() in steps:
            row = min(max(self._focused_row + steps[event.key()], 0), count - 1)
            self._choose(row, event.modifiers() & Modifier.ShiftModifier)
        elif event.key() in sideways:
            bar = self.horizontalScrollBar()
            bar.setValue(bar.value() + sideways[event.key()])
        elif event.key() == Qt.Key.Key_Delete:
            self._labelling.toggle_excluded(self._selection.ids)
        else:
            event.ignore()

    def paintEvent(self, _event: Any) -> None:
        theme = Theme.current()
        listing = self._listing
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), theme.colour("ground"))
            if listing is None or not len(listing.rows):
                return
            first = max(self.rowAt(0), 0)
            focused = self._focused_row
            marked = () if self._browsing.selects_the_filtered else self._selection.ids
            lines = self._values(first, self.viewport().height() // _ROW + 2)
            for row, values in enumerate(lines, first):
                area = QRect(0, self.rowViewportPosition(row), self.viewport().width(), _ROW)
                if row == focused or listing.ids[row] in marked:
                    painter.setOpacity(0.3 if row == focused else 0.15)
                    painter.fillRect(area, theme.colour("query"))
                    painter.setOpacity(1)
                self._paint_row(painter, listing, listing.rows[row], area, values)

    def _paint_row(
        self,
        painter: QPainter,
        listing: Listing,
        position: int,
        line: QRect,
        values: tuple[Any, ...],
    ) -> None:
        theme = Theme.current()
        dataset = listing.contents.sources.dataset
        tone = "muted" if dataset.excluded[position] else "text"
        is_wrong = listing.contents.wrong[position]
        metrics = painter.fontMetrics()
        for place, (name, value) in enumerate(zip(self._model.names, values)):
            left = self.columnViewportPosition(place)
            cell = QRect(left + _PADDING, line.top(), self.columnWidth(place) - 2 * _PADDING, _ROW)
            if cell.right() < 0 or value is None:
                continue
            if left > line.width():
                return
            if place == 0:
                thumbnail = kind_named(dataset.kind).thumbnail(dataset.store[position])
                paint_sample(
                    painter, QRectF(left + 2, line.top() + 1, _ROW - 2, _ROW - 2), thumbnail, "ink"
                )
                cell.setLeft(cell.left() + _ROW)
            painter.setPen(
                theme.colour("wrong" if is_wrong and name in ("predicted", "correct") else tone)
            )
            text = metrics.elidedText(
                self._text_of(name, value), Qt.TextElideMode.ElideMiddle, cell.width()
            )
            painter.drawText(cell, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)

    def viewportEvent(self, event: Any) -> bool:
        if event.type() == event.Type.ToolTip:
            index = self.indexAt(event.pos())
            value = self._values(index.row(), 1)[0][index.column()] if index.isValid() else None
            QToolTip.showText(event.globalPos(), tooltip("" if value is None else str(value)))
            return True
        return super().viewportEvent(event)

    def for_export(self) -> FigurePage:
        """The rows from the first visible one on."""
        rows = self._values(max(self.rowAt(0), 0), _EXPORTED)
        return FigurePage("", [[Table(self._model.names, tuple(rows))]] if rows else [])

    def rows_for_export(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        return (self._listing.ids if self._listing else np.empty(0, np.int64)), {}
