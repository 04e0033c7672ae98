"""The filter as a condition, and the filters that were saved."""

from functools import partial

from PySide6.QtWidgets import QLabel, QMenu, QToolButton, QWidget

from workbench.core.parameters import Parameters, parameter
from workbench.core.wording import listed
from workbench.engine.samples.filters import Filter
from workbench.gui.dialogs import FormDialog
from workbench.gui.views.widgets import LabelField, button, column, plain_label, row, say, tooltip
from workbench.session.state import Session


class _Naming(Parameters):
    name: str = parameter("", "What to call this filter.")


class FilterBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._browsing = session.browsing
        self._shown = ""
        self.condition = LabelField(placeholderText="label = '7' AND slant > 0.3, then Enter")
        self.condition.setAccessibleName("Condition")
        self.condition.returnPressed.connect(self._apply)
        self.lasso = button("Lasso ×", "Drop the map's lasso.", partial(self._browsing.lasso, None))
        self.clear = button("Clear", "Show all samples.", self._clear)
        self.saved = QToolButton(text="Saved ", toolTip="Save this filter, or use a saved one.")
        self.saved.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.saved.setMenu(self.menu)
        self.problem = plain_label(wrap=True)
        self.problem.setStyleSheet("background: #ffe2cf; color: #5c1d00; padding: 3px")
        tools = row(QLabel("Filter"), (self.condition, 1), self.lasso, self.clear, self.saved)
        self.setLayout(column(tools, self.problem))
        self._browsing.changed.connect(self._show)
        self._show()

    def _apply(self) -> None:
        self._browsing.type_condition(self.condition.text())

    def _clear(self) -> None:
        self.condition.clear()
        self._browsing.set_filter(Filter())

    def _show(self) -> None:
        """What is being typed stays, unless the filter itself has changed."""
        wanted = self._browsing.filter
        if wanted.condition != self._shown:
            self._shown = wanted.condition
            self.condition.setText(wanted.condition)
            self.condition.setCursorPosition(0)
        self.lasso.setVisible(wanted.lasso is not None)
        self.clear.setEnabled(not wanted.is_empty)
        say(self.problem, self._browsing.problem)
        if contents := self._browsing.contents:
            tip = f"An SQL condition on these columns: {listed(contents.columns, 60)}."
            self.condition.setToolTip(tooltip(tip))

    def _fill_menu(self) -> None:
        self.menu.clear()
        filters = self._session.bench.document.filters
        for name, condition in filters.items():
            use = partial(self._browsing.set_filter, Filter(condition))
            self.menu.addAction(name.replace("&", "&&"), use)
        self.menu.addSeparator()
        save = self.menu.addAction("Save this filter…", self._ask_for_a_name)
        save.setEnabled(not (self._browsing.filter.is_empty or self._browsing.problem))
        for name, condition in filters.items():
            if condition == self._browsing.filter.condition:
                forget = partial(self._browsing.forget_filter, name)
                self.menu.addAction(f"Forget {name}".replace("&", "&&"), forget)

    def _ask_for_a_name(self) -> None:
        condition = self._browsing.filter.condition
        if self._browsing.filter.lasso is not None:
            self._session.failed("A lasso is no condition. Tag its samples, and filter by the tag.")
            return

        def save(naming: _Naming) -> None:
            self._browsing.save_filter(naming.name.strip() or condition)

        FormDialog(self, "Save the filter", _Naming(), save, text=condition)
