"""A layout as a form. Only the fields that apply to the source are shown."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from workbench.core.layout import NONE, Layout
from workbench.gui.views.form import Choice
from workbench.gui.views.widgets import button, holder, row, tooltip
from workbench.kinds import KINDS, SERIES, kind_named
from workbench.session.previewing import ROLES, Preview

AskForFile = Callable[[str, Callable[[Path], object]], None]

_TEXTS = {
    "samples": "Samples",
    "pattern": "Pattern",
    "labels": "Labels from",
    "columns": "More columns",
}
_AXES = {"[series, time, channel]": False, "[series, channel, time]": True}
_ENDS = ("first", "last")


class LayoutForm(QWidget):
    def __init__(self, preview: Preview, ask_for_file: AskForFile) -> None:
        super().__init__()
        self._preview = preview
        self._grid = QFormLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._rows: dict[str, QWidget] = {}
        self.texts = {name: QLineEdit() for name in _TEXTS}
        self.roles = {role: Choice() for role in ROLES}
        self.kind = Choice(items=[kind.plural for kind in KINDS.values()])
        self.axes = Choice(items=_AXES)
        self.kind.setPlaceholderText("what fits")
        self.texts["pattern"].setPlaceholderText("such as {label}/*_{group}.png (optional)")
        self.transpose = QCheckBox("Swap rows and columns")
        for name, line in self.texts.items():
            line.editingFinished.connect(partial(self._take_text, name))
            if name in ("labels", "columns"):
                line.setPlaceholderText("a table or an array (optional)")
                browse = partial(ask_for_file, "Choose a table", partial(self._take_file, name))
                self._add(
                    name, _TEXTS[name], holder(row(line, button("Choose…", "", browse))), line
                )
            else:
                self._add(name, _TEXTS[name], line)
        for role, choice in self.roles.items():
            choice.textActivated.connect(partial(self._take_role, role))
            self._add(f"{role}_column", role.capitalize(), choice)
        self._add("kind", "Read as", self.kind)
        self._add("channels_first", "Axes", self.axes)
        self._add("transpose", "", self.transpose)
        self.kind.activated.connect(lambda place: preview.ask_for(kind=list(KINDS)[place]))
        self.axes.textActivated.connect(lambda text: preview.ask_for(channels_first=_AXES[text]))
        self.transpose.clicked.connect(lambda checked: preview.ask_for(transpose=checked))

    def _add(self, name: str, title: str, field: QWidget, editor: QWidget | None = None) -> None:
        editor = editor or field
        editor.setToolTip(tooltip(Layout.model_fields[name].description or ""))
        editor.setAccessibleName(title or name)
        self._grid.addRow(title, field)
        self._rows[name] = field

    def _take_text(self, name: str) -> None:
        line = self.texts[name]
        if line.isModified():
            line.setModified(False)
            self._preview.ask_for(**{name: line.text().strip()})

    def _take_file(self, name: str, path: Path) -> None:
        self._preview.ask_for(**{name: str(path)})

    def _take_role(self, role: str, text: str) -> None:
        survey = self._preview.last_survey
        if survey and text in survey.contents.columns:
            self._preview.give_column(text, role)
        else:
            self._preview.ask_for(**{f"{role}_column": text})

    def refresh(self) -> None:
        layout = self._preview.layout
        survey = self._preview.last_survey
        settled = survey.contents.settled if survey else {}
        columns = list(survey.contents.columns) if survey else []
        kind = kind_named(survey.contents.kind) if survey else None
        for name, line in self.texts.items():
            if not line.isModified():
                line.setText(getattr(layout, name))
        for role, choice in self.roles.items():
            is_of_numbers = role == "label" and not self._preview.pieces
            column = getattr(survey, role) if survey else None
            choice.offer([NONE, *columns, *(_ENDS if is_of_numbers else ())], column or NONE)
        self.kind.setCurrentIndex(list(KINDS).index(kind.name) if kind else -1)
        self.axes.setCurrentIndex(int(bool(layout.channels_first)))
        self.transpose.setChecked(bool(layout.transpose))
        is_unread_folder = survey is None and self._preview.source.is_dir()
        applies = {
            "samples": bool(layout.samples),
            "pattern": bool(self._preview.pieces or layout.pattern) or is_unread_folder,
            "group_column": len(columns) > 1,
            "split_column": len(columns) > 1,
            "kind": "kind" in settled or survey is None,
            "channels_first": kind is SERIES and "channels_first" in settled,
            "transpose": bool(kind and kind.has_ink),
        }
        for name, field in self._rows.items():
            self._grid.setRowVisible(field, applies.get(name, True))
