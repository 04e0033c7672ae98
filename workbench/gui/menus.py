"""Every command of the window, with its shortcut."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from workbench.gui.help import show_plugins, show_shortcuts
from workbench.io.datasets.reading import BUNDLED

if TYPE_CHECKING:
    from workbench.gui.window import Window

Keys = QKeySequence.StandardKey


def _add(menu: QMenu, text: str, command: Callable[[], object], keys: str | Keys = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: command())
    return action


def build_menus(window: "Window") -> None:
    session, files, exports = window.session, window.files, window.exports
    titles = ("&File", "&Edit", "&Data", "&Pipeline", "&View", "&Help")
    file, edit, data, pipeline, view, assistance = (
        window.menuBar().addMenu(title) for title in titles
    )

    def on_focused(command: Callable[[QWidget], None]) -> Callable[[], None]:
        return lambda: command(exports.focused(window.evidence.view))

    _add(file, "&Open…", files.open_files, Keys.Open)
    _add(file, "Open &folder…", files.open_folder, "Ctrl+Shift+O")
    _add(file, "&Save project", window.keeper.save, Keys.Save)
    _add(file, "Save project &as…", window.keeper.save_as, "Ctrl+Shift+S")
    file.addSeparator()
    _add(file, "Save the &view…", on_focused(exports.save_picture), "Ctrl+E")
    _add(file, "Save the view's &numbers…", on_focused(exports.save_numbers), "Ctrl+Shift+E")
    _add(file, "Save a &report…", exports.save_report)
    file.addSeparator()
    _add(file, "&Quit", window.close, "Ctrl+Q")

    _add(edit, "&Undo", window.undo, Keys.Undo)
    _add(edit, "&Redo", session.document.redo, "Ctrl+Shift+Z")
    edit.addSeparator()
    _add(edit, "Copy the &view", on_focused(exports.copy), Keys.Copy)
    _add(edit, "Copy as co&mmand", partial(exports.copy_recipe, False))
    _add(edit, "Copy as P&ython", partial(exports.copy_recipe, True))
    _add(edit, "&Paste picture", files.paste, Keys.Paste)
    _add(edit, "&Clear the pad", window.draw.pad.clear, "Ctrl+L")
    _add(edit, "P&in or unpin the glyph", window.references.toggle_pin, "P")

    _add(data, "New &empty set", session.new_dataset, Keys.New)
    for name in BUNDLED:
        _add(data, f"Open {name}", partial(session.open, [name]))
    _add(data, "From &font files…", partial(files.open_fonts, QFileDialog.FileMode.ExistingFiles))
    _add(data, "From a folder of fonts…", partial(files.open_fonts, QFileDialog.FileMode.Directory))
    data.addSeparator()
    export = data.addMenu("E&xport as")
    for text, filters in (
        ("&npz…", "NumPy (*.npz)"),
        ("&CSV…", "CSV (*.csv)"),
        ("Class &folders…", "New folder (*)"),
    ):
        _add(export, text, partial(files.export_dataset, filters))
    _add(data, "Predict an &unlabelled set…", files.predict)
    _add(data, "&Import predictions…", files.import_predictions)
    data.addSeparator()
    _add(data, "&Next error", session.evaluation.step_error, "N")
    _add(data, "&Previous error", partial(session.evaluation.step_error, -1), "Shift+N")

    _add(pipeline, "&Evaluate", session.evaluation.run, "Ctrl+R")
    _add(pipeline, "&Cancel work", session.cancel, "Esc")
    pipeline.addSeparator()
    _add(pipeline, "&Load pipeline…", files.load_pipeline)
    _add(pipeline, "&Save pipeline…", files.save_pipeline)
    pipeline.addSeparator()
    _add(pipeline, "&Plugins…", partial(show_plugins, window))
    _add(pipeline, "&Reload plugins", session.bench.reload_plugins, "Ctrl+Shift+R")
    _add(assistance, "&Shortcuts", partial(show_shortcuts, window), "F1")

    _add(view, "Go to the linked views", window.evidence.setFocus, "Ctrl+0")
    _add(view, "&Walk the path", window.evidence.play.click, "Ctrl+Space")
    view.addSeparator()
    for number, dock in enumerate(window.docks.values(), 1):
        _add(view, f"Go to {dock.windowTitle()}", partial(window.go_to, dock), f"Ctrl+{number}")
    view.addSeparator()
    schemes, group = view.addMenu("&Theme"), QActionGroup(window)
    for scheme in ("System", "Light", "Dark"):
        action = _add(schemes, scheme, partial(window.use_scheme, scheme))
        action.setCheckable(True)
        action.setChecked(scheme == window.settings.value("scheme", "System"))
        group.addAction(action)
    _add(view, "&Reset layout", window.reset_layout)
