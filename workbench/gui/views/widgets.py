"""Small widgets. Qt reads a string that looks like HTML as HTML, so users' text comes through here."""

import html
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QSizePolicy,
    QSplitter,
    QToolButton,
    QWidget,
)


def tooltip(text: str) -> str:
    return f"<qt>{html.escape(text)}</qt>" if text else ""


class _Label(QLabel):
    """A line that is too long for its room ends in an ellipsis."""

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        if self.wordWrap() or metrics.horizontalAdvance(self.text()) <= self.width():
            super().paintEvent(event)
            return
        text = metrics.elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class LabelField(QLineEdit):
    """Once it is empty, Undo and Redo are the window's, and take back the label that was entered."""

    def event(self, event: Any) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and not self.text():
            command = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            if command and event.key() == Qt.Key.Key_Z:
                return False
        return super().event(event)


def plain_label(
    text: str = "", *, wrap: bool = False, muted: bool = False, scale: float = 0
) -> QLabel:
    """It never widens its pane. `scale` makes it a bold heading."""
    label = _Label(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    policy.setHeightForWidth(wrap)
    label.setSizePolicy(policy)
    if muted:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    if scale:
        font = label.font()
        font.setPointSizeF(font.pointSizeF() * scale)
        font.setBold(True)
        label.setFont(font)
    return label


def say(label: QLabel, text: str) -> None:
    """Show a label only while it has something to say."""
    label.setText(text)
    label.setVisible(bool(text))


def button(
    text: str, tip: str, on_click: Callable[[], object], checkable: bool = False
) -> QToolButton:
    made = QToolButton(text=text, toolTip=tip, checkable=checkable)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: on_click())
    return made


Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def row(*items: Item, margin: int = 0) -> QBoxLayout:
    """Left to right. An item may be (item, stretch), or None for empty space."""
    return _box(QBoxLayout.Direction.LeftToRight, items, margin)


def column(*items: Item, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margin)


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def splitter(name: str, direction: Qt.Orientation, *widgets: QWidget) -> QSplitter:
    """The window remembers its sizes under this name."""
    made = QSplitter(direction, objectName=name, childrenCollapsible=False)
    for widget in widgets:
        made.addWidget(widget)
    return made


def _box(direction: QBoxLayout.Direction, items: tuple[Item, ...], margin: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(4)
    for entry in items:
        item, stretch = entry if isinstance(entry, tuple) else (entry, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box
