"""The least of observers. Events are fired on the thread that owns the session."""

from collections.abc import Callable


class Event:
    def __init__(self) -> None:
        self._listeners: list[Callable[..., object]] = []

    def connect(self, *listeners: Callable[..., object]) -> None:
        self._listeners.extend(listeners)

    def __call__(self, *values: object) -> None:
        for listener in self._listeners:
            listener(*values)
