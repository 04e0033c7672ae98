"""A form generated from typed parameters."""

from collections.abc import Callable, Collection
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLabel,
    QLineEdit,
    QWidget,
)

from workbench.core.parameters import ParameterInfo, Parameters
from workbench.gui.views.widgets import tooltip

_NONE = "none"
_UNBOUNDED = 1e9  # a spin box needs a range, even where its parameter has none
_NARROW_RANGE = 2  # a range up to this wide gets finer steps


def _step_of(whole: bool, extent: float) -> float:
    """What one click of a spin box's arrow adds."""
    if whole:
        return 1
    return 0.05 if extent <= _NARROW_RANGE else 0.1


class _NumberBox(QDoubleSpinBox):
    """The editor of a number. For an optional one, the step below its range reads "none"."""

    def __init__(self, info: ParameterInfo) -> None:
        super().__init__(keyboardTracking=False)
        self._whole = info.kind == "integer"
        self._optional = info.optional
        self._low = -_UNBOUNDED if info.low is None else max(info.low, -_UNBOUNDED)
        high = _UNBOUNDED if info.high is None else min(info.high, _UNBOUNDED)
        step = _step_of(self._whole, high - self._low)
        self.setDecimals(0 if self._whole else 6)
        self.setSingleStep(step)
        if info.optional:
            self.setRange(self._low - step, high)
            self.setSpecialValueText(_NONE)
        else:
            self.setRange(self._low, high)
        self.setMinimumWidth(60)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def textFromValue(self, value: float) -> str:
        return self.locale().toString(value, "g", 10).replace(self.locale().groupSeparator(), "")

    def validate(self, text: str, position: int) -> Any:
        """An optional number can be typed as none, or be deleted."""
        if self._optional and _NONE.startswith(text.strip().lower()):
            return QValidator.State.Acceptable, text, position
        return super().validate(text, position)

    def valueFromText(self, text: str) -> float:
        if self._optional and _NONE.startswith(text.strip().lower()):
            return self.minimum()
        return super().valueFromText(text)

    def wheelEvent(self, event: Any) -> None:
        """Scrolling the pane past a box must not change it."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def number(self) -> float | None:
        if self._optional and self.value() < self._low:
            return None
        return round(self.value()) if self._whole else self.value()

    def set_number(self, value: float | None) -> None:
        self.setValue(self.minimum() if value is None else value)


class Choice(QComboBox):
    """A drop-down list that can be narrow, and that takes the wheel only while it has the focus."""

    def __init__(self, tip: str = "", items: Collection[str] = ()) -> None:
        super().__init__(toolTip=tooltip(tip), minimumContentsLength=6)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.addItems(list(items))

    def offer(self, items: Collection[str], current: str | int) -> None:
        """Show `items`, and select one by its text or its index."""
        offered = [self.itemText(k) for k in range(self.count())]
        if offered != list(items):
            self.clear()
            self.addItems(list(items))
        self.setCurrentIndex(current if isinstance(current, int) else self.findText(current))

    def wheelEvent(self, event: Any) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class Form(QWidget):
    """An editor for each parameter not named in `hidden`. `edited` gives a name and a new value."""

    edited = Signal(str, object)

    def __init__(self, hidden: Collection[str] = ()) -> None:
        super().__init__()
        self._kind: type[Parameters] | None = None
        self._hidden = hidden
        self.editors: dict[str, QWidget] = {}
        self._setters: dict[str, Callable[[Any], None]] = {}
        self._grid = QFormLayout(self)
        self._grid.setContentsMargins(14, 0, 0, 4)
        self._grid.setVerticalSpacing(2)

    def show_values(self, values: Parameters | None) -> None:
        """Show these values, or an empty form for None, without emitting `edited`."""
        kind = None if values is None else type(values)
        if kind is not self._kind:
            self._rebuild(kind)
        idle = values.idle() if values else set()
        for name, setter in self._setters.items():
            with QSignalBlocker(self.editors[name]):
                setter(getattr(values, name))
            self._grid.setRowVisible(self.editors[name], name not in idle)

    def _rebuild(self, kind: type[Parameters] | None) -> None:
        self._kind = kind
        self.editors = {}
        self._setters = {}
        while self._grid.rowCount():
            taken = self._grid.takeRow(0)
            for item in (taken.labelItem, taken.fieldItem):
                widget = item.widget()
                if widget:
                    widget.blockSignals(True)
                    widget.hide()
                    widget.deleteLater()
        if kind is None:
            return
        for info in kind.declared():
            if info.name not in self._hidden:
                editor, setter = self._editor(info)
                self._setters[info.name] = setter
                label = QLabel(info.name.replace("_", " ").capitalize(), toolTip=tooltip(info.doc))
                editor.setToolTip(tooltip(info.doc))
                editor.setAccessibleName(label.text())
                self.editors[info.name] = editor
                self._grid.addRow(label, editor)

    def _editor(self, info: ParameterInfo) -> tuple[QWidget, Callable[[Any], None]]:
        """The widget that edits a parameter, and a function that shows a value in it."""

        def emit(value: object) -> None:
            self.edited.emit(info.name, value)

        kind = self._kind
        if kind and kind.choices_of(info.name):
            names = Choice()
            names.textActivated.connect(emit)
            return names, lambda value: names.offer(kind.choices_of(info.name), value)
        if info.choices:
            choices: list[str | None] = list(info.choices)
            if info.optional:
                choices.append(None)
            choice = Choice(items=["none" if value is None else str(value) for value in choices])
            choice.activated.connect(lambda place: emit(choices[place]))
            return choice, lambda value: choice.setCurrentIndex(choices.index(value))
        if info.kind == "boolean":
            check = QCheckBox()
            check.toggled.connect(emit)
            return check, lambda value: check.setChecked(bool(value))
        if info.kind in ("integer", "number"):
            number = _NumberBox(info)
            number.valueChanged.connect(lambda _: emit(number.number()))
            return number, number.set_number
        line = QLineEdit()

        def emit_if_modified() -> None:
            if line.isModified():
                emit(line.text())

        line.editingFinished.connect(emit_if_modified)
        return line, lambda value: line.setText("none" if value is None else str(value))
