"""A bar for each class's score."""

from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from workbench.core.evidence import Table
from workbench.engine.explaining.explanation import Explanation
from workbench.figures.model import FigurePage
from workbench.gui.theme import Theme

_SHOWN = 10  # the best; an export has them all
_ROW = 15


class ScoreBars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bars: list[tuple[str, float, str, str]] = []  # class, length, score, colour
        self._explanation: Explanation | None = None
        self.setFixedHeight(_ROW * _SHOWN // 2 + 2)

    def show_scores(self, explanation: Explanation | None) -> None:
        self._explanation = explanation
        self.bars = _bars(explanation) if explanation else []
        self.update()

    def for_export(self) -> FigurePage:
        if not (shown := self._explanation):
            return FigurePage("", [])
        scores = shown.decision.scores
        rows = tuple((shown.classes[k], float(scores.values[0, k])) for k in shown.ranking)
        return FigurePage("Scores", [[Table(("Class", scores.meaning), rows, marked=(0,))]])

    def paintEvent(self, _event: Any) -> None:
        theme = Theme.current()
        half = self.width() / 2
        with QPainter(self) as painter:
            font = painter.font()
            font.setPixelSize(11)
            painter.setFont(font)
            metrics = painter.fontMetrics()
            name_width = (
                min(48, max((metrics.horizontalAdvance(bar[0]) for bar in self.bars), default=0))
                + 2
            )
            for place, (name, length, score, colour) in enumerate(self.bars):
                across, down = divmod(place, _SHOWN // 2)
                line = QRectF(across * half, down * _ROW, half - 8, _ROW)
                track = line.adjusted(name_width + 4, 3, -40, -3)
                painter.fillRect(track, theme.colour("ground"))
                painter.fillRect(
                    QRectF(track.x(), track.y(), track.width() * length, track.height()),
                    theme.colour(colour),
                )
                painter.setPen(theme.colour("text"))
                name = metrics.elidedText(name, Qt.TextElideMode.ElideRight, name_width)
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
    bars = []
    for label in explanation.ranking[:_SHOWN]:
        name = explanation.classes[label]
        score = _score_text(values[label]) if allowed[label] else "shut"
        bars.append((name, float(lengths[label]), score, colours.get(name, "link")))
    return bars


def _score_text(value: float) -> str:
    if not np.isfinite(value):
        return "–"
    return f"{value:.2f}" if abs(value) < 100 else f"{value:.0f}"
