"""A page as its author wants it in a paper."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from workbench.core.errors import WorkbenchError
from workbench.core.evidence import Table
from workbench.core.parameters import Parameters, parameter
from workbench.figures.model import Figure, FigurePage

_MOST_ACROSS = 3


class Paper(Parameters):
    """The size and the type of a saved figure."""

    width: float = parameter(7.0, "In inches.", 1.5, 40)
    height: float = parameter(4.5, "In inches.", 1, 40)
    font: str = parameter("", "An installed font family; empty for the window's own.")
    font_size: float = parameter(8.0, "In points.", 4, 36)


class Choice(NamedTuple):
    """Panels are named by their own titles."""

    panels: Sequence[str]  # those to draw, in this order
    titles: Mapping[str, str]  # new ones for some
    caption: str


def panels_of(page: FigurePage) -> dict[str, Figure | Table]:
    """By title, with a number added where two have the same."""
    named: dict[str, Figure | Table] = {}
    for panel in (panel for row in page.rows for panel in row):
        title = panel.title or f"Panel {len(named) + 1}"
        named[f"{title} ({len(named) + 1})" if title in named else title] = panel
    return named


def as_chosen(page: FigurePage, choice: Choice) -> FigurePage:
    """With all its panels, a page keeps its own rows."""
    offered = panels_of(page)
    if not choice.panels:
        raise WorkbenchError("Choose at least one panel")
    for name in (*choice.panels, *choice.titles):
        if name not in offered:
            raise WorkbenchError(f"There is no panel {name!r}; there are: {', '.join(offered)}")
    panels = [
        replace(offered[name], title=choice.titles[name])
        if name in choice.titles
        else offered[name]
        for name in choice.panels
    ]
    lengths = [len(row) for row in page.rows]
    if list(choice.panels) != list(offered):
        across = 2 if len(panels) == _MOST_ACROSS + 1 else _MOST_ACROSS
        lengths = [across] * -(-len(panels) // across)
    rows = [panels[sum(lengths[:place]) :][:length] for place, length in enumerate(lengths)]
    return replace(page, rows=rows, caption=choice.caption)
