"""Runs work that releases the GIL on all cores, with progress and cancelling between items."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from itertools import islice
from typing import Any

from workbench.core.progress import report

THREADS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_state = threading.local()


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One for each process: a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(THREADS, "workbench")


def chunks(count: int, size: int) -> list[slice]:
    """Slices of `size` items that cover range(count). The last may be shorter."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def parallel_map[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], what: str = ""
) -> list[Result]:
    """`[work(item) for item in items]` on several threads, with progress reported as `what`.

    The calling thread works too, so a quick job never queues behind a long one. A call from
    inside `work` takes no further threads. The first exception stops the remaining items.
    """
    if len(items) <= 1:
        return [work(item) for item in items]
    results: list[Any] = [None] * len(items)
    unclaimed = iter(range(len(items)))  # shared, so each index goes to one thread
    stopped = threading.Event()

    def drain() -> None:
        was_busy = _is_busy()
        _state.busy = True
        try:
            for index in unclaimed:
                if stopped.is_set():
                    return
                report(what, index, len(items))
                results[index] = work(items[index])
        except BaseException:
            stopped.set()
            raise
        finally:
            _state.busy = was_busy

    spare_threads = 0 if _is_busy() else min(THREADS, len(items)) - 1
    helpers = [_pool(os.getpid()).submit(drain) for _ in range(spare_threads)]
    drain()
    for helper in helpers:
        if not helper.cancel():  # it has started, so wait for it
            helper.result()
    return results


def ahead[Item](items: Iterable[Item]) -> Iterator[Item]:
    """The same items, each made on another thread while the one before is used.

    The first is begun at once.
    """
    remaining = iter(items)
    context = copy_context()  # so that the other thread reports its progress too
    maker = ThreadPoolExecutor(1, "workbench-ahead")

    def begin() -> Future[list[Item]]:
        return maker.submit(context.run, lambda: list(islice(remaining, 1)))

    def made(coming: Future[list[Item]]) -> Iterator[Item]:
        with maker:
            while one := coming.result():
                coming = begin()
                yield one[0]

    return made(begin())


def _is_busy() -> bool:
    """Whether this thread is already working for a `parallel_map`."""
    return getattr(_state, "busy", False)
