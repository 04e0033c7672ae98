"""A form generated from typed parameters."""

from collections.abc import Callable, Collection
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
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


class _NumberBox(QDoubleSpinBox):
    """For an optional number, the step below its range reads "none"."""

    def __init__(self, info: ParameterInfo) -> None:
        super().__init__(keyboardTracking=False)
        self._whole, self._optional = info.kind == "integer", info.optional
        self._low = -1e9 if info.low is None else info.low
        high = 1e9 if info.high is None else info.high
        step = 1 if self._whole else 0.05 if high - self._low <= 2 else 0.1
        self.setDecimals(0 if self._whole else 6)
        self.setSingleStep(step)
        self.setRange(self._low - step * info.optional, high)
        self.setSpecialValueText("none" if info.optional else "")
        self.setMinimumWidth(60)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def textFromValue(self, value: float) -> str:
        return self.locale().toString(value, "g", 10).replace(self.locale().groupSeparator(), "")

    def wheelEvent(self, event: Any) -> None:
        """Scrolling the pane past a box must not change it."""
        super().wheelEvent(event) if self.hasFocus() else event.ignore()

    def number(self) -> float | None:
        if self._optional and self.value() < self._low:
            return None
        return round(self.value()) if self._whole else self.value()

    def set_number(self, value: float | None) -> None:
        self.setValue(self.minimum() if value is None else value)


class Choice(QComboBox):
    def __init__(self, tip: str = "", items: Collection[str] = ()) -> None:
        super().__init__(toolTip=tooltip(tip), minimumContentsLength=6)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.addItems(list(items))

    def offer(self, items: Collection[str], current: str | int) -> None:
        if [self.itemText(k) for k in range(self.count())] != list(items):
            self.clear()
            self.addItems(list(items))
        self.setCurrentIndex(current if isinstance(current, int) else self.findText(current))

    def wheelEvent(self, event: Any) -> None:
        super().wheelEvent(event) if self.hasFocus() else event.ignore()


class Form(QWidget):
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
        kind = None if values is None else type(values)
        if kind is not self._kind:
            self._rebuild(kind)
        for name, setter in self._setters.items():
            with QSignalBlocker(self.editors[name]):
                setter(getattr(values, name))

    def _rebuild(self, kind: type[Parameters] | None) -> None:
        self._kind, self.editors, self._setters = kind, {}, {}
        while self._grid.rowCount():
            taken = self._grid.takeRow(0)
            for item in (taken.labelItem, taken.fieldItem):
                if widget := item.widget():
                    widget.blockSignals(True)
                    widget.hide()
                    widget.deleteLater()
        for info in kind.declared() if kind else []:
            if info.name not in self._hidden:
                editor, self._setters[info.name] = self._editor(info)
                label = QLabel(info.name.replace("_", " ").capitalize(), toolTip=tooltip(info.doc))
                editor.setToolTip(tooltip(info.doc))
                editor.setAccessibleName(label.text())
                self.editors[info.name] = editor
                self._grid.addRow(label, editor)

    def _editor(self, info: ParameterInfo) -> tuple[QWidget, Callable[[Any], None]]:
        def emit(value: object) -> None:
            self.edited.emit(info.name, value)

        if info.choices:
            choices = [*info.choices, *[None] * info.optional]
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
        line.editingFinished.connect(lambda: emit(line.text()) if line.isModified() else None)
        return line, lambda value: line.setText("none" if value is None else str(value))
