"""Failures that are the user's to fix, each with a message that names the cause."""


class WorkbenchError(ValueError):
    """Bad input. Every interface shows the message and no traceback."""


class NoInk(WorkbenchError):
    """A picture is blank, so there is no glyph to work on."""

    def __init__(self, message: str = "No ink") -> None:
        super().__init__(message)


class Cancelled(BaseException):
    """Unwinds a cancelled job. Like KeyboardInterrupt, it passes through `except Exception`."""


def describe(error: BaseException) -> str:
    """An error as one line for the user. An unexpected error is prefixed with its type."""
    if isinstance(error, WorkbenchError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"{type(error).__name__}: {error}"
