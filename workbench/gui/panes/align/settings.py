"""The side of the Align workspace: where A and B come from, and how they are compared."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLabel, QLineEdit, QScrollArea, QWidget

from workbench.algorithms.dtw.measures import MEASURES
from workbench.core.pairs import SIDES
from workbench.core.wording import counted
from workbench.engine.aligning.study import channel_names
from workbench.gui.files import Files, paths_in
from workbench.gui.views.form import Choice, Form
from workbench.gui.views.widgets import button, column, holder, plain_label, row, say, tooltip
from workbench.session.state import Session

_MOST_TYPED = 40  # points that the field shows
_MOST_CHANNELS = 16
_NO_SECOND = "none"


class SourceBox(QWidget):
    """One side. A file can be dropped on it."""

    def __init__(self, session: Session, files: Files, side: int) -> None:
        super().__init__(acceptDrops=True)
        self._session = session
        self._aligning = session.aligning
        self._side = side
        self.name = plain_label(scale=1)
        self.field = QLineEdit(placeholderText="Type or paste numbers, then Enter", maxLength=10**7)
        self.field.setAcceptDrops(False)
        self.field.returnPressed.connect(self._type)
        take = partial(self._aligning.open_files, side=side)
        self.open = button(
            "Open…",
            "A signal or a picture. Choose two files for both sides.",
            lambda: files.ask(f"Open {SIDES[side]}", QFileDialog.FileMode.ExistingFiles, take),
        )
        self.selected = button("Selected", "Take the sample or the glyph in focus.", self._take)
        self._size = plain_label(muted=True)
        self.setLayout(
            column(self.name, row((self._size, 1), self.open, self.selected), self.field)
        )

    def _type(self) -> None:
        if self.field.text().strip():
            self._aligning.type_text(self.field.text(), self._side)
            self.field.setModified(False)

    def _take(self) -> None:
        if subject := self._session.selection.subject:
            self._aligning.take({self._side: subject})

    def show_series(self) -> None:
        name, series = self._aligning.pair.both[self._side]
        points, channels = series.values.shape
        self.name.setText(f"{SIDES[self._side]}: {name}")
        self.name.setToolTip(tooltip(name))
        self._size.setText(counted(points, "point"))
        if not self.field.isModified():
            is_short = points <= _MOST_TYPED and channels == 1
            self.field.setText(
                " ".join(f"{one:.6g}" for one in series.values[:, 0]) if is_short else ""
            )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(paths_in(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        self._aligning.open_files(paths_in(event.mimeData()), self._side)


class SettingsPane(QScrollArea):
    def __init__(self, session: Session, files: Files) -> None:
        super().__init__(widgetResizable=True, frameShape=QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        aligning = session.aligning
        self._aligning = aligning
        self.sources = [SourceBox(session, files, side) for side in (0, 1)]
        self.swap = button("Swap", "Exchange A and B.", aligning.swap)
        self.notes = plain_label(wrap=True, muted=True)
        self.preparation = Form()
        self.preparation.edited.connect(aligning.set_preparation)
        self.channels = [QCheckBox(visible=False) for _ in range(_MOST_CHANNELS)]
        for box in self.channels:
            box.clicked.connect(self._switch_channels)
        self.measure = Form()
        self.measure.edited.connect(aligning.set_option)
        self.second = Choice("A second measure, whose path is laid over the first's.")
        self.second.textActivated.connect(self._choose_second)
        layout = column(
            *self.sources,
            row(None, self.swap),
            self.notes,
            *self.channels,
            self.preparation,
            self.measure,
            row(QLabel("Also draw"), (self.second, 1)),
            None,
            margin=4,
        )
        self.setWidget(holder(layout))
        aligning.pair_changed.connect(self._show)
        aligning.changed.connect(self._show_channels)
        self._show()

    def _choose_second(self, name: str) -> None:
        self._aligning.change(second_measure="" if name == _NO_SECOND else name)

    def _switch_channels(self) -> None:
        boxes = [(place, box) for place, box in enumerate(self.channels) if not box.isHidden()]
        off = frozenset(place for place, box in boxes if not box.isChecked())
        self._aligning.change(switched_off=off if len(off) < len(boxes) else frozenset())

    def _show(self, _dragging: bool = False) -> None:
        pair = self._aligning.pair
        for source in self.sources:
            source.show_series()
        say(self.notes, " ".join(self._aligning.notes))
        self.preparation.show_values(pair.preparation)
        self.measure.show_values(self._aligning.options)
        self.second.offer([_NO_SECOND, *MEASURES], pair.second_measure or _NO_SECOND)
        self._show_channels()

    def _show_channels(self) -> None:
        pair = self._aligning.pair
        drawn = self._aligning.drawn
        names = channel_names(pair)
        shares = drawn.study.shares if drawn and drawn.study.pair is pair else {}
        for place, box in enumerate(self.channels):
            box.setVisible(place < len(names) > 1)
            if place < len(names):
                share = f": {100 * shares[place]:.0f} % of the cost" if place in shares else ""
                box.setText(names[place][:18].replace("&", "&&") + share)
                box.setChecked(place not in pair.switched_off)
