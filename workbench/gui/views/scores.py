"""A bar for each class's score."""

from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from workbench.core.evidence import Table
from workbench.core.short_names import short_names
from workbench.engine.explaining.explanation import Explanation
from workbench.figures.model import FigurePage
from workbench.gui.theme import Theme

_SHOWN = 10  # the best; an export has them all
_ROW = 15
_SHORT_NAME = 6  # characters; with longer ones, five bars take the room of ten
_NAME_LENGTH = 20


class ScoreBars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bars: list[tuple[str, float, str, str]] = []  # class, length, score, colour
        self._explanation: Explanation | None = None
        self.setFixedHeight(_ROW * _SHOWN // 2 + 2)

    def show_scores(self, explanation: Explanation | None) -> None:
        self._explanation = explanation
        has_scores = explanation is not None and explanation.decision.scores.meaning
        self.bars = _bars(explanation) if explanation and has_scores else []
        self.update()

    def for_export(self) -> FigurePage:
        if not (self.bars and (shown := self._explanation)):
            return FigurePage("", [])
        scores = shown.decision.scores
        rows = tuple((shown.classes[k], float(scores.values[0, k])) for k in shown.ranking)
        return FigurePage("Scores", [[Table(("Class", scores.meaning), rows, marked=(0,))]])

    def paintEvent(self, _event: Any) -> None:
        theme = Theme.current()
        has_long_names = any(len(name) > _SHORT_NAME for name, *_ in self.bars)
        columns = 1 if has_long_names else 2
        half = self.width() / columns
        with QPainter(self) as painter:
            font = painter.font()
            font.setPixelSize(11)
            painter.setFont(font)
            metrics = painter.fontMetrics()
            name_width = (
                min(
                    int(half / 2) - 18,
                    max((metrics.horizontalAdvance(bar[0]) for bar in self.bars), default=0),
                )
                + 2
            )
            for place, (name, length, score, colour) in enumerate(
                self.bars[: columns * _SHOWN // 2]
            ):
                across, down = divmod(place, _SHOWN // 2)
                line = QRectF(across * half, down * _ROW, half - 8, _ROW)
                track = line.adjusted(name_width + 4, 3, -40, -3)
                painter.fillRect(track, theme.colour("ground"))
                painter.fillRect(
                    QRectF(track.x(), track.y(), track.width() * length, track.height()),
                    theme.colour(colour),
                )
                painter.setPen(theme.colour("text"))
                name = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, name_width)
                painter.drawText(
                    line, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, name
                )
                painter.drawText(
                    line, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, score
                )


def _bars(explanation: Explanation) -> list[tuple[str, float, str, str]]:
    values = explanation.decision.scores.values[0]
    allowed = explanation.decision.allowed[0]
    valid = allowed & np.isfinite(values)
    lengths = np.where(valid, values - values.min(initial=0, where=valid), 0)
    lengths = lengths / (lengths.max() or 1)
    colours = {explanation.subject.label: "right", explanation.predicted: "query"}
    short = short_names(explanation.classes, _NAME_LENGTH)
    bars = []
    for label in explanation.ranking[:_SHOWN]:
        name = explanation.classes[label]
        score = _score_text(values[label]) if allowed[label] else "shut"
        if explanation.author and not valid[label]:  # it came with no score
            continue
        bars.append((short[name], float(lengths[label]), score, colours.get(name, "link")))
    return bars


def _score_text(value: float) -> str:
    if not np.isfinite(value):
        return "–"
    return f"{value:.2f}" if abs(value) < 100 else f"{value:.0f}"
