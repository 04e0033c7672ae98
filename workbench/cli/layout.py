"""The options that every command has for saying how its data set is laid out."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Annotated, Any

import typer

LayoutOptions = dict[str, Any]
"""Those that were given, as the keywords of `wb.load_dataset`."""

_PANEL = "How the data set is laid out"


def _text(metavar: str, text: str) -> Any:
    return Annotated[str | None, typer.Option(metavar=metavar, help=text, rich_help_panel=_PANEL)]


def _switch(flags: str, text: str) -> Any:
    return Annotated[bool | None, typer.Option(flags, help=text, rich_help_panel=_PANEL)]


_OPTIONS = {
    "samples": _text("NAME", "Which file, array or sheet has the samples."),
    "pattern": _text("TEXT", "What each file's path means, as in '{label}/*_{group}.png'."),
    "labels": _text("FILE", "A table or an array of labels, in order or keyed by file name."),
    "columns": _text("FILE", "More columns, in order or keyed by file name."),
    "label_column": _text("NAME", "The labels' column: its name, first, last or none."),
    "group_column": _text("NAME", "The column that says which samples belong together."),
    "split_column": _text("NAME", "The column that says train, val or test."),
    "kind": _text("image|series", "What a row of numbers is."),
    "channels_first": _switch("--channels-first/--channels-last", "Of an array of series."),
    "transpose": _switch("--transpose/--no-transpose", "Swap each picture's rows and columns."),
}


def with_layout_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets them together, as its parameter `layout`."""
    options = {name: (annotation, None) for name, annotation in _OPTIONS.items()}
    return with_grouped_options(command, "layout", options)


def with_grouped_options(
    command: Callable[..., None], group: str, options: Mapping[str, tuple[Any, Any]]
) -> Callable[..., None]:
    """Typer sees each option, by its annotation and default. The command gets those that are set."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in options}
        values = {name: value for name, value in given.items() if value is not None}
        command(**{group: values}, **arguments)

    own = inspect.signature(command).parameters
    parameters = [parameter for name, parameter in own.items() if name != group]
    for name, (annotation, default) in options.items():
        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter(name, keyword, default=default, annotation=annotation))
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
