"""Every command of the window, with its shortcut."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from workbench.gui.files import DATASET_FORMATS
from workbench.gui.help import show_plugins, show_shortcuts
from workbench.gui.notes import NotesDialog
from workbench.io.datasets.bundled import BUNDLED

if TYPE_CHECKING:
    from workbench.gui.window import Window

Keys = QKeySequence.StandardKey
Mode = QFileDialog.FileMode


def build_menus(window: Window) -> None:
    bar = window.menuBar()
    _fill_file(bar.addMenu("&File"), window)
    _fill_edit(bar.addMenu("&Edit"), window)
    _fill_data(bar.addMenu("&Data"), window)
    _fill_pipeline(bar.addMenu("&Pipeline"), window)
    _fill_view(bar.addMenu("&View"), window)
    _add(bar.addMenu("&Help"), "&Shortcuts", partial(show_shortcuts, window), "F1")


def _add(menu: QMenu, text: str, command: Callable[[], object], keys: str | Keys = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: command())
    return action


def _on_focused(window: Window, command: Callable[[QWidget], None]) -> Callable[[], None]:
    def run() -> None:
        main = window.main_view
        command(window.exports.focused(window.evidence.view if main is window.evidence else main))

    return run


def _fill_file(menu: QMenu, window: Window) -> None:
    exports = window.exports
    _add(menu, "&Open…", window.files.open_files, Keys.Open)
    _add(menu, "Open &folder…", window.files.open_folder, "Ctrl+Shift+O")
    _add(menu, "Open pages with COCO &boxes…", partial(window.files.open_boxed_pages, False))
    _add(menu, "&Check against COCO boxes…", partial(window.files.open_boxed_pages, True))
    menu.addMenu(window.recent)
    menu.addSeparator()
    _add(menu, "&Save project", window.session.saver.save, Keys.Save)
    _add(menu, "Save project &as…", window.session.saver.save_as, "Ctrl+Shift+S")
    menu.addSeparator()
    save_numbers = _on_focused(window, exports.save_numbers)
    _add(menu, "Save the &view…", _on_focused(window, exports.save_picture), "Ctrl+E")
    _add(menu, "Save a figure for a &paper…", _on_focused(window, exports.save_for_a_paper))
    _add(menu, "Save the view's n&umbers…", save_numbers, "Ctrl+Shift+E")
    _add(menu, "&Notes…", lambda: NotesDialog(window, window.session.bench))
    _add(menu, "Save a &report…", exports.save_report)
    _add(menu, "E&xport the pages…", window.files.export_pages)
    menu.addSeparator()
    _add(menu, "&Quit", window.close, "Ctrl+Q")


def _fill_edit(menu: QMenu, window: Window) -> None:
    exports = window.exports
    _add(menu, "&Undo", window.undo, Keys.Undo)
    _add(menu, "&Redo", window.session.bench.redo, "Ctrl+Shift+Z")
    menu.addSeparator()
    _add(menu, "Copy the &view", _on_focused(window, exports.copy), Keys.Copy)
    _add(menu, "Copy as co&mmand", exports.copy_command)
    _add(menu, "Copy as P&ython", exports.copy_python)
    _add(menu, "&Paste", window.files.paste, Keys.Paste)
    _add(menu, "&Clear the pad", window.draw.pad.clear, "Ctrl+L")
    _add(menu, "P&in or unpin the glyph", window.references.toggle_pin, "P")
    _add(
        menu, "Send the pair to &Align", window.session.aligning.take_the_selection, "Ctrl+Shift+A"
    )


def _fill_data(menu: QMenu, window: Window) -> None:
    session = window.session
    files = window.files
    _add(menu, "New &empty set", session.opener.new_dataset, Keys.New)
    for name in BUNDLED:
        _add(menu, f"Open {name}", partial(session.opener.open, [name]))
    _add(menu, "From &font files…", partial(files.open_fonts, Mode.ExistingFiles))
    _add(menu, "From a folder of fonts…", partial(files.open_fonts, Mode.Directory))
    menu.addSeparator()
    export = menu.addMenu("E&xport as")
    for title, filters in DATASET_FORMATS.items():
        _add(export, f"{title}…", partial(files.export_dataset, filters))
    _add(menu, "Predict an &unlabelled set…", files.predict)
    _add(menu, "&Import predictions…", files.import_predictions)
    _add(menu, "Use an ONNX &model…", files.use_model)
    _add(menu, "Import em&beddings…", files.import_embeddings)
    menu.addSeparator()
    _add(menu, "&Next error", session.evaluation.step_error, "N")
    _add(menu, "&Previous error", partial(session.evaluation.step_error, -1), "Shift+N")
    _add(menu, "Show the &cause", window.evidence.cause.open_the_next, "W")


def _fill_pipeline(menu: QMenu, window: Window) -> None:
    session = window.session
    _add(menu, "&Evaluate", session.evaluation.run, "Ctrl+R")
    _add(menu, "&Cancel work", window.escape, "Esc")
    menu.addSeparator()
    _add(menu, "&Load pipeline…", window.files.load_pipeline)
    _add(menu, "&Save pipeline…", window.files.save_pipeline)
    menu.addSeparator()
    _add(menu, "&Plugins…", partial(show_plugins, window))
    _add(menu, "&Reload plugins", session.bench.reload_plugins, "Ctrl+Shift+R")


def _fill_view(menu: QMenu, window: Window) -> None:
    for number, workspace in enumerate(window.workspaces, 1):
        show = partial(window.show_workspace, workspace.title)
        _add(menu, f"{workspace.title} workspace", show, f"Ctrl+{number}")
    menu.addSeparator()
    _add(menu, "&Fill the window with the view", window.fill_with_the_focused_view, "F11")
    _add(menu, "&Walk the path", window.evidence.play.click, "Ctrl+Space")
    menu.addSeparator()
    _add(menu, "Go to the linked views", partial(window.go_to, window.evidence), "Ctrl+0")
    _add(menu, "Go to the filter", partial(window.go_to, window.data.browser.filter), Keys.Find)
    panes = {
        "Samples": window.samples,
        "Pipeline": window.pipeline,
        "Evaluation": window.inspect.evaluation,
        "Audit": window.audit,
        "Sweep": window.inspect.sweep,
        "Compare": window.compare,
        "Causes": window.diagnosis,
    }
    for number, (title, pane) in enumerate(panes.items(), 1):
        _add(menu, f"Go to {title}", partial(window.go_to, pane), f"Alt+{number}")
    menu.addSeparator()
    schemes = menu.addMenu("&Theme")
    group = QActionGroup(window)
    for scheme in ("System", "Light", "Dark"):
        action = _add(schemes, scheme, partial(window.use_scheme, scheme))
        action.setCheckable(True)
        action.setChecked(scheme == window.settings.value("scheme", "System"))
        group.addAction(action)
    _add(menu, "&Reset layout", window.reset_layout)
