"""The Align workspace's tabs for the search, the average and the clusters."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QLabel, QSpinBox, QWidget

from workbench.core.evidence import Table
from workbench.core.pairs import SIDES
from workbench.figures.actions import Cursor
from workbench.figures.aligning.search import match_table
from workbench.figures.model import FigurePage
from workbench.gui.views.form import Choice
from workbench.gui.views.page import PageView
from workbench.gui.views.table import TableView
from workbench.gui.views.widgets import button, column, plain_label, row, say
from workbench.session.series_sets import Watched
from workbench.session.state import Session

_METHODS = {"Hierarchical": "hierarchical", "k-means": "kmeans"}
_MATCHES_IN_SIGHT = 4


class _WatchedPane(QWidget):
    def __init__(self, watched: Watched[Any]) -> None:
        super().__init__()
        self._watched = watched
        self.view = PageView()
        self.caption = plain_label(wrap=True)
        self.waiting = plain_label(wrap=True, muted=True, scale=1.2)
        self.waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)

    def _lay_out(self, tools: QBoxLayout, *below: QWidget) -> None:
        views = ((self.view, 1), (self.waiting, 1))
        self.setLayout(column(tools, self.caption, *views, *below, margin=4))
        self._watched.changed.connect(self._show)
        self._show()

    def _count_box(self, value: int, most: int) -> QSpinBox:
        box = QSpinBox(minimum=1, maximum=most, value=value, keyboardTracking=False)
        box.valueChanged.connect(lambda count: self._watched.choose(count=count))
        return box

    def showEvent(self, _event: QShowEvent) -> None:
        self._watched.watch(True)

    def hideEvent(self, _event: QHideEvent) -> None:
        self._watched.watch(False)

    def for_export(self) -> FigurePage:
        return self._watched.shown.page if self._watched.shown else FigurePage("", [])

    def _show(self) -> None:
        shown = self._watched.shown
        self.view.setVisible(shown is not None)
        self.waiting.setVisible(shown is None)
        self.waiting.setText(self._watched.problem or f"{self._watched.kind.title}…")
        say(self.caption, shown.page.caption if shown else "")
        if shown:
            self.view.show_page(shown.page, Cursor())


class SearchPane(_WatchedPane):
    def __init__(self, session: Session) -> None:
        super().__init__(session.searching)
        self._searching = session.searching
        self.count = self._count_box(self._searching.count, 100)
        self.side = Choice("The signal to search.", SIDES)
        self.side.setCurrentIndex(self._searching.side)
        self.side.activated.connect(lambda side: self._searching.choose(side=side, span=(0, 1)))
        self.matches = TableView()
        self.matches.chosen.connect(self._searching.open_match)
        self.view.acted.connect(self._searching.perform)
        hint = plain_label("Click a match to align with it.", muted=True)
        tools = row(QLabel("Find"), self.count, QLabel("matches in"), self.side, (hint, 1))
        self._lay_out(tools, self.matches)

    def _show(self) -> None:
        super()._show()
        shown = self._searching.shown
        self.matches.show_table(match_table(shown.found) if shown else Table((), ()))
        self.matches.fit_the_rows(_MATCHES_IN_SIGHT)
        self.matches.setVisible(shown is not None)


class AveragePane(_WatchedPane):
    def __init__(self, session: Session) -> None:
        super().__init__(session.averaging)
        self._averaging = session.averaging
        self._bench = session.bench
        self.label = Choice("The class to average.")
        self.label.textActivated.connect(lambda label: self._averaging.choose(wanted=label))
        self.channel = Choice("The channel that is drawn.")
        self.channel.activated.connect(lambda channel: self._averaging.choose(channel=channel))
        self.uses = [
            button(
                f"Use as {name}",
                "Align with the barycentre.",
                partial(self._averaging.use_as, side),
            )
            for side, name in enumerate(SIDES)
        ]
        self._lay_out(row(QLabel("Class"), (self.label, 1), (self.channel, 1), None, *self.uses))

    def _show(self) -> None:
        super()._show()
        shown = self._averaging.shown
        self.label.offer(self._bench.dataset.examples, self._averaging.label)
        for use in self.uses:
            use.setEnabled(shown is not None)
        if shown:
            channels = shown.page.channels
            self.channel.offer(channels, min(self._averaging.channel, len(channels) - 1))
        self.channel.setVisible(self.channel.count() > 1)


class ClusterPane(_WatchedPane):
    def __init__(self, session: Session) -> None:
        super().__init__(session.grouping)
        self._grouping = session.grouping
        self.method = Choice("Average linkage, or k-means round barycentres.", _METHODS)
        self.method.setMinimumContentsLength(12)
        self.method.textActivated.connect(lambda name: self._grouping.choose(method=_METHODS[name]))
        self.count = self._count_box(self._grouping.count, 100)
        self.add = button("Add as a column", "For the Data workspace and for exports.", self._add)
        self.added = plain_label(muted=True)
        self.view.acted.connect(self._grouping.perform)
        self._lay_out(row(self.method, QLabel("Clusters"), self.count, self.add, (self.added, 1)))

    def _add(self) -> None:
        name = self._grouping.add_the_column()
        self.added.setText(f"It is the column {name}.")
        self.add.setEnabled(False)

    def _show(self) -> None:
        super()._show()
        self.add.setEnabled(self._grouping.shown is not None)
        self.added.setText("Of the selected samples." if self._grouping.chosen_ids else "")
