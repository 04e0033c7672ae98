"""The page with its boxes, and the tools to correct and label them."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QBoxLayout, QMenu, QScrollArea, QToolButton, QWidget

from workbench.core.page import Box
from workbench.core.wording import counted
from workbench.gui.views.canvas import Guides, PageCanvas
from workbench.gui.views.form import Choice, Form
from workbench.gui.views.widgets import LabelField, button, column, plain_label, row
from workbench.scan.editing import true_boxes_on
from workbench.scan.stages import PAGE, SCAN_STAGES
from workbench.session.state import Session

Key = Qt.Key
_SELECTION = "the selection"
_ROWS = "down the rows"
_COLUMNS = "across the columns"
_STEPS: dict[int, int] = {Key.Key_Right: 1, Key.Key_Space: 1, Key.Key_Left: -1}
_PAGE_TURNS: dict[int, int] = {Key.Key_PageDown: 1, Key.Key_PageUp: -1}


class ScanPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._scans = session.scans
        self._boxes = session.boxes
        self._labelling = session.labelling
        self._reviewing = False  # each label then moves on to the least sure glyph
        self.canvas = PageCanvas()
        self.canvas.chosen.connect(self._choose)
        self.canvas.framed.connect(self._frame)
        self.canvas.resized.connect(lambda old, new: self._boxes.draw(tuple(new), [tuple(old)]))
        self.canvas.typed.connect(self._label_chosen)
        self.form = Form()
        self.form.edited.connect(self._boxes.change_setting)
        self._settings_panel = QScrollArea(widgetResizable=True, visible=False, fixedWidth=230)
        self._settings_panel.setWidget(self.form)
        self.summary = plain_label(wrap=True, muted=True)
        middle = row((self.canvas, 1), self._settings_panel)
        top = (self._page_tools(), self._box_tools())
        self.setLayout(column(*top, (middle, 1), self.summary, *self._label_tools(), margin=4))
        session.scans.changed.connect(self._show)

    def _page_tools(self) -> QBoxLayout:
        self.page = Choice("The page to show.")
        self.page.activated.connect(self._scans.show_page)
        self.stage = Choice("The page, or what the finder saw in it.", SCAN_STAGES)
        self.stage.setMinimumContentsLength(10)
        self.stage.textActivated.connect(self._scans.show_stage)
        self.settings = button(
            "Settings", "How glyphs and tables are found.", self._toggle_settings, checkable=True
        )
        return row((self.page, 1), self.stage, self.settings)

    def _box_tools(self) -> QBoxLayout:
        boxes = self._boxes
        self.box = button("Box", "Drag out a new box.", lambda: self._use_tool(self.box), True)
        self.crop = button(
            "Crop", "Drag out the part to keep.", lambda: self._use_tool(self.crop), True
        )
        self.merge = button("Merge", "Make one box of the selected ones.", boxes.merge_chosen)
        self.split = button(
            "Split", "Cut the selected box where it reads best.", boxes.split_chosen
        )
        self.delete = button("Delete", "Delete the selected boxes (Del).", boxes.delete_chosen)
        self.turn = button("Turn", "Turn the page a quarter clockwise.", lambda: boxes.turn(90))
        menu = QMenu(self)
        menu.addAction("Turn a quarter anticlockwise", lambda: boxes.turn(-90))
        menu.addAction("Turn 2° clockwise", lambda: boxes.turn(2))
        menu.addAction("Turn 2° anticlockwise", lambda: boxes.turn(-2))
        menu.addAction("Find the glyphs again", boxes.find_again)
        menu.addAction("Read as `workbench read` does", self._session.opener.use_reader_defaults)
        menu.addAction("Remove this page", boxes.remove_page)
        more = QToolButton(text="More", popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        more.setMenu(menu)
        return row(self.box, self.merge, self.split, self.delete, None, self.crop, self.turn, more)

    def _label_tools(self) -> tuple[QBoxLayout, QBoxLayout]:
        self.label = LabelField(placeholderText="Label, then Enter")
        self.label.setToolTip("One-letter labels can also be typed on the page.")
        self.label.returnPressed.connect(self._apply_label)
        self.target = Choice(
            "Label the selection, or repeat the typed sequence once over the whole page.",
            (_SELECTION, _ROWS, _COLUMNS),
        )
        self.target.setMinimumContentsLength(14)
        self.target.activated.connect(lambda _: self.label.setFocus())
        self.accept = button(
            "Accept confident",
            "Make every confident reading a label.",
            self._labelling.accept_confident,
        )
        self.review = button(
            "Review doubtful",
            "Go to the least sure glyph; each label then moves to the next.",
            self._review,
        )
        self.add = button(
            "Add to set",
            "Add the labelled glyphs of all pages to the data set.",
            self._labelling.add_pages_to_set,
        )
        return row((self.label, 1), self.target), row(self.accept, self.review, None, self.add)

    def _toggle_settings(self) -> None:
        self._settings_panel.setVisible(self.settings.isChecked())

    def _use_tool(self, tool: QToolButton | None) -> None:
        for other in (self.box, self.crop):
            if other is not tool:
                other.setChecked(False)
        self.canvas.framing = self.box.isChecked() or self.crop.isChecked()

    def _frame(self, sides: Box) -> None:
        x, y, wide, tall = sides  # Qt hands a tuple over as a list
        if self.crop.isChecked():
            self._boxes.crop((x, y, wide, tall))
        else:
            self._boxes.draw((x, y, wide, tall))
        self._use_tool(None)

    def _choose(self, boxes: list[Any]) -> None:
        self._reviewing = False
        self._scans.choose([tuple(box) for box in boxes])

    def _review(self) -> None:
        self._reviewing = True
        self._scans.next_doubtful()
        self.canvas.setFocus()

    def _label_chosen(self, label: str) -> None:
        self._labelling.label_chosen(label, doubtful_first=self._reviewing)

    def _apply_label(self) -> None:
        target = self.target.currentText()
        if target == _SELECTION:
            self._label_chosen(self.label.text().strip())
        else:
            self._labelling.label_in_sequence(self.label.text(), by_rows=target == _ROWS)
            self.target.setCurrentText(_SELECTION)  # what is typed next is a correction
        self.label.clear()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        scans = self._scans
        if not self.canvas.hasFocus():
            event.ignore()
        elif key in _STEPS:
            scans.step(_STEPS[key])
        elif key in (Key.Key_Return, Key.Key_Enter):
            if scans.focus and scans.focus.text and len(scans.chosen) == 1:
                self._label_chosen(scans.focus.text)
        elif key == Key.Key_Delete:
            self._boxes.delete_chosen()
        elif key == Key.Key_Backspace:
            self._labelling.label_boxes(dict.fromkeys(scans.chosen, ""))
        elif key in _PAGE_TURNS and self.page.count():
            scans.show_page((scans.place + _PAGE_TURNS[key]) % self.page.count())
        else:
            event.ignore()

    def _show(self) -> None:
        scans = self._scans
        page = scans.page
        picture = scans.picture
        self.page.offer([other.name for other in self._session.bench.document.pages], scans.place)
        self.merge.setEnabled(len(scans.chosen) > 1)
        self.split.setEnabled(bool(scans.chosen))
        self.delete.setEnabled(bool(scans.chosen))
        self.form.show_values(page.settings if page else None)
        self.summary.setText(self._summary() if page else "")
        self.canvas.empty_text = "Preparing the page…" if page else "Open, drop or paste a scan"
        if page is None or picture is None:
            self.canvas.show_page(None, page.size if page else (1, 1), (), ())
            self.canvas.show_guides(Guides())
        else:
            self.canvas.show_page(picture, page.size, scans.marks, scans.chosen)
            lattices = [table.lattice for table in scans.tables if scans.stage == PAGE]
            self.canvas.show_guides(Guides(lattices, true_boxes_on(page), scans.pointed))

    def _summary(self) -> str:
        marks = self._scans.marks
        unknown = sum(not mark.text for mark in marks)
        doubtful = sum(mark.doubtful for mark in marks) - unknown
        labelled = sum(bool(mark.label) for mark in marks)
        in_the_set = sum(mark.sample is not None for mark in marks)
        excluded = sum(mark.excluded for mark in marks)
        text = f"{counted(len(marks), 'glyph')}, {doubtful:,} doubtful (dashed)"
        if unknown and not self._scans.stale:
            text += f", {unknown:,} unknown (grey)"
        text += f", {labelled:,} labelled (green)"
        if in_the_set:
            text += f", {in_the_set:,} in the set"
        if excluded:
            text += f", {excluded:,} excluded (grey)"
        focus = self._scans.focus
        if self._scans.stale:
            text += "; the readings are stale"
        elif focus and focus.reading and len(self._scans.chosen) == 1:
            sure = "over 99%" if focus.confidence > 0.99 else f"{focus.confidence:.0%}"
            text += f"; this one reads as “{focus.reading}”, {sure} sure"
        return text
