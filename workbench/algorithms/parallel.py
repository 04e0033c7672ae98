"""Chunks of GIL-free work on all cores, with progress and cancelling between chunks."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from workbench.core.progress import report

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_state = threading.local()


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One for each process: a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(THREADS, "workbench")


def chunks(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def parallel_map(
    work: Callable[[Item], Result], items: Sequence[Item], what: str = ""
) -> list[Result]:
    """`map` in order. The caller works too, so a quick job never queues behind a long one."""
    results: list[Any] = [None] * len(items)
    tickets = iter(range(len(items)))
    stopped = threading.Event() if len(items) > 1 else None
    if stopped is None:
        return [work(item) for item in items]

    def drain() -> None:
        nested, _state.busy = getattr(_state, "busy", False), True
        try:
            for index in tickets:
                if stopped.is_set():
                    return
                report(what, index, len(items))
                results[index] = work(items[index])
        except BaseException:
            stopped.set()
            raise
        finally:
            _state.busy = nested

    spare = 0 if getattr(_state, "busy", False) else min(THREADS, len(items)) - 1
    helpers = [_pool(os.getpid()).submit(drain) for _ in range(spare)]
    drain()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return results
