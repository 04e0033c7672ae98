"""Pieces of a report's HTML. Everything from the user is escaped."""

import base64
from collections.abc import Callable, Iterable
from html import escape

from workbench.core.evidence import Cell, Table
from workbench.figures.model import FigurePage, cell_text

Render = Callable[[FigurePage, tuple[int, int]], bytes]
"""A page, at a size, as PNG."""

_LONGEST_CELL = 200  # characters


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def image(render: Render, page: FigurePage, size: tuple[int, int], description: str) -> str:
    source = f"data:image/png;base64,{base64.b64encode(render(page, size)).decode()}"
    return f'<img width="{size[0]}" alt="{escape(description)}" src="{source}">'


def table(shown: Table) -> str:
    def line(tag: str, cells: Iterable[Cell]) -> str:
        texts = [escape(cell_text(cell)[:_LONGEST_CELL]) for cell in cells]
        return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts)

    body = line("th", shown.columns) + "".join(line("td", row) for row in shown.rows)
    return f"<table>{body}</table>{paragraph(shown.caption)}"


def folded(heading: str, body: str, is_open: bool = False) -> str:
    opening = "<details open>" if is_open else "<details>"
    return f"{opening}<summary>{escape(heading)}</summary>{body}</details>"
