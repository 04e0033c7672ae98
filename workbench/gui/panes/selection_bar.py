"""What can be done with all the selected samples at once."""

from collections.abc import Callable, Collection
from functools import partial

import numpy as np
from PySide6.QtWidgets import QLabel, QMenu, QToolButton, QWidget

from workbench.gui.files import DATASET_FORMATS, Files
from workbench.gui.views.widgets import LabelField, button, row
from workbench.session.state import Session


class SelectionBar(QWidget):
    def __init__(self, session: Session, files: Files) -> None:
        super().__init__()
        self._session = session
        self._files = files
        labelling = session.labelling
        self.count = QLabel()
        self.all = button("All", "Select all that the filter keeps.", session.browsing.select_all)
        self.text = LabelField(placeholderText="A tag, label or note", minimumWidth=60)
        self.tag = button("Tag", "Give them this tag; if all have it, take it off.", self._tag)
        self.relabel = button("Relabel", "Give them this label.", self._relabel)
        self.note = button("Note", "Give them this note. An empty one clears theirs.", self._note)
        self.exclude = button(
            "Exclude",
            "Leave them out, or take them back in (Del).",
            lambda: labelling.toggle_excluded(session.selection.ids),
        )
        self.export = QToolButton(
            text="Export ", toolTip="The selection, or else all that is shown."
        )
        self.export.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu = QMenu(self)
        menu.addAction("As rows of the table…", lambda: files.export_rows(self._scope, {}))
        for title, filters in DATASET_FORMATS.items():
            menu.addAction(f"As a data set: {title}…", partial(self._export, filters))
        self.export.setMenu(menu)
        self._edits = (self.tag, self.relabel, self.note, self.exclude)
        self.setLayout(row(self.count, self.all, (self.text, 1), *self._edits, self.export))
        session.selection.selected.connect(self._show)
        self._show()

    @property
    def _scope(self) -> np.ndarray:
        listing = self._session.browsing.listing
        return listing.contents.table.ids[listing.scope] if listing else np.empty(0, np.int64)

    def _export(self, filters: str) -> None:
        self._files.export_dataset(filters, self._scope)

    def _show(self) -> None:
        count = len(self._session.selection.ids)
        self.count.setText(f"{count:,} selected")
        for tool in self._edits:
            tool.setEnabled(count > 0)

    def _with_text(self, what: str, edit: Callable[[Collection[int], str], object]) -> None:
        if text := self.text.text().strip():
            edit(self._session.selection.ids, text)
        else:
            self._session.failed(f"Type the {what} into the field beside the button first.")
            self.text.setFocus()

    def _tag(self) -> None:
        self._with_text("tag", self._session.labelling.toggle_tag)

    def _relabel(self) -> None:
        self._with_text("label", self._session.labelling.relabel_all)

    def _note(self) -> None:
        self._session.labelling.annotate(self._session.selection.ids, self.text.text().strip())
