"""The audit's suspects, duplicates and outliers."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.core.findings import Audit
from workbench.engine.pipelines.stages import result_title
from workbench.gui.panes.samples import SampleGallery
from workbench.gui.views.widgets import button, column, plain_label, row
from workbench.session.state import Session

_REASSURANCE = "Changes can be undone, and never touch your files."
_STALE = "The set has been edited since this audit."


class AuditPane(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.run = button(
            "Audit",
            "Look for wrong labels, duplicates and outliers, by the run on screen or the pipeline.",
            session.auditing.run,
        )
        self.relabel = button(
            "Relabel (R)", "Give the selected suspects their suggested labels.", self._relabel
        )
        self.exclude = button(
            "Exclude (X)", "Leave the selected samples out, or take them back in.", self._exclude
        )
        self.summary = plain_label(wrap=True, muted=True)
        self.suspects = SampleGallery(session, "Suspects")
        self.duplicates = SampleGallery(session, "Duplicates")
        self.outliers = SampleGallery(session, "Outliers")
        self.suspects.widen(QSize(164, 60))
        self.tabs = QTabWidget(documentMode=True)
        for gallery in (self.suspects, self.duplicates, self.outliers):
            self.tabs.addTab(gallery, gallery.accessibleName())
        tools = row(self.run, None, self.relabel, self.exclude)
        layout = column(tools, self.summary, (self.tabs, 1), margin=4)
        layout.addStretch()
        self.setLayout(layout)
        session.bench.audit_changed.connect(self._show)
        session.bench.dataset_edited.connect(self._describe)
        session.evaluation.changed.connect(self._describe)
        session.bench.opened.connect(lambda _: self._show())
        self._show()

    def _show(self) -> None:
        audit = self._session.bench.document.audit
        for widget in (self.tabs, self.relabel, self.exclude):
            widget.setVisible(audit is not None)
        self._describe()
        if audit is None:
            return
        suspects = audit.suspects
        outliers = audit.outliers
        self.suspects.show_samples(
            audit.ids[[suspect.index for suspect in suspects]],
            lambda place: self._caption(audit, place),
            "None found",
            lambda place: audit.ids[suspects[place].neighbours],
        )
        self.duplicates.show_groups(audit.groups, audit.ids)
        self.outliers.show_samples(
            audit.ids[[outlier.index for outlier in outliers]],
            lambda place: (
                f"{self.outliers.short(outliers[place].label)} ×{outliers[place].score:.1f}",
                "muted",
            ),
        )
        for gallery in (self.duplicates, self.outliers):
            self.tabs.setTabVisible(self.tabs.indexOf(gallery), gallery.count > 0)

    def _describe(self) -> None:
        bench = self._session.bench
        audit = bench.document.audit
        if audit is None:
            judge = self._session.auditing.judge
            by = f"the scores of {result_title(judge)}" if judge else "the other samples"
            self.summary.setText(f"Press Audit to check every label against {by}.")
            return
        has_witnesses = any(suspect.neighbours for suspect in audit.suspects)
        beside = ", each beside the neighbours that contradict it" if has_witnesses else ""
        counts = (
            f"By {audit.pipeline}: {len(audit.suspects):,} suspects{beside}; "
            f"{len(audit.groups):,} groups of copies; "
            f"{len(audit.outliers):,} outliers."
        )
        state = _REASSURANCE if audit.fingerprint == bench.dataset.fingerprint else _STALE
        self.summary.setText(" ".join([counts, *audit.notes, state]))

    def _caption(self, audit: Audit, place: int) -> tuple[str, str]:
        suspect = audit.suspects[place]
        now = self._session.selection.sample(audit.ids[suspect.index])
        short = self.suspects.short
        if now and now.label != suspect.label:
            return f"was {short(suspect.label)}, now {short(now.label)}", "right"
        change = self.suspects.change(suspect.label, suspect.suggested)
        return f"{change.replace('→', ' → ')}?  {suspect.score:.2f}", "wrong"

    def _relabel(self) -> None:
        audit = self._session.bench.document.audit
        if audit is None or self.tabs.currentWidget() is not self.suspects:
            return
        chosen = [audit.suspects[place] for place in self.suspects.selected]
        labels = {int(audit.ids[suspect.index]): suspect.suggested for suspect in chosen}
        self._session.labelling.relabel(labels)
        self.suspects.step()

    def _exclude(self) -> None:
        gallery = self.tabs.currentWidget()
        if self.tabs.isVisible() and isinstance(gallery, SampleGallery):
            gallery.toggle_excluded()
            gallery.step()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_R:
            self._relabel()
        elif event.key() == Qt.Key.Key_X:
            self._exclude()
        else:
            event.ignore()
