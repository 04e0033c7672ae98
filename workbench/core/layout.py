"""Where a data set has its samples, labels, groups, split and columns."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from pydantic import field_validator

from workbench.core.errors import WorkbenchError
from workbench.core.parameters import Parameters, parameter
from workbench.core.shell import options_line

AUTO = "auto"
NONE = "none"
_MOST_CHOICES_SHOWN = 20


class Layout(Parameters):
    """What a user says about a data set. The reader fills in the rest, and then loads by it."""

    samples: str = parameter("", "Which file, array or sheet has the samples; * matches any text.")
    pattern: str = parameter("", "What the parts of each file's path mean, as in {label}/*.png.")
    labels: str = parameter("", "A table or an array of labels, in order or keyed by file name.")
    columns: str = parameter("", "A table of more columns, in order or keyed by file name.")
    label_column: str = parameter(AUTO, "The labels' column: its name, first, last or none.")
    group_column: str = parameter(AUTO, "The column that says which samples belong together.")
    split_column: str = parameter(AUTO, "The column that says train, val or test.")
    kind: str = parameter(AUTO, "What the numbers are; auto takes a square count for a picture.")
    channels_first: bool | None = parameter(None, "An array is [series, channel, time], or not.")
    transpose: bool | None = parameter(None, "Swap each picture's rows and columns.")

    @field_validator("samples", "labels", "columns", "label_column", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        return str(value) if isinstance(value, os.PathLike | int) else value

    def changed(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    @property
    def keywords(self) -> dict[str, Any]:
        """What `wb.load_dataset` must be given to read by this layout."""
        return self.model_dump(exclude_defaults=True)

    @property
    def options(self) -> str:
        """The same, for the command line."""
        return options_line(self.keywords)


class Choice(NamedTuple):
    """One of several layouts that fit."""

    text: str
    changes: Mapping[str, Any]  # to the layout that was asked for


class Ambiguous(WorkbenchError):
    """Several layouts fit, so the user must choose. The likeliest comes first."""

    def __init__(self, question: str, choices: Sequence[Choice]) -> None:
        super().__init__(question, choices)
        self.question = question
        self.choices = tuple(choices)

    def __str__(self) -> str:
        shown = self.choices[:_MOST_CHOICES_SHOWN]
        options = [options_line(choice.changes) for choice in shown]
        width = max(map(len, options))
        lines = [f"  {option:{width}}  {choice.text}" for option, choice in zip(options, shown)]
        if len(self.choices) > len(shown):
            lines.append(f"  and {len(self.choices) - len(shown):,} more")
        return "\n".join([f"{self.question}. Choose with one of these:", *lines])
