"""Views of an evaluation."""

from collections.abc import Sequence

import numpy as np

from workbench.core.confusion import block_order
from workbench.core.evidence import Table
from workbench.core.result import Part, Result
from workbench.figures.actions import SelectCell
from workbench.figures.model import (
    CellGrid,
    Figure,
    Layer,
    Lines,
    Scale,
    Share,
    box,
    cell_at,
    grid_bounds,
)

UNREAD_NAME = "none"
MANY_CLASSES = 12  # with more, a matrix is worth ordering


def percent(share: float | None, digits: int = 1) -> str:
    return "–" if share is None else f"{100 * share:.{digits}f} %"


def accuracy_text(result: Result) -> str:
    """A range, for a set whose copies cannot be told from look-alikes."""
    if result.accuracy_range is None:
        return percent(result.accuracy, 2)
    low, high = result.accuracy_range
    return f"{100 * low:.1f} to {percent(high)}"


def interval_text(interval: tuple[float, float]) -> str:
    return f"{100 * interval[0]:.1f} to {100 * interval[1]:.1f}"


def headline(result: Result) -> str:
    """The accuracy with its 95 % interval."""
    return f"{accuracy_text(result)}  ({interval_text(result.interval)})"


def split_text(result: Result) -> str:
    """What was really held out, such as "grouped split of whole groups"."""
    if result.split == "given":
        return f"given split: {result.held_out}"
    return f"{result.split} split of {result.held_out}"


def read_names(result: Result) -> tuple[str, ...]:
    """By place among the labels. The last is for a sample that was not read."""
    return (*result.labels, UNREAD_NAME)


def cell_title(result: Result, cell: SelectCell) -> str:
    count = result.cells.count_at(cell.truth, cell.predicted)
    return (
        f"True {result.labels[cell.truth]}, read {read_names(result)[cell.predicted]} ({count:,})"
    )


def classes_in_order(result: Result, in_blocks: bool, met_only: bool = False) -> np.ndarray:
    """The classes of a matrix. `met_only` leaves out those that no sample had or was read as."""
    count = len(result.labels)
    order = block_order(result.cells, count) if in_blocks else np.arange(count)
    if met_only:
        return order[np.isin(order, np.append(result.cells.truths, result.cells.reads))]
    return order


def confusion_figure(
    result: Result, shares: bool, selected: SelectCell | None, order: np.ndarray | None = None
) -> Figure:
    """Errors have a colour scale of their own, so that the diagonal cannot drown them."""
    cells = result.cells
    unread = len(result.labels)
    down = np.arange(unread) if order is None else order
    across = np.append(down, unread) if (cells.reads == unread).any() else down
    place_of = np.full(unread + 1, -1)
    place_of[across] = np.arange(len(across))
    values = cells.counts.astype(np.float64)
    if shares:
        values *= 100 / result.tally(result.readings["truth"])[cells.truths]
    is_wrong = cells.truths != cells.reads
    label = "errors, % of row" if shares else "errors"
    scale = Scale("errors", 0, float(values.max(initial=1, where=is_wrong)), label)
    shape = (len(down), len(across))

    def text_of(value: float) -> str:
        return f"{value:.1f}" if shares and value < 9.95 else f"{value:.0f}"

    def grid(which: np.ndarray | slice, scale: Scale, opacity: float, name: str = "") -> CellGrid:
        rows = place_of[cells.truths[which]]
        columns = place_of[cells.reads[which]]
        return CellGrid(rows, columns, values[which], shape, scale, opacity, text_of, name)

    layers: list[Layer] = [
        grid(slice(None), scale, 0, "values"),
        grid(~is_wrong, Scale("right", -1, 0), 0.3),
        grid(is_wrong, scale, 1),
    ]
    if selected and min(place_of[[selected.truth, selected.predicted]]) >= 0:
        outline = box(place_of[selected.predicted], place_of[selected.truth])
        layers.append(Lines(outline, "cursor", 2.5))

    def click(x: float, y: float) -> SelectCell | None:
        cell = cell_at(shape, x, y)
        return SelectCell(int(down[cell[0]]), int(across[cell[1]])) if cell else None

    names = read_names(result)
    return Figure(
        "",
        layers,
        grid_bounds(*shape),
        "read as",
        "true class",
        [names[label] for label in across.tolist()],
        [names[label] for label in down.tolist()],
        square=True,
        downward=True,
        bar=scale,
        click=click,
        tip=lambda x, y: cell_title(result, cell) if (cell := click(x, y)) else "",
    )


def _share(share: float | None) -> Share | None:
    return None if share is None else Share(share)


def class_table(result: Result, classes: Sequence[int] | None = None) -> Table:
    """Of these classes, or of all."""
    pairs = result.cells.confused()
    names = read_names(result)
    taken_for = dict(zip(pairs.truths[::-1].tolist(), pairs.reads[::-1].tolist()))
    counts = result.tally(result.readings["truth"]).tolist()
    precision = result.precision
    recall = result.recall
    rows = tuple(
        (
            names[label],
            counts[label],
            _share(precision[label]),
            _share(recall[label]),
            names[taken_for[label]] if label in taken_for else None,
        )
        for label in (range(len(counts)) if classes is None else classes)
    )
    return Table(("Class", "Tested", "Precision", "Recall", "Taken for"), rows)


def worst_classes(result: Result) -> list[int]:
    """The tested ones, by their errors."""
    truths = result.readings["truth"]
    errors = result.tally(truths[~result.correct])
    order = np.argsort(-errors, kind="stable")
    return order[result.tally(truths)[order] > 0].tolist()


def worst_cells(result: Result, most: int) -> list[SelectCell]:
    pairs = result.cells.confused()
    return list(map(SelectCell, pairs.truths[:most].tolist(), pairs.reads[:most].tolist()))


def pair_table(result: Result, most: int, whole: Result | None = None) -> Table:
    """A row for each of `worst_cells`. `whole` is the run that the result was narrowed from."""
    names = read_names(result)
    tested = result.tally((whole or result).readings["truth"]).tolist()
    pairs = [numbers[:most].tolist() for numbers in result.cells.confused()]
    rows = tuple(
        (names[truth], names[read], count, Share(count / tested[truth]))
        for truth, read, count in zip(*pairs)
    )
    return Table(("True", "Read as", "Errors", "Of class"), rows)


def parts_table(column: str, parts: Sequence[Part]) -> Table:
    rows = tuple(
        (part.value, part.tested, Share(part.accuracy), interval_text(part.interval))
        for part in parts
    )
    return Table((column, "Tested", "Accuracy", "95 % interval"), rows)
