"""The evaluation: its figure, its confusion matrix, and the samples behind it."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QTabWidget, QWidget

from workbench.core.result import Result
from workbench.engine.pipelines.stages import result_title
from workbench.figures.actions import Cursor
from workbench.figures.confusion import (
    MANY_CLASSES,
    cell_title,
    class_table,
    classes_in_order,
    confusion_figure,
    headline,
    percent,
    split_text,
)
from workbench.figures.model import FigurePage
from workbench.figures.scores import rejection_page, scores_page
from workbench.gui.panes.samples import NO_IDS, SampleGallery, class_pictures
from workbench.gui.views.figure import FigureView
from workbench.gui.views.form import Choice, Form
from workbench.gui.views.matrix_keys import cell_after
from workbench.gui.views.page import PageView
from workbench.gui.views.table import TableView
from workbench.gui.views.widgets import button, column, holder, plain_label, row, say, splitter
from workbench.session.bench import OPENING_PROTOCOL
from workbench.session.evaluation import ORDERS
from workbench.session.state import Session


class _ScoresView(QWidget):
    """Figures of a run's scores, or the reason why there are none."""

    def __init__(self) -> None:
        super().__init__()
        self.view = PageView()
        self.note = plain_label(wrap=True)
        layout = column((self.view, 1), self.note, margin=2)
        layout.addStretch()
        self.setLayout(layout)

    def show_page(self, page: FigurePage) -> None:
        self.view.show_page(page, Cursor())
        self.view.setVisible(bool(page.rows))
        say(self.note, page.note)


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
        self.run = button("Run", "Evaluate this pipeline on the data set.", session.evaluation.run)
        self.cancel = button("Stop", "Stop this evaluation (Esc).", session.evaluation.cancel)
        self.scope = Choice("How many samples to test.")
        self.scope.activated.connect(self._change_scope)
        self.shares = QCheckBox(
            "Row %", toolTip="Show each cell as a percentage of its true class."
        )
        self.shares.toggled.connect(self._show)
        self.blocks = QCheckBox("Blocks", toolTip="Keep confusable classes together.")
        self.blocks.toggled.connect(self._show)
        self._classes = np.empty(0, np.int64)  # of the matrix, in order
        self._make_views(session)
        self._make_lists(session)
        halves = splitter("Evaluation", Qt.Orientation.Vertical, self.tabs, self.lists)
        halves.setSizes([540, 460])
        top = row((self.scope, 1), self.cancel, self.run, self.shares, self.blocks)
        texts = (self.headline, self.detail, self.settings)
        self.setLayout(column(top, *texts, (halves, 1), margin=4))
        session.evaluation.changed.connect(self._show)
        self._show()

    def _make_views(self, session: Session) -> None:
        self.matrix = FigureView()
        self.matrix.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.matrix.acted.connect(session.perform)
        self.classes = TableView(sortable=True)
        self.rejection = _ScoresView()
        self.scores = _ScoresView()
        self.gate = TableView()
        self.protocol = Form(hidden=["limit"])
        self.protocol.edited.connect(self._change_protocol)
        self.notes = plain_label(wrap=True, muted=True)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.matrix, "Matrix")
        self.tabs.addTab(self.classes, "Classes")
        self.tabs.addTab(self.rejection, "Reject")
        self.tabs.addTab(self.scores, "Scores")
        self.tabs.addTab(self.gate, "Gate")
        self.tabs.addTab(holder(column(self.protocol, self.notes, None, margin=6)), "Split")
        self.tabs.currentChanged.connect(lambda _: self._draw_the_tab())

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
        self.order.activated.connect(lambda place: evaluation.set_order(list(ORDERS)[place]))
        heading = row((self.opened, 1), self.all_errors)
        samples = holder(column(heading, (self.gallery, 1), row((self.order, 1), self.next_error)))
        self.lists = QTabWidget(documentMode=True)
        for title, widget, tip in (
            ("Samples", samples, "The errors, or the samples of the selected cell, as true→read."),
            ("Culprits", self.culprits, "The references that were nearest in the most errors."),
            ("Groups", self.groups, "What was kept in one fold, or is on both sides of the split."),
        ):
            self.lists.setTabToolTip(self.lists.addTab(widget, title), tip)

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
        self.cancel.setVisible(evaluation.running)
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
        drawn = (
            result,
            evaluation.cell,
            self.shares.isChecked(),
            self.blocks.isChecked(),
            evaluation.order,
        )
        if drawn != self._drawn:
            self._draw(result)
            self._drawn = drawn

    def _draw(self, result: Result | None) -> None:
        first_result = result is not None and not self.tabs.isTabVisible(0)
        _offer_tab(self.tabs, self.matrix, result is not None)
        _offer_tab(self.tabs, self.classes, result is not None)
        _offer_tab(self.tabs, self.rejection, result is not None)
        _offer_tab(self.tabs, self.scores, result is not None)
        self.blocks.setVisible(result is not None and len(result.labels) > MANY_CLASSES)
        _offer_tab(self.tabs, self.gate, result is not None and result.gate_table is not None)
        self.lists.setVisible(result is not None)
        if first_result:
            self.tabs.setCurrentWidget(self.matrix)
        if result is None:
            say(self.notes, "")
            self.gallery.show_samples(NO_IDS)
            return
        cell = self._evaluation.cell
        in_blocks = self.blocks.isChecked() and len(result.labels) > MANY_CLASSES
        self._classes = classes_in_order(result, in_blocks)
        shares = self.shares.isChecked()
        self.matrix.show_figure(confusion_figure(result, shares, cell, self._classes))
        self._draw_the_tab()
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

    def _draw_the_tab(self) -> None:
        """These are drawn only once they are in sight."""
        result = self._evaluation.result
        current = self.tabs.currentWidget()
        if result is None:
            return
        if current is self.classes:
            pictures = class_pictures(self._bench.dataset).in_columns(0, 4)
            self.classes.show_table(class_table(result), pictures)
        elif current is self.rejection:
            self.rejection.show_page(rejection_page(result))
        elif current is self.scores:
            self.scores.show_page(scores_page(result))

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
            return f"{tally} by {result_title(result)}, imported; 95 % interval."
        return f"{tally}; 95 % interval; {split_text(result)}. {_caveats(result)}".strip()

    def _show_samples(self, result: Result) -> None:
        readings = self._evaluation.opened
        cell = self._evaluation.cell
        names = [*result.labels, ""]

        def caption(place: int) -> tuple[str, str]:
            truth = readings["truth"][place]
            predicted = readings["predicted"][place]
            if truth == predicted:
                return self.gallery.short(names[truth]), "right"
            return self.gallery.change(names[truth], names[predicted]), "wrong"

        self.opened.setText(cell_title(result, cell) if cell else f"Errors ({len(readings):,})")
        self.all_errors.setVisible(cell is not None)
        orders = [order.replace("margin", result.sure_by or "") for order in ORDERS]
        chosen = list(ORDERS).index(self._evaluation.order) if result.sure_by else 0
        self.order.offer(orders if result.sure_by else ["No scores to sort by"], chosen)
        self.order.setEnabled(result.sure_by is not None)
        empty_text = "No samples in this cell" if cell else "No errors"
        self.gallery.show_samples(result.ids[readings["index"]], caption, empty_text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        result = self._evaluation.result
        cell = self._evaluation.cell
        moved = cell_after(event.key(), cell, self._classes) if result else None
        if moved and self.matrix.hasFocus():
            self._evaluation.open_cell(moved)
        else:
            event.ignore()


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
