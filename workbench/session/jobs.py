"""Background work. Each kind of job has a queue of its own, and a policy for that queue."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from workbench.core.errors import Cancelled, WorkbenchError, describe
from workbench.core.progress import report, watched_by
from workbench.session.events import Event

Action = Callable[[], object]
Post = Callable[[Action], object]
"""Hands a function to the thread that owns the session."""
Spawn = Callable[[Action], object]
"""Starts a function on another thread."""

_THREAD_NAME = "workbench-job"


class Policy(Enum):
    LATEST_WINS = "a newer job cancels the older"
    IN_ORDER = "each job waits for the one before"
    MUST_FINISH = "in order, and Esc does not stop it"


@dataclass(frozen=True, eq=False)
class JobKind:
    title: str  # for the status bar; empty for work that the user need not know of
    policy: Policy = Policy.LATEST_WINS
    outlives_document: bool = False  # otherwise it is cancelled when another document opens


class Progress(NamedTuple):
    what: str
    done: int = 0
    total: int = 0


@dataclass(eq=False)
class Job:
    kind: JobKind
    work: Callable[[], Any]
    on_done: Callable[[Any], object]
    on_error: Callable[[str], object]
    progress: Progress
    launched: bool = False
    cancelled: threading.Event = field(default_factory=threading.Event)

    def watch(self, what: str, done: int, total: int) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        if what:
            self.progress = Progress(what, done, total)


_running: ContextVar[Job] = ContextVar("running job")


def start_thread(function: Action) -> None:
    # No daemon: ending the interpreter under a thread that is inside gudhi aborts the process.
    threading.Thread(target=function, name=_THREAD_NAME).start()


def job_threads() -> list[threading.Thread]:
    """Those that are alive. A cancelled job's may take a moment to notice."""
    return [thread for thread in threading.enumerate() if thread.name == _THREAD_NAME]


class Jobs:
    """Results arrive on the session's thread. A cancelled job's result never arrives."""

    def __init__(self, post: Post, spawn: Spawn, on_error: Callable[[str], object]) -> None:
        self._post = post
        self._spawn = spawn
        self._on_error = on_error
        self._queues: dict[JobKind, list[Job]] = defaultdict(list)
        self._waiting: list[tuple[JobKind, Action]] = []
        self._advancing = False
        self.ended = Event()  # some job ended, and whatever waited for it has had its turn

    @property
    def active(self) -> list[Job]:
        """The job at the head of each queue."""
        return [queue[0] for queue in self._queues.values() if queue]

    def busy(self, *kinds: JobKind) -> bool:
        return any(self._queues[kind] for kind in kinds)

    def start(
        self,
        kind: JobKind,
        work: Callable[[], Any],
        on_done: Callable[[Any], object] = lambda _: None,
        on_error: Callable[[str], object] | None = None,
        *,
        title: str = "",
        follow: bool = False,
    ) -> None:
        """With `follow`, a running job is let finish first, so that a drag shows its frames."""
        job = Job(kind, work, on_done, on_error or self._on_error, Progress(title or kind.title))
        queue = self._queues[kind]
        if kind.policy is Policy.LATEST_WINS:
            self._drop(queue, keep=1 if follow else 0)
        queue.append(job)
        self._launch_head(queue)

    def after(self, kind: JobKind, action: Action) -> None:
        """Do something on the session's thread as soon as no job of this kind is left."""
        if self.busy(kind) or self._waiting:
            self._waiting.append((kind, action))
            self._advance()
        else:
            action()

    def cancel(self, *kinds: JobKind) -> None:
        if self.busy(*kinds):
            for kind in kinds:
                self._drop(self._queues[kind])
            self._advance()

    def cancel_where(self, condition: Callable[[JobKind], bool]) -> None:
        self.cancel(*filter(condition, self._queues))

    def close(self) -> None:
        """Stop everything, with no further result or action."""
        self._waiting.clear()
        for queue in self._queues.values():
            self._drop(queue)

    def deliver(self, receiver: Callable[..., object], *values: object) -> None:
        """From inside a job: pass on an interim result."""
        job = _running.get()

        def arrive() -> None:
            if not job.cancelled.is_set():
                receiver(*values)

        if not job.cancelled.is_set():  # or the window may be gone by now
            self._post(arrive)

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

    def _drop(self, queue: list[Job], keep: int = 0) -> None:
        for job in queue[keep:]:
            job.cancelled.set()
        del queue[keep:]

    def _launch_head(self, queue: list[Job]) -> None:
        if queue and not queue[0].launched:
            job = queue[0]
            job.launched = True
            self._spawn(lambda: self._run(job))

    def _run(self, job: Job) -> None:
        """On the job's own thread."""
        _running.set(job)
        try:
            with watched_by(job.watch):
                report()
                value = job.work()
        except Cancelled:
            return
        except Exception as error:
            expected = isinstance(error, WorkbenchError | OSError)
            unwanted = job.cancelled.is_set() or not threading.main_thread().is_alive()
            if not (expected or unwanted):
                logging.getLogger(__name__).exception("%s failed", job.progress.what)
            self.deliver(self._finish, job, job.on_error, describe(error))
        else:
            self.deliver(self._finish, job, job.on_done, value)

    def _finish(self, job: Job, receiver: Callable[[Any], object], value: object) -> None:
        queue = self._queues[job.kind]
        queue.remove(job)
        try:
            receiver(value)
        finally:  # whatever went wrong, later jobs go on
            self._launch_head(queue)
            self._advance()

    def _advance(self) -> None:
        """Give each waiting action its turn, the oldest first."""
        if self._advancing:
            return
        self._advancing = True
        try:
            while ready := [entry for entry in self._waiting if not self.busy(entry[0])]:
                self._waiting.remove(ready[0])
                _, action = ready[0]
                action()
        finally:
            self._advancing = False
        self.ended()
