"""Small lists and histograms of the table's columns. A click or a drag on one filters by it."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from workbench.core.short_names import short_names
from workbench.engine.samples.bins import Ranges, Values
from workbench.engine.samples.facets import Facet, FacetCounts
from workbench.engine.samples.filters import Pick
from workbench.figures.model import cell_text
from workbench.gui.theme import Theme
from workbench.gui.views.widgets import tooltip

Key = Qt.Key
Align = Qt.AlignmentFlag
_TITLE = 20  # pixels, as are the next four
_LINE = 15
_BARS = 28
_AXIS = 13
_MARGIN = 5
_NAME_LENGTH = 15
_VERDICTS = {True: "right", False: "wrong", None: "not tested"}
_HEADING = -1  # in place of a bar


class FacetView(QWidget):
    """Grey bars are the whole set, blue ones what the filter keeps, and orange ones its errors."""

    value_chosen = Signal(object, int)  # (Values, bin)
    range_chosen = Signal(object, int, int)  # (Ranges, first bin, last bin)
    cleared = Signal(str)  # (column)
    moved = Signal(QPoint)  # by the keyboard, to here

    def __init__(self) -> None:
        super().__init__(accessibleName="Filters by column")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.counts: Sequence[FacetCounts] = ()
        self._picks: Mapping[str, Pick] = {}
        self._tops = [0]
        self._current = (0, 0)  # a facet and a bar of it
        self._anchor: int | None = None  # the bar at which a range began

    def show_counts(self, counts: Sequence[FacetCounts], picks: Mapping[str, Pick]) -> None:
        self.counts = counts
        self._picks = picks
        self._tops = list(accumulate((_height_of(one.facet) for one in counts), initial=0))
        number, bar = self._current
        if number >= len(counts) or bar >= len(counts[number].kept):
            self._current = (0, 0)
            self._anchor = None
        self.setMinimumHeight(self._tops[-1] + _MARGIN)
        self.update()

    def area_of(self, number: int, bar: int) -> QRectF:
        facet = self.counts[number].facet
        wide = self.width() - 2 * _MARGIN
        top = self._tops[number] + _TITLE
        if isinstance(facet.bins, Values):
            return QRectF(_MARGIN, top + bar * _LINE, wide, _LINE)
        step = wide / len(facet.shown)
        return QRectF(_MARGIN + bar * step, top, step, _BARS)

    def _place_at(self, point: QPoint) -> tuple[int, int] | None:
        number = int(np.searchsorted(self._tops, point.y(), side="right")) - 1
        if not 0 <= number < len(self.counts):
            return None
        if point.y() < self._tops[number] + _TITLE:
            return number, _HEADING
        return number, self._bar_at(number, point)

    def _bar_at(self, number: int, point: QPoint) -> int:
        facet = self.counts[number].facet
        first = self.area_of(number, 0)
        if isinstance(facet.bins, Values):
            bar = (point.y() - first.top()) // _LINE
        else:
            bar = (point.x() - first.left()) // first.width()
        return int(np.clip(bar, 0, len(facet.shown) - 1))

    def _choose(self) -> None:
        number, bar = self._current
        facet = self.counts[number].facet
        anchor = bar if self._anchor is None else self._anchor
        self._anchor = None
        if isinstance(facet.bins, Values):
            self.value_chosen.emit(facet.bins, int(facet.shown[bar]))
        else:
            self.range_chosen.emit(facet.bins, min(anchor, bar), max(anchor, bar))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = self._place_at(event.position().toPoint())
        if place is None or event.button() != Qt.MouseButton.LeftButton:
            return
        if place[1] == _HEADING:
            self.cleared.emit(self.counts[place[0]].facet.bins.name)
        else:
            self._current = place
            self._anchor = place[1]
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._anchor is not None:
            number, _ = self._current
            self._current = (number, self._bar_at(number, event.position().toPoint()))
            self.update()

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        if self._anchor is not None:
            self._choose()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Arrows move, Shift extends a range, and Space or Enter chooses."""
        if not self.counts:
            event.ignore()
        elif event.key() in (Key.Key_Space, Key.Key_Return):
            self._choose()
        elif event.key() in (Key.Key_Up, Key.Key_Down):
            self._step_down(1 if event.key() == Key.Key_Down else -1)
        elif event.key() in (Key.Key_Left, Key.Key_Right):
            extends = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._step_across(1 if event.key() == Key.Key_Right else -1, extends)
        else:
            event.ignore()
        self.update()

    def _step_down(self, step: int) -> None:
        number, bar = self._current
        facet = self.counts[number].facet
        self._anchor = None
        if isinstance(facet.bins, Values) and 0 <= bar + step < len(facet.shown):
            self._current = (number, bar + step)
        else:
            self._current = ((number + step) % len(self.counts), 0)
        self.moved.emit(self.area_of(*self._current).center().toPoint())

    def _step_across(self, step: int, extends: bool) -> None:
        number, bar = self._current
        if not extends:
            self._anchor = None
        elif self._anchor is None:
            self._anchor = bar
        self._current = (number, int(np.clip(bar + step, 0, len(self.counts[number].kept) - 1)))

    def event(self, event: Any) -> bool:
        if event.type() != QEvent.Type.ToolTip:
            return super().event(event)
        place = self._place_at(event.pos())
        QToolTip.showText(event.globalPos(), tooltip(self._tip(*place) if place else ""))
        return True

    def _tip(self, number: int, bar: int) -> str:
        facet, kept, wrong = self.counts[number]
        if bar == _HEADING:
            return f"{facet.title}: the column {facet.bins.name}. Click here to clear its filter."
        condition = facet.bins.condition(facet.shown[bar])
        return f"{condition}: {kept[bar]:,} of {facet.totals[bar]:,} shown, {wrong[bar]:,} misread"

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = Theme.current()
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.colour("ground"))
            for number, counts in enumerate(self.counts):
                top = self._tops[number]
                if event.rect().intersects(QRect(0, top, self.width(), _height_of(counts.facet))):
                    self._paint_title(painter, number, theme)
                    if isinstance(counts.facet.bins, Values):
                        self._paint_list(painter, number, theme)
                    else:
                        self._paint_histogram(painter, number, counts.facet.bins, theme)
            if self.counts and (self.hasFocus() or self._anchor is not None):
                number, bar = self._current
                first = self.area_of(number, bar if self._anchor is None else self._anchor)
                painter.setPen(theme.colour("cursor"))
                painter.drawRect(first.united(self.area_of(number, bar)))

    def _paint_title(self, painter: QPainter, number: int, theme: Theme) -> None:
        facet = self.counts[number].facet
        is_picked = facet.bins.name in self._picks
        area = QRectF(_MARGIN, self._tops[number], self.width() - 2 * _MARGIN, _TITLE - 1)
        title = facet.title
        if isinstance(facet.bins, Values) and len(facet.shown) < len(facet.bins) - 1:
            title = f"{title}: {len(facet.shown)} of {len(facet.bins) - 1:,}"
        _use_font(painter, 11, bold=True)
        painter.setPen(theme.colour("query" if is_picked else "text"))
        _write(painter, area.adjusted(0, 0, -10, 0), title, Align.AlignBottom)
        if is_picked:
            painter.drawText(area, Align.AlignBottom | Align.AlignRight, "×")

    def _paint_list(self, painter: QPainter, number: int, theme: Theme) -> None:
        facet, kept, _ = self.counts[number]
        values = [facet.bins.value(place) for place in facet.shown.tolist()]
        texts = tuple(_text_of(value, facet.is_verdict) for value in values)
        short = short_names(texts, _NAME_LENGTH)
        pick = self._picks.get(facet.bins.name)
        layers = _layers_of(self.counts[number])
        for bar, (value, text) in enumerate(zip(values, texts)):
            area = self.area_of(number, bar).adjusted(0, 1, 0, -1)
            for (colour, shares), opacity in zip(layers, (0.3, 0.22, 0.45)):
                if shares[bar]:
                    wide = max(1.5, area.width() * shares[bar])
                    painter.setOpacity(opacity)
                    part = QRectF(area.left(), area.top(), wide, area.height())
                    painter.fillRect(part, theme.colour(colour))
            painter.setOpacity(1)
            _use_font(painter, 11, bold=pick is not None and value in pick.values)
            painter.setPen(theme.colour("text" if kept[bar] else "muted"))
            count = f"{kept[bar]:,}"
            painter.drawText(area, Align.AlignRight | Align.AlignVCenter, count)
            room = area.adjusted(3, 0, -painter.fontMetrics().horizontalAdvance(count) - 4, 0)
            _write(painter, room, short[text], Align.AlignVCenter)

    def _paint_histogram(self, painter: QPainter, number: int, bins: Ranges, theme: Theme) -> None:
        """Heights are square roots, so that a few errors still show beside many samples."""
        for (colour, shares), opacity in zip(_layers_of(self.counts[number]), (0.6, 0.55, 1)):
            painter.setOpacity(opacity)
            heights = _BARS * np.sqrt(shares)
            for bar in np.flatnonzero(shares).tolist():
                area = self.area_of(number, bar).adjusted(0, 0, -1, 0)
                area.setTop(area.bottom() - max(heights[bar], 1))
                painter.fillRect(area, theme.colour(colour))
        if bins.edges:
            top = self.area_of(number, 0).bottom()
            axis = QRectF(_MARGIN, top, self.width() - 2 * _MARGIN, _AXIS)
            _use_font(painter, 10)
            painter.setPen(theme.colour("muted"))
            painter.drawText(axis, Align.AlignLeft, f"< {bins.edges[0]:g}")
            painter.drawText(axis, Align.AlignRight, f"≥ {bins.edges[-1]:g}")


def _layers_of(counts: FacetCounts) -> list[tuple[str, np.ndarray]]:
    """Colours, and bars as shares of the longest. A run's own bars show that run's errors."""
    facet, kept, wrong = counts
    if facet.is_verdict:
        wrong = kept * [facet.bins.value(place) is False for place in facet.shown.tolist()]
    most = facet.totals.max(initial=1)
    return [("link", facet.totals / most), ("query", kept / most), ("wrong", wrong / most)]


def _height_of(facet: Facet) -> int:
    return _TITLE + (_LINE * len(facet.shown) if isinstance(facet.bins, Values) else _BARS + _AXIS)


def _text_of(value: Any, is_verdict: bool) -> str:
    if is_verdict:
        return _VERDICTS[value]
    return "(none)" if value is None else cell_text(value)


def _use_font(painter: QPainter, pixels: int, bold: bool = False) -> None:
    font = painter.font()
    font.setPixelSize(pixels)
    font.setBold(bold)
    painter.setFont(font)


def _write(painter: QPainter, area: QRectF, text: str, alignment: Align) -> None:
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(area.width()))
    painter.drawText(area, alignment | Qt.TextFlag.TextSingleLine, fitted)
