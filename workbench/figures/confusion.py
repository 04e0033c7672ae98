"""Views of an evaluation."""

import numpy as np

from workbench.core.evidence import Table
from workbench.core.result import Result
from workbench.figures.actions import SelectCell
from workbench.figures.model import (
    Figure,
    Labels,
    Layer,
    Lines,
    Picture,
    Scale,
    box,
    cell_at,
    grid_bounds,
    xy,
)

UNREAD_NAME = "none"


def percent(share: float | None, digits: int = 1) -> str:
    return "–" if share is None else f"{100 * share:.{digits}f} %"


def accuracy_text(result: Result) -> str:
    """A range, for a set whose copies cannot be told from look-alikes."""
    if result.accuracy_range is None:
        return percent(result.accuracy, 2)
    low, high = result.accuracy_range
    return f"{100 * low:.1f} to {percent(high)}"


def headline(result: Result) -> str:
    """The accuracy with its 95 % interval."""
    low, high = result.interval
    return f"{accuracy_text(result)}  ({100 * low:.1f} to {100 * high:.1f})"


def split_text(result: Result) -> str:
    """What was really held out, such as "grouped split of whole groups"."""
    if result.split == "given":
        return f"given split: {result.held_out}"
    return f"{result.split} split of {result.held_out}"


def cell_title(result: Result, cell: SelectCell) -> str:
    read = [*result.labels, UNREAD_NAME][cell.predicted]
    return f"True {result.labels[cell.truth]}, read {read} ({result.counts[cell.truth, cell.predicted]:,})"


def confusion_figure(result: Result, shares: bool, selected: SelectCell | None) -> Figure:
    """Errors have a colour scale of their own, so that the diagonal cannot drown them."""
    counts = result.counts if result.counts[:, -1].any() else result.confusion
    values = (
        100 * counts / np.maximum(counts.sum(1, keepdims=True), 1)
        if shares
        else counts.astype(np.float32)
    )
    diagonal = np.eye(len(counts), counts.shape[1], dtype=np.bool_)
    errors = np.where(diagonal | (counts == 0), np.nan, values)
    scale = Scale(
        "errors",
        0,
        float(values.max(initial=1, where=~diagonal)),
        "errors, % of row" if shares else "errors",
    )
    layers: list[Layer] = [
        Picture(values, Scale("ink"), opacity=0, name="values"),
        Picture(np.where(diagonal & (counts > 0), 1, np.nan), Scale("right"), opacity=0.3),
        Picture(errors, scale),
    ]
    strong = errors > 0.65 * scale.high
    for colour, some in (("text", ~strong), ("ground", strong)):
        rows, columns = np.nonzero(some & (counts > 0))
        texts = [_cell_text(value, shares) for value in values[rows, columns]]
        layers.append(Labels(xy(columns, rows), texts, colour, room=1))
    if selected:
        layers.append(Lines(box(selected.predicted, selected.truth), "cursor", 2.5))

    def click(x: float, y: float) -> SelectCell | None:
        cell = cell_at(counts.shape, x, y)
        return SelectCell(*cell) if cell else None

    return Figure(
        "",
        layers,
        grid_bounds(*counts.shape),
        "read as",
        "true class",
        [*result.labels, UNREAD_NAME][: counts.shape[1]],
        result.labels,
        square=True,
        downward=True,
        bar=scale,
        click=click,
        tip=lambda x, y: cell_title(result, cell) if (cell := click(x, y)) else "",
    )


def _cell_text(value: float, is_share: bool) -> str:
    return f"{value:.1f}" if is_share and value < 9.95 else f"{value:.0f}"


def class_table(result: Result) -> Table:
    wrong = result.confusion * ~np.eye(len(result.labels), dtype=bool)
    rows = tuple(
        (
            label,
            int(count),
            percent(precision),
            percent(recall),
            result.labels[row.argmax()] if row.any() else "–",
        )
        for label, count, precision, recall, row in zip(
            result.labels, result.counts.sum(1), result.precision, result.recall, wrong
        )
    )
    return Table(("Class", "Tested", "Precision", "Recall", "Taken for"), rows)
