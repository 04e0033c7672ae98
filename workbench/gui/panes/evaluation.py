"""The evaluation: its figure, its confusion matrix, and the samples behind it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QTabWidget, QWidget

from workbench.core.result import Result
from workbench.figures.actions import SelectCell
from workbench.figures.analysis import rejection_figure
from workbench.figures.confusion import (
    UNREAD_NAME,
    cell_title,
    class_table,
    confusion_figure,
    headline,
    percent,
    split_text,
)
from workbench.gui.panes.samples import NO_IDS, SampleGallery
from workbench.gui.views.figure import FigureView
from workbench.gui.views.form import Choice, Form
from workbench.gui.views.table import TableView
from workbench.gui.views.widgets import button, column, holder, plain_label, row, say, splitter
from workbench.session.bench import OPENING_PROTOCOL
from workbench.session.evaluation import ORDERS
from workbench.session.state import Session

_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
}


def _scope_text(limit: int | None) -> str:
    return "All samples" if limit is None else f"Up to {limit:,}"


def _offer_tab(tabs: QTabWidget, widget: QWidget, has_content: bool) -> None:
    tabs.setTabVisible(tabs.indexOf(widget), has_content)


class EvaluationPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._bench = session.bench
        self._evaluation = session.evaluation
        self._drawn: tuple[object, ...] = ()
        self.headline = plain_label(scale=1.4)
        self.detail = plain_label(wrap=True, muted=True)
        self.settings = plain_label(wrap=True)
        self.run = button("Run", "Evaluate this pipeline on the data set.", self._run_or_cancel)
        self.scope = Choice("How many samples to test.")
        self.scope.activated.connect(self._change_scope)
        self.shares = QCheckBox(
            "Row %", toolTip="Show each cell as a percentage of its true class."
        )
        self.shares.toggled.connect(self._show)
        self._make_views(session)
        self._make_lists(session)
        halves = splitter("Evaluation", Qt.Orientation.Vertical, self.tabs, self.lists)
        halves.setSizes([540, 460])
        top = row((self.scope, 1), self.run, self.shares)
        texts = (self.headline, self.detail, self.settings)
        self.setLayout(column(top, *texts, (halves, 1), margin=4))
        session.evaluation.changed.connect(self._show)
        self._show()

    def _make_views(self, session: Session) -> None:
        self.matrix = FigureView()
        self.matrix.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.matrix.acted.connect(session.perform)
        self.classes = TableView()
        self.rejection = FigureView()
        self.gate = TableView()
        self.protocol = Form(hidden=["limit"])
        self.protocol.edited.connect(self._change_protocol)
        self.notes = plain_label(wrap=True, muted=True)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.matrix, "Confusion")
        self.tabs.addTab(self.classes, "Classes")
        self.tabs.addTab(self.rejection, "Reject")
        self.tabs.addTab(self.gate, "Gate")
        self.tabs.addTab(holder(column(self.protocol, self.notes, None, margin=6)), "Split")

    def _make_lists(self, session: Session) -> None:
        evaluation = session.evaluation
        self.gallery = SampleGallery(session, "Samples of the cell")
        self.culprits = SampleGallery(session, "Culprits")
        self.groups = SampleGallery(session, "Groups")
        self.opened = plain_label(scale=1)
        self.all_errors = button(
            "All errors", "Show the errors of every cell.", lambda: evaluation.open_cell(None)
        )
        self.next_error = button("Next error", "Explain the next error (N).", evaluation.step_error)
        self.order = Choice(
            "The order of the samples; the margin is the lead over the runner-up.", ORDERS
        )
        self.order.textActivated.connect(evaluation.set_order)
        heading = row((self.opened, 1), self.all_errors)
        samples = holder(column(heading, (self.gallery, 1), row((self.order, 1), self.next_error)))
        self.lists = QTabWidget(documentMode=True)
        for title, widget, tip in (
            ("Samples", samples, "The errors, or the samples of the selected cell, as true→read."),
            ("Culprits", self.culprits, "The references that were nearest in the most errors."),
            ("Groups", self.groups, "What was kept in one fold, or is on both sides of the split."),
        ):
            self.lists.setTabToolTip(self.lists.addTab(widget, title), tip)

    def _run_or_cancel(self) -> None:
        if self._evaluation.running:
            self._evaluation.cancel()
        else:
            self._evaluation.run()

    @property
    def _limits(self) -> list[int | None]:
        return list(dict.fromkeys([OPENING_PROTOCOL.limit, None, self._bench.protocol.limit]))

    def _change_scope(self, place: int) -> None:
        self._bench.change_protocol(limit=self._limits[place])
        self._evaluation.run()

    def _change_protocol(self, name: str, value: object) -> None:
        self._bench.change_protocol(**{name: value})

    def _show(self) -> None:
        evaluation = self._evaluation
        result = evaluation.result
        protocol = self._bench.protocol
        self.run.setText("Cancel" if evaluation.running else "Run")
        self.scope.offer(
            [_scope_text(limit) for limit in self._limits], _scope_text(protocol.limit)
        )
        self.protocol.show_values(protocol)
        unusual = protocol.model_dump(exclude_defaults=True, exclude={"limit"})
        changes = ", ".join(f"{name} = {value}" for name, value in unusual.items())
        say(self.settings, f"In force, under Split: {changes}" if changes else "")
        say(self.headline, headline(result) if result else "")
        self.headline.setEnabled(not evaluation.stale)
        self.detail.setText(self._status())
        drawn = (result, evaluation.cell, self.shares.isChecked(), evaluation.order)
        if drawn != self._drawn:
            self._draw(result)
            self._drawn = drawn

    def _draw(self, result: Result | None) -> None:
        first_result = result is not None and not self.tabs.isTabVisible(0)
        _offer_tab(self.tabs, self.matrix, result is not None)
        _offer_tab(self.tabs, self.classes, result is not None)
        _offer_tab(self.tabs, self.rejection, result is not None and result.has_margins)
        _offer_tab(self.tabs, self.gate, result is not None and result.gate_table is not None)
        self.lists.setVisible(result is not None)
        if first_result:
            self.tabs.setCurrentWidget(self.matrix)
        if result is None:
            say(self.notes, "")
            self.gallery.show_samples(NO_IDS)
            return
        cell = self._evaluation.cell
        self.matrix.show_figure(confusion_figure(result, self.shares.isChecked(), cell))
        self.classes.show_table(class_table(result))
        if result.has_margins:
            self.rejection.show_figure(rejection_figure(result))
        if result.gate_table:
            self.gate.show_table(result.gate_table)
        failures = [f"#{index}: {why}" for index, why in list(result.failures.items())[:5]]
        say(self.notes, "\n".join([*result.notes[:8], *failures]))
        self._show_samples(result)
        references, counts = result.troublemakers()
        self.culprits.show_samples(result.ids[references], lambda k: (f"×{counts[k]}", "wrong"))
        self.groups.show_groups(result.group_lists, result.ids)
        for gallery in (self.culprits, self.groups):
            _offer_tab(self.lists, gallery, gallery.count > 0)

    def _status(self) -> str:
        evaluation = self._evaluation
        result = evaluation.result
        if result is None:
            idle = "Evaluating…" if evaluation.running else "Press Run to evaluate."
            return evaluation.problem or idle
        if evaluation.stale and not evaluation.running:
            return "Stale: the data or the settings have changed since. Press Run."
        tally = f"{len(result.errors):,} errors in {result.count:,}"
        if not evaluation.finished:
            tally += " so far" if evaluation.running else " before it was cancelled"
        if result.failures:
            tally += f", {len(result.failures):,} unread"
        if result.spec is None:
            return (
                f"{tally} by an imported model. The other views show the workbench's own pipeline."
            )
        return f"{tally}; 95 % interval; {split_text(result)}. {_caveats(result)}".strip()

    def _show_samples(self, result: Result) -> None:
        readings = self._evaluation.opened
        cell = self._evaluation.cell
        names = [*result.labels, UNREAD_NAME]

        def caption(place: int) -> tuple[str, str]:
            truth = readings["truth"][place]
            predicted = readings["predicted"][place]
            if truth == predicted:
                return names[truth], "right"
            return f"{names[truth]}→{names[predicted]}", "wrong"

        self.opened.setText(cell_title(result, cell) if cell else f"Errors ({len(readings):,})")
        self.all_errors.setVisible(cell is not None)
        self.order.setVisible(result.has_margins)
        empty_text = "No samples in this cell" if cell else "No errors"
        self.gallery.show_samples(result.ids[readings["index"]], caption, empty_text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        result = self._evaluation.result
        cell = self._evaluation.cell
        if not (result and self.matrix.hasFocus() and event.key() in _ARROWS):
            event.ignore()
        elif cell is None:
            self._evaluation.open_cell(SelectCell(0, 0))
        else:
            down, across = _ARROWS[event.key()]
            size = len(result.labels)
            moved = SelectCell((cell.truth + down) % size, (cell.predicted + across) % size)
            self._evaluation.open_cell(moved)


def _caveats(result: Result) -> str:
    caveats = []
    if result.gate_table:
        caused, prevented = result.gate_effect
        caveats.append(f"The gate caused {caused} and prevented {prevented}.")
    if result.accuracy_range:
        caveats.append("It is a range, since the set seems to hold distorted copies.")
    if result.random_accuracy is not None:
        caveats.append(f"A random split would claim {percent(result.random_accuracy, 2)}.")
    elif result.split == "given" and result.group_lists:
        what = "Near-copies of references" if result.protocol.groups == "auto" else "On both sides"
        caveats.append(f"{what}: {len(result.group_lists):,}, under Groups.")
    elif result.split == "random" and any("own groups" in note for note in result.notes):
        caveats.append("Its pages or writers were split, so a new one may score lower.")
    return " ".join(caveats)
