"""What the session asks the user. The window shows it without blocking."""

from collections.abc import Mapping
from dataclasses import dataclass

from workbench.session.jobs import Action


@dataclass(frozen=True)
class Question:
    text: str
    answers: Mapping[str, Action]  # by the button's text; the first is the default
    dismissal: str = "Cancel"  # the button that does nothing
