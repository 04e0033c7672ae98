"""Events, by which the session tells the window what changed. They fire on the session's thread."""

from collections.abc import Callable


class Event:
    """Calling it calls each listener, in the order in which they were connected."""

    def __init__(self) -> None:
        self._listeners: list[Callable[..., object]] = []

    def connect(self, *listeners: Callable[..., object]) -> None:
        self._listeners.extend(listeners)

    def __call__(self, *values: object) -> None:
        for listener in self._listeners:
            listener(*values)
