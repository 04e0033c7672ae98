import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.engine.analysis.audit import Suspect
from workbench.gui.panes.samples import SampleGallery
from workbench.gui.views.widgets import button, column, plain_label, row
from workbench.session.state import Session

_INVITATION = "Press Audit to check every label against the other samples."


class AuditPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.run = button(
            "Audit",
            "Look for wrong labels, duplicates and outliers with this pipeline.",
            session.auditing.run,
        )
        self.relabel = button(
            "Relabel (R)", "Give the selected suspects their suggested labels.", self._relabel
        )
        self.exclude = button(
            "Exclude (X)", "Leave the selected samples out, or take them back in.", self._exclude
        )
        self.summary = plain_label(wrap=True, muted=True)
        self.suspects, self.duplicates, self.outliers = (
            SampleGallery(session, name) for name in ("Suspects", "Duplicates", "Outliers")
        )
        self.suspects.widen(QSize(164, 60))
        self.tabs = QTabWidget(documentMode=True)
        for gallery in (self.suspects, self.duplicates, self.outliers):
            self.tabs.addTab(gallery, gallery.accessibleName())
        self.setLayout(
            column(
                row(self.run, None, self.relabel, self.exclude),
                self.summary,
                (self.tabs, 1),
                margin=4,
            )
        )
        session.auditing.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        audit = self._session.auditing.audit
        suspects, groups, outliers = (
            (audit.suspects, audit.groups, audit.outliers) if audit else ([], [], [])
        )
        empty = "None found" if audit else _INVITATION
        self.summary.setText(
            f"{len(suspects):,} suspects, each beside the neighbours "
            f"that contradict it; {len(groups):,} groups of "
            f"copies; {len(outliers):,} outliers. Changes can be undone, and never touch your files."
            * bool(audit)
        )
        self.suspects.show_samples(
            np.array([s.index for s in suspects], np.int64),
            lambda k: self._caption(suspects[k]),
            empty,
            lambda k: suspects[k].neighbours,
        )
        self.duplicates.show_groups(groups, empty)
        self.outliers.show_samples(
            np.array([o.index for o in outliers], np.int64),
            lambda k: (f"{outliers[k].label} ×{outliers[k].score:.1f}", "muted"),
            empty,
        )

    def _caption(self, suspect: Suspect) -> tuple[str, str]:
        dataset = self._session.bench.dataset
        if dataset is not None and (now := dataset.label(suspect.index)) != suspect.label:
            return f"was {suspect.label}, now {now}", "right"
        return f"{suspect.label} → {suspect.suggested}?  {suspect.score:.2f}", "wrong"

    def _relabel(self) -> None:
        audit = self._session.auditing.audit
        if (
            audit
            and self.tabs.currentWidget() is self.suspects
            and (chosen := [audit.suspects[k] for k in self.suspects.selected])
        ):
            self._session.document.relabel([s.index for s in chosen], [s.suggested for s in chosen])
            self.suspects.step()

    def _exclude(self) -> None:
        gallery = self.tabs.currentWidget()
        if isinstance(gallery, SampleGallery) and gallery.selected:
            self._session.document.toggle_excluded(gallery.selected_samples)
            gallery.step()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_R:
            self._relabel()
        elif event.key() == Qt.Key.Key_X:
            self._exclude()
        else:
            event.ignore()
