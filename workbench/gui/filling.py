"""Letting one view fill the window, and putting everything back."""

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabWidget, QWidget

_UNBOUNDED = QSize(1 << 20, 1 << 20)


class Filler(QObject):
    """The view stays where it is, so its keys and updates work. All around it shrinks to nothing.

    Hiding the others would not do, since their panes show them again as they update.
    """

    changed = Signal(bool)

    def __init__(self, root: QWidget) -> None:
        super().__init__(root)
        self._root = root
        self.view: QWidget | None = None
        self._limits: dict[QWidget, tuple[QSize, QSize]] = {}
        self._splits: dict[QSplitter, QByteArray] = {}
        self._parents: list[QWidget] = []  # whose new children must shrink too

    def toggle(self, view: QWidget) -> None:
        if self.view is not None:
            self.restore()
        elif self._root.isAncestorOf(view):
            self._fill(view)

    def _fill(self, view: QWidget) -> None:
        self.view = view
        view.installEventFilter(self)
        inner = view
        while inner is not self._root and (outer := inner.parentWidget()):
            if isinstance(outer, QSplitter):
                self._collapse_around(inner, outer)
            elif not isinstance(outer, QStackedWidget | QTabWidget):  # their pages take turns
                self._limit(inner, _UNBOUNDED)
                self._parents.append(outer)
                outer.installEventFilter(self)
                for other in _siblings_of(inner, outer):
                    self._limit(other, QSize(0, 0))
            inner = outer
        self.changed.emit(True)

    def _collapse_around(self, inner: QWidget, splitter: QSplitter) -> None:
        self._splits[splitter] = splitter.saveState()
        sizes = [0] * splitter.count()
        sizes[splitter.indexOf(inner)] = _UNBOUNDED.width()
        splitter.setChildrenCollapsible(True)
        splitter.setSizes(sizes)

    def _limit(self, widget: QWidget, largest: QSize) -> None:
        self._limits[widget] = (widget.minimumSize(), widget.maximumSize())
        widget.setMinimumSize(0, 0)
        widget.setMaximumSize(largest)

    def restore(self) -> None:
        if self.view is None:
            return
        for watched in (self.view, *self._parents):
            watched.removeEventFilter(self)
        self._parents = []
        self.view = None
        for widget, (smallest, largest) in self._limits.items():
            widget.setMaximumSize(largest)
            widget.setMinimumSize(smallest)
        for splitter, state in reversed(self._splits.items()):
            splitter.restoreState(state)
        self._limits = {}
        self._splits = {}
        self.changed.emit(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A view that has nothing more to show must not leave the window blank."""
        if event.type() == QEvent.Type.Hide and not event.spontaneous():
            QTimer.singleShot(0, self, self._restore_if_hidden)
        if event.type() == QEvent.Type.LayoutRequest and watched in self._parents:
            self._shrink_newcomers(watched)
        return False

    def _shrink_newcomers(self, parent: QObject) -> None:
        direct = Qt.FindChildOption.FindDirectChildrenOnly
        for child in parent.findChildren(QWidget, options=direct):
            if child not in self._limits and not child.isWindow():
                self._limit(child, QSize(0, 0))

    def _restore_if_hidden(self) -> None:
        if self.view is not None and not self.view.isVisible():
            self.restore()


def _siblings_of(inner: QWidget, outer: QWidget) -> list[QWidget]:
    children = outer.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    return [child for child in children if child is not inner and not child.isWindow()]
