"""Threads meet Qt here."""

import gc
import signal
import sys
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

_SWEEPS_BETWEEN_FULL = 10
_LASTING_BLOCKS = 100_000


class Courier(QObject):
    """Runs functions from any thread on the GUI thread."""

    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._posted.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def post(self, function: Callable[[], object]) -> None:
        self._posted.emit(function)

    def _run(self, function: Callable[[], None]) -> None:
        function()


def own_the_process(window: QWidget, on_interrupt: Callable[[], object]) -> None:
    """Settings for the whole interpreter, made only when the window is all that it runs."""
    signal.signal(signal.SIGINT, lambda *_: on_interrupt())
    collect_on_this_thread(window)


def collect_on_this_thread(window: QWidget) -> None:
    """A collection on a worker could destroy Qt objects, so while the window shows, a timer collects."""
    sweeps = settled = 0

    def collect() -> None:
        nonlocal sweeps, settled
        sweeps += 1
        gc.collect(1)
        if sweeps % _SWEEPS_BETWEEN_FULL:
            return
        if sys.getallocatedblocks() > settled + _LASTING_BLOCKS:
            gc.freeze()  # imports and compiling leave so much, for good; searching it would stall
            settled = sys.getallocatedblocks()
        gc.collect()

    gc.disable()
    timer = QTimer(window, interval=200)
    timer.timeout.connect(collect)
    timer.start()
