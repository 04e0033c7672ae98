"""The dialog that shows how a source would be read, beside its samples and classes."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QWidget,
)

from workbench.core.dataset import Dataset
from workbench.core.evidence import Table
from workbench.core.layout import Layout
from workbench.gui.dialogs import Button
from workbench.gui.files import Files
from workbench.gui.importing.doubts import Doubts
from workbench.gui.importing.form import LayoutForm
from workbench.gui.importing.roles import ColumnHeads, PathPieces
from workbench.gui.theme import Theme
from workbench.gui.views.gallery import Gallery, Tile
from workbench.gui.views.table import TableView
from workbench.gui.views.widgets import button, column, holder, plain_label, row
from workbench.kinds import kind_named
from workbench.session.previewing import Preview
from workbench.session.state import Session

_SIZE = (1060, 640)
_FORM_WIDTH = 440
_MOST_NOTES = 200


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, source: Path, layout: Layout) -> None:
        super().__init__(parent, windowTitle=f"Open {source.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = session
        self.preview = Preview(session.jobs, source, layout)
        self.doubts = Doubts(self.preview)
        self.path = PathPieces(self.preview)
        self.heads = ColumnHeads(self.preview)
        self.form = LayoutForm(self.preview, Files(self, session).ask_for_one)
        self.gallery = Gallery("Some of the samples", side=48)
        self.counts = TableView()
        self.text = QPlainTextEdit(
            readOnly=True, accessibleName="How it is read", tabChangesFocus=True
        )
        self.options = QLineEdit(readOnly=True, placeholderText="none", accessibleName="Options")
        self.copy = button("Copy", "Copy these options for the command line.", self._copy)
        self.buttons = QDialogButtonBox(Button.Open | Button.Cancel)
        self._path_hint = plain_label("Click a part of this path to say what it means.", muted=True)
        self._heads_hint = plain_label("Click a column's head to say what it means.", muted=True)
        self._arrange()
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(self._finish)
        self.preview.changed.connect(self._refresh)
        self.preview.look()
        self.open()

    def _arrange(self) -> None:
        controls = column(self.doubts, self._path_hint, self.path, self._heads_hint, self.heads)
        controls.addSpacing(6)
        controls.addWidget(self.form)
        controls.addStretch(1)
        left = QScrollArea(widgetResizable=True, frameShape=QScrollArea.Shape.NoFrame)
        left.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        left.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        left.setWidget(holder(controls))
        left.setFixedWidth(_FORM_WIDTH)
        self.text.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 12)
        right = column(self.text, (row((self.gallery, 3), (self.counts, 2)), 1))
        bottom = row(QLabel("As options"), (self.options, 1), self.copy, self.buttons)
        middle = row(left, (right, 1))
        middle.setSpacing(12)
        self.setLayout(column((middle, 1), bottom, margin=10))
        self.resize(*_SIZE)

    def _refresh(self) -> None:
        preview = self.preview
        outlook = preview.outlook
        self.buttons.button(Button.Open).setEnabled(outlook.survey is not None and not preview.busy)
        if preview.busy:
            self._say("Reading…")
            if preview.last_survey or outlook.problem:
                return
        elif outlook.survey is None:
            self._say(outlook.problem.removeprefix(f"{preview.source}: "), "wrong")
        else:
            skipped = (
                [note for note in outlook.examples.notes if note.startswith("Skipped")]
                if outlook.examples
                else []
            )
            notes = list(dict.fromkeys([*outlook.survey.contents.notes, *skipped]))[:_MOST_NOTES]
            self._say("\n".join([outlook.summary, *notes]))
        for part in (self.doubts, self.path, self.heads, self.form):
            part.refresh()
        self.path.setVisible(bool(preview.pieces))
        self._path_hint.setVisible(bool(preview.pieces))
        self.heads.setVisible(bool(self.heads.names))
        self._heads_hint.setVisible(bool(self.heads.names))
        self.options.setText(preview.layout.options)
        self.options.setCursorPosition(0)
        self._show_examples(outlook.examples)
        counts = outlook.survey.class_counts if outlook.survey else {}
        self.counts.show_table(Table(("Class", "Samples"), tuple(counts.items())))
        self.counts.stretch_first_column()
        self.counts.setVisible(bool(counts))

    def _say(self, text: str, colour: str = "text") -> None:
        self.text.setStyleSheet(
            f"QPlainTextEdit {{ color: {Theme.current().colour(colour).name()} }}"
        )
        self.text.setPlainText(text[:1].upper() + text[1:])

    def _show_examples(self, examples: Dataset | None) -> None:
        if examples is None:
            self.gallery.show_tiles(0, None, "No samples to show")
            return
        kind = kind_named(examples.kind)

        def tile(place: int) -> Tile:
            label = examples.label(place)
            tip = ", ".join(filter(None, [label, examples.names[place]]))
            return Tile(kind.thumbnail(examples.store[place]), label or "?", tip=tip)

        self.gallery.show_tiles(len(examples), tile)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.options.text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a field that was edited shows its effect, and does not yet open the set."""
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (is_enter and self.preview.busy):
            super().keyPressEvent(event)

    def _finish(self, result: int) -> None:
        self.preview.close()
        survey = self.preview.outlook.survey
        if result == QDialog.DialogCode.Accepted and survey:
            self._session.opener.open_surveyed(survey)
