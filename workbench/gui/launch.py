"""Starting Qt, or saying what it lacks."""

import gc
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from workbench.core.errors import WorkbenchError
from workbench.core.layout import Layout

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from workbench.gui.window import Window

DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 fonts-dejavu-core"
)
_INSTALL = (
    f"On Debian or Ubuntu, install Qt's libraries with:\n  sudo apt-get install {DEBIAN_PACKAGES}"
)


def application(needs_display: bool = True) -> QApplication:
    """The running Qt application, or a new one."""
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise WorkbenchError(f"Qt cannot be loaded: {error}\n{_INSTALL}") from None
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    headless = sys.platform == "linux" and not any(map(os.environ.get, displays))
    if needs_display and headless:
        raise WorkbenchError(
            "There is no display. Use a desktop or `ssh -X`, or install xvfb and run "
            "`xvfb-run workbench`. The other commands in `workbench --help` need none."
        )

    def instead_of_aborting(kind: QtMsgType, _context: Any, message: str) -> None:
        if kind != QtMsgType.QtFatalMsg:
            print(message, file=sys.stderr)
            return
        display = os.environ.get("DISPLAY", "")
        print(
            f"Qt cannot open a window. Check that the display {display} is running.\n{_INSTALL}",
            file=sys.stderr,
            flush=True,
        )
        os._exit(1)

    previous = qInstallMessageHandler(instead_of_aborting)
    app = QApplication(["workbench", "-platform", "offscreen"] if headless else ["workbench"])
    qInstallMessageHandler(previous)
    app.setApplicationName("Glyph Workbench")
    app.setStyle("Fusion")
    return app


def open_window(sources: Sequence[str], layout: Layout | None = None) -> Window:
    gc.disable()  # importing makes little garbage, and looking for it takes a tenth of the launch
    application()
    from workbench.io.datasets.bundled import bundled_dataset

    # Unzipping needs no GIL, so it can go on while the window's modules are imported.
    sys.setswitchinterval(0.0005)  # and painting takes the GIL back hundreds of times a frame
    mnist = ThreadPoolExecutor(1).submit(bundled_dataset, "mnist")
    from workbench.engine.pipelines.registry import registry
    from workbench.gui.runtime import own_the_process
    from workbench.gui.window import Window

    window = Window()
    own_the_process(window, window.close_unasked)
    window.session.opener.open(sources, layout, default=mnist.result)
    window.session.opener.offer_recovery()
    window.show()
    for source, reason in registry().failures.items():
        window.session.failed(f"{source} failed to load: {reason}")
    return window


def run_window(sources: Sequence[str], layout: Layout | None = None) -> int:
    """Show the window until it is closed, and return the exit status."""
    window = open_window(sources, layout)
    status = application().exec()
    from workbench.session.jobs import job_threads

    window.session.close()
    for thread in job_threads():  # one that is still importing would fail once shutdown begins
        thread.join()
    window.deleteLater()
    return status
