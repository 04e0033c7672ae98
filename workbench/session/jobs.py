"""Background work. On each channel the newer request supersedes the older."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any

from workbench.core.errors import Cancelled, WorkbenchError, describe
from workbench.core.progress import report, watched_by

Post = Callable[[Callable[[], object]], None]
"""Hands a function to the thread that owns the session."""

_running: threading.local = threading.local()


@dataclass(eq=False)
class Job:
    work: Callable[[], Any]
    on_done: Callable[[Any], None]
    on_error: Callable[[str], None]
    progress: tuple[str, int, int]
    cancelled: threading.Event = field(default_factory=threading.Event)
    follower: "Job | None" = None

    def watch(self, what: str, done: int, total: int) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        if what:
            self.progress = (what, done, total)


class Jobs:
    """A cancelled job's result never arrives."""

    def __init__(self, post: Post, on_error: Callable[[str], None]) -> None:
        self._post, self._on_error = post, on_error
        self.active: dict[str, Job] = {}

    def start(
        self,
        channel: str,
        title: str,
        work: Callable[[], Any],
        on_done: Callable[[Any], None] = lambda _: None,
        on_error: Callable[[str], None] | None = None,
        follow: bool = False,
    ) -> None:
        """With `follow`, let the running job deliver first, so that a drag shows its frames."""
        job = Job(work, on_done, on_error or self._on_error, (title, 0, 0))
        if follow and channel in self.active:
            self.active[channel].follower = job
        else:
            self.cancel(channel)
            self._launch(channel, job)

    def cancel(self, *channels: str) -> None:
        for channel in channels:
            if job := self.active.pop(channel, None):
                job.cancelled.set()

    def deliver(self, receiver: Callable[..., object], *values: object) -> None:
        """From inside a job: pass on an interim result."""
        job = _running.job
        if not job.cancelled.is_set():  # or the window may be gone by now
            self._post(lambda: None if job.cancelled.is_set() else receiver(*values))

    def call(self, function: Callable[..., Any], *values: object) -> Any:
        """From inside a job: have the session's thread do a small thing, and wait for it."""
        outcome: Future[Any] = Future()

        def run() -> None:
            try:
                outcome.set_result(function(*values))
            except Exception as error:
                outcome.set_exception(error)

        self.deliver(run)
        while not wait([outcome], 0.05).done:
            report()
        return outcome.result()

    def _launch(self, channel: str, job: Job) -> None:
        def finish(receiver: Callable[[Any], None], value: object) -> None:
            del self.active[channel]
            if job.follower:
                self._launch(channel, job.follower)
            receiver(value)

        def run() -> None:
            _running.job = job
            try:
                with watched_by(job.watch):
                    value = job.work()
            except Cancelled:
                return
            except Exception as error:
                if not (isinstance(error, WorkbenchError | OSError) or job.cancelled.is_set()):
                    logging.getLogger(__name__).exception("%s failed", job.progress[0])
                self.deliver(finish, job.on_error, describe(error))
            else:
                self.deliver(finish, job.on_done, value)

        self.active[channel] = job
        # No daemon: ending the interpreter under a thread that is inside gudhi aborts the process.
        threading.Thread(target=run, name=f"workbench-{channel}").start()
