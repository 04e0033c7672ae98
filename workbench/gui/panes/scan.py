from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit, QScrollArea, QToolButton, QWidget

from workbench.core.page import Box, PageReading
from workbench.gui.views.canvas import PageCanvas
from workbench.gui.views.form import Choice, Form
from workbench.gui.views.widgets import button, column, plain_label, row
from workbench.scan.segment import SCAN_STAGES
from workbench.session.state import Session

_TARGETS = ("the selection", "down the rows", "across the columns")


class ScanPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._scans = session, session.scans
        self._reviewing = self._sampled = False
        scans = session.scans
        self.page, self.stage = (
            Choice("The page to show."),
            Choice("The stage to show.", SCAN_STAGES),
        )
        self.stage.setMinimumContentsLength(10)
        self.page.activated.connect(lambda place: scans.show(place=place))
        self.stage.textActivated.connect(lambda stage: scans.show(stage=stage))
        self.canvas, self.form = PageCanvas(), Form()
        self.canvas.chosen.connect(self._choose)
        self.canvas.framed.connect(self._frame)
        self.canvas.resized.connect(lambda old, new: scans.draw_box(tuple(new), [tuple(old)]))
        self.canvas.typed.connect(lambda label: scans.label_chosen(label, self._reviewing))
        self.form.edited.connect(scans.change_setting)
        settings = QScrollArea(widgetResizable=True, visible=False, maximumHeight=290)
        settings.setWidget(self.form)
        self.settings = button(
            "Settings",
            "The parameters of each stage.",
            lambda: settings.setVisible(settings.isHidden()),
            True,
        )
        self.summary, self.text = (
            plain_label(wrap=True, muted=True),
            QPlainTextEdit(readOnly=True, maximumHeight=76),
        )
        self.text.setAccessibleName("The page's text")
        top = row((self.page, 1), self.stage, self.settings)
        self.setLayout(
            column(
                top,
                self._tools(),
                settings,
                (self.canvas, 1),
                self.summary,
                *self._labelling(),
                self.text,
                margin=4,
            )
        )
        scans.changed.connect(self._show)
        session.bench.dataset_replaced.connect(lambda: QTimer.singleShot(0, self, self._watch))

    def _tools(self) -> Any:
        scans = self._scans
        self.box = button("Box", "Drag out a new box.", lambda: self._use_tool(self.box), True)
        self.crop = button(
            "Crop",
            "Drag out the part of the page to keep.",
            lambda: self._use_tool(self.crop),
            True,
        )
        self.merge = button("Merge", "Make one box of the selected ones.", scans.merge_chosen)
        self.split = button(
            "Split", "Cut the selected box where it reads best.", scans.split_chosen
        )
        self.delete = button("Delete", "Delete the selected boxes (Del).", scans.delete_chosen)
        self.turn = button("Turn", "Turn the page a quarter clockwise.", lambda: scans.turn(90))
        menu, more = (
            QMenu(self),
            QToolButton(text="More", popupMode=QToolButton.ToolButtonPopupMode.InstantPopup),
        )
        menu.addAction("Turn a quarter anticlockwise", lambda: scans.turn(-90))
        menu.addAction("Turn 2° clockwise", lambda: scans.turn(2))
        menu.addAction("Turn 2° anticlockwise", lambda: scans.turn(-2))
        menu.addAction("Find the glyphs again", scans.find_again)
        menu.addAction("Read as `workbench read` does", lambda: self._session.use_reader_defaults())
        menu.addAction("Remove this page", scans.remove_page)
        more.setMenu(menu)
        return row(self.box, self.merge, self.split, self.delete, None, self.crop, self.turn, more)

    def _labelling(self) -> tuple[Any, Any]:
        self.label = QLineEdit(
            placeholderText="Label, then Enter",
            toolTip="One-letter labels can also be typed on the page.",
        )
        self.label.returnPressed.connect(self._apply_label)
        self.target = Choice(
            "Label the selection, or repeat the typed sequence over the whole page.", _TARGETS
        )
        self.target.setMinimumContentsLength(14)
        self.target.activated.connect(lambda _: self.label.setFocus())
        self.accept = button(
            "Accept confident",
            "Make every confident reading a label.",
            self._scans.accept_confident,
        )
        self.review = button(
            "Review doubtful",
            "Go to the least sure glyph; each label then moves to the next.",
            self._review,
        )
        self.add = button(
            "Add to set",
            "Add the labelled glyphs of all pages to the data set.",
            self._scans.add_to_dataset,
        )
        return row((self.label, 1), self.target), row(self.accept, self.review, None, self.add)

    def _use_tool(self, tool: QToolButton | None) -> None:
        for other in (self.box, self.crop):
            other.setChecked(other is tool and other.isChecked())
        self.canvas.framing = self.box.isChecked() or self.crop.isChecked()

    def _frame(self, box: Box) -> None:
        (self._scans.crop if self.crop.isChecked() else self._scans.draw_box)(
            (box[0], box[1], box[2], box[3])
        )
        self._use_tool(None)

    def _choose(self, boxes: list[Any]) -> None:
        self._reviewing = False
        self._scans.choose([tuple(box) for box in boxes])

    def _review(self) -> None:
        self._reviewing = True
        self._scans.next_doubtful()
        self.canvas.setFocus()

    def _apply_label(self) -> None:
        if self.target.currentIndex():
            self._scans.label_in_sequence(
                self.label.text(), by_rows=self.target.currentIndex() == 1
            )
        else:
            self._scans.label_chosen(self.label.text().strip(), self._reviewing)
        self.label.clear()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, scans = event.key(), self._scans
        if not self.canvas.hasFocus():
            event.ignore()
        elif key in (Qt.Key.Key_Right, Qt.Key.Key_Left, Qt.Key.Key_Space):
            scans.step(-1 if key == Qt.Key.Key_Left else 1)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            texts = [mark.text for mark in scans.marks if [mark.box] == scans.chosen]
            scans.label_chosen(texts[0], self._reviewing) if texts else None
        elif key == Qt.Key.Key_Delete:
            scans.delete_chosen()
        elif key == Qt.Key.Key_Backspace:
            scans.set_labels(dict.fromkeys(scans.chosen, ""))
        elif key in (Qt.Key.Key_PageDown, Qt.Key.Key_PageUp) and self.page.count():
            scans.show(
                place=(self.page.currentIndex() + (1 if key == Qt.Key.Key_PageDown else -1))
                % self.page.count()
            )
        else:
            event.ignore()

    def set_watched(self, watched: bool) -> None:
        self._scans.watched = watched
        self._watch()

    def _watch(self) -> None:
        if self._scans.watched and not self._sampled and self._session.bench.dataset is not None:
            self._sampled = True
            if not self._session.document.pages:
                self._session.open_sample_page()
        self._scans.refresh()

    def _show(self) -> None:
        scans, page, pages = self._scans, self._scans.page, self._session.document.pages
        self.page.offer([other.name for other in pages], pages.index(page) if page else -1)
        self.merge.setEnabled(len(scans.chosen) > 1)
        for tool in (self.split, self.delete):
            tool.setEnabled(bool(scans.chosen))
        self.form.show_values(page.settings if page else None)
        boxed, picture = scans.stage != "Straightened", scans.picture
        size = (
            page.size
            if page and boxed
            else (picture.shape[1], len(picture))
            if picture is not None
            else (1, 1)
        )
        self.canvas.show_page(
            picture, size, scans.marks if boxed else (), scans.chosen if boxed else ()
        )
        if (text := "\n".join(PageReading("", 0, scans.marks).lines)) != self.text.toPlainText():
            self.text.setPlainText(text)
        counts = (
            len(scans.marks),
            sum(mark.doubtful for mark in scans.marks),
            sum(bool(mark.label) for mark in scans.marks),
        )
        sure = "".join(
            f"; this one {mark.confidence:.0%} sure"
            for mark in scans.marks
            if [mark.box] == scans.chosen and mark.reading
        )
        self.summary.setText(
            "{:,} glyphs, {:,} doubtful (dashed), {:,} labelled (green)".format(*counts) + sure
            if page
            else ""
        )
