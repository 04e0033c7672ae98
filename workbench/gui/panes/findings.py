"""The side of the Data workspace: how the run on screen read the samples in scope."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QLabel, QListWidget, QTabWidget, QWidget

from workbench.core.evidence import Table
from workbench.core.wording import counted
from workbench.engine.pipelines.own_models import NETWORK
from workbench.figures.actions import SelectCell
from workbench.figures.confusion import MANY_CLASSES, accuracy_text, confusion_figure
from workbench.figures.model import FigurePage, Share
from workbench.gui.panes.samples import class_pictures
from workbench.gui.views.figure import FigureView
from workbench.gui.views.form import Choice
from workbench.gui.views.matrix_keys import cell_after
from workbench.gui.views.table import TableView
from workbench.gui.views.widgets import button, column, holder, plain_label, row, say
from workbench.session.listing import MATRIX, PAIRS, PARTS, Listing, Summary, cell_condition
from workbench.session.state import Session

_NO_RUN = "Press Test all, or choose Data → Import predictions or Use an ONNX model."
_NO_SEARCH = "Slices are searched for in a finished run."
_ABOUT_SLICES = (
    "Kinds of sample that the whole run reads much worse than the rest, beyond what a search "
    "finds by chance. Click one to see it."
)


class SlicesPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._slicing = session.slicing
        self.list = QListWidget(accessibleName="Slices", wordWrap=True, alternatingRowColors=True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.setSpacing(3)
        self.caption = plain_label(wrap=True, muted=True)
        layout = column(self.caption, (self.list, 1), margin=4)
        layout.addStretch()
        self.setLayout(layout)
        self.list.currentRowChanged.connect(self._open)
        self.list.clicked.connect(lambda index: self._open(index.row()))
        self._slicing.changed.connect(self._show)

    def showEvent(self, _event: QShowEvent) -> None:
        self._slicing.watch(True)

    def hideEvent(self, _event: QHideEvent) -> None:
        self._slicing.watch(False)

    def _open(self, place: int) -> None:
        if place >= 0:
            self._slicing.open(place)

    def _show(self) -> None:
        slices = self._slicing.slices
        texts = [f"{one.text}\n{one.count:,} tested samples" for one in slices or ()]
        if texts != [self.list.item(place).text() for place in range(self.list.count())]:
            self.list.blockSignals(True)
            self.list.clear()
            self.list.addItems(texts)
            self.list.blockSignals(False)
        self.list.setVisible(bool(slices))
        if slices is None:
            self.caption.setText("Searching…" if self._slicing.is_searching else _NO_SEARCH)
        else:
            self.caption.setText(_ABOUT_SLICES if slices else "No slice is worse beyond chance.")

    def for_export(self) -> FigurePage:
        rows = tuple(
            (one.words, one.where, one.count, Share(one.accuracy), Share(one.rest_accuracy))
            for one in self._slicing.slices or ()
        )
        heads = ("Slice", "Where", "Tested", "Accuracy", "Of the rest")
        return FigurePage("Slices", [[Table(heads, rows)]] if rows else [])


class FindingsPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._browsing = session.browsing
        self._cell: SelectCell | None = None
        self._drawn: Summary | None = None
        self.runs = Choice("The run whose answers are shown.")
        self.runs.activated.connect(self._open_run)
        self.run = button("Test all", "Evaluate the pipeline on every test sample.", self._run)
        self.headline = plain_label(scale=1.4)
        self.detail = plain_label(wrap=True, muted=True)
        self.detail.setMinimumHeight(2 * self.fontMetrics().lineSpacing())  # so the tabs stay put
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.remark = plain_label(wrap=True)
        self.tabs = QTabWidget(documentMode=True)
        self._make_views()
        self.slices = SlicesPane(session)
        for title, widget, tip in (
            ("Pairs", self.pairs, "The classes that are confused most."),
            ("Slices", self.slices, "The kinds of sample that are read much worse."),
            ("By", self._parts_page, "The accuracy for each class, or for each value of a column."),
            ("Matrix", self._matrix_page, "The confusion matrix of the samples in scope."),
        ):
            self.tabs.setTabToolTip(self.tabs.addTab(widget, title), tip)
        top = row((self.runs, 1), self.run)
        self.setLayout(
            column(top, self.headline, self.detail, self.remark, (self.tabs, 1), margin=4)
        )
        self.tabs.currentChanged.connect(lambda _: self._draw())
        self._browsing.changed.connect(self._show)
        session.evaluation.changed.connect(self._show_remark)
        self._show()
        self._show_remark()

    def _make_views(self) -> None:
        self.pairs = TableView(sortable=True)
        self.pairs.chosen.connect(self._open_pair)
        self.parts = TableView(sortable=True)
        self.parts.chosen.connect(self._open_part)
        self.by = Choice("The column whose values are compared. The most surely bad come first.")
        self.by.textActivated.connect(lambda name: self._browsing.wish(by=name))
        choice = row(QLabel("Accuracy by"), (self.by, 1), margin=2)
        self._parts_page = holder(column(choice, (self.parts, 1)))
        self.matrix = FigureView()
        self.matrix.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.matrix.acted.connect(self._open_cell)
        self.blocks = QCheckBox("Keep confusable classes together", checked=True)
        self.blocks.clicked.connect(lambda wanted: self._browsing.wish(in_blocks=wanted))
        self._matrix_page = holder(column(self.blocks, (self.matrix, 1), margin=2))

    @property
    def _summary(self) -> Summary | None:
        return self._browsing.listing.summary if self._browsing.listing else None

    def _run(self) -> None:
        self._session.bench.change_protocol(limit=None)
        self._session.evaluation.run()

    def _open_run(self, place: int) -> None:
        self._session.evaluation.show_run(self._session.bench.document.runs[place])

    def _open_pair(self, row: int) -> None:
        if self._summary:
            self._browsing.drill(PAIRS, self._summary.pairs.condition(row))

    def _open_part(self, row: int) -> None:
        if self._summary:
            self._browsing.drill(PARTS, self._summary.parts.condition(row))

    def _open_cell(self, cell: SelectCell) -> None:
        if self._summary:
            self._cell = cell
            self._browsing.drill(MATRIX, cell_condition(self._summary.of_the_matrix, cell))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        summary = self._summary
        cell = cell_after(event.key(), self._cell, summary.classes) if summary else None
        if cell and self.matrix.hasFocus():
            self._open_cell(cell)
        else:
            event.ignore()

    def _show(self) -> None:
        _, shown, runs, *_ = self._browsing.sources
        titles = [f"{run.title}: {accuracy_text(run.result)}" for run in runs]
        self.runs.offer(titles or ["No run yet"], runs.index(shown) if shown in runs else 0)
        self.runs.setEnabled(bool(runs))
        listing = self._browsing.listing
        summary = self._summary
        say(self.headline, summary.headline if summary else "")
        self.detail.setText(_scope_text(listing) if listing else "")
        self._parts_page.setEnabled(summary is not None)
        self._draw()

    def _show_remark(self) -> None:
        """Why the last run failed; or how a model of the user's was fed."""
        evaluation = self._session.evaluation
        result = evaluation.result if evaluation.finished else None
        is_own_model = result and result.spec and result.spec.classifier["plugin"] == NETWORK
        feeding = result.notes[-1] if result and is_own_model and result.notes else ""
        say(self.remark, f"The run failed: {evaluation.problem}" if evaluation.problem else feeding)

    def _draw(self) -> None:
        """Only the tab that is in sight."""
        listing = self._browsing.listing
        summary = self._summary
        current = self.tabs.currentWidget()
        self.matrix.setVisible(summary is not None and len(summary.classes) > 0)
        if listing is None or summary is None:
            for view in (self.pairs, self.parts):
                view.show_table(Table((), ()))
            return
        drill = listing.wishes.filter.drill
        opened = drill.view if drill else ""
        pictures = class_pictures(listing.contents.sources.dataset)
        if current is self.pairs:
            self.pairs.show_table(summary.pairs.table, pictures.in_columns(0, 1), opened == PAIRS)
        elif current is self._parts_page:
            self.by.offer(dict.fromkeys([*listing.contents.groupings, summary.by]), summary.by)
            columns = {"label": (0, 4), "predicted": (0,)}.get(summary.by, ())
            self.parts.show_table(
                summary.parts.table, pictures.in_columns(*columns), opened == PARTS
            )
        elif current is self._matrix_page and len(summary.classes):
            result = summary.of_the_matrix
            if opened != MATRIX or (
                self._cell and max(self._cell.truth, self._cell.predicted - 1) >= len(result.labels)
            ):
                self._cell = None
            self.blocks.setVisible(len(result.labels) > MANY_CLASSES)
            self.blocks.setChecked(listing.wishes.in_blocks)
            self.matrix.show_figure(confusion_figure(result, False, self._cell, summary.classes))


def _scope_text(listing: Listing) -> str:
    dataset, shown, *_ = listing.contents.sources
    samples = counted(len(listing.scope), "sample")
    scope = f"The filter keeps {samples}"
    if listing.wishes.selected:
        scope = f"{samples} selected"
    elif listing.wishes.filter.is_empty:
        scope = f"All {samples}"
    if shown is None:
        return f"{scope}. {_NO_RUN}"
    result = listing.summary.result if listing.summary else None
    if result is None or not result.count:
        return f"{scope}; this run tested none of them."
    tally = f"{counted(len(result.errors), 'error')} in {result.count:,} tested; 95 % interval."
    if shown.result.fingerprint != dataset.fingerprint:
        tally += " The set was edited after this run, whose answers are judged by today's labels."
    return f"{scope}: {tally}"
