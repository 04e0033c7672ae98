"""The lists of shortcuts and of plugins."""

import inspect
from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTreeWidget, QTreeWidgetItem, QWidget

from workbench.engine.pipelines.registry import plugin_folder, registry
from workbench.gui.views.widgets import column, plain_label, tooltip

_IN_PANES = {
    "Any view": [
        ("Wheel", "Zoom"),
        ("Double click", "Fill the window, or go back; it also resets the zoom"),
        ("Right click, Menu", "Copy or save it"),
    ],
    "Linked views": [
        ("Arrows", "Nudge the query"),
        ("Shift+Left, Shift+Right", "Slant it"),
        ("Home", "Put it back"),
    ],
    "Confusion matrix": [("Arrows", "Move from cell to cell")],
    "Thumbnails": [
        ("Arrows, Page keys, Home, End", "Move; with Shift, select several"),
        ("Del", "Exclude or include"),
    ],
    "Scan": [
        ("Any character", "Label the selection and move on"),
        ("Enter", "Accept the reading"),
        ("Left, Right, Space", "Move from glyph to glyph"),
        ("Backspace", "Remove the label"),
        ("Del", "Delete the box"),
        ("Page Up, Page Down", "Turn the page"),
        ("Right drag", "Pan"),
    ],
    "Audit": [("R", "Take the suggested label"), ("X", "Exclude or include")],
}
Rows = list[tuple[str, str]]


def _show(window: QWidget, title: str, text: str, sections: dict[str, Rows]) -> None:
    tree = QTreeWidget(columnCount=2, headerHidden=True)
    for heading, rows in sections.items():
        section = QTreeWidgetItem(tree, [heading])
        for row in rows:
            QTreeWidgetItem(section, list(row)).setToolTip(1, tooltip(row[1]))
    tree.expandAll()
    tree.resizeColumnToContents(0)
    dialog = QDialog(window, windowTitle=title)
    close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    close.rejected.connect(dialog.reject)
    dialog.setLayout(column(plain_label(text, wrap=True), (tree, 1), close, margin=8))
    dialog.resize(720, 580)
    dialog.show()


def _menu_shortcuts(window: QWidget) -> Iterator[tuple[str, str]]:
    for action in window.findChildren(QAction):
        if not action.shortcut().isEmpty():
            yield (
                action.shortcut().toString(action.shortcut().SequenceFormat.NativeText),
                action.text().replace("&", ""),
            )


def show_shortcuts(window: QWidget) -> None:
    _show(
        window,
        "Shortcuts",
        "Tab moves between the controls.",
        {"Everywhere": list(_menu_shortcuts(window)), **_IN_PANES},
    )


def show_plugins(window: QWidget) -> None:
    sections = {"Failed to load": list(registry().failures.items())} if registry().failures else {}
    for (stage, name), plugin in registry().plugins.items():
        sections.setdefault(f"{stage.capitalize()}s", []).append(
            (name, (inspect.getdoc(plugin) or "").partition("\n")[0])
        )
    _show(window, "Plugins", f"Your own go in {plugin_folder()}, a .py file each.", sections)
