"""The centre of the Data workspace: the samples as a gallery, a table or a map, under one filter."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLabel, QLineEdit, QScrollArea, QTabWidget, QWidget

from workbench.engine.samples.bins import Ranges, Values
from workbench.gui.files import Files
from workbench.gui.panes.filter_bar import FilterBar
from workbench.gui.panes.sample_map import MapPane
from workbench.gui.panes.sample_rows import SampleRows
from workbench.gui.panes.samples import NO_IDS, SampleGallery
from workbench.gui.panes.selection_bar import SelectionBar
from workbench.gui.views.facets import FacetView
from workbench.gui.views.form import Choice
from workbench.gui.views.widgets import button, column, holder, row, splitter
from workbench.session.listing import Listing
from workbench.session.state import Session

_FACETS_WIDTH = 165


class _FilteredGallery(SampleGallery):
    """Where the selection is all that it shows, marking every tile would say nothing."""

    def is_selected(self, place: int) -> bool:
        if self._session.browsing.selects_the_filtered:
            return place == self.current
        return super().is_selected(place)


class BrowserPane(QWidget):
    def __init__(self, session: Session, files: Files) -> None:
        super().__init__()
        self._browsing = session.browsing
        self._shown: Listing | None = None
        self.filter = FilterBar(session)
        self.gallery = _FilteredGallery(session, "Samples")
        self.table = SampleRows(session)
        self.map = MapPane(session, files.import_embeddings)
        self.why = column()  # the workspace puts the linked views here
        self.selection = SelectionBar(session, files)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(holder(column(self._gallery_tools(), (self.gallery, 1))), "Gallery")
        self.tabs.addTab(self.table, "Table")
        self.tabs.addTab(self.map, "Map")
        self.tabs.addTab(holder(self.why), "Why")
        self.go_to = QLineEdit(placeholderText="Go to #", toolTip="A sample's number or its name.")
        self.go_to.setFixedWidth(90)
        self.go_to.returnPressed.connect(self._go)
        self.tabs.setCornerWidget(self.go_to)
        self.tabs.currentChanged.connect(self._show_tab)
        self.halves = splitter("Browser", Qt.Orientation.Horizontal, self._facet_area(), self.tabs)
        self.halves.setStretchFactor(1, 1)
        self.setLayout(column(self.filter, (self.halves, 1), self.selection, margin=4))
        self._browsing.changed.connect(self._show)

    def _gallery_tools(self) -> QWidget:
        self.sort = Choice("The column to sort by.")
        self.sort.textActivated.connect(lambda name: self._browsing.wish(sort=name))
        self.descending = button("Reverse", "Sort from the greatest down.", self._reverse, True)
        return holder(row(QLabel("Sort by"), (self.sort, 1), self.descending, None, margin=2))

    def _facet_area(self) -> QScrollArea:
        self.facets = FacetView()
        area = QScrollArea(widgetResizable=True, minimumWidth=110)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(self.facets)

        def reveal(point: QPoint) -> None:
            area.ensureVisible(point.x(), point.y())

        self.facets.moved.connect(reveal)
        self.facets.value_chosen.connect(self._toggle_value)
        self.facets.range_chosen.connect(self._toggle_range)
        self.facets.cleared.connect(self._clear_column)
        return area

    def _show_tab(self, place: int) -> None:
        self.table.reveal_the_focus()
        if facets := self.halves.widget(0):
            facets.setVisible(self.tabs.tabText(place) != "Why")  # the linked views need the room

    def reset_layout(self, wide: int) -> None:
        self.halves.setSizes([_FACETS_WIDTH, wide - _FACETS_WIDTH])

    def _toggle_value(self, bins: Values, place: int) -> None:
        self._browsing.set_filter(self._browsing.filter.with_value_toggled(bins, place))

    def _toggle_range(self, bins: Ranges, first: int, last: int) -> None:
        self._browsing.set_filter(self._browsing.filter.with_range_toggled(bins, first, last))

    def _clear_column(self, name: str) -> None:
        if name in self._browsing.filter.picks:
            self._browsing.set_filter(self._browsing.filter.without_pick(name))

    def _reverse(self) -> None:
        self._browsing.wish(descending=self.descending.isChecked())

    def _go(self) -> None:
        if self.go_to.text().strip():
            self._browsing.go_to(self.go_to.text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self._browsing.select_all()
        else:
            event.ignore()

    def _show(self) -> None:
        listing = self._browsing.listing
        before = self._shown
        if listing is before and listing is not None:
            return
        self._shown = listing
        self.table.show_listing(listing)
        if listing is None:
            self.facets.show_counts((), {})
            self.gallery.show_samples(NO_IDS, empty_text="Measuring the samples…")
            return
        wishes = listing.wishes
        self.facets.show_counts(listing.counts, wishes.filter.picks)
        self.sort.offer(dict.fromkeys([*listing.contents.columns, wishes.sort]), wishes.sort)
        self.descending.setChecked(wishes.descending)
        empty_text = "No samples" if wishes.filter.is_empty else "The filter keeps no sample"
        self.gallery.show_samples(
            listing.ids, lambda place: self._caption(listing, place), empty_text
        )
        if before is None or not listing.shows_the_same_as(before):
            self.gallery.verticalScrollBar().setValue(0)
        if listing.widens(before):
            self.gallery.reveal()

    def _caption(self, listing: Listing, place: int) -> tuple[str, str]:
        frame = listing.contents.table.frame
        position = int(listing.rows[place])
        label = frame["label"][position] or "?"
        is_right = frame["correct"][position]
        if is_right is None or is_right:
            return self.gallery.short(label), "right" if is_right else "muted"
        return self.gallery.change(label, frame["predicted"][position]), "wrong"
