from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QSplitter, QTabWidget, QWidget

from workbench.core.evidence import Table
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
)
from workbench.gui.panes.samples import SampleGallery
from workbench.gui.views.figure import FigureView
from workbench.gui.views.form import Choice, Form
from workbench.gui.views.table import TableView
from workbench.gui.views.widgets import button, column, holder, plain_label, row, say
from workbench.session.bench import OPENING_LIMIT
from workbench.session.evaluation import ORDERS
from workbench.session.state import Session

_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
}


class EvaluationPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._bench, self._evaluation = session.bench, session.evaluation
        self._drawn: tuple[object, ...] = ()
        self.headline, self.detail = plain_label("–", scale=1.4), plain_label(wrap=True, muted=True)
        self.run = button("Run", "Evaluate this pipeline on the data set.", self._run_or_cancel)
        self.scope = Choice(
            "How many samples to test.", [f"Up to {OPENING_LIMIT:,}", "All samples"]
        )
        self.scope.activated.connect(self._change_scope)
        self.shares = QCheckBox(
            "Row %", toolTip="Show each cell as a percentage of its true class."
        )
        self.shares.toggled.connect(self._show)
        self.matrix, self.classes = FigureView(), TableView()
        self.matrix.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.matrix.acted.connect(session.perform)
        self.protocol, self.notes = Form(hidden=["limit"]), plain_label(wrap=True, muted=True)
        self.protocol.edited.connect(
            lambda name, value: self._bench.change_protocol(**{name: value})
        )
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.matrix, "Confusion")
        self.tabs.addTab(self.classes, "Classes")
        self.rejection, self.gate = FigureView(), TableView()
        self.tabs.addTab(self.rejection, "Reject")
        self.tabs.addTab(self.gate, "Gate")
        self.tabs.setTabVisible(self.tabs.indexOf(self.gate), False)
        self.tabs.addTab(holder(column(self.protocol, self.notes, None, margin=6)), "Split")
        self.gallery, self.opened = (
            SampleGallery(session, "Samples of the cell"),
            plain_label(scale=1),
        )
        self.all_errors = button(
            "All errors", "Show the errors of every cell.", lambda: self._evaluation.open_cell(None)
        )
        self.next_error = button(
            "Next error", "Explain the next error (N).", self._evaluation.step_error
        )
        self.order = Choice(
            "The order of the samples; the margin is the lead over the runner-up.", ORDERS
        )
        self.order.textActivated.connect(self._evaluation.set_order)
        self.culprits, self.groups = (
            SampleGallery(session, "Culprits"),
            SampleGallery(session, "Groups"),
        )
        self.lists = QTabWidget(documentMode=True)
        samples = column(
            row((self.opened, 1), self.all_errors),
            (self.gallery, 1),
            row((self.order, 1), self.next_error),
        )
        for title, widget, tip in (
            (
                "Samples",
                holder(samples),
                "The errors, or the samples of the selected cell, as true→read.",
            ),
            ("Culprits", self.culprits, "The references that were nearest in the most errors."),
            (
                "Groups",
                self.groups,
                "What was kept in one fold; or test samples beside their near-copies.",
            ),
        ):
            self.lists.setTabToolTip(self.lists.addTab(widget, title), tip)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.tabs)
        splitter.addWidget(self.lists)
        splitter.setSizes([540, 460])
        top = row((self.scope, 1), self.run, self.shares)
        self.setLayout(column(top, self.headline, self.detail, (splitter, 1), margin=4))
        session.evaluation.changed.connect(self._show)

    def _run_or_cancel(self) -> None:
        self._evaluation.cancel() if self._evaluation.running else self._evaluation.run()

    def _change_scope(self, place: int) -> None:
        self._bench.change_protocol(limit=None if place else OPENING_LIMIT)
        self._evaluation.run()

    def _show(self) -> None:
        evaluation, result = self._evaluation, self._evaluation.result
        self.run.setText("Cancel" if evaluation.running else "Run")
        self.scope.setCurrentIndex(self._bench.protocol.limit is None)
        self.protocol.show_values(self._bench.protocol)
        self.headline.setText(headline(result) if result else "–")
        self.headline.setEnabled(not evaluation.stale)
        self.detail.setText(self._status())
        drawn = (result, evaluation.cell, self.shares.isChecked(), evaluation.order)
        if drawn == self._drawn:
            return
        self._drawn = drawn
        for view in (self.matrix, self.rejection):
            view.viewport().setVisible(result is not None)
        if result is None:
            self.classes.show_table(Table((), ()))
            self.opened.clear()
            for gallery in (self.gallery, self.culprits, self.groups):
                gallery.show_samples(gallery.indices[:0])
            return
        self.matrix.show_figure(confusion_figure(result, self.shares.isChecked(), evaluation.cell))
        self.classes.show_table(class_table(result))
        self.tabs.setTabVisible(self.tabs.indexOf(self.gate), result.gate_table is not None)
        self.gate.show_table(result.gate_table or Table((), ()))
        failures = [f"#{index}: {why}" for index, why in list(result.failures.items())[:5]]
        say(self.notes, "\n".join([*result.notes[:8], *failures]))
        self._show_samples(result)
        self.rejection.show_figure(rejection_figure(result))
        references, counts = result.troublemakers()
        self.culprits.show_samples(
            references, lambda k: (f"×{counts[k]}", "wrong"), "No single reference caused an error"
        )
        self.groups.show_groups(result.group_lists, "No groups or copies were found")

    def _status(self) -> str:
        evaluation, result = self._evaluation, self._evaluation.result
        if result is None:
            return evaluation.problem or (
                "Evaluating…" if evaluation.running else "Press Run to evaluate."
            )
        if evaluation.stale and not evaluation.running:
            return "Stale: the settings have changed since. Press Run."
        state = (
            ""
            if evaluation.finished
            else " so far"
            if evaluation.running
            else " before it was cancelled"
        )
        unread = f", {len(result.failures):,} unread" if result.failures else ""
        tally = f"{len(result.errors):,} errors in {result.count:,}{state}{unread}"
        gate = (
            "; the gate caused {} and prevented {}".format(*result.gate_effect)
            if result.gate_table
            else ""
        )
        if result.spec is None:
            return (
                f"{tally} by an imported model. The other views show the workbench's own pipeline."
            )
        caveat = ""
        if result.random_accuracy is not None:
            caveat = f". A random split would claim {percent(result.random_accuracy, 2)}"
        elif result.group_lists:
            caveat = f". Near-copies of references: {len(result.group_lists):,}, under Groups"
        return f"{tally}; {result.split} split; 95 % interval{gate}{caveat}"

    def _show_samples(self, result: Result) -> None:
        readings, cell, names = (
            self._evaluation.opened,
            self._evaluation.cell,
            [*result.labels, UNREAD_NAME],
        )

        def caption(place: int) -> tuple[str, str]:
            truth, predicted = readings["truth"][place], readings["predicted"][place]
            return (
                (names[truth], "right")
                if truth == predicted
                else (f"{names[truth]}→{names[predicted]}", "wrong")
            )

        self.opened.setText(cell_title(result, cell) if cell else f"Errors ({len(readings):,})")
        self.all_errors.setVisible(cell is not None)
        self.gallery.show_samples(
            readings["index"], caption, "No samples in this cell" if cell else "No errors"
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        result, cell = self._evaluation.result, self._evaluation.cell
        if result and self.matrix.hasFocus() and event.key() in _ARROWS:
            down, across = _ARROWS[event.key()]
            size = len(result.labels)
            moved = (
                SelectCell((cell.truth + down) % size, (cell.predicted + across) % size)
                if cell
                else SelectCell(0, 0)
            )
            self._evaluation.open_cell(moved)
        else:
            event.ignore()
