"""Where threads, signals and the garbage collector meet Qt.

A collection on a job's thread could destroy Qt objects there, so none may happen while one runs.
"""

import gc
import signal
import sys
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QThread, QTimer, Signal

from workbench.session.jobs import Action, job_threads, start_thread

_SWEEP_INTERVAL = 200  # ms
_SWEEPS_BETWEEN_FULL = 10
_LASTING_BLOCKS = 100_000
_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


class Courier(QObject):
    """Runs functions from any thread on the GUI thread."""

    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._posted.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def post(self, function: Action) -> None:
        self._posted.emit(function)

    def _run(self, function: Callable[[], None]) -> None:
        function()


class Spawner(QObject):
    """Starts jobs' threads. In someone else's program, it pauses collection while they run."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pause = QTimer(self, interval=_SWEEP_INTERVAL)  # it runs while collection is paused
        self._pause.timeout.connect(self._resume_if_idle)

    def spawn(self, function: Action) -> None:
        # Without an event loop the window makes no garbage, and no timer could end the pause.
        if gc.isenabled() and QThread.currentThread().loopLevel() > 0:
            gc.disable()
            self._pause.start()
        start_thread(function)

    def _resume_if_idle(self) -> None:
        if not job_threads():
            self.resume()

    def resume(self) -> None:
        if self._pause.isActive():
            self._pause.stop()
            gc.enable()


def own_the_process(window: QObject, on_signal: Action) -> None:
    """Settings for the whole interpreter, made only when the window is all that it runs."""
    for name in _ENDING_SIGNALS:
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            # By a timer, since a handler can run in the middle of an edit.
            signal.signal(number, lambda *_: QTimer.singleShot(0, window, on_signal))
    _collect_by_timer(window)


def _collect_by_timer(window: QObject) -> None:
    sweeps = 0
    settled = 0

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
    timer = QTimer(window, interval=_SWEEP_INTERVAL)
    timer.timeout.connect(collect)
    timer.start()
