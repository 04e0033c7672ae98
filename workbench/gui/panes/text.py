"""The text and the tables of the page on screen. Each cell is linked to its boxes, and editable."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from workbench.core.page import DOUBTFUL, PageTable, Word, lines_of, text_of
from workbench.gui.panes.check import CheckPane
from workbench.gui.views.sheet import Cell, SheetView
from workbench.gui.views.widgets import button, column, row
from workbench.scan.retyping import Correction
from workbench.session.state import Session

_TEXT = "Text"
_CHECK = "True boxes"

Grid = Sequence[Sequence[Sequence[Word]]]


class TextPane(QWidget):
    def __init__(self, session: Session, export: Callable[[], object]) -> None:
        super().__init__(visible=False)
        self._session = session
        self._scans = session.scans
        self._grid: Grid = []
        self._offered: tuple[object, ...] = ()  # the page's key, and the tabs' titles
        self._picked: tuple[object, str] = (None, "")  # the page and the tab that the user chose
        self._focus: object = None
        self.tabs = QTabBar(documentMode=True, expanding=False, drawBase=False)
        self.tabs.currentChanged.connect(lambda _: self._show_tab())
        self.tabs.tabBarClicked.connect(self._remember_the_tab)
        self.sheet = SheetView()
        self.sheet.setAccessibleName("The page's text")
        self.sheet.setToolTip("Type over a cell to correct it. Orange is doubtful, green is yours.")
        self.sheet.picked.connect(self._pick)
        self.sheet.edited.connect(self._retype)
        self.check = CheckPane(session)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.sheet)
        self._stack.addWidget(self.check)
        self.export = button("Export…", "Save all pages as xlsx, CSV or COCO.", export)
        self.setLayout(column(row((self.tabs, 1), self.export), (self._stack, 1), margin=4))
        session.scans.changed.connect(self._show)

    @property
    def _table(self) -> PageTable | None:
        """The one whose tab is open."""
        number = self.tabs.currentIndex() - 1
        return self._scans.tables[number] if 0 <= number < len(self._scans.tables) else None

    def _show(self) -> None:
        scans = self._scans
        self.setVisible(scans.page is not None)
        self._offer_tabs()
        focus = scans.chosen[-1:]
        if focus != self._focus and not self._stack.isAncestorOf(self.window().focusWidget()):
            self._open_tab_of_the_focus()
        self._focus = focus
        self._show_tab()

    def _offer_tabs(self) -> None:
        page = self._scans.page
        tables = self._scans.tables
        titles = [_TEXT, *(f"Table {number}" for number in range(1, len(tables) + 1))]
        if self._session.checking.pages:
            titles.append(_CHECK)
        offered = (page and page.key, *titles)
        if offered == self._offered:
            return
        picked_page, picked = self._picked
        is_newly_checked = _CHECK in titles and _CHECK not in self._offered
        if is_newly_checked:
            picked = _CHECK
            self._picked = (None, _CHECK)
        if picked in titles and (picked == _CHECK or picked_page == offered[0]):
            wanted = titles.index(picked)
        else:
            sizes = [0, *(table.box[2] * table.box[3] for table in tables)]
            wanted = sizes.index(max(sizes))
        self._offered = offered
        self.tabs.blockSignals(True)
        while self.tabs.count():
            self.tabs.removeTab(0)
        for title in titles:
            self.tabs.addTab(title)
        self.tabs.setCurrentIndex(wanted)
        self.tabs.blockSignals(False)

    def _remember_the_tab(self, number: int) -> None:
        self._picked = (self._offered[0], self.tabs.tabText(number))

    def _open_tab_of_the_focus(self) -> None:
        """From one table to another. The text has every glyph, so it stays open."""
        if self._table:
            for number, table in enumerate(self._scans.tables, 1):
                if self._place_of_the_focus(table.words):
                    self.tabs.setCurrentIndex(number)

    def _show_tab(self) -> None:
        if self.tabs.tabText(self.tabs.currentIndex()) == _CHECK:
            self._stack.setCurrentWidget(self.check)
            return
        self._stack.setCurrentWidget(self.sheet)
        table = self._table
        if table:
            self._grid = self._scans.words_in(table)
        else:
            self._grid = [[line] for line in lines_of(self._scans.marks)]
        self.sheet.show_rows([[_cell_of(words) for words in cells] for cells in self._grid])
        if place := self._place_of_the_focus(self._grid):
            self.sheet.point_at(*place)

    def _place_of_the_focus(self, grid: Grid) -> tuple[int, int] | None:
        focus = self._scans.chosen[-1:]
        for number, cells in enumerate(grid):
            for place, words in enumerate(cells):
                if any(mark.box in focus for word in words for mark in word.glyphs):
                    return number, place
        return None

    def _pick(self, row: int, column: int) -> None:
        """The least sure glyph of the cell is the one that is explained."""
        marks = [mark for word in self._grid[row][column] for mark in word.glyphs]
        marks.sort(key=lambda mark: (mark.doubtful, not mark.is_sign, -mark.confidence))
        table = self._table
        cell = table.lattice.box_of(row, column) if table else None
        self._scans.choose([mark.box for mark in marks], cell)

    def _retype(self, texts: Mapping[tuple[int, int], str]) -> None:
        table = self._table
        corrections = []
        for place, text in texts.items():
            words = self._grid[place[0]][place[1]]
            room = table.lattice.box_of(*place) if table else words[0].box
            corrections.append(Correction(words, text, room))
        self._session.boxes.retype(corrections, table.lattice if table else None)


def _cell_of(words: Sequence[Word]) -> Cell:
    if any(word.confidence < DOUBTFUL for word in words):
        return Cell(text_of(words), "wrong")
    is_labelled = any(mark.label for word in words for mark in word.glyphs)
    return Cell(text_of(words), "right" if is_labelled else "")
