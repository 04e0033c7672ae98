"""The arrow keys in a confusion matrix."""

import numpy as np
from PySide6.QtCore import Qt

from workbench.figures.actions import SelectCell

_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
}


def cell_after(key: int, cell: SelectCell | None, classes: np.ndarray) -> SelectCell | None:
    """Where a key leads, among these classes in this order. None for any other key."""
    order = classes.tolist()
    if key not in _ARROWS or not order:
        return None
    if cell is None:
        return SelectCell(order[0], order[0])

    def moved(label: int, step: int) -> int:
        place = order.index(label) if label in order else 0
        return order[(place + step) % len(order)]

    down, across = _ARROWS[key]
    return SelectCell(moved(cell.truth, down), moved(cell.predicted, across))
