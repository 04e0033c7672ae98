"""Progress and cancelling.

Long work calls `report`, which passes the news to the watcher that `watched_by` installed. The
watcher is kept in a context variable, so functions need no argument for it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, int, int], None]
"""Called with (what, done, total); it cancels the work by raising `Cancelled`."""

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    """Send the reports made inside the block to `watcher`, or nowhere if it is None."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(what: str = "", done: int = 0, total: int = 0) -> None:
    """Say how far the work is (total 0: unknown). With no text, only offer a moment to cancel."""
    watcher = _watcher.get()
    if watcher:
        watcher(what, done, total)


@contextmanager
def portion(start: int, stop: int, whole: int) -> Iterator[None]:
    """Rescale the progress reported inside the block to steps start..stop of `whole` steps."""
    outer = _watcher.get()

    def scaled(what: str, done: int, total: int) -> None:
        if outer:
            outer(what, start + (stop - start) * done // max(total, 1), whole)

    with watched_by(scaled):
        yield


@contextmanager
def relabelled(what: str, step: int, steps: int) -> Iterator[None]:
    """Report all that happens inside the block as one step of a longer job."""
    outer = _watcher.get()

    def as_the_step(_what: str, _done: int, _total: int) -> None:
        if outer:
            outer(what, step, steps)

    with watched_by(as_the_step):
        report()
        yield
